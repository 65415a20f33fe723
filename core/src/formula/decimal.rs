//! Rounding to decimal digits. Printing and parsing would do the same, in 20 KiB of a device's flash.

/// `mantissa` times two to the `exponent`, with over 60 bits more than a double has.
#[derive(Clone, Copy)]
struct Wide {
    mantissa: u128,
    exponent: i32,
}

impl Wide {
    /// With its highest bit as high as leaves room for a factor of ten.
    fn normal(self) -> Self {
        let shift = self.mantissa.leading_zeros() as i32 - 4;
        let mantissa = if shift < 0 { self.mantissa >> -shift } else { self.mantissa << shift };
        Self { mantissa, exponent: self.exponent - shift }
    }

    fn times_ten_to(self, power: i32) -> Self {
        (0..power.abs()).fold(self.normal(), |Self { mantissa, exponent }, _| {
            Self { mantissa: if power > 0 { mantissa * 10 } else { mantissa / 10 }, exponent }.normal()
        })
    }

    /// The nearest whole number, or the even one of two. It must be at least 1 and below 2^63.
    fn whole(self) -> u64 {
        let half = 1 << (-self.exponent - 1);
        let is_odd = self.mantissa & (2 * half) != 0;
        ((self.mantissa + half - u128::from(!is_odd)) >> -self.exponent) as u64
    }
}

/// The double nearest to `value` written with this many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    // Seventeen digits tell all doubles apart.
    if !value.is_normal() || digits >= 17 {
        return value;
    }
    let (fraction, exponent) = libm::frexp(value.abs());
    let size = Wide { mantissa: ((fraction * (1u64 << 53) as f64) as u64).into(), exponent: exponent - 53 };
    // The place of the first digit is this or one more: 78,913 / 2^18 is the logarithm of two.
    let first = ((exponent - 1) * 78_913) >> 18;
    let digits = digits.max(1) as u32;
    let mut power = digits as i32 - 1 - first;
    let mut scaled = size.times_ten_to(power);
    if scaled.whole() > 10u64.pow(digits) {
        (scaled, power) = (scaled.times_ten_to(-1), power - 1);
    }
    let near = Wide { mantissa: scaled.whole().into(), exponent: 0 }.times_ten_to(-power);
    libm::scalbn(near.mantissa as f64, near.exponent).copysign(value)
}

#[test]
fn it_rounds_as_printing_and_parsing_do() {
    let mut random = super::random::Random::new(5);
    let drawn = (0..3000).map(|at| random.sign() * random.magnitude(1.0, 1e3) * 10f64.powi(at % 590 - 295));
    let plain =
        [0.0, 0.125, 2.5, 3.5, 25.0, 9.5, 99.96, 1.0, 10.0, 10.4, 1000.0, 1e22, 1e23, 6.626_070_15e-34];
    for value in drawn.chain(plain).chain([f64::INFINITY, f64::MAX / 4.0]) {
        for digits in 1..=17 {
            let parsed: f64 = format!("{value:.*e}", digits - 1).parse().unwrap();
            assert_eq!(rounded(value, digits), parsed, "{value:e} to {digits} digits");
        }
    }
}
