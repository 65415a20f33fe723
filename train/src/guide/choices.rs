//! The choices of the steps, as the network that ranks them learns from them.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::path::Path;

use anyhow::Result;
use burn::optim::AdamConfig;
use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use exempla_core::guide::{STEP_NEURONS, StepModel};
use exempla_core::search::{FACT_UNIT, FACTS};

use super::oracle::{Sample, THINNING};
use super::runs::Run;
use crate::network::{Network, Sizes, tensor};
use crate::random::{Rng, fingerprint, stream};
use crate::training::{Lesson, Schedule, train};

/// A word is learned if it was taken in so many families of programs, or passed over in so many.
const LEAST_FAMILIES: [usize; 2] = [3, 120];
const DROPOUT: f32 = 0.05;

struct Choices<'a> {
    samples: Vec<&'a Sample>,
    /// In order.
    words: &'a [u32],
}

fn vocabulary(runs: &[&Run]) -> Vec<u32> {
    let mut families = BTreeMap::<u32, [HashSet<u64>; 2]>::new();
    for (run, sample) in runs.iter().flat_map(|run| run.samples.iter().map(move |sample| (run, sample))) {
        for &word in sample.words.iter().filter(|&&word| word != 0) {
            families.entry(word).or_default()[usize::from(!sample.is_taken)].insert(run.ancestor);
        }
    }
    let is_common =
        |sets: &[HashSet<u64>; 2]| sets.iter().zip(LEAST_FAMILIES).any(|(set, least)| set.len() >= least);
    families.into_iter().filter(|entry| is_common(&entry.1)).map(|entry| entry.0).collect()
}

impl<'a> Choices<'a> {
    fn new(runs: &[&'a Run], words: &'a [u32]) -> Self {
        Self { samples: runs.iter().flat_map(|run| &run.samples).collect(), words }
    }

    fn inputs(&self, batch: &[usize]) -> Vec<f32> {
        let mut inputs = vec![0.0; batch.len() * (FACTS + self.words.len())];
        for (row, &at) in inputs.chunks_mut(FACTS + self.words.len()).zip(batch) {
            let Sample { facts, words, .. } = self.samples[at];
            row.iter_mut()
                .zip(facts)
                .for_each(|(input, &fact)| *input = f32::from(fact) / f32::from(FACT_UNIT));
            words
                .iter()
                .filter_map(|word| self.words.binary_search(word).ok())
                .for_each(|at| row[FACTS + at] += 1.0);
        }
        inputs
    }

    /// The mean bits against a choice that was taken, and those that the share of such choices alone would give.
    fn bits(&self, network: &Network) -> [f32; 2] {
        let taken: Vec<_> = (0..self.samples.len()).filter(|&at| self.samples[at].is_taken).collect();
        if taken.is_empty() {
            return [0.0; 2];
        }
        let bits = network
            .predict(self.inputs(&taken))
            .into_iter()
            .map(|logit| (1.0 + THINNING as f32 * (-logit).exp()).log2());
        let count = taken.len() as f32;
        [
            bits.sum::<f32>() / count,
            (THINNING as f32 * (self.samples.len() as f32 - count) / count + 1.0).log2(),
        ]
    }
}

impl Lesson for Choices<'_> {
    fn samples(&self) -> usize {
        self.samples.len()
    }

    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
        let signs = batch.iter().map(|&at| if self.samples[at].is_taken { 1.0 } else { -1.0 }).collect();
        log_sigmoid(network.forward(self.inputs(batch), DROPOUT, rng) * tensor(signs, [batch.len(), 1]))
            .mean()
            .neg()
    }

    fn identity(&self) -> impl Debug {
        fingerprint(&self.samples)
    }
}

/// The saved [`StepModel`], and [`Choices::bits`] for the runs that are held out.
pub fn learn(runs: &[Run], epochs: usize, seed: u64, checkpoint: &Path) -> Result<(Vec<u8>, [f32; 2])> {
    let (held_out, runs): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.is_held_out);
    let words = vocabulary(&runs);
    let lesson = Choices::new(&runs, &words);
    let sizes = Sizes { inputs: FACTS + words.len(), width: STEP_NEURONS, blocks: 1, outputs: 1 };
    let schedule =
        Schedule { epochs, batch: (lesson.samples() / 200).clamp(1, 1024), rates: [6e-3, 1e-4], seed };
    let fresh = Network::new(sizes, &mut stream(seed, "steps"));
    let network = train(fresh, AdamConfig::new().init(), &lesson, schedule, checkpoint)?.network;
    let mut layers = network.layers();
    if let Some(last) = layers.last_mut() {
        // Thinning made every choice look likelier.
        last.bias[0] -= (THINNING as f32).ln();
        last.bias.resize(STEP_NEURONS, 0.0);
    }
    let rows = layers
        .iter()
        .flat_map(|layer| layer.weights.iter().chain(&layer.bias))
        .flat_map(|weight| weight.to_le_bytes());
    let saved_words: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok((
        StepModel::save(&saved_words, &rows.collect::<Vec<_>>())?,
        Choices::new(&held_out, &words).bits(&network),
    ))
}
