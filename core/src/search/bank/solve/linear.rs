//! Solves `wanted = A * a + B * b + ... + K` modulo a power of two.

use super::formula::{Chain, Formula, MOST_TERMS};
use crate::lang::Op;
use crate::resume::Meter;
use crate::search::bank::store::{Id, Store};

/// The cells that go into the equations. The formula is checked on all.
const MOST_ROWS: usize = 24;

/// The smallest `x` with `factor * x = product` under `mask`, if there is one.
pub(super) fn quotient(product: i32, factor: i32, mask: i32) -> Option<i32> {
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

/// The last steps of a sum under `mask`. A constant near the modulus is written as a subtraction.
pub(super) fn finish(constant: i32, mask: i32) -> Chain {
    let constant = constant & mask;
    let below = constant | !mask;
    Chain::EMPTY.then(Op::Add, if below > -8 && mask > 15 { below } else { constant }).then(Op::And, mask)
}

/// Earlier nodes are preferred where the cells leave a choice.
pub(super) fn solve(
    store: &Store<'_>,
    ids: &[Id],
    wanted: &[i32],
    mask: i32,
    meter: &mut Meter,
) -> Option<Formula> {
    // Differences from the first cell leave the constant out.
    let count = (wanted.len() - 1).min(MOST_ROWS);
    let terms = ids.len().min(count.saturating_sub(1));
    let mut rows = [[0i32; MOST_TERMS + 1]; MOST_ROWS];
    for (at, row) in rows[..count].iter_mut().enumerate() {
        let cell = 1 + at * (wanted.len() - 1) / count;
        let difference = |column: &[i32]| column[cell].wrapping_sub(column[0]) & mask;
        for (entry, &id) in row.iter_mut().zip(&ids[..terms]) {
            *entry = difference(store.column(id));
        }
        row[MOST_TERMS] = difference(wanted);
    }
    meter.spend(100 + (10 * count * terms) as u64);
    let mut pivots = heapless::Vec::<usize, MOST_TERMS>::new();
    for term in 0..terms {
        // The entry with the fewest factors of two divides all the others.
        let done = pivots.len();
        let best = (done..count).min_by_key(|&row| rows[row][term].trailing_zeros())?;
        if rows[best][term] == 0 {
            continue;
        }
        rows.swap(done, best);
        let pivot = rows[done];
        for row in &mut rows[done + 1..count] {
            let times = quotient(row[term], pivot[term], mask)?;
            for (entry, above) in row.iter_mut().zip(pivot) {
                *entry = entry.wrapping_sub(times.wrapping_mul(above)) & mask;
            }
        }
        pivots.push(term).ok()?;
        if rows[done + 1..count].iter().all(|row| row[MOST_TERMS] == 0) {
            break;
        }
    }
    if rows[pivots.len()..count].iter().any(|row| row[MOST_TERMS] != 0) {
        return None;
    }
    let mut factors = [0i32; MOST_TERMS];
    for (row, &term) in rows.iter().zip(&pivots).rev() {
        let known = row
            .iter()
            .zip(factors)
            .fold(0i32, |sum, (entry, factor)| sum.wrapping_add(entry.wrapping_mul(factor)));
        factors[term] = quotient(row[MOST_TERMS].wrapping_sub(known), row[term], mask)?;
    }
    let (mut formula, mut constant) = (Formula::new(Op::Add), wanted[0]);
    for (&id, factor) in ids.iter().zip(factors).filter(|term| term.1 != 0) {
        formula.terms.push((id, Chain::EMPTY.then(Op::Mul, factor))).ok()?;
        constant = constant.wrapping_sub(factor.wrapping_mul(store.column(id)[0]));
    }
    formula.finish = finish(constant, mask);
    Some(formula)
}
