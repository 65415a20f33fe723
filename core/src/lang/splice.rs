//! Copies one program into another that is being written.

use super::library::Label;
use super::{
    Argument, Arguments, Array, Builder, DEFAULT_COST, Expr, Flaw, Line, MAX_DEPTH, MAX_PARAMS, MAX_SCRATCH,
    MAX_VARS, Op, Operand, Program, Returns, Scalar, Var,
};

/// The name of a program that cannot be copied line by line, and becomes a helper.
const STEP: Label = Label::new("step");

impl Builder {
    /// Copies the lines and helpers of a program that gives a number or a yes or no, with `arguments` for its
    /// parameters, and gives its result. Its variables and scratch arrays get new numbers, and its
    /// declared types are dropped.
    ///
    /// A program that returns early is called as a helper instead.
    pub fn splice(&mut self, program: &Program, arguments: &[Argument]) -> Operand {
        let (body, result) = body(program);
        let Some(result) = result.filter(|_| !returns_early(body)) else {
            let (function, arguments) = self.link_step(program, arguments);
            let var = self.fresh();
            self.line(Line::Call { var, function, arguments });
            return var.into();
        };
        let is_plain = program.signature().returns == Returns::Number || is_flag(body, result);
        let result = self.copy(program, arguments, Array::Out).operand(self, result);
        if is_plain { result } else { self.op(Op::Ne, result, 0) }
    }

    /// [`Self::splice`] for a program that gives an array, which replaces the elements of `array`.
    ///
    /// The program is also called as a helper if an argument reads `array`.
    pub fn splice_into(&mut self, array: Array, program: &Program, arguments: &[Argument]) {
        let reads_array =
            [Argument::Array(array), Operand::Len(array).into()].map(|it| arguments.contains(&it));
        let gives_array = program.signature().returns == Returns::Array;
        if !gives_array || reads_array.contains(&true) || returns_early(body(program).0) {
            let (function, arguments) = self.link_step(program, arguments);
            return self.line(Line::CallInto { array, function, arguments });
        }
        if self.is_in_loop() || self.lines().iter().any(|line| line.changed_array() == Some(array)) {
            self.line(Line::Resize { array, len: 0.into() });
        }
        self.scratch |= array.scratch_bit();
        self.copy(program, arguments, array);
    }

    fn link_step(&mut self, program: &Program, arguments: &[Argument]) -> (u8, Arguments) {
        let index = self.code.link_as(program.main(), STEP, DEFAULT_COST);
        (self.note(index), self.note(Arguments::new(arguments).ok_or(Flaw::TooManyArguments)))
    }

    fn is_in_loop(&self) -> bool {
        // Each open block is a bit, which is set for a loop.
        let open = self.lines().iter().fold(0u64, |open, line| match line {
            Line::End => open >> 1,
            _ if line.opens_block() => open << 1 | u64::from(line.opens_loop()),
            _ => open,
        });
        open != 0
    }

    fn copy<'a>(&mut self, program: &Program, arguments: &'a [Argument], out: Array) -> Renaming<'a> {
        let kinds = arguments.iter().map(|argument| argument.kind());
        let suit = kinds.eq(program.signature().params().iter().copied());
        self.note(if suit { Ok(()) } else { Err(Flaw::WrongArguments) });
        // The arguments' scratch arrays may have no line yet.
        self.scratch |=
            arguments.iter().filter_map(|it| it.array()).fold(0, |set, it| set | it.scratch_bit());
        let mut renaming = Renaming { arguments, out, vars: [None; MAX_VARS], scratch: [None; MAX_SCRATCH] };
        if self.is_in_loop() {
            self.reset(program, &mut renaming);
        }
        for mut line in body(program).0.iter().copied() {
            line.operands_mut().for_each(|operand| *operand = renaming.operand(self, *operand));
            line.whole_arrays_mut().for_each(|array| *array = renaming.array(self, *array));
            line.target_mut().into_iter().for_each(|var| *var = renaming.var(self, *var));
            let appended = self.code.append(&[line], program.helpers());
            self.note(appended);
        }
        renaming
    }

    /// A program counts on zeros and empty arrays, which a loop's earlier turn may have changed.
    fn reset(&mut self, program: &Program, renaming: &mut Renaming<'_>) {
        let unset = read_before_set(program.lines());
        for var in (0..MAX_VARS as u8).map(Var).filter(|var| unset & var.bit() != 0) {
            let var = renaming.var(self, var);
            self.set(var, 0);
        }
        for array in (0..program.scratch_count() as u8).map(Array::Scratch) {
            let array = renaming.array(self, array);
            self.line(Line::Resize { array, len: 0.into() });
        }
    }
}

