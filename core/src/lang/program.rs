//! Whole programs, and what makes one valid.

use super::{Array, Line, Operand};

/// The most parameters of a function.
pub const MAX_PARAMS: usize = 4;
/// The most lines of a program.
pub const MAX_LINES: usize = 64;
/// The most local variables of a program.
pub const MAX_VARS: usize = 64;
/// The most scratch arrays of a program.
pub const MAX_SCRATCH: usize = 4;
/// The deepest nesting of blocks.
pub const MAX_DEPTH: usize = 10;

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A 32-bit integer.
    Number,
    /// An array of them.
    Array,
}

/// The type of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Returns {
    /// A 32-bit integer.
    Number,
    /// 1 if the returned number is not 0, else 0.
    YesNo,
    /// The array `Out`.
    Array,
}

/// A function's parameter and result types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    kinds: [Kind; MAX_PARAMS],
    count: u8,
    /// The result's type.
    pub returns: Returns,
}

impl Signature {
    /// A signature, unless there are more than [`MAX_PARAMS`] parameters.
    pub fn new(params: &[Kind], returns: Returns) -> Option<Self> {
        let mut kinds = [Kind::Number; MAX_PARAMS];
        kinds.get_mut(..params.len())?.copy_from_slice(params);
        Some(Self { kinds, count: params.len() as u8, returns })
    }

    /// The parameters' types, in order.
    pub fn params(&self) -> &[Kind] {
        &self.kinds[..usize::from(self.count)]
    }

    /// The positions of the parameters of one type.
    pub fn positions(self, kind: Kind) -> impl Iterator<Item = u8> + Clone {
        (0..self.count).filter(move |&at| self.kinds[usize::from(at)] == kind)
    }

    fn has(&self, position: u8, kind: Kind) -> bool {
        self.params().get(usize::from(position)) == Some(&kind)
    }
}

/// Why lines do not make a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Flaw {
    #[error("a program has at most {MAX_LINES} lines")]
    TooLong,
    #[error("blocks nest at most {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a program has at most {MAX_VARS} variables")]
    TooManyVars,
    #[error("this is not a number parameter")]
    NoSuchNumber,
    #[error("this array does not exist in this function")]
    NoSuchArray,
    #[error("parameters are read-only")]
    ChangesParam,
    #[error("an update needs an operator with two operands")]
    UnaryUpdate,
    #[error("`else` is not inside an `if`, or is its second")]
    StrayElse,
    #[error("`end` closes no block")]
    StrayEnd,
    #[error("`break` is not inside a loop")]
    StrayBreak,
    #[error("this block has no `end`")]
    Unclosed,
    #[error("`return` takes a value when the result is a number or yes/no, and none when it is an array")]
    WrongReturn,
    #[error("the last line must be a `return`")]
    NoReturn,
}

/// A flaw and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}: {flaw}", .line + 1)]
pub struct Invalid {
    /// The index of the line.
    pub line: usize,
    /// What is wrong there.
    pub flaw: Flaw,
}

/// A valid function: its blocks balance, and it names only what exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    signature: Signature,
    lines: heapless::Vec<Line, MAX_LINES>,
    partners: [u8; MAX_LINES],
    scratch_count: u8,
}

impl Program {
    /// Checks `lines` and makes them a program.
    pub fn new(signature: Signature, lines: &[Line]) -> Result<Self, Invalid> {
        let mut program =
            Self { signature, lines: heapless::Vec::new(), partners: [0; MAX_LINES], scratch_count: 0 };
        program
            .lines
            .extend_from_slice(lines)
            .map_err(|_| Invalid { line: MAX_LINES, flaw: Flaw::TooLong })?;
        program.check()?;
        Ok(program)
    }

    /// Changes the lines in place, which spares a small stack the copies. After an error, the program
    /// must not be used.
    pub(crate) fn rewrite(
        &mut self,
        change: impl FnOnce(&mut heapless::Vec<Line, MAX_LINES>),
    ) -> Result<(), Invalid> {
        change(&mut self.lines);
        self.check()
    }

