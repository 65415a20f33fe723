//! Rows that sum up the rows above them, such as a total.

use super::Row;
use super::cell::{decimal, is_value, quantity};
use crate::error::{Result, quoted};

/// In bytes. A longer cell is no label.
const LONGEST_LABEL: usize = 32;
/// A spreadsheet adds up more digits than it shows.
const RELATIVE_SLACK: f64 = 1e-3;

#[derive(Clone, Copy)]
enum Statistic {
    Sum,
    Mean,
    Median,
    Deviation,
    Variance,
    StandardError,
    Least,
    Most,
    Count,
}

/// Each statistic's labels in lower case, without spaces: those that name nothing else, and those that may
/// also name a row of data.
const LABELS: [(Statistic, &[&str], &[&str]); 9] = [
    (
        Statistic::Sum,
        &["total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "suma"],
        &["all", "σ"],
    ),
    (Statistic::Mean, &["mean", "average", "avg", "mittelwert", "moyenne"], &[]),
    (Statistic::Median, &["median"], &[]),
    (Statistic::Deviation, &["stddev", "stdev", "standarddeviation"], &["std", "sd", "sigma"]),
    (Statistic::Variance, &["variance"], &["var"]),
    (Statistic::StandardError, &["stderr", "standarderror"], &["se", "sem"]),
    (Statistic::Least, &[], &["min", "minimum"]),
    (Statistic::Most, &[], &["max", "maximum"]),
    (Statistic::Count, &[], &["count"]),
];

/// A row's label, if it names a statistic.
pub struct Label {
    column: usize,
    statistic: Statistic,
    /// Whether it cannot well name a row of data.
    is_certain: bool,
}

impl Label {
    pub fn of(row: &Row<'_>) -> Option<Self> {
        let column = (0..row.table.width()).find(|&at| row.cell(at).starts_with(char::is_alphabetic))?;
        let text = row.cell(column);
        // Most labels are of data, and such as `s12` need no closer look.
        if text.len() > LONGEST_LABEL || text.ends_with(|c: char| c.is_ascii_digit()) && !text.contains(' ') {
            return None;
        }
        // After numbers it may be a remark on a row of data.
        let is_first = row.cells().take(column).all(str::is_empty);
        let lowercase = text.to_lowercase();
        let words = || lowercase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let whole: String = words().collect();
        let first = words().next()?;
        LABELS.iter().find_map(|&(statistic, certain, possible)| {
            let is_named = certain.contains(&whole.as_str());
            let is_possible = is_first && (certain.contains(&first) || possible.contains(&first));
            (is_named || is_possible).then_some(Self { column, statistic, is_certain: is_named && is_first })
        })
    }
}

/// Checks labelled rows against all the data above them, and against that since the last summary.
pub struct Summaries {
    all: Vec<Moments>,
    block: Vec<Moments>,
    follows_summary: bool,
}

impl Summaries {
    pub fn new(width: usize) -> Self {
        let none = vec![Moments::default(); width];
        Self { all: none.clone(), block: none, follows_summary: false }
    }

    /// The label of the next row, if it is a summary.
    pub fn label<'r>(&mut self, row: &'r Row<'_>) -> Result<Option<&'r str>> {
        if let Some(label) = Label::of(row) {
            let text = row.cell(label.column);
            match label.misfit(row, &self.all).filter(|_| label.misfit(row, &self.block).is_some()) {
                None if label.is_certain || (0..self.all.len()).any(|at| number(row, at).is_some()) => {
                    self.follows_summary = true;
                    return Ok(Some(text));
                }
                Some(column) if label.is_certain => {
                    let cause = format_args!(
                        "the row is labelled {}, but {} is not that of the rows above; \
                         put `# ` before the row to leave it out, or relabel it to keep it",
                        quoted(text),
                        quoted(row.cell(column))
                    );
                    return Err(row.cell_error(column, cause));
                }
                _ => {}
            }
        }
        if std::mem::take(&mut self.follows_summary) {
            self.block.fill(Moments::default());
        }
        for (column, (all, block)) in self.all.iter_mut().zip(&mut self.block).enumerate() {
            if let Some((number, _)) = number(row, column) {
                all.add(number);
                block.add(number);
            }
        }
        Ok(None)
    }
}

impl Label {
    /// The first column whose value is not the statistic of `columns`.
    fn misfit(&self, row: &Row<'_>, columns: &[Moments]) -> Option<usize> {
        let fits = |column: usize| match number(row, column) {
            Some((number, step)) => {
                let moments = &columns[column];
                (self.is_certain || moments.count > 1.0) && moments.gives(self.statistic, number, step)
            }
            None => !is_value(row.cell(column)),
        };
        (0..columns.len()).find(|&column| !fits(column))
    }
}

/// A cell's number, and what one in its last digit is worth.
fn number(row: &Row<'_>, column: usize) -> Option<(f64, f64)> {
    let cell = row.cell(column);
    let text = quantity(cell).map_or(cell, |(number, _)| number);
    let number = row.table.parse(text, column).ok().or_else(|| decimal(text))?;
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let places = digits.rsplit_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len());
    Some((number, 10f64.powf(exponent.parse::<f64>().ok()? - places as f64)))
}

/// Running statistics of a column, by Welford's method.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
    range: Option<(f64, f64)>,
}

impl Moments {
    fn add(&mut self, number: f64) {
        let distance = number - self.mean;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.squares += distance * (number - self.mean);
        let (least, most) = self.range.unwrap_or((number, number));
        self.range = Some((least.min(number), most.max(number)));
    }

    fn gives(&self, statistic: Statistic, number: f64, step: f64) -> bool {
        let Some((least, most)) = self.range else { return false };
        let is_near = |value: f64| (value - number).abs() <= step / 2.0 + RELATIVE_SLACK * value.abs();
        // Of a sample, and of a population.
        let variances = [self.count - 1.0, self.count].map(|count| self.squares / count.max(1.0));
        match statistic {
            Statistic::Sum => is_near(self.mean * self.count),
            Statistic::Mean => is_near(self.mean),
            // A median is never further than a standard deviation from the mean.
            Statistic::Median => (number - self.mean).abs() <= variances[0].sqrt() + step,
            Statistic::Deviation => variances.map(f64::sqrt).into_iter().any(is_near),
            Statistic::Variance => variances.into_iter().any(is_near),
            Statistic::StandardError => is_near((variances[0] / self.count).sqrt()),
            Statistic::Least => number == least,
            Statistic::Most => number == most,
            Statistic::Count => number == self.count,
        }
    }
}
