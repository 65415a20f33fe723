//! Shares a budget among the searches, and decides when an answer is good enough.
//!
//! Work goes out in rounds. Within a round the jobs know nothing of each other, so they may run in
//! any order or at once; what they find is merged by price and then by job number. In little memory
//! only one job exists at a time, and the jobs take [turns](Driver::in_turns).

use core::fmt;

use fearless_simd::Level;

use super::bank::Bank;
use super::costs::{Cost, Costs, evidence};
use super::job::{Answer, Env, Job};
use super::kinds::{AnySearch, Kinds, Request, SmallSearch};
use super::plan::{Plan, Searches, plan, plan_turns};
use super::ranker::{Ranker, Word};
use super::tuning;
use super::turns::Turns;
use crate::arena::{Arena, Block};
use crate::lang::{Library, Op, Sketch};
use crate::prior::Tables;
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
    /// The prior's tables, which rank the answers.
    pub tables: Tables<'l>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The vector instructions to use. They do not change the answer.
    pub level: Level,
}

impl Config<'_> {
    fn env(&self, bound: Cost) -> Env<'_> {
        Env { costs: &self.costs, tables: self.tables, library: self.library, level: self.level, bound }
    }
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
pub type Slot<'m, S = AnySearch<'m>> = Option<Job<'m, S>>;

/// One synthesis.
pub struct Driver<'s, 'm, S = AnySearch<'m>> {
    task: Task<'m>,
    config: Config<'m>,
    slots: &'s mut [Slot<'m, S>],
    state: State,
}

/// All that a driver knows apart from its jobs. It borrows nothing.
struct State {
    evidence: Cost,
    /// The most by which an answer is taken to cost less than that.
    widest_margin: Cost,
    /// The best answer and the number of its job.
    best: Option<(Answer, usize)>,
    /// The bound that this round's jobs were given.
    bound: Cost,
    work: Work,
    /// Work that was granted while the driver was waiting for memory comes on top of `work`.
    granted: Work,
    /// The work done when the answer last improved.
    found_at: Work,
    /// Jobs with no longer a delay than this have started.
    unlocked: Work,
    /// Whether a search was left out, or held back, for want of memory.
    is_cramped: bool,
    /// Whether the ranker has set the jobs' shares.
    is_ranked: bool,
    turns: Option<Turns>,
    ending: Option<Ending>,
}

/// A driver that has let go of its memory. See [`Driver::in_turns`].
pub struct Suspended(State);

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
        let (mut arena, mut plan) = (Arena::new(memory), checked_plan(task, sketch, &config)?);
        // The likeliest searches get the least that they need, and then all share what is left.
        let sizes = (task.longest(), task.shortest_example() * Bank::memory_per_element(task));
        let mut spread = arena.bytes_left();
        let mut free_slots = slots.len();
        let is_cramped = plan.iter().map(|entry| entry.0.least_memory(sizes)).sum::<usize>() > spread;
        plan.retain(|(method, _)| {
            let left = spread.checked_sub(method.least_memory(sizes)).filter(|_| free_slots > 0);
            left.inspect(|&left| (spread, free_slots) = (left, free_slots - 1)).is_some()
        });
        let shares: u64 = plan.iter().map(|entry| u64::from(entry.1)).sum();
        slots.fill_with(|| None);
        for (slot, &(method, share)) in slots.iter_mut().zip(&plan) {
            let bytes = method.least_memory(sizes) + (spread as u64 * u64::from(share) / shares) as usize;
            let part =
                Arena::new(arena.blocks(bytes / size_of::<Block>() * size_of::<Block>()).unwrap_or_default());
            Job::start(slot, Request { task, sketch, config: &config }, (method, share), part);
        }
        if slots.iter().all(Option::is_none) {
            return Err(SetupError::OutOfMemory);
        }
        let mut driver = Self { task, config, slots, state: State { is_cramped, ..State::new(task, None) } };
        driver.next_round();
        Ok(driver)
    }
}

