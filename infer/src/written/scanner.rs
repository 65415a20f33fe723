//! Numbers, arrays and yes/no values, spelt the same way in every form of file.

use exempla_core::lang::Radix;
use exempla_core::lang::text::{BadLiteral, Literal};

use super::{Digits, frames, quoted, strings};
use crate::{MAX_ARRAY_LEN, Value};

const SUFFIXES: [char; 4] = ['u', 'U', 'l', 'L'];
/// Two digits with a leading zero are more likely a month or a minute.
const FEWEST_BITS: usize = 3;
pub const BITS_ADVICE: &str = "write 0b before bits, or give the command --binary";

pub type Parsed<T> = Result<T, String>;

/// How some numbers were written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Habits {
    /// The first base other than ten.
    pub radix: Option<Radix>,
    pub unsigned: bool,
    pub negative: bool,
    /// The first number such as `0110`, which may be bits: how many digits it has, and their value in decimal.
    pub padded: Option<(u8, u32)>,
    /// Whether any number cannot be bits without `0b`.
    pub has_other_digits: bool,
}

impl Habits {
    pub fn and(self, later: Self) -> Self {
        Self {
            radix: self.radix.or(later.radix),
            unsigned: self.unsigned || later.unsigned,
            negative: self.negative || later.negative,
            padded: self.padded.or(later.padded),
            has_other_digits: self.has_other_digits || later.has_other_digits,
        }
    }

    /// As [`Self::note`], for a number that was read from `word` with decimal digits.
    #[inline]
    fn note_word(&mut self, word: &str, literal: Literal) -> i32 {
        if !self.has_other_digits {
            self.has_other_digits = !is_bits(word);
            if !self.has_other_digits && word.len() >= FEWEST_BITS && word.starts_with('0') {
                self.padded.get_or_insert((word.len().min(u8::MAX.into()) as u8, literal.value as u32));
            }
        }
        self.note(literal)
    }

    pub fn note(&mut self, Literal { value, notation }: Literal) -> i32 {
        if notation.radix != Radix::Decimal {
            self.radix.get_or_insert(notation.radix);
        }
        self.unsigned |= notation.unsigned;
        self.negative |= value < 0 && !notation.unsigned;
        value
    }
}

pub fn unquoted(text: &str) -> &str {
    text.strip_prefix(['"', '“']).and_then(|text| text.strip_suffix(['"', '”'])).unwrap_or(text)
}

/// A space of any width, even none.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

pub fn too_long() -> String {
    format!("an array is longer than the limit of {MAX_ARRAY_LEN} elements")
}

