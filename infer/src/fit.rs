//! Fits formulas to tables of any size, on several threads and to a deadline.

use std::time::{Duration, Instant};

use exempla_core::em::{self, Extraction, Induction, Instruction};
use exempla_core::formula::{
    Candidate, Error, Errors, Formula, Gauge, Job, Noise, Number, Options, Outcome, PaperMachine, Problem,
    Search, Table, Worker,
};
use exempla_core::resume::{Resumable, Status, Work};

use crate::memory::Memory;
use crate::{Settings, Stop};

/// The rows on which the formulas found in a large table's first sample are refitted and improved.
const SECOND_SAMPLE_ROWS: usize = 4096;
/// Most exact formulas are found before threads would have paid for their start.
const WORK_BEFORE_THREADS: Work = 2_000_000;
/// A formula is dropped if, on all rows, its error is this many times that of a smaller one.
const WORST_ERROR_RATIO: f64 = 1.5;
/// How many formulas larger than the best are reported.
const MORE_EXACT: usize = 3;
/// The longest program that the paper's machine tries.
const PAPER_LENGTH: usize = 10;

/// A formula, checked on every row.
#[derive(Clone, Copy, Debug)]
pub struct Fitted {
    /// The formula, with rounded numbers.
    pub formula: Formula,
    /// Its size in bits.
    pub size: f32,
    /// Its errors on the whole table.
    pub errors: Errors,
}

/// The result of a fit.
#[derive(Clone, Debug)]
pub struct FitReport {
    /// From the smallest to the most exact. It is never empty.
    pub formulas: Vec<Fitted>,
    /// The index of the one that validation prefers.
    pub chosen: usize,
    /// Whether the chosen one leaves nothing but floating-point rounding.
    pub is_exact: bool,
    /// The kind of noise that the chosen one was fitted for.
    pub noise: Noise,
    /// The number of rows that numbers were fitted on.
    pub sample_rows: usize,
    /// Why the search ended.
    pub stop: Stop,
    /// The work it did.
    pub work: Work,
    /// The time it took.
    pub elapsed: Duration,
}

impl FitReport {
    /// The formula that validation prefers.
    pub fn best(&self) -> &Fitted {
        &self.formulas[self.chosen]
    }
}

/// Finds the formula behind `table`. `progress` hears the least error so far, as a share of the target.
///
/// The seed comes from `settings`, not from `options`.
pub fn fit(
    table: &Table,
    options: &Options,
    settings: &Settings,
    progress: impl FnMut(f32),
) -> Result<FitReport, Error> {
    let mut run = Run { table, start: Instant::now(), earlier_work: 0, progress };
    let options = Options { seed: settings.seed, ..*options };
    let larger = Options { rows: SECOND_SAMPLE_ROWS.min(table.rows()), ..options };
    let has_second_sample =
        larger.rows > options.rows && Search::rows_within(settings.memory, table, &larger) == larger.rows;
    if !has_second_sample {
        return Ok(run.search(&options, settings, &[])?.0);
    }
    let (timeout, budget) = (settings.timeout.map(|time| time / 2), settings.budget.map(|work| work / 2));
    let (report, front) = run.search(&options, &Settings { timeout, budget, ..settings.clone() }, &[])?;
    if report.is_exact && report.stop == Stop::Finished {
        return Ok(report);
    }
    Ok(run.search(&larger, settings, &front)?.0)
}

struct Run<'a, P> {
    table: &'a Table<'a>,
    start: Instant,
    earlier_work: Work,
    progress: P,
}

