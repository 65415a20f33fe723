//! The schedule of one synthesis: whose turn it is among the main driver and the search for near misses.

use exempla_core::arena::Block;
use exempla_core::resume::{Status, Work};
use exempla_core::search::{Config, Driver, Ending, Language, Ranker, Searches, SetupError};
use exempla_core::task::Task;

use super::Synthesizer;
use super::nearest::NearMisses;
use super::report::Verdict;
use super::slicer::{self, Slicer, Snapshot};
use crate::{Confidence, Guidance};

/// With less memory than this, all of it goes to the main driver.
const LEAST_MEMORY_TO_SHARE: usize = 8 << 20;
/// The search stops early once its answer is this probable. On 1,500 tasks, more work never put such an answer right.
const SETTLED: f32 = 0.85;
/// It still spends this part of its patience, in which a clumsy answer often gives way to a plain one.
const PATIENCE_DIVISOR: Work = 4;
/// Among more examples an assessment is slow, and patience is short anyway.
const MOST_EXAMPLES_TO_SETTLE: usize = 256;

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
    // A sketch's rivals come from its search, and the probability knows nothing of misses that are allowed.
    let may_settle = is_guided && hints.allowed_misses == 0 && task.count() <= MOST_EXAMPLES_TO_SETTLE;
    let mut assessed_at = 0;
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
        snapshot.verdict.take_if(|_| !found.is_empty());
        snapshot.fits.extend(found);
        if let Some(tried) = &mut snapshot.tried {
            tried.clear();
            _ = driver.explain(tried);
        }
        if !may_settle || snapshot.answer.is_none() || snapshot.work < driver.patience() / PATIENCE_DIVISOR {
            continue;
        }
        // One assessment for each doubling of the work keeps their share small.
        if snapshot.verdict.is_none() && snapshot.work >= 2 * assessed_at {
            (snapshot.verdict, assessed_at) =
                (Some(Verdict::of(&snapshot, task, synthesizer)), snapshot.work);
        }
        let assessment = snapshot.verdict.as_ref().and_then(|verdict| verdict.assessment.as_ref());
        if assessment.is_some_and(|it| it.confidence == Confidence::Sure && it.probability >= SETTLED) {
            snapshot.ending = driver.ending().or(Some(Ending::Patience));
            return Ok(());
        }
    }
}

fn post_answer(snapshot: &mut Snapshot, driver: &Driver<'_, '_>) {
    if snapshot.answer.as_ref() != driver.answer() {
        (snapshot.answer, snapshot.verdict) = (driver.answer().cloned(), None);
    }
}
