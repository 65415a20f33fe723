//! The order in which a driver's jobs take turns with all of a small memory.
//!
//! Divided among the jobs, such a memory would hold a few dozen columns for each. Instead each job has all of
//! it for one turn. After the last turn they all start over, with several times the work.

use super::plan::{Method, Plan};
use super::tuning;
use crate::resume::Work;

pub(super) struct Turns {
    /// The searches that may still find something cheaper.
    plan: Plan,
    /// The one whose turn it is.
    place: usize,
    /// The work for each unit of a share in this pass over the plan.
    pace: Work,
}

impl Turns {
    /// Nothing if no search of `plan` suits little memory.
    pub(super) fn new(mut plan: Plan) -> Option<Self> {
        plan.retain(|entry| entry.0.slowness_in_turns().is_some());
        let pace = tuning::FIRST_TURN.div_ceil(plan.first()?.1.into());
        Some(Self { plan, place: 0, pace })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.plan.is_empty()
    }

    /// The search whose turn it is. One that would hardly get started is passed over.
    pub(super) fn next(&mut self) -> Option<Method> {
        while self.length()? < tuning::SHORTEST_TURN {
            self.pass(false);
        }
        Some(self.plan[self.place].0)
    }

    /// The work of the present turn. The last search need not make way.
    pub(super) fn length(&self) -> Option<Work> {
        let &(method, share) = self.plan.get(self.place)?;
        let length = self.pace.saturating_mul(share.into()) / method.slowness_in_turns()?;
        Some(if self.plan.len() == 1 { Work::MAX } else { length })
    }

    /// Ends the turn. A search that `is_done` gets no more.
    pub(super) fn pass(&mut self, is_done: bool) {
        if is_done {
            self.plan.remove(self.place);
        } else {
            self.place += 1;
        }
        if self.place == self.plan.len() {
            (self.place, self.pace) = (0, self.pace.saturating_mul(tuning::TURN_GROWTH));
        }
    }
}
