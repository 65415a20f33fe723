//! The one handle: memory, limits, examples and the search in progress.

use core::cell::UnsafeCell;
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use exempla_core::Level;
use exempla_core::resume::{Status, Work};

use self::exempla_stop::*;
use crate::fit::Fit;
use crate::lent::{Lent, Room};
use crate::pointer;
use crate::status::*;

/// What a context takes of lent memory, on any platform.
const CONTEXT_BYTES: usize = 256;
/// The work between two looks at the limits.
const SLICE: Work = 500_000;
/// About ten seconds of a desktop core, for searches without a clock.
const DEFAULT_BUDGET: Work = 10_000_000_000;

const IDLE: u32 = u32::from_le_bytes(*b"EXcx");
const BUSY: u32 = IDLE + 1;
const BROKEN: u32 = IDLE + 2;

/// How to make a context.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_options {
    /// Memory to lend until the context is freed, with any contents and alignment. The context then lives
    /// there with its examples and searches, and never allocates, starts a thread or reads a clock. The
    /// same calls with the same size then give the same answers on every platform.
    ///
    /// NULL asks for a hosted context, which the small build cannot make.
    pub memory: *mut c_void,
    /// The bytes lent. For a hosted context, the most that a search may use; 256 MiB by default.
    pub memory_size: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// The most work of a call that searches to the end. Unlike a timeout, it gives the same answer
    /// everywhere. By default there is no limit, or 10^10 units in lent memory.
    pub budget: u64,
    /// The longest such a call may take in a hosted context. By default 10,000, or no limit with a budget.
    pub timeout_ms: u32,
    /// The most threads of a hosted context; by default one for each core. They do not change answers.
    pub threads: u32,
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum exempla_stop {
    /// It has not stopped, or has not started.
    #[default]
    EXEMPLA_STOP_NONE,
    /// It had no reason to go on.
    EXEMPLA_STOP_FINISHED,
    /// Its budget was spent.
    EXEMPLA_STOP_BUDGET,
    /// Its timeout passed.
    EXEMPLA_STOP_TIMEOUT,
    /// It was cancelled.
    EXEMPLA_STOP_CANCELLED,
}

/// How a context's latest search went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct exempla_report {
    /// The work it has done.
    pub work: u64,
    /// Why it stopped.
    pub stop: exempla_stop,
}

/// Holds examples, a model and one search. Starting a search ends the one before.
pub struct exempla_context {
    turn: AtomicU32,
    cancel: AtomicBool,
    /// Only the call that made `turn` busy may touch it.
    state: UnsafeCell<State>,
}

pub(crate) struct State {
    pub seed: u64,
    budget: Work,
    cancel: *const AtomicBool,
    pub report: exempla_report,
    pub fit: Option<&'static mut Fit>,
    pub lent: Lent,
}

impl State {
    pub fn level(&self) -> Level {
        Level::baseline()
    }

    /// Ends the search in progress.
    pub fn end_search(&mut self) {
        (self.fit, self.report) = (None, exempla_report::default());
        self.lent.end_search();
    }

    /// Ends the search in progress, and gives the memory for one that could use `bytes`.
    pub fn room(&mut self, _bytes: usize) -> Result<Room> {
        self.end_search();
        // SAFETY: the search that had it has ended, and the next one to need it ends this one.
        Ok(unsafe { self.lent.room() })
    }

    /// Takes up a request to cancel.
    fn is_cancelled(&self) -> bool {
        // SAFETY: the flag is in the context that holds this state.
        unsafe { &*self.cancel }.swap(false, Ordering::Relaxed)
    }

    /// Grants `budget` in slices to `advance`, which gives its search's status and work.
    fn spend(&mut self, mut budget: Work, mut advance: impl Advance) -> Result<exempla_stop> {
        self.report.stop = loop {
            if self.is_cancelled() {
                break EXEMPLA_STOP_CANCELLED;
            }
            let (status, work) = advance(self, budget.min(SLICE))?;
            (self.report.work, budget) = (work, budget.saturating_sub(SLICE));
            if status == Status::Finished {
                break EXEMPLA_STOP_FINISHED;
            } else if budget == 0 {
                break EXEMPLA_STOP_BUDGET;
            }
        };
        Ok(self.report.stop)
    }

    /// Searches to the end, within the context's limits.
    pub fn drive(&mut self, advance: impl Advance) -> Result {
        self.spend(self.budget, advance).map(drop)
    }

