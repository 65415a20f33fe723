//! The paths that end in a factor or a cover, best first.

use bytemuck::{Pod, Zeroable};

use super::link::Path;
use crate::arena::Arena;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub(super) path: Path,
    /// The bits that the path explains, less those that it takes to say.
    pub(super) score: i32,
    /// The same for paths that leave the same goal.
    pub(super) hash: u32,
}

pub(super) struct Beam<'m> {
    candidates: &'m mut [Candidate],
    len: usize,
}

impl<'m> Beam<'m> {
    pub(super) fn new(width: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { candidates: arena.take(width)?, len: 0 })
    }

    pub(super) fn candidates(&self) -> &[Candidate] {
        &self.candidates[..self.len]
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// The score that a new candidate must beat.
    #[inline]
    pub(super) fn bar(&self) -> i32 {
        self.candidates().get(self.candidates.len() - 1).map_or(i32::MIN, |last| last.score)
    }

    /// Adds a candidate that beats the bar, in place of the worst one or of a worse path to its goal.
    pub(super) fn add(&mut self, candidate: Candidate) {
        let place = self.candidates().partition_point(|known| known.score >= candidate.score);
        let twin = self.candidates().iter().position(|known| known.hash == candidate.hash);
        if twin.is_none() {
            self.len = self.candidates.len().min(self.len + 1);
        }
        let dropped = twin.unwrap_or(self.len - 1);
        if place <= dropped {
            self.candidates.copy_within(place..dropped, place + 1);
            self.candidates[place] = candidate;
        }
    }
}