impl<'s, 'm> Driver<'s, 'm, SmallSearch<'m>> {
    /// Plans the searches that suit a few dozen kilobytes, which then have all the memory in turn. Before each
    /// turn the driver [waits](Self::needs_memory) until it is [lent](Self::lend) that memory again.
    ///
    /// The same task, configuration, size of memory and work give the same answer, however the work is sliced.
    ///
    /// ```
    /// # use exempla_core::{Level, arena::Block, lang::*, resume::*, search::*, task::Task};
    /// # let signature = Signature::new(&[Kind::Number], Returns::Number).unwrap();
    /// # let task = Task::new(signature, &[1, 30, 2, 60, 7, 210, 40, 1200], &[1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    /// # let (searches, costs, level) = (Searches::default(), HandSet.costs(task), Level::baseline());
    /// # let config = Config { language: Language::Full, searches, library: Library::STANDARD, costs, ranker: None, tables: exempla_core::prior::Tables::UNTRAINED, seed: 0, level };
    /// let mut memory = [Block::ZERO; 512];
    /// let mut suspended = Driver::in_turns(task, config.clone(), &mut None)?.suspend();
    /// let answer = loop {
    ///     let mut slot = None;
    ///     let mut driver = Driver::resume(task, config.clone(), &mut slot, suspended);
    ///     driver.lend(&mut memory);
    ///     while driver.step(1000) == Status::Running && !driver.needs_memory() {}
    ///     if driver.status() == Status::Finished {
    ///         break driver.answer().cloned();
    ///     }
    ///     suspended = driver.suspend();
    /// };
    /// assert!(answer.is_some());
    /// # Ok::<(), SetupError>(())
    /// ```
    pub fn in_turns(
        task: Task<'m>,
        config: Config<'m>,
        slot: &'s mut Slot<'m, SmallSearch<'m>>,
    ) -> Result<Self, SetupError> {
        let plan = plan_turns(task, &config, checked_plan(task, None, &config)?);
        let turns = Turns::new(plan, config.seed).ok_or(SetupError::NoSearch)?;
        Ok(Self::resume(task, config, slot, Suspended(State::new(task, Some(turns)))))
    }

    /// Whether it is between turns. It then holds no memory, and steps only save up their work.
    pub fn needs_memory(&self) -> bool {
        self.state.turns.is_some() && self.state.ending.is_none() && self.slots.iter().all(Option::is_none)
    }

    /// Whether steps have granted work that is not done yet.
    pub fn has_credit(&self) -> bool {
        self.state.work < self.state.granted
    }

    /// Starts the next turn in `memory`, if the driver [needs](Self::needs_memory) it. A search that does not fit
    /// is dropped, and the driver then asks again.
    pub fn lend(&mut self, memory: &'m mut [Block]) {
        let (is_due, is_convinced) = (self.needs_memory(), self.state.is_convinced());
        let (Some(turns), [slot]) = (self.state.turns.as_mut().filter(|_| is_due), &mut *self.slots) else {
            return;
        };
        let Some(method) = turns.next(&self.config.costs, !is_convinced) else { return };
        let config = &Config { costs: turns.costs().unwrap_or(&self.config.costs).clone(), ..self.config };
        let request = Request { task: self.task, sketch: None, config };
        Job::start(slot, request, (method, 1), Arena::new(memory));
        if let Some(job) = slot {
            job.delay = 0;
        } else {
            turns.end(0, true, false);
            self.state.is_cramped = true;
        }
        self.state.work += tuning::TURN_SETUP;
        self.next_round();
    }

    /// Ends the borrow of the memory, so that safe code can lend it again. A turn that is under way starts over.
    pub fn suspend(self) -> Suspended {
        Suspended(self.state)
    }

    /// Goes on with a driver that was made by [`Self::in_turns`] from the same task and configuration.
    pub fn resume(
        task: Task<'m>,
        config: Config<'m>,
        slot: &'s mut Slot<'m, SmallSearch<'m>>,
        from: Suspended,
    ) -> Self {
        *slot = None;
        Self { task, config, slots: core::slice::from_mut(slot), state: from.0 }
    }
}

