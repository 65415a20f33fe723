//! Runs the planned searches one after another in the same memory.
//!
//! A small device's memory, divided as the [`Driver`](super::Driver) divides it, would hold a few
//! dozen columns for each search. Here each has all of it for one leg. After the last leg they all
//! start over, with several times the work.

use super::bank::{Bank, Givens};
use super::costs::{Cost, Costs, evidence};
use super::driver::{Config, SetupError, patience};
use super::job::{Answer, Env, Search};
use super::plan::{Method, Plan, plan};
use super::sweep::Sweep;
use super::tuning::SLACK;
use super::verifier::{Event, Verifier};
use crate::arena::{Arena, Block};
use crate::guide::{Prior, Reading, Trust};
use crate::resume::{Meter, Status, Work};
use crate::task::Task;

/// The work of the likeliest search's first leg, and how many times longer each lap's legs are.
const FIRST_LEG: Work = 60_000;
const GROWTH: Work = 4;
/// A search sits out the laps in which it would hardly get started.
const SHORTEST_LEG: Work = 15_000;
/// What it takes to set up a leg.
const HANDOVER: Work = 3000;

/// The guide, and the searches that are worth their code on a slow processor.
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Runner<'m> {
    Guide(Reading<'m>),
    Bank(Bank<'m>),
    Sweep(Sweep<'m>),
}

/// The search that has a [`Relay`]'s memory. The memory is free again once the leg is dropped.
#[derive(Default)]
pub struct Leg<'m> {
    runner: Option<Runner<'m>>,
    verifier: Option<Verifier<'m>>,
}

impl<'m> Leg<'m> {
    /// Lets go of the memory, as dropping does.
    pub fn end(&mut self) {
        (self.runner, self.verifier) = (None, None);
    }

    #[inline(never)]
    fn read(&mut self, guide: &Prior<'_>, arena: Arena<'m>) {
        self.runner = Some(Runner::Guide(Reading::new(guide, arena)));
    }

    /// Nothing if the search does not fit.
    #[inline(never)]
    fn start(&mut self, task: Task<'m>, method: Method, costs: &Costs, mut arena: Arena<'m>) -> Option<()> {
        self.verifier = Verifier::new(task, 0, &mut arena);
        self.runner = match method {
            Method::Bank(shape) => Bank::new(task, shape, costs, Givens::default(), arena).map(Runner::Bank),
            Method::Sweep { data, place } => Sweep::new(task, data, place, arena).map(Runner::Sweep),
            _ => None,
        };
        (self.verifier.is_some() && self.runner.is_some()).then_some(())
    }
}

/// One synthesis in little memory.
///
/// The same task, configuration, memory and work give the same answer, however the work is sliced.
///
/// ```
/// # use exempla_core::{Level, arena::Block, lang::*, resume::Status, search::*, task::Task};
/// # let signature = Signature::new(&[Kind::Number], Returns::Number).unwrap();
/// # let task = Task::new(signature, &[1, 30, 2, 60, 7, 210, 40, 1200], &[1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
/// # let (searches, costs, level) = (Searches::default(), HandSet.costs(task), Level::baseline());
/// # let config = Config { language: Language::Full, searches, library: exempla_core::lang::Library::STANDARD, costs, ranker: None, seed: 0, level };
/// let mut memory = [Block::ZERO; 512];
/// let mut relay = Relay::new(task, config, None);
/// while relay.status() == Status::Running {
///     let mut leg = Leg::default();
///     relay.lend(&mut leg, &mut memory)?;
///     while relay.has_leg() {
///         relay.step(&mut leg, 1000);
///     }
/// }
/// assert!(relay.answer().is_some());
/// # Ok::<(), SetupError>(())
/// ```
pub struct Relay<'t> {
    task: Task<'t>,
    config: Config<'t>,
    /// The model that has yet to read the task.
    guide: Option<Prior<'t>>,
    /// The searches that may still find something cheaper.
    plan: Plan,
    /// The one that has the current leg, or the next.
    place: usize,
    /// The work for each unit of a share in this lap; 0 until there is a plan.
    pace: Work,
    /// The work at which the current leg started, and the work that it may do.
    leg: Option<(Work, Work)>,
    granted: Work,
    work: Work,
    has_started: bool,
    evidence: Cost,
    best: Option<Answer>,
    found_at: Work,
}

impl<'t> Relay<'t> {
    /// With a `guide`, the first leg is its look at `task`, and its beliefs then move the costs in `config`.
    pub fn new(task: Task<'t>, config: Config<'t>, guide: Option<Prior<'t>>) -> Self {
        Self {
            task,
            config,
            guide,
            plan: Plan::new(),
            place: 0,
            pace: 0,
            leg: None,
            granted: 0,
            work: 0,
            has_started: false,
            evidence: evidence(task),
            best: None,
            found_at: 0,
        }
    }

    /// The cheapest program so far that fits every example.
    pub fn answer(&self) -> Option<&Answer> {
        self.best.as_ref()
    }

    /// The work done so far.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Whether further steps do nothing.
    pub fn status(&self) -> Status {
        let is_over =
            self.leg.is_none() && self.pace > 0 && (self.plan.is_empty() || self.work >= self.patience());
        if is_over { Status::Finished } else { Status::Running }
    }

