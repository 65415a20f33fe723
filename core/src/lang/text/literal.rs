//! Numbers and characters as users write them.

use core::fmt;
use core::str::FromStr;

use crate::lang::{Notation, Radix};

/// A number and its spelling.
///
/// It parses from decimal, `0x` or `0b` digits with an optional sign and underscores. Values from
/// 2^31 up to 2^32 - 1 are bit patterns, and are marked unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal {
    /// The 32 bits.
    pub value: i32,
    /// How they are written.
    pub notation: Notation,
}

/// Why text is not a [`Literal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadLiteral {
    #[error("is not a whole number")]
    Malformed,
    #[error("is out of range: numbers run from -2147483648 to 4294967295")]
    OutOfRange,
}

impl FromStr for Literal {
    type Err = BadLiteral;

    #[inline]
    fn from_str(text: &str) -> Result<Self, BadLiteral> {
        let (negative, magnitude) = match text.as_bytes() {
            // The second is the typographic minus, U+2212.
            [b'-', rest @ ..] | [0xE2, 0x88, 0x92, rest @ ..] => (true, rest),
            [b'+', rest @ ..] | rest => (false, rest),
        };
        let (radix, magnitude) = match magnitude {
            [b'0', b'x' | b'X', digits @ ..] => (Radix::Hex, read_digits::<16>(digits)),
            [b'0', b'b' | b'B', digits @ ..] => (Radix::Binary, read_digits::<2>(digits)),
            digits => (Radix::Decimal, read_digits::<10>(digits)),
        };
        let magnitude = magnitude.ok_or(BadLiteral::Malformed)?;
        let number = if negative { -magnitude } else { magnitude };
        if !(i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&number) {
            return Err(BadLiteral::OutOfRange);
        }
        Ok(Self {
            value: number as i32,
            notation: Notation { radix, unsigned: number > i64::from(i32::MAX) },
        })
    }
}

/// The value of the digits, which stops growing once it is out of range.
#[inline]
fn read_digits<const BASE: u32>(digits: &[u8]) -> Option<i64> {
    let digit = |byte: u8| char::from(byte).to_digit(BASE).map(i64::from);
    let (&first, rest) = digits.split_first()?;
    let mut rest = rest.iter().filter(|&&byte| byte != b'_');
    rest.try_fold(digit(first)?, |value, &byte| Some((value * i64::from(BASE) + digit(byte)?).min(1 << 32)))
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, magnitude) = match self.value {
            ..0 if !self.notation.unsigned => ("-", self.value.unsigned_abs()),
            bits => ("", bits as u32),
        };
        match self.notation.radix {
            Radix::Decimal => write!(f, "{sign}{magnitude}"),
            Radix::Hex => write!(f, "{sign}0x{magnitude:02X}"),
            Radix::Binary => write!(f, "{sign}0b{magnitude:b}"),
        }
    }
}

/// The characters that are written with a backslash, and the letter after it.
pub(super) const ESCAPES: [(u8, u8); 5] =
    [(b'\t', b't'), (b'\n', b'n'), (b'\r', b'r'), (b'\'', b'\''), (b'\\', b'\\')];

/// One of [`Characters`](crate::lang::Characters) in single quotes, as programs, C, Java, Rust and Python all
/// write it.
#[derive(Clone, Copy, Debug)]
pub struct Character(pub u8);

impl fmt::Display for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ESCAPES.iter().find(|escape| escape.0 == self.0) {
            Some(&(_, letter)) => write!(f, "'\\{}'", char::from(letter)),
            None => write!(f, "'{}'", char::from(self.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{BadLiteral, Literal};

    #[test]
    fn spellings_read_and_print() {
        for (text, value, printed) in [
            ("+007", 7, "7"),
            ("\u{2212}1_000", -1000, "-1000"),
            ("-2147483648", i32::MIN, "-2147483648"),
            ("2147483648", i32::MIN, "2147483648"),
            ("0Xffffffff", -1, "0xFFFFFFFF"),
            ("-0xa", -10, "-0x0A"),
            ("0b1010_0101", 0xA5, "0b10100101"),
        ] {
            let literal: Literal = text.parse().unwrap();
            assert_eq!((literal.value, literal.to_string().as_str()), (value, printed));
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "-", "0x", "0b2", "_1", "1.5", "--1", "1e3", "12a", "٣"] {
            assert_eq!(text.parse::<Literal>(), Err(BadLiteral::Malformed), "{text}");
        }
        for text in ["4294967296", "-2147483649", "0x100000000", "99999999999999999999999999"] {
            assert_eq!(text.parse::<Literal>(), Err(BadLiteral::OutOfRange), "{text}");
        }
    }
}
