//! Solves for maps that are linear over bits.

use super::formula::{Chain, Formula, MOST_TERMS};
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
    if by < 0 { (value as u32 >> -by) as i32 } else { value << by }
}

fn shift(by: i32) -> Chain {
    Chain::EMPTY.then(direction(by), by.abs())
}

/// Shortest first.
fn shifts() -> impl Iterator<Item = i32> + Clone {
    (1..64).map(|at| if at % 2 == 0 { -at / 2 } else { at / 2 })
}

/// For each of the [`shifts`], the bit of `value` that it moves to `bit`.
fn shifted_into(value: u32, bit: u32) -> u64 {
    let spread = |bits: u32| {
        let masks =
            [0xFFFF_0000_FFFF, 0xFF_00FF_00FF_00FF, 0x0F0F_0F0F_0F0F_0F0F, u64::MAX / 5, u64::MAX / 3];
        masks.iter().enumerate().fold(u64::from(bits), |bits, (at, mask)| (bits | bits << (16 >> at)) & mask)
    };
    spread((value << (31 - bit)).reverse_bits()) | spread(value >> bit >> 1) << 1
}

/// Fields of the columns moved to other places: `(x << 4) & 0xF0 | y >>> 4`.
pub(super) fn move_bits(store: &Store<'_>, ids: &[Id], wanted: &[i32], meter: &mut Meter) -> Option<Formula> {
    let cells = |id: Id| store.column(id).iter().zip(wanted).take(MOST_CELLS);
    let mut missing = wanted.iter().fold(0, |bits, value| bits | value);
    let (mut fields, mut taken) = (heapless::Vec::<(Id, i32, i32), MOST_TERMS>::new(), 0);
    while missing != 0 {
        meter.spend(600 * ids.len() as u64);
        let (mut best, mut most) = (None, 0);
        for &id in ids {
            // Three cells rule out most shifts.
            let mut first = [(0, 0); 3];
            first.iter_mut().zip(cells(id)).for_each(|(first, (&from, &to))| *first = (from, to));
            for by in shifts() {
                let same = |bits: i32, (from, to): (i32, i32)| bits & !(shifted(from, by) ^ to);
                if first.into_iter().fold(missing, same) == 0 {
                    continue;
                }
                let same = cells(id).fold(!taken, |bits, (&from, &to)| same(bits, (from, to)));
                let field = if same & missing == 0 { 0 } else { widest_field(same, missing) };
                if (field & missing).count_ones() > most {
                    (best, most) = (Some((id, by, field)), (field & missing).count_ones());
                }
            }
        }
        let (id, by, field) = best?;
        match fields.iter_mut().find(|known| (known.0, known.1) == (id, by)) {
            Some(known) => known.2 |= field,
            None => fields.push((id, by, field)).ok()?,
        }
        (missing, taken) = (missing & !field, taken | field);
    }
    let mut formula = Formula::new(Op::Or);
    formula.terms.extend(fields.into_iter().map(|(id, by, field)| {
        let needs_mask = cells(id).any(|(&from, _)| shifted(from, by) & !field != 0);
        (id, shift(by).then(Op::And, if needs_mask { field } else { -1 }))
    }));
    Some(formula)
}

/// The run of `same` bits that holds the most `missing` ones. Bits beside a field often agree by
/// chance, so where the run holds whole bytes, only they are taken.
fn widest_field(mut same: i32, missing: i32) -> i32 {
    let mut widest = 0i32;
    while same != 0 {
        let run = same & !same.wrapping_add(same & same.wrapping_neg());
        let bytes =
            (0..4).map(|byte| 0xFF << (8 * byte)).filter(|&byte| run & byte == byte && missing & byte != 0);
        let (whole, needed) = (bytes.fold(0, |all, byte| all | byte), run & missing);
        let span = || (u32::MAX >> needed.leading_zeros()) as i32 & (-1 << needed.trailing_zeros());
        let field = if whole == 0 && needed != 0 { span() } else { whole };
        if (field & missing).count_ones() > (widest & missing).count_ones() {
            widest = field;
        }
        same &= !run;
    }
    widest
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
            let mut equation = shifted_into((from ^ column[0]) as u32, bit) | (has(to ^ wanted[0]) * RESULT);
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

#[test]
fn shifts_are_interleaved_in_their_order() {
    for (value, bit) in
        [0x1234_5679, -2, i32::MIN + 5].into_iter().flat_map(|value| (0..32).map(move |bit| (value, bit)))
    {
        let plainly =
            shifts().enumerate().map(|(at, by)| u64::from(shifted(value, by) >> bit & 1 == 1) << at);
        assert_eq!(shifted_into(value as u32, bit), plainly.sum());
    }
}
