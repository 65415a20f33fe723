//! Equations over integers, and modulo a power of two.

use crate::resume::{Meter, Work};

/// The cells that go into the equations.
const MOST_ROWS: usize = 24;

#[inline]
pub(crate) fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The least number that gives `quotient` under a positive `divisor`, and how many after it do too. A division
/// either `truncates` or rounds down.
pub(crate) fn dividends(truncates: bool, quotient: i32, divisor: i32) -> Option<(i32, i32)> {
    let below = if truncates && quotient <= 0 { divisor - 1 } else { 0 };
    let above = if truncates && quotient < 0 { 0 } else { divisor - 1 };
    Some((quotient.checked_mul(divisor)?.saturating_sub(below), below.checked_add(above)?))
}

/// The smallest `x` with `factor * x = product` under `mask`, if there is one.
pub(crate) fn quotient(product: i32, factor: i32, mask: i32) -> Option<i32> {
    let (product, factor) = ((product & mask) as u32, (factor & mask) as u32);
    let twos = factor.trailing_zeros();
    if factor == 0 || product.trailing_zeros() < twos {
        return None;
    }
    // Each of Newton's steps doubles the right bits of an odd number's inverse.
    let odd = factor >> twos;
    let inverse =
        (0..4).fold(odd, |inverse, _| inverse.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(inverse))));
    let spare = twos + mask.leading_zeros();
    Some(((product >> twos).wrapping_mul(inverse) << spare) as i32 >> spare)
}

/// A weight for each of up to `TERMS` columns, and a constant, whose sum is `wanted` under `mask` in an even sample
/// of the cells. Earlier columns are preferred where the cells leave a choice.
pub(crate) fn weights<const TERMS: usize>(
    columns: &[&[i32]],
    wanted: &[i32],
    mask: i32,
    meter: &mut Meter,
) -> Option<([i32; TERMS], i32)> {
    // Differences from the first cell leave the constant out.
    let count = (wanted.len() - 1).min(MOST_ROWS);
    let terms = columns.len().min(count.saturating_sub(1));
    let mut rows = [([0i32; TERMS], 0i32); MOST_ROWS];
    for (at, (row, sum)) in rows[..count].iter_mut().enumerate() {
        let cell = 1 + at * (wanted.len() - 1) / count;
        let difference = |column: &[i32]| column[cell].wrapping_sub(column[0]) & mask;
        for (entry, column) in row.iter_mut().zip(&columns[..terms]) {
            *entry = difference(column);
        }
        *sum = difference(wanted);
    }
    meter.spend(100 + (10 * count * terms) as Work);
    let mut pivots = heapless::Vec::<usize, TERMS>::new();
    for term in 0..terms {
        // The entry with the fewest factors of two divides all the others.
        let done = pivots.len();
        let best = (done..count).min_by_key(|&row| rows[row].0[term].trailing_zeros())?;
        if rows[best].0[term] == 0 {
            continue;
        }
        rows.swap(done, best);
        let (pivot, pivot_sum) = rows[done];
        for (row, sum) in &mut rows[done + 1..count] {
            let times = quotient(row[term], pivot[term], mask)?;
            for (entry, above) in row.iter_mut().zip(pivot) {
                *entry = entry.wrapping_sub(times.wrapping_mul(above)) & mask;
            }
            *sum = sum.wrapping_sub(times.wrapping_mul(pivot_sum)) & mask;
        }
        pivots.push(term).ok()?;
        if rows[done + 1..count].iter().all(|row| row.1 == 0) {
            break;
        }
    }
    if rows[pivots.len()..count].iter().any(|row| row.1 != 0) {
        return None;
    }
    let less = |sum: i32, (value, weight): (i32, i32)| sum.wrapping_sub(value.wrapping_mul(weight));
    let mut weights = [0i32; TERMS];
    for (&(row, sum), &term) in rows.iter().zip(&pivots).rev() {
        weights[term] = quotient(row.into_iter().zip(weights).fold(sum, less), row[term], mask)?;
    }
    Some((weights, columns.iter().map(|column| column[0]).zip(weights).fold(wanted[0], less)))
}

#[test]
fn weights_are_found_through_overflow() {
    let xs = [7, -3, 1 << 30, 123_456_789, 40, -99];
    let ys = [2, 11, 5, -987_654_321, 41, 0];
    let sum = |at: usize| {
        i32::wrapping_mul(xs[at], 6).wrapping_sub(i32::wrapping_mul(ys[at], 1001)).wrapping_add(9)
    };
    let wanted: [i32; 6] = core::array::from_fn(sum);
    assert_eq!(weights::<2>(&[&xs, &ys], &wanted, -1, &mut Meter::default()), Some(([6, -1001], 9)));
    assert_eq!(weights::<2>(&[&xs], &wanted, -1, &mut Meter::default()), None);
}
