//! Grows the guide's corpus from the seed shapes.

use std::collections::{HashMap, HashSet};

use exempla_core::lang::{Program, Signature, text};
use serde::{Deserialize, Serialize};

use super::inputs::{Examples, Style, run};
use super::shapes::{Shapes, Tree};
use crate::corpus::Exclusions;
use crate::grow::{Breed, Growth, grow};
use crate::random::{Rng, fingerprint, stream};

/// Programs are distinct if they differ on one of this many inputs.
const PROBES: usize = 25;

/// One program of a corpus.
#[derive(Clone, Debug, Hash, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The program's text.
    pub text: String,
    /// The bits of the [`Symbols`](exempla_core::search::Symbols) that a search pays for it.
    pub symbols: u128,
}

impl Entry {
    /// The program, unless the text breaks a limit of the language.
    pub fn program(&self) -> Option<Program> {
        text::parse(&self.text).ok().map(|parsed| parsed.0)
    }
}

/// Applies the rules that every program of a corpus must keep.
pub struct Examiner<'a> {
    exclusions: &'a Exclusions,
    probes: HashMap<Signature, Vec<Vec<Vec<i32>>>>,
    /// Behaviours that were already let through.
    passed: HashSet<u64>,
}

impl<'a> Examiner<'a> {
    /// An examiner that refuses what `exclusions` cover.
    pub fn new(exclusions: &'a Exclusions) -> Self {
        Self { exclusions, probes: HashMap::new(), passed: HashSet::new() }
    }

    /// A fingerprint of the program's outputs, if it is new, has examples worth giving and is not excluded.
    pub fn behaviour(&mut self, program: &Program) -> Option<u64> {
        let signature = program.signature();
        let probes = self.probes.entry(signature).or_insert_with(|| {
            let rng = &mut stream(0, "probes");
            (0..PROBES).map(|at| Style::new(signature, at % 4 == 0, rng).inputs(signature, rng)).collect()
        });
        let outputs: Vec<_> =
            probes.iter().map(|inputs| run(program, inputs).map(|outcome| outcome.0)).collect();
        let behaviour = fingerprint((signature, outputs));
        let is_fit = !self.passed.contains(&behaviour)
            && Examples::draw(program, &mut stream(behaviour, "trial")).is_some()
            && !self.exclusions.cover(program);
        (is_fit && self.passed.insert(behaviour)).then_some(behaviour)
    }
}

struct Shaped<'a>(&'a Shapes, Examiner<'a>);

impl Breed for Shaped<'_> {
    type Program = Tree;

    fn mutate(&mut self, parent: &Tree, rng: &mut Rng) -> Tree {
        self.0.mutate(parent, rng)
    }

    fn behaviour(&mut self, tree: &Tree) -> Option<u64> {
        self.1.behaviour(&self.0.write(tree)?.program()?)
    }

    /// People write short programs.
    fn fitness(&mut self, tree: &Tree) -> f64 {
        -(tree.size() as f64)
    }
}

/// About `size` programs that all behave differently.
pub fn corpus(shapes: &Shapes, size: usize, exclusions: &Exclusions, seed: u64) -> Vec<Entry> {
    let rng = &mut stream(seed, "corpus");
    let (mut breed, mut seen) = (Shaped(shapes, Examiner::new(exclusions)), HashSet::new());
    let seeds = shapes.seeds(rng);
    let total: usize = seeds.iter().map(|seed| seed.1 as usize).sum();
    let mut entries = Vec::new();
    for (tree, weight) in seeds {
        let growth = Growth { size: (size * weight as usize).div_ceil(total), tournament: 2, patience: 2000 };
        entries.extend(
            grow(&mut breed, &[tree], growth, &mut seen, rng).iter().filter_map(|tree| shapes.write(tree)),
        );
    }
    entries
}
