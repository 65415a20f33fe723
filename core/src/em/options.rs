//! The settings of an induction.

use super::{Error, Smoothing};

/// Which tokens stay active when a layer of the tree is wider than the prune width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruning {
    /// The most probable under the model, with ties broken at random, as in the paper.
    Likeliest,
    /// A sample from the model, without replacement. It keeps exploring as the model sharpens.
    Sampled,
}

/// How the E step weights programs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weighting {
    /// The mean of the posteriors given each observation alone, as in the paper.
    PerObservation,
    /// The posterior given all observations, with the likelihood raised to the power `sharpness`.
    Joint {
        /// One is Bayes' rule; less learns from more programs.
        sharpness: f64,
    },
    /// By rank of total likelihood, which needs no scale for the likelihood.
    Rank {
        /// How many programs get any weight.
        elite: usize,
    },
}

/// The settings of an [`Induction`](super::Induction).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The n-gram order, 1 to 5.
    pub order: usize,
    /// How the orders and the prior are interpolated.
    pub smoothing: Smoothing,
    /// The room in the model; see [`Model::bytes_for`](super::Model::bytes_for).
    pub entries: usize,
    /// The most tokens active at each step.
    pub width: usize,
    /// The fewest instructions in a program. Every prefix at least this long is scored.
    pub shortest: usize,
    /// The most instructions in a program.
    pub longest: usize,
    /// Which tokens stay active.
    pub pruning: Pruning,
    /// Whether a token is dropped if an earlier one reached the same memory.
    pub merge: bool,
    /// How programs are weighted.
    pub weighting: Weighting,
    /// The share of its counts that the model keeps at each M step, from 0 to 1.
    pub retention: f32,
    /// The weight, in each M step, of the best program since the model was last emptied. The tree's
    /// programs together weigh one.
    pub loyalty: f32,
    /// Whether there is an M step at all. Without it, every tree grows from the starting model.
    pub learn: bool,
    /// The number of EM iterations. One more tree then decodes the trained model.
    pub iterations: u32,
    /// The model is emptied after this many trees in a row without a better program than it has
    /// already made.
    pub patience: u32,
    /// The search ends after this many models in a row have not improved the best fit.
    pub restarts: u32,
    /// The total log-likelihood that ends the search at once.
    pub goal: f64,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Options {
    /// The recommended settings for programs of up to `longest` instructions.
    pub fn new(longest: usize) -> Self {
        Self {
            order: 2,
            smoothing: Smoothing::default(),
            entries: 4096,
            width: 256,
            shortest: 1,
            longest,
            pruning: Pruning::Sampled,
            merge: true,
            weighting: Weighting::Rank { elite: 16 },
            retention: 0.7,
            loyalty: 0.0,
            learn: true,
            iterations: u32::MAX,
            patience: u32::MAX,
            restarts: u32::MAX,
            goal: f64::INFINITY,
            seed: 0,
        }
    }

    /// The paper's method for programs of exactly `length` instructions. The paper does not give
    /// its interpolation weights.
    pub fn paper(length: usize) -> Self {
        Self {
            smoothing: Smoothing::linear(0.9),
            width: 1000,
            shortest: length,
            pruning: Pruning::Likeliest,
            merge: false,
            weighting: Weighting::PerObservation,
            retention: 0.0,
            iterations: 3,
            ..Self::new(length)
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let fault = if self.width == 0 {
            "the prune width must be at least 1"
        } else if !(1..=self.longest).contains(&self.shortest) {
            "the shortest program must have from 1 instruction to as many as the longest"
        } else if self.width.checked_mul(self.longest).is_none_or(|nodes| nodes > 1 << 28) {
            "the prune width times the program length must be at most 2^28"
        } else if !((0.0..=1.0).contains(&self.retention) && self.loyalty >= 0.0) {
            "retention must be 0 to 1, and loyalty must not be negative"
        } else if matches!(self.weighting, Weighting::Rank { elite: 0 }) {
            "the elite must hold at least 1 program"
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault))
    }

    /// The most programs that one tree scores.
    pub(super) fn programs(&self) -> usize {
        self.width * (self.longest - self.shortest + 1)
    }
}
