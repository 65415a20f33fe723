//! Errors as Java hears of them.

use std::fmt::Display;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// The names of `ExemplaException.Reason`, and `CLOSED` for an `IllegalStateException`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    BadInput,
    NoAnswer,
    OutOfMemory,
    OutOfSteps,
    Interrupted,
    Closed,
    Internal,
}

impl Reason {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BadInput => "BAD_INPUT",
            Self::NoAnswer => "NO_ANSWER",
            Self::OutOfMemory => "OUT_OF_MEMORY",
            Self::OutOfSteps => "OUT_OF_STEPS",
            Self::Interrupted => "INTERRUPTED",
            Self::Closed => "CLOSED",
            Self::Internal => "INTERNAL",
        }
    }

    pub(crate) fn because(self, cause: impl Display) -> Failure {
        Failure { reason: self, message: cause.to_string() }
    }
}

pub(crate) struct Failure {
    pub(crate) reason: Reason,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn garbled() -> Self {
        Reason::Internal.because("the jar and the native library do not match")
    }

    /// The caller's mistake, unless `is_memory`.
    pub(crate) fn of(cause: impl Display, is_memory: bool) -> Self {
        if is_memory { Reason::OutOfMemory } else { Reason::BadInput }.because(cause)
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(cause: E) -> Self {
        Reason::BadInput.because(cause)
    }
}
