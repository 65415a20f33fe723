//! Seeded random programs and inputs.

use exempla_core::lang::{
    Argument, Arguments, Array, Expr, Flaw, Invalid, Kind, Library, LibraryBuf, Line, MAX_ARGUMENTS,
    MAX_DEPTH, MAX_PARAMS, MAX_VARS, Op, Operand, Product, Program, Returns, Signature, Span, Style, Var,
    text,
};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SMALL: [i32; 14] = [0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 5, 8, 10];
const AWKWARD: [i32; 16] = [
    i32::MIN,
    i32::MIN,
    i32::MIN + 1,
    i32::MAX,
    i32::MAX,
    i32::MAX - 1,
    -306_674_912,
    -256,
    -8,
    31,
    32,
    33,
    128,
    255,
    65_535,
    1 << 30,
];
const COMPARISONS: [Op; 6] = [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge];

/// Makes valid programs, and inputs for them. The same seed gives the same ones.
#[derive(Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// A generator that starts from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number from 0 up to but not including `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly a small number, sometimes one at the edge of a range.
    pub fn number(&mut self) -> i32 {
        if self.below(5) == 0 { self.pick(&AWKWARD) } else { self.pick(&SMALL) }
    }

    /// One list per parameter, as the interpreter takes them. Arrays are short and often empty.
    pub fn inputs(&mut self, signature: Signature) -> Vec<Vec<i32>> {
        let mild = self.below(2) == 0;
        let mut input = |&kind: &Kind| {
            let len = if kind == Kind::Array { self.pick(&[0, 0, 1, 2, 3, 5, 5, 8, 30]) } else { 1 };
            (0..len).map(|_| if mild { self.below(16) as i32 - 4 } else { self.number() }).collect()
        };
        signature.params().iter().map(&mut input).collect()
    }

    /// A program that mixes common idioms, near misses of them and arbitrary lines. It may have
    /// dead lines, write to loop counters, read unset variables and run for a very long time.
    ///
    /// It has no calls, unsigned operators or exact products.
    pub fn program(&mut self) -> Program {
        self.function(MAX_PARAMS, None)
    }

    /// [`Self::program`] with every operator, and with calls of random helpers and of standard functions.
    pub fn program_with_calls(&mut self) -> Program {
        let mut library = Box::new(LibraryBuf::extending(Library::STANDARD));
        for name in ["first", "second", "third"].into_iter().take(self.below(4)) {
            let helper = self.function(MAX_ARGUMENTS, Some(library.library()));
            let text = text::styled(&helper, &Style { name, ..Style::default() }).to_string();
            text::parse_library(&text, &mut library).expect("a program is a library");
        }
        self.function(MAX_PARAMS, Some(library.library()))
    }

    fn function(&mut self, most_params: usize, library: Option<Library<'_>>) -> Program {
        let count = self.pick(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, most_params]);
        let kinds: Vec<_> = (0..count).map(|_| self.pick(&[Kind::Array, Kind::Number])).collect();
        let returns =
            self.pick(&[Returns::Number, Returns::Number, Returns::YesNo, Returns::Array, Returns::Array]);
        let signature = Signature::new(&kinds, returns).expect("few enough parameters");
        let old_ops = Op::ALL.iter().take_while(|op| !op.is_unsigned()).count();
        let ops = if library.is_some() { Op::ALL } else { &Op::ALL[..old_ops] };
        let longest = if library.is_some() && most_params == MAX_PARAMS { 120 } else { 50 };
        loop {
            let room = self.pick(&[4, 8, 8, 14, 14, 24, longest]);
            let reuse = self.pick(&[2, 4, 12]);
            let (lines, counters) = (Vec::new(), Vec::new());
            let lines =
                Writer { random: self, signature, ops, library, lines, counters, room, reuse }.function();
            match Program::linked(signature, &lines, library.unwrap_or(Library::EMPTY)) {
                Ok(program) if library.is_some() || lines.len() <= 64 => return program,
                Ok(_)
                | Err(Invalid { flaw: Flaw::TooLong | Flaw::TooManyHelpers | Flaw::CallsTooDeep, .. }) => {}
                Err(invalid) => panic!("{invalid}"),
            }
        }
    }
}

