//! A scout is a driver that follows a network boldly. It looks ahead of the main driver, which prices
//! what it finds again, so a wrong guess of the network loses little.

use exempla_core::arena::Block;
use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Config, Cost, Costs, Driver, Slot, Symbol};
use exempla_core::task::Task;

use super::pace::Pace;

/// When a scout sets out, and how far it goes.
#[derive(Clone, Copy)]
pub(super) struct Errand {
    /// The work of all drivers before it starts.
    joins: Work,
    /// It may do this many times the main driver's work, up to `most`, and beyond that a quarter.
    lead: Work,
    most: Work,
}

impl Errand {
    /// For the network that is at hand.
    pub const FIRST: Self = Self { joins: 200_000, lead: 8, most: 6_000_000 };
    /// For the large network. Loading it takes as long as some million units of work.
    pub const SECOND: Self = Self { joins: 6_000_000, lead: 16, most: 30_000_000 };
}

/// An answer that costs no more than this is not worth scouting beyond.
const SHORT_ANSWER: Cost = 18;

pub(super) struct Scout<'s, 'm> {
    errand: Errand,
    config: &'s (dyn Fn() -> Config + Sync),
    /// Until it starts.
    room: Option<(&'s mut [Slot<'m>], &'m mut [Block])>,
    driver: Option<(Driver<'s, 'm>, Costs)>,
}

impl<'s, 'm> Scout<'s, 'm> {
    /// Without memory, it never starts.
    pub fn new(
        errand: Errand,
        config: &'s (dyn Fn() -> Config + Sync),
        slots: &'s mut [Slot<'m>],
        memory: &'m mut [Block],
    ) -> Self {
        Self { errand, config, room: (!memory.is_empty()).then_some((slots, memory)), driver: None }
    }

    /// Whether it is this scout's turn, after `work` by all drivers.
    pub fn is_due(&self, main: &Driver<'_, '_>, work: Work) -> bool {
        let Errand { joins, lead, most } = self.errand;
        let allowance = (lead * main.work()).min(most + main.work() / 4);
        let is_behind =
            |(own, _): &(Driver<'_, '_>, _)| own.status() == Status::Running && own.work() < allowance;
        main.status() == Status::Running
            && main.answer().is_none_or(|answer| answer.cost > SHORT_ANSWER)
            && (self.room.is_some() && work >= joins || self.driver.as_ref().is_some_and(is_behind))
    }

    /// Runs one round, and gives its answers priced by `costs`.
    pub async fn look_ahead(&mut self, task: Task<'m>, costs: &Costs, pace: &Pace) -> Vec<Answer> {
        if let Some((slots, memory)) = self.room.take() {
            let config = (self.config)();
            self.driver =
                Driver::new(task, config.clone(), slots, memory).ok().map(|driver| (driver, config.costs));
        }
        let Some((driver, own_costs)) = &mut self.driver else { return Vec::new() };
        pace.round(driver, |_, _| {})
            .await
            .into_iter()
            .map(|answer| repriced(answer, own_costs, costs))
            .collect()
    }
}

/// An answer whose cost has moved as those of its symbols did, counting each symbol once.
fn repriced(answer: Answer, from: &Costs, to: &Costs) -> Answer {
    let paid = |costs: &Costs| -> Cost {
        Symbol::all().filter(|&symbol| answer.symbols.has(symbol)).map(|symbol| costs.of(symbol)).sum()
    };
    Answer { cost: (answer.cost + paid(to)).saturating_sub(paid(from)), ..answer }
}
