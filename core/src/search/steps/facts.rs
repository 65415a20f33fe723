//! What a guide sees of a value: general questions about its cells, and about how they resemble a goal's.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::pool::row_range;
use crate::lang::Op;
use crate::search::ranker::FACT_UNIT;
use crate::vector::{self, LANES, Lanes, Mask, Slices, first_lanes, load};

/// The rows that are looked at, each in a lane. Most questions are only about their first sixteen cells.
const ROWS: usize = 12;
/// The length, the sum, the largest and the smallest cell, the first and the last.
const SUMMARIES: usize = 6;
const SHARES: usize = 16;

/// How many facts [`likeness`] and [`profile`] give.
pub(super) const LIKENESS: usize = 4 * SUMMARIES + SHARES;
pub(super) const PROFILE: usize = 8;

/// A number or a sequence in each example.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    /// At least a vector of other cells follows its own.
    pub(super) padded: &'a [i32],
    pub(super) ends: &'a [u32],
    pub(super) is_sequence: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn cells(self) -> &'a [i32] {
        &self.padded[..self.ends.last().map_or(0, |&end| end as usize)]
    }

    fn row(self, row: usize) -> &'a [i32] {
        &self.padded[row_range(self.ends, row)]
    }

    fn count(self) -> usize {
        self.ends.len().min(ROWS)
    }
}

impl PartialEq for Rows<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_sequence == other.is_sequence && self.ends == other.ends && self.cells() == other.cells()
    }
}

/// How often something held, of the times that it could have.
#[derive(Clone, Copy, Default)]
struct Share(i32, i32);

impl Share {
    /// Both are sets of lanes.
    #[inline(always)]
    fn note(&mut self, holds: u64, of: u64) {
        *self = Self(self.0 + (holds & of).count_ones() as i32, self.1 + of.count_ones() as i32);
    }
}

/// Holding every time says far more than holding nearly every time, so it counts double.
#[inline(always)]
fn tell<S: Simd>(simd: S, facts: &mut [i8], shares: &[Share]) {
    for (facts, shares) in facts.chunks_mut(LANES).zip(shares.chunks(LANES)) {
        let [mut held, mut of] = [[0; LANES]; 2];
        for (at, share) in shares.iter().enumerate() {
            (held[at], of[at]) =
                ((i32::from(FACT_UNIT) << u8::from(share.0.abs() == share.1)) * share.0, share.1);
        }
        let parts = vector::apply(Op::Div, load(simd, &held), load(simd, &of)).to_array();
        facts.iter_mut().zip(parts).for_each(|(fact, part)| *fact = part as i8);
    }
}

/// The rows of a value across lanes.
struct Heads<S: Simd> {
    /// The first cells, of which the longest row has `count`, and for each the lanes that have it.
    columns: [[i32; LANES]; LANES],
    count: usize,
    present: [u64; LANES + 1],
    lens: Lanes<S>,
    summaries: [Lanes<S>; SUMMARIES],
}

impl<S: Simd> Heads<S> {
    #[inline(always)]
    fn new(simd: S, rows: Rows<'_>) -> Self {
        let slices = Slices::consecutive(0, 0, &rows.ends[..rows.count()]);
        let (lens, zero) = (load(simd, &slices.lens), Lanes::splat(simd, 0));
        let longest = slices.lens.into_iter().fold(0, i32::max) as usize;
        let (mut columns, mut present) = ([[0; LANES]; LANES], [0; LANES + 1]);
        let (mut sum, mut most, mut least, mut last) = (zero, zero + i32::MIN, zero + i32::MAX, zero);
        // The first block comes last, so that it stays.
        for first in (0..longest).step_by(LANES).rev() {
            columns = slices.columns(simd, rows.padded, first);
            for (at, column) in (first..longest).zip(&columns) {
                let (cells, has) = (load(simd, column), lens.simd_gt(at as i32));
                sum = has.select(sum + cells, sum);
                (most, least) = (has.select(most.max(cells), most), has.select(least.min(cells), least));
                last = lens.simd_eq(at as i32 + 1).select(cells, last);
                present[at - first] = has.to_bitmask();
            }
        }
        let (first, any) = (load(simd, &columns[0]), lens.simd_gt(0));
        let (first, most, least) = (any.select(first, zero), any.select(most, zero), any.select(least, zero));
        let summaries = [if rows.is_sequence { lens } else { first }, sum, most, least, first, last];
        Self { columns, count: longest.min(LANES), present, lens, summaries }
    }

    #[inline(always)]
    fn cells(&self, at: usize) -> Lanes<S> {
        load(self.lens.simd, &self.columns[at])
    }

