//! Linear least squares by a QR factorisation that grows a column at a time.

use fearless_simd::Level;

use super::columns::{self, Columns, add_multiple, dot, set};
use crate::arena::Arena;
use crate::resume::Work;

/// The most columns in a problem.
pub const MAX_COLUMNS: usize = 48;
/// A column with less than this share outside the earlier ones depends on them.
const INDEPENDENT: f64 = 1e-11;

/// One value for each column.
pub type Vector = heapless::Vec<f64, MAX_COLUMNS>;

/// The upper triangle R, with the projected target as one more column.
#[derive(Debug)]
pub struct Triangle<'m> {
    cells: &'m mut [f64],
    capacity: usize,
    len: usize,
}

impl<'m> Triangle<'m> {
    pub fn bytes_for(capacity: usize) -> usize {
        (capacity * (capacity + 1) * size_of::<f64>()).next_multiple_of(64)
    }

    pub fn new(capacity: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { cells: arena.filled(capacity * (capacity + 1), 0.0)?, capacity, len: 0 })
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * (self.capacity + 1)..][..=self.capacity]
    }

    fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * (self.capacity + 1)..][..=self.capacity]
    }

    fn solve_for(&self, mut values: Vector) -> Vector {
        for at in (0..self.len).rev() {
            let row = self.row(at);
            let known: f64 = (at + 1..self.len).map(|later| row[later] * values[later]).sum();
            values[at] = (values[at] - known) / row[at];
        }
        values
    }

    /// The coefficients of the columns.
    pub fn solve(&self) -> Vector {
        self.solve_for((0..self.len).map(|row| self.row(row)[self.capacity]).collect())
    }

    fn inverse_row(&self, index: usize) -> Vector {
        let mut values: Vector = (0..self.len).map(|at| if at == index { 1.0 } else { 0.0 }).collect();
        for at in index..self.len {
            let row = self.row(at);
            let value = values[at] / row[at];
            values[at] = value;
            (at + 1..self.len).for_each(|later| values[later] -= value * row[later]);
        }
        values
    }

    /// Moving this coefficient by `d`, with the others following, adds `d * d / variance` to the
    /// sum of squares.
    pub fn variance(&self, index: usize) -> f64 {
        self.inverse_row(index).iter().map(|value| value * value).sum()
    }

    /// How far each coefficient follows, in proportion, when this one is moved.
    pub fn covariances(&self, index: usize) -> Vector {
        self.solve_for(self.inverse_row(index))
    }

    /// Drops a column, and returns what that adds to the sum of squares.
    pub fn remove(&mut self, index: usize) -> f64 {
        let (len, target) = (self.len, self.capacity);
        (0..len).for_each(|row| self.row_mut(row).copy_within(index + 1..len, index));
        self.len -= 1;
        for row in index..self.len {
            let (upper, lower) = self.cells[row * (target + 1)..].split_at_mut(target + 1);
            rotate(upper, lower, row..len - 1, target);
        }
        let lost = self.row(self.len)[target];
        lost * lost
    }

    /// Becomes the problem in the columns of `other` from `first` on, after the earlier ones have
    /// done what they can.
    pub fn copy_tail(&mut self, other: &Self, first: usize) {
        let (len, target) = (other.len - first, self.capacity);
        self.len = len;
        for row in 0..len {
            let (from, to) = (other.row(first + row), self.row_mut(row));
            to[row..len].copy_from_slice(&from[first + row..other.len]);
            to[target] = from[target];
        }
    }

    /// Penalises each coefficient by `damping` times its column's sum of squares, as Marquardt does.
    pub fn damp(&mut self, damping: f64) {
        let (len, target) = (self.len, self.capacity);
        for column in (0..len).rev() {
            let squares: f64 = (0..=column).map(|row| self.row(row)[column] * self.row(row)[column]).sum();
            let mut penalty = [0.0; MAX_COLUMNS + 1];
            penalty[column] = libm::sqrt(damping * squares);
            (column..len).for_each(|row| rotate(self.row_mut(row), &mut penalty, row..len, target));
        }
    }
}

/// A Givens rotation of two rows that zeroes the first of `columns` in `lower`.
fn rotate(upper: &mut [f64], lower: &mut [f64], columns: core::ops::Range<usize>, target: usize) {
    let (a, b) = (upper[columns.start], lower[columns.start]);
    let inverse = 1.0 / libm::sqrt(a * a + b * b);
    let (cos, sin) = (a * inverse, b * inverse);
    for at in columns.chain([target]) {
        (upper[at], lower[at]) = (cos * upper[at] + sin * lower[at], cos * lower[at] - sin * upper[at]);
    }
}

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
