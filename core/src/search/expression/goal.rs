//! What is known of the values of an operand that has yet to be found.

use super::link::{Link, Other};
use super::terms::{KEY_EXAMPLES, Row};
use crate::lang::Op;
use crate::solve::modular;
use crate::vector::LANES;

/// A product of small inputs that is smaller than this has most likely not overflowed.
const LARGEST_EXACT: u32 = 1 << 22;

/// On each example, the wanted `x` has `(x & mask) - value` from 0 to `span`.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub(super) value: Row,
    pub(super) mask: Row,
    pub(super) span: Row,
    pub(super) kind: Kind,
    /// Whether the known bits are enough to look a term up by its key.
    pub(super) has_key: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// All bits, or the lowest ones. Sums and products can be undone.
    LowBits,
    /// Any bits.
    SomeBits,
    /// A range of values.
    Range,
}

impl Goal {
    pub(super) fn new(value: Row) -> Self {
        Self { value, mask: [-1; LANES], span: [0; LANES], kind: Kind::LowBits, has_key: true }
    }

    /// Whether the value on `example` is known whole, and too small to have come from an overflow.
    #[inline]
    pub(super) fn is_exact(&self, example: usize, samples: &Samples) -> bool {
        self.mask[example] == -1
            && samples.significant[example] != -1
            && (1..LARGEST_EXACT).contains(&self.value[example].unsigned_abs())
    }

    /// The goal for the operand of `link`, whose other operand has the values `other`. Nothing if no operand
    /// would do. A factor or a cover must already have passed its test.
    #[inline(always)]
    pub(super) fn undo(&self, link: Link, other: &Row, samples: &Samples) -> Option<Self> {
        let mut goal = *self;
        let Self { value, mask, span, .. } = self;
        match (link.op(), link.other()) {
            (op, Other::Shifted { by, width }) => goal.undo_xorshift(op, by, width),
            (Op::Add, _) => goal.value = row(|at| value[at].wrapping_sub(other[at])),
            (Op::Sub, _) if !link.is_flipped() => goal.value = row(|at| value[at].wrapping_add(other[at])),
            (Op::Sub | Op::Neg, _) => {
                goal.value = row(|at| other[at].wrapping_sub(value[at]).wrapping_sub(span[at]));
            }
            (Op::Not, _) => goal.value = row(|at| !value[at].wrapping_add(span[at])),
            (Op::Xor, _) => goal.value = row(|at| value[at] ^ other[at]),
            (Op::And, _) => goal.know(row(|at| mask[at] & other[at]), samples),
            (Op::Or, _) => goal.know(row(|at| mask[at] & !other[at]), samples),
            (Op::Mul, _) => goal.undo_product(other, samples)?,
            (op, _) => goal.undo_division(op, other)?,
        }
        goal.value = row(|at| goal.value[at] & goal.mask[at]);
        Some(goal)
    }

    fn know(&mut self, mask: Row, samples: &Samples) {
        let is_low = mask.iter().all(|mask| mask & mask.wrapping_add(1) == 0);
        self.mask = mask;
        self.kind = if is_low { Kind::LowBits } else { Kind::SomeBits };
        self.has_key = is_low && mask[..KEY_EXAMPLES].iter().all(|mask| !mask << samples.spare_bits == 0);
    }

    fn undo_product(&mut self, factors: &Row, samples: &Samples) -> Option<()> {
        let mut mask = self.mask;
        for (at, &factor) in factors.iter().enumerate() {
            let product = self.value[at];
            if self.is_exact(at, samples) {
                self.value[at] = product.checked_div(factor)?;
            } else if factor & mask[at] == 0 {
                mask[at] = (product == 0).then_some(0)?;
            } else {
                self.value[at] = modular::quotient(product, factor, mask[at])?;
                mask[at] = (mask[at] as u32 >> factor.trailing_zeros()) as i32;
            }
        }
        self.know(mask, samples);
        Some(())
    }

    fn undo_division(&mut self, op: Op, by: &Row) -> Option<()> {
        for ((value, span), &by) in self.value.iter_mut().zip(&mut self.span).zip(by) {
            let divisor = if op == Op::Shr { 1 << by } else { (by > 0).then_some(by)? };
            (*value, *span) = modular::dividends(op == Op::Div, *value, divisor)?;
        }
        self.kind = Kind::Range;
        self.has_key = false;
        Some(())
    }

    /// The same step again with twice the distance, and so on, cancels every shifted copy.
    #[inline(always)]
    fn undo_xorshift(&mut self, op: Op, mut by: u8, width: u8) {
        let kept = (u32::MAX >> (32 - width)) as i32;
        while by < width {
            let shifted = |value: i32| if op == Op::Shl { value << by } else { (value as u32 >> by) as i32 };
            self.value = row(|at| (self.value[at] ^ shifted(self.value[at])) & kept);
            by *= 2;
        }
    }

    /// The constant that `values` need added to them, if they are right otherwise.
    pub(super) fn offset_from(&self, values: impl Fn(usize) -> i32) -> Option<i32> {
        let best = (0..KEY_EXAMPLES).max_by_key(|&at| self.mask[at] as u32)?;
        let unknown = self.mask[best].leading_zeros();
        let offset = self.value[best].wrapping_sub(values(best)).checked_shl(unknown)? >> unknown;
        (0..LANES)
            .all(|at| values(at).wrapping_add(offset) & self.mask[at] == self.value[at])
            .then_some(offset)
    }

    /// Roughly how many bits of this goal are explained by the `other` operand of `op`.
    pub(super) fn explained_by(&self, op: Op, other: &Row, samples: &Samples) -> u32 {
        /// A factor of 0 explains a product of 0, which is cheap to come by.
        const MOST_TWOS: u32 = 4;
        let bits = |at: usize| match op {
            Op::Mul if self.is_exact(at, samples) => other[at].unsigned_abs().max(1).ilog2(),
            Op::Mul => other[at].trailing_zeros().min(MOST_TWOS),
            Op::And => (self.mask[at] & samples.significant[at] & !other[at]).count_ones(),
            _ => (self.mask[at] & samples.significant[at] & other[at]).count_ones(),
        };
        (0..LANES).map(bits).sum()
    }
}

/// What all goals share.
#[derive(Clone, Copy, Default)]
pub(super) struct Samples {
    /// On each example, the low bits that are more than copies of the sign in a small term: all of them if
    /// an input is wide.
    pub(super) significant: Row,
    /// The high bits that keys leave out.
    pub(super) spare_bits: i32,
}

#[inline(always)]
fn row(value: impl FnMut(usize) -> i32) -> Row {
    core::array::from_fn(value)
}
