//! Exempla for hosts: memory, threads, deadlines and vector levels.

mod settings;

pub use settings::{Cancel, Settings, Stop, levels};
