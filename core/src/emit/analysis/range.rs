//! Intervals, and what each operator makes of them.

use crate::emit::Scalar;
use crate::lang::{Op, Product};

/// The numbers from `low` through `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i32,
    pub high: i32,
}

/// The least and greatest value of something, before it wraps.
pub type Bounds = (i64, i64);

impl Range {
    pub const FULL: Self = Self { low: i32::MIN, high: i32::MAX };
    pub const NATURAL: Self = Self { low: 0, high: i32::MAX };
    pub const BIT: Self = Self { low: 0, high: 1 };
    pub const SHIFTS: Self = Self { low: 0, high: 31 };
    pub const WIDE_SHIFTS: Self = Self { low: 0, high: 63 };

    /// The values that a declared type gives to a program.
    pub fn of(scalar: Scalar) -> Self {
        Self::fitting(scalar.numbers().into_inner()).unwrap_or(Self::FULL)
    }

    pub const fn only(value: i32) -> Self {
        Self { low: value, high: value }
    }

    /// The range with these bounds, unless they need more than 32 bits.
    pub fn fitting((low, high): Bounds) -> Option<Self> {
        Some(Self { low: low.try_into().ok()?, high: high.try_into().ok()? })
    }

    pub fn bounds(self) -> Bounds {
        (self.low.into(), self.high.into())
    }

