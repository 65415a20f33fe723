//! Short round trips and paths through cities.
//!
//! [`Search`] is the default: it draws tours from a bigram model, improves them, and learns from the
//! improved tours. [`Salesperson`] is the paper's machine, which leaves everything to EM.

mod chain;
mod cities;
mod cycles;
mod improve;
mod instance;
mod kdtree;
mod population;
mod reals;
mod reduction;
mod ring;
mod route;
mod salesperson;
mod sample;
mod search;
mod space;
mod splice;
mod worker;

#[cfg(test)]
mod tests;

pub use cities::{
    Cities, City, Error, Length, MAX_CITIES, MAX_COORDINATE, MAX_MATRIX, Metric, Point, legs, on_sphere,
};
pub use instance::Instance;
pub use reals::Reals;
pub use route::Route;
pub use salesperson::Salesperson;
pub use search::{Learning, Options, Search};
pub use space::{Projection, Space};
pub use worker::{Job, Worker};

use crate::random::below;

type Random = rand_xoshiro::Xoshiro128PlusPlus;
