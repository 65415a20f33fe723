//! Runs one job. Its outcome depends only on the job and the problem, so any thread may run it.

use bytemuck::{Pod, Zeroable};

use super::bank::Bank;
use super::columns::Columns;
use super::cost;
use super::fitter::Fitter;
use super::judge::Candidate;
use super::limits::Limits;
use super::operators::Operators;
use super::random::Random;
use super::recipe::{MAX_STEPS, STEPS, Step};
use super::relation::SPARE_COLUMNS;
use super::sample::{Noise, Sample};
use super::scan::Scanner;
use super::tidy::Freedom;
use super::tree::Formula;
use crate::arena::Arena;
use crate::em::Instruction;
use crate::resume::Work;

/// What every job of a search reads.
#[derive(Debug)]
pub struct Problem<'m> {
    pub(super) sample: Sample<'m>,
    pub(super) bank: Bank<'m>,
    pub(super) operators: Operators,
    pub(super) limits: Limits,
}

impl Problem<'_> {
    /// The memory that its search takes.
    pub fn bytes(&self) -> usize {
        self.limits.bytes(self.sample.inputs.count())
    }
}

/// A recipe and all it needs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    /// What [`Step::Recall`] takes.
    pub(super) parent: Candidate,
    pub(super) seed: u64,
    /// It ends early at [`Step::Stop`].
    pub(super) recipe: [Instruction; MAX_STEPS],
    /// How many terms of the bank it may use.
    pub(super) terms: u32,
    /// Whether every choice is the most obvious one, rather than random.
    pub(super) is_plain: u32,
}

/// What a job found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The result of each step.
    pub(super) results: [Option<Candidate>; MAX_STEPS],
    pub(super) work: Work,
}

/// The scratch space of one thread.
#[derive(Debug)]
pub struct Worker<'m> {
    pub(super) fitter: Fitter<'m>,
    pub(super) scanner: Scanner<'m>,
    pub(super) spare: Columns<'m>,
}

impl<'m> Worker<'m> {
    pub(super) fn bytes_within(limits: &Limits) -> usize {
        Fitter::bytes_for(limits) + Scanner::bytes_for(limits) + limits.column_bytes(SPARE_COLUMNS) + 64
    }

    /// The memory that [`Worker::new`] takes.
    pub fn bytes_for(problem: &Problem) -> usize {
        Self::bytes_within(&problem.limits)
    }

    /// Sets up scratch space for `problem`, if `arena` has enough.
    pub fn new(problem: &Problem, arena: &mut Arena<'m>) -> Option<Self> {
        let Problem { sample, limits, .. } = problem;
        Some(Self {
            fitter: Fitter::new(sample, limits, arena)?,
            spare: Columns::new(SPARE_COLUMNS, sample.padded(), arena)?,
            scanner: Scanner::new(sample, limits, arena)?,
        })
    }

    /// Runs `job`, which must come from the search that `problem` does.
    pub fn run(&mut self, problem: &Problem, job: &Job) -> Outcome {
        let mut attempt = Attempt::new(self, problem, job);
        let (mut results, mut current) = ([None; MAX_STEPS], job.parent.formula);
        for (result, instruction) in results.iter_mut().zip(job.recipe) {
            match STEPS[instruction as usize].0 {
                Step::Solve(transform, method) => {
                    attempt.solve(transform, method).and_then(|formula| attempt.consider_solved(&formula));
                }
                Step::Edit(edit) => _ = attempt.edit(&current, edit),
                Step::Recall => continue,
                Step::Stop => break,
            }
            let Some((_, formula)) = attempt.best.take() else { break };
            *result = attempt.finish(formula);
            current = result.map_or(formula, |candidate| candidate.formula);
            if result.is_some_and(|candidate| candidate.is_exact()) {
                break;
            }
        }
        Outcome { results, work: self.take_work() }
    }

    /// Fits, tidies and judges `formula` as it stands.
    pub(super) fn assess(&mut self, problem: &Problem, formula: &Formula, noise: Noise) -> Option<Candidate> {
        let formula = self.fitter.prepare(formula)?;
        Attempt { noise, ..Attempt::new(self, problem, &Job::zeroed()) }.finish(formula)
    }

    pub(super) fn take_work(&mut self) -> Work {
        1000 + self.fitter.take_work() + self.scanner.take_work()
    }
}

/// A job under way.
pub(super) struct Attempt<'a, 'm> {
    pub worker: &'a mut Worker<'m>,
    pub sample: &'a Sample<'a>,
    pub bank: &'a Bank<'a>,
    pub operators: Operators,
    pub terms: usize,
    pub is_plain: bool,
    pub noise: Noise,
    pub random: Random,
    /// The best variant of the present step, after its score.
    best: Option<(f32, Formula)>,
}

impl<'a, 'm> Attempt<'a, 'm> {
    fn new(worker: &'a mut Worker<'m>, problem: &'a Problem<'a>, job: &Job) -> Self {
        let (Problem { sample, bank, operators, .. }, mut random) = (problem, Random::new(job.seed));
        let is_plain = job.is_plain != 0;
        let noise = match job.parent.noise() {
            _ if !sample.has_one_sign() => Noise::Even,
            usual if is_plain || random.chance(0.85) => usual,
            Noise::Even => Noise::Proportional,
            Noise::Proportional => Noise::Even,
        };
        Self {
            worker,
            sample,
            bank,
            operators: *operators,
            terms: job.terms as usize,
            is_plain,
            noise,
            random,
            best: None,
        }
    }

    fn consider_solved(&mut self, formula: &Formula) -> Option<()> {
        let formula = self.worker.fitter.prepare(formula)?;
        self.consider(&formula.loosened(Freedom::Coefficients))
    }

    /// Fits a variant briefly, and keeps it if it is the step's best.
    pub fn consider(&mut self, formula: &Formula) -> Option<()> {
        let fitter = &mut self.worker.fitter;
        let mut formula = fitter.prepare(&formula.scaled(super::Number::free(1.0)))?;
        let squares = fitter.fit(self.sample, &mut formula, self.noise, 5)?;
        let score =
            self.sample.error_bits(squares, self.noise) + cost::bits(&formula, self.sample.input_bits);
        if self.best.is_none_or(|(best, _)| score < best) {
            self.best = Some((score, formula));
        }
        Some(())
    }

    fn finish(&mut self, mut formula: Formula) -> Option<Candidate> {
        let fitter = &mut self.worker.fitter;
        let squares = fitter.fit(self.sample, &mut formula, self.noise, 10)?;
        let candidate = fitter.tidy(self.sample, formula, self.noise, squares)?;
        self.operators.allow(&candidate.formula).then_some(candidate)
    }
}
