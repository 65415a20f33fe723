//! Text in quotes. Its escapes are JSON's.

use std::borrow::Cow;

use super::quoted;
use super::scanner::Parsed;
use crate::{MAX_ARRAY_LEN, Value};

/// As they are typed, and as word processors change them.
pub const OPENING: [char; 4] = ['"', '\'', '“', '‘'];
const CLOSING: [char; 4] = ['"', '\'', '”', '’'];

/// The string that `text` starts with, in its quotes.
pub fn leading(text: &str) -> Option<&str> {
    let mut letters = text.char_indices();
    let (_, opening) = letters.next()?;
    let closing = CLOSING[OPENING.iter().position(|&quote| quote == opening)?];
    while let Some((at, letter)) = letters.next() {
        if letter == closing {
            return Some(&text[..at + letter.len_utf8()]);
        } else if letter == '\\' {
            letters.next();
        }
    }
    None
}

/// What is between the quotes, if all of `text` is one string.
pub fn inside(text: &str) -> Option<&str> {
    let mut letters = leading(text).filter(|string| string.len() == text.len())?.chars();
    letters.next().and(letters.next_back()).map(|_| letters.as_str())
}

/// Each string in a line, with where it starts. A quote that follows a letter or a digit opens none.
pub fn all(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let at = from + line[from..].find(OPENING)?;
            if line[..at].ends_with(char::is_alphanumeric) {
                from = line.ceil_char_boundary(at + 1);
                continue;
            }
            let string = leading(&line[at..])?;
            from = at + string.len();
            return Some((at, string));
        }
    })
}

/// The line with quotes in place of all the bytes of its strings, so that nothing is found inside those.
pub fn masked(line: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(line);
    // Every opening quote but these two starts with the third byte. Such searches are fast on long lines.
    if [b'"', b'\'', 0xE2].iter().any(|byte| line.as_bytes().contains(byte)) {
        for (at, string) in all(line) {
            masked.to_mut().replace_range(at..at + string.len(), &"\"".repeat(string.len()));
        }
    }
    masked
}

/// The text that a string spells.
pub fn parse(string: &str) -> Parsed<Value<'static>> {
    let inside = inside(string).ok_or_else(|| match string.starts_with(OPENING) {
        true => format!("{} is not one text in quotes; write a quote inside one as \\\"", quoted(string)),
        false => format!("{} is not text; put text in quotes", quoted(string)),
    })?;
    let (mut json, mut letters) = (String::from('"'), inside.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' => json += "\\\"",
            '\t' => json += "\\t",
            '\\' => match letters.next() {
                Some('\'') => json.push('\''),
                escaped => json.extend([letter].into_iter().chain(escaped)),
            },
            _ => json.push(letter),
        }
    }
    let advice = r#"escapes are \" \\ \n \r \t and \u0000"#;
    let text: String = serde_json::from_str(&(json + "\""))
        .map_err(|_| format!("{} has a control character or a bad escape; {advice}", quoted(string)))?;
    verbatim(&text)
}

pub fn verbatim(text: &str) -> Parsed<Value<'static>> {
    if text.len() > MAX_ARRAY_LEN {
        return Err(format!("a text is longer than the limit of {MAX_ARRAY_LEN} bytes"));
    }
    Ok(text.into())
}
