//! The statements and expression trees that all three languages are printed from.

mod blocks;

use core::ops::{Index, IndexMut};

use super::analysis::{Extent, Range};
use super::{Scalar, Types};
use crate::lang::Operators;
use crate::lang::{Array, MAX_PARAMS, MAX_SCRATCH, Op, Signature, Span};

pub const MAX_LOCALS: usize = 104;
pub const MAX_STATEMENTS: usize = 288;
const MAX_NODES: usize = 1088;

// Lifting and converting the result fill at most 65 locals, 196 statements and 896 nodes. Rewrites
// that only improve the text stop at these marks, which leaves room for those that correct code needs.
const SPARE_LOCALS: usize = MAX_LOCALS - 40;
const SPARE_STATEMENTS: usize = MAX_STATEMENTS - 80;
const SPARE_NODES: usize = MAX_NODES - 192;

/// The arrays that a program can change: `Out`, then the scratch arrays.
pub const WRITABLE: usize = 2 + MAX_SCRATCH;
/// One more scratch array, for a result that cannot be built in its own type.
pub const STAGE: Array = Array::Scratch(MAX_SCRATCH as u8);
/// A slot is a number with a name: a local, a parameter or an array's length.
pub const SLOTS: usize = MAX_LOCALS + MAX_PARAMS + WRITABLE;

/// A set of slots and of writable arrays' contents.
pub type Places = u128;

/// A variable of the emitted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local(pub u8);

impl Local {
    pub const fn slot(self) -> usize {
        self.0 as usize
    }

    pub const fn place(self) -> Places {
        1 << self.0
    }
}

/// An array's position among all arrays: parameters first, then the writable ones.
pub const fn number(array: Array) -> usize {
    match array {
        Array::Param(at) => at as usize,
        Array::Out => MAX_PARAMS,
        Array::Scratch(at) => MAX_PARAMS + 1 + at as usize,
    }
}

pub fn writable_arrays() -> impl Iterator<Item = Array> + Clone {
    [Array::Out].into_iter().chain((0..=MAX_SCRATCH as u8).map(Array::Scratch))
}

pub const fn length_slot(array: Array) -> usize {
    MAX_LOCALS + number(array)
}

pub const fn length(array: Array) -> Places {
    1 << length_slot(array)
}

pub const fn contents(array: Array) -> Places {
    match array {
        Array::Param(_) => 0,
        _ => length(array) << WRITABLE,
    }
}

pub const fn whole(array: Array) -> Places {
    length(array) | contents(array)
}

/// An expression. Each has one parent, so its note holds for that one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(u16);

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
}

impl Node {
    pub fn children(self) -> impl Iterator<Item = Id> {
        let children = match self {
            Self::Load(_, a) | Self::Unary(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Logic(_, a, b) => [Some(a), Some(b), None],
            Self::Select(test, then, otherwise) => [Some(test), Some(then), Some(otherwise)],
            _ => [None; 3],
        };
        children.into_iter().flatten()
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
    /// For each array parameter that the loop walks, the local that holds its element.
    pub elements: [Option<Local>; MAX_PARAMS],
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
    Sort {
        array: Array,
        descending: bool,
    },
    If(Id),
    Else,
    For(Counted),
    While {
        test: Id,
        capped: bool,
    },
    Break,
    End,
    Return(Option<Id>),
}

impl Stmt {
    pub fn expressions(self) -> impl Iterator<Item = Id> {
        let expressions = match self {
            Self::Assign(_, a) | Self::If(a) | Self::While { test: a, .. } => [Some(a), None],
            Self::Push { value: a, .. } | Self::Resize { len: a, .. } => [Some(a), None],
            Self::Store { index, value, .. } => [Some(index), Some(value)],
            Self::For(counted) => [Some(counted.low), Some(counted.high)],
            Self::Return(value) => [value, None],
            Self::Sort { .. } | Self::Else | Self::Break | Self::End => [None; 2],
        };
        expressions.into_iter().flatten()
    }

    pub fn changes(self) -> Places {
        match self {
            Self::Assign(local, _) => local.place(),
            Self::For(counted) => counted
                .elements
                .iter()
                .flatten()
                .fold(counted.counter.place(), |set, local| set | local.place()),
            Self::Store { array, .. } | Self::Sort { array, .. } => contents(array),
            Self::Push { array, .. } | Self::Resize { array, .. } => whole(array),
            _ => 0,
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

/// A function's body. It ends in a `Return`, and sets every local before reading it.
pub struct Tree {
    pub signature: Signature,
    pub declared: Types,
    /// Operators that no rewrite may bring in.
    forbidden: Operators,
    pub stmts: heapless::Vec<Stmt, MAX_STATEMENTS>,
    nodes: heapless::Vec<(Node, Note), MAX_NODES>,
    local_count: u8,
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id.0)].0
    }
}

impl IndexMut<Id> for Tree {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[usize::from(id.0)].0
    }
}

impl Tree {
    pub fn new(signature: Signature, declared: Types, forbidden: Operators) -> Self {
        Self {
            signature,
            declared,
            forbidden,
            stmts: heapless::Vec::new(),
            nodes: heapless::Vec::new(),
            local_count: 0,
        }
    }

    pub fn may_use(&self, op: Op) -> bool {
        !self.forbidden.has(op)
    }

    /// The declared type of a parameter or of an array's elements.
    pub fn scalar(&self, array: Array) -> Scalar {
        match array {
            Array::Param(at) => self.declared.params()[usize::from(at)].scalar,
            Array::Out => self.declared.result().scalar,
            Array::Scratch(_) => Scalar::I32,
        }
    }

