//! Examples as people give them, drawn from a program.

use exempla_core::lang::{Interpreter, Program, Returns, Signature};
use exempla_core::task::{Positions, Task};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Domain, Entry};
use crate::random::Rng;

/// People try their functions on inputs that take fewer steps than this.
const FUEL: u64 = 20_000;
/// Outside its own domain, only a program that overflows gives a number this large.
const LARGEST_QUANTITY: u32 = 1 << 29;
const DOMAINS_TRIED: usize = 8;
/// The share of tasks that are drawn from a usual domain although their program has its own.
const ELSEWHERE: f64 = 0.3;
/// The fresh inputs on which two programs must agree.
const TESTS: usize = 100;

/// How examples are chosen.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum Care {
    /// To show the function off: edge cases are likelier, and outputs differ.
    Careful,
    /// As a log would hold them: few, as they come, and perhaps from a part of the domain.
    Careless,
}

/// Owned examples of one function.
#[derive(Clone, Debug)]
pub struct Examples {
    signature: Signature,
    values: Vec<i32>,
    ends: Vec<u32>,
    /// Where an answer must be right. The examples may cover less.
    pub domain: Domain,
}

impl Examples {
    /// Examples that a person might give for an entry, unless it strains or hardly varies.
    pub fn draw(entry: &Entry, care: Care, rng: &mut Rng) -> Option<Self> {
        let counts: &[usize] = match (care, entry.program.signature().returns) {
            (Care::Careful, Returns::YesNo) => &[12, 20, 24, 32],
            (Care::Careful, _) => &[6, 10, 10, 10, 12],
            (Care::Careless, _) => &[4, 6, 6, 10, 10],
        };
        let count = *counts.choose(rng)?;
        (0..DOMAINS_TRIED).find_map(|_| {
            let own = entry.domain.as_ref().filter(|own| own.has_text() || !rng.random_bool(ELSEWHERE));
            let domain = own.cloned().unwrap_or_else(|| Domain::usual(&entry.program, rng));
            let examples = Self::within(&entry.program, domain, care, count, rng)?;
            let is_modest = || examples.values.iter().all(|value| value.unsigned_abs() < LARGEST_QUANTITY);
            (own.is_some() || examples.domain.takes_unsigned(0) || is_modest()).then_some(examples)
        })
    }

    /// Whether two programs agree on fresh inputs of the domain, wherever the first is not strained.
    pub fn agree(&self, meant: &Program, other: &Program, rng: &mut Rng) -> bool {
        (0..TESTS).map(|at| self.domain.draw(at % 2 == 0, rng)).all(|inputs| match run(meant, &inputs) {
            Some((output, false)) => run_for(20 * FUEL, other, &inputs).is_some_and(|ours| ours.0 == output),
            _ => true,
        })
    }

    /// The examples as a search takes them.
    pub fn task(&self) -> Task<'_> {
        let inputs = self.signature.params().len();
        let is_unsigned =
            |&at: &usize| self.domain.takes_unsigned(at) || (at == inputs && self.domain.gives_unsigned);
        let unsigned: Positions = (0..=inputs).filter(is_unsigned).map(|at| 1 << at).sum();
        let is_text = |&at: &usize| self.domain.takes_text(at) || (at == inputs && self.domain.gives_text);
        let text: Positions = (0..=inputs).filter(is_text).map(|at| 1 << at).sum();
        let task = Task::new(self.signature, &self.values, &self.ends);
        task.expect("the examples came from a program").with_unsigned(unsigned).with_text(text)
    }

    fn within(program: &Program, domain: Domain, care: Care, count: usize, rng: &mut Rng) -> Option<Self> {
        let signature = program.signature();
        let most_alike = match (care, signature.returns) {
            (Care::Careless, _) => count - 1,
            (_, Returns::YesNo) => count * 2 / 3,
            _ => count / 2,
        };
        let covered =
            if care == Care::Careless && rng.random() { domain.narrowed(rng) } else { domain.clone() };
        let mut examples = Self { signature, values: Vec::new(), ends: Vec::new(), domain };
        let (mut shown, mut refused) = (Vec::<(Vec<Vec<i32>>, Vec<i32>)>::new(), 0);
        while shown.len() < count {
            let inputs = covered.draw(care == Care::Careful, rng);
            match run(program, &inputs) {
                Some((output, false)) => {
                    let alike = shown.iter().filter(|seen| seen.1 == output).count();
                    if alike >= most_alike || shown.iter().any(|seen| seen.0 == inputs) {
                        refused += 1;
                    } else {
                        shown.push((inputs, output));
                    }
                }
                _ => refused += 6,
            }
            if refused > 20 + 6 * shown.len() {
                return None;
            }
        }
        for field in shown.iter().flat_map(|(inputs, output)| inputs.iter().chain([output])) {
            examples.values.extend(field);
            examples.ends.push(examples.values.len() as u32);
        }
        Some(examples)
    }
}

/// A program's output and whether it was strained, unless it ran for long.
pub fn run(program: &Program, inputs: &[Vec<i32>]) -> Option<(Vec<i32>, bool)> {
    run_for(FUEL, program, inputs)
}

fn run_for(fuel: u64, program: &Program, inputs: &[Vec<i32>]) -> Option<(Vec<i32>, bool)> {
    let mut space = [0; 2048];
    let mut interpreter = Interpreter::new(&mut space);
    interpreter.fuel = fuel;
    let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
    interpreter.run(program, &inputs).ok().map(|outcome| (outcome.value.to_vec(), outcome.strained))
}
