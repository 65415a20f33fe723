//! The sample of a table's rows that a search works on, and the weights of one fit to it.

use serde::{Deserialize, Serialize};

use core::ops::Deref;

use fearless_simd::Level;

use super::columns::{self, Columns, LANES};
use super::random::Random;
use super::table::Table;
use crate::arena::Arena;

/// Errors below this share of the target are rounding, and count as none.
const ROUNDING: f64 = 1e-13;
/// Digits beyond this share of the target are often artefacts of its computation, and count for less.
const FINE: f64 = 1e-8;
/// The standard deviation of Gaussian values over their median deviation.
const DEVIATIONS_PER_MEDIAN: f64 = 1.48;
/// The range of evenly spread values over their [`Sample::spread`].
const SPREADS_PER_RANGE: f64 = 2.7;
/// No weight is further than this factor from the typical one, so that weighted squares stay finite.
const MOST_WEIGHT: f64 = 1e30;

/// How the scatter of the target depends on its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Noise {
    /// It does not, though the table may give each row its own.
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
    /// Whether [`Noise::Proportional`] may be tried.
    pub allows_proportional: bool,
    /// The standard deviation of the targets, by a median that wild ones do not move. It is above zero.
    pub spread: f64,
    /// The place of the targets' last digit, or zero if they have all of a double's.
    pub last_digit: f64,
    /// The variance that writing the table to so few digits would give the targets, by its finest column.
    pub resolution: f64,
    /// The most rows that a formula may leave out.
    pub most_outliers: usize,
    /// The size of an input in a formula.
    pub input_bits: f32,
    /// A column for each [`Noise`], with a geometric mean of one, which makes their errors comparable.
    weights: Columns<'m>,
    /// The scatter of a row whose weight is one, for each [`Noise`]: a sigma, a target or 1.
    pub typical: [f64; 2],
}

impl<'m> Sample<'m> {
    pub fn bytes_for(inputs: usize, rows: usize) -> usize {
        (2 * inputs + 3) * rows.next_multiple_of(LANES) * size_of::<f64>()
    }

    /// Takes `rows` rows of `table`: all, or the extremes of each input and an even spread of others.
    pub fn new(table: &Table, rows: usize, level: Level, seed: u64, arena: &mut Arena<'m>) -> Option<Self> {
        let (padded, mut random) = (rows.next_multiple_of(LANES), Random::new(seed));
        let (mut inputs, target) = (Columns::new(table.inputs(), padded, arena)?, arena.take(padded)?);
        let mut weights = Columns::new(2, padded, arena)?;
        let pinned = if rows < table.rows() { (2 * table.inputs()).min(rows / 4) } else { 0 };
        let stretch = |index: usize| (index as u64 * table.rows() as u64 / (rows - pinned) as u64) as usize;
        let mut chosen = (0..table.inputs()).flat_map(|input| table.extremes(input)).take(pinned).chain(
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
            weights[0][at] = table.sigmas().map_or(1.0, |sigmas| sigmas[row]);
        }
        let (low, high) = columns::range(level, target)?;
        let spread = spread(&target[..rows], &mut weights[1][..rows]);
        let mut sample = Self {
            level,
            rows,
            inputs,
            probes: Columns::new(table.inputs(), padded, arena)?,
            allows_proportional: table.sigmas().is_none() && (low > 0.0 || high < 0.0),
            spread,
            last_digit: last_digit(&target[..rows]),
            resolution: 0.0,
            most_outliers: 0,
            target,
            input_bits: super::cost::input_bits(table.inputs()),
            weights,
            typical: [1.0; 2],
        };
        sample.weigh();
        sample.find_resolution()?;
        sample.place_probes(&mut random)?;
        Some(sample)
    }

    /// Turns the scatter of each row into its weight.
    fn weigh(&mut self) {
        let (even, proportional) = self.weights.pair();
        proportional.copy_from_slice(if self.allows_proportional { self.target } else { even });
        for (column, typical) in [even, proportional].into_iter().zip(&mut self.typical) {
            let (real, padding) = column.split_at_mut(self.rows);
            *typical = libm::exp(
                real.iter().map(|scatter| libm::log(scatter.abs())).sum::<f64>() / real.len() as f64,
            );
            real.iter_mut()
                .for_each(|cell| *cell = (*typical / cell.abs()).clamp(1.0 / MOST_WEIGHT, MOST_WEIGHT));
            padding.fill(0.0);
        }
    }

