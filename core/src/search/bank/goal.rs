//! What a bank is looking for, and the program that each find stands for.

use fearless_simd::Level;

use super::expand::Expand;
use super::filter::Filter;
use super::frame::Frame;
use super::lower::{Lowerer, Used};
use super::pieces::Pieces;
use super::rule::Scope;
use super::solve::{Target, Workspace};
use super::state::StateLoops;
use super::store::{Id, Store};
use super::{Aim, Shape};
use crate::arena::Arena;
use crate::lang::{Line, Program};
use crate::resume::Status;
use crate::search::costs::{Cost, Symbols};
use crate::task::Task;

/// The most values that one turn appends.
pub(crate) const MOST_PER_TURN: usize = 3;

#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Goal<'m> {
    Value(Target<'m>),
    Map { values: heapless::Vec<Target<'m>, MOST_PER_TURN>, length: Option<Target<'m>> },
    Filter(Filter),
    Expand(Expand),
    Pieces(Pieces<'m>),
    State(StateLoops<'m>),
}

impl<'m> Goal<'m> {
    #[inline(never)]
    pub(super) fn new(
        task: Task<'_>,
        shape: Shape,
        (examples, size): (usize, usize),
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let bytes = arena.bytes_left() / 16;
        match shape.aim {
            Aim::Value => Target::new(Scope::Example, 0, examples, bytes, arena).map(Self::Value),
            Aim::Recurrence => StateLoops::new(task, shape.frame, (examples, size), arena).map(Self::State),
            Aim::Map { per_turn } => {
                Self::map(per_turn, size, (shape.frame == Frame::Output).then_some(examples), arena)
            }
            Aim::PlainMap => Self::map(1, size, None, arena),
            Aim::Filter => Some(Self::Filter(Filter::new(task))),
            Aim::Expand => Some(Self::Expand(Expand::default())),
            Aim::Pieces => Pieces::new(examples, bytes, arena).map(Self::Pieces),
        }
    }

    /// `lengths` is the number of examples, if the result's length must be found too.
    #[inline(never)]
    fn map(per_turn: u8, size: usize, lengths: Option<usize>, arena: &mut Arena<'m>) -> Option<Self> {
        let bytes = arena.bytes_left() / 16;
        let mut goal = Some(Self::Map { values: heapless::Vec::new(), length: None });
        if let Some(Self::Map { values, length }) = &mut goal {
            for salt in 1..=per_turn.into() {
                _ = values.push(Target::new(Scope::Turn, salt, size, bytes, arena)?);
            }
            if let Some(examples) = lengths {
                *length = Some(Target::new(Scope::Example, 0, examples, bytes, arena)?);
            }
        }
        goal
    }

    pub(super) fn restart(&mut self, store: &Store<'_>, level: Level) {
        let layout = &store.layout;
        match self {
            Self::Value(target) => target.aim(store, level, |lane| layout.output(lane)[0]),
            Self::Map { values, length } => {
                let per_turn = values.len();
                for (place, target) in values.iter_mut().enumerate() {
                    target.aim(store, level, |at| {
                        let cell = layout.cell(Scope::Turn, at);
                        layout.output(cell.lane as usize)[cell.turn as usize * per_turn + place]
                    });
                }
                if let Some(length) = length {
                    length.aim(store, level, |lane| layout.output(lane).len() as i32);
                }
            }
            Self::Filter(filter) => filter.restart(layout),
            Self::State(loops) => loops.restart(store, level),
            Self::Expand(_) | Self::Pieces(_) => self.forget(),
        }
    }

    #[inline]
    pub(super) fn consider(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        match self {
            Self::Filter(filter) => filter.consider(workspace, id),
            Self::State(loops) => loops.consider(workspace, id),
            _ => self.each_target(workspace, |target, workspace| target.consider(workspace, id)),
        }
    }

    #[inline]
    pub(super) fn end_batch(&mut self, workspace: &mut Workspace<'_, '_>) {
        self.each_target(workspace, Target::end_batch);
    }

    /// Readies the solvers that look at many nodes at once, now that `level` is complete.
    pub(super) fn begin_review(&mut self, store: &Store<'_>, level: usize) {
        match self {
            // These start from nothing each time, so they wait for the bank to grow.
            Self::Pieces(pieces) if level >= 7 && level % 2 == 1 => pieces.begin(),
            Self::Expand(expand) if level >= 7 && level % 2 == 1 => expand.begin(),
            Self::State(loops) => loops.begin(store, level),
            _ => self.targets().for_each(|target| target.begin_review(level)),
        }
    }

    /// Makes a move of those solvers, if they have one left.
    pub(super) fn review(&mut self, workspace: &mut Workspace<'_, '_>) -> Status {
        match self {
            Self::Pieces(pieces) => pieces.search(workspace),
            Self::Expand(expand) => expand.search(workspace),
            Self::State(loops) => loops.search(workspace),
            _ => {
                let is_busy = self
                    .targets()
                    .find(|target| target.is_reviewing())
                    .map(|target| target.review(workspace));
                is_busy.map_or(Status::Finished, |()| Status::Running)
            }
        }
    }

    /// The cost of the best whole program so far.
    pub(super) fn cost(&self) -> Option<Cost> {
        let cost = |target: &Target<'_>| target.best.map(|best| best.cost);
        match self {
            Self::Value(target) => cost(target),
            Self::Map { values, length } => values.iter().chain(length).map(cost).sum(),
            Self::Filter(filter) => filter.best.map(|best| best.cost),
            Self::Expand(expand) => expand.best.map(|best| best.cost),
            Self::Pieces(pieces) => pieces.best,
            Self::State(loops) => cost(&loops.target),
        }
    }

    /// Gives up the best program, which turned out wrong in a way that the bank cannot see.
    pub(super) fn forget(&mut self) {
        match self {
            Self::Value(target) => target.best = None,
            Self::Map { values, .. } => values[0].best = None,
            Self::Filter(filter) => filter.best = None,
            Self::Expand(expand) => expand.best = None,
            Self::Pieces(pieces) => pieces.best = None,
            Self::State(loops) => loops.target.best = None,
        }
    }

    pub(super) fn program(&self, store: &Store<'_>, used: &mut Used) -> Option<(Program, Symbols)> {
        let mut lowerer = Lowerer::new(store);
        match self {
            Self::Value(target) => {
                let value = lowerer.number(target.best?.id)?;
                lowerer.code.line(Line::Return(Some(value)));
            }
            Self::Map { values, length } => {
                let roots: heapless::Vec<Id, MOST_PER_TURN> =
                    values.iter().map(|target| Some(target.best?.id)).collect::<Option<_>>()?;
                let length =
                    length.as_ref().map_or(Some(None), |length| length.best.map(|best| Some(best.id)))?;
                lowerer.map(&roots, length)?;
            }
            Self::Filter(filter) => filter.best?.lower(&mut lowerer)?,
            Self::Expand(expand) => expand.best?.lower(&mut lowerer)?,
            Self::Pieces(pieces) => pieces.lower(&mut lowerer)?,
            Self::State(loops) => loops.lower(&mut lowerer)?,
        }
        used.clone_from(&lowerer.used);
        lowerer.finish()
    }

    /// Each target tightens the limit for itself only.
    #[inline]
    fn each_target(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        mut visit: impl FnMut(&mut Target<'m>, &mut Workspace<'_, '_>),
    ) {
        let limit = workspace.limit;
        for target in self.targets() {
            visit(target, workspace);
            workspace.limit = limit;
        }
    }

    #[inline]
    fn targets(&mut self) -> impl Iterator<Item = &mut Target<'m>> {
        let (values, length) = match self {
            Self::Value(target) => (core::slice::from_mut(target), None),
            Self::Map { values, length } => (values.as_mut_slice(), length.as_mut()),
            Self::Filter(_) | Self::Expand(_) | Self::Pieces(_) | Self::State(_) => Default::default(),
        };
        values.iter_mut().chain(length)
    }
}
