//! Programs that differ from an answer in one place. The searches merge programs that agree on the
//! examples, so these are the rivals that they cannot report.

use exempla_core::lang::{Array, Expr, Kind, Line, Op, Operand, Program, Sketch};
use exempla_core::search::{Cost, Costs, Part};

use super::trial::Trial;
use super::{Contender, GAP_SLACK, RIVAL_SLACK};

/// Last touches that people add to a value, and that examples easily fail to show.
const TOUCHES: [(Op, i32); 6] =
    [(Op::Abs, 0), (Op::Max, 0), (Op::And, 0xFF), (Op::And, 0xFFFF), (Op::Signed8, 0), (Op::Signed16, 0)];
/// Any variable can stand anywhere, but few make sense there.
const ODD_OPERAND: Cost = 3;

/// The changes of an answer that still fit the examples.
#[derive(Default)]
pub(super) struct Mutants {
    pub contenders: Vec<Contender>,
    /// Values at which they are likely to part from the answer.
    pub edges: Vec<i32>,
}

struct Mutator<'a, 't> {
    answer: &'a Program,
    costs: &'a Costs,
    trial: &'a mut Trial<'t>,
    found: Mutants,
}

/// With a `sketch`, only constants that it does not give are changed. Its search finds the other rivals.
pub(super) fn fitting(
    answer: &Program,
    costs: &Costs,
    sketch: Option<&Sketch>,
    trial: &mut Trial<'_>,
) -> Mutants {
    let signature = answer.signature();
    let mut leaves: Vec<_> = signature.positions(Kind::Number).map(Operand::Param).collect();
    leaves.extend(signature.positions(Kind::Array).map(|at| Operand::Len(Array::Param(at))));
    let mut mutator = Mutator { answer, costs, trial, found: Mutants::default() };
    for (at, line) in answer.lines().iter().enumerate() {
        for (place, operand) in line.operands().enumerate() {
            match (sketch, operand) {
                (None, _) => mutator.change_operand(at, place, operand, &leaves),
                (Some(sketch), Operand::Const(value)) if !sketch.gives(value) => {
                    mutator.change_operand(at, place, operand, &[])
                }
                _ => {}
            }
        }
        if sketch.is_some() {
            continue;
        }
        mutator.change_operator(at);
        mutator.touch_up(at);
        leaves.extend(line.target().map(Operand::Var).filter(|var| !leaves.contains(var)));
    }
    mutator.found
}

impl Mutator<'_, '_> {
    /// The answer with other lines in place of one, if it fits.
    fn with(&mut self, at: usize, instead: &[Line]) -> Option<Program> {
        let lines = self.answer.lines();
        let mutant = self.answer.with_lines(&[&lines[..at], instead, &lines[at + 1..]].concat());
        mutant.ok().filter(|mutant| self.costs.allows(mutant) && self.trial.fits_sample(mutant))
    }

    fn offer(&mut self, at: usize, instead: &[Line], extra: Cost) {
        if extra <= GAP_SLACK && instead != [self.answer.lines()[at]] {
            let mutant = self.with(at, instead);
            self.found.contenders.extend(mutant.map(|program| Contender { program, extra }));
        }
    }

    fn change_operand(&mut self, at: usize, place: usize, old: Operand, leaves: &[Operand]) {
        let (line, costs) = (self.answer.lines()[at], self.costs);
        let changed = |new: Operand| {
            let mut changed = line;
            changed.operands_mut().skip(place).take(1).for_each(|operand| *operand = new);
            [changed]
        };
        let extra = |new: Operand, oddness: Cost| {
            (operand_cost(new, costs) + oddness).saturating_sub(operand_cost(old, costs))
        };
        leaves.iter().for_each(|&leaf| self.offer(at, &changed(leaf), extra(leaf, ODD_OPERAND)));
        let value = if let Operand::Const(value) = old { value } else { 0 };
        let wider_mask = value << 1 | 1;
        for new in [wider_mask, 0, i32::MIN, i32::MAX].map(Operand::Const) {
            self.offer(at, &changed(new), extra(new, 0));
        }
        if !matches!(old, Operand::Const(_)) {
            return;
        }
        // A limit is whatever the user chose, round or not.
        let is_limit = expression(line)
            .is_some_and(|Expr { op, .. }| op.is_comparison() || matches!(op.signed(), Op::Min | Op::Max));
        for direction in [-1, 1] {
            let far = farthest(value, direction, |new| self.with(at, &changed(new.into())).is_some());
            let extra = extra(value.saturating_add(direction).into(), 0);
            self.offer(at, &changed(far.into()), if is_limit { extra.min(RIVAL_SLACK) } else { extra });
            // A question about the middle halves what is left open.
            self.found.edges.push(value.midpoint(far));
        }
    }

    fn change_operator(&mut self, at: usize) {
        let line = self.answer.lines()[at];
        let Some(Expr { op: old, a, b }) = expression(line) else { return };
        let is_alike = |op: &&Op| {
            op.is_unary() == old.is_unary()
                && op.is_comparison() == old.is_comparison()
                && (old.is_unsigned() || !op.is_unsigned())
        };
        for &new in Op::ALL.iter().filter(is_alike) {
            let mut changed = line;
            if let Line::Assign { value, .. } | Line::If(value) | Line::While(value) = &mut changed {
                *value = Expr::new(new, a, b);
            }
            self.offer(at, &[changed], self.costs.of(new).saturating_sub(self.costs.of(old)));
        }
    }

    fn touch_up(&mut self, at: usize) {
        let line = self.answer.lines()[at];
        let Some(var) = line.target().filter(|_| !line.opens_block()) else { return };
        for (op, constant) in TOUCHES {
            let extra =
                self.costs.of(op) + if op.is_unary() { 0 } else { self.costs.of(Part::UsualConstant) };
            self.offer(at, &[line, Line::Assign { var, value: Expr::new(op, var, constant) }], extra);
        }
    }
}

/// The last value from `start` in `direction` that `fits`, by doubling the step and then halving it.
fn farthest(start: i32, direction: i32, mut fits: impl FnMut(i32) -> bool) -> i32 {
    const LONGEST_STEP: i32 = 1 << 16;
    let (mut far, mut step) = (start, direction);
    let mut advance =
        |step: i32| far.checked_add(step).filter(|&next| fits(next)).map(|next| far = next).is_some();
    while step.abs() < LONGEST_STEP && advance(step) {
        step *= 2;
    }
    while step.abs() > 1 {
        step /= 2;
        advance(step);
    }
    far
}

fn operand_cost(operand: Operand, costs: &Costs) -> Cost {
    match operand {
        Operand::Var(_) | Operand::Param(_) => costs.of(Part::Param),
        Operand::Len(_) => costs.of(Part::Length),
        // These start a search for an extreme, which pays nothing for them.
        Operand::Const(i32::MIN | i32::MAX) => 0,
        Operand::Const(value) => costs.of_constant(value),
    }
}

fn expression(line: Line) -> Option<Expr> {
    match line {
        Line::Assign { value, .. } | Line::If(value) | Line::While(value) => Some(value),
        _ => None,
    }
}
