//! How calls end, and the guard that keeps panics from crossing into C.

use core::ffi::c_char;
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

/// In the order of the statuses, and then for any other number.
/// cbindgen:ignore
const MESSAGES: &str = "done\0\
    the search has more to try\0\
    no answer was found\0\
    the search was cancelled\0\
    a pointer is null or misaligned\0\
    the input is out of range or inconsistent\0\
    the model is damaged or of another version\0\
    the program is damaged or of another version\0\
    the buffer is too short\0\
    another call must come first\0\
    the context is serving another call\0\
    there is not enough memory\0\
    the program took too many steps\0\
    this needs a hosted context\0\
    the file cannot be read\0\
    the library has a bug\0\
    no such status\0";

/// A status's message, which a 0 follows. As separate C strings they would share a section with all the library's
/// formats, and the linker would keep those too.
fn message(status: u32) -> &'static [u8] {
    let mut messages = MESSAGES.as_bytes().split(|&byte| byte == 0);
    messages.nth(status.min(EXEMPLA_BUG as u32 + 1) as usize).unwrap_or_default()
}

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
    message(status).as_ptr().cast()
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
        let general = message(self.status as u32);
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
