//! Memory that searches hand on to each other, so that its pages stay mapped.

use std::sync::{Arc, Mutex, PoisonError};

use exempla_core::arena::Block;
use memmap2::MmapMut;

/// The memory for a search could not be reserved.
#[derive(Debug, thiserror::Error)]
#[error("cannot reserve {bytes} bytes of memory: {cause}")]
pub struct ReserveError {
    bytes: usize,
    cause: std::io::Error,
}

/// Holds the memory of the last search that ended.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool(Arc<Mutex<Option<MmapMut>>>);

impl Pool {
    pub fn lease(&self, bytes: usize) -> Result<Lease, ReserveError> {
        let memory = match self.swap(None).filter(|memory| memory.len() == bytes) {
            Some(kept) => kept,
            None => MmapMut::map_anon(bytes).map_err(|cause| ReserveError { bytes, cause })?,
        };
        Ok(Lease { memory: Some(memory), home: self.clone() })
    }

    fn swap(&self, memory: Option<MmapMut>) -> Option<MmapMut> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), memory)
    }
}

/// Memory that returns to its pool when dropped.
pub(super) struct Lease {
    memory: Option<MmapMut>,
    home: Pool,
}

impl Lease {
    pub fn blocks(&mut self) -> &mut [Block] {
        Block::within(self.memory.as_deref_mut().unwrap_or_default())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.home.swap(self.memory.take());
    }
}
