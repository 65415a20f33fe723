//! What a fit found, checked on every row.

use std::borrow::Cow;
use std::time::Duration;

use exempla_core::Level;
use exempla_core::formula::{
    Answer, Constant, Domain, Error, Errors, Evaluator, Formula, Noise, OutlierTest, Proof, Table,
};
use exempla_core::resume::Work;

use crate::memory::Memory;
use crate::{Settings, Stop};

/// An error below this share of the largest target is floating-point rounding.
pub(super) const ROUNDING: f64 = 1e-10;

/// A formula, checked on every row but the outliers.
#[derive(Clone, Copy, Debug)]
pub struct Fitted {
    /// The formula, with rounded numbers.
    pub formula: Formula,
    /// Its size in bits.
    pub size: f32,
    /// Its errors on the table without the outliers.
    pub errors: Errors,
    /// The root mean square error to expect on new rows, unless no row was spare to tell.
    pub unseen_rms: Option<f64>,
    /// The inputs that it is valid for, and what is proved there.
    pub domain: Domain,
}

/// The result of a fit.
#[derive(Clone, Debug)]
pub struct FitReport {
    /// From the smallest to the most exact. It is never empty.
    pub formulas: Vec<Fitted>,
    /// The index of the one that describes the table in the fewest bits.
    pub chosen: usize,
    /// Whether the chosen one leaves nothing but floating-point rounding on every row, beyond chance.
    pub is_exact: bool,
    /// Whether the targets vary, and their mean predicts them as well as the chosen formula.
    pub explains_nothing: bool,
    /// The indices of the rows that were left out, in order.
    pub outliers: Vec<usize>,
    /// What tells them from the rest, by the chosen formula's values.
    pub outlier_test: OutlierTest,
    /// A form's constants, in the order of [`Form::constants`](exempla_core::formula::Form::constants). Otherwise empty.
    pub constants: Vec<Constant>,
    /// The kind of noise that the chosen one was fitted for.
    pub noise: Noise,
    /// The number of rows that numbers were fitted on.
    pub sample_rows: usize,
    /// Why the search ended.
    pub stop: Stop,
    /// The work it did.
    pub work: Work,
    /// The time it took.
    pub elapsed: Duration,
}

impl FitReport {
    /// The chosen formula.
    pub fn best(&self) -> &Fitted {
        &self.formulas[self.chosen]
    }

    /// The formula with this index, with what the report says of it.
    pub fn answer(&self, index: usize) -> Answer {
        let Fitted { formula, domain, unseen_rms, .. } = self.formulas[index];
        Answer {
            formula,
            domain,
            outliers: self.outlier_test,
            unseen_rms,
            noise: self.noise,
            is_exact: self.is_exact && index == self.chosen,
            explains_nothing: self.explains_nothing || (formula.is_constant() && index != self.chosen),
        }
    }
}

/// The cells of `table` without the rows `outliers`, which are in order.
pub(super) fn cells_without<'a>(table: &Table<'a>, outliers: &[usize]) -> Cow<'a, [f64]> {
    if outliers.is_empty() {
        return table.cells().into();
    }
    let rows = table.cells().chunks(table.inputs() + 1).enumerate();
    rows.filter(|(index, _)| outliers.binary_search(index).is_err())
        .flat_map(|(_, row)| row)
        .copied()
        .collect()
}

/// Checks answers on every row of a table but the outliers.
pub(super) struct Checker<'a> {
    cells: Cow<'a, [f64]>,
    inputs: usize,
    outliers: Vec<usize>,
    level: Level,
    scratch: Memory,
}

impl<'a> Checker<'a> {
    /// `best` decides which rows are outliers.
    pub(super) fn new(table: &Table<'a>, best: &Answer, settings: &Settings) -> Result<Self, Error> {
        let (mut scratch, mut outliers) = (Memory::new(Evaluator::BYTES)?, Vec::new());
        evaluator(settings.level, &mut scratch).for_each_value(&best.formula, table, |row, value| {
            outliers.extend(best.outliers.rejects(table, row, value).then_some(row));
        });
        if 2 * outliers.len() >= table.rows() {
            outliers.clear();
        }
        Ok(Self {
            cells: cells_without(table, &outliers),
            inputs: table.inputs(),
            outliers,
            level: settings.level,
            scratch,
        })
    }

    /// Nothing if it is not finite on some row, or lacks the proof that it needs.
    pub(super) fn check(&mut self, answer: &Answer, size: f32) -> Option<Fitted> {
        let &Answer { formula, domain, unseen_rms, is_exact, .. } = answer;
        let errors = evaluator(self.level, &mut self.scratch)
            .errors(&formula, &Table::new(&self.cells, self.inputs).ok()?);
        let fitted =
            Fitted { formula, size, errors, unseen_rms: unseen_rms.map(|rms| rms.max(errors.rms)), domain };
        (errors.rms.is_finite() && (is_exact || domain.proof != Proof::None)).then_some(fitted)
    }

    /// A report on `formulas`, of which the `chosen` one is `best`. It says nothing of the search.
    pub(super) fn report(self, best: &Answer, formulas: Vec<Fitted>, chosen: usize) -> FitReport {
        let largest = largest_target(&self.cells, self.inputs);
        FitReport {
            is_exact: best.is_exact
                && self.outliers.is_empty()
                && formulas[chosen].errors.largest <= ROUNDING * largest,
            explains_nothing: best.explains_nothing,
            formulas,
            chosen,
            outlier_test: if self.outliers.is_empty() { OutlierTest::NONE } else { best.outliers },
            outliers: self.outliers,
            constants: Vec::new(),
            noise: best.noise,
            sample_rows: 0,
            stop: Stop::Finished,
            work: 0,
            elapsed: Duration::ZERO,
        }
    }
}

/// `chosen` among those of `others` that make the error fall as the size grows, and its index.
pub(super) fn ranked(chosen: &Fitted, mut others: Vec<Fitted>) -> (Vec<Fitted>, usize) {
    others.retain(|other| {
        other.size != chosen.size && (other.size > chosen.size || other.errors.rms > chosen.errors.rms)
    });
    others.push(*chosen);
    others.sort_by(|a, b| a.size.total_cmp(&b.size));
    others.dedup_by(|larger, smaller| larger.errors.rms >= smaller.errors.rms);
    let index = others.partition_point(|other| other.size < chosen.size);
    // What a larger formula gains on the rows, the table cannot tell from luck.
    for larger in &mut others[index + 1..] {
        larger.unseen_rms = larger.unseen_rms.zip(chosen.unseen_rms).map(|(own, least)| own.max(least));
    }
    (others, index)
}

pub(super) fn evaluator(level: Level, memory: &mut Memory) -> Evaluator<'_> {
    Evaluator::new(level, &mut memory.arena()).expect("the memory it asked for")
}

pub(super) fn largest_target(cells: &[f64], inputs: usize) -> f64 {
    cells.chunks(inputs + 1).map(|row| row[inputs].abs()).fold(0.0, f64::max)
}
