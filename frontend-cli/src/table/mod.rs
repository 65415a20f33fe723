//! CSV tables as people and spreadsheets save them.
//!
//! Every line is a row of data, the header, a comment, or a title above the header. What is doubtful is
//! refused, with its line and the option that settles it.

mod cell;
mod choice;
mod layout;
mod records;
mod summary;
mod survey;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use exempla_infer::Digits;

pub use self::cell::{SECONDS_A_DAY, Time, TimeForm, converted, is_value};
use self::cell::{comma_decimal, decimal, has_thousands, plain_decimal, quantity, ungrouped};
pub use self::choice::{Choice, Decimal, Dialect};
use self::layout::Layout;
use self::records::{Record, Records};
use self::summary::Summaries;
pub use self::survey::Content;
use self::survey::Survey;
use crate::error::{Error, Result, quoted};
use crate::input::Input;

/// In bytes. A row is held whole, with a word of memory for each cell.
const LONGEST_LINE: usize = 64 << 20;
/// What a first column that only numbers the rows is headed, in lower case. The last is pandas'.
const INDEX_NAMES: [&str; 4] = ["", "id", "#", "unnamed: 0"];
const RESULT_NAMES: [&str; 7] = ["y", "out", "output", "output1", "result", "target", "expected"];
/// The most columns and rows that are named as skipped.
const NAMED_SKIPS: usize = 10;

/// A table whose layout is known. It has at least one row of data.
pub struct Table<'a> {
    input: &'a Input,
    layout: Layout,
    survey: Survey,
    /// The label of each summary row, by where the row starts.
    summaries: BTreeMap<usize, String>,
    /// Whether the space around a cell of text only aligns it.
    is_aligned: bool,
}

impl<'a> Table<'a> {
    /// Finds the separator, the header and what each column holds, as far as the input's [`Dialect`] leaves
    /// them open.
    pub fn new(input: &'a Input) -> Result<Self> {
        Self::with_digits(input, Digits::Usual)
    }

    pub fn with_digits(input: &'a Input, digits: Digits) -> Result<Self> {
        let mut table = Self::unsurveyed(input, digits)?;
        table.survey(digits)?;
        table.without_summaries(digits)
    }

