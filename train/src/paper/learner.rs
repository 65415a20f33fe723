//! Trains the paper's network (section 3.2): examples in, one softmax a line out.

use std::cmp::Reverse;
use std::fmt::Debug;
use std::path::Path;

use anyhow::Result;
use burn::optim::RmsPropConfig;
use burn::tensor::Tensor;
use exempla_core::lang::Program;
use exempla_core::search::{PAPER_LINES, PAPER_OPTIONS};

use super::examples::{Examples, FEATURES, Probes};
use super::genome::Genome;
use crate::network::{Network, Sizes, cross_entropy};
use crate::random::{Rng, fingerprint, stream};
use crate::training::{Lesson, Schedule, train};

#[derive(Clone, Copy, Debug)]
pub struct Learner {
    pub width: usize,
    pub blocks: usize,
    /// The options of a line that have an output of their own: those that the corpus uses most.
    pub options: usize,
    pub dropout: f32,
    pub epochs: usize,
    pub batch: usize,
    pub rates: [f64; 2],
}

impl Learner {
    /// Trains from fresh weights.
    pub fn learn(&self, genomes: &[Genome], probes: &Probes, seed: u64, checkpoint: &Path) -> Result<Model> {
        let &Self { width, blocks, options, dropout, epochs, batch, rates } = self;
        let heads = Heads::commonest(genomes, options);
        let sizes = Sizes { inputs: FEATURES, width, blocks, outputs: PAPER_LINES * heads.size() };
        let network = Network::new(sizes, &mut stream(seed, "weights"));
        // The decay is the default of TensorFlow's optimiser, which the paper used.
        let optimiser = RmsPropConfig::new().with_alpha(0.9).with_momentum(0.9).init();
        let lesson = Programs::new(genomes, &heads, probes, dropout);
        let trained =
            train(network, optimiser, &lesson, Schedule { epochs, batch, rates, seed }, checkpoint)?;
        Ok(Model { network: trained.network, heads })
    }
}

/// The option that each output stands for, line by line. One more output a line stands for all the others.
struct Heads([Vec<u16>; PAPER_LINES]);

impl Heads {
    fn commonest(genomes: &[Genome], count: usize) -> Self {
        Self(std::array::from_fn(|line| {
            let mut uses = [0; PAPER_OPTIONS];
            genomes.iter().for_each(|genome| uses[usize::from(genome.0[line])] += 1);
            let mut options: Vec<_> = (0..PAPER_OPTIONS as u16).collect();
            options.sort_by_key(|&option| Reverse(uses[usize::from(option)]));
            options.truncate(count);
            options
        }))
    }

    /// The outputs of one line.
    fn size(&self) -> usize {
        self.0[0].len() + 1
    }

    fn targets(&self, genome: Genome) -> [i32; PAPER_LINES] {
        std::array::from_fn(|line| self.0[line].iter().take_while(|&&it| it != genome.0[line]).count() as i32)
    }
}

/// For each line, its options from the likeliest down.
pub type Favourites = [Vec<u16>; PAPER_LINES];

/// A trained network.
pub struct Model {
    network: Network,
    heads: Heads,
}

impl Model {
    /// The `n` likeliest options of each line, for each set of examples.
    pub fn favourites(&self, examples: &[Examples], n: usize) -> Vec<Favourites> {
        let (logits, size) =
            (self.network.predict(examples.iter().flat_map(Examples::features).collect()), self.heads.size());
        let rank = |row: &[f32], line: usize| {
            let mut options: Vec<_> = self.heads.0[line].iter().zip(&row[line * size..]).collect();
            options.sort_by(|a, b| b.1.total_cmp(a.1));
            options.into_iter().take(n).map(|(&option, _)| option).collect()
        };
        logits.chunks(PAPER_LINES * size).map(|row| std::array::from_fn(|line| rank(row, line))).collect()
    }

    /// The mean cross-entropy of a line of `genomes`, in nats.
    pub fn loss(&self, genomes: &[Genome], probes: &Probes, rng: &mut Rng) -> f32 {
        let all: Vec<_> = (0..genomes.len()).collect();
        Programs::new(genomes, &self.heads, probes, 0.0).loss(&self.network, &all, rng).into_scalar()
    }
}

struct Programs<'a> {
    programs: Vec<Program>,
    targets: Vec<[i32; PAPER_LINES]>,
    probes: &'a Probes,
    dropout: f32,
}

impl<'a> Programs<'a> {
    fn new(genomes: &[Genome], heads: &Heads, probes: &'a Probes, dropout: f32) -> Self {
        let (programs, targets) = genomes.iter().map(|&it| (it.program(), heads.targets(it))).unzip();
        Self { programs, targets, probes, dropout }
    }
}

impl Lesson for Programs<'_> {
    fn samples(&self) -> usize {
        self.programs.len()
    }

    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
        let mut inputs = Vec::with_capacity(batch.len() * FEATURES);
        for &at in batch {
            inputs.extend(Examples::of(&self.programs[at], self.probes, rng).features());
        }
        let targets = batch.iter().flat_map(|&at| self.targets[at]);
        cross_entropy(network.forward(inputs, self.dropout, rng), targets.collect())
    }

    fn identity(&self) -> impl Debug {
        (fingerprint(&self.targets), self.dropout)
    }
}
