//! Finds the rows that are cheaper to name than to fit.
//!
//! Each formula has its own outliers: the rows that it misses by more than its cutoff. So a row that an
//! early formula left out comes back as soon as a better one explains it.

use serde::{Deserialize, Serialize};

use super::columns;
use super::fitter::Fitter;
use super::judge::Candidate;
use super::sample::{Noise, Sample, Weighted};
use super::score;
use super::table::Table;
use super::tree::Formula;

/// At most one row in this many is an outlier.
const ROWS_PER_OUTLIER: usize = 4;
/// The rows that are kept outnumber the fitted numbers, and those of a line, by at least this many.
const LEAST_SPARE_ROWS: usize = 2;
/// An outlier is off by at least this many standard deviations of the rest.
const LEAST_DEVIATIONS: f64 = 5.0;
/// The nearest is this many times as far off as any other row, or else most are off by this many deviations.
const LEAST_GAP: f64 = 2.0;
const GROSS_DEVIATIONS: f64 = 20.0;
/// A row outside the sample is one if it is off by this many, as one Gaussian row in 500 million is.
const UNSEEN_DEVIATIONS: f64 = 6.0;
/// Every outlier is also off by this share of the targets' spread, and by this many units of their last digit.
const LEAST_SHARE: f64 = 2e-3;
const LEAST_DIGITS: f64 = 1.5;
/// What having outliers costs, and what each costs beyond its place and its size.
const ANY_OUTLIER_BITS: f32 = 2.0;
const OUTLIER_BITS: f32 = 2.0;
/// Each cutoff that is tried is this share of the largest error that the one before kept.
const CUTOFF_STEP: f64 = 0.7;
/// The most fits of one formula in search of its outliers.
const ROUNDS: usize = 5;
/// While errors are above this share of the spread, outliers may be hiding each other.
const POOR_FIT: f64 = 0.1;
/// This many of those fits are then on the rows that the one before came nearest to.
const TRIMMED_ROUNDS: usize = 2;

/// Tells which rows of a table a fit left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlierTest {
    noise: Noise,
    /// An outlier's error is more than this many times its sigma, its target or 1,
    cutoff: f64,
    /// and more than this.
    least: f64,
}

impl OutlierTest {
    /// The test that no row fails.
    pub const NONE: Self = Self { noise: Noise::Even, cutoff: f64::INFINITY, least: f64::INFINITY };

    pub(super) fn of(sample: &Sample, candidate: &Candidate) -> Self {
        let noise = candidate.noise();
        let cutoff = f64::from(candidate.cutoff) * sample.spread / sample.typical[noise as usize];
        Self { noise, cutoff, least: sample.least_miss() }
    }

    /// Whether a formula that has this `value` at a row of `table` leaves that row out.
    pub fn rejects(&self, table: &Table, row: usize, value: f64) -> bool {
        let target = table.row(row).1;
        let scatter = match self.noise {
            Noise::Even => table.sigmas().map_or(1.0, |sigmas| sigmas[row]),
            Noise::Proportional => target.abs(),
        };
        let miss = (value - target).abs();
        miss > self.least && miss > self.cutoff * scatter
    }
}

impl Sample<'_> {
    /// This sample, from which formulas may or may not leave rows out.
    pub fn with_outliers(mut self, are_allowed: bool) -> Self {
        self.most_outliers = if are_allowed { self.rows / ROWS_PER_OUTLIER } else { 0 };
        self
    }

    fn least_miss(&self) -> f64 {
        (LEAST_SHARE * self.spread).max(LEAST_DIGITS * self.last_digit)
    }

    /// For each row, the weighted error of `values`, and the same but zero if it is too small for an outlier.
    fn misses(&self, noise: Noise, values: &[f64]) -> impl Iterator<Item = (f64, f64)> {
        let least = self.least_miss();
        let rows = values[..self.rows].iter().zip(self.target).zip(self.all_weights(noise));
        rows.map(move |((value, target), weight)| {
            let miss = (value - target).abs();
            (miss * weight, if miss > least { miss * weight } else { 0.0 })
        })
    }
}

