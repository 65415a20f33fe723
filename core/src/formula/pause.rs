//! Pauses inside a move, which takes a processor without double precision tens of millions of instructions.
//!
//! The functions that loop over fits, scans or proofs are `async` for that alone. There is no runtime.

use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};

use crate::resume::Work;

/// The work that each pause stands for.
pub const WORK_A_PAUSE: Work = 500;

/// Runs `future` through its pauses, to its end.
#[inline(always)]
pub fn complete<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// The future that `make` gives, polled through a pointer. Otherwise the crate that polls it would compile a second
/// copy of all that it awaits.
#[inline(always)]
pub fn compiled_here<F: Future>(make: impl FnOnce() -> F) -> impl Future<Output = F::Output> {
    let poll: fn(Pin<&mut F>, &mut Context<'_>) -> Poll<F::Output> = F::poll;
    async move {
        let mut future = pin!(make());
        core::future::poll_fn(|context| poll(future.as_mut(), context)).await
    }
}

/// Whether a move pauses, and how often it has.
#[derive(Debug, Default)]
pub struct Pauses {
    pub are_wanted: bool,
    pub count: Work,
}

impl Pauses {
    /// Pauses until there has been one pause for each [`WORK_A_PAUSE`] of `work`.
    #[inline]
    pub fn up_to(&mut self, work: Work) -> Pause {
        let due = if self.are_wanted { work / WORK_A_PAUSE } else { 0 };
        let more = due.saturating_sub(self.count);
        self.count += more;
        Pause(more as u32)
    }
}

/// So many pauses in a row.
#[derive(Default)]
pub struct Pause(u32);

impl Future for Pause {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        let Some(left) = self.0.checked_sub(1) else { return Poll::Ready(()) };
        self.0 = left;
        Poll::Pending
    }
}