    #[inline(always)]
    fn last(&self) -> Lanes<S> {
        self.summaries[SUMMARIES - 1]
    }

    /// The lanes with no cell, or only a 0 or a -1.
    #[inline(always)]
    fn blanks(&self) -> u64 {
        (self.lens.simd_lt(2) & (self.last().simd_eq(0) | self.last().simd_eq(-1))).to_bitmask()
    }
}

/// How `value` resembles `goal`. A sequence of tests on `tested` stands for the elements that pass.
pub(super) fn likeness(
    level: Level,
    value: Rows<'_>,
    tested: Option<Rows<'_>>,
    goal: Rows<'_>,
) -> [i8; LIKENESS] {
    let (mut passed, mut ends) = ([0; (ROWS + 1) * LANES], [0; ROWS]);
    let chosen = tested.map_or(value, |tested| passing(tested, value, &mut passed, &mut ends));
    let (mut facts, mut shares) = ([0; LIKENESS], [Share::default(); LIKENESS]);
    dispatch!(level, simd => {
        let (rows, own, wanted) = (first_lanes(simd, value.count()), Heads::new(simd, chosen), Heads::new(simd, goal));
        let (of_summaries, rest) = shares.split_at_mut(4 * SUMMARIES);
        for (at, shares) in of_summaries.as_chunks_mut().0.iter_mut().enumerate() {
            *shares = trends(own.summaries[at], wanted.summaries[at], rows);
        }
        let (as_sets, by_place) = rest.split_at_mut(10);
        note_sets(as_sets, [&own, &wanted], [chosen, goal], rows.to_bitmask());
        let slices = Slices::consecutive(0, 0, &value.ends[..value.count()]);
        let as_long = rows & load(simd, &slices.lens).simd_eq(wanted.lens);
        if as_long.any_true() {
            let mut columns = [own.columns; 2];
            for (columns, of) in columns.iter_mut().zip(tested.map(|tested| [value, tested]).into_iter().flatten()) {
                *columns = slices.columns(simd, of.padded, 0);
            }
            note_places(by_place, &columns, &wanted, as_long.to_bitmask());
        }
        tell(simd, &mut facts, &shares);
    });
    facts
}

/// The first sixteen elements in each row of `tested` that pass their `tests`.
fn passing<'a>(tested: Rows<'_>, tests: Rows<'_>, cells: &'a mut [i32], ends: &'a mut [u32]) -> Rows<'a> {
    let (mut count, ends) = (0, &mut ends[..tests.count()]);
    for (row, end) in ends.iter_mut().enumerate() {
        let limit = count + LANES;
        for (&element, &test) in tested.row(row).iter().zip(tests.row(row)) {
            cells[count] = element;
            count += usize::from((test != 0) & (count < limit));
        }
        *end = count as u32;
    }
    Rows { padded: cells, ends, is_sequence: tests.is_sequence }
}

