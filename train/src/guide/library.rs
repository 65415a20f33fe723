//! Mines a library: functions whose results other programs work out on the way to their own.
//!
//! Fragments are matched by behaviour, so their spelling does not matter. Each is a function that someone wrote,
//! so it comes with a name and a description.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, anyhow};
use exempla_core::lang::{Kind, Library, LibraryBuf, Program, Returns, text};
use exempla_core::resume::Work;
use exempla_core::search::Cost;
use exempla_core::task::{Example, Task};

use super::oracle::{hash, values};
use super::runs::{self, Quest, Run};
use crate::corpus::{Care, Entry, Examples, INPUTS, run};
use crate::random::stream;

/// What a call costs, and what a function is taken to cost that the search did not find.
const CALL: Cost = 7;
const UNFOUND: Cost = 30;
/// A function that costs less than this saves too little.
const LEAST_COST: Cost = 12;
const MOST_PARAMS: usize = 2;
/// The most functions that are tried out.
const MOST_TRIED: usize = 48;

struct Fragment {
    entry: Entry,
    /// The index of the program that it stands in.
    owner: usize,
    saving: Cost,
    /// The other programs that work it out, each with the hash of that value.
    uses: HashSet<(usize, u64)>,
}

/// Each function of a text that stands on its own, with the comments above it.
fn functions(source: &str) -> Vec<Entry> {
    let lines = source.lines().filter(|line| {
        !line.starts_with(INPUTS) && !line.starts_with("exempla program") && *line != "end program"
    });
    let lines: Vec<_> = lines.collect();
    let is_head = |line: &str| line.starts_with(['#', '/']) || line.starts_with("fn ");
    let blocks = lines.chunk_by(|above, line| !is_head(line) || is_head(above));
    blocks.filter_map(|block| Entry::parse(&block.join("\n")).ok()).collect()
}

/// The hash of a function's results on the first inputs of their kinds, or on each element of the first array.
fn applied(function: &Program, task: Task<'_>, maps: bool) -> Option<u64> {
    let result = |example: Example<'_>| {
        let mut inputs = [Kind::Array, Kind::Number].map(|kind| task.signature().positions(kind));
        let mut next = |kind| {
            Some(example.inputs[usize::from(inputs[usize::from(kind == Kind::Number)].next()?)].to_vec())
        };
        let sound =
            |inputs: &[Vec<i32>]| run(function, inputs).filter(|outcome| !outcome.1).map(|outcome| outcome.0);
        if maps {
            return next(Kind::Array)?.into_iter().map(|element| Some(sound(&[vec![element]])?[0])).collect();
        }
        sound(&function.signature().params().iter().map(|&kind| next(kind)).collect::<Option<Vec<_>>>()?)
    };
    let results: Vec<Vec<_>> = task.examples().map(result).collect::<Option<_>>()?;
    // Few different results would match by chance.
    let is_varied = 2 * results.iter().collect::<HashSet<_>>().len() > results.len();
    is_varied.then(|| hash(results.iter().map(Vec::as_slice)))
}

/// The fragments that save the most, where each value of a program counts once.
fn fragments(entries: &[Entry], runs: &[Run], seed: u64) -> Vec<Fragment> {
    let costs: HashMap<_, _> = runs.iter().rev().map(|run| (&run.source, run.cost)).collect();
    let mut fragments = Vec::new();
    for (owner, whole) in
        entries.iter().enumerate().filter(|entry| !entry.1.domain.as_ref().is_some_and(|it| it.has_text()))
    {
        for entry in functions(&whole.source) {
            let cost =
                costs.get(&whole.source).filter(|_| entry.name == whole.name).copied().unwrap_or(UNFOUND);
            let is_new = Library::STANDARD.find(&entry.name).is_none() && entry.program.types().is_none();
            if is_new && cost >= LEAST_COST && entry.program.signature().params().len() <= MOST_PARAMS {
                fragments.push(Fragment { entry, owner, saving: cost - CALL, uses: HashSet::new() });
            }
        }
    }
    let standard: Vec<_> =
        Library::STANDARD.functions().filter_map(|function| Program::of(function).ok()).collect();
    for (at, entry) in entries.iter().enumerate() {
        let Some(examples) = Examples::draw(entry, Care::Careful, &mut stream(seed, ("mine", at))) else {
            continue;
        };
        let (task, mut known) = (examples.task(), values(&entry.program, examples.task()));
        let hashes = |function: &Program| {
            let signature = function.signature();
            let can_map = signature.params() == [Kind::Number] && signature.returns != Returns::Array;
            [applied(function, task, false), can_map.then(|| applied(function, task, true)).flatten()]
                .into_iter()
                .flatten()
        };
        let inputs = (0..task.signature().params().len())
            .map(|at| hash(task.examples().map(|example| example.inputs[at])));
        standard.iter().flat_map(hashes).chain(inputs).for_each(|hash| _ = known.remove(&hash));
        for fragment in
            fragments.iter_mut().filter(|fragment| fragment.owner != at || fragment.entry.name != entry.name)
        {
            fragment.uses.extend(
                hashes(&fragment.entry.program).filter(|hash| known.contains(hash)).map(|hash| (at, hash)),
            );
        }
    }
    let mut chosen = Vec::new();
    while let Some(best) =
        (0..fragments.len()).rev().max_by_key(|&at| fragments[at].uses.len() * fragments[at].saving as usize)
        && chosen.len() < MOST_TRIED
        && !fragments[best].uses.is_empty()
    {
        let best = fragments.remove(best);
        fragments.retain(|other| other.entry.name != best.entry.name);
        fragments.iter_mut().for_each(|other| other.uses.retain(|value| !best.uses.contains(value)));
        chosen.push(best);
    }
    chosen
}

