//! The language: operators, lines, programs and the interpreter that defines them.

pub(crate) mod draft;
mod interpreter;
mod line;
mod op;
mod program;
pub(crate) mod sketch;
mod style;
pub mod text;

pub(crate) use interpreter::Progress;
pub use interpreter::{Fault, Interpreter, Outcome, WHILE_LIMIT};
pub use line::{Array, Expr, Line, Operand, Span, Var};
pub use op::{Form, Op};
pub use program::{
    Flaw, Invalid, Kind, MAX_DEPTH, MAX_LINES, MAX_PARAMS, MAX_SCRATCH, MAX_VARS, Program, Returns, Signature,
};
pub use sketch::{MAX_HOLES, Sketch};
pub use style::{Notation, Radix, Style};