impl<P: FnMut(f32)> Run<'_, P> {
    /// Searches on one sample, from the formulas `known`. Also gives its own for that use, best first.
    fn search(
        &mut self,
        options: &Options,
        settings: &Settings,
        known: &[Candidate],
    ) -> Result<(FitReport, Vec<Candidate>), Error> {
        let mut memory = Memory::new(settings.memory.min(Search::bytes_for(self.table, options)))?;
        let mut search = Search::new(self.table, options, settings.level, &mut memory.arena())?;
        let mut candidates = vec![*search.best()];
        for candidate in known {
            search.adopt(candidate);
            if settings.interruption(self.start, self.earlier_work + search.work()).is_some() {
                break;
            }
        }
        let stop = self.drive(&mut search, settings);
        self.earlier_work += search.work();

        let (smaller, larger): (Vec<&Candidate>, _) =
            search.front().partition(|candidate| candidate.size <= search.best().size);
        candidates.extend(smaller.into_iter().chain(larger.into_iter().take(MORE_EXACT)));
        candidates.sort_by(|a, b| a.size.total_cmp(&b.size));
        let (mut least_loss, mut least_error, mut formulas) =
            (f32::INFINITY, f64::MAX / WORST_ERROR_RATIO, Vec::new());
        let mut scratch = Memory::new(Gauge::BYTES)?;
        let mut gauge = gauge(settings, &mut scratch);
        candidates.retain(|candidate| {
            let formula = search.rounded(candidate);
            let errors = gauge.errors(&formula, self.table);
            let is_kept = candidate.loss < least_loss && errors.rms <= WORST_ERROR_RATIO * least_error;
            if is_kept {
                (least_loss, least_error) = (candidate.loss, least_error.min(errors.rms));
                formulas.push(Fitted { formula, size: candidate.size, errors });
            }
            is_kept
        });
        let best = candidates.iter().enumerate().min_by(|(_, a), (_, b)| a.score().total_cmp(&b.score()));
        let (chosen, best) = best.expect("the mean is finite on every row");
        let report = FitReport {
            is_exact: best.is_exact() && is_rounding(formulas[chosen].errors, self.table),
            noise: best.noise(),
            sample_rows: search.rows(),
            work: self.earlier_work,
            elapsed: self.start.elapsed(),
            formulas,
            chosen,
            stop,
        };
        candidates.sort_by(|a, b| a.score().total_cmp(&b.score()));
        Ok((report, candidates))
    }

    /// Makes the same moves in the same order on any number of threads.
    fn drive(&mut self, search: &mut Search, settings: &Settings) -> Stop {
        let (mut crew, mut outcomes) = (None, Vec::new().into_iter());
        loop {
            if search.status() == Status::Finished {
                return Stop::Finished;
            }
            if let Some(stop) = settings.interruption(self.start, self.earlier_work + search.work()) {
                return stop;
            }
            let (problem, jobs) = search.pending();
            if outcomes.len() == 0 && jobs.len() > 1 && search.work() > WORK_BEFORE_THREADS {
                let crew = crew.get_or_insert_with(|| Crew::new(problem, settings));
                outcomes =
                    crew.run(problem, jobs, &|| settings.interruption(self.start, 0).is_some()).into_iter();
            }
            match outcomes.next() {
                Some(outcome) => search.absorb(&outcome),
                None => search.advance(),
            }
            (self.progress)(search.best().error);
        }
    }
}

/// The memory of the threads that run a batch of jobs.
struct Crew(Vec<Memory>);

impl Crew {
    /// It is empty unless at least two threads are allowed and have room beside the search.
    fn new(problem: &Problem, settings: &Settings) -> Self {
        let (bytes, spare) = (Worker::bytes_for(problem), settings.memory.saturating_sub(problem.bytes()));
        let threads = settings.threads.get().min(spare / bytes);
        Self((0..threads).filter(|_| threads > 1).map_while(|_| Memory::new(bytes).ok()).collect())
    }

