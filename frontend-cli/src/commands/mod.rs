//! One module for each subcommand.

mod bench;
mod checksum;
mod emit;
mod fit;
mod reproduce;
mod run;
mod synth;
mod tour;

pub use self::fit::{Columns, Data};
pub use self::tour::Problem;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find a function that fits examples
    Synth(synth::Arguments),
    /// Find the checksum in raw frames
    Checksum(checksum::Arguments),
    /// Find the formula behind a table
    Fit(fit::Arguments),
    /// Find a short round trip through cities
    Tour(tour::Arguments),
    /// Run a saved program on new inputs
    Run(run::Arguments),
    /// Print a saved program as C, Java, Rust or Python
    Emit(emit::Arguments),
    /// Score a folder of tasks against their hidden tests
    Bench(bench::Arguments),
    /// Repeat the experiments of Hsiao's paper on induction by EM
    Reproduce(reproduce::Arguments),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Synth(arguments) => synth::run(arguments),
            Self::Checksum(arguments) => checksum::run(arguments),
            Self::Fit(arguments) => fit::run(arguments),
            Self::Tour(arguments) => tour::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Emit(arguments) => emit::run(arguments),
            Self::Bench(arguments) => bench::run(arguments),
            Self::Reproduce(arguments) => reproduce::run(arguments),
        }
    }
}
