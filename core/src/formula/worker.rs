//! Runs one job. Its outcome depends only on the job and the problem, so any thread may run it.

use bytemuck::{Pod, Zeroable};

use super::bank::Bank;
use super::columns::Columns;
use super::cost;
use super::fitter::Fitter;
use super::judge::Candidate;
use super::limits::Limits;
use super::operators::Operators;
use super::pause::{Pause, complete};
use super::proof;
use super::random::Random;
use super::recipe::{MAX_STEPS, STANDARD, STEPS, Step};
use super::relation::SPARE_COLUMNS;
use super::sample::{Noise, Sample, Weighted};
use super::scan::Scanner;
use super::standard;
use super::tidy::Freedom;
use super::tree::{Formula, Number};
use crate::arena::Arena;
use crate::em::Instruction;
use crate::resume::Work;

/// The share of jobs that keep to their parent's kind of noise, and the share that keep to its outliers.
const LOYALTY: f64 = 0.85;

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
    /// What [`Step::Borrow`] takes instead of a part of the parent, unless it is empty.
    pub(super) part: Formula,
    pub(super) seed: u64,
    /// It ends early at [`Step::Stop`].
    pub(super) recipe: [Instruction; MAX_STEPS],
    /// How many terms of the bank it may use, or which curve [`Step::Standard`] fits.
    pub(super) terms: u32,
    /// Whether every choice is the most obvious one, rather than random.
    pub(super) is_plain: u32,
    /// The best score when it was planned.
    pub(super) record: f64,
}

/// What a job found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The result of each step.
    pub(super) results: [Option<Candidate>; MAX_STEPS],
    pub(super) work: Work,
}

impl Outcome {
    pub(super) const NONE: Self = Self { results: [None; MAX_STEPS], work: 0 };
}

/// The scratch space of one thread.
#[derive(Debug)]
pub struct Worker<'m> {
    pub(super) tools: Tools<'m>,
    /// The weights of the present job.
    pub(super) weights: &'m mut [f64],
    /// The bank of [`Step::Borrow`].
    own_bank: Option<Bank<'m>>,
}

#[derive(Debug)]
pub(super) struct Tools<'m> {
    pub fitter: Fitter<'m>,
    pub scanner: Scanner<'m>,
    pub spare: Columns<'m>,
}

impl Tools<'_> {
    /// [`Fitter::pause`], with the work of scans too.
    #[inline]
    pub fn pause(&mut self) -> Pause {
        self.fitter.scanned = self.scanner.work();
        self.fitter.pause()
    }
}

impl<'m> Worker<'m> {
    pub(super) fn bytes_within(limits: &Limits) -> usize {
        let own_bank = if limits.own_terms > 0 { Bank::bytes_for(limits.own_terms, limits) } else { 0 };
        Fitter::bytes_for(limits)
            + Scanner::bytes_for(limits)
            + limits.column_bytes(SPARE_COLUMNS + 1)
            + own_bank
    }

    /// The memory that [`Worker::new`] takes.
    pub fn bytes_for(problem: &Problem) -> usize {
        Self::bytes_within(&problem.limits)
    }

    /// Sets up scratch space for `problem`, if `arena` has enough.
    pub fn new(problem: &Problem, arena: &mut Arena<'m>) -> Option<Self> {
        let Problem { sample, limits, operators, .. } = problem;
        let tools = Tools {
            fitter: Fitter::new(sample, limits, arena)?,
            spare: Columns::new(SPARE_COLUMNS, sample.padded(), arena)?,
            scanner: Scanner::new(sample, limits, arena)?,
        };
        let own_bank = match limits.own_terms {
            0 => None,
            terms => Some(Bank::new(sample, terms, *operators, arena)?),
        };
        Some(Self { tools, weights: arena.take(sample.padded())?, own_bank })
    }

    /// Runs `job`, which must come from the search that `problem` does.
    pub fn run(&mut self, problem: &Problem, job: &Job) -> Outcome {
        let mut outcome = Outcome::NONE;
        complete(self.run_into(problem, job, &mut outcome));
        outcome
    }

