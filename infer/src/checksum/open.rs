//! What a capture leaves open, and how far to trust its checks.

use std::fmt::{self, Display};

use exempla_core::checksum::{Offset, Rule};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::check::{Scratch, Spelling};
use super::fit::{Fit, Found};
use super::survey::Survey;
use super::{Check, Method, tuning};
use crate::Confidence;

/// The most items that a list in words names.
const MOST_LISTED: usize = 12;

/// Something that a capture does not show. It displays as a sentence without its capital and its full stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Open {
    /// So few frames could fit by chance.
    FewFrames,
    /// So many frames fail that the rule may be wrong for them.
    ManyCorrupt,
    /// The rule, which this says in words, fits as well and is about as likely.
    Rival(String),
    /// Other fields fit too, and this one was taken.
    SeveralFields {
        /// The field, in words.
        taken: String,
        /// Whether it is clearly the most varied, or the likeliest place.
        is_clear: bool,
    },
    /// Some bits only varied together, so what each does alone is not known.
    Entangled,
    /// These bits never varied: each byte's index from the start, with the bits.
    Constant(Vec<(usize, u8)>),
    /// These bytes vary, and no check covers them.
    Uncovered(Vec<usize>),
    /// Every frame has this length, so the rule's start cannot be told from its last constant.
    OneLength(usize),
}

/// The frame to capture next. It displays as the words that follow "capture".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Any more.
    More,
    /// One with these bytes, whatever its check. Rival rules disagree on it.
    Frame(Vec<u8>),
    /// One of another length.
    OtherLength,
    /// One in which the byte at this index has another value.
    Varying(usize),
}

/// The confidence, what is open with the gravest first, and what to capture next.
pub(super) fn assess(
    all: &[Found],
    survey: &Survey<'_>,
    spelling: Option<Spelling>,
) -> (Confidence, Vec<Open>, Option<Next>) {
    let (mut open, mut next, len) = (Vec::new(), None, survey.shortest);
    let fits = || all.iter().map(|found| &found.best);
    let rules = || {
        fits().filter_map(|fit| if let Method::Solved(rule) = &fit.check.method { Some(rule) } else { None })
    };
    if fits().any(|fit| fit.margin < tuning::SURE_MARGIN) {
        open.push(Open::FewFrames);
    }
    let corrupt: usize = fits().map(|fit| fit.misses.len()).sum();
    if corrupt * tuning::SURE_CORRUPT_DIVISOR > survey.frames.len() + corrupt {
        open.push(Open::ManyCorrupt);
    }
    if rules().any(Rule::is_underdetermined) {
        open.push(Open::Entangled);
    }
    for Found { best, others } in all {
        let (place, others) =
            (&best.check.place, others.iter().filter(|other| other.check.place.least_len() <= len));
        let is_elsewhere = |other: &&Fit| !other.check.place.shares_bits(place, survey.longest);
        let mut close = others
            .clone()
            .filter(|other| !is_elsewhere(other) && other.margin + tuning::RIVAL_RULE >= best.margin);
        if let Some((rival, frame)) =
            close.find_map(|other| Some((other, disagreement(&best.check, &other.check, survey)?)))
        {
            open.push(Open::Rival(rival.check.sentence(spelling)));
            next = next.or(spelling.is_none().then_some(Next::Frame(frame)));
        }
        let elsewhere =
            others.filter(is_elsewhere).filter(|other| other.check.place.covers(place, survey.longest));
        if let Some(margin) = elsewhere.map(|other| other.margin).max() {
            let (taken, is_clear) = (Check::field_words(place).0, margin + tuning::RIVAL_FIELD < best.margin);
            open.push(Open::SeveralFields { taken: taken.trim_end_matches(',').into(), is_clear });
        }
    }
    let is_sure = open.iter().all(|open| matches!(open, Open::SeveralFields { is_clear: true, .. }));
    next = next.or((!is_sure).then_some(Next::More));
    let has_start = |rule: &Rule| matches!(rule, Rule::Crc(_) | Rule::Hash(_)) && !rule.is_plain();
    if survey.has_one_length() && rules().any(has_start) {
        open.push(Open::OneLength(len));
        next = next.or(Some(Next::OtherLength));
    }
    // With several lengths, only the bytes up to a trailing field line up from the start.
    let in_field = |index: usize| fits().any(|fit| fit.check.place.field_in(len).contains(&index));
    let is_covered = |index: usize| fits().any(|fit| fit.check.place.range_in(len).contains(&index));
    let bytes =
        survey.varied(Offset::Start(0)).iter().copied().enumerate().filter(|&(index, _)| !in_field(index));
    let constant: Vec<_> = bytes
        .clone()
        .filter(|&(index, bits)| bits != 0xFF && is_covered(index))
        .map(|(index, bits)| (index, !bits))
        .collect();
    let is_lined_up =
        |index: usize| survey.has_one_length() || fits().any(|fit| index < fit.check.place.from);
    let uncovered: Vec<_> = bytes
        .filter(|&(index, bits)| bits != 0 && !is_covered(index) && is_lined_up(index))
        .map(|byte| byte.0)
        .collect();
    next = next.or(constant.iter().find(|byte| byte.1 == 0xFF).map(|byte| Next::Varying(byte.0)));
    open.extend((!constant.is_empty()).then_some(Open::Constant(constant)));
    open.extend((!uncovered.is_empty()).then_some(Open::Uncovered(uncovered)));
    (if is_sure { Confidence::Sure } else { Confidence::Unsure }, open, next)
}

