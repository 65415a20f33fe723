//! A trial change to a tour: cut edges and the new edges between their ends.
//!
//! Exchanging an alternating cycle may break the tour into loops, which are joined again by the
//! cheapest 2-opt moves. The tour itself is not touched.

use super::instance::{Instance, Neighbour};
use super::ring::{Piece, Ring};
use super::{City, Length};
use crate::arena::Arena;
use crate::resume::Work;

/// Changes with more cuts than this are passed over.
pub(super) const MAX_CUTS: usize = 256;
const UNCUT: u16 = u16::MAX;

/// Cut `c` has the end `2c` before it in the ring and the end `2c + 1` after it.
type End = usize;

#[derive(Debug)]
pub(super) struct Splice<'m> {
    /// Each cut follows this position.
    cuts: &'m mut [u32],
    len: usize,
    /// The cut after each position.
    cut_after: &'m mut [u16],
    /// The cuts in the ring's order.
    sorted: &'m mut [u16],
    /// For each end, the end that a new edge joins it to.
    mates: &'m mut [u16],
    /// For each end, the other end of its piece, until tracing has used that piece.
    opposites: &'m mut [u16],
    /// The pieces of each loop in turn.
    pieces: &'m mut [Piece],
    /// Marks the cities of the loop being joined.
    is_inside: &'m mut [u8],
    pub gain: Length,
    pub work: Work,
}

impl<'m> Splice<'m> {
    pub const BYTES_PER_CITY: usize = 3;
    pub const FIXED_BYTES: usize = MAX_CUTS * (14 + size_of::<Piece>());

