//! Splits a table's text into records of cells.

use csv_core::ReadRecordResult;

use super::cell::{is_value, plain_decimal};

/// The cells of one line, or of several if a quoted cell has line breaks.
#[derive(Clone, Default)]
pub struct Record {
    /// The text of all the cells, and where each ends in that.
    joined: String,
    ends: Vec<usize>,
    /// The cells' values if all are plain numbers, as in most rows. `joined` then keeps the separators.
    pub numbers: Vec<f64>,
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
        self.texts().map(trimmed)
    }

    /// The cells that are not blank.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// A cell; blank if the record is too short.
    #[inline]
    pub fn cell(&self, at: usize) -> &str {
        trimmed(self.text(at))
    }

    /// A cell with the space around it.
    #[inline]
    pub fn text(&self, at: usize) -> &str {
        let Some(&end) = self.ends.get(at) else { return "" };
        let gap = usize::from(self.is_plain());
        &self.joined[at.checked_sub(1).map_or(0, |before| self.ends[before] + gap)..end]
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.numbers.is_empty()
    }

    fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.len()).map(|at| self.text(at))
    }

    /// Whether any cell has this point, comma or line break.
    pub fn contains(&self, character: u8) -> bool {
        (!self.is_plain() || character == b'.') && memchr::memchr(character, self.joined.as_bytes()).is_some()
    }

    /// The number of cells, with any blank ones at the end.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells up to the last that is not blank.
    #[inline]
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|&at| !self.cell(at).is_empty()).map_or(0, |last| last + 1)
    }
}

/// The records of a text. Empty rows, rules and comments give none.
pub struct Records<'a> {
    text: &'a str,
    parser: csv_core::Reader,
    /// Where the parser writes the cells and their ends. Both grow as needed.
    joined: Vec<u8>,
    ends: Vec<usize>,
    /// Saves an allocation for each record that is regrouped.
    spare: Record,
    separator: char,
    /// Where the next record is looked for.
    offset: usize,
    /// Whether cells are text, in which a bracket opens no array and which may be empty.
    holds_text: bool,
    /// Whether rows of plain numbers are likely, and no number could hold the separator.
    is_numeric: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, offset: usize, separator: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let (joined, ends, spare) = Default::default();
        Self {
            text,
            parser,
            joined,
            ends,
            spare,
            separator: separator.into(),
            offset,
            holds_text: false,
            is_numeric: false,
        }
    }

    pub fn holding_text(self, holds_text: bool) -> Self {
        Self { holds_text, ..self }
    }

    /// Expects rows like `usual`.
    pub fn like(self, usual: &Record) -> Self {
        let is_numeric =
            !".+-".contains(self.separator) && usual.texts().all(|cell| plain_decimal(cell).is_some());
        Self { is_numeric, ..self }
    }

    /// Reads the next record into `record`, if there is one.
    pub fn read(&mut self, record: &mut Record) -> bool {
        if self.is_numeric && self.read_plain(record) {
            return true;
        }
        record.numbers.clear();
        loop {
            self.skip_comments();
            if !self.parse(record) {
                return false;
            }
            record.has_open_quote = record.contains(b'\n') && self.has_open_quote(record);
            let may_have_array = || memchr::memchr2(b'[', b'{', record.joined.as_bytes()).is_some();
            if self.separator == ' ' || (!self.holds_text && may_have_array()) {
                self.regroup(record);
            }
            if record.width() > 0 || (self.holds_text && self.text[record.start..record.end].contains('"')) {
                return true;
            }
        }
    }

    /// Reads a line of nothing but plain numbers, if one is next. Their ends then need no search of their own.
    #[inline]
    fn read_plain(&mut self, record: &mut Record) -> bool {
        let (rest, mut end) = (&self.text[self.offset..], 0);
        record.numbers.clear();
        record.ends.clear();
        loop {
            let parsed = fast_float2::parse_partial::<f64, _>(&rest.as_bytes()[end..]);
            let Some((number, len)) = parsed.ok().filter(|parsed| parsed.0.is_finite()) else { return false };
            record.numbers.push(number);
            record.ends.push(end + len);
            end += len + 1;
            match rest.as_bytes().get(end - 1) {
                Some(b'\n') => break,
                Some(&mark) if char::from(mark) == self.separator => {}
                _ => return false,
            }
        }
        rest[..end].clone_into(&mut record.joined);
        (record.start, record.end, record.has_open_quote) = (self.offset, self.offset + end, false);
        self.offset += end;
        true
    }

    fn parse(&mut self, record: &mut Record) -> bool {
        record.start = self.offset;
        let (mut bytes, mut cells) = (0, 0);
        loop {
            let rest = &self.text.as_bytes()[self.offset..];
            let (result, read, written, ended) =
                self.parser.read_record(rest, &mut self.joined[bytes..], &mut self.ends[cells..]);
            self.offset += read;
            bytes += written;
            cells += ended;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.joined.resize(2 * bytes + 1, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * cells + 1, 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return false,
            }
        }
        record.end = self.offset;
        // The parser drops only ASCII from valid text.
        str::from_utf8(&self.joined[..bytes]).unwrap_or_default().clone_into(&mut record.joined);
        self.ends[..cells].clone_into(&mut record.ends);
        true
    }

    /// A comment may hold a lone quote, so the CSV parser must not see it.
    fn skip_comments(&mut self) {
        let rest = &self.text[self.offset..];
        if matches!(rest.as_bytes(), [b'-', first, ..] | [first, ..] if first.is_ascii_alphanumeric()) {
            return;
        }
        let is_skipped =
            |line: &&str| line.trim().is_empty() || comment(line, self.separator).is_some() || is_rule(line);
        let skipped: usize = rest.split_inclusive('\n').take_while(is_skipped).map(str::len).sum();
        if skipped > 0 {
            self.offset += skipped;
            // Files that were joined may have a byte-order mark here.
            self.parser.reset();
        }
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
        self.text[record.start..record.end].matches('"').count() % 2 == 1
            || (!self.holds_text && record.cells().any(holds_row))
    }

    /// Drops the gaps that align the cells and a comment after them, and makes each array that lacks quotes
    /// whole again.
    fn regroup(&mut self, record: &mut Record) {
        let is_spaced = self.separator == ' ';
        let whole = &mut self.spare;
        whole.joined.clear();
        whole.ends.clear();
        let mut is_open = false;
        let parts = record.texts().filter(|part| !is_spaced || !part.is_empty());
        for part in parts.take_while(|&part| !is_spaced || part != "#") {
            if is_open {
                whole.ends.pop();
                whole.joined.push(self.separator);
            }
            whole.joined += part;
            whole.ends.push(whole.joined.len());
            is_open =
                (is_open || part.trim_ascii_start().starts_with(['[', '{'])) && !part.contains([']', '}']);
        }
        std::mem::swap(&mut record.joined, &mut whole.joined);
        std::mem::swap(&mut record.ends, &mut whole.ends);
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

/// As `str::trim`, but quick for the usual cell, which has no space around it.
#[inline]
fn trimmed(cell: &str) -> &str {
    let is_bare = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) { cell } else { cell.trim() }
}
