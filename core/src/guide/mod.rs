//! What a learned guide sees of a task, and how its beliefs become costs.
//!
//! A guide says how often each [`Symbol`] is used by programs for tasks like this one. [`steer`]
//! moves the hand-set cost by how far that is from the symbol's usual rate. The [`Prior`] needs only
//! this crate; the network reads [`features`] and runs on a host.

mod features;
mod metadata;
mod prior;
mod probes;
mod tally;

pub use features::{FEATURES, FEATURES_VERSION, features};
pub use metadata::{Metadata, Mismatch};
pub use prior::{BadPrior, CONTEXT, Prior, context};

use crate::search::{Costs, Symbol};

/// How far a guide may move costs. Each scale is in bits of cost for a doubling of the rate.
#[derive(Clone, Copy, Debug)]
pub struct Trust {
    /// The scale and the most bits for a symbol that is likelier than usual.
    pub discount: (f32, f32),
    /// The same for one that is less likely.
    pub surcharge: (f32, f32),
}

impl Trust {
    /// For the network. Discounts stay small, because the driver stops sooner for a cheaper answer.
    pub const NETWORK: Self = Self { discount: (1.0, 2.0), surcharge: (0.7, 4.0) };
    /// For the n-gram tables.
    pub const PRIOR: Self = Self { discount: (0.3, 1.0), surcharge: (0.4, 2.0) };
}

/// Moves the cost of a symbol that is expected at `rate` where `usual` is its rate over all tasks.
pub fn steer(costs: &mut Costs, symbol: Symbol, rate: f32, usual: f32, trust: Trust) {
    let surprise = libm::log2f(usual / rate);
    let (scale, most) = if surprise > 0.0 { trust.surcharge } else { trust.discount };
    let change = libm::roundf((scale * surprise).clamp(-most, most)) as i8;
    let cost = costs.of(symbol) as u8;
    costs.set(symbol, cost.saturating_add_signed(change).max(1.min(cost)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Op;

    #[test]
    fn costs_move_by_the_surprise_within_limits() {
        let trust = Trust { discount: (1.0, 2.0), surcharge: (1.0, 5.0) };
        for (cost, rate, moved) in
            [(4, 0.125, 4), (4, 0.25, 3), (4, 1.0, 2), (2, 1.0, 1), (0, 1.0, 0), (4, 0.03, 6), (4, 0.0, 9)]
        {
            let mut costs = Costs::flat(cost);
            steer(&mut costs, Op::Add.into(), rate, 0.125, trust);
            assert_eq!((costs.of(Op::Add), costs.of(Op::Sub)), (moved, cost.into()), "{rate}");
        }
    }
}
