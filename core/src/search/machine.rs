//! Runs lines on sixteen lanes at once. A lane may be an example, a rival line or a constant.
//!
//! Every lane follows the plain interpreter. Lanes that a branch or a line does not concern are
//! masked off.

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::arena::Arena;
use crate::lang::{Array, Expr, Kind, Line, MAX_DEPTH, MAX_PARAMS, Op, Operand, Returns, Signature};
use crate::resume::Meter;
use crate::task::Example;
use crate::vector::{self, LANES, Lanes, Mask};

/// A set of lanes.
pub(crate) type LaneSet = u16;
pub(crate) const ALL_LANES: LaneSet = LaneSet::MAX;

type Row = [i32; LANES];

const VARS: usize = 20;
const PARAMS: usize = VARS;
const OUT: usize = MAX_PARAMS;
/// The parameters' lengths, then the result's.
const LENS: usize = PARAMS + MAX_PARAMS;
const CONSTANTS: usize = LENS + OUT + 1;
const MOST_CONSTANTS: usize = 11;
const REGISTERS: usize = CONSTANTS + MOST_CONSTANTS;
/// Up to this many rows, comparing an index with each is quicker than following it lane by lane.
const FEW_ROWS: usize = 24;

const ASSIGN: u8 = 0;
const SELECT: u8 = 1;
const LOAD: u8 = 2;
const STORE: u8 = 3;
const PUSH: u8 = 4;
const IF: u8 = 5;
const ELSE: u8 = 6;
const FOR: u8 = 7;
const WHILE: u8 = 8;
const BREAK: u8 = 9;
const END: u8 = 10;

/// A line whose operands are register numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instruction {
    kind: u8,
    op: u8,
    /// A register, or for a store an array.
    target: u8,
    a: u8,
    b: u8,
    /// A third register, the array of a load, or where a block continues.
    c: u8,
    /// The lanes that run it. Block lines run on all.
    pub(crate) lanes: LaneSet,
}

impl Instruction {
    pub(crate) fn on_lanes(self, lanes: LaneSet) -> Self {
        Self { lanes, ..self }
    }
}

/// An open block.
#[derive(Clone, Copy)]
struct Block<S: Simd> {
    counter: Lanes<S>,
    limit: Lanes<S>,
    start: usize,
    /// The lanes that reached it.
    entered: LaneSet,
    /// An `If`'s other lanes, or the lanes that were inside the loop around this one.
    saved: LaneSet,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    /// The lanes that ran out of fuel or space.
    pub(crate) failed: LaneSet,
    pub(crate) strained: LaneSet,
}

pub(crate) struct Machine<'m> {
    signature: Signature,
    registers: &'m mut [Row],
    /// Each array's elements: one row an index.
    rows: &'m mut [Row],
    bases: [usize; OUT + 1],
    /// The most rows of one array, and how many are in use.
    capacity: usize,
    used: usize,
    constants: usize,
    vars: usize,
    /// The most loop turns of one run.
    pub(crate) fuel: u32,
}

impl<'m> Machine<'m> {
    /// Takes up to `bytes` for arrays of up to `longest` elements.
    pub(crate) fn new(
        signature: Signature,
        longest: usize,
        bytes: usize,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let arrays = signature
            .positions(Kind::Array)
            .map(usize::from)
            .chain((signature.returns == Returns::Array).then_some(OUT));
        let capacity = longest.min(bytes / size_of::<Row>() / arrays.clone().count().max(1));
        let mut bases = [0; OUT + 1];
        let count = arrays.enumerate().map(|(at, array)| bases[array] = at * capacity).count();
        let (registers, rows) = (arena.take(REGISTERS)?, arena.take(count * capacity)?);
        Some(Self { signature, registers, rows, bases, capacity, used: 0, constants: 0, vars: 0, fuel: 0 })
    }

