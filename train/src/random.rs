//! All randomness of the trainer comes from here, so a seed repeats a run.

use std::hash::{DefaultHasher, Hash, Hasher};

use rand::SeedableRng;

/// The trainer's generator.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// A hash that is the same in every run of one build.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The generator for one purpose. A stage that has its own draws the same numbers whether the
/// stages before it were run or restored.
pub fn stream(seed: u64, purpose: impl Hash) -> Rng {
    Rng::seed_from_u64(fingerprint((seed, purpose)))
}
