//! Proves by bisection that a formula is finite between the rows, and stays near their targets.

use serde::{Deserialize, Serialize};

use super::fitter::Fitter;
use super::interval::Interval;
use super::judge::Candidate;
use super::pause::{Pause, complete};
use super::sample::Weighted;
use super::tree::{Formula, MAX_INPUTS};
use crate::resume::Work;

/// How far a formula may go beyond the targets, as a share of their range: with one input, and with several.
const MARGINS: [f64; 2] = [0.5, 2.0];
/// A proof gives up after this many halvings of one piece, or after this many pieces of a range, of the
/// line between two rows, and of a box.
const DEPTH: u32 = 50;
const RANGE_PIECES: u32 = 16_384;
const LINE_PIECES: u32 = 512;
const BOX_PIECES: u32 = 2048;
/// The rows on which rounding errors are bounded.
const ROUNDING_ROWS: usize = 8;
/// Rounding is harmless below this share of the targets, whatever their errors.
const HARMLESS_ROUNDING: f64 = 1e-8;
const WORK_PER_NODE: Work = 25;

/// What is proved of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Proof {
    /// Nothing. Only an exact formula is given without a proof, since a law may have a pole.
    None,
    /// It is finite and near the targets on the line from each row to the next.
    BetweenRows,
    /// It is also finite for all inputs within their ranges. With one input, the two are the same.
    Everywhere,
}

/// The inputs that a formula is valid for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    ranges: [(f64, f64); MAX_INPUTS],
    inputs: u8,
    /// What is proved there.
    pub proof: Proof,
}

impl Domain {
    /// The least and the greatest value of each input, among the rows that were fitted.
    pub fn ranges(&self) -> &[(f64, f64)] {
        &self.ranges[..self.inputs.into()]
    }

    /// Nothing if a range is not one. There are at most [`MAX_INPUTS`].
    pub(crate) fn new(given: &[(f64, f64)], proof: Proof) -> Option<Self> {
        let mut ranges = [(0.0, 0.0); MAX_INPUTS];
        ranges[..given.len()].copy_from_slice(given);
        let are_ranges = given.iter().all(|&(low, high)| low <= high && low.is_finite() && high.is_finite());
        are_ranges.then_some(Self { ranges, inputs: given.len() as u8, proof })
    }

    fn unproved(sample: &Weighted) -> Self {
        let mut ranges = [(0.0, 0.0); MAX_INPUTS];
        for (input, range) in ranges.iter_mut().enumerate().take(sample.inputs.count()) {
            let values = sample.kept().map(|row| sample.inputs[input][row]);
            *range =
                values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        }
        Self { ranges, inputs: sample.inputs.count() as u8, proof: Proof::None }
    }

    /// The ranges of the rows that are kept, and what can be proved of `formula` there.
    pub(super) fn of(sample: &Weighted, formula: &Formula) -> Self {
        let mut domain = Self::unproved(sample);
        let mut prover = Prover { formula, fitter: None };
        if complete(prover.is_tame(sample, &domain)) {
            let is_finite = domain.inputs == 1
                || complete(prover.holds_in_box(&domain, (f64::MIN, f64::MAX), BOX_PIECES));
            domain.proof = if is_finite { Proof::Everywhere } else { Proof::BetweenRows };
        }
        domain
    }
}

/// The values that a formula may take between the rows.
pub fn tame_values(sample: &Weighted) -> (f64, f64) {
    let (low, high) = sample.bounds;
    let margin =
        (high - low) * MARGINS[usize::from(sample.inputs.count() > 1)] + HARMLESS_ROUNDING * high.max(-low);
    (low - margin, high + margin)
}

