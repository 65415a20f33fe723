//! A program's body: the number of helpers, each function, the declared types, and the main function's names.
//!
//! Operators and types are stored by their places in [`Op::ALL`] and its like, so those lists only ever grow at the end.

use serde::Deserialize;

use super::frame::{BadRecord, Label, Loaded, Reader, Writer, open, require, seal};
use crate::lang::*;
use crate::lang::{library, store};

const LABEL: Label = *b"EXpb";
const KINDS: [Kind; 2] = [Kind::Number, Kind::Array];
const RETURNS: [Returns; 3] = [Returns::Number, Returns::YesNo, Returns::Array];
const SPANS: [Span; 3] = [Span::Up, Span::Through, Span::Down];
const RADIXES: [Radix; 3] = [Radix::Decimal, Radix::Hex, Radix::Binary];
/// Apart, each would share a section with all constants of its size, which the linker would then keep in firmware.
static LISTS: ([Product; 4], [Scalar; 8]) = (Product::ALL, Scalar::OF_ELEMENTS);

/// An argument is a number: its index times this, plus its sort. A constant's value follows.
const SORTS: usize = 5;

/// Whether `bytes` start as a saved program does. No text of a program does.
pub fn is_program(bytes: &[u8]) -> bool {
    bytes.starts_with(&LABEL)
}

/// Adds the record of `program`, with the names and notation of `style`, to `out`.
pub fn save_program(program: &Program, style: &Style<'_>, out: &mut impl Extend<u8>) {
    seal(LABEL, &mut |byte| out.extend([byte]), &|writer| {
        writer.index(program.helpers().len());
        program.functions().for_each(|function| writer.function(function));
        let types = program.types();
        let declared = types.as_ref().map_or(&[][..], Types::all);
        writer.index(declared.len());
        declared.iter().for_each(|declared| writer.index(declared.scalar as usize));
        writer.name(style.name);
        style.params.iter().take(program.signature().params().len()).for_each(|name| writer.name(name));
        writer.index(style.notation.radix as usize);
        writer.index(style.notation.unsigned.into());
    });
}

/// Reads a program, with its names and notation.
pub fn load_program(bytes: &[u8]) -> Result<(Program, Style<'_>), BadRecord> {
    let mut program = Program::default();
    let style = ProgramRecord::open(bytes)?.load_into(&mut program)?;
    Ok((program, style))
}

/// A record that is whole. This is [`load_program`] in two parts, for a stack that has no room for a program.
#[derive(Clone, Copy)]
pub struct ProgramRecord<'a>(Reader<'a>);

impl<'a> ProgramRecord<'a> {
    /// Checks the label, the length, the checksum and the version.
    pub fn open(bytes: &'a [u8]) -> Result<Self, BadRecord> {
        open(LABEL, bytes).map(Self)
    }

    /// Replaces `program`. After an error it is the default one.
    pub fn load_into(self, program: &mut Program) -> Result<Style<'a>, BadRecord> {
        program.clear();
        Decoder { reader: self.0, is_sound: true }.program(program).inspect_err(|_| program.clear())
    }
}

/// Adds `function`, after those that it calls, to a [packed library](Library::packed).
#[allow(dead_code, reason = "the build script calls it")]
pub(crate) fn pack(function: Function<'_>, out: &mut impl Extend<u8>) -> Result<(), Flaw> {
    let mut linked = store::Helpers::default();
    let helpers = linked.link(function)?;
    let mut writer = Writer(&mut |byte| out.extend([byte]));
    writer.index(helpers.into());
    linked.library().functions().for_each(|function| writer.function(function));
    Ok(())
}

/// Makes the first function of a packed library the main one of `program`, and gives the rest.
pub(crate) fn unpack<'a>(packed: &'a [u8], program: &mut Program) -> Option<&'a [u8]> {
    program.clear();
    let mut decoder = Decoder { reader: Reader(packed), is_sound: true };
    decoder.functions(program).ok().map(|()| decoder.reader.0)
}

