//! `exempla-train teach`: fine-tunes a guide on relatives of a user's own programs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use burn::optim::AdamConfig;
use exempla_core::lang::{Line, Op, Operand, Program, Style, text};
use exempla_core::resume::Work;
use exempla_core::search::{Guide, HandSet, Symbols};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::Common;
use super::corpus::{Entry, Examiner, corpus};
use super::finder::{Searcher, entry_of, guided};
use super::inputs::Examples;
use super::model::Model;
use super::samples::{Samples, examples};
use super::shapes::Shapes;
use crate::grow::{Breed, Growth, grow};
use crate::random::{Rng, stream};
use crate::store;
use crate::training::{Schedule, train};

const SHIPPED: &[u8] = include_bytes!("../../../infer/models/guide.onnx");
/// Operators that can stand in for each other in a relative.
const FAMILIES: &[&[Op]] = &[
    &[Op::Add, Op::Sub],
    &[Op::Min, Op::Max],
    &[Op::And, Op::Or, Op::Xor],
    &[Op::Shl, Op::Shr],
    &[Op::Div, Op::Rem],
    &[Op::Lt, Op::Gt],
    &[Op::Le, Op::Ge],
    &[Op::Eq, Op::Ne],
];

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

/// A program and the symbols that a search is expected to pay for it.
#[derive(Clone)]
struct Relative(Program, Symbols);

impl Relative {
    fn entry(&self) -> Entry {
        Entry { text: text::styled(&self.0, &Style::default()).to_string(), symbols: self.1.bits() }
    }
}

struct Relatives<'a>(Examiner<'a>);

impl Breed for Relatives<'_> {
    type Program = Relative;

    /// Changes one constant, or one operator for another of its family.
    fn mutate(&mut self, Relative(program, symbols): &Relative, rng: &mut Rng) -> Relative {
        let (mut lines, mut symbols) = (program.lines().to_vec(), *symbols);
        let at = rng.random_range(0..lines.len().max(1));
        match lines.get_mut(at) {
            Some(Line::Assign { value, .. } | Line::If(value)) if rng.random_bool(0.3) => {
                let family = FAMILIES.iter().find(|family| family.contains(&value.op));
                value.op = family.and_then(|family| family.choose(rng)).copied().unwrap_or(value.op);
                symbols = symbols.with(value.op);
            }
            Some(line) => {
                let constants = line.operands_mut().filter(|operand| matches!(operand, Operand::Const(2..)));
                if let Some(Operand::Const(value)) = constants.choose(rng) {
                    *value = rng.random_range((*value / 2).max(2)..=value.saturating_add(*value / 2 + 1));
                }
            }
            None => {}
        }
        Relative(Program::new(program.signature(), &lines).unwrap_or_else(|_| program.clone()), symbols)
    }

    fn behaviour(&mut self, relative: &Relative) -> Option<u64> {
        self.0.behaviour(&relative.0)
    }

    /// Relatives that need no more symbols than their seed stay closest to it.
    fn fitness(&mut self, relative: &Relative) -> f64 {
        -f64::from(relative.1.bits().count_ones())
    }
}

impl Teach {
    /// Writes `guide.onnx` in the output folder. Gives the typical work for a held-out relative before
    /// and after.
    pub fn run(&self) -> Result<[f64; 2]> {
        let Common { out, seed, .. } = &self.common;
        let exclusions = self.common.exclusions()?;
        let base = match &self.base {
            Some(path) => {
                let read = || Model::from_onnx(&fs::read(path)?);
                read().with_context(|| format!("cannot use {}", path.display()))?
            }
            None => Model::from_onnx(SHIPPED)?,
        };
        let (mut searcher, rng) = (Searcher::new(self.budget), &mut stream(*seed, "relatives"));
        let (mut breed, mut seen) = (Relatives(Examiner::new(&exclusions)), HashSet::new());
        let mut entries = Vec::new();
        for path in &self.programs {
            let seeds =
                [self.seed(path, &mut searcher).with_context(|| format!("cannot use {}", path.display()))?];
            let growth = Growth { size: self.relatives, tournament: 4, patience: 500 };
            let relatives = grow(&mut breed, &seeds, growth, &mut seen, rng);
            eprintln!("{}: {} relatives", path.display(), relatives.len());
            entries.extend(relatives.iter().map(Relative::entry));
        }
        ensure!(entries.len() > 1, "these programs have no relatives: give some with constants or operators");
        entries.shuffle(rng);
        let held_out = entries.split_off(entries.len() - self.held_out.clamp(1, entries.len() / 2));

        // General programs are mixed in, or the model would forget them.
        entries.extend(corpus(&Shapes::new()?, (4 * entries.len()).max(500), &exclusions, *seed));
        let symbols: Vec<_> = base.symbols.iter().map(|symbol| symbol.0).collect();
        let samples = Samples::draw(&entries, 6, *seed);
        let schedule = Schedule { epochs: 4, batch: 128, rates: [1e-3, 1e-4], seed: *seed };
        let start = crate::network::Network::from_layers(base.network.layers());
        let checkpoint =
            out.join(format!("taught-{:x}.checkpoint", crate::random::fingerprint(base.to_onnx())));
        let lesson = samples.labelled(&entries, &symbols);
        let network = train(start, AdamConfig::new().init(), &lesson, schedule, &checkpoint)?.network;
        let taught = Model { network, symbols: base.symbols.clone() };
        store::write(&out.join("guide.onnx"), &taught.to_onnx())?;

        Ok([("before", &base), ("after", &taught)].map(|(when, model)| {
            let (found, work) = self.measure(model, &held_out, &mut searcher);
            println!(
                "{when}: found {found} of {} held-out relatives, typical work {work:.0}",
                held_out.len()
            );
            work
        }))
    }

    /// A user's program, with the symbols of the search's own version of it or else its operators.
    fn seed(&self, path: &Path, searcher: &mut Searcher) -> Result<Relative> {
        let source = fs::read_to_string(path)?;
        let program = text::parse(&source).map_err(|error| anyhow!("{error}"))?.0;
        let examples = Examples::draw(&program, &mut stream(self.common.seed, "seed"))
            .context("no usual inputs give it varied outputs in a short run")?;
        let found = searcher.find(&program, &examples, HandSet.costs(examples.task()), self.budget);
        let operators = program.lines().iter().fold(Symbols::default(), |symbols, line| match line {
            Line::Assign { value, .. } | Line::If(value) => symbols.with(value.op),
            _ => symbols,
        });
        Ok(Relative(
            program,
            found.map_or(operators, |(answer, _)| Symbols::from_bits(entry_of(&answer).symbols)),
        ))
    }

    /// How many of `entries` are found, and the geometric mean of the work. A miss counts as the budget.
    fn measure(&self, model: &Model, entries: &[Entry], searcher: &mut Searcher) -> (usize, f64) {
        let work = |(index, entry): (usize, &Entry)| {
            let examples = examples(entry, index, 0, !self.common.seed)?;
            Some(searcher.find(&entry.program()?, &examples, guided(model, &examples), self.budget)?.1)
        };
        let works: Vec<_> = entries.iter().enumerate().map(work).collect();
        let logs = works.iter().map(|work| (work.unwrap_or(self.budget) as f64).ln());
        (works.iter().flatten().count(), (logs.sum::<f64>() / works.len() as f64).exp())
    }
}
