//! The value bank: a bottom-up search over what lines compute, not how they are spelled.
//!
//! A value is a column with one cell per example, or per example and loop turn. Columns are made
//! cheapest first, equal ones are merged by hash, and each new one is shown to the goal's solvers.

mod cursor;
mod evaluate;
mod expand;
mod filter;
mod frame;
mod given;
mod goal;
mod grammar;
mod layout;
mod lower;
mod pieces;
mod rule;
mod solve;
mod state;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use filter::Order;
pub(crate) use frame::Frame;
pub(crate) use given::{Given, Givens};
pub(crate) use goal::MOST_PER_TURN;
pub(crate) use rule::{identity, usual_constants};

use core::fmt;

use self::cursor::{Batch, Cursor};
use self::goal::Goal;
use self::grammar::Grammar;
use self::layout::Layout;
use self::lower::Used;
use self::rule::Scope;
use self::solve::Workspace;
use self::store::{BATCH, LEVELS, Store};
use super::costs::{Cost, Costs, Part, Symbols};
use super::focus::{Capacity, Focus, MAX_FOCUS};
use super::job::{Env, Move, Search};
use crate::arena::Arena;
use crate::resume::{Meter, Status};
use crate::task::Task;

/// Whether this build has the rarer solvers, and given columns. A microcontroller has no flash for them.
const HAS_EXTRAS: bool = cfg!(feature = "large-programs");
/// Less memory than this goes with a slow processor, so there a bank keeps its moves short.
const LITTLE_MEMORY: usize = 128 << 10;

/// How a bank's columns become a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// One number, with folds over the frame.
    Value,
    /// A number or an array, from a loop that carries a state.
    Recurrence,
    /// An array with this many values for each turn.
    Map { per_turn: u8 },
    /// An array with one value for each turn, from that turn's elements alone. With so few rules, it
    /// reaches longer expressions.
    PlainMap,
    /// An array of the turns that pass a test.
    Filter,
    /// An array with more values for the turns that pass a test.
    Expand,
    /// An array put together from pieces.
    Pieces,
}

/// The program shape that a bank fills in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) frame: Frame,
    pub(crate) aim: Aim,
    /// What the shape adds to each of its programs.
    pub(crate) cost: Cost,
}

impl Shape {
    /// The entries of the cost table that stand for this shape.
    pub(crate) fn symbols(self) -> Symbols {
        let frame = match self.frame {
            Frame::Each { front: 1.., .. } => Some(Part::TrimmedLoop),
            Frame::Chunks { .. } => Some(Part::ChunkLoop),
            Frame::Pairs { .. } => Some(Part::PairLoop),
            Frame::Count { .. } => Some(Part::CountLoop),
            Frame::Digits { .. } => Some(Part::DigitLoop),
            Frame::Probe => Some(Part::WhileLoop),
            Frame::Straight | Frame::Each { .. } | Frame::Zip { .. } | Frame::Output => None,
        };
        let aim = match self.aim {
            Aim::Recurrence if self.frame != Frame::Probe => Some(Part::Recurrence),
            Aim::Filter => Some(Part::Filter),
            Aim::Pieces => Some(Part::Piece),
            Aim::Expand => Some(Part::Expand),
            Aim::Value | Aim::Recurrence | Aim::Map { .. } | Aim::PlainMap => None,
        };
        frame.into_iter().chain(aim).fold(Symbols::default(), Symbols::with)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.aim {
            Aim::Value => "a value",
            Aim::Recurrence => "a state",
            Aim::Map { .. } => "a map",
            Aim::PlainMap => "a plain map",
            Aim::Filter => "a filter",
            Aim::Expand => "an expansion",
            Aim::Pieces => "pieces",
        })?;
        let (turns, input) = match self.frame {
            Frame::Straight => return Ok(()),
            Frame::Output => return f.write_str(" over the output"),
            Frame::Probe => return f.write_str(" in a while loop"),
            Frame::Each { array, front: 0, .. } => ("", array),
            Frame::Each { array, back: 0, .. } => ("the tail of ", array),
            Frame::Each { array, .. } => ("the inside of ", array),
            Frame::Zip { arrays } => ("another array and ", arrays[0]),
            Frame::Chunks { array } => ("chunks of ", array),
            Frame::Pairs { array } => ("pairs of ", array),
            Frame::Count { param } => ("a count to ", param),
            Frame::Digits { param, decimal } => (if decimal { "digits of " } else { "bits of " }, param),
        };
        write!(f, " over {turns}input{}", input + 1)
    }
}

