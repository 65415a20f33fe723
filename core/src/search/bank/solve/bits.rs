//! Solves for maps that are linear over bits.

use super::formula::{Chain, Formula};
use crate::lang::Op;
use crate::resume::Meter;
use crate::search::bank::store::{Id, Store};

/// The cells that the solvers look at. The formula is checked on all.
const MOST_CELLS: usize = 32;

/// Left for positive `by`, logically right for negative.
fn direction(by: i32) -> Op {
    if by < 0 { Op::Ushr } else { Op::Shl }
}

fn shifted(value: i32, by: i32) -> i32 {
    direction(by).apply(value, by.abs())
}

fn shift(by: i32) -> Chain {
    Chain::EMPTY.then(direction(by), by.abs())
}

/// Shortest first.
fn shifts() -> impl Iterator<Item = i32> + Clone {
    (1..64).map(|at| if at % 2 == 0 { -at / 2 } else { at / 2 })
}

/// Fields of the columns moved to other places: `(x << 4) & 0xF0 | y >>> 4`.
pub(super) fn move_bits(store: &Store<'_>, ids: &[Id], wanted: &[i32], meter: &mut Meter) -> Option<Formula> {
    let cells = |id: Id| store.column(id).iter().zip(wanted).take(MOST_CELLS);
    let mut missing = wanted.iter().fold(0, |bits, value| bits | value);
    let mut formula = Formula::new(Op::Or);
    while missing != 0 {
        let moves = ids.iter().flat_map(|&id| shifts().map(move |by| (id, by))).map(|(id, by)| {
            let same = cells(id).try_fold(-1, |same, (&from, &to)| {
                Some(same & !(shifted(from, by) ^ to)).filter(|same| same & missing != 0)
            });
            (id, by, same.unwrap_or(0))
        });
        meter.spend(600 * ids.len() as u64);
        let (id, by, same) = moves.min_by_key(|&(.., same)| (same & missing).count_zeros())?;
        let mut field = same & missing;
        if field == 0 {
            return None;
        }
        // Bits that happen to be 0 in every example still belong to a field around them.
        let span = (u32::MAX >> field.leading_zeros()) as i32 & (-1 << field.trailing_zeros());
        if span & !same == 0 {
            field = span;
        }
        let needs_mask = cells(id).any(|(&from, _)| shifted(from, by) & !field != 0);
        formula.terms.push((id, shift(by).then(Op::And, if needs_mask { field } else { -1 }))).ok()?;
        missing &= !field;
    }
    Some(formula)
}

/// Shifted copies of the column joined by exclusive or, then a constant: `x ^ x << 13 ^ K`.
pub(super) fn xor_shifts(id: Id, column: &[i32], wanted: &[i32], meter: &mut Meter) -> Option<Formula> {
    const RESULT: u64 = 1 << 63;
    let width = 32 - wanted.iter().fold(0, |bits, value| bits | value).leading_zeros();
    let mask = (u32::MAX >> (32 - width.max(1))) as i32;
    // One equation for each bit of each cell's difference from the first, by its lowest unknown.
    let mut equations = [0u64; 64];
    for (&from, &to) in column.iter().zip(wanted).take(MOST_CELLS).skip(1) {
        for bit in 0..width {
            let has = |value: i32| u64::from(value >> bit & 1 == 1);
            let unknowns = shifts().enumerate().map(|(at, by)| has(shifted(from ^ column[0], by)) << at);
            let mut equation = unknowns.sum::<u64>() | (has(to ^ wanted[0]) * RESULT);
            meter.spend(120);
            while equation != 0 && equations[equation.trailing_zeros() as usize] != 0 {
                equation ^= equations[equation.trailing_zeros() as usize];
            }
            match equation {
                0 => {}
                RESULT => return None,
                _ => equations[equation.trailing_zeros() as usize] = equation,
            }
        }
    }
    let used = (0..63)
        .rev()
        .fold(RESULT, |used, at| used | u64::from((equations[at] & used).count_ones() % 2) << at);
    let (mut formula, mut constant) = (Formula::new(Op::Xor), wanted[0]);
    for (_, by) in shifts().enumerate().filter(|(at, _)| used >> at & 1 == 1) {
        formula.terms.push((id, shift(by))).ok()?;
        constant ^= shifted(column[0], by);
    }
    formula.finish = Chain::EMPTY.then(Op::And, mask).then(Op::Xor, constant & mask);
    Some(formula)
}
