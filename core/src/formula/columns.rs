//! Columns of rows, and arithmetic on whole columns.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x8};

use super::math;
use super::tree::{Function, Node, Number};
use crate::arena::Arena;
use crate::resume::Work;

/// Columns are padded to a multiple of this many rows, whatever the vector level, so that sums
/// always add in the same order.
pub const LANES: usize = 8;

/// The rows that a kernel works on at once.
pub const WIDTH: usize = if cfg!(target_os = "none") { 1 } else { LANES };
#[cfg(not(target_os = "none"))]
pub use fearless_simd::f64x8 as Doubles;

#[cfg(target_os = "none")]
pub use super::scalar::Doubles;

/// `set!(level, out, |a, b| a * b)` stores the expression for each row of the columns `a` and `b`.
/// Written `|out; a, b|`, the expression also reads the old value.
macro_rules! set {
    ($level:expr, $out:expr, |$($column:ident),*| $value:expr) => {
        set!($level, $out, |_old; $($column),*| $value)
    };
    ($level:expr, $out:expr, |$old:ident; $($column:ident),*| $value:expr) => {{
        use fearless_simd::prelude::*;
        let out = <[f64]>::as_chunks_mut::<{ super::columns::WIDTH }>($out).0;
        $(let $column = &<[f64]>::as_chunks::<{ super::columns::WIDTH }>($column).0[..out.len()];)*
        dispatch!($level, simd => for (_at, cell) in out.iter_mut().enumerate() {
            let $old = super::columns::Doubles::load_array_ref(simd, cell);
            $(let $column = super::columns::Doubles::load_array_ref(simd, &$column[_at]);)*
            $value.store_array(cell);
        })
    }};
}

/// `total!(level, |a, b| a * b)` sums the expression over the rows.
#[cfg(not(target_os = "none"))]
macro_rules! total {
    ($level:expr, |$first:ident $(, $column:ident)*| $value:expr) => {{
        use fearless_simd::prelude::*;
        let first = <[f64]>::as_chunks::<{ super::columns::LANES }>($first).0;
        $(let $column = &<[f64]>::as_chunks::<{ super::columns::LANES }>($column).0[..first.len()];)*
        dispatch!($level, simd => {
            let mut sum = fearless_simd::f64x8::splat(simd, 0.0);
            for (_at, cell) in first.iter().enumerate() {
                let $first = fearless_simd::f64x8::load_array_ref(simd, cell);
                $(let $column = fearless_simd::f64x8::load_array_ref(simd, &$column[_at]);)*
                sum += $value;
            }
            sum.reduce_sum()
        })
    }};
}

#[cfg(target_os = "none")]
macro_rules! total {
    ($level:expr, |$first:ident $(, $column:ident)*| $value:expr) => {
        dispatch!($level, simd => super::columns::sum_as_lanes(simd, $first.len(), &|at| {
            let $first = super::columns::Doubles::splat(simd, $first[at]);
            $(let $column = super::columns::Doubles::splat(simd, $column[at]);)*
            $value.value
        }))
    };
}

pub(super) use {set, total};

/// Adds up a term for each row, in the order that vectors do.
#[cfg(target_os = "none")]
pub fn sum_as_lanes<S: Simd>(simd: S, rows: usize, term: &dyn Fn(usize) -> f64) -> f64 {
    let mut sums = [0.0; LANES];
    (0..rows).for_each(|row| sums[row % LANES] += term(row));
    f64x8::load_array_ref(simd, &sums).reduce_sum()
}

/// The work of `passes` simple operations on a column of `rows`.
pub fn work(passes: usize, rows: usize) -> Work {
    (passes * (rows + 32) / 16) as Work
}

/// Equally long columns in lent memory.
#[derive(Debug)]
pub struct Columns<'m> {
    cells: &'m mut [f64],
    rows: usize,
}

impl<'m> Columns<'m> {
    /// Takes `count` columns with unspecified contents.
    pub fn new(count: usize, rows: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { cells: arena.take(count.checked_mul(rows)?)?, rows })
    }

    pub fn count(&self) -> usize {
        self.cells.len() / self.rows
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The first two columns.
    pub fn pair(&mut self) -> (&mut [f64], &mut [f64]) {
        self.cells[..2 * self.rows].split_at_mut(self.rows)
    }

    /// Splits off the column at `index` for writing, and gives access to every other.
    pub fn edit<'a>(&'a mut self, index: usize) -> (&'a mut [f64], impl Fn(usize) -> &'a [f64]) {
        let rows = self.rows;
        let (before, rest) = self.cells.split_at_mut(index * rows);
        let (own, after) = rest.split_at_mut(rows);
        let (before, after) = (&*before, &*after);
        (own, move |other| match other.checked_sub(index + 1) {
            Some(later) => &after[later * rows..][..rows],
            None => &before[other * rows..][..rows],
        })
    }
}

impl core::ops::Index<usize> for Columns<'_> {
    type Output = [f64];

    #[inline]
    fn index(&self, index: usize) -> &[f64] {
        &self.cells[index * self.rows..][..self.rows]
    }
}

impl core::ops::IndexMut<usize> for Columns<'_> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.cells[index * self.rows..][..self.rows]
    }
}

pub fn dot(level: Level, a: &[f64], b: &[f64]) -> f64 {
    total!(level, |a, b| a * b)
}

pub fn multiply(level: Level, out: &mut [f64], a: &[f64], b: &[f64]) {
    set!(level, out, |a, b| a * b);
}

pub fn multiply_by(level: Level, out: &mut [f64], a: &[f64]) {
    set!(level, out, |old; a| old * a);
}

pub fn scale(level: Level, out: &mut [f64], a: &[f64], factor: f64) {
    set!(level, out, |a| a * factor);
}

