//! A task as its user wrote it.

use exempla_core::task::Task;
use exempla_infer::written::{Order, Spelt, Values};
use exempla_infer::{Examples, Type, Value, Wording};

use super::{Case, Form, Place, Reading, Wanted};
use crate::error::Result;
use crate::input::Input;

pub struct TaskFile {
    pub examples: Examples,
    pub wording: Wording,
    /// Reads further values as the file's were read.
    pub values: Values,
    /// The line that says what was read.
    pub summary: String,
    pub(super) form: Form,
    pub(super) order: Order,
    /// Where the file has each of its own examples.
    places: Vec<Place>,
}

impl TaskFile {
    pub fn read(input: &Input, mut values: Values, tolerance: u32, wanted: Wanted<'_>) -> Result<Self> {
        let (mut examples, mut places) = (Examples::within(tolerance), Vec::new());
        let is_untyped = values.types().is_none();
        let reading = super::read(input, &mut values, wanted, &mut |Case { place, inputs, output }| {
            let output = output.ok_or_else(|| place.error(input, "there is no output"))?;
            places.push(place);
            examples.push(&inputs, &output).map_err(|refused| {
                let earlier = refused.cause.earlier().map(|index| input.line_at(places[index].offset));
                let hint = earlier.map(|line| format!(" (see line {line})")).unwrap_or_default();
                place.error(input, format_args!("{}{hint}", refused.cause))
            })
        })?;
        let Reading { summary, params, form, order } = reading;
        let signature = examples.task().ok_or_else(|| input.error("there are no examples"))?.signature();
        let (names, inputs) = (params.len(), signature.params().len());
        if names != 0 && names != inputs {
            return Err(input.error(format_args!(
                "the number of names is {names}, but the number of inputs is {inputs}"
            )));
        }
        if let Some(types) = values.types().filter(|_| is_untyped) {
            types.suit(signature).map_err(|cause| input.error(format_args!("`types`: {cause}")))?;
        }
        examples.add_unsigned(values.unsigned(inputs));
        examples.declare(values.scalars());
        let wording = Wording { params, notation: values.notation() };
        let values = values.settled(signature, examples.task().map_or(0, |task| task.text()));
        Ok(Self { examples, wording, values, summary, form, order, places })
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
}

/// The inputs and the output of an example.
pub fn example(task: Task<'_>, index: usize) -> (Vec<Value<'static>>, Value<'static>) {
    let (signature, example) = (task.signature(), task.example(index));
    let (types, count) = (Type::all(signature, task.text()), signature.params().len());
    let inputs = types[..count].iter().zip(example.inputs).map(|(&ty, input)| Value::of(ty, input));
    (inputs.collect(), Value::of(types[count], example.output))
}
