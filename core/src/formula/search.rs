//! The resumable search.

use bytemuck::Zeroable;

use super::Error;
use super::answer::Answer;
use super::archive::Archive;
use super::bank::Bank;
use super::judge::Candidate;
use super::limits::Limits;
use super::operators::Operators;
use super::pause::{compiled_here, complete};
use super::sample::Sample;
use super::schedule::{Learning, Schedule};
use super::table::Table;
use super::tidy::Freedom;
use super::tree::{Formula, Number};
use super::worker::{Job, Outcome, Problem, Worker};
use super::{score, standard};
use crate::Level;
use crate::arena::Arena;
use crate::resume::{Meter, Resumable, Status, Work};

/// The work without a gain after which a search for an inexact formula ends.
const PATIENCE: f32 = 2e9;
/// A table that takes fewer bits than this to describe can justify few formulas, and gets less patience.
const AMPLE_BITS: f32 = 200.0;

/// The settings of a [`Search`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// What formulas may use.
    pub operators: Operators,
    /// The most rows to work on. Little memory lowers it.
    pub rows: usize,
    /// How EM steers the search.
    pub learning: Learning,
    /// Whether every row counts, however far it lies from the rest.
    pub keeps_outliers: bool,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            operators: Operators::ALL,
            rows: 256,
            learning: Learning::Thrift,
            keeps_outliers: false,
            seed: 0,
        }
    }
}

/// A search for the formula that describes a table in the fewest bits.
///
/// It has an answer from the start, and finishes when more work is unlikely to find a better one.
#[derive(Debug)]
pub struct Search<'m> {
    problem: Problem<'m>,
    worker: Worker<'m>,
    archive: Archive<'m>,
    schedule: Schedule<'m>,
    best: Candidate,
    /// The work that had been done when the best score last fell clearly.
    improved_at: Work,
    /// The loss of a formula that had no error at all.
    least_loss: f32,
    meter: Meter,
}

impl<'m> Search<'m> {
    /// The most memory that a search can use. It also works in far less: 24 KiB for one input.
    pub fn bytes_for(table: &Table, options: &Options) -> usize {
        Limits::ample(table, options.rows.max(2)).bytes(table.inputs()) + 4096
    }

    /// The rows that a search would work on in `bytes` of memory.
    pub fn rows_within(bytes: usize, table: &Table, options: &Options) -> usize {
        Limits::within(bytes, table, options.rows.max(2)).map_or(0, |limits| limits.rows)
    }

    /// Sets up a search in as much of `arena` as it can use. It keeps a copy of the rows it needs.
    pub fn new(table: &Table, options: &Options, level: Level, arena: &mut Arena<'m>) -> Result<Self, Error> {
        let limits = Limits::within(arena.bytes_left(), table, options.rows.max(2));
        let mut search = Self::assemble(table, options, level, limits.ok_or(Error::OutOfMemory)?, arena);
        search
            .as_mut()
            .and_then(|search| search.find_first_answer(table.rows()))
            .and(search)
            .ok_or(Error::OutOfMemory)
    }

    #[inline(never)]
    fn assemble(
        table: &Table,
        options: &Options,
        level: Level,
        limits: Limits,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let sample = Sample::new(table, limits.rows, level, options.seed, arena)?
            .with_outliers(!options.keeps_outliers);
        let archive = Archive::new(&limits, arena)?;
        let schedule = Schedule::new(&limits, table.inputs(), options.learning, options.seed, arena)?;
        let bank = Bank::new(&sample, limits.terms, options.operators, arena)?;
        let problem = Problem { sample, bank, operators: options.operators, limits };
        let worker = Worker::new(&problem, arena)?;
        let (best, meter) = (Candidate::zeroed(), Meter::default());
        Some(Self { problem, worker, archive, schedule, best, improved_at: 0, least_loss: 0.0, meter })
    }

    #[inline(never)]
    fn find_first_answer(&mut self, rows: usize) -> Option<()> {
        let Self { problem, worker, best, .. } = self;
        // Two rows cannot tell curves apart, so they get the line.
        let line = standard::curve(&problem.sample, 0, true).filter(|_| rows == 2);
        let line = line.and_then(|line| worker.assess_at_once(problem, &line, None));
        *best = match line.filter(|line| worker.proves_at_once(problem, line)) {
            Some(line) => line,
            None => worker.assess_at_once(problem, &Formula::constant(Number::free(0.0)), None)?,
        };
        self.archive.offer(best);
        self.least_loss = score::loss(&problem.sample.weighted(best.noise(), worker.weights), 0.0, 0);
        self.meter.spend(worker.take_work());
        Some(())
    }

    /// The formula with the best score so far.
    pub fn best(&self) -> &Candidate {
        &self.best
    }

