//! Fitting formulas, in one call or in steps.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use exempla_core::formula::{
    Constant, Form, FormFit, MAX_INPUTS, Operator, Operators, Options, Proof, Table,
};
use exempla_core::resume::{Resumable, Work};

use crate::context::{enter, exempla_context};
use crate::engine::if_hosted;
use crate::formula::{Fitted, exempla_formula, exempla_table};
use crate::lent::Fit;
use crate::pointer::{self, Sealed};
use crate::state::State;
use crate::status::*;
use crate::version::growable;

/// The operators that a formula may use, joined with `|`, or 0 for all. Constant factors are always allowed.
pub type exempla_operators = u32;
/// `+` and `-`.
pub const EXEMPLA_FIT_SUM: exempla_operators = 3;
/// `*`.
pub const EXEMPLA_FIT_MULTIPLY: exempla_operators = 1 << 2;
/// `/`.
pub const EXEMPLA_FIT_DIVIDE: exempla_operators = 1 << 3;
/// `pow`.
pub const EXEMPLA_FIT_POWER: exempla_operators = 1 << 4;
/// `sqrt`.
pub const EXEMPLA_FIT_SQRT: exempla_operators = 1 << 5;
/// `exp`.
pub const EXEMPLA_FIT_EXP: exempla_operators = 1 << 6;
/// `log`.
pub const EXEMPLA_FIT_LOG: exempla_operators = 1 << 7;
/// `sin`.
pub const EXEMPLA_FIT_SIN: exempla_operators = 1 << 8;
/// `cos`.
pub const EXEMPLA_FIT_COS: exempla_operators = 1 << 9;
/// `tanh`.
pub const EXEMPLA_FIT_TANH: exempla_operators = 1 << 10;
/// `fabs`.
pub const EXEMPLA_FIT_ABS: exempla_operators = 1 << 11;
/// `tan`.
pub const EXEMPLA_FIT_TAN: exempla_operators = 1 << 12;
/// `asin`.
pub const EXEMPLA_FIT_ASIN: exempla_operators = 1 << 13;
/// `acos`.
pub const EXEMPLA_FIT_ACOS: exempla_operators = 1 << 14;
/// `atan`.
pub const EXEMPLA_FIT_ATAN: exempla_operators = 1 << 15;
/// `fmin`.
pub const EXEMPLA_FIT_MIN: exempla_operators = 1 << 16;
/// `fmax`.
pub const EXEMPLA_FIT_MAX: exempla_operators = 1 << 17;

/// How to fit. Zero, or a null pointer to it, gives the defaults.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_fit_options {
    /// What a formula may use. A form is not bound by it.
    pub operators: exempla_operators,
    /// The standard deviation of each row's target, or NULL. Only their ratios matter.
    pub sigmas: *const f64,
    /// What a form calls each input, or NULL. It may always say `x`, or `x1`, `x2` and so on for several.
    pub names: *const *const c_char,
    /// Whether every row counts, however far it lies from the rest.
    pub keep_outliers: bool,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_fit_options, 96);

impl exempla_fit_options {
    /// Also gives `table`, with the options' sigmas.
    ///
    /// # Safety
    /// Each pointer, and each in the structs, is null or valid.
    pub(crate) unsafe fn open<'a>(
        options: *const Self,
        table: *const exempla_table,
    ) -> Result<(Self, Table<'a>)> {
        // SAFETY: passed on from the caller.
        let (options, table) =
            unsafe { (pointer::or_default(options, "options")?, exempla_table::open(table)?) };
        if options.sigmas.is_null() {
            return Ok((options, table));
        }
        // SAFETY: likewise.
        Ok((options, table.with_sigmas(unsafe { pointer::slice(options.sigmas, table.rows(), "sigmas") }?)?))
    }

    fn for_search(&self, seed: u64) -> Result<Options> {
        Ok(Options { keeps_outliers: self.keep_outliers, ..options(self.operators, seed)? })
    }
}

/// A fitted constant of a form.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_constant {
    /// Its name, within the text of the form. It does not end with a 0.
    pub name: *const c_char,
    /// The bytes of the name.
    pub name_length: usize,
    /// Its value.
    pub value: f64,
    /// Its standard error, which is infinite if the table does not determine every constant.
    pub uncertainty: f64,
}

