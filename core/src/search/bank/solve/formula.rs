//! A solver's answer: nodes with constants applied, joined by one operator.

use crate::lang::Op;
use crate::search::bank::store::{Id, Store};
use crate::search::costs::{Cost, Costs};

/// Beyond any bound, so that a forbidden step takes no room among the drafts.
const FORBIDDEN: Cost = 1 << 20;

/// Operators with constant right operands, applied in order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chain {
    steps: [(Op, i32); 6],
    len: u8,
}

impl Chain {
    pub(super) const EMPTY: Self = Self { steps: [(Op::Copy, 0); 6], len: 0 };

    /// The chain with one more step, unless that changes nothing.
    pub(super) fn then(mut self, op: Op, constant: i32) -> Self {
        let neutral = match op {
            Op::Mul | Op::Div | Op::FloorDiv => constant == 1,
            Op::And => constant == -1,
            Op::Add | Op::Xor | Op::Or | Op::Shl | Op::Shr | Op::Ushr => constant == 0,
            _ => false,
        };
        if !neutral {
            self.steps[usize::from(self.len)] = (op, constant);
            self.len += 1;
        }
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn steps(&self) -> &[(Op, i32)] {
        &self.steps[..usize::from(self.len)]
    }

    #[inline]
    pub(super) fn apply(&self, value: i32) -> i32 {
        self.steps().iter().fold(value, |value, &(op, constant)| op.apply(value, constant))
    }

    pub(super) fn cost(&self, costs: &Costs) -> Cost {
        let step_cost = |&(op, constant): &(Op, i32)| match op {
            Op::Mul if multiplies_by_shifts(costs) => {
                signed_digits(constant).count() as Cost * (costs.of(Op::Shl) + costs.of(Op::Add))
            }
            _ if costs.forbidden().has(op) => FORBIDDEN,
            Op::Mul if constant == -1 => 1,
            Op::Add | Op::Mul => {
                costs.of(op) + costs.of_constant(constant).min(costs.of_constant(constant.saturating_abs()))
            }
            // A mask that only keeps a result to whole bytes says no more than the outputs did.
            Op::And if matches!(constant, 0xFF | 0xFFFF) => costs.of(op) + 2,
            _ if op.is_unary() => costs.of(op),
            _ => costs.of(op) + costs.of_constant(constant),
        };
        let rounds = |pair: &[(Op, i32)]| match *pair {
            [(Op::Add, half), (Op::Div | Op::FloorDiv, by)] => half == by / 2,
            [(Op::Add, half), (Op::Shr, by)] => half == 1 << by >> 1,
            _ => false,
        };
        // Half of the divisor is what rounding adds, however long it is to write.
        let saved = self
            .steps()
            .windows(2)
            .find(|pair| rounds(pair))
            .map_or(0, |pair| costs.of_constant(pair[0].1) - costs.of_constant(0));
        self.steps().iter().map(step_cost).sum::<Cost>() - saved
    }

    /// The chain that gives the opposite, if this one only multiplies by a negative number.
    fn without_sign(&self) -> Option<Self> {
        match *self.steps() {
            [(Op::Mul, factor)] if factor < 0 => Some(Self::EMPTY.then(Op::Mul, factor.wrapping_neg())),
            _ => None,
        }
    }
}

fn multiplies_by_shifts(costs: &Costs) -> bool {
    costs.forbidden().has(Op::Mul) && [Op::Shl, Op::Add, Op::Sub].iter().all(|&op| !costs.forbidden().has(op))
}

/// The fewest powers of two that add up to `factor`, highest first: each as its sign and its exponent.
fn signed_digits(factor: i32) -> impl Iterator<Item = (Op, i32)> {
    let (single, triple) = (i64::from(factor), 3 * i64::from(factor));
    let places = (0..32).rev().filter(move |place| (single ^ triple) >> (place + 1) & 1 == 1);
    places.map(move |place| (if triple >> (place + 1) & 1 == 1 { Op::Add } else { Op::Sub }, place))
}

fn draft_steps(store: &mut Store<'_>, costs: &Costs, id: Id, steps: &[(Op, i32)]) -> Id {
    steps.iter().fold(id, |id, &(op, constant)| match op {
        Op::Mul if multiplies_by_shifts(costs) => {
            signed_digits(constant).fold(store.draft_constant(0), |total, (sign, place)| {
                let shifted = store.draft_with(Op::Shl, id, place);
                store.draft_op(sign, total, shifted)
            })
        }
        Op::Mul if matches!(constant, 0x100 | 0x1_0000 | 0x100_0000) => {
            store.draft_with(Op::Shl, id, constant.ilog2() as i32)
        }
        _ => store.draft_with(op, id, constant),
    })
}

/// The most terms of a formula.
pub(super) const MOST_TERMS: usize = 10;

pub(super) struct Formula {
    pub(super) terms: heapless::Vec<(Id, Chain), MOST_TERMS>,
    pub(super) join: Op,
    pub(super) finish: Chain,
}

impl Formula {
    pub(super) fn new(join: Op) -> Self {
        Self { terms: heapless::Vec::new(), join, finish: Chain::EMPTY }
    }

