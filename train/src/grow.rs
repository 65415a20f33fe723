//! The genetic corpus generator: mutants of fit programs join the corpus if they do something new.

use std::collections::HashSet;

use rand::RngExt;

use crate::random::Rng;

/// A kind of program, and what is wanted of it.
pub trait Breed {
    /// One program.
    type Program: Clone;

    /// A changed copy of `parent`.
    fn mutate(&mut self, parent: &Self::Program, rng: &mut Rng) -> Self::Program;

    /// A fingerprint of the program's outputs on fixed inputs, or nothing if it breaks a rule.
    fn behaviour(&mut self, program: &Self::Program) -> Option<u64>;

    /// Higher for programs that should have more offspring.
    fn fitness(&mut self, program: &Self::Program) -> f64;
}

/// How far and how greedily to grow.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// The programs wanted.
    pub size: usize,
    /// The mutants of one generation, which breed only from the next on. The more there are, the nearer
    /// the corpus stays to its seeds.
    pub mutants: usize,
    /// A parent is the fittest of this many random programs; 1 ignores fitness.
    pub tournament: usize,
    /// Growth stops short after this many rejected mutants in a row.
    pub patience: usize,
}

/// Grows programs from `seeds`, each with a behaviour that is not yet in `seen`.
///
/// Every seed is a parent, but joins the corpus only on the same terms as a mutant.
pub fn grow<B: Breed>(
    breed: &mut B,
    seeds: &[B::Program],
    growth: Growth,
    seen: &mut HashSet<u64>,
    rng: &mut Rng,
) -> Vec<B::Program> {
    let mut parents: Vec<_> = seeds.iter().map(|seed| (seed.clone(), breed.fitness(seed))).collect();
    let mut is_new = |breed: &mut B, program: &_| breed.behaviour(program).is_some_and(|it| seen.insert(it));
    let mut corpus: Vec<_> =
        seeds.iter().filter(|seed| is_new(breed, seed)).take(growth.size).cloned().collect();
    let mut rejected = 0;
    while corpus.len() < growth.size && rejected < growth.patience && !parents.is_empty() {
        let elders = corpus.len();
        for _ in 0..growth.mutants.max(1) {
            if corpus.len() == growth.size {
                break;
            }
            let child = breed.mutate(tournament(&parents, growth.tournament, rng), rng);
            rejected += 1;
            if is_new(breed, &child) {
                corpus.push(child);
                rejected = 0;
            }
        }
        parents.extend(corpus[elders..].iter().map(|child| (child.clone(), breed.fitness(child))));
    }
    corpus
}

/// The fittest of `size` random members of a population, which must not be empty.
pub fn tournament<'a, P>(population: &'a [(P, f64)], size: usize, rng: &mut Rng) -> &'a P {
    let mut draw = || &population[rng.random_range(0..population.len())];
    let first = draw();
    &(1..size).map(|_| draw()).fold(first, |best, rival| if rival.1 > best.1 { rival } else { best }).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    /// Even numbers below a limit, the larger the fitter. Those in one ten behave alike.
    struct Evens(i64);

    impl Breed for Evens {
        type Program = i64;

        fn mutate(&mut self, parent: &i64, rng: &mut Rng) -> i64 {
            parent + rng.random_range(-200..=200)
        }

        fn behaviour(&mut self, program: &i64) -> Option<u64> {
            (program % 2 == 0 && program.abs() < self.0).then_some(program.div_euclid(10) as u64)
        }

        fn fitness(&mut self, program: &i64) -> f64 {
            *program as f64
        }
    }

    fn grown(limit: i64, mutants: usize, tournament: usize) -> Vec<i64> {
        let growth = Growth { size: 100, mutants, tournament, patience: 5000 };
        grow(&mut Evens(limit), &[1], growth, &mut HashSet::new(), &mut stream(1, "test"))
    }

    #[test]
    fn keeps_one_lawful_program_a_behaviour_and_stops_when_none_is_left() {
        let corpus = grown(50, 1, 1);
        assert_eq!(corpus.len(), 10);
        assert!(corpus.iter().all(|program| program % 2 == 0));
    }

    #[test]
    fn large_generations_stay_near_the_seed() {
        let farthest = |mutants| grown(1 << 30, mutants, 1).into_iter().map(i64::abs).max().unwrap();
        assert!(farthest(3000) < 3 * 200 && 3 * 200 < farthest(1));
    }

    #[test]
    fn fitness_pulls_the_corpus() {
        let total = |tournament| grown(1 << 30, 1, tournament).iter().sum::<i64>();
        assert!(total(4) > total(1) + 100 * 100);
    }
}
