//! The checks of raw frames.

#![cfg_attr(not(feature = "hosted"), allow(unused, reason = "the small build only refuses these calls"))]

use core::ffi::c_char;

#[cfg(feature = "hosted")]
use exempla_infer::{
    Confidence,
    checksum::{self, Capture, Checks, FindError, Pins, Report},
};

use crate::context::{enter, exempla_context};
use crate::engine::Engine;
use crate::pointer;
use crate::status::*;
use crate::text::{deliver, exempla_style};
use crate::version::growable;

/// The result of a block, or in the small build a refusal.
macro_rules! hosted {
    ($body:block) => {{
        #[cfg(feature = "hosted")]
        return $body;
        #[cfg(not(feature = "hosted"))]
        return Err::<(), _>(EXEMPLA_UNSUPPORTED.into());
    }};
}

/// Raw frames, and what is known of their check. Give either `text` or `bytes`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_capture {
    /// A capture in any format that `exempla checksum` reads, ended by a 0.
    pub text: *const c_char,
    /// The name of its format, or NULL to go by its look.
    pub format: *const c_char,
    /// Frames, one after another.
    pub bytes: *const u8,
    /// The length of each.
    pub lengths: *const usize,
    /// The number of frames in `bytes`.
    pub count: usize,
    /// The bytes that hold the check, such as `-2..` for the last two, or NULL.
    pub field: *const c_char,
    /// The bytes that it covers, such as `2..-2`, or NULL.
    pub range: *const c_char,
    /// The bits of the check, or 0.
    pub width: u32,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_capture, 128);

/// The checks of a protocol's frames. Any number of threads may read it, and it outlives its context.
pub struct exempla_checksum {
    #[cfg(feature = "hosted")]
    report: Report,
}

/// How far a checksum can be trusted.
#[repr(C)]
pub struct exempla_checksum_trust {
    /// Whether it is likely to hold for further frames like the capture's.
    pub is_sure: bool,
    /// The indices of the frames that fail it. They last as long as the checksum.
    pub corrupt: *const usize,
    /// Their number.
    pub corrupt_count: usize,
}

#[cfg(feature = "hosted")]
impl exempla_checksum {
    /// # Safety
    /// `checksum` is null or from [`exempla_checksum_find`].
    unsafe fn open<'a>(checksum: *const Self) -> Result<(&'a Report, &'a Checks)> {
        // SAFETY: passed on from the caller.
        let report = &unsafe { pointer::input(checksum, "checksum") }?.report;
        Ok((report, report.checks.as_ref().ok_or(EXEMPLA_NOT_FOUND)?))
    }
}

/// Nothing if the text is null or empty.
///
/// # Safety
/// `text` is null or ends with a 0.
unsafe fn parsed<T: core::str::FromStr<Err: core::fmt::Display>>(
    text: *const c_char,
    name: &str,
) -> Result<Option<T>> {
    // SAFETY: passed on from the caller.
    let text = Some(unsafe { pointer::text(text, name) }?).filter(|text| !text.is_empty());
    text.map(str::parse)
        .transpose()
        .map_err(|cause| EXEMPLA_BAD_INPUT.because(format_args!("`{name}`: {cause}")))
}

/// Makes sure of the heap that a capture and its search take.
#[cfg(feature = "hosted")]
fn ensure_heap(bytes: usize, frames: usize) -> Result {
    use crate::hosted::heap::{CAPTURED, FRAME};
    Ok(exempla_infer::Memory::ensure(
        bytes.saturating_mul(CAPTURED).saturating_add(frames.saturating_mul(FRAME)),
    )?)
}

#[cfg(feature = "hosted")]
impl exempla_capture {
    /// # Safety
    /// The header's contract holds for each pointer.
    unsafe fn read(&self) -> Result<(Capture, Pins)> {
        // SAFETY: passed on from the caller.
        unsafe {
            let (field, range) = (parsed(self.field, "field")?, parsed(self.range, "range")?);
            let pins = Pins { field, range, width: Some(self.width).filter(|&width| width > 0) };
            if !self.text.is_null() && self.count > 0 {
                return Err(EXEMPLA_BAD_INPUT.because("a capture has `text` or `bytes`, not both"));
            } else if !self.text.is_null() {
                let text = pointer::text(self.text, "text")?;
                ensure_heap(text.len(), text.lines().count())?;
                let capture = Capture::read(text, parsed(self.format, "format")?);
                return Ok((capture.map_err(|cause| EXEMPLA_BAD_INPUT.because(cause))?, pins));
            }
            let lengths = pointer::slice(self.lengths, self.count, "lengths")?;
            let total = lengths.iter().fold(0, |total: usize, &len| total.saturating_add(len));
            let (mut bytes, mut capture) = (pointer::slice(self.bytes, total, "bytes")?, Capture::default());
            ensure_heap(total, lengths.len())?;
            for (index, &len) in lengths.iter().enumerate() {
                let pushed = capture.push(bytes.split_off(..len).unwrap_or_default());
                pushed.map_err(|cause| {
                    EXEMPLA_BAD_INPUT.because(format_args!("frame {}: {cause}", index + 1))
                })?;
            }
            Ok((capture, pins))
        }
    }
}

