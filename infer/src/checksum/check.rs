//! Checks that were found: testing and sealing frames, and saying what they are.

use std::fmt::{self, Display};

use exempla_core::checksum::{Offset, Omission, Rule, mask};
use exempla_core::lang::Program;

use super::{Bytes, Capture, Format, Pins, Place, tuning};
use crate::Runner;

/// The most steps of a rule from the general search, for each byte of a frame.
const STEPS_PER_BYTE: u64 = 100_000;

/// How a check is worked out from the bytes that it covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly every check is solved")]
pub enum Method {
    /// By a rule that a solver knows.
    Solved(Rule),
    /// By the low bits of what a program from the general search gives.
    Searched(Box<Program>),
}

/// One check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// Its field and its range. Digits that spell a check count as the bytes that they stand for.
    pub place: Place,
    /// Its rule.
    pub method: Method,
}

/// Working memory that lasts from one frame to the next.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) message: Vec<i32>,
    runner: Runner,
}

impl Check {
    /// The check that `frame` should carry, unless it is too short.
    fn value<Byte: Copy + Into<i32>>(&self, frame: &[Byte], scratch: &mut Scratch) -> Option<u64> {
        scratch.message.clear();
        (frame.len() >= self.place.least_len())
            .then(|| self.place.add_message(frame, &mut scratch.message))?;
        match &self.method {
            Method::Solved(rule) => Some(rule.value(&scratch.message)),
            Method::Searched(program) => self.interpreted(program, scratch),
        }
    }

    fn interpreted(&self, program: &Program, Scratch { message, runner }: &mut Scratch) -> Option<u64> {
        runner.fuel = STEPS_PER_BYTE * (message.len() as u64 + 1);
        let words = runner.run_slices(program, &[message]).ok()?;
        let value = words.as_slice().iter().rev().fold(0, |high, &word| high << 32 | u64::from(word as u32));
        Some(value & mask(self.place.field.width))
    }

    pub(super) fn holds<Byte: Copy + Into<i32>>(&self, frame: &[Byte], scratch: &mut Scratch) -> bool {
        self.value(frame, scratch).is_some_and(|value| value == self.place.read(frame))
    }

    /// False if the frame is too short.
    pub(super) fn seal(&self, frame: &mut [u8], scratch: &mut Scratch) -> bool {
        let value = self.value(frame, scratch);
        value
            .map(|value| (self.place.at.index(frame.len()), value))
            .map(|(at, value)| self.place.field.write(&mut frame[at..], value))
            .is_some()
    }

    /// A function from the covered bytes to the check: a number, or past 32 bits, its low and its high word.
    pub fn program(&self) -> Option<Program> {
        match &self.method {
            Method::Solved(rule) => rule.program(self.place.hole()),
            Method::Searched(program) => Some(Program::clone(program)),
        }
    }

    /// Whether the plain interpreter, which defines what the emitted code does, gives some of `frames` their checks too.
    pub(super) fn is_confirmed(&self, frames: &[&[i32]]) -> bool {
        let (Some(program), scratch) = (self.program(), &mut Scratch::default()) else { return false };
        frames.iter().take(tuning::CONFIRMING_FRAMES).all(|frame| {
            scratch.message = frame[self.place.range_in(frame.len())].to_vec();
            self.interpreted(&program, scratch) == Some(self.place.read(frame))
        })
    }

