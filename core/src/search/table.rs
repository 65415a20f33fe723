//! A hash table from 40-bit hashes to numbers that touches its memory only as it fills.

use crate::arena::Arena;

type Id = u32;

const ID_BITS: u32 = 24;
const ID_MASK: u64 = (1 << ID_BITS) - 1;
/// The numbers stay below this.
pub(super) const MOST_IDS: usize = ID_MASK as usize - 1;

/// Open addressing by the hash's top bits, so that doubling reads and writes in order.
pub(super) struct Table<'m> {
    slots: &'m mut [u64],
    /// Where the table moves when it doubles.
    spare: &'m mut [u64],
    bits: u32,
    count: usize,
}

impl<'m> Table<'m> {
    pub(super) fn new(bytes: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let most = 1usize << (bytes / 12).checked_ilog2().filter(|&bits| bits >= 4)?;
        Some(Self { slots: arena.take(most)?, spare: arena.take(most / 2)?, bits: 0, count: 0 })
    }

    pub(super) fn clear(&mut self) {
        if self.slots.len() < self.spare.len() {
            core::mem::swap(&mut self.slots, &mut self.spare);
        }
        // An even number of doublings must end in the larger half.
        let most = self.slots.len().ilog2();
        self.bits = most.min(8 + most % 2);
        self.slots[..1 << self.bits].fill(0);
        self.count = 0;
    }

    pub(super) fn is_full(&self) -> bool {
        self.count >= self.slots.len().max(self.spare.len()) / 4 * 3
    }

    /// Those of up to 64 `hashes` that are seen at first glance to be present, as bits. It has no branch, so that
    /// the cache misses overlap.
    #[inline]
    pub(super) fn glance(&self, hashes: impl Iterator<Item = u64>) -> u64 {
        let last = (1 << self.bits) - 1;
        let holds = |at: usize, hash: u64| (self.slots[at] ^ hash <= ID_MASK) & (self.slots[at] != 0);
        hashes.zip(0..).fold(0, |present, (hash, place): (u64, u32)| {
            let at = (hash >> (64 - self.bits)) as usize;
            present | u64::from(holds(at, hash) | holds((at + 1) & last, hash)).wrapping_shl(place)
        })
    }

    /// Brings the slots of `hashes` into the cache.
    #[inline]
    pub(super) fn touch(&self, hashes: impl Iterator<Item = u64>) {
        core::hint::black_box(self.glance(hashes));
    }

    #[inline]
    pub(super) fn get(&self, hash: u64) -> Option<Id> {
        let slot = self.slots[place(self.slots, self.bits, hash)];
        (slot & ID_MASK).checked_sub(1).map(|id| id as Id)
    }

    /// Adds a hash that is absent, unless the table is full.
    #[inline]
    pub(super) fn insert(&mut self, hash: u64, id: Id) {
        if self.is_full() {
            return;
        }
        self.slots[place(self.slots, self.bits, hash)] = (hash & !ID_MASK) | (u64::from(id) + 1);
        self.count += 1;
        if 2 * self.count > 1 << self.bits && self.spare.len() >= 2 << self.bits {
            self.double();
        }
    }

    #[cold]
    fn double(&mut self) {
        self.spare[..2 << self.bits].fill(0);
        // Closing the gaps first spares a branch that fails half the time.
        let mut count = 0;
        for at in 0..1 << self.bits {
            let slot = self.slots[at];
            (self.slots[count], count) = (slot, count + usize::from(slot != 0));
        }
        for &slot in &self.slots[..count] {
            self.spare[place(self.spare, self.bits + 1, slot)] = slot;
        }
        core::mem::swap(&mut self.slots, &mut self.spare);
        self.bits += 1;
    }
}

/// The slot that holds `hash`, or the empty one where it belongs.
#[inline]
fn place(slots: &[u64], bits: u32, hash: u64) -> usize {
    let mut at = (hash >> (64 - bits)) as usize;
    while slots[at] != 0 && (slots[at] ^ hash) > ID_MASK {
        at = (at + 1) & ((1 << bits) - 1);
    }
    at
}
