//! Reads examples, or inputs alone, in every form that the command takes.

mod csv;
mod json;
mod task;

use std::fmt::Display;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use exempla_infer::written::{Line, Lines, Spelt, Values};
use exempla_infer::{Digits, Value};
pub use task::{TaskFile, example};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::output;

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
}

impl Source {
    pub fn digits(&self) -> Digits {
        if self.hex { Digits::Hex } else { Digits::Usual }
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
        Input::read_paragraph()
    }

    fn is_standard_input(&self) -> bool {
        self.lines.is_empty() && self.file.as_ref().is_none_or(|path| path.as_os_str() == "-")
    }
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

/// What the readers of the three forms share.
struct Reader<'a> {
    input: &'a Input,
    /// The parameters' names, if a program has fixed them. Outputs may then be left out.
    fixed: Option<&'a [&'a str]>,
    values: &'a mut Values,
    params: Vec<String>,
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

    fn of(input: &Input, digits: Digits, needs_outputs: bool) -> Self {
        let is_named_table = Self::of_name(input.name.as_ref()) == Some(Self::Table);
        if json::is_json(&input.text, digits) {
            Self::Json
        } else if !is_named_table && Lines::are_typed(&input.text, digits, needs_outputs) {
            Self::Lines
        } else {
            Self::Table
        }
    }
}

impl Reader<'_> {
    fn read(mut self, form: Form) -> Result<Vec<String>> {
        match form {
            Form::Lines => self.typed_lines(),
            Form::Json => json::read(&mut self),
            Form::Table if Form::of_name(self.input.name.as_ref()) == Some(form) => csv::read(&mut self),
            Form::Table => csv::read(&mut self).map_err(|error| {
                Error::bad_input(format_args!("{error} (read as CSV, since no line has `->`)"))
            }),
        }?;
        Ok(self.params)
    }

    fn typed_lines(&mut self) -> Result {
        let mut lines = Lines::new(&self.input.text, self.values, self.fixed.is_none());
        for line in &mut lines {
            let Line { offset, inputs, output, .. } =
                line.map_err(|bad| self.input.error_on(bad.line, bad.cause))?;
            (self.visit)(Case { place: Place::at(offset), inputs, output })?;
        }
        self.params = lines.params;
        Ok(())
    }
}

/// Visits each case in `input`, and gives the parameters' names.
pub fn read(
    input: &Input,
    values: &mut Values,
    fixed: Option<&[&str]>,
    visit: &mut dyn FnMut(Case) -> Result,
) -> Result<Vec<String>> {
    let form = Form::of(input, values.digits(), fixed.is_none());
    // The real reading reports what stops the survey.
    values.survey(|values| {
        _ = Reader { input, fixed, values, params: Vec::new(), visit: &mut |_| Ok(()) }.read(form)
    });
    Reader { input, fixed, values, params: Vec::new(), visit }.read(form)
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
            Value::Array(elements) => serializer.collect_seq(elements.iter().map(widened)),
        }
    }
}
