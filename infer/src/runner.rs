//! Runs programs on a host's inputs.

use exempla_core::lang::{Declared, Fault, Interpreter, Outcome, Program, Progress};
use exempla_core::task::Task;

use crate::{Type, Value};

/// The most elements of an array that a running program builds.
pub const MAX_BUILT_LEN: usize = 1 << 24;
const FIRST_LEN: usize = 1 << 8;
const GROWTH: usize = 16;
/// The steps between two questions to the caller of a run: a millisecond or two.
const SLICE: u64 = 500_000;

/// Why a run gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum RunError {
    #[error("the number of inputs is {found}, but the program takes {wanted}")]
    InputCount { found: usize, wanted: usize },
    #[error("input {} is {found}, but the program takes {wanted}", .position + 1)]
    InputType { position: usize, found: Type, wanted: Type },
    #[error("the program builds an array longer than the limit of {MAX_BUILT_LEN} elements")]
    OutOfSpace,
    #[error("the program takes more than {0} steps")]
    OutOfFuel(u64),
    #[error("the system has no memory for the program's arrays")]
    OutOfMemory,
    #[error("the run was stopped")]
    Stopped,
}

/// The plain interpreter, with space that grows as programs need it.
#[derive(Clone, Debug)]
pub struct Runner {
    space: Vec<i32>,
    /// The length that each of a program's arrays may reach in the space.
    len: usize,
    /// The most steps of one run. There is no limit by default.
    pub fuel: u64,
}

impl Default for Runner {
    fn default() -> Self {
        Self { space: Vec::new(), len: FIRST_LEN, fuel: u64::MAX }
    }
}

fn value_of(program: &Program, outcome: Outcome<'_>) -> Value<'static> {
    let gives_text = program.types().is_some_and(|types| types.result() == Declared::TEXT);
    Value::of(if gives_text { Type::Text } else { program.signature().returns.into() }, outcome.value)
}

impl Runner {
    /// A runner for programs that were proposed for `task`, and may never end. Its fuel is enough for a
    /// loop in a loop.
    pub(crate) fn bounded(task: Task<'_>) -> Self {
        Self { fuel: 1_000_000 + 8 * (task.longest() as u64).pow(2).min(1 << 22), ..Self::default() }
    }

    /// What `program` returns for `inputs`. They are converted to any declared types, as in its code.
    pub fn run(&mut self, program: &Program, inputs: &[Value<'_>]) -> Result<Value<'static>, RunError> {
        self.run_until(program, inputs, &mut || false)
    }

    /// [`Self::run`], which asks `must_stop` now and then if it is long.
    pub fn run_until(
        &mut self,
        program: &Program,
        inputs: &[Value<'_>],
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Value<'static>, RunError> {
        let signature = program.signature();
        if inputs.len() != signature.params().len() {
            return Err(RunError::InputCount { found: inputs.len(), wanted: signature.params().len() });
        }
        for (position, (found, &kind)) in
            inputs.iter().map(Value::type_of).zip(signature.params()).enumerate()
        {
            if found.kind() != kind {
                let is_text = program.types().is_some_and(|types| types.params()[position] == Declared::TEXT);
                let wanted = if is_text { Type::Text } else { kind.into() };
                return Err(RunError::InputType { position, found, wanted });
            }
        }
        let returned = |outcome: Outcome<'_>| value_of(program, outcome);
        let slices: Vec<_> = inputs.iter().map(Value::as_slice).collect();
        let Some(types) = program.types().filter(|types| types.misfit(&slices).is_some()) else {
            return self.read(program, &slices, must_stop, returned);
        };
        let convert = |(input, declared): (&&[i32], &Declared)| {
            input.iter().map(|&value| declared.scalar.convert(value) as i32).collect()
        };
        let converted: Vec<Vec<_>> = slices.iter().zip(types.params()).map(convert).collect();
        self.read(program, &converted.iter().map(Vec::as_slice).collect::<Vec<_>>(), must_stop, returned)
    }

    /// A length that was enough for every array so far.
    pub(crate) fn room(&self) -> usize {
        self.len
    }

    /// The index of the first example that `program` does not reproduce.
    pub fn first_miss(&mut self, program: &Program, task: Task<'_>) -> Option<usize> {
        let [ours, theirs] = [program.signature(), task.signature()];
        if ours.params() != theirs.params()
            || Type::from(ours.returns).kind() != Type::from(theirs.returns).kind()
        {
            return Some(0);
        }
        self.misses(program, task).next()
    }

    /// The indices of the examples that `program`, which has the task's types, does not reproduce.
    pub fn misses(&mut self, program: &Program, task: Task<'_>) -> impl Iterator<Item = usize> {
        (0..task.count()).filter(move |&index| {
            let example = task.example(index);
            !self.run_slices(program, &example.inputs).is_ok_and(|value| example.accepts(value.as_slice()))
        })
    }

    pub(crate) fn run_slices(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
    ) -> Result<Value<'static>, RunError> {
        self.read(program, inputs, &mut || false, |outcome| value_of(program, outcome))
    }

    /// Whether `program` leans on a forgiving rule of the language for `inputs`.
    pub(crate) fn strains(&mut self, program: &Program, inputs: &[&[i32]]) -> bool {
        self.read(program, inputs, &mut || false, |outcome| outcome.strained).unwrap_or(false)
    }

    fn read<T>(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
        must_stop: &mut dyn FnMut() -> bool,
        read: impl FnOnce(Outcome<'_>) -> T,
    ) -> Result<T, RunError> {
        let arrays = program.array_count();
        let mut progress = None;
        loop {
            if self.space.len() < arrays * self.len {
                // A new allocation, unlike a resize, is touched only where the program writes.
                self.space =
                    bytemuck::try_zeroed_vec(arrays * self.len).map_err(|()| RunError::OutOfMemory)?;
                // The result is copied out of it.
                Vec::<i32>::new().try_reserve_exact(self.len).map_err(|_| RunError::OutOfMemory)?;
            }
            let mut interpreter = Interpreter::new(&mut self.space[..arrays * self.len]);
            let steps = progress.as_ref().map_or(0, Progress::steps);
            interpreter.fuel = self.fuel.min(steps + SLICE);
            // Most runs are short, and starting a `Progress` costs more than repeating the first slice of a long one.
            let outcome = match &mut progress {
                None => interpreter.run(program, inputs),
                Some(progress) => interpreter.resume(program, inputs, progress),
            };
            match outcome {
                Ok(outcome) => return Ok(read(outcome)),
                Err(Fault::OutOfFuel) if steps + SLICE >= self.fuel => {
                    return Err(RunError::OutOfFuel(self.fuel));
                }
                Err(Fault::OutOfFuel) if must_stop() => return Err(RunError::Stopped),
                Err(Fault::OutOfFuel) => _ = progress.get_or_insert(Progress::START),
                Err(Fault::OutOfSpace(_)) if self.len == MAX_BUILT_LEN => return Err(RunError::OutOfSpace),
                Err(Fault::OutOfSpace(_)) => {
                    (self.len, progress) = ((self.len * GROWTH).min(MAX_BUILT_LEN), None)
                }
            }
        }
    }
}
