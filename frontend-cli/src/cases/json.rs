//! Cases in JSON: a task, an array of examples, or one example a line.

use exempla_infer::Digits;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Case, Place, Reader};
use crate::error::Result;

/// A task or an example. Values stay raw text, which keeps their place and lets one parser read
/// the numbers of every form of file.
#[derive(Deserialize)]
#[serde(expecting = "an object with `examples`, or with `inputs` and `output`")]
struct Record<'a> {
    params: Option<Vec<String>>,
    #[serde(borrow)]
    examples: Option<Vec<Record<'a>>>,
    inputs: Option<Vec<&'a RawValue>>,
    #[serde(alias = "input")]
    input1: Option<&'a RawValue>,
    input2: Option<&'a RawValue>,
    input3: Option<&'a RawValue>,
    input4: Option<&'a RawValue>,
    input5: Option<&'a RawValue>,
    #[serde(alias = "output1")]
    output: Option<&'a RawValue>,
    output2: Option<&'a RawValue>,
}

/// Whether the text opens an object, perhaps in an array or below a stray line. `{1, 2}` is an array
/// as C writes it.
pub fn is_json(text: &str, digits: Digits) -> bool {
    let opens_object = |text: &str| {
        let inside = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).strip_prefix('{');
        inside.is_some_and(|inside| {
            inside
                .trim_start()
                .starts_with(|c: char| "\"'/".contains(c) || (c.is_alphabetic() && digits == Digits::Usual))
        })
    };
    opens_object(text) || text.split_once('\n').is_some_and(|(_, below)| opens_object(below))
}

pub fn read(reader: &mut Reader<'_>) -> Result {
    let input = reader.input;
    let malformed = |error: serde_json::Error| input.error(format_args!("bad JSON: {error}"));
    let mut walk = Walk { reader, index: 0, tasks: 0 };
    if input.text.trim_start().starts_with('[') {
        let records: Vec<Record<'_>> = serde_json::from_str(&input.text).map_err(malformed)?;
        return records.into_iter().try_for_each(|record| walk.record(record));
    }
    let mut records = serde_json::Deserializer::from_str(&input.text).into_iter();
    records.try_for_each(|record| walk.record(record.map_err(malformed)?))
}

struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    index: usize,
    tasks: usize,
}

impl Walk<'_, '_> {
    fn record(&mut self, record: Record<'_>) -> Result {
        let Some(examples) = record.examples else { return self.example(record) };
        self.tasks += 1;
        if self.tasks > 1 {
            return Err(self.reader.input.error("this file holds several tasks; give one at a time"));
        }
        self.reader.params = record.params.unwrap_or_default();
        examples.into_iter().try_for_each(|example| self.example(example))
    }

    fn example(&mut self, record: Record<'_>) -> Result {
        let (input, index) = (self.reader.input, self.index);
        self.index += 1;
        let place_of = |raw: &RawValue| Place {
            offset: raw.get().as_ptr().addr() - input.text.as_ptr().addr(),
            index: Some(index),
        };
        let numbered = [record.input1, record.input2, record.input3, record.input4, record.input5];
        let raw_inputs = record.inputs.unwrap_or_else(|| numbered.into_iter().map_while(|raw| raw).collect());
        let Some(place) = raw_inputs.first().copied().map(place_of) else {
            let cause = "expected `inputs`, or `input1`, `input2` and so on; a whole task has `examples`";
            return Err(match record.output {
                Some(raw) => place_of(raw).error(input, cause),
                None => input.error(format_args!("example {}: {cause}", index + 1)),
            });
        };
        if numbered.iter().skip(raw_inputs.len()).any(Option::is_some) {
            return Err(place.error(input, format_args!("`input{}` is missing", raw_inputs.len() + 1)));
        }
        if record.output2.is_some() {
            return Err(place.error(input, "a function has one output; write several as one array"));
        }
        let values = &mut self.reader.values;
        let inputs = raw_inputs
            .iter()
            .enumerate()
            .map(|(at, raw)| values.input(at, raw.get()).map_err(|cause| place_of(raw).error(input, cause)));
        let inputs = inputs.collect::<Result<_>>()?;
        let output = record
            .output
            .map(|raw| values.output(raw.get()).map_err(|cause| place_of(raw).error(input, cause)));
        (self.reader.visit)(Case { place, inputs, output: output.transpose()? })
    }
}
