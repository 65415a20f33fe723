//! The shipped guide: it learns how the product's search finished a corpus of programs and their relatives.

mod choices;
mod finder;
mod library;
mod model;
mod onnx;
mod oracle;
mod runs;
mod tasks;
mod teach;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::optim::AdamConfig;
use exempla_core::guide::{FEATURES, MOST_NEURONS};
use exempla_core::resume::Work;
pub use teach::Teach;

use self::model::Model;
use self::runs::Run;
use self::tasks::{Label, Tasks};
use crate::corpus::{self, Exclusions};
use crate::network::{Network, Sizes};
use crate::random::stream;
use crate::store;
use crate::training::{Schedule, train};

/// What `guide` and `teach` share.
#[derive(clap::Args, Debug)]
pub struct Common {
    /// The folder for the models and the checkpoints. A run that finds checkpoints there resumes
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The folder of general programs
    #[arg(long, value_name = "DIR", default_value = corpus::FOLDER, hide_default_value = true)]
    pub corpus: PathBuf,
    /// Drop every program that passes a NAME.tests.json in these folders
    #[arg(long, value_name = "DIR", value_delimiter = ',')]
    pub exclude: Vec<PathBuf>,
    /// The seed of every random choice
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

/// The arguments of `guide`. The shipped models have the default sizes.
#[derive(clap::Args, Debug)]
pub struct Build {
    /// The relatives to grow from the corpus
    #[arg(long, default_value_t = 20_000)]
    pub programs: u64,
    /// The tasks to draw from each program that is found
    #[arg(long, default_value_t = 4)]
    pub draws: usize,
    /// The neurons of each hidden layer
    #[arg(long, default_value_t = 128)]
    pub width: usize,
    /// The same for the small network, which devices run
    #[arg(long, default_value_t = 40)]
    pub small_width: usize,
    /// The passes over the tasks, and over the choices of the steps
    #[arg(long, default_value_t = 3)]
    pub epochs: usize,
    /// The work of the search for each relative
    #[arg(long, default_value_t = 12_000_000)]
    pub budget: Work,
    #[expect(missing_docs, reason = "clap would show it")]
    #[command(flatten)]
    pub common: Common,
}

impl Build {
    /// Writes `guide.onnx`, `prior.bin`, `steps.bin`, `tables.bin` and `library.exm` in the output folder. For each network, it gives the bits that
    /// held-out programs take with it and without.
    pub fn run(&self) -> Result<[[f32; 2]; 3]> {
        let Self {
            programs,
            draws,
            width,
            small_width,
            epochs,
            budget,
            common: Common { ref out, seed, .. },
        } = *self;
        ensure!(draws.min(width).min(epochs) > 0, "draws, width and epochs must be above 0");
        ensure!(
            (1..=MOST_NEURONS).contains(&small_width),
            "the small network has 1 to {MOST_NEURONS} neurons a layer"
        );
        let exclusions = Exclusions::read(&self.common.exclude)?;
        let entries = corpus::read(&self.common.corpus, &exclusions)?;
        eprintln!("searching for {} programs and {programs} relatives", entries.len());
        let runs = runs::grow(&entries, &exclusions, [programs, budget, seed], out)?;
        let (held_out, kept): (Vec<&Run>, Vec<_>) = runs.iter().partition(|run| run.is_held_out);
        let (tasks, trials) = (Tasks::draw(&kept, draws, seed), Tasks::draw(&held_out, 1, seed));

        let labels = Label::common(&kept);
        let symbols = &labels[..labels.partition_point(|label| matches!(label, Label::Symbol(_)))];
        let learn = |name: &str, width, labels: &[Label]| -> Result<_> {
            let lesson = tasks.labelled(labels);
            let fresh = Network::new(
                Sizes { inputs: FEATURES, width, blocks: 1, outputs: labels.len() },
                &mut stream(seed, name),
            );
            let schedule =
                Schedule { epochs, batch: (kept.len() / 16).clamp(1, 256), rates: [4e-3, 1e-4], seed };
            let checkpoint = out.join(format!("{name}.checkpoint"));
            let network = train(fresh, AdamConfig::new().init(), &lesson, schedule, &checkpoint)?.network;
            let model =
                Model { network, outputs: labels.iter().cloned().zip(lesson.usual_rates()).collect() };
            let bits = trials.labelled(labels).bits(&model);
            println!("{name}: {:.2} bits a held-out task, {:.2} without the network", bits[0], bits[1]);
            Ok((model, bits))
        };
        let (large, small) = (learn("large", width, &labels)?, learn("small", small_width, symbols)?);
        store::write(&out.join("guide.onnx"), &large.0.to_onnx())?;
        store::write(&out.join("prior.bin"), &tasks.labelled(symbols).prior(&small.0.network)?)?;
        let (steps, bits) = choices::learn(&runs, epochs, seed, &out.join("steps.checkpoint"))?;
        println!("steps: {:.2} bits a held-out choice, {:.2} without the network", bits[0], bits[1]);
        store::write(&out.join("steps.bin"), &steps)?;
        let taught: Vec<_> = entries.into_iter().filter(|entry| !entry.is_held_out).collect();
        store::write(&out.join("tables.bin"), &runs::tables(&taught, &kept, seed))?;
        let (functions, won) = library::mine(&taught, &runs, runs::OWN_BUDGET * budget, seed)?;
        println!(
            "library: {} functions, with which {won} more programs are found",
            library::count(&functions)
        );
        if !functions.is_empty() {
            store::write(&out.join("library.exm"), functions.as_bytes())?;
        }
        Ok([large.1, small.1, bits])
    }
}
