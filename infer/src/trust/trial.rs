//! Runs an answer and its rivals side by side, within a fixed number of steps.

use exempla_core::lang::{Interpreter, Program};
use exempla_core::prior::{Price, Prior};
use exempla_core::search::Cost;
use exempla_core::task::{Example, Task};

use super::Contender;
use super::probes::{Probe, size};
use crate::{Runner, Value};

/// The steps for each stage of an assessment. A rival that cannot be tried within them is passed over.
const STEPS: u64 = 2_000_000;
/// The inputs on which rivals disagree are compared among the first so many.
const COMPARED: usize = 8;
/// Rivals may use more arrays than the answer.
const LEAST_ARRAYS: usize = 4;
/// Only the likeliest so many rivals are tried on every input. Most others are the answer in other words, and see
/// one probe in so many.
const LIKELIEST: usize = 5;
const THINNING: usize = 5;

pub(super) struct Trial<'a> {
    task: Task<'a>,
    answer: &'a Program,
    /// Short examples first.
    sample: Vec<Example<'a>>,
    space: Vec<i32>,
    /// The most steps of one run: several times what the answer needs for the sample.
    fuel: u64,
    steps_left: u64,
}

impl<'a> Trial<'a> {
    pub fn new(task: Task<'a>, answer: &'a Program, sample: &[usize]) -> Self {
        let examples: Vec<_> = sample.iter().map(|&index| task.example(index)).collect();
        let longest =
            examples.iter().map(|example| size(example.inputs) + example.output.len()).max().unwrap_or(0);
        let space = vec![0; answer.array_count().max(LEAST_ARRAYS) * (2 * longest + 64)];
        let mut trial = Self { task, answer, sample: examples, space, fuel: STEPS, steps_left: STEPS };
        let mut most = 0;
        for &index in sample {
            let before = trial.steps_left;
            trial.run(answer, &task.example(index).inputs, |_| ());
            most = most.max(before - trial.steps_left);
        }
        Self { fuel: 4 * most + 200, steps_left: STEPS, ..trial }
    }

    /// Starts a stage.
    pub fn refuel(&mut self) {
        self.steps_left = STEPS;
    }

    /// Shows `read` the result, and tells whether the run strained the language.
    fn run<T>(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
        read: impl FnOnce(&[i32]) -> T,
    ) -> Option<(T, bool)> {
        let mut interpreter = Interpreter::new(&mut self.space);
        interpreter.fuel = self.fuel.min(self.steps_left);
        let outcome =
            interpreter.run(program, inputs).ok().map(|outcome| (read(outcome.value), outcome.strained));
        self.steps_left = self.steps_left.saturating_sub(interpreter.steps());
        outcome
    }

    /// Prices a program that a search paid `cost` for.
    pub fn priced(&mut self, prior: &Prior<'_>, program: Program, cost: Cost) -> Contender {
        let text = prior.price_of_text(&program);
        self.contender(prior, program, text, text.discount(cost))
    }

    fn contender(&mut self, prior: &Prior<'_>, program: Program, text: Price, discount: Price) -> Contender {
        let hazards = prior.hazards(&program, &mut Interpreter::new(&mut self.space));
        Contender { program, price: text - discount + hazards.price(), text, discount }
    }

    /// Prices a variant of `original`, unless that comes to `limit` or more.
    pub fn priced_like(
        &mut self,
        prior: &Prior<'_>,
        program: Program,
        original: &Contender,
        limit: Price,
    ) -> Option<Contender> {
        let text = prior.price_of_text(&program);
        // What it leaves out was discounted too.
        let discount = original.discount.scaled(text, original.text);
        // Runs only add to a price, so they can wait until the text is seen to be cheap enough.
        (text - discount < limit).then(|| self.contender(prior, program, text, discount))
    }

    /// Whether `program` fits one example of the sample, leaning on nothing that the answer does not.
    fn passes(&mut self, program: &Program, place: usize) -> bool {
        let example = self.sample[place];
        match self.run(program, &example.inputs, |value| example.accepts(value)) {
            Some((true, true)) => self.run(self.answer, &example.inputs, |_| ()).is_some_and(|run| run.1),
            outcome => outcome == Some((true, false)),
        }
    }

    pub fn fits(&mut self, program: &Program) -> bool {
        (0..self.sample.len()).all(|place| self.passes(program, place))
    }

    /// The places in the sample, as bits, of the first two examples that `program` misses.
    pub fn misses(&mut self, program: &Program) -> u64 {
        let missed = (0..self.sample.len()).filter(|&place| !self.passes(program, place));
        missed.take(2).map(|place| 1 << place).sum()
    }

    /// Up to `most` numbers that `program` gives for the sample, each beside the one that is wanted there.
    pub fn points(&mut self, program: &Program, most: usize) -> Vec<(i32, i32)> {
        let mut points = Vec::new();
        for place in 0..self.sample.len() {
            let example = self.sample[place];
            let pairs = |value: &[i32]| {
                points.extend(
                    value.iter().copied().zip(example.output.iter().copied()).take(most - points.len()),
                )
            };
            self.run(program, &example.inputs, pairs);
        }
        points
    }

