//! Characters and text. Every language works on the bytes of the UTF-8, so that all give the same results.

use core::fmt::{self, Display, Formatter, Write};

use super::expression::{Level, group};
use super::{Printer, text};
use crate::emit::tree::{Id, Node};
use crate::emit::{Declared, Scalar};
use crate::lang::{Array, Op};

/// The first and the last character of each class.
const CLASSES: [[u8; 2]; 3] = [*b"09", *b"AZ", *b"az"];

impl Printer<'_> {
    /// Whether a parameter or the result is text that the caller sees. Helpers take and give its bytes.
    pub(super) fn shows_text(&self, array: Array) -> bool {
        self.is_main && self.tree.scalar(array) == Scalar::Char
    }

    /// The parameters that [show text](Self::shows_text).
    pub(super) fn text_params(&self) -> impl Iterator<Item = u8> {
        (0..self.tree.signature.params().len() as u8).filter(|&at| self.shows_text(Array::Param(at)))
    }

    /// The name of a declared type, where `string` is that of text and `other` writes the rest.
    pub(super) fn declared_name(
        &self,
        declared: Declared,
        string: &'static str,
        other: impl Display,
    ) -> impl Display {
        let is_text = self.is_main && declared == Declared::TEXT;
        text(move |f| if is_text { f.write_str(string) } else { other.fmt(f) })
    }

    /// Writes a comparison of a byte of text with another or with a character, if the language needs no conversion.
    pub(super) fn comparison_of_bytes(
        &self,
        f: &mut Formatter<'_>,
        op: Op,
        operands: [Id; 2],
        level: Level,
    ) -> Option<fmt::Result> {
        let is_byte =
            |id| self.types.origin(id).is_some_and(|array| self.types.carrier(array) == Scalar::Char);
        let character = |id| self.tree.constant(id).filter(|&value| self.characters.has(value));
        let suits = operands.iter().all(|&id| is_byte(id) || character(id).is_some());
        (suits && operands.into_iter().any(is_byte) && self.language.compares_bytes(op)).then_some(())?;
        let (op, last) = character(operands[1]).map_or((op, None), |value| {
            let (op, value) = at_class_edge(op, value);
            (op, Some(value))
        });
        let shown = |id, value: Option<i32>| {
            text(move |f| match value {
                Some(value) => self.language.byte(f, value as u8),
                None => self.as_read(id).fmt(f),
            })
        };
        let [a, b] = [shown(operands[0], character(operands[0])), shown(operands[1], last)];
        Some(group(f, Level::Compare < level, |f| write!(f, "{a} {} {b}", op.spelling())))
    }

    /// A comparison with a character as `>= 'a'` rather than ``> '`'``, if that is what it means.
    pub(super) fn class_edge(&self, op: Op, b: Id) -> Option<(Op, u8)> {
        let Node::Const(value) = self.tree[b] else { return None };
        let (edge, moved) = at_class_edge(op, value);
        (self.characters.has(value) && edge != op).then_some((edge, moved as u8))
    }
}

fn at_class_edge(op: Op, value: i32) -> (Op, i32) {
    let is_edge = |side: usize, value: i32| CLASSES.iter().any(|class| i32::from(class[side]) == value);
    match op {
        Op::Gt if is_edge(0, value + 1) => (Op::Ge, value + 1),
        Op::Le if is_edge(0, value + 1) => (Op::Lt, value + 1),
        Op::Lt if is_edge(1, value - 1) => (Op::Le, value - 1),
        Op::Ge if is_edge(1, value - 1) => (Op::Gt, value - 1),
        _ => (op, value),
    }
}

/// The characters of UTF-8, with U+FFFD for what is ill-formed.
pub fn characters(mut bytes: &[i32]) -> impl Iterator<Item = char> + Clone {
    core::iter::from_fn(move || {
        let window: heapless::Vec<u8, 4> = bytes.iter().take(4).map(|&byte| byte as u8).collect();
        let chunk = window.utf8_chunks().next()?;
        let first = chunk.valid().chars().next();
        bytes = &bytes[first.map_or(chunk.invalid().len(), char::len_utf8)..];
        Some(first.unwrap_or(char::REPLACEMENT_CHARACTER))
    })
}

/// A string literal in ASCII, so that no compiler needs to be told an encoding. `escape` writes the other
/// characters.
pub fn literal(
    characters: impl Iterator<Item = char> + Clone,
    escape: fn(&mut Formatter<'_>, char) -> fmt::Result,
) -> impl Display {
    text(move |f| {
        f.write_char('"')?;
        let mut last = '"';
        for letter in characters.clone() {
            match letter {
                '"' | '\\' | '\t' | '\n' | '\r' => letter.escape_default().fmt(f),
                // Two question marks may open one of C's trigraphs.
                ' '..='~' if [last, letter] != ['?'; 2] => f.write_char(letter),
                _ => escape(f, letter),
            }?;
            last = letter;
        }
        f.write_char('"')
    })
}
