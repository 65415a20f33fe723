//! Reads the text of one function.

use super::cursor::Cursor;
use super::expression::Joint;
use super::file::Section;
use super::scope::{Access, Scope};
use super::{Mistake, ParseError, has_short_form};
use crate::lang::builder::{ENDLESS, Pending, leave_unless};
use crate::lang::sketch::{Gap, Hole};
use crate::lang::{
    Array, DEFAULT_COST, Expr, Flaw, Function, Kind, Library, Line, MAX_HOLES, MAX_LINES, MAX_PARAMS, Op,
    Operand, Positions, Program, Returns, Signature, Sketch, Span, Style, Var,
};

pub type Parsed<'a, T> = Result<T, Mistake<'a>>;

/// The functions that a name may stand for.
#[derive(Clone, Copy)]
pub struct Callable<'a, 'l> {
    /// Those above in the text, which hide those of `library`.
    pub own: Library<'l>,
    pub library: Library<'l>,
    /// The function being read, and those below it.
    pub below: &'l [Section<'a>],
}

impl<'a, 'l> Callable<'a, 'l> {
    pub fn find(self, name: &'a str) -> Parsed<'a, Function<'l>> {
        let is_below = self.below.iter().any(|section| section.name == name);
        if is_below {
            return Err(Mistake::NotAbove(name));
        }
        self.own.find(name).or(self.library.find(name)).ok_or(Mistake::NoSuchFunction(name))
    }
}

pub struct Parser<'a, 'l> {
    unread: core::str::Lines<'a>,
    pub callable: Callable<'a, 'l>,
    pub takes_holes: bool,
    pub cursor: Cursor<'a>,
    pub scope: Scope<'a>,
    pub holes: heapless::Vec<Hole, MAX_HOLES>,
    /// How many expressions are open.
    pub nesting: usize,
    /// What the function's first line says that a call of it costs.
    pub cost: u8,
    /// Where that line says `text` or `char`.
    pub text: Positions,
    /// The room that it says its arrays need.
    room: usize,
}

impl<'a, 'l> Parser<'a, 'l> {
    pub fn new(section: Section<'a>, callable: Callable<'a, 'l>) -> Self {
        Self {
            unread: section.text.lines(),
            callable,
            takes_holes: false,
            cursor: Cursor::new(""),
            scope: Scope::new(section.text, section.line - 1),
            holes: heapless::Vec::new(),
            nesting: 0,
            cost: DEFAULT_COST,
            text: 0,
            room: 0,
        }
    }

    /// Reads all the text. In the program, each hole for an operand is 0.
    pub fn program(&mut self) -> Result<(Program, Style<'a>), ParseError<'a>> {
        let (signature, style) = self.header().map_err(|mistake| self.error(mistake))?;
        let mut line_numbers = [self.scope.line; MAX_LINES];
        while self.next_line() {
            let first = self.scope.code.lines().len();
            self.statement(signature.returns).map_err(|mistake| self.error(mistake))?;
            line_numbers[first..].fill(self.scope.line);
        }
        // A missing line may be the one that sets a name.
        if self.holes.iter().all(|hole| hole.gap != Gap::Statement) {
            self.scope.check_all_set()?;
        }
        let mut lines: heapless::Vec<_, MAX_LINES> = self.scope.code.lines().iter().copied().collect();
        for operand in lines.iter_mut().flat_map(Line::operands_mut) {
            *operand = Hole::marked_by(*operand).map_or(*operand, |_| Operand::Const(0));
        }
        let mut program =
            Program::linked(signature, &lines, self.scope.code.code.library()).map_err(|invalid| {
                ParseError { line: line_numbers[invalid.line], mistake: invalid.flaw.into() }
            })?;
        program.make_room(self.room);
        Ok((program, style))
    }

    /// The function that was read, with its holes.
    pub fn sketch(self, program: &Program) -> Sketch {
        let Self { mut scope, mut holes, .. } = self;
        let lines: heapless::Vec<_, MAX_LINES> = scope.code.lines().iter().copied().collect();
        for (at, line) in (0..).zip(&lines) {
            line.operands().filter_map(Hole::marked_by).for_each(|number| holes[number].line = at);
        }
        // A missing line may set a variable that only other holes read.
        let readers =
            holes.iter().filter(|hole| matches!(hole.gap, Gap::Value | Gap::Condition | Gap::Statement));
        if readers.count() > 1 && holes.iter().any(|hole| hole.gap == Gap::Statement) {
            let var = scope.code.fresh();
            scope.named |= if scope.code.flaw.is_none() { var.bit() } else { 0 };
        }
        let mut helpers = scope.code.code;
        helpers.lines.truncate(helpers.closed());
        let (signature, types) = (program.signature(), program.types());
        Sketch { signature, types, lines, helpers, holes, vars: scope.code.vars, named: scope.named }
    }

    pub fn within_limits(&self) -> Parsed<'a, ()> {
        self.scope.code.flaw.map_or(Ok(()), |flaw| Err(flaw.into()))
    }

