//! Fits formulas to tables of any size, on several threads and to a deadline.

mod paper;
mod report;
mod single;

use std::time::Instant;

use exempla_core::formula::{
    Candidate, Error, Form, FormFit, Job, Options, Outcome, Problem, Search, Table, Worker,
};
use exempla_core::resume::{Resumable, Status, Work};

pub use self::paper::{PaperFit, PaperOptions, fit_paper_machine};
use self::report::{Checker, ranked};
pub use self::report::{FitReport, Fitted};
use crate::memory::Memory;
use crate::{Settings, Stop};

/// The rows on which the formulas found in a large table's first sample are refitted and improved.
const SECOND_SAMPLE_ROWS: usize = 4096;
/// The most rows on which a form is refitted.
const FORM_ROWS: usize = 65_535;
/// Most exact formulas are found before threads would have paid for their start.
const WORK_BEFORE_THREADS: Work = 2_000_000;
/// The work between two looks at the limits.
const SLICE: Work = 1_000_000;
/// A formula is not chosen if, on all rows, its error is this many times that of a smaller one.
const WORST_ERROR_RATIO: f64 = 1.5;
/// How many formulas larger than the best are reported.
const MORE_EXACT: usize = 3;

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

/// Fits the constants of `form` to `table`, on one thread. The other arguments are as for [`fit`].
pub fn fit_form(
    table: &Table,
    form: &Form,
    options: &Options,
    settings: &Settings,
    mut progress: impl FnMut(f32),
) -> Result<FitReport, Error> {
    let (start, options) = (Instant::now(), Options { seed: settings.seed, ..*options });
    let bytes = FormFit::bytes_for(table, form, FORM_ROWS.max(options.rows));
    let mut memory = Memory::new(settings.memory.min(bytes))?;
    let mut fit = FormFit::new(table, form, &options, settings.level, &mut memory.arena())?;
    let stop = drive(settings, start, |slice| {
        let status = fit.step(slice);
        progress(fit.best().map_or(1.0, |best| best.error));
        (status, fit.work())
    });
    let best = *fit.best().ok_or(Error::FormDoesNotFit)?;
    let (mut found, mut sample_rows, mut work) = (fit.answer()?, fit.rows(), fit.work());
    if table.rows() > sample_rows {
        let options = Options { rows: FORM_ROWS, ..options };
        let mut refit = FormFit::new(table, form, &options, settings.level, &mut memory.arena())?;
        refit.adopt(&best);
        found = refit.answer()?;
        sample_rows = refit.rows();
        work += refit.work();
    }
    let (answer, constants) = found;
    let mut checker = Checker::new(table, &answer, settings)?;
    let fitted = checker.check(&answer, answer.formula.size(table.inputs())).ok_or(Error::FormDoesNotFit)?;
    let report = checker.report(&answer, vec![fitted], 0);
    Ok(FitReport {
        constants: constants.to_vec(),
        sample_rows,
        stop,
        work,
        elapsed: start.elapsed(),
        ..report
    })
}

/// Steps a search that gives its status and all its work, until it ends or meets a limit.
fn drive(settings: &Settings, start: Instant, mut step: impl FnMut(Work) -> (Status, Work)) -> Stop {
    let mut work = 0;
    loop {
        let status;
        (status, work) = step(settings.budget.map_or(SLICE, |budget| budget.saturating_sub(work).min(SLICE)));
        if status == Status::Finished {
            return Stop::Finished;
        }
        if let Some(stop) = settings.interruption(start, work) {
            return stop;
        }
    }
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
        let first = *search.best();
        for candidate in known {
            search.adopt(candidate);
            if settings.interruption(self.start, self.earlier_work + search.work()).is_some() {
                break;
            }
        }
        let stop = self.drive(&mut search, settings);
        self.earlier_work += search.work();

        let best = *search.best();
        let smaller = search.front().filter(|other| other.size < best.size);
        let larger = search.front().filter(|other| other.size > best.size && other.loss < best.loss);
        let others: Vec<_> = smaller.chain(larger.take(MORE_EXACT)).chain([&first]).copied().collect();
        let answer = search.answer(&best);
        let mut checker = Checker::new(self.table, &answer, settings)?;
        let answers = [(best, answer)]
            .into_iter()
            .chain(others.into_iter().map(|other| (other, search.answer(&other))));
        let mut checked: Vec<_> = answers
            .filter_map(|(candidate, answer)| {
                Some((candidate, answer, checker.check(&answer, candidate.size)?))
            })
            .collect();
        checked.sort_by(|a, b| a.0.score().total_cmp(&b.0.score()));
        // The score is from the sample, and a formula may do far worse on other rows.
        let is_beaten = |fitted: &Fitted| {
            let beats = |other: &Fitted| {
                other.size < fitted.size && WORST_ERROR_RATIO * other.errors.rms < fitted.errors.rms
            };
            self.table.rows() > search.rows() && checked.iter().any(|(.., other)| beats(other))
        };
        let (_, answer, chosen) =
            checked.iter().find(|(.., fitted)| !is_beaten(fitted)).expect("the first formula is linear");
        let (formulas, index) = ranked(chosen, checked.iter().map(|&(.., fitted)| fitted).collect());
        let report = FitReport {
            sample_rows: search.rows(),
            stop,
            work: self.earlier_work,
            elapsed: self.start.elapsed(),
            ..checker.report(answer, formulas, index)
        };
        Ok((report, checked.iter().map(|&(candidate, ..)| candidate).collect()))
    }

    /// Makes the same moves in the same order on any number of threads.
    fn drive(&mut self, search: &mut Search, settings: &Settings) -> Stop {
        let (mut spare, mut outcomes) = (None, Vec::new().into_iter());
        loop {
            if search.status() == Status::Finished {
                return Stop::Finished;
            }
            if let Some(stop) = settings.interruption(self.start, self.earlier_work + search.work()) {
                return stop;
            }
            let (problem, jobs) = search.pending();
            if outcomes.len() == 0 && jobs.len() > 1 && search.work() > WORK_BEFORE_THREADS {
                let spare = spare.get_or_insert_with(|| WorkerMemory::new(problem, settings));
                outcomes =
                    spare.run(problem, jobs, &|| settings.interruption(self.start, 0).is_some()).into_iter();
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
struct WorkerMemory(Vec<Memory>);

impl WorkerMemory {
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
        let mut outcomes = crate::threads::run_jobs(own, workers, jobs, |worker, (index, job)| {
            (index, worker.run(problem, job))
        });
        outcomes.sort_unstable_by_key(|&(index, _)| index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
