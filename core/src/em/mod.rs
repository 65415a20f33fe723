//! Program induction by expectation maximisation, after Roger Hsiao's "Inductive Programming by
//! Expectation Maximization Algorithm".
//!
//! Define a [`Machine`] and step an [`Induction`]. A search that makes its own programs can use
//! the parts alone: [`Model`] learns from weighted sequences, and [`rank_weight`] or [`log_add`]
//! turn scores into weights.

mod extraction;
mod induction;
mod machine;
mod model;
mod options;
mod posterior;
mod saved;
mod table;
mod tree;

#[cfg(test)]
mod tests;

pub use extraction::{Extracted, Extraction};
pub use induction::Induction;
pub use machine::Machine;
pub use model::{Context, MAX_ORDER, Model, Smoothing};
pub use options::{Options, Pruning, Weighting};
pub use posterior::{log_add, rank_weight};

/// An instruction's index in its machine's instruction set.
pub type Instruction = u32;

/// Why a model or an induction cannot be set up, saved or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The n-gram order is out of range.
    #[error("the n-gram order is {0}, but must be 1 to {MAX_ORDER}")]
    Order(usize),
    /// A setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// The lent memory or the output buffer is too small.
    #[error("there is not enough memory")]
    OutOfMemory,
    /// The bytes are no saved model, or a damaged one.
    #[error("this is not a saved n-gram model, or it is damaged")]
    Damaged,
    /// The model was saved in another version of the format.
    #[error("the model has format version {0}, but only version {known} is known", known = saved::VERSION)]
    Version(u16),
    /// The model was saved for another instruction set.
    #[error("the model is for {saved} instructions, but this machine has {expected}")]
    Instructions {
        /// The size of the saved model's instruction set.
        saved: u32,
        /// The size of this one.
        expected: u32,
    },
}

/// A uniform number strictly between 0 and 1.
fn uniform(random: &mut impl rand_core::Rng) -> f32 {
    ((random.next_u32() >> 9) as f32 + 0.5) / (1 << 23) as f32
}

/// Folds `word` into `hash`. Saved models depend on this function.
#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ (product >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32)
}
