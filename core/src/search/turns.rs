//! The order in which a driver's jobs take turns with all of a small memory.
//!
//! Divided among the jobs, such a memory would hold a few dozen columns for each. Instead each job has all of
//! it for one turn. After the last turn they all start over, with several times the work.
//!
//! Even all of it holds only the cheapest columns, and more work does not change which. So between those passes
//! come short random restarts, in which a bank does without most of its rules and gets deeper with the rest.

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::costs::{Costs, Part, Symbol};
use super::plan::{Method, Plan};
use super::tuning;
use crate::random::below;
use crate::resume::Work;

/// What nearly every program is made of, or is charged.
const NEVER_DROPPED: [Part; 6] =
    [Part::Param, Part::Element, Part::State, Part::Fold, Part::UnusedParam, Part::Strain];

pub(super) struct Turns {
    plan: Plan,
    /// The places of the plan that have a turn in each pass, and of those that have filled the memory, as bits.
    open: u32,
    full: u32,
    /// The place whose turn it is, or is next after the restarts.
    place: usize,
    /// The work for each unit of a share in this pass.
    pace: Work,
    /// The work of the passes that restarts have yet to match, and the restarts so far.
    owed: Work,
    restarts: u32,
    /// The costs of the restart that is under way.
    restart: Option<Costs>,
    random: Xoshiro128PlusPlus,
}

const _: () = assert!(super::MAX_JOBS < u32::BITS as usize);

impl Turns {
    /// Nothing if `plan` is empty.
    pub(super) fn new(plan: Plan, seed: u64) -> Option<Self> {
        let pace = tuning::FIRST_TURN.div_ceil(plan.first()?.1.into());
        let (open, random) = ((1 << plan.len()) - 1, Xoshiro128PlusPlus::seed_from_u64(seed));
        Some(Self { plan, open, full: 0, place: 0, pace, owed: 0, restarts: 0, restart: None, random })
    }

    /// Whether no search has anything left to try. Beside a convincing answer, restarts are not wanted.
    pub(super) fn is_over(&self, are_restarts_wanted: bool) -> bool {
        self.open == 0 && self.restart.is_none() && !(are_restarts_wanted && self.may_restart())
    }

    fn may_restart(&self) -> bool {
        self.full != 0 && self.restarts < tuning::MOST_RESTARTS
    }

    /// Whether a search has been held back by the memory.
    pub(super) fn has_filled_memory(&self) -> bool {
        self.full != 0
    }

    /// Chooses whose turn it is. A search that would hardly get started is passed over.
    pub(super) fn next(&mut self, costs: &Costs, are_restarts_wanted: bool) -> Option<Method> {
        self.restart = None;
        loop {
            let is_due = self.open == 0 || (self.place == 0 && self.owed >= tuning::LEAST_RESTART_WORK);
            if is_due && are_restarts_wanted && self.may_restart() {
                return self.draw_restart(costs);
            } else if self.open == 0 {
                return None;
            } else if self.open >> self.place & 1 == 1 && self.length() >= tuning::SHORTEST_TURN {
                return Some(self.plan[self.place].0);
            }
            self.pass_on();
        }
    }

    /// Draws a full bank by the root of its share, and its rules by their costs.
    fn draw_restart(&mut self, costs: &Costs) -> Option<Method> {
        let root = |share: u32| libm::sqrt(share.into()) as u32;
        let full =
            self.plan.iter().zip(0..).filter(|(_, place)| self.full >> place & 1 == 1).map(|full| full.0);
        let mut drawn = below(&mut self.random, full.clone().map(|entry| root(entry.1)).sum());
        let &(method, _) = full.into_iter().find(|entry| {
            let is_drawn = drawn < root(entry.1);
            drawn = drawn.wrapping_sub(root(entry.1));
            is_drawn
        })?;
        let restart = self.restart.insert(costs.clone());
        for symbol in Symbol::all().filter(|symbol| !NEVER_DROPPED.map(Symbol::from).contains(symbol)) {
            let cost = costs.of(symbol);
            if below(&mut self.random, 100) < tuning::drop_percent(cost) {
                restart.set(symbol, (cost as u8).saturating_add(tuning::DROPPED_RULE_COST));
            }
        }
        self.restarts += 1;
        Some(method)
    }

    /// The costs of the present turn, unless they are the usual ones.
    pub(super) fn costs(&self) -> Option<&Costs> {
        self.restart.as_ref()
    }

    /// The work of the present turn.
    pub(super) fn length(&self) -> Work {
        let (method, share) = self.plan[self.place];
        match method.slowness_in_turns() {
            Some(slowness) if self.restart.is_none() => self.pace.saturating_mul(share.into()) / slowness,
            _ => tuning::RESTART,
        }
    }

    /// Ends the turn, which took `work`. A search that `is_done` has no turn in later passes.
    pub(super) fn end(&mut self, work: Work, is_done: bool, is_full: bool) {
        if self.restart.take().is_some() {
            self.owed = self.owed.saturating_sub(work.max(tuning::SHORTEST_TURN));
            return;
        }
        self.open &= !(u32::from(is_done) << self.place);
        self.full |= u32::from(is_full) << self.place;
        self.owed += work * tuning::RESTART_PERCENT / 100;
        self.pass_on();
    }

    fn pass_on(&mut self) {
        self.place += 1;
        if self.place == self.plan.len() {
            (self.place, self.pace) = (0, self.pace.saturating_mul(tuning::TURN_GROWTH));
        }
    }
}
