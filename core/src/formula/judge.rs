//! Judges a fitted formula: its outliers, its score, whether it is exact, and its poles among the data.

use bytemuck::{Pod, Zeroable};

use super::columns;
use super::cost;
use super::fitter::Fitter;
use super::outliers::Split;
use super::sample::{Noise, Sample, Weighted};
use super::score;
use super::tree::{Formula, Function, MAX_NODES, Node};

/// What a pole among the data costs an exact formula, and what one just beside it costs any.
const POLE_BITS: f32 = 50.0;
const NEAR_POLE_BITS: f32 = 10.0;

/// A formula and how well it did.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Candidate {
    /// The formula.
    pub formula: Formula,
    /// Its size in bits, with a flat price for each fitted number.
    pub size: f32,
    /// The bits that its errors take to describe, outliers included.
    pub loss: f32,
    /// The root mean square of its errors without the outliers, as a share of the target's.
    pub error: f32,
    score: f32,
    /// A row is an outlier if its weighted error is more than this share of the sample's spread.
    pub(super) cutoff: f32,
    /// How many of the sample's rows are.
    pub(super) outliers: u16,
    is_proportional: u8,
    is_exact: u8,
}

impl Candidate {
    /// The bits that describe the table by way of this formula. Less is better.
    pub fn score(&self) -> f32 {
        self.score
    }

    /// Whether it leaves nothing but the rounding of floating-point arithmetic, on far more rows than
    /// it could have been made to fit.
    pub fn is_exact(&self) -> bool {
        self.is_exact != 0
    }

    /// This candidate from another sample, as one whose outliers on `sample` are still to be counted.
    pub(super) fn as_guide_on(&self, sample: &Sample) -> Self {
        let is_proportional = self.is_proportional & u8::from(sample.allows_proportional);
        Self { outliers: 1, is_proportional, ..*self }
    }

    /// The kind of noise it was fitted for.
    pub fn noise(&self) -> Noise {
        if self.is_proportional == 0 { Noise::Even } else { Noise::Proportional }
    }
}

impl Fitter<'_> {
    /// Judges the formula that was fitted last. It picks its own outliers, whichever rows it was fitted on.
    #[inline(never)]
    pub fn judge(&mut self, sample: &Weighted, formula: &Formula) -> Option<Candidate> {
        let fitted = self.basis.len();
        self.work += 600 + columns::work(formula.len() + 60, sample.padded());
        let values = self.tape.evaluate(formula, &sample.inputs);
        columns::range(sample.level, values)?;
        let Split { kept, squares, cutoff, bits } = Split::best(sample, values, fitted);
        let outliers = sample.sample.rows - kept.rows;
        let is_rounding =
            squares <= 4.0 * kept.floor() && outliers == 0 && score::is_beyond_chance(&kept, formula, fitted);
        let score = self.score(&kept, formula, squares) + bits;
        let size = cost::bits(formula, sample.input_bits);
        // A long series can also get down to rounding, but its last numbers barely matter.
        let is_exact =
            is_rounding && self.sites.iter().all(|&at| self.is_sharp(formula, at.into(), kept.floor()));
        // A law may have a true pole, but nothing short of an exact fit can show that.
        let pole_bits = self.pole_bits(sample, formula).or(is_rounding.then_some(POLE_BITS))?;
        score.is_finite().then(|| Candidate {
            formula: *formula,
            size: size + pole_bits,
            loss: score::loss(&kept, squares, fitted) + bits,
            error: libm::sqrt(squares / kept.squares.max(f64::MIN_POSITIVE)) as f32,
            score: score + pole_bits,
            cutoff: (cutoff / sample.spread) as f32,
            outliers: outliers.min(u16::MAX.into()) as u16,
            is_proportional: (sample.noise == Noise::Proportional).into(),
            is_exact: is_exact.into(),
        })
    }

    /// What the poles cost of the formula whose values are on the tape. Nothing if it strays from the
    /// targets between the rows, or if anything it divides by or takes the logarithm of changes sign.
    fn pole_bits(&mut self, sample: &Weighted, formula: &Formula) -> Option<f32> {
        if formula.is_constant() {
            return Some(0.0);
        }
        let guarded = must_not_vanish(formula);
        let divisors = (1..formula.len()).filter(|&at| {
            guarded[at - 1] && matches!((formula.node(at - 1), formula.node(at)), (Node::Add, Node::Power(_)))
        });
        let values = &self.tape.values;
        let cancels = |sum: usize, row: usize| {
            formula.chain(sum, Node::Add).any(|term| values[sum][row].abs() < 0.5 * values[term][row].abs())
        };
        let near_pole = divisors.into_iter().find_map(|at| {
            let (sum, terms) = (&values[at - 1], formula.chain(at - 1, Node::Add));
            terms.into_iter().find_map(|term| {
                sum.iter().zip(&values[term]).position(|(sum, term)| sum.abs() < 0.1 * term.abs())
            })
        });
        // Zero over zero is a hole where the law has a value, so a form without it must win.
        let is_hole = |row| {
            (0..formula.len()).any(|at| !guarded[at] && formula.node(at) == Node::Add && cancels(at, row))
        };
        let bits = near_pole.map_or(0.0, |row| if is_hole(row) { POLE_BITS } else { NEAR_POLE_BITS });
        let signs = |fitter: &Self| {
            (0..formula.len()).filter(|&at| guarded[at]).try_fold(0u128, |signs, at| {
                let (low, high) = columns::range(sample.level, &fitter.tape.values[at])?;
                (low > 0.0 || high < 0.0).then_some(signs << 1 | u128::from(low > 0.0))
            })
        };
        let on_rows = signs(self);
        let (low, high) = super::proof::tame_values(sample);
        let between = columns::range(sample.level, self.tape.evaluate(formula, &sample.probes));
        let stays_near = between.is_some_and(|(least, most)| least >= low && most <= high);
        (stays_near && on_rows? == signs(self)?).then_some(bits)
    }
}

/// The nodes whose zeros would be poles.
fn must_not_vanish(formula: &Formula) -> [bool; MAX_NODES] {
    let mut guarded = [false; MAX_NODES];
    for at in (1..formula.len()).rev() {
        match formula.node(at) {
            Node::Call(Function::Log) => guarded[at - 1] = true,
            Node::Power(exponent) => guarded[at - 1] = guarded[at] || exponent.value < 0.0,
            Node::Scale(_) | Node::Call(Function::Abs) => guarded[at - 1] = guarded[at],
            Node::Multiply => (guarded[at - 1], guarded[formula.left(at)]) = (guarded[at], guarded[at]),
            _ => {}
        }
    }
    guarded
}
