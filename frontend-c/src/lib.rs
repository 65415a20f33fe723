//! libexempla. The comments of public items become `include/exempla.h`, whose opening lines are the
//! contract that every `unsafe` block here relies on.

// Unwinding needs the standard library, and tests always unwind.
#![cfg_attr(
    all(panic = "abort", not(feature = "hosted"), any(target_os = "none", target_os = "linux")),
    no_std
)]
#![expect(non_camel_case_types, reason = "the names are C's")]
#![allow(clippy::result_large_err, reason = "a failure holds its message, as there may be no heap")]

/// cbindgen:ignore
#[cfg(all(panic = "abort", not(feature = "hosted"), any(target_os = "none", target_os = "linux")))]
mod bare;
pub mod checksum;
pub mod context;
pub mod em;
mod engine;
pub mod fit;
pub mod formula;
pub mod hints;
/// cbindgen:ignore
#[cfg(feature = "hosted")]
mod hosted;
/// cbindgen:ignore
mod lent;
mod pointer;
pub mod program;
/// cbindgen:ignore
mod state;
pub mod status;
pub mod synth;
pub mod text;
pub mod tour;
pub mod trust;
pub mod value;
pub mod version;
