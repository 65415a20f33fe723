//! The searches for a program that fits a task, and the driver that runs them.

mod bank;
mod builder;
mod costs;
mod driver;
mod examiner;
mod focus;
mod idiom;
mod job;
mod lines;
mod machine;
mod operators;
mod plan;
mod relay;
mod simplify;
mod sketch;
mod sweep;

pub use costs::{Cost, Costs, Guide, HandSet, MAX_SUGGESTED, Part, Symbol, Symbols, evidence};
pub use driver::{Config, Driver, Language, SetupError, Slot};
pub use idiom::Idiom;
pub use job::{Answer, Brief, Job};
pub use lines::{PAPER_LINES, PAPER_OPTIONS, TopN, paper_line, paper_program};
pub use operators::{Operators, UnknownOperator};
pub use plan::{MAX_JOBS, Searches};
pub use relay::{Leg, Relay};
pub use simplify::simplify;
