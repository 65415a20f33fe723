//! The language: operators, lines, programs, libraries, and the interpreter that defines them.
//!
//! The build script compiles this module too, so it uses nothing else of the crate.

pub(crate) mod builder;
mod characters;
mod check;
mod interpreter;
pub(crate) mod library;
mod limits;
mod line;
mod names;
mod op;
mod operators;
mod program;
mod signature;
pub(crate) mod sketch;
pub(crate) mod sort;
mod splice;
pub(crate) mod store;
mod style;
pub mod text;
mod types;

pub use builder::Builder;
pub use characters::Characters;
pub use check::{Flaw, Invalid};
pub use interpreter::{Arithmetic, Fault, Interpreter, Outcome, Progress, WHILE_LIMIT};
pub use library::{DEFAULT_COST, Function, Library};
pub use limits::*;
pub use line::{Argument, Arguments, Array, Expr, Line, Operand, Span, Var};
pub use names::{Identifier, Names, default_param};
pub use op::{Form, Op, Product};
pub use operators::{Operators, UnknownOperator};
pub use program::Program;
pub use signature::{Kind, Positions, Returns, Signature};
pub use sketch::{MAX_HOLES, Sketch};
pub use store::LibraryBuf;
pub use style::{Notation, Radix, Style};
pub use types::{BadTypes, Declared, Scalar, Types};