    /// Checks the lines, and works out what follows from them.
    fn check(&mut self) -> Result<(), Invalid> {
        let (signature, lines) = (self.signature, &self.lines);
        for (at, &line) in lines.iter().enumerate() {
            check_names(&signature, line).map_err(|flaw| Invalid { line: at, flaw })?;
        }
        self.partners = pair_blocks(lines)?;
        if signature.returns != Returns::Array && !matches!(lines.last(), Some(Line::Return(_))) {
            return Err(Invalid { line: lines.len().saturating_sub(1), flaw: Flaw::NoReturn });
        }
        let counts = lines
            .iter()
            .flat_map(|line| line.arrays())
            .map(|array| if let Array::Scratch(number) = array { number + 1 } else { 0 });
        self.scratch_count = counts.max().unwrap_or(0);
        Ok(())
    }

    /// The parameter and result types.
    pub fn signature(&self) -> Signature {
        self.signature
    }

    /// The lines, in order.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The other end of the block line at `at`: an `If`'s `Else` or `End`, an `Else`'s or a loop's
    /// `End`, an `End`'s opening line, and a `Break`'s loop.
    #[inline]
    pub fn partner(&self, at: usize) -> usize {
        usize::from(self.partners[at])
    }

    /// The constant that is operand number `position` of line `at`, for changing it.
    pub(crate) fn constant_mut(&mut self, at: usize, position: usize) -> Option<&mut i32> {
        let Operand::Const(value) = self.lines[at].operands_mut().nth(position)? else { return None };
        Some(value)
    }

    /// One more than the highest scratch array's number.
    pub fn scratch_count(&self) -> usize {
        self.scratch_count.into()
    }
}

fn check_names(signature: &Signature, line: Line) -> Result<(), Flaw> {
    let require = |holds: bool, flaw: Flaw| if holds { Ok(()) } else { Err(flaw) };
    let returns_array = signature.returns == Returns::Array;
    for operand in line.operands().chain(line.target().map(Operand::Var)) {
        match operand {
            Operand::Var(var) => require(var.index() < MAX_VARS, Flaw::TooManyVars)?,
            Operand::Param(at) => require(signature.has(at, Kind::Number), Flaw::NoSuchNumber)?,
            Operand::Len(_) | Operand::Const(_) => {}
        }
    }
    for array in line.arrays() {
        let exists = match array {
            Array::Param(at) => signature.has(at, Kind::Array),
            Array::Out => returns_array,
            Array::Scratch(number) => usize::from(number) < MAX_SCRATCH,
        };
        require(exists, Flaw::NoSuchArray)?;
    }
    require(!matches!(line.changed_array(), Some(Array::Param(_))), Flaw::ChangesParam)?;
    match line {
        Line::Store { op: Some(op), .. } => require(!op.is_unary(), Flaw::UnaryUpdate),
        Line::Return(value) => require(value.is_none() == returns_array, Flaw::WrongReturn),
        _ => Ok(()),
    }
}

fn pair_blocks(lines: &[Line]) -> Result<[u8; MAX_LINES], Invalid> {
    let mut partners = [0; MAX_LINES];
    let mut open = heapless::Vec::<usize, MAX_DEPTH>::new();
    for (at, line) in lines.iter().enumerate() {
        let invalid = |flaw| Invalid { line: at, flaw };
        match line {
            Line::Else => {
                let unpaired = |&&start: &&usize| matches!(lines[start], Line::If(_)) && partners[start] == 0;
                let start = *open.last().filter(unpaired).ok_or(invalid(Flaw::StrayElse))?;
                partners[start] = at as u8;
            }
            Line::End => {
                let start = open.pop().ok_or(invalid(Flaw::StrayEnd))?;
                let last_part = if partners[start] == 0 { start } else { usize::from(partners[start]) };
                partners[last_part] = at as u8;
                partners[at] = start as u8;
            }
            Line::Break => {
                let start = open.iter().rfind(|&&start| lines[start].opens_loop());
                partners[at] = *start.ok_or(invalid(Flaw::StrayBreak))? as u8;
            }
            _ if line.opens_block() => open.push(at).map_err(|_| invalid(Flaw::TooDeep))?,
            _ => {}
        }
    }
    open.last().map_or(Ok(partners), |&line| Err(Invalid { line, flaw: Flaw::Unclosed }))
}
