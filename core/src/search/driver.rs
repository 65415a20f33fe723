//! Shares a budget among the searches, and decides when an answer is good enough.
//!
//! Work goes out in rounds. Within a round the jobs know nothing of each other, so they may run in
//! any order or at once; what they find is merged by cost and then by job number.

use core::fmt;

use fearless_simd::Level;

use super::bank::{Bank, Givens};
use super::costs::{Cost, Costs, evidence};
use super::expression::Expressions;
use super::job::{Answer, AnySearch, Env, Job};
use super::lines::{CheapestFirst, Repair, suits_paper};
use super::plan::{Method, Searches, plan, plan_filling};
use super::ranker::{Ranker, Word};
use super::sketch::{self, Filler};
use super::steps::{self, Steps};
use super::sweep::Sweep;
use super::tuning::{self, Patience};
use crate::arena::{Arena, Block};
use crate::lang::{Library, MAX_SCRATCH, Op, Sketch};
use crate::resume::{Resumable, Status, Work};
use crate::task::Task;

/// Which programs to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// Everything the language can say.
    #[default]
    Full,
    /// Wild and Porter's nine lines over an array and a number.
    Paper,
}

/// What steers a synthesis.
#[derive(Clone, Debug)]
pub struct Config<'l> {
    /// Which programs to search.
    pub language: Language,
    /// Which searches may run.
    pub searches: Searches,
    /// The functions that an answer may call.
    pub library: Library<'l>,
    /// What each piece of a program costs.
    pub costs: Costs,
    /// What orders the steps and shares out the work, in place of hand-set odds.
    pub ranker: Option<&'l dyn Ranker>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The vector instructions to use. They do not change the answer.
    pub level: Level,
}

/// Why a synthesis cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    /// No search fits in the memory.
    #[error("the memory is too small for these examples")]
    OutOfMemory,
    /// Every search that suits the task is switched off.
    #[error("every search that suits these examples is switched off")]
    NoSearch,
    /// The task does not have the paper's types.
    #[error("the paper's language takes an array and a number, and returns an array of the same length")]
    NotForPaper,
    /// The sketch is for another kind of function.
    #[error("the sketch's parameters or result differ in number or type from the examples'")]
    OtherSketch,
    /// No filling of the sketch could be an answer.
    #[error("the sketch itself uses `{}`, which is forbidden", .0.spelling())]
    ForbiddenInSketch(Op),
}

/// Why a synthesis ended by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No search has a cheaper program left to try.
    Exhausted,
    /// A cheaper program became too unlikely to wait for.
    Patience,
    /// There is no answer, and more memory would let the searches go further.
    Memory,
}

impl Ending {
    /// One word for it, as reports give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exhausted => "exhausted",
            Self::Patience => "patience",
            Self::Memory => "memory",
        }
    }
}

/// Room for one search. [`MAX_JOBS`](super::MAX_JOBS) are enough for any task; with fewer, the
/// likeliest searches are kept.
pub type Slot<'m> = Option<Job<'m>>;

/// One synthesis.
pub struct Driver<'s, 'm> {
    config: Config<'m>,
    slots: &'s mut [Slot<'m>],
    evidence: Cost,
    /// The best answer and the number of its job.
    best: Option<(Answer, usize)>,
    /// The bound that this round's jobs were given.
    bound: Cost,
    work: Work,
    /// The work done when the answer last improved.
    found_at: Work,
    /// Jobs with no longer a delay than this have started.
    unlocked: Work,
    /// Whether a search was left out for want of memory.
    is_cramped: bool,
    /// Whether the ranker has set the jobs' shares.
    is_ranked: bool,
    ending: Option<Ending>,
}

