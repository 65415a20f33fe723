//! The schedule of one synthesis: whose turn it is among the main driver and the search for near misses.

use exempla_core::arena::Block;
use exempla_core::resume::Status;
use exempla_core::search::{Config, Driver, Ending, Language, Ranker, Searches, SetupError};
use exempla_core::task::Task;

use super::Synthesizer;
use super::nearest::NearMisses;
use super::slicer::{self, Slicer, Snapshot};
use crate::Guidance;

/// With less memory than this, all of it goes to the main driver.
const LEAST_MEMORY_TO_SHARE: usize = 8 << 20;

pub(super) async fn run(
    synthesizer: &Synthesizer,
    task: Task<'_>,
    memory: &mut [Block],
    slicer: &Slicer,
) -> Result<(), SetupError> {
    let Synthesizer { settings, language, searches, hints, .. } = synthesizer;
    // The guides know whole programs of the full language only.
    let is_guided = *language == Language::Full && hints.sketch.is_none();
    let guidance = if is_guided { &synthesizer.guidance } else { &Guidance::HandSet };
    let ranker = guidance.ranker(task, settings.level);
    let main = Config {
        language: *language,
        searches: *searches,
        library: hints.library(),
        costs: hints.applied_to(guidance.costs(task)),
        ranker: ranker.as_ref().map(|ranker| ranker as &dyn Ranker),
        tables: synthesizer.tables(),
        seed: settings.seed,
        level: settings.level,
    };
    let eighth = if settings.memory >= LEAST_MEMORY_TO_SHARE { memory.len() / 8 } else { 0 };
    let (near_misses_memory, memory) = memory.split_at_mut(eighth);
    let mut slots = slicer::slots();
    let mut driver = Driver::with_sketch(task, hints.sketch.as_deref(), main.clone(), &mut slots, memory)?;
    let on_parts = Config { searches: Searches { steps: false, ..*searches }, ranker: None, ..main.clone() };
    slicer.snapshot().tried = synthesizer.explains.then(String::new);
    let mut near_misses = NearMisses::new(task, &on_parts, hints, near_misses_memory);
    loop {
        let work = slicer.snapshot().work;
        if near_misses.has_settled(&driver, work) {
            slicer.snapshot().ending = Some(Ending::Patience);
            return Ok(());
        }
        let found = if near_misses.is_due(&driver, work) {
            near_misses.try_next(driver.answer().map(|answer| answer.cost), slicer).await
        } else if driver.status() == Status::Running {
            slicer.round(&mut driver, post_answer).await
        } else {
            slicer.snapshot().ending = driver.ending();
            return Ok(());
        };
        if let Some(best) = found.iter().min_by_key(|answer| answer.price)
            && driver.answer().is_none_or(|known| best.price < known.price)
        {
            driver.adopt(best.clone());
        }
        let mut snapshot = slicer.snapshot();
        post_answer(&mut snapshot, &driver);
        snapshot.fits.extend(found);
        if let Some(tried) = &mut snapshot.tried {
            tried.clear();
            _ = driver.explain(tried);
        }
    }
}

fn post_answer(snapshot: &mut Snapshot, driver: &Driver<'_, '_>) {
    snapshot.answer = driver.answer().cloned();
}
