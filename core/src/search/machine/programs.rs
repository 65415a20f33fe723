//! The machine as the steps use it: one whole program, with its calls written out, on inputs that differ by lane.

use fearless_simd::prelude::*;
use fearless_simd::{Level, i32x16};

use super::code::{Scope, kind, link};
use super::{ALL_LANES, Ending, Instruction, LENS, LaneSet, MOST_ARRAYS, MOST_BLOCKS, Machine, OUT, Row};
use crate::arena::Arena;
use crate::lang::{Argument, Function, Kind, Line, MAX_PARAMS, Op, Operand, Returns, Signature};
use crate::resume::Meter;
use crate::vector::{LANES, Slices, transposed};

const MOST_INSTRUCTIONS: usize = 1024;
/// A register is named in a byte, and so is the end of a range of them.
const VALUES: usize = u8::MAX as usize - LENS - MOST_ARRAYS;

pub(crate) struct Programs<'m> {
    machine: Machine<'m>,
    code: &'m mut [Instruction],
    len: usize,
    /// One more than the highest number of an array in the code.
    arrays: usize,
}

impl<'m> Programs<'m> {
    /// Takes `bytes` for the program's arrays.
    pub(crate) fn new(bytes: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let room = [MOST_ARRAYS, VALUES, MOST_BLOCKS, bytes / size_of::<Row>()];
        let machine = Machine::with_room(Signature::new(&[], Returns::Array)?, room, arena)?;
        Some(Self { machine, code: arena.take(MOST_INSTRUCTIONS)?, len: 0, arrays: 0 })
    }

    /// Makes `function` the one that runs, unless it is too large.
    pub(crate) fn compile(&mut self, function: Function<'_>) -> Option<()> {
        let machine = &mut self.machine;
        let result = machine.vars.start;
        machine.signature = function.signature();
        machine.vars.end = result + 1;
        machine.first_constant = machine.registers.len();
        let scope = Scope { first_var: result + 1, ..machine.outermost() };
        (self.len, self.arrays) = (0, OUT + 1);
        self.write(function, scope, result as u8)?;

        let arrays = function.signature().positions(Kind::Array).map(usize::from).chain(OUT..self.arrays);
        // An odd size keeps the arrays' first rows in different cache sets.
        let size = (self.machine.rows.len() / arrays.clone().count()).checked_sub(1)? | 1;
        arrays.enumerate().for_each(|(at, array)| self.machine.bases[array] = (at * size) as u32);
        self.machine.used = size;
        link(&mut self.code[..self.len])
    }

    fn push(&mut self, instruction: Instruction) -> Option<()> {
        *self.code.get_mut(self.len)? = instruction;
        self.len += 1;
        Some(())
    }

    /// Writes a function that leaves a number in `result`, or an array in its scope's `out`.
    fn write(&mut self, function: Function<'_>, scope: Scope, result: u8) -> Option<()> {
        let lines = function.lines();
        let vars = lines.iter().flat_map(|line| line.operands().chain(line.target().map(Operand::Var)));
        let vars = vars.filter_map(|operand| if let Operand::Var(var) = operand { Some(var) } else { None });
        let free_var = scope.first_var + vars.max().map_or(0, |var| var.index() + 1);
        let free_array = scope.first_scratch + function.scratch_count();
        (free_var <= self.machine.first_constant && free_array < MOST_ARRAYS).then_some(())?;
        self.machine.vars.end = self.machine.vars.end.max(free_var);
        self.arrays = self.arrays.max(free_array);
        let ends = [scope.first_var, free_var, free_array].map(|end| end as u8);
        self.push(Instruction::new(kind::CLEAR, 0, scope.out, ends))?;

        let returns_early = lines.iter().rev().skip(1).any(|line| matches!(line, Line::Return(_)));
        if returns_early {
            self.push(Instruction::new(kind::CALL, 0, 0, [0; 3]))?;
        }
        for (at, &line) in lines.iter().enumerate() {
            if let Line::Return(value) = line {
                if let Some(value) = value {
                    let op = if function.signature().returns == Returns::YesNo { Op::Ne } else { Op::Copy };
                    let [a, b] = [value, 0.into()].map(|operand| self.machine.operand(&scope, operand));
                    self.push(Instruction::new(kind::ASSIGN, op as u8, result, [a?, b?, 0]))?;
                }
                if at + 1 < lines.len() {
                    self.push(Instruction::new(kind::RETURN, 0, 0, [0; 3]))?;
                }
            } else if let Some(index) = line.callee() {
                self.write_call(line, function.callee(index), &scope, [free_var, free_array])?;
            } else {
                let instruction = self.machine.instruction(&scope, line)?;
                self.push(instruction)?;
            }
        }
        if returns_early { self.push(Instruction::new(kind::END, 0, 0, [0; 3])) } else { Some(()) }
    }

