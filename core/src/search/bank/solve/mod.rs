//! Solves the last steps of a program instead of searching for them.

mod bits;
pub(super) mod constants;
mod cover;
mod formula;
mod guard;
mod join;
mod linear;
mod near;
mod product;
mod saturate;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, i32x16};

use self::constants::Wanted;
use self::cover::Covers;
use self::formula::{Formula, MOST_TERMS};
use self::join::{Agreement, Fence, Join};
use super::evaluate::hash_of;
use super::rule::{Rule, Scope, Sort};
use super::store::{BATCH, Id, Store, flag};
use super::{HAS_EXTRAS, Shape};
use crate::arena::Arena;
use crate::lang::{Op, Returns};
use crate::resume::{Meter, Status};
use crate::search::costs::{Cost, Costs};
use crate::search::job::Env;
use crate::vector::{self, LANES, load, scramble};

/// A node, usually a draft, that gives the wanted cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Solution {
    pub(super) id: Id,
    pub(super) cost: Cost,
}

/// What solvers work with.
pub(super) struct Workspace<'a, 'm> {
    pub(super) store: &'a mut Store<'m>,
    pub(super) costs: &'a Costs,
    pub(super) level: Level,
    pub(super) meter: &'a mut Meter,
    /// Solutions must cost less than this.
    pub(super) limit: Cost,
    /// How many programs a search has run here, beside the bank's columns.
    pub(super) candidates: u64,
}

impl<'a, 'm> Workspace<'a, 'm> {
    pub(super) fn new(store: &'a mut Store<'m>, shape: Shape, env: &Env<'a>, meter: &'a mut Meter) -> Self {
        let limit = env.bound.saturating_sub(shape.cost);
        Self { store, costs: env.costs, level: env.level, meter, limit, candidates: 0 }
    }

    /// Lowers the limit to the cost of the best solution, if there is one.
    #[inline]
    pub(super) fn tighten(&mut self, best: Option<Cost>) {
        self.limit = self.limit.min(best.unwrap_or(Cost::MAX));
    }

    /// `formula` as a solution, if it is cheap enough and gives `wanted`.
    fn realise(&mut self, formula: &Formula, wanted: &[i32]) -> Option<Solution> {
        let cost = formula.cost(self.store, self.costs);
        self.meter.spend(40);
        (cost < self.limit && formula.gives(self.store, wanted))
            .then(|| Solution { id: formula.draft(self.store, self.costs), cost })
    }
}

/// The next move of the solvers that look at many nodes at once.
#[derive(Clone, Copy)]
enum Review {
    /// Each holds whether the joins follow.
    Linear(bool),
    Bits(bool),
    /// The nodes from this place on have yet to be tried as a divisor under a guard.
    Guards(usize),
    List,
    /// The partial matches from this place on have yet to be fenced in.
    Fences(usize),
    Beyond(Fence),
    Done,
}

/// A node, and the hash of a partner that would give the target with it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lookup {
    hash: u64,
    id: Id,
    /// The index of the operator that joins them; that of `Copy` for a sum with solved factors.
    join: u32,
}

/// A column that the bank is looking for.
pub(super) struct Target<'m> {
    scope: Scope,
    /// The wanted column, room for one more, and three sets of weights that each add up to 0.
    columns: &'m mut [i32],
    facts: Wanted,
    projections: [i32; 3],
    join: Join<'m>,
    covers: Covers,
    has_plateau: bool,
    /// Keeps this target's keys apart from the other entries of the table.
    salt: u64,
    seen: usize,
    /// How many columns the slow solvers see.
    slow_for: usize,
    /// The batch's lookups, which wait so that their cache misses overlap.
    lookups: &'m mut [Lookup],
    waiting: usize,
    review: Review,
    pub(super) best: Option<Solution>,
}