/// Finds the checks of raw frames, within a hosted context's limits: each one's field, the bytes that it covers
/// and its rule. If there is none, it returns EXEMPLA_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_find(
    context: *mut exempla_context,
    capture: *const exempla_capture,
    checksum: *mut *mut exempla_checksum,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            hosted!({
                state.end_search();
                let Engine::Hosted(hosted) = &state.engine else { return Err(EXEMPLA_UNSUPPORTED.into()) };
                let (capture, pins) = pointer::or_default(capture, "capture")?.read()?;
                let out = pointer::output(checksum, "checksum")?;
                let report =
                    checksum::find(&capture, &pins, hosted.settings(), &mut || {}).map_err(|cause| {
                        match cause {
                            FindError::Search(cause) => cause.into(),
                            other => EXEMPLA_BAD_INPUT.because(other),
                        }
                    })?;
                state.note(crate::hosted::report(report.work, report.stop));
                match report.checks {
                    None if report.stop == exempla_infer::Stop::Cancelled => {
                        return Err(EXEMPLA_CANCELLED.into());
                    }
                    None => return Err(EXEMPLA_NOT_FOUND.because("no check was found")),
                    Some(_) => out.write(Box::into_raw(Box::new(exempla_checksum { report }))),
                };
                Ok(())
            })
        })
    }
}

/// Frees a checksum. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_free(checksum: *mut exempla_checksum) {
    #[cfg(feature = "hosted")]
    if !checksum.is_null() {
        // SAFETY: the header's contract, by which it came from `exempla_checksum_find`.
        drop(unsafe { Box::from_raw(checksum) });
    }
}

/// Says whether every check of a frame is right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_test(
    checksum: *const exempla_checksum,
    frame: *const u8,
    frame_len: usize,
    is_right: *mut bool,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            hosted!({
                let (checks, frame) =
                    (exempla_checksum::open(checksum)?.1, pointer::slice(frame, frame_len, "frame")?);
                pointer::output(is_right, "is_right")?.write(checks.accepts(frame));
                Ok(())
            })
        })
    }
}

/// Writes the checks into a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_seal(
    checksum: *const exempla_checksum,
    frame: *mut u8,
    frame_len: usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract. The frame is read before it is borrowed for writing.
    unsafe {
        guard(error, || {
            hosted!({
                let checks = exempla_checksum::open(checksum)?.1;
                let (given, mut sealed) = (pointer::slice(frame, frame_len, "frame")?, Vec::new());
                sealed.try_reserve_exact(frame_len).map_err(|_| EXEMPLA_OUT_OF_MEMORY)?;
                sealed.extend_from_slice(given);
                if !checks.seal(&mut sealed) {
                    let least = checks.least_len();
                    return Err(EXEMPLA_BAD_INPUT.because(format_args!("a frame has at least {least} bytes")));
                }
                let bytes = pointer::outputs(frame, frame_len, "frame")?;
                bytes.iter_mut().zip(sealed).for_each(|(byte, value)| _ = byte.write(value));
                Ok(())
            })
        })
    }
}

/// Says how far a checksum can be trusted, and which frames fail it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_assess(
    checksum: *const exempla_checksum,
    trust: *mut exempla_checksum_trust,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            hosted!({
                let Report { confidence, corrupt, .. } = exempla_checksum::open(checksum)?.0;
                pointer::output(trust, "trust")?.write(exempla_checksum_trust {
                    is_sure: *confidence == Confidence::Sure,
                    corrupt: corrupt.as_ptr(),
                    corrupt_count: corrupt.len(),
                });
                Ok(())
            })
        })
    }
}

/// Writes a whole file of source code, with a function that tests a frame and one that seals it. Of `style`, the
/// language and the names of the function, the package and the class count. With EXEMPLA_TEXT, it writes lines for
/// a person: what the checks are, what the capture leaves open, and which frame to capture next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_checksum_source(
    checksum: *const exempla_checksum,
    style: *const exempla_style,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            hosted!({
                let ((report, checks), style) =
                    (exempla_checksum::open(checksum)?, pointer::or_default(style, "style")?);
                match style.target()? {
                    Some(target) => deliver(
                        &checks.source(target, style.names::<0>()?.0, style.class()?),
                        text,
                        capacity,
                        length,
                    ),
                    None => deliver(report, text, capacity, length),
                }
            })
        })
    }
}
