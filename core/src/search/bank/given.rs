//! Columns that a bank is given ready-made, beside its task's inputs.

use bytemuck::{Pod, Zeroable};

use super::rule::{Scope, Sort};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Given {
    /// What the giver knows it by.
    pub(crate) id: u32,
    start: u32,
    /// What the bank pays for it.
    pub(crate) level: u16,
    sort: u16,
}

impl Given {
    /// A column whose cells begin at `start`: one for each example or, `in_turn`, for each of its elements.
    pub(crate) fn new(id: u32, start: u32, level: u8, in_turn: bool, is_test: bool) -> Self {
        let sort = Sort::of(if in_turn { Scope::Turn } else { Scope::Example }, is_test);
        Self { id, start, level: level.into(), sort: sort as u16 }
    }

    pub(crate) fn order(&self) -> (u16, u16, u32) {
        (self.level, self.sort, self.id)
    }
}

/// In a program, each given column that it reads is one more parameter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Givens<'m> {
    /// Sorted by [`Given::order`].
    pub(crate) list: &'m [Given],
    pub(crate) cells: &'m [i32],
    /// For each example, where its cells are in a column of each scope.
    pub(crate) places: &'m [[u32; 2]],
}

impl Givens<'_> {
    /// The places in the list of those with this level and sort.
    pub(super) fn range(&self, level: usize, sort: Sort) -> core::ops::Range<usize> {
        let before = |id| self.list.partition_point(|given| given.order() < (level as u16, sort as u16, id));
        before(0)..before(u32::MAX)
    }

    #[inline]
    pub(super) fn cell(&self, at: usize, example: usize, counter: i32) -> i32 {
        let given = self.list[at];
        let scope = Sort::ALL[usize::from(given.sort & 3)].scope();
        self.cells[(given.start + self.places[example][scope as usize]) as usize + counter as usize]
    }
}
