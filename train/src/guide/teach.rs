//! `exempla-train teach`: learns a guide, a prior and a library from a user's own programs.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use burn::optim::AdamConfig;
use exempla_core::guide::{Beliefs, StepModel, Trust, features};
use exempla_core::lang::Library;
use exempla_core::resume::Work;
use exempla_core::search::{Choice, Ranker, Rate, Word};
use rand::seq::{IndexedRandom, SliceRandom};

use super::finder::Searcher;
use super::model::Model;
use super::runs::{self, Quest};
use super::tasks::{Label, Tasks};
use super::{Common, library};
use crate::corpus::{self, Care, Entry, Examples, Exclusions};
use crate::network::Network;
use crate::random::{Rng, fingerprint, stream};
use crate::store;
use crate::training::{Schedule, train};

const SHIPPED: &[u8] = include_bytes!("../../../infer/models/guide.onnx");
const SHIPPED_STEPS: &[u8] = include_bytes!("../../../infer/models/steps.bin");
/// So many general programs are mixed in for each relative, or the model would forget them.
const GENERAL: usize = 3;
/// The work of the search for each of those.
const GENERAL_BUDGET: Work = 10_000_000;

/// The arguments of `teach`.
#[derive(clap::Args, Debug)]
pub struct Teach {
    /// Programs in Exempla's text, as `exempla synth --emit program` prints them
    #[arg(required = true, value_name = "PROGRAM")]
    pub programs: Vec<PathBuf>,
    /// The model to start from [default: the shipped one]
    #[arg(long, value_name = "FILE")]
    pub base: Option<PathBuf>,
    /// The most relatives to grow from each program
    #[arg(long, default_value_t = 200)]
    pub relatives: usize,
    /// The relatives that are kept out of training, to measure the result
    #[arg(long, default_value_t = 24)]
    pub held_out: usize,
    /// The most work of one search
    #[arg(long, default_value_t = 300_000_000)]
    pub budget: Work,
    #[expect(missing_docs, reason = "clap would show it")]
    #[command(flatten)]
    pub common: Common,
}

