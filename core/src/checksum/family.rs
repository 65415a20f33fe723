//! The solvers, and what they are given.

use super::{Rule, crc, hash, mask};
#[cfg(feature = "checksum")]
use super::{catalogue, digest, fletcher, linear, sum, weights, xor};
use crate::resume::{Meter, Work};
use crate::search::Cost;

/// The most rules that one solver reports. More than a few would be chance.
const MOST_FOUND: usize = 12;

/// A message and its check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample<'a> {
    /// The elements that the check covers. They are bytes, unless [`Samples::element_bits`] says otherwise.
    pub message: &'a [i32],
    /// The check.
    pub check: u64,
}

/// Messages with checks of one width.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    /// At least two. The first few do most of the work, so those should be short and varied.
    pub all: &'a [Sample<'a>],
    /// The bits of a check, from 1 to 64.
    pub width: u32,
    /// The bits of an element: 1, 8, 16, or 32 if elements may be anything.
    pub element_bits: u32,
    /// The bits of each message's last byte that hold data, if the check starts within that byte. The others are 0.
    pub last_bits: Option<u32>,
}

impl Samples<'_> {
    pub(super) fn mask(&self) -> u64 {
        mask(self.width)
    }

    pub(super) fn have_one_length(&self) -> bool {
        self.all.iter().all(|sample| sample.message.len() == self.all[0].message.len())
    }

    /// The work of reading one message.
    pub(super) fn work(&self) -> Work {
        8 + self.all[self.all.len() / 2].message.len() as Work
    }
}

/// Rules that one solver finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// The exclusive or of bits, nibbles, bytes or words.
    #[cfg(feature = "checksum")]
    Xor,
    /// A sum of bits, nibbles, bytes or words, under any modulus.
    #[cfg(feature = "checksum")]
    Sum,
    /// A CRC of the catalogue, which two or three messages can show.
    #[cfg(feature = "checksum")]
    Catalogue,
    /// Any CRC.
    Crc,
    /// A sum, and the sum of its running values.
    #[cfg(feature = "checksum")]
    Fletcher,
    /// A register that is multiplied for each element.
    Multiply,
    /// A register that is rotated for each element.
    Rotate,
    /// Each set bit mixes in the state of a shift register.
    #[cfg(feature = "checksum")]
    Digest,
    /// A sum with weights that repeat or count up.
    #[cfg(feature = "checksum")]
    Weighted,
    /// A multiplied register with a last constant.
    MultiplyFinished,
    /// A rotated register with a last constant, or one that is shifted with feedback once for each element.
    RotateFinished,
    /// The remainder of the message as a long number.
    #[cfg(feature = "checksum")]
    Remainder,
    /// Any function that is linear over bits.
    #[cfg(feature = "checksum")]
    Linear,
    /// A sum with any weight for each position.
    #[cfg(feature = "checksum")]
    Positional,
}

impl Family {
    /// Every family with the bits that it takes to name it, likeliest first.
    pub const ALL: &[(Self, Cost)] = &[
        #[cfg(feature = "checksum")]
        (Self::Xor, 2),
        #[cfg(feature = "checksum")]
        (Self::Sum, 2),
        #[cfg(feature = "checksum")]
        (Self::Catalogue, 2),
        (Self::Crc, 2),
        #[cfg(feature = "checksum")]
        (Self::Fletcher, 4),
        (Self::Multiply, 5),
        (Self::Rotate, 5),
        #[cfg(feature = "checksum")]
        (Self::Digest, 5),
        #[cfg(feature = "checksum")]
        (Self::Weighted, 8),
        (Self::MultiplyFinished, 9),
        (Self::RotateFinished, 11),
        #[cfg(feature = "checksum")]
        (Self::Remainder, 11),
        #[cfg(feature = "checksum")]
        (Self::Linear, 12),
        #[cfg(feature = "checksum")]
        (Self::Positional, 14),
    ];

    /// Whether the checks can all be far below the width.
    pub(crate) fn may_stay_small(self) -> bool {
        #[cfg(feature = "checksum")]
        let sums = !self.scatters();
        #[cfg(not(feature = "checksum"))]
        let sums = false;
        sums || self == Self::Multiply
    }