    /// Formulas from the smallest up, each fitting better than those before.
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        self.archive.front()
    }

    /// A candidate for people: fitted without the best formula's outliers, with only the digits that the
    /// data supports, and proved.
    pub fn answer(&mut self, candidate: &Candidate) -> Answer {
        let Worker { tools, weights, .. } = &mut self.worker;
        let sample = tools.fitter.weigh(&self.problem.sample, candidate.noise(), Some(&self.best), weights);
        let rounded =
            tools.fitter.present(&sample, candidate).filter(|formula| self.problem.operators.allow(formula));
        let answer = tools.fitter.answer(&sample, candidate, rounded.as_ref(), &self.best);
        // Asking for an answer must not change the course of the search.
        self.worker.take_work();
        answer
    }

    /// Refits a formula from a search on the same inputs, such as one on fewer rows, and builds on it.
    pub fn adopt(&mut self, candidate: &Candidate) {
        let guide = candidate.as_guide_on(&self.problem.sample);
        let Candidate { formula, .. } = candidate;
        for formula in
            [*formula, formula.loosened(Freedom::Coefficients), formula.loosened(Freedom::Exponents)]
        {
            self.worker
                .assess_at_once(&self.problem, &formula, Some(&guide))
                .and_then(|candidate| complete(self.offer(&candidate)));
        }
        self.meter.spend(self.worker.take_work());
    }

    /// The number of rows that it works on.
    pub fn rows(&self) -> usize {
        self.problem.sample.rows
    }

    /// All the work done so far.
    pub fn work(&self) -> Work {
        self.meter.spent()
    }

    /// Whether the best formula has stood for long enough. A short exact one needs no time at all,
    /// but a long one may be a mere approximation, or have a shorter form.
    pub fn status(&self) -> Status {
        let excess = (self.best.size - 15.0).max(0.0);
        let doubt = 2e3 * excess * excess;
        let patience = match self.best.error {
            _ if self.rows() == 2 => 0.0,
            _ if self.best.is_exact() => doubt,
            // What seem outliers to an otherwise exact formula may be the other side of a kink.
            ..1e-5 if self.best.outliers > 0 => 1e8 + 100.0 * doubt,
            ..1e-8 => 5e6 + 30.0 * doubt,
            ..1e-5 => 1e8 + 100.0 * doubt,
            _ => {
                let share = ((self.best.score() - self.least_loss) / AMPLE_BITS).clamp(0.2, 1.0);
                PATIENCE * share * share * share
            }
        };
        let waited = self.work().saturating_sub(self.improved_at);
        if waited >= patience.min(3e9) as Work { Status::Finished } else { Status::Running }
    }

    /// Makes one move: runs a job, plans more, or grows the bank a little.
    #[inline(never)]
    pub fn advance(&mut self) {
        complete(self.make_move(false));
    }

    /// [`Self::advance`] as a future, for a processor on which a move takes too long. Each poll
    /// that leaves it pending stands for [`WORK_A_PAUSE`](super::WORK_A_PAUSE) of the move's work, and the caller
    /// polls again when it likes: nothing wakes it. The pauses change no result.
    #[inline(never)]
    pub fn advance_in_parts(&mut self) -> impl Future<Output = ()> {
        compiled_here(move || self.make_move(true))
    }

    async fn make_move(&mut self, pauses: bool) {
        self.worker.tools.fitter.pauses.are_wanted = pauses;
        if let Some(job) = self.schedule.pending().first() {
            let mut outcome = Outcome::NONE;
            self.worker.run_into(&self.problem, job, &mut outcome).await;
            self.take(&outcome).await;
        } else {
            self.prepare_jobs();
        }
    }

    #[inline(never)]
    fn prepare_jobs(&mut self) {
        let Problem { sample, bank, .. } = &mut self.problem;
        let terms = bank.terms().len();
        let goal = self.schedule.goal(terms, bank.is_complete(), sample.padded(), self.meter.spent());
        self.meter.spend(if terms < goal && !bank.is_complete() {
            bank.grow(sample, goal)
        } else {
            self.schedule.plan(&mut self.archive, &self.best, bank)
        });
    }

    /// The jobs of the next moves. A host may run them on [`Worker`]s of its own, in any order, and
    /// then [`absorb`](Self::absorb) their outcomes in this order, in place of those moves.
    pub fn pending(&self) -> (&Problem<'m>, &[Job]) {
        (&self.problem, self.schedule.pending())
    }

    /// Takes the outcome of the first pending job.
    #[inline(never)]
    pub fn absorb(&mut self, outcome: &Outcome) {
        complete(self.take(outcome));
    }

    async fn take(&mut self, outcome: &Outcome) {
        let Some(job) = self.schedule.pop() else { return };
        self.meter.spend(outcome.work);
        for (at, result) in outcome.results.iter().enumerate() {
            if let Some(result) = result
                && let Some(rank) = self.offer(result).await
            {
                self.schedule.learn(&job, at, result, rank, outcome.work);
            }
        }
    }

    /// A formula that would be the best so far is first cleared of outliers, and must be proved.
    async fn offer(&mut self, candidate: &Candidate) -> Option<usize> {
        if candidate.score() >= self.best.score() {
            return self.archive.offer(candidate);
        }
        let refitted =
            if candidate.is_exact() { None } else { self.worker.reconsider(&self.problem, candidate).await };
        let mut proved = None;
        for choice in
            refitted.iter().filter(|refitted| refitted.score() < candidate.score()).chain([candidate])
        {
            if self.worker.proves(&self.problem, choice).await {
                proved = Some(choice);
                break;
            }
        }
        self.meter.spend(self.worker.take_work());
        let candidate = proved?;
        let rank = self.archive.offer(candidate)?;
        if candidate.score() < self.best.score() - 1.0 {
            self.improved_at = self.work();
        }
        if candidate.score() < self.best.score() {
            self.best = *candidate;
        }
        Some(rank)
    }
}

impl Resumable for Search<'_> {
    fn step(&mut self, budget: Work) -> Status {
        self.meter.grant(budget);
        while self.status() == Status::Running && self.meter.has_credit() {
            self.advance();
        }
        self.status()
    }
}
