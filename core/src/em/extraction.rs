//! The three ways of taking one program out of an induction.

use super::Instruction;
use super::posterior::Scored;
use crate::arena::Arena;

/// Which program to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extraction {
    /// The most probable under the model, among those in the last whole tree.
    Likeliest,
    /// The one with the highest total likelihood in any tree so far.
    BestFit,
    /// The one that has the highest posterior for the most observations in the last whole tree. This
    /// is the paper's choice.
    Dominant,
}

/// An extracted program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extracted<'a> {
    /// Its instructions.
    pub program: &'a [Instruction],
    /// The sum over all observations.
    pub log_likelihood: f64,
    /// Under the model that grew its tree.
    pub log_probability: f64,
    /// The share of the observations for which it was the best program in its tree. It is zero until
    /// that tree is whole.
    pub dominant_ratio: f64,
}

/// A program copied out of its tree.
#[derive(Debug)]
pub(super) struct Kept<'m> {
    room: &'m mut [Instruction],
    len: usize,
    pub scored: Option<Scored>,
}

impl<'m> Kept<'m> {
    pub fn new(longest: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { room: arena.take(longest)?, len: 0, scored: None })
    }

    pub fn set(&mut self, program: &[Instruction], scored: Scored) {
        self.room[..program.len()].copy_from_slice(program);
        (self.len, self.scored) = (program.len(), Some(scored));
    }

    /// Keeps `program` if it fits better than the one held.
    pub fn improve(&mut self, program: &[Instruction], scored: Scored) -> bool {
        let is_better = self.scored.is_none_or(|held| scored.log_likelihood > held.log_likelihood);
        if is_better {
            self.set(program, scored);
        }
        is_better
    }

    pub fn get(&self, observations: usize) -> Option<Extracted<'_>> {
        self.scored.map(|scored| Extracted {
            program: &self.room[..self.len],
            log_likelihood: scored.log_likelihood,
            log_probability: scored.log_probability,
            dominant_ratio: f64::from(scored.votes) / observations as f64,
        })
    }
}