    /// A word for its kind of rule, such as `crc` or `sum`.
    pub fn kind(&self) -> &'static str {
        if let Method::Solved(rule) = &self.method { rule.kind() } else { "check" }
    }

    fn covered(&self) -> String {
        let Place { at, field, from, to, omission } = self.place;
        let it = if field.bytes == 1 || field.width <= 8 && field.shift > 0 { "it" } else { "them" };
        let is_before = to == at || self.place.last_bits().is_some();
        let range = match (from, to) {
            (0, _) if self.place.last_bits().is_some() => return format!("the bits before {it}"),
            _ if self.place.last_bits().is_some() => {
                return format!("the bits before {it} from byte {from} onward");
            }
            (0, _) if is_before => format!("the bytes before {it}"),
            (_, Offset::Start(to)) if to == from + 1 => format!("byte {from}"),
            (_, Offset::Start(to)) => format!("bytes {from} to {}", to - 1),
            (0, Offset::End(0)) => "the whole frame".into(),
            _ if is_before || to == Offset::End(0) => format!("bytes {from} onward"),
            (0, Offset::End(after)) => format!("all but {}", last_bytes(after)),
            (_, Offset::End(after)) => format!("bytes {from} onward without {}", last_bytes(after)),
        };
        match omission {
            None => range,
            Some(Omission::Zeroed) => format!("{range} (with the check as zeros)"),
            Some(Omission::Skipped) => format!("{range} (with the check left out)"),
        }
    }

    /// The field in words, and whether those are plural.
    pub(super) fn field_words(place: &Place) -> (String, bool) {
        let (field, count) = (place.field, place.field.bytes);
        let mut bytes = match place.at {
            Offset::Start(at) if count == 1 => format!("byte {at}"),
            Offset::Start(at) => {
                format!("bytes {at} {} {}", if count == 2 { "and" } else { "to" }, at + count - 1)
            }
            Offset::End(back) if back == count => last_bytes(count),
            Offset::End(back) if count == 1 => format!("the byte before {}", last_bytes(back - 1)),
            Offset::End(back) => format!("the {} bytes before {}", number(count), last_bytes(back - count)),
        };
        if count > 1 {
            bytes += if field.low_first { ", low first," } else { ", high first," };
        }
        let (bits, top) = (8 * count as u32, field.shift + field.width);
        match field.width {
            width if width == bits => (bytes, count > 1),
            4 if count == 1 && field.shift % 4 == 0 => {
                (format!("the {} nibble of {bytes}", if field.shift == 0 { "low" } else { "high" }), false)
            }
            1 => (format!("bit {} of {bytes}", field.shift), false),
            width if field.shift == 0 => (format!("the low {width} bits of {bytes}"), true),
            width if top == bits => (format!("the high {width} bits of {bytes}"), true),
            _ => (format!("bits {} to {} of {bytes}", field.shift, top - 1), true),
        }
    }

    /// One sentence, without its capital and its full stop.
    pub(super) fn sentence(&self, spelling: Option<Spelling>) -> String {
        let (field, is_plural) = match spelling {
            None => Self::field_words(&self.place),
            Some(Spelling { bytes, .. }) => {
                let order = if self.place.field.low_first { ", low byte first," } else { "" };
                (format!("the last {} hex digits{order}", number(2 * bytes)), true)
            }
        };
        let mut covered = self.covered();
        if let (Some(Spelling { bytes, .. }), Offset::End(after @ 1..)) = (spelling, self.place.to) {
            let gap = match after.saturating_sub(bytes) {
                0 => "them".into(),
                1 => "the character before them".into(),
                gap => format!("the {} characters before them", number(gap)),
            };
            covered = format!("the text from character {} up to {gap}", self.place.from);
        }
        let verb = if is_plural { "are" } else { "is" };
        match &self.method {
            Method::Solved(rule) => format!("{field} {verb} {}", rule.describe(&covered)),
            Method::Searched(_) => {
                format!("{field} {verb} a function of {covered}, which the code spells out")
            }
        }
    }
}

fn number(count: usize) -> String {
    let words = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight"];
    words.get(count).map_or_else(|| count.to_string(), |word| word.to_string())
}

fn last_bytes(count: usize) -> String {
    if count == 1 { "the last byte".into() } else { format!("the last {} bytes", number(count)) }
}

/// How a sentence of text ends in its check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spelling {
    /// Each takes two hex digits.
    pub(super) bytes: usize,
    pub(super) is_upper: bool,
}

impl Spelling {
    /// The ways that the capture's checks could be written, where nothing stands for plain bytes.
    pub(super) fn all(capture: &Capture) -> Vec<Option<Self>> {
        if capture.format() != Some(Format::Text) {
            return vec![None];
        }
        let digits =
            |frame: &[u8]| frame.iter().skip(1).rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let mut runs: Vec<_> = capture.frames().map(digits).collect();
        runs.sort_unstable();
        // A separator leaves no doubt. Without one, the text before the check may end in digits too.
        let (few, many) = (runs[runs.len() / 8], runs[runs.len() - 1 - runs.len() / 8]);
        let mut counts: Vec<_> = [1, 2, 3, 4, 8].into_iter().filter(|bytes| 2 * bytes <= few).collect();
        if few == many {
            counts.reverse();
        }
        let spelling = |bytes| {
            let tails = capture.frames().flat_map(|frame| frame.iter().rev().take(2 * bytes));
            Some(Self { bytes, is_upper: !tails.into_iter().any(u8::is_ascii_lowercase) })
        };
        counts.into_iter().map(spelling).collect()
    }

