//! Reads a program's text.

use super::cursor::Cursor;
use super::scope::{Access, Scope};
use super::{Literal, Mistake, ParseError, VERSION, has_short_form};
use crate::lang::{
    Array, Expr, Flaw, Form, Kind, Line, MAX_LINES, MAX_PARAMS, Notation, Op, Operand, Program, Radix,
    Returns, Signature, Span, Style,
};

type Parsed<'a, T> = Result<T, Mistake<'a>>;

/// Reads a program, with the names and notation that its header gives.
pub fn parse(text: &str) -> Result<(Program, Style<'_>), ParseError<'_>> {
    let mut parser = Parser { unread: text.lines(), cursor: Cursor::new(""), scope: Scope::new(text) };
    let (signature, style) = parser.header().map_err(|mistake| parser.error(mistake))?;
    let header_line = parser.scope.line;
    let mut lines = heapless::Vec::<Line, MAX_LINES>::new();
    let mut line_numbers = [header_line; MAX_LINES];
    while parser.next_line() {
        let line = parser.statement().map_err(|mistake| parser.error(mistake))?;
        lines.push(line).map_err(|_| parser.error(Flaw::TooLong.into()))?;
        line_numbers[lines.len() - 1] = parser.scope.line;
    }
    parser.scope.check_all_set()?;
    let program = Program::new(signature, &lines)
        .map_err(|invalid| ParseError { line: line_numbers[invalid.line], mistake: invalid.flaw.into() })?;
    Ok((program, style))
}

struct Parser<'a> {
    unread: core::str::Lines<'a>,
    cursor: Cursor<'a>,
    scope: Scope<'a>,
}

impl<'a> Parser<'a> {
    /// Moves to the next line that holds more than a comment.
    fn next_line(&mut self) -> bool {
        self.unread.any(|line| {
            self.scope.line += 1;
            self.cursor = Cursor::new(line);
            !self.cursor.is_empty()
        })
    }

    fn error(&self, mistake: Mistake<'a>) -> ParseError<'a> {
        ParseError { line: self.scope.line.max(1), mistake }
    }

    fn header(&mut self) -> Parsed<'a, (Signature, Style<'a>)> {
        self.version()?;
        self.next_line();
        let mut style = Style::default();
        if self.cursor.keyword("numbers") {
            style.notation = self.notation()?;
            self.next_line();
        }
        self.cursor.expect("`fn`")?;
        style.name = self.cursor.expect_name()?;
        self.cursor.expect("`(`")?;
        let (mut kinds, mut count) = ([Kind::Number; MAX_PARAMS], 0);
        while let Some(name) = self.cursor.name() {
            self.cursor.expect("`:`")?;
            let kind = self.kind().ok_or(self.cursor.expected("`int` or `[int]`"))?;
            self.scope.param(name, kind)?;
            (kinds[count], style.params[count]) = (kind, name);
            count += 1;
            if !self.cursor.symbol(",") {
                break;
            }
        }
        self.cursor.expect("`)`")?;
        self.cursor.expect("`->`")?;
        let returns = match self.kind() {
            Some(Kind::Number) => Returns::Number,
            Some(Kind::Array) => Returns::Array,
            None if self.cursor.keyword("bool") => Returns::YesNo,
            None => return Err(self.cursor.expected("`int`, `bool` or `[int]`")),
        };
        self.cursor.expect_end("the end of the line")?;
        Ok((Signature::new(&kinds[..count], returns).ok_or(Mistake::TooManyParams)?, style))
    }

