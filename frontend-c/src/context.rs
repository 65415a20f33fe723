//! The one handle: memory, limits, examples and the search in progress.

use core::cell::UnsafeCell;
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use exempla_core::resume::Work;
use exempla_core::search::Ending;

use crate::engine::{Engine, either};
use crate::lent::{Lent, Room};
use crate::pointer;
use crate::state::State;
use crate::status::*;
use crate::version::growable;

/// What a context takes of lent memory, on any platform.
const CONTEXT_BYTES: usize = crate::lent::charge::<exempla_context>(512);
/// About ten seconds of a desktop core, for searches without a clock.
const DEFAULT_BUDGET: Work = 10_000_000_000;

const IDLE: u32 = u32::from_le_bytes(*b"EXcx");
const BUSY: u32 = IDLE + 1;
const BROKEN: u32 = IDLE + 2;
const FREED: u32 = 0;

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
    /// The most work of one search. Unlike a timeout, it gives the same answer everywhere. By default there
    /// is no limit, or 10^10 units in lent memory.
    pub budget: u64,
    /// The longest that a hosted context works on one search; the time between steps does not count. By
    /// default 10,000, or no limit with a budget.
    pub timeout_ms: u32,
    /// The most threads of a hosted context; by default one for each core. They do not change answers.
    pub threads: u32,
    /// How far each number that a program gives may be from an example's, as for sensor readings.
    pub tolerance: u32,
    /// Whether searches keep the notes that exempla_synth_explain gives, which slows quick ones.
    pub explains: bool,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_options, 112);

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

/// Why a search for a program had no reason to go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum exempla_ending {
    /// It has not finished, or is another kind of search.
    #[default]
    EXEMPLA_ENDING_NONE,
    /// No cheaper program was left to try.
    EXEMPLA_ENDING_EXHAUSTED,
    /// A cheaper program became too unlikely to wait for.
    EXEMPLA_ENDING_PATIENCE,
    /// There is no answer, and more memory would let the search go further.
    EXEMPLA_ENDING_MEMORY,
}

impl From<Ending> for exempla_ending {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Exhausted => Self::EXEMPLA_ENDING_EXHAUSTED,
            Ending::Patience => Self::EXEMPLA_ENDING_PATIENCE,
            Ending::Memory => Self::EXEMPLA_ENDING_MEMORY,
        }
    }
}

/// How a context's latest search went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct exempla_report {
    /// The work it has done.
    pub work: u64,
    /// Why it stopped.
    pub stop: exempla_stop,
    /// With EXEMPLA_STOP_FINISHED, why a search for a program had no reason to go on.
    pub ending: exempla_ending,
}

/// Holds examples, a model and one search. Starting a search ends the one before.
pub struct exempla_context {
    turn: AtomicU32,
    cancel: AtomicBool,
    /// A hosted context's flag, which its threads share, in place of `cancel`.
    #[cfg(feature = "hosted")]
    shared_cancel: Option<std::sync::Arc<AtomicBool>>,
    /// Only the call that made `turn` busy may touch it.
    state: UnsafeCell<State>,
}

impl exempla_context {
    #[cfg(feature = "hosted")]
    fn hosted(options: &exempla_options) -> Result<*mut Self> {
        let cancel = std::sync::Arc::new(AtomicBool::new(false));
        let hosted = crate::hosted::Hosted::new(options, cancel.clone().into())?;
        let budget = hosted.settings().budget.unwrap_or(Work::MAX);
        let state = State::new(Engine::Hosted(hosted.into()), options.seed, budget, &*cancel).into();
        Ok(Box::into_raw(Box::new(Self {
            turn: IDLE.into(),
            cancel: false.into(),
            shared_cancel: Some(cancel),
            state,
        })))
    }

    #[cfg(not(feature = "hosted"))]
    fn hosted(_: &exempla_options) -> Result<*mut Self> {
        Err(EXEMPLA_UNSUPPORTED.because("the small build needs `memory`"))
    }

    /// # Safety
    /// The memory is ours until the context is freed.
    unsafe fn lent(options: &exempla_options) -> Result<*mut Self> {
        // SAFETY: passed on from the caller.
        let mut room = unsafe { Room::lent(options.memory.cast(), options.memory_size) }?;
        let place = room.place::<Self, CONTEXT_BYTES>(1)?.as_mut_ptr().cast::<Self>();
        let engine = Engine::Lent(Lent::new(room, options.tolerance));
        let budget = if options.budget == 0 { DEFAULT_BUDGET } else { options.budget };
        // SAFETY: the place is ours and has the size of a context.
        unsafe {
            place.write(Self {
                turn: IDLE.into(),
                cancel: false.into(),
                #[cfg(feature = "hosted")]
                shared_cancel: None,
                state: State::new(engine, options.seed, budget, &raw const (*place).cancel).into(),
            });
        }
        Ok(place)
    }

    fn cancel_flag(&self) -> &AtomicBool {
        #[cfg(feature = "hosted")]
        if let Some(shared) = &self.shared_cancel {
            return shared;
        }
        &self.cancel
    }

    /// Takes the turn, and says what it was if it cannot.
    fn take_turn(&self) -> Result {
        #[cfg(target_has_atomic = "32")]
        let taken = self.turn.compare_exchange(IDLE, BUSY, Ordering::Acquire, Ordering::Acquire);
        // A Cortex-M0 can only load and store. An interrupt between the two ends its call before this one starts.
        #[cfg(not(target_has_atomic = "32"))]
        let taken = match self.turn.load(Ordering::Acquire) {
            IDLE => {
                self.turn.store(BUSY, Ordering::Relaxed);
                core::sync::atomic::compiler_fence(Ordering::SeqCst);
                Ok(IDLE)
            }
            other => Err(other),
        };
        match taken {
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
            let is_hosted = options.memory.is_null();
            out.write(if is_hosted {
                exempla_context::hosted(&options)
            } else {
                exempla_context::lent(&options)
            }?);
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
            held.turn.store(FREED, Ordering::Release);
            #[cfg(feature = "hosted")]
            if held.shared_cancel.is_some() {
                drop(Box::from_raw(context));
            }
            Ok(())
        })
    }
}

/// Stops the context's running search within a few milliseconds, or one that is about to start. After a search
/// has stopped, and until the next starts or the examples change, it does nothing. Any thread, signal handler or
/// interrupt may call this while the context exists. The search keeps its best answer so far, and cannot go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_context_cancel(context: *mut exempla_context) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(core::ptr::null_mut(), || {
            pointer::input(context, "context")?.cancel_flag().store(true, Ordering::Relaxed);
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
            let ending =
                either!(&state.engine, engine => engine.ending()).map(Into::into).unwrap_or_default();
            pointer::output(report, "report")?.write(exempla_report { ending, ..state.report });
            Ok(())
        })
    }
}
