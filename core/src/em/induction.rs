//! The EM loop.

use super::extraction::Kept;
use super::posterior::Posterior;
use super::tree::{Growth, NodeId, Tree};
use super::{Error, Extracted, Extraction, Instruction, Machine, Model, Options, Pruning};
use crate::arena::{Arena, Block};
use crate::resume::{Meter, Resumable, Status, Work};

/// Programs lighter than this are left out of the M step.
const LEAST_WEIGHT: f32 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Starting,
    Growing,
    Teaching { program: usize },
    Finished,
}

/// A resumable search for a program of `M`: grow a tree from the model, weight its programs, and
/// re-estimate the model.
pub struct Induction<'m, M: Machine> {
    machine: M,
    options: Options,
    model: Model<'m>,
    tree: Tree<'m, M::Cell>,
    posterior: Posterior<'m>,
    likeliest: Kept<'m>,
    best_fit: Kept<'m>,
    dominant: Kept<'m>,
    /// The best fit's place among the scored programs, while its tree stands.
    best_fit_index: Option<usize>,
    trees: u32,
    /// The best fit since the model was last emptied, and the whole trees since it was found.
    leader: Kept<'m>,
    stale_trees: u32,
    /// The restarts since the best fit improved.
    vain_restarts: u32,
    phase: Phase,
    meter: Meter,
}

impl<'m, M: Machine> Induction<'m, M> {
    /// The memory that [`Induction::new`] takes.
    pub fn bytes_for(machine: &M, options: &Options) -> Result<usize, Error> {
        /// Each of the slices may waste part of a block.
        const PADDING: usize = 20 * size_of::<Block>();
        options.check()?;
        let parts = [
            Model::bytes_for(options.entries),
            Tree::bytes_for(machine, options),
            Posterior::bytes_for(machine.observations(), options),
            4 * options.longest * size_of::<Instruction>(),
        ];
        parts.into_iter().try_fold(PADDING, usize::checked_add).ok_or(Error::OutOfMemory)
    }

    /// Sets up a search with an empty model, in memory taken from `arena`.
    pub fn new(machine: M, options: Options, arena: &mut Arena<'m>) -> Result<Self, Error> {
        options.check()?;
        if machine.observations() == 0 {
            return Err(Error::Setting("the machine has no observations"));
        }
        let table = arena.blocks(Model::bytes_for(options.entries)).ok_or(Error::OutOfMemory)?;
        let model = Model::new(table, machine.instructions(), options.order, options.smoothing)?;
        Self::assemble(machine, options, model, arena).ok_or(Error::OutOfMemory)
    }

