//! The schedule of one synthesis: whose turn it is among the main driver, the guided driver and the search for near misses.

use exempla_core::arena::Block;
use exempla_core::guide::{Beliefs, Trust};
use exempla_core::resume::Status;
use exempla_core::search::{Config, Costs, Driver, Ending, Language, Searches, SetupError};
use exempla_core::task::Task;

use super::Synthesizer;
use super::guided;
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
    let config = |beliefs: &Beliefs, trust| Config {
        ranker: None,
        language: *language,
        searches: *searches,
        library: hints.library(),
        costs: hints.applied_to(beliefs.costs(task, trust)),
        tables: synthesizer.tables(),
        seed: settings.seed,
        level: settings.level,
    };
    let eighth = if settings.memory >= LEAST_MEMORY_TO_SHARE { memory.len() / 8 } else { 0 };
    let (near_misses_memory, memory) = memory.split_at_mut(eighth);
    let (guided_memory, memory) = memory.split_at_mut(if guidance.has_network() { eighth } else { 0 });
    let beliefs = guidance.first_beliefs(task);
    let (main, mut slots) = (config(&beliefs, Trust::CAUTIOUS), slicer::slots());
    let mut driver = Driver::with_sketch(task, hints.sketch.as_deref(), main.clone(), &mut slots, memory)?;
    let plain = Searches { steps: false, ..*searches };
    let on_parts = Config { searches: plain, ..main.clone() };
    slicer.snapshot().tried = synthesizer.explains.then(String::new);
    let mut near_misses = NearMisses::new(task, &on_parts, hints, near_misses_memory);
    let (mut guided_slots, mut guided) = (Vec::new(), None::<(Driver<'_, '_>, Costs)>);
    let mut guided_room = (!guided_memory.is_empty()).then_some((&mut guided_slots, guided_memory));
    loop {
        let work = slicer.snapshot().work;
        if near_misses.has_settled(&driver, work) {
            slicer.snapshot().ending = Some(Ending::Patience);
            return Ok(());
        }
        if let Some((slots, memory)) = guided_room.take_if(|_| guided::is_due(None, &driver)) {
            *slots = slicer::slots();
            let bold = config(guidance.second_beliefs(task).as_ref().unwrap_or(&beliefs), Trust::BOLD);
            let bold = Config { searches: plain, ..bold };
            guided = Driver::new(task, bold.clone(), slots, memory).ok().map(|guided| (guided, bold.costs));
        }
        let found = if near_misses.is_due(&driver, work) {
            near_misses.try_next(driver.answer().map(|answer| answer.cost), slicer).await
        } else if let Some((guided, costs)) =
            guided.as_mut().filter(|(guided, _)| guided::is_due(Some(guided), &driver))
        {
            let reprice = |answer| guided::repriced(answer, costs, &main.costs);
            let post = |snapshot: &mut Snapshot, guided: &Driver<'_, '_>| {
                let both = driver.answer().cloned().into_iter().chain(guided.answer().cloned().map(reprice));
                snapshot.answer = both.min_by_key(|answer| answer.price);
            };
            slicer.round(guided, post).await.into_iter().map(reprice).collect()
        } else if driver.status() == Status::Running {
            slicer.round(&mut driver, post_answer).await
        } else {
            slicer.snapshot().ending = driver.ending();
            return Ok(());
        };
        if let Some(best) = found.iter().min_by_key(|answer| answer.price)
            && driver.answer().is_none_or(|known| best.price < known.price)
        {
            driver.adopt(best.clone(), guided.as_ref().map_or(0, |guided| guided.0.work()));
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
