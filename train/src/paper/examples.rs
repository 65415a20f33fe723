//! Inputs in the paper's ranges, and what programs make of them.

use std::array;
use std::ops::RangeInclusive;

use exempla_core::lang::{Interpreter, Kind, Program, Returns, Signature};
use exempla_core::task::Task;
use rand::RngExt;

use crate::random::{Rng, fingerprint, stream};

pub const CELLS: usize = 8;
const VALUES: RangeInclusive<i32> = -8..=8;
const PARAMETERS: RangeInclusive<i32> = 1..=4;
const EXAMPLES: usize = 10;
const PROBES: usize = 25;
/// The numbers of one example: the array, the parameter and the output.
const NUMBERS: usize = 2 * CELLS + 1;
const BITS: usize = 10;
/// The network's inputs.
pub const FEATURES: usize = EXAMPLES * NUMBERS * BITS;
/// The shares of a bit and of its mean in a feature. A first layer could undo the blend, so the network can
/// compute what it could from plain bits, but what it learns of one example now carries over to the others.
/// In a short trial, the blend and the sign-and-magnitude bits each added three or four points of find rate.
const BLEND: [f32; 2] = [0.3, 0.6];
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
        Self { xs: array::from_fn(|_| rng.random_range(VALUES)), k: rng.random_range(PARAMETERS) }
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

    /// Ten fresh examples of a corpus program.
    pub fn of(program: &Program, probes: &Probes, rng: &mut Rng) -> Self {
        Self::draw(|input| input.run(program), probes, rng)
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

    /// Each number's ten bits, centred on 0 if it is an input, and blended with their mean over the examples.
    pub fn features(&self) -> [f32; FEATURES] {
        let (cell, parameter) = (mean_bits(VALUES), mean_bits(PARAMETERS));
        let centres = [[cell; CELLS].as_slice(), &[parameter], &[[0.0; BITS]; CELLS]].concat();
        let mut features = [0.0; FEATURES];
        for ((to, &number), centre) in
            features.as_chunks_mut::<BITS>().0.iter_mut().zip(&self.0).zip(centres.iter().cycle())
        {
            let bits = bits(number);
            *to = array::from_fn(|bit| bits[bit] - centre[bit]);
        }
        let examples = features.as_chunks_mut::<{ NUMBERS * BITS }>().0;
        let mut means = [0.0; NUMBERS * BITS];
        for example in &*examples {
            means.iter_mut().zip(example).for_each(|(mean, bit)| *mean += bit / EXAMPLES as f32);
        }
        for example in examples {
            example.iter_mut().zip(means).for_each(|(bit, mean)| *bit = BLEND[0] * *bit + BLEND[1] * mean);
        }
        features
    }
}

/// Nine bits of magnitude, which saturates, and the sign.
fn bits(number: i32) -> [f32; BITS] {
    const SIGN: u32 = 1 << (BITS - 1);
    let code = number.unsigned_abs().min(SIGN - 1) | if number < 0 { SIGN } else { 0 };
    array::from_fn(|bit| (code >> bit & 1) as f32)
}

fn mean_bits(numbers: RangeInclusive<i32>) -> [f32; BITS] {
    let count = numbers.clone().count() as f32;
    numbers.map(bits).fold([0.0; BITS], |mean, bits| array::from_fn(|bit| mean[bit] + bits[bit] / count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_examples_are_1700_bits() {
        let examples = Examples::draw(|_| Some([-3; CELLS]), &Probes::new(1), &mut stream(1, 0));
        let features = examples.features();
        assert_eq!((features.len(), examples.task().count()), (1700, 10));
        assert_eq!(features.map(|it| it.round() as u8)[1690..], [1, 1, 0, 0, 0, 0, 0, 0, 0, 1]);
        assert_eq!(bits(i32::MIN), [1.0; BITS]);
    }
}
