//! CSV tables as people and spreadsheets save them.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use csv::StringRecord;
use exempla_core::lang::text::Literal;
use exempla_infer::Digits;

use crate::error::{Error, Result, quoted};
use crate::input::Input;

/// In order of preference: a file with semicolons may also hold decimal commas, but not the reverse.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;
/// How many rows decide the layout.
const SAMPLE_ROWS: usize = 200;
/// Fewer rows do if they hold this many cells.
const SAMPLE_CELLS: usize = 1 << 22;
/// In bytes. A row is held whole, with a word of memory for each cell.
const LONGEST_LINE: usize = 64 << 20;
/// What spreadsheets and people put at the start of a row that sums up the others.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

/// A table's layout. Title rows, `# comments`, empty rows, totals and empty columns at either side are
/// no part of it.
pub struct Table<'a> {
    input: &'a Input,
    digits: Digits,
    separator: u8,
    columns: Range<usize>,
    header: Option<Vec<String>>,
    decimal_comma: bool,
    /// The first rows of data; there is at least one.
    sample: Vec<StringRecord>,
}

impl<'a> Table<'a> {
    /// Finds the separator, the columns and the header. There is at least one row of data.
    pub fn new(input: &'a Input) -> Result<Self> {
        Self::with_digits(input, Digits::Usual)
    }

    pub fn with_digits(input: &'a Input, digits: Digits) -> Result<Self> {
        if input.text.len() > LONGEST_LINE
            && let Some(at) = input.text.lines().position(|line| line.len() > LONGEST_LINE)
        {
            return Err(input.error_on(
                at + 1,
                format_args!("this line is longer than the limit of {} MiB", LONGEST_LINE >> 20),
            ));
        }
        // A title or a header has none.
        let has_value =
            |record: &StringRecord| record.iter().any(|cell| is_value(cell.trim()) || digits.spell(cell));
        let (separator, mut sample) = split_sample(&input.text);
        let width = usual_width(sample.iter().filter(|record| has_value(record)));
        let is_full = |record: &StringRecord| filled_width(record) >= width;
        let first_full = sample.iter().position(|record| is_full(record) && has_value(record));
        let first_full = first_full.ok_or_else(|| input.error("there is no row of numbers"))?;
        let headings = (0..first_full).filter(|&at| is_full(&sample[at]));
        let below_headings = headings.clone().next_back().map(|at| at + 1);
        let first = (below_headings.unwrap_or(0)..first_full)
            .find(|&at| has_value(&sample[at]))
            .unwrap_or(first_full);
        // A row of units, such as `(V)`, `°C` or `-`, has fewer words than the names above it.
        let header = headings.max_by_key(|&at| sample[at].iter().filter(|cell| is_word(cell)).count());

        let body = &sample[header.unwrap_or(first)..];
        let margin =
            body.iter().filter_map(|record| record.iter().position(|cell| !cell.trim().is_empty())).min();
        let columns = margin.unwrap_or(0)..header.map_or(width, |at| filled_width(&sample[at]));
        if columns.len() > MAX_COLUMNS {
            return Err(input.error(format_args!("there are more columns than the limit of {MAX_COLUMNS}")));
        }
        let header = header.map(|at| {
            let names = sample[at].iter().take(columns.end).skip(columns.start);
            names.map(|name| name.trim().trim_start_matches("# ").to_owned()).collect()
        });
        let decimal_comma = sample[first..].iter().flatten().any(|cell| shows_decimal_comma(cell, separator));
        Ok(Self { input, digits, separator, columns, header, decimal_comma, sample: sample.split_off(first) })
    }

    /// The columns' names, if a row gives them.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The first cells of a column, enough to tell what it holds.
    pub fn sample(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().filter_map(move |record| record.get(self.columns.start + column)).map(str::trim)
    }

