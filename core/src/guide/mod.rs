//! What a learned guide sees of a task, and how its beliefs become costs.
//!
//! A guide says how often each [`Symbol`] is used by programs for tasks like this one. Its [`Beliefs`]
//! move each hand-set cost by how far that is from the symbol's usual rate. The [`Prior`] holds n-gram
//! tables and a small network, and needs only this crate. The large network reads the same
//! [`features`], runs on a host, and also rates the [words](crate::search::Word) of steps and searches. The [`StepModel`]
//! ranks the values and smaller tasks that steps make.

mod features;
mod metadata;
mod network;
mod prior;
mod probes;
mod reading;
mod saved;
mod steps;
mod tally;

pub use features::{FEATURES, FEATURES_VERSION, features};
pub use metadata::{Metadata, Mismatch, Output};
pub use network::{Layer, Layers, MOST_NEURONS};
pub use prior::{BadPrior, CONTEXT, Prior, context};
pub use reading::Reading;
pub use steps::{STEP_NEURONS, StepModel};

use crate::search::{Costs, Guide, HandSet, Symbol};
use crate::task::Task;

/// How far a guide may move costs. Each scale is in bits of cost for a doubling of the rate.
#[derive(Clone, Copy, Debug)]
pub struct Trust {
    /// The scale and the most bits for a symbol that is likelier than usual.
    pub discount: (f32, f32),
    /// The same for one that is less likely.
    pub surcharge: (f32, f32),
}

impl Trust {
    /// For little memory, where only the cheapest columns fit.
    pub const BOLD: Self = Self { discount: (1.0, 3.0), surcharge: (1.0, 5.0) };
    /// A wrong discount floods a bank with candidates and ends it too soon, so these costs only rise.
    pub const CAUTIOUS: Self = Self { discount: (0.0, 0.0), surcharge: (0.5, 3.0) };
}

/// For each symbol, by how many bits it is less likely for one task than usual. The default has no opinion.
#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs([f32; Symbol::COUNT]);

impl Default for Beliefs {
    fn default() -> Self {
        Self([0.0; Symbol::COUNT])
    }
}

impl Beliefs {
    /// From symbols with their rates over all tasks, and their `rates` for this one.
    pub fn new(usual: impl IntoIterator<Item = (Symbol, f32)>, rates: impl IntoIterator<Item = f32>) -> Self {
        let mut beliefs = Self::default();
        for ((symbol, usual), rate) in usual.into_iter().zip(rates) {
            beliefs.0[symbol.index()] = libm::log2f(usual / rate);
        }
        beliefs
    }

    /// The hand-set costs for `task`, moved as far as `trust` allows.
    pub fn costs(&self, task: Task<'_>, trust: Trust) -> Costs {
        self.steer(HandSet.costs(task), trust)
    }

    /// `costs`, moved as far as `trust` allows.
    pub fn steer(&self, mut costs: Costs, trust: Trust) -> Costs {
        let change = |symbol: Symbol| {
            let surprise = self.0[symbol.index()];
            let (scale, most) = if surprise > 0.0 { trust.surcharge } else { trust.discount };
            (scale * surprise).clamp(-most, most)
        };
        // Operators compete with each other. If they all got cheaper, long expressions would crowd out the rest.
        let (mut before, mut after) = (0.0, 0.0);
        for symbol in Symbol::all().filter(|symbol| symbol.is_operator()) {
            let cost = costs.of(symbol) as f32;
            (before, after) = (before + libm::exp2f(-cost), after + libm::exp2f(-cost - change(symbol)));
        }
        let excess = libm::log2f(after / before).max(-trust.discount.1);
        for symbol in Symbol::all() {
            let change = libm::roundf(change(symbol) + if symbol.is_operator() { excess } else { 0.0 }) as i8;
            let cost = costs.of(symbol) as u8;
            costs.set(symbol, cost.saturating_add_signed(change).max(1.min(cost)));
        }
        costs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Op;
    use crate::search::Part;

    #[test]
    fn costs_move_by_the_surprise_within_limits() {
        let trust = Trust { discount: (1.0, 2.0), surcharge: (1.0, 5.0) };
        for (cost, rate, moved) in
            [(4, 0.125, 4), (4, 0.25, 3), (4, 1.0, 2), (2, 1.0, 1), (0, 1.0, 0), (4, 0.03, 6), (4, 0.0, 9)]
        {
            let costs = Beliefs::new([(Part::Guard.into(), 0.125)], [rate]).steer(Costs::flat(cost), trust);
            assert_eq!((costs.of(Part::Guard), costs.of(Op::Sub)), (moved, cost.into()), "{rate}");
        }
    }

    #[test]
    fn operators_get_cheaper_only_against_each_other() {
        let steered = |rate_of: fn(Symbol) -> f32| {
            let beliefs =
                Beliefs::new(Symbol::all().map(|symbol| (symbol, 0.125)), Symbol::all().map(rate_of));
            let costs = beliefs.steer(Costs::flat(5), Trust::BOLD);
            [costs.of(Op::Add), costs.of(Op::Sub), costs.of(Part::Guard)]
        };
        assert_eq!(steered(|_| 0.5), [5, 5, 3]);
        assert_eq!(steered(|symbol| if symbol == Op::Add.into() { 0.5 } else { 0.125 }), [3, 5, 5]);
    }
}
