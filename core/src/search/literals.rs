//! The characters and strings that a task's text suggests as constants.

use core::cmp::Reverse;

use super::sort_few;
use crate::lang::Characters;
use crate::task::{Example, Task};

/// Only so many examples are looked at, and so many bytes of each text.
const SAMPLE: usize = 24;
const BYTES: usize = 96;
const MOST_CHARACTERS: usize = 6;
/// Text of so few different characters is a code, in which each has a meaning.
const SMALL_ALPHABET: usize = 4;
/// Strings are taken from so many examples. One that most examples have is in one of them.
const SOURCES: usize = 4;
const LONGEST_STRING: usize = 32;
/// The most strings of each kind: whole outputs, parts of outputs, and parts of inputs.
const STRINGS_OF_A_KIND: usize = 3;

pub(super) type Strings<'a> = heapless::Vec<&'a [i32], { 3 * STRINGS_OF_A_KIND }>;

fn sample(task: Task<'_>) -> impl ExactSizeIterator<Item = Example<'_>> + Clone {
    task.examples().take(SAMPLE)
}

/// The start of each of an example's inputs that is text.
fn inputs<'a>(task: Task<'_>, example: Example<'a>) -> impl Iterator<Item = &'a [i32]> + Clone + use<'a> {
    let text = task.text();
    (0..task.signature().params().len())
        .filter(move |at| text >> at & 1 == 1)
        .map(move |at| start(example.inputs[at]))
}

/// The start of the output, if that is text.
fn output<'a>(task: Task<'_>, example: Example<'a>) -> &'a [i32] {
    if task.gives_text() { start(example.output) } else { &[] }
}

fn start(text: &[i32]) -> &[i32] {
    &text[..text.len().min(BYTES)]
}

/// In how many examples a character is in the inputs, in the output, and only in the output.
#[derive(Clone, Copy, Default)]
struct Tally {
    read: usize,
    written: usize,
    added: usize,
}

/// Separators and other marks that many examples have, and letters and digits that the function keeps adding
/// or always drops.
pub(super) fn characters(task: Task<'_>) -> Characters {
    let mut tallies = [Tally::default(); 128];
    for example in sample(task) {
        let [mut read, mut written] = [Characters::default(); 2];
        inputs(task, example).flatten().for_each(|&byte| read.insert(byte));
        output(task, example).iter().for_each(|&byte| written.insert(byte));
        read.iter().for_each(|byte| tallies[byte as usize].read += 1);
        for byte in written.iter() {
            tallies[byte as usize].written += 1;
            tallies[byte as usize].added += usize::from(!read.has(byte));
        }
    }
    let count = sample(task).len();
    let is_code = tallies.iter().filter(|tally| tally.read > 0).count() <= SMALL_ALPHABET;
    let evidence = |byte: u8| match tallies[usize::from(byte)] {
        Tally { read, added, .. } if !byte.is_ascii_alphanumeric() || is_code => 2 * (read + added),
        Tally { read, written: 0, .. } if task.gives_text() && 2 * read >= count => read,
        Tally { added, .. } if 2 * added >= count || byte == b'0' => added,
        _ => 0,
    };
    let mut bytes: [u8; 128] = core::array::from_fn(|byte| byte as u8);
    sort_few(&mut bytes, |&byte| Reverse(evidence(byte)));
    let mut likeliest = Characters::default();
    for &byte in bytes[..MOST_CHARACTERS].iter().filter(|&&byte| 3 * evidence(byte) >= count) {
        likeliest.insert(byte.into());
    }
    likeliest
}

/// Outputs that several examples give, and strings that many outputs or many inputs hold.
pub(super) fn strings(task: Task<'_>) -> Strings<'_> {
    let mut strings = Strings::new();
    let is_common = |wanted: &&[i32]| sample(task).filter(|other| other.output == *wanted).count() > 1;
    for wanted in sample(task).map(|example| example.output).filter(|_| task.gives_text()).filter(is_common) {
        if strings.len() < STRINGS_OF_A_KIND && wanted.len() <= LONGEST_STRING && !strings.contains(&wanted) {
            strings.extend([wanted]);
        }
    }
    let written = shared(task, |example| [output(task, example)].into_iter());
    let read = shared(task, |example| inputs(task, example));
    strings.extend(written.into_iter().chain(read));
    strings
}

/// The strings of two bytes or more that cover most of these texts, if a third of the examples have them.
fn shared<'a, I: Iterator<Item = &'a [i32]>>(
    task: Task<'a>,
    texts: impl Fn(Example<'a>) -> I,
) -> heapless::Vec<&'a [i32], STRINGS_OF_A_KIND> {
    let holds = |text: &[i32], part: &[i32]| text.windows(part.len()).any(|window| window == part);
    let holders = |part| sample(task).filter(|&example| texts(example).any(|text| holds(text, part))).count();
    let fewest = sample(task).len().div_ceil(3).max(2);
    let mut best = heapless::Vec::<(&[i32], usize), { STRINGS_OF_A_KIND + 1 }>::new();
    for text in sample(task).take(SOURCES).flat_map(&texts) {
        for rest in (0..text.len()).map(|at| &text[at..]) {
            let parts = (2..=rest.len().min(LONGEST_STRING)).map(|len| (&rest[..len], holders(&rest[..len])));
            for (part, count) in parts.take_while(|part| part.1 >= fewest) {
                // A part of a string that is no commoner than the whole says nothing more.
                if best.iter().all(|known| known.1 < count || !holds(known.0, part)) {
                    best.retain(|known| known.1 > count || !holds(part, known.0));
                    best.extend([(part, count)]);
                    sort_few(&mut best, |&(part, count)| Reverse(part.len() * count * count));
                    best.truncate(STRINGS_OF_A_KIND);
                }
            }
        }
    }
    best.into_iter().map(|known| known.0).collect()
}
