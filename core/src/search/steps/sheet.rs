//! The examples of a smaller task, in lent memory.

use crate::arena::Arena;
use crate::lang::{MAX_PARAMS, Signature};
use crate::task::Task;

/// The most examples, and the most numbers in them.
pub(super) const MOST_EXAMPLES: usize = 128;
const MOST_NUMBERS: usize = 32 << 10;

/// Examples, stored as [`Task::new`] takes them.
pub(super) struct Sheet<'a> {
    values: &'a mut [i32],
    ends: &'a mut [u32],
    fields: usize,
    /// The pool's row that each example comes from.
    rows: heapless::Vec<u8, MOST_EXAMPLES>,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(arena: &mut Arena<'a>) -> Option<Self> {
        let (values, ends) = (arena.take(MOST_NUMBERS)?, arena.take(MOST_EXAMPLES * (MAX_PARAMS + 1))?);
        Some(Self { values, ends, fields: 0, rows: heapless::Vec::new() })
    }

    pub(super) fn clear(&mut self) {
        self.fields = 0;
        self.rows.clear();
    }

    fn used(&self) -> usize {
        self.fields.checked_sub(1).map_or(0, |last| self.ends[last] as usize)
    }

    /// Adds an example's inputs and then its output, unless the sheet is full.
    pub(super) fn push<'c>(
        &mut self,
        row: usize,
        fields: impl Iterator<Item = &'c [i32]> + Clone,
    ) -> Option<()> {
        (self.used() + fields.clone().map(<[i32]>::len).sum::<usize>() <= self.values.len()).then_some(())?;
        self.rows.push(row as u8).ok()?;
        for field in fields {
            let start = self.used();
            self.values[start..][..field.len()].copy_from_slice(field);
            self.ends[self.fields] = (start + field.len()) as u32;
            self.fields += 1;
        }
        Some(())
    }

    pub(super) fn rows(&self) -> &[u8] {
        &self.rows
    }

    pub(super) fn task(&self, signature: Signature) -> Option<Task<'_>> {
        Task::new(signature, self.values, &self.ends[..self.fields])
    }
}
