//! Memory to lend to the core.

use exempla_core::arena::{Arena, Block};
use exempla_core::{formula, tour};
use memmap2::MmapMut;

/// The memory for a search could not be reserved.
#[derive(Debug, thiserror::Error)]
#[error("cannot reserve {bytes} bytes of memory: {cause}")]
pub struct ReserveError {
    bytes: usize,
    cause: std::io::Error,
}

impl From<ReserveError> for formula::Error {
    fn from(_: ReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl From<ReserveError> for tour::Error {
    fn from(_: ReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// What a search's smaller allocations and its network take. Those abort if they fail, so memory is refused unless
/// this much is left beside it.
const HEADROOM: usize = 16 << 20;

/// Pages that the system provides only once they are touched.
#[derive(Debug)]
pub struct Memory {
    pages: MmapMut,
    bytes: usize,
}

impl Memory {
    /// Reserves whole blocks that hold at least `bytes`.
    pub fn new(bytes: usize) -> Result<Self, ReserveError> {
        let whole = bytes.checked_next_multiple_of(size_of::<Block>()).unwrap_or(bytes);
        let pages = MmapMut::map_anon(whole).map_err(|cause| ReserveError { bytes, cause })?;
        Self::ensure(0)?;
        Ok(Self { pages, bytes })
    }

    /// Fails unless the system could give `bytes` more just now, and some headroom. A host that must not abort asks
    /// this before a call that allocates in proportion to its data.
    pub fn ensure(bytes: usize) -> Result<(), ReserveError> {
        let bytes = bytes.saturating_add(HEADROOM);
        MmapMut::map_anon(bytes).map(drop).map_err(|cause| ReserveError { bytes, cause })
    }

    /// The bytes that were asked for.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// All of it. It stays in place when this value moves.
    pub fn blocks(&mut self) -> &mut [Block] {
        Block::within(&mut self.pages)
    }

    /// All of it, to be divided.
    pub fn arena(&mut self) -> Arena<'_> {
        Arena::new(self.blocks())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_size_is_granted_in_blocks_or_refused() {
        assert_eq!([0, 1, 64, 65].map(|bytes| Memory::new(bytes).unwrap().blocks().len()), [0, 1, 1, 2]);
        assert!(Memory::new(usize::MAX).is_err() && Memory::new(usize::MAX / 4).is_err());
    }
}
