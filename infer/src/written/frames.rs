//! Hex as analysers and debuggers print it: `A1 93 66`, `a1:93:66`, `A19366` or `\xA1\x93\x66`.

use exempla_core::lang::text::{BadLiteral, Literal};
use exempla_core::lang::{Notation, Radix};

use super::quoted;
use super::scanner::{Habits, Parsed, too_long};
use crate::MAX_ARRAY_LEN;

/// The most digits of a number. A longer word can only be bytes.
const LONGEST_NUMBER: usize = 8;

/// A word's digits, without `0x`, `$` or `h`.
fn digits(word: &str) -> Option<&str> {
    let bare = ["0x", "0X", "x", "$"].iter().find_map(|prefix| word.strip_prefix(prefix));
    let bare = bare.or_else(|| word.strip_suffix(['h', 'H'])).unwrap_or(word);
    (!bare.is_empty() && bare.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(bare)
}

/// A number with an optional sign.
pub fn literal(word: &str) -> Result<Literal, BadLiteral> {
    let (sign, magnitude) = word.strip_prefix(['-', '−', '–']).map_or(("", word), |rest| ("-", rest));
    format!("{sign}0x{}", digits(&magnitude.replace('_', "")).ok_or(BadLiteral::Malformed)?).parse()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let spaced = text.split(|c: char| c.is_whitespace() || ",;:\\".contains(c));
    let dashed = spaced.flat_map(|word| word.split(move |c| c == '-' && !word.starts_with('-')));
    dashed.filter(|word| !word.is_empty())
}

/// Whether most of the words are hex. A lone `a` or `x1` is more likely a name.
pub fn is_hex(text: &str) -> bool {
    let is_name = |word: &str| {
        word.starts_with('x') && !text.contains('\\') || matches!(word.as_bytes(), [b'a'..=b'f'])
    };
    let words = words(text).map(|word| word.trim_matches(['[', ']', '{', '}', '"']));
    let votes = words
        .map(|word| if !is_name(word) && (digits(word).is_some() || literal(word).is_ok()) { 1 } else { -1 });
    !text.trim().is_empty() && votes.sum::<i64>() >= 0
}

/// Whether the text is more than one number.
pub fn is_list(text: &str) -> bool {
    let is_long = |word| digits(word).is_some_and(|digits| digits.len() > LONGEST_NUMBER);
    text.trim_start().starts_with(['[', '{', '\\'])
        || words(text).nth(1).is_some()
        || words(text).any(is_long)
}

/// The parts between the commas and semicolons that are outside brackets.
pub fn groups(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut is_inside = false;
    text.trim_end().split_terminator(move |c| {
        is_inside = matches!(c, '[' | '{') || (is_inside && !matches!(c, ']' | '}'));
        !is_inside && matches!(c, ',' | ';')
    })
}

/// A list without brackets: its bytes or, if it `is_wide`, its words.
pub fn elements(text: &str, is_wide: bool) -> Parsed<(Vec<i32>, Habits)> {
    if let Some((label, _)) =
        text.split_once(": ").filter(|(label, _)| label.len() > 2 && !label.contains(':'))
    {
        return Err(format!("{} may be an address or a label; remove it, or its colon", quoted(label)));
    }
    let (mut elements, mut habits) = (Vec::new(), Habits::default());
    habits.note(Literal { value: 0, notation: Notation { radix: Radix::Hex, unsigned: false } });
    for word in words(text) {
        match digits(word).filter(|_| !is_wide) {
            None => elements.push(habits.note(literal(word).map_err(|cause| refusal(word, cause))?)),
            Some(digits) if digits.len() > 1 && digits.len() % 2 == 1 => {
                return Err(format!(
                    "{} is not whole bytes; put wider numbers in brackets: [1FF 2]",
                    quoted(word)
                ));
            }
            Some(digits) => {
                let nibble = |&digit: &u8| char::from(digit).to_digit(16).unwrap_or(0) as i32;
                let byte = |pair: &[u8]| pair.iter().fold(0, |high, digit| 16 * high + nibble(digit));
                elements.extend(digits.as_bytes().chunks(2).take(MAX_ARRAY_LEN + 1).map(byte));
            }
        }
        if elements.len() > MAX_ARRAY_LEN {
            return Err(too_long());
        }
    }
    Ok((elements, habits))
}

pub fn refusal(word: &str, cause: BadLiteral) -> String {
    match cause {
        BadLiteral::Malformed => format!("{} is not hex", quoted(word)),
        cause => format!("{} {cause}", quoted(word)),
    }
}
