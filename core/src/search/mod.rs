//! The searches for a program that fits a task, and the driver that runs them.

mod bank;
mod calls;
mod checksum;
mod costs;
mod driver;
#[cfg(feature = "large-programs")]
mod expression;
mod focus;
mod idiom;
mod job;
mod kinds;
#[cfg(feature = "paper")]
mod lines;
mod literals;
#[cfg(any(feature = "paper", feature = "large-programs"))]
mod machine;
mod plan;
mod ranker;
mod simplify;
#[cfg(feature = "sketch")]
mod sketch;
#[cfg(feature = "large-programs")]
mod steps;
mod table;
pub mod tuning;
mod turns;
mod verifier;

pub use costs::{Cost, Costs, Guide, HandSet, MAX_SUGGESTED, Part, Symbol, Symbols, evidence, roundest};
pub use driver::{Config, Driver, Ending, Language, SetupError, Slot, Suspended};
pub use idiom::Idiom;
pub use job::{Answer, Env, Job};
pub use kinds::SmallSearch;
#[cfg(feature = "paper")]
pub use lines::{PAPER_LINES, PAPER_OPTIONS, TopN, paper_line, paper_program};
pub use plan::{MAX_JOBS, Searches};
pub use ranker::{CHOICE_WORDS, Choice, FACT_UNIT, FACTS, Ranker, Rate, Taken, Word};
pub use simplify::simplify;

pub use crate::lang::{Operators, UnknownOperator};

/// The driver, by the name that it had on devices.
#[deprecated = "call `Driver::in_turns`"]
pub type Relay<'s, 'm> = Driver<'s, 'm, SmallSearch<'m>>;
/// Sorts by insertion. Each use of the library's sort costs firmware kilobytes of flash and of stack.
fn sort_few<T, Key: Ord>(items: &mut [T], key: impl Fn(&T) -> Key) {
    for sorted in 1..items.len() {
        let mut at = sorted;
        while at > 0 && key(&items[at]) < key(&items[at - 1]) {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
}
