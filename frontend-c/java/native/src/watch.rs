//! Runs an operation where it has enough stack, and lets Java stop it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use exempla_infer::Cancel;

use crate::failure::{Reason, Result};

/// Overflowing a Java thread's stack in native code would end the JVM. With less than this left, an
/// operation gets a thread of its own.
const STACK: usize = 640 << 10;
const LIGHT_STACK: usize = 96 << 10;
/// The time between two questions to Java.
const INTERVAL: Duration = Duration::from_millis(1);

/// What an operation asks of the thread that runs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demand {
    /// Little stack: it neither searches, parses nor prints.
    Light,
    Heavy,
    /// It may run long without a look at its watch, so it runs on another thread while this one keeps watch.
    Unwatchful,
}

/// What a search needs in order to be stopped.
pub(crate) struct Watch<'a> {
    pub(crate) cancel: Cancel,
    /// Nothing if another thread does the asking.
    must_stop: Option<&'a mut dyn FnMut() -> bool>,
    asked: Option<Instant>,
}

impl Watch<'_> {
    /// To be called often.
    pub(crate) fn look(&mut self) {
        let Some(must_stop) = &mut self.must_stop else { return };
        if self.asked.get_or_insert_with(Instant::now).elapsed() >= INTERVAL && !self.cancel.is_set() {
            self.asked = None;
            if must_stop() {
                self.cancel.set();
            }
        }
    }
}

/// Calls `work`, on this thread if that meets the `demand`.
pub(crate) fn run<T: Send>(
    demand: Demand,
    must_stop: &mut dyn FnMut() -> bool,
    work: impl FnOnce(&mut Watch<'_>) -> Result<T> + Send,
) -> Result<T> {
    let mut watch = Watch { cancel: Cancel::default(), must_stop: Some(must_stop), asked: None };
    let guarded = |watch: &mut Watch<'_>| {
        catch_unwind(AssertUnwindSafe(|| work(watch))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Reason::Internal.because(format_args!("a fault in Exempla: {message}")))
        })
    };
    let stack = if demand == Demand::Light { LIGHT_STACK } else { STACK };
    if demand != Demand::Unwatchful && stacker::remaining_stack().is_some_and(|left| left >= stack) {
        return guarded(&mut watch);
    }
    let ((sender, outcome), cancel) = (mpsc::channel(), watch.cancel.clone());
    std::thread::scope(|scope| {
        let work = move || sender.send(guarded(&mut Watch { cancel, must_stop: None, asked: None }));
        let thread = std::thread::Builder::new().name("exempla".into()).spawn_scoped(scope, work);
        thread
            .map_err(|cause| Reason::OutOfMemory.because(format_args!("cannot start a thread: {cause}")))?;
        loop {
            watch.look();
            match outcome.recv_timeout(INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                ended => return ended.map_err(|cause| Reason::Internal.because(cause))?,
            }
        }
    })
}