    /// [`Self::run`] without a second copy of the outcome on the stack.
    pub(super) async fn run_into(&mut self, problem: &Problem<'_>, job: &Job, outcome: &mut Outcome) {
        if job.recipe[0] == STANDARD {
            self.fit_standard(problem, job, &mut outcome.results).await;
        } else {
            self.follow(problem, job, &mut outcome.results).await;
        }
        outcome.work = self.take_work();
    }

    async fn follow(&mut self, problem: &Problem<'_>, job: &Job, results: &mut [Option<Candidate>]) {
        let (mut random, is_plain) = (Random::new(job.seed), job.is_plain != 0);
        let mut is_loyal = || is_plain || random.chance(LOYALTY);
        let noise = match job.parent.noise() {
            _ if !problem.sample.allows_proportional => Noise::Even,
            usual if is_loyal() => usual,
            Noise::Even => Noise::Proportional,
            Noise::Proportional => Noise::Even,
        };
        let guide = Some(&job.parent).filter(|parent| parent.outliers > 0 && is_loyal());
        let sample = self.tools.fitter.weigh(&problem.sample, noise, guide, self.weights);
        let mut attempt = Attempt::new(&mut self.tools, problem, &sample);
        attempt.terms = job.terms as usize;
        attempt.is_plain = is_plain;
        attempt.random = random;
        if let Some(bank) = &mut self.own_bank
            && attempt.borrow(job, bank).await.is_some()
        {
            (attempt.terms, attempt.bank) = (bank.terms().len(), bank);
        }
        attempt.follow(job, results).await;
    }

    /// Fits a standard curve with an offset and without.
    async fn fit_standard(&mut self, problem: &Problem<'_>, job: &Job, results: &mut [Option<Candidate>]) {
        for (result, has_offset) in results.iter_mut().zip([true, false]) {
            if let Some(curve) = &standard::curve(&problem.sample, job.terms, has_offset) {
                *result = self.assess_robustly(problem, curve, &job.parent).await;
            }
        }
    }

    /// Fits, tidies and judges `formula` as it stands, for the noise and without the outliers of `guide`.
    pub(super) async fn assess(
        &mut self,
        problem: &Problem<'_>,
        formula: &Formula,
        guide: Option<&Candidate>,
    ) -> Option<Candidate> {
        let formula = self.tools.fitter.prepare(formula)?;
        let noise = guide.map_or(Noise::Even, Candidate::noise);
        let sample = self.tools.fitter.weigh(&problem.sample, noise, guide, self.weights);
        Attempt::new(&mut self.tools, problem, &sample).finish(formula).await
    }

    /// [`Self::assess`] without a pause.
    #[inline(never)]
    pub(super) fn assess_at_once(
        &mut self,
        problem: &Problem,
        formula: &Formula,
        guide: Option<&Candidate>,
    ) -> Option<Candidate> {
        complete(self.assess(problem, formula, guide))
    }

    /// [`Self::assess`], after a look for other outliers.
    pub(super) async fn assess_robustly(
        &mut self,
        problem: &Problem<'_>,
        formula: &Formula,
        guide: &Candidate,
    ) -> Option<Candidate> {
        let start = self.tools.fitter.prepare(formula).filter(|start| problem.operators.allow(start))?;
        let screened = self
            .tools
            .fitter
            .screen(&problem.sample, &start, guide.noise(), Some(guide), self.weights)
            .await?;
        self.assess(problem, &screened.formula, Some(&screened)).await
    }

    /// Refits `candidate` if outliers seem to have pulled at it.
    pub(super) async fn reconsider(
        &mut self,
        problem: &Problem<'_>,
        candidate: &Candidate,
    ) -> Option<Candidate> {
        let fitter = &mut self.tools.fitter;
        let sample = fitter.weigh(&problem.sample, candidate.noise(), None, self.weights);
        let mut formula = candidate.formula;
        let has_suspect = candidate.outliers > 0
            || fitter
                .fit(&sample, &mut formula, 0)
                .await
                .and_then(|squares| fitter.suspect(&sample, squares))
                .is_some();
        has_suspect.then_some(())?;
        formula = candidate.formula.loosened(Freedom::Coefficients);
        self.assess_robustly(problem, &formula, candidate).await
    }

