//! Tours with a host's memory, threads and clock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use exempla_core::em::{self, Extraction, Induction};
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::tour::{
    Cities, City, Error, Instance, Length, Options, Route, Salesperson, Search, Worker,
};

use crate::memory::Memory;
use crate::{Settings, Stop};

/// The work between two looks at the clock.
const SLICE: Work = 500_000;
/// A thread is worth starting for this much work.
const WORK_PER_THREAD: Work = 150_000;

/// How to search for a tour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TourMethod {
    /// With local improvement. The seed is taken from the settings.
    Improved(Options),
    /// EM alone, with [`Salesperson::tuned`].
    Plain {
        /// Whether the prior prefers near cities.
        sighted: bool,
        /// Whether the model learns at all.
        learn: bool,
    },
    /// EM alone, with [`Salesperson::paper`].
    Paper,
}

/// The result of a search for a tour.
#[derive(Clone, Debug)]
pub struct TourReport {
    /// Every city once, along the route.
    pub order: Vec<City>,
    /// Its length in the search's rounded distances. [`Route::exact_length`] gives it before rounding.
    pub length: Length,
    /// Why the search stopped.
    pub stop: Stop,
    /// The work done.
    pub work: Work,
    /// The time at which this tour was found.
    pub found_after: Duration,
    /// The time taken.
    pub elapsed: Duration,
}

/// Searches until more work has stopped paying or a limit is reached. `progress` is often told the
/// shortest length so far.
pub fn tour(
    cities: Cities,
    route: Route,
    method: TourMethod,
    settings: &Settings,
    progress: &mut dyn FnMut(Length),
) -> Result<TourReport, Error> {
    let mut watch = Watch {
        settings,
        progress,
        start: Instant::now(),
        shortest: Length::MAX,
        found_after: Duration::ZERO,
    };
    let (order, stop, work) = match method {
        TourMethod::Improved(options) => {
            improve(cities, route, Options { seed: settings.seed, ..options }, &mut watch)?
        }
        TourMethod::Plain { sighted, learn } => {
            let (machine, options) = Salesperson::tuned(cities, sighted)?;
            induce(cities, route, (machine, em::Options { learn, ..options }), &mut watch)?
        }
        TourMethod::Paper => induce(cities, route, Salesperson::paper(cities)?, &mut watch)?,
    };
    let Watch { start, found_after, .. } = watch;
    let length = route.length(cities, &order);
    Ok(TourReport { order, length, stop, work, found_after, elapsed: start.elapsed() })
}

/// The length of the tour that the paper's method extracts from each of its trees in turn, at an
/// n-gram `order` and a prune `width`. It ends early if the settings say so.
pub fn paper_tour_lengths(
    cities: Cities,
    order: usize,
    width: usize,
    settings: &Settings,
) -> Result<Vec<Length>, Error> {
    let (start, (machine, options)) = (Instant::now(), Salesperson::paper(cities)?);
    with_induction(machine, em::Options { order, width, ..options }, settings, |induction| {
        let (mut lengths, mut status) = (Vec::new(), Status::Running);
        while status == Status::Running && settings.interruption(start, induction.work()).is_none() {
            status = induction.iterate();
            lengths.extend(induction.extract(Extraction::Dominant).map(|tour| cities.length(tour.program)));
        }
        lengths
    })
}

struct Watch<'a> {
    settings: &'a Settings,
    progress: &'a mut dyn FnMut(Length),
    start: Instant,
    shortest: Length,
    found_after: Duration,
}

impl Watch<'_> {
    /// Notes how the search stands, and says why it must stop, if it must.
    fn check(&mut self, status: Status, length: Length, work: Work) -> Option<Stop> {
        if length < self.shortest {
            (self.shortest, self.found_after) = (length, self.start.elapsed());
        }
        (self.progress)(length);
        (status == Status::Finished)
            .then_some(Stop::Finished)
            .or_else(|| self.settings.interruption(self.start, work))
    }
}

type Outcome = (Vec<City>, Stop, Work);

