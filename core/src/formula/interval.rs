//! Interval arithmetic: bounds that hold for every input in a range, rounding included.

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use super::tree::{Formula, Function, MAX_NODES, Node, is_even};

/// How far each bound moves outwards, as a share of itself. It covers the errors of libm's functions.
const SLACK: f64 = 4.0 * f64::EPSILON;

/// Finite bounds, the lower first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn between(a: f64, b: f64) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    /// Bounds on rounded `values`, if all are finite.
    fn around(values: &[f64]) -> Option<Self> {
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(f64::MIN, f64::max);
        let bounds = Self { low: low - SLACK * low.abs(), high: high + SLACK * high.abs() };
        values.iter().chain([&bounds.low, &bounds.high]).all(|value| value.is_finite()).then_some(bounds)
    }

    /// The image under a function that only rises or only falls.
    fn map(self, function: impl Fn(f64) -> f64) -> Option<Self> {
        Self::around(&[function(self.low), function(self.high)])
    }

    /// The image under a function that has its extremes at the corners.
    fn corners(self, other: Self, function: fn(f64, f64) -> f64) -> Option<Self> {
        let pairs =
            [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        Self::around(&pairs.map(|(a, b)| function(a, b)))
    }

    fn holds_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// Whether it may hold `phase` plus a multiple of `period`.
    fn meets(self, phase: f64, period: f64) -> bool {
        let slack = SLACK * (period + self.high.max(-self.low));
        libm::ceil((self.low - slack - phase) / period) <= (self.high + slack - phase) / period
    }

    fn abs(self) -> Self {
        let ends = Self::between(self.low.abs(), self.high.abs());
        if self.holds_zero() { Self { low: 0.0, ..ends } } else { ends }
    }

    fn power(self, exponent: f64) -> Option<Self> {
        (exponent >= 0.0 || !self.holds_zero()).then_some(())?;
        let base = if is_even(exponent) { self.abs() } else { self };
        base.map(|x| libm::pow(x, exponent))
    }

    fn call(self, function: Function) -> Option<Self> {
        let ends = self.map(|x| function.of(x))?;
        match function {
            Function::Abs => Some(self.abs()),
            Function::Tan => (!self.meets(FRAC_PI_2, PI)).then_some(ends),
            Function::Sin | Function::Cos => {
                let crest = if function == Function::Sin { FRAC_PI_2 } else { 0.0 };
                Some(Self {
                    low: if self.meets(crest + PI, TAU) { -1.0 } else { ends.low.max(-1.0) },
                    high: if self.meets(crest, TAU) { 1.0 } else { ends.high.min(1.0) },
                })
            }
            _ => Some(ends),
        }
    }
}

impl Formula {
    /// Bounds on its value while each input stays within its own. Nothing if it may not be finite.
    #[inline(never)]
    pub(super) fn enclosure(&self, input: &dyn Fn(usize) -> Interval) -> Option<Interval> {
        let mut stack = heapless::Vec::<Interval, { MAX_NODES / 2 + 1 }>::new();
        for node in self.nodes() {
            let mut pop = || stack.pop();
            let value = match node {
                Node::Input(index) => input(index.into()),
                Node::Constant(number) => Interval::between(number.value, number.value),
                Node::Scale(factor) => pop()?.map(|x| x * factor.value)?,
                Node::Power(exponent) => pop()?.power(exponent.value)?,
                Node::Call(function) => pop()?.call(function)?,
                Node::Add => pop()?.corners(pop()?, |a, b| a + b)?,
                Node::Multiply => pop()?.corners(pop()?, |a, b| a * b)?,
                Node::Min => pop()?.corners(pop()?, f64::min)?,
                Node::Max => pop()?.corners(pop()?, f64::max)?,
                Node::Raise => {
                    let exponent = pop()?;
                    pop().filter(|base| base.low >= 0.0)?.corners(exponent, libm::pow)?
                }
            };
            stack.push(value).ok()?;
        }
        stack.pop()
    }
}
