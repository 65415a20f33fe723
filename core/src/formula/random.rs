//! The random choices of a search.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone, Debug)]
pub struct Random(pub Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        crate::random::below(&mut self.0, bound as u32) as usize
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number between two positive ones, with every order of magnitude as likely.
    pub fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        low * libm::exp(self.between(0.0, libm::log(high / low)))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn sign(&mut self) -> f64 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// Draws an item by its probability. The probabilities sum to one.
    pub fn weighted<T>(&mut self, items: impl Iterator<Item = (T, f32)>) -> Option<T> {
        let mut left = self.between(0.0, 1.0) as f32;
        let reached = items.take_while(|(_, probability)| {
            let before = left;
            left -= probability;
            before >= 0.0
        });
        reached.last().map(|(item, _)| item)
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let kept = items.into_iter().enumerate().filter(|(before, _)| self.below(before + 1) == 0);
        kept.last().map(|(_, item)| item)
    }
}
