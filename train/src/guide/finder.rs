//! The product's own search, as the trainer uses it.

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::guide::features;
use exempla_core::lang::{Program, Style, text};
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{
    Answer, Config, Costs, Driver, Guide, HandSet, Language, MAX_JOBS, Part, Searches, Symbol, Symbols,
};

use super::corpus::Entry;
use super::inputs::Examples;
use super::model::Model;
use super::samples::examples;
use crate::corpus::Exclusions;
use crate::random::stream;
use crate::refactor::Finder;

/// Memory that is lent to one search after another.
pub struct Searcher(Vec<Block>);

impl Searcher {
    /// A searcher with enough memory for searches of `budget`.
    pub fn new(budget: Work) -> Self {
        Self(vec![Block::ZERO; (budget as usize).clamp(4 << 20, 128 << 20) / size_of::<Block>()])
    }

    /// The first answer for `examples` that behaves as `meant` beyond them, and the work that it took.
    pub fn find(
        &mut self,
        meant: &Program,
        examples: &Examples,
        costs: Costs,
        budget: Work,
    ) -> Option<(Answer, Work)> {
        let config = Config {
            ranker: None,
            tables: exempla_core::prior::Tables::SHIPPED,
            library: exempla_core::lang::Library::STANDARD,
            language: Language::Full,
            // The guide learns from the symbols of whole programs, which steps do not report.
            searches: Searches { steps: false, ..Searches::default() },
            costs,
            seed: 0,
            level: Level::new(),
        };
        let mut slots: Vec<_> = std::iter::repeat_with(|| None).take(MAX_JOBS).collect();
        let mut driver = Driver::new(examples.task(), config, &mut slots, &mut self.0).ok()?;
        let mut judged = None;
        while driver.status() == Status::Running && driver.work() < budget {
            driver.step(driver.round_left());
            if let Some(answer) =
                driver.answer().filter(|answer| judged.replace(answer.cost) != Some(answer.cost))
                && examples.agree(meant, &answer.program, &mut stream(0, "agreement"))
            {
                return Some((answer.clone(), driver.work()));
            }
        }
        None
    }
}

/// The costs that `model` gives for `examples`.
pub fn guided(model: &Model, examples: &Examples) -> Costs {
    let logits = features(examples.task()).map(|features| model.network.predict(features.collect()));
    model.costs(examples.task(), &logits.unwrap_or_default())
}

/// An answer as a corpus holds it.
pub fn entry_of(answer: &Answer) -> Entry {
    // A counted loop's counter is priced as an element.
    let symbols =
        if answer.symbols.has(Part::CountLoop) { answer.symbols.with(Part::Element) } else { answer.symbols };
    Entry { text: text::styled(&answer.program, &Style::default()).to_string(), symbols: symbols.bits() }
}

/// One round of refactoring: a short search for each program's first task, under a model's costs.
pub struct Refactoring<'a> {
    model: &'a Model,
    /// The model's logits for each program's first task.
    logits: Vec<f32>,
    exclusions: &'a Exclusions,
    searcher: Searcher,
    budget: Work,
    seed: u64,
    /// The costs of the last search.
    costs: Option<Costs>,
}

impl<'a> Refactoring<'a> {
    /// Prepares a round over `corpus` that spends `budget` on each program.
    pub fn new(
        model: &'a Model,
        corpus: &[Entry],
        exclusions: &'a Exclusions,
        budget: Work,
        seed: u64,
    ) -> Self {
        let of_entry = |(index, entry)| {
            let found = examples(entry, index, 0, seed)
                .and_then(|examples| Some(features(examples.task())?.collect()));
            found.unwrap_or_else(|| vec![0.0; exempla_core::guide::FEATURES])
        };
        let entries: Vec<_> = corpus.iter().enumerate().collect();
        let predict = |batch: &[_]| model.network.predict(batch.iter().copied().flat_map(of_entry).collect());
        let logits = entries.chunks(1024).flat_map(predict).collect();
        Self { model, logits, exclusions, searcher: Searcher::new(budget), budget, seed, costs: None }
    }
}

impl Finder for Refactoring<'_> {
    type Program = Entry;

    fn find(&mut self, index: usize, original: &Entry) -> Option<Entry> {
        if index.is_multiple_of(10_000) && index > 0 {
            eprintln!("  searched for {index} programs");
        }
        let examples = examples(original, index, 0, self.seed)?;
        let costs = self.model.costs(examples.task(), &self.logits[index * self.model.symbols.len()..]);
        self.costs = Some(HandSet.costs(examples.task()));
        let (answer, _) = self.searcher.find(&original.program()?, &examples, costs, self.budget)?;
        Some(entry_of(&answer))
    }

    /// A program built line by line names too few of the symbols that the model knows to be a label.
    fn ranks_earlier(&mut self, _: usize, found: &Entry, original: &Entry) -> bool {
        let price = |entry: &Entry| -> u32 {
            let paid = Symbol::all().filter(|&symbol| Symbols::from_bits(entry.symbols).has(symbol));
            paid.filter_map(|symbol| Some(self.costs.as_ref()?.of(symbol).max(1))).sum()
        };
        !Symbols::from_bits(found.symbols).has(Part::Line) && price(found) < price(original)
    }

    /// The search has already compared the two on fresh inputs.
    fn equivalent(&mut self, found: &Entry, _: &Entry) -> bool {
        found.program().is_some_and(|program| !self.exclusions.cover(&program))
    }
}