struct Writer<'r> {
    random: &'r mut Random,
    signature: Signature,
    ops: &'static [Op],
    /// What it may call. Without one it writes no exact products either.
    library: Option<Library<'r>>,
    lines: Vec<Line>,
    /// The variable that drives each open loop.
    counters: Vec<Var>,
    /// No statement starts after this many lines.
    room: usize,
    /// One line in this many sets a variable that already has a use.
    reuse: usize,
}

impl Writer<'_> {
    fn function(mut self) -> Vec<Line> {
        while self.lines.len() < self.room {
            self.statement(0);
        }
        // Results that draw on several variables keep more of the program alive.
        let mut result = self.var();
        for _ in 0..self.random.below(3) {
            let (op, other) = (self.random.pick(&[Op::Add, Op::Xor, Op::Sub]), self.var());
            result = self.assign(Expr::new(op, result, other));
        }
        self.lines.push(match self.signature.returns {
            Returns::Array if self.random.below(2) == 0 => Line::Return(None),
            Returns::Array => Line::Push { array: Array::Out, value: result.into() },
            _ => Line::Return(Some(result.into())),
        });
        self.lines
    }

    /// Usually a variable that was set lately.
    fn var(&mut self) -> Var {
        let reach = self.random.pick(&[1, 1, 2, 3, 6, 30]);
        let recent: Vec<_> = self.lines.iter().rev().filter_map(Line::target).take(reach).collect();
        if recent.is_empty() || self.random.below(30) == 0 {
            Var(self.random.below(4) as u8)
        } else {
            self.random.pick(&recent)
        }
    }

    fn target(&mut self) -> Var {
        if self.random.below(self.reuse) == 0 { self.var() } else { Var((self.lines.len() % MAX_VARS) as u8) }
    }

    fn assign(&mut self, value: Expr) -> Var {
        let var = self.target();
        self.lines.push(Line::Assign { var, value });
        var
    }

    fn param(&mut self, kind: Kind) -> Option<u8> {
        let positions: Vec<_> = self.signature.positions(kind).collect();
        (!positions.is_empty()).then(|| self.random.pick(&positions))
    }

    fn writable(&mut self) -> Array {
        match self.random.below(8) {
            0 => Array::Scratch(if self.library.is_some() { 5 } else { 3 }),
            2.. if self.signature.returns == Returns::Array => Array::Out,
            _ => Array::Scratch(0),
        }
    }

    fn array(&mut self) -> Array {
        let written = self.lines.iter().any(|line| line.changed_array().is_some());
        let param = self.param(Kind::Array).filter(|_| !written || self.random.below(2) == 0);
        param.map_or_else(|| self.writable(), Array::Param)
    }

    fn operand(&mut self) -> Operand {
        match self.random.below(10) {
            0 => self.random.number().into(),
            1 => Operand::Len(self.array()),
            2 if !self.counters.is_empty() => self.random.pick(&self.counters).into(),
            5.. if !self.lines.is_empty() => self.var().into(),
            _ => self.param(Kind::Number).map_or_else(|| self.load().into(), Operand::Param),
        }
    }

    fn second_operand(&mut self) -> Operand {
        if self.random.below(3) == 0 { self.random.number().into() } else { self.operand() }
    }

    fn expr(&mut self, ops: &[Op]) -> Expr {
        let (op, a, b) = (self.random.pick(ops), self.operand(), self.second_operand());
        if self.random.below(8) == 0 { Expr::new(op, b, a) } else { Expr::new(op, a, b) }
    }

    fn test(&mut self) -> Expr {
        match self.random.below(6) {
            0 => self.expr(self.ops),
            1 => {
                let [a, b] = [(); 2].map(|()| {
                    let comparison = self.expr(&COMPARISONS);
                    self.assign(comparison)
                });
                Expr::new(self.random.pick(&[Op::And, Op::Or, Op::Xor, Op::Eq]), a, b)
            }
            _ => self.expr(&COMPARISONS),
        }
    }

    /// A number near a counter or a length, where bounds are easy to get wrong by one.
    fn position(&mut self, array: Array) -> Operand {
        let len = Operand::Len(array);
        let counter = if self.counters.is_empty() { len } else { self.random.pick(&self.counters).into() };
        let step = self.random.pick(&[1, 1, 1, 2]);
        let value = match self.random.below(16) {
            0 => return self.random.pick(&[0, 0, 1, 3]).into(),
            1 => return self.var().into(),
            2 => return self.param(Kind::Number).map_or(len, Operand::Param),
            3 => Expr::new(Op::Sub, counter, step),
            4 => Expr::new(Op::Add, counter, step),
            5 => Expr::new(Op::Sub, len, step),
            6 => Expr::new(Op::Sub, self.assign(Expr::new(Op::Sub, len, step)), counter),
            7 => Expr::new(self.random.pick(&[Op::Div, Op::Mul, Op::Shr, Op::Rem, Op::And]), counter, 2),
            8 => Expr::new(self.random.pick(&[Op::Rem, Op::FloorMod, Op::Min, Op::Max]), self.var(), len),
            9 => Expr::new(
                self.random.pick(&[Op::Min, Op::Max, Op::Add, Op::Sub]),
                counter,
                Operand::Len(self.array()),
            ),
            _ => return counter,
        };
        self.assign(value).into()
    }

    fn load(&mut self) -> Var {
        let array = self.array();
        let (index, var) = (self.position(array), self.target());
        self.lines.push(Line::Load { var, array, index });
        var
    }

    fn statement(&mut self, depth: usize) {
        let (nests, in_loop) = (depth + 1 < MAX_DEPTH, !self.counters.is_empty());
        let line = match self.random.below(32) {
            0..=2 => {
                self.load();
                return;
            }
            3..=7 if nests => return self.counted_loop(depth),
            8 | 9 if nests => return self.while_loop(depth),
            10..=12 if nests => return self.branch(depth),
            13 | 14 => {
                let test = self.test();
                let (test, then, otherwise) =
                    (self.assign(test).into(), self.operand(), self.second_operand());
                Line::Select { var: self.target(), test, then, otherwise }
            }
            15..=18 => Line::Push { array: self.writable(), value: self.operand() },
            19 => {
                let (array, op) = (self.writable(), self.random.pick(self.ops));
                let op = (!op.is_unary() && self.random.below(2) == 0).then_some(op);
                Line::Store { array, value: self.operand(), index: self.position(array), op }
            }
            20 => {
                let like = self.array();
                Line::Resize { array: self.writable(), len: self.position(like) }
            }
            21 if self.random.below(2) == 0 => {
                Line::Sort { array: self.writable(), descending: self.random.below(2) == 0 }
            }
            22..=25 if in_loop => return self.update(),
            26 | 27 if self.library.is_some() => self.call(),
            28 if self.library.is_some() => {
                let (a, b, c) = (self.operand(), self.second_operand(), self.second_operand());
                Line::Product { op: self.random.pick(&Product::ALL), a, b, c, var: self.target() }
            }
            _ => Line::Assign { value: self.expr(self.ops), var: self.target() },
        };
        self.lines.push(line);
    }

    /// Half of the calls are of the last few functions, which are the random ones.
    fn call(&mut self) -> Line {
        let library = self.library.unwrap_or(Library::STANDARD);
        let reach = self.random.pick(&[3, library.len()]);
        let function = (library.len() - 1 - self.random.below(reach)) as u8;
        let signature = library.function(function).signature();
        let argument = |kind: &Kind| match kind {
            Kind::Number => Argument::Number(self.operand()),
            Kind::Array => Argument::Array(self.array()),
        };
        let arguments: Vec<_> = signature.params().iter().map(argument).collect();
        let arguments = Arguments::new(&arguments).expect("few enough arguments");
        match signature.returns {
            Returns::Array => Line::CallInto { array: self.writable(), function, arguments },
            _ => Line::Call { var: self.target(), function, arguments },
        }
    }

    /// Accumulates into one of the first few variables, which loops set beforehand.
    fn update(&mut self) {
        let var = Var(self.random.below(3) as u8);
        let value = match self.random.below(6) {
            0 => Expr::new(self.random.pick(&[Op::Add, Op::Add, Op::Sub]), var, self.random.pick(&[1, 1, 2])),
            1 => {
                let test = self.test();
                Expr::new(self.random.pick(&[Op::Add, Op::And, Op::Or]), var, self.assign(test))
            }
            2 => Expr::of(self.random.pick(&self.counters)),
            3 => Expr::new(self.random.pick(&[Op::Add, Op::Min, Op::Max, Op::Xor]), var, self.load()),
            _ => Expr::new(self.random.pick(self.ops), var, self.second_operand()),
        };
        self.lines.push(Line::Assign { var, value });
    }

    fn block(&mut self, depth: usize) {
        self.statement(depth + 1);
        while self.lines.len() < self.room && self.random.below(5) < 3 {
            self.statement(depth + 1);
        }
    }

    fn branch(&mut self, depth: usize) {
        let test = self.test();
        self.lines.push(Line::If(test));
        for arm in 0..self.random.pick(&[1, 1, 2]) {
            self.lines.extend((arm > 0).then_some(Line::Else));
            match self.random.below(4) {
                0 => self
                    .lines
                    .push(Line::Assign { var: Var(0), value: Expr::of(self.random.pick(&[0, 1, -1])) }),
                1 if !self.counters.is_empty() => self.update(),
                _ => self.block(depth),
            }
            let exit = match self.random.below(8) {
                0 => Line::Return((self.signature.returns != Returns::Array).then(|| self.second_operand())),
                1 | 2 if !self.counters.is_empty() => Line::Break,
                _ => continue,
            };
            self.lines.push(exit);
        }
        self.lines.push(Line::End);
    }

    fn counted_loop(&mut self, depth: usize) {
        if self.random.below(2) == 0 {
            let value = Expr::of(self.random.pick(&[0, 0, 1, 1, -1, i32::MIN, i32::MAX]));
            self.lines.push(Line::Assign { var: Var(self.random.below(3) as u8), value });
        }
        let array = self.array();
        let low = match self.random.below(8) {
            0 => self.position(array),
            1 => self.second_operand(),
            choice => i32::from(choice == 2).into(),
        };
        let high = match self.random.below(8) {
            0 | 1 => self.position(array),
            2 => self.second_operand(),
            3 => self.random.pick(&[3, 8]).into(),
            _ => Operand::Len(array),
        };
        let (var, span) =
            (self.target(), self.random.pick(&[Span::Up, Span::Up, Span::Up, Span::Through, Span::Down]));
        self.lines.push(Line::For { var, low, high, span });
        self.counters.push(var);
        self.block(depth);
        self.close_loop();
    }

    fn while_loop(&mut self, depth: usize) {
        let [start, other] = [(); 2].map(|()| {
            let value = Expr::of(self.operand());
            self.assign(value)
        });
        let test = match self.random.below(6) {
            0 => self.test(),
            1 => Expr::of(1),
            _ => Expr::new(
                self.random.pick(&[Op::Ne, Op::Ne, Op::Gt, Op::Ge, Op::Lt]),
                start,
                self.random.pick(&[0, 0, 0, 1]),
            ),
        };
        self.lines.push(Line::While(test));
        self.counters.push(start);
        self.block(depth);
        let step = match self.random.below(5) {
            0 => {
                let remainder = Expr::new(self.random.pick(&[Op::Rem, Op::FloorMod]), other, start);
                let remainder = self.assign(remainder);
                self.lines.push(Line::Assign { var: other, value: Expr::of(start) });
                Expr::of(remainder)
            }
            1 => Expr::new(Op::And, start, self.assign(Expr::new(Op::Sub, start, 1))),
            _ => {
                let op = self.random.pick(&[Op::Div, Op::FloorDiv, Op::Shr, Op::Ushr, Op::Shl, Op::Sub]);
                Expr::new(op, start, self.random.pick(&[1, 1, 2, 10, -1, 32]))
            }
        };
        self.lines.push(Line::Assign { var: start, value: step });
        self.close_loop();
    }

    fn close_loop(&mut self) {
        self.counters.pop();
        self.lines.push(Line::End);
    }
}
