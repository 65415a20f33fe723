//! Runs a program on the corners of its inputs' ranges, to see whether it overflows or divides by zero there.

use crate::lang::{Interpreter, MAX_PARAMS, Program, Scalar};
use crate::task::Task;

/// The examples that a program is run on, and whose values show the ranges.
const EXAMPLES: usize = 6;
const SURVEYED: usize = 64;
/// The most elements of an array in a corner.
const LONGEST: usize = 16;
/// The most steps of one run. A longer one shows nothing.
const FUEL: u64 = 1500;

/// The least and the greatest value of each parameter.
pub type Ranges = [[i32; 2]; MAX_PARAMS];

/// What a program leans on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hazards {
    /// An example needs an index out of range, a zero divisor or an oversized shift.
    pub is_strained: bool,
    /// Within the ranges it divides by zero, or overflows although it does on no example.
    pub is_unsafe: bool,
}

/// The declared range of each parameter that is narrower than 32 bits, and else that of its examples.
pub(super) fn ranges(task: Task<'_>) -> Ranges {
    core::array::from_fn(|param| {
        let declared = task.declared()[param].filter(|&scalar| scalar != Scalar::Char).map(Scalar::numbers);
        if let Some(numbers) = declared.filter(|numbers| numbers.end() - numbers.start() < 1 << 16) {
            return [*numbers.start() as i32, *numbers.end() as i32];
        }
        let values =
            task.examples().take(SURVEYED).flat_map(|example| example.inputs[param].iter().take(SURVEYED));
        values.fold([i32::MAX, i32::MIN], |[low, high], &value| [low.min(value), high.max(value)])
    })
}

pub(super) fn find(
    program: &Program,
    task: Task<'_>,
    ranges: &Ranges,
    interpreter: &mut Interpreter<'_>,
) -> Hazards {
    (interpreter.fuel, interpreter.watches_arithmetic) = (FUEL, true);
    let (mut hazards, mut wraps) = (Hazards::default(), false);
    for example in task.examples().take(EXAMPLES) {
        if let Ok(outcome) = interpreter.run(program, &example.inputs) {
            hazards.is_strained |= outcome.strained;
            wraps |= outcome.arithmetic.overflowed;
        }
    }
    // A hash, or a sum of unsigned numbers, is meant to wrap.
    let may_wrap = wraps || task.unsigned() != 0;
    let lengths = task.examples().take(EXAMPLES).map(|example| example.inputs.map(<[i32]>::len));
    let lengths = lengths.max_by_key(|lengths| lengths.iter().sum::<usize>()).unwrap_or_default();
    // Each gives a parameter's value from its position and its range.
    let corners: [fn(usize, [i32; 2]) -> i32; 5] = [
        |_, [low, _]| low,
        |_, [_, high]| high,
        |_, [low, high]| 0.max(low).min(high),
        |param, range| range[param % 2],
        |param, range| range[1 - param % 2],
    ];
    let count = if task.signature().params().len() > 1 { corners.len() } else { 3 };
    hazards.is_unsafe = corners[..count].iter().any(|corner| {
        let values: [_; MAX_PARAMS] = core::array::from_fn(|param| [corner(param, ranges[param]); LONGEST]);
        let inputs: [_; MAX_PARAMS] =
            core::array::from_fn(|param| &values[param][..lengths[param].min(LONGEST)]);
        interpreter.run(program, &inputs).is_ok_and(|outcome| {
            outcome.arithmetic.divided_by_zero || outcome.arithmetic.overflowed && !may_wrap
        })
    });
    hazards
}