    /// Whether a column only numbers the rows, under no name, as pandas and R write it, or one such as `id`.
    pub fn is_index(&self, column: usize) -> bool {
        let is_label =
            |name: &String| ["", "#", "id", "no", "no.", "row", "case"].contains(&&*name.to_lowercase());
        column == 0
            && self.width() > 2
            && self.header().is_some_and(|names| is_label(&names[0]))
            && self.counts_rows(0)
    }

    /// Whether a column runs 1, 2, 3... or 0, 1, 2...
    pub fn counts_rows(&self, column: usize) -> bool {
        [0, 1].into_iter().any(|first: u32| {
            self.sample(column).zip(first..).all(|(cell, number)| cell.parse() == Ok(number))
        })
    }

    pub fn is_value(&self, cell: &str) -> bool {
        is_value(cell) || self.digits.spell(cell)
    }

    /// Tells the user of the first few named columns that are not used.
    pub fn note_unused(&self, is_used: impl Fn(usize) -> bool) {
        let names = self.header().unwrap_or_default().iter().enumerate();
        for (_, name) in names.filter(|&(column, name)| !name.is_empty() && !is_used(column)).take(10) {
            self.input.note(format!("ignoring the column {}", quoted(name)));
        }
    }

    /// Visits each row of data, in order.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row<'_>) -> Result) -> Result {
        let mut records = Records::new(&self.input.text[offset(&self.sample[0])..], self.separator);
        let mut record = StringRecord::new();
        while records.read(&mut record) {
            if record[0].starts_with("# ") {
                continue;
            }
            let row = Row { table: self, record: &record };
            // Files that were joined repeat their header.
            if self
                .header()
                .is_some_and(|names| names.iter().enumerate().all(|(at, name)| name == row.cell(at)))
            {
                continue;
            }
            let label = row.cell(0).trim_end_matches(':');
            if let Some(summary) = SUMMARIES.iter().find(|summary| label.eq_ignore_ascii_case(summary)) {
                self.input.note(format!("ignoring the row `{summary}`"));
                continue;
            }
            let in_margin = record.iter().take(self.columns.start).any(|cell| !cell.trim().is_empty());
            if in_margin || filled_width(&record) > self.columns.end {
                return Err(row.error(format_args!(
                    "this row has a cell outside the table's {} columns",
                    self.width()
                )));
            }
            visit(&row)?;
        }
        Ok(())
    }
}

/// One row of data.
pub struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a StringRecord,
}

impl Row<'_> {
    /// A cell without the space around it; empty if the row is too short.
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(self.table.columns.start + column).map_or("", str::trim)
    }

    /// A cell as a finite number. Anything else is an error that names the cell.
    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = self.cell(column);
        let decimal_comma = self.table.decimal_comma;
        let other_mark = if decimal_comma { '.' } else { ',' };
        let has_other_mark = || cell.contains(other_mark) && ungrouped(cell).contains(other_mark);
        let cause = match decimal(cell) {
            Some(_) if has_other_mark() && decimal_comma => {
                "has a point, but other cells have a decimal comma"
            }
            Some(_) if has_other_mark() => "is ambiguous: use a decimal point and no thousands separator",
            Some(number) => return Ok(number),
            None if cell.is_empty() => return Err(self.cell_error(column, "the cell is blank")),
            None => "is not a number",
        };
        Err(self.cell_error(column, format_args!("{} {cause}", quoted(cell))))
    }

    /// Where the row starts in the text, for [`Input::line_at`].
    pub fn offset(&self) -> usize {
        // The reader's position lies before any blank lines that it skipped.
        let text = &self.table.input.text;
        let position = offset(&self.table.sample[0]) + offset(self.record);
        text.len() - text[position..].trim_start_matches('\n').len()
    }

    /// Bad input on this row's line.
    pub fn error(&self, cause: impl Display) -> Error {
        self.table.input.error_on(self.table.input.line_at(self.offset()), cause)
    }

    /// Bad input in one cell.
    pub fn cell_error(&self, column: usize, cause: impl Display) -> Error {
        let name = self.table.header().and_then(|names| names.get(column)).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| (column + 1).to_string(), |name| quoted(name));
        self.error(format_args!("column {name}: {cause}"))
    }
}

