//! Trains the paper's network (section 3.2): examples in, one softmax a line out.

use std::fmt::Debug;
use std::path::Path;

use anyhow::Result;
use burn::optim::RmsPropConfig;
use burn::tensor::Tensor;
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
    pub dropout: f32,
    pub epochs: usize,
    pub batch: usize,
    pub rates: [f64; 2],
}

impl Learner {
    /// Trains from fresh weights.
    pub fn learn(
        &self,
        genomes: &[Genome],
        probes: &Probes,
        seed: u64,
        checkpoint: &Path,
    ) -> Result<Network> {
        let &Self { width, blocks, dropout, epochs, batch, rates } = self;
        let sizes = Sizes { inputs: FEATURES, width, blocks, outputs: PAPER_LINES * PAPER_OPTIONS };
        let network = Network::new(sizes, &mut stream(seed, "weights"));
        // The decay is the default of TensorFlow's optimiser, which the paper used.
        let optimiser = RmsPropConfig::new().with_alpha(0.9).with_momentum(0.9).init();
        let (lesson, schedule) =
            (Programs { genomes, probes, dropout }, Schedule { epochs, batch, rates, seed });
        Ok(train(network, optimiser, &lesson, schedule, checkpoint)?.network)
    }
}

/// The mean cross-entropy of a line of `genomes`, in nats.
pub fn loss(network: &Network, genomes: &[Genome], probes: &Probes, rng: &mut Rng) -> f32 {
    let all: Vec<_> = (0..genomes.len()).collect();
    Programs { genomes, probes, dropout: 0.0 }.loss(network, &all, rng).into_scalar()
}

/// Ten fresh examples of a corpus program.
pub fn examples(genome: Genome, probes: &Probes, rng: &mut Rng) -> Examples {
    let program = genome.program();
    Examples::draw(|input| input.run(&program), probes, rng)
}

struct Programs<'a> {
    genomes: &'a [Genome],
    probes: &'a Probes,
    dropout: f32,
}

impl Lesson for Programs<'_> {
    fn samples(&self) -> usize {
        self.genomes.len()
    }

    fn loss(&self, network: &Network, batch: &[usize], rng: &mut Rng) -> Tensor<1> {
        let mut inputs = Vec::with_capacity(batch.len() * FEATURES);
        for &at in batch {
            inputs.extend(examples(self.genomes[at], self.probes, rng).features());
        }
        let targets = batch.iter().flat_map(|&at| self.genomes[at].0.map(i32::from));
        cross_entropy(network.forward(inputs, self.dropout, rng), targets.collect())
    }

    fn identity(&self) -> impl Debug {
        (fingerprint(self.genomes), self.dropout)
    }
}
