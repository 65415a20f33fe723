//! Paths and one-way distances, as symmetric round trips.
//!
//! A path is a round trip through one more place, the depot, which leads to its start and is reached
//! from its end. With one-way distances, place `p` becomes two nodes that a tie holds together, as in
//! Jonker and Volgenant's transformation: legs arrive at `2p` and leave from `2p + 1`.

use super::reals::MISSING;
use super::ring::Ring;
use super::{Cities, City, Length};

/// The length of an edge that every tour must use.
pub(super) const TIE: Length = -BARRED;
/// The length of an edge that no tour may use.
const BARRED: Length = 4 * MISSING;

/// How the nodes that a search orders stand for places.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reduction {
    /// The number of places, which is also the depot's index.
    pub places: City,
    pub has_depot: bool,
    pub is_directed: bool,
    /// The places where a path must start and end.
    pub ends: [Option<City>; 2],
}

impl Reduction {
    /// Whether the nodes are just the places.
    #[inline(always)]
    pub fn is_identity(&self) -> bool {
        !(self.has_depot | self.is_directed)
    }

    pub fn nodes(&self) -> usize {
        (self.places as usize + usize::from(self.has_depot)) << u32::from(self.is_directed)
    }

    /// The depot's node, or its two nodes.
    pub fn depot(&self) -> core::ops::Range<City> {
        self.places << u32::from(self.is_directed)..self.nodes() as City
    }

    /// What the ties add to the length of a tour that has them all.
    pub fn ties(&self) -> Length {
        let pinned = if self.has_depot { self.ends.iter().flatten().count() } else { 0 };
        let paired = if self.is_directed { self.nodes() / 2 } else { 0 };
        (pinned + paired) as Length * TIE
    }

    #[inline(never)]
    pub fn distance(&self, places: &Cities, a: City, b: City) -> Length {
        if !self.is_directed {
            self.undirected(places, a.min(b), a.max(b))
        } else if a ^ b == 1 {
            TIE
        } else if a % 2 == b % 2 {
            BARRED
        } else if a % 2 == 1 {
            self.directed(places, a / 2, b / 2)
        } else {
            self.directed(places, b / 2, a / 2)
        }
    }

    fn undirected(&self, places: &Cities, low: City, high: City) -> Length {
        if high < self.places {
            places.distance(low, high)
        } else if self.ends.contains(&Some(low)) {
            TIE
        } else if self.ends.contains(&None) {
            0
        } else {
            BARRED
        }
    }

    fn directed(&self, places: &Cities, from: City, to: City) -> Length {
        let [start, end] = self.ends;
        let (is_first, is_last) = (start == Some(to), end == Some(from));
        if from == self.places {
            start.map_or(0, |_| if is_first { TIE } else { BARRED })
        } else if to == self.places {
            end.map_or(0, |_| if is_last { TIE } else { BARRED })
        } else if is_first || is_last {
            BARRED
        } else {
            places.distance(from, to)
        }
    }

    /// The places of a tour of the nodes, in the order of travel.
    pub fn travel(self, ring: Ring) -> impl Iterator<Item = City> {
        let [start, end] = self.ends;
        let first = if self.has_depot { self.depot().start } else { start.unwrap_or(0) };
        let [before, after] = ring.beside(first);
        let is_backwards = if self.is_directed {
            before == first + 1
        } else {
            self.has_depot && (start == Some(before) || end == Some(after))
        };
        let origin = ring.position(first);
        let nodes = (0..ring.count())
            .map(move |step| ring.at(origin + if is_backwards { ring.count() - step } else { step }));
        let shift = u32::from(self.is_directed);
        nodes
            .filter(move |&node| node & shift == 0 && node < self.depot().start)
            .map(move |node| node >> shift)
    }
}