fn options(mask: exempla_operators, seed: u64) -> Result<Options> {
    if mask >> Operator::ALL.len() != 0 {
        return Err(EXEMPLA_BAD_INPUT.because(format_args!("`operators` has unknown bits: {mask:#x}")));
    }
    let all = Operator::ALL.into_iter().map(|(operator, _)| operator);
    let operators = all.filter(|&operator| mask == 0 || mask >> operator as u32 & 1 == 1).collect();
    Ok(Options { operators, seed, ..Options::default() })
}

/// Makes sure of the heap that a fit's report takes beside the search's `bytes`.
#[cfg(feature = "hosted")]
fn ensure_heap(table: &Table, bytes: usize) -> Result {
    Ok(exempla_infer::Memory::ensure(bytes.saturating_add(table.rows() * crate::hosted::heap::ROW))?)
}

impl State {
    fn start_fit(&mut self, table: &Table, options: &Options) -> Result {
        let room = self.room(Fit::bytes_for(table, options))?;
        self.fit = Some(Fit::start(table, options, self.level(), room)?);
        Ok(())
    }

    fn advance_fit(&mut self, budget: Work) -> Result {
        self.fit()?;
        self.grant(budget, |state, slice| Ok(state.fit()?.step(slice)))
    }

    /// Fills `out` with the best formula and then the others, and says how many that is.
    fn solve_fit(
        &mut self,
        table: &Table,
        options: &Options,
        out: &mut [MaybeUninit<exempla_formula>],
    ) -> Result<usize> {
        let mut fill = |formulas: &mut dyn Iterator<Item = Fitted>| {
            out.iter_mut().zip(formulas).map(|(slot, fitted)| exempla_formula::seal(slot, &fitted)).count()
        };
        self.end_search();
        if_hosted!(&self.engine, hosted => {
            ensure_heap(table, exempla_core::formula::Search::bytes_for(table, options).min(hosted.settings().memory))?;
            let found = exempla_infer::fit(table, options, hosted.settings(), |_| {})?;
            self.note(crate::hosted::report(found.work, found.stop));
            let others = (0..found.formulas.len()).filter(|&index| index != found.chosen);
            let indices = [found.chosen].into_iter().chain(others);
            Ok(fill(&mut indices.map(|index| Fitted::new(found.answer(index), options.operators))))
        });
        self.start_fit(table, options)?;
        self.advance_fit(Work::MAX)?;
        let fit = self.fit()?;
        let (best, count) = (fit.best(), fit.search().front().count());
        let size = fit.search().best().size;
        let others = (0..count).filter_map(|index| {
            let other = *fit.search().front().nth(index).filter(|other| other.size != size)?;
            Some(fit.search().answer(&other)).filter(|answer| answer.domain.proof != Proof::None)
        });
        Ok(fill(&mut [best].into_iter().chain(others.map(|answer| Fitted::new(answer, options.operators)))))
    }

    fn solve_form(
        &mut self,
        table: &Table,
        form: &Form,
        options: &Options,
        take_constants: impl FnOnce(&[Constant]),
    ) -> Result<Fitted> {
        self.end_search();
        if_hosted!(&self.engine, hosted => {
            ensure_heap(table, FormFit::bytes_for(table, form, table.rows()).min(hosted.settings().memory))?;
            let found = exempla_infer::fit_form(table, form, options, hosted.settings(), |_| {})?;
            self.note(crate::hosted::report(found.work, found.stop));
            take_constants(&found.constants);
            Ok(Fitted::new(found.answer(found.chosen), Operators::ALL))
        });
        let mut arena = self.room(FormFit::bytes_for(table, form, options.rows))?.arena;
        let mut fit = FormFit::new(table, form, options, self.level(), &mut arena)?;
        self.drive(|_: &mut Self, slice| Ok((fit.step(slice), fit.work())))?;
        let (answer, constants) = fit.answer()?;
        take_constants(&constants);
        Ok(Fitted::new(answer, Operators::ALL))
    }

    fn fit(&mut self) -> Result<&mut Fit> {
        self.fit.as_deref_mut().ok_or_else(|| EXEMPLA_WRONG_ORDER.because("no fit has been started"))
    }
}

impl Fit {
    fn best(&mut self) -> Fitted {
        let best = *self.search().best();
        Fitted::new(self.search().answer(&best), self.options.operators)
    }
}

