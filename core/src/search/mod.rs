//! The searches for a program that fits a task, and the driver that runs them.

mod bank;
mod builder;
mod costs;
mod driver;
mod focus;
mod idiom;
mod job;
mod plan;
mod simplify;

pub use costs::{Cost, Costs, Guide, HandSet, Part};
pub use driver::{Config, Driver, Language, SetupError, Slot};
pub use idiom::Idiom;
pub use job::{Answer, Brief, Job};
pub use plan::MAX_JOBS;
pub use simplify::simplify;