/// A division of the rows into outliers and the rest.
pub struct Split<'a> {
    /// The count, squares and bounds of the rest. Its weights are not theirs.
    pub kept: Weighted<'a>,
    /// Their sum of squared errors.
    pub squares: f64,
    /// A weighted error that lies between theirs and the outliers'.
    pub cutoff: f64,
    /// What naming and describing the outliers takes.
    pub bits: f32,
}

impl<'a> Split<'a> {
    /// The split that describes the errors of `values` in the fewest bits.
    pub fn best(sample: &Weighted<'a>, values: &[f64], fitted: usize) -> Self {
        let loss = |split: &Self| score::loss(&split.kept, split.squares, fitted) + split.bits;
        let deviation = |split: &Self| libm::sqrt(score::variance(&split.kept, split.squares, fitted));
        let all = sample.sample.rows;
        let least_rows = (all - sample.most_outliers).max(fitted.max(2) + LEAST_SPARE_ROWS);
        let (mut best, mut largest) = Self::at(sample, values, f64::INFINITY);
        if least_rows >= all {
            return best;
        }
        best.cutoff = (UNSEEN_DEVIATIONS * deviation(&best)).max(largest / CUTOFF_STEP);
        while largest > 0.0 && largest.is_finite() {
            let mut split;
            (split, largest) = Self::at(sample, values, CUTOFF_STEP * largest);
            if split.kept.rows < least_rows {
                break;
            }
            // So far the cutoff is the error of the nearest outlier.
            let deviation = deviation(&split);
            if split.cutoff > LEAST_DEVIATIONS * deviation
                && split.stands_out(sample, values, largest, deviation)
            {
                split.bits = Self::outlier_bits(sample, values, split.cutoff, all - split.kept.rows);
                split.cutoff = (UNSEEN_DEVIATIONS * deviation)
                    .max(largest / CUTOFF_STEP)
                    .min(f64::midpoint(largest, split.cutoff));
                if loss(&split) < loss(&best) {
                    best = split;
                }
            }
        }
        best
    }

    /// Leaves out the rows beyond `cutoff`. Also gives the largest error of a row that could go next.
    fn at(sample: &Weighted<'a>, values: &[f64], cutoff: f64) -> (Self, f64) {
        let kept = Weighted { rows: 0, squares: 0.0, bounds: (f64::MAX, f64::MIN), ..*sample };
        let (mut split, mut largest) =
            (Self { kept, squares: 0.0, cutoff: f64::INFINITY, bits: 0.0 }, 0.0f64);
        let rows = sample.target.iter().zip(sample.all_weights(sample.noise));
        for ((error, miss), (&target, &weight)) in sample.misses(sample.noise, values).zip(rows) {
            if miss > cutoff {
                split.cutoff = split.cutoff.min(miss);
            } else {
                split.kept.count(target, weight);
                split.squares += error * error;
                largest = largest.max(miss);
            }
        }
        (split, largest)
    }

    /// The errors of a formula that is merely wrong trail off. Bad readings lie apart from the `largest` of the
    /// rest, or most of them are gross.
    fn stands_out(&self, sample: &Weighted, values: &[f64], largest: f64, deviation: f64) -> bool {
        let gross = || {
            sample
                .misses(sample.noise, values)
                .filter(|&(_, miss)| miss > GROSS_DEVIATIONS * deviation)
                .count()
        };
        self.cutoff > LEAST_GAP * largest || 2 * gross() > sample.sample.rows - self.kept.rows
    }

    /// Each outlier takes its place among the rows, and a value anywhere in the targets' spread or beyond.
    fn outlier_bits(sample: &Weighted, values: &[f64], nearest: f64, count: usize) -> f32 {
        let misses = sample.misses(sample.noise, values).filter(|&(_, miss)| miss >= nearest);
        let sizes: f64 = misses.map(|(_, miss)| libm::log2((miss / sample.spread).max(1.0))).sum();
        let place = libm::log2f(sample.sample.rows as f32 / count as f32);
        ANY_OUTLIER_BITS + count as f32 * (place + OUTLIER_BITS) + sizes as f32
    }
}

