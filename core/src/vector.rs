//! The operators on sixteen integers at once. Every vector level gives the values of [`Op::apply`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, i64x8, mask32x16, u32x16, u64x8};

use crate::lang::Op;

/// The integers in one vector, on every level.
pub const LANES: usize = 16;

/// Without a vector unit, sixteen copies of each operator only fill the flash, and integer division is
/// quicker than a detour through floats.
const LANE_BY_LANE: bool = cfg!(any(target_arch = "arm", target_arch = "riscv32"));

pub(crate) type Lanes<S> = i32x16<S>;
pub(crate) type Mask<S> = mask32x16<S>;

/// Loads the first sixteen values.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[i32]) -> Lanes<S> {
    Lanes::from_slice(simd, &values[..LANES])
}

/// Overwrites the first sixteen values.
#[inline(always)]
pub(crate) fn store<S: Simd>(lanes: Lanes<S>, values: &mut [i32]) {
    lanes.store_slice(&mut values[..LANES]);
}

/// Each lane's own number.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> Lanes<S> {
    load(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// The lanes below `count`.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    lane_numbers(simd).simd_lt(count as i32)
}

/// [`Op::apply`] in every lane.
#[inline(always)]
pub(crate) fn apply<S: Simd>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    if LANE_BY_LANE {
        return load(a.simd, &apply_by_lane(op, &a.to_array(), &b.to_array()));
    }
    let zero = Lanes::splat(a.simd, 0);
    let one = Lanes::splat(a.simd, 1);
    match op {
        Op::Copy => a,
        Op::Neg => zero - a,
        Op::Not => !a,
        Op::Abs => a.max(zero - a),
        Op::Signed8 => (a << 24) >> 24,
        Op::Signed16 => (a << 16) >> 16,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div | Op::Rem | Op::FloorDiv | Op::FloorMod => divide(op, a, b),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << (b & 31),
        Op::Shr => a >> (b & 31),
        Op::Ushr => (a.cast_unsigned() >> (b & 31).cast_unsigned()).cast_signed(),
        Op::Eq => a.simd_eq(b).select(one, zero),
        Op::Ne => a.simd_eq(b).select(zero, one),
        Op::Lt => a.simd_lt(b).select(one, zero),
        Op::Le => a.simd_gt(b).select(zero, one),
        Op::Gt => a.simd_gt(b).select(one, zero),
        Op::Ge => a.simd_lt(b).select(zero, one),
    }
}

#[inline(never)]
fn apply_by_lane(op: Op, a: &[i32; LANES], b: &[i32; LANES]) -> [i32; LANES] {
    let mut values = [0; LANES];
    op.apply_to_all(a, b, &mut values);
    values
}

/// [`apply`] for the places where a call costs less than another copy of every operator.
#[inline(never)]
pub(crate) fn apply_apart<S: Simd>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    a.simd.vectorize(
        #[inline(always)]
        || apply(op, a, b),
    )
}

/// [`Op::is_strained_by`] in every lane.
#[inline(always)]
pub(crate) fn strains<S: Simd>(op: Op, b: Lanes<S>) -> Mask<S> {
    if op.divides() {
        b.simd_eq(0)
    } else if op.shifts() {
        b.cast_unsigned().simd_gt(31)
    } else {
        Mask::splat(b.simd, false)
    }
}

#[inline(always)]
fn divide<S: Simd>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    let zero = Lanes::splat(a.simd, 0);
    let by_zero = b.simd_eq(zero);
    let (a, b) = (by_zero.select(zero, a), by_zero.select(zero + 1, b));
    let quotient = truncated_quotient(a, b);
    let remainder = a - quotient * b;
    let rounded_up = remainder.simd_ne(zero) & (a ^ b).simd_lt(zero);
    match op {
        Op::Div => quotient,
        Op::Rem => remainder,
        Op::FloorDiv => rounded_up.select(quotient - 1, quotient),
        _ => rounded_up.select(remainder + b, remainder),
    }
}

/// No processor divides integer vectors. A float quotient truncates to the exact one as long as
/// the dividend has a bit to spare in the mantissa.
#[inline(always)]
fn truncated_quotient<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    const SPARE: i32 = 1 << 22;
    if (a + SPARE).cast_unsigned().simd_lt(2 * SPARE as u32).all_true() {
        return (a.to_float::<f32x16<S>>() / b.to_float::<f32x16<S>>()).to_int();
    }
    large_quotient(a, b)
}

/// Kept out of line: it is rare, and long on the levels that convert lane by lane.
#[inline(never)]
fn large_quotient<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    a.simd.vectorize(
        #[inline(always)]
        || {
            let ((a_low, a_high), (b_low, b_high)) = (a.widen(), b.widen());
            let low: i64x8<S> = (a_low.to_float::<f64x8<S>>() / b_low.to_float::<f64x8<S>>()).to_int();
            let high: i64x8<S> = (a_high.to_float::<f64x8<S>>() / b_high.to_float::<f64x8<S>>()).to_int();
            low.narrow(high)
        },
    )
}

/// A hash of whole vectors that is the same on every level.
#[derive(Clone, Copy)]
pub(crate) struct Hasher<S: Simd>(u32x16<S>);

impl<S: Simd> Hasher<S> {
    /// A different odd multiplier for each lane, so that swapping lanes changes the hash.
    const MULTIPLIERS: [u32; LANES] = {
        let mut multipliers = [0; LANES];
        let mut lane = 0;
        while lane < LANES {
            multipliers[lane] = (scramble(lane as u64 + 1) >> 32) as u32 | 1;
            lane += 1;
        }
        multipliers
    };

    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(u32x16::from_slice(simd, &Self::MULTIPLIERS))
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, lanes: Lanes<S>) {
        let mixed = (self.0 ^ lanes.cast_unsigned()) * u32x16::from_slice(lanes.simd, &Self::MULTIPLIERS);
        self.0 = mixed ^ (mixed >> 15);
    }

    #[inline(always)]
    pub(crate) fn finish(mut self, salt: u64) -> u64 {
        self.add(Lanes::splat(self.0.simd, 0));
        scramble(self.0.bitcast::<u64x8<S>>().reduce_sum().wrapping_add(salt))
    }
}

/// Spreads every bit of `value` over the upper bits of the result.
#[inline(always)]
pub(crate) const fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (value ^ (value >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// [`Op::apply`] on each pair, with the instructions of `level`.
pub fn apply_each(level: fearless_simd::Level, op: Op, a: &[i32; LANES], b: &[i32; LANES]) -> [i32; LANES] {
    dispatch!(level, simd => apply_apart(op, load(simd, a), load(simd, b)).to_array())
}
