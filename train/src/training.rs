//! The training loop. It shows progress, saves checkpoints and resumes exactly.

use std::fmt::Debug;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::tensor::{Bytes, Tensor};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::network::{Dense, Network};
use crate::random::{Rng, stream};
use crate::store;

/// An epoch that ends this long after the last checkpoint is reported and saved.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(20);

/// What a network is to learn.
pub trait Lesson {
    /// The samples of one epoch.
    fn samples(&self) -> usize;

    /// The mean loss of `network` on the samples numbered in `batch`.
    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1>;

    /// Everything else that decides the result. A checkpoint of another identity is refused.
    fn identity(&self) -> impl Debug;
}

/// How long and how fast to train.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The passes over the samples.
    pub epochs: usize,
    /// The samples of one step.
    pub batch: usize,
    /// The first learning rate and the last. It moves between them in a straight line.
    pub rates: [f64; 2],
    /// Decides the order of the samples, and the generator that the lesson is given.
    pub seed: u64,
}

/// A network after training.
#[derive(Debug)]
pub struct Trained {
    /// The network.
    pub network: Network,
    /// The mean loss of each epoch.
    pub losses: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    layers: Vec<Dense>,
    optimiser: Vec<u8>,
    losses: Vec<f32>,
}

/// Trains `network`, or carries on from the file `checkpoint` if it exists.
pub fn train(
    network: Network,
    optimiser: ModuleOptimizer,
    lesson: &impl Lesson,
    schedule: Schedule,
    checkpoint: &Path,
) -> Result<Trained> {
    train_until(schedule.epochs, network, optimiser, lesson, schedule, checkpoint)
}

fn train_until(
    epochs: usize,
    mut network: Network,
    mut optimiser: ModuleOptimizer,
    lesson: &impl Lesson,
    schedule: Schedule,
    checkpoint: &Path,
) -> Result<Trained> {
    let samples = lesson.samples();
    ensure!(samples > 0 && schedule.batch > 0, "there is nothing to train on");
    let shapes: Vec<_> = network.layers().iter().map(Dense::shape).collect();
    let settings = (schedule, shapes, samples, lesson.identity());
    let mut losses = Vec::new();
    if let Some(saved) = store::load::<Checkpoint>(checkpoint, &settings)? {
        optimiser = optimiser.from_bytes(Bytes::from_bytes_vec(saved.optimiser))?;
        (network, losses) = (Network::from_layers(saved.layers), saved.losses);
    }
    let mut last_saved = Instant::now();
    for epoch in losses.len()..epochs {
        let mut rng = stream(schedule.seed, ("epoch", epoch));
        let mut order: Vec<_> = (0..samples).collect();
        order.shuffle(&mut rng);
        let mut total = 0.0;
        for (step, batch) in order.chunks(schedule.batch).enumerate() {
            let done = (epoch * samples + step * schedule.batch) as f64 / (schedule.epochs * samples) as f64;
            let rate = schedule.rates[0] + done * (schedule.rates[1] - schedule.rates[0]);
            let loss = lesson.loss(&network, batch, &mut rng);
            let gradients = GradientsParams::from_grads(loss.backward(), &network);
            network = optimiser.step(rate, network, gradients);
            total += loss.into_scalar::<f32>() * batch.len() as f32;
        }
        let loss = total / samples as f32;
        ensure!(loss.is_finite(), "training diverged in epoch {}; lower the learning rate", epoch + 1);
        losses.push(loss);
        if epoch + 1 == epochs || last_saved.elapsed() >= CHECKPOINT_INTERVAL {
            eprintln!("  epoch {} of {}: loss {loss:.4}", epoch + 1, schedule.epochs);
            let (layers, optimiser) = (network.layers(), optimiser.into_bytes()?.to_vec());
            store::save(checkpoint, &settings, &Checkpoint { layers, optimiser, losses: losses.clone() })?;
            last_saved = Instant::now();
        }
    }
    Ok(Trained { network, losses })
}

#[cfg(test)]
mod tests {
    use burn::optim::AdamConfig;

    use super::*;
    use crate::network::{Sizes, cross_entropy};

    /// The parity of three bits, which no single layer can learn.
    struct Parity;

    fn bits(sample: usize) -> [f32; 3] {
        [1, 2, 4].map(|bit| if sample & bit == 0 { -1.0 } else { 1.0 })
    }

    impl Lesson for Parity {
        fn samples(&self) -> usize {
            8
        }

        fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
            let logits = network.forward(batch.iter().copied().flat_map(bits).collect(), 0.1, rng);
            cross_entropy(logits, batch.iter().map(|sample| sample.count_ones() as i32 % 2).collect())
        }

        fn identity(&self) -> impl Debug {}
    }

    fn run(epochs: usize, checkpoint: &Path) -> Trained {
        let network = Network::new(Sizes { inputs: 3, width: 32, blocks: 1, outputs: 2 }, &mut stream(1, 0));
        let schedule = Schedule { epochs: 40, batch: 4, rates: [0.02, 0.002], seed: 1 };
        train_until(epochs, network, AdamConfig::new().init(), &Parity, schedule, checkpoint).unwrap()
    }

    #[test]
    fn learns_and_resumes_to_the_same_weights() {
        let folder = tempfile::tempdir().unwrap();
        let whole = run(40, &folder.path().join("whole"));
        let logits = whole.network.predict((0..8).flat_map(bits).collect());
        for (sample, pair) in logits.chunks(2).enumerate() {
            assert_eq!(pair[1] > pair[0], sample.count_ones() % 2 == 1);
        }
        assert_eq!(run(15, &folder.path().join("parts")).losses.len(), 15);
        let resumed = run(40, &folder.path().join("parts"));
        assert_eq!((resumed.network.layers(), resumed.losses), (whole.network.layers(), whole.losses));
    }
}
