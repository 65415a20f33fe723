//! Programs as text: one statement a line, between a version line and a closing mark.
//!
//! ```
//! use exempla_core::lang::text;
//!
//! let source = "\
//! exempla program 2
//! fn double(n: int) -> int
//!     v0 = n * 2
//!     return v0
//! end program
//! ";
//! let (program, style) = text::parse(source).unwrap();
//! assert_eq!(text::styled(&program, &style).to_string(), source);
//! ```

mod call;
mod cursor;
mod error;
mod expression;
mod file;
mod literal;
mod parse;
mod print;
mod scope;

pub use error::{Mistake, ParseError};
pub use file::{parse, parse_library, parse_sketch, parse_sketch_with};
pub use literal::{BadLiteral, Character, Literal};
pub use print::styled;

use super::{Form, MAX_SCRATCH, MAX_VARS, Op, Product};

/// The version of the format that is printed. Earlier ones are read too.
pub const VERSION: u32 = 2;

/// The deepest nesting of brackets, calls and signs in an expression.
pub const MAX_NESTING: usize = 24;

/// Words that name no parameter, variable or scratch array.
const KEYWORDS: &[&str] = &["if", "else", "end", "for", "while", "break", "return", "out"];

/// Whether a call of `name` means something already, so that no helper can have that name.
fn is_built_in(name: &str) -> bool {
    let operators = Op::ALL.iter().map(|op| op.spelling()).chain(Product::ALL.map(Product::spelling));
    let mut words = operators.chain(["len", "push", "resize", "sort", "fn"]).chain(KEYWORDS.iter().copied());
    words.any(|word| word == name)
}

/// Names such as `v3`, which stand for the variable or scratch array of that number.
#[derive(Clone, Copy)]
struct Series {
    letter: char,
    count: usize,
}

const VARS: Series = Series { letter: 'v', count: MAX_VARS };
const SCRATCH: Series = Series { letter: 's', count: MAX_SCRATCH };

impl Series {
    fn number(self, name: &str) -> Option<u8> {
        let digits =
            name.strip_prefix(self.letter).filter(|digits| digits.len() == 1 || !digits.starts_with('0'))?;
        digits.parse().ok().filter(|&number| usize::from(number) < self.count)
    }
}

/// Whether `a = a op b` may be written `a op= b`.
fn has_short_form(op: Op) -> bool {
    op.form() == Form::Infix && !op.is_comparison()
}
