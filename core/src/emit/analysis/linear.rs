//! Sums of multiples of unknowns, such as `len - 1 - i`. Unlike expressions, they never wrap.

use crate::emit::tree::{Id, NOWHERE, Node, Places, Tree, place};
use crate::lang::Op;

const MAX_TERMS: usize = 4;
/// With these limits, evaluating a sum cannot overflow 64 bits.
const MAX_FACTOR: i64 = 1 << 12;
const MAX_CONSTANT: i64 = 1 << 46;

/// An unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atom {
    Slot(u8),
    /// An expression that is not a sum.
    Opaque(Id),
}

impl Atom {
    fn is(self, other: Self, tree: &Tree) -> bool {
        match (self, other) {
            (Self::Opaque(a), Self::Opaque(b)) => tree.same(a, b),
            _ => self == other,
        }
    }

    pub fn reads(self, tree: &Tree) -> Places {
        match self {
            Self::Slot(slot) => place(slot.into()),
            Self::Opaque(id) => tree.reads(id),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub constant: i64,
    /// A factor of 0 marks an unused term.
    terms: [(Atom, i16); MAX_TERMS],
}

impl Linear {
    pub fn constant(constant: impl Into<i64>) -> Self {
        Self { constant: constant.into(), terms: [(Atom::Slot(0), 0); MAX_TERMS] }
    }

    pub fn atom(atom: Atom) -> Self {
        let mut sum = Self::constant(0);
        sum.terms[0] = (atom, 1);
        sum
    }

    pub fn slot(slot: usize) -> Self {
        Self::atom(Atom::Slot(slot as u8))
    }

    /// The value of an expression that has its notes.
    pub fn of(tree: &Tree, id: Id) -> Self {
        match (tree.range(id).value(), tree[id].slot()) {
            (Some(value), _) => Self::constant(value),
            (_, Some(slot)) => Self::slot(slot),
            _ if tree.note(id).overflows => Self::atom(Atom::Opaque(id)),
            _ => Self::unwrapped(tree, tree[id]).unwrap_or(Self::atom(Atom::Opaque(id))),
        }
    }

    /// The value that `node` would have if it did not wrap.
    pub fn unwrapped(tree: &Tree, node: Node) -> Option<Self> {
        let times = |id, factor: i64| Self::constant(0).plus(factor, Self::of(tree, id), tree);
        match node {
            Node::Unary(Op::Neg, a) => times(a, -1),
            Node::Binary(Op::Add, a, b) => Self::of(tree, a).plus(1, Self::of(tree, b), tree),
            Node::Binary(Op::Sub, a, b) => Self::of(tree, a).minus(Self::of(tree, b), tree),
            Node::Binary(Op::Mul, a, b) => match tree.range(a).value() {
                Some(factor) => times(b, factor.into()),
                None => times(a, tree.range(b).value()?.into()),
            },
            Node::Binary(Op::Shl, a, b) => times(a, 1 << (tree.range(b).value()? & 31)),
            _ => None,
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = (Atom, i64)> + use<> {
        self.terms.into_iter().filter(|term| term.1 != 0).map(|(atom, factor)| (atom, factor.into()))
    }

    pub fn factor(&self, atom: Atom, tree: &Tree) -> i64 {
        self.terms().find(|term| term.0.is(atom, tree)).map_or(0, |term| term.1)
    }

    pub fn reads(&self, tree: &Tree) -> Places {
        self.terms().fold(NOWHERE, |set, (atom, _)| set | atom.reads(tree))
    }

    pub const fn offset(mut self, by: i64) -> Self {
        self.constant += by;
        self
    }

    pub fn negated(self) -> Self {
        Self { constant: -self.constant, terms: self.terms.map(|(atom, factor)| (atom, -factor)) }
    }

    pub fn minus(self, other: Self, tree: &Tree) -> Option<Self> {
        self.plus(-1, other, tree)
    }

    /// `self + times * other`, unless that is too large to hold.
    pub fn plus(mut self, times: i64, other: Self, tree: &Tree) -> Option<Self> {
        if times.abs() > MAX_FACTOR {
            return None;
        }
        self.constant += times * other.constant;
        for (atom, factor) in other.terms() {
            let like = self.terms.iter().position(|term| term.1 != 0 && term.0.is(atom, tree));
            let at = like.or_else(|| self.terms.iter().position(|term| term.1 == 0))?;
            let factor = i64::from(self.terms[at].1) + times * factor;
            self.terms[at] = (atom, (factor.abs() <= MAX_FACTOR).then_some(factor as i16)?);
        }
        (self.constant.abs() <= MAX_CONSTANT).then_some(self)
    }
}
