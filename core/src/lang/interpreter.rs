//! The plain interpreter. What it does is what a program means.

use super::{Array, Expr, Line, MAX_DEPTH, MAX_SCRATCH, MAX_VARS, Op, Operand, Program, Returns, Span};
use crate::task::Example;

/// A `while` loop ends after this many turns, unless the limit is overridden.
pub const WHILE_LIMIT: u32 = 100_000_000;

/// Why a run gave no result. Neither is part of a program's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The run took more steps than allowed.
    #[error("the program ran out of fuel")]
    OutOfFuel,
    /// This array outgrew its part of the space.
    #[error("an array outgrew its space")]
    OutOfSpace(Array),
}

/// The result of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome<'a> {
    /// The result; a number is a slice of one.
    pub value: &'a [i32],
    /// Whether the run used an index out of range, a zero divisor or an oversized shift.
    pub strained: bool,
}

/// Runs programs in lent space.
#[derive(Debug)]
pub struct Interpreter<'m> {
    space: &'m mut [i32],
    number: [i32; 1],
    steps: u64,
    /// The most steps of one run: a line is one step, as is each element padded or sorted.
    pub fuel: u64,
    /// The most turns of a `while` loop.
    pub while_limit: u32,
}

impl<'m> Interpreter<'m> {
    /// An interpreter without a fuel limit. `space` is divided evenly among the output and scratch
    /// arrays of the program that runs.
    pub fn new(space: &'m mut [i32]) -> Self {
        Self { space, number: [0], steps: 0, fuel: u64::MAX, while_limit: WHILE_LIMIT }
    }

    /// The steps of all runs so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether `program` gives an example's output.
    pub fn fits(&mut self, program: &Program, example: Example<'_>) -> bool {
        self.run(program, &example.inputs).is_ok_and(|outcome| example.accepts(outcome.value))
    }

    /// Runs `program` on one slice per parameter; a number is a slice of one.
    ///
    /// # Panics
    /// If a parameter that the program reads is missing from `inputs`.
    pub fn run(&mut self, program: &Program, inputs: &[&[i32]]) -> Result<Outcome<'_>, Fault> {
        self.resume(program, inputs, &mut { Progress::START })
    }

    /// Goes on with a run that ran out of fuel, in the same space. Its earlier steps count against the fuel.
    pub(crate) fn resume(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
        progress: &mut Progress,
    ) -> Result<Outcome<'_>, Fault> {
        let returns = program.signature().returns;
        let first_scratch = usize::from(returns == Returns::Array);
        let capacity =
            (self.space.len() / (first_scratch + program.scratch_count()).max(1)).min(i32::MAX as usize);
        let mut run = Run { inputs, space: self.space, first_scratch, capacity, now: *progress };
        let returned = run.lines(program, self.fuel, self.while_limit);
        self.steps += run.now.steps - progress.steps;
        *progress = run.now;
        let (len, strained) = (progress.lens[0], progress.strained);
        let number = returned?;
        self.number = [if returns == Returns::YesNo { i32::from(number != 0) } else { number }];
        let value = if returns == Returns::Array { &self.space[..len] } else { &self.number };
        Ok(Outcome { value, strained })
    }
}

/// The turns that an open loop has left, and its counter's next value.
#[derive(Clone, Copy)]
struct Turns {
    left: i64,
    next: i32,
}

/// All that a run has done, but for the elements of its arrays.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    vars: [i32; MAX_VARS],
    lens: [usize; MAX_SCRATCH + 1],
    loops: [Turns; MAX_DEPTH + 1],
    /// The next line, and the loops that are open there.
    place: (usize, usize),
    steps: u64,
    strained: bool,
}

impl Progress {
    pub(crate) const START: Self = Self {
        vars: [0; MAX_VARS],
        lens: [0; MAX_SCRATCH + 1],
        loops: [Turns { left: 0, next: 0 }; MAX_DEPTH + 1],
        place: (0, 0),
        steps: 0,
        strained: false,
    };

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }
}

struct Run<'a> {
    inputs: &'a [&'a [i32]],
    space: &'a mut [i32],
    first_scratch: usize,
    capacity: usize,
    now: Progress,
}

