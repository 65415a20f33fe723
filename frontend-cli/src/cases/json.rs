//! Cases in JSON: a task, an array of examples, or one example a line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use exempla_infer::written::Order;
use exempla_infer::{Digits, MAX_EXAMPLES};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};
use serde_json::value::RawValue;

use super::save::Addition;
use super::{Case, Place, Reader, Tally};
use crate::error::Result;
use crate::input::Input;

/// More than a function has parameters, which leaves it to the task to say so.
const FEW: usize = 100;

/// A task or an example. Values stay raw text, which keeps their place and lets one parser read
/// the numbers of every form of file.
#[derive(Deserialize)]
#[serde(expecting = "an object with `examples`, or with `inputs` and `output`")]
struct Record<'a> {
    params: Option<AtMost<String, FEW>>,
    types: Option<AtMost<String, FEW>>,
    #[serde(borrow)]
    examples: Option<AtMost<Record<'a>, MAX_EXAMPLES>>,
    #[serde(borrow)]
    inputs: Option<AtMost<&'a RawValue, FEW>>,
    #[serde(alias = "input")]
    input1: Option<&'a RawValue>,
    input2: Option<&'a RawValue>,
    input3: Option<&'a RawValue>,
    input4: Option<&'a RawValue>,
    input5: Option<&'a RawValue>,
    input6: Option<&'a RawValue>,
    input7: Option<&'a RawValue>,
    input8: Option<&'a RawValue>,
    input9: Option<&'a RawValue>,
    #[serde(alias = "output1")]
    output: Option<&'a RawValue>,
    output2: Option<&'a RawValue>,
}

/// An array that is refused as soon as it is too long, so that it never fills memory.
struct AtMost<T, const MOST: usize>(Vec<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for AtMost<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>, const MOST: usize> de::Visitor<'de> for AtMost<T, MOST> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            if self.0.len() == MOST {
                return Err(de::Error::custom(format_args!("this array is longer than the limit of {MOST}")));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// The text with spaces in place of the comments and the spare commas that people type into JSON.
fn tidied(text: &str) -> Cow<'_, str> {
    let (bytes, mut tidy) = (text.as_bytes(), Cow::Borrowed(text));
    let mut blank =
        |span: std::ops::Range<usize>| tidy.to_mut().replace_range(span.clone(), &" ".repeat(span.len()));
    let (mut at, mut depth, mut comma) = (0, 0i64, None);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'#' | b'/' if byte == b'#' || bytes.get(at + 1) == Some(&b'/') => {
                let end = text[at..].find('\n').map_or(text.len(), |len| at + len);
                blank(at..end);
                at = end;
            }
            b',' if depth == 0 => blank(at..at + 1),
            b',' => comma = Some(at),
            b' ' | b'\t' | b'\n' => {}
            b']' | b'}' => {
                comma.take().into_iter().for_each(|comma| blank(comma..comma + 1));
                depth -= 1;
            }
            b'"' => {
                (at, comma) = (at + 1, None);
                while let Some(&letter) = bytes.get(at).filter(|&&letter| letter != b'"') {
                    at += 1 + usize::from(letter == b'\\');
                }
            }
            _ => (depth, comma) = (depth + i64::from(matches!(byte, b'[' | b'{')), None),
        }
        at += 1;
    }
    tidy
}

/// Whether the text opens an object, perhaps in an array or below comments or a stray line. `{1, 2}` is an array
/// as C writes it.
pub fn is_json(text: &str, digits: Digits) -> bool {
    let opens_object = |text: &str| {
        let inside = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).strip_prefix('{');
        inside.is_some_and(|inside| {
            inside
                .trim_start()
                .starts_with(|c: char| "\"'/".contains(c) || (c.is_alphabetic() && digits != Digits::Hex))
        })
    };
    let is_comment = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with(['#', '/']);
    let text = &text[text.split_inclusive('\n').take_while(is_comment).map(str::len).sum()..];
    opens_object(text) || text.split_once('\n').is_some_and(|(_, below)| opens_object(below))
}

pub fn read(reader: &mut Reader<'_>) -> Result<Tally> {
    let (input, text) = (reader.input, &*tidied(&reader.input.text));
    let malformed = |error: serde_json::Error| input.error(format_args!("bad JSON: {error}"));
    let mut walk = Walk { reader, text, tally: Tally::default(), tasks: 0 };
    if text.trim_start().starts_with('[') {
        let records: AtMost<Record<'_>, MAX_EXAMPLES> = serde_json::from_str(text).map_err(malformed)?;
        records.0.into_iter().try_for_each(|record| walk.record(record))?;
    } else {
        let mut records = serde_json::Deserializer::from_str(text).into_iter();
        records.try_for_each(|record| walk.record(record.map_err(malformed)?))?;
    }
    Ok(walk.tally)
}

