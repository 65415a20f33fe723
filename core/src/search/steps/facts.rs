//! What a guide sees of a value: general questions about its cells, and about how they resemble a goal's.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::pool::row_range;
use crate::search::ranker::FACT_UNIT;
use crate::task::is_subsequence;
use crate::vector::{LANES, first_lanes, load};

/// The rows that are looked at, and the cells of each.
const ROWS: usize = 12;
const CELLS: usize = 16;
/// The length, the sum, the largest and the smallest cell, the first and the last.
const SUMMARIES: usize = 6;
const SHARES: usize = 16;

/// How many facts [`likeness`] and [`profile`] give.
pub(super) const LIKENESS: usize = 4 * SUMMARIES + SHARES;
pub(super) const PROFILE: usize = 8;

/// A number or a sequence in each example.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) cells: &'a [i32],
    pub(super) ends: &'a [u32],
    pub(super) is_sequence: bool,
}

impl<'a> Rows<'a> {
    fn row(self, row: usize) -> &'a [i32] {
        &self.cells[row_range(self.ends, row)]
    }

    fn count(self) -> usize {
        self.ends.len().min(ROWS)
    }
}

/// How often something held, of the times that it could have.
#[derive(Clone, Copy, Default)]
struct Share(i32, i32);

impl Share {
    fn add(&mut self, held: usize, of: usize) {
        (self.0, self.1) = (self.0 + held as i32, self.1 + of as i32);
    }

    fn note(&mut self, holds: bool) {
        self.add(holds.into(), 1);
    }

    /// Holding every time says far more than holding nearly every time, so it counts double.
    fn fact(self) -> i8 {
        let unit = i32::from(FACT_UNIT) << u8::from(self.0.abs() == self.1);
        (unit * self.0).checked_div(self.1).unwrap_or(0) as i8
    }
}

fn head(row: &[i32]) -> &[i32] {
    &row[..row.len().min(CELLS)]
}

fn summaries(row: &[i32], is_sequence: bool) -> [i32; SUMMARIES] {
    let (Some(&first), Some(&last)) = (row.first(), row.last()) else { return [0; SUMMARIES] };
    let add =
        |[sum, most, least]: [i32; 3], &cell: &i32| [sum.wrapping_add(cell), most.max(cell), least.min(cell)];
    let [sum, most, least] = row.iter().fold([0, first, first], add);
    [if is_sequence { row.len() as i32 } else { first }, sum, most, least, first, last]
}

fn members(cells: &[i32], of: &[i32]) -> usize {
    cells.iter().filter(|&cell| of.iter().fold(false, |found, other| found | (other == cell))).count()
}

fn magnitude(cell: i32) -> usize {
    (u32::BITS - cell.unsigned_abs().leading_zeros()) as usize
}

/// How `value` resembles `goal`. A sequence of tests on `tested` stands for the elements that pass.
pub(super) fn likeness(
    level: Level,
    value: Rows<'_>,
    tested: Option<Rows<'_>>,
    goal: Rows<'_>,
) -> [i8; LIKENESS] {
    let mut columns = [[[0; LANES]; 2]; SUMMARIES];
    let mut shares = [Share::default(); SHARES];
    let mut passed = [0; CELLS];
    for row in 0..value.count() {
        let (own, wanted, source) = (value.row(row), goal.row(row), tested.map(|tested| tested.row(row)));
        let chosen = source.map_or(own, |source| {
            let kept = source.iter().zip(own).filter(|pair| *pair.1 != 0);
            let count = passed.iter_mut().zip(kept).map(|(slot, pair)| *slot = *pair.0).count();
            &passed[..count]
        });
        let both = [summaries(chosen, value.is_sequence), summaries(wanted, goal.is_sequence)];
        for (at, column) in columns.iter_mut().enumerate() {
            (column[0][row], column[1][row]) = (both[0][at], both[1][at]);
        }
        let (as_sets, by_place) = shares.split_at_mut(10);
        note_sets(as_sets, chosen, wanted);
        if own.len() == wanted.len() {
            note_places(by_place, head(own), wanted, source.unwrap_or(own));
        }
    }
    let mut facts = [0; LIKENESS];
    let (of_columns, of_shares) = facts.split_at_mut(4 * SUMMARIES);
    dispatch!(level, simd => {
        for (facts, [own, wanted]) in of_columns.chunks_mut(4).zip(&columns) {
            tell(facts, &trends(simd, own, wanted, value.count()));
        }
    });
    tell(of_shares, &shares);
    facts
}

fn tell(facts: &mut [i8], shares: &[Share]) {
    facts.iter_mut().zip(shares).for_each(|(fact, share)| *fact = share.fact());
}

