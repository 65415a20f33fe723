//! Reads examples, or inputs alone, in every form that the command takes.

mod csv;
mod json;
mod save;
mod task;

use std::fmt::Display;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use exempla_infer::written::{Line, Lines, Order, Spelt, Values};
use exempla_infer::{Digits, Value};
pub use task::{TaskFile, example};

use crate::error::{Error, Result, quoted};
use crate::input::{Input, counted, roles};
use crate::output;
use crate::table::{Choice, Dialect};

/// Where cases come from.
#[derive(clap::Args)]
pub struct Source {
    /// Typed lines, JSON, JSON lines or CSV [default: standard input]
    #[arg(conflicts_with = "lines")]
    file: Option<PathBuf>,
    /// One typed line in place of a file; repeat it for more
    #[arg(short = 'e', long = "example", value_name = "LINE", allow_hyphen_values = true)]
    lines: Vec<String>,
    /// Read every number as hex, and bytes without brackets as an array: A1 93 66 -> 72
    #[arg(long)]
    hex: bool,
    /// Read every number as bits: 0110 0011 -> 0101
    #[arg(long, conflicts_with = "hex")]
    binary: bool,
}

impl Source {
    pub fn digits(&self) -> Digits {
        match (self.hex, self.binary) {
            (true, _) => Digits::Hex,
            (_, true) => Digits::Binary,
            _ => Digits::Usual,
        }
    }

    pub fn read(&self, needs_outputs: bool) -> Result<Input> {
        match &self.file {
            _ if self.is_standard_input() => {
                invite(needs_outputs, "press Ctrl-D");
                Input::read("-".as_ref())
            }
            Some(path) => Input::read(path),
            None => Ok(Input::new("-e", self.lines.join("\n"))),
        }
    }

    /// Reads examples, but from standard input only up to an empty line.
    pub fn read_paragraph(&self) -> Result<Input> {
        if !self.is_standard_input() {
            return self.read(true);
        }
        invite(true, "an empty line");
        Input::read_paragraph(|line| !Lines::is_heading(line, self.digits()))
    }

    fn is_standard_input(&self) -> bool {
        self.lines.is_empty() && self.file.as_ref().is_none_or(|path| path.as_os_str() == "-")
    }
}

/// How to read cases that are in a table.
#[derive(clap::Args)]
pub struct Tables {
    #[command(flatten)]
    pub choice: Choice,
    #[command(flatten)]
    pub dialect: Dialect,
}

/// Tells someone at a keyboard what the command is waiting for.
fn invite(needs_outputs: bool, ending: &str) {
    if std::io::stdin().is_terminal() {
        let wanted =
            if needs_outputs { "one example, such as [1, 2, 3] -> 6," } else { "the inputs of one call" };
        output::note(format_args!("Type {wanted} on each line, then {ending}."));
    }
}

/// Where a case is written.
#[derive(Clone, Copy)]
pub struct Place {
    offset: usize,
    /// The case's index, where many cases may share a line.
    index: Option<usize>,
}

impl Place {
    fn at(offset: usize) -> Self {
        Self { offset, index: None }
    }

    pub fn error(self, input: &Input, cause: impl Display) -> Error {
        let example = self.index.map(|index| format!("example {}: ", index + 1)).unwrap_or_default();
        input.error_on(input.line_at(self.offset), format_args!("{example}{cause}"))
    }
}

/// The inputs of one call and, if it is an example, its output.
pub struct Case {
    pub place: Place,
    pub inputs: Vec<Value<'static>>,
    pub output: Option<Value<'static>>,
}

/// What is asked of a file of cases.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// The function's parameters, if it has any yet. Inputs that the file names are matched with them.
    pub params: &'a [&'a str],
    pub needs_outputs: bool,
    pub choice: &'a Choice,
}

impl Default for Wanted<'_> {
    fn default() -> Self {
        static UNCHOSEN: Choice = Choice { target: None, inputs: Vec::new() };
        Self { params: &[], needs_outputs: true, choice: &UNCHOSEN }
    }
}

/// What a file of cases turned out to be.
pub struct Reading {
    /// The line that says so to the user.
    pub summary: String,
    /// The names that it gives the inputs, in the function's order.
    params: Vec<String>,
    form: Form,
    /// Where its last typed line or JSON object has each input.
    order: Order,
}

/// What the readers of the three forms share.
struct Reader<'a> {
    input: &'a Input,
    wanted: Wanted<'a>,
    values: &'a mut Values,
    params: Vec<String>,
    order: Order,
    visit: &'a mut dyn FnMut(Case) -> Result,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Lines,
    Json,
    Table,
}

