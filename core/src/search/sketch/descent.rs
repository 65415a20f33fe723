//! Moves constants toward a fit: together by least squares, or one at a time until one example is right.

use bytemuck::{Pod, Zeroable};

use super::evaluator::{Cell, Evaluator};
use super::filled::{MOST_UNKNOWNS, Values};
use super::guess::{Guesser, members};
use crate::solve::squares::Triangle;

/// The most cells that set the slopes.
const CELLS: usize = 64;

type Column = [f32; CELLS];

/// Room for one least-squares step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Squares {
    slopes: [Column; MOST_UNKNOWNS],
    sums: [f64; MOST_UNKNOWNS * (MOST_UNKNOWNS + 1)],
}

/// How far each of an even sample of cells is too low. One of the wrong length is not a number.
fn shortfalls(evaluator: &mut Evaluator<'_, '_>, values: &Values) -> [f64; CELLS] {
    let cells: usize = evaluator.tests.examples().map(|example| example.output.len().max(1)).sum();
    let (mut column, mut at, stride) = ([f64::NAN; CELLS], 0, cells.div_ceil(CELLS));
    evaluator.each_cell(values, |cell| {
        column[at / stride] = cell.got.map_or(f64::NAN, |got| f64::from(cell.wanted) - f64::from(got));
        at += 1;
    });
    column
}

/// How much each cell grows with one constant. The step must be wide enough to show through rounding.
fn slope(
    evaluator: &mut Evaluator<'_, '_>,
    values: &Values,
    unknown: usize,
    before: &[f64; CELLS],
) -> Column {
    let (mut probe, mut column) = (*values, [0.0; CELLS]);
    let mut step = 1 + values[unknown].unsigned_abs() as i32 / 64;
    for _ in 0..5 {
        probe[unknown] = values[unknown].wrapping_add(step);
        let (after, mut largest) = (shortfalls(evaluator, &probe), 0.0f64);
        for ((slope, before), after) in column.iter_mut().zip(before).zip(after) {
            let change = Some(before - after).filter(|change| change.is_finite()).unwrap_or(0.0);
            (*slope, largest) = ((change / f64::from(step)) as f32, largest.max(change.abs()));
        }
        if largest >= 16.0 {
            break;
        }
        step = step.saturating_mul(if largest == 0.0 { -32 } else { (32.0 / largest) as i32 });
    }
    column
}

/// One Gauss-Newton step on the `chosen` constants. If it `is_robust`, cells that are much further off than
/// most count for less: they are likely on the wrong side of a threshold.
pub(super) fn least_squares(
    evaluator: &mut Evaluator<'_, '_>,
    mut values: Values,
    chosen: u32,
    is_robust: bool,
    Squares { slopes, sums }: &mut Squares,
) -> Values {
    let short = shortfalls(evaluator, &values);
    let mut order: heapless::Vec<usize, MOST_UNKNOWNS> = members(chosen).collect();
    order.iter().for_each(|&unknown| slopes[unknown] = slope(evaluator, &values, unknown, &short));
    // The constant that moves the results most is rounded first, and the others make up for it.
    let reach = |unknown: usize| slopes[unknown].iter().map(|slope| slope.abs()).sum::<f32>();
    order.sort_unstable_by_key(|&unknown| (reach(unknown).to_bits(), unknown));
    let moved = |&cell: &usize| short[cell].is_finite() && order.iter().any(|&at| slopes[at][cell] != 0.0);
    let cells: heapless::Vec<usize, CELLS> = (0..CELLS).filter(moved).collect();
    let mut sizes: heapless::Vec<u32, CELLS> = cells.iter().map(|&cell| short[cell].abs() as u32).collect();
    sizes.sort_unstable();
    let usual = 1.0 + f64::from(sizes.get(sizes.len() / 2).copied().unwrap_or(0));

    let count = order.len();
    let mut fit = Triangle::empty_sums(sums, count);
    for &cell in &cells {
        let weight =
            if is_robust { 1.0 / (1.0 + (short[cell] / usual) * (short[cell] / usual)) } else { 1.0 };
        let term = |at: usize| order.get(at).map_or(short[cell], |&unknown| slopes[unknown][cell].into());
        fit.add_row(&core::array::from_fn::<_, { MOST_UNKNOWNS + 1 }, _>(term), weight);
    }
    fit.factorise();
    evaluator.meter.spend((1000 + 3 * cells.len() * count * (count + 1)) as u64);
    for (&unknown, change) in order.iter().zip(fit.solve_whole(1.0, 0)) {
        values[unknown] = values[unknown].saturating_add(change as i32);
    }
    values
}

/// Walks from `start` in `direction` to where `holds` first fails, taking it to change only once. Gives the
/// last value for which it holds.
pub(super) fn edge(start: i32, direction: i32, mut holds: impl FnMut(i32) -> bool) -> i32 {
    let (mut inside, mut step) = (start, direction);
    let mut outside = loop {
        let next = inside.saturating_add(step);
        if next == inside {
            return inside;
        }
        if !holds(next) {
            break next;
        }
        (inside, step) = (next, step.saturating_mul(4));
    };
    while inside.abs_diff(outside) > 1 {
        let middle = inside.midpoint(outside);
        *if holds(middle) { &mut inside } else { &mut outside } = middle;
    }
    inside
}

/// Picks a wrong cell, and moves one constant just far enough that it is no longer wrong in that direction.
/// This finds a threshold on a value that the program computes, which no example shows.
pub(super) fn repair(
    evaluator: &mut Evaluator<'_, '_>,
    mut values: Values,
    unknown: usize,
    guesser: &mut Guesser,
) -> Option<Values> {
    let (mut chosen, mut wrong) = (None, 0);
    evaluator.each_cell(&values, |cell| {
        wrong += usize::from(cell.miss != 0);
        chosen = if cell.miss != 0 && guesser.one_in(wrong) { Some(cell) } else { chosen };
    });
    let Cell { place, at, miss, .. } = chosen?;
    let (example, start) = (evaluator.tests.example(place), values[unknown]);
    let mut nearest: Option<i32> = None;
    for direction in [1, -1] {
        let last = edge(start, direction, |value| {
            if nearest.is_some_and(|nearest| nearest.abs_diff(start) < value.abs_diff(start)) {
                return false;
            }
            values[unknown] = value;
            evaluator.filled.set(&values);
            evaluator.run(&example, 0, |result| {
                Cell::new(&example, place, at, result).miss.signum() == miss.signum()
            })
        });
        let found = last.checked_add(direction);
        nearest = nearest.into_iter().chain(found).min_by_key(|value| value.abs_diff(start));
    }
    values[unknown] = nearest?;
    Some(values)
}