pub struct Scanner<'a> {
    /// Starts with no space.
    rest: &'a str,
    digits: Digits,
    pub habits: Habits,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, digits: Digits) -> Self {
        Self { rest: text.trim_start_matches(is_space), digits, habits: Habits::default() }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Takes the text of a string or of a word, and the separator after it. Nothing at an array.
    pub fn token(&mut self) -> Parsed<Option<&'a str>> {
        let token = match strings::leading(self.rest) {
            Some(string) => {
                self.advance(string.len());
                string
            }
            None if self.rest.starts_with(['[', '{']) => return Ok(None),
            None if self.rest.starts_with(strings::OPENING) => {
                return Err(format!("{} has no closing quote", quoted(self.rest)));
            }
            None => self.word()?,
        };
        self.skip_separator();
        Ok(Some(token))
    }

    /// Takes a value and the separator after it.
    pub fn value(&mut self) -> Parsed<Value<'static>> {
        let closing = match self.rest.as_bytes().first() {
            Some(b'[') => ']',
            Some(b'{') => '}',
            _ => {
                let word = self.word()?;
                self.skip_separator();
                return self.scalar(word);
            }
        };
        self.advance(1);
        let mut elements = Vec::new();
        while !self.rest.starts_with(closing) {
            match self.rest.as_bytes().first() {
                None => return Err(format!("an array has no closing `{closing}`")),
                Some(b'[' | b'{') => return Err("an array holds numbers, not other arrays".into()),
                _ if elements.len() == MAX_ARRAY_LEN => return Err(too_long()),
                _ => {}
            }
            let word = self.word()?;
            elements.push(match word.parse() {
                Ok(literal) if self.digits == Digits::Usual => self.habits.note_word(word, literal),
                _ => self.scalar(word)?.as_slice()[0],
            });
            self.skip_separator();
        }
        self.advance(1);
        self.skip_separator();
        Ok(elements.into())
    }

    fn scalar(&mut self, word: &str) -> Parsed<Value<'static>> {
        let word = unquoted(word);
        if let Some(yes) = yes_or_no(word) {
            return Ok(yes.into());
        }
        if self.digits == Digits::Hex {
            return Ok(self
                .habits
                .note(frames::literal(word).map_err(|cause| frames::refusal(word, cause))?)
                .into());
        }
        if self.digits == Digits::Binary && !word.starts_with("0b") {
            let literal = format!("0b{word}").parse().map_err(|cause| match cause {
                BadLiteral::Malformed => format!(
                    "{} is not binary; to mix bases, write 0b before bits, without --binary",
                    quoted(word)
                ),
                cause => format!("{} {cause}", quoted(word)),
            })?;
            return Ok(self.habits.note(literal).into());
        }
        let literal = match word.parse() {
            Err(cause) if is_bits(word) && !word.is_empty() => {
                return Err(format!("{} {cause}; {BITS_ADVICE}", quoted(word)));
            }
            Err(BadLiteral::Malformed) if is_doubtful_float(word) => {
                return Err(format!(
                    "{} may be rounded or hold a thousands separator; write plain digits",
                    quoted(word)
                ));
            }
            // Word processors make a dash of a minus.
            Err(BadLiteral::Malformed) if word.starts_with(['–', '−']) => {
                return self.scalar(&word.replace(['–', '−'], "-"));
            }
            // C and Java write 3u or 3L.
            Err(BadLiteral::Malformed) if word.ends_with(SUFFIXES) => word.trim_end_matches(SUFFIXES).parse(),
            // Spreadsheets and Python write 3.0 or 3e+00 for 3.
            Err(BadLiteral::Malformed) => match word.parse::<f64>() {
                Err(_) if frames::literal(word).is_ok() => {
                    return Err(format!(
                        "{} is not a whole number; hex needs 0x, or the hex option",
                        quoted(word)
                    ));
                }
                number => number.unwrap_or(f64::NAN).to_string().parse(),
            },
            literal => literal,
        };
        Ok(self.habits.note_word(word, literal.map_err(|cause| format!("{} {cause}", quoted(word)))?).into())
    }

    /// Takes the text up to the next space, separator or bracket.
    #[inline(always)]
    fn word(&mut self) -> Parsed<&'a str> {
        let ends_word = |c: char| matches!(c, ',' | ';' | '[' | ']' | '{' | '}') || is_space(c);
        // Most words are all signs and digits, which need no decoding.
        let plain = self.rest.bytes().take_while(|byte| (b'-'..=b'9').contains(byte)).count();
        let word =
            &self.rest[..self.rest[plain..].find(ends_word).map_or(self.rest.len(), |end| plain + end)];
        match self.rest {
            "" => Err("a value is missing".into()),
            rest if word.is_empty() => Err(format!("a value is missing before {}", quoted(rest))),
            rest if self.digits == Digits::Usual && is_thousand(word, &rest.as_bytes()[word.len()..]) => {
                let number = quoted(&rest[..word.len() + ",000".len()]);
                Err(format!(
                    "{number} may hold a thousands separator; remove it, or put a space after the comma"
                ))
            }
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
            self.rest = self.rest.trim_start_matches(is_space);
        }
    }
}

/// Whether `word` and what follows are like `1,000`. Unlike in `1,200`, the comma cannot well be a list's.
#[inline]
fn is_thousand(word: &str, following: &[u8]) -> bool {
    matches!(following, [b',', b'0', b'0'..=b'9', b'0'..=b'9', after @ ..] if !after.first().is_some_and(u8::is_ascii_alphanumeric))
        && word.trim_start_matches('-').len() < 3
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

fn is_bits(word: &str) -> bool {
    word.bytes().all(|digit| matches!(digit, b'0' | b'1' | b'_'))
}

/// Whether a word stands for a value that is not there: nothing, a mark such as `-` or `?`, `NaN`, `n/a`, or a
/// spreadsheet's error.
pub fn is_missing(word: &str) -> bool {
    const WORDS: [&str; 11] =
        ["nan", "na", "n/a", "n.a.", "null", "nil", "none", "inf", "missing", "unknown", "tbd"];
    let word = word.trim().trim_start_matches(['-', '+']);
    word.chars().all(|c| "-–—?*.".contains(c))
        || WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
        || word.strip_prefix('#').is_some_and(|error| error == "N/A" || error.ends_with(['!', '?']))
}

/// What `true`, `false`, `yes` or `no` means, in any letter case.
pub fn yes_or_no(word: &str) -> Option<bool> {
    let words = [("true", true), ("false", false), ("yes", true), ("no", false)];
    words.into_iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling)).map(|(_, yes)| yes)
}
