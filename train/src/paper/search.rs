//! The search of the volume that the network ranks first, and refactoring by it (section 3.4).

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::resume::{Resumable, Work};
use exempla_core::search::{Cost, PAPER_LINES, TopN};

use super::examples::{Examples, Probes};
use super::genome::Genome;
use super::learner::{Favourites, Model};
use crate::random::stream;

const MEMORY_BLOCKS: usize = 1024;
/// The programs that the network ranks in one call.
const BATCH: usize = 64;

/// For each set of examples, the first program that fits among those of the `n` best options a line.
pub fn find(model: &Model, examples: &[Examples], n: usize) -> Vec<Option<Genome>> {
    let favourites = model.favourites(examples, n);
    examples.iter().zip(&favourites).map(|(examples, it)| first_fit(examples, it)).collect()
}

/// A program that fits the examples of a corpus program.
#[derive(Clone, Copy)]
pub struct Located {
    genome: Genome,
    /// Whether it ranks before the corpus program.
    earlier: bool,
}

/// What is found for each program of a corpus, from ten examples of it.
pub fn locate(
    model: &Model,
    genomes: &[Genome],
    probes: &Probes,
    n: usize,
    seed: u64,
) -> Vec<Option<Located>> {
    let (mut rng, mut located) = (stream(seed, "locate"), Vec::new());
    for batch in genomes.chunks(BATCH) {
        let examples: Vec<_> = batch.iter().map(|it| Examples::of(&it.program(), probes, &mut rng)).collect();
        for (at, favourites) in model.favourites(&examples, n).iter().enumerate() {
            let earlier = |genome| place(genome, favourites) < place(batch[at], favourites);
            let found = first_fit(&examples[at], favourites);
            located.push(found.map(|genome| Located { genome, earlier: earlier(genome) }));
        }
    }
    located
}

/// Replaces each program by the one found for it, if that ranks earlier and agrees with it on `probes`.
/// Returns how many were replaced.
pub fn refactor(corpus: &mut [Genome], located: &[Option<Located>], probes: &Probes) -> usize {
    let behaviour = |genome: Genome| {
        let program = genome.program();
        probes.behaviour(|input| input.run(&program))
    };
    let mut replaced = 0;
    for (original, found) in corpus.iter_mut().zip(located) {
        if let Some(found) = found.filter(|it| it.earlier && behaviour(it.genome) == behaviour(*original)) {
            (*original, replaced) = (found.genome, replaced + 1);
        }
    }
    replaced
}

/// What an option adds to a program's place in the ranking. Programs come in the order of nested loops over
/// the lines' options, the first line outermost, and those outside the volume come last. In a short trial this
/// doubled the gain from refactoring, compared with ranking by the product of the lines' probabilities.
fn cost(line: usize, option: usize, favourites: &Favourites) -> Cost {
    let later_programs = favourites[line].len().pow((PAPER_LINES - 1 - line) as u32);
    let rank = favourites[line].iter().position(|&it| usize::from(it) == option);
    rank.map_or(Cost::MAX, |rank| (rank * later_programs) as Cost)
}

fn place(genome: Genome, favourites: &Favourites) -> Cost {
    (0..PAPER_LINES).map(|line| cost(line, genome.0[line].into(), favourites)).fold(0, Cost::saturating_add)
}

/// The earliest fit with one option a line, or else with two, and so on. Most fits are in a small volume.
fn first_fit(examples: &Examples, favourites: &Favourites) -> Option<Genome> {
    let mut memory = vec![Block::ZERO; MEMORY_BLOCKS];
    (1..=favourites[0].len()).find_map(|n| {
        let cost = |line, option| cost(line, option, favourites);
        let mut search = TopN::new(examples.task(), n, cost, Level::new(), &mut memory)
            .expect("the examples are the paper's, and the memory is ample");
        search.step(Work::MAX);
        search.best().map(|(options, _)| Genome(options))
    })
}

#[cfg(test)]
mod tests {
    use exempla_core::lang::{Array, Line, Operand, Var};

    use super::*;

    /// Programs that store `value` in the first cell, on the line `at`.
    fn storing(value: Operand, at: usize) -> Genome {
        Genome::placed(&[Line::Store { array: Array::Out, index: Var(0).into(), op: None, value }], [at])
    }

    const K: Operand = Operand::Param(1);
    const LENGTH: Operand = Operand::Len(Array::Param(0));

    #[test]
    fn the_smallest_volume_comes_first_and_then_the_best_early_lines() {
        let examples = Examples::of(&storing(K, 0).program(), &Probes::new(1), &mut stream(1, 0));
        let [right, wrong] = [K, LENGTH].map(|value| storing(value, 0).0[0]);
        let first = |second_on: &[usize]| {
            let line =
                |at| if second_on.contains(&at) { vec![0, right, wrong] } else { vec![0, wrong, right] };
            first_fit(&examples, &std::array::from_fn(line))
        };
        assert_eq!(first(&[]), Some(storing(K, 8)));
        assert_eq!(first(&[2, 5]), Some(storing(K, 5)));
    }

    #[test]
    fn refactoring_takes_only_earlier_equivalents() {
        let favourites = std::array::from_fn(|_| vec![0, storing(K, 0).0[0]]);
        let places = [storing(K, 8), storing(K, 0), storing(LENGTH, 8)].map(|it| place(it, &favourites));
        assert_eq!(places, [1, 256, Cost::MAX]);

        let mut corpus = [storing(K, 0); 4];
        let found = |value, earlier| Some(Located { genome: storing(value, 3), earlier });
        let located = [found(K, true), found(LENGTH, true), found(K, false), None];
        assert_eq!(refactor(&mut corpus, &located, &Probes::new(1)), 1);
        assert_eq!(corpus, [3, 0, 0, 0].map(|at| storing(K, at)));
    }
}
