//! Inputs in the paper's ranges, and what programs make of them.

use std::array;

use exempla_core::lang::{Interpreter, Kind, Program, Returns, Signature};
use exempla_core::task::Task;
use rand::RngExt;

use crate::random::{Rng, fingerprint, stream};

pub const CELLS: usize = 8;
const EXAMPLES: usize = 10;
const PROBES: usize = 25;
/// The numbers of one example: the array, the parameter and the output.
const NUMBERS: usize = 2 * CELLS + 1;
const BITS: usize = 10;
/// The network's inputs.
pub const FEATURES: usize = EXAMPLES * NUMBERS * BITS;
/// The steps allowed to one run. A loop of nine lines over the array takes under a third of them.
const FUEL: u64 = 300;

pub type Cells = [i32; CELLS];

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub xs: Cells,
    pub k: i32,
}

impl Input {
    pub fn random(rng: &mut Rng) -> Self {
        Self { xs: array::from_fn(|_| rng.random_range(-8..=8)), k: rng.random_range(1..=4) }
    }

    /// The output of `program`, unless it runs too long.
    pub fn run(&self, program: &Program) -> Option<Cells> {
        let mut space = [0; 2 * CELLS];
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = FUEL;
        interpreter.run(program, &[&self.xs, &[self.k]]).ok()?.value.try_into().ok()
    }
}

/// The 25 inputs that tell one behaviour from another.
pub struct Probes(pub [Input; PROBES]);

impl Probes {
    pub fn new(seed: u64) -> Self {
        let mut rng = stream(seed, "probes");
        Self(array::from_fn(|_| Input::random(&mut rng)))
    }

    /// A fingerprint of the function's outputs, if it gives them all.
    pub fn behaviour(&self, function: impl Fn(&Input) -> Option<Cells>) -> Option<u64> {
        self.0.iter().map(function).collect::<Option<Vec<_>>>().map(fingerprint)
    }
}

/// Ten examples of one function.
pub struct Examples(Vec<i32>);

static ENDS: [u32; 3 * EXAMPLES] = {
    let (mut ends, mut at) = ([0; 3 * EXAMPLES], 0);
    while at < ends.len() {
        ends[at] = (at / 3 * NUMBERS + [CELLS, CELLS + 1, NUMBERS][at % 3]) as u32;
        at += 1;
    }
    ends
};

impl Examples {
    /// Draws random inputs. `function` must have a behaviour on `probes`, which stand in for inputs
    /// on which it runs too long.
    pub fn draw(function: impl Fn(&Input) -> Option<Cells>, probes: &Probes, rng: &mut Rng) -> Self {
        let inputs = (0..EXAMPLES).map(|_| Input::random(rng)).chain(probes.0);
        let numbers = |input: Input| Some(input.xs.into_iter().chain([input.k]).chain(function(&input)?));
        Self(inputs.filter_map(numbers).take(EXAMPLES).flatten().collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Input, &[i32])> {
        let pair = |numbers: &[i32]| Input { xs: array::from_fn(|at| numbers[at]), k: numbers[CELLS] };
        self.0.chunks(NUMBERS).map(move |numbers| (pair(numbers), &numbers[CELLS + 1..]))
    }

    pub fn task(&self) -> Task<'_> {
        Signature::new(&[Kind::Array, Kind::Number], Returns::Array)
            .and_then(|signature| Task::new(signature, &self.0, &ENDS))
            .expect("ten whole examples")
    }

    /// The low ten bits of each number, in two's complement.
    pub fn features(&self) -> impl Iterator<Item = f32> {
        self.0.iter().flat_map(|number| array::from_fn::<_, BITS, _>(|bit| (number >> bit & 1) as f32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_examples_are_1700_bits() {
        let examples = Examples::draw(|_| Some([-3; CELLS]), &Probes::new(1), &mut stream(1, 0));
        let features: Vec<_> = examples.features().map(|bit| bit as u8).collect();
        assert_eq!((features.len(), examples.task().count()), (1700, 10));
        assert_eq!(features[1690..], [1, 0, 1, 1, 1, 1, 1, 1, 1, 1]);
    }
}
