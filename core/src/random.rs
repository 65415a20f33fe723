//! Random draws that the searches share.

use rand_core::Rng;

/// A random number below `bound`.
#[inline]
pub(crate) fn below(random: &mut impl Rng, bound: u32) -> u32 {
    ((u64::from(random.next_u32()) * u64::from(bound)) >> 32) as u32
}
