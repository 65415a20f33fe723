//! Wild and Porter's learning pipeline: grow a corpus, train a network on it, refactor the corpus
//! by what the network finds, and train again.
//!
//! Build it with `--profile train`.

pub mod corpus;
pub mod grow;
pub mod guide;
pub mod network;
pub mod paper;
pub mod prior;
pub mod random;
pub mod store;
pub mod training;
