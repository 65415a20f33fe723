//! Captures as tools print them.

mod dump;
mod hex;
mod radio;
mod tables;

use std::fmt::{self, Display};
use std::str::FromStr;

use super::{BadFrame, Capture};

/// The lines whose look decides the format.
const SAMPLED_LINES: usize = 200;

/// How a capture is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Bytes in hex, a frame a line, perhaps beside a time stamp or a label.
    Hex,
    /// Zeros and ones, a frame a line.
    Bits,
    /// `{37}698e08eb4`.
    Rtl433,
    /// Either form that `candump` prints.
    Candump,
    /// A table with titles, of which one column holds hex.
    Csv,
    /// Rows with offsets, from `xxd`, `hexdump -C`, `tcpdump -x` or Wireshark.
    Dump,
    /// Sentences that end in hex digits.
    Text,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] =
        [Self::Hex, Self::Bits, Self::Rtl433, Self::Candump, Self::Csv, Self::Dump, Self::Text];

    /// One word for it, which parses back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hex => "hex",
            Self::Bits => "bits",
            Self::Rtl433 => "rtl_433",
            Self::Candump => "candump",
            Self::Csv => "csv",
            Self::Dump => "dump",
            Self::Text => "text",
        }
    }

    fn of(lines: &[Line<'_>]) -> Self {
        let sample = &lines[..lines.len().min(SAMPLED_LINES)];
        let count = |is_like: &dyn Fn(&str) -> bool| sample.iter().filter(|line| is_like(line.text)).count();
        let mostly = |is_like: &dyn Fn(&str) -> bool| 2 * count(is_like) > sample.len();
        match () {
            () if count(&radio::has_code) > 0 => Self::Rtl433,
            () if tables::is_csv(sample) => Self::Csv,
            () if mostly(&|text| tables::can_frame(text).is_some()) => Self::Candump,
            () if count(&dump::is_first_row) > 0 && count(&|text| dump::row(text).is_some()) > 1 => {
                Self::Dump
            }
            () if mostly(&radio::is_bits) => Self::Bits,
            () if mostly(&hex::is_sentence) => Self::Text,
            () => Self::Hex,
        }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// Why text is no capture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct BadCapture {
    /// The line, from 1, if one is at fault.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl Display for BadCapture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.cause)
    }
}

/// A line that is neither empty nor a comment, without the space around it.
#[derive(Clone, Copy)]
struct Line<'t> {
    number: usize,
    text: &'t str,
}

impl Line<'_> {
    fn error(self, cause: impl Display) -> BadCapture {
        BadCapture { line: Some(self.number), cause: cause.to_string() }
    }
}

/// A capture that is being read.
#[derive(Default)]
struct Reader {
    capture: Capture,
    /// The lines that held no frame.
    skipped: Vec<usize>,
}

impl Reader {
    fn add(&mut self, line: Line<'_>, frame: &[u8]) -> Result<(), BadCapture> {
        match self.capture.push_from(line.number, frame) {
            Err(BadFrame::Empty) => self.skipped.push(line.number),
            pushed => pushed.map_err(|cause| line.error(cause))?,
        }
        Ok(())
    }
}

impl Capture {
    /// Reads frames from text in `format`, or in the one that it looks like. Lines that hold no frame are passed over, and
    /// the [remarks](Self::remarks) say so.
    pub fn read(text: &str, format: Option<Format>) -> Result<Self, BadCapture> {
        let text = text.trim_start_matches('\u{feff}');
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let numbered = text.split(ending).zip(1..).map(|(text, number)| Line { number, text: text.trim() });
        let mut lines: Vec<_> =
            numbered.filter(|line| !line.text.is_empty() && !line.text.starts_with("//")).collect();
        // Some sentences start with the sign that otherwise starts a comment.
        let is_marked = |line: &Line<'_>| line.text.starts_with('#');
        let is_data = |line: &Line<'_>| !line.text.starts_with("# ") && hex::is_sentence(line.text);
        let marks_data = lines.iter().all(is_marked);
        lines.retain(|line| !is_marked(line) || marks_data && is_data(line));
        let (format, mut reader) = (format.unwrap_or_else(|| Format::of(&lines)), Reader::default());
        match format {
            Format::Hex => hex::read(&lines, &mut reader),
            Format::Text => hex::read_sentences(&lines, &mut reader),
            Format::Bits => radio::read_bits(&lines, &mut reader),
            Format::Rtl433 => radio::read_codes(&lines, &mut reader),
            Format::Candump => tables::read_candump(&lines, &mut reader),
            Format::Csv => tables::read_csv(&lines, &mut reader),
            Format::Dump => dump::read(&lines, &mut reader),
        }?;
        let Reader { mut capture, skipped } = reader;
        match skipped[..] {
            _ if capture.count() == 0 => {
                let cause = "there are no frames; write one a line, such as `01 03 00 00 00 0A C5 CD`".into();
                return Err(BadCapture { line: None, cause });
            }
            [] => {}
            [line] => capture.remarks.push(format!("line {line} holds no frame")),
            [line, ..] => capture
                .remarks
                .push(format!("{} lines hold no frame, the first being line {line}", skipped.len())),
        }
        capture.format = Some(format);
        Ok(capture)
    }
}

fn is_hex(digits: &str) -> bool {
    !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The digits of `text`, with `bits` bits each, from the top of the first byte on. Other characters are passed over.
fn packed(text: &str, bits: usize) -> impl Iterator<Item = u8> {
    let mut digits = text.chars().filter_map(move |digit| digit.to_digit(1 << bits)).peekable();
    std::iter::from_fn(move || {
        digits.peek()?;
        Some((0..8 / bits).fold(0, |byte, _| byte << bits | digits.next().unwrap_or(0)) as u8)
    })
}
