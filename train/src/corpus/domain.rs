//! What callers pass to a function.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use exempla_core::lang::{Kind, Line, Op, Operand, Program, Signature};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::random::Rng;

type Range = RangeInclusive<i64>;

#[rustfmt::skip]
const QUANTITIES: &[Range] = &[
    -4..=4, -8..=8, -10..=10, -20..=20, -20..=20, -30..=30, -50..=50, -50..=50, -100..=100, -1000..=1000,
    -5..=15, 0..=1, 0..=4, 0..=9, 1..=9, 1..=20, 1..=20, 1..=30, 0..=99, 0..=99, 0..=255, 1..=12, 0..=1023,
];
const PATTERNS: &[Range] = &[0..=255, 0..=255, 0..=255, 0..=255, 32..=126, 0..=1, 0..=15, 0..=65535];
const LENGTHS: &[Range] = &[1..=8, 4..=8, 4..=8, 3..=10, 4..=10, 5..=10, 2..=5, 6..=6, 3..=7, 0..=16];
const BESIDE_ARRAYS: &[Range] = &[1..=4, 1..=4, 1..=9, -5..=5, -9..=9, 2..=20, 5..=60];
const ALONE: &[Range] =
    &[0..=8, 0..=16, 1..=12, 1..=20, 1..=30, 2..=60, 1..=100, 0..=500, -50..=50, 0..=4095, 1..=99_999];
const AS_BITS: &[Range] = &[0..=8, 1..=16, 0..=255, 0..=255, 0..=65535, 0..=0xFFFF_FFFF];
const LONGEST: i64 = 1000;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "an", "at", "go", "is", "of", "to", "and", "bus", "eye", "key", "low", "map", "red", "the", "zip", "blue",
    "data", "door", "fast", "item", "noon", "port", "quiz", "size", "user", "apple", "count", "error", "hello",
    "level", "motor", "relay", "value", "world", "banana", "buffer", "letter", "sensor", "yellow", "timeout",
];

/// How one parameter is chosen.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
enum Part {
    Number(Range),
    /// An index of the first array, a number from 1 to its length, or usually one of its elements.
    Index,
    Count,
    Element,
    Array {
        values: Range,
        lengths: Range,
        habits: Vec<Habit>,
    },
    Characters {
        alphabet: Vec<u8>,
        lengths: Range,
    },
    Phrase(Phrase),
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
enum Habit {
    Sorted,
    Distinct,
    Runs,
    /// As long as the array before it.
    Same,
    Even,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
enum Phrase {
    Word,
    Sentence,
    Identifier,
    Number,
    Fields,
}

/// How each parameter of a function is chosen, and what its result is meant as.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct Domain {
    parts: Vec<Part>,
    /// Whether the result is text.
    pub gives_text: bool,
    /// Whether the result is a `u32`.
    pub gives_unsigned: bool,
}

impl Domain {
    /// Reads such as `[0..255] 1..8 sorted; index -> text`.
    pub fn parse(text: &str, signature: Signature) -> Result<Self> {
        let suffix = |word| text.trim_end().strip_suffix(word)?.trim_end().strip_suffix("->");
        let (as_text, as_unsigned) = (suffix("text"), suffix("unsigned"));
        let parts = as_text.or(as_unsigned).unwrap_or(text).split("; ");
        let parts = parts.map(|part| Part::parse(part.trim()).with_context(|| format!("bad input `{part}`")));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let suit = parts.iter().map(Part::kind).eq(signature.params().iter().copied());
        ensure!(suit, "its inputs differ from its parameters in number or type");
        Ok(Self { parts, gives_text: as_text.is_some(), gives_unsigned: as_unsigned.is_some() })
    }

    /// One of the domains in which people try such a program.
    pub fn usual(program: &Program, rng: &mut Rng) -> Self {
        fn pick(options: &[Range], rng: &mut Rng) -> Range {
            options[rng.random_range(0..options.len())].clone()
        }
        let signature = program.signature();
        // Bit tricks are also played on small quantities, and arithmetic on bytes.
        let bits = works_on_bits(program) != rng.random_bool(0.06);
        let values = pick(if bits { PATTERNS } else { QUANTITIES }, rng);
        let (lengths, alike) = (pick(LENGTHS, rng), pick(if bits { AS_BITS } else { ALONE }, rng));
        let habits = if rng.random_bool(0.7) { vec![Habit::Same] } else { Vec::new() };
        let has_array = signature.params().contains(&Kind::Array);
        let part = |&kind: &Kind| match (kind, has_array, rng.random_range(0..8)) {
            (Kind::Array, ..) => {
                Part::Array { values: values.clone(), lengths: lengths.clone(), habits: habits.clone() }
            }
            (_, true, 0) => Part::Index,
            (_, true, 1) => Part::Count,
            (_, true, 2) => Part::Element,
            (_, true, 3) => Part::Number(values.clone()),
            (_, true, _) => Part::Number(pick(BESIDE_ARRAYS, rng)),
            (_, false, ..5) => Part::Number(alike.clone()),
            _ => Part::Number(pick(if bits { AS_BITS } else { ALONE }, rng)),
        };
        Self {
            parts: signature.params().iter().map(part).collect(),
            gives_text: false,
            gives_unsigned: false,
        }
    }

