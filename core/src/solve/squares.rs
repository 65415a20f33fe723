//! Linear least squares, once the columns are reduced to a triangle.

use crate::arena::Arena;

/// The most columns in a problem.
pub const MAX_COLUMNS: usize = 48;

/// One value for each column.
pub type Vector = heapless::Vec<f64, MAX_COLUMNS>;

/// The upper triangle R, with the projected target as one more column.
#[derive(Debug)]
pub struct Triangle<'m> {
    cells: &'m mut [f64],
    pub(crate) capacity: usize,
    pub(crate) len: usize,
}

impl<'m> Triangle<'m> {
    pub fn bytes_for(capacity: usize) -> usize {
        (capacity * (capacity + 1) * size_of::<f64>()).next_multiple_of(64)
    }

    pub fn new(capacity: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { cells: arena.filled(capacity * (capacity + 1), 0.0)?, capacity, len: 0 })
    }

    /// The normal equations of no rows, in `len * (len + 1)` of `cells`. [`Self::factorise`] turns them into a
    /// triangle. That is quicker than QR, and half as precise.
    pub fn empty_sums(cells: &'m mut [f64], len: usize) -> Self {
        cells[..len * (len + 1)].fill(0.0);
        Self { cells, capacity: len, len }
    }

    /// Adds a row of the columns, followed by the target's value.
    pub fn add_row(&mut self, values: &[f64], weight: f64) {
        for at in 0..self.len {
            let times = weight * values[at];
            self.row_mut(at)[at..]
                .iter_mut()
                .zip(&values[at..])
                .for_each(|(sum, value)| *sum += times * value);
        }
    }

    /// Cholesky's method. A column that depends on the earlier ones gets a length and a coefficient of 0.
    pub fn factorise(&mut self) {
        const INDEPENDENT: f64 = 1e-8;
        let width = self.capacity + 1;
        for at in 0..self.len {
            let (earlier, rest) = self.cells.split_at_mut(at * width);
            let row = &mut rest[at..width];
            let whole = row[0];
            for above in earlier.chunks_exact(width) {
                row.iter_mut().zip(&above[at..]).for_each(|(sum, value)| *sum -= above[at] * value);
            }
            let scale = if row[0] > INDEPENDENT * whole { 1.0 / libm::sqrt(row[0]) } else { 0.0 };
            row.iter_mut().for_each(|value| *value *= scale);
        }
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * (self.capacity + 1)..][..=self.capacity]
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * (self.capacity + 1)..][..=self.capacity]
    }

    /// Substitutes back, and passes each coefficient through `settle` before the earlier ones follow.
    fn solve_for(&self, mut values: Vector, settle: impl Fn(usize, f64) -> f64) -> Vector {
        for at in (0..self.len).rev() {
            let row = self.row(at);
            let known: f64 = (at + 1..self.len).map(|later| row[later] * values[later]).sum();
            values[at] = if row[at] == 0.0 { 0.0 } else { settle(at, (values[at] - known) / row[at]) };
        }
        values
    }

    /// The coefficients of the columns.
    pub fn solve(&self) -> Vector {
        self.solve_for(self.target().collect(), |_, value| value)
    }

    /// The coefficients for `scale` times the target, rounded from the last back to `first`. The earlier ones
    /// make up for the rounding of the later.
    pub fn solve_whole(&self, scale: f64, first: usize) -> Vector {
        let target = self.target().map(|value| scale * value).collect();
        self.solve_for(target, |at, value| if at >= first { libm::round(value) } else { value })
    }

    fn target(&self) -> impl Iterator<Item = f64> {
        (0..self.len).map(|row| self.row(row)[self.capacity])
    }

    /// The part of the target's sum of squares that the columns account for.
    pub fn explained(&self) -> f64 {
        self.target().map(|value| value * value).sum()
    }

    /// The length of what the earlier columns leave of this one.
    pub fn length(&self, index: usize) -> f64 {
        self.row(index)[index]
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

    /// The length of the part of a column that lies outside the earlier ones.
    pub fn diagonal(&self, index: usize) -> f64 {
        self.row(index)[index]
    }

    /// How far each coefficient follows, in proportion, when this one is moved.
    pub fn covariances(&self, index: usize) -> Vector {
        self.solve_for(self.inverse_row(index), |_, value| value)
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

#[test]
fn a_dependent_column_is_left_out_and_the_others_are_rounded() {
    let mut cells = [f64::NAN; 12];
    let mut fit = Triangle::empty_sums(&mut cells, 3);
    for (x, y) in [(1.0, 4.0), (2.0, -1.0), (5.0, 3.0), (-3.0, 8.0)] {
        fit.add_row(&[x, 2.0 * x, y, 1.51 * x - 0.49 * y], 1.0);
    }
    fit.factorise();
    assert_eq!(fit.solve_whole(2.0, 0), [3.0, 0.0, -1.0]);
}
