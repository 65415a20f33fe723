//! Expressions and statements.

use super::places::{Local, MAX_LOCALS, NOWHERE, Places, contents, length_slot, whole};
use crate::emit::analysis::{Extent, Range};
use crate::lang::{Array, MAX_ARGUMENTS, Op, Product, Span};

/// An expression. Each has one parent, so its note holds for that one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub(super) u16);

/// The arguments of a call, which are consecutive nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arguments {
    pub(super) first: u16,
    pub(super) count: u16,
}

impl Arguments {
    pub fn ids(self) -> impl Iterator<Item = Id> {
        (self.first..self.first + self.count).map(Id)
    }
}

/// A condition is a comparison, a `Logic` node or a constant 0 or 1. Only conditions are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Const(i32),
    Local(Local),
    Param(u8),
    Len(Array),
    Load(Array, Id),
    Unary(Op, Id),
    Binary(Op, Id, Id),
    /// `And` or `Or` of conditions; the second is evaluated only if it matters.
    Logic(Op, Id, Id),
    Select(Id, Id, Id),
    Product(Product, Id, Id, Id),
    /// A call of the file's function at this position. It changes nothing.
    Call(u8, Arguments),
    /// An array as an argument.
    Whole(Array),
}

impl Node {
    pub fn children(self) -> impl Iterator<Item = Id> {
        let none = Id(0);
        let (children, count) = match self {
            Self::Load(_, a) | Self::Unary(_, a) => ([a, none, none, none], 1),
            Self::Binary(_, a, b) | Self::Logic(_, a, b) => ([a, b, none, none], 2),
            Self::Select(a, b, c) | Self::Product(_, a, b, c) => ([a, b, c, none], 3),
            Self::Call(_, Arguments { first, count }) => {
                ([0, 1, 2, 3].map(|at| Id(first + at)), count.into())
            }
            _ => ([none; 4], 0),
        };
        const { assert!(MAX_ARGUMENTS <= 4) };
        children.into_iter().take(count)
    }

    pub const fn is_leaf(self) -> bool {
        matches!(self, Self::Const(_)) || self.slot().is_some()
    }

    pub const fn slot(self) -> Option<usize> {
        match self {
            Self::Local(local) => Some(local.slot()),
            Self::Param(at) => Some(MAX_LOCALS + at as usize),
            Self::Len(array) => Some(length_slot(array)),
            _ => None,
        }
    }

    pub const fn is_condition(self) -> bool {
        match self {
            Self::Binary(op, ..) => op.is_comparison(),
            _ => matches!(self, Self::Logic(..) | Self::Const(0 | 1)),
        }
    }
}

/// What the analysis found out about an expression.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub range: Range,
    /// Whether C's signed operator could overflow.
    pub overflows: bool,
    /// Whether the index, divisor or shift count could be out of range.
    pub strays: bool,
    /// An operand that always has the same value.
    pub equals: Option<Id>,
}

impl Note {
    pub const UNKNOWN: Self = Self { range: Range::FULL, overflows: true, strays: true, equals: None };

    pub const fn safe(range: Range) -> Self {
        Self { range, overflows: false, strays: false, equals: None }
    }
}

/// A counted loop. Nothing else sets its counter, and nothing reads it after the loop.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    pub counter: Local,
    pub low: Id,
    pub high: Id,
    pub span: Span,
    /// A limit to the turns, if the inputs' lengths give one.
    pub turns: Option<Extent>,
    /// Each array that the loop walks, and the local that holds its element.
    pub elements: [Option<(Array, Local)>; 2],
}

impl Counted {
    pub fn walked(self) -> impl Iterator<Item = (Array, Local)> {
        self.elements.into_iter().flatten()
    }
}

/// What the elements that a `Resize` adds must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// The array never gets longer.
    None,
    Zeros,
    /// Each is stored before it is read.
    Anything,
}

/// One statement. As in a program, `If`, `For` and `While` open a block and `End` closes it.
#[derive(Clone, Copy, Debug)]
pub enum Stmt {
    Assign(Local, Id),
    /// The index is always in range.
    Store {
        array: Array,
        index: Id,
        value: Id,
    },
    Push {
        array: Array,
        value: Id,
    },
    /// The length is never negative.
    Resize {
        array: Array,
        len: Id,
        padding: Padding,
        extent: Option<Extent>,
    },
    /// Replaces the elements by those that a call gives, or by those of a `Whole` array.
    Fill {
        array: Array,
        source: Id,
        extent: Option<Extent>,
    },
    Sort {
        array: Array,
        descending: bool,
    },
    If(Id),
    Else,
    For(Counted),
    While {
        test: Id,
        /// A limit to the turns. Without one the loop needs a cap.
        turns: Option<Extent>,
    },
    Break,
    End,
    Return(Option<Id>),
}

impl Stmt {
    pub fn expressions(mut self) -> impl Iterator<Item = Id> {
        let mut expressions = self.expressions_mut().map(|id| *id);
        [expressions.next(), expressions.next()].into_iter().flatten()
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let expressions = match self {
            Self::Assign(_, a) | Self::If(a) | Self::While { test: a, .. } => [Some(a), None],
            Self::Push { value: a, .. } | Self::Resize { len: a, .. } | Self::Fill { source: a, .. } => {
                [Some(a), None]
            }
            Self::Store { index, value, .. } => [Some(index), Some(value)],
            Self::For(counted) => [Some(&mut counted.low), Some(&mut counted.high)],
            Self::Return(value) => [value.as_mut(), None],
            Self::Sort { .. } | Self::Else | Self::Break | Self::End => [None, None],
        };
        expressions.into_iter().flatten()
    }

    pub fn changes(self) -> Places {
        match self {
            Self::Assign(local, _) => local.place(),
            Self::For(counted) => {
                counted.walked().fold(counted.counter.place(), |set, (_, local)| set | local.place())
            }
            Self::Store { array, .. } | Self::Sort { array, .. } => contents(array),
            Self::Push { array, .. } | Self::Resize { array, .. } | Self::Fill { array, .. } => whole(array),
            _ => NOWHERE,
        }
    }

    /// The array that it changes.
    pub fn array_mut(&mut self) -> Option<&mut Array> {
        match self {
            Self::Store { array, .. } | Self::Sort { array, .. } | Self::Push { array, .. } => Some(array),
            Self::Resize { array, .. } | Self::Fill { array, .. } => Some(array),
            _ => None,
        }
    }

    pub const fn is_loop(self) -> bool {
        matches!(self, Self::For(_) | Self::While { .. })
    }

    pub const fn opens(self) -> bool {
        self.is_loop() || matches!(self, Self::If(_))
    }

    pub const fn is_exit(self) -> bool {
        matches!(self, Self::Break | Self::Return(_))
    }
}