#[expect(private_bounds, reason = "other crates add no kinds of search")]
impl<'m, S: Kinds<'m>> Driver<'_, 'm, S> {
    /// Goes on from a program that is known to fit.
    pub fn adopt(&mut self, answer: Answer) {
        (self.state.bound, self.state.found_at) = (self.state.bound.min(answer.cost), self.state.work);
        self.state.best = Some((answer, 0));
        self.next_round();
    }

    /// Between rounds, makes it look only for programs that cost less than `bound`.
    pub fn tighten(&mut self, bound: Cost) {
        self.state.bound = self.state.bound.min(bound);
    }

    /// The likeliest program so far that fits every example.
    pub fn answer(&self) -> Option<&Answer> {
        self.state.best.as_ref().map(|best| &best.0)
    }

    /// Whether the answer costs far less than the outputs hold. It is a device's verdict, which knows of no rivals.
    pub fn is_sure(&self) -> Option<bool> {
        let cost = self.answer()?.cost;
        Some(self.state.evidence >= cost + tuning::SURE_MARGIN.max(tuning::SURE_MARGIN_PER_BIT * cost))
    }

    /// The work in all for which it would look for a cheaper answer. That grows with the answer's cost.
    pub fn patience(&self) -> Work {
        self.state.patience()
    }