    pub(super) fn pinned(self, pins: &Pins) -> Pins {
        let decoded = |offset| match offset {
            Offset::End(back) => Offset::End(back.max(2 * self.bytes) - self.bytes),
            start => start,
        };
        let field = Some(Bytes { from: Offset::End(self.bytes), to: Offset::End(0) });
        let range = pins.range.map(|range| Bytes { from: decoded(range.from), to: decoded(range.to) });
        Pins { field, width: Some(8 * self.bytes as u32), range }
    }

    /// The text, and then the bytes that its last digits stand for.
    fn decode(self, frame: &[u8]) -> Option<Vec<u8>> {
        let (text, digits) = frame.split_at(frame.len().checked_sub(2 * self.bytes)?);
        let digit = |&digit: &u8| char::from(digit).to_digit(16);
        let bytes = digits.chunks(2).map(|pair| Some((digit(&pair[0])? << 4 | digit(&pair[1])?) as u8));
        text.iter().map(|&byte| Some(byte)).chain(bytes).collect()
    }

    pub(super) fn decoded(self, capture: &Capture) -> Capture {
        let mut decoded = Capture::default();
        capture.frames().filter_map(|frame| self.decode(frame)).for_each(|frame| _ = decoded.push(&frame));
        decoded
    }
}

/// All the checks of a protocol's frames. They display as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checks {
    pub(super) checks: Vec<Check>,
    pub(super) spelling: Option<Spelling>,
}

impl Checks {
    pub(super) fn new(mut waiting: Vec<Check>, spelling: Option<Spelling>) -> Self {
        // A check is sealed after those that it covers.
        let (mut checks, len) =
            (Vec::new(), 2 * waiting.iter().map(|check| check.place.least_len()).sum::<usize>());
        waiting.sort_by_key(|check| check.place.at.index(len));
        while !waiting.is_empty() {
            let is_ready = |check: &Check| {
                !waiting.iter().any(|other| other != check && check.place.covers(&other.place, len))
            };
            checks.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
        }
        Self { checks, spelling }
    }

    /// At least one, in the order that they are sealed.
    pub fn all(&self) -> &[Check] {
        &self.checks
    }

    /// What one of them is, in a sentence without its capital and its full stop.
    pub fn sentence(&self, check: &Check) -> String {
        check.sentence(self.spelling)
    }

    /// The length of the shortest frame that has room for them all.
    pub fn least_len(&self) -> usize {
        let longest = self.checks.iter().map(|check| check.place.least_len()).max().unwrap_or(0);
        longest + self.spelling.map_or(0, |spelling| spelling.bytes)
    }

    /// Whether every check of `frame` is right.
    pub fn accepts(&self, frame: &[u8]) -> bool {
        self.accepts_with(frame, &mut Scratch::default())
    }

    fn accepts_with(&self, frame: &[u8], scratch: &mut Scratch) -> bool {
        let mut holds = |frame: &[u8]| self.checks.iter().all(|check| check.holds(frame, scratch));
        match self.spelling {
            None => holds(frame),
            Some(spelling) => spelling.decode(frame).is_some_and(|decoded| holds(&decoded)),
        }
    }

    pub(super) fn failures(&self, capture: &Capture) -> Vec<usize> {
        let scratch = &mut Scratch::default();
        (0..capture.count()).filter(|&index| !self.accepts_with(capture.frame(index), scratch)).collect()
    }

    /// Writes the checks into `frame`. False, and nothing changes, if it is too short.
    pub fn seal(&self, frame: &mut [u8]) -> bool {
        let Some(spelt) = self
            .spelling
            .map_or(Some(0), |spelling| Some(spelling.bytes))
            .filter(|_| frame.len() >= self.least_len())
        else {
            return false;
        };
        let (len, scratch) = (frame.len() - spelt, &mut Scratch::default());
        let is_sealed = self.checks.iter().all(|check| check.seal(&mut frame[..len], scratch));
        if let Some(Spelling { bytes, is_upper }) = self.spelling {
            let digits: String = frame[len - bytes..len].iter().map(|byte| format!("{byte:02x}")).collect();
            frame[len - bytes..]
                .copy_from_slice(if is_upper { digits.to_uppercase() } else { digits }.as_bytes());
        }
        is_sealed
    }
}

impl Display for Checks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentences: Vec<_> = self.checks.iter().map(|check| self.sentence(check)).collect();
        f.write_str(&sentences.join("; "))
    }
}
