//! The size of a formula in bits, and which numbers count as tidy.

use core::f64::consts::{FRAC_1_PI, LOG10_E, PI};

use super::tree::{Formula, Function, Node, Number};

/// The size of a number that is not tidy.
pub const FREE_BITS: f32 = 13.0;

/// An irrational factor that tidy numbers may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    value: f64,
    bits: f32,
    /// How it is written, and whether that goes below the line.
    pub spelling: Option<(&'static str, bool)>,
}

const UNITS: [Unit; 6] = [
    Unit { value: 1.0, bits: 0.0, spelling: None },
    Unit { value: PI, bits: 7.0, spelling: Some(("pi", false)) },
    Unit { value: FRAC_1_PI, bits: 5.0, spelling: Some(("pi", true)) },
    Unit { value: FRAC_1_PI * FRAC_1_PI, bits: 9.0, spelling: Some(("pi^2", true)) },
    Unit { value: 0.398_942_280_401_432_7, bits: 9.0, spelling: Some(("sqrt(2 * pi)", true)) },
    Unit { value: LOG10_E, bits: 8.0, spelling: Some(("log(10)", true)) },
];

/// A small fraction of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tidy {
    pub above: f64,
    pub below: f64,
    pub unit: Unit,
    pub value: f64,
    pub bits: f32,
}

fn whole_bits(whole: f64) -> f32 {
    const SMALL: [f32; 11] = [0.0, 0.0, 2.5, 4.5, 4.5, 6.0, 6.5, 7.5, 6.5, 7.5, 6.5];
    let whole = whole.abs() as usize;
    let large =
        || if whole <= 20 || whole == 100 || whole == 1000 { 9.5 } else { 12.5 + (whole / 200) as f32 };
    SMALL.get(whole).copied().unwrap_or_else(large)
}

/// The tidy numbers nearest to `value`, other than zero.
pub fn tidy_near(value: f64) -> impl Iterator<Item = Tidy> {
    UNITS.into_iter().flat_map(move |unit| {
        let multiple = value / unit.value;
        let denominators: &[f64] =
            if unit.bits == 0.0 { &[1., 2., 3., 4., 5., 10.] } else { &[1., 2., 3., 4., 8.] };
        let fractions = denominators.iter().map(move |&below| (nearest_whole(multiple * below), below));
        let reciprocal = (1f64.copysign(value), nearest_whole(1.0 / multiple).abs());
        fractions.chain([reciprocal]).filter_map(move |(above, below)| {
            let bits =
                unit.bits + whole_bits(above) + whole_bits(below) + if below > 1.0 { 0.5 } else { 0.0 };
            (bits < FREE_BITS + 4.0).then(|| Tidy {
                above,
                below,
                unit,
                value: above * unit.value / below,
                bits,
            })
        })
    })
}

/// The nearest integer other than zero, up to a million.
fn nearest_whole(value: f64) -> f64 {
    f64::from(((value.abs() + 0.5) as u32).clamp(1, 1_000_000)).copysign(value)
}

/// The shortest tidy form of `value`, if it has one.
pub fn recognise(value: f64) -> Option<Tidy> {
    let matches = tidy_near(value).filter(|tidy| (tidy.value - value).abs() <= 1e-15 * value.abs());
    matches.min_by(|a, b| a.bits.total_cmp(&b.bits))
}

pub fn number_bits(number: Number) -> f32 {
    match number.integer() {
        _ if number.free => FREE_BITS,
        Some(whole) => whole_bits(whole.into()).min(FREE_BITS),
        None if number.value.abs() == 0.5 => 3.0,
        None => recognise(number.value).map_or(FREE_BITS, |tidy| tidy.bits.min(FREE_BITS)),
    }
}

/// The size of one of `inputs` inputs.
pub fn input_bits(inputs: usize) -> f32 {
    2.0 + libm::log2f(inputs as f32)
}

impl Formula {
    /// Its size in bits, as a formula over this many inputs.
    pub fn size(&self, inputs: usize) -> f32 {
        bits(self, input_bits(inputs))
    }
}

/// The size of a node, given that of an input.
pub fn node_bits(node: Node, input_bits: f32) -> f32 {
    match node {
        Node::Input(_) => input_bits,
        Node::Constant(number) => 1.5 + number_bits(number),
        Node::Scale(factor) => 0.7 + number_bits(factor),
        Node::Power(exponent) if exponent.is(2.0) => 2.0,
        Node::Power(exponent) if exponent.plus(exponent).integer().is_some() => 0.7 + number_bits(exponent),
        Node::Power(exponent) => 4.0 + number_bits(exponent),
        Node::Add => 2.0,
        Node::Multiply => 1.0,
        Node::Raise => 7.0,
        Node::Call(Function::Exp | Function::Log) => 4.5,
        Node::Call(Function::Sin | Function::Cos) => 5.5,
        Node::Call(Function::Tanh | Function::Abs) => 7.5,
        Node::Call(Function::Tan | Function::Asin | Function::Acos | Function::Atan) => 8.5,
        Node::Min | Node::Max => 8.0,
    }
}

/// The size of the subtree at `at`.
pub fn subtree_bits(formula: &Formula, at: usize, input_bits: f32) -> f32 {
    formula.span(at).map(|at| node_bits(formula.node(at), input_bits)).sum()
}

/// The size of the whole formula. Functions inside functions are rare in laws, and cost extra.
pub fn bits(formula: &Formula, input_bits: f32) -> f32 {
    let is_call = |&at: &usize| matches!(formula.node(at), Node::Call(_) | Node::Raise);
    let nestings: usize =
        (0..formula.len()).filter(is_call).map(|at| (formula.start(at)..at).filter(is_call).count()).sum();
    subtree_bits(formula, formula.root(), input_bits) + 3.0 * nestings as f32
}
