//! The course of one synthesis: whose turn it is among the main driver, the scout and the doubter.

use exempla_core::arena::Block;
use exempla_core::guide::{Beliefs, Trust};
use exempla_core::resume::Status;
use exempla_core::search::{Config, Costs, Driver, Ending, Language, Searches, SetupError};
use exempla_core::task::Task;

use super::Synthesizer;
use super::nearest::Doubter;
use super::pace::{self, Board, Pace};
use super::scout;
use crate::Guidance;

/// With less memory than this, all of it goes to the main driver.
const LEAST_MEMORY_TO_SHARE: usize = 8 << 20;

pub(super) async fn run(
    synthesizer: &Synthesizer,
    task: Task<'_>,
    memory: &mut [Block],
    pace: &Pace,
) -> Result<(), SetupError> {
    let Synthesizer { settings, language, searches, hints, .. } = synthesizer;
    // The guides know whole programs of the full language only.
    let is_guided = *language == Language::Full && hints.sketch.is_none();
    let guidance = if is_guided { &synthesizer.guidance } else { &Guidance::HandSet };
    let config = |beliefs: &Beliefs, trust| Config {
        language: *language,
        searches: *searches,
        library: hints.library(),
        costs: hints.applied_to(beliefs.costs(task, trust)),
        seed: settings.seed,
        level: settings.level,
    };
    let eighth = if settings.memory >= LEAST_MEMORY_TO_SHARE { memory.len() / 8 } else { 0 };
    let (doubter_memory, memory) = memory.split_at_mut(eighth);
    let (scout_memory, memory) = memory.split_at_mut(if guidance.has_network() { eighth } else { 0 });
    let beliefs = guidance.first_beliefs(task);
    let (main, mut slots) = (config(&beliefs, Trust::CAUTIOUS), pace::slots());
    let mut driver = Driver::with_sketch(task, hints.sketch.as_deref(), main.clone(), &mut slots, memory)?;
    pace.board().costs = Some(main.costs.clone());
    let plain = Searches { steps: false, ..*searches };
    let doubting = Config { searches: plain, ..main.clone() };
    pace.board().tried = synthesizer.explains.then(String::new);
    let mut doubter = Doubter::new(task, &doubting, hints, doubter_memory);
    let (mut scout_slots, mut scout) = (Vec::new(), None::<(Driver<'_, '_>, Costs)>);
    let mut scout_room = (!scout_memory.is_empty()).then_some((&mut scout_slots, scout_memory));
    loop {
        let work = pace.board().work;
        if doubter.has_settled(&driver, work) {
            pace.board().ending = Some(Ending::Patience);
            return Ok(());
        }
        if let Some((slots, memory)) = scout_room.take_if(|_| scout::is_due(None, &driver)) {
            *slots = pace::slots();
            let bold = config(guidance.second_beliefs(task).as_ref().unwrap_or(&beliefs), Trust::BOLD);
            let bold = Config { searches: plain, ..bold };
            scout = Driver::new(task, bold.clone(), slots, memory).ok().map(|scout| (scout, bold.costs));
        }
        let found = if doubter.is_due(&driver, work) {
            doubter.try_next(driver.answer().map(|answer| answer.cost), pace).await
        } else if let Some((scout, costs)) =
            scout.as_mut().filter(|(scout, _)| scout::is_due(Some(scout), &driver))
        {
            let reprice = |answer| scout::repriced(answer, costs, &main.costs);
            let post = |board: &mut Board, scout: &Driver<'_, '_>| {
                let both = driver.answer().cloned().into_iter().chain(scout.answer().cloned().map(reprice));
                board.answer = both.min_by_key(|answer| answer.cost);
            };
            pace.round(scout, post).await.into_iter().map(reprice).collect()
        } else if driver.status() == Status::Running {
            pace.round(&mut driver, post_answer).await
        } else {
            pace.board().ending = driver.ending();
            return Ok(());
        };
        if let Some(best) = found.iter().min_by_key(|answer| answer.cost)
            && driver.answer().is_none_or(|known| best.cost < known.cost)
        {
            driver.adopt(best.clone(), scout.as_ref().map_or(0, |scout| scout.0.work()));
        }
        let mut board = pace.board();
        post_answer(&mut board, &driver);
        board.fits.extend(found);
        if let Some(tried) = &mut board.tried {
            tried.clear();
            _ = driver.explain(tried);
        }
    }
}

fn post_answer(board: &mut Board, driver: &Driver<'_, '_>) {
    board.answer = driver.answer().cloned();
}
