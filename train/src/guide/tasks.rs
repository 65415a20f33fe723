//! Tasks drawn from the programs that were found, as the networks and the n-gram tables learn from them.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use exempla_core::guide::{CONTEXT, FEATURES, Layer, Output, Prior, context, features};
use exempla_core::search::{Symbol, tuning};

use super::model::Model;
use super::runs::Run;
use crate::corpus::{Care, Examples};
use crate::network::{Dense, Network, tensor};
use crate::random::{Rng, fingerprint, stream};
use crate::training::Lesson;

/// A context that holds less than this share of the tasks gets no row, which keeps the tables small.
const LEAST_SHARE: f32 = 0.008;
/// A context's rates lean on those of the shorter context as if it had this many more tasks.
const BACK_OFF: f32 = 30.0;
/// A label is learned if so many families of programs have it.
const LEAST_FAMILIES: usize = 3;
/// Relatives are much alike, so a network would soon know them by heart.
const DROPOUT: f32 = 0.25;

/// What a network gives the rate of.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    Symbol(Symbol),
    Word(String),
}

impl Label {
    /// Those that are common enough to learn, symbols first.
    pub fn common(runs: &[&Run]) -> Vec<Self> {
        let mut words: Vec<_> = runs.iter().flat_map(|run| run.words.iter().chain([&run.job])).collect();
        words.sort();
        words.dedup();
        let families = |label: &Self| {
            let holders = runs.iter().filter(|run| label.of(run) == Some(true));
            holders.map(|run| run.ancestor).collect::<HashSet<_>>().len()
        };
        let labels = Symbol::all().map(Self::Symbol).chain(words.into_iter().cloned().map(Self::Word));
        labels.filter(|label| families(label) >= LEAST_FAMILIES).collect()
    }

    /// Whether a run has it, or nothing if the run has no say. Symbols steer banks and the words of steps steer
    /// steps, so each is learned from the runs that those won. Jobs are only ranked once easy tasks are over.
    fn of(&self, run: &Run) -> Option<bool> {
        match self {
            Self::Symbol(symbol) => {
                (!run.symbols.is_empty()).then(|| run.symbols.iter().any(|name| name == symbol.name()))
            }
            Self::Word(word) if word.contains(':') => run.took_steps().then(|| run.words.contains(word)),
            Self::Word(job) => (run.work > tuning::RANKER_DELAY).then(|| run.job == *job),
        }
    }

    pub fn output(&self) -> Output<'_> {
        match self {
            Self::Symbol(symbol) => Output::Symbol(*symbol),
            Self::Word(word) => Output::Word(word),
        }
    }
}

impl From<Output<'_>> for Label {
    fn from(output: Output<'_>) -> Self {
        match output {
            Output::Symbol(symbol) => Self::Symbol(symbol),
            Output::Word(word) => Self::Word(word.into()),
        }
    }
}

/// What is kept of each task.
pub struct Tasks<'a> {
    runs: &'a [&'a Run],
    /// [`FEATURES`] for each.
    features: Vec<f32>,
    contexts: Vec<[u8; CONTEXT]>,
    /// The index of its run.
    owners: Vec<usize>,
}

impl<'a> Tasks<'a> {
    /// Up to `draws` tasks for each program. Every third is careless.
    pub fn draw(runs: &'a [&'a Run], draws: usize, seed: u64) -> Self {
        let mut tasks = Self { runs, features: Vec::new(), contexts: Vec::new(), owners: Vec::new() };
        for (index, entry) in runs.iter().enumerate().filter_map(|(index, run)| Some((index, run.entry()?))) {
            let care = |draw| if draw % 3 == 2 { Care::Careless } else { Care::Careful };
            let draw = |draw| Examples::draw(&entry, care(draw), &mut stream(seed, ("task", index, draw)));
            for examples in (0..draws).filter_map(draw) {
                let Some(features) = features(examples.task()) else { continue };
                tasks.features.extend(features);
                tasks.contexts.push(context(examples.task()));
                tasks.owners.push(index);
            }
        }
        tasks
    }

    /// Those of the tasks that have a say on any of `labels`.
    pub fn labelled(&'a self, labels: &'a [Label]) -> Labelled<'a> {
        let sign = |holds: Option<bool>| holds.map_or(0.0, |holds| if holds { 1.0 } else { -1.0 });
        let signs: Vec<Vec<_>> =
            self.runs.iter().map(|run| labels.iter().map(|label| sign(label.of(run))).collect()).collect();
        let samples = (0..self.owners.len())
            .filter(|&task| signs[self.owners[task]].iter().any(|&sign| sign != 0.0))
            .collect();
        Labelled { tasks: self, labels, signs, samples }
    }
}