    /// Whether a leg is under way. If not, [`Self::step`] does nothing until [`Self::lend`] starts one.
    pub fn has_leg(&self) -> bool {
        self.leg.is_some()
    }

    /// Whether granted work is waiting for [`Self::lend`].
    pub fn is_waiting(&self) -> bool {
        self.work < self.granted && self.leg.is_none() && self.status() == Status::Running
    }

    /// Starts the next leg in `memory`, which should have the same size every time.
    ///
    /// No leg starts if this makes the plan, or drops a search that does not fit. It is an error if none fits.
    pub fn lend<'m>(&mut self, leg: &mut Leg<'m>, memory: &'m mut [Block]) -> Result<(), SetupError>
    where
        't: 'm,
    {
        if let Some(guide) = &self.guide {
            leg.read(guide, Arena::new(memory));
            self.leg = Some((self.work, Work::MAX));
            return Ok(());
        } else if self.pace == 0 {
            self.make_plan();
            return Ok(());
        }
        while let Some(&(method, share)) = self.plan.get(self.place) {
            // Without a vector unit, a sweep's work takes about three times as long as a bank's.
            let slowness = if matches!(method, Method::Sweep { .. }) { 3 } else { 1 };
            let quota = self.pace.saturating_mul(share.into()) / slowness;
            if quota < SHORTEST_LEG {
                self.pass_on(false);
                continue;
            }
            self.work += HANDOVER;
            match leg.start(self.task, method, &self.config.costs, Arena::new(memory)) {
                Some(()) => (self.leg, self.has_started) = (Some((self.work, quota)), true),
                None => self.pass_on(true),
            }
            break;
        }
        if self.has_started || !self.plan.is_empty() { Ok(()) } else { Err(SetupError::OutOfMemory) }
    }

    /// Grants `budget` more work, and does as much of it as is left of `leg`. The next leg gets the rest.
    pub fn step(&mut self, leg: &mut Leg<'_>, budget: Work) -> Status {
        self.granted = self.granted.saturating_add(budget);
        while let Some((start, quota)) = self.leg {
            let (search, verifier): (&mut dyn Search, _) = match (&mut leg.runner, &mut leg.verifier) {
                (Some(Runner::Bank(bank)), Some(verifier)) => (bank, verifier),
                (Some(Runner::Sweep(sweep)), Some(verifier)) => (sweep, verifier),
                (Some(Runner::Guide(reading)), _) => {
                    self.read(reading);
                    break;
                }
                _ => break,
            };
            // The last search need not make way, and a check that is under way gets as much work again.
            let end = if self.plan.len() == 1 { Work::MAX } else { start.saturating_add(quota) };
            let end = end.min(self.patience());
            let end =
                if self.work >= end && verifier.is_checking() { end.saturating_add(quota) } else { end };
            if self.work >= end {
                self.pass_on(false);
            } else if self.work >= self.granted {
                break;
            } else {
                self.run(search, verifier, end.min(self.granted) - self.work);
            }
        }
        self.status()
    }

    #[inline(never)]
    fn read(&mut self, reading: &mut Reading<'_>) {
        let mut meter = Meter::default();
        meter.grant(self.granted.saturating_sub(self.work));
        if let Some(beliefs) =
            self.guide.as_ref().and_then(|guide| reading.step(guide, self.task, &mut meter))
        {
            // Only the cheapest columns fit, so it pays to take the guide at its word.
            self.config.costs = beliefs.steer(self.config.costs.clone(), Trust::BOLD);
            self.config.costs.forbid(self.config.costs.forbidden());
            (self.guide, self.leg) = (None, None);
        }
        self.work += meter.spent();
    }

    #[inline(never)]
    fn make_plan(&mut self) {
        self.plan = plan(self.task, &self.config);
        self.plan.retain(|entry| matches!(entry.0, Method::Bank(_) | Method::Sweep { .. }));
        self.pace = FIRST_LEG.div_ceil(self.plan.first().map_or(1, |likeliest| likeliest.1.into()));
        self.work += HANDOVER;
    }

    fn run(&mut self, search: &mut dyn Search, verifier: &mut Verifier<'_>, budget: Work) {
        let env = Env { costs: &self.config.costs, level: self.config.level, bound: self.bound() };
        let mut meter = Meter::default();
        meter.grant(budget);
        let event = verifier.step(search, &env, &mut meter);
        self.work += meter.spent();
        match event {
            Event::Paused | Event::Rejected => {}
            Event::Finished => self.pass_on(true),
            Event::Found(answer) => self.keep(answer),
        }
    }

    /// Kept out of line, so that a copy of the answer is not on the stack during a search.
    #[inline(never)]
    fn keep(&mut self, answer: &Answer) {
        (self.best, self.found_at) = (Some(answer.clone()), self.work);
    }

    /// Ends the leg. A search that `is_done` gets no more.
    fn pass_on(&mut self, is_done: bool) {
        self.leg = None;
        if is_done {
            self.plan.remove(self.place);
        } else {
            self.place += 1;
        }
        if self.place == self.plan.len() {
            (self.place, self.pace) = (0, self.pace.saturating_mul(GROWTH));
        }
    }

    fn bound(&self) -> Cost {
        self.answer().map_or(self.evidence + SLACK, |answer| answer.cost)
    }

    fn patience(&self) -> Work {
        self.answer().map_or(Work::MAX, |answer| patience(self.evidence, answer.cost, self.found_at))
    }
}
