//! Programs that differ from an answer in one place. The searches merge programs that agree on the
//! examples, so these are the rivals that they cannot report, and one of them may be the better answer.

use exempla_core::lang::{
    Arguments, Array, Expr, Invalid, Kind, Line, MAX_VARS, Op, Operand, Operators, Program, Span, Var,
};
use exempla_core::search::roundest;

use super::trial::Trial;
use super::{Judge, scales};

/// Last touches that people add to a value, and that examples easily fail to show.
const TOUCHES: [(Op, i32); 6] =
    [(Op::Abs, 0), (Op::Max, 0), (Op::And, 0xFF), (Op::And, 0xFFFF), (Op::Signed8, 0), (Op::Signed16, 0)];
/// Limits that people put on a result.
const CAPS: [i32; 6] = [100, 127, 255, 1000, 1023, 65_535];

/// The changes of an answer that fit the examples.
#[derive(Default)]
pub(super) struct Variants {
    pub programs: Vec<Program>,
    /// Those that differ only where a remainder is 0, which no example shows.
    pub at_multiples: Vec<Program>,
    /// Values at which they are likely to part from the answer.
    pub edges: Vec<i32>,
    /// For each constant, the lowest and the highest value with which the answer still fits.
    pub open: Vec<[i32; 2]>,
    /// The places in the trial's sample, as bits, of the examples that alone rule a change out.
    pub decisive: u64,
}

struct Varier<'a, 't> {
    answer: &'a Program,
    judge: &'a Judge<'a>,
    trial: &'a mut Trial<'t>,
    found: Variants,
}

/// With a sketch, only constants that it does not give are changed. Its search finds the other rivals.
pub(super) fn fitting(answer: &Program, judge: &Judge<'_>, trial: &mut Trial<'_>) -> Variants {
    let signature = answer.signature();
    let mut leaves: Vec<_> = signature.positions(Kind::Number).map(Operand::Param).collect();
    leaves.extend(signature.positions(Kind::Array).map(|at| Operand::Len(Array::Param(at))));
    let mut varier = Varier { answer, judge, trial, found: Variants::default() };
    for (at, line) in answer.lines().iter().enumerate() {
        if is_array_end(answer.lines(), at) {
            leaves.extend(line.target().map(Operand::Var).filter(|var| !leaves.contains(var)));
            // Its constants may still be open.
            let constants = line.operands().enumerate().filter(|_| judge.sketch.is_none());
            for (place, operand) in constants {
                if let Operand::Const(value @ 1..) = operand {
                    varier.change_constant(at, place, value);
                }
            }
            continue;
        }
        for (place, operand) in line.operands().enumerate() {
            match (judge.sketch, operand) {
                (Some(sketch), Operand::Const(value)) if sketch.gives(value) => {}
                (_, Operand::Const(value)) => varier.change_constant(at, place, value),
                _ => {}
            }
            if judge.sketch.is_none() {
                leaves.iter().for_each(|&leaf| varier.offer(at, &[with_operand(*line, place, leaf)]));
            }
        }
        if judge.sketch.is_none() {
            varier.change_operator(at);
            varier.leave_out(at);
            varier.touch_up(at);
            varier.change_loop(at);
            varier.change_callee(at);
            leaves.extend(line.target().map(Operand::Var).filter(|var| !leaves.contains(var)));
        }
    }
    if judge.sketch.is_none() {
        scales::refits(answer, judge.task, varier.trial).iter().for_each(|refit| varier.keep(refit));
    }
    varier.found
}

impl Varier<'_, '_> {
    /// The answer with other lines in place of one.
    fn with(&self, at: usize, instead: &[Line]) -> Result<Program, Invalid> {
        let lines = self.answer.lines();
        self.answer.with_lines(&[&lines[..at], instead, &lines[at + 1..]].concat())
    }

