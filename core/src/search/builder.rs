//! Writes a program line by line, each value into a variable of its own.

use crate::lang::{Array, Expr, Line, MAX_LINES, Op, Operand, Program, Signature, Span, Var};

/// Lines past the limit are dropped, and then [`Builder::finish`] gives nothing.
#[derive(Default)]
pub(crate) struct Builder {
    lines: heapless::Vec<Line, MAX_LINES>,
    vars: u8,
    overflowed: bool,
}

impl Builder {
    pub(crate) fn line(&mut self, line: Line) {
        self.overflowed |= self.lines.push(line).is_err();
    }

    pub(crate) fn fresh(&mut self) -> Var {
        let var = Var(self.vars);
        self.vars = self.vars.saturating_add(1);
        var
    }

    /// A new variable that holds `start`.
    pub(crate) fn variable(&mut self, start: impl Into<Operand>) -> Var {
        let var = self.fresh();
        self.set(var, start);
        var
    }

    pub(crate) fn set(&mut self, var: Var, value: impl Into<Operand>) {
        self.line(Line::Assign { var, value: Expr::of(value) });
    }

    /// `var = var op value`, or under `Copy`, `var = value`.
    pub(crate) fn update(&mut self, var: Var, op: Op, value: impl Into<Operand>) {
        self.line(Line::Assign {
            var,
            value: if op == Op::Copy { Expr::of(value) } else { Expr::new(op, var, value) },
        });
    }

    /// The value of `a op b`, with a line only if it needs one.
    pub(crate) fn op(&mut self, op: Op, a: impl Into<Operand>, b: impl Into<Operand>) -> Operand {
        match super::simplify::reduced(Expr::new(op, a, b)) {
            Expr { op: Op::Copy, a, .. } => a,
            value => self.define(|var| Line::Assign { var, value }),
        }
    }

    pub(crate) fn select(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.define(|var| Line::Select { var, test, then, otherwise })
    }

    pub(crate) fn load(&mut self, array: Array, index: impl Into<Operand>) -> Operand {
        self.define(|var| Line::Load { var, array, index: index.into() })
    }

    pub(crate) fn push(&mut self, array: Array, value: Operand) {
        self.line(Line::Push { array, value });
    }

    /// Opens a counted loop and gives its counter.
    pub(crate) fn open_for(
        &mut self,
        low: impl Into<Operand>,
        high: impl Into<Operand>,
        span: Span,
    ) -> Operand {
        self.define(|var| Line::For { var, low: low.into(), high: high.into(), span })
    }

    /// Opens a loop over `array` and gives the element.
    pub(crate) fn open_each(&mut self, array: Array) -> Operand {
        let index = self.open_for(0, Operand::Len(array), Span::Up);
        self.load(array, index)
    }

    pub(crate) fn open_if(&mut self, test: Operand) {
        self.line(Line::If(Expr::of(test)));
    }

    pub(crate) fn close(&mut self) {
        self.line(Line::End);
    }

    pub(crate) fn finish(&self, signature: Signature) -> Option<Program> {
        if self.overflowed { None } else { Program::new(signature, &self.lines).ok() }
    }

    fn define(&mut self, line: impl FnOnce(Var) -> Line) -> Operand {
        let var = self.fresh();
        self.line(line(var));
        var.into()
    }
}