/// Solvers that are slow, and whose answers are dear, see only the first so many columns.
const FOR_SLOW_SOLVERS: usize = 30_000;
const FOR_DIVISORS: usize = 500;
const FOR_PLATEAUS: usize = 100;
const FOR_BIT_SOLVERS: usize = 40;
const FOR_PRODUCTS: usize = 12;

impl<'m> Target<'m> {
    /// `cells` is the most that a column may have; `bytes` is for partial matches.
    pub(super) fn new(
        scope: Scope,
        salt: u64,
        cells: usize,
        bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let columns = arena.take(5 * cells.next_multiple_of(LANES))?;
        let join = Join::new(bytes, arena)?;
        Some(Self {
            scope,
            columns,
            facts: Wanted::default(),
            projections: [0; 3],
            join,
            covers: Covers::default(),
            has_plateau: false,
            salt,
            seen: 0,
            slow_for: FOR_SLOW_SOLVERS,
            lookups: arena.take((bytes / 256).clamp(4, 2 * BATCH))?,
            waiting: 0,
            review: Review::Done,
            best: None,
        })
    }

    /// The same, with slow solvers for only the first `columns`.
    pub(super) fn slow_for(self, columns: usize) -> Self {
        Self { slow_for: columns, ..self }
    }

    /// Starts over, wanting `value(index)` in each cell.
    pub(super) fn aim(&mut self, store: &Store<'_>, level: Level, value: impl Fn(usize) -> i32) {
        let (count, width) = (store.layout.count(self.scope), store.layout.width(self.scope));
        (self.seen, self.best) = (0, None);
        self.join.clear(count);
        for (at, cell) in self.columns[..width].iter_mut().enumerate() {
            *cell = value(if at < count { at } else { 0 });
        }
        for set in 2..5 {
            let noise = |at: usize| (scramble((set * width + at % width) as u64) >> 54) as i32;
            for at in 0..width {
                self.columns[set * width + at] = noise(at) - noise(at + 1);
            }
        }
        self.facts = Wanted::new(&self.columns[..count]);
        (self.covers, self.has_plateau) =
            (Covers::default(), saturate::has_plateau(&self.columns[..count], &self.facts));
        self.projections = compare(level, &self.columns[..width], self.columns).1;
    }

    /// The wanted column, and at least one vector of other cells after it.
    #[inline]
    pub(super) fn wanted(&self) -> &[i32] {
        self.columns
    }

    /// Tries every way of finishing a new node.
    pub(super) fn consider(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        let node = *workspace.store.node(id);
        if node.sort().scope() != self.scope || node.has(flag::STATE) {
            return;
        }
        workspace.tighten(self.best.map(|best| best.cost));
        let cost = Cost::from(node.cost);
        if cost >= workspace.limit {
            return;
        }
        let (count, width) =
            (workspace.store.layout.count(self.scope), workspace.store.layout.width(self.scope));
        workspace.meter.spend(25 + width as u64 / 6);
        if node.sort().is_test() {
            let found = self.join.add_test(workspace, id, &self.columns[..count]);
            self.adopt(workspace, found);
            if !self.facts.is_yes_no() {
                return;
            }
        }
        let (agreement, projections) = compare(workspace.level, workspace.store.column(id), self.columns);
        if agreement.never_above && agreement.never_below {
            return self.adopt(workspace, Some(Solution { id, cost }));
        }
        if !node.sort().is_test() && node.has(flag::INPUT) {
            self.seen += 1;
            self.solve_constants(workspace, id);
            self.find_partner(workspace, id, projections);
            self.come_near(workspace, id);
        }
        let found = self.join.add_value(workspace, id, agreement, &self.columns[..count]);
        self.adopt(workspace, found);
    }

    /// Readies the solvers that look at many nodes at once, now that `level` is complete.
    pub(super) fn begin_review(&mut self, level: usize) {
        self.review = match level {
            6 | 8 | 10 => Review::Linear(level > 6),
            9 | 13 if HAS_EXTRAS && !self.facts.is_yes_no() => Review::Guards(0),
            12.. if level.is_multiple_of(2) => Review::List,
            _ => Review::Done,
        };
    }

