//! Runs a driver's rounds in slices or on threads, and posts what a paused search has to show.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Instant;

use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Driver, Ending, Env, Job, MAX_JOBS, Slot};

use super::nearest::Near;
use super::report::Verdict;
use crate::{Settings, threads};

/// The work between two looks at the clock.
const SLICE: Work = 500_000;
/// A shorter round is over before a second thread has started.
const THREADED_ROUND: Work = 150_000;

/// What a search has to show.
#[derive(Default)]
pub(super) struct Snapshot {
    pub work: Work,
    pub candidates: u64,
    pub answer: Option<Answer>,
    /// Every program that was found to fit.
    pub fits: Vec<Answer>,
    pub near: Option<Near>,
    /// What those three come to, if it has been worked out since they last changed.
    pub verdict: Option<Verdict>,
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
                let is_threaded = self.settings.threads.get() > 1 && left.min(round) >= THREADED_ROUND;
                let stints = stints(slots, if is_threaded { left } else { left.min(SLICE) });
                let answers = self.run(stints, env, is_threaded.then_some(start));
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

    /// With the `start` of the clock, it uses threads, each of which takes the largest stint that is left.
    fn run(
        &self,
        mut stints: Vec<Stint<'_, '_>>,
        env: &Env<'_>,
        start: Option<Instant>,
    ) -> Vec<(Answer, usize)> {
        let run = |_: &mut (), Stint { number, job, work }| {
            let (mut found, end) = (Vec::new(), Job::quota(job) - work);
            while job.quota() > end
                && start.is_none_or(|start| self.settings.interruption(start, 0).is_none())
            {
                job.run(env, SLICE.min(job.quota() - end), &mut |answer| {
                    found.push((answer.clone(), number))
                });
            }
            found
        };
        stints.sort_by_key(|stint| Reverse(stint.work));
        let helpers = start.map_or(0, |_| self.settings.threads.get().min(stints.len()).saturating_sub(1));
        let found = threads::run_jobs((), std::iter::repeat_n((), helpers), stints.into_iter(), run);
        found.into_iter().flatten().collect()
    }
}

/// Some of a job's quota.
struct Stint<'s, 'm> {
    number: usize,
    job: &'s mut Job<'m>,
    work: Work,
}

/// Shares out up to `budget` of a round. Units go by turns to the first and to the last job that has any left, so
/// that part of a round keeps threads busy too, and leaves the same state however it is sliced.
fn stints<'s, 'm>(slots: &'s mut [Slot<'m>], budget: Work) -> Vec<Stint<'s, 'm>> {
    let round: Work = slots.iter().flatten().map(Job::quota).sum();
    let budget = budget.min(round);
    let front = (budget + round % 2) / 2;
    let (idle, mut start) = (front..front + round - budget, 0);
    let stint = |(number, slot): (usize, &'s mut Slot<'m>)| {
        let job = slot.as_mut()?;
        let own = start..start + job.quota();
        start = own.end;
        let work = job.quota() - own.end.min(idle.end).saturating_sub(own.start.max(idle.start));
        (work > 0).then_some(Stint { number, job, work })
    };
    slots.iter_mut().enumerate().filter_map(stint).collect()
}
