//! `exempla reproduce`: repeats the experiments of Hsiao's paper.

mod figures;
mod table;

use std::num::NonZero;
use std::path::PathBuf;

use exempla_infer::Settings;

use super::tour::{Problem, Reading};
use crate::error::{Error, Result};
use crate::input::Input;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla reproduce wi29.tsp --plots figures")]
pub struct Arguments {
    /// The cities for Figures 3 and 4; the paper uses wi29, the 29 cities of Western Sahara
    #[arg(value_name = "CITIES")]
    file: PathBuf,
    /// The folder for the plots
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    plots: PathBuf,
    /// The prune width of Figure 3, and the widest of Figure 4
    #[arg(long, value_name = "N", default_value_t = 1 << 14, value_parser = clap::value_parser!(u32).range(16..=1 << 18))]
    width: u32,
    /// The seed of the first run of each experiment
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

pub fn run(arguments: Arguments) -> Result {
    let input = Input::read(&arguments.file)?;
    let problem = Problem::read(&input, &Reading::default())?;
    crate::output::note(&problem.reading);
    let place = arguments.plots.display().to_string();
    std::fs::create_dir_all(&arguments.plots).map_err(|cause| Error::Write { place, cause })?;
    let defaults = Settings::default();
    let threads = arguments.threads.unwrap_or(defaults.threads);
    let settings = Settings { timeout: None, seed: arguments.seed, threads, ..defaults };
    table::run(&settings)?;
    figures::run(&input, &problem, arguments.width as usize, &settings, &arguments.plots)
}