/// The rows that are not empty.
struct Records<'a> {
    reader: csv::Reader<&'a [u8]>,
    separator: char,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        Self { reader: builder.from_reader(text.as_bytes()), separator: separator.into() }
    }

    fn read(&mut self, record: &mut StringRecord) -> bool {
        // A flexible reader of valid text in memory has no way to fail.
        while self.reader.read_record(record).unwrap_or(false) {
            if self.separator == ' ' || record.iter().any(opens_array) {
                *record = self.regrouped(record);
            }
            if filled_width(record) > 0 {
                return true;
            }
        }
        false
    }

    /// The cells without the gaps that align them, and with each array that lacks quotes whole again.
    fn regrouped(&self, record: &StringRecord) -> StringRecord {
        let (mut whole, mut cells) =
            (StringRecord::new(), record.iter().filter(|cell| self.separator != ' ' || !cell.is_empty()));
        while let Some(cell) = cells.next() {
            let (mut cell, mut is_open) = (Cow::from(cell), opens_array(cell));
            while is_open && let Some(part) = cells.next() {
                cell.to_mut().extend([self.separator].into_iter().chain(part.chars()));
                is_open = !part.contains([']', '}']);
            }
            whole.push_field(&cell);
        }
        whole.set_position(record.position().cloned());
        whole
    }
}

fn opens_array(cell: &str) -> bool {
    cell.trim_ascii_start().starts_with(['[', '{']) && !cell.contains([']', '}'])
}

/// The first separator that splits half of the first rows, and those rows.
fn split_sample(text: &str) -> (u8, Vec<StringRecord>) {
    let sample = |separator| {
        let (mut records, mut cells) = (Records::new(text, separator), 0);
        let rows = std::iter::from_fn(|| {
            let mut record = StringRecord::new();
            (cells < SAMPLE_CELLS && records.read(&mut record))
                .then_some(record)
                .inspect(|row| cells += row.len())
        });
        (separator, rows.take(SAMPLE_ROWS).collect::<Vec<_>>())
    };
    let splits = |(_, rows): &(u8, Vec<StringRecord>)| {
        2 * rows.iter().filter(|row| filled_width(row) > 1).count() >= rows.len()
    };
    SEPARATORS.into_iter().map(sample).find(splits).unwrap_or_else(|| sample(b';'))
}

