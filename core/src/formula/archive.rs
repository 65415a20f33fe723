//! The best formulas of each size. Small ones are kept however well large ones fit, because a law
//! is usually a few edits from a small formula and far from a large approximation.

use bytemuck::{Pod, Zeroable};

use super::judge::Candidate;
use super::limits::Limits;
use super::random::Random;
use crate::arena::Arena;

/// The size in bits at which the last shelf begins.
const LARGEST: f32 = 220.0;
/// A formula that was edited this often gives way to any newcomer, unless it is its shelf's best.
const WORN: u32 = 24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    candidate: Candidate,
    shape: u64,
    edits: u32,
    is_used: u32,
}

/// Shelves by size, each sorted by score.
#[derive(Debug)]
pub struct Archive<'m> {
    entries: &'m mut [Entry],
    depth: usize,
}

impl<'m> Archive<'m> {
    pub fn bytes_for(limits: &Limits) -> usize {
        limits.shelves * limits.depth * size_of::<Entry>()
    }

    pub fn new(limits: &Limits, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            entries: arena.filled(limits.shelves * limits.depth, Entry::zeroed())?,
            depth: limits.depth,
        })
    }

    fn shelf_of(&self, size: f32) -> usize {
        let last = self.entries.len() / self.depth - 1;
        ((last as f32 * libm::log2f(1.0 + size / 30.0) / libm::log2f(1.0 + LARGEST / 30.0)) as usize)
            .min(last)
    }

    /// Keeps `candidate` if it is new and good for its size. Says whether it now leads its shelf.
    pub fn offer(&mut self, candidate: &Candidate) -> Option<usize> {
        let (shape, start) = (candidate.formula.shape(), self.shelf_of(candidate.size) * self.depth);
        let shelf = &mut self.entries[start..start + self.depth];
        let is_twin =
            |entry: &Entry| entry.shape == shape || (entry.candidate.loss - candidate.loss).abs() < 0.02;
        let twin = shelf.iter().position(|entry| entry.is_used != 0 && is_twin(entry));
        let stale =
            (0..shelf.len()).find(|&at| shelf[at].is_used == 0 || (at > 0 && shelf[at].edits >= WORN));
        let place = twin.or(stale).unwrap_or(shelf.len() - 1);
        if (twin.is_some() || stale.is_none()) && candidate.score() > shelf[place].candidate.score() - 0.01 {
            return None;
        }
        let edits = if twin.is_some() { shelf[place].edits / 2 } else { 0 };
        shelf[place] = Entry { candidate: *candidate, shape, edits, is_used: 1 };
        let key = |entry: &Entry| if entry.is_used == 0 { f32::INFINITY } else { entry.candidate.score() };
        shelf[place..].rotate_left(1);
        let rank = shelf[..self.depth - 1].partition_point(|entry| key(entry) <= candidate.score());
        shelf[rank..].rotate_right(1);
        Some(rank)
    }

    /// The best formula of each shelf that fits better than every smaller one, smallest first.
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        let leaders = self.entries.iter().step_by(self.depth).filter(|entry| entry.is_used != 0);
        let mut least = f32::INFINITY;
        leaders.map(|entry| &entry.candidate).filter(move |candidate| {
            let improves = candidate.loss < least;
            least = least.min(candidate.loss);
            improves
        })
    }

    /// A formula to edit: from any shelf up to a little past the best formula's, small ones more
    /// often, and there a good one that has not been edited much.
    pub fn draw(&mut self, best: &Candidate, random: &mut Random) -> Candidate {
        let shelves = self.entries.chunks(self.depth).enumerate().take(self.shelf_of(best.size) + 3);
        let used = shelves.filter(|(_, shelf)| shelf[0].is_used != 0).map(|(index, _)| index);
        let (first, second) = (random.pick(used.clone()), random.pick(used));
        let Some(index) = (if random.chance(0.5) { first.min(second) } else { first }) else { return *best };
        let shelf =
            self.entries[index * self.depth..][..self.depth].iter_mut().filter(|entry| entry.is_used != 0);
        let freshest = (1..).zip(shelf).min_by_key(|(rank, entry)| (entry.edits.min(WORN) + 2) * (rank + 1));
        freshest.map_or(*best, |(_, entry)| {
            entry.edits += 1;
            entry.candidate
        })
    }
}
