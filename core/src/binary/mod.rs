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
mod program;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
#[cfg(feature = "fit")]
pub use formula::{SavedFormula, load_formula, save_formula};
pub use program::{ProgramRecord, is_program, load_program, save_program};
use serde::{Deserialize, Serialize};

use crate::lang::Flaw;

/// The version that is written. Later builds read every earlier one.
pub const VERSION: u8 = 1;

/// Names are cut to this many bytes, which is more than any printer keeps.
const LONGEST_NAME: usize = 56;

/// That of zlib and Ethernet. A table would take a kilobyte of flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

type Label = [u8; 4];

/// Why bytes are not a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadRecord {
    #[error("the bytes do not start with the label of this kind of record")]
    OtherLabel,
    #[error("the record has format version {0}, and this build reads version {VERSION}")]
    Version(u8),
    #[error("the record has been cut short")]
    Cut,
    #[error("the record is damaged: its checksum is wrong")]
    Checksum,
    #[error("the record has the right checksum, but holds something that this build does not know")]
    Unknown,
    #[error(transparent)]
    Flaw(#[from] Flaw),
}

type Loaded<T> = Result<T, BadRecord>;

/// Writes a record around what `body` writes. That is called twice, first to measure.
fn seal(label: Label, out: &mut dyn FnMut(u8), body: &dyn Fn(&mut Writer<'_>)) {
    // The capacities of programs and formulas keep a body far below 64 KiB.
    let mut len = 0u16;
    body(&mut Writer(&mut |_| len += 1));
    let mut digest = CRC.digest();
    let mut writer = Writer(&mut |byte| {
        digest.update(&[byte]);
        out(byte);
    });
    writer.put(&(label, VERSION, len.to_le_bytes()));
    body(&mut writer);
    digest.finalize().to_le_bytes().into_iter().for_each(out);
}

/// The body of the record at the start of `bytes`, if that is whole.
fn open(label: Label, bytes: &[u8]) -> Loaded<Reader<'_>> {
    if bytes.iter().zip(label).any(|(&byte, wanted)| byte != wanted) {
        return Err(BadRecord::OtherLabel);
    }
    let (&[.., version, low, high], rest) = bytes.split_first_chunk::<7>().ok_or(BadRecord::Cut)?;
    let (body, rest) = rest.split_at_checked(u16::from_le_bytes([low, high]).into()).ok_or(BadRecord::Cut)?;
    let sum = u32::from_le_bytes(*rest.first_chunk().ok_or(BadRecord::Cut)?);
    if sum != CRC.checksum(&bytes[..bytes.len() - rest.len()]) {
        return Err(BadRecord::Checksum);
    }
    if version == VERSION { Ok(Reader(body)) } else { Err(BadRecord::Version(version)) }
}

struct Writer<'a>(&'a mut dyn FnMut(u8));

impl Writer<'_> {
    fn put(&mut self, value: &impl Serialize) {
        // Only the sink could fail, and this one takes everything.
        _ = postcard::to_extend(value, self);
    }

    /// A count, an index or a tag.
    fn index(&mut self, index: usize) {
        self.put(&(index as u32));
    }

    fn name(&mut self, name: &str) {
        self.put(&&name[..name.floor_char_boundary(LONGEST_NAME)]);
    }
}

impl Extend<u8> for &mut Writer<'_> {
    fn extend<Bytes: IntoIterator<Item = u8>>(&mut self, bytes: Bytes) {
        bytes.into_iter().for_each(&mut *self.0);
    }
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> Loaded<T> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| BadRecord::Unknown)?;
        self.0 = rest;
        Ok(value)
    }

    #[inline(never)]
    fn index(&mut self) -> Loaded<usize> {
        self.take::<u32>().map(|index| index as usize)
    }

    /// The item whose index comes next.
    fn one_of<T: Copy>(&mut self, items: &[T]) -> Loaded<T> {
        items.get(self.index()?).copied().ok_or(BadRecord::Unknown)
    }

    fn end(self) -> Loaded<()> {
        require(self.0.is_empty())
    }
}

fn require(holds: bool) -> Loaded<()> {
    if holds { Ok(()) } else { Err(BadRecord::Unknown) }
}
