//! The program model: interpolated n-grams over instructions.

use rand_core::Rng;

use super::table::Table;
use super::{Error, Instruction, mix, uniform};
use crate::arena::Block;

/// The highest n-gram order.
pub const MAX_ORDER: usize = 5;

/// Pads a history that is shorter than a context.
const START: Instruction = Instruction::MAX;
/// Stands for every instruction, so that its weight is the total of a context.
const ANY: Instruction = Instruction::MAX - 1;
/// Weights that have faded below this are dropped, long before they turn subnormal and slow.
const NEGLIGIBLE: f32 = 1e-15;

/// How the orders are interpolated.
///
/// Order `n` gets the share `trust[n - 1] * seen / (seen + caution)` of what the higher orders leave,
/// where `seen` is the weight observed in its context. The prior gets the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Smoothing {
    /// The greatest share of each order, from 0 to 1, unigrams first. An order with no trust is not
    /// stored.
    pub trust: [f32; MAX_ORDER],
    /// The weight a context needs to earn half its trust. Zero gives plain linear interpolation.
    pub caution: f32,
}

impl Smoothing {
    /// Linear interpolation with the same `trust` at every order.
    pub const fn linear(trust: f32) -> Self {
        Self { trust: [trust; MAX_ORDER], caution: 0.0 }
    }
}

impl Default for Smoothing {
    fn default() -> Self {
        Self::linear(0.6)
    }
}

/// An n-gram model in lent memory of any size from one block.
///
/// Only n-grams that were observed take room. When room runs out the lightest are lost, so a
/// context's probabilities may then not sum to exactly one.
#[derive(Debug)]
pub struct Model<'m> {
    pub(super) table: Table<'m>,
    pub(super) instructions: u32,
    order: usize,
    smoothing: Smoothing,
    /// The stored size of a weight of one. Growing it fades the whole table at no cost.
    pub(super) unit: f32,
}

impl<'m> Model<'m> {
    /// The memory that comfortably holds `entries`: the distinct n-grams of all orders, and their
    /// contexts.
    pub const fn bytes_for(entries: usize) -> usize {
        Table::bytes_for(entries)
    }

    /// An empty model, which answers with the prior. It takes and clears all of `memory`.
    pub fn new(
        memory: &'m mut [Block],
        instructions: u32,
        order: usize,
        smoothing: Smoothing,
    ) -> Result<Self, Error> {
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(Error::Order(order));
        }
        if !(1..ANY).contains(&instructions) {
            return Err(Error::Setting("the instruction set is empty or too large"));
        }
        if !(smoothing.trust.iter().all(|trust| (0.0..=1.0).contains(trust)) && smoothing.caution >= 0.0) {
            return Err(Error::Setting("trust must be 0 to 1, and caution must not be negative"));
        }
        let table = Table::new(memory).ok_or(Error::OutOfMemory)?;
        Ok(Self { table, instructions, order, smoothing, unit: 1.0 })
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The size of the instruction set.
    pub fn instructions(&self) -> u32 {
        self.instructions
    }

    /// Counts every n-gram of `program` with `weight`: one program's part of the M step.
    pub fn observe(&mut self, program: &[Instruction], weight: f32) {
        for (at, &next) in program.iter().enumerate() {
            self.observe_after(&program[..at], next, weight);
        }
    }

    /// Counts `next` after `history`, of which only the end matters and which may hold any tags the
    /// caller likes. A negative weight takes back an earlier observation.
    #[inline]
    pub fn observe_after(&mut self, history: &[Instruction], next: Instruction, weight: f32) {
        let weight = weight * self.unit;
        if !weight.is_finite() {
            return;
        }
        for (context, trust) in contexts(history).zip(self.smoothing.trust).take(self.order) {
            if trust > 0.0 {
                self.table.add(key(context, ANY), weight);
                self.table.add(key(context, next), weight);
            }
        }
    }

    /// Multiplies all that was observed by `keep`, from 0 to 1. Zero empties the model.
    pub fn fade(&mut self, keep: f32) {
        if keep <= NEGLIGIBLE {
            self.table.clear();
            self.unit = 1.0;
        } else {
            self.unit /= keep.min(1.0);
            if self.unit > 1e9 {
                self.table.scale(1.0 / self.unit, NEGLIGIBLE);
                self.unit = 1.0;
            }
        }
    }

    /// The weight observed for the n-gram of exactly `context` and then `next`.
    #[inline]
    pub fn weight(&self, context: &[Instruction], next: Instruction) -> f32 {
        contexts(context).nth(context.len()).map_or(0.0, |hash| self.table.get(key(hash, next)) / self.unit)
    }

    /// The distribution of what follows `history`.
    #[inline]
    pub fn after(&self, history: &[Instruction]) -> Context<'_> {
        let mut context =
            Context { table: &self.table, orders: Default::default(), len: 0, prior_share: 1.0 };
        for (hash, trust) in contexts(history).zip(self.smoothing.trust).take(self.order) {
            let total = if trust > 0.0 { self.table.get(key(hash, ANY)) } else { 0.0 };
            if total > NEGLIGIBLE {
                let share = trust * total / (total + self.smoothing.caution * self.unit);
                context.prior_share *= 1.0 - share;
                context.orders[..context.len].iter_mut().for_each(|lower| lower.factor *= 1.0 - share);
                context.orders[context.len] = Order { hash, total, factor: share / total };
                context.len += 1;
            }
        }
        context
    }
}

/// The distribution of the next instruction after one history.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    table: &'a Table<'a>,
    orders: [Order; MAX_ORDER],
    len: usize,
    prior_share: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Order {
    hash: u64,
    total: f32,
    /// Turns a weight into its part of the probability.
    factor: f32,
}

impl Context<'_> {
    /// The probability of `next`, to which an empty model would give `prior`.
    #[inline]
    pub fn probability(&self, next: Instruction, prior: f32) -> f32 {
        self.orders[..self.len].iter().fold(self.prior_share * prior, |sum, order| {
            sum + order.factor * self.table.get(key(order.hash, next)).min(order.total)
        })
    }

    /// Draws one of `choices`, each an instruction and its prior, in proportion to its probability.
    /// Gives nothing if none is possible.
    pub fn sample(
        &self,
        choices: impl IntoIterator<Item = (Instruction, f32)>,
        random: &mut impl Rng,
    ) -> Option<Instruction> {
        let (mut total, mut drawn) = (0.0, None);
        for (next, prior) in choices {
            let probability = self.probability(next, prior);
            total += probability;
            if uniform(random) * total < probability {
                drawn = Some(next);
            }
        }
        drawn
    }
}

/// The hashes of the last 0, 1, 2... instructions of `history`.
#[inline]
fn contexts(history: &[Instruction]) -> impl Iterator<Item = u64> {
    let mut earlier = history.iter().rev();
    core::iter::repeat(()).scan(0, move |hash, ()| {
        Some(core::mem::replace(hash, mix(*hash, earlier.next().map_or(START, |&last| last).into())))
    })
}

#[inline]
fn key(context: u64, next: Instruction) -> u32 {
    mix(context, next.into()) as u32
}
