//! Gives a search for an extreme the start that a person would.
//!
//! The searches start a maximum at the least number, which then comes out of a loop without turns. Where the values
//! are lengths or counts, 0 is meant. Likewise a minimum of tests starts at 1.

use exempla_core::lang::{Expr, Kind, Line, MAX_PARAMS, Op, Program};
use exempla_core::task::{Example, Task};

use crate::Runner;

/// The operator of a fold, the start that the searches give it, and the plainer one.
const STARTS: [(Op, i32, i32); 2] = [(Op::Max, i32::MIN, 0), (Op::Min, i32::MAX, 1)];
/// The examples that inputs are made from, and the most elements that those keep.
const EXAMPLES: usize = 8;
const LONGEST: usize = 32;

/// `program`, which fits `task`, with each plain start that changes only what a loop without turns gives.
pub(super) fn restarted(mut program: Program, task: Task<'_>) -> Program {
    for at in 0..program.lines().len() {
        let Line::Assign { var, value } = program.lines()[at] else { continue };
        let folds =
            |op| program.lines().iter().any(|line| line.target() == Some(var) && line.op() == Some(op));
        let Some((_, end, plain)) =
            STARTS.into_iter().find(|&(op, end, _)| value == Expr::of(end) && folds(op))
        else {
            continue;
        };
        let starting = |start: i32| {
            let mut lines = program.lines().to_vec();
            lines[at] = Line::Assign { var, value: Expr::of(start) };
            program.with_lines(&lines)
        };
        let (Ok(nudged), Ok(changed)) = (starting(end ^ 1), starting(plain)) else { continue };
        let mut runner = Runner::bounded(task);
        let agrees = |inputs: [Vec<i32>; MAX_PARAMS]| {
            let mut run = |program| runner.run_slices(program, &inputs.each_ref().map(Vec::as_slice)).ok();
            let before = run(&program);
            // If the start itself shows in the result, the loop had no turn.
            before == run(&changed) || before != run(&nudged)
        };
        let is_same = task.examples().take(EXAMPLES).flat_map(|example| relatives(task, example)).all(agrees);
        if is_same && runner.first_miss(&changed, task).is_none() {
            program = changed;
        }
    }
    program
}

/// An example's inputs, with few elements or many, in either order, and with any one of them or all negated.
fn relatives<'a>(task: Task<'a>, example: Example<'a>) -> impl Iterator<Item = [Vec<i32>; MAX_PARAMS]> + 'a {
    let count = task.signature().params().len();
    let signs = (0..count)
        .map(|param| 1 << param)
        .chain([0, !0])
        .map(move |set| set & !(task.text() | task.unsigned()));
    let shapes = [(LONGEST, false), (1, false), (2, false), (2, true), (3, true)];
    signs.flat_map(move |negated| {
        shapes.map(|(len, is_reversed)| {
            std::array::from_fn(|param| {
                let flip = if negated >> param & 1 == 1 { -1 } else { 0 };
                let mut input: Vec<_> =
                    example.inputs[param].iter().take(len).map(|cell| cell ^ flip).collect();
                if is_reversed && task.signature().params().get(param) == Some(&Kind::Array) {
                    input.reverse();
                }
                input
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use exempla_core::lang::text;

    use super::*;

    fn start_for(value: &str, outputs: [i32; 2]) -> Line {
        let source = format!(
            "exempla program 2\nfn f(xs: [int]) -> int\nmost = -2147483648\nfor i in 1..len(xs)\nmost = max(most, {value})\nend\nreturn most\nend program"
        );
        let program = text::parse(&source).unwrap().0;
        let values = [1, 4, 9, outputs[0], 2, 9, 5, outputs[1]];
        restarted(program.clone(), Task::new(program.signature(), &values, &[3, 4, 7, 8]).unwrap()).lines()[0]
    }

    #[test]
    fn a_maximum_starts_at_0_only_if_no_value_is_negative() {
        let is =
            |line: Line, start: i32| matches!(line, Line::Assign { value, .. } if value == Expr::of(start));
        assert!(is(start_for("abs(xs[i] - xs[i - 1])", [5, 7]), 0));
        assert!(is(start_for("xs[i] - xs[i - 1]", [5, 7]), i32::MIN));
        assert!(is(start_for("xs[i]", [9, 9]), i32::MIN));
    }
}
