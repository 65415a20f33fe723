//! Equations that the searches and the fits solve for their constants.

pub(crate) mod lift;
pub(crate) mod modular;
pub(crate) mod polynomial;
pub(crate) mod squares;