    /// The job that found the answer.
    pub fn winner(&self) -> Option<&Job<'m, S>> {
        self.slots.get(self.state.best.as_ref()?.1)?.as_ref()
    }

    /// The work handed out so far.
    pub fn work(&self) -> Work {
        self.state.work
    }

    /// How many programs and columns have been run.
    pub fn candidates(&self) -> u64 {
        self.slots.iter().flatten().map(Job::candidates).sum()
    }

    /// Whether further steps do nothing.
    pub fn status(&self) -> Status {
        if self.state.ending.is_some() { Status::Finished } else { Status::Running }
    }

    /// Why it has finished, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.state.ending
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
    pub fn lend_round<Found>(&mut self, run: impl FnOnce(&mut [Slot<'m, S>], &Env<'_>) -> Found)
    where
        Found: IntoIterator<Item = (Answer, usize)>,
    {
        let before = self.round_left();
        let env = self.config.env(self.state.bound);
        for (answer, number) in run(self.slots, &env) {
            offer(&mut self.state.best, &answer, number);
        }
        self.account(before);
    }

    /// Counts the work done since the round had `before` left.
    fn account(&mut self, before: Work) {
        let left = self.round_left();
        self.state.work += before - left;
        let has_turn_ended =
            self.state.turns.is_some() && self.slots.iter().flatten().any(|job| job.finished);
        if before > 0 && (left == 0 || has_turn_ended) {
            self.end_turn();
            self.next_round();
        }
    }

    /// Once, moves most of the work to the jobs that the ranker expects to win.
    fn rank_jobs(&mut self) {
        let Some(ranker) = self.config.ranker.filter(|_| !self.state.is_ranked) else { return };
        let total = self.slots.iter().flatten().map(|job| job.share).sum::<u32>() as f32;
        let chance = |job: &Job<'m, S>| {
            ranker
                .rate(Word::of(job))
                .filter(|rate| rate.usual >= tuning::LEAST_RANKED_RATE)
                .map_or(job.share as f32 / total, |rate| rate.here)
        };
        let chances: f32 = self.slots.iter().flatten().map(chance).sum();
        for job in self.slots.iter_mut().flatten() {
            let ranked = (1.0 - tuning::UNRANKED_PART) * total * chance(job) / chances;
            job.share = (ranked + tuning::UNRANKED_PART * job.share as f32) as u32 + 1;
        }
        self.state.is_ranked = true;
    }

    /// Drops the job that has the memory, if it is done or has had its turn.
    fn end_turn(&mut self) {
        let bound = self.answer().map_or(self.state.bound, |answer| answer.cost);
        let (Some(turns), [slot]) = (&mut self.state.turns, &mut *self.slots) else { return };
        let Some(job) = slot else { return };
        let is_done = job.finished || job.floor() >= bound;
        if is_done || turn_left(turns, job) == 0 {
            // What a job has not used goes to the next.
            self.state.work = self.state.work - job.meter().granted() + job.meter().spent();
            turns.end(job.meter().spent(), is_done, job.search.is_full());
            self.state.is_cramped |= turns.has_filled_memory();
            *slot = None;
        }
    }

    fn next_round(&mut self) {
        if let Some(cost) = self.answer().map(|answer| answer.cost).filter(|&cost| cost < self.state.bound) {
            (self.state.bound, self.state.found_at) = (cost, self.state.work);
        }
        let bound = self.state.bound;
        self.slots.iter_mut().flatten().for_each(|job| job.verifier.drop_beaten(bound));
        let is_open = |job: &Job<'m, S>| !job.finished && job.floor() < bound;
        // Without an answer, a waiting job starts as soon as nothing else is left to do.
        let earliest = self.slots.iter().flatten().filter(|job| is_open(job)).map(|job| job.delay).min();
        self.state.unlocked = self
            .state
            .unlocked
            .max(self.state.work)
            .max(earliest.filter(|_| self.state.best.is_none()).unwrap_or(0));
        let now = self.state.unlocked;
        let checking = self.slots.iter().flatten().any(Job::is_checking);
        // Steps seldom beat a convincing answer, and the banks alone settle most tasks at once.
        let is_convinced = self.state.is_convinced();
        let delay = |job: &Job<'m, S>| {
            if job.search.takes_steps() && is_convinced { tuning::BANKS_FIRST } else { job.delay }
        };
        let is_live = |job: &Job<'m, S>| is_open(job) && delay(job) <= now;
        if cfg!(feature = "large-programs") && !is_convinced && self.state.work >= tuning::RANKER_DELAY {
            self.rank_jobs();
        }
        let steps_wait = is_convinced || (self.state.work < tuning::BANKS_FIRST && !self.state.is_ranked);
        let others = self.slots.iter().flatten().filter(|job| is_live(job) && !job.search.takes_steps());
        let most = others.map(|job| Work::from(job.share)).sum::<Work>() * tuning::MOST_STEPS_PERCENT / 100;
        let share = |job: &Job<'m, S>| match Work::from(job.share) {
            share if !job.search.takes_steps() => share,
            share => (share / if steps_wait { tuning::WAITING_STEPS_DIVISOR } else { 1 }).min(most.max(1)),
        };
        let shares: Work = self.slots.iter().flatten().filter(|job| is_live(job)).map(share).sum();
        let is_exhausted =
            self.state.turns.as_ref().map_or(shares == 0, |turns| turns.is_over(!is_convinced));
        let lacks_memory =
            || self.state.is_cramped || self.slots.iter().flatten().any(|job| job.search.is_full());
        let afterwork = self.state.found_at + self.state.found_at / tuning::AFTERWORK_DIVISOR;
        let has_waited = !checking && self.state.work >= self.state.patience().max(afterwork);
        self.state.ending = match self.state.best {
            None if is_exhausted && lacks_memory() => Some(Ending::Memory),
            _ if is_exhausted => Some(Ending::Exhausted),
            Some(_) if has_waited => Some(Ending::Patience),
            _ => None,
        };
        if self.state.ending.is_some() {
            return;
        }
        let round =
            (self.state.work / tuning::ROUND_DIVISOR).clamp(tuning::FIRST_ROUND, tuning::LONGEST_ROUND);
        if let Some(turns) = &self.state.turns {
            return self
                .slots
                .iter_mut()
                .flatten()
                .for_each(|job| job.quota = round.min(turn_left(turns, job)));
        }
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

