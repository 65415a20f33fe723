//! Runs a search, and checks what it proposes on every example.

use super::costs::{Cost, Part, Symbols};
use super::job::{Answer, Env, Move, Search};
use super::simplify::shorten;
use crate::arena::Arena;
use crate::lang::{Array, Fault, Interpreter, Kind, Operand, Program, Progress};
use crate::resume::Meter;
use crate::task::Task;

/// The most steps of the interpreter in one move.
const STEPS_A_MOVE: u64 = 1000;

/// A proposal, how many examples it has passed, and how far it is with the next.
struct Trial {
    answer: Answer,
    passed: usize,
    progress: Progress,
}

/// Why a verifier stopped.
pub(crate) enum Event<'a> {
    /// The credit is spent.
    Paused,
    /// A program failed an example.
    Rejected,
    /// The search has nothing cheaper left to try.
    Finished,
    /// A program passed every example, and is cheaper than those before.
    Found(&'a Answer),
}

pub(crate) struct Verifier<'m> {
    task: Task<'m>,
    /// For the interpreter's arrays.
    space: &'m mut [i32],
    trial: Option<Trial>,
    /// The cost of its best answer.
    best: Cost,
}

impl<'m> Verifier<'m> {
    /// Takes the interpreter's space, of at least `least` numbers.
    pub(crate) fn take_space(task: Task<'_>, least: usize, arena: &mut Arena<'m>) -> Option<&'m mut [i32]> {
        // The result and a sorted copy of two arrays, or one sorted copy of all.
        let arrays = task.signature().positions(Kind::Array).count();
        arena.take(least.max((2 * arrays).max(1) * task.longest()))
    }

    pub(crate) fn new(task: Task<'m>, space: &'m mut [i32]) -> Self {
        Self { task, space, trial: None, best: Cost::MAX }
    }

    /// Works while `meter` has credit, or until it has something to say.
    pub(crate) fn step(&mut self, search: &mut dyn Search, env: &Env<'_>, meter: &mut Meter) -> Event<'_> {
        if !self.is_checking() {
            self.trial = None;
        }
        while meter.has_credit() {
            if self.trial.is_some() {
                self.check(search, meter);
                if self.is_checking() {
                    continue;
                }
                return self.trial.as_ref().map_or(Event::Rejected, |trial| Event::Found(&trial.answer));
            }
            let env = Env { bound: env.bound.min(self.best), ..*env };
            match &search.step(&env, meter) {
                Move::Paused => {}
                Move::Finished => return Event::Finished,
                Move::Propose(program, cost, symbols) => {
                    meter.spend(2000);
                    self.admit(search, &env, program, *cost, *symbols);
                }
            }
        }
        Event::Paused
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.passed < self.task.count())
    }

    /// The cost of a proposal that has passed so many examples that it is likely to pass the rest.
    pub(crate) fn promising(&self) -> Option<Cost> {
        const MANY: usize = 200;
        let trial = self.trial.as_ref().filter(|trial| trial.passed >= MANY && self.is_checking())?;
        Some(trial.answer.cost)
    }

    /// Gives up the check of a proposal that another search has beaten meanwhile.
    pub(crate) fn drop_beaten(&mut self, bound: Cost) {
        if self.promising().is_some_and(|cost| cost >= bound) {
            self.trial = None;
        }
    }

    /// Starts the trial of a proposal that is allowed, and still cheap enough once it is simplified.
    #[inline(never)]
    fn admit(
        &mut self,
        search: &mut dyn Search,
        env: &Env<'_>,
        program: &Program,
        cost: Cost,
        symbols: Symbols,
    ) {
        let answer = Answer { program: program.clone(), cost, symbols, search: search.name() };
        let answer = &mut self.trial.insert(Trial { answer, passed: 0, progress: Progress::START }).answer;
        // A device's only calls are single lines, and linking them again would take it kilobytes of stack.
        let is_short = !cfg!(feature = "large-programs") && !program.helpers().is_empty();
        if (!is_short && shorten(&mut answer.program).is_err()) || !env.costs.allows(&answer.program) {
            self.trial = None;
            return search.reject(None);
        }
        answer.cost += unused_params(&answer.program, self.task) * env.costs.of(Part::UnusedParam);
        if answer.cost >= env.bound {
            self.trial = None;
        }
    }

    /// Goes on with the trial's next example.
    #[inline(never)]
    fn check(&mut self, search: &mut dyn Search, meter: &mut Meter) {
        let Some(trial) = &mut self.trial else { return };
        let example = self.task.example(trial.passed);
        let size =
            (example.inputs.iter().map(|input| input.len()).sum::<usize>() + example.output.len()) as u64;
        // Enough for a loop in a loop, or for a count that is no array's length.
        let fuel = 4_000_000 + 8 * size.pow(2).min(1 << 25);
        let mut interpreter = Interpreter::new(self.space);
        interpreter.fuel = fuel.min(trial.progress.steps() + STEPS_A_MOVE);
        let outcome = interpreter.resume(&trial.answer.program, &example.inputs, &mut trial.progress);
        let verdict = outcome.map(|outcome| example.accepts(outcome.value));
        meter.spend(40 + 3 * interpreter.steps());
        match verdict {
            Err(Fault::OutOfFuel) if trial.progress.steps() < fuel => {}
            Ok(true) => {
                trial.answer.program.make_room(trial.progress.longest());
                (trial.passed, trial.progress) = (trial.passed + 1, Progress::START);
                if trial.passed == self.task.count() {
                    self.best = trial.answer.cost;
                }
            }
            _ => {
                search.reject(Some(trial.passed));
                self.trial = None;
            }
        }
    }
}

/// Whether `program` reads a parameter.
pub(super) fn reads(program: &Program, position: usize) -> bool {
    program.lines().iter().any(|line| {
        line.operands().any(|operand| operand == Operand::Param(position as u8))
            || line.arrays().any(|array| array == Array::Param(position as u8))
    })
}

/// A number that only repeats an array's length, as C passes it, is used with that array.
fn unused_params(program: &Program, task: Task<'_>) -> Cost {
    let is_length = |param: u8| {
        task.signature().positions(Kind::Array).any(|array| {
            let mut inputs = task.examples().take(16).map(|example| example.inputs);
            inputs.all(|inputs| inputs[usize::from(param)] == [inputs[usize::from(array)].len() as i32])
        })
    };
    (0..program.signature().params().len() as u8)
        .filter(|&param| !reads(program, param.into()) && !is_length(param))
        .count() as Cost
}
