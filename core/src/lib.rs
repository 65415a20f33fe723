//! Example-to-code synthesis without the standard library or an allocator.
//!
//! The caller lends the memory, keeps the clock and names the vector level.

#![cfg_attr(not(test), no_std)]
#![cfg_attr(
    not(all(
        feature = "checksum",
        feature = "fit",
        feature = "large-programs",
        feature = "paper",
        feature = "sketch",
        feature = "tour"
    )),
    allow(dead_code, unused_imports, reason = "it serves the parts left out")
)]
#![cfg_attr(target_os = "none", allow(unused_imports, reason = "firmware's lanes need no vector traits"))]

/// Runs a kernel on a vector level. Without the feature `levels` the level is a constant, so that only one
/// copy of each kernel is compiled.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $kernel:expr) => {{
        let level = if cfg!(feature = "levels") { $level } else { fearless_simd::Level::baseline() };
        fearless_simd::dispatch!(level, $simd => $kernel)
    }};
}

pub mod arena;
pub mod binary;
pub mod checksum;
#[cfg(feature = "em")]
pub mod em;
#[cfg(feature = "emit")]
pub mod emit;
#[cfg(feature = "fit")]
pub mod formula;
pub mod guide;
pub mod lang;
pub mod prior;
pub mod random;
pub mod resume;
pub mod search;
mod solve;
mod standard;
pub mod task;
#[cfg(feature = "tour")]
pub mod tour;
pub mod vector;

pub use fearless_simd::Level;
