//! Searches that choose a program one line at a time.

mod cheapest;
mod proposal;
mod repair;
mod screen;
mod top_n;
mod vocabulary;

pub(crate) use cheapest::CheapestFirst;
pub(crate) use repair::Repair;
pub use top_n::{PAPER_LINES, PAPER_OPTIONS, TopN, paper_line, paper_program};
pub(crate) use vocabulary::suits_paper;
