//! Exempla for hosts: examples go in, and a function comes out.
//!
//! ```
//! use exempla_infer::{Examples, Target, synthesize};
//!
//! let mut examples = Examples::default();
//! for (words, initials) in [("ada lovelace", "al"), ("red green blue", "rgb"), ("on", "o"), ("big top", "bt")] {
//!     examples.push(&[words.into()], &initials.into())?;
//! }
//! let function = synthesize(&examples)?;
//! assert_eq!(function.call(&["cyclic redundancy check".into()])?, "crc".into());
//! assert!(function.source("initials", Target::Rust)?.contains("&str"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Synthesizer`] gives control over memory, threads, deadlines and hints. [`checksum`], [`fit()`] and [`tour()`]
//! are the other searches. Build this crate and `exempla-core` with `opt-level = 2` or more, in every profile.

pub mod checksum;
mod examples;
mod fit;
mod function;
mod guidance;
mod memory;
#[cfg(feature = "network")]
mod model;
mod runner;
mod settings;
mod synthesis;
mod threads;
mod tour;
mod trust;
mod value;
pub mod written;

pub use examples::{BadExample, Examples, MAX_ARRAY_LEN, MAX_EXAMPLES, MAX_NUMBERS, Unfit};
pub use exempla_core;
pub use exempla_core::emit::Target;
pub use fit::{FitReport, Fitted, PaperFit, PaperOptions, fit, fit_form, fit_paper_machine};
pub use function::{Function, NotFound, synthesize};
pub use guidance::{Guidance, SHIPPED_PRIOR};
pub use memory::{Memory, ReserveError};
#[cfg(feature = "network")]
pub use model::{BadModel, Model};
pub use runner::{MAX_BUILT_LEN, RunError, Runner};
pub use settings::{Cancel, Settings, Stop, levels};
pub use synthesis::{Hints, Miss, Nearest, OwnTables, Report, StartError, Synthesis, Synthesizer};
pub use tour::{TourMethod, TourReport, paper_tour_lengths, tour};
pub use trust::{Assessment, Case, Confidence, Extent, Gap, Part, Question, Rival, SIGNS, Signs, Weights};
pub use value::{Type, Value};
pub use written::{BadLine, Digits, Wording};
