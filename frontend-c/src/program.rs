//! Running, printing, saving and loading programs.

use core::ffi::{c_char, c_void};
use core::fmt::Display;
use core::mem::MaybeUninit;
use core::ops::Deref;

use exempla_core::binary::{self, ProgramRecord};
use exempla_core::emit::{self, BadTypes, Tests};
use exempla_core::lang::{
    Fault, Interpreter, Kind, MAX_PARAMS, Notation, Program, Radix, Returns, Style, text,
};

use crate::hints::operators;
use crate::pointer::{self, Sealed};
use crate::status::*;
use crate::text::{deliver, deliver_bytes, exempla_style};
use crate::value::{EXEMPLA_ARRAY, EXEMPLA_NUMBER, Field, exempla_type, exempla_value, type_code};
use crate::version::growable;

/// The size of a program. A microcontroller has only the small build, whose programs are shorter.
#[cfg(target_os = "none")]
pub const EXEMPLA_PROGRAM_WORDS: usize = 352;
/// The size of a program.
#[cfg(not(target_os = "none"))]
pub const EXEMPLA_PROGRAM_WORDS: usize = 944;

/// A function from examples. It points to nothing, so it may be copied, outlives its context and needs
/// no freeing. Its bytes suit only this build: store it with exempla_program_save.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_program {
    opaque: [u64; EXEMPLA_PROGRAM_WORDS],
}

impl Sealed for exempla_program {
    type Content = Named;
    const NAME: &str = "program";
    const SEAL: u32 = u32::from_le_bytes(*b"EXpg");
}

/// Longer names are cut when they are printed anyway.
/// cbindgen:ignore
type Name = heapless::String<56, u8>;

/// A program, with the names and notation that it was loaded with.
#[derive(Clone, Default)]
pub(crate) struct Named {
    program: Program,
    name: Name,
    params: [Name; MAX_PARAMS],
    notation: Notation,
}

impl exempla_program {
    /// Fills `out` in place, as a device's stack has little room for programs.
    pub(crate) fn fill(out: &mut MaybeUninit<Self>, program: &Program, style: &Style<'_>) {
        let named = Self::empty(out);
        named.program.clone_from(program);
        named.set_style(style);
    }

    #[inline(never)]
    fn empty(out: &mut MaybeUninit<Self>) -> &mut Named {
        let named = Self::place(out).as_mut_ptr();
        // SAFETY: every field is written. One by one, they need no copy on the stack.
        unsafe {
            (&raw mut (*named).program).write(Program::default());
            (&raw mut (*named).name).write(Name::new());
            (&raw mut (*named).params).write([const { Name::new() }; _]);
            (&raw mut (*named).notation).write(Notation::default());
            &mut *named
        }
    }
}

impl Named {
    #[cfg(feature = "hosted")]
    pub(crate) fn of(program: &Program) -> Self {
        Self { program: program.clone(), ..Self::default() }
    }

    fn set_style(&mut self, style: &Style<'_>) {
        let texts = core::iter::once(&style.name).chain(&style.params);
        for (name, text) in core::iter::once(&mut self.name).chain(&mut self.params).zip(texts) {
            _ = name.push_str(&text[..text.floor_char_boundary(name.capacity())]);
        }
        self.notation = style.notation;
    }

    fn style(&self) -> Style<'_> {
        Style { name: &self.name, params: self.params.each_ref().map(Name::as_str), notation: self.notation }
    }
}

impl Deref for Named {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

/// A program's types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct exempla_signature {
    /// The number of inputs.
    pub count: usize,
    /// The types of that many inputs.
    pub inputs: [exempla_type; 16],
    /// The type of the result.
    pub result: exempla_type,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_signature, 144);
const _: () = assert!(MAX_PARAMS <= 16, "`exempla_signature.inputs` is too short");

/// Gives a program's types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_signature(
    program: *const exempla_program,
    signature: *mut exempla_signature,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let types = exempla_program::open(program)?.signature();
            let is_array = |at| types.params().get(at) == Some(&Kind::Array);
            pointer::output(signature, "signature")?.write(exempla_signature {
                count: types.params().len(),
                inputs: core::array::from_fn(|at| if is_array(at) { EXEMPLA_ARRAY } else { EXEMPLA_NUMBER }),
                result: type_code(types.returns),
                reserved: Default::default(),
            });
            Ok(())
        })
    }
}