fn note_sets(shares: &mut [Share], own: &[i32], wanted: &[i32]) {
    let [holds, held, longer, around, within, starts, ends, blanks, one_blank, smaller] = shares else {
        return;
    };
    let is_blank = |row: &[i32]| matches!(row, [] | [0] | [-1]);
    longer.note(own.len() >= wanted.len());
    blanks.note(is_blank(own) && is_blank(wanted));
    one_blank.note(is_blank(own) != is_blank(wanted));
    smaller.note(own.last().map(|cell| cell.unsigned_abs()) <= wanted.last().map(|cell| cell.unsigned_abs()));
    ends.add(
        own.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count(),
        own.len().min(wanted.len()),
    );
    let (own, wanted) = (head(own), head(wanted));
    starts.add(own.iter().zip(wanted).take_while(|(a, b)| a == b).count(), own.len().min(wanted.len()));
    holds.add(members(wanted, own), wanted.len());
    held.add(members(own, wanted), own.len());
    around.note(is_subsequence(wanted, own.iter()));
    within.note(is_subsequence(own, wanted.iter()));
}

fn note_places(shares: &mut [Share], own: &[i32], wanted: &[i32], source: &[i32]) {
    let [equal, zeros, marks, follows, parallel, decides] = shares else { return };
    for (at, (&cell, &goal)) in own.iter().zip(wanted).enumerate() {
        equal.note(cell == goal);
        zeros.note((cell == 0) == (goal == 0));
        marks.note((cell != 0) == (goal == source[at]));
        let Some(before) = at.checked_sub(1) else { continue };
        follows.note(cell.cmp(&own[before]) == goal.cmp(&wanted[before]));
        parallel.note(cell.wrapping_sub(own[before]) == goal.wrapping_sub(wanted[before]));
        if let Some(twin) = own[..at].iter().rposition(|&other| other == cell) {
            decides.note(wanted[twin] == goal);
        }
    }
}

/// Whether a summary equals the goal's, divides it, rises with it, and is the same where that differs.
#[inline(always)]
fn trends<S: Simd>(simd: S, own: &[i32; LANES], wanted: &[i32; LANES], rows: usize) -> [Share; 4] {
    let ([mut equal, mut divides], [mut pairs, mut rising, mut tied]) = ([Share::default(); 2], [0; 3]);
    let (cells, goals) = (load(simd, own), load(simd, wanted));
    for (&cell, &goal) in own.iter().zip(wanted).take(rows) {
        equal.note(cell == goal);
        if cell.unsigned_abs() > 1 && goal != 0 {
            divides.note(goal % cell == 0);
        }
        // Each pair of rows with different goals is seen once.
        let lower = first_lanes(simd, rows) & goals.simd_lt(goal);
        pairs += lower.to_bitmask().count_ones() as i32;
        rising += (lower & cells.simd_lt(cell)).to_bitmask().count_ones() as i32;
        tied += (lower & cells.simd_eq(cell)).to_bitmask().count_ones() as i32;
    }
    [equal, divides, Share(2 * rising + tied - pairs, pairs), Share(tied, pairs)]
}

/// What `value` is like, and how much it differs from the `argument` that it was made from.
pub(super) fn profile(value: Rows<'_>, argument: Rows<'_>) -> [i8; PROFILE] {
    let mut shares = [Share::default(); PROFILE];
    let [length, empty, negative, zero, size, unchanged, as_long, repeated] = &mut shares;
    for row in 0..value.count() {
        let (own, given) = (value.row(row), argument.row(row));
        length.add(magnitude(own.len() as i32), 13);
        empty.note(own.is_empty());
        unchanged.note(own == given);
        as_long.note(own.len() == given.len());
        repeated.note(row > 0 && own == value.row(row - 1));
        let own = head(own);
        negative.add(own.iter().filter(|&&cell| cell < 0).count(), own.len());
        zero.add(own.iter().filter(|&&cell| cell == 0).count(), own.len());
        size.add(own.iter().map(|&cell| magnitude(cell)).sum(), 33 * own.len());
    }
    // Lengths and sizes seldom come near their limits.
    (length.0, size.0) = (3 * length.0, 3 * size.0);
    shares.map(Share::fact)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDS: [u32; 3] = [3, 5, 9];

    fn sequences(cells: &[i32]) -> Rows<'_> {
        Rows { cells, ends: &ENDS, is_sequence: true }
    }

    #[test]
    fn a_test_stands_for_the_elements_that_pass() {
        let elements = sequences(&[4, -2, 7, -1, 3, 5, -8, 6, 9]);
        let sums = Rows { cells: &[11, 3, 20], ends: &[1, 2, 3], is_sequence: false };
        let equals_sum = |tests| likeness(Level::baseline(), sequences(tests), Some(elements), sums)[4];
        assert_eq!(equals_sum(&[1, 0, 1, 0, 1, 1, 0, 1, 1]), 2 * FACT_UNIT);
        assert_eq!(equals_sum(&[1, 0, 1, 1, 0, 0, 1, 0, 0]), FACT_UNIT / 3);
    }

    #[test]
    fn extreme_cells_give_bounded_facts() {
        let extreme = sequences(&[i32::MIN, -1, i32::MAX, 0, i32::MIN, -1, -1, i32::MAX, i32::MIN]);
        let facts =
            likeness(Level::baseline(), extreme, None, extreme).into_iter().chain(profile(extreme, extreme));
        assert!(facts.into_iter().all(|fact| (-2 * FACT_UNIT..=3 * FACT_UNIT).contains(&fact)));
    }
}
