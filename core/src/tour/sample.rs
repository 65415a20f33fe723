//! Draws a tour from the model.

use super::instance::Instance;
use super::population::Population;
use super::reduction::TIE;
use super::{City, Random, below};
use crate::arena::Arena;
use crate::resume::Work;

/// How many unvisited cities to consider on each side, in the instance's order, at a dead end.
const LOOKAROUND: usize = 48;
/// The prior of each unvisited neighbour, as a share of the next nearer one's.
const PRIOR_RATIO: f32 = 0.6;

/// The unvisited cities, as a circular list in the instance's order.
#[derive(Debug)]
pub(super) struct Sampler<'m> {
    links: &'m mut [[City; 2]],
    is_visited: &'m mut [u8],
}

impl<'m> Sampler<'m> {
    pub const BYTES_PER_CITY: usize = 9;

    pub fn new(count: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { links: arena.take(count)?, is_visited: arena.take(count)? })
    }

    /// Writes a tour that goes on to an unvisited neighbour whenever there is one. The prior prefers
    /// the nearer ones, and a tie is always followed.
    pub fn draw(
        &mut self,
        instance: &Instance,
        population: &Population,
        order: &mut [City],
        random: &mut Random,
    ) -> Work {
        let count = order.len() as City;
        (0..count)
            .for_each(|city| self.links[city as usize] = [(city + count - 1) % count, (city + 1) % count]);
        self.is_visited.fill(0);
        let priors = core::iter::successors(Some(1.0 - PRIOR_RATIO), |prior| Some(prior * PRIOR_RATIO));
        let (mut city, mut work) = (below(random, count), 0);
        for slot in order {
            *slot = city;
            self.is_visited[city as usize] = 1;
            let [before, after] = self.links[city as usize];
            (self.links[before as usize][1], self.links[after as usize][0]) = (after, before);
            let open =
                instance.neighbours(city).iter().filter(|near| self.is_visited[near.city as usize] == 0);
            let drawn = match open.clone().next() {
                Some(tied) if tied.distance == TIE => Some(tied.city),
                _ => population.after(city).sample(open.map(|near| near.city).zip(priors.clone()), random),
            };
            work += if drawn.is_some() { 60 } else { 8 * LOOKAROUND as Work };
            city = drawn.unwrap_or_else(|| self.nearest_unvisited(instance, city));
        }
        work
    }

    fn nearest_unvisited(&self, instance: &Instance, from: City) -> City {
        let side = |side: usize| {
            let next = move |&city: &City| Some(self.links[city as usize][side]);
            core::iter::successors(next(&from), next).take(LOOKAROUND.min(instance.count() / 4 + 1))
        };
        side(0).chain(side(1)).min_by_key(|&city| instance.distance(from, city)).unwrap_or(from)
    }
}
