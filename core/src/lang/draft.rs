//! Lines being written, with new variables for the parts of nested expressions.

use super::{Array, Expr, Flaw, Line, MAX_LINES, MAX_VARS, Op, Operand, Var};

/// A value whose last operation has no line yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pending {
    Expr(Expr),
    Element(Array, Operand),
    Select([Operand; 3]),
}

impl Pending {
    pub(crate) fn of(operand: impl Into<Operand>) -> Self {
        Self::Expr(Expr::of(operand))
    }

    /// The line that gives this value to `var`.
    pub(crate) fn assigned_to(self, var: Var) -> Line {
        match self {
            Self::Expr(value) => Line::Assign { var, value },
            Self::Element(array, index) => Line::Load { var, array, index },
            Self::Select([test, then, otherwise]) => Line::Select { var, test, then, otherwise },
        }
    }
}

pub(crate) struct Draft {
    pub(crate) lines: heapless::Vec<Line, MAX_LINES>,
    /// The variables that are spoken for, as a bit set.
    pub(crate) taken: u64,
}

impl Draft {
    pub(crate) fn new(taken: u64) -> Self {
        Self { lines: heapless::Vec::new(), taken }
    }

    pub(crate) fn push(&mut self, line: Line) -> Result<(), Flaw> {
        self.lines.push(line).map_err(|_| Flaw::TooLong)
    }

    pub(crate) fn fresh(&mut self) -> Result<Var, Flaw> {
        let var = Var(self.taken.trailing_ones() as u8);
        if var.index() == MAX_VARS {
            return Err(Flaw::TooManyVars);
        }
        self.taken |= var.bit();
        Ok(var)
    }

    /// `value` as an operand, with a line only if it needs one.
    pub(crate) fn operand(&mut self, value: Pending) -> Result<Operand, Flaw> {
        if let Pending::Expr(Expr { op: Op::Copy, a, .. }) = value {
            return Ok(a);
        }
        let var = self.fresh()?;
        self.push(value.assigned_to(var)).map(|()| var.into())
    }

    /// `value` as the condition of a block.
    pub(crate) fn test(&mut self, value: Pending) -> Result<Expr, Flaw> {
        match value {
            Pending::Expr(test) => Ok(test),
            _ => self.operand(value).map(Expr::of),
        }
    }
}

/// The head of a loop whose condition takes several lines. Those follow, then [`leave_unless`].
pub(crate) const ENDLESS: Line =
    Line::While(Expr { op: Op::Copy, a: Operand::Const(1), b: Operand::Const(0) });

/// The lines that end a loop when `test` does not hold.
pub(crate) const fn leave_unless(test: Expr) -> [Line; 4] {
    [Line::If(test), Line::Else, Line::Break, Line::End]
}
