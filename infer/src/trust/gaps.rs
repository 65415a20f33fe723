//! Kinds of input that the examples never show.

use std::fmt;

use exempla_core::lang::{Kind, MAX_PARAMS, Scalar};
use exempla_core::task::Task;

use super::probes::{Probe, Probes};
use super::trial::Trial;
use super::{Contender, bytes};

/// The examples that are changed to show each gap.
const TRIES: usize = 6;

/// A kind of value for one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// A number or an element below zero.
    Negative,
    /// A number or an element that is zero.
    Zero,
    /// An array without elements.
    Empty,
    /// An array that is not as long as in the first example.
    OtherLength,
    /// An array that is not in ascending order.
    Unsorted,
    /// An array that holds a value twice.
    Repeats,
    /// An array that is not as long as the first array parameter.
    UnequalLength,
    /// A number that is no less than the first array's length.
    BeyondLength,
    /// Another value in any of these bytes of a frame. It is a set of the first 64 indices, as bits.
    Bytes(u64),
    /// Another value in any of the bits of `mask`.
    Bits {
        /// In which byte of a frame, or else in all.
        at: Option<usize>,
        /// The bits.
        mask: u8,
    },
    /// Text with a character of several bytes.
    NonAscii,
}

/// A case that no example shows. It prints as a sentence about `input N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The parameter's position.
    pub param: usize,
    /// What it never is.
    pub case: Case,
}

impl Case {
    /// One word for it, as reports give it.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What holds in every example, to follow the parameter's name: `is never empty`.
    pub fn always(self) -> String {
        match self {
            Self::Bytes(set) => format!("{} {}", self.words().1, bytes::listed(set)),
            Self::Bits { at: Some(at), mask } => format!("{} 0x{mask:02X} of byte {at}", self.words().1),
            Self::Bits { at: None, mask } => format!("{} 0x{mask:02X}", self.words().1),
            _ => self.words().1.into(),
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Negative => ("negative", "has no negative value"),
            Self::Zero => ("zero", "has no zero"),
            Self::Empty => ("empty", "is never empty"),
            Self::OtherLength => ("length", "has one length only"),
            Self::Unsorted => ("unsorted", "is always in ascending order"),
            Self::Repeats => ("repeats", "never holds a value twice"),
            Self::UnequalLength => ("unequal", "is always as long as the first array"),
            Self::BeyondLength => ("beyond", "is always below the first array's length"),
            Self::Bytes(_) => ("bytes", "never varies in"),
            Self::Bits { .. } => ("bits", "never varies in bits"),
            Self::NonAscii => ("ascii", "has only ASCII characters, and the answer cuts others apart"),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "input {} {}", self.param + 1, self.case.always())
    }
}

impl Gap {
    /// Every case that the task's parameters could show.
    pub(super) fn all(task: Task<'_>) -> impl Iterator<Item = Self> {
        use Case::*;
        let signature = task.signature();
        let first_array = first_array(task);
        (0..signature.params().len()).flat_map(move |param| {
            let cases: &[_] = match signature.params()[param] {
                _ if task.text() >> param & 1 == 1 => &[Empty, OtherLength, Repeats, UnequalLength, NonAscii],
                Kind::Number if first_array.is_none() => &[Negative, Zero],
                Kind::Number => &[Negative, Zero, BeyondLength],
                Kind::Array if first_array == Some(param) => {
                    &[Negative, Zero, Empty, OtherLength, Unsorted, Repeats]
                }
                Kind::Array => &[Negative, Zero, Empty, OtherLength, Unsorted, Repeats, UnequalLength],
            };
            cases.iter().map(move |&case| Self { param, case })
        })
    }