    /// The outcomes of the jobs in order, up to an interruption.
    fn run(
        &mut self,
        problem: &Problem,
        jobs: &[Job],
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Outcome> {
        let workers = self.0.iter_mut().take(jobs.len());
        let mut workers =
            workers.map(|memory| Worker::new(problem, &mut memory.arena()).expect("the memory it asked for"));
        let Some(own) = workers.next() else { return Vec::new() };
        let jobs = jobs.iter().enumerate().take_while(|_| !is_interrupted());
        let mut outcomes =
            crate::crew::share(own, workers, jobs, |worker, (index, job)| (index, worker.run(problem, job)));
        outcomes.sort_unstable_by_key(|&(index, _)| index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}

fn gauge<'m>(settings: &Settings, memory: &'m mut Memory) -> Gauge<'m> {
    Gauge::new(settings.level, &mut memory.arena()).expect("the memory it asked for")
}

pub(crate) fn largest_target(table: &Table) -> f64 {
    (0..table.rows()).map(|row| table.row(row).1.abs()).fold(0.0, f64::max)
}

fn is_rounding(errors: Errors, table: &Table) -> bool {
    errors.largest <= 1e-10 * largest_target(table)
}

/// A program of the paper's machine.
#[derive(Clone, Debug)]
pub struct PaperFit {
    /// Its instructions, for [`PaperMachine::describe`].
    pub program: Vec<Instruction>,
    /// The share of the rows for which it was the best program.
    pub dominant_ratio: f64,
    /// What it computes, as the only formula.
    pub report: FitReport,
}

/// How to search the programs of the paper's machine.
#[derive(Clone, Copy, Debug)]
pub struct PaperOptions {
    /// The settings of the induction, but for its seed.
    pub induction: em::Options,
    /// Which program to take.
    pub extraction: Extraction,
    /// The deviation of the Gaussian likelihood.
    pub sigma: f64,
    /// Whether to stop at a program that fits to six digits.
    pub stops_early: bool,
}

impl Default for PaperOptions {
    fn default() -> Self {
        let induction = em::Options { iterations: 1000, ..em::Options::new(PAPER_LENGTH) };
        Self { induction, extraction: Extraction::BestFit, sigma: 1.0, stops_early: true }
    }
}

/// Fits a table with one input by EM over the paper's four-register machine.
pub fn fit_paper_machine(
    table: &Table,
    options: &PaperOptions,
    settings: &Settings,
) -> Result<PaperFit, Error> {
    const SLICE: Work = 1_000_000;
    let (start, mut own_memory) = (Instant::now(), Memory::new(PaperMachine::BYTES)?);
    let machine =
        PaperMachine::new(table, options.sigma, settings.level, settings.seed, &mut own_memory.arena())?;
    let goal = if options.stops_early {
        machine.log_likelihood(1e-6 * largest_target(table))
    } else {
        f64::INFINITY
    };
    let induction = em::Options { goal, seed: settings.seed, ..options.induction };
    let mut memory = Memory::new(Induction::bytes_for(&machine, &induction)?.min(settings.memory))?;
    let mut induction = Induction::new(machine, induction, &mut memory.arena())?;
    let stop = loop {
        let slice =
            settings.budget.map_or(SLICE, |budget| budget.saturating_sub(induction.work()).min(SLICE));
        if induction.step(slice) == Status::Finished {
            break Stop::Finished;
        }
        if let Some(stop) = settings.interruption(start, induction.work()) {
            break stop;
        }
    };
    // The empty program leaves zero, and stands in for one that is too large to print.
    let found = induction.extract(options.extraction);
    let found = found
        .and_then(|found| Some((found.program, found.dominant_ratio, PaperMachine::formula(found.program)?)));
    let (program, dominant_ratio, formula) =
        found.unwrap_or((&[], 0.0, Formula::constant(Number::fixed(0.0))));
    let errors = gauge(settings, &mut Memory::new(Gauge::BYTES)?).errors(&formula, table);
    let report = FitReport {
        formulas: vec![Fitted { formula, size: formula.size(1), errors }],
        chosen: 0,
        is_exact: is_rounding(errors, table),
        noise: Noise::Even,
        sample_rows: em::Machine::observations(induction.machine()),
        stop,
        work: induction.work(),
        elapsed: start.elapsed(),
    };
    Ok(PaperFit { program: program.to_vec(), dominant_ratio, report })
}
