//! Numbers, arrays and yes/no values, spelt the same way in every form of file.

use std::fmt;

use exempla_core::lang::text::{BadLiteral, Literal};
use exempla_core::lang::{MAX_PARAMS, Notation, Radix};
use exempla_infer::{MAX_ARRAY_LEN, Value};

use crate::error::quoted;

type Parsed<T> = Result<T, String>;

/// Parses values and notes how their numbers are written.
#[derive(Default)]
pub struct Values {
    inputs: Habits,
    outputs: Habits,
}

impl Values {
    /// Values with commas, semicolons or spaces between them.
    pub fn inputs(&mut self, text: &str) -> Parsed<Vec<Value<'static>>> {
        let mut scanner = Scanner { rest: text.trim_start(), habits: &mut self.inputs };
        let mut inputs = Vec::new();
        while !scanner.rest.is_empty() {
            if inputs.len() == MAX_PARAMS {
                return Err(format!(
                    "a function has at most {MAX_PARAMS} inputs; write an array in brackets: [1, 2, 3]"
                ));
            }
            inputs.push(scanner.value()?);
            scanner.skip_separator();
        }
        Ok(inputs)
    }

    pub fn input(&mut self, text: &str) -> Parsed<Value<'static>> {
        single(text, &mut self.inputs)
    }

    pub fn output(&mut self, text: &str) -> Parsed<Value<'static>> {
        single(text, &mut self.outputs)
    }

    /// Results are printed in this notation, so the outputs decide its sign before the inputs do.
    pub fn notation(&self) -> Notation {
        let both = [&self.outputs, &self.inputs];
        let radix = both.iter().find_map(|habits| habits.radix).unwrap_or_default();
        let telling = both.iter().find(|habits| habits.unsigned || habits.negative);
        Notation { radix, unsigned: telling.map_or(radix != Radix::Decimal, |habits| habits.unsigned) }
    }
}

#[derive(Default)]
struct Habits {
    /// The first base other than ten.
    radix: Option<Radix>,
    unsigned: bool,
    negative: bool,
}

impl Habits {
    fn note(&mut self, Literal { value, notation }: Literal) -> i32 {
        if notation.radix != Radix::Decimal {
            self.radix.get_or_insert(notation.radix);
        }
        self.unsigned |= notation.unsigned;
        self.negative |= value < 0 && !notation.unsigned;
        value
    }
}

fn single(text: &str, habits: &mut Habits) -> Parsed<Value<'static>> {
    let text = unquoted(text.trim());
    let mut scanner = Scanner { rest: text.trim_start(), habits };
    let value = scanner.value()?;
    scanner.skip_separator();
    if !scanner.rest.is_empty() {
        return Err(format!("{} is not one value; write an array in brackets: [1, 2, 3]", quoted(text)));
    }
    Ok(value)
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

struct Scanner<'a> {
    /// Starts with no space.
    rest: &'a str,
    habits: &'a mut Habits,
}

