//! Reads examples, or inputs alone, in every form that the command takes.

mod csv;
mod json;
mod lines;
mod values;

use std::fmt::Display;
use std::io::IsTerminal;
use std::path::PathBuf;

use exempla_core::lang::{Notation, Style};
use exempla_core::task::Task;
use exempla_infer::{Examples, Value};

pub use values::Spelt;

use crate::error::{Error, Result};
use crate::input::Input;
use values::Values;

/// Where cases come from.
#[derive(clap::Args)]
pub struct Source {
    /// Typed lines, JSON, JSON lines or CSV [default: standard input]
    #[arg(conflicts_with = "lines")]
    file: Option<PathBuf>,
    /// One typed line in place of a file; repeat it for more
    #[arg(short = 'e', long = "example", value_name = "LINE", allow_hyphen_values = true)]
    lines: Vec<String>,
}

impl Source {
    /// Whether reading would wait for someone to type.
    pub fn is_keyboard(&self) -> bool {
        self.file.is_none() && self.lines.is_empty() && std::io::stdin().is_terminal()
    }

    pub fn read(&self) -> Result<Input> {
        match &self.file {
            Some(path) => Input::read(path),
            None if self.lines.is_empty() => Input::read("-".as_ref()),
            None => Ok(Input::new("-e", self.lines.join("\n"))),
        }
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
    values: Values,
    params: Vec<String>,
    visit: &'a mut dyn FnMut(Case) -> Result,
}

/// Visits each case in `input`, and gives the parameters' names and the way numbers were written.
pub fn read(
    input: &Input,
    fixed: Option<&[&str]>,
    visit: &mut dyn FnMut(Case) -> Result,
) -> Result<(Vec<String>, Notation)> {
    let mut reader = Reader { input, fixed, values: Values::default(), params: Vec::new(), visit };
    let extension = input.name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    if json::is_json(&input.text) {
        json::read(&mut reader)?;
    } else if matches!(extension.as_deref(), Some("csv" | "tsv")) {
        csv::read(&mut reader)?;
    } else if lines::are_typed(&input.text, fixed.is_none()) {
        lines::read(&mut reader)?;
    } else {
        let explained =
            |error| Error::bad_input(format_args!("{error} (read as CSV, since no line has `->`)"));
        csv::read(&mut reader).map_err(explained)?;
    }
    Ok((reader.params, reader.values.notation()))
}

/// A task as its user wrote it.
pub struct TaskFile {
    examples: Examples,
    pub params: Vec<String>,
    pub notation: Notation,
}

impl TaskFile {
    pub fn read(input: &Input) -> Result<Self> {
        let (mut examples, mut places) = (Examples::default(), Vec::new());
        let (params, notation) = read(input, None, &mut |Case { place, inputs, output }| {
            let output = output.ok_or_else(|| place.error(input, "there is no output"))?;
            places.push(place);
            examples.push(&inputs, &output).map_err(|refused| {
                let earlier = refused.cause.earlier().map(|index| input.line_at(places[index].offset));
                let hint = earlier.map(|line| format!(" (see line {line})")).unwrap_or_default();
                place.error(input, format_args!("{}{hint}", refused.cause))
            })
        })?;
        let task = examples.task().ok_or_else(|| input.error("there are no examples"))?;
        let (names, inputs) = (params.len(), task.signature().params().len());
        if names != 0 && names != inputs {
            return Err(input.error(format_args!(
                "the number of names is {names}, but the number of inputs is {inputs}"
            )));
        }
        Ok(Self { examples, params, notation })
    }

    pub fn task(&self) -> Task<'_> {
        self.examples.task().expect("`read` refuses a file without examples")
    }

    pub fn style<'a>(&'a self, name: &'a str) -> Style<'a> {
        let params = std::array::from_fn(|at| self.params.get(at).map_or("", String::as_str));
        Style { name, params, notation: self.notation }
    }
}
