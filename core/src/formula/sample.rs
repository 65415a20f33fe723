//! A table, and the sample of its rows that a search works on.

use fearless_simd::Level;

use super::Error;
use super::columns::{self, Columns, LANES, total};
use super::random::Random;
use super::tree::MAX_INPUTS;
use crate::arena::Arena;

/// Errors below this share of the target are rounding, and count as none.
const ROUNDING: f64 = 1e-13;
/// Digits beyond this share of the target are often artefacts of its computation, and count for less.
const FINE: f64 = 1e-8;
/// Larger magnitudes would overflow when squared and summed.
pub const LARGEST_VALUE: f64 = 1e100;

/// Rows of finite numbers: the inputs, then the target.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    cells: &'a [f64],
    inputs: usize,
}

impl<'a> Table<'a> {
    /// Checks `cells`, which hold row after row.
    pub fn new(cells: &'a [f64], inputs: usize) -> Result<Self, Error> {
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(Error::Inputs(inputs));
        }
        let width = inputs + 1;
        if !cells.len().is_multiple_of(width) {
            return Err(Error::RaggedRow);
        }
        if cells.len() < 2 * width {
            return Err(Error::TooFewRows);
        }
        match cells.iter().position(|cell| cell.is_nan() || cell.abs() > LARGEST_VALUE) {
            Some(at) => Err(Error::Value { row: at / width + 1, column: at % width + 1 }),
            None => Ok(Self { cells, inputs }),
        }
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells.len() / (self.inputs + 1)
    }

    /// The inputs and the target of one row.
    pub fn row(&self, index: usize) -> (&'a [f64], f64) {
        let row = &self.cells[index * (self.inputs + 1)..];
        (&row[..self.inputs], row[self.inputs])
    }

    /// The rows with the least and the greatest value of `input`.
    fn extremes(&self, input: usize) -> [usize; 2] {
        let value = |row| self.row(row).0[input];
        (1..self.rows()).fold([0, 0], |[low, high], row| {
            [
                if value(row) < value(low) { row } else { low },
                if value(row) > value(high) { row } else { high },
            ]
        })
    }
}

/// How the scatter of the target depends on its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    /// It does not.
    Even,
    /// In proportion. This is tried only for targets of one sign.
    Proportional,
}

/// Rows as columns. The rows that pad a column repeat the first, and weigh nothing.
#[derive(Debug)]
pub struct Sample<'m> {
    pub level: Level,
    /// The number of real rows.
    pub rows: usize,
    pub inputs: Columns<'m>,
    /// Inputs between the rows, where a formula must behave too.
    pub probes: Columns<'m>,
    pub target: &'m [f64],
    /// The least and the greatest target.
    pub bounds: (f64, f64),
    /// The size of an input in a formula.
    pub input_bits: f32,
    /// A column for each [`Noise`], with a geometric mean of one, which makes their errors comparable.
    weights: Columns<'m>,
    /// The target's weighted sum of squares for each [`Noise`].
    squares: [f64; 2],
}

impl<'m> Sample<'m> {
    pub fn bytes_for(inputs: usize, rows: usize) -> usize {
        (2 * inputs + 3) * rows.next_multiple_of(LANES) * size_of::<f64>()
    }

