//! Lent memory, handed out as typed slices.

use bytemuck::{Pod, Zeroable};

/// The unit of lent memory: one cache line, aligned for any vector.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [u8; 64]);

impl Block {
    /// A block for initialising arrays. Borrowers never rely on the contents.
    pub const ZERO: Self = Self([0; 64]);

    /// The aligned blocks inside `bytes`.
    pub fn within(bytes: &mut [u8]) -> &mut [Self] {
        bytemuck::pod_align_to_mut(bytes).1
    }
}

/// Splits lent memory from the front. Nothing is touched until its borrower writes to it.
#[derive(Debug, Default)]
pub struct Arena<'m> {
    free: &'m mut [Block],
}

impl<'m> Arena<'m> {
    /// Borrows `memory`, whose contents may be anything.
    pub fn new(memory: &'m mut [Block]) -> Self {
        Self { free: memory }
    }

    /// The bytes not yet handed out.
    pub fn bytes_left(&self) -> usize {
        size_of_val(self.free)
    }

    /// Takes whole blocks that hold at least `bytes`, or nothing if they are not there.
    pub fn blocks(&mut self, bytes: usize) -> Option<&'m mut [Block]> {
        self.free.split_off_mut(..bytes.div_ceil(size_of::<Block>()))
    }

    /// Takes `count` items with unspecified contents.
    pub fn take<T: Pod>(&mut self, count: usize) -> Option<&'m mut [T]> {
        let bytes = count.checked_mul(size_of::<T>())?;
        let room: &mut [u8] = bytemuck::cast_slice_mut(self.blocks(bytes)?);
        Some(bytemuck::cast_slice_mut(&mut room[..bytes]))
    }

    /// Takes `count` items, each set to `value`.
    pub fn filled<T: Pod>(&mut self, count: usize, value: T) -> Option<&'m mut [T]> {
        let items = self.take(count)?;
        items.fill(value);
        Some(items)
    }
}