pub fn add_multiple(level: Level, out: &mut [f64], a: &[f64], factor: f64) {
    set!(level, out, |old; a| old + a * factor);
}

/// Stores `function` of `x`, and says how many simple passes that is worth.
pub fn call(level: Level, out: &mut [f64], x: &[f64], function: Function) -> usize {
    match function {
        Function::Exp => set!(level, out, |x| math::exp(x)),
        Function::Log => set!(level, out, |x| math::log(x)),
        Function::Sin => set!(level, out, |x| math::sin(x)),
        Function::Cos => set!(level, out, |x| math::cos(x)),
        Function::Tanh => set!(level, out, |x| math::tanh(x)),
        Function::Abs => set!(level, out, |x| x.abs()),
        Function::Tan => set!(level, out, |x| math::sin(x) / math::cos(x)),
        Function::Asin | Function::Acos | Function::Atan => {
            match function {
                Function::Asin => set!(level, out, |x| x / ((-x + 1.0) * (x + 1.0)).sqrt()),
                Function::Acos => set!(level, out, |x| ((-x + 1.0) / (x + 1.0)).sqrt()),
                _ => out.copy_from_slice(x),
            }
            let factor = if function == Function::Acos { 2.0 } else { 1.0 };
            set!(level, out, |tangent;| math::atan(tangent) * factor);
        }
    }
    match function {
        Function::Abs => 1,
        Function::Tan | Function::Asin | Function::Acos | Function::Atan => 14,
        _ => 7,
    }
}

/// Stores `x` to the power `exponent`, and says how many simple passes that is worth.
fn power(level: Level, out: &mut [f64], x: &[f64], exponent: Number) -> usize {
    match exponent.times(Number::fixed(2.0)).integer() {
        Some(halves) if halves % 2 == 0 => set!(level, out, |x| math::whole_power(x, halves / 2)),
        Some(halves) => set!(level, out, |x| math::whole_power(x.sqrt(), halves)),
        None => {
            call(level, out, x, Function::Log);
            set!(level, out, |log;| math::exp(log * exponent.value));
            return 14;
        }
    }
    3
}

/// Stores `node` of its operands, and says how many simple passes that is worth. An input's column
/// and a single operand come `last`.
pub fn apply(level: Level, node: Node, out: &mut [f64], first: &[f64], last: &[f64]) -> usize {
    match node {
        Node::Input(_) => out.copy_from_slice(last),
        Node::Constant(number) => out.fill(number.value),
        Node::Scale(factor) => scale(level, out, last, factor.value),
        Node::Add => set!(level, out, |first, last| first + last),
        Node::Multiply => multiply(level, out, first, last),
        Node::Min | Node::Max => {
            // Adding zero times each operand passes on one that is not finite.
            let sign = if node == Node::Min { 1.0 } else { -1.0 };
            set!(level, out, |first, last| (first * sign).simd_lt(last * sign).select(first, last)
                + (first + last) * 0.0);
        }
        Node::Power(exponent) => return power(level, out, last, exponent),
        Node::Call(function) => return call(level, out, last, function),
        Node::Raise => {
            call(level, out, first, Function::Log);
            set!(level, out, |log; last| math::exp(log * last));
            return 14;
        }
    }
    1
}

/// The least and the greatest value, or nothing if any is not finite.
pub fn range(level: Level, column: &[f64]) -> Option<(f64, f64)> {
    if cfg!(target_os = "none") {
        let (low, high) = column.iter().try_fold((f64::MAX, f64::MIN), |(low, high), &value| {
            value.is_finite().then(|| (low.min(value), high.max(value)))
        })?;
        return Some((low + 0.0, high + 0.0));
    }
    dispatch!(level, simd => {
        let first = f64x8::splat(simd, column[0]);
        let (mut low, mut high, mut poison) = (first, first, f64x8::splat(simd, 0.0));
        for cell in column.as_chunks::<LANES>().0 {
            let value = f64x8::load_array_ref(simd, cell);
            (low, high, poison) = (low.min(value), high.max(value), poison + value * 0.0);
        }
        // Levels may differ in the sign of a zero, which adding zero removes.
        (poison.reduce_sum() == 0.0).then_some((low.reduce_min() + 0.0, high.reduce_max() + 0.0))
    })
}

/// The dot products of `column` with four others, which share its loads. The first takes the
/// column's squares if `SQUARE_FIRST`.
#[inline(always)]
pub fn four_dots<S: Simd, const SQUARE_FIRST: bool>(simd: S, column: &[f64], with: [&[f64]; 4]) -> [f64; 4] {
    if cfg!(target_os = "none") {
        let (level, [first, ..]) = (simd.level(), with);
        return core::array::from_fn(|at| match at {
            0 if SQUARE_FIRST => total!(level, |column, first| (column * first) * (column * first)),
            _ => dot(level, column, with[at]),
        });
    }
    let column = column.as_chunks::<LANES>().0;
    let chunks = |other: usize| &with[other].as_chunks::<LANES>().0[..column.len()];
    let (a, b, c, d) = (chunks(0), chunks(1), chunks(2), chunks(3));
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (at, cell) in column.iter().enumerate() {
        let value = f64x8::load_array_ref(simd, cell);
        let first = value * f64x8::load_array_ref(simd, &a[at]);
        sums[0] += if SQUARE_FIRST { first * first } else { first };
        sums[1] += value * f64x8::load_array_ref(simd, &b[at]);
        sums[2] += value * f64x8::load_array_ref(simd, &c[at]);
        sums[3] += value * f64x8::load_array_ref(simd, &d[at]);
    }
    [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum(), sums[3].reduce_sum()]
}
