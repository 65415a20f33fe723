//! Tables, and the formulas fitted to them.

use core::ffi::{c_char, c_void};
use core::ops::Deref;

use exempla_core::binary::{self, SavedFormula};
use exempla_core::emit::Target;
use exempla_core::formula::{
    Answer, Error, Errors, Formula, Labels, MAX_INPUTS, Operators, Printer, Proof, Table,
};

use crate::fit::exempla_fit_options;
use crate::pointer::{self, Sealed};
use crate::status::*;
use crate::text::{deliver, deliver_bytes, exempla_style};

/// Measurements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_table {
    /// Row after row, each with its inputs and then its target.
    pub cells: *const f64,
    /// The number of rows, at least 2.
    pub rows: usize,
    /// The number of inputs, 1 to 16.
    pub inputs: usize,
}

impl exempla_table {
    /// # Safety
    /// `table` and its cells are null or valid.
    pub(crate) unsafe fn open<'a>(table: *const Self) -> Result<Table<'a>> {
        // SAFETY: passed on from the caller.
        let &Self { cells, rows, inputs } = unsafe { pointer::input(table, "table") }?;
        if inputs > MAX_INPUTS {
            return Err(Error::Inputs(inputs).into());
        }
        // SAFETY: likewise.
        Ok(Table::new(unsafe { pointer::slice(cells, rows.saturating_mul(inputs + 1), "cells") }?, inputs)?)
    }
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        match cause {
            Error::OutOfMemory => EXEMPLA_OUT_OF_MEMORY.into(),
            Error::FormDoesNotFit => EXEMPLA_NOT_FOUND.because(cause),
            _ => EXEMPLA_BAD_INPUT.because(cause),
        }
    }
}

/// A fitted formula. Like a program, it may be copied and needs no freeing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_formula {
    opaque: [u64; 104],
}

#[derive(Clone, Copy)]
pub(crate) struct Fitted(SavedFormula);

impl Deref for Fitted {
    type Target = SavedFormula;

    fn deref(&self) -> &SavedFormula {
        &self.0
    }
}

impl Sealed for exempla_formula {
    type Content = Fitted;
    const NAME: &str = "formula";
    const SEAL: u32 = u32::from_le_bytes(*b"EXfm");
}

impl Fitted {
    pub fn new(answer: Answer, operators: Operators) -> Self {
        Self(SavedFormula { answer, operators, is_single: false })
    }

    fn inputs(&self) -> usize {
        self.answer.domain.ranges().len()
    }

    fn taking(&self, found: usize) -> Result<&Formula> {
        let cause = format_args!("the number of inputs is {found}, but the formula takes {}", self.inputs());
        if found == self.inputs() { Ok(&self.answer.formula) } else { Err(EXEMPLA_BAD_INPUT.because(cause)) }
    }
}

/// Gives a formula's value at `count` inputs. Where it is undefined, that is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_run(
    formula: *const exempla_formula,
    inputs: *const f64,
    count: usize,
    value: *mut f64,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let found = exempla_formula::open(formula)?
                .taking(count)?
                .value(pointer::slice(inputs, count, "inputs")?);
            pointer::output(value, "value")?.write(found);
            Ok(())
        })
    }
}

/// How far a formula is from a table's targets.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct exempla_residuals {
    /// The root mean square. It is not finite if the formula is not, on some row.
    pub rms: f64,
    /// The largest magnitude.
    pub largest: f64,
}

/// Checks a formula on every row of a table, outliers included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_check(
    formula: *const exempla_formula,
    table: *const exempla_table,
    residuals: *mut exempla_residuals,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let table = exempla_table::open(table)?;
            let formula = exempla_formula::open(formula)?.taking(table.inputs())?;
            let misses =
                (0..table.rows()).map(|row| table.row(row)).map(|(at, target)| formula.value(at) - target);
            let (squares, largest) =
                misses.fold((0.0, 0.0f64), |(sum, most), miss| (sum + miss * miss, most.max(miss.abs())));
            let rms = libm::sqrt(squares / table.rows() as f64);
            pointer::output(residuals, "residuals")?.write(exempla_residuals { rms, largest });
            Ok(())
        })
    }
}

