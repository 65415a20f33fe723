//! What makes lines a valid function.

use super::library::{Header, Label};
use super::{
    Argument, Array, DEFAULT_COST, Function, Kind, Library, Line, MAX_ARGUMENTS, MAX_CALL_DEPTH, MAX_DEPTH,
    MAX_HELPERS, MAX_LINES, MAX_SCRATCH, MAX_VARS, Operand, Returns, Signature,
};

/// Why lines do not make a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Flaw {
    #[error("a program has at most {MAX_LINES} lines, with those of the functions that it calls")]
    TooLong,
    #[error("blocks nest at most {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a function has at most {MAX_VARS} variables")]
    TooManyVars,
    #[error("a function has at most {MAX_SCRATCH} scratch arrays")]
    TooManyArrays,
    #[error("a program calls at most {MAX_HELPERS} functions, directly or through others")]
    TooManyHelpers,
    #[error("a call has at most {MAX_ARGUMENTS} arguments")]
    TooManyArguments,
    #[error("calls nest at most {} deep", MAX_CALL_DEPTH - 1)]
    CallsTooDeep,
    #[error("this call names no function")]
    NoSuchFunction,
    #[error("the arguments do not match the function's parameters")]
    WrongArguments,
    #[error("a call gives a number to a variable, or an array to an array")]
    WrongTarget,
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

impl Header {
    /// That of a main function with no lines.
    pub(super) const fn unchecked(signature: Signature) -> Self {
        let (label, cost) = (Label::EMPTY, DEFAULT_COST);
        Self {
            label,
            signature,
            cost,
            text: 0,
            doublings: 0,
            start: 0,
            len: 0,
            scratch_count: 0,
            array_count: 0,
            depth: 1,
        }
    }
}

/// Checks what each line names, and works out what a run needs. Calls are indices of `library`.
pub(super) fn function(
    signature: Signature,
    lines: &[Line],
    library: Library<'_>,
) -> Result<Header, Invalid> {
    let mut header = Header { len: lines.len() as u8, ..Header::unchecked(signature) };
    let mut scratch = 0u8;
    for (at, &line) in lines.iter().enumerate() {
        let invalid = |flaw| Invalid { line: at, flaw };
        scratch |= check_names(&signature, line).map_err(invalid)?;
        if let Some(callee) = line.callee().map(|index| library.function(index)) {
            check_call(line, callee).map_err(invalid)?;
            header.array_count = header.array_count.max(callee.header.array_count);
            header.depth = header.depth.max(callee.header.depth + 1);
        }
    }
    header.scratch_count = (u8::BITS - scratch.leading_zeros()) as u8;
    header.array_count += header.scratch_count + u8::from(signature.returns == Returns::Array);
    Ok(header)
}

pub(super) fn last_line(signature: Signature, lines: &[Line]) -> Result<(), Invalid> {
    let is_ended = signature.returns == Returns::Array || matches!(lines.last(), Some(Line::Return(_)));
    require(is_ended, Flaw::NoReturn).map_err(|flaw| Invalid { line: lines.len().saturating_sub(1), flaw })
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

fn check_call(line: Line, callee: Function<'_>) -> Result<(), Flaw> {
    let signature = callee.signature();
    let (arguments, params) = (line.arguments(), signature.params());
    let suits = |at: usize| arguments.slots()[at].map(Argument::kind) == params.get(at).copied();
    require(params.len() <= MAX_ARGUMENTS && (0..MAX_ARGUMENTS).all(suits), Flaw::WrongArguments)?;
    require(line.target().is_none() == (signature.returns == Returns::Array), Flaw::WrongTarget)?;
    require(usize::from(callee.header.depth) < MAX_CALL_DEPTH, Flaw::CallsTooDeep)
}

/// Gives the scratch arrays that the line names, as a bit set.
fn check_names(signature: &Signature, mut line: Line) -> Result<u8, Flaw> {
    let returns_array = signature.returns == Returns::Array;
    let (mut scratch, mut all_exist) = (0, true);
    let mut note = |array: Array| {
        scratch |= array.scratch_bit();
        all_exist &= match array {
            Array::Param(at) => signature.has(at, Kind::Array),
            Array::Out => returns_array,
            Array::Scratch(number) => usize::from(number) < MAX_SCRATCH,
        };
    };
    for operand in line.operands_mut() {
        match *operand {
            Operand::Var(var) => require(var.index() < MAX_VARS, Flaw::TooManyVars)?,
            Operand::Param(at) => require(signature.has(at, Kind::Number), Flaw::NoSuchNumber)?,
            Operand::Len(array) => note(array),
            Operand::Const(_) => {}
        }
    }
    require(line.target().is_none_or(|var| var.index() < MAX_VARS), Flaw::TooManyVars)?;
    for array in line.whole_arrays_mut() {
        note(*array);
    }
    require(all_exist, Flaw::NoSuchArray)?;
    require(!matches!(line.changed_array(), Some(Array::Param(_))), Flaw::ChangesParam)?;
    match line {
        Line::Store { op: Some(op), .. } => require(!op.is_unary(), Flaw::UnaryUpdate)?,
        Line::Return(value) => require(value.is_none() == returns_array, Flaw::WrongReturn)?,
        _ => {}
    }
    Ok(scratch)
}

/// Fills `partners`, which starts as zeros, with each line's [`Function::partner`].
pub(super) fn pair_blocks(lines: &[Line], partners: &mut [u8]) -> Result<(), Invalid> {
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
    open.last().map_or(Ok(()), |&line| Err(Invalid { line, flaw: Flaw::Unclosed }))
}
