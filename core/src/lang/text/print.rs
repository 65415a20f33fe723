//! Writes a program's text.

use core::fmt::{self, Display, Formatter};

use super::{Character, KEYWORDS, Literal, SCRATCH, VARS, VERSION, has_short_form};
use crate::lang::{
    Argument, Arguments, Array, Characters, DEFAULT_COST, Expr, Form, Function, Identifier, Kind, Line,
    MAX_HELPERS, MAX_PARAMS, Names, Notation, Op, Operand, Positions, Program, Radix, Returns, Span, Style,
    Var, default_param,
};

const INDENT: usize = 4;

/// The text of `program` with the user's names and notation, ending in a newline.
pub fn styled<'a>(program: &'a Program, style: &Style<'_>) -> impl Display + use<'a> {
    let mut names = Names::<{ MAX_HELPERS + 1 }>::avoiding(&[]);
    let name = names.claim(style.name, "f");
    let helpers = program.helpers().functions().map(|helper| names.claim(helper.name(), "helper")).collect();
    let params = params(program.main(), style.params);
    Text { program, name, params, helpers, notation: style.notation }
}

/// Distinct names for a function's parameters, close to those `given`.
fn params(function: Function<'_>, given: [&str; MAX_PARAMS]) -> [Identifier; MAX_PARAMS] {
    let mut names = Names::<MAX_PARAMS>::avoiding(KEYWORDS);
    let mut params = <[Identifier; MAX_PARAMS]>::default();
    // The user's names are claimed first, so that no default displaces one.
    for named in [true, false] {
        for kind in [Kind::Number, Kind::Array] {
            for (earlier, at) in function.signature().positions(kind).map(usize::from).enumerate() {
                if given[at].is_empty() != named {
                    params[at] = names.claim(given[at], default_param(kind, earlier));
                }
            }
        }
    }
    params
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        styled(self, &Style::default()).fmt(f)
    }
}

struct Text<'a> {
    program: &'a Program,
    name: Identifier,
    params: [Identifier; MAX_PARAMS],
    helpers: heapless::Vec<Identifier, MAX_HELPERS>,
    notation: Notation,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "exempla program {VERSION}")?;
        if self.notation != Notation::default() {
            let radix = match self.notation.radix {
                Radix::Decimal => "decimal",
                Radix::Hex => "hex",
                Radix::Binary => "binary",
            };
            writeln!(f, "numbers {}{radix}", if self.notation.unsigned { "unsigned " } else { "" })?;
        }
        if let Some(types) = self.program.types() {
            writeln!(f, "types {types}")?;
        }
        for (function, name) in self.program.helpers().functions().zip(&self.helpers) {
            let params = &params(function, core::array::from_fn(|at| function.param(at)));
            writeln!(f, "{}", Printer::new(self, function, function.text(), name, params))?;
        }
        let textual = self.program.types().map_or(0, |types| types.text());
        Printer::new(self, self.program.main(), textual, &self.name, &self.params).fmt(f)?;
        writeln!(f, "end program")
    }
}

/// Prints one function.
struct Printer<'a> {
    text: &'a Text<'a>,
    function: Function<'a>,
    name: &'a str,
    params: &'a [Identifier; MAX_PARAMS],
    /// The positions of text and characters, and the constants that are characters.
    textual: Positions,
    characters: Characters,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.header(f)?;
        let mut depth = 1;
        for &line in self.function.lines() {
            depth -= usize::from(matches!(line, Line::Else | Line::End));
            writeln!(f, "{:indent$}{}", "", self.show(line), indent = depth * INDENT)?;
            depth += usize::from(line.opens_block() || line == Line::Else);
        }
        Ok(())
    }
}

impl<'a> Printer<'a> {
    fn new(
        text: &'a Text<'a>,
        function: Function<'a>,
        textual: Positions,
        name: &'a str,
        params: &'a [Identifier; MAX_PARAMS],
    ) -> Self {
        Self {
            text,
            function,
            name,
            params,
            textual,
            characters: Characters::among_constants(function, textual),
        }
    }

    fn type_name(&self, position: usize, kind: Kind) -> &'static str {
        [["int", "char"], ["[int]", "text"]][kind as usize][usize::from(self.textual >> position & 1)]
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "fn {}(", self.name)?;
        let signature = self.function.signature();
        for (at, &kind) in (0..).zip(signature.params()) {
            let kind = self.type_name(at.into(), kind);
            write!(f, "{}{}: {kind}", if at == 0 { "" } else { ", " }, self.show(Operand::Param(at)))?;
        }
        let returns = match signature.returns {
            Returns::Number => self.type_name(signature.params().len(), Kind::Number),
            Returns::YesNo => "bool",
            Returns::Array => self.type_name(signature.params().len(), Kind::Array),
        };
        match self.function.cost() {
            DEFAULT_COST => write!(f, ") -> {returns}"),
            cost => write!(f, ") -> {returns} cost {cost}"),
        }?;
        match self.function.room() {
            crate::lang::LEAST_ROOM => writeln!(f),
            room => writeln!(f, " room {room}"),
        }
    }

    fn show<T>(&self, part: T) -> Shown<'_, T> {
        Shown { printer: self, part }
    }
}

