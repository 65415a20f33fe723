//! Rows of hex that start with their offset, and may end in the same bytes as text.

use super::super::{BadFrame, MAX_FRAME_LEN};
use super::{BadCapture, Line, Reader, is_hex, packed};

/// A row's offset and its digits.
pub(super) fn row(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start_matches("0x");
    let (offset, rest) = text.split_at(text.find(|c: char| !c.is_ascii_hexdigit())?);
    // After a colon, the groups are one space apart. Without one, there is a wider gap in the middle of the row.
    let digits = match rest.strip_prefix(':') {
        Some(rest) => rest.trim_start().split("  ").next()?,
        None => rest.strip_prefix("  ")?.trim_start().split('|').next()?.split("   ").next()?,
    };
    let are_bytes = digits.split_whitespace().all(|word| is_hex(word) && word.len() % 2 == 0);
    (offset.len() >= 4 && are_bytes && !digits.is_empty())
        .then_some((usize::from_str_radix(offset, 16).ok()?, digits))
}

pub(super) fn is_first_row(text: &str) -> bool {
    row(text).is_some_and(|row| row.0 == 0)
}

/// Each dump is a frame. If there is only one, each of its rows is.
pub(super) fn read(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    let has_several = lines.iter().filter(|line| is_first_row(line.text)).nth(1).is_some();
    if !has_several {
        reader.capture.remarks.push("there is one dump, so each of its rows is taken as a frame".into());
    }
    let (mut frame, mut start, mut last_row, mut repeats) = (Vec::new(), None, Vec::new(), false);
    for &line in lines {
        // `hexdump` ends in the length alone, and puts a star for rows that repeat the one above.
        let length = usize::from_str_radix(line.text, 16)
            .ok()
            .filter(|_| line.text.len() >= 7)
            .map(|length| (length, ""));
        let Some((offset, digits)) = row(line.text).or(length) else {
            repeats = line.text == "*";
            reader.skipped.extend((!repeats).then_some(line.number));
            continue;
        };
        if offset == 0 || !has_several {
            start.replace(line).map_or(Ok(()), |start| reader.add(start, &std::mem::take(&mut frame)))?;
            start.take_if(|_| digits.is_empty());
        } else if offset > MAX_FRAME_LEN {
            return Err(line.error(BadFrame::TooLong));
        } else if repeats && offset >= frame.len() && !last_row.is_empty() {
            frame.extend(last_row.iter().cycle().take(offset - frame.len()));
        } else if offset != frame.len() || start.is_none() {
            return Err(line.error(format_args!("the offset should be {:x}; is a row missing?", frame.len())));
        }
        (last_row, repeats) = (packed(digits, 4).collect(), false);
        frame.extend(&last_row);
    }
    start.map_or(Ok(()), |start| reader.add(start, &frame))
}