    /// Takes `rows` rows of `table`: all, or the extremes of each input and an even spread of others.
    pub fn new(table: &Table, rows: usize, level: Level, seed: u64, arena: &mut Arena<'m>) -> Option<Self> {
        let (padded, mut random) = (rows.next_multiple_of(LANES), Random::new(seed));
        let (mut inputs, target) = (Columns::new(table.inputs, padded, arena)?, arena.take(padded)?);
        let pinned = if rows < table.rows() { (2 * table.inputs).min(rows / 4) } else { 0 };
        let stretch = |index: usize| (index as u64 * table.rows() as u64 / (rows - pinned) as u64) as usize;
        let mut chosen = (0..table.inputs).flat_map(|input| table.extremes(input)).take(pinned).chain(
            (0..rows - pinned)
                .map(|index| stretch(index) + random.below(stretch(index + 1) - stretch(index))),
        );
        let first = chosen.next()?;
        for (at, row) in
            [first].into_iter().chain(chosen).chain(core::iter::repeat(first)).take(padded).enumerate()
        {
            let (values, result) = table.row(row);
            values.iter().enumerate().for_each(|(input, &value)| inputs[input][at] = value);
            target[at] = result;
        }
        let mut sample = Self {
            level,
            rows,
            inputs,
            probes: Columns::new(table.inputs, padded, arena)?,
            bounds: columns::range(level, target)?,
            target,
            input_bits: super::cost::input_bits(table.inputs),
            weights: Columns::new(2, padded, arena)?,
            squares: [0.0; 2],
        };
        sample.weigh();
        sample.place_probes(&mut random)?;
        Some(sample)
    }

    fn weigh(&mut self) {
        let (target, has_one_sign) = (self.target, self.has_one_sign());
        let mean_log = target[..self.rows].iter().map(|y| libm::log(y.abs())).sum::<f64>() / self.rows as f64;
        let typical = libm::exp(mean_log);
        for (at, y) in target.iter().enumerate() {
            let even = if at < self.rows { 1.0 } else { 0.0 };
            self.weights[Noise::Even as usize][at] = even;
            self.weights[Noise::Proportional as usize][at] =
                if has_one_sign { even * typical / y.abs() } else { even };
        }
        self.squares = [0, 1].map(|noise| {
            let weight = &self.weights[noise];
            total!(self.level, |weight, target| (weight * target) * (weight * target))
        });
    }

    /// One input gets an even grid. Several get points on the lines between rows, since the corners
    /// of their ranges may be impossible.
    fn place_probes(&mut self, random: &mut Random) -> Option<()> {
        let (low, high) = columns::range(self.level, &self.inputs[0])?;
        for at in 0..self.padded() {
            let (from, to, share) = (at % self.rows, random.below(self.rows), random.between(0.0, 1.0));
            for input in 0..self.inputs.count() {
                let column = &self.inputs[input];
                self.probes[input][at] = column[from] + share * (column[to] - column[from]);
            }
            if self.inputs.count() == 1 {
                self.probes[0][at] = low + (high - low) * (at as f64 + 0.5) / self.padded() as f64;
            }
        }
        Some(())
    }

    pub fn padded(&self) -> usize {
        self.target.len()
    }

    pub fn has_one_sign(&self) -> bool {
        self.bounds.0 > 0.0 || self.bounds.1 < 0.0
    }

    pub fn weights(&self, noise: Noise) -> &[f64] {
        &self.weights[noise as usize]
    }

    /// The weighted sum of the target's squares.
    pub fn squares(&self, noise: Noise) -> f64 {
        self.squares[noise as usize]
    }

    /// The sum of squared errors that rounding alone may leave.
    pub fn floor(&self, noise: Noise) -> f64 {
        (self.squares(noise) * ROUNDING * ROUNDING).max(1e-300)
    }

    /// The bits that a sum of squared errors takes to describe, but for a constant.
    pub fn error_bits(&self, squares: f64, noise: Noise) -> f32 {
        // A handful of rows could never pay for a single constant, so they count for more.
        let evidence = 0.5 * (self.rows as f64).max(10.0 + 0.5 * self.rows as f64);
        let bits = |squares: f64| libm::log2(squares.max(self.floor(noise)) / self.floor(Noise::Even));
        let fine = self.floor(noise) * (FINE / ROUNDING) * (FINE / ROUNDING);
        let discounted = if squares < fine { 0.8 * bits(fine) + 0.2 * bits(squares) } else { bits(squares) };
        (evidence * discounted) as f32
    }
}
