//! Memory that searches hand on to each other, so that its pages stay mapped.

use std::sync::{Arc, Mutex, PoisonError};

use exempla_core::arena::Block;

use crate::{Memory, ReserveError};

/// Holds the memory of the last search that ended.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool(Arc<Mutex<Option<Memory>>>);

impl Pool {
    pub fn lease(&self, bytes: usize) -> Result<Lease, ReserveError> {
        let memory = match self.swap(None).filter(|memory| memory.bytes() == bytes) {
            Some(kept) => kept,
            None => Memory::new(bytes)?,
        };
        Ok(Lease { memory: Some(memory), home: self.clone() })
    }

    fn swap(&self, memory: Option<Memory>) -> Option<Memory> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), memory)
    }
}

/// Memory that returns to its pool when dropped.
pub(super) struct Lease {
    memory: Option<Memory>,
    home: Pool,
}

impl Lease {
    pub fn blocks(&mut self) -> &mut [Block] {
        self.memory.as_mut().map(Memory::blocks).unwrap_or_default()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.home.swap(self.memory.take());
    }
}