/// A further example for a file that has been read, after its last one and with the same keys. The values are
/// JSON already.
pub fn addition(input: &Input, inputs: Vec<String>, output: String) -> Result<Addition> {
    let text = &*tidied(&input.text);
    let last = last_example(text);
    let (last, keys, is_in_array) = last.ok_or_else(|| input.error("there is no example to put it after"))?;
    let key = |usual, other| if keys.contains_key(other) { other } else { usual };
    let inputs = match &inputs[..] {
        _ if keys.contains_key("inputs") => format!("\"inputs\": [{}]", inputs.join(", ")),
        [only] => format!("\"{}\": {only}", key("input1", "input")),
        _ => {
            let fields = inputs.iter().zip(1..).map(|(value, at)| format!("\"input{at}\": {value}"));
            fields.collect::<Vec<_>>().join(", ")
        }
    };
    let example = format!("{{{inputs}, \"{}\": {output}}}", key("output", "output1"));
    if !is_in_array {
        return Ok(Addition { text: example, braces_after: None });
    }
    let start = last.as_ptr().addr() - text.as_ptr().addr();
    let before = text[..start].rsplit('\n').next().unwrap_or_default();
    let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".into() };
    let braces_after = input.text[start + last.len()..].matches('}').count();
    Ok(Addition { text: format!(",{gap}{example}"), braces_after: Some(braces_after) })
}

type Keys<'a> = BTreeMap<String, &'a RawValue>;

/// The text and the keys of the last example, and whether it is in an array.
fn last_example(text: &str) -> Option<(&str, Keys<'_>, bool)> {
    let mut last: &RawValue = serde_json::Deserializer::from_str(text).into_iter().last()?.ok()?;
    let mut is_in_array = false;
    loop {
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(last.get()) {
            last = items.last()?;
            is_in_array = true;
            continue;
        }
        let keys: Keys<'_> = serde_json::from_str(last.get()).ok()?;
        match keys.get("examples") {
            Some(examples) => last = examples,
            None => return Some((last.get(), keys, is_in_array)),
        }
    }
}

struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// What the raw values point into.
    text: &'r str,
    tally: Tally,
    tasks: usize,
}

impl Walk<'_, '_> {
    fn record(&mut self, record: Record<'_>) -> Result {
        let Some(examples) = record.examples else { return self.example(record) };
        self.tasks += 1;
        if self.tasks > 1 {
            return Err(self.reader.input.error("this file holds several tasks; give one at a time"));
        }
        self.name(record.params)?;
        self.declare(record.types)?;
        examples.0.into_iter().try_for_each(|example| self.example(example))
    }

    /// Names hold until others are given. Those are matched with the function's, or else with the first.
    fn name(&mut self, params: Option<AtMost<String, FEW>>) -> Result {
        let Some(AtMost(mut names)) = params else { return Ok(()) };
        let reader = &mut *self.reader;
        let order = match reader.wanted.params {
            [] => Order::of(&names, &reader.params),
            wanted => Order::of(&names, wanted),
        };
        reader.order = order.map_err(|cause| reader.input.error(format_args!("`params`: {cause}")))?;
        if reader.params.is_empty() {
            reader.order.arrange(&mut names);
            reader.params = names;
        }
        Ok(())
    }

    /// The command's options, a sketch's types and a program's come first.
    fn declare(&mut self, types: Option<AtMost<String, FEW>>) -> Result {
        let Some(AtMost(mut names)) = types else { return Ok(()) };
        let reader = &mut *self.reader;
        let output = names.pop();
        reader.order.arrange(&mut names);
        names.extend(output);
        let types =
            names.join(",").parse().map_err(|cause| reader.input.error(format_args!("`types`: {cause}")))?;
        if reader.values.types().is_none() {
            *reader.values = reader.values.clone().declared(types);
        }
        Ok(())
    }

    fn example(&mut self, record: Record<'_>) -> Result {
        self.name(record.params)?;
        self.declare(record.types)?;
        let (input, text, index) = (self.reader.input, self.text, self.tally.cases);
        let place_of = |raw: &RawValue| Place {
            offset: raw.get().as_ptr().addr() - text.as_ptr().addr(),
            index: Some(index),
        };
        let numbered = [
            record.input1,
            record.input2,
            record.input3,
            record.input4,
            record.input5,
            record.input6,
            record.input7,
            record.input8,
            record.input9,
        ];
        let raw_inputs = record
            .inputs
            .map_or_else(|| numbered.into_iter().map_while(|raw| raw).collect(), |inputs| inputs.0);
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
        let inputs = values.in_order(&self.reader.order, |values| {
            let value = |(at, raw): (usize, &&RawValue)| {
                values.input(at, raw.get()).map_err(|cause| place_of(raw).error(input, cause))
            };
            raw_inputs.iter().enumerate().map(value).collect()
        })?;
        self.tally.add(inputs.len());
        let output = record
            .output
            .map(|raw| values.output(raw.get()).map_err(|cause| place_of(raw).error(input, cause)));
        (self.reader.visit)(Case { place, inputs, output: output.transpose()? })
    }
}
