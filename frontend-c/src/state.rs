//! What a context holds, and the limits of searches that run on the core alone.

use core::sync::atomic::{AtomicBool, Ordering};

use exempla_core::Level;
use exempla_core::resume::{Status, Work};

use crate::context::exempla_report;
use crate::context::exempla_stop::*;
use crate::engine::{Engine, either, if_hosted};
use crate::lent::{Fit, Room};
use crate::status::*;

/// The work between two looks at the limits.
const SLICE: Work = 500_000;

/// Steps a search, and gives its status and all its work.
pub trait Advance: FnMut(&mut State, Work) -> Result<(Status, Work)> {}
impl<F: FnMut(&mut State, Work) -> Result<(Status, Work)>> Advance for F {}

pub struct State {
    pub seed: u64,
    /// The work that a search may be granted, and what this one has been.
    budget: Work,
    granted: Work,
    /// It lives as long as the context.
    cancel: *const AtomicBool,
    pub report: exempla_report,
    /// It lies in the engine's room.
    pub fit: Option<&'static mut Fit>,
    pub engine: Engine,
}

impl State {
    pub fn new(engine: Engine, seed: u64, budget: Work, cancel: *const AtomicBool) -> Self {
        Self { seed, budget, granted: 0, cancel, report: exempla_report::default(), fit: None, engine }
    }

    /// The small build has no way to ask the processor.
    pub fn level(&self) -> Level {
        #[cfg(feature = "hosted")]
        return Level::new();
        #[cfg(not(feature = "hosted"))]
        Level::baseline()
    }

    pub fn end_search(&mut self) {
        // A request that came too late for that search is not meant for the next.
        if self.report.stop != EXEMPLA_STOP_NONE {
            self.cancel().store(false, Ordering::Relaxed);
        }
        (self.fit, self.granted, self.report) = (None, 0, exempla_report::default());
        either!(&mut self.engine, engine => engine.end_search());
    }

    /// Ends the search in progress, and gives the memory for one that could use `bytes`.
    #[cfg_attr(not(feature = "hosted"), expect(unused_variables, reason = "lent memory is given whole"))]
    pub fn room(&mut self, bytes: usize) -> Result<Room> {
        self.end_search();
        // SAFETY: the search that had the room has ended, and the next to need it ends this one.
        unsafe {
            match &mut self.engine {
                Engine::Lent(lent) => Ok(lent.room()),
                #[cfg(feature = "hosted")]
                Engine::Hosted(hosted) => hosted.room(bytes),
            }
        }
    }

    /// Records how the search stands. A search that was cancelled uses the request up.
    pub fn note(&mut self, report: exempla_report) {
        if report.stop == EXEMPLA_STOP_CANCELLED && self.report.stop == EXEMPLA_STOP_NONE {
            self.cancel().store(false, Ordering::Relaxed);
        }
        self.report = report;
    }

    fn cancel(&self) -> &AtomicBool {
        // SAFETY: the context that holds this state holds the flag.
        unsafe { &*self.cancel }
    }

    /// Whether `work`, done to prepare a search, has reached its limits.
    pub fn must_stop(&self, work: Work) -> bool {
        work >= self.budget || self.cancel().load(Ordering::Relaxed)
    }

    /// Grants up to `budget` more work in slices, within the context's limits.
    pub fn grant(&mut self, budget: Work, mut advance: impl Advance) -> Result {
        let until = self.granted.saturating_add(budget).min(self.budget);
        while self.report.stop == EXEMPLA_STOP_NONE {
            let slice = (until - self.granted).min(SLICE);
            let (status, work, is_late) = self.timed(|state| advance(state, slice))?;
            self.granted += slice;
            let stop = match status {
                Status::Finished => EXEMPLA_STOP_FINISHED,
                _ if self.cancel().load(Ordering::Relaxed) => EXEMPLA_STOP_CANCELLED,
                _ if self.granted == self.budget => EXEMPLA_STOP_BUDGET,
                _ if is_late => EXEMPLA_STOP_TIMEOUT,
                _ => EXEMPLA_STOP_NONE,
            };
            self.note(exempla_report { work, stop, ..self.report });
            if self.granted == until {
                break;
            }
        }
        Ok(())
    }

    /// Searches to the end.
    pub fn drive(&mut self, advance: impl Advance) -> Result {
        self.grant(Work::MAX, advance)
    }

    /// Also says whether the search's time is up.
    fn timed(
        &mut self,
        slice: impl FnOnce(&mut Self) -> Result<(Status, Work)>,
    ) -> Result<(Status, Work, bool)> {
        #[cfg(feature = "hosted")]
        let began = matches!(self.engine, Engine::Hosted(_)).then(std::time::Instant::now);
        let (status, work) = slice(self)?;
        if_hosted!(&mut self.engine, hosted => {
            hosted.elapsed += began.map(|began| began.elapsed()).unwrap_or_default();
            Ok((status, work, hosted.settings().timeout.is_some_and(|timeout| hosted.elapsed >= timeout)))
        });
        Ok((status, work, false))
    }

    /// What a call for one step returns.
    pub fn step_status(&self) -> Result<Status> {
        match self.report.stop {
            EXEMPLA_STOP_NONE => Ok(Status::Running),
            EXEMPLA_STOP_CANCELLED => Err(EXEMPLA_CANCELLED.into()),
            _ => Ok(Status::Finished),
        }
    }

    /// Why a search that has stopped has no answer.
    pub fn no_answer(&self) -> Failure {
        if self.report.stop == EXEMPLA_STOP_CANCELLED { EXEMPLA_CANCELLED } else { EXEMPLA_NOT_FOUND }.into()
    }
}
