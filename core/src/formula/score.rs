//! The bits that describe a table by way of a formula: its structure, the digits of its fitted numbers,
//! and its errors. That is the Laplace approximation of the formula's posterior probability.
//!
//! A fitted number costs as many bits as it takes from the errors, so fitting noise gains nothing. A
//! structure that fits by luck turns up once in as many tries as its luck is worth, so it too must be
//! paid for in full.

use super::cost::{self, FREE_BITS};
use super::fitter::Fitter;
use super::sample::{Noise, Weighted};
use super::tree::{Formula, Function, Node};

/// A table of this many rows is half short.
const SHORT_ROWS: f32 = 60.0;
/// What a fitted number costs apart from its digits. A short table gets it free.
const MAGNITUDE_BITS: f32 = 5.0;
/// A number that is less significant than this only fits rounding. It pays more than any shape earns.
const ROUNDING: f64 = 1e-12;
const ROUNDING_BITS: f32 = 10.0;
/// What proportional noise costs, as the rarer kind.
const PROPORTIONAL_BITS: f32 = 4.0;
/// What hitting the rows exactly earns, and not just to their last digit: once, and for each spare row.
const HIT_BITS: f32 = 3.0;
const HIT_ROW_BITS: f32 = 1.5;
/// An exact formula's spare rows hold at least this many times the bits of its structure.
const EXACT_EVIDENCE: f32 = 2.0;
/// The scatter that is assumed where no row is spare, as a share of the spread.
const UNKNOWN_SCATTER: f64 = 0.01;

/// What a short table adds to the price, in proportion to its [`shortness`].
mod short {
    /// For each bit of structure, and more for each beyond those of a plain curve.
    pub const PER_BIT: f32 = 0.3;
    pub const PLAIN_BITS: f32 = 14.0;
    pub const PER_FURTHER_BIT: f32 = 0.75;
    /// For anything but a line.
    pub const CURVED: f32 = 2.0;
    /// For each function other than a power, `exp`, `log` or `abs`.
    pub const RARE_FUNCTION: f32 = 4.0;
    /// For each scale that is not fitted.
    pub const FIXED_SCALE: f32 = 5.0;
    /// For a fitted offset, and again if it belongs to a polynomial. Both are commoner than their size says.
    pub const OFFSET: f32 = -4.0;
    pub const POLYNOMIAL: f32 = -5.8;
    pub const PROPORTIONAL: f32 = 2.0;
    /// For each doubling of the scatter beyond a usual share of the spread: a poor fit is more often the
    /// wrong curve than a poor instrument.
    pub const PER_SCATTER_DOUBLING: f32 = 2.5;
    pub const USUAL_SCATTER: f32 = 0.02;
}

/// From 1 for a handful of rows to 0 for hundreds. Short tables are mostly measurements of plain curves
/// in arbitrary units, and many odd formulas fit them by luck.
fn shortness(sample: &Weighted) -> f32 {
    let ratio = sample.sample.rows as f32 / SHORT_ROWS;
    1.0 / (1.0 + ratio * ratio)
}

/// The price of a fitted number, given the square of its ratio to its standard error.
pub fn number_bits(sample: &Weighted, significance: f64) -> f32 {
    MAGNITUDE_BITS * (1.0 - shortness(sample)) + 0.5 * libm::log2(1.0 + significance.min(f64::MAX)) as f32
}

/// The price of a scale that is not fitted, and so holds only in the table's own units.
pub fn fixed_scale_bits(sample: &Weighted) -> f32 {
    shortness(sample) * short::FIXED_SCALE
}

/// The variance of a row, from the sum of squared errors that `fitted` numbers left. A formula gets no
/// credit for coming nearer to the targets than their digits go.
pub fn variance(sample: &Weighted, squares: f64, fitted: usize) -> f64 {
    let spare = sample.rows.saturating_sub(fitted);
    let variance = match spare {
        0 => UNKNOWN_SCATTER * UNKNOWN_SCATTER * sample.spread * sample.spread,
        _ if squares <= 4.0 * sample.floor() => sample.discounted(0.0) / sample.rows as f64,
        _ => sample.discounted(squares) / spare as f64,
    };
    variance.max(sample.resolution)
}

/// A sum of squared errors that is rounding, or nothing beside the table's last digit.
pub fn negligible(sample: &Weighted) -> f64 {
    sample.floor().max(1e-9 * sample.resolution)
}

/// The bits of the errors, but for a constant of the sample.
pub fn loss(sample: &Weighted, squares: f64, fitted: usize) -> f32 {
    let is_hit = squares <= 4.0 * negligible(sample);
    let (squares, noise_bits) = match sample.noise {
        // Weights taken from the targets flatter a formula that is far too low.
        Noise::Proportional if !is_hit => (
            squares * (1.0 + 4.0 * squares / sample.squares),
            PROPORTIONAL_BITS + shortness(sample) * short::PROPORTIONAL,
        ),
        _ => (squares, 0.0),
    };
    let spare = sample.rows.saturating_sub(fitted) as f32;
    let row_bits = 0.5 * libm::log2(variance(sample, squares, fitted)) - libm::log2(sample.spread);
    let errors = sample.rows as f64 * row_bits;
    // A smooth `max(excess, 0)`.
    let excess = row_bits as f32 - libm::log2f(short::USUAL_SCATTER);
    let doublings = excess.max(0.0) + 0.5 * libm::log2f(1.0 + libm::exp2f(-2.0 * excess.abs()));
    let scatter =
        0.5 * libm::log2f(1.0 + spare) + shortness(sample) * short::PER_SCATTER_DOUBLING * doublings;
    let bonus =
        if is_hit && spare + 1.0 >= fitted.max(2) as f32 { HIT_BITS + HIT_ROW_BITS * spare } else { 0.0 };
    errors as f32 + scatter + noise_bits - bonus
}

