//! Tables whose cells may be text. Text looks like a title or a header, so their layout is the plain one.

use exempla_infer::Digits;
use exempla_infer::written::{positions, yes_or_no};

use super::layout::{Layout, MAX_COLUMNS, SAMPLE_ROWS, SEPARATORS, open_quote};
use super::records::{Record, Records};
use super::survey::Survey;
use super::{Row, Table, is_result_name, is_value};
use crate::error::Result;
use crate::input::Input;

impl<'a> Table<'a> {
    /// A table with no titles, units or summaries. `params` are names that its header may have.
    pub fn of_text(input: &'a Input, digits: Digits, params: &[&str]) -> Result<Self> {
        let lines_above = input.dialect.header.map_or(0, |line| line.saturating_sub(1));
        let start = input.text.split_inclusive('\n').take(lines_above).map(str::len).sum();
        let rows =
            |separator| Records::new(&input.text, start, separator).holding_text(true).take(SAMPLE_ROWS);
        let splits = |&separator: &u8| separator != b' ' && rows(separator).all(|row| row.len() > 1);
        let separator = input.dialect.separator.or(SEPARATORS.into_iter().find(splits)).unwrap_or(b',');
        let mut sample: Vec<_> = rows(separator).collect();
        if let Some(row) = sample.iter().find(|row| row.has_open_quote) {
            return Err(open_quote(input, row));
        }
        let first = sample.first().ok_or_else(|| input.error("there is no row"))?;
        let (line, width) = (input.line_at(first.start), first.len());
        if width > MAX_COLUMNS {
            return Err(input.error(format_args!("there are more columns than the limit of {MAX_COLUMNS}")));
        }
        let is_named = input.dialect.header.map(|line| line > 0).or_else(|| has_header(&sample, params));
        let cause = format_args!("these may be names or text; give --header {line} for names, or --header 0");
        let header = is_named.ok_or_else(|| input.error_on(line, cause))?.then(|| sample.remove(0));
        // Spaces that align the names align the cells too.
        let is_aligned = header.iter().any(|header| (0..width).any(|at| header.text(at) != header.cell(at)));
        let header = header.map(|header| header.cells().map(str::to_owned).collect());
        let layout = Layout { separator, columns: 0..width, header, units: None, sample, holds_text: true };
        let mut table =
            Self { input, layout, survey: Survey::default(), summaries: Default::default(), is_aligned };
        table.survey(digits)?;
        if table.rows() == 0 {
            return Err(input.error("there is no row below the header"));
        }
        Ok(table)
    }

    /// Whether a column is data, and has cells that are no values.
    pub fn holds_text(&self, column: usize) -> bool {
        self.layout.holds_text && !self.sample(column).all(is_data)
    }
}

impl Row<'_> {
    /// A cell as text. The space around it is part of it, unless the table is aligned.
    pub fn text(&self, column: usize) -> &str {
        if self.table.is_aligned { self.cell(column) } else { self.record.text(column) }
    }
}

fn is_data(cell: &str) -> bool {
    is_value(cell) || yes_or_no(cell).is_some()
}

/// Whether the first row names the columns, if its words or a column of values show that.
fn has_header(rows: &[Record], params: &[&str]) -> Option<bool> {
    let (first, below) = rows.split_first()?;
    let names: Vec<_> = first.cells().collect();
    let names_params = !params.is_empty() && positions(&names, params).iter().all(Option::is_some);
    if names_params || names.last().is_some_and(|name| is_result_name(name)) {
        return Some(true);
    }
    let mut of_values =
        (0..first.len()).filter(|&at| below.len() > 1 && below.iter().all(|row| is_data(row.cell(at))));
    of_values.next_back().map(|at| !is_data(first.cell(at)))
}
