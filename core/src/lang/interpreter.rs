//! The plain interpreter. What it does is what a program means.

use super::{
    Argument, Array, Expr, Function, Line, MAX_ARGUMENTS, MAX_CALL_DEPTH, MAX_DEPTH, MAX_SCRATCH, MAX_VARS,
    Op, Operand, Program, Returns, Scalar, Span,
};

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
    /// What went wrong in its arithmetic, if the interpreter [watched](Interpreter::watches_arithmetic).
    pub arithmetic: Arithmetic,
}

/// Operations whose result is defined, but is not that of ordinary arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic {
    /// A sum, a difference or a product did not fit in 32 signed bits.
    pub overflowed: bool,
    /// A divisor was 0.
    pub divided_by_zero: bool,
}

impl Arithmetic {
    #[cold]
    fn watch(&mut self, op: Op, a: i32, b: i32) {
        self.divided_by_zero |= op.divides() && b == 0;
        self.overflowed |= match op {
            Op::Add => a.checked_add(b).is_none(),
            Op::Sub => a.checked_sub(b).is_none(),
            Op::Mul => a.checked_mul(b).is_none(),
            _ => false,
        };
    }
}

/// Runs programs in lent space.
#[derive(Debug)]
pub struct Interpreter<'m> {
    space: &'m mut [i32],
    number: [i32; 1],
    steps: u64,
    /// The most steps of one run: a line is one step, as is each element padded, sorted or returned by a helper.
    pub fuel: u64,
    /// The most turns of a `while` loop.
    pub while_limit: u32,
    /// Whether outcomes tell of overflow and of zero divisors. A small build never watches.
    pub watches_arithmetic: bool,
}

impl<'m> Interpreter<'m> {
    /// An interpreter without a fuel limit. `space` is divided evenly among the
    /// [arrays](Program::array_count) of the program that runs.
    pub fn new(space: &'m mut [i32]) -> Self {
        Self {
            space,
            number: [0],
            steps: 0,
            fuel: u64::MAX,
            while_limit: WHILE_LIMIT,
            watches_arithmetic: false,
        }
    }

    /// The steps of all runs so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Runs `program` on one slice per parameter; a number is a slice of one. The inputs are taken as they
    /// are, so they should fit any declared types.
    ///
    /// # Panics
    /// If a parameter that the program reads is missing from `inputs`.
    pub fn run(&mut self, program: &Program, inputs: &[&[i32]]) -> Result<Outcome<'_>, Fault> {
        self.advance(program.main(), program.narrowing(), inputs, &mut no_frames(), &mut { Tally::START })
    }

    /// [`Self::run`] for a function of a library.
    pub fn call(&mut self, function: Function<'_>, inputs: &[&[i32]]) -> Result<Outcome<'_>, Fault> {
        self.advance(function, None, inputs, &mut no_frames(), &mut { Tally::START })
    }

    /// Runs `program`, and before each step shows `watch` the next line of each function that is running,
    /// outermost first, and the innermost one's variables.
    pub fn trace(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
        mut watch: impl FnMut(&[usize], &[i32]),
    ) -> Result<(), Fault> {
        let (mut progress, fuel) = (Progress::new(), self.fuel);
        let outcome = loop {
            self.fuel = fuel.min(progress.steps() + 1);
            match self.resume(program, inputs, &mut progress) {
                Err(Fault::OutOfFuel) if progress.steps() < fuel => {}
                outcome => break outcome.map(drop),
            }
            let frames = || progress.frames.iter().flatten();
            let places: heapless::Vec<_, MAX_CALL_DEPTH> = frames().map(|frame| frame.place.0).collect();
            watch(&places, frames().last().map_or(&[], |frame| &frame.vars));
        };
        self.fuel = fuel;
        outcome
    }

    /// Goes on with a run that ran out of fuel, in the same space. Its earlier steps count against the fuel.
    pub fn resume(
        &mut self,
        program: &Program,
        inputs: &[&[i32]],
        progress: &mut Progress,
    ) -> Result<Outcome<'_>, Fault> {
        self.advance(program.main(), program.narrowing(), inputs, &mut progress.frames, &mut progress.tally)
    }

    fn advance(
        &mut self,
        function: Function<'_>,
        narrowing: Option<Scalar>,
        inputs: &[&[i32]],
        frames: &mut [Option<Frame>; MAX_CALL_DEPTH],
        tally: &mut Tally,
    ) -> Result<Outcome<'_>, Fault> {
        let capacity = (self.space.len() / function.array_count().max(1)).min(i32::MAX as usize);
        let limits = Limits {
            fuel: self.fuel,
            while_limit: self.while_limit,
            capacity,
            watches: self.watches_arithmetic,
        };
        let before = tally.steps;
        let returned = run(function, inputs, self.space, limits, frames, tally);
        self.steps += tally.steps - before;
        self.number = [returned?];
        let gives_array = function.signature().returns == Returns::Array;
        let value =
            if gives_array { &mut self.space[..self.number[0] as usize] } else { &mut self.number[..] };
        if let Some(scalar) = narrowing {
            value.iter_mut().for_each(|number| *number = scalar.convert(*number) as i32);
        }
        Ok(Outcome { value, strained: tally.strained, arithmetic: tally.arithmetic })
    }
}

