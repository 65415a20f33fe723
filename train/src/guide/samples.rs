//! Tasks drawn from a corpus, as the network and the n-gram tables learn from them.

use std::collections::BTreeMap;
use std::fmt::Debug;

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use exempla_core::guide::{CONTEXT, FEATURES, Layer, Prior, context, features};
use exempla_core::search::{Symbol, Symbols};

use super::corpus::Entry;
use super::inputs::Examples;
use crate::network::{Dense, Network, tensor};
use crate::random::{Rng, fingerprint, stream};
use crate::training::Lesson;

/// A context that holds less than this share of the tasks gets no row, which keeps the tables small.
const LEAST_SHARE: f32 = 0.008;
/// A context's rates lean on those of the shorter context as if it had this many more tasks.
const BACK_OFF: f32 = 30.0;

/// The `draw`th task for the program at `index` of a corpus.
pub fn examples(entry: &Entry, index: usize, draw: usize, seed: u64) -> Option<Examples> {
    Examples::draw(&entry.program()?, &mut stream(seed, ("task", index, draw)))
}

/// What is kept of each task.
#[derive(Default)]
pub struct Samples {
    /// [`FEATURES`] for each.
    features: Vec<f32>,
    contexts: Vec<[u8; CONTEXT]>,
    /// The index of its program.
    owners: Vec<usize>,
}

impl Samples {
    /// Up to `draws` tasks for each program.
    pub fn draw(corpus: &[Entry], draws: usize, seed: u64) -> Self {
        let mut samples = Self::default();
        for (index, entry) in corpus.iter().enumerate() {
            for examples in (0..draws).filter_map(|draw| examples(entry, index, draw, seed)) {
                let Some(features) = features(examples.task()) else { continue };
                samples.features.extend(features);
                samples.contexts.push(context(examples.task()));
                samples.owners.push(index);
            }
        }
        samples
    }

    /// These tasks, labelled by whether their programs in `corpus` pay for each of `symbols`.
    pub fn labelled<'a>(&'a self, corpus: &'a [Entry], symbols: &'a [Symbol]) -> Labelled<'a> {
        Labelled { samples: self, corpus, symbols }
    }
}

/// Tasks and the symbols that their programs pay for.
pub struct Labelled<'a> {
    samples: &'a Samples,
    corpus: &'a [Entry],
    symbols: &'a [Symbol],
}

impl Labelled<'_> {
    /// Each symbol with the share of the tasks that need it.
    pub fn usual_rates(&self) -> Vec<(Symbol, f32)> {
        let all: Vec<_> = (0..self.samples()).collect();
        self.symbols.iter().copied().zip(self.rates(&all, &vec![0.05; self.symbols.len()])).collect()
    }

    /// The n-gram tables, saved together with the `small` network.
    pub fn prior(&self, small: &Network) -> Result<Vec<u8>> {
        let prefix =
            |words: [u8; CONTEXT], len: usize| std::array::from_fn(|at| if at < len { words[at] } else { 0 });
        let mut tasks = BTreeMap::<[u8; CONTEXT], Vec<usize>>::new();
        for (sample, &words) in self.samples.contexts.iter().enumerate() {
            (0..=CONTEXT).for_each(|len| tasks.entry(prefix(words, len)).or_default().push(sample));
        }
        let mut rates =
            BTreeMap::from([([0; CONTEXT], self.usual_rates().iter().map(|usual| usual.1).collect())]);
        let least = (LEAST_SHARE * self.samples() as f32) as usize;
        for (&words, samples) in tasks.iter().skip(1).filter(|(_, samples)| samples.len() >= least) {
            let shorter: &Vec<f32> =
                &rates[&prefix(words, words.iter().filter(|&&word| word != 0).count() - 1)];
            rates.insert(words, self.rates(samples, shorter));
        }
        let rows = rates
            .into_iter()
            .flat_map(|(words, rates)| words.into_iter().chain(rates.into_iter().map(Prior::encode)));
        let names: Vec<_> = self.symbols.iter().map(|symbol| symbol.name()).collect();
        let layers: Vec<_> = small.layers().iter().map(quantised).collect();
        let layers: Vec<_> = layers.iter().map(|(weights, scales)| Layer { weights, scales }).collect();
        Ok(Prior::save(&names.join(" "), &rows.collect::<Vec<_>>(), layers[..].try_into()?)?)
    }

    /// The bits that `network` needs to tell a task's symbols, and those that their usual rates need.
    pub fn bits(&self, network: &Network) -> [f32; 2] {
        let all: Vec<_> = (0..self.samples()).collect();
        let loss = self.loss_with(network, &all, 0.0, &mut stream(0, ())).into_scalar::<f32>();
        let entropy = |&(_, rate): &(Symbol, f32)| -rate * rate.log2() - (1.0 - rate) * (1.0 - rate).log2();
        [loss * std::f32::consts::LOG2_E, self.usual_rates().iter().map(entropy).sum()]
    }

    fn labels(&self, sample: usize) -> impl Iterator<Item = f32> {
        let paid = Symbols::from_bits(self.corpus[self.samples.owners[sample]].symbols);
        self.symbols.iter().map(move |&symbol| f32::from(paid.has(symbol)))
    }

    fn rates(&self, samples: &[usize], fallback: &[f32]) -> Vec<f32> {
        let mut counts: Vec<_> = fallback.iter().map(|rate| rate * BACK_OFF).collect();
        for &sample in samples {
            counts.iter_mut().zip(self.labels(sample)).for_each(|(count, label)| *count += label);
        }
        counts.into_iter().map(|count| count / (samples.len() as f32 + BACK_OFF)).collect()
    }

    /// The binary cross-entropy in nats, summed over the symbols.
    fn loss_with(&self, network: &Network, batch: &[usize], dropout: f32, rng: &mut Rng) -> Tensor<1> {
        let rows: Vec<_> =
            batch.iter().map(|&sample| &self.samples.features[sample * FEATURES..][..FEATURES]).collect();
        let signs =
            batch.iter().flat_map(|&sample| self.labels(sample)).map(|label| 2.0 * label - 1.0).collect();
        let margins =
            network.forward(rows.concat(), dropout, rng) * tensor(signs, [batch.len(), self.symbols.len()]);
        log_sigmoid(margins).sum().div_scalar(-(batch.len() as f32))
    }
}

/// A layer's weights as signed bytes, and each output's scale and bias.
fn quantised(layer: &Dense) -> (Vec<u8>, Vec<u8>) {
    let largest = |output| {
        layer
            .weights
            .iter()
            .skip(output)
            .step_by(layer.bias.len())
            .fold(1e-9f32, |most, weight| most.max(weight.abs()))
    };
    let scales: Vec<_> = (0..layer.bias.len()).map(|output| largest(output) / 127.0).collect();
    let weights = layer
        .weights
        .iter()
        .zip(scales.iter().cycle())
        .map(|(weight, scale)| (weight / scale).round() as i8 as u8);
    let pairs = scales.iter().zip(&layer.bias).flat_map(|(scale, bias)| [scale, bias]);
    (weights.collect(), pairs.flat_map(|value| value.to_le_bytes()).collect())
}

impl Lesson for Labelled<'_> {
    fn samples(&self) -> usize {
        self.samples.owners.len()
    }

    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
        self.loss_with(network, batch, 0.0, rng)
    }

    fn identity(&self) -> impl Debug {
        fingerprint(self.corpus)
    }
}
