//! Runs a driver's rounds in slices or on threads, and posts what a paused search has to show.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Instant;

use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Driver, Ending, Env, Job, MAX_JOBS, Slot};

use super::nearest::Near;
use crate::{Settings, threads};

/// The work between two looks at the clock.
const SLICE: Work = 500_000;
/// A shorter round is over before a second thread has started.
const THREADED_ROUND: Work = 500_000;

/// What a search has to show.
#[derive(Default)]
pub(super) struct Snapshot {
    pub work: Work,
    pub candidates: u64,
    pub answer: Option<Answer>,
    /// Every program that was found to fit.
    pub fits: Vec<Answer>,
    pub near: Option<Near>,
    pub ending: Option<Ending>,
    /// What the main driver has tried, if the caller wants to know.
    pub tried: Option<String>,
    /// The work at which the caller's step ends, and when the clock started.
    allowance: Option<(Work, Instant)>,
}

/// What a search and its caller share.
pub(super) struct Slicer {
    pub settings: Settings,
    snapshot: Mutex<Snapshot>,
}

pub(super) fn slots<'m>() -> Vec<Slot<'m>> {
    std::iter::repeat_with(|| None).take(MAX_JOBS).collect()
}

/// Returns to the caller of the search, until it resumes.
pub(super) async fn pause() {
    let mut paused = false;
    std::future::poll_fn(
        |_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

impl Slicer {
    pub fn new(settings: Settings) -> Self {
        Self { settings, snapshot: Mutex::default() }
    }

    pub fn snapshot(&self) -> MutexGuard<'_, Snapshot> {
        self.snapshot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn allow(&self, until: Work, start: Instant) {
        self.snapshot().allowance = Some((until.min(self.settings.budget.unwrap_or(Work::MAX)), start));
    }

    /// Runs the rest of `driver`'s round, with a pause before each slice and a call of `post` after it.
    /// Gives the new answers, by job. Only the ends of rounds fall at the same work for any slicing
    /// and any number of threads, so a search decides nothing in between.
    pub async fn round(
        &self,
        driver: &mut Driver<'_, '_>,
        post: impl Fn(&mut Snapshot, &Driver<'_, '_>),
    ) -> Vec<Answer> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        let end = driver.work() + driver.round_left();
        while driver.work() < end && driver.status() == Status::Running {
            pause().await;
            let mut snapshot = self.snapshot();
            let Some((until, start)) = snapshot.allowance else { continue };
            let (left, round) = (until.saturating_sub(snapshot.work), driver.round_left());
            let (work, candidates) = (driver.work(), driver.candidates());
            driver.lend_round(|slots, env| {
                let jobs =
                    slots.iter_mut().enumerate().filter_map(|(number, slot)| Some((number, slot.as_mut()?)));
                let jobs = jobs.filter(|(_, job)| job.quota() > 0).collect();
                let answers = if self.settings.threads.get() > 1 && (THREADED_ROUND..=left).contains(&round) {
                    self.run_on_threads(jobs, env, start)
                } else {
                    run_in_turn(jobs, env, left.min(SLICE))
                };
                answers
                    .iter()
                    .for_each(|(answer, number)| found.entry(*number).or_default().push(answer.clone()));
                answers
            });
            snapshot.work += driver.work() - work;
            snapshot.candidates += driver.candidates().saturating_sub(candidates);
            post(&mut snapshot, driver);
        }
        found.into_values().flatten().collect()
    }

    /// Each thread takes the largest job that is left.
    fn run_on_threads(&self, jobs: Jobs<'_, '_>, env: &Env<'_>, start: Instant) -> Vec<(Answer, usize)> {
        let helpers = self.settings.threads.get().min(jobs.len()).saturating_sub(1);
        let found =
            threads::run_jobs((), std::iter::repeat_n((), helpers), jobs.into_iter(), |(), (number, job)| {
                let mut found = Vec::new();
                while job.quota() > 0 && self.settings.interruption(start, 0).is_none() {
                    job.run(env, SLICE, &mut |answer| found.push((answer.clone(), number)));
                }
                found
            });
        found.into_iter().flatten().collect()
    }
}

/// The jobs that have work left, with their numbers.
type Jobs<'s, 'm> = Vec<(usize, &'s mut Job<'m>)>;

fn run_in_turn(jobs: Jobs<'_, '_>, env: &Env<'_>, mut budget: Work) -> Vec<(Answer, usize)> {
    let mut found = Vec::new();
    for (number, job) in jobs {
        let share = budget.min(job.quota());
        budget -= share;
        job.run(env, share, &mut |answer| found.push((answer.clone(), number)));
    }
    found
}
