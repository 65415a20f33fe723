//! What every record has around its body, and the reading and writing of the body's numbers.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use serde::{Deserialize, Serialize};

use crate::lang::Flaw;

/// The version that is written. Later builds read every earlier one.
pub const VERSION: u8 = 1;

/// Names are cut to this many bytes, which is more than any printer keeps.
const LONGEST_NAME: usize = 56;

/// That of zlib and Ethernet. A table would take a kilobyte of flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

pub(super) type Label = [u8; 4];

/// Why bytes are not a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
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

pub(super) type Loaded<T> = Result<T, BadRecord>;

/// Writes a record around what `body` writes. That is called twice, first to measure.
pub(super) fn seal(label: Label, out: &mut dyn FnMut(u8), body: &dyn Fn(&mut Writer<'_>)) {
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
pub(super) fn open(label: Label, bytes: &[u8]) -> Loaded<Reader<'_>> {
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

pub(super) struct Writer<'a>(pub(super) &'a mut dyn FnMut(u8));

impl Writer<'_> {
    pub(super) fn put(&mut self, value: &impl Serialize) {
        // Only the sink could fail, and this one takes everything.
        _ = postcard::to_extend(value, self);
    }

    /// A count, an index or a tag.
    pub(super) fn index(&mut self, index: usize) {
        self.put(&(index as u32));
    }

    pub(super) fn name(&mut self, name: &str) {
        // Indexing would link the wording of its panic into firmware.
        self.put(&name.get(..name.floor_char_boundary(LONGEST_NAME)).unwrap_or_default());
    }
}

impl Extend<u8> for &mut Writer<'_> {
    fn extend<Bytes: IntoIterator<Item = u8>>(&mut self, bytes: Bytes) {
        bytes.into_iter().for_each(&mut *self.0);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take<T: Deserialize<'a>>(&mut self) -> Loaded<T> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| BadRecord::Unknown)?;
        self.0 = rest;
        Ok(value)
    }

    #[inline(never)]
    pub(super) fn index(&mut self) -> Loaded<usize> {
        self.take::<u32>().map(|index| index as usize)
    }

    pub(super) fn end(self) -> Loaded<()> {
        require(self.0.is_empty())
    }
}

pub(super) fn require(holds: bool) -> Loaded<()> {
    if holds { Ok(()) } else { Err(BadRecord::Unknown) }
}
