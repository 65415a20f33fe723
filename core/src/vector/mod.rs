//! The operators on sixteen integers at once. Every vector level gives the values of [`Op::apply`].

#[cfg_attr(target_os = "none", path = "plain.rs")]
#[cfg_attr(not(target_os = "none"), path = "wide.rs")]
mod lanes;
#[cfg(feature = "large-programs")]
mod slices;

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

pub(crate) use self::lanes::{Lanes, Mask, apply, apply_into, is_uniform};
#[cfg(feature = "large-programs")]
pub(crate) use self::slices::{Slices, transposed};
use crate::lang::Op;
pub(crate) use crate::random::scramble;

/// The integers in one vector, on every level.
pub const LANES: usize = 16;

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

/// [`apply`] for the places where a call costs less than another copy of every operator.
#[cfg_attr(target_os = "none", inline(always))]
#[cfg_attr(not(target_os = "none"), inline(never))]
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

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn new(simd: S) -> Self {
        Self(u32x16::from_slice(simd, &Self::MULTIPLIERS))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn add(&mut self, values: &[i32; LANES]) {
        let (simd, values): (_, &[u32; LANES]) = (self.0.simd, bytemuck::cast_ref(values));
        let mixed =
            (self.0 ^ u32x16::from_slice(simd, values)) * u32x16::from_slice(simd, &Self::MULTIPLIERS);
        self.0 = mixed ^ (mixed >> 15);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn finish(&mut self, salt: u64) -> u64 {
        self.add(&[0; LANES]);
        scramble(self.0.bitcast::<u64x8<S>>().reduce_sum().wrapping_add(salt))
    }
}

/// [`Op::apply`] on each pair, with the instructions of `level`.
pub fn apply_each(level: fearless_simd::Level, op: Op, a: &[i32; LANES], b: &[i32; LANES]) -> [i32; LANES] {
    dispatch!(level, simd => apply_apart(op, load(simd, a), load(simd, b)).to_array())
}
