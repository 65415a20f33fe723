//! Writes a program line by line, each value into a variable of its own.

use super::store::Helpers;
use super::{
    Argument, Arguments, Array, Expr, Flaw, Function, Line, MAX_SCRATCH, MAX_VARS, Op, Operand, Product,
    Program, Signature, Span, Var,
};

/// A value whose last operation has no line yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pending {
    Expr(Expr),
    Element(Array, Operand),
    Select([Operand; 3]),
    Product(Product, [Operand; 3]),
    Call(u8, Arguments),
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
            Self::Product(op, [a, b, c]) => Line::Product { var, op, a, b, c },
            Self::Call(function, arguments) => Line::Call { var, function, arguments },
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

/// A program being written. What goes past a limit is dropped, and then [`Builder::finish`] gives nothing.
///
/// ```
/// use exempla_core::lang::{Builder, Interpreter, Kind, Library, Line, Operand, Returns, Signature};
///
/// let mut code = Builder::default();
/// let gcd = Library::STANDARD.find("gcd").unwrap();
/// let value = code.call(gcd, &[Operand::Param(0).into(), 60.into()]);
/// code.line(Line::Return(Some(value)));
/// let program = code.finish(Signature::new(&[Kind::Number], Returns::Number).unwrap()).unwrap();
/// assert_eq!(Interpreter::new(&mut []).run(&program, &[&[45]]).unwrap().value, [15]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Builder {
    pub(super) code: Helpers,
    /// The variables and the scratch arrays that are spoken for, as bit sets.
    pub(super) vars: u64,
    pub(super) scratch: u8,
    /// The first limit that was passed.
    pub(super) flaw: Option<Flaw>,
}

impl Builder {
    /// The main function's lines so far.
    pub fn lines(&self) -> &[Line] {
        &self.code.lines[self.code.closed()..]
    }

    pub(crate) fn lines_mut(&mut self) -> &mut [Line] {
        let start = self.code.closed();
        &mut self.code.lines[start..]
    }

    /// Takes back the last line.
    pub(super) fn pop(&mut self) {
        self.code.lines.truncate(self.code.closed() + self.lines().len().saturating_sub(1));
    }

    /// Adds a line.
    pub fn line(&mut self, line: Line) {
        let pushed = self.code.lines.push(line).map_err(|_| Flaw::TooLong);
        self.note(pushed);
    }

    /// A variable that nothing uses yet.
    pub fn fresh(&mut self) -> Var {
        let free = self.vars.trailing_ones() as u8;
        let var =
            Var(self.note(if usize::from(free) < MAX_VARS { Ok(free) } else { Err(Flaw::TooManyVars) }));
        self.vars |= var.bit();
        var
    }

    /// A scratch array that no line so far uses, and that no earlier call gave.
    pub fn scratch(&mut self) -> Array {
        let arrays = self.lines().iter().flat_map(|line| line.arrays());
        let free = arrays.fold(self.scratch, |set, array| set | array.scratch_bit()).trailing_ones() as u8;
        let number = if usize::from(free) < MAX_SCRATCH { Ok(free) } else { Err(Flaw::TooManyArrays) };
        let array = Array::Scratch(self.note(number));
        self.scratch |= array.scratch_bit();
        array
    }

    /// A new variable that holds `start`.
    pub fn variable(&mut self, start: impl Into<Operand>) -> Var {
        let var = self.fresh();
        self.set(var, start);
        var
    }

    /// `var = value`.
    pub fn set(&mut self, var: Var, value: impl Into<Operand>) {
        self.line(Line::Assign { var, value: Expr::of(value) });
    }

    /// `var = var op value`, or under `Copy`, `var = value`.
    pub fn update(&mut self, var: Var, op: Op, value: impl Into<Operand>) {
        self.line(Line::Assign {
            var,
            value: if op == Op::Copy { Expr::of(value) } else { Expr::new(op, var, value) },
        });
    }

    /// The value of `a op b`, with a line only if it needs one.
    pub fn op(&mut self, op: Op, a: impl Into<Operand>, b: impl Into<Operand>) -> Operand {
        self.operand(Pending::Expr(Expr::new(op, a, b).reduced()))
    }

    /// The exact product of `a` and `b`, divided or shifted by `c`.
    pub fn product(&mut self, op: Product, a: Operand, b: Operand, c: Operand) -> Operand {
        self.operand(Pending::Product(op, [a, b, c]))
    }

    /// `test != 0 ? then : otherwise`.
    pub fn select(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.operand(Pending::Select([test, then, otherwise]))
    }

    /// `array[index]`.
    pub fn load(&mut self, array: Array, index: impl Into<Operand>) -> Operand {
        self.operand(Pending::Element(array, index.into()))
    }

    /// Appends `value` to `array`.
    pub fn push(&mut self, array: Array, value: Operand) {
        self.line(Line::Push { array, value });
    }

    /// The result of a function that gives a number, or a yes or no.
    pub fn call(&mut self, function: Function<'_>, arguments: &[Argument]) -> Operand {
        let (function, arguments) = self.link(function, arguments);
        self.operand(Pending::Call(function, arguments))
    }

    /// Replaces the elements of `array` by the result of a function that gives an array. `array` may be
    /// an argument too.
    pub fn call_into(&mut self, array: Array, function: Function<'_>, arguments: &[Argument]) {
        let (function, arguments) = self.link(function, arguments);
        self.line(Line::CallInto { array, function, arguments });
    }

    /// Opens a counted loop and gives its counter.
    pub fn open_for(&mut self, low: impl Into<Operand>, high: impl Into<Operand>, span: Span) -> Operand {
        let var = self.fresh();
        self.line(Line::For { var, low: low.into(), high: high.into(), span });
        var.into()
    }

    /// Opens a loop over `array` and gives the element.
    pub fn open_each(&mut self, array: Array) -> Operand {
        let index = self.open_for(0, Operand::Len(array), Span::Up);
        self.load(array, index)
    }

    /// Opens a block that runs when `test` is not 0.
    pub fn open_if(&mut self, test: Operand) {
        self.line(Line::If(Expr::of(test)));
    }

    /// Closes the innermost block.
    pub fn close(&mut self) {
        self.line(Line::End);
    }

    /// The program with the helpers that it calls, unless it is invalid or a limit was passed.
    pub fn finish(&self, signature: Signature) -> Option<Program> {
        if self.flaw.is_some() {
            return None;
        }
        let mut program = Program::default();
        program.link(signature, self.lines(), self.code.library()).ok()?;
        Some(program)
    }

    /// `value` as an operand, with a line only if it needs one.
    pub(crate) fn operand(&mut self, value: Pending) -> Operand {
        if let Pending::Expr(Expr { op: Op::Copy, a, .. }) = value {
            return a;
        }
        let var = self.fresh();
        self.line(value.assigned_to(var));
        var.into()
    }

    /// `value` as the condition of a block.
    pub(super) fn test(&mut self, value: Pending) -> Expr {
        match value {
            Pending::Expr(test) => test,
            _ => Expr::of(self.operand(value)),
        }
    }

    /// What a line needs to call `function`.
    pub(super) fn link(&mut self, function: Function<'_>, arguments: &[Argument]) -> (u8, Arguments) {
        let index = self.code.link(function);
        (self.note(index), self.note(Arguments::new(arguments).ok_or(Flaw::TooManyArguments)))
    }

    /// Keeps the first flaw, and gives a value to go on with.
    pub(super) fn note<T: Default>(&mut self, result: Result<T, Flaw>) -> T {
        result.unwrap_or_else(|flaw| {
            self.flaw.get_or_insert(flaw);
            T::default()
        })
    }
}