impl Writer<'_> {
    fn function(&mut self, function: Function<'_>) {
        let (header, signature) = (function.header(), function.signature());
        self.put(&(header.label.as_str(), header.cost, header.doublings));
        self.index(signature.params().len());
        let is_text = |at: usize| usize::from(header.text >> at & 1);
        for (at, &kind) in signature.params().iter().enumerate() {
            self.index(kind as usize + KINDS.len() * is_text(at));
        }
        self.index(signature.returns as usize + RETURNS.len() * is_text(signature.params().len()));
        self.index(function.lines().len());
        function.lines().iter().for_each(|&line| self.line(line));
    }

    /// Its tag, the variable or array that it names first, its operator, and its operands.
    fn line(&mut self, line: Line) {
        let (tag, detail) = match line {
            Line::Assign { value, .. } => (0, Some(value.op as usize)),
            Line::Select { .. } => (1, None),
            Line::Product { op, .. } => (2, Some(op as usize)),
            Line::Call { function, .. } => (3, Some(function.into())),
            Line::CallInto { function, .. } => (4, Some(function.into())),
            Line::Load { array, .. } => (5, Some(array_index(array))),
            Line::Store { op: None, .. } => (6, None),
            Line::Store { op: Some(op), .. } => (7, Some(op as usize)),
            Line::Push { .. } => (8, None),
            Line::Resize { .. } => (9, None),
            Line::Sort { descending, .. } => (10, Some(descending.into())),
            Line::If(test) => (11, Some(test.op as usize)),
            Line::Else => (12, None),
            Line::For { span, .. } => (13, Some(span as usize)),
            Line::While(test) => (14, Some(test.op as usize)),
            Line::Break => (15, None),
            Line::End => (16, None),
            Line::Return(None) => (17, None),
            Line::Return(Some(_)) => (18, None),
        };
        let target = line.target().map(Var::index).or(line.changed_array().map(array_index));
        [Some(tag), target, detail].into_iter().flatten().for_each(|index| self.index(index));
        if line.callee().is_some() {
            self.index(line.arguments().iter().count());
            line.arguments().iter().for_each(|argument| self.argument(argument));
        } else {
            line.operands().for_each(|operand| self.argument(operand.into()));
        }
    }

    fn argument(&mut self, argument: Argument) {
        let (sort, index) = match argument {
            Argument::Number(Operand::Var(var)) => (0, var.index()),
            Argument::Number(Operand::Param(at)) => (1, at.into()),
            Argument::Number(Operand::Len(array)) => (2, array_index(array)),
            Argument::Number(Operand::Const(_)) => (3, 0),
            Argument::Array(array) => (4, array_index(array)),
        };
        self.index(index * SORTS + sort);
        if let Argument::Number(Operand::Const(value)) = argument {
            self.put(&value);
        }
    }
}

fn array_index(array: Array) -> usize {
    match array {
        Array::Out => 0,
        Array::Param(at) => 2 * usize::from(at) + 1,
        Array::Scratch(number) => 2 * usize::from(number) + 2,
    }
}

fn array_at(index: u8) -> Array {
    match index {
        0 => Array::Out,
        _ if index % 2 == 1 => Array::Param(index / 2),
        _ => Array::Scratch(index / 2 - 1),
    }
}

/// Reads a program's body. After a fault it gives zeros and keeps the fault for later, which takes far less flash than
/// returning it from every read.
struct Decoder<'a> {
    reader: Reader<'a>,
    is_sound: bool,
}

