//! The experiments of Wild and Porter, "General Program Synthesis using Guided Corpus Generation and
//! Automatic Refactoring". `docs/paper.md` lists what the paper leaves open and what was chosen.

mod access;
mod baseline;
mod corpus;
mod examples;
mod experiment;
mod figures;
mod genome;
mod learner;
mod plot;
mod scale;
mod search;
mod tasks;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use corpus::Requirement;
use examples::Probes;
use scale::Preset;

/// The `paper` subcommand.
#[derive(Args, Debug)]
pub struct Reproduce {
    /// How large the experiments are
    #[arg(long, value_enum, default_value_t = Preset::Quick)]
    scale: Preset,
    /// The first run's seed; each further run takes the next number
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// The runs to average [default: the scale's]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// How many of the runs also try Figure 5's other corpora
    #[arg(long, value_name = "RUNS", default_value_t = 5)]
    ablations: u32,
    /// The folder for figures and checkpoints; the same command carries on where it was stopped
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Reproduce {
    /// Runs the experiments, saves the figures and prints their tables.
    pub fn run(self) -> Result<()> {
        let (scale, first) = (self.scale.scale(), u64::from(self.seed));
        let mut runs = Vec::new();
        for at in 0..self.runs.unwrap_or(self.scale.runs()) {
            let seed = first + u64::from(at);
            let folder = self.out.join(format!("seed-{seed}"));
            let ablate = at < self.ablations;
            let run = [experiment::run(&scale, seed, ablate, &folder.join("checkpoints"))?];
            figures::save(&run, &folder)?;
            runs.extend(run);
        }
        Ok(io::stdout().write_all(figures::save(&runs, &self.out)?.as_bytes())?)
    }
}

/// The `paper-corpus` subcommand.
#[derive(Args, Debug)]
pub struct ShowCorpus {
    /// How many programs
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    size: u32,
    /// The requirements to switch off
    #[arg(long, value_enum, value_delimiter = ',')]
    without: Vec<Requirement>,
    /// The same seed gives the same corpus
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl ShowCorpus {
    /// Prints the programs, with an empty line after each.
    pub fn run(self) -> Result<()> {
        let genomes =
            corpus::generate(self.size as usize, &self.without, &Probes::new(self.seed), self.seed)?;
        let mut out = io::stdout().lock();
        Ok(genomes.iter().try_for_each(|genome| writeln!(out, "{}", genome.program()))?)
    }
}
