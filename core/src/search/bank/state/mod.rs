//! The state loop: `state = guard ? update : otherwise` on each turn of a frame, or while a condition holds.
//!
//! The bank makes small terms, and tells apart those that read the state by giving it made-up values. After
//! each level, this search puts loops together from them and runs them. The result is a reading of the state,
//! of the guard, or of a view: one more term, worked out on each turn from the true state.

mod candidate;
mod lower;
mod parts;
mod run;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

use self::candidate::{Candidate, READINGS, Reading, Readings};
use self::parts::{Parts, Walk};
use self::run::{Check, Code, Failure, Trace};
use super::HAS_EXTRAS;
use super::evaluate::hash_of;
use super::frame::Frame;
use super::lower::Lowerer;
use super::rule::{Rule, Scope, Sort};
use super::solve::{Solution, Target, Workspace};
use super::store::{Id, Store, flag};
use crate::arena::Arena;
use crate::lang::{Op, Returns};
use crate::resume::Status;
use crate::search::costs::Symbols;
use crate::search::tuning::state as tuning;
use crate::task::Task;
use crate::vector::{LANES, scramble};

/// What the task wants of the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Number,
    Map,
    Filter,
}

pub(super) struct StateLoops<'m> {
    output: Output,
    /// For a filter, it holds the outputs' lengths.
    pub(super) target: Target<'m>,
    parts: Parts<'m>,
    totals: &'m mut [i32],
    /// The readings that suit the task: those of a number, and those of a test.
    readings: [Readings; 2],
    /// Those that are worth showing to the solvers.
    solvable: Readings,
    walk: Walk,
    /// The weight of the programs being tried, and how much of it goes to what follows the loop.
    weight: u32,
    spare: u32,
    /// The loop that the target's best solution reads, and the node that stands for its reading.
    found: Option<(Candidate, Id)>,
}

impl<'m> StateLoops<'m> {
    pub(super) fn new(
        task: Task<'_>,
        frame: Frame,
        (examples, size): (usize, usize),
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let output = match task.signature().returns {
            Returns::Array if HAS_EXTRAS => {
                let is_map = task.examples().all(|example| example.output.len() == frame.turns(example));
                if is_map { Output::Map } else { Output::Filter }
            }
            _ => Output::Number,
        };
        let (scope, cells) =
            if output == Output::Map { (Scope::Turn, size) } else { (Scope::Example, examples) };
        let yes_no = task.is_yes_no();
        let suits = |reading| match reading {
            Reading::Count(_) if output == Output::Filter => true,
            _ if output != Output::Number => false,
            Reading::Last => true,
            Reading::Any(_) | Reading::Never(_) => yes_no,
            Reading::Turns => frame == Frame::Probe,
            Reading::Until(_) | Reading::Find(_) => !yes_no && matches!(frame, Frame::Each { .. }),
            _ => !yes_no,
        };
        let mut readings =
            [false, true].map(|of_test| Reading::all(|one| suits(one) && one.side().is_some() == of_test));
        if output == Output::Map {
            readings[0] = Reading::Each.bit();
        }
        let is_solvable = |reading| {
            matches!(
                reading,
                Reading::Last | Reading::Turns | Reading::Fold(Op::Max | Op::Add) | Reading::Count(_)
            )
        };
        Some(Self {
            output,
            target: Target::new(scope, 0, cells, arena.bytes_left() / 16, arena)?
                .slow_for(tuning::FOR_SLOW_SOLVERS),
            parts: Parts::new(arena)?,
            totals: arena.take(READINGS.len() * examples.next_multiple_of(LANES))?,
            readings,
            solvable: Reading::all(is_solvable) | Reading::Each.bit(),
            walk: Walk::default(),
            weight: 0,
            spare: 0,
            found: None,
        })
    }

    pub(super) fn restart(&mut self, store: &Store<'_>, level: Level) {
        let (layout, output) = (&store.layout, self.output);
        self.target.aim(store, level, |at| match output {
            Output::Map if HAS_EXTRAS => {
                let cell = layout.cell(Scope::Turn, at);
                layout.output(cell.lane as usize)[cell.turn as usize]
            }
            Output::Filter if HAS_EXTRAS => layout.output(at).len() as i32,
            _ => layout.output(at)[0],
        });
        self.parts.clear();
        self.found = None;
    }

    /// Takes note of a new node: as a part, and as what the solvers may combine a reading with.
    pub(super) fn consider(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        self.parts.add(workspace.store, id);
        if self.output != Output::Filter && workspace.store.cost(id) <= tuning::DEAREST_PARTNER {
            self.show(workspace, id, None);
        }
    }

    /// Readies the loops that the bank's `level` allows.
    pub(super) fn begin(&mut self, store: &Store<'_>, level: usize) {
        (self.weight, self.spare) = (level.saturating_sub(tuning::LAG.into()) as u32, 0);
        self.walk.start(&self.parts, store, self.weight);
    }

