//! Learns the prior's n-gram tables from the corpus, and calibrates an answer's probability.

pub mod calibration;
mod counts;

use std::num::NonZero;

use anyhow::Result;
use exempla_core::lang::{Library, Program};
use exempla_core::prior::{Prior, Tables};
use exempla_core::resume::Work;
use exempla_infer::{OwnTables, Settings, Synthesizer};

use self::counts::Counts;
use crate::corpus::{Care, Entry, Examples};
use crate::random;

/// The tasks drawn for an entry, to see which kinds of data its program meets.
const DRAWS: usize = 3;

/// The file of the tables that the `entries` teach, but for those that are held out.
///
/// Each program counts as it was written, and also as the search writes it, if `effort` is enough to find it
/// again. So the searches' habits of spelling cost nothing.
pub fn learn(entries: &[Entry], effort: Work, seed: u64) -> Result<Vec<u8>> {
    let settings = Settings {
        timeout: None,
        budget: Some(effort),
        threads: NonZero::<usize>::MIN,
        seed,
        ..Settings::default()
    };
    let mut synthesizer = Synthesizer::new(settings)?;
    let taught = || entries.iter().filter(|entry| !entry.is_held_out);
    synthesizer.own_tables = Some(OwnTables::load(&tables(taught().map(|entry| (entry, None)), seed))?);
    let mut lessons = Vec::new();
    for entry in taught() {
        let rng = &mut random::stream(seed, ("refactor", &entry.program));
        let examples = Examples::draw(entry, Care::Careful, rng);
        let report =
            examples.as_ref().and_then(|examples| synthesizer.solve(examples.task(), &mut |_| {}).ok());
        let fits = report
            .into_iter()
            .flat_map(|report| report.answer.into_iter().chain(report.fits))
            .map(|fit| fit.program);
        let mut fits =
            fits.filter(|fit| examples.as_ref().is_some_and(|drawn| drawn.agree(&entry.program, fit, rng)));
        lessons.push((entry, fits.next()));
    }
    Ok(tables(lessons.iter().map(|(entry, found)| (*entry, found.as_ref())), seed))
}

/// The file of the tables for entries, each perhaps with the search's program for it.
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
