//! The paths that end in a factor or a cover, best first.

use bytemuck::{Pod, Zeroable};

use super::link::Path;
use crate::arena::Arena;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lead {
    pub(super) path: Path,
    /// The bits that the path explains, less those that it takes to say.
    pub(super) score: i32,
    /// The same for paths that leave the same goal.
    pub(super) hash: u32,
}

pub(super) struct Beam<'m> {
    leads: &'m mut [Lead],
    len: usize,
}

impl<'m> Beam<'m> {
    pub(super) fn new(width: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self { leads: arena.take(width)?, len: 0 })
    }

    pub(super) fn leads(&self) -> &[Lead] {
        &self.leads[..self.len]
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// The score that a new lead must beat.
    #[inline]
    pub(super) fn bar(&self) -> i32 {
        self.leads().get(self.leads.len() - 1).map_or(i32::MIN, |last| last.score)
    }

    /// Adds a lead that beats the bar, in place of the worst one or of a worse path to its goal.
    pub(super) fn add(&mut self, lead: Lead) {
        let place = self.leads().partition_point(|known| known.score >= lead.score);
        let twin = self.leads().iter().position(|known| known.hash == lead.hash);
        if twin.is_none() {
            self.len = self.leads.len().min(self.len + 1);
        }
        let dropped = twin.unwrap_or(self.len - 1);
        if place <= dropped {
            self.leads.copy_within(place..dropped, place + 1);
            self.leads[place] = lead;
        }
    }
}
