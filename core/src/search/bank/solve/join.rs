//! Joins columns that are each right in some cells, under conditions that tell those cells apart.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::constants::{Wanted, chains};
use super::formula::Formula;
use super::{Solution, Workspace};
use crate::arena::Arena;
use crate::lang::Op;
use crate::resume::Status;
use crate::search::bank::rule::{Rule, Sort};
use crate::search::bank::store::{Id, Store};
use crate::search::costs::{Cost, Part};
use crate::vector::{LANES, load};

/// A set of a column's first 256 cells. Joins are checked on all cells afterwards.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cells([u64; 4]);

impl Cells {
    #[inline(always)]
    pub(super) fn set_lanes(&mut self, at: usize, lanes: u64) {
        if let Some(word) = self.0.get_mut(at / 64) {
            *word |= (lanes & 0xFFFF) << (at % 64);
        }
    }

    fn first(count: usize) -> Self {
        Self(
            [0, 64, 128, 192]
                .map(|start| !u64::MAX.unbounded_shl(count.saturating_sub(start).min(64) as u32)),
        )
    }

    #[inline]
    fn without(self, other: Self) -> Self {
        Self(core::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        self.without(self.without(other))
    }

    #[inline]
    fn within(&self, other: &Self) -> bool {
        self.0[0] & !other.0[0] == 0 && self.without(*other) == Self::default()
    }

    #[inline]
    fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// How a column compares with the wanted one.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    pub(super) cells: Cells,
    pub(super) never_above: bool,
    pub(super) never_below: bool,
}

const NEVER_ABOVE: u8 = 1;
const NEVER_BELOW: u8 = 2;

/// A node with the cells where it is right or, for a test, where it holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    cells: Cells,
    id: Id,
    count: u16,
    cost: u8,
    bounds: u8,
}

/// `if test == holds { value }`.
#[derive(Clone, Copy)]
struct Branch {
    test: Id,
    holds: bool,
    value: Id,
}

/// A partial match inside a test, while constants are sought for the test's other side.
#[derive(Clone, Copy)]
pub(super) struct Fence {
    branch: Branch,
    /// The place of the next partial match.
    pub(super) next: usize,
    /// How many nodes have been tried on the other side.
    tried: usize,
}

impl Fence {
    /// Tries more nodes, until one works or the credit ends. `Finished` when none is left.
    pub(super) fn solve(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        wanted: &[i32],
    ) -> (Status, Option<Solution>) {
        const MOST_CELLS: usize = 64;
        let Branch { test, holds, value } = self.branch;
        let base =
            workspace.store.cost(value) + workspace.store.cost(test) + workspace.costs.of(Part::Choice);
        let others = (0..wanted.len()).filter(|&at| (workspace.store.column(test)[at] != 0) != holds);
        let others: heapless::Vec<usize, MOST_CELLS> = others.take(MOST_CELLS).collect();
        let pick =
            |column: &[i32]| others.iter().map(|&at| column[at]).collect::<heapless::Vec<i32, MOST_CELLS>>();
        let (rest, sort) = (pick(wanted), Sort::of(workspace.store.node(test).sort().scope(), false));
        let (facts, limit) = (Wanted::new(&rest), workspace.limit.saturating_sub(base));
        for at in self.tried..if rest.len() > 2 { 150 } else { 0 } {
            let Some(id) = workspace.store.ids(sort).nth(at) else { break };
            if !workspace.meter.has_credit() {
                return (Status::Running, None);
            } else if workspace.store.cost(id) + 4 >= limit {
                break;
            }
            self.tried += 1;
            let (found, work) = chains(workspace, &pick(workspace.store.column(id)), &rest, &facts, true);
            workspace.meter.spend(rest.len() as u64 + work);
            let Some((term, finish)) = found else { continue };
            let formula = Formula::single(id, term, finish);
            let cost = formula.cost(workspace.store, workspace.costs);
            if cost < limit {
                let other = formula.draft(workspace.store, workspace.costs);
                let id = draft(workspace.store, &[self.branch], other);
                return (Status::Running, Some(Solution { id, cost: base + cost }));
            }
        }
        (Status::Finished, None)
    }
}

pub(super) struct Join<'m> {
    /// Partial matches, none of them covered by a cheaper one.
    values: &'m mut [Entry],
    /// The cheapest tests.
    tests: &'m mut [Entry],
    value_count: usize,
    test_count: usize,
    /// The fewest cells that a new partial match needs.
    bar: u32,
    all: Cells,
}

impl<'m> Join<'m> {
    pub(super) fn new(bytes: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let entries = bytes / size_of::<Entry>();
        let (values, tests) =
            (arena.take((entries / 2).clamp(4, 96))?, arena.take((entries / 2).clamp(4, 2048))?);
        Some(Self { values, tests, value_count: 0, test_count: 0, bar: 0, all: Cells::default() })
    }

