//! Linear least squares by a QR factorisation that grows a column at a time.

use fearless_simd::Level;

use super::columns::{self, Columns, add_multiple, dot, set};
use crate::arena::Arena;
use crate::resume::Work;
pub use crate::solve::squares::{MAX_COLUMNS, Triangle};

/// A column with less than this share outside the earlier ones depends on them.
const INDEPENDENT: f64 = 1e-11;

/// Orthonormal columns, and what they leave of a target.
#[derive(Debug)]
pub struct Basis<'m> {
    level: Level,
    /// It has one more than the capacity, where the next is prepared.
    pub columns: Columns<'m>,
    pub triangle: Triangle<'m>,
    pub residual: &'m mut [f64],
    passes: usize,
}

impl<'m> Basis<'m> {
    pub fn new(level: Level, capacity: usize, rows: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let (columns, triangle) = (Columns::new(capacity + 1, rows, arena)?, Triangle::new(capacity, arena)?);
        Some(Self { level, columns, triangle, residual: arena.take(rows)?, passes: 0 })
    }

    pub fn work(&self) -> Work {
        columns::work(self.passes, self.residual.len())
    }

    pub fn take_work(&mut self) -> Work {
        columns::work(core::mem::take(&mut self.passes), self.residual.len())
    }

    pub fn len(&self) -> usize {
        self.triangle.len
    }

    pub fn capacity(&self) -> usize {
        self.triangle.capacity
    }

    /// Drops every column, and returns where the new target goes.
    pub fn restart(&mut self) -> &mut [f64] {
        self.triangle.len = 0;
        self.residual
    }

    /// The sum of the squared residuals.
    pub fn squares(&self) -> f64 {
        dot(self.level, self.residual, self.residual)
    }

    /// The share of a row's own target in its fitted value.
    pub fn leverage(&self, row: usize) -> f64 {
        (0..self.len()).map(|index| self.columns[index][row]).map(|cell| cell * cell).sum()
    }

    /// Where the next column goes.
    pub fn next(&mut self) -> &mut [f64] {
        &mut self.columns[self.triangle.len]
    }

    /// Takes the column written to [`Self::next`], unless it is not finite, adds nothing or has no room.
    pub fn push(&mut self) -> bool {
        let (level, len, capacity) = (self.level, self.len(), self.capacity());
        let (column, earlier) = self.columns.edit(len);
        let whole = dot(level, column, column);
        if len == capacity || !whole.is_normal() {
            return false;
        }
        (0..len).for_each(|row| self.triangle.row_mut(row)[len] = 0.0);
        let mut left = whole;
        // A second sweep restores the orthogonality that heavy cancellation loses.
        for _ in 0..2 {
            for row in 0..len {
                let share = dot(level, column, earlier(row));
                add_multiple(level, column, earlier(row), -share);
                self.triangle.row_mut(row)[len] += share;
            }
            self.passes += 3 * len + 6;
            left = dot(level, column, column);
            if left > 1e-8 * whole {
                break;
            }
        }
        if left <= INDEPENDENT * INDEPENDENT * whole {
            return false;
        }
        let length = libm::sqrt(left);
        set!(level, column, |old;| old * (1.0 / length));
        let share = dot(level, column, self.residual);
        add_multiple(level, self.residual, column, -share);
        let row = self.triangle.row_mut(len);
        (row[len], row[capacity]) = (length, share);
        self.triangle.len += 1;
        true
    }

    /// Takes back all but the first `len` columns.
    pub fn truncate(&mut self, len: usize) {
        for index in len..self.len() {
            let share = self.triangle.row(index)[self.capacity()];
            add_multiple(self.level, self.residual, &self.columns[index], share);
        }
        self.triangle.len = len;
    }

    /// Removes from `column` its part along each of the basis's columns.
    pub fn orthogonalise(&self, column: &mut [f64]) {
        for earlier in (0..self.len()).map(|index| &self.columns[index]) {
            add_multiple(self.level, column, earlier, -dot(self.level, column, earlier));
        }
    }
}
