//! Rules that rule out a program from its first lines, because a cheaper or an earlier one does
//! the same, or because no person would write it.

use bytemuck::{Pod, Zeroable};

use super::vocabulary::{Choice, Shape, VARS};
use crate::lang::{Array, Expr, Line, Op, Operand};
use crate::search::costs::Cost;

const ALL_VARS: u8 = (1 << VARS) - 1;
const DEEPEST: u8 = 3;
const MOST_CHANGES: u8 = 2;

/// A line on the menu.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RankedLine {
    pub(super) choice: Choice,
    pub(super) cost: u8,
    /// The variables that it reads, and in the upper half those that it sets.
    vars: u8,
}

impl RankedLine {
    /// Nothing if the line is of no use anywhere.
    pub(super) fn new(choice: Choice, line: Line, cost: u8) -> Option<Self> {
        let pointless = match line {
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) if !value.op.is_unary() => {
                let constants = matches!((value.a, value.b), (Operand::Const(_), Operand::Const(_)));
                let with_itself = value.a == value.b && !matches!(value.op, Op::Add | Op::Mul);
                let repeats = value.op.commutes() && value.a > value.b;
                let endless = line.opens_loop() && line.reads() == 0;
                constants || with_itself || repeats || endless || Expr::reduced(value).op == Op::Copy
            }
            Line::Assign { var, value } => value.a == var.into(),
            Line::For { var, high, .. } => matches!(high, Operand::Const(..2)) || high == var.into(),
            Line::Load { array, index, .. } | Line::Store { array, index, .. } => {
                index == Operand::Len(array) || (array == Array::Out && matches!(index, Operand::Len(_)))
            }
            _ => false,
        };
        let vars = line.reads() as u8 | line.target().map_or(0, |var| (var.bit() as u8) << VARS);
        (!pointless).then_some(Self { choice, cost, vars })
    }

    pub(super) fn reads(self) -> u8 {
        self.vars & ALL_VARS
    }

    pub(super) fn sets(self) -> u8 {
        self.vars >> VARS
    }
}

/// What is known after some lines. Sets of variables are bit sets.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix {
    pub(super) cost: Cost,
    pub(super) depth: u8,
    /// Set, and not read since.
    pub(super) unread: u8,
    /// Read in the open loop before anything set them, so that the loop must.
    pub(super) owed: u8,
    /// Variables are first named in order.
    named: u8,
    /// Named outside the innermost block, or carried round the loop: the ones worth updating.
    lasting: u8,
    counters: u8,
    read_in_loop: u8,
    /// Read by a line that does not set them.
    seen_by_others: u8,
    /// The open blocks, innermost in the lowest bit: which are loops, and which may take an `Else`.
    loops: u8,
    ifs: u8,
    empty_block: bool,
    /// How many lines have changed an array.
    changes: u8,
}

impl Prefix {
    /// The prefix with one more line, unless that is ruled out.
    #[inline]
    pub(super) fn then(mut self, ranked: RankedLine, shape: Shape) -> Option<Self> {
        self.follow_variables(ranked, shape)?;
        self.follow_blocks(shape)?;
        self.cost += Cost::from(ranked.cost);
        self.changes += u8::from(matches!(shape, Shape::Push | Shape::Store(..)));
        let reads_nothing = shape == Shape::Load(Array::Out) && self.changes == 0 && self.loops == 0;
        (!reads_nothing && self.changes <= MOST_CHANGES).then_some(self)
    }

    /// The least that the lines which must still follow can cost.
    #[inline]
    pub(super) fn debt(&self, cheapest_line: Cost) -> Cost {
        if self.changes == MOST_CHANGES && self.loops == 0 {
            return Cost::from(u8::MAX);
        }
        let lines = self.unread.count_ones().saturating_sub(1).max(self.owed.count_ones()).max(1);
        lines * cheapest_line
    }

    #[inline]
    fn follow_variables(&mut self, ranked: RankedLine, shape: Shape) -> Option<()> {
        let (reads, sets) = (ranked.reads(), ranked.sets());
        let (named, unset) = (self.named | reads | sets, reads & !self.named);
        let in_loop = self.loops != 0 || matches!(shape, Shape::While(_));
        // A new value takes a new variable, as long as there is one.
        let reusable =
            if self.depth > 0 { self.lasting } else { 0 } | if self.named == ALL_VARS { reads } else { 0 };
        let misplaced = sets & self.named & !(reusable & !self.counters) != 0;
        let overwrites = sets & self.unread & !reads != 0 && self.ifs & 1 == 0;
        let indexes_by_nothing =
            unset != 0 && !matches!(shape, Shape::Assign(_) | Shape::Increment | Shape::If(_) | Shape::Push);
        if named & (named + 1) != 0
            || misplaced
            || overwrites
            || indexes_by_nothing
            || (unset != 0 && !in_loop)
        {
            return None;
        }
        let tested = if matches!(shape, Shape::While(_)) { reads & reads.wrapping_neg() } else { 0 };
        self.owed = (self.owed | unset | tested) & !sets;
        self.read_in_loop |= if in_loop { reads } else { 0 };
        self.counters |= if shape == Shape::For { sets } else { 0 };
        self.unread = (self.unread & !reads) | (sets & !self.read_in_loop & !self.counters);
        // An update that only feeds itself must still reach the result.
        self.unread |= sets & reads & !self.seen_by_others;
        self.seen_by_others |= reads & !sets;
        self.lasting = if shape.is_control() { named } else { self.lasting | unset };
        self.named = named;
        Some(())
    }

    #[inline]
    fn follow_blocks(&mut self, shape: Shape) -> Option<()> {
        let opens = shape.is_control() && !matches!(shape, Shape::End | Shape::Break);
        let was_empty = core::mem::replace(&mut self.empty_block, opens);
        match shape {
            Shape::End if self.depth == 0 || was_empty || (self.loops == 1 && self.owed != 0) => return None,
            Shape::Else if self.ifs & 1 == 0 => return None,
            Shape::Break if self.loops == 0 || self.loops & 1 == 1 => return None,
            Shape::End => {
                (self.loops, self.ifs, self.depth) = (self.loops >> 1, self.ifs >> 1, self.depth - 1)
            }
            Shape::Else => self.ifs &= !1,
            _ if opens && self.depth == DEEPEST => return None,
            _ if opens => {
                let is_loop = u8::from(matches!(shape, Shape::For | Shape::While(_)));
                (self.loops, self.ifs, self.depth) =
                    (self.loops << 1 | is_loop, self.ifs << 1 | (1 - is_loop), self.depth + 1);
            }
            _ => {}
        }
        if self.loops == 0 {
            self.read_in_loop = 0;
        }
        Some(())
    }
}
