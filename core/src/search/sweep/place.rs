//! Where a register's last value shows in an output.

use crate::lang::Builder;
use crate::lang::{Array, Line, Op, Operand, Returns};
use crate::task::{Example, Task};

/// Where an example's register ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// It is the result.
    Result,
    /// After a copy of the data, as bytes that are shifted right by these counts.
    Trailer(&'static [i32]),
}

impl Place {
    /// The places that suit a task whose array parameter is `data`.
    pub(crate) fn all(task: Task<'_>, data: u8) -> impl Iterator<Item = Self> {
        let places = [Self::Result, Self::Trailer(&[0]), Self::Trailer(&[8, 0]), Self::Trailer(&[0, 8])];
        places.into_iter().filter(move |&place| {
            let suits = |example: Example<'_>| {
                let data = example.inputs[usize::from(data)];
                let is_there = match place {
                    Self::Result => task.signature().returns == Returns::Number,
                    Self::Trailer(shifts) => {
                        example.output.strip_prefix(data).is_some_and(|rest| rest.len() == shifts.len())
                    }
                };
                is_there && data.iter().all(|&element| element >= 0)
            };
            let right_type = (place == Self::Result) != (task.signature().returns == Returns::Array);
            right_type
                && task.examples().all(suits)
                && task.examples().any(|example| place.read(&example) as u32 > 15)
        })
    }

    pub(super) fn read(self, example: &Example<'_>) -> i32 {
        match self {
            Self::Result => example.output[0],
            Self::Trailer(shifts) => shifts
                .iter()
                .rev()
                .zip(example.output.iter().rev())
                .fold(0, |all, (shift, byte)| all | byte << shift),
        }
    }

    pub(super) fn write(self, code: &mut Builder, data: Array, value: Operand) {
        let Self::Trailer(shifts) = self else { return code.line(Line::Return(Some(value))) };
        let element = code.open_each(data);
        code.push(Array::Out, element);
        code.close();
        for &shift in shifts {
            let byte = if shift == 0 && shifts.len() > 1 {
                code.op(Op::And, value, 0xFF)
            } else {
                code.op(Op::Shr, value, shift)
            };
            code.push(Array::Out, byte);
        }
    }
}