fn improve(cities: Cities, route: Route, options: Options, watch: &mut Watch) -> Result<Outcome, Error> {
    let count = Instance::count_for(cities, route)?;
    let Watch { settings, start, .. } = *watch;
    // The search's share is the same for any number of threads, so that its answer is too.
    let bytes = (Instance::bytes_for(count) + Search::bytes_for(count).end()).min(settings.memory / 8 * 7);
    let helpers = (settings.threads.get() - 1).min((settings.memory - bytes) / Worker::bytes_for(count));
    let (mut memory, mut spare) =
        (Memory::new(bytes)?, Memory::new(helpers * Worker::bytes_for(count).next_multiple_of(64))?);
    let (mut arena, mut spare) = (memory.arena(), spare.arena());
    let instance =
        Instance::new(cities, route, &mut arena, &|work| settings.interruption(start, work).is_some())?;
    let mut search = Search::new(instance, options, &mut arena)?;
    let mut workers = Vec::new();
    // Before the first batch, guess at its work.
    let mut batch_work = 10_000 * count as Work;
    loop {
        let wanted = helpers.min(((batch_work / WORK_PER_THREAD) as usize).saturating_sub(1));
        while workers.len() < wanted {
            workers.push(Worker::new(&instance, &mut spare)?);
        }
        let before = search.work();
        run_batch(&mut search, &mut workers[..wanted], settings, start);
        batch_work = search.work() - before;
        if let Some(stop) = watch.check(search.status(), search.length(), search.work()) {
            let mut order = vec![0; cities.count()];
            search.write_tour(&mut order);
            return Ok((order, stop, search.work()));
        }
    }
}

/// Does a batch's jobs on this thread and one more for each of `workers`. The first job is always
/// begun, so that even a search with no time has drawn a tour.
fn run_batch<'m>(search: &mut Search<'m>, workers: &mut [Worker<'m>], settings: &Settings, start: Instant) {
    let budget = settings.budget.unwrap_or(Work::MAX);
    // A job is stopped only past the budget, where the merge drops it for any number of threads.
    let must_stop = |work| work > budget || settings.interruption(start, 0).is_some();
    let spent = AtomicU64::new(search.work());
    let (own, jobs) = search.batch();
    let helpers = workers.iter_mut().take(jobs.len().saturating_sub(1));
    // Jobs are handed out in order, so each is told the work of earlier ones only.
    let jobs = jobs.enumerate().map_while(|(index, job)| {
        let earlier = spent.load(Ordering::Relaxed);
        (index == 0 || !must_stop(earlier)).then_some((job, earlier))
    });
    crate::threads::run_jobs(own, helpers, jobs, |worker, (job, earlier)| {
        spent.fetch_add(worker.run(job, |work| must_stop(earlier + work)), Ordering::Relaxed);
    });
    search.merge(budget);
}

fn induce(
    cities: Cities,
    route: Route,
    (machine, options): (Salesperson, em::Options),
    watch: &mut Watch,
) -> Result<Outcome, Error> {
    route.check(cities.count())?;
    if matches!(route, Route::Path { .. }) {
        return Err(Error::Unsupported);
    }
    let settings = watch.settings;
    with_induction(machine, options, settings, |induction| {
        let given: Vec<_> = (0..cities.count() as City).collect();
        loop {
            let left = settings.budget.map_or(Work::MAX, |budget| budget.saturating_sub(induction.work()));
            let status = induction.step(left.clamp(1, SLICE));
            let order = induction.extract(Extraction::BestFit).map_or(&given[..], |best| best.program);
            if let Some(stop) = watch.check(status, cities.length(order), induction.work()) {
                let mut order = order.to_vec();
                route.arrange(&mut order, true);
                return (order, stop, induction.work());
            }
        }
    })
}

fn with_induction<T>(
    machine: Salesperson,
    options: em::Options,
    settings: &Settings,
    run: impl FnOnce(&mut Induction<Salesperson>) -> T,
) -> Result<T, Error> {
    let options = em::Options { seed: settings.seed, ..options };
    let mut memory = Memory::new(Induction::bytes_for(&machine, &options)?.min(settings.memory))?;
    Ok(run(&mut Induction::new(machine, options, &mut memory.arena())?))
}