    pub(super) fn is_reviewing(&self) -> bool {
        !matches!(self.review, Review::Done)
    }

    /// Makes a move of those solvers.
    pub(super) fn review(&mut self, workspace: &mut Workspace<'_, '_>) {
        workspace.tighten(self.best.map(|best| best.cost));
        let count = workspace.store.layout.count(self.scope);
        self.review = match self.review {
            _ if count == 0 => Review::Done,
            Review::Linear(joins) => {
                let basis = self.basis(workspace.store);
                self.solve_linear(workspace, &basis);
                for terms in 3..=basis.len().min(near::MOST_TERMS) {
                    self.solve_near(workspace, &basis[..terms]);
                }
                Review::Bits(joins)
            }
            Review::Bits(joins) => {
                if self.facts.is_bit_pattern() {
                    self.move_bits(workspace, &self.basis(workspace.store));
                }
                if joins { Review::List } else { Review::Done }
            }
            Review::Guards(place) if HAS_EXTRAS => {
                let divisor =
                    workspace.store.ids(Sort::of(self.scope, false)).take(guard::DIVISORS).nth(place);
                match divisor.filter(|&id| workspace.store.cost(id) + guard::CHEAPEST < workspace.limit) {
                    Some(id) => {
                        let found = guard::solve(workspace, id, &self.columns[..count]);
                        self.adopt(workspace, found);
                        Review::Guards(place + 1)
                    }
                    None => Review::Done,
                }
            }
            Review::List => {
                let found =
                    self.join.decision_list(workspace, &self.columns[..count], self.facts.bits_per_cell());
                self.adopt(workspace, found);
                Review::Fences(0)
            }
            Review::Fences(first) => self.join.fence(workspace, first).map_or(Review::Done, Review::Beyond),
            Review::Beyond(mut fence) => {
                let (status, found) = fence.solve(workspace, &self.columns[..count]);
                self.adopt(workspace, found);
                if status == Status::Running { Review::Beyond(fence) } else { Review::Fences(fence.next) }
            }
            Review::Guards(_) | Review::Done => Review::Done,
        };
    }

    /// The plain inputs, which sums and fields of bits are made of.
    fn basis(&self, store: &Store<'_>) -> heapless::Vec<Id, MOST_TERMS> {
        let is_input = |&id: &Id| {
            let node = store.node(id);
            let source = if let Rule::Spread { .. } = store.rule(id) { node.args[0] } else { id };
            let plain = match store.rule(source) {
                Rule::Field(source) | Rule::Read(source, _) => !source.sorted,
                Rule::Whole(op, _) => op == Op::Add,
                _ => true,
            };
            plain && node.has(flag::INPUT) && !node.has(flag::COMPOUND | flag::STATE)
        };
        store.ids(Sort::of(self.scope, false)).filter(is_input).take(MOST_TERMS).collect()
    }

    /// Makes a solution the best if it is cheap enough and its drafts are whole.
    fn adopt(&mut self, workspace: &mut Workspace<'_, '_>, found: Option<Solution>) {
        if let Some(solution) =
            found.filter(|solution| solution.cost < workspace.limit && workspace.store.keep_drafts())
        {
            (self.best, workspace.limit) = (Some(solution), solution.cost);
        }
    }

    fn try_formula(&mut self, workspace: &mut Workspace<'_, '_>, formula: Option<Formula>) {
        let wanted = &self.columns[..workspace.store.layout.count(self.scope)];
        let found = formula.and_then(|formula| workspace.realise(&formula, wanted));
        self.adopt(workspace, found);
    }

