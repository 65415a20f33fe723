//! The `exempla` command.

mod cases;
mod commands;
mod error;
mod input;
mod interrupt;
mod options;
mod output;
mod plot;
mod program;
mod progress;
mod search;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// Turns input/output examples into a C, Java or Rust function.
#[derive(Parser)]
#[command(name = "exempla", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Arguments::parse().command.run().map_or_else(error::Error::report, |()| ExitCode::SUCCESS)
}
