//! Scores a fitted formula by validation and size, and rules out poles among the data.

use bytemuck::{Pod, Zeroable};

use super::columns::{self, set, total};
use super::cost;
use super::fitter::Fitter;
use super::math::splat;
use super::sample::{Noise, Sample};
use super::tree::{Formula, Function, MAX_NODES, Node};

/// What proportional noise costs, as the rarer kind.
const PROPORTIONAL_BITS: f32 = 4.0;

/// What a pole among the data costs an exact formula, and what one just beside it costs any.
const POLE_BITS: f32 = 30.0;
const NEAR_POLE_BITS: f32 = 10.0;

/// A formula and how well it did.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Candidate {
    /// The formula.
    pub formula: Formula,
    /// Its size in bits.
    pub size: f32,
    /// The bits that its errors take to describe, each from a fit that left that row out.
    pub loss: f32,
    /// The root mean square of those errors, as a share of the target's.
    pub error: f32,
    is_proportional: u16,
    is_exact: u16,
}

impl Candidate {
    /// The bits that describe the table by way of this formula. Less is better.
    pub fn score(&self) -> f32 {
        self.size + self.loss
    }

    /// Whether it leaves nothing but the rounding of floating-point arithmetic.
    pub fn is_exact(&self) -> bool {
        self.is_exact != 0
    }

    /// The kind of noise it was fitted for.
    pub fn noise(&self) -> Noise {
        if self.is_proportional == 0 { Noise::Even } else { Noise::Proportional }
    }
}

impl Fitter<'_> {
    /// Judges the formula that was fitted last.
    #[inline(never)]
    pub fn judge(&mut self, sample: &Sample, formula: &Formula, noise: Noise) -> Option<Candidate> {
        let (level, weight, target) = (sample.level, sample.weights(noise), sample.target);
        let fitted = self.basis.len();
        self.work += 600 + columns::work(fitted + formula.len() + 8, sample.padded());
        if fitted >= sample.rows {
            return None;
        }
        // Leaving a row out divides its error by one minus its leverage.
        let (leverage, column) = self.basis.columns.edit(fitted);
        leverage.fill(0.0);
        (0..fitted).map(column).for_each(|unit| set!(level, leverage, |sum; unit| sum + unit * unit));
        let (leverage, value) = (&*leverage, self.tape.evaluate(formula, &sample.inputs));
        let squares = total!(level, |value, target, weight, leverage| {
            let error = (value - target) * weight / (-leverage + 1.0).max(splat(value, 1e-2));
            error * error
        });
        let is_rounding = squares <= 4.0 * sample.floor(noise) && sample.rows > fitted + 1;
        // A long series can also get down to rounding, but its last numbers barely matter.
        let is_exact = is_rounding
            && self.sites.iter().all(|&at| self.is_sharp(formula, at.into(), sample.floor(noise)));
        // A law may have a true pole, but nothing short of an exact fit can show that.
        let pole_bits = self
            .pole_bits(sample, formula)
            .or(is_rounding.then_some(POLE_BITS))
            .filter(|_| squares.is_finite())?;
        let share = squares / sample.squares(noise).max(f64::MIN_POSITIVE);
        let loss = match noise {
            _ if is_rounding => {
                sample.error_bits(0.0, Noise::Even).min(sample.error_bits(0.0, Noise::Proportional))
            }
            Noise::Even => sample.error_bits(squares, noise),
            // Weights taken from the targets flatter a formula that is far too low.
            Noise::Proportional => {
                sample.error_bits(squares * (1.0 + 4.0 * share), noise) + PROPORTIONAL_BITS
            }
        };
        Some(Candidate {
            formula: *formula,
            size: cost::bits(formula, sample.input_bits) + pole_bits,
            loss,
            error: libm::sqrt(share) as f32,
            is_proportional: (noise == Noise::Proportional).into(),
            is_exact: is_exact.into(),
        })
    }

    /// What the poles cost of the formula whose values are on the tape. Nothing if it strays from the
    /// targets between the rows, or if anything it divides by or takes the logarithm of changes sign.
    fn pole_bits(&mut self, sample: &Sample, formula: &Formula) -> Option<f32> {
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
        let (low, high) = sample.bounds;
        let margin = (high - low) * if sample.inputs.count() == 1 { 0.5 } else { 2.0 };
        let between = columns::range(sample.level, self.tape.evaluate(formula, &sample.probes));
        let stays_near = between.is_some_and(|(least, most)| least >= low - margin && most <= high + margin);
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