    /// As [`Self::new`], but reads the rows in the same pass, which is most of the time for a large table.
    ///
    /// `start` sees the table as its first rows show it, and `add` then gets each row. Their result is dropped
    /// if either fails, or if later rows change how a cell is read. The caller then uses [`Self::for_each_row`].
    pub fn reading_ahead<T>(
        input: &'a Input,
        start: impl FnOnce(&Self) -> Result<T>,
        mut add: impl FnMut(&mut T, &Row<'_>) -> Result,
    ) -> Result<(Self, Option<T>)> {
        let digits = Digits::Usual;
        let mut table = Self::unsurveyed(input, digits)?;
        let mut early = table.empty_survey();
        table.layout.sample.iter().for_each(|record| early.add(&Row { table: &table, record }, digits));
        table.survey = early;

        let mut read = start(&table).ok();
        let (mut survey, least_cells) = (table.empty_survey(), table.least_cells());
        table.walk(|row| {
            survey.add(row, digits);
            read.take_if(|read| row.record.len() < least_cells || add(read, row).is_err());
            Ok(())
        })?;
        let early = std::mem::replace(&mut table.survey, survey);
        let table = table.without_summaries(digits)?;
        let read = read.filter(|_| table.summaries.is_empty() && table.survey.reads_like(&early));
        Ok((table, read))
    }

    fn unsurveyed(input: &'a Input, digits: Digits) -> Result<Self> {
        if input.text.len() > LONGEST_LINE
            && let Some(at) = input.text.lines().position(|line| line.len() > LONGEST_LINE)
        {
            return Err(input.error_on(
                at + 1,
                format_args!("this line is longer than the limit of {} MiB", LONGEST_LINE >> 20),
            ));
        }
        let layout = Layout::find(input, digits)?;
        Ok(Self { input, layout, survey: Survey::default(), summaries: BTreeMap::new(), is_aligned: true })
    }

    fn without_summaries(mut self, digits: Digits) -> Result<Self> {
        if self.survey.has_label {
            self.summaries = self.find_summaries()?;
            self.layout.sample.retain(|record| !self.summaries.contains_key(&record.start));
            self.survey(digits)?;
        }
        if self.rows() == 0 {
            return Err(self.input.error("there is no row of numbers"));
        }
        Ok(self)
    }

    fn empty_survey(&self) -> Survey {
        Survey::new(self.width(), self.layout.separator)
    }

    fn survey(&mut self, digits: Digits) -> Result {
        let mut survey = self.empty_survey();
        self.walk(|row| {
            survey.add(row, digits);
            Ok(())
        })?;
        self.survey = survey;
        Ok(())
    }

    fn find_summaries(&self) -> Result<BTreeMap<usize, String>> {
        let mut summaries = Summaries::new(self.width());
        let mut found = BTreeMap::new();
        self.walk(|row| {
            found.extend(summaries.label(row)?.map(|label| (row.offset(), label.to_owned())));
            Ok(())
        })?;
        Ok(found)
    }

    /// The columns' names, if a row gives them.
    pub fn header(&self) -> Option<&[String]> {
        self.layout.header.as_deref()
    }

    /// A column's name; empty if it has none.
    pub fn name(&self, column: usize) -> &str {
        self.header().map_or("", |names| &names[column])
    }

    /// The parts of a name such as `Temp (°C)`.
    pub fn name_and_unit(&self, column: usize) -> (&str, &str) {
        let (name, unit) = self.name(column).split_once(['(', '[', '（']).unwrap_or((self.name(column), ""));
        (name.trim(), unit.trim_end_matches([')', ']', '）']).trim())
    }

    /// What messages call a column: its name in quotes, or else `column 3`.
    pub fn title(&self, column: usize) -> String {
        match self.name(column) {
            "" => format!("column {}", column + 1),
            name => quoted(name),
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.layout.columns.len()
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.survey.rows
    }

    pub fn content(&self, column: usize) -> Content {
        self.survey.columns[column].content()
    }

    /// The first cells of a column.
    pub fn sample(&self, column: usize) -> impl Iterator<Item = &str> {
        self.layout.sample.iter().map(move |record| record.cell(self.layout.columns.start + column))
    }

    /// Whether a column only numbers the rows: it is the first, has no name or one such as `id`, counts up by
    /// one, and leaves two others.
    pub fn is_index(&self, column: usize) -> bool {
        let is_filled = |&other: &usize| match self.content(other) {
            Content::Text => self.layout.holds_text,
            content => content != Content::Nothing,
        };
        column == 0
            && self.header().is_some_and(|names| INDEX_NAMES.contains(&&*names[0].to_lowercase()))
            && (self.counts_rows(0) || (self.rows() > 2 && self.survey.columns[0].counts_from().is_some()))
            && (1..self.width()).filter(is_filled).count() >= 2
    }

    /// Whether a column holds numbers or other values. So does a last one with a name such as `result`,
    /// whatever is in it: to skip that would make the result of another.
    pub fn holds_data(&self, column: usize) -> bool {
        let is_result = || column + 1 == self.width() && self.names_result(column);
        match self.content(column) {
            Content::Text | Content::Times if self.layout.holds_text => true,
            Content::Nothing if self.layout.holds_text => !self.name(column).is_empty(),
            Content::Values | Content::Quantities(_) => !self.is_index(column),
            Content::Text | Content::YesOrNo => is_result(),
            Content::Nothing | Content::Times => false,
        }
    }

    /// Whether a column has a name such as `result`.
    pub fn names_result(&self, column: usize) -> bool {
        is_result_name(self.name_and_unit(column).0)
    }

    /// Whether a column runs 1, 2, 3... or 0, 1, 2...
    pub fn counts_rows(&self, column: usize) -> bool {
        matches!(self.survey.columns[column].counts_from(), Some(0 | 1))
    }

    /// The line that tells the user what was read: how many rows, `roles` for which columns were read as
    /// what, and all that was skipped.
    pub fn reading(&self, roles: impl Display, is_used: impl Fn(usize) -> bool) -> String {
        let columns = (0..self.width()).filter(|&column| !is_used(column)).filter_map(|column| {
            let reason = match self.content(column) {
                Content::Nothing if self.name(column).is_empty() => return None,
                Content::Nothing => " (empty)",
                Content::Text | Content::YesOrNo => " (text)",
                Content::Times => " (times)",
                _ if self.is_index(column) => " (row numbers)",
                _ => "",
            };
            Some(self.title(column) + reason)
        });
        let line = |offset, what: &str| format!("line {} ({what})", self.input.line_at(offset));
        let units = self.layout.units.map(|offset| line(offset, "units"));
        let summaries = self.summaries.iter().map(|(&offset, label)| line(offset, &quoted(label)));
        let mut skipped: Vec<_> =
            units.into_iter().chain(columns).chain(summaries).take(NAMED_SKIPS + 1).collect();
        if let Some(last) = skipped.get_mut(NAMED_SKIPS) {
            *last = "and more".into();
        }
        let reading = self.input.reading(self.rows(), "row", roles);
        if skipped.is_empty() { reading } else { format!("{reading}; skipped {}", skipped.join(", ")) }
    }

    /// Visits each row of data, in order.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row<'_>) -> Result) -> Result {
        let least_cells = self.least_cells();
        self.walk(|row| match row.record.len() {
            cells if cells < least_cells => {
                Err(row.error(format_args!("this row has only {cells} of {} cells", self.width())))
            }
            _ => visit(row),
        })
    }

    /// Spaces cannot mark a blank cell, so a shorter row may have its later cells in the wrong columns.
    fn least_cells(&self) -> usize {
        let is_filled = |&column: &usize| !matches!(self.content(column), Content::Nothing | Content::Text);
        let last = (0..self.width()).rfind(is_filled).filter(|_| self.layout.separator == b' ');
        last.map_or(0, |last| last + 1)
    }

    /// A line that adds a row with these cells, and with the next number if a column numbers the rows.
    pub fn next_row(&self, filled: impl Iterator<Item = (usize, String)>) -> String {
        let Layout { separator, columns, .. } = &self.layout;
        let blank = if *separator == b' ' { "-" } else { "" };
        let mut cells = vec![blank.to_owned(); columns.end];
        let first = self.survey.columns[0].counts_from().filter(|_| self.is_index(0));
        let index = first.map(|first| (0, (first + self.rows() as i64).to_string()));
        for (column, cell) in index.into_iter().chain(filled) {
            cells[columns.start + column] = cell;
        }
        cells.join(&char::from(*separator).to_string())
    }

    fn walk(&self, mut visit: impl FnMut(&Row<'_>) -> Result) -> Result {
        let Layout { separator, columns, sample, .. } = &self.layout;
        let Some(first) = sample.first() else { return Ok(()) };
        let mut records = Records::new(&self.input.text, first.start, *separator)
            .holding_text(self.layout.holds_text)
            .like(first);
        let mut record = Record::default();
        while records.read(&mut record) {
            if record.has_open_quote {
                return Err(layout::open_quote(self.input, &record));
            }
            let row = Row { table: self, record: &record };
            // Files that were joined repeat their header.
            let is_header =
                |names: &[String]| names.iter().enumerate().all(|(at, name)| name == row.cell(at));
            if self.header().is_some_and(is_header) || self.summaries.contains_key(&record.start) {
                continue;
            }
            if (0..columns.start).chain(columns.end..record.len()).any(|at| !record.cell(at).is_empty()) {
                return Err(row.error(format_args!(
                    "this row has a cell outside the table's {} columns; put a cell that holds the separator \
                     in quotes, or give --separator or --header",
                    self.width()
                )));
            }
            visit(&row)?;
        }
        Ok(())
    }

    #[inline]
    fn decimal_mark(&self) -> Decimal {
        self.input.dialect.decimal.unwrap_or(self.survey.decimal())
    }

    /// Whether a point in this column can only be a decimal point.
    #[inline]
    fn is_point_clear(&self, column: usize) -> bool {
        self.decimal_mark() == Decimal::Point && !self.survey.doubts_points(column)
    }

    /// The number that `text` spells in a column, or why it is none.
    #[inline(never)]
    fn parse(&self, text: &str, column: usize) -> Result<f64, &'static str> {
        let plain = match self.decimal_mark() {
            Decimal::Point if self.survey.doubts_points(column) && text.contains('.') => None,
            Decimal::Point => plain_decimal(text),
            Decimal::Comma => comma_decimal(text),
        };
        plain.map_or_else(|| self.parse_marked(text, column, self.decimal_mark()), Ok)
    }

    /// The same where a point or a comma may mean either of two things.
    fn parse_marked(&self, text: &str, column: usize, mark: Decimal) -> Result<f64, &'static str> {
        let given = self.input.dialect.decimal;
        let other = if mark == Decimal::Comma { '.' } else { ',' };
        let number = decimal(text).ok_or("is not a number")?;
        if text.contains(other) && ungrouped(text).contains(other) {
            return match (given, has_thousands(text, other), mark) {
                (Some(_), true, _) => decimal(&text.replace(other, "")).ok_or("is not a number"),
                (Some(_), false, _) => Err("has another decimal mark than --decimal gives"),
                (None, true, Decimal::Point) => Err(
                    "is ambiguous: give --decimal point if the comma separates thousands, or --decimal comma",
                ),
                (None, true, Decimal::Comma) => Err(
                    "has a point, but other cells have a decimal comma: give --decimal comma if it separates thousands",
                ),
                (None, false, _) => Err("has a point, but other cells have a decimal comma"),
            };
        }
        if given.is_none() && self.survey.doubts_points(column) && has_thousands(&ungrouped(text), '.') {
            return Err(
                "is ambiguous: give --decimal comma if the point separates thousands, or --decimal point",
            );
        }
        Ok(number)
    }
}

