//! The `exempla-train` command.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use exempla_train::{guide, paper, prior};

/// Grows corpora of programs and trains networks on them.
#[derive(Parser)]
#[command(name = "exempla-train", version)]
enum Command {
    /// Learn the guide, the prior and a library for `exempla synth` from a corpus
    Guide(guide::Build),
    /// Learn the same three from your own programs, starting from the shipped guide
    Teach(guide::Teach),
    /// Check an answer's probability on programs that were held out, and fit its weights
    Calibrate(prior::Calibrate),
    /// Reproduce Figures 2 to 6 of Wild and Porter as tables and plots
    Paper(paper::Reproduce),
    /// Print a corpus grown by Wild and Porter's generator
    PaperCorpus(paper::ShowCorpus),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Guide(command) => command.run().map(drop),
        Command::Teach(command) => command.run().map(drop),
        Command::Calibrate(command) => command.run(),
        Command::Paper(command) => command.run(),
        Command::PaperCorpus(command) => command.run(),
    };
    let reader_left = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Err(error) if !error.downcast_ref().is_some_and(reader_left) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}
