//! Logs whose lines have several columns: `candump`'s, and CSV.

use super::hex::bytes_in;
use super::{BadCapture, Line, Reader, is_hex, packed};

/// The titles of columns that hold frames, where several could.
const DATA_TITLES: [&str; 5] = ["data", "payload", "frame", "bytes", "hex"];

/// The identifier and the data of `can0 123#1122` or `can0 123 [2] 11 22`.
pub(super) fn can_frame(text: &str) -> Option<(u32, Vec<u8>)> {
    let words: Vec<_> = text.split_whitespace().collect();
    let identifier = |word: &str| {
        u32::from_str_radix(word, 16).ok().filter(|_| is_hex(word) && matches!(word.len(), 3 | 8))
    };
    if let Some((id, data)) = words.iter().find_map(|word| word.split_once('#')) {
        // CAN FD has a second mark and a digit of flags, and a remote request has no data.
        let data =
            data.strip_prefix('#').map_or(Some(data), |flagged| flagged.get(1..))?.split('_').next()?;
        let data = if data.starts_with(['R', 'r']) { "" } else { data };
        let is_whole = data.split('.').all(|part| part.is_empty() || is_hex(part) && part.len() % 2 == 0);
        return Some((identifier(id)?, packed(data, 4).collect())).filter(|_| is_whole);
    }
    let count = |word: &str| word.strip_prefix('[')?.strip_suffix(']')?.parse::<usize>().ok();
    let (at, count) = words.iter().enumerate().skip(1).find_map(|(at, word)| Some((at, count(word)?)))?;
    let (id, data) = (identifier(words[at - 1])?, &words[at + 1..]);
    if data.first() == Some(&"remote") {
        return Some((id, Vec::new()));
    }
    let bytes = data.get(..count)?.iter().map(|word| u8::from_str_radix(word, 16).ok());
    Some((id, bytes.collect::<Option<_>>()?))
}

/// With several identifiers, each frame starts with its own, which some checks cover.
pub(super) fn read_candump(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    let frames: Vec<_> =
        lines.iter().map(|line| can_frame(line.text).filter(|frame| !frame.1.is_empty())).collect();
    let mut ids: Vec<_> = frames.iter().flatten().map(|frame| frame.0).collect();
    ids.sort_unstable();
    ids.dedup();
    let id_bytes = match ids[..] {
        [] | [_] => 0,
        [.., ..0x800] => 2,
        _ => 4,
    };
    if id_bytes > 0 {
        let count = ids.len();
        let remark =
            format!("there are {count} identifiers, so each frame starts with its own in {id_bytes} bytes");
        reader.capture.remarks.push(remark + "; if their checks differ, keep the lines of one");
    }
    lines.iter().zip(frames).try_for_each(|(&line, frame)| {
        reader.add(
            line,
            &frame.map(|(id, data)| [&id.to_be_bytes()[4 - id_bytes..], &data].concat()).unwrap_or_default(),
        )
    })
}

/// The mark between the cells of a line of titles.
fn separator(titles: &str) -> Option<u8> {
    [b',', b';', b'\t'].into_iter().find(|mark| titles.as_bytes().contains(mark))
}

/// Each line's cells.
fn records<'l>(lines: &'l [Line<'_>], separator: u8) -> impl Iterator<Item = csv::StringRecord> + 'l {
    let text: String = lines.iter().flat_map(|line| [line.text, "\n"]).collect();
    let mut builder = csv::ReaderBuilder::new();
    let builder = builder.has_headers(false).flexible(true).delimiter(separator).trim(csv::Trim::All);
    builder.from_reader(std::io::Cursor::new(text)).into_records().map_while(Result::ok)
}

/// Whether the first line has titles, and the next has as many cells.
pub(super) fn is_csv(lines: &[Line<'_>]) -> bool {
    let Some(mark) = lines.first().and_then(|titles| separator(titles.text)) else { return false };
    let mut rows = records(&lines[..lines.len().min(2)], mark);
    let is_title =
        |cell: &str| cell.starts_with(|first: char| first.is_alphabetic() || first == '_') && !is_hex(cell);
    rows.next().zip(rows.next()).is_some_and(|(titles, row)| {
        titles.iter().all(is_title) && titles.len() == row.len() && !row.iter().all(is_title)
    })
}

pub(super) fn read_csv(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    let Some(&first) = lines.first() else { return Ok(()) };
    let mut rows = records(lines, separator(first.text).unwrap_or(b','));
    let (titles, rows) = (rows.next().unwrap_or_default(), rows.collect::<Vec<_>>());
    // Addresses are hex too, and so are the digits of a count.
    let merit = |&(column, title): &(usize, &str)| {
        let cells = rows.iter().take(super::SAMPLED_LINES).filter_map(|row| row.get(column));
        let frames: std::collections::HashSet<_> =
            cells.clone().map(bytes_in).filter(|frame| frame.len() > 1).collect();
        let is_decimal = cells.clone().all(|cell| cell.parse::<f64>().is_ok());
        let title = title.to_lowercase();
        let is_named = DATA_TITLES.iter().any(|word| title.contains(word)) && !is_decimal;
        let is_address = ["source", "destination", "src", "dst"].iter().any(|word| title.contains(word));
        (!frames.is_empty() && !is_decimal && !is_address)
            .then(|| (is_named, frames.iter().map(Vec::len).sum::<usize>()))
    };
    let best = titles
        .iter()
        .enumerate()
        .filter_map(|column| Some((merit(&column)?, column)))
        .max_by_key(|best| best.0);
    let Some((_, (column, title))) = best else {
        return Err(first.error(
            "no column holds frames in hex; in Wireshark, add the data field as a column before exporting",
        ));
    };
    reader.capture.remarks.push(format!("the frames are the column {}", crate::written::quoted(title)));
    rows.iter().try_for_each(|row| {
        let line =
            row.position().and_then(|position| lines.get(position.line() as usize - 1)).unwrap_or(&first);
        reader.add(*line, &bytes_in(row.get(column).unwrap_or_default()))
    })
}