    fn assemble(machine: M, options: Options, model: Model<'m>, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            tree: Tree::new(&machine, &options, arena)?,
            posterior: Posterior::new(machine.observations(), &options, arena)?,
            likeliest: Kept::new(options.longest, arena)?,
            best_fit: Kept::new(options.longest, arena)?,
            dominant: Kept::new(options.longest, arena)?,
            best_fit_index: None,
            trees: 0,
            leader: Kept::new(options.longest, arena)?,
            stale_trees: 0,
            vain_restarts: 0,
            phase: Phase::Starting,
            meter: Meter::default(),
            machine,
            options,
            model,
        })
    }

    /// The machine, with whatever it has recorded.
    pub fn machine(&self) -> &M {
        &self.machine
    }

    /// The machine. Its instruction set and sizes must not change.
    pub fn machine_mut(&mut self) -> &mut M {
        &mut self.machine
    }

    /// The model, for saving.
    pub fn model(&self) -> &Model<'m> {
        &self.model
    }

    /// The model, for a warm start or a restart.
    pub fn model_mut(&mut self) -> &mut Model<'m> {
        &mut self.model
    }

    /// The number of whole trees so far.
    pub fn trees(&self) -> u32 {
        self.trees
    }

    /// All the work done so far.
    pub fn work(&self) -> Work {
        self.meter.spent()
    }

    /// The program chosen by `way`, once there is one.
    pub fn extract(&self, way: Extraction) -> Option<Extracted<'_>> {
        let kept = match way {
            Extraction::Likeliest => &self.likeliest,
            Extraction::BestFit => &self.best_fit,
            Extraction::Dominant => &self.dominant,
        };
        kept.get(self.machine.observations())
    }

    /// Runs to the end of the next iteration, whatever work that takes.
    pub fn iterate(&mut self) -> Status {
        self.advance();
        while !matches!(self.phase, Phase::Starting | Phase::Finished) {
            self.advance();
        }
        self.status()
    }

    fn status(&self) -> Status {
        if self.phase == Phase::Finished { Status::Finished } else { Status::Running }
    }

    fn is_decoding(&self) -> bool {
        self.trees == self.options.iterations
    }

    fn advance(&mut self) {
        let work = match self.phase {
            Phase::Starting => {
                self.posterior.clear();
                self.phase = Phase::Growing;
                let pruning = if self.is_decoding() { Pruning::Likeliest } else { self.options.pruning };
                self.tree.restart(&self.machine, pruning)
            }
            Phase::Growing => match self.tree.grow(&mut self.machine, &self.model) {
                (Growth::Working, work) => work,
                (Growth::Program { node, log_probability }, work) => work + self.score(node, log_probability),
                (Growth::Done, work) => work + self.close_tree(),
            },
            Phase::Teaching { program } => self.teach(program),
            Phase::Finished => 0,
        };
        self.meter.spend(work + self.machine.take_work());
    }

    fn score(&mut self, node: NodeId, log_probability: f64) -> Work {
        let (program, memory) = self.tree.newest();
        self.machine.score(program, memory, self.posterior.next_row());
        if let Some(scored) = self.posterior.record(node, log_probability) {
            if self.leader.improve(program, scored) {
                self.stale_trees = 0;
            }
            if self.best_fit.improve(program, scored) {
                (self.best_fit_index, self.vain_restarts) = (Some(self.posterior.programs().len() - 1), 0);
            }
            if scored.log_likelihood >= self.options.goal {
                self.extract_from_tree();
                self.phase = Phase::Finished;
            }
        }
        self.tree.memory_work() + self.posterior.work()
    }

    fn extract_from_tree(&mut self) {
        self.posterior.count_votes();
        let programs = self.posterior.programs();
        if let Some(index) = self.best_fit_index.take() {
            self.best_fit.scored = Some(programs[index]);
        }
        if let Some(&top) = programs.iter().max_by(|a, b| a.log_probability.total_cmp(&b.log_probability)) {
            self.likeliest.set(self.tree.program(top.node), top);
        }
        if let Some(&top) = programs.iter().max_by_key(|scored| scored.votes) {
            self.dominant.set(self.tree.program(top.node), top);
        }
    }

    fn close_tree(&mut self) -> Work {
        self.extract_from_tree();
        let mut work = 10 * self.posterior.programs().len() as Work;
        self.stale_trees = self.stale_trees.saturating_add(1);
        self.phase = if self.is_decoding() {
            Phase::Finished
        } else if self.stale_trees > self.options.patience {
            work += self.fade(0.0);
            (self.leader.scored, self.stale_trees) = (None, 0);
            self.vain_restarts = self.vain_restarts.saturating_add(1);
            if self.vain_restarts > self.options.restarts { Phase::Finished } else { Phase::Starting }
        } else if self.options.learn && !self.posterior.programs().is_empty() {
            self.posterior.select();
            work += self.fade(self.options.retention);
            Phase::Teaching { program: 0 }
        } else {
            Phase::Starting
        };
        self.trees = self.trees.saturating_add(1);
        work
    }

    fn fade(&mut self, keep: f32) -> Work {
        self.model.fade(keep);
        if keep == 0.0 { self.model.table.bytes() as Work / 32 } else { 0 }
    }

    /// Counts one weighted program, or the leader after the last of them.
    fn teach(&mut self, index: usize) -> Work {
        let (program, weight) = if let Some(scored) = self.posterior.programs().get(index) {
            self.phase = Phase::Teaching { program: index + 1 };
            (self.tree.program(scored.node), self.posterior.weight(index))
        } else {
            self.phase = Phase::Starting;
            (self.leader.get(1).map_or(&[][..], |best| best.program), self.options.loyalty)
        };
        if weight < LEAST_WEIGHT {
            return self.posterior.work();
        }
        self.machine.teach(&mut self.model, program, weight);
        self.posterior.work() + (15 * program.len() * self.options.order) as Work
    }
}

impl<M: Machine> Resumable for Induction<'_, M> {
    fn step(&mut self, budget: Work) -> Status {
        self.meter.grant(budget);
        while self.phase != Phase::Finished && self.meter.has_credit() {
            self.advance();
        }
        self.status()
    }
}
