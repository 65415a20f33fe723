//! The `exempla` command. It is a library only so that its readers can be fuzzed.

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
pub mod readers;
mod search;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// Turns input/output examples into a C, Java, Rust or Python function.
#[derive(Parser)]
#[command(name = "exempla", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    let ended = match Arguments::try_parse() {
        Ok(arguments) => arguments.command.run(),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => help.print().map_err(output::lost),
    };
    ended.map_or_else(error::Error::report, |()| ExitCode::SUCCESS)
}
