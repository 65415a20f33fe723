//! Synthesis: examples and a model in, a program out.

use core::ffi::c_void;

use crate::context::{State, enter, exempla_context};
use crate::pointer::{self, Sealed};
use crate::program::exempla_program;
use crate::status::*;
use crate::value::{Field, exempla_value};

/// The model that ships for lent memory, and its size in `*size`. It is left out of a program that does
/// not call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_small_model(size: *mut usize) -> *const c_void {
    let model = include_bytes!("../../infer/models/prior.bin");
    // SAFETY: the header's contract.
    if let Ok(size) = unsafe { pointer::output(size, "size") } {
        size.write(model.len());
    }
    model.as_ptr().cast()
}

/// Checks a model, and lets it guide the context's searches for programs. This ends the search in progress.
///
/// A context in lent memory starts with none. It takes a small model, which it uses in place: the bytes
/// must outlive the context. A hosted context starts with the shipped one, and takes a copy of an ONNX file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_load_model(
    context: *mut exempla_context,
    model: *const c_void,
    size: usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            state.lent.load_model(pointer::slice(model.cast(), size, "model")?)?;
            state.end_search();
            Ok(())
        })
    }
}

/// Copies an example of 1 to 4 inputs. The first example sets the types. One that has other types, or
/// contradicts an earlier one, is refused. This ends the search in progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_add(
    context: *mut exempla_context,
    inputs: *const exempla_value,
    count: usize,
    output: exempla_value,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (inputs, output) = (Field::all(inputs, count)?, Field::new(&output)?);
            state.end_search();
            state.lent.add(&inputs, output)
        })
    }
}

/// Forgets the examples, and ends the search in progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_clear(
    context: *mut exempla_context,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            state.end_search();
            state.lent.clear();
            Ok(())
        })
    }
}

impl State {
    fn ensure_synthesis(&mut self) -> Result {
        if !self.lent.is_searching() {
            self.lent.task()?;
            self.end_search();
            self.lent.start(self.seed, self.level())?;
        }
        Ok(())
    }
}

/// Searches, within the context's limits, for the likeliest program that fits every example. It goes on from
/// any earlier call on the same examples. With no answer, it returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_solve(
    context: *mut exempla_context,
    program: *mut exempla_program,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let out = pointer::output(program, "program")?;
            state.ensure_synthesis()?;
            state.drive(|state, slice| state.lent.step(slice))?;
            exempla_program::seal(out, state.lent.program()?.ok_or_else(|| state.no_answer())?);
            Ok(())
        })
    }
}

/// Does about `budget` more work on the search for a program, and starts it if need be; a budget of 0 only
/// starts it. Returns EXEMPLA_RUNNING, or EXEMPLA_OK once it has finished, with or without an answer. The
/// answer depends on the sum of the budgets, not on how it was sliced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_step(
    context: *mut exempla_context,
    budget: u64,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            state.ensure_synthesis()?;
            state.step(budget, |state, slice| state.lent.step(slice))
        })
    }
}

/// Gives the search's best program so far, or returns EXEMPLA_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_program(
    context: *mut exempla_context,
    program: *mut exempla_program,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let out = pointer::output(program, "program")?;
            exempla_program::seal(out, state.lent.program()?.ok_or(EXEMPLA_NOT_FOUND)?);
            Ok(())
        })
    }
}