pub(crate) struct Bank<'m> {
    shape: Shape,
    focus: Focus,
    store: Store<'m>,
    goal: Goal<'m>,
    cursor: Cursor,
    /// The cost of the last program proposed since the focus changed.
    proposed: Cost,
    /// The given columns that it reads.
    used: Used,
    fresh: bool,
    /// Whether the goal is looking over the level that has just ended.
    reviewing: bool,
    candidates: u64,
}

impl<'m> Bank<'m> {
    /// Nothing if `arena` is too small for any example.
    pub(crate) fn new(
        task: Task<'m>,
        shape: Shape,
        costs: &Costs,
        givens: Givens<'m>,
        mut arena: Arena<'m>,
    ) -> Option<Self> {
        let bytes = arena.bytes_left();
        let is_small = bytes < LITTLE_MEMORY;
        let mut room = ((bytes / 1024).clamp(4, MAX_FOCUS), (bytes / 384).min(1 << 15));
        if HAS_EXTRAS && task.longest() > room.1 {
            // Where even the shortest example is huge, a few columns are better than none.
            let most = bytes / Self::memory_per_element(task);
            room.1 = room.1.max((3 * task.shortest_example()).min(most));
        }
        // A yes or no says little, so it takes more examples to tell programs apart.
        let capacity = match shape.aim {
            Aim::Value | Aim::Recurrence if task.is_yes_no() => Capacity { examples: 32, size: 512, room },
            Aim::Map { .. } | Aim::PlainMap | Aim::Filter => Capacity { examples: 16, size: 96, room },
            _ => Capacity { examples: 16, size: 192, room },
        };
        // Narrow columns let little memory hold more of them.
        let capacity = Capacity { size: capacity.size.min(bytes / 700), ..capacity };
        let focus = Focus::new(task, capacity, |example| Layout::size_of(shape.frame, example))?;
        let mut layout = Layout::new(task, shape.frame, givens, room, &mut arena)?;
        layout.arrange(&focus);
        let goal = Goal::new(task, shape, room, &mut arena)?;
        let store = Store::new(
            layout,
            Grammar::new(task, shape, costs, HAS_EXTRAS && !givens.list.is_empty()),
            is_small,
            &mut arena,
        )?;
        Some(Self {
            shape,
            focus,
            store,
            goal,
            cursor: Cursor::default(),
            proposed: Cost::MAX,
            used: Used::new(),
            fresh: true,
            reviewing: false,
            candidates: 0,
        })
    }

