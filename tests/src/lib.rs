//! What the end-to-end tests share.

mod command;

pub use command::{Ended, Folder, command, exempla};