    /// Whether a rewrite that the code can do without may add a few nodes and statements.
    pub fn has_room(&self) -> bool {
        self.nodes.len() < SPARE_NODES && self.stmts.len() < SPARE_STATEMENTS
    }

    pub fn new_local(&mut self) -> Local {
        assert!(usize::from(self.local_count) < MAX_LOCALS, "room is kept for every needed local");
        self.local_count += 1;
        Local(self.local_count - 1)
    }

    /// A new local for a rewrite that the code can do without.
    pub fn spare_local(&mut self) -> Option<Local> {
        (usize::from(self.local_count) < SPARE_LOCALS).then(|| self.new_local())
    }

    pub fn locals(&self) -> impl Iterator<Item = Local> + use<> {
        (0..self.local_count).map(Local)
    }

    pub fn add(&mut self, node: Node) -> Id {
        let note = if let Node::Const(value) = node { Note::safe(Range::only(value)) } else { Note::UNKNOWN };
        self.add_noted(node, note)
    }

    pub fn add_noted(&mut self, node: Node, note: Note) -> Id {
        assert!(self.nodes.push((node, note)).is_ok(), "room is kept for every needed node");
        Id(self.nodes.len() as u16 - 1)
    }

    /// `id op constant`.
    pub fn with_constant(&mut self, op: Op, id: Id, constant: i32) -> Id {
        let constant = self.add(Node::Const(constant));
        self.add(Node::Binary(op, id, constant))
    }

    /// The condition that `id` is not 0.
    pub fn truth(&mut self, id: Id) -> Id {
        if self[id].is_condition() { id } else { self.with_constant(Op::Ne, id, 0) }
    }

    /// Turns a condition into its opposite.
    pub fn negate(&mut self, id: Id) {
        self[id] = match self[id] {
            Node::Const(value) => Node::Const(i32::from(value == 0)),
            Node::Binary(op, a, b) => Node::Binary(op.negated().unwrap_or(op), a, b),
            Node::Logic(op, a, b) => {
                self.negate(a);
                self.negate(b);
                Node::Logic(if op == Op::And { Op::Or } else { Op::And }, a, b)
            }
            other => other,
        };
        *self.note_mut(id) = Note::safe(Range::BIT);
    }

    pub fn copy(&mut self, id: Id) -> Id {
        let node = match self[id] {
            Node::Load(array, index) => Node::Load(array, self.copy(index)),
            Node::Unary(op, a) => Node::Unary(op, self.copy(a)),
            Node::Binary(op, a, b) => Node::Binary(op, self.copy(a), self.copy(b)),
            Node::Logic(op, a, b) => Node::Logic(op, self.copy(a), self.copy(b)),
            Node::Select(test, a, b) => Node::Select(self.copy(test), self.copy(a), self.copy(b)),
            leaf => leaf,
        };
        self.add_noted(node, Note { equals: None, ..self.note(id) })
    }

    /// Moves the expression `by` into the place of `id`.
    pub fn replace(&mut self, id: Id, by: Id) {
        self.nodes[usize::from(id.0)] = self.nodes[usize::from(by.0)];
    }

    pub fn note(&self, id: Id) -> Note {
        self.nodes[usize::from(id.0)].1
    }

    pub fn note_mut(&mut self, id: Id) -> &mut Note {
        &mut self.nodes[usize::from(id.0)].1
    }

    pub fn range(&self, id: Id) -> Range {
        self.note(id).range
    }

    pub fn constant(&self, id: Id) -> Option<i32> {
        if let Node::Const(value) = self[id] { Some(value) } else { None }
    }

    /// Whether two expressions are spelled alike, but for the order of operands.
    pub fn same(&self, a: Id, b: Id) -> bool {
        match (self[a], self[b]) {
            (Node::Load(x, a), Node::Load(y, b)) => x == y && self.same(a, b),
            (Node::Unary(x, a), Node::Unary(y, b)) => x == y && self.same(a, b),
            (Node::Binary(x, a, b), Node::Binary(y, c, d)) => {
                (x == y && self.same(a, c) && self.same(b, d))
                    || (x.swapped() == Some(y) && self.same(a, d) && self.same(b, c))
            }
            (Node::Logic(x, a, b), Node::Logic(y, c, d)) => x == y && self.same(a, c) && self.same(b, d),
            (Node::Select(s, a, b), Node::Select(t, c, d)) => {
                self.same(s, t) && self.same(a, c) && self.same(b, d)
            }
            (a, b) => a == b,
        }
    }

    /// Calls `visit` on `id` and on every part of it.
    pub fn walk(&self, id: Id, visit: &mut dyn FnMut(Id)) {
        visit(id);
        self[id].children().for_each(|child| self.walk(child, visit));
    }

    /// The number of nodes.
    pub fn size(&self, id: Id) -> usize {
        1 + self[id].children().map(|child| self.size(child)).sum::<usize>()
    }

    pub fn reads(&self, id: Id) -> Places {
        match self[id] {
            Node::Load(array, index) => whole(array) | self.reads(index),
            node => node
                .children()
                .fold(node.slot().map_or(0, |slot| 1 << slot), |set, child| set | self.reads(child)),
        }
    }

    /// For `local op other` or, if the operator commutes, `other op local`: the operator and `other`.
    pub fn update_of(&self, local: Local, id: Id) -> Option<(Op, Id)> {
        match self[id] {
            Node::Binary(op, a, b) if self[a] == Node::Local(local) => Some((op, b)),
            Node::Binary(op, a, b) if op.commutes() && self[b] == Node::Local(local) => Some((op, a)),
            _ => None,
        }
    }
}