/// A part of a program, with what is needed to print it.
struct Shown<'a, T> {
    printer: &'a Printer<'a>,
    part: T,
}

impl Display for Shown<'_, Line> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let p = self.printer;
        match self.part {
            Line::Assign { var, value } if value.a == var.into() && !value.op.is_unary() => {
                update(f, &p.show(var), value.op, &p.show(value.b))
            }
            Line::Assign { var, value } => write!(f, "{} = {}", p.show(var), p.show(value)),
            Line::Select { var, test, then, otherwise } => {
                write!(f, "{} = {} ? {} : {}", p.show(var), p.show(test), p.show(then), p.show(otherwise))
            }
            Line::Product { var, op, a, b, c } => {
                write!(f, "{} = {}({}, {}, {})", p.show(var), op.spelling(), p.show(a), p.show(b), p.show(c))
            }
            Line::Call { var, function, arguments } => {
                write!(f, "{} = {}", p.show(var), p.show((function, arguments)))
            }
            Line::CallInto { array, function, arguments } => {
                write!(f, "{} = {}", p.show(array), p.show((function, arguments)))
            }
            Line::Load { var, array, index } => write!(f, "{} = {}", p.show(var), p.show((array, index))),
            Line::Store { array, index, op, value } => match op {
                Some(op) => update(f, &p.show((array, index)), op, &p.show(value)),
                None => write!(f, "{} = {}", p.show((array, index)), p.show(value)),
            },
            Line::Push { array, value } => write!(f, "push({}, {})", p.show(array), p.show(value)),
            Line::Resize { array, len } => write!(f, "resize({}, {})", p.show(array), p.show(len)),
            Line::Sort { array, descending } => {
                write!(f, "sort({}){}", p.show(array), if descending { " descending" } else { "" })
            }
            Line::If(test) => write!(f, "if {}", p.show(test)),
            Line::Else => f.write_str("else"),
            Line::For { var, low, high, span } => {
                let dots = if span == Span::Through { "..=" } else { ".." };
                let order = if span == Span::Down { " reversed" } else { "" };
                write!(f, "for {} in {}{dots}{}{order}", p.show(var), p.show(low), p.show(high))
            }
            Line::While(test) => write!(f, "while {}", p.show(test)),
            Line::Break => f.write_str("break"),
            Line::End => f.write_str("end"),
            Line::Return(Some(value)) => write!(f, "return {}", p.show(value)),
            Line::Return(None) => f.write_str("return"),
        }
    }
}

fn update(f: &mut Formatter<'_>, place: &dyn Display, op: Op, value: &dyn Display) -> fmt::Result {
    if has_short_form(op) {
        return write!(f, "{place} {}= {value}", op.spelling());
    }
    write!(f, "{place} = ")?;
    operation(f, op, place, value)
}

fn operation(f: &mut Formatter<'_>, op: Op, a: &dyn Display, b: &dyn Display) -> fmt::Result {
    let spelling = op.spelling();
    match op.form() {
        Form::Prefix => write!(f, "{spelling}{a}"),
        Form::Infix => write!(f, "{a} {spelling} {b}"),
        Form::UnaryCall => write!(f, "{spelling}({a})"),
        Form::BinaryCall => write!(f, "{spelling}({a}, {b})"),
    }
}

impl Display for Shown<'_, Expr> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Expr { op, a, b } = self.part;
        match (op, a) {
            // Without brackets the sign would become part of the number.
            (Op::Neg, Operand::Const(_)) => write!(f, "{}({})", op.spelling(), self.printer.show(a)),
            _ => operation(f, op, &self.printer.show(a), &self.printer.show(b)),
        }
    }
}

impl Display for Shown<'_, Operand> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.part {
            Operand::Var(var) => self.printer.show(var).fmt(f),
            Operand::Param(at) => {
                let name = &self.printer.params[usize::from(at)];
                let is_numbered = VARS.number(name).or(SCRATCH.number(name)).is_some();
                write!(f, "{name}{}", if is_numbered { "_" } else { "" })
            }
            Operand::Len(array) => write!(f, "len({})", self.printer.show(array)),
            Operand::Const(value) if self.printer.characters.has(value) => Character(value as u8).fmt(f),
            Operand::Const(digit @ 0..=9) => write!(f, "{digit}"),
            Operand::Const(value) => Literal { value, notation: self.printer.text.notation }.fmt(f),
        }
    }
}

impl Display for Shown<'_, Var> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", VARS.letter, self.part.0)
    }
}

impl Display for Shown<'_, Array> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.part {
            Array::Param(at) => self.printer.show(Operand::Param(at)).fmt(f),
            Array::Out => f.write_str("out"),
            Array::Scratch(number) => write!(f, "{}{number}", SCRATCH.letter),
        }
    }
}

impl Display for Shown<'_, (Array, Operand)> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.printer.show(self.part.0), self.printer.show(self.part.1))
    }
}

impl Display for Shown<'_, (u8, Arguments)> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (function, arguments) = self.part;
        write!(f, "{}(", self.printer.text.helpers[usize::from(function)])?;
        for (at, argument) in arguments.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { ", " })?;
            match argument {
                Argument::Number(number) => self.printer.show(number).fmt(f)?,
                Argument::Array(array) => self.printer.show(array).fmt(f)?,
            }
        }
        f.write_str(")")
    }
}
