//! Reads a program's text.

use super::cursor::Cursor;
use super::expression::Joint;
use super::scope::{Access, Scope};
use super::{Mistake, ParseError, VERSION, has_short_form};
use crate::lang::draft::{ENDLESS, Pending, leave_unless};
use crate::lang::sketch::{Gap, Hole};
use crate::lang::{
    Array, Expr, Kind, Line, MAX_HOLES, MAX_LINES, MAX_PARAMS, Notation, Op, Operand, Program, Radix,
    Returns, Signature, Sketch, Span, Style, Var,
};

pub type Parsed<'a, T> = Result<T, Mistake<'a>>;

/// Reads a program, with the names and notation that its header gives.
pub fn parse(text: &str) -> Result<(Program, Style<'_>), ParseError<'_>> {
    Parser::new(text, false).function()
}

/// Reads a program that may have holes, and may leave out the version line.
///
/// ```
/// let (sketch, style) = exempla_core::lang::text::parse_sketch(
///     "fn millivolts(raw: int) -> int
///          return raw * ?? / 4095 + ??",
/// )
/// .unwrap();
/// assert_eq!((style.name, sketch.signature().params().len()), ("millivolts", 1));
/// ```
pub fn parse_sketch(text: &str) -> Result<(Sketch, Style<'_>), ParseError<'_>> {
    let mut parser = Parser::new(text, true);
    let (program, style) = parser.function()?;
    let Parser { mut scope, mut holes, .. } = parser;
    for (at, line) in (0..).zip(&scope.draft.lines) {
        line.operands().filter_map(Hole::marked_by).for_each(|number| holes[number].line = at);
    }
    // A missing line may set a variable that only other holes read.
    let readers =
        holes.iter().filter(|hole| matches!(hole.gap, Gap::Value | Gap::Condition | Gap::Statement));
    if readers.count() > 1 && holes.iter().any(|hole| hole.gap == Gap::Statement) {
        scope.named |= scope.draft.fresh().map_or(0, Var::bit);
    }
    let (signature, vars, named) = (program.signature(), scope.draft.taken, scope.named);
    Ok((Sketch { signature, lines: scope.draft.lines, holes, vars, named }, style))
}

pub struct Parser<'a> {
    unread: core::str::Lines<'a>,
    is_sketch: bool,
    pub cursor: Cursor<'a>,
    pub scope: Scope<'a>,
    pub holes: heapless::Vec<Hole, MAX_HOLES>,
    /// How many expressions are open.
    pub nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, is_sketch: bool) -> Self {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let (cursor, scope, holes) = (Cursor::new(""), Scope::new(text), heapless::Vec::new());
        Self { unread: text.lines(), is_sketch, cursor, scope, holes, nesting: 0 }
    }

    /// Reads all the text. In the program, each hole for an operand is 0.
    fn function(&mut self) -> Result<(Program, Style<'a>), ParseError<'a>> {
        let (signature, style) = self.header().map_err(|mistake| self.error(mistake))?;
        let mut line_numbers = [self.scope.line; MAX_LINES];
        while self.next_line() {
            let first = self.scope.draft.lines.len();
            self.statement(signature.returns).map_err(|mistake| self.error(mistake))?;
            line_numbers[first..].fill(self.scope.line);
        }
        // A missing line may be the one that sets a name.
        if self.holes.iter().all(|hole| hole.gap != Gap::Statement) {
            self.scope.check_all_set()?;
        }
        let mut lines = self.scope.draft.lines.clone();
        for operand in lines.iter_mut().flat_map(Line::operands_mut) {
            *operand = Hole::marked_by(*operand).map_or(*operand, |_| Operand::Const(0));
        }
        let program = Program::new(signature, &lines).map_err(|invalid| ParseError {
            line: line_numbers[invalid.line],
            mistake: invalid.flaw.into(),
        })?;
        Ok((program, style))
    }

    /// Opens a hole on the next line to be written, and gives its marker.
    pub fn hole(&mut self, gap: Gap) -> Parsed<'a, Operand> {
        if !self.is_sketch {
            return Err(Mistake::Hole);
        }
        let line = self.scope.draft.lines.len() as u8;
        self.holes.push(Hole { gap, line }).map_err(|_| Mistake::TooManyHoles)?;
        Ok(Hole::marker(self.holes.len() - 1))
    }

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
        self.next_line();
        if !self.is_sketch || self.cursor.clone().keyword("exempla") {
            self.version()?;
            self.next_line();
        }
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
        let labelled = self.cursor.keyword("exempla") && self.cursor.keyword("program");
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

    fn statement(&mut self, returns: Returns) -> Parsed<'a, ()> {
        let line = if self.cursor.symbol("...") || self.cursor.symbol("\u{2026}") {
            self.hole(Gap::Statement)?;
            Pending::of(Var(0)).assigned_to(Var(0))
        } else {
            match self.cursor.name().ok_or(self.cursor.expected("a statement"))? {
                "if" => Line::If(self.test()?),
                "else" => Line::Else,
                "for" => self.counted_loop()?,
                "while" => self.while_loop()?,
                "break" => Line::Break,
                "end" => Line::End,
                "return" if self.cursor.is_empty() => Line::Return(None),
                "return" => {
                    let value = self.expression()?;
                    let value = if returns == Returns::YesNo { self.condition(value) } else { value };
                    Line::Return(Some(self.settle(value)?))
                }
                verb @ ("push" | "resize" | "sort") if self.cursor.symbol("(") => self.array_change(verb)?,
                name if self.cursor.symbol("[") => self.store(name)?,
                name => self.assignment(name)?,
            }
        };
        self.cursor.expect_end("the end of the line")?;
        Ok(self.scope.draft.push(line)?)
    }

    fn test(&mut self) -> Parsed<'a, Expr> {
        let value = self.expression()?;
        let value = self.condition(value);
        Ok(self.scope.draft.test(value.pending)?)
    }

    /// Gives the last line of the loop's head. A condition that needs lines is worked out inside the loop.
    fn while_loop(&mut self) -> Parsed<'a, Line> {
        self.scope.draft.push(ENDLESS)?;
        let before = (self.scope.draft.lines.len(), self.holes.len());
        let test = self.test()?;
        if before == (self.scope.draft.lines.len(), self.holes.len()) {
            self.scope.draft.lines.pop();
            return Ok(Line::While(test));
        }
        let [lines @ .., last] = leave_unless(test);
        lines.into_iter().try_for_each(|line| self.scope.draft.push(line))?;
        Ok(last)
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
        let joint = self.short_form()?;
        let value = self.assigned(Pending::Element(array, index), joint)?;
        if let Some((op, value)) = self.take_update(array, index, value) {
            return Ok(Line::Store { array, index, op: Some(op), value });
        }
        Ok(Line::Store { array, index, op: None, value: self.scope.draft.operand(value)? })
    }

    /// If `value` combines the element with something, takes back the line that read the element.
    fn take_update(&mut self, array: Array, index: Operand, value: Pending) -> Option<(Op, Operand)> {
        let (draft, named) = (&mut self.scope.draft, self.scope.named);
        let Pending::Expr(Expr { op, a: Operand::Var(var), b }) = value else { return None };
        let is_own = named & var.bit() == 0 && draft.lines.last() == Some(&Line::Load { var, array, index });
        (is_own && !op.is_unary()).then(|| {
            draft.lines.pop();
            draft.taken &= !var.bit();
            (op, b)
        })
    }

    fn assignment(&mut self, name: &'a str) -> Parsed<'a, Line> {
        let joint = self.short_form()?;
        let var = self.scope.target(name)?;
        Ok(self.assigned(Pending::of(var), joint)?.assigned_to(var))
    }

    /// Takes `=`, or `op=` and gives the operator.
    fn short_form(&mut self) -> Parsed<'a, Option<Joint>> {
        let may_be_short = |joint: &Joint| match *joint {
            Joint::Op(op) => has_short_form(op),
            Joint::Hole(gap) => gap == Gap::Operator,
            Joint::Logic(_) => false,
        };
        let joint = self.cursor.attempt(|ahead| ahead.joint().filter(may_be_short));
        self.cursor.expect("`=`").map(|()| joint)
    }

    /// The new value of a place that holds `old`.
    fn assigned(&mut self, old: Pending, joint: Option<Joint>) -> Parsed<'a, Pending> {
        let value = self.expression()?;
        Ok(joint.map_or(Ok(value), |joint| self.join(old.into(), joint, value))?.pending)
    }
}