impl Fitter<'_> {
    /// Fills `weights` for `noise`, without the outliers of `guide`.
    pub fn weigh<'a>(
        &mut self,
        sample: &'a Sample,
        noise: Noise,
        guide: Option<&Candidate>,
        weights: &'a mut [f64],
    ) -> Weighted<'a> {
        self.work += columns::work(20, sample.padded());
        weights.copy_from_slice(sample.all_weights(noise));
        if let Some(guide) = guide.filter(|guide| guide.outliers > 0 && self.tape.holds(&guide.formula)) {
            let cutoff = f64::from(guide.cutoff) * sample.spread;
            let values = self.tape.evaluate(&guide.formula, &sample.inputs);
            let are_out = || sample.misses(guide.noise(), values).map(|(_, miss)| miss > cutoff);
            // A guide from another sample may miss any number of rows.
            if are_out().filter(|&is_out| is_out).count() <= 2 * sample.most_outliers {
                weights
                    .iter_mut()
                    .zip(are_out())
                    .filter(|(_, is_out)| *is_out)
                    .for_each(|(weight, _)| *weight = 0.0);
            }
        }
        sample.weighted(noise, weights)
    }

    /// The row without which the last fit would gain most, if that is more than noise would give.
    pub fn suspect(&mut self, sample: &Weighted, squares: f64) -> Option<usize> {
        let spare = sample.rows.saturating_sub(self.basis.len());
        (spare > LEAST_SPARE_ROWS && sample.sample.rows - sample.rows < sample.most_outliers).then_some(())?;
        self.work += columns::work(8 * (2 + self.basis.len()), sample.padded());
        let gain = |row: usize| {
            self.basis.residual[row] * self.basis.residual[row] / (1.0 - self.basis.leverage(row)).max(1e-9)
        };
        let (row, gain) = sample.kept().map(|row| (row, gain(row))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let bits = 0.5 * spare as f64 * libm::log2(squares / (squares - gain).max(sample.floor()));
        (bits > libm::log2(sample.rows as f64)).then_some(row)
    }

    /// Fits a prepared formula again and again from `start`, each time without the rows that seem to have
    /// pulled at it, and gives the best of those fits.
    pub async fn screen(
        &mut self,
        sample: &Sample<'_>,
        start: &Formula,
        noise: Noise,
        guide: Option<&Candidate>,
        weights: &mut [f64],
    ) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        self.weigh(sample, noise, guide, weights);
        let mut trims = 0;
        for _ in 0..ROUNDS {
            let (weighted, mut formula) = (sample.weighted(noise, weights), *start);
            let Some(squares) = self.fit(&weighted, &mut formula, 10).await else { break };
            let (suspect, left_out) = (self.suspect(&weighted, squares), sample.rows - weighted.rows);
            let known =
                guide.map_or(f64::INFINITY, |guide| f64::from(guide.error * guide.error) * weighted.squares);
            let is_poor = squares.min(known)
                > weighted.rows as f64 * (POOR_FIT * sample.spread) * (POOR_FIT * sample.spread);
            self.pause().await;
            if let Some(found) = self.judge(&weighted, &formula)
                && best.as_ref().is_none_or(|best| found.score() < best.score())
            {
                best = Some(found);
                if usize::from(found.outliers) != left_out {
                    self.weigh(sample, noise, best.as_ref(), weights);
                    continue;
                }
            }
            if let Some(row) = suspect {
                weights[row] = 0.0;
            } else if is_poor && trims < TRIMMED_ROUNDS && sample.most_outliers > 1 {
                trims += 1;
                self.trim_weights(sample, &formula, noise, weights);
            } else {
                break;
            }
        }
        best
    }

    /// Leaves out as many of the rows furthest from `formula` as may be outliers, as least trimmed squares does.
    fn trim_weights(&mut self, sample: &Sample, formula: &Formula, noise: Noise, weights: &mut [f64]) {
        self.work += columns::work(100, sample.padded());
        let values = self.tape.evaluate(formula, &sample.inputs);
        let errors = || sample.misses(noise, values).map(|(error, _)| error);
        weights.iter_mut().zip(errors()).for_each(|(cell, error)| *cell = error);
        let cutoff =
            super::sample::nth_least(&mut weights[..sample.rows], sample.rows - sample.most_outliers - 1);
        for ((cell, error), &weight) in weights.iter_mut().zip(errors()).zip(sample.all_weights(noise)) {
            *cell = if error > cutoff { 0.0 } else { weight };
        }
    }
}
