//! What can be wrong with a program's text.

use super::{BadLiteral, MAX_NESTING, VERSION};
use crate::lang::{BadTypes, Flaw, MAX_FUNCTIONS, MAX_HOLES, MAX_LIBRARY_LINES, MAX_NAME, MAX_PARAMS};

/// A mistake and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {mistake}")]
pub struct ParseError<'a> {
    /// The line of the text, from 1.
    pub line: usize,
    /// What is wrong there.
    pub mistake: Mistake<'a>,
}

/// Why text is not a program. It quotes the text that it borrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Mistake<'a> {
    #[error("a program starts with the line `exempla program {VERSION}`")]
    NoVersion,
    #[error("this program has format version {0:.40}, and this build reads versions 1 to {VERSION}")]
    OtherVersion(&'a str),
    #[error("the last line is not `end program`, so the text may have been cut short")]
    NotClosed,
    #[error(
        "version 1 has only one function; start with `exempla program {VERSION}` and finish with `end program`"
    )]
    SecondFunction,
    #[error("expected {wanted} before the end of the line")]
    Missing { wanted: &'static str },
    #[error("expected {wanted}, found `{found:.40}`")]
    Unexpected { wanted: &'static str, found: &'a str },
    #[error("`{0:.40}` {1}")]
    Number(&'a str, BadLiteral),
    #[error("a function has at most {MAX_PARAMS} parameters")]
    TooManyParams,
    #[error("there is no function `{0:.40}`")]
    NoSuchFunction(&'a str),
    #[error("a function calls only those above it, and `{0:.40}` is not; the program is the last function")]
    NotAbove(&'a str),
    #[error("the number of arguments of this function is {0}")]
    ArgumentCount(usize),
    #[error("the name `{0:.40}` is longer than {MAX_NAME} letters")]
    LongName(&'a str),
    #[error(
        "a library has at most {MAX_FUNCTIONS} functions and {MAX_LIBRARY_LINES} lines, with the standard ones"
    )]
    LibraryFull,
    #[error("{0}")]
    Full(Flaw),
    #[error(transparent)]
    Types(#[from] BadTypes),
    #[error("the name `{0:.40}` is taken")]
    Taken(&'a str),
    #[error("`{0:.40}` is an array, and a number is needed here")]
    NotNumber(&'a str),
    #[error("`{0:.40}` is a number, and an array is needed here")]
    NotArray(&'a str),
    #[error("`{0:.40}` is not a parameter, and no line sets it")]
    NeverSet(&'a str),
    #[error("comparisons do not chain; join them with `&&`, or add brackets")]
    ChainedComparison,
    #[error("an expression nests at most {MAX_NESTING} deep")]
    TooNested,
    #[error(
        "this function has a hole, so it can only serve as a sketch for a search, and only as its last function"
    )]
    Hole,
    #[error("a sketch has at most {MAX_HOLES} holes")]
    TooManyHoles,
    #[error(transparent)]
    Flaw(#[from] Flaw),
}
