//! What the user defines.

use bytemuck::Pod;

use super::{Instruction, Model, mix};
use crate::resume::Work;

/// A memory, instructions that change it, and a likelihood for the result.
///
/// The engine owns many copies of the memory, one per active token. One memory holds the variables
/// of every observation, so an instruction runs on all of them at once.
pub trait Machine {
    /// The memory is a slice of these.
    type Cell: Pod;

    /// The number of cells in the memory.
    fn cells(&self) -> usize;

    /// The size of the instruction set.
    fn instructions(&self) -> u32;

    /// Sets every cell to its value before the first instruction.
    fn reset(&self, memory: &mut [Self::Cell]);

    /// Runs a valid instruction.
    fn execute(&mut self, memory: &mut [Self::Cell], instruction: Instruction);

    /// Writes the log-likelihood of each observation, given that `program` left `memory`. NaN or
    /// negative infinity rules the program out.
    fn score(&mut self, program: &[Instruction], memory: &[Self::Cell], log_likelihoods: &mut [f64]);

    /// The number of data points that are scored separately.
    fn observations(&self) -> usize {
        1
    }

    /// Whether `instruction` may run now. After a halting instruction, none may.
    fn is_valid(&self, _memory: &[Self::Cell], _instruction: Instruction) -> bool {
        true
    }

    /// Whether a program may end here.
    fn is_complete(&self, _memory: &[Self::Cell]) -> bool {
        true
    }

    /// The probability of a valid instruction before anything is learned.
    fn prior(&self, _memory: &[Self::Cell], _instruction: Instruction) -> f32 {
        1.0 / self.instructions() as f32
    }

    /// A logarithmic bonus, when pruning, for the programs that continue from `memory`.
    fn promise(&self, _memory: &[Self::Cell]) -> f64 {
        0.0
    }

    /// A hash that is equal for memories with the same future, or nothing to drop a useless one.
    /// It is asked for only when merging.
    fn fingerprint(&self, memory: &[Self::Cell]) -> Option<u64> {
        let (words, tail) = bytemuck::cast_slice::<_, u8>(memory).as_chunks();
        let words = words.iter().map(|&word| u64::from_le_bytes(word));
        Some(words.chain(tail.iter().map(|&byte| byte.into())).fold(0, mix))
    }

    /// Counts a weighted program in the M step. A machine may instead teach an improved version of
    /// it, or its equivalents too.
    fn teach(&mut self, model: &mut Model, program: &[Instruction], weight: f32) {
        model.observe(program, weight);
    }

    /// The work done since the last call, beyond the one pass over the memory that the engine
    /// assumes for each instruction and each score.
    fn take_work(&mut self) -> Work {
        0
    }
}
