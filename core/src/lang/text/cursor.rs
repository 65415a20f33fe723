//! Takes words and symbols from one line.

use super::Mistake;
use super::expression::Joint;
use super::literal::ESCAPES;
use crate::lang::sketch::Gap;
use crate::lang::{Form, Op};

/// The unread part of a line, with no space around it.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a str);

pub fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Whether the byte at `at` stands for a character, as in `'#'`.
fn is_quoted(line: &str, at: usize) -> bool {
    at > 0 && matches!(line.as_bytes()[at - 1..], [b'\'', _, b'\'', ..])
}

impl<'a> Cursor<'a> {
    /// The line without its comment.
    pub fn new(line: &'a str) -> Self {
        let bytes = line.as_bytes();
        let opens_comment =
            |&at: &usize| matches!(bytes[at..], [b'#', ..] | [b'/', b'/', ..]) && !is_quoted(line, at);
        Self(line[..(0..bytes.len()).find(opens_comment).unwrap_or(bytes.len())].trim())
    }

    pub fn rest(self) -> &'a str {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Moves on only if `read` gives something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn symbol(&mut self, symbol: &str) -> bool {
        self.0.strip_prefix(symbol).map(|rest| self.0 = rest.trim_start()).is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|ahead| ahead.name().filter(|&name| name == keyword)).is_some()
    }

    /// Takes `name(`.
    pub fn call(&mut self, name: &str) -> bool {
        self.attempt(|ahead| (ahead.keyword(name) && ahead.symbol("(")).then_some(())).is_some()
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.word(0, |first| first.is_ascii_alphabetic() || first == '_')
    }

    /// A word that starts with a digit, and any minus sign before it.
    pub fn numeral(&mut self) -> Option<&'a str> {
        self.word(usize::from(self.0.starts_with('-')), |first| first.is_ascii_digit())
    }

    /// An ASCII character in single quotes.
    pub fn character(&mut self) -> Option<u8> {
        let (byte, len) = match *self.0.as_bytes() {
            [b'\'', b'\\', letter, b'\'', ..] => (ESCAPES.iter().find(|escape| escape.1 == letter)?.0, 4),
            [b'\'', byte @ b' '..=b'~', b'\'', ..] if byte != b'\\' => (byte, 3),
            _ => return None,
        };
        self.0 = self.0[len..].trim_start();
        Some(byte)
    }

    fn word(&mut self, sign_len: usize, may_start: fn(char) -> bool) -> Option<&'a str> {
        let letters = Some(&self.0[sign_len..]).filter(|letters| letters.starts_with(may_start))?;
        let rest = letters.trim_start_matches(is_word_letter);
        let word = &self.0[..self.0.len() - rest.len()];
        self.0 = rest.trim_start();
        Some(word)
    }

    /// The longest operator of this form that comes next. A call's bracket is taken too.
    pub fn operator(&mut self, form: Form) -> Option<Op> {
        let mut ops = Op::ALL.iter().copied().filter(|op| op.form() == form);
        if matches!(form, Form::UnaryCall | Form::BinaryCall) {
            return ops.find(|op| self.call(op.spelling()));
        }
        let longest = ops.filter(|op| self.0.starts_with(op.spelling())).max_by_key(|op| op.spelling().len());
        longest.filter(|op| self.symbol(op.spelling()))
    }

    /// Takes what joins two operands.
    pub fn joint(&mut self) -> Option<Joint> {
        for (symbol, op) in [("&&", Op::And), ("||", Op::Or)] {
            if self.symbol(symbol) {
                return Some(Joint::Logic(op));
            }
        }
        // In `a ?op : b`, the word is a variable.
        let hole = self.attempt(|ahead| {
            ahead.0 = ahead.0.strip_prefix('?')?;
            let word = ahead.name().filter(|_| !ahead.symbol(":"))?;
            [("op", Gap::Operator), ("cmp", Gap::Comparison)].into_iter().find(|hole| hole.0 == word)
        });
        hole.map(|hole| Joint::Hole(hole.1)).or_else(|| self.operator(Form::Infix).map(Joint::Op))
    }

    /// Whether the bracket that is open closes at the end of the line, and not before.
    pub fn closes_at_end(self) -> bool {
        let mut open = 1usize;
        let closing = self.0.bytes().enumerate().position(|(at, byte)| {
            if !is_quoted(self.0, at) {
                open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            }
            open == 0
        });
        closing.is_none_or(|at| at + 1 == self.0.len())
    }

    /// Takes a symbol or keyword, which is given in backquotes as messages show it.
    pub fn expect(&mut self, quoted: &'static str) -> Result<(), Mistake<'a>> {
        let wanted = quoted.trim_matches('`');
        let found =
            if wanted.starts_with(is_word_letter) { self.keyword(wanted) } else { self.symbol(wanted) };
        if found { Ok(()) } else { Err(self.expected(quoted)) }
    }

    pub fn expect_name(&mut self) -> Result<&'a str, Mistake<'a>> {
        self.name().ok_or(self.expected("a name"))
    }

    pub fn expect_end(self, wanted: &'static str) -> Result<(), Mistake<'a>> {
        if self.is_empty() { Ok(()) } else { Err(self.expected(wanted)) }
    }

    pub fn expected(self, wanted: &'static str) -> Mistake<'a> {
        match self.0.split(char::is_control).next() {
            _ if self.is_empty() => Mistake::Missing { wanted },
            found => Mistake::Unexpected { wanted, found: found.unwrap_or("") },
        }
    }
}
