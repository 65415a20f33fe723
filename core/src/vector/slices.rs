//! Turns sixteen slices into vectors that each hold one index of them all, and back.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::LANES;

/// A slice of some cells for each lane. At least a vector of other cells must follow each.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slices {
    pub(crate) starts: [u32; LANES],
    pub(crate) lens: [i32; LANES],
}

impl Slices {
    /// Slices that follow each other from `start` to each of `ends`, all counted from `origin`.
    #[inline(always)]
    pub(crate) fn consecutive(origin: u32, mut start: u32, ends: &[u32]) -> Self {
        let mut slices = Self::default();
        for ((first, len), &end) in slices.starts.iter_mut().zip(&mut slices.lens).zip(ends) {
            (*first, *len, start) = (origin + start, (end - start) as i32, end);
        }
        slices
    }

    /// The sixteen indices from `first` on. Past the end of its slice, a lane holds anything.
    #[inline(always)]
    pub(crate) fn columns<S: Simd>(&self, simd: S, cells: &[i32], first: usize) -> [[i32; LANES]; LANES] {
        let mut square = [i32x16::splat(simd, 0); LANES];
        for ((vector, &start), &len) in square.iter_mut().zip(&self.starts).zip(&self.lens) {
            *vector = i32x16::from_slice(simd, &cells[start as usize + first.min(len as usize)..][..LANES]);
        }
        let mut columns = [[0; LANES]; LANES];
        for (column, vector) in columns.iter_mut().zip(&transposed(square)) {
            vector.store_slice(column);
        }
        columns
    }
}

/// Four perfect shuffles turn rows into columns.
#[inline(always)]
pub(crate) fn transposed<S: Simd>(square: [i32x16<S>; LANES]) -> [i32x16<S>; LANES] {
    shuffled(shuffled(shuffled(shuffled(square))))
}

#[inline(always)]
fn shuffled<S: Simd>(before: [i32x16<S>; LANES]) -> [i32x16<S>; LANES] {
    let mut after = before;
    for at in 0..LANES / 2 {
        (after[2 * at], after[2 * at + 1]) = before[at].interleave(before[at + LANES / 2]);
    }
    after
}
