//! Loop shapes with a hole for the body.

use crate::lang::Builder;
use crate::lang::{Array, Expr, Line, Op, Operand, Span, Var};
use crate::task::Example;

/// The loop whose turns give a bank its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    /// No loop.
    Straight,
    /// Over an array's indices, less some at each end.
    Each { array: u8, front: u8, back: u8 },
    /// Over the indices that two arrays share.
    Zip { arrays: [u8; 2] },
    /// From 0 to half an array's length.
    Chunks { array: u8 },
    /// Over the pairs `i < j` of an array's indices.
    Pairs { array: u8 },
    /// Over the result's indices; its length is solved separately.
    Output,
    /// From 1 through a number.
    Count { param: u8 },
    /// While a number is not 0, dividing it by 10 or shifting it by a bit.
    Digits { param: u8, decimal: bool },
    /// Made-up turns that tell apart the bodies of a `while` loop.
    Probe,
}

/// The variables of an open loop.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) counter: Operand,
    /// A pair's second index, or what is left of a number.
    pub(crate) inner: Operand,
}

impl Frame {
    pub(crate) const fn each(array: u8) -> Self {
        Self::Each { array, front: 0, back: 0 }
    }

    pub(crate) fn turns(self, example: Example<'_>) -> usize {
        let input = |at: u8| example.inputs[usize::from(at)];
        match self {
            Self::Straight => 0,
            Self::Each { array, front, back } => input(array).len().saturating_sub(usize::from(front + back)),
            Self::Zip { arrays } => input(arrays[0]).len().min(input(arrays[1]).len()),
            Self::Chunks { array } => input(array).len() / 2,
            Self::Pairs { array } => {
                input(array).len().saturating_mul(input(array).len().saturating_sub(1)) / 2
            }
            Self::Output => example.output.len(),
            Self::Count { param } => input(param)[0].max(0) as usize,
            Self::Digits { param, decimal } => Digits { decimal }.rests(input(param)[0]).count(),
            Self::Probe => 5,
        }
    }

    /// The values of [`Header`]'s variables on a turn.
    pub(crate) fn counters<'a>(self, input: impl Fn(u8) -> &'a [i32], turn: usize) -> (i32, i32) {
        match self {
            Self::Each { front, .. } => (turn as i32 + i32::from(front), 0),
            Self::Count { .. } => (turn as i32 + 1, 0),
            Self::Digits { param, decimal } => {
                (turn as i32, Digits { decimal }.rests(input(param)[0]).nth(turn).unwrap_or(0))
            }
            Self::Pairs { array } => {
                let (len, mut first, mut offset) = (input(array).len(), 0, turn);
                while offset >= len - first - 1 {
                    offset -= len - first - 1;
                    first += 1;
                }
                (first as i32, (first + 1 + offset) as i32)
            }
            _ => (turn as i32, 0),
        }
    }

    /// Whether the counter indexes arrays.
    pub(crate) fn reads_arrays(self) -> bool {
        matches!(
            self,
            Self::Each { .. } | Self::Zip { .. } | Self::Chunks { .. } | Self::Pairs { .. } | Self::Output
        )
    }

    /// Whether `break` leaves the whole frame.
    pub(crate) fn can_break(self) -> bool {
        !matches!(self, Self::Pairs { .. })
    }

    /// Where a loop over indices ends, and the arrays that this end keeps it inside, as a bit set.
    pub(crate) fn end(self, code: &mut Builder) -> (Operand, u16) {
        let len = |array| Operand::Len(Array::Param(array));
        match self {
            Self::Each { array, back, .. } => (code.op(Op::Sub, len(array), i32::from(back)), 1 << array),
            Self::Zip { arrays: [a, b] } => (code.op(Op::Min, len(a), len(b)), 1 << a | 1 << b),
            Self::Chunks { array } => (code.op(Op::Div, len(array), 2), 1 << array),
            Self::Pairs { array } => (len(array), 1 << array),
            _ => (Operand::Const(0), 0),
        }
    }

    /// Writes the loop's opening lines. A loop over indices stops before `end`.
    pub(crate) fn open(self, code: &mut Builder, end: Operand) -> Header {
        let mut inner = Operand::Const(0);
        let counter = match self {
            Self::Each { front, .. } => code.open_for(i32::from(front), end, Span::Up),
            Self::Straight | Self::Probe | Self::Output | Self::Zip { .. } | Self::Chunks { .. } => {
                code.open_for(0, end, Span::Up)
            }
            Self::Pairs { .. } => {
                let first = code.open_for(0, end, Span::Up);
                let next = code.op(Op::Add, first, 1);
                inner = code.open_for(next, end, Span::Up);
                first
            }
            Self::Count { param } => code.open_for(1, Operand::Param(param), Span::Through),
            Self::Digits { param, .. } => {
                let counter = code.variable(0);
                inner = Digits::open(code, Operand::Param(param)).into();
                counter.into()
            }
        };
        Header { counter, inner }
    }

    /// Writes the loop's closing lines.
    pub(crate) fn close(self, code: &mut Builder, header: Header) {
        match (self, header.counter, header.inner) {
            (Self::Pairs { .. }, ..) => code.close(),
            (Self::Digits { decimal, .. }, Operand::Var(counter), Operand::Var(rest)) => {
                code.update(counter, Op::Add, 1);
                Digits { decimal }.shrink(code, rest);
            }
            _ => {}
        }
        code.close();
    }
}

/// Takes a number apart from its lowest digit or bit.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    pub(super) decimal: bool,
}

impl Digits {
    pub(super) fn of(frame: Frame) -> Self {
        Self { decimal: matches!(frame, Frame::Digits { decimal: true, .. }) }
    }

    /// The operations that give the lowest digit, and the others.
    fn steps(self) -> [(Op, i32); 2] {
        if self.decimal { [(Op::Rem, 10), (Op::Div, 10)] } else { [(Op::And, 1), (Op::Ushr, 1)] }
    }

    pub(super) fn lowest(self, rest: i32) -> i32 {
        let [(op, by), _] = self.steps();
        op.apply(rest, by)
    }

    /// What is left of `number` on each turn.
    pub(super) fn rests(self, number: i32) -> impl Iterator<Item = i32> {
        let [_, (op, by)] = self.steps();
        core::iter::successors(Some(number), move |&rest| Some(op.apply(rest, by)))
            .take_while(|&rest| rest != 0)
    }

    /// Opens the loop and gives what is left of `number`.
    pub(super) fn open(code: &mut Builder, number: Operand) -> Var {
        let rest = code.variable(number);
        code.line(Line::While(Expr::new(Op::Ne, rest, 0)));
        rest
    }

    pub(super) fn write_lowest(self, code: &mut Builder, rest: Operand) -> Operand {
        let [(op, by), _] = self.steps();
        code.op(op, rest, by)
    }

    pub(super) fn shrink(self, code: &mut Builder, rest: Var) {
        let [_, (op, by)] = self.steps();
        code.update(rest, op, by);
    }
}