    pub fn fits_all(&self, program: &Program) -> bool {
        Runner::bounded(self.task).first_miss(program, self.task).is_none()
    }

    /// What `program` gives for `probe`, if it needs no strain for that.
    fn plain_output(&mut self, program: &Program, probe: &Probe) -> Option<Value<'static>> {
        let returns = program.signature().returns;
        let (value, strained) =
            self.run(program, &probe.slices(), |value| Value::returned(returns, value))?;
        (!strained).then_some(value)
    }

    /// What the answer gives.
    pub fn output(&mut self, probe: &Probe) -> Option<Value<'static>> {
        let returns = self.answer.signature().returns;
        Some(self.run(self.answer, &probe.slices(), |value| Value::returned(returns, value))?.0)
    }

    /// Whether the answer needs an index out of range, a zero divisor or an oversized shift.
    pub fn strains(&mut self, probe: &Probe) -> bool {
        self.run(self.answer, &probe.slices(), |_| ()).is_some_and(|run| run.1)
    }

    /// What `rival` gives, if no one output could suit both it and the answer.
    pub fn dissent(&mut self, rival: &Program, probe: &Probe) -> Option<Value<'static>> {
        let ours = self.output(probe)?;
        self.differs(&ours, rival, probe).then(|| self.plain_output(rival, probe))?
    }

    fn differs(&mut self, ours: &Value<'_>, rival: &Program, probe: &Probe) -> bool {
        let tolerance = self.task.tolerance().saturating_mul(2);
        let expected = Example { inputs: probe.slices(), output: ours.as_slice(), tolerance };
        self.run(rival, &expected.inputs, |theirs| expected.accepts(theirs)) == Some((false, false))
    }

    pub fn disputes(&mut self, rival: &Program, probe: &Probe) -> bool {
        self.dissent(rival, probe).is_some()
    }

    /// Whether one of the likeliest `rivals` fits every example, and parts from the answer on `probe`.
    pub fn is_disputed(&mut self, rivals: &[Contender], probe: &Probe) -> bool {
        self.output(probe).is_some_and(|ours| {
            let mut rivals = rivals.iter().take(2 * LIKELIEST).map(|rival| &rival.program);
            rivals.any(|rival| self.differs(&ours, rival, probe) && self.fits_all(rival))
        })
    }

    /// The rivals that part from the answer on one of `probes`, or on one of `more`, each with the first such
    /// input, and then the other rivals.
    pub fn split<'r>(
        &mut self,
        mut agreeing: Vec<&'r Contender>,
        probes: &[Probe],
        more: impl FnOnce() -> Vec<Probe>,
    ) -> (Vec<(&'r Contender, Probe)>, Vec<&'r Contender>) {
        self.refuel();
        let mut parting = Vec::new();
        let more = if agreeing.is_empty() { Vec::new() } else { more() };
        for (at, probe) in probes.iter().chain(&more).enumerate() {
            let tried = if at < probes.len() && at % THINNING == 0 { usize::MAX } else { LIKELIEST };
            if agreeing.is_empty() {
                break;
            }
            // An input that strains the answer, as an index out of range does, is seldom one that its user has.
            let Some(ours) = self.plain_output(self.answer, probe) else { continue };
            let parts = |rival: &mut &Contender| self.differs(&ours, &rival.program, probe);
            let parted = agreeing.extract_if(..tried.min(agreeing.len()), parts);
            parting.extend(parted.map(|rival| (rival, probe.clone())));
        }
        parting.retain(|(rival, _)| self.task.count() == self.sample.len() || self.fits_all(&rival.program));
        parting.sort_by_key(|(rival, _)| rival.price);
        (parting, agreeing)
    }

    /// The probe on which most `rivals` disagree with the answer, counting the likelier for more.
    pub fn most_disputed<'p>(
        &mut self,
        probes: impl Iterator<Item = &'p Probe>,
        rivals: &[Contender],
    ) -> Option<&'p Probe> {
        self.refuel();
        // Most rivals never disagree, so each is checked on all examples only once it does.
        let mut verdicts = vec![None; rivals.len()];
        let mut disputed = Vec::new();
        for probe in probes {
            let Some(ours) = self.plain_output(self.answer, probe) else { continue };
            let mut weight = 0u32;
            for (rival @ Contender { program, .. }, fits) in rivals.iter().zip(&mut verdicts) {
                if self.differs(&ours, program, probe) && *fits.get_or_insert_with(|| self.fits_all(program))
                {
                    weight += 1 << 16u32.saturating_sub(rival.extra(&rivals[0]) as u32);
                }
            }
            disputed.extend((weight > 0).then_some((std::cmp::Reverse(weight), probe)));
            if disputed.len() == COMPARED {
                break;
            }
        }
        self.refuel();
        Some(disputed.into_iter().min_by_key(|entry| entry.0)?.1)
    }
}
