//! The search of the volume that the network ranks first, and refactoring by it (section 3.4).

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::resume::{Resumable, Work};
use exempla_core::search::{Cost, PAPER_OPTIONS, TopN};

use super::examples::{Examples, Probes};
use super::genome::Genome;
use super::learner;
use crate::network::Network;
use crate::random::stream;
use crate::refactor::Finder;

const COST_OF_A_NAT: f32 = 4096.0;
const MEMORY_BLOCKS: usize = 1024;
/// The programs that the network ranks in one call.
const BATCH: usize = 64;

/// What the network makes of one set of examples.
pub struct Ranking {
    examples: Examples,
    /// How much less likely each option is than its line's best.
    costs: Vec<Cost>,
}

impl Ranking {
    pub fn of_each(network: &Network, examples: Vec<Examples>) -> Vec<Self> {
        let logits = network.predict(examples.iter().flat_map(Examples::features).collect());
        let rows = logits.chunks(logits.len() / examples.len());
        let costs = |row: &[f32]| {
            let lines = row.chunks(PAPER_OPTIONS).flat_map(|line| {
                let best = line.iter().copied().fold(f32::MIN, f32::max);
                line.iter().map(move |logit| ((best - logit) * COST_OF_A_NAT) as Cost)
            });
            lines.collect()
        };
        examples.into_iter().zip(rows).map(|(examples, row)| Self { examples, costs: costs(row) }).collect()
    }

    fn cost(&self, line: usize, option: usize) -> Cost {
        self.costs[line * PAPER_OPTIONS + option]
    }

    fn total(&self, genome: Genome) -> u64 {
        genome.0.iter().enumerate().map(|(line, &option)| u64::from(self.cost(line, option.into()))).sum()
    }

    /// The likeliest program that fits the examples and has one of the `n` best options on every line.
    pub fn search(&self, n: usize) -> Option<Genome> {
        let (mut memory, cost) = (vec![Block::ZERO; MEMORY_BLOCKS], |line, option| self.cost(line, option));
        let mut search = TopN::new(self.examples.task(), n, cost, Level::new(), &mut memory)
            .expect("the examples are the paper's, and the memory is ample");
        search.step(Work::MAX);
        search.best().map(|(options, _)| Genome(options))
    }
}

/// Looks for each program of a corpus from its examples.
pub struct Locator<'a> {
    network: &'a Network,
    genomes: &'a [Genome],
    probes: &'a Probes,
    n: usize,
    seed: u64,
    /// The number of the batch that was ranked last, and its rankings.
    ranked: Option<(usize, Vec<Ranking>)>,
}

impl<'a> Locator<'a> {
    pub fn new(network: &'a Network, genomes: &'a [Genome], probes: &'a Probes, n: usize, seed: u64) -> Self {
        Self { network, genomes, probes, n, seed, ranked: None }
    }

    fn ranking(&mut self, index: usize) -> &Ranking {
        let batch = index / BATCH;
        self.ranked.take_if(|ranked| ranked.0 != batch);
        let ranked = self.ranked.get_or_insert_with(|| {
            let genomes = self.genomes.iter().enumerate().skip(batch * BATCH).take(BATCH);
            let examples = |(at, &genome)| {
                learner::examples(genome, self.probes, &mut stream(self.seed, ("locate", at)))
            };
            (batch, Ranking::of_each(self.network, genomes.map(examples).collect()))
        });
        &ranked.1[index % BATCH]
    }
}

impl Finder for Locator<'_> {
    type Program = Genome;

    fn find(&mut self, index: usize, _: &Genome) -> Option<Genome> {
        let n = self.n;
        self.ranking(index).search(n)
    }

    fn ranks_earlier(&mut self, index: usize, &found: &Genome, &original: &Genome) -> bool {
        let ranking = self.ranking(index);
        ranking.total(found) < ranking.total(original)
    }

    fn equivalent(&mut self, found: &Genome, original: &Genome) -> bool {
        let (found, original) = (found.program(), original.program());
        self.probes.0.iter().all(|input| input.run(&found) == input.run(&original))
    }
}