/// Gives the indices, from 0, of the rows that the best formula of a fit leaves out. `options` are the fit's.
/// `count` gets their number, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_outliers(
    formula: *const exempla_formula,
    table: *const exempla_table,
    options: *const exempla_fit_options,
    rows: *mut usize,
    capacity: usize,
    count: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (fitted, (_, table)) =
                (exempla_formula::open(formula)?, exempla_fit_options::open(options, table)?);
            let (formula, slots) =
                (fitted.taking(table.inputs())?, pointer::outputs(rows, capacity, "rows")?);
            let is_outlier =
                |&row: &usize| fitted.answer.outliers.rejects(&table, row, formula.value(table.row(row).0));
            let outliers = (0..table.rows()).filter(is_outlier);
            let needed = *pointer::output(count, "count")?.write(outliers.clone().count());
            if needed > capacity {
                return Err(
                    EXEMPLA_SHORT_BUFFER.because(format_args!("there are {needed} outliers, not {capacity}"))
                );
            }
            slots.iter_mut().zip(outliers).for_each(|(slot, row)| _ = slot.write(row));
            Ok(())
        })
    }
}

/// How far to trust a formula.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct exempla_formula_facts {
    /// The root mean square error to expect on new rows, which is infinite if no row was spare to tell.
    pub unseen_rms: f64,
    /// The least value of each input that it is valid for.
    pub lowest: [f64; 16],
    /// The greatest.
    pub highest: [f64; 16],
    /// Whether it leaves nothing but floating-point rounding on every row, beyond chance.
    pub is_exact: bool,
    /// Whether the targets vary, and their mean would predict them as well.
    pub explains_nothing: bool,
    /// Whether it is proved finite for all inputs within their ranges.
    pub is_finite: bool,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

/// Says how far to trust a formula.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_describe(
    formula: *const exempla_formula,
    facts: *mut exempla_formula_facts,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let &Answer { ref domain, unseen_rms, is_exact, explains_nothing, .. } =
                &exempla_formula::open(formula)?.answer;
            let range = |input: usize| domain.ranges().get(input).copied().unwrap_or_default();
            pointer::output(facts, "facts")?.write(exempla_formula_facts {
                unseen_rms: unseen_rms.unwrap_or(f64::INFINITY),
                lowest: core::array::from_fn(|input| range(input).0),
                highest: core::array::from_fn(|input| range(input).1),
                is_exact,
                explains_nothing,
                is_finite: domain.proof == Proof::Everywhere,
                reserved: [0; 8],
            });
            Ok(())
        })
    }
}

/// Makes a formula's source code compute in single precision, and gives that code's residuals on a table. It
/// fails if a number, an input or a step is out of range for `float`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_use_float(
    formula: *mut exempla_formula,
    table: *const exempla_table,
    residuals: *mut exempla_residuals,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (fitted, table) = (*exempla_formula::open(formula)?, exempla_table::open(table)?);
            let printer = Printer::new(Some(Target::C), Labels { name: "", inputs: &[] }, fitted.operators);
            let Errors { rms, largest } =
                printer.errors_in_single_precision(fitted.taking(table.inputs())?, &table);
            if !rms.is_finite() {
                return Err(EXEMPLA_BAD_INPUT.because("the formula leaves the range of single precision"));
            }
            pointer::output(residuals, "residuals")?.write(exempla_residuals { rms, largest });
            exempla_formula::seal(
                pointer::output(formula, "formula")?,
                &Fitted(SavedFormula { is_single: true, ..*fitted }),
            );
            Ok(())
        })
    }
}

/// Writes a formula as a whole file of source code, or as an equation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_source(
    formula: *const exempla_formula,
    style: *const exempla_style,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (fitted, style) = (exempla_formula::open(formula)?, pointer::or_default(style, "style")?);
            let (name, params) = style.names::<MAX_INPUTS>()?;
            let labels = Labels { name, inputs: &params[..fitted.inputs()] };
            let printer = Printer::new(style.target()?, labels, fitted.operators)
                .in_class(style.class()?)
                .within(&fitted.answer.domain);
            let printer = if fitted.is_single { printer.in_single_precision() } else { printer };
            deliver(&printer.definition(&fitted.answer.formula), text, capacity, length)
        })
    }
}

/// Writes a formula, with its ranges and precision, as a record that has a version and a checksum. `*length` gets
/// its size, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_save(
    formula: *const exempla_formula,
    bytes: *mut c_void,
    capacity: usize,
    length: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let formula = exempla_formula::open(formula)?;
            deliver_bytes(|out| binary::save_formula(formula, &[], out), bytes, capacity, length)
        })
    }
}

/// Reads the record at the start of `size` bytes. A cut or damaged one gives EXEMPLA_BAD_PROGRAM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_formula_load(
    bytes: *const c_void,
    size: usize,
    formula: *mut exempla_formula,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (saved, _) = binary::load_formula(pointer::slice(bytes.cast(), size, "bytes")?)?;
            exempla_formula::seal(pointer::output(formula, "formula")?, &Fitted(saved));
            Ok(())
        })
    }
}
