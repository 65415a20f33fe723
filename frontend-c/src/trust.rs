//! Whether an answer is the intended one, and why there is none.

#![cfg_attr(not(feature = "hosted"), expect(unused_variables, reason = "only hosted contexts explain"))]

use core::ffi::c_char;

use crate::context::{enter, exempla_context};
use crate::engine::{Engine, if_hosted};
use crate::pointer;
use crate::program::exempla_program;
use crate::status::*;
use crate::value::exempla_value;
use crate::version::growable;

/// Another program that fits every example.
#[repr(C)]
pub struct exempla_rival {
    /// The program.
    pub program: exempla_program,
    /// What it gives for the question.
    pub output: exempla_value,
}

/// A case that no example covers, and on which the answer's behaviour is a guess.
#[repr(C)]
pub struct exempla_gap {
    /// The index of the input.
    pub input: usize,
    /// One word for the case, such as `negative`, `empty`, `length` or `bits`.
    pub name: *const c_char,
    /// A sentence, such as `input 1 is never empty`.
    pub message: *const c_char,
}

/// The values that the examples have in one place.
#[repr(C)]
pub struct exempla_extent {
    /// The index of the input.
    pub input: usize,
    /// The least value.
    pub low: i64,
    /// The greatest value.
    pub high: i64,
    /// Words that also name any element, such as `element 2 of input 1 from 3 to 40`.
    pub message: *const c_char,
}

/// How far an answer can be trusted. What it points to lasts until the context's next assessment.
#[repr(C)]
pub struct exempla_assessment {
    /// Whether the examples pin the answer down.
    pub is_sure: bool,
    /// When unsure, the inputs whose output would tell most. Add them as an example and search again.
    pub question: *const exempla_value,
    /// The number of those inputs, or 0 if there is no question.
    pub question_count: usize,
    /// What the answer gives for the question.
    pub output: exempla_value,
    /// Programs that each give something else, likeliest first. With none, the examples are just too few.
    pub rivals: *const exempla_rival,
    /// How many there are.
    pub rival_count: usize,
    /// What the examples leave open.
    pub gaps: *const exempla_gap,
    /// How many there are.
    pub gap_count: usize,
    /// The chance, from 0 to 1, that the answer is the function that was meant.
    pub probability: f32,
    /// Where the examples span only a narrow part of an input's type. The verdict holds within these.
    pub scope: *const exempla_extent,
    /// How many there are.
    pub scope_count: usize,
    /// Whether the answer very probably fits by chance. The command withholds such an answer.
    pub is_coincidence: bool,
    /// Zero: room for later fields.
    pub reserved: [usize; 4],
}

growable!(exempla_assessment, 144);

/// An example that a program does not reproduce.
#[repr(C)]
pub struct exempla_miss {
    /// The example's index, from 0.
    pub example: usize,
    /// False if the program runs too long on it.
    pub has_output: bool,
    /// What the program gives instead.
    pub output: exempla_value,
}

/// A program that fits most examples. What it points to lasts until the context next gives one.
#[repr(C)]
pub struct exempla_nearest {
    /// The program.
    pub program: exempla_program,
    /// How many examples it misses. If only one, that example is likely a typo.
    pub miss_count: usize,
    /// The first hundred of them.
    pub misses: *const exempla_miss,
    /// How many are listed.
    pub listed_count: usize,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_nearest, size_of::<exempla_program>() + 88);

/// Assesses the best program so far, or returns EXEMPLA_NOT_FOUND. In lent memory only `is_sure` is set, from how
/// much shorter the program is than its examples' outputs. That test sees no gaps and no rivals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_assess(
    context: *mut exempla_context,
    assessment: *mut exempla_assessment,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| -> Result {
            let out = pointer::output(assessment, "assessment")?;
            out.write(match &mut state.engine {
                // Zeros are a valid assessment, with nothing to point to.
                Engine::Lent(lent) => exempla_assessment { is_sure: lent.is_sure()?, ..core::mem::zeroed() },
                #[cfg(feature = "hosted")]
                Engine::Hosted(hosted) => {
                    let found = hosted.report()?.assessment.ok_or(EXEMPLA_NOT_FOUND)?;
                    hosted.assessment.assessment(found)
                }
            });
            Ok(())
        })
    }
}

/// Gives the best program that misses some examples, or returns EXEMPLA_NOT_FOUND. Beside an answer that fits
/// them all, there is one only if it misses one example and is much simpler. It needs a hosted context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_nearest(
    context: *mut exempla_context,
    nearest: *mut exempla_nearest,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| -> Result {
            let out = pointer::output(nearest, "nearest")?;
            if_hosted!(&mut state.engine, hosted => {
                let found = hosted.report()?.nearest.ok_or(EXEMPLA_NOT_FOUND)?;
                out.write(hosted.nearest.nearest(found));
                Ok(())
            });
            Err(EXEMPLA_UNSUPPORTED.into())
        })
    }
}

/// Writes lines for a reader on what the search has tried and why its answer won, as `exempla synth --explain`
/// does. Their wording may change. It needs a hosted context that was made with `explains`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_explain(
    context: *mut exempla_context,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| -> Result {
            if_hosted!(&state.engine, hosted => {
                let unasked = || EXEMPLA_WRONG_ORDER.because("the context was made without `explains`");
                crate::text::deliver(&hosted.report()?.explanation.ok_or_else(unasked)?, text, capacity, length)
            });
            Err(EXEMPLA_UNSUPPORTED.into())
        })
    }
}
