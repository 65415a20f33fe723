//! Searches that choose a program one line at a time.

mod cheapest;
mod proposal;
mod prune;
mod repair;
mod screen;
mod top_n;
mod vocabulary;

pub(crate) use cheapest::CheapestFirst;
pub(crate) use repair::Repair;
pub use top_n::{PAPER_LINES, PAPER_OPTIONS, TopN, paper_line, paper_program};
pub(crate) use vocabulary::suits_paper;

use super::costs::{Cost, Part, Symbols};
use super::job::Move;
use crate::lang::{Line, Program};

fn propose(program: Program, cost: Cost) -> Move {
    let symbols =
        program.lines().iter().fold(Symbols::default().with(Part::Line), |symbols, line| match line {
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) => symbols.with(value.op),
            _ => symbols,
        });
    Move::Propose(program, cost, symbols)
}
