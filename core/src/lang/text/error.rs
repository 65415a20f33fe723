//! What can be wrong with a program's text.

use super::{BadLiteral, MAX_NESTING, VERSION};
use crate::lang::{Flaw, MAX_HOLES, MAX_PARAMS, MAX_SCRATCH};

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
    #[error("this program has format version {0:.40}, and this build reads version {VERSION}")]
    OtherVersion(&'a str),
    #[error("expected {wanted} before the end of the line")]
    Missing { wanted: &'static str },
    #[error("expected {wanted}, found `{found:.40}`")]
    Unexpected { wanted: &'static str, found: &'a str },
    #[error("`{0:.40}` {1}")]
    Number(&'a str, BadLiteral),
    #[error("a function has at most {MAX_PARAMS} parameters")]
    TooManyParams,
    #[error("a program has at most {MAX_SCRATCH} scratch arrays")]
    TooManyArrays,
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
    #[error("this program has a hole, so it can only serve as a sketch for a search")]
    Hole,
    #[error("a sketch has at most {MAX_HOLES} holes")]
    TooManyHoles,
    #[error(transparent)]
    Flaw(#[from] Flaw),
}
