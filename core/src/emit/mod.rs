//! Prints a program as C, Java, Rust or Python.
//!
//! The lines are lifted to one tree of statements and expressions. Analysis and rewriting then take
//! turns until the tree reads as a person would write it. A plan fits it to the target's types and
//! arrays, and the printer writes it out.

mod analysis;
mod declared;
mod flow;
mod lift;
mod names;
mod plan;
mod print;
mod result;
mod rewrite;
mod tree;
mod versions;

use core::fmt;

pub use declared::{BadTypes, Declared, Scalar, Types};
pub use names::{Identifier, Names};
pub use print::{Class, Tests};

use crate::lang::Operators;
use tree::Tree;
use versions::{Version, Versions};

use crate::lang::{Program, Style};

/// A language to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// One C99 file.
    C,
    /// One Java class.
    Java,
    /// One Rust function and what it needs.
    Rust,
    /// One Python module.
    Python,
}

/// The source code of `program`: a whole file, ending in a newline. If the program declares types, have
/// them [checked](Source::checked) before displaying it.
pub fn source<'a>(program: &'a Program, style: &'a Style<'a>, target: Target) -> Source<'a> {
    let types = program.types().unwrap_or(Types::plain(program.signature(), target));
    Source {
        program,
        style,
        target,
        types,
        class: Class::default(),
        forbidden: Operators::default(),
        remark: "",
        part: Part::Function,
    }
}

/// Code that is written when it is displayed.
///
/// ```
/// use exempla_core::emit::{self, Target};
/// use exempla_core::lang::text;
///
/// let (program, style) = text::parse("exempla program 1\nfn half(n: int) -> int\nv = n >> 1\nreturn v").unwrap();
/// let code = emit::source(&program, &style, Target::C).with_types("u16,u8".parse()?)?;
/// assert!(code.to_string().contains("uint8_t half(uint16_t n) {\n    return (uint8_t)(n >> 1);"));
/// # Ok::<(), emit::BadTypes>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    program: &'a Program,
    style: &'a Style<'a>,
    target: Target,
    types: Types,
    class: Class<'a>,
    forbidden: Operators,
    remark: &'a str,
    part: Part<'a>,
}

/// What a file holds.
#[derive(Clone, Copy, Debug)]
enum Part<'a> {
    Function,
    Test(Tests<'a>),
    Both(Tests<'a>),
}

impl<'a> Source<'a> {
    /// Declares the parameters and the result. The program still computes in 32 bits, and its result
    /// is then [converted](Scalar::convert). [`Types::check`] tells whether that keeps the examples.
    pub fn with_types(self, types: Types) -> Result<Self, BadTypes> {
        types.suit(self.program.signature())?;
        Versions::of(self.program, types).map(|_| Self { types, ..self })
    }

    /// Checks the types that the program itself declares, as [`Self::with_types`] checks others.
    pub fn checked(self) -> Result<Self, BadTypes> {
        self.with_types(self.types)
    }

    /// Names the class and the package. Only Java has them.
    pub fn in_class(self, class: Class<'a>) -> Self {
        Self { class, ..self }
    }

    /// Keeps the code from gaining these operators where the program does without them.
    pub fn without(self, forbidden: Operators) -> Self {
        Self { forbidden, ..self }
    }

    /// Opens the file with a comment. Only the letters, digits, spaces and `,.-` of `remark` are kept.
    pub fn remarking(self, remark: &'a str) -> Self {
        Self { remark, ..self }
    }

    /// A file that tests this code, in place of the code.
    pub fn tests(self, tests: Tests<'a>) -> Self {
        Self { part: Part::Test(tests), ..self }
    }

    /// One file with the code and then its test.
    pub fn and_tests(self, tests: Tests<'a>) -> Self {
        Self { part: Part::Both(tests), ..self }
    }

    /// Makes `tree` the body of one function, ready to be planned.
    #[inline(never)]
    fn build(&self, tree: &mut Tree, versions: &Versions<'_>, version: &Version<'_>) {
        let habits = self.target.language().habits();
        let flow = &mut { flow::Flow::EMPTY };
        lift::lift(tree, versions, version, flow);
        result::convert(tree, flow, self.target, version.stages_result());
        rewrite::improve(tree, flow, self.style.notation);
        plan::arrange(tree, habits);
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::File::write(f, self)
    }
}