impl Program {
    /// The same function, with lines in place of the conversion that its declared result type asks for.
    pub(super) fn converting(self) -> Result<Self, Flaw> {
        let Some(scalar) = self.narrowing() else { return Ok(self) };
        let (op, operand) = match scalar {
            Scalar::I8 => (Op::Signed8, 0),
            Scalar::I16 => (Op::Signed16, 0),
            _ => scalar.mask().map_or((Op::Ne, 0), |mask| (Op::And, mask)),
        };
        let signature = self.signature();
        let arguments: heapless::Vec<_, MAX_PARAMS> = signature.arguments().collect();
        let mut code = Builder::default();
        if signature.returns == Returns::Array {
            let whole = code.scratch();
            code.splice_into(whole, &self, &arguments);
            let element = code.open_each(whole);
            let element = code.op(op, element, operand);
            code.push(Array::Out, element);
            code.close();
        } else {
            let value = code.splice(&self, &arguments);
            let value = code.op(op, value, operand);
            code.line(Line::Return(Some(value)));
        }
        code.finish(signature).ok_or(code.flaw.unwrap_or(Flaw::CallsTooDeep))
    }
}

/// What a copied program's names have become.
struct Renaming<'a> {
    arguments: &'a [Argument],
    out: Array,
    vars: [Option<Var>; MAX_VARS],
    scratch: [Option<Array>; MAX_SCRATCH],
}

impl Renaming<'_> {
    fn var(&mut self, code: &mut Builder, var: Var) -> Var {
        *self.vars[var.index()].get_or_insert_with(|| code.fresh())
    }

    fn array(&mut self, code: &mut Builder, array: Array) -> Array {
        match array {
            Array::Param(at) => {
                self.arguments.get(usize::from(at)).and_then(|it| it.array()).unwrap_or(array)
            }
            Array::Out => self.out,
            Array::Scratch(number) => {
                *self.scratch[usize::from(number)].get_or_insert_with(|| code.scratch())
            }
        }
    }

    fn operand(&mut self, code: &mut Builder, operand: Operand) -> Operand {
        match operand {
            Operand::Var(var) => self.var(code, var).into(),
            Operand::Param(at) => match self.arguments.get(usize::from(at)) {
                Some(&Argument::Number(number)) => number,
                _ => operand,
            },
            Operand::Len(array) => Operand::Len(self.array(code, array)),
            Operand::Const(_) => operand,
        }
    }
}

/// The lines before a last `return`, and its value.
fn body(program: &Program) -> (&[Line], Option<Operand>) {
    match program.lines() {
        [body @ .., Line::Return(value)] => (body, *value),
        body => (body, None),
    }
}

fn returns_early(body: &[Line]) -> bool {
    body.iter().any(|line| matches!(line, Line::Return(_)))
}

/// Whether `value` is plainly 0 or 1 after `lines`.
fn is_flag(lines: &[Line], value: Operand) -> bool {
    let gives_flag = |line: &Line| match *line {
        Line::Assign { value: Expr { op: Op::Copy, a, .. }, .. } => matches!(a, Operand::Const(0 | 1)),
        Line::Assign { value, .. } => value.op.is_comparison(),
        _ => false,
    };
    matches!(value, Operand::Var(var) if lines.iter().filter(|line| line.target() == Some(var)).all(gives_flag))
}

/// The variables that may be read before a line has set them, as a bit set.
fn read_before_set(lines: &[Line]) -> u64 {
    let mut outside = heapless::Vec::<u64, MAX_DEPTH>::new();
    let (mut set, mut unset) = (0, 0);
    for line in lines {
        unset |= line.reads() & !set;
        match line {
            Line::Else => set = outside.last().copied().unwrap_or(0),
            Line::End => set = outside.pop().unwrap_or(0),
            _ if line.opens_block() => outside.extend([set]),
            _ => {}
        }
        set |= line.target().map_or(0, Var::bit);
    }
    unset
}
