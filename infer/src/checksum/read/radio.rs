//! Frames that need not be whole bytes. They start at the top of their first byte, and zeros fill up the last.

use super::hex::unstamped;
use super::{BadCapture, Line, Reader, is_hex, packed};

/// The bits that end a line, after any label.
fn bits_of(text: &str) -> Option<&str> {
    let text = unstamped(text);
    let bits = text.rsplit([':', '=']).next()?.trim().trim_start_matches("0b");
    (bits.contains(['0', '1']) && bits.chars().all(|c| "01 \t_,".contains(c))).then_some(bits)
}

/// Pairs of digits are more likely hex that happens to be small.
pub(super) fn is_bits(text: &str) -> bool {
    let are_pairs = |bits: &str| bits.split([' ', '\t', ',']).all(|word| matches!(word.len(), 0 | 2));
    bits_of(text).is_some_and(|bits| bits.len() >= 8 && !are_pairs(bits))
}

pub(super) fn read_bits(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    for &line in lines {
        let digits = line.text.chars().filter(|c| matches!(c, '0' | '1')).count();
        match bits_of(line.text) {
            Some(bits) => reader.add(line, &packed(bits, 1).collect::<Vec<_>>())?,
            None if 4 * digits > 3 * line.text.len() => {
                return Err(line.error("this is not all zeros and ones"));
            }
            None => reader.add(line, &[])?,
        }
    }
    Ok(())
}

/// Each `{bits}` of a line, with the hex that follows it.
fn codes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('{').skip(1).filter_map(|part| {
        let (bits, rest) = part.split_once('}')?;
        let rest = rest.trim_start().trim_start_matches("0x");
        let end = rest.find(|c: char| !c.is_ascii_hexdigit() && c != ' ').unwrap_or(rest.len());
        Some((bits.trim().parse().ok()?, &rest[..end])).filter(|_| rest.get(..1).is_some_and(is_hex))
    })
}

pub(super) fn has_code(text: &str) -> bool {
    codes(text).next().is_some()
}

pub(super) fn read_codes(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    // rtl_433 prints much besides its codes, so other lines go unremarked.
    for (line, (bits, digits)) in
        lines.iter().flat_map(|&line| codes(line.text).map(move |code| (line, code)))
    {
        let given = 4 * digits.bytes().filter(u8::is_ascii_hexdigit).count();
        if given < bits {
            return Err(line.error(format_args!("the code should have {bits} bits, and has {given}")));
        }
        let mut frame: Vec<_> = packed(digits, 4).take(bits.div_ceil(8)).collect();
        frame.last_mut().into_iter().for_each(|last| *last &= 0xFF << (bits.wrapping_neg() % 8));
        reader.add(line, &frame)?;
    }
    Ok(())
}