/// The turns that an open loop has left, and its counter's next value.
#[derive(Clone, Copy)]
struct Turns {
    left: i64,
    next: i32,
}

/// The state of one running function.
#[derive(Clone, Copy)]
struct Frame {
    vars: [i32; MAX_VARS],
    lens: [u32; MAX_SCRATCH + 1],
    loops: [Turns; MAX_DEPTH],
    /// The next line, and the loops that are open there.
    place: (usize, usize),
}

impl Frame {
    /// The frame in `slot`, or a new one. A device's stack holds the copy of that only meanwhile.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn resumed(slot: &mut Option<Self>) -> &mut Self {
        slot.get_or_insert_with(|| Self {
            vars: [0; _],
            lens: [0; _],
            loops: [Turns { left: 0, next: 0 }; _],
            place: (0, 0),
        })
    }
}

/// A constant would be copied whole, with its kilobytes of unused room, and `from_fn` would double the stack.
#[inline(always)]
fn no_frames() -> [Option<Frame>; MAX_CALL_DEPTH] {
    [None; _]
}

#[derive(Clone, Copy)]
struct Tally {
    steps: u64,
    longest: u32,
    strained: bool,
    arithmetic: Arithmetic,
}

impl Tally {
    const START: Self = Self {
        steps: 0,
        longest: 0,
        strained: false,
        arithmetic: Arithmetic { overflowed: false, divided_by_zero: false },
    };
}

/// All that a run has done, but for the elements of its arrays.
#[derive(Clone, Copy)]
pub struct Progress {
    /// Those of the functions that have started and not returned, outermost first.
    frames: [Option<Frame>; MAX_CALL_DEPTH],
    tally: Tally,
}

impl Progress {
    /// A run that has not started.
    pub const START: Self = Self { frames: [None; _], tally: Tally::START };

    /// [`Self::START`], without copying its unused frames.
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { frames: no_frames(), tally: Tally::START }
    }

    /// Becomes [`Self::START`].
    pub(crate) fn restart(&mut self) {
        self.frames.iter_mut().for_each(|frame| *frame = None);
        self.tally = Tally::START;
    }

    /// The steps that it has taken.
    pub fn steps(&self) -> u64 {
        self.tally.steps
    }

    /// The length of the longest array that the run has built.
    pub(crate) fn longest(&self) -> usize {
        self.tally.longest as usize
    }
}

#[derive(Clone, Copy)]
struct Limits {
    fuel: u64,
    while_limit: u32,
    /// The most elements of each array.
    capacity: usize,
    watches: bool,
}

/// Starts `function` in the first of `frames`, or goes on with it there. It gives the result, or the length
/// of the array at the start of `space`.
fn run(
    function: Function<'_>,
    inputs: &[&[i32]],
    space: &mut [i32],
    limits: Limits,
    frames: &mut [Option<Frame>],
    tally: &mut Tally,
) -> Result<i32, Fault> {
    let (frame, inner) = frames.split_first_mut().expect("a valid function's calls nest no deeper");
    let now = Frame::resumed(frame);
    let returns = function.signature().returns;
    let first_scratch = usize::from(returns == Returns::Array);
    let mut run = Run { inputs, space, first_scratch, limits, now, inner, tally: *tally };
    let returned = run.lines(function);
    *tally = run.tally;
    let result = match (returned?, returns) {
        (number, Returns::Number) => number,
        (number, Returns::YesNo) => i32::from(number != 0),
        (_, Returns::Array) => run.now.lens[0] as i32,
    };
    *frame = None;
    Ok(result)
}

struct Run<'a> {
    inputs: &'a [&'a [i32]],
    /// Its own arrays, and then those of the functions that it calls.
    space: &'a mut [i32],
    first_scratch: usize,
    limits: Limits,
    now: &'a mut Frame,
    inner: &'a mut [Option<Frame>],
    tally: Tally,
}

