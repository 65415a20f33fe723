//! What the end-to-end tests share.

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;

mod command;
mod corpus;
mod random;

pub use command::{Ended, Folder, command, exempla};
pub use corpus::benchmark_programs;
pub use random::Random;