impl<'m, S: Kinds<'m>> Resumable for Driver<'_, 'm, S> {
    fn step(&mut self, budget: Work) -> Status {
        let before = if self.state.turns.is_some() { self.state.granted } else { self.state.work };
        self.state.granted = before.saturating_add(budget);
        while self.state.work < self.state.granted && self.state.ending.is_none() {
            let (left, credit) = (self.round_left(), self.state.granted - self.state.work);
            let mut jobs = self.slots.iter_mut().enumerate();
            let Some((number, Some(job))) = jobs.find(|job| job.1.as_ref().is_some_and(|job| job.quota > 0))
            else {
                break;
            };
            let costs = self.state.turns.as_ref().and_then(Turns::costs).unwrap_or(&self.config.costs);
            let env = Env { costs, ..self.config.env(self.state.bound) };
            job.run(&env, credit, &mut |answer| offer(&mut self.state.best, answer, number));
            self.account(left);
        }
        self.status()
    }
}

impl State {
    fn is_convinced(&self) -> bool {
        self.best.is_some() && self.patience() <= tuning::CONVINCING_PATIENCE
    }

    /// The work after which a cheaper answer is not worth waiting for.
    fn patience(&self) -> Work {
        let (margin, long) =
            (self.evidence.saturating_sub(self.bound).min(self.widest_margin), tuning::LONG_ANSWER);
        let tenths = tuning::TENTHS_FOR_MARGIN * tuning::WIDE_MARGIN.saturating_sub(margin)
            + tuning::TENTHS_FOR_COST * (self.bound.clamp(long.start, long.end) - long.start);
        let most =
            if margin >= tuning::VAST_MARGIN { tuning::MOST_PATIENCE_IF_VAST } else { tuning::MOST_PATIENCE };
        (((tuning::LEAST_PATIENCE / 10) << (tenths / 10)) * Work::from(10 + tenths % 10)).min(most)
    }

    fn new(task: Task<'_>, turns: Option<Turns>) -> Self {
        let evidence = evidence(task);
        Self {
            evidence,
            widest_margin: if task.text() == 0 { Cost::MAX } else { tuning::WIDEST_TEXT_MARGIN },
            best: None,
            bound: evidence + tuning::SLACK,
            work: 0,
            granted: 0,
            found_at: 0,
            unlocked: 0,
            is_cramped: false,
            is_ranked: false,
            turns,
            ending: None,
        }
    }
}

/// The searches for a task, unless it cannot be searched.
fn checked_plan(task: Task<'_>, sketch: Option<&Sketch>, config: &Config<'_>) -> Result<Plan, SetupError> {
    #[cfg(feature = "paper")]
    if config.language == Language::Paper && !super::lines::suits_paper(task) {
        return Err(SetupError::NotForPaper);
    }
    let plan = match sketch {
        None => plan(task, config),
        #[cfg(feature = "sketch")]
        Some(sketch) => {
            super::sketch::check(sketch, task, &config.costs)?;
            super::plan::plan_filling(sketch)
        }
        #[cfg(not(feature = "sketch"))]
        Some(_) => Plan::new(),
    };
    if plan.is_empty() { Err(SetupError::NoSearch) } else { Ok(plan) }
}

/// Keeps the likelier answer, or that of the earlier job. It is out of line, so that a copy of the answer is not on
/// the stack during a search.
#[inline(never)]
fn offer(best: &mut Option<(Answer, usize)>, answer: &Answer, number: usize) {
    if best.as_ref().is_none_or(|best| (answer.price, number) < (best.0.price, best.1)) {
        *best = Some((answer.clone(), number));
    }
}

/// The work that `job` has left of its turn. A check that is under way gets as much again.
fn turn_left<'m>(turns: &Turns, job: &Job<'m, impl Kinds<'m>>) -> Work {
    let length = turns.length().saturating_mul(if job.is_checking() { 2 } else { 1 });
    length.saturating_sub(job.meter().granted())
}
