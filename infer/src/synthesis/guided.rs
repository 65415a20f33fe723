//! The guided driver follows the network boldly. It looks ahead of the main driver, which
//! prices what it finds again, so a wrong guess loses little.

use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Cost, Costs, Driver, Symbol};

/// It joins after this much work, so that an easy task does not wait for the large network to load.
const JOINS: Work = 300_000;
/// A search that has an answer often ends before this much.
const JOINS_DESPITE_ANSWER: Work = 1_000_000;
/// An answer that costs no more than this is not worth looking beyond.
const SHORT_ANSWER: Cost = 18;
/// It may do this many times the main driver's work, up to a limit, and beyond that an eighth as much as it.
const LEAD: Work = 16;
const LONGEST_LEAD: Work = 12_000_000;

/// Whether it is the guided driver's turn, or time to start one.
pub(super) fn is_due(guided: Option<&Driver<'_, '_>>, main: &Driver<'_, '_>) -> bool {
    let joins = if main.answer().is_some() { JOINS_DESPITE_ANSWER } else { JOINS };
    let allowance = (LEAD * main.work()).min(LONGEST_LEAD + main.work() / 8);
    main.status() == Status::Running
        && main.answer().is_none_or(|answer| answer.cost > SHORT_ANSWER)
        && guided.map_or(main.work() >= joins, |guided| {
            guided.status() == Status::Running && guided.work() < allowance
        })
}

/// An answer whose cost has moved as those of its symbols did.
pub(super) fn repriced(answer: Answer, from: &Costs, to: &Costs) -> Answer {
    let paid = |costs: &Costs| -> Cost {
        Symbol::all().map(|symbol| answer.symbols.count(symbol) * costs.of(symbol)).sum()
    };
    Answer { cost: (answer.cost + paid(to)).saturating_sub(paid(from)), ..answer }
}
