//! Decides what to try next: the standard curves, a sweep of relations whenever the bank has grown, and otherwise recipes
//! drawn from an n-gram model that EM fits to the recipes that did well.

use bytemuck::Zeroable;

use super::archive::Archive;
use super::bank::Bank;
use super::judge::Candidate;
use super::limits::{Limits, MOST_TERMS};
use super::random::Random;
use super::recipe::{self, MAX_STEPS, STANDARD, STEPS, Step};
use super::standard;
use super::symbols::{self, SYMBOLS};
use super::worker::Job;
use crate::arena::Arena;
use crate::em::{Instruction, Model, Smoothing};
use crate::resume::Work;

/// The sizes that the bank grows to, each with how many of the first relations are then swept.
const STAGES: [(usize, u32); 6] = [(24, 10), (200, 21), (1200, 7), (6000, 10), (24_000, 7), (MOST_TERMS, 3)];
/// The bank grows when the search has done this much work for each cell it would then have.
const WORK_PER_CELL: Work = 25;
/// The relation that finds products.
const PRODUCT: Instruction = 0;
const STOP: Instruction = STEPS.len() as Instruction - 1;

/// What EM learns, and how its E step weights the evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learning {
    /// There is no EM: every recipe is drawn from the prior.
    Off,
    /// Recipes, by the bits they gained on the formula they started from.
    Gains,
    /// Recipes, by the rank of their formula among those of its size, for the work they took.
    Thrift,
    /// Formulas, by that rank. Parts drawn from the model take the place of some borrowed ones.
    Parts,
}

impl Learning {
    /// Every design, after its name.
    pub const ALL: [(&str, Self); 4] =
        [("off", Self::Off), ("gains", Self::Gains), ("thrift", Self::Thrift), ("parts", Self::Parts)];
}

#[derive(Debug)]
pub struct Schedule<'m> {
    jobs: &'m mut [Job],
    pending: core::ops::Range<usize>,
    stage: usize,
    /// How many of this stage's relations have been planned.
    swept: u32,
    /// The standard curves that are still to be planned.
    curves: core::ops::Range<u32>,
    model: Model<'m>,
    learning: Learning,
    random: Random,
}

impl<'m> Schedule<'m> {
    pub fn bytes_for(limits: &Limits) -> usize {
        limits.batch * size_of::<Job>() + Model::bytes_for(limits.entries)
    }

    pub fn new(
        limits: &Limits,
        inputs: usize,
        learning: Learning,
        seed: u64,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let (instructions, smoothing) = match learning {
            Learning::Parts => (SYMBOLS, Smoothing { trust: [0.8, 0.7, 0.7, 0.0, 0.0], caution: 0.5 }),
            _ => (STEPS.len(), Smoothing { trust: [0.0, 0.6, 0.3, 0.0, 0.0], caution: 4.0 }),
        };
        let table = arena.blocks(Model::bytes_for(limits.entries))?;
        let model = Model::new(table, instructions as u32, 3, smoothing).ok()?;
        let jobs = arena.take(limits.batch)?;
        Some(Self {
            jobs,
            pending: 0..0,
            stage: 0,
            swept: 0,
            curves: 0..standard::count(inputs),
            model,
            learning,
            random: Random::new(seed),
        })
    }

    pub fn pending(&self) -> &[Job] {
        &self.jobs[self.pending.clone()]
    }

    pub fn pop(&mut self) -> Option<Job> {
        self.pending.next().map(|at| self.jobs[at])
    }

    /// The terms that the bank should have before the next jobs are planned.
    pub fn goal(&mut self, terms: usize, is_complete: bool, rows: usize, spent: Work) -> usize {
        if let Some(&(next, _)) = STAGES.get(self.stage + 1)
            && self.swept == STAGES[self.stage].1
            && !(is_complete && terms <= STAGES[self.stage].0)
            && (self.stage == 0 || spent >= WORK_PER_CELL * (next * rows) as Work)
        {
            (self.stage, self.swept) = (self.stage + 1, 0);
        }
        STAGES[self.stage].0
    }