impl Form {
    fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" | "jsonl" => Some(Self::Json),
            "csv" | "tsv" => Some(Self::Table),
            _ => None,
        }
    }

    fn of(input: &Input, values: &Values, wanted: Wanted<'_>) -> Self {
        let digits = values.digits();
        let are_calls_on_text =
            values.has_text() && !wanted.needs_outputs && Lines::start_with_text(&input.text);
        let is_described = wanted.choice.is_given() || input.dialect.is_given();
        let is_table = is_described || Self::of_name(input.name.as_ref()) == Some(Self::Table);
        if json::is_json(&input.text, digits) {
            Self::Json
        } else if !is_table
            && (are_calls_on_text || Lines::are_typed(&input.text, digits, wanted.needs_outputs))
        {
            Self::Lines
        } else {
            Self::Table
        }
    }
}

impl<'a> Reader<'a> {
    fn new(
        input: &'a Input,
        wanted: Wanted<'a>,
        values: &'a mut Values,
        visit: &'a mut dyn FnMut(Case) -> Result,
    ) -> Self {
        Self { input, wanted, values, params: Vec::new(), order: Order::default(), visit }
    }

    fn read(mut self, form: Form) -> Result<Reading> {
        let input = self.input;
        let summary = match form {
            Form::Lines => self.typed_lines().map(|tally| self.summary(tally, "typed line")),
            Form::Json if self.wanted.choice.is_given() => {
                Err(input.error("--input and --target choose columns of a table, but this is JSON"))
            }
            Form::Json => json::read(&mut self).map(|tally| self.summary(tally, "JSON example")),
            Form::Table if Form::of_name(input.name.as_ref()) == Some(form) => csv::read(&mut self),
            Form::Table => csv::read(&mut self).map_err(|error| {
                let has_arrows = Lines::have_arrows(&input.text);
                let reason = if has_arrows { "an option for tables is given" } else { "no line has `->`" };
                Error::bad_input(format_args!("{error} (read as CSV, since {reason})"))
            }),
        }?;
        self.values.check_digits(&input.text).map_err(|bad| input.error_on(bad.line, bad.cause))?;
        Ok(Reading { summary, params: self.params, form, order: self.order })
    }

    fn typed_lines(&mut self) -> Result<Tally> {
        let mut lines =
            Lines::new(&self.input.text, self.values, self.wanted.needs_outputs).matching(self.wanted.params);
        let mut tally = Tally::default();
        for line in &mut lines {
            let Line { offset, inputs, output, .. } =
                line.map_err(|bad| self.input.error_on(bad.line, bad.cause))?;
            tally.add(inputs.len());
            (self.visit)(Case { place: Place::at(offset), inputs, output })?;
        }
        self.params = lines.params;
        self.order = lines.order;
        Ok(tally)
    }

    fn summary(&self, Tally { cases, inputs }: Tally, noun: &str) -> String {
        let names = self.params.iter().map(|name| quoted(name));
        let roles = if self.params.is_empty() { counted(inputs, "input") } else { roles(names, None) };
        self.input.reading(cases, noun, roles + &self.values.remarks(inputs))
    }
}

/// How many cases were read, and how many inputs each has.
#[derive(Clone, Copy, Default)]
struct Tally {
    cases: usize,
    inputs: usize,
}

impl Tally {
    fn add(&mut self, inputs: usize) {
        *self = Self { cases: self.cases + 1, inputs };
    }
}

/// Visits each case in `input`.
pub fn read(
    input: &Input,
    values: &mut Values,
    wanted: Wanted<'_>,
    visit: &mut dyn FnMut(Case) -> Result,
) -> Result<Reading> {
    let form = Form::of(input, values, wanted);
    // The real reading reports what stops the survey.
    values.survey(&input.text, |values| _ = Reader::new(input, wanted, values, &mut |_| Ok(())).read(form));
    Reader::new(input, wanted, values, visit).read(form)
}

/// A value in JSON, which has decimal numbers only, but keeps the notation's sign.
pub struct Json<'a>(pub Spelt<'a>);

impl serde::Serialize for Json<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Spelt(value, notation) = self.0;
        let widened = |&bits: &i32| if notation.unsigned { i64::from(bits as u32) } else { i64::from(bits) };
        match value {
            Value::Number(number) => serializer.serialize_i64(widened(number)),
            Value::YesNo(yes) => serializer.serialize_bool(*yes),
            Value::Text(_) => value.to_text().serialize(serializer),
            Value::Array(elements) => serializer.collect_seq(elements.iter().map(widened)),
        }
    }
}