    /// A part of it, such as a log of one day would cover.
    pub fn narrowed(&self, rng: &mut Rng) -> Self {
        let mut narrowed = self.clone();
        for part in &mut narrowed.parts {
            if let Part::Number(range) | Part::Array { values: range, .. } = part {
                let width = range.end() - range.start();
                let kept = (width / rng.random_range(1..=4)).max(width.min(12));
                let start = range.start() + rng.random_range(0..=width - kept);
                *range = start..=start + kept;
            }
        }
        narrowed
    }

    /// Whether the parameter at `position` is text.
    pub fn takes_text(&self, position: usize) -> bool {
        matches!(self.parts.get(position), Some(Part::Characters { .. } | Part::Phrase(_)))
    }

    /// Whether a parameter or the result is text.
    pub fn has_text(&self) -> bool {
        self.gives_text || (0..self.parts.len()).any(|position| self.takes_text(position))
    }

    /// Whether the parameter at `position` holds numbers from 2^31 up.
    pub fn takes_unsigned(&self, position: usize) -> bool {
        let is_wide = |range: &Range| *range.end() > i32::MAX.into();
        matches!(self.parts.get(position), Some(Part::Number(range) | Part::Array { values: range, .. }) if is_wide(range))
    }

    /// One slice for each parameter. With `edges`, the ends of ranges, repeats and order are likelier.
    pub fn draw(&self, edges: bool, rng: &mut Rng) -> Vec<Vec<i32>> {
        let mut inputs = vec![Vec::new(); self.parts.len()];
        let (mut first, mut last) = (None, None);
        for (at, part) in self.parts.iter().enumerate().filter(|part| part.1.kind() == Kind::Array) {
            inputs[at] = part.array(last.map(|last: usize| &inputs[last][..]), edges, rng);
            first.get_or_insert(at);
            last = Some(at);
        }
        let first = first.map_or_else(Vec::new, |at| inputs[at].clone());
        let len = first.len().max(1) as i32;
        for (input, part) in inputs.iter_mut().zip(&self.parts) {
            input.extend(match part {
                Part::Number(range) => Some(number(range, edges, rng)),
                Part::Index => Some(rng.random_range(0..len)),
                Part::Count => Some(rng.random_range(1..=len)),
                Part::Element => {
                    Some(first.choose(rng).unwrap_or(&0).wrapping_add(rng.random_bool(0.25).into()))
                }
                _ => None,
            });
        }
        inputs
    }
}

impl Part {
    fn parse(text: &str) -> Result<Self> {
        if let Some((alphabet, lengths)) = text.strip_prefix("chars\"").and_then(|rest| rest.rsplit_once('"'))
        {
            ensure!(!alphabet.is_empty(), "it has no characters");
            return Ok(Self::Characters { alphabet: alphabet.into(), lengths: length_range(lengths)? });
        }
        if let Some((values, rest)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let mut words = rest.split_whitespace();
            let lengths = length_range(words.next().context("it has no lengths")?)?;
            let habits = words.map(|word| match word {
                "sorted" => Ok(Habit::Sorted),
                "distinct" => Ok(Habit::Distinct),
                "runs" => Ok(Habit::Runs),
                "same" => Ok(Habit::Same),
                "even" => Ok(Habit::Even),
                _ => bail!("`{word}` is not sorted, distinct, runs, same or even"),
            });
            return Ok(Self::Array {
                values: range(values)?,
                lengths,
                habits: habits.collect::<Result<_>>()?,
            });
        }
        Ok(match text {
            "index" => Self::Index,
            "count" => Self::Count,
            "element" => Self::Element,
            "word" => Self::Phrase(Phrase::Word),
            "sentence" => Self::Phrase(Phrase::Sentence),
            "identifier" => Self::Phrase(Phrase::Identifier),
            "number" => Self::Phrase(Phrase::Number),
            "fields" => Self::Phrase(Phrase::Fields),
            _ => Self::Number(range(text)?),
        })
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Array { .. } | Self::Characters { .. } | Self::Phrase(_) => Kind::Array,
            _ => Kind::Number,
        }
    }

