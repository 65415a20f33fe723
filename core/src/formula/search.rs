//! The resumable search.

use super::Error;
use super::archive::Archive;
use super::bank::Bank;
use super::judge::Candidate;
use super::limits::Limits;
use super::operators::Operators;
use super::sample::{Noise, Sample, Table};
use super::schedule::{Learning, Schedule};
use super::tidy::Freedom;
use super::tree::{Formula, Number};
use super::worker::{Job, Outcome, Problem, Worker};
use crate::Level;
use crate::arena::Arena;
use crate::resume::{Meter, Resumable, Status, Work};

/// The settings of a [`Search`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// What formulas may use.
    pub operators: Operators,
    /// The most rows to work on. Little memory lowers it.
    pub rows: usize,
    /// How EM steers the search.
    pub learning: Learning,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { operators: Operators::ALL, rows: 256, learning: Learning::Thrift, seed: 0 }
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
        limits
            .and_then(|limits| Self::assemble(table, options, level, limits, arena))
            .ok_or(Error::OutOfMemory)
    }

    fn assemble(
        table: &Table,
        options: &Options,
        level: Level,
        limits: Limits,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let sample = Sample::new(table, limits.rows, level, options.seed, arena)?;
        let mut archive = Archive::new(&limits, arena)?;
        let schedule = Schedule::new(&limits, options.learning, options.seed, arena)?;
        let bank = Bank::new(&sample, limits.terms, options.operators, arena)?;
        let problem = Problem { sample, bank, operators: options.operators, limits };
        let mut worker = Worker::new(&problem, arena)?;
        let best = worker.assess(&problem, &Formula::constant(Number::free(0.0)), Noise::Even)?;
        archive.offer(&best);
        let mut meter = Meter::default();
        meter.spend(worker.take_work());
        Some(Self { problem, worker, archive, schedule, best, improved_at: 0, meter })
    }

    /// The formula with the best score so far.
    pub fn best(&self) -> &Candidate {
        &self.best
    }

    /// Formulas from the smallest up, each fitting better than those before. The best is among them.
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        self.archive.front()
    }

    /// A candidate's formula for people: each number has only the digits that the data supports.
    pub fn rounded(&mut self, candidate: &Candidate) -> Formula {
        let formula = self.worker.tools.fitter.present(&self.problem.sample, candidate);
        // Asking for an answer must not change the course of the search.
        self.worker.take_work();
        formula.filter(|formula| self.problem.operators.allow(formula)).unwrap_or(candidate.formula)
    }

    /// Refits a formula from a search on the same inputs, such as one on fewer rows, and builds on it.
    pub fn adopt(&mut self, candidate: &Candidate) {
        let noise = if self.problem.sample.has_one_sign() { candidate.noise() } else { Noise::Even };
        let Candidate { formula, .. } = candidate;
        for formula in
            [*formula, formula.loosened(Freedom::Coefficients), formula.loosened(Freedom::Exponents)]
        {
            self.worker.assess(&self.problem, &formula, noise).and_then(|candidate| self.offer(&candidate));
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
            _ if self.best.is_exact() => doubt,
            ..1e-8 => 5e6 + 30.0 * doubt,
            ..1e-5 => 1e8 + 100.0 * doubt,
            _ => 2e9,
        };
        let waited = self.work().saturating_sub(self.improved_at);
        if waited >= patience.min(3e9) as Work { Status::Finished } else { Status::Running }
    }

    /// Makes one move: runs a job, plans more, or grows the bank a little.
    pub fn advance(&mut self) {
        if let Some(job) = self.schedule.pending().first() {
            let mut outcome = Outcome::NONE;
            self.worker.run_into(&self.problem, job, &mut outcome);
            return self.absorb(&outcome);
        }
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
        let Some(job) = self.schedule.pop() else { return };
        self.meter.spend(outcome.work);
        for (at, result) in outcome.results.iter().enumerate() {
            if let Some(result) = result
                && let Some(rank) = self.offer(result)
            {
                self.schedule.learn(&job, at, result, rank, outcome.work);
            }
        }
    }

    fn offer(&mut self, candidate: &Candidate) -> Option<usize> {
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