/// Whether a candidate owes nothing to floating-point rounding, and is tame unless it is exact.
pub async fn is_sound(sample: &Weighted<'_>, candidate: &Candidate, fitter: &mut Fitter<'_>) -> bool {
    let mut prover = Prover { formula: &candidate.formula, fitter: Some(fitter) };
    let typical = libm::sqrt(sample.squares / sample.rows as f64);
    let tolerance = (typical * f64::from(candidate.error).max(HARMLESS_ROUNDING))
        .max(0.01 * libm::sqrt(sample.resolution));
    for row in sample.kept().step_by(sample.rows.div_ceil(ROUNDING_ROWS)) {
        prover.pause().await;
        let bounds =
            prover.enclose(&|input| Interval::between(sample.inputs[input][row], sample.inputs[input][row]));
        // A row at the very edge of a root's domain has no bounds, and no rounding to speak of.
        if !bounds.is_none_or(|bounds| (bounds.high - bounds.low) * sample.weights[row] <= tolerance) {
            return false;
        }
    }
    candidate.is_exact() || prover.is_tame(sample, &Domain::unproved(sample)).await
}

struct Prover<'a, 'm> {
    formula: &'a Formula,
    /// What counts the work, if that counts.
    fitter: Option<&'a mut Fitter<'m>>,
}

/// One of the `2^depth` equal parts of a range.
#[derive(Clone, Copy, Default)]
struct Piece {
    index: u64,
    depth: u32,
}

impl Piece {
    fn of(self, (from, to): (f64, f64)) -> Interval {
        let count = 1u64 << self.depth;
        let at =
            |index: u64| if index == count { to } else { from + (to - from) * (index as f64 / count as f64) };
        Interval::between(at(self.index), at(self.index + 1))
    }

    /// Its extent along one of `sides` sides of a box, which are halved in turn.
    fn along(self, side: usize, sides: usize) -> Self {
        (side as u32..self.depth).step_by(sides).fold(Self::default(), |piece, level| Self {
            index: piece.index << 1 | self.index >> (self.depth - 1 - level) & 1,
            depth: piece.depth + 1,
        })
    }
}

impl Prover<'_, '_> {
    fn pause(&mut self) -> Pause {
        self.fitter.as_mut().map(|fitter| fitter.pause()).unwrap_or_default()
    }

    fn enclose(&mut self, input: &dyn Fn(usize) -> Interval) -> Option<Interval> {
        if let Some(fitter) = &mut self.fitter {
            fitter.work += WORK_PER_NODE * self.formula.len() as Work;
        }
        self.formula.enclosure(input)
    }

    async fn is_tame(&mut self, sample: &Weighted<'_>, domain: &Domain) -> bool {
        let values = tame_values(sample);
        if self.formula.is_constant() {
            return true;
        } else if domain.inputs == 1 {
            return self.holds_in_box(domain, values, RANGE_PIECES).await;
        }
        // The corners of the box may be impossible, so it is only a short cut.
        if self.holds_in_box(domain, values, 1).await {
            return true;
        }
        for (from, to) in sample.kept().zip(sample.kept().skip(1)) {
            let line =
                |piece: Piece, input: usize| piece.of((sample.inputs[input][from], sample.inputs[input][to]));
            if !self.holds(values, LINE_PIECES, &line).await {
                return false;
            }
        }
        true
    }

    async fn holds_in_box(&mut self, domain: &Domain, values: (f64, f64), pieces: u32) -> bool {
        let used = (0..domain.ranges().len())
            .fold(0u32, |used, input| used | u32::from(self.formula.uses(input)) << input);
        self.holds(values, pieces, &|piece, input| {
            let side = (used & ((1 << input) - 1)).count_ones();
            piece.along(side as usize, used.count_ones() as usize).of(domain.ranges[input])
        })
        .await
    }

    /// Whether the formula stays within `low..=high` on a region, given each input's bounds on a piece of it.
    async fn holds(
        &mut self,
        (low, high): (f64, f64),
        pieces: u32,
        bounds: &dyn Fn(Piece, usize) -> Interval,
    ) -> bool {
        let mut piece = Piece::default();
        for _ in 0..pieces {
            self.pause().await;
            let value = self.enclose(&|input| bounds(piece, input));
            if value.is_some_and(|value| value.low >= low && value.high <= high) {
                let finished = piece.index.trailing_ones();
                if finished == piece.depth {
                    return true;
                }
                piece = Piece { index: piece.index >> finished | 1, depth: piece.depth - finished };
            } else if piece.depth < DEPTH {
                piece = Piece { index: piece.index << 1, depth: piece.depth + 1 };
            } else {
                break;
            }
        }
        false
    }
}
