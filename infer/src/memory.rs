//! Memory to lend to the core.

use exempla_core::arena::{Arena, Block};

/// Zeroed bytes, which the system maps only once they are touched.
pub(crate) struct Memory(Vec<u8>);

impl Memory {
    pub fn new(bytes: usize) -> Self {
        Self(vec![0; bytes.next_multiple_of(size_of::<Block>()) + size_of::<Block>() - 1])
    }

    pub fn arena(&mut self) -> Arena<'_> {
        Arena::new(Block::within(&mut self.0))
    }
}