    fn solve_constants(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        let count = workspace.store.layout.count(self.scope);
        let found =
            constants::solve(workspace, id, &self.columns[..count], &self.facts, self.seen < self.slow_for);
        self.adopt(workspace, found);
        if self.seen < FOR_DIVISORS {
            let found = constants::as_divisor(workspace, id, &self.columns[..count], &self.facts);
            self.adopt(workspace, found);
        }
        if HAS_EXTRAS
            && self.seen < FOR_PRODUCTS
            && workspace.store.cost(id) + product::CHEAPEST < workspace.limit
        {
            let found = product::solve(workspace, id, &self.columns[..count]);
            self.adopt(workspace, found);
        }
        if self.has_plateau && self.seen < FOR_PLATEAUS && workspace.store.cost(id) + 12 < workspace.limit {
            let found = saturate::solve(workspace, id, &self.columns[..count], &self.facts);
            self.adopt(workspace, found);
        }
        if self.facts.is_bit_pattern() {
            let found = self.covers.add(workspace, id, &self.columns[..count], &self.facts);
            self.adopt(workspace, found);
        }
        if self.seen < FOR_BIT_SOLVERS
            && self.facts.is_bit_pattern()
            && workspace.store.cost(id) + 14 < workspace.limit
        {
            self.move_bits(workspace, &[id]);
            let formula = bits::xor_shifts(
                id,
                &workspace.store.column(id)[..count],
                &self.columns[..count],
                workspace.meter,
            );
            self.try_formula(workspace, formula);
        }
    }

    /// Fits a line through a new node, and an early one's plane with each of the first nodes.
    fn come_near(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        const PARTNERS: usize = 6;
        if workspace.store.layout.task.tolerance() == 0 {
            return;
        }
        self.solve_near(workspace, &[id]);
        if self.seen < FOR_DIVISORS {
            let store = &*workspace.store;
            let inputs = store.ids(store.node(id).sort()).filter(|&other| store.node(other).has(flag::INPUT));
            for other in inputs.take(PARTNERS).collect::<heapless::Vec<Id, PARTNERS>>() {
                self.solve_near(workspace, &[id, other]);
            }
        }
    }

    fn solve_near(&mut self, workspace: &mut Workspace<'_, '_>, ids: &[Id]) {
        let (task, count) = (workspace.store.layout.task, workspace.store.layout.count(self.scope));
        let is_length = self.scope == Scope::Example && task.signature().returns == Returns::Array;
        if task.tolerance() > 0 && !is_length {
            let found = near::solve(workspace, ids, &self.columns[..count], task.tolerance());
            self.adopt(workspace, found);
        }
    }

    fn move_bits(&mut self, workspace: &mut Workspace<'_, '_>, ids: &[Id]) {
        let formula = bits::move_bits(
            workspace.store,
            ids,
            &self.columns[..workspace.store.layout.count(self.scope)],
            workspace.meter,
        );
        self.try_formula(workspace, formula);
    }

    fn solve_linear(&mut self, workspace: &mut Workspace<'_, '_>, ids: &[Id]) {
        for mask in self.facts.moduli() {
            let wanted = &self.columns[..workspace.store.layout.count(self.scope)];
            let formula = linear::solve(workspace.store, ids, wanted, mask, workspace.meter);
            self.try_formula(workspace, formula);
        }
    }

    /// Looks for an earlier node that gives the target together with this one.
    fn find_partner(&mut self, workspace: &mut Workspace<'_, '_>, id: Id, projections: [i32; 3]) {
        if workspace.store.cost(id) + 4 >= workspace.limit {
            return;
        }
        // With the target and the constants projected away, two columns that make the target as
        // `A * a + B * b + C` are parallel. Their common slope finds one from the other.
        let [(a0, b0), (a1, b1), (a2, b2)] =
            [0, 1, 2].map(|at| (i64::from(projections[at]), i64::from(self.projections[at])));
        let (rise, run) = ((a1 * b0).wrapping_sub(a0 * b1), (a2 * b0).wrapping_sub(a0 * b2));
        if rise != 0 && run != 0 {
            workspace.meter.spend(15);
            let key = scramble((rise as f64 / run as f64).to_bits() ^ self.salt);
            self.defer(workspace, id, key, Op::Copy);
        }
        if self.facts.is_bit_pattern() {
            self.look_up(workspace, id, Op::Xor, Op::Xor);
        }
        // Projections of large values wrap, and the slope misses them.
        if self.facts.is_large() {
            self.look_up(workspace, id, Op::Sub, Op::Add);
        }
        if self.facts.may_be_multiple_of(workspace.store.column(id)) {
            self.look_up(workspace, id, Op::Div, Op::Mul);
        }
    }

