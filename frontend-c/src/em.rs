//! Induction by EM over a machine that the caller defines.

use core::ffi::c_void;

use exempla_core::em::{Error, Extraction, Induction, Instruction, Machine, Options};
use exempla_core::resume::Resumable;

use crate::context::{enter, exempla_context};
use crate::pointer;
use crate::status::*;
use crate::version::growable;

/// The most of each size of a machine, and of its programs' length.
const MAX_SIZE: usize = 1 << 20;

/// A state, instructions that change it, and a likelihood for the result. The search keeps many copies of the
/// state, so it must be plain bytes. One state holds the variables of every observation.
///
/// The callbacks run on the caller's thread, and must return rather than throw or jump.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_machine {
    /// Passed to each callback.
    pub user: *mut c_void,
    /// The bytes of a state, which is aligned to 8. This and the next two are 1 to 2^20.
    pub state_size: usize,
    /// The size of the instruction set.
    pub instructions: u32,
    /// The number of data points that are scored separately.
    pub observations: usize,
    /// Sets a state, which is all zero, to its value before the first instruction. It may be NULL.
    pub reset: Option<unsafe extern "C" fn(user: *mut c_void, state: *mut c_void)>,
    /// Runs an instruction.
    pub execute: Option<unsafe extern "C" fn(user: *mut c_void, state: *mut c_void, instruction: u32)>,
    /// Writes the log-likelihood of each observation. NaN or negative infinity rules the program out.
    pub score:
        Option<unsafe extern "C" fn(user: *mut c_void, state: *const c_void, log_likelihoods: *mut f64)>,
    /// Whether an instruction may run now. NULL allows all.
    pub is_valid:
        Option<unsafe extern "C" fn(user: *mut c_void, state: *const c_void, instruction: u32) -> bool>,
    /// Whether a program may end here. NULL allows it anywhere.
    pub is_complete: Option<unsafe extern "C" fn(user: *mut c_void, state: *const c_void) -> bool>,
}

/// The settings of an induction.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_em_options {
    /// The fewest instructions in a program; 1 by default.
    pub shortest: usize,
    /// The n-gram order, 1 to 5; 2 by default.
    pub order: usize,
    /// The most programs that grow at each step; 256 by default.
    pub width: usize,
    /// The number of iterations. By default they go on to the context's limits.
    pub iterations: u32,
    /// Whether `goal` counts.
    pub has_goal: bool,
    /// The total log-likelihood that ends the search.
    pub goal: f64,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_em_options, 104);

/// An induced program.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct exempla_em_result {
    /// The number of its instructions.
    pub length: usize,
    /// The sum over all observations.
    pub log_likelihood: f64,
}

/// A machine whose callbacks the caller has vouched for.
struct Callbacks(exempla_machine);

impl Callbacks {
    fn new(machine: exempla_machine, longest: usize) -> Result<Self> {
        let sizes = [machine.state_size, machine.instructions as usize, machine.observations, longest];
        if machine.execute.is_none() || machine.score.is_none() {
            Err(EXEMPLA_BAD_POINTER.because("`execute` or `score` is null"))
        } else if sizes.iter().all(|size| (1..=MAX_SIZE).contains(size)) {
            Ok(Self(machine))
        } else {
            let names = "`state_size`, `instructions`, `observations` and `longest`";
            Err(EXEMPLA_BAD_INPUT.because(format_args!("{names} must be 1 to {MAX_SIZE}")))
        }
    }
}

impl Machine for Callbacks {
    type Cell = u64;

    fn cells(&self) -> usize {
        self.0.state_size.div_ceil(size_of::<u64>())
    }

    fn instructions(&self) -> u32 {
        self.0.instructions
    }

    fn observations(&self) -> usize {
        self.0.observations
    }

    fn reset(&self, state: &mut [u64]) {
        state.fill(0);
        // SAFETY: the state has the size that the callback expects.
        self.0.reset.inspect(|reset| unsafe { reset(self.0.user, state.as_mut_ptr().cast()) });
    }

    fn execute(&mut self, state: &mut [u64], instruction: Instruction) {
        // SAFETY: as in `reset`.
        self.0
            .execute
            .inspect(|execute| unsafe { execute(self.0.user, state.as_mut_ptr().cast(), instruction) });
    }

    fn score(&mut self, _: &[Instruction], state: &[u64], scores: &mut [f64]) {
        // SAFETY: as in `reset`, and there is a score for each observation.
        self.0
            .score
            .inspect(|score| unsafe { score(self.0.user, state.as_ptr().cast(), scores.as_mut_ptr()) });
    }

    fn is_valid(&self, state: &[u64], instruction: Instruction) -> bool {
        // SAFETY: as in `reset`.
        self.0
            .is_valid
            .is_none_or(|is_valid| unsafe { is_valid(self.0.user, state.as_ptr().cast(), instruction) })
    }

    fn is_complete(&self, state: &[u64]) -> bool {
        // SAFETY: as in `reset`.
        self.0
            .is_complete
            .is_none_or(|is_complete| unsafe { is_complete(self.0.user, state.as_ptr().cast()) })
    }
}

impl exempla_em_options {
    fn complete(self, longest: usize, seed: u64) -> Options {
        let usual = Options::new(longest);
        let or = |given, usual| if given == 0 { usual } else { given };
        Options {
            shortest: or(self.shortest, usual.shortest),
            order: or(self.order, usual.order),
            width: or(self.width, usual.width),
            iterations: if self.iterations == 0 { usual.iterations } else { self.iterations },
            goal: if self.has_goal { self.goal } else { usual.goal },
            seed,
            ..usual
        }
    }
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        if cause == Error::OutOfMemory {
            EXEMPLA_OUT_OF_MEMORY.into()
        } else {
            EXEMPLA_BAD_INPUT.because(cause)
        }
    }
}

/// Searches, within the context's limits, for the program of at most `longest` instructions that scores best,
/// and writes it to `program`. With no answer, it returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_em_solve(
    context: *mut exempla_context,
    machine: *const exempla_machine,
    options: *const exempla_em_options,
    program: *mut u32,
    longest: usize,
    result: *mut exempla_em_result,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let machine = Callbacks::new(*pointer::input(machine, "machine")?, longest)?;
            let (program, result) =
                (pointer::outputs(program, longest, "program")?, pointer::output(result, "result")?);
            let options = pointer::or_default(options, "options")?.complete(longest, state.seed);
            let mut room = state.room(Induction::bytes_for(&machine, &options)?)?;
            let mut induction = Induction::new(machine, options, &mut room.arena)?;
            state.drive(|_, slice| Ok((induction.step(slice), induction.work())))?;
            let best = induction.extract(Extraction::BestFit).ok_or_else(|| state.no_answer())?;
            program.iter_mut().zip(best.program).for_each(|(slot, &instruction)| _ = slot.write(instruction));
            result
                .write(exempla_em_result { length: best.program.len(), log_likelihood: best.log_likelihood });
            Ok(())
        })
    }
}