    /// Opens a hole on the next line to be written, and gives its marker.
    pub fn hole(&mut self, gap: Gap) -> Parsed<'a, Operand> {
        if !self.takes_holes {
            return Err(Mistake::Hole);
        }
        let line = self.scope.code.lines().len() as u8;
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
        let mut style = Style::default();
        self.cursor.expect("`fn`")?;
        style.name = self.cursor.expect_name()?;
        self.cursor.expect("`(`")?;
        let (mut kinds, mut count) = ([Kind::Number; MAX_PARAMS], 0);
        while let Some(name) = self.cursor.name() {
            self.cursor.expect("`:`")?;
            let kind =
                self.kind(count).ok_or(self.cursor.expected("`int` or `[int]`, or `char` or `text`"))?;
            self.scope.param(name, kind)?;
            (kinds[count], style.params[count]) = (kind, name);
            count += 1;
            if !self.cursor.symbol(",") {
                break;
            }
        }
        self.cursor.expect("`)`")?;
        self.cursor.expect("`->`")?;
        let returns = match self.kind(count) {
            Some(Kind::Number) => Returns::Number,
            Some(Kind::Array) => Returns::Array,
            None if self.cursor.keyword("bool") => Returns::YesNo,
            None => return Err(self.cursor.expected("`int`, `bool` or `[int]`, or `char` or `text`")),
        };
        if self.cursor.keyword("cost") {
            let bits = self.cursor.attempt(|ahead| ahead.numeral()?.parse().ok().filter(|&bits| bits > 0));
            self.cost = bits.ok_or(self.cursor.expected("a cost from 1 to 255"))?;
        }
        if self.cursor.keyword("room") {
            let len = self
                .cursor
                .attempt(|ahead| ahead.numeral()?.parse().ok().filter(|&len| len <= crate::lang::MOST_ROOM));
            self.room = len.ok_or(self.cursor.expected("a length of up to 1073741824"))?;
        }
        self.cursor.expect_end("the end of the line")?;
        Ok((Signature::new(&kinds[..count], returns).ok_or(Mistake::TooManyParams)?, style))
    }

    fn kind(&mut self, position: usize) -> Option<Kind> {
        for (word, kind) in [("char", Kind::Number), ("text", Kind::Array)] {
            if self.cursor.keyword(word) {
                self.text |= 1 << position;
                return Some(kind);
            }
        }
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
                "return" if returns == Returns::Array => self.array_return()?,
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
        self.scope.code.line(line);
        self.scope.busy = 0;
        self.within_limits()
    }

    /// `return f(...)` is `out = f(...)` and then `return`.
    fn array_return(&mut self) -> Parsed<'a, Line> {
        let call = self.array_assignment("out")?.ok_or(Flaw::WrongReturn)?;
        self.scope.code.line(call);
        Ok(Line::Return(None))
    }

    fn test(&mut self) -> Parsed<'a, Expr> {
        let value = self.expression()?;
        let value = self.condition(value);
        Ok(self.scope.code.test(value.pending))
    }

    /// Gives the last line of the loop's head. A condition that needs lines is worked out inside the loop.
    fn while_loop(&mut self) -> Parsed<'a, Line> {
        self.scope.code.line(ENDLESS);
        self.within_limits()?;
        let before = (self.scope.code.lines().len(), self.holes.len());
        let test = self.test()?;
        if before == (self.scope.code.lines().len(), self.holes.len()) {
            self.scope.code.pop();
            return Ok(Line::While(test));
        }
        let [lines @ .., last] = leave_unless(test);
        lines.into_iter().for_each(|line| self.scope.code.line(line));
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
        Ok(Line::Store { array, index, op: None, value: self.scope.code.operand(value) })
    }

    /// If `value` combines the element with something, takes back the line that read the element.
    fn take_update(&mut self, array: Array, index: Operand, value: Pending) -> Option<(Op, Operand)> {
        let (code, named) = (&mut self.scope.code, self.scope.named);
        let Pending::Expr(Expr { op, a: Operand::Var(var), b }) = value else { return None };
        let is_own = named & var.bit() == 0 && code.lines().last() == Some(&Line::Load { var, array, index });
        (is_own && !op.is_unary()).then(|| {
            code.pop();
            code.vars &= !var.bit();
            (op, b)
        })
    }

    fn assignment(&mut self, name: &'a str) -> Parsed<'a, Line> {
        let joint = self.short_form()?;
        if joint.is_none()
            && let Some(line) = self.array_assignment(name)?
        {
            return Ok(line);
        }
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
