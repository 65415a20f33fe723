//! Prints a program as C, Java or Rust.
//!
//! The lines are lifted to one tree of statements and expressions. Analysis and rewriting then take
//! turns until the tree reads as a person would write it. A plan fits it to the target's types and
//! arrays, and the printer writes it out.

mod analysis;
mod flow;
mod lift;
mod names;
mod plan;
mod print;
mod reserved;
mod rewrite;
mod tree;

use core::fmt;

pub use names::{Identifier, Names};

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
}

/// The source code of `program`: a whole file, ending in a newline.
pub fn source<'a>(program: &'a Program, style: &'a Style<'a>, target: Target) -> impl fmt::Display + 'a {
    Source { program, style, target }
}

struct Source<'a> {
    program: &'a Program,
    style: &'a Style<'a>,
    target: Target,
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tree = tree::Tree::new(self.program.signature());
        lift::lift(&mut tree, self.program);
        rewrite::improve(&mut tree, self.style.notation);
        print::file(f, &plan::Plan::new(&mut tree, self.target, self.style.notation), self.style)
    }
}