    /// The bytes for each element in focus with which a bank holds its inputs and about two dozen columns.
    pub(crate) fn memory_per_element(task: Task<'_>) -> usize {
        160 + 16 * task.signature().params().len()
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    pub(crate) fn is_full(&self) -> bool {
        !self.store.has_room(Scope::Turn)
    }

    /// The places in their list of the given columns that the last proposal takes as further parameters.
    pub(crate) fn givens_used(&self) -> &[u32] {
        &self.used
    }

    /// Makes the next batch of nodes and shows the new ones to the goal.
    #[inline(never)]
    fn grow(&mut self, env: &Env<'_>, meter: &mut Meter) {
        let mut batch = Batch::new();
        if !self.cursor.fill(&self.store, env.costs, &mut batch, meter) {
            self.reviewing = true;
            return self.goal.begin_review(&self.store, self.cursor.level - 1);
        }
        if batch.is_empty() {
            return;
        }
        let mut workspace = Workspace::new(&mut self.store, self.shape, env, meter);
        let mut hashes = [None; BATCH];
        let work = evaluate::evaluate(env.level, workspace.store, &mut batch, &mut hashes);
        workspace.meter.spend(work + 10 * batch.len() as u64);
        self.candidates += batch.len() as u64;
        let hashes = &hashes[..batch.len()];
        let known = workspace.store.table.glance(hashes.iter().map(|hash| hash.unwrap_or(0)));
        let mut rest =
            hashes.iter().rev().fold(0, |sound, hash| sound << 1 | u64::from(hash.is_some())) & !known;
        while rest != 0 {
            let at = rest.trailing_zeros() as usize;
            let (node, hash) = (batch[at], hashes[at]);
            rest &= rest - 1;
            if let Some(hash) = hash.filter(|&hash| workspace.store.table.get(hash).is_none()) {
                let id = workspace.store.add(node, hash);
                workspace.meter.spend(15 + workspace.store.column(id).len() as u64 / 4);
                self.goal.consider(&mut workspace, id);
            }
        }
        self.goal.end_batch(&mut workspace);
        workspace.store.drop_drafts();
    }

    /// Goes on with the solvers that look at many nodes at once.
    #[inline(never)]
    fn review(&mut self, env: &Env<'_>, meter: &mut Meter) {
        let mut workspace = Workspace::new(&mut self.store, self.shape, env, meter);
        self.reviewing = self.goal.review(&mut workspace) == Status::Running;
        self.candidates += workspace.candidates;
        if !self.reviewing {
            self.store.drop_drafts();
        }
    }

    /// Goals that only read the bank's first nodes have no use for more, or for any that are not stored.
    fn is_sated(&self) -> bool {
        matches!(self.shape.aim, Aim::Pieces | Aim::Expand)
            && (self.store.count() > 60_000 || !self.store.has_room(Scope::Example))
            && self.cursor.level >= 8
            && self.cursor.level.is_multiple_of(2)
    }

    /// Kept out of line, so that a program's worth of stack is not held while the bank grows.
    #[inline(never)]
    fn propose(&mut self, cost: Cost) -> Move {
        match self.goal.program(&self.store, &mut self.used) {
            Some((program, symbols)) if HAS_EXTRAS => {
                Move::Propose(program, cost, symbols.plus(self.shape.symbols()))
            }
            Some((program, none)) => Move::Propose(program, cost, none),
            None => {
                self.reject(None);
                Move::Paused
            }
        }
    }
}

impl Search for Bank<'_> {
    fn name(&self) -> &'static str {
        "bank"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        if core::mem::take(&mut self.fresh) {
            if !self.store.clear() {
                return Move::Finished;
            }
            self.goal.restart(&self.store, env.level);
            (self.cursor, self.proposed) = (Cursor::default(), Cost::MAX);
            meter.spend(5000 + 50 * self.store.layout.widest() as u64);
        }
        while meter.has_credit() {
            if self.reviewing {
                self.review(env, meter);
            } else if self.is_sated() || self.cursor.level >= LEVELS || self.floor() >= env.bound {
                return Move::Finished;
            } else {
                self.grow(env, meter);
            }
            let cost = self.goal.cost().map(|cost| cost + self.shape.cost);
            if let Some(cost) = cost.filter(|&cost| cost < self.proposed && !self.reviewing) {
                meter.spend(2000);
                self.proposed = cost;
                return self.propose(cost);
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        let (task, frame) = (self.store.layout.task, self.shape.frame);
        if missed.is_some_and(|index| self.focus.admit(index, Layout::size_of(frame, task.example(index)))) {
            self.store.layout.arrange(&self.focus);
            (self.fresh, self.cursor) = (true, Cursor::default());
        } else {
            self.goal.forget();
            self.proposed = Cost::MAX;
        }
    }

    fn seek_another(&mut self) {
        self.reject(None);
    }

    fn floor(&self) -> Cost {
        self.shape.cost + self.cursor.level as Cost - Cost::from(self.reviewing)
    }

    fn candidates(&self) -> u64 {
        self.candidates
    }
}
