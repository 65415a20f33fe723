//! Lines of hex among other words, and sentences of text.

use super::{BadCapture, Line, Reader, is_hex, packed};
use crate::written::quoted;

/// A word that spells bytes.
#[derive(Clone, Copy)]
struct Word<'t> {
    /// Its digits, perhaps with marks between the bytes.
    digits: &'t str,
    is_joined: bool,
}

impl<'t> Word<'t> {
    fn of(word: &'t str) -> Option<Self> {
        let bare = ["0x", "0X", "x", "$", ":"].iter().find_map(|prefix| word.strip_prefix(prefix));
        let digits = bare.or_else(|| word.strip_suffix(['h', 'H'])).unwrap_or(word);
        let is_joined =
            |mark| digits.len() > 2 && digits.split(mark).all(|pair| pair.len() == 2 && is_hex(pair));
        let is_joined =
            !is_hex(digits) && (is_joined(':') || is_joined('-') || is_joined('.') && digits.len() > 5);
        (is_joined || is_hex(digits)).then_some(Self { digits, is_joined })
    }

    /// Whether it ends in half a byte. One digit alone is a byte without its leading zero.
    fn is_odd(self) -> bool {
        !self.is_joined && self.digits.len() > 1 && self.digits.len() % 2 == 1
    }

    fn add_to(self, frame: &mut Vec<u8>) {
        frame
            .extend(packed(self.digits, 4).map(|byte| if self.digits.len() == 1 { byte >> 4 } else { byte }));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| c.is_whitespace() || ",;\\\"'[]{}<>|=".contains(c)).filter(|word| !word.is_empty())
}

/// Whether a word is a date or a time that could not be bytes, or that looks like hours, minutes and seconds.
fn is_stamp(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', '[', ']', ':', ',', '+']);
    let is_clock = matches!(word.as_bytes(), [b'0'..=b'2', _, b':', b'0'..=b'5', _, b':', b'0'..=b'5', _]);
    word.starts_with(|first: char| first.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || ":.,-/+TZ".contains(c))
        && word.contains([':', '.', '-', '/'])
        && (is_clock || Word::of(word).is_none())
}

/// The line without the time stamps in front.
pub(super) fn unstamped(mut text: &str) -> &str {
    loop {
        let inner = text.trim_start_matches(['[', '(', ' ']);
        match inner.split_once(|c: char| c.is_whitespace() || c == ';' || c == ',' && !inner.contains(' ')) {
            Some((first, rest)) if is_stamp(first) => text = rest.trim_start().trim_start_matches("-> "),
            _ => return text,
        }
    }
}

/// A line's longest run of hex words, and the words before and after it.
struct Run<'t> {
    words: Vec<Word<'t>>,
    before: Vec<&'t str>,
    after: Vec<&'t str>,
}

impl<'t> Run<'t> {
    fn of(text: &'t str) -> Self {
        let uncommented = [" #", "\t#", "//"]
            .iter()
            .fold(unstamped(text), |text, mark| text.split(mark).next().unwrap_or(text));
        // A label may touch the first byte, as in `RX:01 02`.
        let unlabelled = |word: &'t str| match word.split_once(':') {
            Some((label, rest)) if !is_hex(label) && !label.is_empty() && !rest.is_empty() => [label, rest],
            _ => [word, ""],
        };
        let all: Vec<_> = words(uncommented).flat_map(unlabelled).filter(|word| !word.is_empty()).collect();
        let parsed: Vec<_> = all.iter().map(|word| Word::of(word)).collect();
        let is_plain = |word: &Option<Word<'_>>| word.is_some_and(|word| !word.is_joined);
        let (mut start, mut best) = (0, (0, 0..0));
        for run in parsed.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            let size = run.iter().flatten().map(|word| word.digits.len().max(2)).sum();
            if size > 0 && size >= best.0 {
                best = (size, start..start + run.len());
            }
            start += run.len();
        }
        let words = parsed[best.1.clone()].iter().flatten().copied().collect();
        Self { words, before: all[..best.1.start].to_vec(), after: all[best.1.end..].to_vec() }
    }

    fn digits(&self) -> usize {
        self.words.iter().map(|word| word.digits.len()).sum()
    }

    fn others(&self) -> impl Iterator<Item = &'t str> + Clone {
        self.before.iter().chain(&self.after).copied()
    }

    /// Whether it is the line's point, rather than a number in a title or a sentence.
    fn is_frame(&self) -> bool {
        let are_pairs = self.words.len() > 2 && self.words.iter().all(|word| word.digits.len() <= 2);
        let is_long = self.digits() >= 6 && (self.after.is_empty() || are_pairs || self.words[0].is_joined);
        is_long || self.digits() > self.others().map(str::len).sum()
    }
}

