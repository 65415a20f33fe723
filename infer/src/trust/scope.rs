//! The part of each input's type that the examples span.

use std::fmt;

use exempla_core::lang::{Array, Kind, Line, Operand, Program, Scalar};
use exempla_core::task::Task;

/// A span is narrow if the type holds this many times as many values.
const NARROW: i64 = 4;
/// Of a record's fields, only the first so many that the answer reads are named.
const MOST_FIELDS: usize = 4;

/// The values that the examples have in one place, where its type holds many more. The verdict is for
/// inputs within it. It prints as `input 1 from 3 to 200`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The parameter's position.
    pub param: usize,
    /// Which of its numbers.
    pub part: Part,
    /// The least value.
    pub low: i64,
    /// The greatest value.
    pub high: i64,
}

/// Some numbers of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The parameter is one number.
    Whole,
    /// Every element of an array.
    Elements,
    /// The element at this index.
    Element(usize),
}

impl Extent {
    /// Its words, for a parameter called `name`.
    pub fn of(self, name: impl fmt::Display) -> String {
        let Self { low, high, .. } = self;
        let values = if low == high { format!("equal to {low}") } else { format!("from {low} to {high}") };
        match self.part {
            Part::Whole => format!("{name} {values}"),
            Part::Elements => format!("elements of {name} {values}"),
            Part::Element(at) => format!("element {at} of {name} {values}"),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.of(format_args!("input {}", self.param + 1)))
    }
}

/// The narrow extents of what `answer` reads. An answer without numbers of its own treats all values alike, so
/// it has none unless the examples `leave_rivals` beyond them.
pub(super) fn narrow(answer: &Program, task: Task<'_>, leave_rivals: bool) -> Vec<Extent> {
    let is_tuned = |line: &Line| {
        line.operands().any(|operand| matches!(operand, Operand::Const(value) if (3..u32::MAX / 2).contains(&value.unsigned_abs())))
    };
    if !leave_rivals && !answer.lines().iter().any(is_tuned) {
        return Vec::new();
    }
    let places = task
        .signature()
        .params()
        .iter()
        .enumerate()
        .flat_map(|(param, &kind)| {
            parts_read(answer, param as u8, kind).into_iter().map(move |part| (param, part))
        })
        .collect::<Vec<_>>();
    let extent = |(param, part): (usize, Part)| {
        if task.text() >> param & 1 == 1 {
            return None;
        }
        let plain = if task.unsigned() >> param & 1 == 1 { Scalar::U32 } else { Scalar::I32 };
        let scalar = task.declared()[param].unwrap_or(plain);
        let values = task.examples().flat_map(|example| match part {
            Part::Element(at) => example.inputs[param].get(at..=at).unwrap_or_default(),
            _ => example.inputs[param],
        });
        let values = values.map(|&value| scalar.convert(value));
        let (low, high) = values.clone().min().zip(values.max())?;
        let numbers = scalar.numbers();
        (NARROW * (high - low + 1) <= numbers.end() - numbers.start() + 1).then_some(Extent {
            param,
            part,
            low,
            high,
        })
    };
    places.into_iter().filter_map(extent).collect()
}

fn parts_read(answer: &Program, param: u8, kind: Kind) -> Vec<Part> {
    let mut parts = Vec::new();
    for line in answer.lines() {
        let passes = line.arguments().iter().any(|argument| argument.array() == Some(Array::Param(param)));
        parts.extend(
            match *line {
                _ if kind == Kind::Number => {
                    line.operands().any(|read| read == Operand::Param(param)).then_some(Part::Whole)
                }
                Line::Load { array, index: Operand::Const(at @ 0..), .. } if array == Array::Param(param) => {
                    Some(Part::Element(at as usize))
                }
                Line::Load { array, .. } if array == Array::Param(param) => Some(Part::Elements),
                _ => passes.then_some(Part::Elements),
            }
            .filter(|part| !parts.contains(part)),
        );
    }
    if parts.contains(&Part::Elements) || parts.len() > MOST_FIELDS { vec![Part::Elements] } else { parts }
}
