//! What a user knows of a function beyond its examples.

use core::ffi::c_char;

use exempla_core::search::{MAX_SUGGESTED, Operators};

use crate::context::{enter, exempla_context};
use crate::engine::either;
use crate::pointer;
use crate::status::*;
use crate::version::growable;

/// What is known of a function beyond its examples.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_hints {
    /// Operators that the answer must do without, such as `/ %` or `div,mod`, or NULL. They are
    /// `+ - * / % & | ^ ~ << >> min max abs cast`; comparisons are always allowed.
    pub forbid: *const c_char,
    /// The only operators that it may use, or NULL for all.
    pub allow: *const c_char,
    /// Constants that it is likely to use.
    pub constants: *const i32,
    /// How many there are, at most 8.
    pub constant_count: usize,
    /// How many examples it may miss, if that makes it much simpler. It needs a hosted context.
    pub allowed_misses: usize,
    /// The text of a program with holes to fill, or NULL. It needs a hosted context.
    pub sketch: *const c_char,
    /// The text of your own functions, for the answer and the sketch to call, or NULL. It needs a hosted context.
    pub library: *const c_char,
    /// Zero: room for later fields.
    pub reserved: [usize; 7],
}

growable!(exempla_hints, 112);

/// Checked hints.
pub(crate) struct Hints<'a> {
    pub forbidden: Operators,
    pub constants: &'a [i32],
    pub sketch: &'a str,
    pub library: &'a str,
    pub allowed_misses: usize,
}

/// # Safety
/// `list` is null or ends with a 0.
pub(crate) unsafe fn operators(list: *const c_char, name: &str) -> Result<Operators> {
    // SAFETY: passed on from the caller.
    let list = unsafe { pointer::text(list, name) }?;
    Operators::parse(list).map_err(|cause| EXEMPLA_BAD_INPUT.because(format_args!("`{name}`: {cause}")))
}

/// Replaces the context's hints, and ends the search in progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_hint(
    context: *mut exempla_context,
    hints: *const exempla_hints,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let given = pointer::or_default(hints, "hints")?;
            if given.constant_count > MAX_SUGGESTED {
                return Err(
                    EXEMPLA_BAD_INPUT.because(format_args!("there are more than {MAX_SUGGESTED} constants"))
                );
            }
            let mut forbidden = operators(given.forbid, "forbid")?;
            if !given.allow.is_null() {
                forbidden = forbidden.union(operators(given.allow, "allow")?.others());
            }
            let constants = pointer::slice(given.constants, given.constant_count, "constants")?;
            let sketch = pointer::text(given.sketch, "sketch")?;
            let library = pointer::text(given.library, "library")?;
            let hints = Hints { forbidden, constants, sketch, library, allowed_misses: given.allowed_misses };
            either!(&mut state.engine, engine => engine.hint(hints))?;
            state.end_search();
            Ok(())
        })
    }
}