/// The bytes of a line's longest run of hex.
pub(super) fn bytes_in(text: &str) -> Vec<u8> {
    let (run, mut frame) = (Run::of(text), Vec::new());
    run.words.iter().filter(|_| run.is_frame()).for_each(|word| word.add_to(&mut frame));
    frame
}

/// Whether the first word of each run is a row number or a time in whole units, rather than bytes.
fn starts_with_count(runs: &[&Run<'_>]) -> bool {
    let count =
        |run: &&Run<'_>| run.words.first().filter(|_| run.words.len() > 1)?.digits.parse::<u64>().ok();
    let Some(counts) = runs.iter().map(count).collect::<Option<Vec<_>>>() else { return false };
    let stands_out = |run: &&Run<'_>| {
        let [first, second] = [0, 1].map(|at| run.words[at].digits.len());
        first != second && (first % 2 == 1 || first > 4)
    };
    let are_rows = counts.len() > 2 && counts.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let are_times = counts.is_sorted() && counts.first() != counts.last() && counts.last() > Some(&0xFF);
    (are_rows || are_times) && runs.iter().any(stands_out)
}

pub(super) fn read(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    let sample: Vec<_> = lines.iter().take(super::SAMPLED_LINES).map(|line| Run::of(line.text)).collect();
    let sample: Vec<_> = sample.iter().filter(|run| run.is_frame()).collect();
    let mostly =
        |holds: &dyn Fn(&Run<'_>) -> bool| 2 * sample.iter().filter(|run| holds(run)).count() > sample.len();
    let skipped = usize::from(starts_with_count(&sample));
    let is_bare = mostly(&|run| run.others().next().is_none());
    let ends_odd = mostly(&|run| run.words.last().is_some_and(|word| word.is_odd()));
    let mut frame = Vec::new();
    for &line in lines {
        let run = Run::of(line.text);
        frame.clear();
        // A word as long as its neighbours, among bytes, is a slip and no label.
        let spelt = run.words.len() + run.others().filter(|word| Word::of(word).is_some()).count();
        let is_slip = |word: &&str| {
            Word::of(word).is_none() && word.chars().filter(char::is_ascii_hexdigit).count() * 2 >= word.len()
        };
        let is_lone =
            spelt == 0 && run.after.len() == 1 && run.after[0].len() > 8 && reader.capture.count() > 0;
        if let Some(slip) = run
            .others()
            .find(is_slip)
            .filter(|_| is_bare && (spelt > run.others().count() - (spelt - run.words.len()) || is_lone))
        {
            return Err(line.error(format_args!("{} is not hex", quoted(slip))));
        }
        for (at, word) in run.words.iter().enumerate().skip(skipped).filter(|_| run.is_frame()) {
            if word.is_odd() && !(ends_odd && at + 1 == run.words.len()) {
                return Err(line.error(format_args!("{} is not whole bytes", quoted(word.digits))));
            }
            word.add_to(&mut frame);
        }
        reader.add(line, &frame)?;
    }
    if ends_odd {
        reader.capture.remarks.push("the frames end in half a byte, which is filled up with zeros".into());
    }
    Ok(())
}

fn ends_in_digits(text: &str) -> bool {
    matches!(text.as_bytes(), [_, .., a, b] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit())
}

pub(super) fn is_sentence(text: &str) -> bool {
    let has_star = text.rsplit_once('*').is_some_and(|(_, digits)| is_hex(digits));
    ends_in_digits(text) && (has_star || !Run::of(text).is_frame())
}

pub(super) fn read_sentences(lines: &[Line<'_>], reader: &mut Reader) -> Result<(), BadCapture> {
    lines.iter().try_for_each(|&line| {
        let text = unstamped(line.text).trim_end_matches("\\r\\n");
        reader.add(line, if ends_in_digits(text) { text.as_bytes() } else { &[] })
    })
}
