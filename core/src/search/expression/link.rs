//! One operator with all its operands but one: what a term is built by, and what a goal is undone by.

use bytemuck::{Pod, Zeroable};

use crate::lang::Op;

/// A stored term's number. Smaller terms have lower numbers.
pub(super) type Id = u32;

/// The operand that a link brings along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Other {
    Const(i32),
    Term(Id),
    /// The link is `x ^ (x op by)`, kept to the lowest `width` bits.
    Shifted {
        by: u8,
        width: u8,
    },
}

/// `x op other`, or `other op x` if it is flipped.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    op: u8,
    kind: u8,
    flipped: u8,
    size: u8,
    other: i32,
}

impl Link {
    /// `size` counts the operator and the other operand.
    pub(super) fn new(op: Op, other: Other, size: usize) -> Self {
        let (kind, other) = match other {
            Other::Const(value) => (0, value),
            Other::Term(id) => (1, id as i32),
            Other::Shifted { by, width } => (2, i32::from_le_bytes([by, width, 0, 0])),
        };
        Self { op: op as u8, kind, flipped: 0, size: size as u8, other }
    }

    pub(super) fn unary(op: Op, size: usize) -> Self {
        Self::new(op, Other::Const(0), size)
    }

    pub(super) fn flipped(self) -> Self {
        Self { flipped: 1, ..self }
    }

    /// The same operator, with this term as its other operand.
    pub(super) fn with_term(self, id: Id, size: usize) -> Self {
        Self { other: id as i32, size: self.size + size as u8, ..self }
    }

    #[inline]
    pub(super) fn op(self) -> Op {
        Op::ALL[usize::from(self.op)]
    }

    #[inline]
    pub(super) fn other(self) -> Other {
        let [by, width, ..] = self.other.to_le_bytes();
        match self.kind {
            0 => Other::Const(self.other),
            1 => Other::Term(self.other as Id),
            _ => Other::Shifted { by, width },
        }
    }

    #[inline]
    pub(super) fn is_flipped(self) -> bool {
        self.flipped != 0
    }

    #[inline]
    pub(super) fn size(self) -> usize {
        self.size.into()
    }
}

/// The most links between the outputs and a goal.
pub(super) const DEPTH: usize = 12;

/// The links that lead from a goal to the outputs, outermost first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Path {
    links: [Link; DEPTH],
    len: u32,
    size: u32,
}

impl Path {
    /// Nothing if the path is full.
    #[inline]
    pub(super) fn then(mut self, link: Link) -> Option<Self> {
        *self.links.get_mut(self.len as usize)? = link;
        self.len += 1;
        self.size += u32::from(link.size);
        Some(self)
    }

    pub(super) fn links(&self) -> &[Link] {
        &self.links[..self.len as usize]
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size as usize
    }
}