impl<'a> Scanner<'a> {
    fn value(&mut self) -> Parsed<Value<'static>> {
        let closing = match self.rest.as_bytes().first() {
            Some(b'[') => ']',
            Some(b'{') => '}',
            _ => return self.word().and_then(|word| self.scalar(word)),
        };
        self.advance(1);
        let mut elements = Vec::new();
        while !self.rest.starts_with(closing) {
            match self.rest.as_bytes().first() {
                None => return Err(format!("an array has no closing `{closing}`")),
                Some(b'[' | b'{') => return Err("an array holds numbers, not other arrays".into()),
                _ if elements.len() == MAX_ARRAY_LEN => {
                    return Err(format!("an array is longer than the limit of {MAX_ARRAY_LEN} elements"));
                }
                _ => {}
            }
            let word = self.word()?;
            elements.push(match word.parse() {
                Ok(literal) => self.habits.note(literal),
                Err(_) => self.scalar(word)?.as_slice()[0],
            });
            self.skip_separator();
        }
        self.advance(1);
        Ok(elements.into())
    }

    fn scalar(&mut self, word: &str) -> Parsed<Value<'static>> {
        let word = unquoted(word);
        if let Some(yes) = yes_or_no(word) {
            return Ok(yes.into());
        }
        let literal = match word.parse() {
            Err(BadLiteral::Malformed) if is_doubtful_float(word) => {
                return Err(format!(
                    "{} may be rounded or hold a thousands separator; write plain digits",
                    quoted(word)
                ));
            }
            // Spreadsheets and Python write 3.0 or 3e+00 for 3.
            Err(BadLiteral::Malformed) => word.parse::<f64>().unwrap_or(f64::NAN).to_string().parse(),
            literal => literal,
        };
        Ok(self.habits.note(literal.map_err(|cause| format!("{} {cause}", quoted(word)))?).into())
    }

    /// Takes the text up to the next space, separator or bracket.
    #[inline(always)]
    fn word(&mut self) -> Parsed<&'a str> {
        let ends_word = |c: char| matches!(c, ',' | ';' | '[' | ']' | '{' | '}') || c.is_whitespace();
        // Most words are all signs and digits, which need no decoding.
        let plain = self.rest.bytes().take_while(|byte| (b'-'..=b'9').contains(byte)).count();
        let word =
            &self.rest[..self.rest[plain..].find(ends_word).map_or(self.rest.len(), |end| plain + end)];
        match self.rest {
            "" => Err("a value is missing".into()),
            rest if word.is_empty() => Err(format!("a value is missing before {}", quoted(rest))),
            _ => {
                self.advance(word.len());
                Ok(word)
            }
        }
    }

    #[inline]
    fn skip_separator(&mut self) {
        if matches!(self.rest.as_bytes().first(), Some(b',' | b';')) {
            self.advance(1);
        }
    }

    #[inline]
    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_ascii_start();
        if self.rest.as_bytes().first().is_some_and(|byte| !byte.is_ascii_graphic()) {
            self.rest = self.rest.trim_start();
        }
    }
}

/// `1.000` may be a thousand, and `1.23457E+09` is how a spreadsheet cuts a long number short.
fn is_doubtful_float(word: &str) -> bool {
    let Some((_, fraction)) = word.split_once('.').filter(|_| word.parse::<f64>().is_ok()) else {
        return false;
    };
    match fraction.split_once(['e', 'E']) {
        Some((digits, exponent)) => {
            digits.len() > 1 && exponent.parse().is_ok_and(|shift: usize| shift > digits.len())
        }
        None => fraction.len() == 3,
    }
}

pub fn yes_or_no(word: &str) -> Option<bool> {
    let words = [("true", true), ("false", false), ("yes", true), ("no", false)];
    words.into_iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling)).map(|(_, yes)| yes)
}

/// A value as a typed line spells it.
pub struct Spelt<'a>(pub &'a Value<'a>, pub Notation);

impl fmt::Display for Spelt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let literal = |value| Literal { value, notation: self.1 };
        match self.0 {
            Value::Number(number) => literal(*number).fmt(f),
            Value::YesNo(yes) => yes.fmt(f),
            Value::Array(elements) => {
                f.write_str("[")?;
                for (at, &element) in elements.iter().enumerate() {
                    write!(f, "{}{}", if at == 0 { "" } else { ", " }, literal(element))?;
                }
                f.write_str("]")
            }
        }
    }
}

/// JSON has decimal numbers only, but keeps the notation's sign.
impl serde::Serialize for Spelt<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let widened = |&bits: &i32| if self.1.unsigned { i64::from(bits as u32) } else { i64::from(bits) };
        match self.0 {
            Value::Number(number) => serializer.serialize_i64(widened(number)),
            Value::YesNo(yes) => serializer.serialize_bool(*yes),
            Value::Array(elements) => serializer.collect_seq(elements.iter().map(widened)),
        }
    }
}
