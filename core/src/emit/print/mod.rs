//! Writes planned trees as text. Control flow and expressions are shared by the languages; the rest is
//! behind [`language::Language`].

mod c;
mod call;
mod convert;
mod examples;
mod expression;
mod file;
mod helpers;
mod java;
mod language;
mod literal;
mod pipeline;
mod python;
mod rust;
mod statement;
mod strings;

use core::cell::Cell;
use core::fmt::{self, Display, Formatter, Write};

use super::Scalar;
use super::plan::{Naming, Plan, Type, Types};
use super::tree::{ARRAYS, Tree, number};
use crate::lang::{Array, Characters, Notation};
pub use examples::Tests;
pub use file::File;
pub use helpers::MAX_HELPERS;
pub use java::Class;
pub use language::Case;
use language::{Language, Syntax};

/// Writes one function.
pub struct Printer<'p> {
    file: &'p File<'p>,
    language: &'static dyn Language,
    syntax: &'static Syntax,
    plan: &'p Plan<'p>,
    tree: &'p Tree,
    types: &'p Types<'p>,
    notation: Notation,
    /// The constants that are written as characters.
    characters: Characters,
    names: &'p Naming,
    is_main: bool,
    /// A bit for each [`Need`]. They are complete once the function has been rehearsed.
    needs: &'p Cell<u64>,
}

/// Something that a function's body uses or does, and that the text before it must allow for.
#[derive(Clone, Copy)]
enum Need {
    /// A parameter or an array.
    Name(Array),
    /// The length that goes with an array.
    Length(Array),
    /// The room for the result.
    Capacity,
    /// Giving up on an array that is too long.
    Refusal,
    /// The flag by which a C function that gives a number says that it gave up.
    Flag,
}

impl Need {
    const fn bit(self) -> u64 {
        const { assert!(2 * ARRAYS + 3 <= u64::BITS as usize) };
        1 << match self {
            Self::Name(array) => number(array),
            Self::Length(array) => ARRAYS + number(array),
            Self::Capacity => 2 * ARRAYS,
            Self::Refusal => 2 * ARRAYS + 1,
            Self::Flag => 2 * ARRAYS + 2,
        }
    }
}

impl Printer<'_> {
    fn need(&self, need: Need) {
        self.needs.set(self.needs.get() | need.bit());
    }

    fn has(&self, need: Need) -> bool {
        self.needs.get() & need.bit() != 0
    }

    fn may_refuse(&self) -> bool {
        self.has(Need::Refusal)
    }

    fn array(&self, array: Array) -> &str {
        self.need(Need::Name(array));
        self.names.array(array)
    }

    /// The variable that holds the length of an array.
    fn length_variable(&self, array: Array) -> &str {
        self.need(Need::Length(array));
        self.names.length(array)
    }

    fn type_name(&self, ty: Type) -> &'static str {
        self.language.type_name(ty)
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        self.language.scalar_name(scalar)
    }
}

/// Writes one indented line.
macro_rules! line_at {
    ($f:expr, $depth:expr, $($text:tt)*) => {
        writeln!($f, "{:1$}{2}", "", 4 * $depth, format_args!($($text)*))
    };
}
use line_at;

/// Text that is written on demand.
pub(super) fn text(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct Text<F>(F);

    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Text<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            self.0(f)
        }
    }
    Text(write)
}

/// `items` with `separator` between them.
fn joined<I: Iterator<Item: Display>>(items: impl Fn() -> I, separator: &'static str) -> impl Display {
    text(move |f| {
        items()
            .enumerate()
            .try_for_each(|(at, item)| write!(f, "{}{item}", if at > 0 { separator } else { "" }))
    })
}

/// Writes a template, and has `blank` write what each `$word` in it stands for.
fn fill(
    f: &mut Formatter<'_>,
    template: &str,
    blank: impl Fn(&mut Formatter<'_>, &str) -> fmt::Result,
) -> fmt::Result {
    let mut parts = template.split('$');
    f.write_str(parts.next().unwrap_or_default())?;
    parts.try_for_each(|part| {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        blank(f, &part[..part.len() - rest.len()])?;
        f.write_str(rest)
    })
}

/// Shows `read` each piece of `text`, which goes nowhere else.
fn scan(text: impl Display, read: impl FnMut(&str)) -> fmt::Result {
    struct Scanner<F>(F);

    impl<F: FnMut(&str)> Write for Scanner<F> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0(piece);
            Ok(())
        }
    }
    write!(Scanner(read), "{text}")
}

/// The number of bytes of `text`.
fn width(text: impl Display) -> Result<usize, fmt::Error> {
    let mut width = 0;
    scan(text, |piece| width += piece.len()).map(|()| width)
}
