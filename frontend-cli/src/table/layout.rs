//! Finds a table's separator, its header and its first row of data.

use std::ops::Range;

use exempla_infer::Digits;
use exempla_infer::written::{is_missing, yes_or_no};

use super::cell::{decimal, is_time, is_unit, is_value, quantity};
use super::records::{Record, Records, comment};
use crate::error::{Error, Result};
use crate::input::Input;

/// In order of preference: a file with semicolons may also hold decimal commas, but not the reverse.
pub const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// As many as a spreadsheet has.
pub const MAX_COLUMNS: usize = 16_384;
/// How many rows decide the layout.
pub const SAMPLE_ROWS: usize = 400;
/// Fewer rows do if they hold this many cells.
const SAMPLE_CELLS: usize = 1 << 22;
/// The fewest rows that decide the separator.
const DECIDING_ROWS: usize = 4;

pub struct Layout {
    pub separator: u8,
    /// Without any empty columns at either side.
    pub columns: Range<usize>,
    pub header: Option<Vec<String>>,
    /// Where the row of units below the header starts.
    pub units: Option<usize>,
    /// The first rows of data; there is at least one.
    pub sample: Vec<Record>,
    /// Whether columns of text are data.
    pub holds_text: bool,
}

impl Layout {
    pub fn find(input: &Input, digits: Digits) -> Result<Self> {
        let lines_above = input.dialect.header.map_or(0, |line| line.saturating_sub(1));
        let start = input.text.split_inclusive('\n').take(lines_above).map(str::len).sum();
        let (separator, rows) = match input.dialect.separator {
            Some(separator) => (separator, sample(&input.text, start, separator)),
            None => split(&input.text, start, digits),
        };
        if let Some(row) = rows.iter().find(|row| row.has_open_quote) {
            return Err(open_quote(input, row));
        }
        if rows.iter().any(|row| row.width() > MAX_COLUMNS) {
            return Err(input.error(format_args!("there are more columns than the limit of {MAX_COLUMNS}")));
        }
        let lower = &rows[rows.len() / 2..];
        let have_units = lower.iter().filter(|row| row.cells().any(|cell| quantity(cell).is_some())).count();
        Top { input, digits, separator, has_units: 2 * have_units >= lower.len(), rows }.layout(start)
    }
}

pub fn open_quote(input: &Input, row: &Record) -> Error {
    let cause = "a quote is left open, so that its cell takes in the lines below; close it or remove it";
    input.error_on(input.line_at(row.start), cause)
}

fn sample(text: &str, start: usize, separator: u8) -> Vec<Record> {
    let mut cells = 0;
    let has_room = |row: &Record| {
        let had_room = cells < SAMPLE_CELLS;
        cells += row.len();
        had_room
    };
    Records::new(text, start, separator).take(SAMPLE_ROWS).take_while(has_room).collect()
}

/// The first separator that splits values off about as many rows as any other does, and the first rows.
fn split(text: &str, start: usize, digits: Digits) -> (u8, Vec<Record>) {
    let is_data = |cell: &str| {
        is_value(cell) || yes_or_no(cell).is_some() || digits.spell(cell) || quantity(cell).is_some()
    };
    let tries = SEPARATORS.map(|separator| {
        let rows = sample(text, start, separator);
        // Titles are at the top.
        let lower = rows.iter().rev().take(DECIDING_ROWS.max(rows.len() / 2));
        let count = lower.filter(|row| row.width() > 1 && row.cells().any(is_data)).count();
        (separator, rows, count)
    });
    let most = tries.iter().map(|(.., count)| *count).max().unwrap_or(0);
    let [.., (_, spaced, _)] = &tries;
    // In `1,5 3,0` every comma is inside a number.
    let has_decimal_commas = digits == Digits::Usual
        && spaced.iter().all(|row| {
            row.cells().filter(|word| word.contains(',')).all(|word| {
                row.width() > 1
                    && word.matches(',').count() == 1
                    && !word.ends_with(',')
                    && decimal(word).is_some()
            })
        });
    let suits = |(separator, _, count): &(u8, _, usize)| {
        *count > 0 && 2 * count >= most && !(*separator == b',' && has_decimal_commas)
    };
    let chosen = tries.into_iter().find(suits).map(|(separator, rows, _)| (separator, rows));
    // One column, or none of values.
    chosen.unwrap_or_else(|| (b';', sample(text, start, b';')))
}

/// The first rows of a file, whose roles are still to be found.
struct Top<'a> {
    input: &'a Input,
    digits: Digits,
    separator: u8,
    /// Whether the rows hold quantities. Where they do not, `2x` is a name.
    has_units: bool,
    rows: Vec<Record>,
}

/// What the rows of data look like.
struct Shape {
    width: usize,
    /// The first row that is clearly one of them.
    first: usize,
}