    fn version(&mut self) -> Parsed<'a, ()> {
        let labelled = self.next_line() && self.cursor.keyword("exempla") && self.cursor.keyword("program");
        let version = self.cursor.numeral().filter(|_| labelled).ok_or(Mistake::NoVersion)?;
        if version.parse() != Ok(VERSION) {
            return Err(Mistake::OtherVersion(version));
        }
        self.cursor.expect_end("the end of the line")
    }

    fn notation(&mut self) -> Parsed<'a, Notation> {
        let unsigned = self.cursor.keyword("unsigned");
        let radix = self.cursor.attempt(|ahead| match ahead.name()? {
            "decimal" => Some(Radix::Decimal),
            "hex" => Some(Radix::Hex),
            "binary" => Some(Radix::Binary),
            _ => None,
        });
        let radix = radix.ok_or(self.cursor.expected("`decimal`, `hex` or `binary`"))?;
        self.cursor.expect_end("the end of the line").map(|()| Notation { radix, unsigned })
    }

    fn kind(&mut self) -> Option<Kind> {
        self.cursor.attempt(|ahead| match (ahead.symbol("["), ahead.keyword("int"), ahead.symbol("]")) {
            (true, true, true) => Some(Kind::Array),
            (false, true, false) => Some(Kind::Number),
            _ => None,
        })
    }

    fn statement(&mut self) -> Parsed<'a, Line> {
        let word = self.cursor.name().ok_or(self.cursor.expected("a statement"))?;
        let line = match word {
            "if" => Line::If(self.expr()?),
            "else" => Line::Else,
            "for" => self.counted_loop()?,
            "while" => Line::While(self.expr()?),
            "break" => Line::Break,
            "end" => Line::End,
            "return" if self.cursor.is_empty() => Line::Return(None),
            "return" => Line::Return(Some(self.operand()?)),
            "push" | "resize" | "sort" if self.cursor.symbol("(") => self.array_change(word)?,
            _ if self.cursor.symbol("[") => self.store(word)?,
            _ => self.assignment(word)?,
        };
        self.cursor.expect_end("the end of the line, which holds one operation").map(|()| line)
    }

    fn counted_loop(&mut self) -> Parsed<'a, Line> {
        let var = self.scope.target(self.cursor.expect_name()?)?;
        self.cursor.expect("`in`")?;
        let low = self.operand()?;
        self.cursor.expect("`..`")?;
        let through = self.cursor.symbol("=");
        let high = self.operand()?;
        let span = match through {
            true => Span::Through,
            false if self.cursor.keyword("reversed") => Span::Down,
            false => Span::Up,
        };
        Ok(Line::For { var, low, high, span })
    }

    fn array_change(&mut self, verb: &str) -> Parsed<'a, Line> {
        let array = self.scope.array(self.cursor.expect_name()?, Access::Set)?;
        if verb == "sort" {
            self.cursor.expect("`)`")?;
            return Ok(Line::Sort { array, descending: self.cursor.keyword("descending") });
        }
        self.cursor.expect("`,`")?;
        let value = self.operand_before("`)`")?;
        Ok(if verb == "push" { Line::Push { array, value } } else { Line::Resize { array, len: value } })
    }

    fn store(&mut self, name: &'a str) -> Parsed<'a, Line> {
        let array = self.scope.array(name, Access::Read)?;
        let index = self.operand_before("`]`")?;
        let store = |op, value| Line::Store { array, index, op, value };
        if let Some(op) = self.short_form()? {
            return Ok(store(Some(op), self.operand()?));
        }
        let called = self.cursor.operator(Form::BinaryCall);
        match (called, self.element()?) {
            (None, None) => Ok(store(None, self.operand()?)),
            (_, element) if element != Some((array, index)) => Err(Mistake::WrongStore),
            (None, _) => {
                let op = self.cursor.operator(Form::Infix).ok_or(Mistake::WrongStore)?;
                Ok(store(Some(op), self.operand()?))
            }
            (op, _) => {
                self.cursor.expect("`,`")?;
                Ok(store(op, self.operand_before("`)`")?))
            }
        }
    }

    fn assignment(&mut self, name: &'a str) -> Parsed<'a, Line> {
        let short_form = self.short_form()?;
        let var = self.scope.target(name)?;
        if let Some(op) = short_form {
            return Ok(Line::Assign { var, value: Expr::new(op, var, self.operand()?) });
        }
        if let Some((array, index)) = self.element()? {
            return Ok(Line::Load { var, array, index });
        }
        let value = self.expr()?;
        if value.op == Op::Copy && self.cursor.symbol("?") {
            let then = self.operand_before("`:`")?;
            return Ok(Line::Select { var, test: value.a, then, otherwise: self.operand()? });
        }
        Ok(Line::Assign { var, value })
    }

    /// Takes `=`, or `op=` and gives the operator.
    fn short_form(&mut self) -> Parsed<'a, Option<Op>> {
        let op = self.cursor.attempt(|ahead| ahead.operator(Form::Infix).filter(|&op| has_short_form(op)));
        self.cursor.expect("`=`").map(|()| op)
    }

    /// Takes `array[index]`, if that comes next.
    fn element(&mut self) -> Parsed<'a, Option<(Array, Operand)>> {
        let Some(name) = self.cursor.attempt(|ahead| ahead.name().filter(|_| ahead.symbol("["))) else {
            return Ok(None);
        };
        Ok(Some((self.scope.array(name, Access::Read)?, self.operand_before("`]`")?)))
    }

    fn expr(&mut self) -> Parsed<'a, Expr> {
        if let Some(op) = self.cursor.operator(Form::UnaryCall) {
            return Ok(Expr::new(op, self.operand_before("`)`")?, 0));
        }
        if let Some(op) = self.cursor.operator(Form::BinaryCall) {
            return Ok(Expr::new(op, self.operand_before("`,`")?, self.operand_before("`)`")?));
        }
        // The sign of `-5` belongs to the number.
        let is_number = self.cursor.clone().numeral().is_some();
        let prefix = if is_number { None } else { self.cursor.operator(Form::Prefix) };
        if let Some(op) = prefix.filter(|&op| op != Op::Copy) {
            let a = if self.cursor.symbol("(") { self.operand_before("`)`")? } else { self.operand()? };
            return Ok(Expr::new(op, a, 0));
        }
        let a = self.operand()?;
        match self.cursor.operator(Form::Infix) {
            Some(op) => Ok(Expr::new(op, a, self.operand()?)),
            None => Ok(Expr::of(a)),
        }
    }

    fn operand_before(&mut self, closing: &'static str) -> Parsed<'a, Operand> {
        let operand = self.operand()?;
        self.cursor.expect(closing).map(|()| operand)
    }

    fn operand(&mut self) -> Parsed<'a, Operand> {
        if let Some(numeral) = self.cursor.numeral() {
            let literal: Literal = numeral.parse().map_err(|cause| Mistake::Number(numeral, cause))?;
            return Ok(literal.value.into());
        }
        if self.cursor.call("len") {
            let array = self.scope.array(self.cursor.expect_name()?, Access::Read)?;
            return self.cursor.expect("`)`").map(|()| Operand::Len(array));
        }
        let name = self.cursor.attempt(|ahead| ahead.name().filter(|_| !ahead.symbol("(")));
        self.scope.number(name.ok_or(self.cursor.expected("a number, a name or `len(...)`"))?, Access::Read)
    }
}
