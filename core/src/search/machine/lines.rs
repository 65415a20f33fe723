//! The machine as the searches over lines use it: they compile single lines, and load whole examples.

use super::{Instruction, LENS, LaneSet, Machine, OUT, Row};
use crate::arena::Arena;
use crate::lang::{Kind, Line, MAX_DEPTH, Returns, Signature, Var};
use crate::task::Example;
use crate::vector::LANES;

/// The variables and constants of those searches.
const VALUES: usize = 31;

impl Instruction {
    pub(crate) fn on_lanes(self, lanes: LaneSet) -> Self {
        Self { lanes, ..self }
    }
}

/// The numbers of a signature's arrays.
fn arrays(signature: Signature) -> impl Iterator<Item = usize> + Clone {
    let out = (signature.returns == Returns::Array).then_some(OUT);
    signature.positions(Kind::Array).map(usize::from).chain(out)
}

impl<'m> Machine<'m> {
    /// Takes up to `bytes` for arrays of up to `longest` elements.
    pub(crate) fn new(
        signature: Signature,
        longest: usize,
        bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let count = arrays(signature).count().max(1);
        let capacity = longest.min(bytes.min(u32::MAX as usize) / size_of::<Row>() / count);
        let mut machine = Self::with_room(signature, [OUT + 1, VALUES, MAX_DEPTH, count * capacity], arena)?;
        arrays(signature).enumerate().for_each(|(at, array)| machine.bases[array] = (at * capacity) as u32);
        Some(machine)
    }

    /// The length of an example's longest array, or `usize::MAX` if there is no room for it.
    pub(crate) fn size_of(&self, example: Example<'_>) -> usize {
        Some(self.longest_of(example)).filter(|&size| size <= self.capacity()).unwrap_or(usize::MAX)
    }

    #[inline]
    fn longest_of(&self, example: Example<'_>) -> usize {
        let output = if self.signature.returns == Returns::Array { example.output.len() } else { 0 };
        let inputs = self.signature.positions(Kind::Array).map(|at| example.inputs[usize::from(at)].len());
        inputs.fold(output, usize::max)
    }

    /// The most elements of an array.
    pub(crate) fn capacity(&self) -> usize {
        self.rows.len() / arrays(self.signature).count().max(1)
    }

    /// Allows the turns of a loop in a loop over the loaded examples, or of a short count.
    #[inline]
    pub(crate) fn refuel(&mut self) {
        self.fuel = self.used.saturating_mul(self.used + 2).clamp(48, 1 << 16) as i32;
    }

    /// Nothing if the machine has no register or instruction for the line. Writes to a parameter
    /// are allowed; they last until it is loaded again.
    #[inline]
    pub(crate) fn compile(&mut self, line: Line) -> Option<Instruction> {
        self.instruction(&self.outermost(), line)
    }

    /// What the last run left in a variable.
    #[inline]
    pub(crate) fn variable(&self, var: Var) -> &Row {
        &self.registers[self.vars.start + var.index()]
    }

    /// Where the values of a parameter go.
    #[inline(always)]
    fn param_rows(&mut self, at: usize) -> &mut [Row] {
        match self.signature.params()[at] {
            Kind::Array => self.array_mut(at as u8),
            Kind::Number => &mut self.registers[at..],
        }
    }

    /// Gives every lane the same example.
    #[inline(always)]
    pub(crate) fn load_all(&mut self, example: &Example<'_>) {
        self.used = self.longest_of(*example);
        for (at, input) in example.inputs.iter().enumerate().take(self.signature.params().len()) {
            self.registers[LENS + at] = [input.len() as i32; LANES];
            self.param_rows(at).iter_mut().zip(*input).for_each(|(row, &value)| *row = [value; LANES]);
        }
    }

    /// Gives each lane its own example, repeating them if there are too few.
    pub(crate) fn load_each<'e>(&mut self, examples: impl Iterator<Item = Example<'e>> + Clone) {
        self.used = examples.clone().map(|example| self.longest_of(example)).max().unwrap_or(0);
        for (lane, example) in examples.cycle().take(LANES).enumerate() {
            for (at, input) in example.inputs.iter().enumerate().take(self.signature.params().len()) {
                self.registers[LENS + at][lane] = input.len() as i32;
                self.param_rows(at).iter_mut().zip(*input).for_each(|(row, &value)| row[lane] = value);
            }
        }
    }

    /// Sets the variables to 0, and the result to nothing or to as many zeros as the first parameter has elements.
    #[inline(always)]
    pub(crate) fn reset(&mut self, zeroed_output: bool) {
        self.registers[self.vars.clone()].fill([0; LANES]);
        self.registers[LENS + OUT] = if zeroed_output { self.registers[LENS] } else { [0; LANES] };
        if zeroed_output {
            self.array_mut(OUT as u8).fill([0; LANES]);
        }
    }
}