/// The commonest width of some rows; the widest of equally common ones.
fn usual_width<'r>(rows: impl Iterator<Item = &'r StringRecord>) -> usize {
    let mut widths: Vec<_> = rows.map(filled_width).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

fn is_word(cell: &str) -> bool {
    cell.trim_start_matches([' ', '#']).starts_with(char::is_alphabetic)
}

fn filled_width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

fn offset(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// Whether a cell holds a number, an array, or true or false.
pub fn is_value(cell: &str) -> bool {
    let is_array = cell.strip_prefix(['[', '{']).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let is_truth = ["true", "false"].iter().any(|truth| cell.eq_ignore_ascii_case(truth));
    is_array || is_truth || cell.parse::<Literal>().is_ok() || decimal(cell).is_some()
}

/// A finite number with a decimal point or comma.
fn decimal(cell: &str) -> Option<f64> {
    let number = cell.parse().or_else(|_| ungrouped(cell).replace(',', ".").replace(['−', '–'], "-").parse());
    number.ok().filter(|number: &f64| number.is_finite())
}

/// A number without the marks between its thousands, where they can be nothing else: `1 200`, `1'200`,
/// `1,200.5` or `1.200,5`.
fn ungrouped(cell: &str) -> Cow<'_, str> {
    const POINTS: [char; 2] = ['.', ','];
    let Some(mark) = cell.chars().find(|&c| POINTS.contains(&c) || "'’".contains(c) || c.is_whitespace())
    else {
        return cell.into();
    };
    let (whole, fraction) =
        cell.split_at(cell.find(|c| POINTS.contains(&c) && c != mark).unwrap_or(cell.len()));
    let are_thousands = whole.split(mark).skip(1).all(|group| group.len() == 3)
        && (!POINTS.contains(&mark) || !fraction.is_empty());
    if are_thousands { (whole.replace(mark, "") + fraction).into() } else { cell.into() }
}

/// `1,234` may be a thousand and more, unless semicolons show that the comma is the decimal mark.
fn shows_decimal_comma(cell: &str, separator: u8) -> bool {
    let (typed, cell) = (cell.trim(), &*ungrouped(cell.trim()));
    cell.split_once(',').is_some_and(|(whole, fraction)| {
        decimal(cell).is_some()
            && (separator == b';'
                || typed != cell
                || fraction.len() != 3
                || whole.ends_with("-0")
                || whole == "0")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(String, Vec<f64>), String> {
        let input = Input::new("t.csv", text);
        let table = Table::new(&input).map_err(|error| error.to_string())?;
        let mut numbers = Vec::new();
        let rows = table.for_each_row(|row| {
            (0..table.width()).try_for_each(|column| row.number(column).map(|number| numbers.push(number)))
        });
        rows.map_err(|error| error.to_string())?;
        Ok((table.header().unwrap_or_default().join("/"), numbers))
    }

    #[test]
    fn saved_forms_read_alike() {
        for text in [
            "x,y\n1.5,-2\n3,4\n",
            "x;y\r\n1,5;\u{2212}2\r\n3;4\r\n",
            "x\ty\r1.5\t-2\r3\t4",
            "Bench readings\n\nx, y,\n1.5, -2,\n,,\n3, 4,\n\n",
            "sep=;\n;x;y\n;1,5;-2\n;3;4\n",
            "\"x\",\"y\"\n\"1,5\",\"-2\"\n# checked twice\n\"3\",\"4\"\n",
            "  x    y\n1.5   -2\n  3    4\n",
            "```csv\nx,y\n1.5,–2\n3,4\n```\n",
            "| x | y |\n|---|--:|\n| 1.5 | -2 |\n| 3 | 4 |\n",
            "x,y\n,(V)\n1.5,-2\n3,4\nTotal:,2\n",
            "x,y\n1.5,-2\nx,y\n3,4\n",
            "# x,y\n1.5,-2\n3,4\n",
            "Sensor,A\nx,y\nV,°C\n1.5,-2\n3,4\n",
        ] {
            assert_eq!(read(text), Ok(("x/y".into(), vec![1.5, -2.0, 3.0, 4.0])), "{text:?}");
        }
        for text in ["\"1,200.5\",1'000", "1.200,5;1\u{a0}000", "1 200,5\t1 000"] {
            assert_eq!(read(text), Ok((String::new(), vec![1200.5, 1000.0])), "{text:?}");
        }
        assert_eq!(read("1,2\n3,4\n"), Ok((String::new(), vec![1.0, 2.0, 3.0, 4.0])));
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (text, message) in [
            ("x,y\n\n\n1,\n3,4\n5,6\n", "t.csv, line 4: column `y`: the cell is blank"),
            ("1,2\r\n\r\n3,NaN\r\n", "t.csv, line 3: column 2: `NaN` is not a number"),
            ("x,y\n1,2\n3,4\n5,6,7\n", "t.csv, line 4: this row has a cell outside the table's 2 columns"),
            ("x,y\n1,\"1,234\"\n", "t.csv, line 2: column `y`: `1,234` is ambiguous"),
            ("x;y\n1,5;1.234\n", "t.csv, line 2: column `y`: `1.234` has a point"),
            ("x,y\n", "t.csv: there is no row of numbers"),
        ] {
            assert!(read(text).is_err_and(|error| error.starts_with(message)), "{:?}", read(text));
        }
    }
}