fn is_result_name(name: &str) -> bool {
    RESULT_NAMES.contains(&&*name.to_lowercase())
}

/// One row of data.
pub struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a Record,
}

impl Row<'_> {
    /// A cell without the space around it; empty if the row is too short.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.record.cell(self.table.layout.columns.start + column)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.cells().skip(self.table.layout.columns.start)
    }

    /// A cell as a finite number. Anything else is an error that names the cell.
    #[inline(always)]
    pub fn number(&self, column: usize) -> Result<f64> {
        match self.record.numbers.get(self.table.layout.columns.start + column) {
            Some(&number) if self.table.is_point_clear(column) => Ok(number),
            _ => self.table.parse(self.cell(column), column).map_err(|cause| self.refusal(column, cause)),
        }
    }

    /// A cell, but as plain digits if it is a number with the marks that `--decimal` explains.
    pub fn plain(&self, column: usize) -> Cow<'_, str> {
        let cell = self.cell(column);
        let is_explained = self.table.input.dialect.decimal.is_some() && cell.contains(['.', ',']);
        let number = is_explained.then(|| self.table.parse(cell, column).ok()).flatten();
        number.map_or(cell.into(), |number| number.to_string().into())
    }

    /// A cell such as `2.31 mV` as a number of `unit`.
    pub fn quantity(&self, column: usize, unit: &str) -> Result<f64> {
        let cell = self.cell(column);
        let (number, written) = quantity(cell).unwrap_or((cell, ""));
        let number = self.table.parse(number, column).map_err(|cause| self.refusal(column, cause))?;
        let is_bare_zero = number == 0.0 && written.is_empty();
        let converted = converted(number, written, unit).or(is_bare_zero.then_some(0.0));
        converted
            .ok_or_else(|| self.refusal(column, format_args!("is not in {}, as the column is", quoted(unit))))
    }

    /// Bad input that quotes a cell.
    #[cold]
    pub fn refusal(&self, column: usize, cause: impl Display) -> Error {
        self.advised(column, format_args!("{} {cause}", quoted(self.cell(column))))
    }

    /// A cell that cannot be read, with what else its row or its column may be.
    pub fn advised(&self, column: usize, cause: impl Display) -> Error {
        let cell = self.cell(column);
        let is_first = self.table.layout.sample.first().is_some_and(|first| first.start == self.offset());
        let has_digit = self.record.cells().any(|cell| cell.contains(char::is_numeric));
        let advice = if !has_digit || cell.starts_with('#') {
            "; put `# ` before a line to leave it out"
        } else if is_first && self.table.header().is_none() && cell.contains(char::is_alphabetic) {
            "; if this line names the columns, give --header with its number"
        } else if self.table.width() > 2
            && 2 * self.table.sample(column).filter(|cell| is_value(cell)).count()
                < self.table.layout.sample.len()
        {
            "; to leave the column out, choose the others with --input and --target"
        } else {
            ""
        };
        match cell {
            "" => self.cell_error(column, format_args!("the cell is blank{advice}")),
            _ => self.cell_error(column, format_args!("{cause}{advice}")),
        }
    }

    /// Where the row starts in the text, for [`Input::line_at`].
    pub fn offset(&self) -> usize {
        self.record.start
    }

    /// Bad input on this row's line.
    pub fn error(&self, cause: impl Display) -> Error {
        self.table.input.error_on(self.table.input.line_at(self.offset()), cause)
    }

    /// Bad input in one cell.
    pub fn cell_error(&self, column: usize, cause: impl Display) -> Error {
        let title = self.table.title(column);
        self.error(format_args!("column {}: {cause}", title.trim_start_matches("column ")))
    }
}