/// Runs a program on `count` inputs for at most `max_steps` steps, or 0 for no limit.
///
/// The result goes to `result`, which must not overlap an input, and its length to `*length`, which may be
/// NULL. A number or a yes or no has length 1. The rest of `result` is working space.
///
/// If the program has declared types, the inputs must fit them, and the result is converted as in its code.
///
/// With EXEMPLA_SHORT_BUFFER, `*length` is the capacity to try next. The hosted build knows the one
/// needed. The small build doubles it, and needs room in `result` for the program's own arrays too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_run(
    program: *const exempla_program,
    inputs: *const exempla_value,
    count: usize,
    max_steps: u64,
    result: *mut i32,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract. The interpreter writes each number before it reads it.
    unsafe {
        guard(error, || {
            let (program, inputs) = (exempla_program::open(program)?, Field::all(inputs, count)?);
            let mut unwanted = MaybeUninit::uninit();
            let length = if length.is_null() { &mut unwanted } else { pointer::output(length, "length")? };
            pointer::check(result, capacity, "result")?;
            check_inputs(program, &inputs, result.cast_const()..result.wrapping_add(capacity))?;
            let result = pointer::outputs(result, capacity, "result")?;
            let result = core::slice::from_raw_parts_mut(result.as_mut_ptr().cast(), capacity);
            let needed = *length.write(run(program, &inputs, max_steps, result)?);
            let short =
                || EXEMPLA_SHORT_BUFFER.because(format_args!("`result` needs room for {needed} numbers"));
            (needed <= capacity).then_some(()).ok_or_else(short)
        })
    }
}

fn check_inputs(program: &Program, inputs: &[Field], result: core::ops::Range<*const i32>) -> Result {
    let (signature, found) = (program.signature(), inputs.len());
    let wanted = signature.params().len();
    if found != wanted {
        let cause = format_args!("the number of inputs is {found}, but the program takes {wanted}");
        return Err(EXEMPLA_BAD_INPUT.because(cause));
    }
    for ((input, &kind), number) in inputs.iter().zip(signature.params()).zip(1..) {
        let span = input.numbers.as_ptr_range();
        let fault = match kind {
            _ if span.start.max(result.start) < span.end.min(result.end) => "overlaps `result`",
            _ if kind == input.kind() => continue,
            Kind::Array => "must be an array",
            Kind::Number => "must be a number",
        };
        return Err(EXEMPLA_BAD_INPUT.because(format_args!("input {number} {fault}")));
    }
    Ok(())
}

/// The result's length, which is beyond `result` if that is too short.
fn run(program: &Program, inputs: &[Field], max_steps: u64, result: &mut [i32]) -> Result<usize> {
    let fuel = if max_steps == 0 { u64::MAX } else { max_steps };
    let slices: [&[i32]; MAX_PARAMS] =
        core::array::from_fn(|at| inputs.get(at).map_or(&[][..], |it| it.numbers));
    if let Some((types, (at, value))) =
        program.types().and_then(|types| Some((types, types.misfit(&slices)?)))
    {
        let cause = format_args!("input {}: {value} does not fit {}", at + 1, types.params()[at].scalar);
        return Err(EXEMPLA_BAD_INPUT.because(cause));
    }
    let mut interpreter = Interpreter::new(result);
    interpreter.fuel = fuel;
    match interpreter.run(program, &slices) {
        // An array is built at the start of the space.
        Ok(outcome) if program.signature().returns == Returns::Array => Ok(outcome.value.len()),
        Ok(outcome) => {
            let number = outcome.value[0];
            result.iter_mut().take(1).for_each(|first| *first = number);
            Ok(1)
        }
        Err(Fault::OutOfFuel) => Err(EXEMPLA_OUT_OF_STEPS.into()),
        Err(Fault::OutOfSpace(_)) => run_elsewhere(program, inputs, fuel, result),
    }
}

#[cfg(not(feature = "hosted"))]
fn run_elsewhere(_: &Program, _: &[Field], _: u64, result: &mut [i32]) -> Result<usize> {
    Ok(result.len().max(1) * 2)
}

#[cfg(feature = "hosted")]
fn run_elsewhere(program: &Program, inputs: &[Field], fuel: u64, result: &mut [i32]) -> Result<usize> {
    let mut runner = exempla_infer::Runner::default();
    runner.fuel = fuel;
    let inputs: Vec<_> = inputs.iter().map(|&input| input.into()).collect();
    let value = runner.run(program, &inputs).map_err(|cause| match cause {
        exempla_infer::RunError::OutOfFuel(_) => EXEMPLA_OUT_OF_STEPS.into(),
        _ => EXEMPLA_OUT_OF_MEMORY.because(cause),
    })?;
    result.iter_mut().zip(value.as_slice()).for_each(|(slot, &number)| *slot = number);
    Ok(value.as_slice().len())
}

