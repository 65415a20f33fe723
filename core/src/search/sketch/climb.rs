//! Improves one hole at a time, by how near the results come.
//!
//! The shapes of several holes together are too many to list. But a right condition gives right lengths
//! before the values are right, and one right line of two often fits some examples.

use super::evaluator::{BIT, Score};
use super::guess::Guesser;
use super::shapes::{Nodes, Shapes, excess};
use crate::lang::Sketch;
use crate::lang::sketch::Gap;
use crate::search::costs::Cost;

/// The climbs that get each limit. The first goes on from the best shape so far. The others start from any
/// cheap shape, and look less far.
const CLIMBS_PER_LIMIT: Cost = 4;
const FIRST_LIMIT: Cost = 5;
const SHORT_SIGHT: Cost = 2;

#[derive(Default)]
pub(crate) struct Climb {
    /// How many climbs came before this one.
    number: Cost,
    /// The best shape of this climb, and of the earlier ones.
    best: Option<(Score, Nodes)>,
    record: Option<(Score, Nodes)>,
    /// The hole being varied. Nothing while the start is being chosen.
    hole: Option<usize>,
    /// The holes that were varied since the last gain.
    idle: usize,
    /// The possible starts so far.
    starts: usize,
}

impl Climb {
    /// Whether `sketch` has too many shapes to rely on listing them.
    pub(crate) fn suits(sketch: &Sketch) -> bool {
        let choices = sketch.holes.iter().map(|hole| match hole.gap {
            Gap::Constant => 0,
            Gap::Operator | Gap::Comparison => 1,
            Gap::Value | Gap::Condition | Gap::Statement => 3,
        });
        choices.sum::<u32>() > 3
    }

    /// The most excess of the trees that the current sweep varies.
    pub(super) fn limit(&self) -> Cost {
        let limit = FIRST_LIMIT + self.number / CLIMBS_PER_LIMIT;
        match self.hole {
            None => limit / 2,
            Some(_) if self.is_side_trip() => limit - SHORT_SIGHT,
            Some(_) => limit,
        }
    }

    /// A shape with this score or more is of no use.
    pub(super) fn cutoff(&self) -> Score {
        self.best.as_ref().filter(|_| !self.is_drawing()).map_or(Score::MAX, |best| best.0)
    }

    pub(super) fn consider(&mut self, nodes: Nodes, score: Score, guesser: &mut Guesser) {
        let score = score.saturating_add(BIT * excess(&nodes));
        self.starts += 1;
        if score < self.cutoff() && (!self.is_drawing() || guesser.one_in(self.starts)) {
            (self.best, self.idle) = (Some((score, nodes)), 0);
        }
    }

    /// The shapes of the next hole, or those that the next climb starts from.
    pub(super) fn next_sweep(&mut self, sketch: &Sketch) -> Shapes {
        let count = sketch.holes.len();
        self.idle += usize::from(self.hole.is_some());
        let Some((_, nodes)) = self.best.as_ref().filter(|_| self.idle < count) else {
            let record = self.record.take().into_iter().chain(self.best.take()).min_by_key(|shape| shape.0);
            *self = Self { number: self.number + 1, record, ..Self::default() };
            self.best = self.record.clone().filter(|_| !self.is_side_trip());
            return Shapes::default();
        };
        let hole = self.hole.map_or(self.number as usize, |hole| hole + 1) % count;
        self.hole = Some(hole);
        Shapes::varying(nodes.clone(), hole as u8)
    }

    fn is_drawing(&self) -> bool {
        self.hole.is_none() && self.is_side_trip()
    }

    fn is_side_trip(&self) -> bool {
        !self.number.is_multiple_of(CLIMBS_PER_LIMIT)
    }
}
