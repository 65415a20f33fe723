//! Local improvement: applies chains until no city has one.

use super::chain::Chain;
use super::instance::Instance;
use super::ring::{self, Ring};
use super::{City, Length};
use crate::arena::Arena;
use crate::resume::Work;

/// A queue of the cities that may still start a chain.
#[derive(Debug)]
pub(super) struct Improver<'m> {
    queue: &'m mut [City],
    is_queued: &'m mut [u8],
    head: usize,
    len: usize,
}

impl<'m> Improver<'m> {
    pub const BYTES_PER_CITY: usize = 5;

    pub fn new(count: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { queue: arena.take(count)?, is_queued: arena.take(count)?, head: 0, len: 0 })
    }

    /// Queues every city of a tour.
    pub fn start(&mut self, order: &[City]) {
        self.queue.copy_from_slice(order);
        self.is_queued.fill(1);
        (self.head, self.len) = (0, order.len());
    }

    fn push(&mut self, city: City) {
        if core::mem::replace(&mut self.is_queued[city as usize], 1) == 0 {
            self.queue[(self.head + self.len) % self.queue.len()] = city;
            self.len += 1;
        }
    }

    /// Tries the next city of the queue on the tour in `cells`. Gives the gain and the work, or
    /// nothing once the queue is empty.
    pub fn advance(
        &mut self,
        instance: &Instance,
        cells: &mut [u32],
        scratch: &mut [City],
    ) -> Option<(Length, Work)> {
        self.len = self.len.checked_sub(1)?;
        let city = self.queue[self.head];
        self.head = (self.head + 1) % self.queue.len();
        self.is_queued[city as usize] = 0;
        let (ring, mut work) = (Ring::new(cells), 0);
        for before in [false, true] {
            let mut chain = Chain::new(instance, ring, city, before);
            let gain = chain.search();
            work += chain.work;
            if gain > 0 {
                let pieces = chain.pieces();
                for piece in &pieces {
                    self.push(ring.at(piece.start));
                    self.push(ring.at(piece.start + piece.len - 1));
                }
                return Some((gain, work + 100 + ring::rearrange(cells, &pieces, scratch) as Work / 2));
            }
        }
        Some((0, work))
    }
}
