//! Synthesis: examples and a model in, a program out.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use exempla_core::emit::Tests;
use exempla_core::lang::Style;
use exempla_core::resume::Work;

use crate::context::{enter, exempla_context};
use crate::engine::{Engine, either, if_hosted};
use crate::pointer::{self, Sealed};
use crate::program::{exempla_program, print};
use crate::state::State;
use crate::status::*;
use crate::text::{deliver, exempla_style};
use crate::value::{Field, exempla_value};

/// The model that ships for lent memory, and its size in `*size`. It is left out of a program that does
/// not call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_small_model(size: *mut usize) -> *const c_void {
    let model = include_bytes!("../models/small.bin");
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
            let model = pointer::slice(model.cast(), size, "model")?;
            either!(&mut state.engine, engine => engine.load_model(model))?;
            state.end_search();
            Ok(())
        })
    }
}

/// Loads a model from a file, as exempla_synth_load_model does from memory. It needs a hosted context.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "hosted"), expect(unused_variables, reason = "only hosted contexts read files"))]
pub unsafe extern "C" fn exempla_synth_load_model_file(
    context: *mut exempla_context,
    path: *const c_char,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| -> Result {
            pointer::check(path, 1, "path")?;
            if_hosted!(&mut state.engine, hosted => {
                hosted.load_model_file(pointer::text(path, "path")?)?;
                state.end_search();
                Ok(())
            });
            Err(EXEMPLA_UNSUPPORTED.into())
        })
    }
}

/// Copies an example of 1 to 8 inputs. The first example sets the types. One that has other types, or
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
            either!(&mut state.engine, engine => engine.add(&inputs, output))
        })
    }
}

/// Adds examples from `length` bytes of text with one on each line, as the `exempla` command reads them:
/// `[1, 2, 3], 2 -> 6`, or with `hex` also `A1 93 66 -> 72`. The examples above a refused line are kept.
/// This ends the search in progress. It needs a hosted context.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "hosted"), expect(unused_variables, reason = "only hosted contexts read examples"))]
pub unsafe extern "C" fn exempla_synth_add_lines(
    context: *mut exempla_context,
    lines: *const c_char,
    length: usize,
    hex: bool,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| -> Result {
            let lines: &[u8] = pointer::slice(lines.cast(), length, "lines")?;
            state.end_search();
            if_hosted!(&mut state.engine, hosted => hosted.add_lines(lines, hex));
            Err(EXEMPLA_UNSUPPORTED.into())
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
            either!(&mut state.engine, engine => engine.clear());
            Ok(())
        })
    }
}

impl State {
    fn advance_synthesis(&mut self, budget: Work) -> Result {
        if !either!(&self.engine, engine => engine.is_searching()) {
            either!(&self.engine, engine => engine.task().map(drop))?;
            self.end_search();
            let (seed, level) = (self.seed, self.level());
            match &mut self.engine {
                Engine::Lent(lent) => lent.start(seed, level)?,
                #[cfg(feature = "hosted")]
                Engine::Hosted(hosted) => hosted.start()?,
            }
        }
        if_hosted!(&mut self.engine, hosted => hosted.step(budget).map(|report| self.note(report)));
        self.grant(budget, |state, slice| match &mut state.engine {
            Engine::Lent(lent) => lent.step(slice),
            #[cfg(feature = "hosted")]
            Engine::Hosted(_) => Err(EXEMPLA_BUG.into()),
        })
    }

    fn give_program(&self, out: &mut MaybeUninit<exempla_program>) -> Result {
        let given = either!(&self.engine, engine => engine.program()?.as_ref().map(|it| exempla_program::fill(out, it, &Style::default())));
        given.ok_or_else(|| self.no_answer())
    }
}

/// Searches, within the context's limits, for the likeliest program that fits every example. With no
/// answer, it returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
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
            state.end_search();
            state.advance_synthesis(Work::MAX)?;
            state.give_program(out)
        })
    }
}

/// Does about `budget` more work on the search for a program, and starts it if need be; a budget of 0 only
/// starts it. Returns EXEMPLA_RUNNING, or EXEMPLA_OK once it has stopped, with or without an answer. The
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
            state.advance_synthesis(budget)?;
            state.step_status()
        })
    }
}

/// Gives the search's best program so far, or returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_program(
    context: *mut exempla_context,
    program: *mut exempla_program,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe { enter(context, error, |state| state.give_program(pointer::output(program, "program")?)) }
}

/// Writes the context's examples as a file that tests the code which exempla_program_source writes for the
/// same program and style. It also checks that the style's types hold the examples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_synth_tests(
    context: *mut exempla_context,
    program: *const exempla_program,
    style: *const exempla_style,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (program, style) = (exempla_program::open(program)?, pointer::or_default(style, "style")?);
            let task = either!(&state.engine, engine => engine.task())?;
            if task.signature() != program.signature() {
                return Err(EXEMPLA_BAD_INPUT.because("the program does not have the examples' types"));
            }
            let write =
                |tests| print(program, &style, Some(tests), |code| deliver(code, text, capacity, length));
            if_hosted!(&state.engine, hosted => write(Tests { task, misses: &hosted.excused(program) }));
            write(Tests::new(task))
        })
    }
}
