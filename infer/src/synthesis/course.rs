//! The course of one synthesis: whose turn it is among the main driver, the scout and the doubter.

use exempla_core::arena::Block;
use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Config, Cost, Costs, Driver, Language, SetupError, Symbol};
use exempla_core::task::Task;

use super::Synthesizer;
use super::nearest::Doubter;
use super::pace::{Board, Pace, slots};
use crate::Guidance;

/// The network joins after this much work, so that an easy task does not wait for it to load.
const SCOUT_JOINS: Work = 1_000_000;
/// Loading the network takes about as long as this much work. A search that has an answer often
/// ends before that.
const LOADING: Work = 10_000_000;
/// The scout may do this many times the first driver's work, up to a limit.
const SCOUT_LEAD: Work = 16;
const MOST_SCOUTING: Work = 16_000_000;
/// An answer that costs no more than this is not worth scouting beyond.
const SHORT_ANSWER: Cost = 20;
/// With less memory than this, all of it goes to the main driver.
const LEAST_MEMORY_TO_SHARE: usize = 8 << 20;

pub(super) async fn run(
    synthesizer: &Synthesizer,
    task: Task<'_>,
    memory: &mut [Block],
    pace: &Pace,
) -> Result<(), SetupError> {
    let Synthesizer { settings, language, searches, hints, .. } = synthesizer;
    // The guides know the full language only.
    let guidance = if *language == Language::Full { &synthesizer.guidance } else { &Guidance::HandSet };
    let config = |costs: Costs| Config {
        language: *language,
        searches: *searches,
        costs: hints.applied_to(costs),
        seed: settings.seed,
        level: settings.level,
    };
    let eighth = if settings.memory >= LEAST_MEMORY_TO_SHARE { memory.len() / 8 } else { 0 };
    let (doubter_memory, memory) = memory.split_at_mut(eighth);
    let (scout_memory, memory) = memory.split_at_mut(if guidance.has_network() { 2 * eighth } else { 0 });
    let (main, mut main_slots, mut scout_slots) = (config(guidance.first_costs(task)), slots(), slots());
    let mut driver = Driver::new(task, main.clone(), &mut main_slots, memory)?;
    pace.board().costs = Some(main.costs.clone());
    let mut doubter = Doubter::new(task, &main, hints.allowed_misses, doubter_memory);
    let mut scout_room = (!scout_memory.is_empty()).then_some((&mut scout_slots, scout_memory));
    let mut scout: Option<(Driver<'_, '_>, Costs)> = None;
    loop {
        let is_scouting = is_scouts_turn(&driver, scout.as_ref().map(|scout| &scout.0));
        if let Some((slots, memory)) = scout_room.take_if(|_| is_scouting) {
            let guided = config(guidance.scout_costs(task));
            scout = Driver::new(task, guided.clone(), slots, memory).ok().map(|scout| (scout, guided.costs));
        }
        let found = if let Some((scout, guided)) = scout.as_mut().filter(|_| is_scouting) {
            let found = pace.round(scout, |_, _| {}).await;
            found.iter().map(|answer| repriced(answer, guided, &main.costs)).collect()
        } else if doubter.is_due(&driver) {
            doubter.try_next(driver.answer().map(|answer| answer.cost), pace).await
        } else if driver.status() == Status::Running && !doubter.has_settled(&driver) {
            pace.round(&mut driver, post_answer).await
        } else {
            return Ok(());
        };
        if let Some(best) = found.iter().min_by_key(|answer| answer.cost)
            && driver.answer().is_none_or(|known| best.cost < known.cost)
        {
            driver.adopt(best.clone());
        }
        let mut board = pace.board();
        post_answer(&mut board, &driver);
        board.fits.extend(found);
    }
}

fn post_answer(board: &mut Board, driver: &Driver<'_, '_>) {
    board.answer = driver.answer().cloned();
}

/// The scout is a second driver with the network's costs. It looks ahead while there is no short
/// answer, and the first driver judges what it finds, so a wrong guess of the network loses little.
fn is_scouts_turn(driver: &Driver<'_, '_>, scout: Option<&Driver<'_, '_>>) -> bool {
    let is_affordable = scout.is_some() || driver.work() >= LOADING;
    let is_needed = driver.answer().is_none_or(|answer| answer.cost > SHORT_ANSWER && is_affordable);
    let allowance = (SCOUT_LEAD * driver.work()).min(MOST_SCOUTING);
    driver.status() == Status::Running
        && is_needed
        && driver.work() >= SCOUT_JOINS
        && scout.is_none_or(|scout| scout.status() == Status::Running && scout.work() < allowance)
}

/// An answer whose cost has moved as those of its symbols did, counting each symbol once.
fn repriced(answer: &Answer, from: &Costs, to: &Costs) -> Answer {
    let paid = |costs: &Costs| -> Cost {
        Symbol::all().filter(|&symbol| answer.symbols.has(symbol)).map(|symbol| costs.of(symbol)).sum()
    };
    Answer { cost: (answer.cost + paid(to)).saturating_sub(paid(from)), ..answer.clone() }
}