    pub fn value(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low)
    }

    pub const fn has(self, value: i32) -> bool {
        self.low <= value && value <= self.high
    }

    pub const fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub const fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The part within `bounds`. If there is none the code never runs, and any answer will do.
    pub fn narrowed(self, (low, high): Bounds) -> Self {
        let (low, high) = (low.max(self.low.into()), high.min(self.high.into()));
        Self::fitting((low, high)).filter(|_| low <= high).unwrap_or(self)
    }

    /// A range that also holds `other`, grown in few large steps so that loops settle quickly.
    pub fn widened(self, other: Self) -> Self {
        let low = [self.low, 0, -1].into_iter().find(|&low| low <= other.low.min(self.low));
        let high = [self.high, 1, 0xFF, 0xFFFF].into_iter().find(|&high| high >= other.high.max(self.high));
        Self { low: low.unwrap_or(i32::MIN), high: high.unwrap_or(i32::MAX) }
    }

    /// The values of `a op b`.
    pub fn after(op: Op, a: Self, b: Self) -> Self {
        match (a.value(), b.value()) {
            (Some(a), Some(b)) => Self::only(op.apply(a, b)),
            _ => Self::fitting(Self::unwrapped(op, a, b)).unwrap_or(Self::FULL),
        }
    }

    /// Bounds on `a op b` as if numbers had no limit.
    pub fn unwrapped(op: Op, a: Self, b: Self) -> Bounds {
        let ((a_low, a_high), (b_low, b_high)) = (a.bounds(), b.bounds());
        let corners = |b: &[i64], apply: fn(i64, i64) -> i64| {
            let values = b.iter().flat_map(|&b| [apply(a_low, b), apply(a_high, b)]);
            values.fold((i64::MAX, i64::MIN), |(low, high), value| (low.min(value), high.max(value)))
        };
        let divisors =
            [b_low, b_high, (-1).clamp(b_low, b_high), 0.clamp(b_low, b_high), 1.clamp(b_low, b_high)];
        let counts: [i64; 2] =
            b.value().map_or(b, |count| Self::only(count & 31)).or(Self::SHIFTS).bounds().into();
        match op {
            Op::Copy => a.bounds(),
            Op::Neg => (-a_high, -a_low),
            Op::Not => (!a_high, !a_low),
            Op::Abs => (a_low.max(-a_high).max(0), a_high.max(-a_low)),
            Op::Signed8 => a.or(Self { low: i8::MIN.into(), high: i8::MAX.into() }).bounds(),
            Op::Signed16 => a.or(Self { low: i16::MIN.into(), high: i16::MAX.into() }).bounds(),
            Op::Add => (a_low + b_low, a_high + b_high),
            Op::Sub => (a_low - b_high, a_high - b_low),
            Op::Mul => corners(&[b_low, b_high], |a, b| a * b),
            Op::Div => corners(&divisors, |a, b| a.checked_div(b).unwrap_or(0)),
            Op::FloorDiv => {
                corners(&divisors, |a, b| (a * b.signum()).checked_div_euclid(b.abs()).unwrap_or(0))
            }
            Op::Rem => {
                let most = (b_high.max(-b_low) - 1).max(0);
                (a_low.clamp(-most, 0), a_high.clamp(0, most))
            }
            Op::FloorMod => ((b_low + 1).min(0), (b_high - 1).max(0)),
            Op::Min => (a_low.min(b_low), a_high.min(b_high)),
            Op::Max => (a_low.max(b_low), a_high.max(b_high)),
            Op::And if a.is_natural() || b.is_natural() => (
                0,
                [a, b]
                    .iter()
                    .filter(|range| range.is_natural())
                    .fold(i64::MAX, |most, range| most.min(range.high.into())),
            ),
            Op::And | Op::Or | Op::Xor => {
                let both = a.join(b);
                let mask = i64::from((both.high.max(!both.low) as u32 + 1).next_power_of_two() - 1);
                (if both.is_natural() { 0 } else { !mask }, mask)
            }
            Op::Shl => corners(&counts, |a, count| a << count),
            Op::Ushr if !a.is_natural() && counts[0] == 0 => Self::FULL.bounds(),
            Op::Ushr if !a.is_natural() => (0, i64::from(u32::MAX) >> counts[0]),
            Op::Shr | Op::Ushr => corners(&counts, |a, count| a >> count),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => Self::BIT.bounds(),
            Op::Ult | Op::Ule | Op::Ugt | Op::Uge => Self::BIT.bounds(),
            Op::Udiv | Op::Urem | Op::Umin | Op::Umax => {
                let ((a_low, a_high), (b_low, b_high)) = (a.unsigned(), b.unsigned());
                let bounds = match op {
                    _ if op.divides() && b_high == 0 => (0, 0),
                    Op::Udiv => (0, a_high / b_low.max(1)),
                    Op::Urem => (0, a_high.min(b_high - 1)),
                    Op::Umin => (a_low.min(b_low), a_high.min(b_high)),
                    _ => (a_low.max(b_low), a_high.max(b_high)),
                };
                Self::fitting(bounds).unwrap_or(Self::FULL).bounds()
            }
        }
    }

    /// Bounds on the same bits without a sign.
    fn unsigned(self) -> Bounds {
        let is_split = self.has(-1) && self.has(0);
        if is_split { (0, u32::MAX.into()) } else { ((self.low as u32).into(), (self.high as u32).into()) }
    }

    /// The outcome of an unsigned comparison, if it is certain.
    pub fn decides_unsigned(op: Op, a: Self, b: Self) -> Option<bool> {
        let ((a_low, a_high), (b_low, b_high)) = (a.unsigned(), b.unsigned());
        let [one, other] = [(a_low, b_high), (a_high, b_low)].map(|(a, b)| op.apply(a as i32, b as i32));
        (one == other).then_some(one != 0)
    }

    /// The values of an exact product, if it surely needs no more than 31 bits and a sign.
    pub fn after_product(op: Product, a: Self, b: Self, c: Self) -> Option<Self> {
        let bounds = |range: Self| if op.is_unsigned() { range.unsigned() } else { range.bounds() };
        let [a, b, c] = [a, b, c].map(bounds).map(|(low, high)| (i128::from(low), i128::from(high)));
        let products = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
        let lasts = match op.second().divides() {
            true => [c.0, c.1, (-1).clamp(c.0, c.1), 0.clamp(c.0, c.1), 1.clamp(c.0, c.1)],
            false if c.0 >= 0 && c.1 < 64 => [c.0, c.1, c.1, c.1, c.1],
            false => [0, 63, 63, 63, 63],
        };
        let apply = |product: i128, c| {
            if op.second().divides() { product.checked_div(c).unwrap_or(0) } else { product >> c }
        };
        let values = products.into_iter().flat_map(|product| lasts.map(|c| apply(product, c)));
        Some(Self { low: values.clone().min()?.try_into().ok()?, high: values.max()?.try_into().ok()? })
    }

    /// This range if it is within `outer`, else `outer`.
    const fn or(self, outer: Self) -> Self {
        if self.is_within(outer) { self } else { outer }
    }
}

#[cfg(test)]
mod tests {
    use super::{Op, Range};

    #[test]
    fn ranges_hold_every_result() {
        let points = [i32::MIN, i32::MIN + 1, -300, -2, -1, 0, 1, 2, 7, 31, 32, 255, i32::MAX];
        let spans = || (0..points.len()).flat_map(|low| (low..points.len()).map(move |high| low..high + 1));
        let range = |points: &[i32]| Range { low: points[0], high: points[points.len() - 1] };
        for (&op, a, b) in
            Op::ALL.iter().flat_map(|op| spans().flat_map(move |a| spans().map(move |b| (op, a.clone(), b))))
        {
            let result = Range::after(op, range(&points[a.clone()]), range(&points[b.clone()]));
            for (&a, &b) in points[a].iter().flat_map(|a| points[b.clone()].iter().map(move |b| (a, b))) {
                assert!(result.has(op.apply(a, b)), "{a} {op:?} {b} is not in {result:?}");
            }
        }
    }
}