impl Run<'_> {
    fn lines(&mut self, program: &Program, fuel: u64, while_limit: u32) -> Result<i32, Fault> {
        let lines = program.lines();
        let (mut at, mut depth) = self.now.place;
        while let Some(line) = lines.get(at) {
            if self.now.steps >= fuel {
                self.now.place = (at, depth);
                return Err(Fault::OutOfFuel);
            }
            self.now.steps += 1;
            match *line {
                Line::If(test) if self.eval(test) != 0 => {}
                Line::If(_) | Line::Else => at = program.partner(at),
                Line::For { .. } | Line::While(_) => {
                    depth += 1;
                    self.now.loops[depth] = self.enter(line, while_limit);
                    // The loop's `End` starts each turn, the first too.
                    at = program.partner(at) - 1;
                }
                Line::End => {
                    let start = program.partner(at);
                    if lines[start].opens_loop() {
                        if self.turn(&lines[start], depth) {
                            at = start;
                        } else {
                            depth -= 1;
                        }
                    }
                }
                Line::Break => {
                    at = program.partner(program.partner(at));
                    depth -= 1;
                }
                Line::Return(value) => return Ok(value.map_or(0, |value| self.get(value))),
                _ => self.statement(line)?,
            }
            at += 1;
        }
        Ok(0)
    }

    fn enter(&self, header: &Line, while_limit: u32) -> Turns {
        let Line::For { low, high, span, .. } = *header else {
            return Turns { left: i64::from(while_limit), next: 0 };
        };
        let (low, high) = (self.get(low), self.get(high));
        let left = i64::from(high) - i64::from(low) + i64::from(span == Span::Through);
        Turns { left, next: if span == Span::Down { high.wrapping_sub(1) } else { low } }
    }

    /// Starts a loop's next turn, if it has one.
    #[inline]
    fn turn(&mut self, header: &Line, depth: usize) -> bool {
        let turns = &mut self.now.loops[depth];
        if turns.left <= 0 {
            return false;
        }
        turns.left -= 1;
        match *header {
            Line::For { var, span, .. } => {
                self.now.vars[var.index()] = turns.next;
                turns.next = turns.next.wrapping_add(if span == Span::Down { -1 } else { 1 });
                true
            }
            Line::While(test) => self.eval(test) != 0,
            _ => false,
        }
    }

    #[inline]
    fn statement(&mut self, line: &Line) -> Result<(), Fault> {
        match *line {
            Line::Assign { var, value } => self.now.vars[var.index()] = self.eval(value),
            Line::Select { var, test, then, otherwise } => {
                self.now.vars[var.index()] = self.get(if self.get(test) != 0 { then } else { otherwise });
            }
            Line::Load { var, array, index } => {
                self.now.vars[var.index()] =
                    self.position(array, index).map_or(0, |at| self.elements(array)[at]);
            }
            Line::Store { array, index, op, value } => {
                if let Some(at) = self.position(array, index) {
                    let (old, value) = (self.elements(array)[at], self.get(value));
                    self.elements_mut(array)[at] = op.map_or(value, |op| self.apply(op, old, value));
                }
            }
            Line::Push { array, value } => {
                self.resize(array, self.elements(array).len() + 1, self.get(value))?
            }
            Line::Resize { array, len } => self.resize(array, self.get(len).max(0) as usize, 0)?,
            Line::Sort { array, descending } => {
                self.now.steps += self.elements(array).len() as u64;
                let elements = self.elements_mut(array);
                elements.sort_unstable();
                if descending {
                    elements.reverse();
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn get(&self, operand: Operand) -> i32 {
        match operand {
            Operand::Var(var) => self.now.vars[var.index()],
            Operand::Param(at) => self.inputs[usize::from(at)][0],
            Operand::Len(array) => self.elements(array).len() as i32,
            Operand::Const(value) => value,
        }
    }

    #[inline]
    fn eval(&mut self, expr: Expr) -> i32 {
        self.apply(expr.op, self.get(expr.a), self.get(expr.b))
    }

    #[inline]
    fn apply(&mut self, op: Op, a: i32, b: i32) -> i32 {
        self.now.strained |= op.is_strained_by(b);
        op.apply(a, b)
    }

    #[inline]
    fn position(&mut self, array: Array, index: Operand) -> Option<usize> {
        let at = usize::try_from(self.get(index)).ok().filter(|&at| at < self.elements(array).len());
        self.now.strained |= at.is_none();
        at
    }

    /// Which part of the space holds a writable array.
    #[inline]
    fn part(&self, array: Array) -> usize {
        match array {
            Array::Scratch(number) => self.first_scratch + usize::from(number),
            _ => 0,
        }
    }

    #[inline]
    fn elements(&self, array: Array) -> &[i32] {
        if let Array::Param(at) = array {
            return self.inputs[usize::from(at)];
        }
        let part = self.part(array);
        &self.space[part * self.capacity..][..self.now.lens[part]]
    }

    fn elements_mut(&mut self, array: Array) -> &mut [i32] {
        let part = self.part(array);
        &mut self.space[part * self.capacity..][..self.now.lens[part]]
    }

    fn resize(&mut self, array: Array, len: usize, padding: i32) -> Result<(), Fault> {
        if len > self.capacity {
            return Err(Fault::OutOfSpace(array));
        }
        let kept = len.min(self.elements(array).len());
        self.now.lens[self.part(array)] = len;
        self.elements_mut(array)[kept..].fill(padding);
        self.now.steps += (len - kept) as u64;
        Ok(())
    }
}
