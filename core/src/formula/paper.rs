//! The machine of Hsiao's function approximation experiments: four registers and 21 instructions.

use core::fmt;

use super::columns;
use super::sample::Sample;
use super::table::Table;
use super::tree::{Formula, Function, Node, Number};
use super::{Answer, Domain, Error, Noise, OutlierTest};
use crate::Level;
use crate::arena::Arena;
use crate::em::{Instruction, Machine};
use crate::resume::Work;

/// The most rows that the machine works on.
const ROWS: usize = 128;
/// The registers that instructions write. Register 0 is the input and register 3 the output.
const WRITTEN: usize = 3;

const SIN: (&str, Node) = ("sin", Node::Call(Function::Sin));
const COS: (&str, Node) = ("cos", Node::Call(Function::Cos));
const ADD: (&str, Node) = ("add", Node::Add);
const MUL: (&str, Node) = ("mul", Node::Multiply);
const ASSIGN: (&str, Node) = ("assign", Node::Scale(Number::ONE));
const NEG: (&str, Node) = ("neg", Node::Scale(Number::fixed(-1.0)));

/// The paper's Table 1: an operator, the registers that it reads, and the one that it writes.
#[rustfmt::skip]
const INSTRUCTIONS: [((&str, Node), &[usize], usize); 21] = [
    (SIN, &[0], 1), (SIN, &[0], 2), (SIN, &[1], 1), (SIN, &[2], 2),
    (COS, &[0], 1), (COS, &[0], 2), (COS, &[1], 1), (COS, &[2], 2),
    (ADD, &[1, 1], 1), (ADD, &[2, 2], 2), (ADD, &[1, 2], 3),
    (MUL, &[1, 1], 1), (MUL, &[2, 2], 2), (MUL, &[1, 2], 3),
    (ASSIGN, &[1], 3), (ASSIGN, &[3], 1), (ASSIGN, &[2], 3), (ASSIGN, &[3], 2),
    (NEG, &[1], 1), (NEG, &[2], 2), (NEG, &[3], 3),
];

/// The paper's machine on the rows of a table with one input. Its registers start at zero.
#[derive(Debug)]
pub struct PaperMachine<'m> {
    sample: Sample<'m>,
    scratch: &'m mut [f64],
    sigma: f64,
    passes: usize,
}

impl<'m> PaperMachine<'m> {
    /// The memory that [`PaperMachine::new`] takes at most.
    pub const BYTES: usize = 6 * ROWS * size_of::<f64>();

    /// A machine whose likelihood is Gaussian with deviation `sigma`.
    pub fn new(
        table: &Table,
        sigma: f64,
        level: Level,
        seed: u64,
        arena: &mut Arena<'m>,
    ) -> Result<Self, Error> {
        if table.inputs() != 1 {
            return Err(Error::PaperInputs(table.inputs()));
        }
        let sample =
            Sample::new(table, table.rows().min(ROWS), level, seed, arena).ok_or(Error::OutOfMemory)?;
        let scratch = arena.take(sample.padded()).ok_or(Error::OutOfMemory)?;
        Ok(Self { sample, scratch, sigma, passes: 0 })
    }

    /// The total log-likelihood of a program whose every error is `error`.
    pub fn log_likelihood(&self, error: f64) -> f64 {
        -0.5 * (error / self.sigma) * (error / self.sigma) * self.sample.rows as f64
    }

    /// What `program` leaves in the output register, unless that is too large for a formula.
    pub fn formula(program: &[Instruction]) -> Option<Formula> {
        let zero = Formula::constant(Number::fixed(0.0));
        let mut registers = [Some(Formula::input(0)), Some(zero), Some(zero), Some(zero)];
        for &instruction in program {
            let ((_, node), read, written) = INSTRUCTIONS[instruction as usize];
            let result = match *read {
                [first, last] => {
                    registers[first].zip(registers[last]).map(|(first, last)| first.joined(&last, node))
                }
                _ => registers[read[0]].map(|operand| operand.with(node)),
            };
            registers[written] = result.and_then(|result| result.simplified());
        }
        registers[WRITTEN]
    }

    /// A program's formula as an answer that claims nothing but its domain.
    pub fn answer(&self, formula: &Formula) -> Answer {
        let sample = self.sample.weighted(Noise::Even, self.sample.all_weights(Noise::Even));
        Answer {
            formula: *formula,
            domain: Domain::of(&sample, formula),
            outliers: OutlierTest::NONE,
            unseen_rms: None,
            noise: Noise::Even,
            is_exact: false,
            explains_nothing: false,
        }
    }

    /// An instruction as the paper writes it, such as `add(m1, m2) -> m3`.
    pub fn describe(instruction: Instruction) -> impl fmt::Display {
        struct Text(usize);
        impl fmt::Display for Text {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match INSTRUCTIONS[self.0] {
                    ((name, _), [first, last], written) => {
                        write!(f, "{name}(m{first}, m{last}) -> m{written}")
                    }
                    ((name, _), read, written) => write!(f, "{name}(m{}) -> m{written}", read[0]),
                }
            }
        }
        Text(instruction as usize)
    }
}

/// The cells of a register that instructions write.
fn register(index: usize, sample: &Sample) -> core::ops::Range<usize> {
    (index - 1) * sample.padded()..index * sample.padded()
}

impl Machine for PaperMachine<'_> {
    type Cell = f64;

    fn cells(&self) -> usize {
        WRITTEN * self.sample.padded()
    }

    fn instructions(&self) -> u32 {
        INSTRUCTIONS.len() as u32
    }

    fn observations(&self) -> usize {
        self.sample.rows
    }

    fn reset(&self, memory: &mut [f64]) {
        memory.fill(0.0);
    }

    fn execute(&mut self, memory: &mut [f64], instruction: Instruction) {
        let ((_, node), read, written) = INSTRUCTIONS[instruction as usize];
        let sample = &self.sample;
        let [first, last] = [read[0], read[read.len() - 1]].map(|index| match index {
            0 => &sample.inputs[0],
            _ => &memory[register(index, sample)],
        });
        self.passes += columns::apply(self.sample.level, node, self.scratch, first, last);
        memory[register(written, sample)].copy_from_slice(self.scratch);
    }

    fn score(&mut self, _program: &[Instruction], memory: &[f64], log_likelihoods: &mut [f64]) {
        let outputs = memory[register(WRITTEN, &self.sample)].iter().zip(self.sample.target);
        for (log_likelihood, (output, target)) in log_likelihoods.iter_mut().zip(outputs) {
            *log_likelihood = (output - target) * (output - target) * (-0.5 / (self.sigma * self.sigma));
        }
    }

    fn take_work(&mut self) -> Work {
        columns::work(core::mem::take(&mut self.passes), self.sample.padded())
    }
}
