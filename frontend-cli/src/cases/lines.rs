//! Cases as a person types them: `[1, 2, 3], 2 -> [3, 4, 5]`.

use super::values::yes_or_no;
use super::{Case, Place, Reader};
use crate::error::Result;

/// Whether the text is typed lines rather than a table, which has no arrow. Where outputs may be left
/// out, typed lines may have none either, and a table is known by its header.
pub fn are_typed(text: &str, needs_outputs: bool) -> bool {
    let Some((_, first)) = lines(text).next() else { return true };
    let is_table = is_prose(first) || (needs_outputs && !first.contains(['=', '>', ':']));
    !is_table || lines(text).any(|(_, line)| split(line).is_some())
}

pub fn read(reader: &mut Reader<'_>) -> Result {
    // Above the cases there may be titles, and a line that names the parameters.
    let mut in_preamble = true;
    for (offset, line) in lines(&reader.input.text) {
        let place = Place::at(offset);
        let (inputs, output) = split(line).map_or((line, None), |(inputs, output)| (inputs, Some(output)));
        let inputs = arguments(inputs);
        match output {
            None if in_preamble && is_prose(inputs) && !inputs.contains(['=', '[']) => continue,
            Some(output) if in_preamble && are_names(inputs, output) => {
                reader.params = names(inputs);
                continue;
            }
            _ => in_preamble = false,
        }
        let error = |cause: String| place.error(reader.input, cause);
        if output.is_none() && reader.fixed.is_none() {
            return Err(error(
                "expected `->` between the inputs and the output, as in [1, 2, 3] -> 6".into(),
            ));
        }
        let inputs = reader.values.inputs(inputs).map_err(error)?;
        let output = output.map(|output| reader.values.output(output)).transpose().map_err(error)?;
        (reader.visit)(Case { place, inputs, output })?;
    }
    Ok(())
}

/// The lines that hold more than a comment, without it, and their offsets.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split('\n').filter_map(move |line| {
        let start = end;
        end += line.len() + 1;
        let line = without_comment(line).trim();
        (!line.is_empty()).then_some((start, line))
    })
}

/// Searches for single characters, which is fast on long lines.
fn without_comment(line: &str) -> &str {
    let line = line.split('#').next().unwrap_or(line);
    let slashes = line.match_indices('/').find(|&(at, _)| line[at..].starts_with("//"));
    slashes.map_or(line, |(at, _)| &line[..at])
}

/// The two sides of an arrow, as it is typed or as word processors change it.
fn split(line: &str) -> Option<(&str, &str)> {
    const SHAFTS: [char; 4] = ['-', '=', '−', '–'];
    let typed = line.split_once('>').filter(|(left, _)| left.ends_with(SHAFTS));
    let typed = typed.map(|(left, right)| (left.trim_end_matches(SHAFTS), right));
    typed.or_else(|| line.split_once('→')).or_else(|| line.split_once('⇒'))
}

/// The inside of `(1, 2)` or `f(1, 2)`, or else the text itself.
fn arguments(text: &str) -> &str {
    let text = text.trim();
    let after_name = match text.starts_with(char::is_alphabetic) {
        true => text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'),
        false => text,
    };
    after_name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text)
}

/// Whether the text starts with a word that is no value.
fn is_prose(text: &str) -> bool {
    let text = text.trim_start_matches(['"', ',', ';', ' ']);
    let word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    !word.is_empty() && yes_or_no(word).is_none()
}

/// `A1 B2 -> FF` is more likely hex without `0x`, which must be refused rather than lost.
fn are_names(inputs: &str, output: &str) -> bool {
    let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_prose(inputs) && is_prose(output) && !is_byte(output.trim())
}

fn names(text: &str) -> Vec<String> {
    let separators: &[char] = if text.contains([',', ';']) { &[',', ';'] } else { &[' ', '\t'] };
    text.split(separators).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
