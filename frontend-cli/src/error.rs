//! Why a command gave no answer, and the exit code that says so.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

pub use exempla_infer::written::quoted;

use crate::output;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input was good, but no answer was found. Exit 1.
    #[error("{0}")]
    NotFound(String),
    /// A file or an option is wrong. Exit 2.
    #[error("{0}")]
    BadInput(String),
    /// A result could not be written. Exit 2.
    #[error("cannot write {place}: {cause}")]
    Write { place: String, cause: io::Error },
}

impl Error {
    pub fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    /// Prints the error and gives its exit code.
    pub fn report(self) -> ExitCode {
        output::note(format_args!("exempla: {self}"));
        ExitCode::from(if matches!(self, Self::NotFound(_)) { 1 } else { 2 })
    }
}