    /// Tries loops for as long as there is credit.
    pub(super) fn search(&mut self, workspace: &mut Workspace<'_, '_>) -> Status {
        while workspace.meter.has_credit() {
            if !self.walk.is_over() {
                if let Some(of) = self.walk.next(&self.parts, workspace.store, workspace.meter) {
                    self.try_loop(workspace, Candidate::of(of));
                }
            } else if self.spare < self.weight {
                self.spare += 1;
                let has_views = self.has_views(workspace.store) && self.spare >= self.view_weight();
                if has_views || self.spare == self.solver_weight(workspace.store) {
                    self.walk.start(&self.parts, workspace.store, self.weight - self.spare);
                }
            } else {
                return Status::Finished;
            }
        }
        Status::Running
    }

    fn has_views(&self, store: &Store<'_>) -> bool {
        Trace::fits(store) && store.layout.frame != Frame::Probe
    }

    fn view_weight(&self) -> u32 {
        if self.output == Output::Number { tuning::VIEW } else { tuning::ARRAY_VIEW }
    }

    /// A device shows every loop to the solvers at once, as it has few.
    fn solver_weight(&self, store: &Store<'_>) -> u32 {
        if store.is_small { 0 } else { tuning::SOLVED }
    }

    fn try_loop(&mut self, workspace: &mut Workspace<'_, '_>, candidate: Candidate) -> Option<()> {
        workspace.tighten(self.target.best.map(|best| best.cost));
        let (store, of) = (&*workspace.store, candidate.of);
        let guard = of.guard.map_or(0, |(test, _)| store.cost(test));
        if store.cost(of.start) + store.cost(of.update) + guard >= workspace.limit
            || (self.output != Output::Number && !Trace::fits(store))
        {
            return None;
        }
        let readings = self.readings[0] | if of.guard.is_some() { self.readings[1] } else { 0 };
        let (mut code, solver_weight) = (Code::new(), self.solver_weight(store));
        code.write_loop(store, &of)?;
        if self.spare == 0 && solver_weight > 0 {
            return self.try_code(workspace, &code, candidate, readings);
        }
        self.run(workspace, &code, 0)?;
        let has_views = self.has_views(workspace.store);
        if has_views && !self.is_new(workspace, self.spare, Sort::TurnNumber, &[Trace::Before, Trace::After])
        {
            return None;
        }
        if self.spare == solver_weight && self.output != Output::Filter {
            self.offer_all(workspace, candidate, readings & self.solvable, false);
        }
        if has_views {
            for (extra, solves) in [(0, false), (solver_weight, true)] {
                let weight = self.spare.checked_sub(self.view_weight() + extra)?;
                for place in self.parts.views.places(weight..weight + 1) {
                    for is_after in [false, true] {
                        let view = self.parts.views.id(place);
                        self.try_view(workspace, Candidate { is_after, ..candidate }, view, solves);
                    }
                }
            }
        }
        Some(())
    }

    fn try_view(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        mut candidate: Candidate,
        view: Id,
        solves: bool,
    ) -> Option<()> {
        let (node, mut code) = (*workspace.store.node(view), Code::new());
        // The older state is the one before the update, and the state after it has been read already.
        if if candidate.is_after {
            workspace.store.rule(view) == Rule::State
        } else {
            node.has(flag::OLDER_STATE)
        } {
            return None;
        }
        code.write_view(workspace.store, &candidate, view)?;
        let (is_test, last) = (node.sort().is_test(), Reading::Last.bit());
        let mut readings = self.readings[usize::from(is_test)] & !last;
        if candidate.is_after && !code.reads_turn {
            readings |= self.readings[0] & last;
        }
        if self.output == Output::Map {
            readings = self.readings[0];
        }
        (candidate.value, candidate.test) = if is_test { (None, Some(view)) } else { (Some(view), None) };
        if !solves {
            return self.try_code(workspace, &code, candidate, readings);
        } else if self.output != Output::Filter {
            self.run(workspace, &code, 0)?;
            self.offer_all(workspace, candidate, readings & self.solvable, false);
        }
        Some(())
    }

    fn run(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        code: &Code,
        readings: Readings,
    ) -> Option<Readings> {
        let (check, mut work) = (Check { wanted: self.target.wanted(), readings }, 0);
        let right = run::run(workspace.level, workspace.store, code, check, self.totals, &mut work);
        workspace.meter.spend(work);
        workspace.candidates += 1;
        if right == Err(Failure::Idle) {
            self.walk.skip_start();
        }
        right.ok()
    }

    /// Looks for one of `readings` that is right as it stands.
    fn try_code(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        code: &Code,
        candidate: Candidate,
        readings: Readings,
    ) -> Option<()> {
        let right = self.run(workspace, code, Some(readings).filter(|&readings| readings != 0)?)?;
        if HAS_EXTRAS && self.output == Output::Filter {
            return self.try_filter(workspace, candidate, right & Reading::Count(true).bit() != 0);
        }
        self.offer_all(workspace, candidate, right, true);
        Some(())
    }

