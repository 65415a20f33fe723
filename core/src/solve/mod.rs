//! Equations that the searches and the fits solve for their constants.

#[cfg(feature = "checksum")]
pub(crate) mod binary;
#[cfg(feature = "checksum")]
pub(crate) mod congruence;
pub(crate) mod lift;
pub(crate) mod modular;
pub(crate) mod polynomial;
pub(crate) mod squares;
