//! Exempla for hosts: memory, threads, deadlines and vector levels.

pub mod checksum;
mod examples;
mod fit;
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
pub use fit::{FitReport, Fitted, PaperFit, PaperOptions, fit, fit_form, fit_paper_machine};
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