    /// Round targets are often set points, and the digits that were measured are then an input's.
    fn find_resolution(&mut self) -> Option<()> {
        let mut step = self.last_digit;
        for input in (0..self.inputs.count()).map(|input| &self.inputs[input]) {
            let (low, high) = columns::range(self.level, input)?;
            if step > 0.0 && low < high {
                step = step.min(last_digit(input) / (high - low) * SPREADS_PER_RANGE * self.spread);
            }
        }
        self.resolution = step * step / 12.0;
        Some(())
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

    /// The weights with no row left out.
    pub fn all_weights(&self, noise: Noise) -> &[f64] {
        &self.weights[noise as usize]
    }

    /// The sample under `weights`: those of `noise`, with zero for each row that is left out.
    pub fn weighted<'a>(&'a self, noise: Noise, weights: &'a [f64]) -> Weighted<'a> {
        let mut weighted =
            Weighted { sample: self, noise, weights, rows: 0, squares: 0.0, bounds: (f64::MAX, f64::MIN) };
        let rows = self.target.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        rows.for_each(|(&target, &weight)| weighted.count(target, weight));
        weighted
    }
}

/// A sample as one fit sees it.
#[derive(Clone, Copy, Debug)]
pub struct Weighted<'a> {
    pub sample: &'a Sample<'a>,
    pub noise: Noise,
    pub weights: &'a [f64],
    /// The number of rows that weigh anything.
    pub rows: usize,
    /// The weighted sum of their targets' squares.
    pub squares: f64,
    /// The least and the greatest of their targets.
    pub bounds: (f64, f64),
}

impl<'a> Deref for Weighted<'a> {
    type Target = Sample<'a>;

    fn deref(&self) -> &Sample<'a> {
        self.sample
    }
}

impl Weighted<'_> {
    /// Adds a row to the count, the squares and the bounds.
    pub fn count(&mut self, target: f64, weight: f64) {
        self.rows += 1;
        self.squares += (weight * target) * (weight * target);
        self.bounds = (self.bounds.0.min(target), self.bounds.1.max(target));
    }

    /// The rows that weigh anything.
    pub fn kept(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.sample.rows).filter(|&row| self.weights[row] > 0.0)
    }

    /// The sum of squared errors that rounding alone may leave.
    pub fn floor(&self) -> f64 {
        (self.squares * ROUNDING * ROUNDING).max(1e-300)
    }

    /// A sum of squared errors, with the finest digits discounted.
    pub fn discounted(&self, squares: f64) -> f64 {
        let fine = self.floor() * (FINE / ROUNDING) * (FINE / ROUNDING);
        if squares < fine {
            fine * libm::exp(0.2 * libm::log(squares.max(self.floor()) / fine))
        } else {
            squares.max(fine)
        }
    }

    /// The bits of a sum of squared errors, but for a constant. It steers the steps of a job, which
    /// may be bold: a handful of rows count for more than they do when a formula is judged.
    pub fn error_bits(&self, squares: f64) -> f32 {
        let evidence = 0.5 * (self.rows as f64).max(10.0 + 0.5 * self.rows as f64);
        (evidence * (libm::log2(self.discounted(squares)) - libm::log2(self.floor()))) as f32
    }
}

/// The value that has this index once they are sorted. It reorders them.
pub fn nth_least(values: &mut [f64], index: usize) -> f64 {
    if cfg!(target_os = "none") {
        crate::lang::sort::heapsort(values, |a, b| a.total_cmp(b).is_lt());
        return values[index];
    }
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}

/// See [`Sample::spread`].
fn spread(values: &[f64], scratch: &mut [f64]) -> f64 {
    let median = |values: &mut [f64]| nth_least(values, values.len() / 2);
    scratch.copy_from_slice(values);
    let middle = median(scratch);
    scratch.iter_mut().zip(values).for_each(|(distance, value)| *distance = (value - middle).abs());
    let mean = scratch.iter().sum::<f64>() / scratch.len() as f64;
    [DEVIATIONS_PER_MEDIAN * median(scratch), mean, middle.abs()]
        .into_iter()
        .find(|&size| size > 1e-150)
        .unwrap_or(1.0)
}

/// The largest power of ten up to 1 of which all `values` are multiples, or zero if that takes over 12 digits.
fn last_digit(values: &[f64]) -> f64 {
    let mut scale = 1.0;
    for value in values {
        while (value * scale - libm::round(value * scale)).abs() > 1e-14 * (value * scale).abs() {
            scale *= 10.0;
            if value.abs() * scale > 1e12 || scale > 1e100 {
                return 0.0;
            }
        }
    }
    1.0 / scale
}