/// The size without the fitted numbers.
fn structure_bits(sample: &Weighted, formula: &Formula) -> f32 {
    cost::bits(formula, sample.input_bits) - FREE_BITS * formula.free_numbers() as f32
}

/// Whether hitting every row is more than the formula's numbers and structure could have done by luck.
pub fn is_beyond_chance(sample: &Weighted, formula: &Formula, fitted: usize) -> bool {
    let spare = sample.rows.saturating_sub(fitted);
    let row_bits = || {
        let deviation =
            (sample.bounds.1 - sample.bounds.0) / libm::sqrt(12.0 * variance(sample, 0.0, fitted));
        libm::log2(1.0 + deviation) as f32 + HIT_ROW_BITS
    };
    spare > fitted.max(2)
        && (formula.is_constant()
            || spare as f32 * row_bits() >= EXACT_EVIDENCE * structure_bits(sample, formula))
}

impl Fitter<'_> {
    /// The score of the formula that was fitted last, which leaves this sum of squared errors.
    pub fn score(&self, sample: &Weighted, formula: &Formula, squares: f64) -> f32 {
        let (fitted, structure) = (self.basis.len(), structure_bits(sample, formula));
        let variance = variance(sample, squares, fitted);
        let significances = self.effects(formula).map(|effect| effect * effect / variance);
        let idle = core::iter::repeat_n(0.0, formula.free_numbers().saturating_sub(fitted));
        let bits = |significance| number_bits(sample, significance);
        let fitted_bits =
            |significance| bits(significance) + f32::from(significance < ROUNDING) * ROUNDING_BITS;
        let numbers: f32 = significances.map(fitted_bits).chain(idle.map(bits)).sum();
        structure
            + shortness(sample) * surcharge(formula, structure)
            + numbers
            + loss(sample, squares, fitted)
    }
}

/// What the shortest tables add to the bits of a formula's structure.
fn surcharge(formula: &Formula, structure: f32) -> f32 {
    let is_rare = |node: &Node| match node {
        Node::Call(function) => !matches!(function, Function::Exp | Function::Log | Function::Abs),
        _ => matches!(node, Node::Min | Node::Max | Node::Raise),
    };
    let is_polynomial = formula.nodes().all(|node| match node {
        Node::Power(exponent) => exponent.integer().is_some_and(|whole| whole > 0),
        _ => !matches!(node, Node::Call(_)) && !is_rare(&node),
    });
    let (scales, terms) = (fixed_scales(formula), formula.chain(formula.root(), Node::Add));
    let is_offset = |term| matches!(formula.node(term), Node::Constant(number) if number.free);
    let has_offset = scales == 0 && !formula.is_constant() && terms.clone().any(is_offset);
    let items = [
        (structure, short::PER_BIT),
        ((structure - short::PLAIN_BITS).max(0.0), short::PER_FURTHER_BIT),
        (f32::from(!formula.is_linear() || formula.is_constant()), short::CURVED),
        (formula.nodes().filter(is_rare).count() as f32, short::RARE_FUNCTION),
        (scales as f32, short::FIXED_SCALE),
        (f32::from(has_offset), short::OFFSET),
        (f32::from(has_offset && is_polynomial && terms.count() > 2), short::POLYNOMIAL),
    ];
    items.into_iter().map(|(count, bits)| count * bits).sum()
}

/// How many more numbers the formula would need to hold in any units: one for `sin(x)`, `x + x^2` or a
/// whole formula without a fitted factor.
fn fixed_scales(formula: &Formula) -> usize {
    let (mut scalable, mut count) = (0u128, 0);
    for (at, node) in formula.nodes().enumerate() {
        let last = at > 0 && scalable >> (at - 1) & 1 == 1;
        let first = node.operands() == 2 && scalable >> formula.left(at) & 1 == 1;
        let (is_scalable, is_fixed) = match node {
            Node::Input(_) => (false, false),
            Node::Constant(number) => (number.free, false),
            Node::Scale(factor) => (factor.free || last, false),
            Node::Power(_) | Node::Call(Function::Abs) => (last, false),
            Node::Multiply => (first || last, false),
            Node::Add | Node::Min | Node::Max => (first && last, !first && !last),
            Node::Raise => (false, true),
            // A change of units only shifts a logarithm, which a sum around it takes up.
            Node::Call(Function::Log) => {
                let mut above = core::iter::successors(formula.parent(at), |&at| formula.parent(at))
                    .map(|at| formula.node(at));
                let is_term = above.find(|node| !matches!(node, Node::Scale(_))) == Some(Node::Add);
                (false, !last && !is_term && formula.node(at - 1) != Node::Add)
            }
            Node::Call(_) => (false, !last),
        };
        scalable |= u128::from(is_scalable) << at;
        count += usize::from(is_fixed);
    }
    count + usize::from(scalable >> formula.root() & 1 == 0)
}
