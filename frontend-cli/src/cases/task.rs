//! A task as its user wrote it, and as it is saved again.

use std::fmt::Write;
use std::path::Path;

use exempla_core::lang::{Notation, Radix};
use exempla_core::task::Task;
use exempla_infer::written::{Spelt, Values};
use exempla_infer::{Examples, Type, Value, Wording};
use serde_json::json;

use super::{Case, Form, Json, Place};
use crate::error::Result;
use crate::input::Input;

pub struct TaskFile {
    pub examples: Examples,
    pub wording: Wording,
    /// Reads further values as the file's were read.
    pub values: Values,
    /// Where the file has each of its own examples.
    places: Vec<Place>,
}

impl TaskFile {
    pub fn read(input: &Input, mut values: Values, tolerance: u32) -> Result<Self> {
        let (mut examples, mut places) = (Examples::within(tolerance), Vec::new());
        let params = super::read(input, &mut values, None, &mut |Case { place, inputs, output }| {
            let output = output.ok_or_else(|| place.error(input, "there is no output"))?;
            places.push(place);
            examples.push(&inputs, &output).map_err(|refused| {
                let earlier = refused.cause.earlier().map(|index| input.line_at(places[index].offset));
                let hint = earlier.map(|line| format!(" (see line {line})")).unwrap_or_default();
                place.error(input, format_args!("{}{hint}", refused.cause))
            })
        })?;
        let signature = examples.task().ok_or_else(|| input.error("there are no examples"))?.signature();
        let (names, inputs) = (params.len(), signature.params().len());
        if names != 0 && names != inputs {
            return Err(input.error(format_args!(
                "the number of names is {names}, but the number of inputs is {inputs}"
            )));
        }
        let wording = Wording { params, notation: values.notation() };
        Ok(Self { examples, wording, values: values.expecting(signature), places })
    }

    /// Takes time linear in the number of examples.
    pub fn task(&self) -> Task<'_> {
        self.examples.task().expect("`read` refuses a file without examples")
    }

    /// The line of `input` that holds an example, unless it was added later.
    pub fn line(&self, input: &Input, example: usize) -> Option<usize> {
        self.places.get(example).map(|place| input.line_at(place.offset))
    }

    pub fn spelt<'a>(&self, value: &'a Value<'a>) -> Spelt<'a> {
        Spelt(value, self.wording.notation)
    }

    /// Values with `separator` between them.
    pub fn listed(&self, values: &[Value<'_>], separator: &str) -> String {
        values.iter().map(|value| self.spelt(value).to_string()).collect::<Vec<_>>().join(separator)
    }

    /// All the examples, for a file at `path`. Typed lines keep the comments of `input`, which they came from.
    pub fn saved(&self, input: &Input, path: &Path) -> String {
        if Form::of_name(path).is_some() || Form::of(input, self.values.digits(), true) != Form::Lines {
            return self.written_as(path);
        }
        format!("{}\n{}", input.text.trim_end(), self.lines(self.places.len(), ", ", " -> "))
    }

    /// All the examples, in the form that the extension of `path` asks for.
    pub fn written_as(&self, path: &Path) -> String {
        let params = &self.wording.params;
        let plain = |name: &String| name.replace(|c: char| !c.is_alphanumeric(), "_");
        let names: Vec<_> = params.iter().map(plain).collect();
        let are_named = !names.is_empty() && names.iter().all(|name| is_word(name));
        match Form::of_name(path) {
            Some(Form::Json) => self.json(),
            Some(_) => {
                let is_tsv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
                let separator = if is_tsv { "\t" } else { "," };
                let numbered =
                    || (1..=self.task().signature().params().len()).map(|at| format!("input{at}")).collect();
                let are_plain = are_named && names.iter().all(|name| !name.to_lowercase().contains("put"));
                let header = if are_plain { names } else { numbered() }.join(separator);
                format!(
                    "{header}{separator}output\n{}",
                    self.lines(0, separator, separator).replace(", ", " ")
                )
            }
            None if are_named => format!("{} -> output\n{}", names.join(", "), self.lines(0, ", ", " -> ")),
            None => self.lines(0, ", ", " -> "),
        }
    }

    fn lines(&self, first: usize, separator: &str, arrow: &str) -> String {
        let (task, mut text) = (self.task(), String::new());
        for (inputs, output) in (first..task.count()).map(|index| example(task, index)) {
            // Writing to a string cannot fail.
            let _ = writeln!(text, "{}{arrow}{}", self.listed(&inputs, separator), self.spelt(&output));
        }
        text
    }

    fn json(&self) -> String {
        let (task, Notation { radix, .. }) = (self.task(), self.wording.notation);
        let field = |value: &Value<'_>| match (radix, value) {
            (Radix::Decimal, _) | (_, Value::YesNo(_)) => json!(Json(self.spelt(value))),
            _ => json!(self.spelt(value).to_string()),
        };
        let examples = (0..task.count()).map(|index| example(task, index)).map(|(inputs, output)| {
            json!({"inputs": inputs.iter().map(field).collect::<Vec<_>>(), "output": field(&output)})
                .to_string()
        });
        let (params, examples) = (json!(self.wording.params), examples.collect::<Vec<_>>().join(",\n  "));
        format!("{{\"params\": {params}, \"examples\": [\n  {examples}\n]}}\n")
    }
}

/// Whether a name cannot be taken for a value.
fn is_word(name: &str) -> bool {
    let start = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    !start.is_empty() && exempla_infer::written::yes_or_no(start).is_none()
}

/// The inputs and the output of an example.
pub fn example(task: Task<'_>, index: usize) -> (Vec<Value<'static>>, Value<'static>) {
    let (signature, example) = (task.signature(), task.example(index));
    let inputs = signature.params().iter().zip(example.inputs);
    let inputs = inputs.map(|(&kind, input)| Value::returned(Type::from(kind).0, input));
    (inputs.collect(), Value::returned(signature.returns, example.output))
}