/// Finds the formula behind a table, within the context's limits. There is always a best one, so ask
/// exempla_formula_describe whether it explains anything, and exempla_formula_outliers which rows it leaves out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_solve(
    context: *mut exempla_context,
    table: *const exempla_table,
    operators: exempla_operators,
    formula: *mut exempla_formula,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (table, out) = (exempla_table::open(table)?, pointer::output(formula, "formula")?);
            state.solve_fit(&table, &options(operators, state.seed)?, core::slice::from_mut(out)).map(drop)
        })
    }
}

/// As exempla_fit_solve, with options and alternatives. The best formula comes first, and then the others from the
/// smallest to the most exact, as far as `capacity` allows. `count` gets the number written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_list(
    context: *mut exempla_context,
    table: *const exempla_table,
    options: *const exempla_fit_options,
    formulas: *mut exempla_formula,
    capacity: usize,
    count: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (options, table) = exempla_fit_options::open(options, table)?;
            let (formulas, count) =
                (pointer::outputs(formulas, capacity, "formulas")?, pointer::output(count, "count")?);
            count.write(state.solve_fit(&table, &options.for_search(state.seed)?, formulas)?);
            Ok(())
        })
    }
}

/// Fits the constants of a form such as `a * exp(b * x) + c`, with no starting values. `constants` gets them in
/// the order of their first use, and `count` their number, which is at most 16. It returns EXEMPLA_NOT_FOUND if
/// no values keep the form finite on the rows and between them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_form(
    context: *mut exempla_context,
    table: *const exempla_table,
    options: *const exempla_fit_options,
    form: *const c_char,
    formula: *mut exempla_formula,
    constants: *mut exempla_constant,
    capacity: usize,
    count: *mut usize,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (options, table) = exempla_fit_options::open(options, table)?;
            let mut names = [""; MAX_INPUTS];
            let named = if options.names.is_null() { 0 } else { table.inputs() };
            for (name, &text) in names.iter_mut().zip(pointer::slice(options.names, named, "names")?) {
                *name = pointer::text(text, "names")?;
            }
            let form = Form::parse(pointer::text(form, "form")?, &names[..table.inputs()])
                .map_err(|cause| EXEMPLA_BAD_INPUT.because(cause))?;
            let (out, slots) =
                (pointer::output(formula, "formula")?, pointer::outputs(constants, capacity, "constants")?);
            let needed = *pointer::output(count, "count")?.write(form.constants().len());
            if needed > capacity {
                return Err(EXEMPLA_SHORT_BUFFER
                    .because(format_args!("the form has {needed} constants, not {capacity}")));
            }
            let fitted = state.solve_form(&table, &form, &options.for_search(state.seed)?, |found| {
                for ((slot, name), &Constant { value, uncertainty }) in
                    slots.iter_mut().zip(form.constants()).zip(found)
                {
                    slot.write(exempla_constant {
                        name: name.as_ptr().cast(),
                        name_length: name.len(),
                        value,
                        uncertainty,
                    });
                }
            })?;
            exempla_formula::seal(out, &fitted);
            Ok(())
        })
    }
}

/// Starts a fit in steps. It runs on the caller's thread, on a copy of up to 256 rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_start(
    context: *mut exempla_context,
    table: *const exempla_table,
    operators: exempla_operators,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            state.start_fit(&exempla_table::open(table)?, &options(operators, state.seed)?)
        })
    }
}

/// As exempla_fit_start, with options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_start_with(
    context: *mut exempla_context,
    table: *const exempla_table,
    options: *const exempla_fit_options,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let (options, table) = exempla_fit_options::open(options, table)?;
            state.start_fit(&table, &options.for_search(state.seed)?)
        })
    }
}

/// Does about `budget` more work on the fit. Returns EXEMPLA_RUNNING, or EXEMPLA_OK once it has stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_step(
    context: *mut exempla_context,
    budget: u64,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            state.advance_fit(budget)?;
            state.step_status()
        })
    }
}

/// Gives the best formula so far of a fit in steps. It first ends the trial that a step has paused in, and rounds and
/// proves the formula, all in one go.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_fit_formula(
    context: *mut exempla_context,
    formula: *mut exempla_formula,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            exempla_formula::seal(pointer::output(formula, "formula")?, &state.fit()?.best());
            Ok(())
        })
    }
}
