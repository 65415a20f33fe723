//! The one interface of every long computation.

/// An amount of computation, the same on every platform. One unit takes about a nanosecond on a
/// desktop core.
pub type Work = u64;

/// Whether more steps can change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is more to try.
    Running,
    /// Further steps do nothing.
    Finished,
}

/// A state machine that advances in bounded steps.
pub trait Resumable {
    /// Does about `budget` more work.
    ///
    /// An indivisible move may overrun the budget. The overrun is taken from the next steps, so the
    /// state depends only on the sum of the budgets, not on how it was sliced.
    fn step(&mut self, budget: Work) -> Status;
}

/// Counts the work granted to a computation and the work it has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    granted: Work,
    spent: Work,
}

impl Meter {
    /// Allows `budget` more work.
    pub fn grant(&mut self, budget: Work) {
        self.granted = self.granted.saturating_add(budget);
    }

    /// Records work done.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn spend(&mut self, work: Work) {
        self.spent += work;
    }

    /// Whether another move may start.
    #[inline]
    pub fn has_credit(&self) -> bool {
        self.spent < self.granted
    }

    /// All the work allowed so far.
    pub fn granted(&self) -> Work {
        self.granted
    }

    /// All the work done so far.
    pub fn spent(&self) -> Work {
        self.spent
    }
}