fn text_of<'a>(fragments: impl Iterator<Item = &'a Fragment>) -> String {
    let priced = |line: &str| {
        if line.starts_with("fn ") { format!("{line} cost {CALL}\n") } else { format!("{line}\n") }
    };
    fragments
        .map(|fragment| fragment.entry.source.lines().map(priced).collect::<String>())
        .collect::<Vec<_>>()
        .join("\n")
}

/// How many functions a library's text has.
pub fn count(text: &str) -> usize {
    text.lines().filter(|line| line.starts_with("fn ")).count()
}

/// The text of the fragments of `entries` with which the search finds one of them that `runs` lack, and how many it
/// finds.
pub fn mine(entries: &[Entry], runs: &[Run], budget: Work, seed: u64) -> Result<(String, usize)> {
    let fragments = fragments(entries, runs, seed);
    if fragments.is_empty() {
        return Ok(Default::default());
    }
    let mut library = Box::new(LibraryBuf::extending(Library::STANDARD));
    text::parse_library(&text_of(fragments.iter()), &mut library)
        .map_err(|error| anyhow!("a mined function: {error}"))?;
    let found: HashSet<_> = runs.iter().map(|run| &run.source).collect();
    // A program would find itself.
    let is_other = |at: &usize| fragments.iter().all(|fragment| fragment.entry.name != entries[*at].name);
    let users: BTreeSet<_> =
        fragments.iter().flat_map(|fragment| &fragment.uses).map(|value| value.0).filter(is_other).collect();
    let quests: Vec<_> = users
        .into_iter()
        .map(|at| &entries[at])
        .filter(|entry| !found.contains(&entry.source))
        .map(Quest::of)
        .collect();
    let won = runs::search(&quests, library.library(), budget, seed);
    let calls = |run: &Run, fragment: &Fragment| run.words.contains(&format!("any:{}", fragment.entry.name));
    let winners = fragments.iter().filter(|fragment| won.iter().any(|run| calls(run, fragment)));
    Ok((
        text_of(winners),
        won.iter().filter(|run| fragments.iter().any(|fragment| calls(run, fragment))).count(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_that_another_program_spells_out_is_kept_if_it_wins() {
        let scramble = "for i in 0..len(xs)\n    mixed = (mixed * 37 + xs[i] * xs[i] + i) % 1009\n    last = max(last / 2, mixed)\nend";
        let entries = [
            format!(
                "# Mixes bytes.\n# inputs: [0..99] 3..6\nfn scrambled(xs: [int]) -> int\n{scramble}\nreturn last"
            ),
            format!(
                "# inputs: [0..99] 3..6\nfn tagged(xs: [int]) -> int\n{scramble}\nreturn 4 * last + len(xs)"
            ),
            "# inputs: 0..99\nfn unused(n: int) -> int\nreturn n * n % 7".into(),
        ];
        let (text, won) =
            mine(&entries.map(|source| Entry::parse(&source).unwrap()), &[], 100_000_000, 1).unwrap();
        assert!(text.starts_with("# Mixes bytes.\nfn scrambled(xs: [int]) -> int cost 7\n"), "{text}");
        assert_eq!((count(&text), won), (1, 1));
    }
}
