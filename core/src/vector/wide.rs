//! Lanes in vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, i64x8, mask32x16};

use super::{LANES, load, store};
use crate::lang::Op;

pub(crate) type Lanes<S> = i32x16<S>;
pub(crate) type Mask<S> = mask32x16<S>;

/// [`apply`] from memory to memory.
#[inline(always)]
pub(crate) fn apply_into<S: Simd>(
    simd: S,
    op: Op,
    a: &[i32; LANES],
    b: &[i32; LANES],
    out: &mut [i32; LANES],
) {
    store(apply(op, load(simd, a), load(simd, b)), out);
}

/// Whether the cells of whole vectors are all equal.
#[inline(always)]
pub(crate) fn is_uniform<S: Simd>(simd: S, cells: &[i32]) -> bool {
    let (first, mut changes) = (Lanes::splat(simd, cells[0]), Lanes::splat(simd, 0));
    for chunk in cells.as_chunks::<LANES>().0 {
        changes |= load(simd, chunk) ^ first;
    }
    changes.simd_eq(0).all_true()
}

/// [`Op::apply`] in every lane.
#[inline(always)]
pub(crate) fn apply<S: Simd>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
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
        Op::Ult => a.cast_unsigned().simd_lt(b.cast_unsigned()).select(one, zero),
        Op::Ule => a.cast_unsigned().simd_gt(b.cast_unsigned()).select(zero, one),
        Op::Ugt => a.cast_unsigned().simd_gt(b.cast_unsigned()).select(one, zero),
        Op::Uge => a.cast_unsigned().simd_lt(b.cast_unsigned()).select(zero, one),
        Op::Udiv | Op::Urem => divide_unsigned(op, a, b),
        Op::Umin => a.cast_unsigned().min(b.cast_unsigned()).cast_signed(),
        Op::Umax => a.cast_unsigned().max(b.cast_unsigned()).cast_signed(),
    }
}

/// Halving the dividend makes it a signed number, and leaves the doubled quotient at most 1 too small.
/// Kept out of line, as few tasks need it.
#[inline(never)]
fn divide_unsigned<S: Simd>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    a.simd.vectorize(
        #[inline(always)]
        || {
            let zero = Lanes::splat(a.simd, 0);
            let by_zero = b.simd_eq(zero);
            let (a, b) = (by_zero.select(zero, a), by_zero.select(zero + 1, b));
            let half = (a.cast_unsigned() >> 1).cast_signed();
            let low = b.simd_lt(zero).select(zero, truncated_quotient(half, b) << 1);
            let is_exact = (a - low * b).cast_unsigned().simd_lt(b.cast_unsigned());
            let quotient = is_exact.select(low, low + 1);
            if op == Op::Udiv { quotient } else { a - quotient * b }
        },
    )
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
