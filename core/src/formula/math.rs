//! Elementary functions of a vector of rows.
//!
//! They use only correctly rounded operations and never fuse them, so every vector level and
//! platform gives the same bits. They are within a few units in the last place of libm. Firmware calls
//! them, to keep one copy of each.

use core::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LOG2_E};

use fearless_simd::prelude::*;

use super::columns::Doubles;

/// Adding this rounds a small number to an integer, and leaves that in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// The logarithm of two and pi, in parts whose multiples are exact.
const LN_2_PARTS: [f64; 2] = [f64::from_bits(0x3FE6_2E42_FEE0_0000), f64::from_bits(0x3DEA_39EF_3579_3C76)];
const PI_PARTS: [f64; 3] = [
    f64::from_bits(0x4009_21FB_5440_0000),
    f64::from_bits(0x3DE0_B461_1A60_0000),
    f64::from_bits(0x3BB3_198A_2E03_7073),
];
/// Larger angles are beyond the parts of pi, and no table determines them.
const LARGEST_ANGLE: f64 = 1e6;

/// The coefficients `sign^i / (first + step * i)!`.
const fn taylor<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut reached, mut i) = ([0.0; N], 1.0, 0, 0);
    while i < N {
        while reached < first + step * i {
            reached += 1;
            factorial *= reached as f64;
        }
        terms[i] = if i % 2 == 0 { 1.0 } else { sign } / factorial;
        i += 1;
    }
    terms
}

#[inline(always)]
pub fn splat<S: Simd>(like: Doubles<S>, value: f64) -> Doubles<S> {
    Doubles::splat(like.simd, value)
}

/// Sums the even and odd terms apart, which halves the chain of dependent operations.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
fn polynomial<S: Simd>(x: Doubles<S>, coefficients: &[f64]) -> Doubles<S> {
    let len = coefficients.len();
    let (square, mut even, mut odd) =
        (x * x, splat(x, coefficients[len - 2]), splat(x, coefficients[len - 1]));
    for pair in (0..len / 2 - 1).rev() {
        even = even * square + coefficients[2 * pair];
        odd = odd * square + coefficients[2 * pair + 1];
    }
    even + odd * x
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn exp<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    let shifted = x * LOG2_E + ROUNDER;
    let doublings = shifted - ROUNDER;
    let rest = x - doublings * LN_2_PARTS[0] - doublings * LN_2_PARTS[1];
    let scale = Doubles::from_bits((shifted.to_bits() + 1023) << 52);
    let value = (rest * polynomial(rest, &const { taylor::<12>(1, 1, 1.0) }) + 1.0) * scale;
    x.simd_lt(-708.0).select(splat(x, 0.0), x.simd_gt(709.0).select(splat(x, f64::INFINITY), value))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn log<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    const ODD: [f64; 10] =
        [1., 1. / 3., 1. / 5., 1. / 7., 1. / 9., 1. / 11., 1. / 13., 1. / 15., 1. / 17., 1. / 19.];
    let moved = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let doublings = Doubles::from_bits(moved >> 52 | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let near_one = Doubles::from_bits((moved & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let series = (ratio + ratio) * polynomial(ratio * ratio, &ODD);
    let value = doublings * LN_2_PARTS[0] + (series + doublings * LN_2_PARTS[1]);
    let too_small = x.simd_lt(0.0).select(splat(x, f64::NAN), splat(x, f64::NEG_INFINITY));
    x.simd_lt(f64::MIN_POSITIVE).select(too_small, x.simd_lt(f64::INFINITY).select(value, x))
}

/// The sine of `x` plus `half_turns` times pi.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
fn wave<S: Simd>(x: Doubles<S>, half_turns: f64) -> Doubles<S> {
    let shifted = x * FRAC_1_PI + half_turns + ROUNDER;
    let removed = shifted - ROUNDER - half_turns;
    let rest = x - removed * PI_PARTS[0] - removed * PI_PARTS[1] - removed * PI_PARTS[2];
    let square = rest * rest;
    let value = rest - rest * square * polynomial(square, &const { taylor::<10>(3, 2, -1.0) });
    let signed = Doubles::from_bits(value.to_bits() ^ shifted.to_bits() << 63);
    x.abs().simd_lt(LARGEST_ANGLE).select(signed, splat(x, f64::NAN))
}

#[inline(always)]
pub fn sin<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    wave(x, 0.0)
}

#[inline(always)]
pub fn cos<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    wave(x, 0.5)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn tanh<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    const SERIES: [f64; 6] = [1., -1. / 3., 2. / 15., -17. / 315., 62. / 2835., -1382. / 155_925.];
    let decay = exp(x.abs() * -2.0);
    let large = ((-decay + 1.0) / (decay + 1.0)).copysign(x);
    x.abs().simd_lt(0.06).select(x * polynomial(x * x, &SERIES), large)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn atan<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    const ODD: [f64; 12] = [
        1.,
        1. / 3.,
        1. / 5.,
        1. / 7.,
        1. / 9.,
        1. / 11.,
        1. / 13.,
        1. / 15.,
        1. / 17.,
        1. / 19.,
        1. / 21.,
        1. / 23.,
    ];
    let is_steep = x.abs().simd_gt(1.0);
    let mut tangent = is_steep.select(splat(x, 1.0) / x.abs(), x.abs());
    // Halving the angle twice makes the series short.
    for _ in 0..2 {
        tangent /= (tangent * tangent + 1.0).sqrt() + 1.0;
    }
    let angle = tangent * polynomial(-tangent * tangent, &ODD) * 4.0;
    is_steep.select(-angle + FRAC_PI_2, angle).copysign(x)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn whole_power<S: Simd>(x: Doubles<S>, exponent: i32) -> Doubles<S> {
    let (mut value, mut square, mut left) = (splat(x, 1.0), x, exponent.unsigned_abs());
    while left > 0 {
        if left & 1 == 1 {
            value *= square;
        }
        (square, left) = (square * square, left >> 1);
    }
    if exponent < 0 { splat(x, 1.0) / value } else { value }
}

/// Turns infinities and NaN into zero.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub fn finite<S: Simd>(x: Doubles<S>) -> Doubles<S> {
    x.abs().simd_lt(f64::INFINITY).select(x, splat(x, 0.0))
}
