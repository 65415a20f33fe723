//! Programs with holes for a search to fill.

use super::store::Helpers;
use super::{Builder, Expr, Line, MAX_LINES, MAX_PARAMS, Operand, Program, Returns, Signature, Types};

/// The most holes of a sketch.
pub const MAX_HOLES: usize = 16;

/// What a hole stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Constant,
    Value,
    Condition,
    /// The operator of an assignment, which does not compare.
    Operator,
    /// The operator of an assignment, which compares.
    Comparison,
    /// A whole line, or none.
    Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hole {
    pub(crate) gap: Gap,
    /// The index of its line.
    pub(crate) line: u8,
}

impl Hole {
    /// The operand that stands for the hole with this number: a parameter that no function has.
    pub(crate) fn marker(number: usize) -> Operand {
        Operand::Param((MAX_PARAMS + number) as u8)
    }

    /// The number that `operand` marks, if it is a marker.
    pub(crate) fn marked_by(operand: Operand) -> Option<usize> {
        match operand {
            Operand::Param(at) => usize::from(at).checked_sub(MAX_PARAMS),
            _ => None,
        }
    }
}

/// A program with holes, as [`text::parse_sketch`](super::text::parse_sketch) reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sketch {
    pub(crate) signature: Signature,
    pub(super) types: Option<Types>,
    /// They make a program once every marker is replaced.
    pub(crate) lines: heapless::Vec<Line, MAX_LINES>,
    /// The functions that the lines call.
    pub(super) helpers: Helpers,
    pub(crate) holes: heapless::Vec<Hole, MAX_HOLES>,
    /// Bit sets of all the variables, and of those that the user named.
    pub(crate) vars: u64,
    pub(crate) named: u64,
}

impl Sketch {
    /// The parameter and result types.
    pub fn signature(&self) -> Signature {
        self.signature
    }

    /// The declared types, if there are any. Every filling has them.
    pub fn types(&self) -> Option<Types> {
        self.types
    }

    /// The program that was written with [`Self::builder`].
    pub(crate) fn finish(&self, code: &Builder) -> Option<Program> {
        let program = code.finish(self.signature)?;
        match self.types {
            Some(types) => program.with_types(types).ok(),
            None => Some(program),
        }
    }

    /// A builder with no lines, which has the sketch's helpers and keeps clear of its variables.
    pub(crate) fn builder(&self) -> Builder {
        Builder { code: self.helpers.clone(), vars: self.vars, ..Builder::default() }
    }

    /// Whether it spells out `constant` or its opposite.
    pub fn gives(&self, constant: i32) -> bool {
        let mut operands = self.lines.iter().flat_map(|line| line.operands());
        operands.any(|operand| matches!(operand, Operand::Const(given) if given.unsigned_abs() == constant.unsigned_abs()))
    }

    /// Whether examples of this signature can fill it. A yes or no may be written as a number.
    pub(crate) fn suits(&self, examples: Signature) -> bool {
        let gives_array = |signature: Signature| signature.returns == Returns::Array;
        self.signature.params() == examples.params() && gives_array(self.signature) == gives_array(examples)
    }

    /// The operations whose operators the sketch gives, in its helpers too.
    pub(crate) fn operations(&self) -> impl Iterator<Item = Expr> {
        let given = self.lines.iter().enumerate().filter(|&(at, _)| self.line_hole(at).is_none());
        given.map(|(_, line)| line).chain(&self.helpers.lines).flat_map(Line::operations)
    }

    /// The number of the hole that stands for line `at` or for its operator.
    pub(crate) fn line_hole(&self, at: usize) -> Option<usize> {
        self.holes.iter().position(|hole| {
            usize::from(hole.line) == at
                && matches!(hole.gap, Gap::Operator | Gap::Comparison | Gap::Statement)
        })
    }
}