    /// Whether no lighter loop has left these columns for the same purpose.
    fn is_new(&self, workspace: &mut Workspace<'_, '_>, purpose: u32, sort: Sort, traces: &[Trace]) -> bool {
        let (store, mut key) = (&mut *workspace.store, u64::from(purpose) + 1);
        for trace in traces {
            let column = store.pad(trace.start(store), sort.scope());
            workspace.meter.spend(20 + column.len() as u64 / 8);
            key = scramble(key) ^ hash_of(workspace.level, sort, column);
        }
        let is_new = store.table.get(key).is_none();
        // In little memory, the columns need the table first.
        if is_new && !(store.is_small && store.has_room(Scope::Turn)) {
            store.table.insert(key, 0);
        }
        is_new
    }

    /// Shows these readings of the last run to the target.
    fn offer_all(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        candidate: Candidate,
        readings: Readings,
        are_right: bool,
    ) {
        let is_view = candidate.value.or(candidate.test).is_some();
        for at in (0..=READINGS.len()).filter(|at| readings >> at & 1 != 0) {
            let store = &mut *workspace.store;
            let (reading, sort) = match READINGS.get(at) {
                Some(&reading) => {
                    for group in 0..store.layout.groups() {
                        let total = &self.totals[(group * READINGS.len() + at) * LANES..][..LANES];
                        store.cells[group * LANES..][..LANES].copy_from_slice(total);
                    }
                    (reading, Sort::Number)
                }
                None if HAS_EXTRAS => {
                    let start = if is_view { Trace::View } else { Trace::After }.start(store);
                    store.cells.copy_within(start..start + store.layout.count(Scope::Turn), 0);
                    (Reading::Each, Sort::TurnNumber)
                }
                None => break,
            };
            let candidate = Candidate { reading, ..candidate };
            if !self.is_new(workspace, u32::MAX, sort, &[Trace::View]) && !are_right {
                continue;
            }
            let cost = candidate.cost(workspace.store, workspace.costs);
            workspace.meter.spend(40);
            if cost < workspace.limit {
                let id = workspace.store.draft_reading(sort, cost);
                self.show(workspace, id, Some((candidate, id)));
                workspace.store.drop_drafts();
            }
        }
    }

    fn show(&mut self, workspace: &mut Workspace<'_, '_>, id: Id, found: Option<(Candidate, Id)>) {
        let before = self.target.best;
        self.target.consider(workspace, id);
        self.target.end_batch(workspace);
        if self.target.best != before {
            self.found = found;
        }
    }

    /// Looks for the value to keep, given a test that holds as often as there are outputs.
    fn try_filter(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        candidate: Candidate,
        holds: bool,
    ) -> Option<()> {
        let (store, mut candidate) =
            (&mut *workspace.store, Candidate { reading: Reading::Keep(holds), ..candidate });
        let (flags, count) = (Trace::Flag.start(store), store.layout.count(Scope::Turn));
        if candidate.test.is_some() {
            store.cells.copy_within(..count, flags);
        }
        if !self.is_new(workspace, self.spare, Sort::TurnTest, &[Trace::Flag, Trace::Before]) {
            return None;
        }
        let timings: &[bool] = if candidate.test.is_some() { &[candidate.is_after] } else { &[false, true] };
        for place in self.parts.arms.places(0..tuning::HEAVIEST_KEPT + 1) {
            for &is_after in timings {
                let (value, mut code) = (self.parts.arms.id(place), Code::new());
                (candidate.value, candidate.is_after) = (Some(value), is_after);
                let cost = candidate.cost(workspace.store, workspace.costs);
                let has_run = cost < workspace.limit
                    && code.write_view(workspace.store, &candidate, value).is_some()
                    && self.run(workspace, &code, 0).is_some();
                let (layout, cells) = (&workspace.store.layout, &*workspace.store.cells);
                let is_right = |lane| {
                    let kept = layout.cells_of(lane).filter(|&at| (cells[flags + at] != 0) == holds);
                    kept.map(|at| cells[at]).eq(layout.output(lane).iter().copied())
                };
                if has_run && (0..layout.count(Scope::Example)).all(is_right) {
                    (self.target.best, self.found) =
                        (Some(Solution { id: value, cost }), Some((candidate, value)));
                    workspace.limit = cost;
                }
            }
        }
        Some(())
    }

    pub(super) fn lower(&self, lowerer: &mut Lowerer<'_>) -> Option<()> {
        let store = lowerer.store;
        let own = self.found.iter().flat_map(|found| found.0.symbols(store)).flatten();
        lowerer.pay(|symbols| own.fold(symbols, Symbols::with));
        lower::write(lowerer, self.found, self.target.best?.id)
    }
}
