//! Fitting formulas, in one call or in steps.

use exempla_core::formula::{Operator, Operators, Options, Search, Table};
use exempla_core::resume::{Resumable, Work};

use crate::context::{enter, exempla_context};
use crate::engine::if_hosted;
use crate::formula::{Fitted, exempla_formula, exempla_table};
use crate::pointer::{self, Sealed};
use crate::state::State;
use crate::status::*;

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

/// What a [`Fit`] takes on any platform.
const FIT_BYTES: usize = crate::lent::charge::<Fit>(3072);

/// A fit in steps.
pub(crate) struct Fit {
    search: Search<'static>,
    inputs: usize,
    operators: Operators,
}

fn options(mask: exempla_operators, seed: u64) -> Result<Options> {
    if mask >> Operator::ALL.len() != 0 {
        return Err(EXEMPLA_BAD_INPUT.because(format_args!("`operators` has unknown bits: {mask:#x}")));
    }
    let all = Operator::ALL.into_iter().map(|(operator, _)| operator);
    let operators = all.filter(|&operator| mask == 0 || mask >> operator as u32 & 1 == 1).collect();
    Ok(Options { operators, seed, ..Options::default() })
}

impl State {
    fn start_fit(&mut self, table: &Table, options: &Options) -> Result {
        let mut room = self.room(FIT_BYTES + Search::bytes_for(table, options))?;
        let place = room.place::<Fit, FIT_BYTES>(1)?;
        let search = Search::new(table, options, self.level(), &mut room.arena)?;
        self.fit = Some(place[0].write(Fit { search, inputs: table.inputs(), operators: options.operators }));
        Ok(())
    }

    fn advance_fit(&mut self, budget: Work) -> Result {
        self.fit()?;
        self.grant(budget, |state, slice| {
            let search = &mut state.fit()?.search;
            Ok((search.step(slice), search.work()))
        })
    }

    fn solve_fit(&mut self, table: &Table, options: &Options) -> Result<Fitted> {
        self.end_search();
        if_hosted!(&self.engine, hosted => {
            let found = exempla_infer::fit(table, options, hosted.settings(), |_| {})?;
            self.note(crate::hosted::report(found.work, found.stop));
            Ok(Fitted::new(found.best().formula, table.inputs(), options.operators))
        });
        self.start_fit(table, options)?;
        self.advance_fit(Work::MAX)?;
        Ok(self.fit()?.best())
    }

    fn fit(&mut self) -> Result<&mut Fit> {
        self.fit.as_deref_mut().ok_or_else(|| EXEMPLA_WRONG_ORDER.because("no fit has been started"))
    }
}

impl Fit {
    fn best(&mut self) -> Fitted {
        let best = *self.search.best();
        Fitted::new(self.search.rounded(&best), self.inputs, self.operators)
    }
}

/// Finds the formula behind a table, within the context's limits. There is always a best one, so check
/// it with exempla_formula_check.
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
            exempla_formula::seal(out, &state.solve_fit(&table, &options(operators, state.seed)?)?);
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

/// Gives the best formula so far of a fit in steps.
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