    pub(super) fn clear(&mut self, cells: usize) {
        (self.value_count, self.test_count, self.bar, self.all) = (0, 0, 1, Cells::first(cells));
    }

    /// Looks for two known values that this test chooses between.
    pub(super) fn add_test(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        id: Id,
        wanted: &[i32],
    ) -> Option<Solution> {
        let column = workspace.store.column(id);
        let mut cells = Cells::default();
        dispatch!(workspace.level, simd => {
            for (at, chunk) in column.chunks_exact(LANES).take(16).enumerate() {
                cells.set_lanes(at * LANES, load(simd, chunk).simd_ne(0).to_bitmask());
            }
        });
        let test = entry(workspace.store, id, cells.and(self.all), 0);
        if self.test_count < self.tests.len() && !workspace.store.is_draft(id) {
            self.tests[self.test_count] = test;
            self.test_count += 1;
        }
        // The larger side is the harder to cover, so it goes first.
        let holds = 2 * u32::from(test.count) >= self.all.count();
        workspace.meter.spend(self.value_count as u64 / 2);
        let first = self.cheapest_cover(self.side(&test, holds))?;
        let second = self.cheapest_cover(self.side(&test, !holds))?;
        build(workspace, &[Branch { test: id, holds, value: first.id }], second.id, wanted)
    }

    /// Looks for a known value, and a test or a `min` or `max`, that completes this value.
    pub(super) fn add_value(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        id: Id,
        agreement: Agreement,
        wanted: &[i32],
    ) -> Option<Solution> {
        let bounds =
            u8::from(agreement.never_above) * NEVER_ABOVE + u8::from(agreement.never_below) * NEVER_BELOW;
        let value = entry(workspace.store, id, agreement.cells.and(self.all), bounds);
        let known = &self.values[..self.value_count];
        if u32::from(value.count) < self.bar
            || (value.count < 2 && value.cost > 7)
            || Cost::from(value.cost) + 5 >= workspace.limit
        {
            return None;
        }
        let covering =
            known.iter().position(|other| value.cells.within(&other.cells) && bounds & !other.bounds == 0);
        workspace.meter.spend(covering.unwrap_or(2 * known.len()) as u64);
        if covering.is_some() {
            return None;
        }
        let (rest, mut best) = (self.all.without(value.cells), None);
        for other in known.iter().filter(|other| rest.within(&other.cells)) {
            if let Some(found) = self.pair(workspace, &value, other, wanted) {
                best = Some(best.filter(|best: &Solution| best.cost <= found.cost).unwrap_or(found));
            }
        }
        if !workspace.store.is_draft(id) {
            self.remember(value);
        }
        best
    }

    /// Joins two values that together cover every cell.
    fn pair(
        &self,
        workspace: &mut Workspace<'_, '_>,
        a: &Entry,
        b: &Entry,
        wanted: &[i32],
    ) -> Option<Solution> {
        if a.bounds & b.bounds != 0 {
            let op = if a.bounds & b.bounds & NEVER_ABOVE != 0 { Op::Max } else { Op::Min };
            return workspace.realise(&Formula::pair(op, a.id, b.id), wanted);
        }
        let limit = workspace
            .limit
            .saturating_sub(Cost::from(a.cost) + Cost::from(b.cost) + workspace.costs.of(Part::Choice));
        let (only_a, only_b) = (self.all.without(b.cells), self.all.without(a.cells));
        for test in self.tests[..self.test_count].iter().take_while(|test| Cost::from(test.cost) < limit) {
            workspace.meter.spend(2);
            let holds = test.cells.within(&a.cells) && only_a.within(&test.cells);
            if holds || (test.cells.within(&b.cells) && only_b.within(&test.cells)) {
                return build(workspace, &[Branch { test: test.id, holds, value: a.id }], b.id, wanted);
            }
        }
        None
    }

    /// Chains up to four tests, each time taking the branch that explains most for its cost.
    pub(super) fn decision_list(
        &self,
        workspace: &mut Workspace<'_, '_>,
        wanted: &[i32],
        bits_per_cell: Cost,
    ) -> Option<Solution> {
        const TESTS_TRIED: usize = 160;
        const CHEAPEST_LIST: Cost = 24;
        let values = &self.values[..self.value_count];
        let unexplained = values.iter().fold(self.all, |rest, value| rest.without(value.cells));
        if workspace.limit <= CHEAPEST_LIST || unexplained != Cells::default() {
            return None;
        }
        let (mut rest, mut branches) = (self.all, heapless::Vec::<Branch, 4>::new());
        loop {
            if let Some(last) = self.cheapest_cover(rest) {
                return build(workspace, &branches, last.id, wanted);
            }
            let tests = &self.tests[..self.test_count.min(TESTS_TRIED)];
            workspace.meter.spend((tests.len() * (values.len() + 16)) as u64);
            let mut best: Option<(i32, Cells, Branch)> = None;
            for (test, holds) in sides(tests) {
                let cells = self.side(test, holds).and(rest);
                let Some(value) = self.cheapest_cover(cells).filter(|_| cells != Cells::default()) else {
                    continue;
                };
                let gain = (cells.count() * bits_per_cell) as i32
                    - 2 * (i32::from(test.cost) + i32::from(value.cost));
                if best.as_ref().is_none_or(|best| gain > best.0) {
                    best = Some((gain, cells, Branch { test: test.id, holds, value: value.id }));
                }
            }
            let (_, cells, branch) = best?;
            branches.push(branch).ok()?;
            rest = rest.without(cells);
        }
    }