    /// Looks for the column `target undo node`, which `redo` turns into the target.
    fn look_up(&mut self, workspace: &mut Workspace<'_, '_>, id: Id, undo: Op, redo: Op) {
        let column = workspace.store.column(id);
        let (wanted, rest) = self.columns.split_at_mut(column.len());
        let rest = &mut rest[..column.len()];
        workspace.meter.spend(25 + column.len() as u64 / 8);
        dispatch!(workspace.level, simd => {
            for at in (0..column.len()).step_by(LANES) {
                vector::store(vector::apply_apart(undo, load(simd, &wanted[at..]), load(simd, &column[at..])), &mut rest[at..]);
            }
        });
        let hash = hash_of(workspace.level, Sort::of(self.scope, false), rest);
        self.defer(workspace, id, hash, redo);
    }

    fn defer(&mut self, workspace: &mut Workspace<'_, '_>, id: Id, hash: u64, join: Op) {
        if self.waiting == self.lookups.len() {
            self.end_batch(workspace);
        }
        self.lookups[self.waiting] = Lookup { hash, id, join: join as u32 };
        self.waiting += 1;
    }

    /// Does the lookups that are waiting.
    pub(super) fn end_batch(&mut self, workspace: &mut Workspace<'_, '_>) {
        workspace.tighten(self.best.map(|best| best.cost));
        workspace.store.table.touch(self.lookups[..self.waiting].iter().map(|lookup| lookup.hash));
        for at in 0..core::mem::take(&mut self.waiting) {
            let (Lookup { hash, id, join }, store) = (self.lookups[at], &mut *workspace.store);
            let join = Some(Op::ALL[join as usize]).filter(|&op| op != Op::Copy);
            match (store.table.get(hash), join) {
                (None, None) if !store.is_draft(id) => store.table.insert(hash, id),
                (None, _) => {}
                (Some(other), _)
                    if store.node(other).sort().scope() != self.scope
                        || store.cost(id) + store.cost(other) + 2 >= workspace.limit => {}
                (Some(other), Some(op)) => self.try_formula(workspace, Some(Formula::pair(op, id, other))),
                (Some(other), None) if self.facts.are_proportional(store.column(id), store.column(other)) => {
                }
                (Some(other), None) => self.solve_linear(workspace, &[id, other]),
            }
        }
    }
}

/// Where `column` agrees with the first of a target's `columns`, and its weighted sums.
///
/// Every new column comes through here, so it uses the type that is unrolled even in firmware.
fn compare(level: Level, column: &[i32], columns: &[i32]) -> (Agreement, [i32; 3]) {
    let width = column.len();
    dispatch!(level, simd => {
        let mut agreement = Agreement::default();
        let mut sums = [i32x16::splat(simd, 0); 3];
        let (mut above, mut below) = (0, 0);
        for at in (0..width).step_by(LANES) {
            let (values, wanted) = (i32x16::from_slice(simd, &column[at..][..LANES]), i32x16::from_slice(simd, &columns[at..][..LANES]));
            let (greater, less) = (values.simd_gt(wanted).to_bitmask(), values.simd_lt(wanted).to_bitmask());
            (above, below) = (above | greater, below | less);
            agreement.cells.set_lanes(at, !(greater | less));
            for (set, sum) in sums.iter_mut().enumerate() {
                *sum += values * i32x16::from_slice(simd, &columns[(set + 2) * width + at..][..LANES]);
            }
        }
        (agreement.never_above, agreement.never_below) = (above == 0, below == 0);
        (agreement, [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum()])
    })
}