    pub(super) fn single(id: Id, term: Chain, finish: Chain) -> Self {
        Self { terms: [(id, term)].into(), join: Op::Add, finish }
    }

    pub(super) fn pair(join: Op, a: Id, b: Id) -> Self {
        Self { terms: [(a, Chain::EMPTY), (b, Chain::EMPTY)].into(), join, finish: Chain::EMPTY }
    }

    pub(super) fn cost(&self, store: &Store<'_>, costs: &Costs) -> Cost {
        if let Some(id) = self.rotated() {
            return store.cost(id) + costs.of(Op::Shl) + costs.of(Op::Or);
        }
        let terms = self.terms.iter().enumerate().map(|(at, (id, chain))| {
            let again = self.terms[..at].iter().any(|term| term.0 == *id);
            chain.cost(costs)
                + if again { 0 } else { store.cost(*id) }
                + if at > 0 { costs.of(self.join) } else { 0 }
        });
        terms.sum::<Cost>() + self.finish.cost(costs)
    }

    /// The node, if the formula rotates its byte or word: one thought, however long to write.
    fn rotated(&self) -> Option<Id> {
        let ([(a, first), (b, second)], Op::Or) = (&self.terms[..], self.join) else { return None };
        match (first.steps().first()?, second.steps().first()?) {
            ((Op::Shl, left), (Op::Ushr, right)) | ((Op::Ushr, right), (Op::Shl, left)) => {
                (a == b && matches!(left + right, 8 | 16 | 32)).then_some(*a)
            }
            _ => None,
        }
    }

    /// Its value in one cell, unless it has no terms.
    #[inline]
    pub(super) fn value(&self, store: &Store<'_>, at: usize) -> Option<i32> {
        let terms = self.terms.iter().map(|(id, chain)| chain.apply(store.column(*id)[at]));
        terms.reduce(|a, b| self.join.apply(a, b)).map(|value| self.finish.apply(value))
    }

    pub(super) fn gives(&self, store: &Store<'_>, wanted: &[i32]) -> bool {
        wanted.iter().enumerate().all(|(at, &wanted)| self.value(store, at) == Some(wanted))
    }

    /// Drafts the formula as a person would order it: a sum starts with something positive.
    pub(super) fn draft(&self, store: &mut Store<'_>, costs: &Costs) -> Id {
        let negative = |chain: &Chain| chain.without_sign().filter(|_| self.join == Op::Add);
        let (mut total, mut finish) = (None, self.finish.steps());
        for (id, chain) in self.terms.iter().filter(|term| negative(&term.1).is_none()) {
            let term = draft_steps(store, costs, *id, chain.steps());
            total = Some(total.map_or(term, |total| store.draft_op(self.join, total, term)));
        }
        let mut total = total.unwrap_or_else(|| match finish {
            [(Op::Add, constant), rest @ ..] => {
                finish = rest;
                store.draft_constant(*constant)
            }
            _ => store.draft_constant(0),
        });
        for (id, chain) in self.terms.iter().filter_map(|(id, chain)| Some((*id, negative(chain)?))) {
            let term = draft_steps(store, costs, id, chain.steps());
            total = store.draft_op(Op::Sub, total, term);
        }
        draft_steps(store, costs, total, finish)
    }
}