/// Tasks and what their answers have.
pub struct Labelled<'a> {
    tasks: &'a Tasks<'a>,
    labels: &'a [Label],
    /// For each run and label: 1 if it has it, -1 if not, and 0 if it has no say.
    signs: Vec<Vec<f32>>,
    /// The tasks that count.
    samples: Vec<usize>,
}

impl Labelled<'_> {
    /// The share of the tasks that have each label.
    pub fn usual_rates(&self) -> Vec<f32> {
        self.rates(&self.samples, &vec![0.05; self.labels.len()])
    }

    /// The n-gram tables, saved together with the `small` network.
    pub fn prior(&self, small: &Network) -> Result<Vec<u8>> {
        let prefix =
            |words: [u8; CONTEXT], len: usize| std::array::from_fn(|at| if at < len { words[at] } else { 0 });
        let mut tasks = BTreeMap::<[u8; CONTEXT], Vec<usize>>::new();
        for &sample in &self.samples {
            let words = self.tasks.contexts[sample];
            (0..=CONTEXT).for_each(|len| tasks.entry(prefix(words, len)).or_default().push(sample));
        }
        let mut rates = BTreeMap::from([([0; CONTEXT], self.usual_rates())]);
        let least = (LEAST_SHARE * self.samples() as f32) as usize;
        for (&words, samples) in tasks.iter().skip(1).filter(|(_, samples)| samples.len() >= least) {
            let shorter: &Vec<f32> =
                &rates[&prefix(words, words.iter().filter(|&&word| word != 0).count() - 1)];
            rates.insert(words, self.rates(samples, shorter));
        }
        let rows = rates
            .into_iter()
            .flat_map(|(words, rates)| words.into_iter().chain(rates.into_iter().map(Prior::encode)));
        let names: Vec<_> = self
            .labels
            .iter()
            .filter_map(|label| if let Label::Symbol(symbol) = label { Some(symbol.name()) } else { None })
            .collect();
        let layers: Vec<_> = small.layers().iter().map(quantised).collect();
        let layers: Vec<_> = layers.iter().map(|(weights, scales)| Layer { weights, scales }).collect();
        Ok(Prior::save(&names.join(" "), &rows.collect::<Vec<_>>(), layers[..].try_into()?)?)
    }

    /// The bits that a model needs to tell a task's labels, and those that its usual rates need.
    pub fn bits(&self, model: &Model) -> [f32; 2] {
        let usual = model
            .outputs
            .iter()
            .map(|output| (output.1 / (1.0 - output.1)).ln())
            .cycle()
            .take(self.samples() * self.labels.len());
        [model.network.predict(self.features(&self.samples)), usual.collect()].map(|logits| {
            let signs = self.samples.iter().flat_map(|&task| self.signs(task));
            let bits =
                signs.zip(logits).map(|(sign, logit)| sign.abs() * (1.0 + (-sign * logit).exp()).log2());
            bits.sum::<f32>() / self.samples() as f32
        })
    }

    fn signs(&self, task: usize) -> &[f32] {
        &self.signs[self.tasks.owners[task]]
    }

    fn features(&self, tasks: &[usize]) -> Vec<f32> {
        tasks
            .iter()
            .map(|&task| &self.tasks.features[task * FEATURES..][..FEATURES])
            .collect::<Vec<_>>()
            .concat()
    }

    fn rates(&self, tasks: &[usize], fallback: &[f32]) -> Vec<f32> {
        let mut counts: Vec<_> = fallback.iter().map(|rate| [rate * BACK_OFF, BACK_OFF]).collect();
        for (count, sign) in tasks.iter().flat_map(|&task| self.signs(task).iter().enumerate()) {
            counts[count] = [counts[count][0] + sign.max(0.0), counts[count][1] + sign.abs()];
        }
        counts.into_iter().map(|[holders, all]| holders / all).collect()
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
        self.samples.len()
    }

    /// The binary cross-entropy in nats, summed over the labels. One without a say adds a constant.
    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
        let tasks: Vec<_> = batch.iter().map(|&sample| self.samples[sample]).collect();
        let signs = tasks.iter().flat_map(|&task| self.signs(task)).copied().collect();
        let margins = network.forward(self.features(&tasks), DROPOUT, rng)
            * tensor(signs, [batch.len(), self.labels.len()]);
        log_sigmoid(margins).sum().div_scalar(-(batch.len() as f32))
    }

    fn identity(&self) -> impl Debug {
        fingerprint(self.tasks.runs)
    }
}
