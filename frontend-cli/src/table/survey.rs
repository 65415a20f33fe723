//! What each column holds, and how the table writes its numbers.

use exempla_infer::Digits;
use exempla_infer::written::{is_missing, yes_or_no};

use super::cell::{decimal, has_thousands, is_time, is_value, quantity, ungrouped};
use super::summary::Label;
use super::{Decimal, Row};

/// How many filled cells of a column decide whether it holds quantities or times.
const DECIDING_CELLS: usize = 200;

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Text,
    YesOrNo,
    Times,
    /// At least one value, or mostly digits: such a column is never skipped as text.
    Values,
    /// Numbers with a unit, the first of which is given.
    Quantities(String),
}

/// What has been seen of one column.
#[derive(Clone, Default)]
pub struct Column {
    has_value: bool,
    has_yes_or_no: bool,
    filled: usize,
    missing: usize,
    quantities: usize,
    unit: String,
    times: usize,
    /// Cells that are meant as numbers, though they cannot be read.
    figures: usize,
    has_hundreds: bool,
    first: Option<i64>,
    skips: bool,
}

impl Column {
    pub fn content(&self) -> Content {
        let is_most = |count: usize| 2 * count > self.filled - self.missing;
        match self.filled {
            0 => Content::Nothing,
            _ if is_most(self.quantities) => Content::Quantities(self.unit.clone()),
            _ if is_most(self.times) => Content::Times,
            _ if self.has_value || is_most(self.figures + self.quantities) => Content::Values,
            _ if self.has_yes_or_no => Content::YesOrNo,
            _ => Content::Text,
        }
    }

    /// The first cell, if each is one more than the last.
    pub fn counts_from(&self) -> Option<i64> {
        self.first.filter(|_| !self.skips)
    }

    /// Whether no further cell can change what is known.
    fn is_settled(&self) -> bool {
        self.skips && self.has_value && self.filled == DECIDING_CELLS
    }

    fn add(&mut self, cell: &str, row: usize, digits: Digits) {
        if !self.skips {
            let number = cell.strip_suffix(".0").unwrap_or(cell).parse::<i32>().ok().map(i64::from);
            self.first = self.first.or(number);
            self.skips = number.is_none() || number != self.first.map(|first| first + row as i64);
        }
        let is_counted = self.filled < DECIDING_CELLS;
        if cell.is_empty() || (self.has_value && !is_counted) {
            return;
        }
        self.filled += usize::from(is_counted);
        if is_value(cell) || digits.spell(cell) {
            self.has_value = true;
            self.has_hundreds |=
                cell.parse::<i16>().is_ok_and(|number| (100..1000).contains(&number.unsigned_abs()));
        } else if yes_or_no(cell).is_some() {
            self.has_yes_or_no = true;
        } else if !is_counted {
        } else if is_missing(cell) {
            self.missing += 1;
        } else if is_time(cell) {
            self.times += 1;
        } else if let Some((number, unit)) = quantity(cell) {
            self.quantities += 1;
            self.has_hundreds |= number.len() == 3 && number.parse::<u16>().is_ok();
            if self.unit.is_empty() {
                self.unit = unit.into();
            }
        } else if is_figure(cell) {
            self.figures += 1;
        }
    }
}

/// What has been seen of a table's rows.
#[derive(Default)]
pub struct Survey {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Whether any row is labelled like a summary.
    pub has_label: bool,
    shows_point: bool,
    shows_comma: bool,
    has_semicolons: bool,
}

impl Survey {
    pub fn new(width: usize, separator: u8) -> Self {
        Self { columns: vec![Column::default(); width], has_semicolons: separator == b';', ..Self::default() }
    }

    pub fn add(&mut self, row: &Row<'_>, digits: Digits) {
        for (at, column) in self.columns.iter_mut().enumerate() {
            if !column.is_settled() {
                column.add(row.cell(at), self.rows, digits);
            }
        }
        let shows = |mark: u8, is_expected| {
            row.record.contains(mark) && row.cells().any(|cell| shows_decimal(cell, mark.into(), is_expected))
        };
        self.shows_point = self.shows_point || shows(b'.', false);
        self.shows_comma = self.shows_comma || shows(b',', self.has_semicolons);
        self.has_label = self.has_label || (!row.record.is_plain() && Label::of(row).is_some());
        self.rows += 1;
    }

    /// Whether every cell reads the same under both surveys.
    pub fn reads_like(&self, other: &Self) -> bool {
        let reading = |survey: &Self, at: usize| (survey.columns[at].content(), survey.doubts_points(at));
        self.decimal() == other.decimal()
            && (0..self.columns.len()).all(|at| reading(self, at) == reading(other, at))
    }

    /// The decimal mark that the cells show.
    pub fn decimal(&self) -> Decimal {
        if self.shows_comma { Decimal::Comma } else { Decimal::Point }
    }

    /// Whether `1.200` in this column may be a thousand and more: no cell shows a decimal point, and the file
    /// has the semicolons of a country that groups with points, or the column has such numbers as 800.
    pub fn doubts_points(&self, column: usize) -> bool {
        !self.shows_point && (self.has_semicolons || self.columns[column].has_hundreds)
    }
}

/// Whether a cell has `mark` as its decimal mark. One such as `1,234` counts only if that `is_expected`.
fn shows_decimal(cell: &str, mark: char, is_expected: bool) -> bool {
    if !cell.bytes().any(|byte| byte == mark as u8) {
        return false;
    }
    let number = quantity(cell).map_or(cell, |(number, _)| number);
    decimal(number).is_some()
        && ungrouped(number).contains(mark)
        && (is_expected || !has_thousands(number, mark))
}

/// Whether a cell is more number than text: `(4.5)`, `<3`, `2.1D+00` or `4k7`, but not `#4` or `12 High Street`.
fn is_figure(cell: &str) -> bool {
    let has_letter = cell.contains(char::is_alphabetic);
    let after_digits = cell
        .trim_start_matches('-')
        .strip_prefix(char::is_numeric)
        .map(|rest| rest.trim_start_matches(char::is_numeric));
    let fraction = after_digits.and_then(|rest| rest.strip_prefix(['.', ',', 'R', 'k', 'K', 'M']));
    fraction.is_some_and(|fraction| fraction.starts_with(char::is_numeric))
        || (cell.contains(char::is_numeric) && !has_letter && !cell.starts_with('#'))
}
