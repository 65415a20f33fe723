//! The shipped guide: the same pipeline as the paper's, for the full language.

mod corpus;
mod finder;
mod inputs;
mod model;
mod onnx;
mod samples;
mod shapes;
mod teach;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::optim::AdamConfig;
use exempla_core::guide::{FEATURES, FEATURES_VERSION, MOST_NEURONS};
use exempla_core::resume::Work;
use rand::seq::SliceRandom;
pub use teach::Teach;

use self::finder::Refactoring;
use self::model::Model;
use self::samples::Samples;
use self::shapes::Shapes;
use crate::corpus::Exclusions;
use crate::network::{Network, Sizes};
use crate::random::{fingerprint, stream};
use crate::refactor::refactor;
use crate::store;
use crate::training::{Schedule, train};

/// The most programs that are kept out of training, to measure it.
const HELD_OUT: usize = 2000;

/// What `guide` and `teach` share.
#[derive(clap::Args, Debug)]
pub struct Common {
    /// The folder for the model and the checkpoints. A run that finds checkpoints there resumes
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Drop every program that passes a NAME.tests.json in these folders
    #[arg(long, value_name = "DIR", value_delimiter = ',')]
    pub exclude: Vec<PathBuf>,
    /// The seed of every random choice
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl Common {
    fn exclusions(&self) -> Result<Exclusions> {
        Exclusions::read(&self.exclude)
    }
}

/// The arguments of `guide`. The shipped models have the default sizes.
#[derive(clap::Args, Debug)]
pub struct Build {
    /// The programs to grow
    #[arg(long, default_value_t = 60_000)]
    pub programs: usize,
    /// The tasks to draw from each
    #[arg(long, default_value_t = 3)]
    pub draws: usize,
    /// The neurons of each hidden layer
    #[arg(long, default_value_t = 160)]
    pub width: usize,
    /// The same for the small network, which devices run
    #[arg(long, default_value_t = 40)]
    pub small_width: usize,
    /// The passes over the tasks in each round
    #[arg(long, default_value_t = 8)]
    pub epochs: usize,
    /// The rounds of refactoring
    #[arg(long, default_value_t = 1)]
    pub rounds: usize,
    /// The work that a round spends on each program
    #[arg(long, default_value_t = 500_000)]
    pub budget: Work,
    #[expect(missing_docs, reason = "clap would show it")]
    #[command(flatten)]
    pub common: Common,
}

impl Build {
    /// Writes `guide.onnx` and `prior.bin` in the output folder, and each round's network beside them.
    /// Gives the bits that the last network and the usual rates need for a held-out task.
    pub fn run(&self) -> Result<[f32; 2]> {
        let Self {
            programs,
            draws,
            width,
            small_width,
            epochs,
            rounds,
            budget,
            common: Common { ref out, seed, .. },
        } = *self;
        ensure!(
            programs.min(draws).min(width).min(epochs) > 0,
            "programs, draws, width and epochs must be above 0"
        );
        ensure!(
            (1..=MOST_NEURONS).contains(&small_width),
            "the small network has 1 to {MOST_NEURONS} neurons a layer"
        );
        let (shapes, exclusions) = (Shapes::new()?, self.common.exclusions()?);
        let symbols = shapes.symbols();
        let origin = (programs, seed, fingerprint((&exclusions, shapes::TABLE)), FEATURES_VERSION);
        eprintln!("growing {programs} programs");
        let mut entries = store::cached(&out.join("corpus"), origin, || {
            let mut entries = corpus::corpus(&shapes, programs, &exclusions, seed);
            entries.shuffle(&mut stream(seed, "split"));
            Ok(entries)
        })?;
        let split = entries.len() - HELD_OUT.min(entries.len() / 8).max(1);
        let (samples, held_out) =
            (Samples::draw(&entries[..split], draws, seed), Samples::draw(&entries[split..], 1, !seed));

        let mut round = 0;
        loop {
            eprintln!("round {round}: training on {split} programs");
            let lesson = samples.labelled(&entries, &symbols);
            let learn = |name: &str, width| -> Result<_> {
                let sizes = Sizes { inputs: FEATURES, width, blocks: 1, outputs: symbols.len() };
                let fresh = Network::new(sizes, &mut stream(seed, ("weights", round)));
                let schedule =
                    Schedule { epochs, batch: (split / 16).clamp(1, 512), rates: [4e-3, 1e-4], seed };
                let checkpoint = out.join(format!("{name}.checkpoint"));
                let network = train(fresh, AdamConfig::new().init(), &lesson, schedule, &checkpoint)?.network;
                let bits = held_out.labelled(&entries[split..], &symbols).bits(&network);
                println!("{name}: {:.1} bits a held-out task, {:.1} without a network", bits[0], bits[1]);
                Ok((network, bits))
            };
            let (network, bits) = learn(&format!("round-{round}"), width)?;
            let model = Model { network, symbols: lesson.usual_rates() };
            store::write(&out.join(format!("round-{round}.onnx")), &model.to_onnx())?;
            if round == rounds {
                store::write(&out.join("guide.onnx"), &model.to_onnx())?;
                store::write(&out.join("prior.bin"), &lesson.prior(&learn("small", small_width)?.0)?)?;
                return Ok(bits);
            }
            round += 1;
            let settings = (origin, fingerprint(model.to_onnx()), budget);
            entries = store::cached(&out.join(format!("corpus-{round}")), settings, || {
                let mut finder = Refactoring::new(&model, &entries, &exclusions, budget, seed);
                let tally = refactor(&mut entries, &mut finder);
                println!(
                    "round {round}: found {} of {} programs, replaced {}",
                    tally.found,
                    entries.len(),
                    tally.replaced
                );
                Ok(std::mem::take(&mut entries))
            })?;
        }
    }
}
