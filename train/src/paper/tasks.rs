//! The twenty human-useful functions of Figure 2. They are for evaluation only.

use std::array::from_fn;

use super::examples::{CELLS, Cells, Examples, Input, Probes};
use super::genome::Genome;
use crate::random::stream;

/// The unseen inputs on which an answer is checked.
const CHECKS: usize = 100;

pub struct Useful {
    pub name: &'static str,
    function: fn(Cells, i32) -> Cells,
}

impl Useful {
    pub fn apply(&self, input: &Input) -> Option<Cells> {
        Some((self.function)(input.xs, input.k))
    }

    /// The examples that every method is given in the run with this seed.
    pub fn examples(&self, probes: &Probes, seed: u64) -> Examples {
        Examples::draw(|input| self.apply(input), probes, &mut stream(seed, ("examples", self.name)))
    }

    /// Whether `genome` is right beyond its examples.
    pub fn holds(&self, genome: Genome, seed: u64) -> bool {
        let (program, mut rng) = (genome.program(), stream(seed, "checks"));
        (0..CHECKS).map(|_| Input::random(&mut rng)).all(|input| input.run(&program) == self.apply(&input))
    }
}

fn first(value: i32) -> Cells {
    from_fn(|at| if at == 0 { value } else { 0 })
}

fn offset(xs: Cells, by: i32) -> Cells {
    from_fn(|at| at.checked_sub(by as usize).map_or(0, |from| xs[from]))
}

const fn useful(name: &'static str, function: fn(Cells, i32) -> Cells) -> Useful {
    Useful { name, function }
}

pub const TASKS: [Useful; 20] = [
    useful("Absolute", |xs, _| xs.map(i32::abs)),
    useful("Add one", |xs, _| xs.map(|x| x + 1)),
    useful("Add param", |xs, k| xs.map(|x| x + k)),
    useful("All negatives to zero", |xs, _| xs.map(|x| x.max(0))),
    useful("Array length", |_, _| first(CELLS as i32)),
    useful("Count param", |xs, k| first(xs.iter().filter(|&&x| x == k).count() as i32)),
    useful("Iterator up to param", |_, k| from_fn(|at| if at < k as usize { at as i32 } else { 0 })),
    useful("Keep above param", |xs, k| from_fn(|at| if at < k as usize { xs[at] } else { 0 })),
    useful("Max(value, param)", |xs, k| xs.map(|x| x.max(k))),
    useful("Min(value, param)", |xs, k| xs.map(|x| x.min(k))),
    useful("Modulo 2", |xs, _| xs.map(|x| x % 2)),
    useful("Modulo param", |xs, k| xs.map(|x| x % k)),
    useful("Multiply by param", |xs, k| xs.map(|x| x * k)),
    useful("Negative", |xs, _| xs.map(|x| -x)),
    useful("Offset by one", |xs, _| offset(xs, 1)),
    useful("Offset by param", offset),
    useful("Return max", |xs, _| first(xs.into_iter().fold(i32::MIN, i32::max))),
    useful("Return min", |xs, _| first(xs.into_iter().fold(i32::MAX, i32::min))),
    useful("Reverse", |xs, _| from_fn(|at| xs[CELLS - 1 - at])),
    useful("Sum values", |xs, _| first(xs.iter().sum())),
];
