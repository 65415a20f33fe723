//! Memory for one search.

use core::mem::MaybeUninit;

use exempla_core::arena::{Arena, Block};

use crate::pointer;
use crate::status::{EXEMPLA_OUT_OF_MEMORY, Result};

/// Memory whose owner makes sure that it outlives whatever is put in it.
pub struct Room {
    pub arena: Arena<'static>,
}

/// `bytes`, which must hold a `T` on this platform, as on every other.
pub const fn charge<T>(bytes: usize) -> usize {
    assert!(size_of::<T>() <= bytes, "the type has grown: raise the bytes charged for it");
    bytes
}

impl Room {
    /// Takes the same number of blocks from `size` bytes however they are aligned.
    ///
    /// # Safety
    /// Nothing else uses the bytes while anything put in them is in use. Borrowers write before they read.
    pub unsafe fn lent(bytes: *mut u8, size: usize) -> Result<Self> {
        pointer::check(bytes, size, "memory")?;
        let count =
            size.checked_sub(align_of::<Block>() - 1).ok_or(EXEMPLA_OUT_OF_MEMORY)? / size_of::<Block>();
        let first = bytes.wrapping_add(bytes.align_offset(align_of::<Block>()));
        // SAFETY: aligning skips less than a block, and at least that much was left over.
        Ok(unsafe { Self::new(first.cast(), count) })
    }

    /// # Safety
    /// As for [`Self::lent`], and there are `count` blocks.
    pub unsafe fn new(first: *mut Block, count: usize) -> Self {
        // SAFETY: passed on from the caller.
        Self { arena: Arena::new(unsafe { core::slice::from_raw_parts_mut(first, count) }) }
    }

    /// Room for `count` values. Each is charged `BYTES`, whatever this platform's pointers make of it, so
    /// that every platform has the same memory left and hence the same answer.
    pub fn place<T, const BYTES: usize>(&mut self, count: usize) -> Result<&'static mut [MaybeUninit<T>]> {
        const { charge::<T>(BYTES) };
        const { assert!(align_of::<T>() <= align_of::<Block>()) };
        let blocks = self.arena.blocks(count * BYTES).ok_or(EXEMPLA_OUT_OF_MEMORY)?;
        // SAFETY: the values fit and are aligned, and the arena hands these blocks out only once.
        Ok(unsafe { core::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast(), count) })
    }

    /// All that is left.
    pub fn rest(mut self) -> &'static mut [Block] {
        self.arena.blocks(self.arena.bytes_left()).unwrap_or_default()
    }
}
