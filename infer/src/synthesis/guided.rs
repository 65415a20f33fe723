//! The guided driver follows the network boldly. It looks ahead of the main driver, which
//! prices what it finds again, so a wrong guess loses little.

use exempla_core::resume::Status;
use exempla_core::search::{Answer, Cost, Costs, Driver, Symbol, tuning};

/// Whether it is the guided driver's turn, or time to start one.
pub(super) fn is_due(guided: Option<&Driver<'_, '_>>, main: &Driver<'_, '_>) -> bool {
    let joins =
        if main.answer().is_some() { tuning::GUIDED_DELAY_BESIDE_ANSWER } else { tuning::GUIDED_DELAY };
    let allowance = (tuning::GUIDED_LEAD * main.work())
        .min(tuning::LONGEST_GUIDED_LEAD + main.work() / tuning::GUIDED_DIVISOR);
    main.status() == Status::Running
        && main.answer().is_none_or(|answer| answer.cost > tuning::SHORT_ANSWER)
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
