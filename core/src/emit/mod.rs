//! Prints a program as C, Java or Rust.

mod names;
mod plain;
mod reserved;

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
        match self.target {
            Target::C => plain::write(f, self.program, self.style),
            Target::Java | Target::Rust => writeln!(f, "// Only C is printed so far."),
        }
    }
}