impl Run<'_> {
    #[inline(always)]
    fn lines(&mut self, function: Function<'_>) -> Result<i32, Fault> {
        let (lines, partners) = (function.lines(), function.partners());
        let partner = |at: usize| usize::from(partners[at]);
        let (mut at, mut depth) = self.now.place;
        while let Some(line) = lines.get(at) {
            if self.tally.steps >= self.limits.fuel {
                self.now.place = (at, depth);
                return Err(Fault::OutOfFuel);
            }
            self.tally.steps += 1;
            match *line {
                Line::If(test) if self.eval(test) != 0 => {}
                Line::If(_) | Line::Else => at = partner(at),
                Line::For { .. } | Line::While(_) => {
                    self.now.loops[depth] = self.enter(line);
                    depth += 1;
                    // The loop's `End` starts each turn, the first too.
                    at = partner(at) - 1;
                }
                Line::End => {
                    let start = partner(at);
                    if lines[start].opens_loop() {
                        if self.turn(&lines[start], depth - 1) {
                            at = start;
                        } else {
                            depth -= 1;
                        }
                    }
                }
                Line::Break => {
                    at = partner(partner(at));
                    depth -= 1;
                }
                Line::Return(value) => return Ok(value.map_or(0, |value| self.get(value))),
                Line::Call { function: index, .. } | Line::CallInto { function: index, .. } => {
                    self.now.place = (at, depth);
                    self.call(line, function.callee(index), function.own_array_count())?;
                }
                _ => self.statement(line)?,
            }
            at += 1;
        }
        Ok(0)
    }

    /// A call that ran out of fuel is made again. Its arguments have not changed, and its frame is waiting.
    #[inline(never)]
    fn call(&mut self, line: &Line, callee: Function<'_>, own_arrays: usize) -> Result<(), Fault> {
        // The line was counted when the call started.
        self.tally.steps -= u64::from(self.inner[0].is_some());
        let capacity = self.limits.capacity;
        let arguments = line.arguments();
        let mut numbers = [0; MAX_ARGUMENTS];
        for (number, argument) in numbers.iter_mut().zip(arguments.slots()) {
            if let Some(Argument::Number(operand)) = *argument {
                *number = self.get(operand);
            }
        }
        let (own, rest) = self.space.split_at_mut(own_arrays * capacity);
        let mut inputs: [&[i32]; MAX_ARGUMENTS] = [&[]; _];
        for (at, input) in inputs.iter_mut().enumerate() {
            *input = match arguments.slots()[at] {
                Some(Argument::Array(Array::Param(param))) => self.inputs[usize::from(param)],
                Some(Argument::Array(array)) => {
                    let part = part_of(array, self.first_scratch);
                    &own[part * capacity..][..self.now.lens[part] as usize]
                }
                _ => core::slice::from_ref(&numbers[at]),
            };
        }
        let mut tally = self.tally;
        let result = run(callee, &inputs, rest, self.limits, self.inner, &mut tally);
        self.tally = tally;
        match (*line, result?) {
            (Line::CallInto { array, .. }, len) => {
                let part = self.part(array);
                let (own, rest) = self.space.split_at_mut(own_arrays * capacity);
                own[part * capacity..]
                    .iter_mut()
                    .zip(&rest[..len as usize])
                    .for_each(|(to, from)| *to = *from);
                self.now.lens[part] = len as u32;
                self.tally.steps += len as u64;
            }
            (_, number) => line.target().into_iter().for_each(|var| self.now.vars[var.index()] = number),
        }
        Ok(())
    }

    fn enter(&self, header: &Line) -> Turns {
        let Line::For { low, high, span, .. } = *header else {
            return Turns { left: i64::from(self.limits.while_limit), next: 0 };
        };
        let (low, high) = (self.get(low), self.get(high));
        let left = i64::from(high) - i64::from(low) + i64::from(span == Span::Through);
        Turns { left, next: if span == Span::Down { high.wrapping_sub(1) } else { low } }
    }

    /// Starts a loop's next turn, if it has one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn statement(&mut self, line: &Line) -> Result<(), Fault> {
        match *line {
            Line::Assign { var, value } => self.now.vars[var.index()] = self.eval(value),
            Line::Select { var, test, then, otherwise } => {
                self.now.vars[var.index()] = self.get(if self.get(test) != 0 { then } else { otherwise });
            }
            Line::Product { var, op, a, b, c } => {
                let c = self.get(c);
                self.tally.strained |= op.is_strained_by(c);
                self.now.vars[var.index()] = op.apply(self.get(a), self.get(b), c);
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
            Line::Push { array, value } => self.push(array, self.get(value))?,
            Line::Resize { array, len } => self.resize(array, self.get(len).max(0) as usize)?,
            Line::Sort { array, descending } => {
                self.tally.steps += self.elements(array).len() as u64;
                let elements = self.elements_mut(array);
                super::sort::sort(elements);
                if descending {
                    elements.reverse();
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn get(&self, operand: Operand) -> i32 {
        match operand {
            Operand::Var(var) => self.now.vars[var.index()],
            Operand::Param(at) => self.inputs[usize::from(at)][0],
            Operand::Len(array) => self.elements(array).len() as i32,
            Operand::Const(value) => value,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn eval(&mut self, expr: Expr) -> i32 {
        self.apply(expr.op, self.get(expr.a), self.get(expr.b))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn apply(&mut self, op: Op, a: i32, b: i32) -> i32 {
        self.tally.strained |= op.is_strained_by(b);
        if cfg!(feature = "large-programs") && self.limits.watches {
            self.tally.arithmetic.watch(op, a, b);
        }
        op.apply_inline(a, b)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn position(&mut self, array: Array, index: Operand) -> Option<usize> {
        let at = usize::try_from(self.get(index)).ok().filter(|&at| at < self.elements(array).len());
        self.tally.strained |= at.is_none();
        at
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn part(&self, array: Array) -> usize {
        part_of(array, self.first_scratch)
    }

    /// Where in the space a writable array's elements are.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn range(&self, array: Array) -> core::ops::Range<usize> {
        let part = self.part(array);
        let start = part * self.limits.capacity;
        start..start + self.now.lens[part] as usize
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn elements(&self, array: Array) -> &[i32] {
        if let Array::Param(at) = array {
            return self.inputs[usize::from(at)];
        }
        &self.space[self.range(array)]
    }

    fn elements_mut(&mut self, array: Array) -> &mut [i32] {
        let range = self.range(array);
        &mut self.space[range]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn push(&mut self, array: Array, value: i32) -> Result<(), Fault> {
        let (part, capacity) = (self.part(array), self.limits.capacity);
        let len = self.now.lens[part];
        if len as usize >= capacity {
            return Err(Fault::OutOfSpace(array));
        }
        self.space[part * capacity + len as usize] = value;
        self.now.lens[part] = len + 1;
        self.tally.longest = self.tally.longest.max(len + 1);
        self.tally.steps += 1;
        Ok(())
    }

    fn resize(&mut self, array: Array, len: usize) -> Result<(), Fault> {
        if len > self.limits.capacity {
            return Err(Fault::OutOfSpace(array));
        }
        let kept = len.min(self.elements(array).len());
        self.now.lens[self.part(array)] = len as u32;
        self.tally.longest = self.tally.longest.max(len as u32);
        self.elements_mut(array)[kept..].fill(0);
        self.tally.steps += (len - kept) as u64;
        Ok(())
    }
}

/// Which part of the space holds a writable array.
#[inline(always)]
fn part_of(array: Array, first_scratch: usize) -> usize {
    match array {
        Array::Scratch(number) => first_scratch + usize::from(number),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::text;

    #[test]
    fn a_run_in_slices_takes_the_steps_of_a_whole_one() {
        let source = "exempla program 2
            fn multiples(xs: [int], k: int) -> [int]
                for i in 0..len(xs)
                    push(out, lcm(xs[i], k))
                end
            fn f(xs: [int]) -> [int]
                kept = distinct(xs)
                out = distinct(multiples(kept, kept[1]))
            end program";
        let (program, inputs) = (text::parse(source).unwrap().0, [&[4, 6, 4, 9][..]]);
        let mut space = [0; 64];
        let mut whole = Interpreter::new(&mut space);
        assert_eq!(whole.run(&program, &inputs).unwrap().value, [12, 6, 18]);
        let steps = whole.steps();
        for slice in 1..8 {
            let (mut sliced, mut progress) = (Interpreter::new(&mut space), Progress::START);
            let result = (0..steps).find_map(|_| {
                sliced.fuel = progress.steps() + slice;
                sliced.resume(&program, &inputs, &mut progress).ok().map(|outcome| outcome.value.to_vec())
            });
            assert_eq!((result, sliced.steps()), (Some(vec![12, 6, 18]), steps));
        }
    }
}