    /// Does one of the caller's steps.
    pub fn step(&mut self, budget: Work, advance: impl Advance) -> Result<Status> {
        match self.spend(budget, advance)? {
            EXEMPLA_STOP_CANCELLED => Err(EXEMPLA_CANCELLED.into()),
            EXEMPLA_STOP_FINISHED => Ok(Status::Finished),
            _ => {
                self.report.stop = EXEMPLA_STOP_NONE;
                Ok(Status::Running)
            }
        }
    }

    /// Why a search that has stopped has no answer.
    pub fn no_answer(&self) -> Failure {
        if self.report.stop == EXEMPLA_STOP_CANCELLED { EXEMPLA_CANCELLED } else { EXEMPLA_NOT_FOUND }.into()
    }
}

pub(crate) trait Advance: FnMut(&mut State, Work) -> Result<(Status, Work)> {}
impl<F: FnMut(&mut State, Work) -> Result<(Status, Work)>> Advance for F {}

impl exempla_context {
    /// Takes the turn, and says what it was if it cannot.
    fn take_turn(&self) -> Result {
        match self.turn.compare_exchange(IDLE, BUSY, Ordering::Acquire, Ordering::Acquire) {
            Ok(_) => Ok(()),
            Err(BUSY) => Err(EXEMPLA_BUSY.into()),
            Err(BROKEN) => Err(EXEMPLA_BUG.into()),
            Err(_) => Err(EXEMPLA_WRONG_ORDER.because("the context has been freed")),
        }
    }
}

/// Runs the body of a C function with the context's state to itself.
///
/// # Safety
/// `context` is null or from [`exempla_context_new`], and `error` is null or writable.
pub(crate) unsafe fn enter<T: Success>(
    context: *mut exempla_context,
    error: *mut exempla_error,
    body: impl FnOnce(&mut State) -> Result<T>,
) -> exempla_status {
    // SAFETY: passed on from the caller. The turn makes this the only reference to the state.
    unsafe {
        guard(error, || {
            let context = pointer::input(context, "context")?;
            context.take_turn()?;
            let result = caught(|| body(&mut *context.state.get()));
            let is_broken = result.as_ref().is_err_and(Failure::is_bug);
            context.turn.store(if is_broken { BROKEN } else { IDLE }, Ordering::Release);
            result
        })
    }
}

/// Makes a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_context_new(
    options: *const exempla_options,
    context: *mut *mut exempla_context,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract, by which lent memory is ours until the context is freed.
    unsafe {
        guard(error, || {
            let (options, out) =
                (pointer::or_default(options, "options")?, pointer::output(context, "context")?);
            if options.memory.is_null() {
                return Err(EXEMPLA_UNSUPPORTED.because("the small build needs `memory`"));
            }
            let mut room = Room::lent(options.memory.cast(), options.memory_size)?;
            let place =
                room.place::<exempla_context, CONTEXT_BYTES>(1)?.as_mut_ptr().cast::<exempla_context>();
            let state = State {
                seed: options.seed,
                budget: if options.budget == 0 { DEFAULT_BUDGET } else { options.budget },
                cancel: &raw const (*place).cancel,
                report: exempla_report::default(),
                fit: None,
                lent: Lent::new(room),
            };
            place.write(exempla_context { turn: IDLE.into(), cancel: false.into(), state: state.into() });
            out.write(place);
            Ok(())
        })
    }
}

/// Frees a context, or gives its lent memory back. NULL is allowed. If the context is serving a call, this
/// returns EXEMPLA_BUSY and does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_context_free(context: *mut exempla_context) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(core::ptr::null_mut(), || {
            if context.is_null() {
                return Ok(());
            }
            let held = pointer::input(context, "context")?;
            held.take_turn().or_else(|failure| if failure.is_bug() { Ok(()) } else { Err(failure) })?;
            held.turn.store(0, Ordering::Release);
            Ok(())
        })
    }
}

/// Stops the context's running search within a few milliseconds, or else its next one. Any thread, signal
/// handler or interrupt may call this while the context exists. The search keeps its best answer so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_context_cancel(context: *mut exempla_context) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(core::ptr::null_mut(), || {
            pointer::input(context, "context")?.cancel.store(true, Ordering::Relaxed);
            Ok(())
        })
    }
}

/// Says how the context's latest search went.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_context_report(
    context: *mut exempla_context,
    report: *mut exempla_report,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            pointer::output(report, "report")?.write(state.report);
            Ok(())
        })
    }
}