    /// A function cannot change its parameters, so they are the caller's own registers and arrays.
    fn write_call(
        &mut self,
        line: Line,
        callee: Function<'_>,
        caller: &Scope,
        [first_var, out]: [usize; 2],
    ) -> Option<()> {
        let mut params = [0; MAX_PARAMS];
        for (param, argument) in params.iter_mut().zip(line.arguments().iter()) {
            *param = match argument {
                Argument::Number(operand) => self.machine.operand(caller, operand)?,
                Argument::Array(array) => self.machine.array_number(caller, array)?,
            };
        }
        let result = line.target().map_or(Some(0), |var| self.machine.operand(caller, var.into()))?;
        self.write(callee, Scope { params, first_var, out: out as u8, first_scratch: out + 1 }, result)?;
        let Line::CallInto { array, .. } = line else { return Some(()) };
        self.push(Instruction::new(
            kind::COPY,
            0,
            self.machine.array_number(caller, array)?,
            [out as u8, 0, 0],
        ))
    }

    /// Runs the first `count` lanes for up to `fuel` loop turns each. `inputs` has each parameter's slices of
    /// `cells`. If the run `is_strict`, it fails in every lane once one has failed or strained.
    pub(crate) fn run(
        &mut self,
        level: Level,
        (cells, inputs, count): (&[i32], &[Slices], usize),
        (fuel, is_strict): (i32, bool),
        meter: &mut Meter,
    ) -> Ending {
        let machine = &mut self.machine;
        (machine.lanes, machine.fuel, machine.is_strict) = (ALL_LANES >> (LANES - count), fuel, is_strict);
        dispatch!(level, simd => {
            for (at, slices) in inputs.iter().enumerate() {
                if machine.signature.params()[at] == Kind::Number {
                    machine.registers[at] = slices.starts.map(|start| cells[start as usize]);
                    continue;
                }
                let lens = i32x16::from_slice(simd, &slices.lens);
                let Some(rows) = machine.array_mut(at as u8).get_mut(..(lens.reduce_max() as usize).next_multiple_of(LANES)) else {
                    return Ending { failed: machine.lanes, strained: 0 };
                };
                for (block, rows) in rows.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    *rows = slices.columns(simd, cells, block * LANES);
                }
                machine.registers[LENS + at] = slices.lens;
            }
            machine.run(level, &self.code[..self.len], meter)
        })
    }

    fn gives_array(&self) -> bool {
        self.machine.signature.returns == Returns::Array
    }

    /// The result's length in each lane; 1 for a number.
    pub(crate) fn lens(&self) -> Row {
        if self.gives_array() { *self.machine.output().0 } else { [1; LANES] }
    }

    /// The result: one row an index.
    fn result(&self) -> &[Row] {
        if self.gives_array() {
            self.machine.output().1
        } else {
            &self.machine.registers[self.machine.vars.start..]
        }
    }

    /// The lanes whose result is `wanted`.
    pub(crate) fn lanes_giving(&self, level: Level, wanted: &[i32]) -> LaneSet {
        dispatch!(level, simd => {
            let mut same = i32x16::from_slice(simd, &self.lens()).simd_eq(wanted.len() as i32);
            for (row, &cell) in self.result().iter().zip(wanted) {
                same &= i32x16::from_slice(simd, row).simd_eq(cell);
            }
            same.to_bitmask() as LaneSet
        })
    }

    /// Writes the results of the lanes that ran, one after another. It may overwrite a vector of cells more.
    pub(crate) fn write_results(&self, level: Level, cells: &mut [i32]) {
        let (count, rows) = (self.machine.lanes.count_ones() as usize, self.result());
        if !self.gives_array() {
            return cells[..LANES].copy_from_slice(&rows[0]);
        }
        let lens = &self.machine.output().0[..count];
        dispatch!(level, simd => {
            let longest = lens.iter().fold(0, |longest, &len| longest.max(len as usize));
            // What a lane writes beyond its end is mended when the next one's first block is written.
            for first in (0..longest).step_by(LANES).rev() {
                let mut square = [i32x16::splat(simd, 0); LANES];
                for (vector, row) in square.iter_mut().zip(&rows[first..]) {
                    *vector = i32x16::from_slice(simd, row);
                }
                let mut start = first;
                for (vector, &len) in transposed(square).iter().zip(lens) {
                    if first == 0 || first < len as usize {
                        vector.store_slice(&mut cells[start..][..LANES]);
                    }
                    start += len as usize;
                }
            }
        });
    }
}
