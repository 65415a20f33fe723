//! What a host grants to a search.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use exempla_core::Level;
use exempla_core::resume::Work;

/// The resources and seed of a search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The longest a search may take.
    pub timeout: Option<Duration>,
    /// The most work a search may do. Unlike a timeout, it gives the same answer everywhere.
    pub budget: Option<Work>,
    /// The most threads. They change how soon an answer comes, not which.
    pub threads: NonZero<usize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The most memory, in bytes. It is touched only as needed.
    pub memory: usize,
    /// The vector instructions to use. They do not change the answer.
    pub level: Level,
    /// Stops the search early, with its best answer so far.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: Some(Duration::from_secs(10)),
            budget: None,
            threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            seed: 0,
            memory: 256 << 20,
            level: Level::new(),
            cancel: Cancel::default(),
        }
    }
}

impl Settings {
    /// Why a search that began at `start` and has done `work` must stop, if it must.
    pub fn interruption(&self, start: Instant, work: Work) -> Option<Stop> {
        if self.cancel.is_set() {
            Some(Stop::Cancelled)
        } else if self.budget.is_some_and(|budget| work >= budget) {
            Some(Stop::OutOfBudget)
        } else {
            self.timeout.is_some_and(|timeout| start.elapsed() >= timeout).then_some(Stop::OutOfTime)
        }
    }
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It had no reason to go on.
    Finished,
    /// Its work budget was spent.
    OutOfBudget,
    /// Its timeout passed.
    OutOfTime,
    /// It was cancelled.
    Cancelled,
}

impl Stop {
    /// One word for it, as reports give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::OutOfBudget => "budget",
            Self::OutOfTime => "timeout",
            Self::Cancelled => "interrupted",
        }
    }
}

/// A flag that any thread may set to stop a search. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks every search that holds this flag to stop.
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether a stop was asked for.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// Every vector level this processor runs, with its name, from `scalar` to the widest.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let levels = [
        Some(("scalar", Level::fallback())),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_sse2().map(|proof| ("sse2", Level::Sse2(proof))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_sse4_2().map(|proof| ("sse4.2", Level::Sse4_2(proof))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_avx2().map(|proof| ("avx2", Level::Avx2(proof))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_avx512().map(|proof| ("avx512", Level::Avx512(proof))),
        #[cfg(target_arch = "aarch64")]
        best.as_neon().map(|proof| ("neon", Level::Neon(proof))),
    ];
    levels.into_iter().flatten().collect()
}