    pub(super) fn shows_in(self, task: Task<'_>, inputs: &[impl AsRef<[i32]>; MAX_PARAMS]) -> bool {
        let values = inputs[self.param].as_ref();
        let first_len = || first_array(task).map_or(0, |array| inputs[array].as_ref().len());
        match self.case {
            Case::Negative => values.iter().any(|&value| value < 0),
            Case::Zero => values.contains(&0),
            Case::Empty => values.is_empty(),
            Case::OtherLength => values.len() != task.example(0).inputs[self.param].len(),
            Case::Unsorted => !values.is_sorted(),
            Case::Repeats if values.len() <= 16 => {
                (1..values.len()).any(|at| values[..at].contains(&values[at]))
            }
            Case::Repeats => {
                let mut sorted = values.to_vec();
                sorted.sort_unstable();
                sorted.windows(2).any(|pair| pair[0] == pair[1])
            }
            Case::UnequalLength => values.len() != first_len(),
            Case::BeyondLength => i64::from(values[0]) >= first_len() as i64,
            // Probes do not keep to these.
            Case::Bytes(_) | Case::Bits { .. } => false,
            Case::NonAscii => values.iter().any(|&byte| byte > 0x7F),
        }
    }

    /// Changes `probe` toward showing the gap, in the `way`th way.
    fn widen(self, probe: &mut Probe, way: usize) {
        let longest = probe.0.iter().map(Vec::len).max().unwrap_or(0);
        let values = &mut probe.0[self.param];
        let Some(at) = way.checked_rem(values.len()) else { return };
        let next = values[(at + 1) % values.len()];
        match self.case {
            Case::Negative if way.is_multiple_of(2) => values[at] = !values[at],
            Case::Negative => values.iter_mut().for_each(|value| *value = !*value),
            Case::Zero => values[at] = 0,
            Case::Empty => values.clear(),
            Case::OtherLength | Case::UnequalLength if way.is_multiple_of(2) => values.insert(at, next),
            Case::OtherLength | Case::UnequalLength => _ = values.remove(at),
            Case::Unsorted => values.rotate_left(at.max(1)),
            Case::Repeats => {
                // Ties matter most at the extremes.
                let tied = [values.iter().max(), values.iter().min(), Some(&next)][way % 3];
                values[at] = tied.copied().unwrap_or(next);
            }
            Case::BeyondLength => values[0] = (longest + way % 2) as i32,
            Case::Bytes(_) | Case::Bits { .. } => {}
            Case::NonAscii => _ = values.splice(at..=at, "é".bytes().map(i32::from)),
        }
    }
}

fn first_array(task: Task<'_>) -> Option<usize> {
    task.signature().positions(Kind::Array).next().map(usize::from)
}

/// The gaps in which the answer leans on a forgiving rule of the language, depends on an order that never
/// varied, or parts from a rival.
pub(super) fn open(probes: &Probes<'_>, rivals: &[Contender], trial: &mut Trial<'_>) -> Vec<Gap> {
    trial.refuel();
    let task = probes.task();
    let can_occur = |gap: &Gap| match gap.case {
        Case::Negative | Case::Zero | Case::Unsorted | Case::Repeats if bytes::is_frame(task, gap.param) => {
            false
        }
        Case::Negative | Case::Zero if task.text() >> gap.param & 1 == 1 => false,
        Case::Negative => task.declared()[gap.param].is_none_or(|scalar: Scalar| scalar.holds(-1)),
        _ => true,
    };
    let mut matters = |&gap: &Gap| {
        (0..TRIES).any(|way| {
            let original = probes.original(way);
            let mut probe = original.clone();
            gap.widen(&mut probe, way);
            if gap.case == Case::NonAscii {
                return trial.output(&probe).is_some_and(|output| probes.is_ill_formed(output.as_slice()));
            }
            probes.shows(gap, &probe)
                && (trial.strains(&probe) && !trial.strains(&original)
                    || gap.case == Case::Unsorted && trial.output(&probe) != trial.output(&original)
                    || trial.is_disputed(rivals, &probe))
        })
    };
    let mut gaps: Vec<_> =
        probes.uncovered.iter().copied().filter(|gap| can_occur(gap) && matters(gap)).collect();
    // One length only says more than never empty.
    let fixed: Vec<_> =
        gaps.iter().filter(|gap| gap.case == Case::OtherLength).map(|gap| gap.param).collect();
    gaps.retain(|gap| gap.case != Case::Empty || !fixed.contains(&gap.param));
    gaps.extend(bytes::unvaried(probes, rivals, trial));
    gaps
}
