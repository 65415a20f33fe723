//! Runs a search, and checks what it proposes on every example.

use super::costs::{Cost, Part, Symbols};
use super::job::{Answer, Env, Move, Search};
use super::simplify::shorten;
use super::tuning;
use crate::arena::Arena;
use crate::lang::{Fault, Interpreter, Kind, Program, Progress};
use crate::prior::{Price, Prior, reads, repeats_a_length};
use crate::resume::Meter;
use crate::task::Task;

/// The most steps of the interpreter in one move.
const STEPS_A_MOVE: u64 = 1000;
/// Whether this build has the prior. A microcontroller has no flash for it, and ranks by the searches' costs.
const HAS_PRIOR: bool = cfg!(feature = "large-programs");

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
    /// A program passed every example, and is at most a little dearer than those before.
    Found(&'a Answer),
}

pub(crate) struct Verifier<'m> {
    task: Task<'m>,
    /// For the interpreter's arrays.
    space: &'m mut [i32],
    trial: Option<Trial>,
    /// The cost of its cheapest answer.
    best: Cost,
    /// How many answers it has had since that one.
    dearer: u8,
}

impl<'m> Verifier<'m> {
    /// Takes the interpreter's space, of at least `least` numbers.
    pub(crate) fn take_space(task: Task<'_>, least: usize, arena: &mut Arena<'m>) -> Option<&'m mut [i32]> {
        // The result and a sorted copy of two arrays, or one sorted copy of all.
        let arrays = task.signature().positions(Kind::Array).count();
        arena.take(least.max((2 * arrays).max(1) * task.longest()))
    }

    pub(crate) fn new(task: Task<'m>, space: &'m mut [i32]) -> Self {
        Self { task, space, trial: None, best: Cost::MAX, dearer: 0 }
    }

    /// Works while `meter` has credit, or until it has something to say.
    pub(crate) fn step(&mut self, search: &mut dyn Search, env: &Env<'_>, meter: &mut Meter) -> Event<'_> {
        if !self.is_checking() {
            self.trial = None;
        }
        while meter.has_credit() {
            if self.trial.is_some() {
                self.check(search, env, meter);
                if self.is_checking() {
                    continue;
                }
                return self.trial.as_ref().map_or(Event::Rejected, |trial| Event::Found(&trial.answer));
            }
            let env = Env { bound: env.bound.min(self.best).saturating_add(self.slack()), ..*env };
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

    /// How much dearer than the cheapest answer a proposal may be, since the prior may prefer it.
    fn slack(&self) -> Cost {
        let is_open =
            self.dearer < tuning::MOST_DEARER_ANSWERS && self.task.count() <= tuning::MOST_EXAMPLES_FOR_SLACK;
        if HAS_PRIOR && is_open { tuning::PRIOR_SLACK } else { 0 }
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
        let answer =
            Answer { program: program.clone(), cost, price: Price::ZERO, symbols, search: search.name() };
        let answer = &mut self.trial.insert(Trial { answer, passed: 0, progress: Progress::new() }).answer;
        if shorten(&mut answer.program).is_err() || !env.costs.allows(&answer.program) {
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
    fn check(&mut self, search: &mut dyn Search, env: &Env<'_>, meter: &mut Meter) {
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
                trial.passed += 1;
                trial.progress.restart();
                if trial.passed == self.task.count() {
                    self.accept(search, env, meter);
                }
            }
            _ => {
                search.reject(Some(trial.passed));
                self.trial = None;
            }
        }
    }

    /// Prices the trial's program, which has passed every example.
    #[inline(never)]
    fn accept(&mut self, search: &mut dyn Search, env: &Env<'_>, meter: &mut Meter) {
        let Some(Trial { answer, .. }) = &mut self.trial else { return };
        self.dearer = if answer.cost < self.best { 0 } else { self.dearer.saturating_add(1) };
        self.best = self.best.min(answer.cost);
        answer.price = Price::of_bits(answer.cost);
        if HAS_PRIOR {
            meter.spend(tuning::PRICING);
            let prior = Prior::new(env.tables, self.task, env.library, env.costs.suggested())
                .with_characters(env.costs.characters());
            answer.price = prior.price_of_find(&answer.program, answer.cost, self.space);
        }
        if self.slack() > 0 {
            search.seek_another();
        }
    }
}

fn unused_params(program: &Program, task: Task<'_>) -> Cost {
    let params = 0..program.signature().params().len() as u8;
    params.filter(|&param| !reads(program, param.into()) && !repeats_a_length(task, param)).count() as Cost
}
