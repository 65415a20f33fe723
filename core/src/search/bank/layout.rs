//! Where each example and loop turn sits in a column.
//!
//! Examples lie across lanes, longest first. Each turn is a strip of only those examples that are
//! still looping, so a column has no gaps and a fold is one vector operation per strip. Cells that
//! pad a column to whole vectors repeat its first cell.

use core::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use super::frame::Frame;
use super::given::Givens;
use super::rule::{Scope, Source};
use crate::arena::Arena;
use crate::lang::{Kind, MAX_PARAMS};
use crate::search::focus::{Focus, MAX_FOCUS};
use crate::search::sort_few;
use crate::task::{Example, Task};
use crate::vector::LANES;

/// One turn of one example.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    pub(super) lane: u32,
    pub(super) turn: u32,
    pub(super) counter: i32,
    pub(super) inner: i32,
}

/// One turn of up to sixteen examples.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Strip {
    pub(super) start: u32,
    pub(super) count: u32,
}

/// An example's index in the task, and where its inputs were copied to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lane {
    example: u32,
    turns: u32,
    starts: [u32; MAX_PARAMS + 1],
    lens: [u32; MAX_PARAMS + 1],
}

pub(super) struct Layout<'m> {
    pub(super) task: Task<'m>,
    pub(super) frame: Frame,
    pub(super) givens: Givens<'m>,
    lanes: &'m mut [Lane],
    cells: &'m mut [Cell],
    strips: &'m mut [Strip],
    /// Each input, and then all the arrays joined, each followed by its sorted copy.
    inputs: &'m mut [i32],
    lane_count: usize,
    cell_count: usize,
    group_ends: [u32; MAX_FOCUS / LANES + 1],
}

impl<'m> Layout<'m> {
    /// Room for `examples` whose [`Self::size_of`] adds up to `size`.
    pub(super) fn new(
        task: Task<'m>,
        frame: Frame,
        givens: Givens<'m>,
        (examples, size): (usize, usize),
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let arrays = task.signature().positions(Kind::Array).count();
        let params = task.signature().params().len().max(4);
        Some(Self {
            task,
            frame,
            givens,
            lanes: arena.take(examples)?,
            cells: arena.take(size)?,
            strips: arena.take(size)?,
            inputs: arena.take(if arrays > 1 { 4 } else { 2 } * (arrays * size + params * examples))?,
            lane_count: 0,
            cell_count: 0,
            group_ends: Default::default(),
        })
    }

    /// How much of a layout's room an example takes.
    pub(super) fn size_of(frame: Frame, example: Example<'_>) -> usize {
        example.inputs.iter().map(|input| input.len()).fold(frame.turns(example), usize::max)
    }

    pub(super) fn arrange(&mut self, focus: &Focus) {
        self.lane_count = focus.indices().len();
        let (arrays, mut used) = (self.task.signature().positions(Kind::Array), 0);
        for (lane, index) in self.lanes.iter_mut().zip(focus.indices()) {
            let example = self.task.example(index);
            *lane = Lane { example: index as u32, turns: self.frame.turns(example) as u32, ..Lane::zeroed() };
            for at in 0..=MAX_PARAMS {
                let joined = arrays.clone().filter(|_| at == MAX_PARAMS && arrays.clone().count() > 1);
                let inputs = example
                    .inputs
                    .get(at)
                    .into_iter()
                    .chain(joined.map(|param| &example.inputs[usize::from(param)]));
                let len = self.inputs[used..]
                    .iter_mut()
                    .zip(inputs.copied().flatten())
                    .map(|(slot, &value)| *slot = value)
                    .count();
                self.inputs.copy_within(used..used + len, used + len);
                crate::lang::sort::sort(&mut self.inputs[used + len..][..len]);
                (lane.starts[at], lane.lens[at]) = (used as u32, len as u32);
                used += 2 * len;
            }
        }
        let lanes = &mut self.lanes[..self.lane_count];
        sort_few(lanes, |lane| (Reverse(lane.turns), lane.example));
        let (mut cells, mut strips) = (0, 0);
        for (group, members) in lanes.chunks(LANES).enumerate() {
            for turn in 0..members[0].turns {
                let start = cells;
                for (at, lane) in members.iter().take_while(|lane| lane.turns > turn).enumerate() {
                    let input = |at: u8| self.task.example(lane.example as usize).inputs[usize::from(at)];
                    let (counter, inner) = self.frame.counters(input, turn as usize);
                    self.cells[cells] = Cell { lane: (group * LANES + at) as u32, turn, counter, inner };
                    cells += 1;
                }
                self.strips[strips] = Strip { start: start as u32, count: (cells - start) as u32 };
                strips += 1;
            }
            self.group_ends[group + 1] = strips as u32;
        }
        self.cell_count = cells;
    }

    /// The real cells of a column.
    #[inline]
    pub(super) fn count(&self, scope: Scope) -> usize {
        match scope {
            Scope::Example => self.lane_count,
            Scope::Turn => self.cell_count,
        }
    }

    /// The cells of a column, with its padding.
    #[inline]
    pub(super) fn width(&self, scope: Scope) -> usize {
        self.count(scope).next_multiple_of(LANES)
    }

    pub(super) fn widest(&self) -> usize {
        self.width(Scope::Example).max(self.width(Scope::Turn))
    }

    /// The cell at an index of a column of either scope.
    #[inline]
    pub(super) fn cell(&self, scope: Scope, at: usize) -> Cell {
        match scope {
            Scope::Example => Cell { lane: at as u32, ..Cell::zeroed() },
            Scope::Turn => self.cells[at],
        }
    }

    /// The number of groups of sixteen examples.
    #[inline]
    pub(super) fn groups(&self) -> usize {
        self.lane_count.div_ceil(LANES)
    }

    /// One group's strips, in order of turns.
    #[inline]
    pub(super) fn strips(&self, group: usize) -> &[Strip] {
        &self.strips[self.group_ends[group] as usize..self.group_ends[group + 1] as usize]
    }

    /// The indices of one example's cells, in order of turns.
    pub(super) fn cells_of(&self, lane: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let strips = &self.strips(lane / LANES)[..self.lanes[lane].turns as usize];
        strips.iter().map(move |strip| strip.start as usize + lane % LANES)
    }

    #[inline]
    pub(super) fn input(&self, source: Source, lane: u32) -> &[i32] {
        let (lane, at) = (&self.lanes[lane as usize], usize::from(source.param));
        let len = lane.lens[at] as usize;
        &self.inputs[lane.starts[at] as usize + if source.sorted { len } else { 0 }..][..len]
    }

    /// One cell of a given column.
    #[inline]
    pub(super) fn given(&self, at: usize, cell: Cell) -> i32 {
        self.givens.cell(at, self.lanes[cell.lane as usize].example as usize, cell.counter)
    }

    pub(super) fn output(&self, lane: usize) -> &'m [i32] {
        self.task.output(self.lanes[lane].example as usize)
    }
}