impl<'s, 'm> Driver<'s, 'm> {
    /// Plans the searches for `task` and divides `memory` among them.
    pub fn new(
        task: Task<'m>,
        config: Config<'m>,
        slots: &'s mut [Slot<'m>],
        memory: &'m mut [Block],
    ) -> Result<Self, SetupError> {
        Self::with_sketch(task, None, config, slots, memory)
    }

    /// Like [`Self::new`], but if there is a sketch, the searches only fill its holes.
    pub fn with_sketch(
        task: Task<'m>,
        sketch: Option<&'m Sketch>,
        config: Config<'m>,
        slots: &'s mut [Slot<'m>],
        memory: &'m mut [Block],
    ) -> Result<Self, SetupError> {
        sketch.map_or(Ok(()), |sketch| sketch::check(sketch, task, &config.costs))?;
        if config.language == Language::Paper && !suits_paper(task) {
            return Err(SetupError::NotForPaper);
        }
        let mut arena = Arena::new(memory);
        let mut plan = sketch.map_or_else(|| plan(task, &config), plan_filling);
        if plan.is_empty() {
            return Err(SetupError::NoSearch);
        }
        // The likeliest searches get the least that they need, and then all share what is left.
        let (longest, mut spread) = (task.longest(), arena.bytes_left());
        let mut free_slots = slots.len();
        let is_cramped = plan.iter().map(|entry| entry.0.least_memory(longest)).sum::<usize>() > spread;
        plan.retain(|(method, _)| {
            let left = spread.checked_sub(method.least_memory(longest)).filter(|_| free_slots > 0);
            left.inspect(|&left| (spread, free_slots) = (left, free_slots - 1)).is_some()
        });
        let shares: u64 = plan.iter().map(|entry| u64::from(entry.1)).sum();
        slots.fill_with(|| None);
        for (slot, &(method, share)) in slots.iter_mut().zip(&plan) {
            let bytes = method.least_memory(longest) + (spread as u64 * u64::from(share) / shares) as usize;
            let part =
                Arena::new(arena.blocks(bytes / size_of::<Block>() * size_of::<Block>()).unwrap_or_default());
            let space = match method {
                Method::Sketch { .. } => sketch::space_for(task, bytes),
                Method::Steps => steps::SPACE + MAX_SCRATCH * longest,
                _ => 0,
            };
            *slot = Job::new(task, (share, method.delay()), space, part, |arena| match method {
                Method::Bank(shape) => {
                    Bank::new(task, shape, &config.costs, Givens::default(), arena).map(AnySearch::Bank)
                }
                Method::Steps => Steps::new(task, config.library, &config.costs, config.ranker, arena)
                    .map(AnySearch::Steps),
                Method::Expression(_) => {
                    Expressions::new(task, &config.costs, arena).map(AnySearch::Expression)
                }
                Method::Sweep { data, place } => Sweep::new(task, data, place, arena).map(AnySearch::Sweep),
                Method::Sketch { climbs } => {
                    Filler::new(task, (sketch?, climbs), config.seed, space, arena).map(AnySearch::Sketch)
                }
                Method::Enumeration => {
                    CheapestFirst::new(task, config.language, arena).map(AnySearch::Enumeration)
                }
                Method::Repair { stream } => {
                    let seed = config.seed ^ u64::from(stream) << 56;
                    Repair::new(task, config.language, seed, config.searches.em, arena).map(AnySearch::Repair)
                }
            });
        }
        if slots.iter().all(Option::is_none) {
            return Err(SetupError::OutOfMemory);
        }
        let evidence = evidence(task);
        let mut driver = Self {
            config,
            slots,
            evidence,
            best: None,
            bound: evidence + tuning::SLACK,
            work: 0,
            found_at: 0,
            unlocked: 0,
            is_cramped,
            is_ranked: false,
            ending: None,
        };
        driver.next_round();
        Ok(driver)
    }

    /// Goes on from a program that is known to fit, priced by this driver's costs. The more `effort` it took
    /// to find, the longer a cheaper one is waited for.
    pub fn adopt(&mut self, answer: Answer, effort: Work) {
        (self.bound, self.found_at) = (self.bound.min(answer.cost), self.work.max(effort));
        self.best = Some((answer, 0));
        self.next_round();
    }

    /// Between rounds, makes it look only for programs that cost less than `bound`.
    pub fn tighten(&mut self, bound: Cost) {
        self.bound = self.bound.min(bound);
    }

    /// The cheapest program so far that fits every example.
    pub fn answer(&self) -> Option<&Answer> {
        self.best.as_ref().map(|best| &best.0)
    }

    /// The job that found the answer.
    pub fn winner(&self) -> Option<&Job<'m>> {
        self.slots.get(self.best.as_ref()?.1)?.as_ref()
    }

    /// The work handed out so far.
    pub fn work(&self) -> Work {
        self.work
    }

    /// How many programs and columns have been run.
    pub fn candidates(&self) -> u64 {
        self.slots.iter().flatten().map(Job::candidates).sum()
    }

    /// Whether further steps do nothing.
    pub fn status(&self) -> Status {
        if self.ending.is_some() { Status::Finished } else { Status::Running }
    }

    /// Why it has finished, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Writes whole lines on what each search has tried.
    pub fn explain(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        self.slots.iter().flatten().filter(|job| job.candidates() > 0).try_for_each(|job| job.explain(f))
    }

    /// The work that is left in this round.
    pub fn round_left(&self) -> Work {
        self.slots.iter().flatten().map(Job::quota).sum()
    }

    /// Lends the jobs to `run`, which may step them in any order or at once and returns their
    /// answers with their slot numbers. If it spends every quota, the effect is that of
    /// `step(self.round_left())`.
    pub fn lend_round<Found>(&mut self, run: impl FnOnce(&mut [Slot<'m>], &Env<'_>) -> Found)
    where
        Found: IntoIterator<Item = (Answer, usize)>,
    {
        let before = self.round_left();
        let env = Env { costs: &self.config.costs, level: self.config.level, bound: self.bound };
        for found in run(self.slots, &env) {
            if self.best.as_ref().is_none_or(|best| (found.0.cost, found.1) < (best.0.cost, best.1)) {
                self.best = Some(found);
            }
        }
        self.work += before - self.round_left();
        if before > 0 && self.round_left() == 0 {
            self.next_round();
        }
    }

    /// Once, moves most of the work to the jobs that the ranker expects to win.
    fn rank_jobs(&mut self) {
        let Some(ranker) = self.config.ranker.filter(|_| !self.is_ranked) else { return };
        let total = self.slots.iter().flatten().map(|job| job.share).sum::<u32>() as f32;
        let chance =
            |job: &Job<'_>| ranker.rate(Word::of(job)).map_or(job.share as f32 / total, |rate| rate.here);
        let chances: f32 = self.slots.iter().flatten().map(chance).sum();
        for job in self.slots.iter_mut().flatten() {
            let ranked = (1.0 - tuning::UNRANKED_PART) * total * chance(job) / chances;
            job.share = (ranked + tuning::UNRANKED_PART * job.share as f32) as u32 + 1;
        }
        self.is_ranked = true;
    }

    fn next_round(&mut self) {
        if let Some(cost) = self.answer().map(|answer| answer.cost).filter(|&cost| cost < self.bound) {
            (self.bound, self.found_at) = (cost, self.work);
        }
        let bound = self.bound;
        self.slots.iter_mut().flatten().for_each(|job| job.verifier.drop_beaten(bound));
        let is_open = |job: &Job<'_>| !job.finished && job.floor() < bound;
        // Without an answer, a waiting job starts as soon as nothing else is left to do.
        let earliest = self.slots.iter().flatten().filter(|job| is_open(job)).map(|job| job.delay).min();
        self.unlocked =
            self.unlocked.max(self.work).max(earliest.filter(|_| self.best.is_none()).unwrap_or(0));
        let now = self.unlocked;
        let is_live = |job: &Job<'_>| is_open(job) && job.delay <= now;
        let checking = self.slots.iter().flatten().any(Job::is_checking);
        // Steps seldom beat a convincing answer, and the banks alone settle most tasks at once.
        let is_convinced = self.best.is_some() && self.evidence >= bound + tuning::CONVINCING_MARGIN;
        if cfg!(feature = "large-programs") && !is_convinced && self.work >= tuning::RANKER_DELAY {
            self.rank_jobs();
        }
        let steps_wait = is_convinced || (self.work < tuning::BANKS_FIRST && !self.is_ranked);
        let share = |job: &Job<'_>| {
            Work::from(job.share)
                / if job.takes_steps() && steps_wait { tuning::WAITING_STEPS_DIVISOR } else { 1 }
        };
        let shares: Work = self.slots.iter().flatten().filter(|job| is_live(job)).map(share).sum();
        let lacks_memory = || self.is_cramped || self.slots.iter().flatten().any(Job::is_full);
        let has_waited = !checking && self.work >= patience(self.evidence, bound, self.found_at);
        self.ending = match self.best {
            None if shares == 0 && lacks_memory() => Some(Ending::Memory),
            _ if shares == 0 => Some(Ending::Exhausted),
            Some(_) if has_waited => Some(Ending::Patience),
            _ => None,
        };
        if self.ending.is_some() {
            return;
        }
        let round = (self.work / tuning::ROUND_DIVISOR).clamp(tuning::FIRST_ROUND, tuning::LONGEST_ROUND);
        // Among very many examples, checking a likely answer comes before searching on.
        let promising =
            self.slots.iter_mut().flatten().filter_map(|job| Some((job.verifier.promising()?, job)));
        if let Some((_, job)) = promising.min_by_key(|entry| entry.0) {
            job.quota = round;
            return;
        }
        for job in self.slots.iter_mut().flatten().filter(|job| is_live(job)) {
            job.quota = round * share(job) / shares;
        }
    }
}

impl Resumable for Driver<'_, '_> {
    fn step(&mut self, mut budget: Work) -> Status {
        while budget > 0 && self.ending.is_none() {
            let before = self.work;
            self.lend_round(|slots, env| {
                let (number, job) = slots
                    .iter_mut()
                    .enumerate()
                    .find_map(|(number, slot)| Some((number, slot.as_mut().filter(|job| job.quota > 0)?)))?;
                Some((job.step(env, budget)?, number))
            });
            budget -= self.work - before;
        }
        self.status()
    }
}

/// The work after which a cheaper answer is not worth waiting for.
pub(super) fn patience(evidence: Cost, bound: Cost, found_at: Work) -> Work {
    let margin = evidence.saturating_sub(bound);
    let [rows @ .., last] = &tuning::PATIENCE;
    let Patience { least, times, .. } = *rows.iter().find(|row| margin >= row.margin).unwrap_or(last);
    let doublings = bound.saturating_sub(tuning::SHORT_ANSWER) / tuning::BITS_PER_PATIENCE_DOUBLING;
    (least << doublings.min(tuning::MOST_PATIENCE_DOUBLINGS))
        .min(least.max(tuning::LONGEST_DOUBLED_PATIENCE))
        .max(found_at.saturating_mul(times))
}
