//! How calls end, and the guard that keeps panics from crossing into C.

use core::ffi::{CStr, c_char};
use core::fmt::Display;

pub use self::exempla_status::*;
use crate::text::Buffer;

/// How a call ended. Every status after EXEMPLA_RUNNING is a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum exempla_status {
    /// It did what was asked.
    EXEMPLA_OK,
    /// A step is done, and the search has more to try.
    EXEMPLA_RUNNING,
    /// The search has no answer.
    EXEMPLA_NOT_FOUND,
    /// The search was cancelled.
    EXEMPLA_CANCELLED,
    /// A pointer is NULL or misaligned.
    EXEMPLA_BAD_POINTER,
    /// An argument is out of range, or data disagrees with itself.
    EXEMPLA_BAD_INPUT,
    /// A model is damaged, or of another version.
    EXEMPLA_BAD_MODEL,
    /// A saved program or formula is damaged, or of another version.
    EXEMPLA_BAD_PROGRAM,
    /// The result does not fit the buffer.
    EXEMPLA_SHORT_BUFFER,
    /// Another call must come first.
    EXEMPLA_WRONG_ORDER,
    /// The context is serving another call.
    EXEMPLA_BUSY,
    /// There is not enough memory.
    EXEMPLA_OUT_OF_MEMORY,
    /// A program took more steps than allowed.
    EXEMPLA_OUT_OF_STEPS,
    /// It needs a hosted context.
    EXEMPLA_UNSUPPORTED,
    /// A file cannot be read.
    EXEMPLA_UNREADABLE,
    /// The library has a bug. The context can only be freed.
    EXEMPLA_BUG,
}

/// In the order of the statuses.
const MESSAGES: [&CStr; EXEMPLA_BUG as usize + 1] = [
    c"done",
    c"the search has more to try",
    c"no answer was found",
    c"the search was cancelled",
    c"a pointer is null or misaligned",
    c"the input is out of range or inconsistent",
    c"the model is damaged or of another version",
    c"the program is damaged or of another version",
    c"the buffer is too short",
    c"another call must come first",
    c"the context is serving another call",
    c"there is not enough memory",
    c"the program took too many steps",
    c"this needs a hosted context",
    c"the file cannot be read",
    c"the library has a bug",
];

/// The place and cause of a failure. With no operating system it is the status's message, which saves
/// the code that formats the details.
#[repr(C)]
pub struct exempla_error {
    /// One line, ended by a 0.
    pub message: [c_char; 256],
}

/// A short, constant description of an exempla_status. It is never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn exempla_status_message(status: u32) -> *const c_char {
    MESSAGES.get(status as usize).unwrap_or(&c"no such status").as_ptr()
}

pub(crate) type Result<T = ()> = core::result::Result<T, Failure>;

pub(crate) struct Failure {
    status: exempla_status,
    detail: heapless::String<DETAIL_BYTES, u8>,
}

const DETAIL_BYTES: usize = if cfg!(target_os = "none") { 0 } else { 255 };

impl exempla_status {
    pub(crate) fn because(self, cause: impl Display) -> Failure {
        use core::fmt::Write;
        let mut failure = Failure::from(self);
        if DETAIL_BYTES > 0 {
            // A message that does not fit ends early.
            let _ = write!(failure.detail, "{cause}");
        }
        failure
    }
}

impl From<exempla_status> for Failure {
    fn from(status: exempla_status) -> Self {
        Self { status, detail: heapless::String::new() }
    }
}

impl Failure {
    /// # Safety
    /// `error` is null or writable.
    unsafe fn report(&self, error: *mut exempla_error) -> exempla_status {
        let general = MESSAGES[self.status as usize].to_bytes();
        // SAFETY: the struct is its message, and the caller lets us write it.
        if let Ok(mut message) = unsafe { Buffer::new(error.cast(), size_of::<exempla_error>()) } {
            message.push(if self.detail.is_empty() { general } else { self.detail.as_bytes() });
            message.finish();
        }
        self.status
    }
}

/// What a call that did not fail returns.
pub(crate) trait Success {
    fn status(self) -> exempla_status;
}

impl Success for () {
    fn status(self) -> exempla_status {
        EXEMPLA_OK
    }
}

impl Success for exempla_core::resume::Status {
    fn status(self) -> exempla_status {
        if self == Self::Running { EXEMPLA_RUNNING } else { EXEMPLA_OK }
    }
}

/// Runs the body of a C function.
///
/// # Safety
/// `error` is null or writable.
pub(crate) unsafe fn guard<T: Success>(
    error: *mut exempla_error,
    body: impl FnOnce() -> Result<T>,
) -> exempla_status {
    // SAFETY: passed on from the caller.
    caught(body).map_or_else(|failure| unsafe { failure.report(error) }, T::status)
}

/// Turns a panic into a failure, where panics unwind.
pub(crate) fn caught<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    #[cfg(panic = "abort")]
    return body();
    #[cfg(not(panic = "abort"))]
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).unwrap_or(Err(EXEMPLA_BUG.into()))
}

impl Failure {
    pub(crate) fn is_bug(&self) -> bool {
        self.status == EXEMPLA_BUG
    }
}
