//! Programs and formulas as a few dozen bytes, for flash, for a wire, or for a device that has no parser.
//!
//! A record is a label of four bytes, a version byte, the length of its body in two bytes, that body as a postcard
//! stream, and the CRC-32 of all that comes before. Lengths and sums have their low byte first. Bytes after a record
//! are ignored, so the rest of a flash page may hold anything.
//!
//! ```
//! use exempla_core::binary;
//! use exempla_core::lang::text;
//!
//! let (program, style) = text::parse("exempla program 1\nfn double(n: int) -> int\nreturn n * 2").unwrap();
//! let mut bytes = Vec::new();
//! binary::save_program(&program, &style, &mut bytes);
//! assert_eq!(binary::load_program(&bytes).unwrap().0, program);
//! assert_eq!(binary::load_program(&bytes[..20]).unwrap_err(), binary::BadRecord::Cut);
//! ```

#[cfg(feature = "fit")]
mod formula;
mod frame;
mod program;

#[cfg(feature = "fit")]
pub use formula::{SavedFormula, load_formula, save_formula};
pub use frame::{BadRecord, VERSION};
pub(crate) use program::unpack;
pub use program::{ProgramRecord, is_program, load_program, save_program};