#[inline(always)]
fn note_sets<S: Simd>(shares: &mut [Share], [own, wanted]: [&Heads<S>; 2], whole: [Rows<'_>; 2], rows: u64) {
    let [holds, held, longer, around, within, starts, ends, blanks, one_blank, smaller] = shares else {
        return;
    };
    longer.note(!own.lens.simd_lt(wanted.lens).to_bitmask(), rows);
    blanks.note(own.blanks() & wanted.blanks(), rows);
    one_blank.note(own.blanks() ^ wanted.blanks(), rows);
    let is_larger = own.last().unsigned_abs().simd_gt(wanted.last().unsigned_abs()).to_bitmask();
    smaller.note(!own.present[0] | wanted.present[0] & !is_larger, rows);

    ends.1 = own.lens.min(wanted.lens).reduce_sum();
    let mut end_alike = own.last().simd_eq(wanted.last()).to_bitmask() & rows;
    while end_alike != 0 {
        let [own, wanted] = whole.map(|rows| rows.row(end_alike.trailing_zeros() as usize).iter().rev());
        ends.0 += own.zip(wanted).take_while(|(a, b)| a == b).count() as i32;
        end_alike &= end_alike - 1;
    }
    let mut start_alike = rows;
    for at in 0..own.count.min(wanted.count) {
        start_alike &= own.cells(at).simd_eq(wanted.cells(at)).to_bitmask();
        starts.note(start_alike, own.present[at] & wanted.present[at]);
    }

    // For each wanted cell, the lanes whose own cells so far hold it; that hold the wanted ones up to it in order;
    // and whose own cells so far are all found in order by there. A cell that a row lacks is found anywhere.
    let (mut found, mut covered, mut contained) = ([0; LANES], [0; LANES + 1], [rows; LANES + 1]);
    covered[0] = rows;
    for at in 0..own.count {
        let (mut anywhere, absent) = (0, !own.present[at]);
        let (mut was_covered, mut was_contained, mut is_contained) = (covered[0], contained[0], 0);
        contained[0] &= absent;
        for place in 0..wanted.count {
            let equal = own.cells(at).simd_eq(wanted.cells(place)).to_bitmask()
                & own.present[at]
                & wanted.present[place];
            (anywhere, found[place]) = (anywhere | equal, found[place] | equal);
            let is_covered = covered[place + 1] | was_covered & equal;
            was_covered = core::mem::replace(&mut covered[place + 1], is_covered);
            is_contained |= was_contained & equal;
            was_contained = contained[place + 1];
            contained[place + 1] = is_contained | was_contained & absent;
        }
        held.note(anywhere, own.present[at]);
    }
    let mut is_around = !wanted.present[0];
    for place in 0..wanted.count {
        holds.note(found[place], wanted.present[place]);
        is_around |= covered[place + 1] & !wanted.present[place + 1];
    }
    around.note(is_around, rows);
    within.note(contained[wanted.count], rows);
}

/// `columns` are the value's own, and those of the elements that it tests. `rows` are as long as the goal's.
#[inline(always)]
fn note_places<S: Simd>(
    shares: &mut [Share],
    columns: &[[[i32; LANES]; LANES]; 2],
    wanted: &Heads<S>,
    rows: u64,
) {
    let ([equal, zeros, marks, follows, parallel, decides], [own, source]) = (shares, columns) else {
        return;
    };
    let simd = wanted.lens.simd;
    for at in 0..wanted.count {
        let (cell, goal, rows) = (load(simd, &own[at]), wanted.cells(at), rows & wanted.present[at]);
        let is_zero = cell.simd_eq(0).to_bitmask();
        equal.note(cell.simd_eq(goal).to_bitmask(), rows);
        zeros.note(is_zero ^ goal.simd_ne(0).to_bitmask(), rows);
        marks.note(is_zero ^ goal.simd_eq(load(simd, &source[at])).to_bitmask(), rows);
        let Some(before) = at.checked_sub(1) else { continue };
        let (last_cell, last_goal) = (load(simd, &own[before]), wanted.cells(before));
        let rises = cell.simd_gt(last_cell).to_bitmask() ^ goal.simd_gt(last_goal).to_bitmask();
        let falls = cell.simd_lt(last_cell).to_bitmask() ^ goal.simd_lt(last_goal).to_bitmask();
        follows.note(!(rises | falls), rows);
        parallel.note((cell - last_cell).simd_eq(goal - last_goal).to_bitmask(), rows);
        let (mut has_twin, mut twins_goal) = (Mask::splat(simd, false), goal);
        for (earlier, column) in own[..at].iter().enumerate() {
            let is_twin = load(simd, column).simd_eq(cell);
            (has_twin, twins_goal) = (has_twin | is_twin, is_twin.select(wanted.cells(earlier), twins_goal));
        }
        decides.note(twins_goal.simd_eq(goal).to_bitmask(), rows & has_twin.to_bitmask());
    }
}

/// Whether a summary equals the goal's, divides it, rises with it, and is the same where that differs.
#[inline(always)]
fn trends<S: Simd>(cells: Lanes<S>, goals: Lanes<S>, rows: Mask<S>) -> [Share; 4] {
    let [mut equal, mut divides] = [Share::default(); 2];
    equal.note(cells.simd_eq(goals).to_bitmask(), rows.to_bitmask());
    let may_divide = rows & cells.unsigned_abs().simd_gt(1) & goals.simd_ne(0);
    divides.note(vector::apply(Op::Rem, goals, cells).simd_eq(0).to_bitmask(), may_divide.to_bitmask());
    // Each pair of rows with different goals is seen once: in the lane of the higher, as no idle lane is lower.
    let zero = Lanes::splat(cells.simd, 0);
    let (own, wanted) = (cells.to_array(), rows.select(goals, zero + i32::MAX).to_array());
    let (mut pairs, mut rising, mut tied) = (zero, zero, zero);
    for row in 0..ROWS {
        let higher = rows & goals.simd_gt(wanted[row]);
        pairs = higher.select(pairs + 1, pairs);
        rising = (higher & cells.simd_gt(own[row])).select(rising + 1, rising);
        tied = (higher & cells.simd_eq(own[row])).select(tied + 1, tied);
    }
    let (pairs, rising, tied) = (pairs.reduce_sum(), rising.reduce_sum(), tied.reduce_sum());
    [equal, divides, Share(2 * rising + tied - pairs, pairs), Share(tied, pairs)]
}

#[inline(always)]
fn magnitude(cell: i32) -> i32 {
    (u32::BITS - cell.unsigned_abs().leading_zeros()) as i32
}

/// What `value` is like, and how much it differs from the `argument` that it was made from.
pub(super) fn profile(level: Level, value: Rows<'_>, argument: Rows<'_>) -> [i8; PROFILE] {
    let (mut facts, mut shares) = ([0; PROFILE], [Share::default(); PROFILE]);
    let is_same = |a: &[i32], b: &[i32]| a.first() == b.first() && a == b;
    dispatch!(level, simd => {
        let [length, empty, negative, zero, size, unchanged, as_long, repeated] = &mut shares;
        let mut sizes = Lanes::splat(simd, 0);
        for row in 0..value.count() {
            let (own, given) = (value.row(row), argument.row(row));
            *length = Share(length.0 + magnitude(own.len() as i32), length.1 + 13);
            empty.note(own.is_empty().into(), 1);
            unchanged.note(is_same(own, given).into(), 1);
            as_long.note((own.len() == given.len()).into(), 1);
            repeated.note((row > 0 && is_same(own, value.row(row - 1))).into(), 1);
            let cells = load(simd, &value.padded[row_range(value.ends, row).start..]);
            let head = first_lanes(simd, own.len().min(LANES));
            negative.note(cells.simd_lt(0).to_bitmask(), head.to_bitmask());
            zero.note(cells.simd_eq(0).to_bitmask(), head.to_bitmask());
            let magnitudes = Lanes::from_fn(simd, #[inline(always)] |lane| magnitude(cells[lane]));
            sizes = head.select(sizes + magnitudes, sizes);
        }
        // Lengths and sizes seldom come near their limits.
        (length.0, *size) = (3 * length.0, Share(3 * sizes.reduce_sum(), 33 * zero.1));
        tell(simd, &mut facts, &shares);
    });
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDS: [u32; 3] = [3, 5, 9];

    fn padded(cells: &[i32]) -> Vec<i32> {
        [cells, &[5; LANES]].concat()
    }

    fn sequences(padded: &[i32]) -> Rows<'_> {
        Rows { padded, ends: &ENDS, is_sequence: true }
    }

    #[test]
    fn a_test_stands_for_the_elements_that_pass() {
        let (elements, sums) = (padded(&[4, -2, 7, -1, 3, 5, -8, 6, 9]), padded(&[11, 3, 20]));
        let sums = Rows { padded: &sums, ends: &[1, 2, 3], is_sequence: false };
        let equals_sum = |tests| {
            likeness(Level::baseline(), sequences(&padded(tests)), Some(sequences(&elements)), sums)[4]
        };
        assert_eq!(equals_sum(&[1, 0, 1, 0, 1, 1, 0, 1, 1]), 2 * FACT_UNIT);
        assert_eq!(equals_sum(&[1, 0, 1, 1, 0, 0, 1, 0, 0]), FACT_UNIT / 3);
    }

    #[test]
    fn order_matters_to_whether_one_row_is_within_another() {
        let (whole, parts) = (padded(&[1, 2, 3, 4, 4, 5, 6, 7, 8]), padded(&[1, 3, 7, 5]));
        let parts = Rows { padded: &parts, ends: &[2, 2, 4], is_sequence: true };
        let sets =
            |value, goal| likeness(Level::baseline(), value, None, goal)[4 * SUMMARIES..][..5].to_vec();
        let (always, two_thirds) = (2 * FACT_UNIT, 2 * FACT_UNIT / 3);
        assert_eq!(sets(sequences(&whole), parts), [always, 14, always, two_thirds, 0]);
        assert_eq!(sets(parts, sequences(&whole)), [14, always, 0, 0, two_thirds]);
    }

    #[test]
    fn extreme_cells_give_bounded_facts() {
        let extreme = padded(&[i32::MIN, -1, i32::MAX, 0, i32::MIN, -1, -1, i32::MAX, i32::MIN]);
        let (level, extreme) = (Level::baseline(), sequences(&extreme));
        let mut facts =
            likeness(level, extreme, None, extreme).into_iter().chain(profile(level, extreme, extreme));
        assert!(facts.all(|fact| (-2 * FACT_UNIT..=3 * FACT_UNIT).contains(&fact)));
    }
}
