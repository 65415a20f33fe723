//! One module for each subcommand.

mod emit;
mod run;

use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a saved program on new inputs
    Run(run::Arguments),
    /// Print a saved program as C, Java or Rust
    Emit(emit::Arguments),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Emit(arguments) => emit::run(arguments),
        }
    }
}
