//! Cheap quantities of an example that its output is compared with.

use super::tally::width;
use crate::lang::{Kind, Signature};
use crate::task::Example;

/// An example with a longer array than this is not looked at.
pub(super) const LONGEST: usize = 128;
/// The features tell apart this many parameters of each type.
pub(super) const SEEN_PARAMS: usize = 4;
pub(super) const WHOLES: usize = 20;
pub(super) const TURNS: usize = 18;
pub(super) const TESTS: usize = 10;

/// An example's inputs by role, whatever the order of the parameters.
pub(super) struct View<'a> {
    /// The first array and the second; empty if there is none.
    pub(super) xs: &'a [i32],
    pub(super) ys: &'a [i32],
    pub(super) numbers: [Option<i32>; SEEN_PARAMS],
    pub(super) out: &'a [i32],
}

impl<'a> View<'a> {
    pub(super) fn new(signature: Signature, example: Example<'a>) -> Self {
        let inputs = |kind| signature.positions(kind).map(|at| example.inputs[usize::from(at)]);
        let (mut arrays, mut numbers) = (inputs(Kind::Array), inputs(Kind::Number));
        Self {
            xs: arrays.next().unwrap_or_default(),
            ys: arrays.next().unwrap_or_default(),
            numbers: core::array::from_fn(|_| numbers.next().map(|number| number[0])),
            out: example.output,
        }
    }

    pub(super) fn sorted(&self) -> heapless::Vec<i32, LONGEST> {
        let mut sorted: heapless::Vec<i32, LONGEST> = self.xs.iter().copied().collect();
        crate::lang::sort::sort(&mut sorted);
        sorted
    }

    /// Quantities of the whole example. Without an array, those of the numbers stand in.
    pub(super) fn wholes(&self, sorted: &[i32]) -> [Option<i32>; WHOLES] {
        let (xs, ys, [k, m, n, _]) = (self.xs, self.ys, self.numbers);
        let any = |value: i32| (!xs.is_empty()).then_some(value);
        let both = |join: fn(i32, i32) -> i32| Some(join(k?, m?));
        let pairs = || xs.iter().zip(if ys.is_empty() { xs } else { ys });
        let largest = sorted.last().copied();
        [
            k,
            m,
            n,
            any(xs.len() as i32).or(k.map(width)),
            xs.first().copied().or(k.map(|k| k & 15)),
            xs.last().copied().or(k.map(|k| k % 10)),
            any(sum(xs.iter().copied())).or(both(i32::wrapping_add)),
            largest.or(both(i32::max)),
            sorted.first().copied().or(both(i32::min)),
            xs.iter().copied().reduce(|a, b| a ^ b).or(both(|k, m| k ^ m)),
            xs.iter().copied().reduce(i32::wrapping_mul).or(both(i32::wrapping_mul)),
            sorted.get(xs.len() / 2).copied().or(both(|k, m| k.checked_div(m).unwrap_or(0))),
            any(sum(xs.iter().map(|x| x.wrapping_abs()))).or(k.map(|k| k.count_ones() as i32)),
            any(sum(pairs().map(|(x, &y)| x.wrapping_mul(y)))).or(k.map(|k| k.wrapping_mul(k))),
            any(sum(xs.windows(2).map(|pair| pair[0].abs_diff(pair[1]) as i32))).or(both(i32::wrapping_sub)),
            any(sum(xs.iter().zip(0..).map(|(x, at)| x.wrapping_mul(at)))),
            xs.iter().position(|&x| Some(x) == largest).map(|at| at as i32),
            k.and_then(|k| xs.get(usize::try_from(k).ok()?)).copied(),
            ys.iter().copied().reduce(i32::wrapping_add),
            (!ys.is_empty()).then(|| sum(pairs().map(|(x, &y)| x.abs_diff(y) as i32))),
        ]
    }

    /// Quantities that an output element at `at` may follow.
    pub(super) fn turns(&self, sorted: &[i32], at: usize) -> [Option<i32>; TURNS] {
        let get = |array: &[i32], at: usize| array.get(at).copied();
        let (xs, before, mirror) = (self.xs, at.wrapping_sub(1), self.xs.len().wrapping_sub(at + 1));
        let (x, y, previous) = (get(xs, at), get(self.ys, at), get(self.out, before));
        let so_far = || xs.get(..=at).unwrap_or_default().iter().copied();
        // The other operand of a step is the second array, or else a neighbour.
        let other = y.or(get(xs, before));
        [
            x,
            y,
            get(xs, before),
            get(xs, at + 1),
            get(xs, mirror),
            get(xs, 2 * at),
            get(sorted, at),
            get(sorted, mirror),
            x.and_then(|x| xs.get(usize::try_from(x).ok()?)).copied(),
            Some(at as i32),
            previous,
            get(self.out, at.wrapping_sub(2)),
            so_far().reduce(i32::wrapping_add),
            so_far().max(),
            so_far().min(),
            x.map(|x| x.wrapping_mul(x)),
            x.zip(other).map(|(x, other)| x.wrapping_mul(other)),
            x.zip(other).map(|(x, other)| x.wrapping_sub(other)),
        ]
    }

    /// Conditions on the element of `xs` at `at`.
    pub(super) fn tests(&self, at: usize) -> [bool; TESTS] {
        let (x, earlier) = (self.xs[at], &self.xs[..at]);
        let other = self.ys.get(at).copied().or(self.numbers[0]).unwrap_or(self.xs[0]);
        [
            x > 0,
            x == 0,
            x & 1 == 0,
            x > other,
            x == other,
            x.unsigned_abs().is_multiple_of(other.unsigned_abs()),
            earlier.last().is_some_and(|&last| x > last),
            earlier.last() == Some(&x),
            earlier.contains(&x),
            at & 1 == 0,
        ]
    }
}

fn sum(values: impl Iterator<Item = i32>) -> i32 {
    values.fold(0, i32::wrapping_add)
}
