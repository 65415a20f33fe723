//! Runs of the search on a corpus and its relatives. What they finished, and how, is all that the guide learns from.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use exempla_core::lang::{Library, Style, text};
use exempla_core::resume::Work;
use exempla_core::search::{Cost, Guide, HandSet, Part, Symbol};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::finder::Searcher;
use super::oracle::{self, Oracle, Sample};
use crate::corpus::{self, Care, Entry, Examples, Exclusions};
use crate::random::{Rng, fingerprint, stream};
use crate::{prior, store};

/// The programs of one checkpoint. Each generation is bred from all that were finished before it.
const GENERATION: usize = 1000;
/// A program of the corpus itself is worth this many times the work of a relative.
pub const OWN_BUDGET: Work = 5;
/// People compose functions that cost no more than this.
const SHORT: Cost = 15;
const MOST_PARAMS: usize = 3;
/// The share of the parts that are library functions, and the draws of a part for one that has the right types.
const LIBRARY_SHARE: f64 = 0.35;
const TRIES: usize = 8;

/// Where a relative comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A program that steps found, or one that another search did.
    SteppedMutant,
    PlainMutant,
    /// A short program, applied to the result of a part.
    AfterPart,
    /// So many parts, each applied to the result of the last.
    Parts(usize),
}

/// Each with its weight. Many compositions are dropped.
const ORIGINS: [(Origin, u32); 5] = [
    (Origin::SteppedMutant, 6),
    (Origin::PlainMutant, 4),
    (Origin::AfterPart, 12),
    (Origin::Parts(2), 6),
    (Origin::Parts(3), 6),
];

/// A search that found the program that was meant, or one that behaves like it.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Run {
    /// The text of the [`Entry`].
    pub source: String,
    pub is_held_out: bool,
    /// The program of the corpus that it descends from.
    pub ancestor: u64,
    /// Whether it is only a chain of [`corpus::parts`].
    pub is_made_of_parts: bool,
    /// The search's own version of it, and its cost.
    pub refactored: String,
    pub cost: Cost,
    /// The word of the job that found it, and the work until then.
    pub job: String,
    pub work: Work,
    /// The names of the symbols that a bank paid for it.
    pub symbols: Vec<String>,
    /// The words of its steps, and the choices among them.
    pub words: Vec<String>,
    pub samples: Vec<Sample>,
}

impl Run {
    pub fn took_steps(&self) -> bool {
        self.job == "steps"
    }

    pub fn entry(&self) -> Option<Entry> {
        Some(Entry { is_held_out: self.is_held_out, ..Entry::parse(&self.source).ok()? })
    }
}

/// A program to search for.
pub struct Quest {
    pub entry: Entry,
    pub ancestor: u64,
    pub is_made_of_parts: bool,
    /// The words of the steps and the search that are expected to find it.
    pub words: Vec<String>,
}

impl Quest {
    pub fn of(entry: &Entry) -> Self {
        Self {
            entry: entry.clone(),
            ancestor: fingerprint(&entry.source),
            words: Vec::new(),
            is_made_of_parts: false,
        }
    }

    fn search(&self, searcher: &mut Searcher<'_>, budget: Work, rng: &mut Rng) -> Option<Run> {
        let (Entry { program, source, is_held_out, .. }, examples) =
            (&self.entry, Examples::draw(&self.entry, Care::Careful, rng)?);
        let (oracle, mut path) =
            (Oracle::new(program, examples.task(), &self.words), oracle::Path::default());
        let guide = (HandSet.costs(examples.task()), &oracle as _);
        let found = searcher.find((program, &examples), guide, budget, || path = oracle.path())?;
        let answer = found.answer;
        // A counted loop's counter is priced as an element.
        let symbols = if answer.symbols.has(Part::CountLoop) {
            answer.symbols.with(Part::Element)
        } else {
            answer.symbols
        };
        let mut run = Run {
            source: source.clone(),
            is_held_out: *is_held_out,
            ancestor: self.ancestor,
            is_made_of_parts: self.is_made_of_parts,
            refactored: text::styled(&answer.program, &Style::default()).to_string(),
            cost: answer.cost,
            job: found.job,
            work: found.work,
            symbols: Symbol::all()
                .filter(|&symbol| symbols.has(symbol))
                .map(|symbol| symbol.name().into())
                .collect(),
            words: Vec::new(),
            samples: Vec::new(),
        };
        if run.took_steps() {
            (run.samples, run.words) = (oracle.samples(&path), path.words.into_iter().collect());
        }
        Some(run)
    }
}

