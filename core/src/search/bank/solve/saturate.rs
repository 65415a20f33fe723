//! Solves for constants in the cells between two plateaus, and then limits the result to them.

use super::constants::{Wanted, chains};
use super::formula::Formula;
use super::{Solution, Workspace};
use crate::lang::Op;
use crate::search::bank::store::Id;

const MOST_CELLS: usize = 16;
const LEAST_CELLS: usize = 3;

/// Whether the wanted column rests on its least or its greatest value, and has others in between.
pub(super) fn has_plateau(wanted: &[i32], facts: &Wanted) -> bool {
    let [low, high] =
        facts.extremes().map(|extreme| wanted.iter().filter(|&&value| value == extreme).count());
    low.max(high) >= 2 && low + high + LEAST_CELLS <= wanted.len()
}

pub(super) fn solve(
    workspace: &mut Workspace<'_, '_>,
    id: Id,
    wanted: &[i32],
    facts: &Wanted,
) -> Option<Solution> {
    let [low, high] = facts.extremes();
    let (mut from, mut to, mut count) = ([0; MOST_CELLS], [0; MOST_CELLS], 0);
    let cells = workspace.store.column(id).iter().zip(wanted).filter(|cell| low < *cell.1 && *cell.1 < high);
    for (&value, &result) in cells.take(MOST_CELLS) {
        (from[count], to[count], count) = (value, result, count + 1);
    }
    let (found, work) = chains(workspace, &from[..count], &to[..count], &Wanted::new(&to[..count]), true);
    workspace.meter.spend(work + 150);
    let (term, finish) = found?;
    let floored = finish.then(Op::Max, low);
    let limited = [floored, finish.then(Op::Min, high), floored.then(Op::Min, high)];
    limited.into_iter().find_map(|finish| workspace.realise(&Formula::single(id, term, finish), wanted))
}
