//! A matrix of real distances, scaled for a search that counts in whole units.

use super::{City, Error, Length, MAX_COORDINATE, MAX_MATRIX};

/// The length of a leg that has no distance. Any tour of the other legs is no longer.
pub(super) const MISSING: Length = 1 << 45;
/// The fewest units that a city's shortest leg must have on average, or rounding would choose the tour.
const LEAST_UNITS: f64 = 100.0;

/// A full square matrix whose row `a` holds the distances from city `a`. Infinity means that there is
/// no such leg, and the diagonal is ignored.
#[derive(Clone, Copy, Debug)]
pub struct Reals<'a> {
    cells: &'a [f64],
    count: u32,
    scale: f64,
}

impl<'a> Reals<'a> {
    /// Checks the distances between `count` cities.
    pub fn new(count: usize, cells: &'a [f64]) -> Result<Self, Error> {
        if !(1..=MAX_MATRIX).contains(&count) {
            return Err(Error::Count { count, limit: MAX_MATRIX });
        }
        if cells.len() != count * count {
            return Err(Error::Shape);
        }
        let mut longest = (1e-200, 0, 0);
        let (mut shortest_legs, mut rows) = (0.0, 0.0);
        for (from, row) in (0..).zip(cells.chunks(count)) {
            let mut shortest = f64::INFINITY;
            for (to, &cell) in (0..).zip(row).filter(|&(to, &cell)| to != from && cell != f64::INFINITY) {
                if !(0.0..=MAX_COORDINATE).contains(&cell) {
                    return Err(Error::Distance(from, to));
                }
                if cell > longest.0 {
                    longest = (cell, from, to);
                }
                if cell > 0.0 {
                    shortest = shortest.min(cell);
                }
            }
            // A row with nothing but the longest distance is itself the outlier.
            if shortest < longest.0 {
                shortest_legs += shortest;
                rows += 1.0;
            }
        }
        // A power of two, so that scaling loses nothing.
        let scale = libm::scalbn(1.0, libm::ilogb(MISSING as f64 / count as f64 / longest.0));
        if shortest_legs * scale < LEAST_UNITS * rows {
            return Err(Error::Spread(longest.1, longest.2));
        }
        Ok(Self { cells, count: count as u32, scale })
    }

    /// The number of cities.
    #[inline]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// A length divided by this is in the matrix's own units.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    #[inline(always)]
    pub(super) fn exact(&self, from: City, to: City) -> f64 {
        self.cells[from as usize * self.count() + to as usize] * self.scale
    }

    #[inline(always)]
    pub(super) fn distance(&self, from: City, to: City) -> Length {
        ((self.exact(from, to) + 0.5) as Length).clamp(0, MISSING)
    }
}
