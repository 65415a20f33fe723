//! Sets of characters, and which of a function's constants are meant as characters. That changes only spelling.

use super::{Argument, Array, Expr, Function, Kind, Line, MAX_PARAMS, Op, Operand, Positions};

/// A set of the ASCII characters that have a literal: the printable ones, tab, line feed and carriage return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Characters([u32; 4]);

impl Characters {
    /// Whether `value` is in the set.
    #[inline]
    pub fn has(self, value: i32) -> bool {
        cfg!(feature = "large-programs")
            && self.0.get((value >> 5) as usize).is_some_and(|word| word >> (value & 31) & 1 == 1)
    }

    /// Whether a set can hold `value`.
    pub fn has_literal(value: i32) -> bool {
        matches!(value, 9 | 10 | 13 | 32..=126)
    }

    /// Adds `value`, if a set can hold it.
    pub fn insert(&mut self, value: i32) {
        if Self::has_literal(value) {
            self.0[value as usize >> 5] |= 1 << (value & 31);
        }
    }

    /// Those in the set, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = i32> {
        (0..128).filter(move |&value| self.has(value))
    }

    /// The constants that `function` uses only as characters, given where it has text and characters.
    pub fn among_constants(function: Function<'_>, text: Positions) -> Self {
        let calls_text = || function.callees().any(|callee| callee.text() != 0);
        if !cfg!(feature = "large-programs") || (text == 0 && !calls_text()) {
            return Self::default();
        }
        let params = function.signature().params().len();
        let places = u128::from(text & !(1 << params)) << PARAMS | u128::from(text >> params & 1) << RESULT;
        let mut flow = Flow { function, places, characters: Self::default(), numbers: Self::default() };
        loop {
            let before = flow.places;
            flow.numbers = Self::default();
            function.lines().iter().for_each(|&line| flow.line(line));
            if flow.places == before {
                return Self(core::array::from_fn(|at| flow.characters.0[at] & !flow.numbers.0[at]));
            }
        }
    }
}

/// The bits of a set of places, above those of the variables.
const PARAMS: usize = 64;
const RESULT: usize = PARAMS + MAX_PARAMS;
const SCRATCH: usize = RESULT + 1;
/// Where the digits and the letters start. To add or subtract one of these is to convert.
const ORIGINS: [i32; 3] = [b'0' as i32, b'A' as i32, b'a' as i32];

/// Spreads "holds characters" between the places that a function copies or compares.
struct Flow<'a> {
    function: Function<'a>,
    places: u128,
    characters: Characters,
    numbers: Characters,
}

impl Flow<'_> {
    fn line(&mut self, line: Line) {
        match line {
            Line::Assign { var, value: Expr { op: Op::Copy, a, .. } } => {
                self.join([var.into(), a].map(number))
            }
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) => self.operation(value),
            Line::Select { var, then, otherwise, .. } => self.join([var.into(), then, otherwise].map(number)),
            Line::Load { var, array, index } => {
                self.mark(index.into(), false);
                self.join([number(var.into()), array.into()]);
            }
            Line::Push { array, value } | Line::Store { array, value, op: None, .. } => {
                self.join([array.into(), value.into()]);
            }
            Line::Return(Some(value)) => self.join([Array::Out.into(), value.into()]),
            Line::Call { var, function, .. } => self.call(line, function, number(var.into())),
            Line::CallInto { array, function, .. } => self.call(line, function, array.into()),
            _ => line.operands().for_each(|operand| self.mark(operand.into(), false)),
        }
    }

    fn operation(&mut self, Expr { op, a, b }: Expr) {
        if op.is_comparison() || matches!(op, Op::Min | Op::Max) {
            return self.join([a, b].map(number));
        }
        for operand in [a, b] {
            let is_origin = matches!(operand, Operand::Const(value) if ORIGINS.contains(&value));
            self.mark(operand.into(), is_origin && matches!(op, Op::Add | Op::Sub));
        }
    }

    fn call(&mut self, line: Line, callee: u8, result: Argument) {
        let (text, arguments) = (self.function.callee(callee).text(), line.arguments().iter());
        // A function of any arrays is most likely given characters to go with text.
        let has_text = text == 0 && arguments.clone().any(|it| it.kind() == Kind::Array && self.holds(it));
        for (at, argument) in arguments.chain([result]).enumerate() {
            let is_like_text = match argument {
                Argument::Number(operand) => matches!(operand, Operand::Const(32..)),
                Argument::Array(_) => true,
            };
            self.mark(argument, text >> at & 1 == 1 || (has_text && is_like_text));
        }
    }

    /// If one of these holds characters, all do.
    fn join<const N: usize>(&mut self, items: [Argument; N]) {
        let are_characters = items.iter().any(|&item| self.holds(item));
        items.into_iter().for_each(|item| self.mark(item, are_characters));
    }

    fn holds(&self, item: Argument) -> bool {
        self.places & place(item) != 0
    }

    fn mark(&mut self, item: Argument, is_character: bool) {
        match (item, is_character) {
            (Argument::Number(Operand::Const(value)), true) => self.characters.insert(value),
            (Argument::Number(Operand::Const(value)), false) => self.numbers.insert(value),
            (_, true) => self.places |= place(item),
            (_, false) => {}
        }
    }
}

fn number(operand: Operand) -> Argument {
    operand.into()
}

fn place(item: Argument) -> u128 {
    match item {
        Argument::Number(Operand::Var(var)) => var.bit().into(),
        Argument::Number(Operand::Param(at)) | Argument::Array(Array::Param(at)) => {
            1 << (PARAMS + usize::from(at))
        }
        Argument::Number(Operand::Const(_) | Operand::Len(_)) => 0,
        Argument::Array(Array::Out) => 1 << RESULT,
        Argument::Array(Array::Scratch(at)) => 1 << (SCRATCH + usize::from(at)),
    }
}
