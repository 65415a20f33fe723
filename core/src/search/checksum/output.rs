//! Where a task's outputs hold a check.

use crate::checksum::{Field, mask};
use crate::lang::{Array, Builder, Kind, Line, Op, Operand, Returns};
use crate::search::costs::Cost;
use crate::task::{Example, Task};

/// The ways to read an output, each with its cost. That is 0 only for one that is wider than the outputs.
pub(super) type Fields = heapless::Vec<(Field, Cost), 6>;

const MOST_BYTES: usize = if cfg!(feature = "checksum") { 8 } else { 4 };

#[derive(Clone, Copy)]
pub(super) enum Output {
    Number,
    /// So many bytes, perhaps after a copy of an array.
    Bytes {
        count: usize,
        after: Option<u8>,
    },
}

impl Output {
    pub(super) fn of(task: Task<'_>) -> Option<Self> {
        let (first, array) = (task.example(0), task.signature().positions(Kind::Array).next());
        let bytes = |after: Option<u8>| {
            let rest = |example: Example<'_>| {
                let rest = example
                    .output
                    .strip_prefix(after.map_or(&[][..], |at| example.inputs[usize::from(at)]))?;
                rest.iter().all(|byte| (0..256).contains(byte)).then_some(rest.len())
            };
            let count = rest(first).filter(|count| (1..=MOST_BYTES).contains(count))?;
            task.examples()
                .all(|example| rest(example) == Some(count))
                .then_some(Self::Bytes { count, after })
        };
        let output = match task.signature().returns {
            Returns::Number => Self::Number,
            Returns::Array if array.is_some() => bytes(array).or_else(|| bytes(None))?,
            _ => return None,
        };
        // The outputs may differ only in the copy that they start with.
        let whole = Field::whole(if let Self::Bytes { count, .. } = output { count } else { 4 }, false);
        let check = output.read(&first, whole);
        task.examples().any(|example| output.read(&example, whole) != check).then_some(output)
    }

    /// An example's check, as `field` lays it out.
    pub(super) fn read(self, example: &Example<'_>, field: Field) -> u64 {
        match self {
            Self::Number => field.read(&example.output[0].to_be_bytes()[4 - field.bytes..]),
            Self::Bytes { count, .. } => field.read(&example.output[example.output.len() - count..]),
        }
    }

    pub(super) fn fields(self, task: Task<'_>) -> Fields {
        let mut fields = Fields::new();
        let bits = |field: Field, from: u64| {
            task.examples().fold(0, |bits, one| bits | self.read(&one, field) ^ from)
        };
        let bytes = match self {
            Self::Number => (bits(Field::whole(4, false), 0) | 1).ilog2() as usize / 8 + 1,
            Self::Bytes { count, .. } => count,
        };
        let is_number = matches!(self, Self::Number);
        if is_number && bytes < 4 {
            // What never wrapped is likelier to have no mask.
            fields.extend([(Field::whole(4, false), 0)]);
        }
        for low_first in [false, true].into_iter().take(bytes.min(2)) {
            let (whole, cost) = (Field::whole(bytes, low_first), if low_first && is_number { 4 } else { 1 });
            fields.extend([(whole, cost)]);
            let varied = bits(whole, self.read(&task.example(0), whole));
            let Some(top) = varied.checked_ilog2() else { continue };
            let (low, high) = (varied.trailing_zeros(), top + 1);
            if cfg!(feature = "checksum") && high - low < whole.width && (bytes <= 4 || low == 0) {
                let trimmed = Field { shift: low, width: high - low, ..whole };
                fields.extend([(trimmed, cost + if low == 0 { 1 } else { 3 })]);
            }
        }
        fields
    }

    /// Writes the result, given the check's low and high word.
    pub(super) fn write(self, code: &mut Builder, task: Task<'_>, field: Field, mut words: [Operand; 2]) {
        if cfg!(feature = "checksum") {
            let around = self.read(&task.example(0), Field::whole(field.bytes, field.low_first));
            let around = around & !(mask(field.width) << field.shift);
            words[0] = code.op(Op::Shl, words[0], field.shift as i32);
            words = [0, 1].map(|at| code.op(Op::Or, words[at], (around >> (32 * at)) as i32));
        }
        if matches!(self, Self::Number) && !field.low_first {
            return code.line(Line::Return(Some(words[0])));
        }
        if let Self::Bytes { after: Some(array), .. } = self {
            let element = code.open_each(Array::Param(array));
            code.push(Array::Out, element);
            code.close();
        }
        let mut swapped = 0.into();
        for at in 0..field.bytes {
            let below = field.bits_below(at);
            let shifted = code.op(Op::Ushr, words[below as usize / 32], below as i32 % 32);
            let is_top = below % 32 == 24 || below as usize == 8 * (field.bytes - 1);
            let byte = if is_top { shifted } else { code.op(Op::And, shifted, 0xFF) };
            if let Self::Number = self {
                let placed = code.op(Op::Shl, byte, 8 * (field.bytes - 1 - at) as i32);
                swapped = code.op(Op::Or, swapped, placed);
            } else {
                code.push(Array::Out, byte);
            }
        }
        if let Self::Number = self {
            code.line(Line::Return(Some(swapped)));
        }
    }
}