impl Top<'_> {
    fn layout(mut self, start: usize) -> Result<Layout> {
        let shape = self.shape()?;
        let (header, below) = match self.input.dialect.header {
            Some(0) => (None, self.below_titles(&shape)),
            Some(_) => self.given_header(start),
            None => match self.header(&shape)? {
                Some(at) => {
                    self.check_titles(at, &shape)?;
                    (Some(self.rows[at].clone()), at + 1)
                }
                None => {
                    let below = self.below_titles(&shape);
                    self.check_first_row(below)?;
                    (self.commented_header(below, shape.width), below)
                }
            },
        };
        let units = self.rows.get(below).filter(|row| header.is_some() && self.are_units(row, &shape));
        let units = units.map(|row| row.start);
        let sample = self.rows.split_off(below + usize::from(units.is_some()));
        if sample.is_empty() {
            return Err(self.no_rows());
        }
        let end = header.as_ref().map_or(Ok(shape.width), |header| self.header_width(header, &sample))?;
        let margins = header.iter().chain(&sample).filter_map(|row| row.cells().position(|c| !c.is_empty()));
        let columns = margins.min().unwrap_or(0)..end;
        let name = |cell: &str| {
            Some(cell.trim_start_matches('#')).filter(|name| !name.is_empty()).unwrap_or(cell).to_owned()
        };
        let header = header.map(|header| columns.clone().map(|at| name(header.cell(at))).collect());
        Ok(Layout { separator: self.separator, columns, header, units, sample, holds_text: false })
    }

    /// The rows below the last row of names set the shape, since titles may hold numbers too.
    fn shape(&self) -> Result<Shape> {
        let mut body = Vec::new();
        for row in self.rows.iter().rev() {
            if self.has_values(row) {
                body.push(row);
            } else if body.len() > 1 && row.width() > 1 {
                break;
            }
        }
        let mut widths: Vec<_> = body.iter().map(|row| row.width()).collect();
        widths.sort_unstable();
        let commonest = widths.chunk_by(usize::eq).max_by_key(|run| run.len());
        let width = commonest.ok_or_else(|| self.no_rows())?[0];
        let starts_with_value = |row: &Record| row.filled().next().is_some_and(|cell| self.is_data(cell));
        let leading = body.iter().filter(|row| row.width() == width && starts_with_value(row)).count();
        let has_labels = 2 * leading <= body.len();
        let is_clear = |row: &Record| {
            row.width() >= width && self.has_values(row) && (has_labels || starts_with_value(row))
        };
        Ok(Shape { width, first: self.rows.iter().position(is_clear).unwrap_or(0) })
    }

    /// The nearest row of names above the data, or above their units.
    fn header(&self, shape: &Shape) -> Result<Option<usize>> {
        let are_names = |&at: &usize| {
            let row = &self.rows[at];
            let is_wide = row.width() >= shape.width || row.filled().count() > 1;
            is_wide && !self.has_values(row) && !self.lacks_values(row, shape)
        };
        let Some(lower) = (0..shape.first).rfind(are_names) else { return Ok(None) };
        // Spaces split a title into words.
        let is_prose = |row: &Record| self.separator == b' ' && row.width() > shape.width;
        if is_prose(&self.rows[lower]) && self.input.text[self.rows[lower].end..].starts_with('\n') {
            return Ok(None);
        }
        let Some(upper) = lower.checked_sub(1).filter(are_names) else { return Ok(Some(lower)) };
        let [above, below] = [upper, lower].map(|at| &self.rows[at]);
        let is_attached = above.end == below.start;
        let is_bracketed = below.filled().all(|cell| cell.starts_with(['(', '[']));
        if self.are_units(below, shape) && above.width() >= below.width() && (is_attached || is_bracketed) {
            return Ok(Some(upper));
        }
        let is_pair = above.width() == 2
            && (above.cell(0).ends_with([':', '=']) || (upper > 0 && self.rows[upper - 1].width() == 2));
        let names_groups = above.filled().zip(above.filled().skip(1)).any(|(left, right)| left == right);
        let is_as_full = above.width() >= shape.width.min(below.width())
            && above.filled().count() + usize::from(above.cell(0).is_empty()) >= below.filled().count();
        let has_prose_commas = |row: &Record| self.input.text[row.start..row.end].contains(", ");
        let is_title = is_pair || is_prose(above) || (has_prose_commas(above) && !has_prose_commas(below));
        if is_attached && is_as_full && !is_title && !names_groups {
            let [upper, lower] = [above, below].map(|row| self.input.line_at(row.start));
            let cause = format_args!(
                "this row has no numbers, and line {upper} looks like the header too; if this is the header, \
                 give --header {lower}, and otherwise correct it or put `# ` before it"
            );
            return Err(self.input.error_on(lower, cause));
        }
        Ok(Some(lower))
    }

    /// Refuses a row above the header that would do for a row of data.
    fn check_titles(&self, header: usize, shape: &Shape) -> Result {
        let is_like_data = |row: &&Record| {
            self.separator != b' '
                && row.width() == shape.width
                && row.cells().filter(|cell| is_value(cell)).count() > 1
        };
        self.rows[..header].iter().find(is_like_data).map_or(Ok(()), |row| {
            let line = self.input.line_at(self.rows[header].start);
            let cause = format_args!(
                "this looks like a row of data, but line {line} looks like the header; give --header with the header's line"
            );
            Err(self.input.error_on(self.input.line_at(row.start), cause))
        })
    }

    /// The header at the line that `--header` names, which may be a comment.
    fn given_header(&self, start: usize) -> (Option<Record>, usize) {
        let line = self.input.text[start..].lines().next().unwrap_or_default();
        match comment(line, self.separator.into()) {
            Some(names) => {
                let mut header = Record::of(names, self.separator);
                header.start = start;
                (Some(header), 0)
            }
            None => (self.rows.first().cloned(), 1),
        }
    }

    /// NumPy and gnuplot write the names in a comment.
    fn commented_header(&self, first: usize, width: usize) -> Option<Record> {
        let above = self.input.text[..self.rows[first].start].lines().rev().take(SAMPLE_ROWS);
        let comments = above.filter_map(|line| comment(line, self.separator.into()));
        let mut rows = comments.map(|names| Record::of(names, self.separator));
        rows.find(|row| row.width() == width && !self.has_values(row))
    }

    /// Without a header, only a row with no values is a title.
    fn below_titles(&self, shape: &Shape) -> usize {
        let is_data =
            |row: &Record| self.has_values(row) || (row.width() > 1 && self.lacks_values(row, shape));
        self.rows.iter().position(is_data).unwrap_or(shape.first)
    }

    /// Refuses a table that seems to have no header, if it may have one after all.
    fn check_first_row(&self, first: usize) -> Result {
        let row = &self.rows[first];
        let line = self.input.line_at(row.start);
        if row.filled().all(|cell| self.digits.may_name(cell)) {
            let cause =
                format_args!("these may be names or hex; give --header {line} for names, or --header 0");
            return Err(self.input.error_on(line, cause));
        }
        let spaced: Vec<_> = self.input.text[row.start..row.end].trim().split(", ").collect();
        let are_numbers = spaced.iter().all(|piece| decimal(piece).is_some());
        if self.input.dialect.separator.is_none()
            && self.separator == b','
            && are_numbers
            && (2..row.width()).contains(&spaced.len())
        {
            let cause = "commas seem both to separate cells and to be in numbers; use another separator, or give --separator ,";
            return Err(self.input.error_on(line, cause));
        }
        let title = first.checked_sub(1).map(|at| &self.rows[at]).filter(|title| title.end == row.start);
        let splits = |title: &&Record| {
            b"\t;|,"
                .iter()
                .any(|&other| row.width() > 1 && Record::of(title.cell(0), other).width() == row.width())
        };
        title.filter(splits).map_or(Ok(()), |title| {
            let cause = "this looks like a header with another separator than the rows have; \
                         use one separator, or give --header 0 if it is a title";
            Err(self.input.error_on(self.input.line_at(title.start), cause))
        })
    }

    /// The number of columns, if the header and the rows agree on it.
    fn header_width(&self, header: &Record, rows: &[Record]) -> Result<usize> {
        let names = header.width();
        let widest = rows.iter().map(Record::width).max().unwrap_or(0);
        let (cells, advice) = match rows.iter().map(Record::len).max().unwrap_or(0) {
            longest if longest < names => (longest, "put a name that holds the separator in quotes"),
            _ if rows.iter().all(|row| row.width() > header.len()) => {
                (rows[0].width(), "name every column, and put a cell that holds the separator in quotes")
            }
            _ => return Ok(names.max(widest.min(header.len()))),
        };
        let cause = format_args!(
            "the header has {names} names, but the rows have {cells} cells; {advice}, \
             or give --separator, or --header 0 if this is a title"
        );
        Err(self.input.error_on(self.input.line_at(header.start), cause))
    }

    fn is_data(&self, cell: &str) -> bool {
        is_value(cell)
            || is_time(cell)
            || yes_or_no(cell).is_some()
            || (self.has_units && quantity(cell).is_some())
            || self.digits.spell(cell)
    }

    fn has_values(&self, row: &Record) -> bool {
        // `no` may head a column of row numbers, and `adc` is hex. They are values only among others.
        let may_name =
            |at: usize, cell| (at == 0 && yes_or_no(cell) == Some(false)) || self.digits.may_name(cell);
        row.filled().enumerate().any(|(at, cell)| self.is_data(cell) && !may_name(at, cell))
            || row.filled().all(|cell| self.is_data(cell))
    }

    /// Whether a row has only gaps where the data has values: `n/a` and its kin, or one word throughout.
    fn lacks_values(&self, row: &Record, shape: &Shape) -> bool {
        let columns = self.rows[shape.first].cells().enumerate().filter(|(_, cell)| self.is_data(cell));
        let cells: Vec<_> = columns.map(|(at, _)| row.cell(at)).collect();
        let is_repeated = cells.len() > 1 && cells.iter().all(|&cell| cell == cells[0]) && !is_unit(cells[0]);
        is_repeated || cells.into_iter().all(is_missing)
    }

    fn are_units(&self, row: &Record, shape: &Shape) -> bool {
        row.filled().all(is_unit) && !self.lacks_values(row, shape) && !self.has_values(row)
    }

    fn no_rows(&self) -> Error {
        self.input.error("there is no row of numbers")
    }
}