    /// See [`proof::is_sound`].
    pub(super) async fn proves(&mut self, problem: &Problem<'_>, candidate: &Candidate) -> bool {
        let fitter = &mut self.tools.fitter;
        let sample = fitter.weigh(&problem.sample, candidate.noise(), Some(candidate), self.weights);
        proof::is_sound(&sample, candidate, fitter).await
    }

    /// [`Self::proves`] without a pause.
    #[inline(never)]
    pub(super) fn proves_at_once(&mut self, problem: &Problem, candidate: &Candidate) -> bool {
        complete(self.proves(problem, candidate))
    }

    pub(super) fn take_work(&mut self) -> Work {
        1000 + self.tools.fitter.take_work() + self.tools.scanner.take_work()
    }
}

/// A job under way.
pub(super) struct Attempt<'a, 'm> {
    pub tools: &'a mut Tools<'m>,
    pub sample: &'a Weighted<'a>,
    pub bank: &'a Bank<'a>,
    pub operators: Operators,
    pub terms: usize,
    pub is_plain: bool,
    pub random: Random,
    /// The best variant of the present step, after its score.
    best: Option<(f32, Formula)>,
}

impl<'a, 'm> Attempt<'a, 'm> {
    #[inline(never)]
    fn new(tools: &'a mut Tools<'m>, problem: &'a Problem<'a>, sample: &'a Weighted<'a>) -> Self {
        let Problem { bank, operators, .. } = problem;
        Self {
            tools,
            sample,
            bank,
            operators: *operators,
            terms: 0,
            is_plain: false,
            random: Random::new(0),
            best: None,
        }
    }

    async fn follow(&mut self, job: &Job, results: &mut [Option<Candidate>]) {
        let mut current = job.parent.formula;
        for (result, instruction) in results.iter_mut().zip(job.recipe) {
            match STEPS[instruction as usize].0 {
                Step::Solve(transform, method) => self.solve(transform, method).await,
                Step::Edit(edit) => _ = self.edit(&current, edit).await,
                Step::Standard | Step::Recall | Step::Borrow | Step::Ridge => continue,
                Step::Stop => break,
            }
            let Some((_, formula)) = self.best.take() else { break };
            let is_plain = self.is_plain;
            let is_promising = |found: &Candidate| {
                let is_record = f64::from(found.score()) < job.record - 0.5;
                (is_record && found.error < 0.05 && !is_plain)
                    || (found.is_exact() && f64::from(found.score()) < job.record + 15.0)
            };
            *result = self.finish(formula).await;
            if let Some(found) = result.as_mut().filter(|found| is_promising(found)) {
                *found = self.trim(*found).await;
            }
            current = result.map_or(formula, |candidate| candidate.formula);
            if result.is_some_and(|candidate| candidate.is_exact()) {
                break;
            }
        }
    }

    /// Fits a variant briefly, and keeps it if it is the step's best.
    pub async fn consider(&mut self, formula: &Formula) -> Option<()> {
        let fitter = &mut self.tools.fitter;
        let mut formula = fitter.prepare(&formula.scaled(Number::free(1.0)))?;
        let squares = fitter.fit(self.sample, &mut formula, 5).await?;
        let score = self.sample.error_bits(squares) + cost::bits(&formula, self.sample.input_bits);
        if self.best.is_none_or(|(best, _)| score < best) {
            self.best = Some((score, formula));
        }
        Some(())
    }

    /// Fits a prepared formula in full, tidies it and judges it.
    pub async fn finish(&mut self, mut formula: Formula) -> Option<Candidate> {
        let fitter = &mut self.tools.fitter;
        let squares = fitter.fit(self.sample, &mut formula, 10).await?;
        // Any curve with enough numbers passes through every row. Only a line may.
        (fitter.basis.len() < self.sample.rows || formula.is_linear()).then_some(())?;
        let candidate = fitter.tidy(self.sample, formula, squares).await?;
        self.operators.allow(&candidate.formula).then_some(candidate)
    }
}
