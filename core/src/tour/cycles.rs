//! Splits the edges in which two tours differ into alternating cycles.
//!
//! Exchanging one such cycle moves a tour one small step towards the other, as in Nagata's edge
//! assembly crossover.

use rand_core::Rng;

use super::ring::Ring;
use super::{City, Random, below};
use crate::arena::Arena;
use crate::resume::Work;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Cycles<'m> {
    /// For each city, its unused edges in the own tour and in the donor. `NONE` comes last.
    unused: &'m mut [[[City; 2]; 2]],
    /// For each city, its even and its odd place in the walk.
    places: &'m mut [[u32; 2]],
    /// The cities where the tours differ.
    starts: &'m mut [City],
    start_count: usize,
    /// Leaves even places by an own edge, and odd ones by a donor's.
    walk: &'m mut [City],
    walk_len: usize,
    /// The cities of the cycles found so far, and where each cycle starts and the last one ends.
    cities: &'m mut [City],
    bounds: &'m mut [u32],
    found: usize,
}

impl<'m> Cycles<'m> {
    pub const BYTES_PER_CITY: usize = 48;

    pub fn new(count: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            unused: arena.filled(count, [[NONE; 2]; 2])?,
            places: arena.filled(count, [NONE; 2])?,
            starts: arena.take(count)?,
            start_count: 0,
            walk: arena.take(2 * count + 1)?,
            walk_len: 0,
            cities: arena.take(2 * count)?,
            bounds: arena.filled(count, 0)?,
            found: 0,
        })
    }

    /// Finds where `own` and `donor` differ.
    pub fn compare(&mut self, own: Ring, donor: Ring) -> Work {
        self.starts[..self.start_count].iter().for_each(|&city| self.unused[city as usize] = [[NONE; 2]; 2]);
        self.walk[..self.walk_len].iter().for_each(|&city| self.places[city as usize] = [NONE; 2]);
        (self.start_count, self.walk_len, self.found) = (0, 0, 0);
        own.for_each_edge_not_in(donor, |a, b| {
            for city in [a, b] {
                if self.unused[city as usize][0][0] == NONE {
                    let sides = [own.beside(city), donor.beside(city)];
                    self.unused[city as usize] = [without(sides[0], sides[1]), without(sides[1], sides[0])];
                    self.starts[self.start_count] = city;
                    self.start_count += 1;
                }
            }
        });
        own.order.len() as Work + 15 * self.start_count as Work
    }

    /// The number of cycles found so far.
    pub fn found(&self) -> usize {
        self.found
    }

    /// A cycle's cities. Its even pairs are the own tour's edges.
    pub fn get(&self, index: usize) -> &[City] {
        &self.cities[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    /// Finds a random cycle among the edges not used yet, and gives its index.
    pub fn find(&mut self, random: &mut Random) -> Option<usize> {
        if self.walk_len <= 1 {
            self.restart_walk(random)?;
        }
        loop {
            let (city, side) = (self.walk[self.walk_len - 1], (self.walk_len - 1) % 2);
            let edges = self.unused[city as usize][side];
            let next = edges[usize::from(edges[1] != NONE && random.next_u32() >> 31 == 1)];
            for (from, to) in [(city, next), (next, city)] {
                let edges = &mut self.unused[from as usize][side];
                *edges = [if edges[0] == to { edges[1] } else { edges[0] }, NONE];
            }
            let earlier = self.places[next as usize][1 - side];
            if earlier != NONE {
                return Some(self.close(earlier as usize));
            }
            self.visit(next);
        }
    }

    fn restart_walk(&mut self, random: &mut Random) -> Option<()> {
        self.walk[..self.walk_len].iter().for_each(|&city| self.places[city as usize] = [NONE; 2]);
        self.walk_len = 0;
        while self.start_count > 0 {
            let index = below(random, self.start_count as u32) as usize;
            if self.unused[self.starts[index] as usize][0][0] != NONE {
                self.visit(self.starts[index]);
                return Some(());
            }
            self.start_count -= 1;
            self.starts[index] = self.starts[self.start_count];
        }
        None
    }

    fn visit(&mut self, city: City) {
        self.places[city as usize][self.walk_len % 2] = self.walk_len as u32;
        self.walk[self.walk_len] = city;
        self.walk_len += 1;
    }

    /// Takes the loop from `start` off the walk.
    fn close(&mut self, start: usize) -> usize {
        let cycle = &mut self.cities[self.bounds[self.found] as usize..][..self.walk_len - start];
        let (head, tail) = self.walk[start..self.walk_len].split_at(start % 2);
        cycle.iter_mut().zip(tail.iter().chain(head)).for_each(|(own, &city)| *own = city);
        self.bounds[self.found + 1] = self.bounds[self.found] + cycle.len() as u32;
        (start + 1..self.walk_len).for_each(|place| self.places[self.walk[place] as usize][place % 2] = NONE);
        (self.walk_len, self.found) = (start + 1, self.found + 1);
        self.found - 1
    }
}

/// The cities of `pair` that are not in `other`.
#[inline]
fn without(pair: [City; 2], other: [City; 2]) -> [City; 2] {
    let keep = |city| if (city == other[0]) | (city == other[1]) { NONE } else { city };
    let (a, b) = (keep(pair[0]), keep(pair[1]));
    [a.min(b), a.max(b)]
}
