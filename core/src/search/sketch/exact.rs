//! Solves for constants that the outputs fix exactly, however large they are.

use rand_core::Rng;

use super::evaluator::Evaluator;
use super::filled::Values;
use super::guess::{Guesser, members};
use crate::solve::lift::{Choices, Lift};
use crate::solve::modular::gcd;

/// The most constants that are lifted, or solved over bits, together.
pub(super) const MOST_LIFTED: u32 = 4;
pub(super) const MOST_LINEAR: u32 = 3;
const MOST_LIFTING_RUNS: u32 = 1500;

/// For each leading bit of a change in the results: that change, and the constants' bits that make it.
pub(super) type Basis = [[u128; 2]; u128::BITS as usize];

/// Finds the `chosen` constants a bit at a time, from the lowest, in an order that `order` scrambles.
pub(super) fn lift(
    evaluator: &mut Evaluator<'_, '_>,
    mut values: Values,
    chosen: u32,
    order: u32,
) -> Option<Values> {
    let every_choice = Choices::MAX >> (Choices::BITS - (1 << chosen.count_ones()));
    let mut lift = Lift::default();
    lift.follow(every_choice);
    while !lift.is_over(MOST_LIFTING_RUNS) {
        let mask = lift.mask() as i32;
        for (place, unknown) in (0..).zip(members(chosen)) {
            values[unknown] = (lift.value(place) as i32 ^ order.rotate_right(place) as i32) & mask;
        }
        let agrees = evaluator.always(&values, |example, result| {
            result.len() == example.output.len()
                && result.iter().zip(example.output).all(|(got, wanted)| (got ^ wanted) & mask == 0)
        });
        if agrees && evaluator.fits(&values) {
            return Some(values);
        }
        lift.follow(if agrees && mask != -1 { every_choice } else { 0 });
    }
    None
}

/// The wrong bits of all results, folded into one word by exclusive or.
fn wrong_bits(evaluator: &mut Evaluator<'_, '_>, values: &Values) -> u128 {
    let mut folded = 0u128;
    evaluator.each_cell(values, |cell| {
        // Multiplying by x to the 13th modulo a polynomial keeps the fold linear, and spreads short numbers.
        let carry = folded >> (u128::BITS - 13);
        folded = folded << 13 ^ carry ^ carry << 37 ^ carry << 90;
        folded ^= u128::from((cell.got.unwrap_or(0) ^ cell.wanted) as u32);
    });
    folded
}

/// Whether changes to the `chosen` constants seem to add up in the results, under exclusive or.
pub(super) fn is_linear(
    evaluator: &mut Evaluator<'_, '_>,
    values: &Values,
    chosen: u32,
    guesser: &mut Guesser,
) -> bool {
    let mut corners = [*values; 4];
    for unknown in members(chosen) {
        let [a, b] = [(); 2].map(|()| guesser.random.next_u32() as i32 & guesser.width);
        corners.iter_mut().zip([0, a, b, a ^ b]).for_each(|(corner, change)| corner[unknown] ^= change);
    }
    corners.iter().fold(0, |sum, corner| sum ^ wrong_bits(evaluator, corner)) == 0
}

/// Flips the bits of the `chosen` constants whose effects together cancel every wrong bit.
pub(super) fn flip_bits(
    evaluator: &mut Evaluator<'_, '_>,
    mut values: Values,
    chosen: u32,
    basis: &mut Basis,
) -> Option<Values> {
    basis.fill([0; 2]);
    let reduce = |basis: &Basis, [mut change, mut flips]: [u128; 2]| {
        while let Some(row) = change.checked_ilog2().map(|top| basis[top as usize]).filter(|row| row[0] != 0)
        {
            (change, flips) = (change ^ row[0], flips ^ row[1]);
        }
        [change, flips]
    };
    let wrong = wrong_bits(evaluator, &values);
    // Low bits come first, so that they are the ones used where there is a choice.
    for bit in 0..32 {
        for (place, unknown) in members(chosen).enumerate() {
            let mut probe = values;
            probe[unknown] ^= 1 << bit;
            let row = reduce(basis, [wrong_bits(evaluator, &probe) ^ wrong, 1 << (32 * place + bit)]);
            if let Some(top) = row[0].checked_ilog2() {
                basis[top as usize] = row;
            }
        }
    }
    let [left, flips] = reduce(basis, [wrong, 0]);
    members(chosen)
        .enumerate()
        .for_each(|(place, unknown)| values[unknown] ^= (flips >> (32 * place)) as i32);
    (left == 0 && evaluator.fits(&values)).then_some(values)
}

/// Without its remainder, a result that does not overflow is off by a multiple of the modulus.
pub(super) fn find_modulus(
    evaluator: &mut Evaluator<'_, '_>,
    mut values: Values,
    unknown: usize,
) -> Option<Values> {
    const MOST_CHANCE_FACTOR: i32 = 12;
    values[unknown] = i32::MAX;
    let mut shared = 0;
    evaluator.each_cell(&values, |cell| {
        let divisor = gcd(shared, cell.got.map_or(0, |got| got.abs_diff(cell.wanted)));
        // A divisor that is no larger than a remainder comes from an overflow.
        shared = if divisor > cell.wanted.unsigned_abs() { divisor } else { shared };
    });
    let shared = i32::try_from(shared).ok().filter(|&shared| shared > 1)?;
    (1..=MOST_CHANCE_FACTOR).filter(|factor| shared % factor == 0).find_map(|factor| {
        values[unknown] = shared / factor;
        evaluator.fits(&values).then_some(values)
    })
}
