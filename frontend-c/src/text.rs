//! Source code and other text for the caller's buffers.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Display, Write};
use core::mem::MaybeUninit;

use exempla_core::emit::{Class, Target};

use crate::pointer;
use crate::status::{EXEMPLA_BAD_INPUT, EXEMPLA_BUG, EXEMPLA_SHORT_BUFFER, Result};
use crate::version::growable;

/// A language of source code.
pub type exempla_language = u32;
/// One C99 file.
pub const EXEMPLA_C: exempla_language = 0;
/// One Java class.
pub const EXEMPLA_JAVA: exempla_language = 1;
/// One Rust function and what it needs.
pub const EXEMPLA_RUST: exempla_language = 2;
/// Plain text: a program as it is saved, or a formula as an equation.
pub const EXEMPLA_TEXT: exempla_language = 3;
/// One Python module.
pub const EXEMPLA_PYTHON: exempla_language = 4;

/// How to write source code. Any name becomes a safe, distinct identifier.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_style {
    /// C by default.
    pub language: exempla_language,
    /// The function's name, or NULL for `f`.
    pub name: *const c_char,
    /// The parameters' names. One that is NULL gets a default.
    pub params: [*const c_char; 16],
    /// A program's parameter types and then its result's, such as `u8[],u16`, or NULL for its own.
    pub types: *const c_char,
    /// Operators that a program's code must not gain, written as in exempla_hints, or NULL.
    pub forbid: *const c_char,
    /// Java's package, or NULL.
    pub package: *const c_char,
    /// Java's class, or NULL to name it after the function.
    pub class_name: *const c_char,
    /// Whether a program's constants are written in hexadecimal.
    pub hex: bool,
    /// Whether a program's numbers run from 0 to 2^32 - 1.
    pub is_unsigned: bool,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_style, 248);

impl exempla_style {
    pub(crate) fn target(&self) -> Result<Option<Target>> {
        match self.language {
            EXEMPLA_C => Ok(Some(Target::C)),
            EXEMPLA_JAVA => Ok(Some(Target::Java)),
            EXEMPLA_RUST => Ok(Some(Target::Rust)),
            EXEMPLA_PYTHON => Ok(Some(Target::Python)),
            EXEMPLA_TEXT => Ok(None),
            other => Err(EXEMPLA_BAD_INPUT.because(format_args!("there is no language {other}"))),
        }
    }

    /// # Safety
    /// Each name is null or ends with a 0.
    pub(crate) unsafe fn class(&self) -> Result<Class<'_>> {
        // SAFETY: passed on from the caller.
        unsafe {
            Ok(Class {
                package: pointer::text(self.package, "package")?,
                name: pointer::text(self.class_name, "class_name")?,
            })
        }
    }

    /// The names of the function and of the first parameters.
    ///
    /// # Safety
    /// Each is null or ends with a 0.
    pub(crate) unsafe fn names<const N: usize>(&self) -> Result<(&str, [&str; N])> {
        const { assert!(N <= 16, "`exempla_style.params` is too short") };
        let mut params = [""; N];
        for (param, &name) in params.iter_mut().zip(&self.params) {
            // SAFETY: passed on from the caller.
            *param = unsafe { pointer::text(name, "params") }?;
        }
        // SAFETY: likewise.
        Ok((unsafe { pointer::text(self.name, "name") }?, params))
    }
}

/// The caller's room for text. It counts what does not fit.
pub(crate) struct Buffer<'a> {
    room: &'a mut [MaybeUninit<u8>],
    len: usize,
}

impl Buffer<'_> {
    /// # Safety
    /// `text` is null or has room for `capacity` bytes.
    pub unsafe fn new(text: *mut c_char, capacity: usize) -> Result<Self> {
        // SAFETY: passed on from the caller.
        Ok(Self { room: unsafe { pointer::outputs(text.cast(), capacity, "text") }?, len: 0 })
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for (slot, &byte) in self.room.iter_mut().skip(self.len).zip(bytes) {
            slot.write(byte);
        }
        self.len += bytes.len();
    }

    /// Ends the text with a 0, or empties it if it does not fit. True if it fits.
    pub fn finish(&mut self) -> bool {
        let fits = self.len < self.room.len();
        if let Some(end) = self.room.get_mut(if fits { self.len } else { 0 }) {
            end.write(0);
        }
        fits
    }
}

impl Extend<u8> for Buffer<'_> {
    fn extend<Bytes: IntoIterator<Item = u8>>(&mut self, bytes: Bytes) {
        bytes.into_iter().for_each(|byte| self.push(&[byte]));
    }
}

impl Write for Buffer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

/// Writes `content` as the header promises of all text.
///
/// # Safety
/// Each pointer is null or writable, `text` for `capacity` bytes.
pub(crate) unsafe fn deliver(
    content: &dyn Display,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> Result {
    // SAFETY: passed on from the caller.
    let (mut buffer, length) = unsafe { (Buffer::new(text, capacity)?, pointer::output(length, "length")?) };
    write!(buffer, "{content}").map_err(|_| EXEMPLA_BUG)?;
    let needed = *length.write(buffer.len) + 1;
    let short =
        || EXEMPLA_SHORT_BUFFER.because(format_args!("the text needs {needed} bytes, not {capacity}"));
    buffer.finish().then_some(()).ok_or_else(short)
}

/// Gives the caller what `write` adds to a buffer, and its length.
///
/// # Safety
/// Each pointer is null or writable, `bytes` for `capacity` bytes.
pub(crate) unsafe fn deliver_bytes(
    write: impl FnOnce(&mut Buffer<'_>),
    bytes: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> Result {
    // SAFETY: passed on from the caller.
    let (room, length) =
        unsafe { (pointer::outputs(bytes.cast(), capacity, "bytes")?, pointer::output(length, "length")?) };
    let mut buffer = Buffer { room, len: 0 };
    write(&mut buffer);
    let needed = *length.write(buffer.len);
    let short =
        || EXEMPLA_SHORT_BUFFER.because(format_args!("the record needs {needed} bytes, not {capacity}"));
    (needed <= capacity).then_some(()).ok_or_else(short)
}

/// The caller's text. Zeros at its end, as `sizeof` counts them, are no part of it.
pub(crate) fn utf8(bytes: &[u8]) -> core::result::Result<&str, &'static str> {
    let text = str::from_utf8(bytes).map_err(|_| "the text is not UTF-8")?.trim_end_matches('\0');
    if text.contains('\0') { Err("the text goes on after a 0, so its length is too great") } else { Ok(text) }
}