/// Writes a program as a whole file of source code. What `style` leaves open is as in the text that the program
/// was loaded from. With EXEMPLA_TEXT, this saves it with the names and types of `style`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_source(
    program: *const exempla_program,
    style: *const exempla_style,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (program, style) = (exempla_program::open(program)?, pointer::or_default(style, "style")?);
            print(program, &style, None, |code| deliver(code, text, capacity, length))
        })
    }
}

/// Gives `write` the program's code, or else the file of `tests` for that code.
///
/// # Safety
/// Each text of `wanted` is null or ends with a 0.
pub(crate) unsafe fn print(
    program: &Named,
    wanted: &exempla_style,
    tests: Option<Tests>,
    write: impl FnOnce(&dyn Display) -> Result,
) -> Result {
    // SAFETY: passed on from the caller.
    let ((name, params), class, types, forbidden) = unsafe {
        (
            wanted.names::<MAX_PARAMS>()?,
            wanted.class()?,
            pointer::text(wanted.types, "types")?,
            operators(wanted.forbid, "forbid")?,
        )
    };
    let own = program.style();
    let style = Style {
        name: if name.is_empty() { own.name } else { name },
        params: core::array::from_fn(|at| if params[at].is_empty() { own.params[at] } else { params[at] }),
        notation: Notation {
            radix: if wanted.hex { Radix::Hex } else { own.notation.radix },
            unsigned: wanted.is_unsigned || own.notation.unsigned,
        },
    };
    let refuse = |cause: BadTypes| EXEMPLA_BAD_INPUT.because(format_args!("`types`: {cause}"));
    let typed = (!types.is_empty()).then(|| program.program.clone().with_types(types.parse()?));
    let typed = typed.transpose().map_err(refuse)?;
    let program = typed.as_ref().unwrap_or(program);
    let source = match (wanted.target()?, tests) {
        (Some(target), _) => emit::source(program, &style, target).in_class(class).without(forbidden),
        (None, None) => return write(&text::styled(program, &style)),
        (None, Some(_)) => {
            return Err(EXEMPLA_BAD_INPUT.because("a test is written in C, Java, Rust or Python"));
        }
    };
    program.types().zip(tests).map_or(Ok(()), |(types, tests)| types.check(tests.task)).map_err(refuse)?;
    let source = source.checked().map_err(refuse)?;
    write(&tests.map_or(source, |tests| source.tests(tests)))
}

/// Writes a program as versioned text that every build, and the `exempla` command, can load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_save(
    program: *const exempla_program,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let program = exempla_program::open(program)?;
            deliver(&text::styled(program, &program.style()), text, capacity, length)
        })
    }
}

/// Reads a saved program from `length` bytes of text, which may count the 0 at its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_load(
    text: *const c_char,
    length: usize,
    program: *mut exempla_program,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (bytes, out) =
                (pointer::slice(text.cast(), length, "text")?, pointer::output(program, "program")?);
            if binary::is_program(bytes) {
                return Err(EXEMPLA_BAD_PROGRAM.because("these bytes are for exempla_program_load_binary"));
            }
            let text = crate::text::utf8(bytes).map_err(|cause| EXEMPLA_BAD_PROGRAM.because(cause))?;
            let (program, style) = text::parse(text).map_err(|cause| EXEMPLA_BAD_PROGRAM.because(cause))?;
            exempla_program::fill(out, &program, &style);
            Ok(())
        })
    }
}

/// Writes a program, with its types and names, as a record of a few dozen bytes that has a version and a checksum.
/// `*length` gets its size, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_save_binary(
    program: *const exempla_program,
    bytes: *mut c_void,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let program = exempla_program::open(program)?;
            deliver_bytes(|out| binary::save_program(program, &program.style(), out), bytes, capacity, length)
        })
    }
}

/// Reads the record at the start of `size` bytes, and links no parser. A cut or damaged record leaves `*program` as
/// it was. A whole one that this build has no room for leaves it empty, as if zeroed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_program_load_binary(
    bytes: *const c_void,
    size: usize,
    program: *mut exempla_program,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (bytes, out) =
                (pointer::slice(bytes.cast(), size, "bytes")?, pointer::output(program, "program")?);
            let record = ProgramRecord::open(bytes)?;
            let named = exempla_program::empty(out);
            let loaded = record.load_into(&mut named.program).map(|style| named.set_style(&style));
            Ok(loaded.inspect_err(|_| exempla_program::unseal(out))?)
        })
    }
}

impl From<binary::BadRecord> for Failure {
    fn from(cause: binary::BadRecord) -> Self {
        EXEMPLA_BAD_PROGRAM.because(cause)
    }
}
