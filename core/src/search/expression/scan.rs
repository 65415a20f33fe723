//! The kernels that try sixteen terms at a time against a goal.

use core::ops::Range;

use fearless_simd::prelude::*;

use super::goal::{Goal, Samples};
use super::link::Id;
use super::terms::{KEY_EXAMPLES, Run, Terms, in_order, members};
use crate::lang::Op;
use crate::vector::{self, LANES, Lanes, Mask, first_lanes, load};

/// A term that may leave a stored term of this key, when `op` with it is undone.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) id: Id,
    pub(super) op: Op,
    pub(super) key: i32,
}

pub(super) type Hits = heapless::Vec<Hit, { 4 * LANES }>;

#[inline(always)]
pub(super) fn key_of<S: Simd>(simd: S, terms: &Terms<'_>, goal: &Goal) -> Option<i32> {
    let keys = terms.keys(key_values(simd, goal));
    terms.may_have(keys).any_true().then(|| keys.to_array()[0])
}

#[inline(always)]
fn key_values<S: Simd>(simd: S, goal: &Goal) -> [Lanes<S>; KEY_EXAMPLES] {
    let [a, b, c, d, ..] = goal.value;
    [Lanes::splat(simd, a), Lanes::splat(simd, b), Lanes::splat(simd, c), Lanes::splat(simd, d)]
}

/// Undoes a sum, a difference or an exclusive or with each of `ids`, and looks the rest up in the filter.
/// Returns where it stopped, which is early if `hits` fills.
#[inline(always)]
pub(super) fn meet<S: Simd>(
    simd: S,
    terms: &Terms<'_>,
    goal: &Goal,
    op: Op,
    ids: Range<Id>,
    hits: &mut Hits,
) -> Id {
    let wanted = key_values(simd, goal);
    for start in ids.clone().step_by(LANES) {
        if hits.len() + LANES > hits.capacity() {
            return start;
        }
        let mut rest = wanted;
        for (example, rest) in rest.iter_mut().enumerate() {
            let values = load(simd, &terms.on(example)[start as usize..]);
            *rest = match op {
                Op::Add => *rest - values,
                Op::Sub => *rest + values,
                _ => *rest ^ values,
            };
        }
        let keys = terms.keys(rest);
        let found = terms.may_have(keys) & first_lanes(simd, (ids.end - start) as usize);
        for lane in members(found.to_bitmask()) {
            let _ = hits.push(Hit { id: start + lane as Id, op, key: keys.to_array()[lane] });
        }
    }
    ids.end
}

/// A test of sixteen terms on one example.
pub(super) trait Test<S: Simd> {
    fn passes(&self, example: usize, values: Lanes<S>) -> Mask<S>;
}

/// Whether a term has all the bits that the goal needs of an operand of `&`, or none that it forbids under `|`.
pub(super) struct Covers<'a>(pub(super) Op, pub(super) &'a Goal);

impl<S: Simd> Test<S> for Covers<'_> {
    #[inline(always)]
    fn passes(&self, example: usize, values: Lanes<S>) -> Mask<S> {
        let Self(op, goal) = *self;
        let wanted = Lanes::splat(values.simd, goal.value[example]);
        if op == Op::And { values & wanted } else { (values & goal.mask[example]) | wanted }.simd_eq(wanted)
    }
}

/// Whether a term divides the goal. Where that may have overflowed, only its factors of two tell.
pub(super) struct Divides<'a>(pub(super) &'a Goal, pub(super) &'a Samples);

impl<S: Simd> Test<S> for Divides<'_> {
    #[inline(always)]
    fn passes(&self, example: usize, values: Lanes<S>) -> Mask<S> {
        let Self(goal, samples) = *self;
        let wanted = goal.value[example];
        if goal.is_exact(example, samples) {
            (vector::apply(Op::Div, Lanes::splat(values.simd, wanted), values) * values).simd_eq(wanted)
        } else {
            (values & (wanted ^ wanted.wrapping_sub(1))).simd_ne(0) | Mask::splat(values.simd, wanted == 0)
        }
    }
}

/// Whether a run's link turns a term into the goal.
pub(super) struct Gives<'a> {
    pub(super) run: &'a Run,
    pub(super) other: [i32; LANES],
    pub(super) goal: &'a Goal,
}

impl<S: Simd> Test<S> for Gives<'_> {
    #[inline(always)]
    fn passes(&self, example: usize, values: Lanes<S>) -> Mask<S> {
        let Self { run, other, goal } = self;
        let (a, b) = in_order(run.link, values, Lanes::splat(values.simd, other[example]));
        let excess = (vector::apply(run.link.op(), a, b) & goal.mask[example]) - goal.value[example];
        !(excess.cast_unsigned().simd_gt(goal.span[example] as u32) | vector::strains(run.link.op(), b))
    }
}

/// The first of `ids` that passes `test` on all of `examples`, and how many vectors were tested.
#[inline(always)]
pub(super) fn first<S: Simd>(
    simd: S,
    terms: &Terms<'_>,
    test: &impl Test<S>,
    examples: &[u8],
    ids: Range<Id>,
) -> (Option<Id>, u64) {
    let Some((&[one, two], others)) = examples.split_first_chunk() else { return (None, 0) };
    let (one, two) = (usize::from(one), usize::from(two));
    let (on_one, on_two) = (terms.on(one), terms.on(two));
    let mut vectors = 0;
    for start in (ids.start as usize..ids.end as usize).step_by(LANES) {
        // Nearly all terms fail on two examples, so those are tested without a branch between them.
        let mut passed =
            test.passes(one, load(simd, &on_one[start..])) & test.passes(two, load(simd, &on_two[start..]));
        vectors += 2;
        if !passed.any_true() {
            continue;
        }
        passed &= first_lanes(simd, ids.end as usize - start);
        for &example in others {
            passed &= test.passes(example.into(), load(simd, &terms.on(example.into())[start..]));
            vectors += 2;
            if !passed.any_true() {
                break;
            }
        }
        if let Some(lane) = members(passed.to_bitmask()).next() {
            return (Some((start + lane) as Id), vectors);
        }
    }
    (None, vectors)
}
