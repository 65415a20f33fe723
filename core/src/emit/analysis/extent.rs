//! Amounts that the lengths of the inputs limit, such as `2 * len(xs) + 3`.

use super::known::{Known, Sign};
use super::linear::{Atom, Linear};
use crate::emit::tree::{Id, Node, Tree, length_slot};
use crate::lang::{Array, Kind, MAX_PARAMS};

/// A larger constant counts as no limit: nobody wants that much memory set aside in advance.
const LARGEST: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub constant: u16,
    /// The multiple of each parameter's length.
    pub factors: [u16; MAX_PARAMS],
    /// Whether the amount is always just this much.
    pub exact: bool,
}

impl Extent {
    pub const fn exactly(constant: u16) -> Self {
        Self { constant, factors: [0; MAX_PARAMS], exact: true }
    }

    /// The length of the parameter at this position.
    pub fn length_of(param: u8) -> Self {
        Self { factors: core::array::from_fn(|at| u16::from(at == usize::from(param))), ..Self::exactly(0) }
    }

    /// A limit to `amount`, which counts as 0 where it is negative.
    pub(super) fn of(tree: &Tree, known: &Known, amount: Linear) -> Option<Self> {
        let small = |number: i64| (number <= LARGEST).then_some(number.max(0) as u16);
        let (low, high) = known.bounds(tree, amount);
        if let Some(constant) = small(high) {
            return Some(Self { exact: low == high, ..Self::exactly(constant) });
        }
        let mut arrays =
            tree.signature.positions(Kind::Array).map(|at| (usize::from(at), length_slot(Array::Param(at))));
        let mut extent = Self::exactly(0);
        for (at, slot) in arrays.clone() {
            extent.factors[at] = small(amount.factor(Atom::Slot(slot as u8), tree))?;
        }
        if extent.factors.iter().filter(|&&factor| factor > 0).count() == amount.terms().count() {
            return Some(Self { constant: small(amount.constant)?, exact: amount.constant >= 0, ..extent });
        }
        let (at, _) =
            arrays.find(|&(_, slot)| known.shows(tree, Linear::slot(slot), Sign::Natural, amount))?;
        Some(Self::length_of(at as u8).at_most())
    }

    /// The amount, which a function's own parameters limit, in terms of the arguments of a call.
    pub(super) fn of_call(self, tree: &Tree, call: Id) -> Option<Linear> {
        tree[call].children().zip(self.factors).try_fold(
            Linear::constant(self.constant),
            |sum, (id, factor)| match tree[id] {
                Node::Whole(array) => sum.plus(factor.into(), Linear::slot(length_slot(array)), tree),
                _ => Some(sum),
            },
        )
    }

    pub fn value(self) -> Option<u16> {
        (self.factors == [0; MAX_PARAMS]).then_some(self.constant)
    }

    pub const fn at_most(self) -> Self {
        Self { exact: false, ..self }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        self.combine(other, u16::checked_add, other.exact)
    }

    /// The product, unless it grows faster than the inputs do.
    pub fn times(self, other: Self) -> Option<Self> {
        let (scale, scaled) =
            self.value().map(|scale| (scale, other)).or(other.value().map(|scale| (scale, self)))?;
        let scale = Self { constant: scale, factors: [scale; MAX_PARAMS], exact: true };
        scaled.combine(scale, u16::checked_mul, self.exact && other.exact)
    }

    fn combine(mut self, other: Self, apply: fn(u16, u16) -> Option<u16>, exact: bool) -> Option<Self> {
        for (factor, other) in self.factors.iter_mut().zip(other.factors) {
            *factor = apply(*factor, other)?;
        }
        Some(Self { constant: apply(self.constant, other.constant)?, exact: self.exact && exact, ..self })
    }
}
