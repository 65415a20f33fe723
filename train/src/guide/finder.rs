//! The product's own search, as the trainer uses it.

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::lang::{Library, Program};
use exempla_core::prior::Tables;
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{Answer, Config, Costs, Driver, Language, MAX_JOBS, Ranker, Searches};

use crate::corpus::Examples;
use crate::random::stream;

const MEMORY: usize = 96 << 20;

/// A program that behaves as the one that was meant.
pub struct Found {
    pub answer: Answer,
    /// The word of the job that found it.
    pub job: String,
    /// The work to the first such program.
    pub work: Work,
}

/// Memory that is lent to one search after another.
pub struct Searcher<'a>(Vec<Block>, Library<'a>);

impl<'a> Searcher<'a> {
    pub fn new(library: Library<'a>) -> Self {
        Self(vec![Block::ZERO; MEMORY / size_of::<Block>()], library)
    }

    /// Searches `examples` for a program that behaves as `meant` beyond them, and then half as long again for a
    /// cheaper one. `on_found` is called for each.
    pub fn find(
        &mut self,
        (meant, examples): (&Program, &Examples),
        (costs, ranker): (Costs, &dyn Ranker),
        mut budget: Work,
        mut on_found: impl FnMut(),
    ) -> Option<Found> {
        let config = Config {
            library: self.1,
            language: Language::Full,
            searches: Searches::default(),
            costs,
            ranker: Some(ranker),
            tables: Tables::SHIPPED,
            seed: 0,
            level: Level::new(),
        };
        let mut slots: Vec<_> = std::iter::repeat_with(|| None).take(MAX_JOBS).collect();
        let mut driver = Driver::new(examples.task(), config, &mut slots, &mut self.0).ok()?;
        let (mut judged, mut found) = (None, None::<Found>);
        while driver.status() == Status::Running && driver.work() < budget {
            driver.step(driver.round_left());
            if let Some(answer) =
                driver.answer().filter(|answer| judged.replace(answer.cost) != Some(answer.cost))
                && examples.agree(meant, &answer.program, &mut stream(0, "agreement"))
            {
                let work = found.map_or(driver.work(), |found| found.work);
                let job = driver.winner()?.to_string().replace(' ', "_");
                (found, budget) =
                    (Some(Found { answer: answer.clone(), job, work }), budget.min(work + work / 2));
                on_found();
            }
        }
        found
    }
}
