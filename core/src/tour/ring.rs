//! A tour as an array, with each city's position in it.

use bytemuck::{Pod, Zeroable};

use super::City;

/// A run of a ring's positions, which may wrap round its end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Piece {
    pub start: u32,
    pub len: u32,
    /// Nonzero if the run is travelled from its end back to `start`.
    pub backwards: u32,
}

/// The cities in order, followed by the position of each city.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ring<'a> {
    pub order: &'a [City],
    positions: &'a [u32],
}

impl<'a> Ring<'a> {
    #[inline]
    pub fn new(cells: &'a [u32]) -> Self {
        let (order, positions) = cells.split_at(cells.len() / 2);
        Self { order, positions }
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.order.len() as u32
    }

    /// Brings a position below twice the count into range.
    #[inline]
    pub fn wrap(&self, position: u32) -> u32 {
        position.min(position.wrapping_sub(self.count()))
    }

    #[inline]
    pub fn position(&self, city: City) -> u32 {
        self.positions[city as usize]
    }

    /// The city at a position below twice the count.
    #[inline]
    pub fn at(&self, position: u32) -> City {
        self.order[self.wrap(position) as usize]
    }

    /// The cities before and after `city`.
    #[inline]
    pub fn beside(&self, city: City) -> [City; 2] {
        let position = self.position(city);
        [self.at(position + self.count() - 1), self.at(position + 1)]
    }

    #[inline]
    pub fn joins(&self, a: City, b: City) -> bool {
        let gap = self.position(a).abs_diff(self.position(b));
        gap == 1 || gap == self.count() - 1
    }

    /// Visits the edges that `other` lacks.
    #[inline]
    pub fn for_each_edge_not_in(&self, other: Ring, mut visit: impl FnMut(City, City)) {
        let mut previous = self.at(self.count() - 1);
        // The test runs on 64 edges without a branch, as its outcomes follow no pattern.
        for run in self.order.chunks(64) {
            let (mut lacking, mut last) = (0u64, other.position(previous));
            for (index, &city) in run.iter().enumerate() {
                let gap = other.position(city).abs_diff(last);
                lacking |= u64::from((gap != 1) & (gap != self.count() - 1)) << index;
                last = other.position(city);
            }
            while lacking != 0 {
                let index = lacking.trailing_zeros() as usize;
                visit(index.checked_sub(1).map_or(previous, |before| run[before]), run[index]);
                lacking &= lacking - 1;
            }
            previous = run[run.len() - 1];
        }
    }

    /// The cities of a piece, forwards, before and after it wraps.
    #[inline]
    pub fn cities(&self, piece: Piece) -> [&'a [City]; 2] {
        let (start, len) = (piece.start as usize, piece.len as usize);
        let head = len.min(self.order.len() - start);
        [&self.order[start..start + head], &self.order[..len - head]]
    }
}

/// Fills in the positions of a ring whose order is written.
pub(super) fn index(cells: &mut [u32]) {
    let (order, positions) = cells.split_at_mut(cells.len() / 2);
    (0..).zip(order).for_each(|(position, city)| positions[*city as usize] = position);
}

/// Makes the tour that travels `pieces` in turn, and returns the number of cities that moved. The
/// longest piece stays where it is.
pub(super) fn rearrange(cells: &mut [u32], pieces: &[Piece], scratch: &mut [City]) -> usize {
    let ring = Ring::new(cells);
    let longest = (0..pieces.len()).max_by_key(|&index| pieces[index].len).unwrap_or(0);
    let anchor = pieces[longest];
    let mut moved = 0;
    for &piece in pieces[longest + 1..].iter().chain(&pieces[..longest]) {
        let copy = &mut scratch[moved..moved + piece.len as usize];
        let [head, tail] = ring.cities(piece);
        copy[..head.len()].copy_from_slice(head);
        copy[head.len()..].copy_from_slice(tail);
        if piece.backwards != 0 {
            copy.reverse();
        }
        moved += copy.len();
    }
    if anchor.backwards != 0 {
        scratch[..moved].reverse();
    }
    let start = ring.wrap(anchor.start + anchor.len) as usize;
    let (order, positions) = cells.split_at_mut(cells.len() / 2);
    let (head, tail) = scratch[..moved].split_at(moved.min(order.len() - start));
    for (start, cities) in [(start, head), (0, tail)] {
        order[start..start + cities.len()].copy_from_slice(cities);
        (start as u32..).zip(cities).for_each(|(position, &city)| positions[city as usize] = position);
    }
    moved
}
