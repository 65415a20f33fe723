//! Finds the formula behind a table of numbers.
//!
//! A [`Search`] enumerates a bank of simple terms, solves sparse linear relations between them and
//! the target, and edits the best formulas of each size, fitting their numbers by least squares. A
//! [`FormFit`] fits only the constants of a [`Form`] that the user wrote. Both end in an [`Answer`].
//!
//! A [`Formula`] is half a kilobyte. Plain functions that hold several are never inlined, so that their frames
//! take turns on a small device's stack.

mod answer;
mod archive;
mod bank;
mod borrow;
mod columns;
mod cost;
mod decimal;
mod edit;
mod fitter;
mod form;
mod interval;
mod judge;
mod limits;
mod math;
mod measure;
mod operators;
mod outliers;
mod paper;
mod pause;
mod print;
mod proof;
mod random;
mod recipe;
mod relation;
mod round;
mod sample;
#[cfg(target_os = "none")]
mod scalar;
mod scan;
mod schedule;
mod score;
mod search;
mod simplify;
mod squares;
mod standard;
mod symbols;
mod table;
mod tape;
mod tidy;
mod transform;
mod tree;
mod trim;
mod worker;

#[cfg(test)]
mod tests;

use crate::random::scramble;
pub use answer::Answer;
pub use decimal::rounded;
pub use form::{BadForm, Constant, Form, FormFit, MAX_CONSTANTS};
pub use judge::Candidate;
pub use measure::{Errors, Evaluator};
pub use operators::{Operator, Operators, UnknownOperator};
pub use outliers::OutlierTest;
pub use paper::PaperMachine;
pub use pause::WORK_A_PAUSE;
pub use print::{Labels, Plain, Printer};
pub use proof::{Domain, Proof};
pub use sample::Noise;
pub use schedule::Learning;
pub use search::{Options, Search};
pub use table::{LARGEST_VALUE, Table};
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
    #[error("row {row}, column {column} is not a number within ±{:e}", LARGEST_VALUE)]
    Value {
        /// Counted from 1.
        row: usize,
        /// Counted from 1.
        column: usize,
    },
    /// There is not one standard deviation for each row.
    #[error("there are {sigmas} standard deviations for {rows} rows")]
    #[allow(missing_docs)]
    SigmaCount { sigmas: usize, rows: usize },
    /// A standard deviation is not a positive number.
    #[error("the standard deviation of row {row} is not between {:e} and {:e}", 1.0 / LARGEST_VALUE, LARGEST_VALUE)]
    Sigma {
        /// Counted from 1.
        row: usize,
    },
    /// A form has more constants than the table has rows.
    #[error("the form has {0} constants, so it needs at least that many rows")]
    TooFewRowsForForm(usize),
    /// A form could not be fitted.
    #[error(
        "no constants were found that keep the form finite and near the targets, on the rows and between them"
    )]
    FormDoesNotFit,
    /// The lent memory is too small.
    #[error("there is not enough memory")]
    OutOfMemory,
    /// The induction over the paper's machine cannot be set up.
    #[error(transparent)]
    Induction(#[from] crate::em::Error),
}
