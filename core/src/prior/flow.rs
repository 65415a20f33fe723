//! Reads a function's lines as trees of values.

use super::token::Token;
use crate::lang::{Expr, Function, Line, MAX_DEPTH, Op, Operand, Var};

/// An operand, as the line at this index reads it.
pub(super) type Read = (Operand, usize);

#[derive(Clone, Copy)]
pub(super) struct Flow<'a> {
    lines: &'a [Line],
    /// The variables whose value depends on the path that a run took. The others only name values.
    states: u64,
}

impl<'a> Flow<'a> {
    pub fn of(function: Function<'a>) -> Self {
        Self { lines: function.lines(), states: states(function) }
    }

    pub fn is_state(self, var: Var) -> bool {
        self.states & var.bit() != 0
    }

    pub fn state_count(self) -> usize {
        self.states.count_ones() as usize
    }

    /// Follows names and copies to the line that works a value out, or else to a leaf.
    pub fn source(self, (operand, at): Read) -> Result<usize, Read> {
        let Operand::Var(var) = operand else { return Err((operand, at)) };
        let set_at = self.lines[..at].iter().rposition(|line| line.target() == Some(var));
        match set_at.filter(|_| !self.is_state(var)).map(|at| (at, self.lines[at])) {
            Some((at, Line::Assign { value: Expr { op: Op::Copy, a, .. }, .. })) => self.source((a, at)),
            None | Some((_, Line::For { .. })) => Err((operand, at)),
            Some((at, _)) => Ok(at),
        }
    }

    /// The operator that gives a value, and its operands.
    fn operation(self, read: Read) -> Option<(Op, [Read; 2])> {
        let at = self.source(read).ok()?;
        let Line::Assign { value: Expr { op, a, b }, .. } = self.lines[at] else { return None };
        Some((op, [(a, at), (b, at)]))
    }

    pub fn is_condition(self, read: Read) -> bool {
        self.operation(read).is_some_and(|(op, [a, b])| {
            let compares = |read| self.operation(read).is_some_and(|found| found.0.is_comparison());
            op.is_comparison()
                || matches!(op, Op::And | Op::Or | Op::Min | Op::Max)
                    && (compares(a) && self.is_condition(b) || compares(b) && self.is_condition(a))
        })
    }

    /// If `value` divides after adding what rounds up or to the nearest, the token for that and the dividend.
    pub fn rounding(self, Expr { op, a, b }: Expr, at: usize) -> Option<(Token, Read)> {
        let place = |read| self.source(read).map_err(|leaf| leaf.0);
        let is = |read, value: i32| place(read) == Err(Operand::Const(value));
        let (by, [up, nearest]) = match (op.signed(), place((b, at))) {
            (Op::Div | Op::FloorDiv, by) => (by, [Token::DIVIDE_UP, Token::DIVIDE_NEAREST]),
            (Op::Shr | Op::Ushr, Err(Operand::Const(count @ 1..31))) => {
                (Err(Operand::Const(1 << count)), [Token::SHIFT_UP, Token::SHIFT_NEAREST])
            }
            _ => return None,
        };
        let applies = |read, wanted: Op, constant| {
            self.operation(read)
                .filter(|&(op, [_, b])| op == wanted && is(b, constant))
                .map(|found| found.1[0])
        };
        let less_one = applies((a, at), Op::Sub, 1);
        let (Op::Add, [first, second]) = self.operation(less_one.unwrap_or((a, at)))? else { return None };
        let is_divisor = |read: Option<Read>| read.is_some_and(|read| place(read) == by);
        [(first, second), (second, first)].into_iter().find_map(|(dividend, added)| match by {
            _ if less_one.is_some() => is_divisor(Some(added)).then_some((up, dividend)),
            Err(Operand::Const(by @ 2..)) if is(added, by - 1) => Some((up, dividend)),
            Err(Operand::Const(by @ 2..)) if is(added, by / 2) => Some((nearest, dividend)),
            _ if is_divisor(applies(added, Op::Sub, 1)) => Some((up, dividend)),
            _ => is_divisor(applies(added, Op::Div, 2)).then_some((nearest, dividend)),
        })
    }
}

/// The variables that are read where no one line above must have set them last.
fn states(function: Function<'_>) -> u64 {
    let lines = function.lines();
    let set_within = |from: usize, to: usize| {
        lines[from..to].iter().filter_map(Line::target).fold(0, |set, var| set | var.bit())
    };
    let (mut known, mut states) = (0, 0);
    let mut outside = heapless::Vec::<(u64, usize), MAX_DEPTH>::new();
    for (at, line) in lines.iter().enumerate() {
        let set_in_loop = if line.opens_loop() { set_within(at, function.partner(at)) } else { 0 };
        // A `while` reads its condition on every turn, and a `for` its bounds only once.
        states |= line.reads() & (!known | if matches!(line, Line::While(_)) { set_in_loop } else { 0 });
        known &= !set_in_loop;
        if line.opens_block() {
            outside.extend([(known, at)]);
        } else if let (Line::Else | Line::End, Some(&(before, start))) = (line, outside.last()) {
            known = before & !set_within(start, at);
            outside.truncate(outside.len() - usize::from(*line == Line::End));
        }
        known |= line.target().map_or(0, Var::bit);
    }
    states
}