/// The searches that succeed, in the order of `quests`. They run on every core.
pub fn search(quests: &[Quest], library: Library<'_>, budget: Work, seed: u64) -> Vec<Run> {
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut searcher, places) =
            (Searcher::new(library), std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)));
        let run =
            |at: usize| Some((at, quests[at].search(&mut searcher, budget, &mut stream(seed, ("run", at)))?));
        places.take_while(|&at| at < quests.len()).filter_map(run).collect::<Vec<_>>()
    };
    let mut runs: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..thread::available_parallelism().map_or(1, NonZero::get)).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a search does not panic")).collect()
    });
    runs.sort_by_key(|run| run.0);
    runs.into_iter().map(|run| run.1).collect()
}

/// The file of the prior's tables for `entries`, as they were written and as `runs` found them.
pub fn tables(entries: &[Entry], runs: &[&Run], seed: u64) -> Vec<u8> {
    let found: HashMap<_, _> = runs
        .iter()
        .rev()
        .filter_map(|run| Some((&run.source, text::parse(&run.refactored).ok()?.0)))
        .collect();
    prior::tables(entries.iter().map(|entry| (entry, found.get(&entry.source))), seed)
}

/// Up to `count` relatives of the programs of `runs`, which no exclusion covers. Most need steps.
pub fn breed(runs: &[Run], count: usize, exclusions: &Exclusions, rng: &mut Rng) -> Vec<Quest> {
    // Each family is as likely as any other, or one that has bred a lot would breed ever more.
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for run in runs.iter().filter(|run| !run.is_made_of_parts) {
        families.entry((run.took_steps(), run.ancestor)).or_default().push(run);
    }
    let (stepped, plain): (Vec<_>, Vec<_>) =
        families.into_values().partition(|family| family[0].took_steps());
    let parts = corpus::parts();
    let part = |rng: &mut Rng| parts[usize::from(rng.random_bool(LIBRARY_SHARE))].choose(rng);
    let child = |rng: &mut Rng| {
        let origin = ORIGINS.choose_weighted(rng, |origin| origin.1).ok()?.0;
        let run =
            *(if origin == Origin::SteppedMutant { &stepped } else { &plain }).choose(rng)?.choose(rng)?;
        let mut quest = Quest {
            entry: run.entry()?,
            ancestor: run.ancestor,
            words: vec!["steps".into()],
            is_made_of_parts: false,
        };
        match origin {
            Origin::SteppedMutant | Origin::PlainMutant => {
                quest.words = run.words.iter().chain([&run.job]).cloned().collect();
                quest.entry = quest.entry.mutant(rng).unwrap_or(quest.entry);
            }
            Origin::AfterPart => {
                quest.entry =
                    (0..TRIES).filter(|_| run.cost <= SHORT).find_map(|_| quest.entry.after(part(rng)?))?
            }
            Origin::Parts(count) => {
                let first = part(rng)?.clone();
                let mut then = |inner: Entry, _| (0..TRIES).find_map(|_| part(rng)?.after(&inner));
                let entry = (1..count).try_fold(first, &mut then)?;
                let (ancestor, is_held_out) = (fingerprint(&entry.source), false);
                quest = Quest {
                    entry: Entry { is_held_out, ..entry },
                    ancestor,
                    is_made_of_parts: true,
                    ..quest
                };
            }
        }
        let program = &quest.entry.program;
        let is_fit = program.signature().params().len() <= MOST_PARAMS
            && Examples::draw(&quest.entry, Care::Careful, rng).is_some()
            && !exclusions.cover(program);
        is_fit.then_some(quest)
    };
    (0..20 * count).filter_map(|_| child(rng)).take(count).collect()
}

/// Searches for every program of a corpus, and then for so many `relatives`. It resumes from the files in `out`.
pub fn grow(
    corpus: &[Entry],
    exclusions: &Exclusions,
    [relatives, budget, seed]: [u64; 3],
    out: &Path,
) -> Result<Vec<Run>> {
    let origin = (
        fingerprint(corpus.iter().map(|entry| &entry.source).collect::<Vec<_>>()),
        fingerprint(exclusions),
        budget,
        seed,
    );
    let mut runs = Vec::new();
    let own = corpus.len().div_ceil(GENERATION);
    for generation in 0..own + (relatives as usize).div_ceil(GENERATION) {
        let mut found = store::cached(&out.join(format!("runs-{generation}")), origin, || {
            let (quests, budget) = match corpus.chunks(GENERATION).nth(generation) {
                Some(entries) => (entries.iter().map(Quest::of).collect(), OWN_BUDGET * budget),
                None => (
                    breed(
                        &runs,
                        GENERATION.min(relatives as usize),
                        exclusions,
                        &mut stream(seed, ("breed", generation)),
                    ),
                    budget,
                ),
            };
            let found = search(&quests, Library::STANDARD, budget, fingerprint((seed, generation)));
            let stepped = found.iter().filter(|run| run.took_steps()).count();
            eprintln!("found {} of {} programs, {stepped} by steps", found.len(), quests.len());
            Ok(found)
        })?;
        runs.append(&mut found);
    }
    Ok(runs)
}
