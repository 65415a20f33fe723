//! Synthesis with a host's memory, threads and clock.

use std::time::{Duration, Instant};

use exempla_core::arena::Block;
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{
    Answer, Brief, Config, Cost, Costs, Driver, Language, MAX_JOBS, Searches, SetupError, Slot, Symbol,
};
use exempla_core::task::Task;
use memmap2::MmapMut;

use crate::{Guidance, Settings, Stop, crew};

/// The work between two looks at the clock.
const SLICE: Work = 500_000;
/// A shorter round is over before a second thread has started.
const THREADED_ROUND: Work = 500_000;
/// The network joins after this much work, so that an easy task does not wait for it to load.
const SCOUT_JOINS: Work = 1_000_000;
/// Loading the network takes about as long as this much work. A search that has an answer often
/// ends before that.
const LOADING: Work = 10_000_000;
/// The scout may do this many times the first driver's work, up to a limit.
const SCOUT_LEAD: Work = 16;
const MOST_SCOUTING: Work = 16_000_000;
/// An answer that costs no more than this is not worth scouting beyond.
const SHORT_ANSWER: Cost = 20;
/// With less memory than this, all of it goes to the first driver.
const LEAST_MEMORY_FOR_SCOUT: usize = 16 << 20;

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
    /// Where the costs come from.
    pub guidance: Guidance,
    memory: MmapMut,
}

impl Synthesizer {
    /// Reserves the memory that `settings` allows, without touching it.
    pub fn new(settings: Settings) -> Result<Self, ReserveError> {
        let memory = MmapMut::map_anon(settings.memory)
            .map_err(|cause| ReserveError { bytes: settings.memory, cause })?;
        Ok(Self {
            settings,
            language: Language::Full,
            searches: Searches::default(),
            guidance: Guidance::default(),
            memory,
        })
    }

    /// Searches until the answer is good enough or a limit is reached, calling `progress` often.
    pub fn solve(&mut self, task: Task<'_>, progress: &mut dyn FnMut(&Report)) -> Result<Report, SetupError> {
        let (start, settings) = (Instant::now(), &self.settings);
        // The guides know the full language only.
        let guidance = if self.language == Language::Full { &self.guidance } else { &Guidance::HandSet };
        let config = |costs: &Costs| Config {
            language: self.language,
            searches: self.searches,
            costs: costs.clone(),
            seed: settings.seed,
            level: settings.level,
        };
        let memory = Block::within(&mut self.memory);
        let has_scout = guidance.has_network() && settings.memory >= LEAST_MEMORY_FOR_SCOUT;
        let (scout_memory, memory) = memory.split_at_mut(if has_scout { memory.len() / 4 } else { 0 });
        let new_slots = || -> Vec<Slot<'_>> { std::iter::repeat_with(|| None).take(MAX_JOBS).collect() };
        let (mut slots, mut scout_slots) = (new_slots(), new_slots());
        let costs = guidance.first_costs(task);
        let mut driver = Driver::new(task, config(&costs), &mut slots, memory)?;
        let mut scout_room = has_scout.then_some((&mut scout_slots, scout_memory));
        let mut scout: Option<(Driver<'_, '_>, Costs)> = None;
        let mut scouting = false;
        loop {
            let drivers = || scout.iter().map(|scout| &scout.0).chain([&driver]);
            let work = drivers().map(Driver::work).sum();
            let finished = (driver.status() == Status::Finished).then_some(Stop::Finished);
            let stop = finished.or_else(|| settings.interruption(start, work));
            let report = Report {
                answer: driver.answer().cloned(),
                stop: stop.unwrap_or(Stop::Finished),
                work,
                candidates: drivers().map(Driver::candidates).sum(),
                elapsed: start.elapsed(),
            };
            if stop.is_some() {
                return Ok(report);
            }
            progress(&report);
            let current = match &mut scout {
                Some((scout, _)) if scouting => scout,
                _ => &mut driver,
            };
            // Only the ends of rounds fall at the same work for any number of threads.
            if !advance(current, settings, start, work) {
                continue;
            }
            if let Some((scout, guided)) = scout.as_ref().filter(|_| scouting)
                && let Some(found) = scout.answer().map(|found| repriced(found, guided, &costs))
                && driver.answer().is_none_or(|best| found.cost < best.cost)
            {
                driver.adopt(found);
            }
            scouting = is_scouts_turn(&driver, scout.as_ref().map(|scout| &scout.0));
            if let Some((slots, memory)) = scout_room.take_if(|_| scouting) {
                let guided = guidance.scout_costs(task);
                scout = Driver::new(task, config(&guided), slots, memory).ok().map(|scout| (scout, guided));
            }
            scouting &= scout.is_some();
        }
    }
}

/// The scout is a second driver with the network's costs. It looks ahead while there is no short
/// answer, and the first driver judges what it finds, so a wrong guess of the network loses little.
fn is_scouts_turn(driver: &Driver<'_, '_>, scout: Option<&Driver<'_, '_>>) -> bool {
    let is_affordable = scout.is_some() || driver.work() >= LOADING;
    let is_needed = driver.answer().is_none_or(|answer| answer.cost > SHORT_ANSWER && is_affordable);
    let allowance = (SCOUT_LEAD * driver.work()).min(MOST_SCOUTING);
    driver.status() == Status::Running
        && is_needed
        && driver.work() >= SCOUT_JOINS
        && scout.is_none_or(|scout| scout.status() == Status::Running && scout.work() < allowance)
}

/// Does a slice of `driver`'s round, or all of it on threads, after `work` in all. True if the round ended.
fn advance(driver: &mut Driver<'_, '_>, settings: &Settings, start: Instant, work: Work) -> bool {
    let (left, round) = (settings.budget.map_or(Work::MAX, |budget| budget - work), driver.round_left());
    if settings.threads.get() > 1 && (THREADED_ROUND..=left).contains(&round) {
        driver.lend_round(|slots, brief| run_on_threads(slots, brief, settings, start));
        return true;
    }
    driver.step(left.min(SLICE).min(round));
    round <= left.min(SLICE)
}

/// An answer whose cost has moved as those of its symbols did, counting each symbol once.
fn repriced(answer: &Answer, from: &Costs, to: &Costs) -> Answer {
    let paid = |costs: &Costs| -> Cost {
        Symbol::all().filter(|&symbol| answer.symbols.has(symbol)).map(|symbol| costs.of(symbol)).sum()
    };
    Answer { cost: (answer.cost + paid(to)).saturating_sub(paid(from)), ..answer.clone() }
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
    let found = crew::share((), std::iter::repeat_n((), helpers), jobs.into_iter(), |(), (number, job)| {
        let mut best = None;
        while job.quota() > 0 && settings.interruption(start, 0).is_none() {
            best = job.step(brief, SLICE).or(best);
        }
        best.map(|answer| (answer, number))
    });
    found.into_iter().flatten().collect()
}