    /// Plans the next batch.
    #[inline(never)]
    pub fn plan(&mut self, archive: &mut Archive, best: &Candidate, bank: &Bank) -> Work {
        // The line comes first, and the other curves once the first sweep has had its chance to be exact.
        let is_swept = self.stage > 0 || self.swept == STAGES[0].1;
        if self.curves.start == 0 || (is_swept && !self.curves.is_empty()) {
            self.pending = 0..self.curves.len().min(if is_swept { self.jobs.len() } else { 1 });
            for (job, curve) in self.jobs[self.pending.clone()].iter_mut().zip(&mut self.curves) {
                *job = Job {
                    parent: *best,
                    recipe: [STANDARD; MAX_STEPS],
                    terms: curve,
                    is_plain: 1,
                    ..Job::zeroed()
                };
            }
            return 500 * self.pending.len() as Work;
        }
        let terms = bank.terms().len();
        let sweep = self.swept..STAGES[self.stage].1.min(self.swept + self.jobs.len() as u32);
        self.pending = 0..if sweep.is_empty() { self.jobs.len() } else { sweep.len() };
        self.model.fade(1.0 - 0.001 * self.pending.len() as f32);
        for at in self.pending.clone() {
            let mut job = Job {
                seed: self.random.seed(),
                recipe: [STOP; MAX_STEPS],
                record: best.score().into(),
                ..Job::zeroed()
            };
            if sweep.is_empty() {
                self.draw_recipe(&mut job.recipe);
                let is_edit = matches!(STEPS[job.recipe[0] as usize].0, Step::Recall | Step::Borrow);
                job.parent = if is_edit { archive.draw(best, &mut self.random) } else { *best };
                if self.learning == Learning::Parts
                    && STEPS[job.recipe[0] as usize].0 == Step::Borrow
                    && self.random.chance(0.4)
                {
                    job.part = symbols::compose(&self.model, bank.leaves(), &mut self.random);
                }
                // Each scan costs as much as its terms, so long ones are drawn less often.
                let share = self.random.between(0.0, 1.0);
                job.terms = (24.0 / (share * share).max(1e-9)).min(terms.min(2500) as f64) as u32;
            } else {
                (job.recipe[0], job.parent, job.terms, job.is_plain) = (self.swept, *best, terms as u32, 1);
                if STEPS[self.swept as usize].0 == Step::Ridge {
                    job.recipe[1] = PRODUCT;
                }
                self.swept += 1;
            }
            self.jobs[at] = job;
        }
        1500 * self.pending.len() as Work
    }

    fn draw_recipe(&mut self, recipe: &mut [Instruction; MAX_STEPS]) {
        for at in 0..MAX_STEPS {
            let choices = recipe::choices(&recipe[..at]);
            let drawn = match self.learning {
                Learning::Gains | Learning::Thrift => {
                    self.model.after(&recipe[..at]).sample(choices, &mut self.random.0)
                }
                Learning::Off | Learning::Parts => self.random.weighted(choices),
            };
            recipe[at] = drawn.unwrap_or(STOP);
            if recipe[at] == STOP {
                return;
            }
        }
    }

    /// The M step for a recipe whose step `at` made `result`, which took `rank` on its shelf.
    pub fn learn(&mut self, job: &Job, at: usize, result: &Candidate, rank: usize, work: Work) {
        let weight = match self.learning {
            Learning::Parts => {
                return symbols::teach(
                    &mut self.model,
                    &result.formula,
                    1.0 / ((rank + 1) * (rank + 1)) as f32,
                );
            }
            _ if job.is_plain != 0 => return,
            Learning::Off => return,
            Learning::Gains => ((job.parent.score() - result.score()) / 50.0).clamp(0.0, 2.0),
            Learning::Thrift => (2e5 / work as f32).min(3.0) / ((rank + 1) * (rank + 1)) as f32,
        };
        self.model.observe(&job.recipe[..=at], weight);
        self.model.observe_after(&job.recipe[..=at], STOP, weight);
    }
}
