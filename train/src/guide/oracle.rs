//! A ranker that knows the program that is looked for, and records the choices that it is shown.
//!
//! It favours the values that the program's variables take. So the search finishes tasks that it would
//! otherwise take long over, and the way that it finishes them is what the guide learns.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use exempla_core::lang::{Interpreter, Program};
use exempla_core::search::{CHOICE_WORDS, Choice, Ranker, Rate, Taken, Word};
use exempla_core::task::Task;
use serde::{Deserialize, Serialize};

/// One in so many of the choices that are not taken is kept.
pub const THINNING: u64 = 16;
/// The steps of a run that are watched, and the variables.
const FUEL: u64 = 3000;
const VARIABLES: usize = 24;

/// A choice of a search that succeeded. All that it needs is part of the answer.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Sample {
    /// See [`Choice::facts`].
    pub facts: Vec<i8>,
    /// See [`Choice::words`].
    pub words: [u32; CHOICE_WORDS],
    /// Whether it is part of the answer too.
    pub is_taken: bool,
}

/// The steps of one program.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The text of their words.
    pub words: BTreeSet<String>,
    choices: HashSet<u64>,
}

#[derive(Debug, Default)]
struct Record {
    shown: Vec<(u64, [u64; 3], Sample)>,
    last: Path,
}

#[derive(Debug)]
pub struct Oracle {
    /// The hashes of the program's values.
    known: HashSet<u64>,
    /// The words that come early.
    expected: HashSet<Word>,
    record: Mutex<Record>,
}

fn then(hash: u64, cell: i32) -> u64 {
    (hash ^ u64::from(cell as u32)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
}

/// The hash of a value with these cells in each example.
pub fn hash<'a>(rows: impl Iterator<Item = &'a [i32]>) -> u64 {
    rows.map(|row| row.iter().copied().fold(0, then)).fold(0, u64::wrapping_add)
}

/// What each variable holds at each line, and whether the next line follows it: each time, and the last time.
/// Each is given by its [`hash`].
pub fn values(program: &Program, task: Task<'_>) -> HashSet<u64> {
    let mut sums = HashMap::<_, [[u64; 2]; VARIABLES + 2]>::new();
    let mut space = [0; 2048];
    let mut interpreter = Interpreter::new(&mut space);
    interpreter.fuel = FUEL;
    for example in task.examples() {
        let (mut hashes, mut before) = (HashMap::<Vec<usize>, [[u64; 2]; VARIABLES + 2]>::new(), Vec::new());
        let note = |hashes: &mut [u64; 2], cell| *hashes = [then(hashes[0], cell), then(0, cell)];
        _ = interpreter.trace(program, &example.inputs, |places, variables| {
            if let Some([.., yes, no]) = hashes.get_mut(&before) {
                let follows = places.last() == before.last().map(|line| line + 1).as_ref();
                note(yes, follows.into());
                note(no, (!follows).into());
            }
            places.clone_into(&mut before);
            let own = hashes.entry(before.clone()).or_default().iter_mut().take(VARIABLES);
            own.zip(variables).for_each(|(hashes, &cell)| note(hashes, cell));
        });
        for (places, hashes) in hashes {
            let sums = sums.entry(places).or_default().as_flattened_mut().iter_mut();
            sums.zip(hashes.as_flattened()).for_each(|(sum, hash)| *sum = sum.wrapping_add(*hash));
        }
    }
    sums.into_values().flatten().flatten().collect()
}

impl Oracle {
    pub fn new(program: &Program, task: Task<'_>, words: &[String]) -> Self {
        let called =
            program.helpers().functions().map(|function| Word::of(format_args!("any:{}", function.name())));
        let expected = words.iter().map(Word::of).chain(called).collect();
        Self { known: values(program, task), expected, record: Mutex::default() }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().expect("nothing panics while it is held")
    }

    /// That of the last program that the steps proposed.
    pub fn path(&self) -> Path {
        self.record().last.clone()
    }

    /// The choices on `path`, and some of those that compete with them.
    pub fn samples(&self, path: &Path) -> Vec<Sample> {
        let mut seen = HashSet::new();
        let shown = std::mem::take(&mut self.record().shown).into_iter();
        let open = shown.filter(|(id, needs, _)| {
            needs.iter().all(|need| *need == 0 || path.choices.contains(need)) && seen.insert(*id)
        });
        let samples =
            open.map(|(id, _, sample)| (id, Sample { is_taken: path.choices.contains(&id), ..sample }));
        samples.filter(|(id, sample)| sample.is_taken || id % THINNING == 0).map(|entry| entry.1).collect()
    }
}

impl Ranker for Oracle {
    fn rate(&self, word: Word) -> Option<Rate> {
        // The chances of all other jobs add up to less than 1.
        self.expected.contains(&word).then_some(Rate { here: 2.0, usual: 0.5 })
    }

    fn bits(&self, choice: &Choice<'_>) -> f32 {
        let sample =
            Sample { facts: choice.facts.into(), words: choice.words.map(|word| word.0), is_taken: false };
        self.record().shown.push((choice.id, choice.needs, sample));
        let (cells, ends) = choice.value;
        let rows =
            [0].iter().chain(ends).zip(ends).map(|(&start, &end)| &cells[start as usize..end as usize]);
        let is_known = choice.step_bits == 0.0 || self.known.contains(&hash(rows));
        match choice.question_bits {
            Some(bits) if is_known => bits + choice.step_bits / 8.0,
            Some(bits) => bits + choice.step_bits / 2.0 + 2.0,
            None if is_known => choice.step_bits / 4.0,
            None => choice.step_bits + 7.0,
        }
    }

    fn note(&self, taken: Taken<'_>) {
        let path = &mut self.record().last;
        match taken {
            Taken::Start => *path = Path::default(),
            Taken::Word(word) => _ = path.words.insert(word.to_string()),
            Taken::Choice(id) => _ = path.choices.insert(id),
        }
    }
}