    fn keep(&mut self, variant: &Program) {
        match self.trial.misses(variant) {
            0 if !self.judge.forbidden.meets(Operators::used_by(variant)) => {
                self.found.programs.push(variant.clone())
            }
            misses if misses.is_power_of_two() => self.found.decisive |= misses,
            _ => {}
        }
    }

    fn offer(&mut self, at: usize, instead: &[Line]) {
        if instead != [self.answer.lines()[at]] {
            self.with(at, instead).iter().for_each(|variant| self.keep(variant));
        }
    }

    /// A variable that the answer does not use.
    fn spare(&self) -> Option<Var> {
        let used = self.answer.lines().iter().filter_map(Line::target).map(|var| var.index() + 1).max();
        Some(used.unwrap_or(0)).filter(|&next| next < MAX_VARS).map(|next| Var(next as u8))
    }

    fn change_constant(&mut self, at: usize, place: usize, old: i32) {
        let line = self.answer.lines()[at];
        let changed = |new: i32| [with_operand(line, place, new.into())];
        let mut fits = |new| self.with(at, &changed(new)).iter().any(|variant| self.trial.fits(variant));
        let [low, high] = [-1, 1].map(|direction| farthest(old, direction, &mut fits));
        let wider_mask = old << 1 | 1;
        let mut values = vec![low, high, roundest(low, high), wider_mask, 0, 1, i32::MIN, i32::MAX];
        values.extend([old.saturating_sub(1), old.saturating_add(1)]);
        values.sort_unstable();
        values.dedup();
        values.into_iter().for_each(|new| self.offer(at, &changed(new)));
        self.found.open.push([low, high]);
        self.found.edges.extend([old, old.midpoint(low), old.midpoint(high)]);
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
            self.offer(at, &[with_expression(line, Expr::new(new, a, b))]);
        }
        // Hours, days and months count from 1, which shows only at a multiple.
        if let (Op::Rem | Op::FloorMod | Op::Urem, Line::Assign { var, .. }, Some(spare)) =
            (old, line, self.spare())
        {
            let steps = [
                (spare, Op::Sub, a, 1.into()),
                (spare, Op::FloorMod, spare.into(), b),
                (var, Op::Add, spare.into(), 1.into()),
            ];
            let known = self.found.programs.len();
            self.offer(at, &steps.map(|(var, op, a, b)| Line::Assign { var, value: Expr::new(op, a, b) }));
            if let Operand::Const(_) = b {
                self.found.at_multiples.extend(self.found.programs.drain(known..));
            }
        }
        if old == Op::Add && a == b {
            self.offer(at, &[with_expression(line, Expr::new(Op::Mul, a, 2))]);
        }
    }

    /// Puts an operand in place of the value that it is part of.
    fn leave_out(&mut self, at: usize) {
        let line = self.answer.lines()[at];
        match line {
            Line::Assign { var, .. } | Line::Select { var, .. } | Line::Call { var, .. } => {
                line.operands()
                    .for_each(|kept| self.offer(at, &[Line::Assign { var, value: Expr::of(kept) }]));
            }
            Line::Break | Line::Sort { .. } => self.offer(at, &[]),
            _ => {}
        }
    }

    fn touch_up(&mut self, at: usize) {
        let (line, Some(spare)) = (self.answer.lines()[at], self.spare()) else { return };
        let touched = |(op, constant): (Op, i32), value: Operand| Line::Assign {
            var: spare,
            value: Expr::new(op, value, constant),
        };
        if let Line::Return(Some(result)) | Line::Push { array: Array::Out, value: result } = line {
            for touch in TOUCHES.into_iter().chain(CAPS.map(|cap| (Op::Min, cap))) {
                self.offer(at, &[touched(touch, result), with_operand(line, 0, spare.into())]);
            }
        } else if let Some(var) = line.target().filter(|_| !line.opens_block() && !is_plain(line)) {
            let mut first = line;
            first.target_mut().into_iter().for_each(|target| *target = spare);
            for (op, constant) in TOUCHES {
                self.offer(at, &[first, Line::Assign { var, value: Expr::new(op, spare, constant) }]);
            }
        }
    }

    /// One turn more or fewer, or the other direction, which finds the last in place of the first.
    fn change_loop(&mut self, at: usize) {
        let Line::For { var, low, high, span } = self.answer.lines()[at] else { return };
        for span in [Span::Up, Span::Through, Span::Down].into_iter().filter(|&other| other != span) {
            self.offer(at, &[Line::For { var, low, high, span }]);
        }
    }

    /// Calls another function of the library with the same types. Two arguments of one kind may change places.
    fn change_callee(&mut self, at: usize) {
        let (library, main) = (self.judge.library, self.answer.main());
        let Some(old) = self.answer.lines()[at].callee().map(|index| main.callee(index)) else { return };
        let relinked = |line: &Line| match line.callee().map(|index| main.callee(index)) {
            Some(callee) => Some(calling(*line, library.functions().position(|known| known == callee)?)),
            None => Some(*line),
        };
        let Some(mut lines) = self.answer.lines().iter().map(relinked).collect::<Option<Vec<_>>>() else {
            return;
        };
        let mut exchanged = lines[at];
        if let [first, second] = old.signature().params()
            && first == second
            && let Line::Call { arguments, .. } | Line::CallInto { arguments, .. } = &mut exchanged
        {
            let reversed: Vec<_> = arguments.iter().skip(1).chain(arguments.iter().take(1)).collect();
            *arguments = Arguments::new(&reversed).unwrap_or(*arguments);
        }
        let orders = if exchanged == lines[at] { vec![exchanged] } else { vec![lines[at], exchanged] };
        for (index, new) in library.functions().enumerate() {
            if new.signature() == old.signature()
                && (new.text() == 0 || self.judge.task.text() != 0)
                && new != old
            {
                for &call in &orders {
                    lines[at] = calling(call, index);
                    Program::linked(main.signature(), &lines, library)
                        .iter()
                        .for_each(|variant| self.keep(variant));
                }
            }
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

/// Whether a line keeps a loop or a slice inside an array, which is right although no example needs it. That is
/// the line that works out such a bound, and the loop that has it.
fn is_array_end(lines: &[Line], at: usize) -> bool {
    let bounds = |limit: &Line, other: &Line| match (*other, limit.target().map(Operand::Var)) {
        (Line::For { high, .. }, Some(var)) if limit.op() == Some(Op::Min) => high == var,
        (Line::For { low, .. }, Some(var)) if limit.op() == Some(Op::Max) => low == var,
        _ => false,
    };
    let line = &lines[at];
    (line.op() == Some(Op::Min) && line.operands().any(|operand| matches!(operand, Operand::Len(_))))
        || lines[at..].iter().any(|other| bounds(line, other))
        || lines[..at].iter().any(|limit| bounds(limit, line))
}

/// Whether no touch could suit the line's value: it is a condition, a count or a mere copy.
fn is_plain(line: Line) -> bool {
    line.op().is_some_and(|op| op.is_comparison() || op == Op::Copy)
        || line.operands().any(|operand| operand == Operand::Const(1))
}

fn expression(line: Line) -> Option<Expr> {
    match line {
        Line::Assign { value, .. } | Line::If(value) | Line::While(value) => Some(value),
        _ => None,
    }
}

fn with_expression(mut line: Line, new: Expr) -> Line {
    if let Line::Assign { value, .. } | Line::If(value) | Line::While(value) = &mut line {
        *value = new;
    }
    line
}

pub(super) fn with_operand(mut line: Line, place: usize, new: Operand) -> Line {
    line.operands_mut().skip(place).take(1).for_each(|operand| *operand = new);
    line
}

fn calling(mut line: Line, index: usize) -> Line {
    if let Line::Call { function, .. } | Line::CallInto { function, .. } = &mut line {
        *function = index as u8;
    }
    line
}