impl<'a> Decoder<'a> {
    fn program(&mut self, program: &mut Program) -> Loaded<Style<'a>> {
        self.functions(program)?;
        let main = program.main().header();
        self.is_sound &= main.label.is_nameless() && main.text == 0 && program.calls_every_helper();
        let (count, params) = (self.index(), main.signature.params().len());
        if count > 0 {
            self.is_sound &= count == params + 1;
            let mut types = Types::of(main.signature);
            for declared in types.all_mut() {
                declared.scalar = LISTS.1[self.below(Scalar::OF_ELEMENTS.len())];
                self.is_sound &= declared.scalar != Scalar::Char || declared.kind == Kind::Array;
            }
            program.declare(types);
        }
        let mut style = Style { name: self.name(), ..Style::default() };
        for name in style.params.iter_mut().take(params) {
            *name = self.name();
        }
        style.notation = Notation { radix: RADIXES[self.below(RADIXES.len())], unsigned: self.below(2) == 1 };
        require(self.is_sound)?;
        self.reader.end().map(|()| style)
    }

    /// Reads the helpers, and the main function.
    fn functions(&mut self, program: &mut Program) -> Loaded<()> {
        for later in (0..=self.index()).rev() {
            self.function(program)?;
            if later > 0 {
                program.make_helper()?;
            }
        }
        Ok(())
    }

    /// Reads the next function as the program's main one.
    fn function(&mut self, program: &mut Program) -> Loaded<()> {
        let label = library::Label::checked(self.name()).ok_or(BadRecord::Unknown)?;
        let (cost, doublings): (u8, u8) = (self.take(), self.take());
        self.is_sound &= u32::from(doublings) <= (MOST_ROOM / LEAST_ROOM).ilog2();
        let mut kinds = [Kind::Number; MAX_PARAMS];
        let kinds = &mut kinds[..self.below(MAX_PARAMS + 1)];
        let mut text = 0;
        for (at, kind) in kinds.iter_mut().enumerate() {
            *kind = KINDS[self.maybe_text(KINDS.len(), at, &mut text)];
        }
        let returns = RETURNS[self.maybe_text(RETURNS.len(), kinds.len(), &mut text)];
        let signature = Signature::new(kinds, returns).ok_or(BadRecord::Unknown)?;
        for _ in 0..self.index() {
            let line = self.line()?;
            require(self.is_sound)?;
            program.push_line(line)?;
        }
        require(self.is_sound)?;
        Ok(program.close(signature, label, cost, doublings, text)?)
    }

    /// One of `count` types. They are numbered a second time for `char` and `text`, which adds `position` to a set.
    fn maybe_text(&mut self, count: usize, position: usize, text: &mut Positions) -> usize {
        let index = self.below(2 * count);
        *text |= Positions::from(index >= count) << position;
        index % count
    }

    fn line(&mut self) -> Result<Line, Flaw> {
        let tag = self.below(19);
        // It is the variable or the array, in the lines that have one.
        let target = if tag <= 10 || tag == 13 { self.byte() } else { 0 };
        let (var, array) = (Var(target), array_at(target));
        Ok(match tag {
            0 => Line::Assign { var, value: self.expr() },
            1 => Line::Select { var, test: self.operand(), then: self.operand(), otherwise: self.operand() },
            2 => {
                let op = LISTS.0[self.below(Product::ALL.len())];
                Line::Product { var, op, a: self.operand(), b: self.operand(), c: self.operand() }
            }
            3 | 4 => {
                let (function, arguments) = (self.byte(), self.arguments().ok_or(Flaw::TooManyArguments)?);
                if tag == 3 {
                    Line::Call { var, function, arguments }
                } else {
                    Line::CallInto { array, function, arguments }
                }
            }
            5 => Line::Load { var, array: array_at(self.byte()), index: self.operand() },
            6 | 7 => {
                let op = (tag == 7).then(|| self.op());
                Line::Store { array, op, index: self.operand(), value: self.operand() }
            }
            8 => Line::Push { array, value: self.operand() },
            9 => Line::Resize { array, len: self.operand() },
            10 => Line::Sort { array, descending: self.below(2) == 1 },
            11 => Line::If(self.expr()),
            12 => Line::Else,
            13 => {
                let span = SPANS[self.below(SPANS.len())];
                Line::For { var, span, low: self.operand(), high: self.operand() }
            }
            14 => Line::While(self.expr()),
            15 => Line::Break,
            16 => Line::End,
            17 => Line::Return(None),
            _ => Line::Return(Some(self.operand())),
        })
    }

    fn op(&mut self) -> Op {
        Op::ALL[self.below(Op::ALL.len())]
    }

    fn expr(&mut self) -> Expr {
        let (op, a) = (self.op(), self.operand());
        Expr { op, a, b: if op.is_unary() { Operand::Const(0) } else { self.operand() } }
    }

    fn arguments(&mut self) -> Option<Arguments> {
        let mut list = [Argument::Array(Array::Out); MAX_ARGUMENTS];
        let list = list.get_mut(..self.index())?;
        list.iter_mut().for_each(|argument| *argument = self.argument());
        Arguments::new(list)
    }

    fn operand(&mut self) -> Operand {
        let Argument::Number(operand) = self.argument() else {
            self.is_sound = false;
            return Operand::Const(0);
        };
        operand
    }

    fn argument(&mut self) -> Argument {
        let code = self.below(SORTS << u8::BITS);
        let index = (code / SORTS) as u8;
        match code % SORTS {
            0 => Var(index).into(),
            1 => Operand::Param(index).into(),
            2 => Operand::Len(array_at(index)).into(),
            3 => self.take::<i32>().into(),
            _ => array_at(index).into(),
        }
    }

    fn byte(&mut self) -> u8 {
        self.below(1 << u8::BITS) as u8
    }

    fn name(&mut self) -> &'a str {
        self.take()
    }

    fn index(&mut self) -> usize {
        self.take::<u32>() as usize
    }

    fn below(&mut self, bound: usize) -> usize {
        let index = self.index();
        self.is_sound &= index < bound;
        index % bound
    }

    fn take<T: Deserialize<'a> + Default>(&mut self) -> T {
        self.reader.take().inspect_err(|_| self.is_sound = false).unwrap_or_default()
    }
}
