//! Random draws and hashes.

use rand_core::Rng;

/// A random number below `bound`, or 0 if that is 0.
#[inline]
pub fn below(random: &mut impl Rng, bound: u32) -> u32 {
    ((u64::from(random.next_u32()) * u64::from(bound)) >> 32) as u32
}

/// A random number from `low` to `high`.
pub fn between(random: &mut impl Rng, low: i32, high: i32) -> i32 {
    low.wrapping_add_unsigned(match high.abs_diff(low).checked_add(1) {
        Some(count) => below(random, count),
        None => random.next_u32(),
    })
}

/// Spreads every bit of `value` over the upper bits of the result.
#[inline(always)]
pub(crate) const fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (value ^ (value >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}
