//! Synthesis with a host's memory, threads and clock.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use exempla_core::arena::Block;
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{
    Answer, Brief, Config, Driver, Guide, HandSet, Language, MAX_JOBS, Searches, SetupError, Slot,
};
use exempla_core::task::Task;
use memmap2::MmapMut;

use crate::{Settings, Stop};

/// The work between two looks at the clock.
const SLICE: Work = 500_000;
/// A shorter round is over before a second thread has started.
const THREADED_ROUND: Work = 500_000;

/// The memory for a search could not be reserved.
#[derive(Debug, thiserror::Error)]
#[error("cannot reserve {bytes} bytes of memory: {cause}")]
pub struct ReserveError {
    bytes: usize,
    cause: std::io::Error,
}

/// How a synthesis went, or is going.
#[derive(Clone, Debug)]
pub struct Report {
    /// The likeliest program found that fits every example.
    pub answer: Option<Answer>,
    /// Why the search stopped. It means nothing in a progress report.
    pub stop: Stop,
    /// The work done.
    pub work: Work,
    /// The programs and columns that were run.
    pub candidates: u64,
    /// The time taken.
    pub elapsed: Duration,
}

/// Finds programs from examples. It keeps its memory from one task to the next.
#[derive(Debug)]
pub struct Synthesizer {
    settings: Settings,
    /// Which programs to search.
    pub language: Language,
    /// Which searches may run.
    pub searches: Searches,
    memory: MmapMut,
}

impl Synthesizer {
    /// Reserves the memory that `settings` allows, without touching it.
    pub fn new(settings: Settings) -> Result<Self, ReserveError> {
        let memory = MmapMut::map_anon(settings.memory)
            .map_err(|cause| ReserveError { bytes: settings.memory, cause })?;
        Ok(Self { settings, language: Language::Full, searches: Searches::default(), memory })
    }

    /// Searches until the answer is good enough or a limit is reached, calling `progress` often.
    pub fn solve(&mut self, task: Task<'_>, progress: &mut dyn FnMut(&Report)) -> Result<Report, SetupError> {
        let (start, settings) = (Instant::now(), &self.settings);
        let config = Config {
            language: self.language,
            searches: self.searches,
            costs: HandSet.costs(task),
            seed: settings.seed,
            level: settings.level,
        };
        let mut slots: Vec<Slot<'_>> = std::iter::repeat_with(|| None).take(MAX_JOBS).collect();
        let mut driver = Driver::new(task, config, &mut slots, Block::within(&mut self.memory))?;
        loop {
            let finished = (driver.status() == Status::Finished).then_some(Stop::Finished);
            let stop = finished.or_else(|| settings.interruption(start, driver.work()));
            let report = Report {
                answer: driver.answer().cloned(),
                stop: stop.unwrap_or(Stop::Finished),
                work: driver.work(),
                candidates: driver.candidates(),
                elapsed: start.elapsed(),
            };
            if stop.is_some() {
                return Ok(report);
            }
            progress(&report);
            let left = settings.budget.map_or(Work::MAX, |budget| budget - driver.work());
            if settings.threads.get() > 1 && (THREADED_ROUND..=left).contains(&driver.round_left()) {
                driver.lend_round(|slots, brief| run_on_threads(slots, brief, settings, start));
            } else {
                driver.step(left.min(SLICE).min(driver.round_left()));
            }
        }
    }
}

/// Runs one round. Each thread takes the largest job that is left.
fn run_on_threads(
    slots: &mut [Slot<'_>],
    brief: &Brief<'_>,
    settings: &Settings,
    start: Instant,
) -> Vec<(Answer, usize)> {
    let jobs = slots.iter_mut().enumerate().filter_map(|(number, slot)| Some((number, slot.as_mut()?)));
    let jobs: Vec<_> = jobs.filter(|(_, job)| job.quota() > 0).collect();
    let helpers = settings.threads.get().min(jobs.len()).saturating_sub(1);
    let (queue, found) = (Mutex::new(jobs.into_iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((number, job)) = next() {
            while job.quota() > 0 && settings.interruption(start, 0).is_none() {
                if let Some(answer) = job.step(brief, SLICE) {
                    found.lock().unwrap_or_else(PoisonError::into_inner).push((answer, number));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // A thread that cannot start leaves its jobs to the others.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    found.into_inner().unwrap_or_else(PoisonError::into_inner)
}
