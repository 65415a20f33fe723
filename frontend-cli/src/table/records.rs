//! Splits a table's text into records of cells.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};

use csv::StringRecord;

use super::cell::is_value;

/// Small, since the buffer is filled again after each comment.
const BUFFER_BYTES: usize = 2048;

/// The cells of one line, or of several if a quoted cell has line breaks.
#[derive(Clone, Default)]
pub struct Record {
    cells: StringRecord,
    /// Where it starts and ends in the text.
    pub start: usize,
    pub end: usize,
    /// Whether a quote was left open, so that one cell took in the rows below it.
    pub has_open_quote: bool,
}

impl Record {
    /// The first record of a text.
    pub fn of(text: &str, separator: u8) -> Self {
        Records::new(text, 0, separator).next().unwrap_or_default()
    }

    /// The cells, without the space around them.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    /// The cells that are not blank.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// A cell; blank if the record is too short.
    pub fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", str::trim)
    }

    /// A cell with the space around it.
    pub fn text(&self, at: usize) -> &str {
        self.cells.get(at).unwrap_or_default()
    }

    /// The number of cells, with any blank ones at the end.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells up to the last that is not blank.
    pub fn width(&self) -> usize {
        self.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }
}

/// The records of a text. Empty rows, rules and comments give none.
pub struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<Cursor<&'a [u8]>>,
    separator: char,
    /// Where the next record is looked for.
    offset: usize,
    /// Whether cells are text, in which a bracket opens no array and which may be empty.
    holds_text: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, offset: usize, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES);
        let mut reader = builder.from_reader(Cursor::new(text.as_bytes()));
        // Otherwise the first seek reads a header.
        reader.set_headers(StringRecord::new());
        let mut records = Self { text, reader, separator: separator.into(), offset, holds_text: false };
        records.seek();
        records
    }

    pub fn holding_text(self, holds_text: bool) -> Self {
        Self { holds_text, ..self }
    }

    /// Reads the next record into `record`, if there is one.
    pub fn read(&mut self, record: &mut Record) -> bool {
        loop {
            self.skip_comments();
            // A flexible reader of valid text in memory has no way to fail.
            if !self.reader.read_record(&mut record.cells).unwrap_or(false) {
                return false;
            }
            record.start = self.offset;
            record.end = self.reader.position().byte() as usize;
            self.offset = record.end;
            record.has_open_quote = self.has_open_quote(record);
            if self.separator == ' ' || (!self.holds_text && record.cells.iter().any(opens_array)) {
                record.cells = self.regrouped(&record.cells);
            }
            if record.width() > 0 || (self.holds_text && self.text[record.start..record.end].contains('"')) {
                return true;
            }
        }
    }

    /// A comment may hold a lone quote, so the CSV parser must not see it.
    fn skip_comments(&mut self) {
        let rest = &self.text[self.offset..];
        if rest.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
            return;
        }
        let is_skipped =
            |line: &&str| line.trim().is_empty() || comment(line, self.separator).is_some() || is_rule(line);
        let skipped: usize = rest.split_inclusive('\n').take_while(is_skipped).map(str::len).sum();
        if skipped > 0 {
            self.offset += skipped;
            self.seek();
        }
    }

    fn seek(&mut self) {
        let mut position = csv::Position::new();
        position.set_byte(self.offset as u64);
        // Nor can a seek in memory fail.
        let _ = self.reader.seek_raw(SeekFrom::Start(self.offset as u64), position);
    }

    /// A line break in a cell is meant only if the quotes pair up and the cell does not hold a row.
    fn has_open_quote(&self, record: &Record) -> bool {
        let holds_row = |cell: &str| {
            let mut parts = cell.split([self.separator, '\n']);
            cell.contains('\n')
                && !cell.starts_with(['[', '{'])
                && cell.matches(self.separator).count() + 1 >= record.len()
                && parts.any(|part| is_value(part.trim()))
        };
        record.cells.as_slice().contains('\n')
            && (self.text[record.start..record.end].matches('"').count() % 2 == 1
                || (!self.holds_text && record.cells().any(holds_row)))
    }

    /// The cells without the gaps that align them or a comment after them, and with each array that lacks
    /// quotes whole again.
    fn regrouped(&self, split: &StringRecord) -> StringRecord {
        let is_spaced = self.separator == ' ';
        let cells = split.iter().filter(|cell| !is_spaced || !cell.is_empty());
        let mut cells = cells.take_while(|&cell| !is_spaced || cell != "#");
        let mut whole = StringRecord::new();
        while let Some(cell) = cells.next() {
            let mut is_open = opens_array(cell);
            let mut cell = Cow::from(cell);
            while is_open && let Some(part) = cells.next() {
                cell.to_mut().extend([self.separator].into_iter().chain(part.chars()));
                is_open = !part.contains([']', '}']);
            }
            whole.push_field(&cell);
        }
        whole
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let mut record = Record::default();
        self.read(&mut record).then_some(record)
    }
}

/// What a line says, if it is a comment. Not every `#` starts one: `#,x,y` is a header, and `#1,3` and
/// `#N/A,3` are rows.
pub fn comment(line: &str, separator: char) -> Option<&str> {
    let line = line.trim_start_matches(' ');
    let is_comment = |rest: &&str| {
        let cell = rest.split([separator, '\n']).next().unwrap_or_default();
        match rest.chars().next() {
            Some(first) if first.is_alphabetic() => cell.contains(|c: char| c.is_lowercase() || c == ' '),
            Some(first) => first == ' ' || !(first.is_numeric() || first == separator),
            None => true,
        }
    };
    let hashed = line.strip_prefix('#').filter(is_comment);
    hashed.or_else(|| line.strip_prefix("//")).map(|text| text.trim_start_matches('#').trim())
}

/// A line such as `-----`, Markdown's `|---|--:|`, or the Ctrl-Z with which DOS ends a file.
fn is_rule(line: &str) -> bool {
    let is_drawn = line.chars().all(|c| "-=:|+ \n\u{1a}".contains(c));
    is_drawn && ["---", "===", "-|", ":-", "-:", "\u{1a}"].iter().any(|stroke| line.contains(stroke))
}

fn opens_array(cell: &str) -> bool {
    cell.trim_ascii_start().starts_with(['[', '{']) && !cell.contains([']', '}'])
}
