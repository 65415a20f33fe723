//! Finds the formula behind a table of numbers.
//!
//! A [`Search`] enumerates a bank of simple terms, solves sparse linear relations between them and
//! the target, and edits the best formulas of each size, fitting their numbers by least squares.
//!
//! A [`Formula`] is half a kilobyte. Functions that hold several are never inlined, so that their frames
//! take turns on a small device's stack.

mod archive;
mod bank;
mod borrow;
mod columns;
mod cost;
mod edit;
mod fitter;
mod judge;
mod limits;
mod math;
mod measure;
mod operators;
mod paper;
mod print;
mod random;
mod recipe;
mod relation;
mod sample;
mod scan;
mod schedule;
mod search;
mod simplify;
mod squares;
mod symbols;
mod tape;
mod tidy;
mod transform;
mod tree;
mod trim;
mod worker;

#[cfg(test)]
mod tests;

use crate::random::scramble;
pub use judge::Candidate;
pub use measure::{Errors, Gauge};
pub use operators::{Operator, Operators, UnknownOperator};
pub use paper::PaperMachine;
pub use print::{Labels, Printer};
pub use sample::{LARGEST_VALUE, Noise, Table};
pub use schedule::Learning;
pub use search::{Options, Search};
pub use tree::{Formula, Function, MAX_INPUTS, MAX_NODES, MAX_NUMBERS, Node, Number};
pub use worker::{Job, Outcome, Problem, Worker};

/// Why a table cannot be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There are no inputs, or too many.
    #[error("there are {0} inputs, but a formula takes 1 to {MAX_INPUTS}")]
    Inputs(usize),
    /// The paper's machine has one input register.
    #[error("there are {0} inputs, but the paper's machine takes 1")]
    PaperInputs(usize),
    /// The cells do not fill whole rows.
    #[error("the last row is incomplete")]
    RaggedRow,
    /// There is one row or none.
    #[error("a fit needs at least 2 rows")]
    TooFewRows,
    /// A cell is not finite, or too large.
    #[error("row {row}, column {column} is not a number within ±{:e}", sample::LARGEST_VALUE)]
    Value {
        /// Counted from 1.
        row: usize,
        /// Counted from 1.
        column: usize,
    },
    /// The lent memory is too small.
    #[error("there is not enough memory")]
    OutOfMemory,
    /// The induction over the paper's machine cannot be set up.
    #[error(transparent)]
    Induction(#[from] crate::em::Error),
}