    /// The length of an example's longest array, or `usize::MAX` if there is no room for it.
    pub(crate) fn size_of(&self, example: Example<'_>) -> usize {
        let output = if self.signature.returns == Returns::Array { example.output.len() } else { 0 };
        let size = self
            .signature
            .positions(Kind::Array)
            .map(|at| example.inputs[usize::from(at)].len())
            .fold(output, usize::max);
        if size > self.capacity { usize::MAX } else { size }
    }

    /// The most elements of an array.
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Allows the turns of a loop in a loop over the loaded examples, or of a short count.
    #[inline]
    pub(crate) fn refuel(&mut self) {
        self.fuel = (self.used * (self.used + 2)).clamp(48, 1 << 16) as u32;
    }

    /// Nothing if the machine has no register or instruction for the line. Writes to a parameter
    /// are allowed; they last until it is loaded again.
    #[inline]
    pub(crate) fn compile(&mut self, line: Line) -> Option<Instruction> {
        let mut two = |a, b| Some([self.register(a)?, self.register(b)?, 0]);
        let [a, b, mut c] = match line {
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) => two(value.a, value.b)?,
            Line::Store { index: a, value: b, .. } | Line::For { low: a, high: b, .. } => two(a, b)?,
            Line::Load { index: a, .. } | Line::Push { value: a, .. } => [self.register(a)?, 0, 0],
            Line::Select { test, then, otherwise, .. } => {
                [self.register(test)?, self.register(then)?, self.register(otherwise)?]
            }
            _ => [0; 3],
        };
        let target = match (line.target(), line.changed_array()) {
            (Some(var), _) => self.register(var.into())?,
            (_, Some(array)) => array_number(array)?,
            _ => 0,
        };
        let (kind, op) = match line {
            Line::Assign { value, .. } => (ASSIGN, value.op),
            Line::Select { .. } => (SELECT, Op::Copy),
            Line::Load { array, .. } => {
                c = array_number(array)?;
                (LOAD, Op::Copy)
            }
            Line::Store { op, .. } => (STORE, op.unwrap_or(Op::Copy)),
            Line::Push { .. } => (PUSH, Op::Copy),
            Line::If(Expr { op, .. }) => (IF, op),
            Line::Else => (ELSE, Op::Copy),
            Line::For { span: crate::lang::Span::Up, .. } => (FOR, Op::Copy),
            Line::While(Expr { op, .. }) => (WHILE, op),
            Line::Break => (BREAK, Op::Copy),
            Line::End => (END, Op::Copy),
            Line::For { .. } | Line::Resize { .. } | Line::Sort { .. } | Line::Return(_) => return None,
            Line::Product { .. } | Line::Call { .. } | Line::CallInto { .. } => return None,
        };
        Some(Instruction { kind, op: op as u8, target, a, b, c, lanes: ALL_LANES })
    }

    /// The register that holds `operand`.
    #[inline]
    pub(crate) fn register(&mut self, operand: Operand) -> Option<u8> {
        let register = match operand {
            Operand::Var(var) => {
                self.vars = self.vars.max(var.index() + 1).min(VARS);
                (var.index() < VARS).then_some(var.index())?
            }
            Operand::Param(at) => PARAMS + usize::from(at),
            Operand::Len(array) => LENS + usize::from(array_number(array)?),
            Operand::Const(value) => {
                let known =
                    self.registers[CONSTANTS..][..self.constants].iter().position(|row| row[0] == value);
                if known.is_none() {
                    *self.registers.get_mut(CONSTANTS + self.constants)? = [value; LANES];
                    self.constants += 1;
                }
                CONSTANTS + known.unwrap_or(self.constants - 1)
            }
        };
        Some(register as u8)
    }

    #[inline]
    pub(crate) fn row(&self, register: u8) -> &Row {
        &self.registers[usize::from(register)]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, register: u8) -> &mut Row {
        &mut self.registers[usize::from(register)]
    }

    /// The result's lengths, and its rows.
    #[inline]
    pub(crate) fn output(&self) -> (&Row, &[Row]) {
        (&self.registers[LENS + OUT], &self.rows[self.bases[OUT]..][..self.used])
    }

    /// Gives every lane the same example.
    #[inline(always)]
    pub(crate) fn load_all(&mut self, example: &Example<'_>) {
        self.used = self.size_of(*example);
        for (at, (&kind, input)) in self.signature.params().iter().zip(example.inputs).enumerate() {
            self.registers[LENS + at] = [input.len() as i32; LANES];
            let rows = if kind == Kind::Array {
                &mut self.rows[self.bases[at]..]
            } else {
                &mut self.registers[PARAMS + at..]
            };
            rows.iter_mut().zip(input).for_each(|(row, &value)| *row = [value; LANES]);
        }
    }

    /// Gives each lane its own example, repeating them if there are too few.
    pub(crate) fn load_each<'e>(&mut self, examples: impl Iterator<Item = Example<'e>> + Clone) {
        self.used = examples.clone().map(|example| self.size_of(example)).max().unwrap_or(0);
        for (lane, example) in examples.cycle().take(LANES).enumerate() {
            for (at, (&kind, input)) in self.signature.params().iter().zip(example.inputs).enumerate() {
                self.registers[LENS + at][lane] = input.len() as i32;
                let rows = if kind == Kind::Array {
                    &mut self.rows[self.bases[at]..]
                } else {
                    &mut self.registers[PARAMS + at..]
                };
                rows.iter_mut().zip(input).for_each(|(row, &value)| row[lane] = value);
            }
        }
    }

    /// Sets the variables to 0, and the result to nothing or to as many zeros as the first parameter has elements.
    #[inline(always)]
    pub(crate) fn reset(&mut self, zeroed_output: bool) {
        self.registers[..self.vars].fill([0; LANES]);
        self.registers[LENS + OUT] = if zeroed_output { self.registers[LENS] } else { [0; LANES] };
        if zeroed_output {
            self.rows[self.bases[OUT]..][..self.used].fill([0; LANES]);
        }
    }

    /// Runs linked code.
    pub(crate) fn run(&mut self, level: Level, code: &[Instruction], meter: &mut Meter) -> Ending {
        dispatch!(level, simd => self.run_on(simd, code, meter))
    }

    #[inline(always)]
    fn run_on<S: Simd>(&mut self, simd: S, code: &[Instruction], meter: &mut Meter) -> Ending {
        let zero = Lanes::splat(simd, 0);
        let mut blocks = [Block { counter: zero, limit: zero, start: 0, entered: 0, saved: 0 }; MAX_DEPTH];
        let (mut at, mut depth, mut fuel, mut steps) = (0, 0, self.fuel, 0);
        // The lanes that run the current line, and those that have not left the innermost loop.
        let (mut active, mut looping) = (ALL_LANES, ALL_LANES);
        let (mut failed, mut strained) = (0, Mask::splat(simd, false));
        while let Some(&instruction) = code.get(at) {
            (at, steps) = (at + 1, steps + 1);
            let lanes = active & instruction.lanes;
            match instruction.kind {
                // Each kind has an arm of its own, so that one jump reaches it.
                ASSIGN => _ = self.statement::<S, ASSIGN>(simd, instruction, lanes, &mut strained),
                SELECT => _ = self.statement::<S, SELECT>(simd, instruction, lanes, &mut strained),
                LOAD => _ = self.statement::<S, LOAD>(simd, instruction, lanes, &mut strained),
                STORE => _ = self.statement::<S, STORE>(simd, instruction, lanes, &mut strained),
                PUSH => failed |= self.statement::<S, PUSH>(simd, instruction, lanes, &mut strained),
                IF => {
                    let holds = self.test(simd, instruction, active, &mut strained);
                    (blocks[depth].start, blocks[depth].entered, blocks[depth].saved) =
                        (at - 1, active, active & !holds);
                    (depth, active) = (depth + 1, holds);
                }
                ELSE => active = blocks[depth - 1].saved,
                FOR | WHILE => {
                    let (counter, limit) = (self.get(simd, instruction.a), self.get(simd, instruction.b));
                    blocks[depth] = Block { counter, limit, start: at - 1, entered: active, saved: looping };
                    // The loop's `End` starts each turn, the first too.
                    (depth, looping, at) = (depth + 1, active, instruction.c.into());
                }
                BREAK => (looping, active) = (looping & !active, 0),
                _ => {
                    let block = &mut blocks[depth - 1];
                    let header = code[block.start];
                    if header.kind == IF {
                        (depth, active) = (depth - 1, block.entered & looping);
                        continue;
                    }
                    if header.kind == FOR {
                        looping &= block.counter.simd_lt(block.limit).to_bitmask() as LaneSet;
                        self.set(simd, header.target, looping, block.counter);
                        block.counter += 1;
                    } else {
                        looping = self.test(simd, header, looping, &mut strained);
                    }
                    if looping != 0 && fuel > 0 {
                        (fuel, active, at) = (fuel - 1, looping, block.start + 1);
                    } else {
                        failed |= looping;
                        (depth, active, looping) = (depth - 1, block.entered, block.saved);
                    }
                }
            }
        }
        meter.spend(15 + 5 * steps / 2);
        Ending { failed, strained: strained.to_bitmask() as LaneSet }
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, register: u8) -> Lanes<S> {
        vector::load(simd, self.row(register))
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, register: u8, lanes: LaneSet, value: Lanes<S>) {
        let merged = mask(simd, lanes).select(value, self.get(simd, register));
        vector::store(merged, self.row_mut(register));
    }

    #[inline(always)]
    fn value<S: Simd>(
        &self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> Lanes<S> {
        let (op, b) = (Op::ALL[usize::from(instruction.op)], self.get(simd, instruction.b));
        let a = self.get(simd, instruction.a);
        // The commonest operators are picked without a jump, which rival lines would mispredict.
        if matches!(op, Op::Add | Op::Sub | Op::Mul) {
            let sum = mask(simd, if op == Op::Add { ALL_LANES } else { 0 }).select(a + b, a - b);
            return mask(simd, if op == Op::Mul { ALL_LANES } else { 0 }).select(a * b, sum);
        }
        *strained |= vector::strains(op, b) & mask(simd, lanes);
        vector::apply(op, a, b)
    }

    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> LaneSet {
        let (op, a, b) = (
            Op::ALL[usize::from(instruction.op)],
            self.get(simd, instruction.a),
            self.get(simd, instruction.b),
        );
        *strained |= vector::strains(op, b) & mask(simd, lanes);
        let holds = match op {
            Op::Eq => a.simd_eq(b),
            Op::Ne => a.simd_ne(b),
            Op::Lt => a.simd_lt(b),
            Op::Gt => a.simd_gt(b),
            _ => vector::apply_apart(op, a, b).simd_ne(0),
        };
        lanes & holds.to_bitmask() as LaneSet
    }

    /// Returns the lanes that ran out of space.
    #[inline(always)]
    fn statement<S: Simd, const KIND: u8>(
        &mut self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> LaneSet {
        let Instruction { target, a, b, c, .. } = instruction;
        let value = match KIND {
            ASSIGN => self.value(simd, instruction, lanes, strained),
            SELECT => self.get(simd, a).simd_eq(0).select(self.get(simd, c), self.get(simd, b)),
            LOAD => {
                let index = self.index(simd, c, a, lanes, strained);
                self.gather(simd, c, index)
            }
            STORE => {
                let (index, mut value) = (self.index(simd, target, a, lanes, strained), self.get(simd, b));
                let op = Op::ALL[usize::from(instruction.op)];
                if op == Op::Add {
                    value += self.gather(simd, target, index);
                } else if op != Op::Copy {
                    *strained |= vector::strains(op, value) & index.simd_ge(0);
                    value = vector::apply_apart(op, self.gather(simd, target, index), value);
                }
                self.scatter(simd, target, index, value);
                return 0;
            }
            _ => {
                let (len, value) = (self.get(simd, LENS as u8 + target), self.get(simd, a));
                let room = lanes & len.simd_lt(self.used as i32).to_bitmask() as LaneSet;
                self.scatter(simd, target, mask(simd, room).select(len, Lanes::splat(simd, -1)), value);
                self.set(simd, LENS as u8 + target, room, len + 1);
                return lanes & !room;
            }
        };
        self.set(simd, target, lanes, value);
        0
    }

    /// A register as an index into `array`: -1 in idle lanes and where it is out of range.
    #[inline(always)]
    fn index<S: Simd>(
        &self,
        simd: S,
        array: u8,
        register: u8,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> Lanes<S> {
        let index = self.get(simd, register);
        let inside = index.cast_unsigned().simd_lt(self.get(simd, LENS as u8 + array).cast_unsigned());
        *strained |= mask(simd, lanes) & !inside;
        (mask(simd, lanes) & inside).select(index, Lanes::splat(simd, -1))
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, array: u8, mut index: Lanes<S>) -> Lanes<S> {
        let rows = &self.rows[self.bases[usize::from(array)]..][..self.used];
        if let Some(row) = shared_row(index) {
            return index.simd_lt(0).select(Lanes::splat(simd, 0), vector::load(simd, &rows[row]));
        }
        if rows.len() > FEW_ROWS {
            return Lanes::from_fn(simd, |lane| rows.get(index[lane] as usize).map_or(0, |row| row[lane]));
        }
        let mut value = Lanes::splat(simd, 0);
        for row in rows {
            value = index.simd_eq(0).select(vector::load(simd, row), value);
            index -= 1;
        }
        value
    }

    #[inline(always)]
    fn scatter<S: Simd>(&mut self, simd: S, array: u8, mut index: Lanes<S>, value: Lanes<S>) {
        let rows = &mut self.rows[self.bases[usize::from(array)]..][..self.used];
        if let Some(row) = shared_row(index) {
            return vector::store(
                index.simd_lt(0).select(vector::load(simd, &rows[row]), value),
                &mut rows[row],
            );
        }
        if rows.len() > FEW_ROWS {
            return (0..LANES)
                .filter(|&lane| index[lane] >= 0)
                .for_each(|lane| rows[index[lane] as usize][lane] = value[lane]);
        }
        for row in rows {
            vector::store(index.simd_eq(0).select(value, vector::load(simd, row)), row);
            index -= 1;
        }
    }
}

#[inline(always)]
fn mask<S: Simd>(simd: S, lanes: LaneSet) -> Mask<S> {
    Mask::from_bitmask(simd, lanes.into())
}

/// The row that every lane with an index points to, as under a loop counter.
#[inline(always)]
fn shared_row<S: Simd>(index: Lanes<S>) -> Option<usize> {
    let first = index[0];
    (first >= 0 && (index.simd_eq(first) | index.simd_lt(0)).all_true()).then_some(first as usize)
}

fn array_number(array: Array) -> Option<u8> {
    match array {
        Array::Param(at) => Some(at),
        Array::Out => Some(OUT as u8),
        Array::Scratch(_) => None,
    }
}

/// Points each loop of balanced code at its `End`.
#[inline]
pub(crate) fn link(code: &mut [Instruction]) {
    let (mut open, mut depth) = ([0; MAX_DEPTH], 0);
    for at in 0..code.len() {
        match code[at].kind {
            IF | FOR | WHILE => (open[depth], depth) = (at, depth + 1),
            END => {
                depth -= 1;
                code[open[depth]].c = at as u8;
            }
            _ => {}
        }
    }
}
