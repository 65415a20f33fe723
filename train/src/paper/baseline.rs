//! The baseline of Figure 2: plain genetic programming in the same language, with no network.

use rand::RngExt;

use super::examples::Examples;
use super::genome::Genome;
use crate::grow::tournament;
use crate::random::Rng;

const TOURNAMENT: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Evolution {
    pub population: usize,
    pub generations: usize,
    /// The attempts at each task in one run.
    pub trials: usize,
}

impl Evolution {
    /// A program that fits `examples`. Fitness is minus the number of wrong output cells.
    pub fn solve(&self, examples: &Examples, rng: &mut Rng) -> Option<Genome> {
        let scored = |genome: Genome| (genome, -(wrong_cells(genome, examples) as f64));
        let mut population: Vec<_> = (0..self.population).map(|_| scored(Genome::random(rng))).collect();
        for generation in 1.. {
            let best = *population.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
            if best.1 == 0.0 {
                return Some(best.0);
            } else if generation >= self.generations {
                break;
            }
            let children = (1..self.population).map(|_| {
                let [mother, father] = [(); 2].map(|()| *tournament(&population, TOURNAMENT, rng));
                let child = if rng.random() { mother.crossed(father, rng) } else { mother };
                scored(child.mutated(rng))
            });
            population = [best].into_iter().chain(children).collect();
        }
        None
    }
}

fn wrong_cells(genome: Genome, examples: &Examples) -> usize {
    let program = genome.program();
    let wrong = examples.pairs().map(|(input, wanted)| match input.run(&program) {
        Some(cells) => cells.iter().zip(wanted).filter(|(a, b)| a != b).count(),
        None => wanted.len(),
    });
    wrong.sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paper::examples::Probes;
    use crate::random::stream;

    #[test]
    fn evolves_a_loop() {
        let mut rng = stream(1, 0);
        let examples = Examples::draw(|input| Some([input.k; 8]), &Probes::new(1), &mut rng);
        let evolution = Evolution { population: 200, generations: 100, trials: 10 };
        let found = (0..evolution.trials).find_map(|_| evolution.solve(&examples, &mut rng)).unwrap();
        assert_eq!(wrong_cells(found, &examples), 0);
    }
}
