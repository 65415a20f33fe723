//! The improved tours, and the bigram model of their edges.

use super::instance::Instance;
use super::ring::{self, Ring};
use super::{City, Error, Learning, Length, legs};
use crate::arena::Arena;
use crate::em::{Context, Model, Smoothing};
use crate::resume::Work;

/// The member that holds the shortest tour so far. It takes edges from the others but gives none and
/// is not in the model, so each round finds its own way.
pub(super) const CHAMPION: u32 = 0;
/// The length of a member that has no tour yet.
pub(super) const VACANT: Length = Length::MAX;
/// The model's room for each city: its total, and the cities that good tours put beside it.
const ENTRIES_PER_CITY: usize = 12;

/// Counts the edge between two cities in both directions.
pub(super) fn observe_edge(model: &mut Model, a: City, b: City, weight: f32) {
    model.observe_after(&[a], b, weight);
    model.observe_after(&[b], a, weight);
}

#[derive(Debug)]
pub(super) struct Population<'m> {
    /// The rings of all members, one after another.
    tours: &'m mut [u32],
    lengths: &'m mut [Length],
    model: Model<'m>,
    learning: Learning,
    /// By an edge's count, how much one more use of it lowers the model's entropy.
    crowding: &'m mut [f32],
}

impl<'m> Population<'m> {
    pub const fn bytes_for(count: usize, members: usize) -> usize {
        Model::bytes_for(ENTRIES_PER_CITY * count) + members * (8 * count + 12)
    }

    /// Room for `members`, of which the champion holds the instance's own order.
    pub fn new(
        instance: &Instance,
        members: usize,
        learning: Learning,
        arena: &mut Arena<'m>,
    ) -> Result<Self, Error> {
        let count = instance.count();
        let table = arena.blocks(Model::bytes_for(ENTRIES_PER_CITY * count)).ok_or(Error::OutOfMemory)?;
        let smoothing = Smoothing { trust: [0.0, 1.0, 0.0, 0.0, 0.0], caution: 3.0 };
        let model = Model::new(table, count as u32, 2, smoothing)?;
        let tours: &mut [u32] = arena.take(members * 2 * count).ok_or(Error::OutOfMemory)?;
        let lengths = arena.filled(members, VACANT).ok_or(Error::OutOfMemory)?;
        let crowding: &mut [f32] = arena.take(members).ok_or(Error::OutOfMemory)?;
        let term = |uses: usize| uses as f64 * libm::log(uses.max(1) as f64);
        crowding.iter_mut().enumerate().for_each(|(uses, own)| *own = (term(uses + 1) - term(uses)) as f32);
        (0..).zip(&mut tours[..count]).for_each(|(city, own)| *own = city);
        ring::index(&mut tours[..2 * count]);
        lengths[CHAMPION as usize] = instance.length(&tours[..count]);
        Ok(Self { tours, lengths, model, learning, crowding })
    }

    /// The distribution from which to draw the city after `city`.
    pub fn after(&self, city: City) -> Context<'_> {
        // Nothing is ever observed after an empty history, which leaves the prior.
        self.model.after(&[city][..usize::from(self.learning.drawing)])
    }

    fn cells(&self, member: u32) -> core::ops::Range<usize> {
        let size = 2 * self.model.instructions() as usize;
        member as usize * size..(member as usize + 1) * size
    }

    pub fn tour(&self, member: u32) -> &[u32] {
        &self.tours[self.cells(member)]
    }

    pub fn length(&self, member: u32) -> Length {
        self.lengths[member as usize]
    }

    /// Drops every member but the champion. The model keeps the share `keep` of its counts.
    pub fn vacate(&mut self, keep: f32) {
        self.lengths[1..].fill(VACANT);
        self.model.fade(keep);
    }

    /// The M step, for one member: its new tour takes the old one's place in the model.
    pub fn replace(&mut self, member: u32, cells: &[u32], length: Length, weight: f32) -> Work {
        let (range, mut edges) = (self.cells(member), 0);
        if member != CHAMPION && (self.learning.drawing || self.learning.choosing) && weight > 0.0 {
            let (old, new) = (Ring::new(&self.tours[range.clone()]), Ring::new(cells));
            let mut observe = |a, b, weight| {
                observe_edge(&mut self.model, a, b, weight);
                edges += 1;
            };
            if self.lengths[member as usize] == VACANT {
                legs(new.order).for_each(|(a, b)| observe(a, b, weight));
            } else {
                old.for_each_edge_not_in(new, |a, b| observe(a, b, -weight));
                new.for_each_edge_not_in(old, |a, b| observe(a, b, weight));
            }
        }
        self.tours[range].copy_from_slice(cells);
        self.lengths[member as usize] = length;
        if length < self.length(CHAMPION) {
            self.tours[..cells.len()].copy_from_slice(cells);
            self.lengths[CHAMPION as usize] = length;
        }
        let compared = if edges > 0 { cells.len() } else { 0 };
        (25 * edges + compared + cells.len() / 16) as Work
    }

    /// How desirable a change to a member is: its gain for each unit of entropy that it costs the
    /// model. Rare edges thus survive until their worth is known.
    pub fn merit(&self, member: u32, gain: Length, changes: impl Iterator<Item = [[City; 2]; 2]>) -> f32 {
        if member == CHAMPION || !self.learning.choosing {
            return gain as f32;
        }
        let uses = |[a, b]: [City; 2]| (self.model.weight(&[a], b) as usize).min(self.crowding.len() - 1);
        let losses =
            changes.map(|[lost, gained]| self.crowding[uses(gained)] - self.crowding[uses(lost).max(1) - 1]);
        gain as f32 / losses.sum::<f32>().max(1e-6)
    }
}