    /// The first partial match from `first` on that is worth fencing in, with the test that does so most
    /// closely. Only a match with more cells than every cheaper one is worth the work.
    pub(super) fn fence(&self, workspace: &mut Workspace<'_, '_>, first: usize) -> Option<Fence> {
        let mut most = 2;
        let records = self.values[..self.value_count].iter().enumerate().filter(|(_, value)| {
            let is_record = value.count > most;
            most = most.max(value.count);
            is_record
        });
        records.filter(|&(at, _)| at >= first).find_map(|(at, value)| {
            let tests = &self.tests[..self.test_count.min(400)];
            workspace.meter.spend(5 * tests.len() as u64);
            let (mut least, mut closest) = (i32::MAX, None);
            for (test, holds) in sides(tests) {
                let cells = self.side(test, holds);
                if cells.within(&value.cells)
                    && let rank = i32::from(test.cost) - 4 * cells.count() as i32
                    && rank < least
                {
                    (least, closest) = (rank, Some((test, holds)));
                }
            }
            let (test, holds) = closest?;
            Some(Fence { branch: Branch { test: test.id, holds, value: value.id }, next: at + 1, tried: 0 })
        })
    }

    fn side(&self, test: &Entry, holds: bool) -> Cells {
        if holds { test.cells } else { self.all.without(test.cells) }
    }

    #[inline]
    fn cheapest_cover(&self, cells: Cells) -> Option<&Entry> {
        self.values[..self.value_count].iter().find(|value| cells.within(&value.cells))
    }

    /// Keeps the list in order of cost. When it is full, the dearer half gives up its poorest match.
    fn remember(&mut self, value: Entry) {
        let half = self.values.len() / 2;
        let poorest =
            |values: &[Entry]| (half..values.len()).min_by_key(|&at| values[at].count).unwrap_or(half);
        if self.value_count == self.values.len() {
            let at = poorest(self.values);
            self.values.copy_within(at + 1.., at);
            self.value_count -= 1;
        }
        self.values[self.value_count] = value;
        self.value_count += 1;
        if self.value_count == self.values.len() {
            self.bar = u32::from(self.values[poorest(self.values)].count) + 1;
        }
    }
}

fn entry(store: &Store<'_>, id: Id, cells: Cells, bounds: u8) -> Entry {
    Entry { cells, id, count: cells.count() as u16, cost: store.node(id).cost, bounds }
}

/// Drafts `branches` in order, then `last`, if that is cheap enough and right in every cell.
fn build(
    workspace: &mut Workspace<'_, '_>,
    branches: &[Branch],
    last: Id,
    wanted: &[i32],
) -> Option<Solution> {
    let store = &mut *workspace.store;
    let branch_cost = |branch: &Branch| {
        workspace.costs.of(Part::Choice) + store.cost(branch.test) + store.cost(branch.value)
    };
    let cost = branches.iter().map(branch_cost).sum::<Cost>() + store.cost(last);
    let gives = |(at, &wanted): (usize, &i32)| {
        let taken = branches.iter().find(|branch| (store.column(branch.test)[at] != 0) == branch.holds);
        store.column(taken.map_or(last, |branch| branch.value))[at] == wanted
    };
    if cost >= workspace.limit || !wanted.iter().enumerate().all(gives) {
        return None;
    }
    Some(Solution { id: draft(store, branches, last), cost })
}

/// Each test, as it holds and as it fails.
fn sides(tests: &[Entry]) -> impl Iterator<Item = (&Entry, bool)> {
    (0..2 * tests.len()).map(|at| (&tests[at / 2], at % 2 == 0))
}

fn draft(store: &mut Store<'_>, branches: &[Branch], last: Id) -> Id {
    branches.iter().rev().fold(last, |other, branch| {
        let (then, otherwise) = if branch.holds { (branch.value, other) } else { (other, branch.value) };
        let scope = store.node(branch.test).sort().scope();
        store.draft(Rule::Choice, Sort::of(scope, false), [branch.test, then, otherwise])
    })
}
