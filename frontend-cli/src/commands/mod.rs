//! One module for each subcommand.

use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result {
        match self {}
    }
}