    /// Whether the solver can miss a rule when the messages come with more or fewer constant bytes in front. For the
    /// others, those only change a constant.
    #[cfg(feature = "checksum")]
    pub fn needs_exact_start(self, width: u32, has_one_length: bool) -> bool {
        match self {
            Self::Catalogue | Self::Fletcher | Self::RotateFinished | Self::Remainder => true,
            // Two bytes a word change places, but more move out of line.
            Self::Xor | Self::Sum => width > 16,
            // These may count positions from the end.
            Self::Digest | Self::Weighted | Self::Linear => !has_one_length,
            _ => false,
        }
    }

    /// Whether messages that differ get the same check only by chance.
    #[cfg(feature = "checksum")]
    pub fn scatters(self) -> bool {
        !matches!(self, Self::Xor | Self::Sum | Self::Weighted | Self::Positional)
    }

    /// Whether the rules read the elements in order, without regard to their positions.
    #[cfg(feature = "checksum")]
    pub fn is_sequential(self) -> bool {
        use Family::{Catalogue, Crc, Digest, Multiply, MultiplyFinished, Rotate, RotateFinished};
        matches!(self, Catalogue | Crc | Digest | Multiply | MultiplyFinished | Rotate | RotateFinished)
    }
}

/// What a solver works with.
pub struct Solver<'a> {
    pub(super) samples: Samples<'a>,
    pub(super) words: &'a mut [u64],
    pub(super) meter: &'a mut Meter,
}

/// Takes a rule that may fit, with the work of finding that out.
pub(super) type Offer<'a> = &'a mut dyn FnMut(Rule, &mut Meter);

impl<'a> Solver<'a> {
    /// The words of working memory for messages of up to `longest` bytes. With fewer, longer messages only test what
    /// the shorter ones show of a polynomial.
    pub const fn words_for(longest: usize) -> usize {
        4 * (longest / 4 + 6)
    }

    /// `words` is working memory, of at least [`Self::words_for`]`(0)`.
    pub fn new(samples: Samples<'a>, words: &'a mut [u64], meter: &'a mut Meter) -> Self {
        Self { samples, words, meter }
    }

    /// Gives `found` rules of `family` that fit every sample.
    pub fn solve(&mut self, family: Family, found: &mut dyn FnMut(Rule)) {
        let (samples, mut count) = (self.samples, 0);
        let offer: Offer<'_> = &mut |rule, meter| {
            let fits = |sample: &Sample<'_>| {
                meter.spend(rule.work(sample.message.len()));
                rule.value(sample.message) == sample.check
            };
            // A solver takes its constants from the first sample, so the last is a better first test.
            if count < MOST_FOUND && samples.all.iter().rev().all(fits) {
                count += 1;
                found(rule);
            }
        };
        self.meter.spend(30);
        let (bytes, narrow) = (samples.element_bits <= 8, samples.width <= 32);
        match family {
            Family::Crc if bytes && samples.width >= 3 => crc::solve(self, offer),
            Family::Multiply => hash::solve_multiplier(self, false, offer),
            Family::MultiplyFinished => hash::solve_multiplier(self, true, offer),
            Family::Rotate if narrow => hash::solve_rotation(self, offer),
            Family::RotateFinished if narrow => hash::solve_finished(self, offer),
            #[cfg(feature = "checksum")]
            _ if samples.element_bits > 16 => {}
            #[cfg(feature = "checksum")]
            _ => match family {
                Family::Catalogue if bytes => catalogue::solve(self, offer),
                Family::Xor if narrow => xor::solve(self, offer),
                Family::Sum if narrow => sum::solve(self, offer),
                Family::Fletcher if narrow => fletcher::solve(self, offer),
                Family::Digest if narrow && bytes && samples.width >= 4 => digest::solve(self, offer),
                Family::Weighted if narrow => weights::solve_patterns(self, offer),
                Family::Remainder if narrow && bytes => weights::solve_powers(self, offer),
                Family::Positional if narrow => weights::solve_positions(self, offer),
                Family::Linear if narrow && bytes => linear::solve(self, offer),
                _ => {}
            },
            #[cfg(not(feature = "checksum"))]
            _ => {}
        }
    }
}
