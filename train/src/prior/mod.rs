//! Learns the prior's n-gram tables from the corpus, and calibrates an answer's probability.

mod calibration;
mod counts;

pub use calibration::Calibrate;
use exempla_core::lang::{Library, Program};
use exempla_core::prior::{Prior, Tables};

use self::counts::Counts;
use crate::corpus::{Care, Entry, Examples};
use crate::random;

/// The tasks drawn for an entry, to see which kinds of data its program meets.
const DRAWS: usize = 3;

/// The file of the tables for entries, each perhaps with the search's program for it. Both count, so the searches'
/// habits of spelling cost nothing.
pub fn tables<'a>(lessons: impl Iterator<Item = (&'a Entry, Option<&'a Program>)>, seed: u64) -> Vec<u8> {
    let mut counts = Counts::default();
    for (entry, found) in lessons {
        let rng = &mut random::stream(seed, ("count", &entry.program));
        let drawn: Vec<_> = (0..DRAWS).filter_map(|_| Examples::draw(entry, Care::Careful, rng)).collect();
        let programs: Vec<_> = [&entry.program].into_iter().chain(found).collect();
        let weight = 1.0 / (drawn.len() * programs.len()) as f32;
        for examples in &drawn {
            let prior = Prior::new(Tables::UNTRAINED, examples.task(), Library::STANDARD, &[]);
            programs
                .iter()
                .for_each(|program| prior.describe(program, &mut |choice| counts.add(choice, weight)));
        }
    }
    counts.into_file()
}