    fn array(&self, before: Option<&[i32]>, edges: bool, rng: &mut Rng) -> Vec<i32> {
        let (values, lengths, habits) = match self {
            Self::Array { values, lengths, habits } => (values, lengths, habits),
            Self::Characters { alphabet, lengths } => {
                let places = 0..rng.random_range(lengths.clone());
                return places.map(|_| alphabet[rng.random_range(0..alphabet.len())].into()).collect();
            }
            Self::Phrase(phrase) => return phrase.draw(rng).bytes().map(i32::from).collect(),
            _ => return Vec::new(),
        };
        let twin = before.filter(|_| habits.contains(&Habit::Same));
        let len = twin.map_or_else(|| rng.random_range(lengths.clone()) as usize, <[i32]>::len);
        let len = if habits.contains(&Habit::Even) { len.next_multiple_of(2) } else { len };
        let mut array = Vec::<i32>::new();
        let repeats = edges && rng.random_bool(0.2);
        for _ in 0..8 * len {
            let repeated = match () {
                () if habits.contains(&Habit::Runs) => array.last().filter(|_| rng.random_bool(0.55)),
                () if repeats => twin.unwrap_or(&array).choose(rng).filter(|_| rng.random_bool(0.4)),
                () => None,
            };
            let value = repeated.copied().unwrap_or_else(|| number(values, edges, rng));
            if array.len() < len && !(habits.contains(&Habit::Distinct) && array.contains(&value)) {
                array.push(value);
            }
        }
        if habits.contains(&Habit::Sorted) || (edges && rng.random_bool(0.08)) {
            array.sort_unstable();
        }
        array
    }
}

impl Phrase {
    fn draw(self, rng: &mut Rng) -> String {
        let count = if matches!(self, Self::Word | Self::Number) { 1 } else { rng.random_range(1..=4) };
        let separator = match self {
            Self::Identifier if rng.random() => "_",
            Self::Sentence => " ",
            Self::Fields => ",",
            _ => "",
        };
        let piece = |at: usize| {
            let digits = match self {
                Self::Number => 1.0,
                Self::Fields => 0.45,
                Self::Sentence => 0.12,
                Self::Word | Self::Identifier => 0.0,
            };
            if rng.random_bool(digits) {
                let most = 10u32.pow(rng.random_range(1..=if self == Self::Number { 6 } else { 3 }));
                return rng.random_range(0..most).to_string();
            }
            let mut word = WORDS[rng.random_range(0..WORDS.len())].as_bytes().to_vec();
            match (self, rng.random_range(0..10)) {
                (Self::Identifier, _) if at == 0 || !separator.is_empty() => {}
                (Self::Identifier, _) | (_, 0..3) => word[0].make_ascii_uppercase(),
                (_, 3) => word.make_ascii_uppercase(),
                (Self::Word, 4..6) => {
                    word[0].make_ascii_uppercase();
                    word.shuffle(rng);
                }
                (Self::Sentence, 4) => word.extend(b",.!?".choose(rng)),
                _ => {}
            }
            word.into_iter().map(char::from).collect()
        };
        (0..count).map(piece).collect::<Vec<_>>().join(separator)
    }
}

fn number(range: &Range, edges: bool, rng: &mut Rng) -> i32 {
    let (low, high) = (*range.start(), *range.end());
    let value = match rng.random_range(0..24) {
        0 if edges => low,
        1 if edges => high,
        2 if edges && range.contains(&0) => 0,
        // People try small numbers too, however wide the range.
        3..8 if edges => (rng.random_range(range.clone()) >> rng.random_range(1..12)).clamp(low, high),
        _ => rng.random_range(range.clone()),
    };
    value as i32
}

fn range(text: &str) -> Result<Range> {
    let end = |text: &str| -> Result<i64> {
        let value =
            text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i64::from_str_radix(hex, 16))?;
        ensure!((i32::MIN.into()..=u32::MAX.into()).contains(&value), "{value} has over 32 bits");
        Ok(value)
    };
    let (low, high) = text.trim().split_once("..").context("it is no range, such as 0..255")?;
    let range = end(low)?..=end(high)?;
    ensure!(!range.is_empty(), "its range is empty");
    Ok(range)
}

fn length_range(text: &str) -> Result<Range> {
    let lengths = range(text)?;
    ensure!(*lengths.start() >= 0 && *lengths.end() <= LONGEST, "lengths run from 0 to {LONGEST}");
    Ok(lengths)
}

/// Parity and halving are arithmetic, although they are spelled with `&` and `>>`.
fn works_on_bits(program: &Program) -> bool {
    program.lines().iter().flat_map(Line::operations).any(|value| match value.op {
        Op::And | Op::Shr | Op::Ushr => matches!(value.b, Operand::Const(2..)),
        op => matches!(op, Op::Xor | Op::Shl | Op::Not | Op::Signed8 | Op::Signed16),
    })
}