    pub fn new(count: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            cuts: arena.take(MAX_CUTS)?,
            len: 0,
            cut_after: arena.filled(count, UNCUT)?,
            sorted: arena.take(MAX_CUTS)?,
            mates: arena.take(2 * MAX_CUTS)?,
            opposites: arena.take(2 * MAX_CUTS)?,
            pieces: arena.take(MAX_CUTS)?,
            is_inside: arena.filled(count, 0)?,
            gain: 0,
            work: 0,
        })
    }

    /// Exchanges `cycles` and rejoins the tour. Gives nothing unless the tour gets shorter.
    pub fn exchange<'c>(
        &mut self,
        instance: &Instance,
        ring: Ring,
        cycles: impl IntoIterator<Item = &'c [City]>,
    ) -> Option<()> {
        self.cuts[..self.len].iter().for_each(|&position| self.cut_after[position as usize] = UNCUT);
        (self.len, self.gain, self.work) = (0, 0, 20);
        for cycle in cycles {
            self.cut_along(instance, ring, cycle)?;
        }
        while let Some(smallest) = self.trace(ring) {
            self.join(instance, ring, smallest)?;
        }
        (self.gain > 0).then_some(())
    }

    fn cut_along(&mut self, instance: &Instance, ring: Ring, cycle: &[City]) -> Option<()> {
        let (removed, _) = cycle.as_chunks();
        if self.len + removed.len() > MAX_CUTS {
            return None;
        }
        // The loose end, and its city, that the next new edge starts from.
        let mut loose = None;
        for &[a, b] in removed.iter().chain(removed.first()) {
            // An earlier exchange may have changed these edges.
            let side = ring.beside(a).iter().position(|&near| near == b)?;
            let end = self.end(ring, a, side);
            if let Some((other, city)) = loose.replace((end ^ 1, b)) {
                if ring.joins(city, a) {
                    return None;
                }
                self.mate(other, end);
                self.gain += instance.distance(a, b) - instance.distance(city, a);
            }
        }
        Some(())
    }

    /// The new tour.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces[..self.len]
    }

    /// Each edge that the new tour loses, with one that it gains.
    pub fn changes(&self, ring: Ring) -> impl Iterator<Item = [[City; 2]; 2]> {
        let changed = move |end: &End| usize::from(self.mates[*end]) != end ^ 1;
        let lost = (0..self.len).map(|cut| 2 * cut).filter(changed).map(|end| [end, end + 1]);
        let gained = (0..2 * self.len).filter(changed).map(|end| [end, self.mates[end].into()]);
        let edge = move |[a, b]: [End; 2]| [self.city(ring, a), self.city(ring, b)];
        lost.zip(gained.filter(|[a, b]| a < b)).map(move |(lost, gained)| [edge(lost), edge(gained)])
    }

    #[inline]
    fn position(&self, ring: Ring, end: End) -> u32 {
        ring.wrap(self.cuts[end / 2] + (end % 2) as u32)
    }

    #[inline]
    fn city(&self, ring: Ring, end: End) -> City {
        ring.order[self.position(ring, end) as usize]
    }

    fn mate(&mut self, a: End, b: End) {
        (self.mates[a], self.mates[b]) = (b as u16, a as u16);
    }

    /// The end at `city` of its edge backwards (0) or forwards (1). An edge not cut yet is cut, and
    /// its ends are joined to each other.
    fn end(&mut self, ring: Ring, city: City, side: usize) -> End {
        let position = ring.wrap(ring.position(city) + if side == 0 { ring.count() - 1 } else { 0 });
        if self.cut_after[position as usize] == UNCUT {
            let cut = self.len;
            let place = self.sorted[..cut].partition_point(|&other| self.cuts[usize::from(other)] < position);
            self.sorted.copy_within(place..cut, place + 1);
            (self.sorted[place], self.cut_after[position as usize]) = (cut as u16, cut as u16);
            (self.cuts[cut], self.len) = (position, cut + 1);
            self.mate(2 * cut, 2 * cut + 1);
            self.work += 40;
        }
        2 * usize::from(self.cut_after[position as usize]) + 1 - side
    }

    /// The cities now on each side of `city`.
    #[inline]
    fn beside(&self, ring: Ring, city: City) -> [City; 2] {
        let position = ring.position(city);
        let before = ring.wrap(position + ring.count() - 1);
        let across = |cut: u32, end: usize, uncut: u32| match self.cut_after[cut as usize] {
            UNCUT => ring.at(uncut),
            cut => self.city(ring, self.mates[2 * usize::from(cut) + end].into()),
        };
        [across(before, 1, before), across(position, 0, position + 1)]
    }

    /// Lists the pieces loop by loop. Gives those of the smallest loop, unless there is only one.
    fn trace(&mut self, ring: Ring) -> Option<core::ops::Range<usize>> {
        self.work += 12 * self.len as Work;
        let mut previous = self.sorted[self.len - 1];
        for &cut in &self.sorted[..self.len] {
            let (head, tail) = (2 * previous + 1, 2 * cut);
            (self.opposites[usize::from(head)], self.opposites[usize::from(tail)]) = (tail, head);
            previous = cut;
        }
        let (mut count, mut smallest) = (0, (ring.count(), None));
        for mut entry in 0..2 * self.len {
            let (first, mut size) = (count, 0);
            while self.opposites[entry] != UNCUT {
                let exit = usize::from(self.opposites[entry]);
                (self.opposites[entry], self.opposites[exit]) = (UNCUT, UNCUT);
                let (head, tail) = if entry % 2 == 1 { (entry, exit) } else { (exit, entry) };
                let start = self.position(ring, head);
                let len = ring.wrap(self.position(ring, tail) + ring.count() - start) + 1;
                self.pieces[count] = Piece { start, len, backwards: u32::from(head == exit) };
                (count, size, entry) = (count + 1, size + len, self.mates[exit].into());
            }
            if size > 0 && size < smallest.0 {
                smallest = (size, Some(first..count));
            }
        }
        smallest.1
    }

    /// Joins the loop of these pieces to another, if that can keep a gain.
    fn join(&mut self, instance: &Instance, ring: Ring, pieces: core::ops::Range<usize>) -> Option<()> {
        let pieces = &self.pieces[pieces];
        mark(self.is_inside, ring, pieces, 1);
        let (mut least, mut best, mut work) = (self.gain, None, 0);
        for run in pieces.iter().flat_map(|&piece| ring.cities(piece)) {
            work += 5 * run.len() as Work;
            for &a in run {
                let is_inside = |near: &Neighbour| self.is_inside[near.city as usize];
                if instance.neighbours(a).iter().fold(1, |all, near| all & is_inside(near)) == 1 {
                    continue;
                }
                work += 25;
                let [before, after] = self.beside(ring, a);
                let own = [(before, instance.distance(a, before)), (after, instance.distance(a, after))];
                for near in instance.neighbours(a) {
                    // Such a long edge seldom pays for itself at the move's other end.
                    if near.distance - own[0].1.max(own[1].1) >= least.max(0) {
                        break;
                    }
                    if is_inside(near) == 1 {
                        continue;
                    }
                    work += 25;
                    for (far_side, d) in self.beside(ring, near.city).into_iter().enumerate() {
                        let opening = near.distance - instance.distance(near.city, d);
                        for (side, (b, saved)) in own.into_iter().enumerate() {
                            let cost = opening - saved + instance.distance(b, d);
                            if cost < least {
                                (least, best) = (cost, Some([(a, side), (near.city, far_side)]));
                            }
                        }
                    }
                }
            }
        }
        mark(self.is_inside, ring, pieces, 0);
        self.work += work;
        let [a, c] =
            best.filter(|_| self.len + 2 <= MAX_CUTS)?.map(|(city, side)| self.end(ring, city, side));
        let (b, d) = (self.mates[a].into(), self.mates[c].into());
        self.mate(a, c);
        self.mate(b, d);
        self.gain -= least;
        Some(())
    }
}

fn mark(marks: &mut [u8], ring: Ring, pieces: &[Piece], value: u8) {
    for run in pieces.iter().flat_map(|&piece| ring.cities(piece)) {
        run.iter().for_each(|&city| marks[city as usize] = value);
    }
}