/// A model's opinions on one task.
#[derive(Debug)]
struct Opinions(BTreeMap<Word, Rate>, StepModel<'static>);

impl Ranker for Opinions {
    fn rate(&self, word: Word) -> Option<Rate> {
        self.0.get(&word).copied()
    }

    fn bits(&self, choice: &Choice<'_>) -> f32 {
        self.1.bits(exempla_core::Level::new(), choice)
    }
}

impl Teach {
    /// Writes `guide.onnx`, `tables.bin` and `library.exm` in the output folder. Gives the bits that
    /// naming the parts of a relative takes, for new examples, before and after.
    pub fn run(&self) -> Result<[f32; 2]> {
        let Common { out, corpus, exclude, seed } = &self.common;
        let (exclusions, rng) = (Exclusions::read(exclude)?, &mut stream(*seed, "relatives"));
        let base = match &self.base {
            Some(path) => {
                let read = || Model::from_onnx(&fs::read(path)?);
                read().with_context(|| format!("cannot use {}", path.display()))?
            }
            None => Model::from_onnx(SHIPPED)?,
        };
        let (mut given, mut entries) = (Vec::new(), Vec::new());
        for path in &self.programs {
            let read = || Entry::parse(&fs::read_to_string(path)?);
            let entry = read().with_context(|| format!("cannot use {}", path.display()))?;
            given.push(entry.clone());
            let relatives = self.relatives_of(entry, &exclusions, rng);
            eprintln!("{}: {} relatives", path.display(), relatives.len());
            entries.extend(relatives);
        }
        ensure!(entries.len() > 1, "these programs have no relatives: give some with constants or operators");
        entries.shuffle(rng);
        let held_out = entries.split_off(entries.len() - self.held_out.clamp(1, entries.len() / 2));

        let corpus = corpus::read(corpus, &exclusions)?;
        let general: Vec<_> = corpus.sample(rng, GENERAL * entries.len()).map(Quest::of).collect();
        let own = runs::search(
            &entries.iter().map(Quest::of).collect::<Vec<_>>(),
            Library::STANDARD,
            self.budget,
            *seed,
        );
        let (functions, won) = library::mine(&given, &own, self.budget, *seed)?;
        println!(
            "library: {} functions, with which {won} more of the programs are found",
            library::count(&functions)
        );
        if !functions.is_empty() {
            store::write(&out.join("library.exm"), functions.as_bytes())?;
        }
        let general = runs::search(&general, Library::STANDARD, GENERAL_BUDGET, *seed);
        let runs: Vec<_> = own.iter().chain(&general).collect();
        store::write(
            &out.join("tables.bin"),
            &runs::tables(&[&corpus[..], &entries].concat(), &runs, *seed),
        )?;
        let (tasks, labels) = (
            Tasks::draw(&runs, 8, *seed),
            base.outputs.iter().map(|output| output.0.clone()).collect::<Vec<_>>(),
        );
        let schedule = Schedule { epochs: 4, batch: 64, rates: [1e-3, 1e-4], seed: *seed };
        let start = Network::from_layers(base.network.layers());
        let checkpoint = out.join(format!("taught-{:x}.checkpoint", fingerprint(base.to_onnx())));
        let network =
            train(start, AdamConfig::new().init(), &tasks.labelled(&labels), schedule, &checkpoint)?.network;
        let taught = Model { network, outputs: base.outputs.clone() };
        store::write(&out.join("guide.onnx"), &taught.to_onnx())?;

        let (steps, own) = (StepModel::load(SHIPPED_STEPS)?, &runs[..own.len()]);
        let trials = Tasks::draw(own, 1, !*seed);
        Ok([("before", &base), ("after", &taught)].map(|(when, model)| {
            let (found, work) = self.measure(model, steps, &held_out);
            println!(
                "{when}: found {found} of {} held-out relatives, typical work {work:.0}",
                held_out.len()
            );
            trials.labelled(&labels).bits(model)[0]
        }))
    }

    /// A program and its mutants, and theirs, as far as they give tasks.
    fn relatives_of(&self, entry: Entry, exclusions: &Exclusions, rng: &mut Rng) -> Vec<Entry> {
        let (mut family, mut seen) = (vec![entry], HashSet::new());
        for _ in 0..20 * self.relatives {
            let mutant = family
                .choose(rng)
                .filter(|_| family.len() < self.relatives)
                .and_then(|parent| parent.mutant(rng));
            family.extend(mutant.filter(|mutant| {
                seen.insert(mutant.source.clone()) && Examples::draw(mutant, Care::Careful, rng).is_some()
            }));
        }
        family.retain(|entry| !exclusions.cover(&entry.program));
        family
    }

    /// How many of `entries` are found, and the geometric mean of the work. A miss counts as the budget.
    fn measure(&self, model: &Model, steps: StepModel<'static>, entries: &[Entry]) -> (usize, f64) {
        let mut searcher = Searcher::new(Library::STANDARD);
        let work = |entry: &Entry| {
            let examples =
                Examples::draw(entry, Care::Careful, &mut stream(self.common.seed, &entry.source))?;
            let logits = model.network.predict(features(examples.task())?.collect());
            let (mut symbols, mut rates, mut words) = (Vec::new(), Vec::new(), BTreeMap::new());
            for (&(ref label, usual), logit) in model.outputs.iter().zip(logits) {
                let here = (1.0 + (-logit).exp()).recip();
                match label {
                    Label::Symbol(symbol) => (symbols.push((*symbol, usual)), rates.push(here)).0,
                    Label::Word(word) => _ = words.insert(Word::of(word), Rate { here, usual }),
                }
            }
            let costs = Beliefs::new(symbols, rates).costs(examples.task(), Trust::BOLD);
            Some(
                searcher
                    .find((&entry.program, &examples), (costs, &Opinions(words, steps)), self.budget, || {})?
                    .work,
            )
        };
        let works: Vec<_> = entries.iter().map(work).collect();
        let logs = works.iter().map(|work| (work.unwrap_or(self.budget) as f64).ln());
        (works.iter().flatten().count(), (logs.sum::<f64>() / works.len() as f64).exp())
    }
}