/// A frame that two checks seal differently, made by mixing the bytes of frames that were seen.
fn disagreement(one: &Check, other: &Check, survey: &Survey<'_>) -> Option<Vec<u8>> {
    let (mut random, scratch) = (Xoshiro256PlusPlus::seed_from_u64(0), &mut Scratch::default());
    let mut pick = || survey.frames[random.next_u32() as usize % survey.frames.len()];
    let probes = tuning::PROBES.min(tuning::PROBED_BYTES / survey.longest + 1);
    (0..probes).find_map(|_| {
        let base = pick();
        let mixed = |(index, &own): (usize, &i32)| {
            Some(pick()).filter(|donor| donor.len() == base.len()).map_or(own, |donor| donor[index]) as u8
        };
        let mut frame: Vec<_> = base.iter().enumerate().map(mixed).collect();
        (one.seal(&mut frame, scratch) && !other.holds(&frame, scratch)).then_some(frame)
    })
}

/// `a, b and c`, or the first few and how many more.
fn list(items: Vec<String>) -> String {
    match &items[..] {
        [] => String::new(),
        [one] => one.clone(),
        _ if items.len() > MOST_LISTED => {
            format!("{} and {} more", items[..MOST_LISTED].join(", "), items.len() - MOST_LISTED)
        }
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// `byte 3`, or `bytes 0 to 2 and 5`.
fn bytes(indices: &[usize]) -> String {
    let runs = indices.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(usize::to_string).collect(),
    });
    format!("byte{} {}", if indices.len() == 1 { "" } else { "s" }, list(runs.collect()))
}

impl Display for Open {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FewFrames => f.write_str("the frames are so few or so alike that this may be chance"),
            Self::ManyCorrupt => f.write_str("so many frames fail that they may follow another rule"),
            Self::Rival(sentence) => write!(f, "it fits as well that {sentence}"),
            Self::SeveralFields { taken, is_clear: true } => {
                write!(
                    f,
                    "other bytes could be the check just as well; it was put in {taken}, as the most varied"
                )
            }
            Self::SeveralFields { taken, is_clear: false } => {
                write!(
                    f,
                    "other bytes could be the check just as well, and vary as much; it was put in {taken}"
                )
            }
            Self::Entangled => {
                f.write_str("some bits only varied together, so what each does alone is a guess")
            }
            Self::Constant(bits) => {
                let (whole, partial): (Vec<_>, Vec<_>) = bits.iter().partition(|byte| byte.1 == 0xFF);
                let whole: Vec<_> = whole.into_iter().map(|&(index, _): &(usize, u8)| index).collect();
                let partial = list(
                    partial
                        .into_iter()
                        .map(|(index, bits)| format!("0x{bits:02X} of byte {index}"))
                        .collect(),
                );
                match (whole.is_empty(), partial.is_empty()) {
                    (true, _) => write!(f, "bits {partial} never varied"),
                    (false, true) => write!(f, "{} never varied", bytes(&whole)),
                    (false, false) => write!(f, "{} never varied, nor did bits {partial}", bytes(&whole)),
                }
            }
            Self::Uncovered(indices) => write!(f, "no check covers {}", bytes(indices)),
            Self::OneLength(len) => {
                write!(
                    f,
                    "every frame has {len} bytes, so the start cannot be told from a final constant, and other lengths may fail"
                )
            }
        }
    }
}

impl Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::More => f.write_str("more frames, as varied as you can"),
            Self::Frame(frame) => {
                f.write_str("a frame that holds, but for its check,")?;
                frame.iter().try_for_each(|byte| write!(f, " {byte:02X}"))
            }
            Self::OtherLength => f.write_str("a frame of another length"),
            Self::Varying(index) => write!(f, "a frame in which byte {index} differs"),
        }
    }
}
