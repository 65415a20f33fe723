//! The `exempla` command.

use clap::Parser;

/// Turns input/output examples into a C, Java or Rust function.
#[derive(Parser)]
#[command(name = "exempla", version)]
struct Arguments {}

fn main() {
    Arguments::parse();
}
