//! The rules of checksums, and solvers that work their constants out from messages and their checks.
//!
//! A [`Family`] of rules is one solver. Without the feature `checksum` there are only CRCs and hashes, of up to 32 bits.

#[cfg(feature = "checksum")]
mod catalogue;
mod code;
mod crc;
#[cfg(feature = "checksum")]
mod digest;
#[cfg(feature = "checksum")]
mod evidence;
mod family;
mod field;
mod finish;
#[cfg(feature = "checksum")]
mod fletcher;
mod hash;
#[cfg(feature = "checksum")]
mod linear;
mod rule;
#[cfg(feature = "checksum")]
mod sum;
#[cfg(all(test, feature = "checksum"))]
mod tests;
#[cfg(feature = "checksum")]
mod weights;
#[cfg(feature = "checksum")]
mod xor;

pub(crate) use code::Message;
pub use code::{Hole, Omission};
pub use crc::Crc;
#[cfg(feature = "checksum")]
pub use evidence::evidence;
pub use family::{Family, Sample, Samples, Solver};
pub use field::{Field, Offset};
pub use finish::Finish;
pub use hash::{Hash, Step};
pub use rule::Rule;

use crate::search::Cost;

/// The lowest `width` bits.
pub const fn mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

/// The lowest `width` bits of `value` in the opposite order.
pub const fn mirror(value: u64, width: u32) -> u64 {
    value.reverse_bits() >> (64 - width)
}

/// The bits that it takes to state a constant of `width` bits. Zeros and ones are the usual ones.
fn price(value: u64, width: u32) -> Cost {
    match value {
        0 => 1,
        _ if value == mask(width) => 2,
        _ => (3 + width).min(7 + value.ilog2()),
    }
}

/// The bits that it takes to state that a range starts or ends so far into a run of constant bytes.
pub fn run_cost(constants: usize) -> Cost {
    constants.checked_ilog2().map_or(0, |log| 2 + log)
}

/// The bits that it takes to state how far something is from its usual place.
pub fn distance_cost(distance: usize) -> Cost {
    if distance == 0 { 0 } else { 3 + (3 * (distance as u64).pow(2).ilog2()).div_ceil(4) }
}
