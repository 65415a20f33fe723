//! One line of a program, and its parts.

use super::Op;

/// A local variable. Each holds a 32-bit integer and starts at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u8);

impl Var {
    /// The variable's index in tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The variable as a member of a bit set.
    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// An array. Reading outside it gives 0; writing outside it does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Array {
    /// The parameter at this position. It is read-only.
    Param(u8),
    /// The result of a program that returns an array. It starts empty.
    Out,
    /// Working space. It starts empty.
    Scratch(u8),
}

/// A number that a line reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// A local variable.
    Var(Var),
    /// The number parameter at this position. It is read-only.
    Param(u8),
    /// The current length of an array.
    Len(Array),
    /// Any constant.
    Const(i32),
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl From<i32> for Operand {
    fn from(value: i32) -> Self {
        Self::Const(value)
    }
}

/// One operator and its operands. As a condition, it holds when it is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// The operator.
    pub op: Op,
    /// The first operand.
    pub a: Operand,
    /// The second operand; the constant 0 under a unary operator.
    pub b: Operand,
}

impl Expr {
    /// `op` applied to `a` and, unless it is unary, `b`.
    pub fn new(op: Op, a: impl Into<Operand>, b: impl Into<Operand>) -> Self {
        Self { op, a: a.into(), b: if op.is_unary() { Operand::Const(0) } else { b.into() } }
    }

    /// The operand itself.
    pub fn of(a: impl Into<Operand>) -> Self {
        Self::new(Op::Copy, a, 0)
    }
}

/// Which values a counted loop visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    /// `low`, `low + 1`, ... `high - 1`.
    Up,
    /// `low`, `low + 1`, ... `high`.
    Through,
    /// `high - 1`, `high - 2`, ... `low`.
    Down,
}

/// One line. `If`, `For` and `While` open a block, and `End` closes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Line {
    /// `var = value`.
    Assign { var: Var, value: Expr },
    /// `var = test != 0 ? then : otherwise`.
    Select { var: Var, test: Operand, then: Operand, otherwise: Operand },
    /// `var = array[index]`.
    Load { var: Var, array: Array, index: Operand },
    /// `array[index] = value`, or with a binary `op`, `array[index] = array[index] op value`.
    Store { array: Array, index: Operand, op: Option<Op>, value: Operand },
    /// Appends `value` to `array`.
    Push { array: Array, value: Operand },
    /// Cuts `array` to `len` elements, or pads it with zeros. A negative `len` means 0.
    Resize { array: Array, len: Operand },
    /// Puts `array` in ascending or `descending` signed order.
    Sort { array: Array, descending: bool },
    /// Runs its block when the condition holds.
    If(Expr),
    /// Starts the other block of an `If`.
    Else,
    /// Reads `low` and `high` once, then sets `var` before each turn. Writing to `var` does not
    /// change the turns, and `var` keeps its value afterwards.
    For { var: Var, low: Operand, high: Operand, span: Span },
    /// Repeats its block while the condition holds, up to a limit each time the loop is entered.
    While(Expr),
    /// Leaves the innermost loop.
    Break,
    /// Closes the innermost block.
    End,
    /// Ends the program: with a number, or with the array `Out` as it stands.
    Return(Option<Operand>),
}

impl Line {
    /// The variable that the line sets.
    pub const fn target(&self) -> Option<Var> {
        match *self {
            Self::Assign { var, .. } | Self::Select { var, .. } => Some(var),
            Self::Load { var, .. } | Self::For { var, .. } => Some(var),
            _ => None,
        }
    }

    /// The array that the line changes.
    pub const fn changed_array(&self) -> Option<Array> {
        match *self {
            Self::Store { array, .. } | Self::Push { array, .. } => Some(array),
            Self::Resize { array, .. } | Self::Sort { array, .. } => Some(array),
            _ => None,
        }
    }

    /// Whether the line opens a loop.
    pub const fn opens_loop(&self) -> bool {
        matches!(self, Self::For { .. } | Self::While(_))
    }

    /// Whether the line needs an `End`.
    pub const fn opens_block(&self) -> bool {
        self.opens_loop() || matches!(self, Self::If(_))
    }

    /// The operands that the line reads, for changing them.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let slots = match self {
            Self::Assign { value: e, .. } | Self::If(e) | Self::While(e) => {
                [Some(&mut e.a), (!e.op.is_unary()).then_some(&mut e.b), None]
            }
            Self::Select { test, then, otherwise, .. } => [Some(test), Some(then), Some(otherwise)],
            Self::Store { index: a, value: b, .. } | Self::For { low: a, high: b, .. } => {
                [Some(a), Some(b), None]
            }
            Self::Load { index: a, .. } | Self::Push { value: a, .. } | Self::Resize { len: a, .. } => {
                [Some(a), None, None]
            }
            Self::Return(value) => [value.as_mut(), None, None],
            Self::Sort { .. } | Self::Else | Self::Break | Self::End => [None, None, None],
        };
        slots.into_iter().flatten()
    }

    /// The operands that the line reads.
    pub fn operands(mut self) -> impl Iterator<Item = Operand> {
        let mut found = [None; 3];
        for (slot, operand) in found.iter_mut().zip(self.operands_mut()) {
            *slot = Some(*operand);
        }
        found.into_iter().flatten()
    }

    /// The variables that the line reads, as a bit set.
    pub fn reads(self) -> u64 {
        self.operands().fold(0, |set, operand| match operand {
            Operand::Var(var) => set | var.bit(),
            _ => set,
        })
    }

    /// Every array that the line loads from, changes or measures.
    pub fn arrays(self) -> impl Iterator<Item = Array> {
        let named = match self {
            Self::Load { array, .. } => Some(array),
            _ => self.changed_array(),
        };
        named.into_iter().chain(self.operands().filter_map(|operand| match operand {
            Operand::Len(array) => Some(array),
            _ => None,
        }))
    }
}
