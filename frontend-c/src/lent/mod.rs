//! Synthesis in the caller's memory, which holds the examples and then the search.

mod examples;
mod room;

use core::ptr::NonNull;

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::guide::Prior;
use exempla_core::lang::Program;
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{Config, Driver, Guide, HandSet, Language, MAX_JOBS, Searches, SetupError, Slot};
use exempla_core::task::Task;

use self::examples::Examples;
pub use self::room::Room;
use crate::status::*;
use crate::value::Field;

/// What a driver and each of its slots take on any platform.
const DRIVER_BYTES: usize = 2560;
const SLOT_BYTES: usize = 8192;
/// By default there is a slot for each this many bytes.
const BYTES_PER_JOB: usize = 30 << 10;

pub struct Lent {
    memory: NonNull<[Block]>,
    examples: Examples,
    model: Option<&'static [u8]>,
    jobs: usize,
    /// It borrows the examples and the memory after them.
    driver: Option<&'static mut Driver<'static, 'static>>,
}

impl Lent {
    pub fn new(room: Room, jobs: u32) -> Self {
        let memory = room.rest().into();
        Self { memory, examples: Examples::default(), model: None, jobs: jobs as usize, driver: None }
    }

    pub fn load_model(&mut self, model: &'static [u8]) -> Result {
        Prior::load(model).map_err(|cause| EXEMPLA_BAD_MODEL.because(cause))?;
        self.model = Some(model);
        Ok(())
    }

    /// Nothing may be using a [`Self::room`].
    pub fn add(&mut self, inputs: &[Field], output: Field) -> Result {
        self.end_search();
        // SAFETY: no search is using the memory.
        self.examples.add(bytemuck::cast_slice_mut(unsafe { self.memory.as_mut() }), inputs, output)
    }

    pub fn clear(&mut self) {
        (self.driver, self.examples) = (None, Examples::default());
    }

    pub fn task(&self) -> Result<Task<'static>> {
        // SAFETY: these words lie before any room, and change only after the search has ended.
        let words =
            unsafe { core::slice::from_raw_parts(self.memory.as_ptr().cast(), self.examples.words()) };
        self.examples.task(words).ok_or_else(no_examples)
    }

    /// The memory after the examples.
    ///
    /// # Safety
    /// What is put there must not be used after the next call of this or of [`Self::add`].
    pub unsafe fn room(&mut self) -> Room {
        let used = (self.examples.words() * size_of::<i32>()).div_ceil(size_of::<Block>());
        // SAFETY: the examples are inside the memory, and the caller vouches for the rest.
        unsafe { Room::new(self.memory.as_ptr().cast::<Block>().add(used), self.memory.len() - used) }
    }

    pub fn is_searching(&self) -> bool {
        self.driver.is_some()
    }

    pub fn end_search(&mut self) {
        self.driver = None;
    }

    /// Nothing may be using a [`Self::room`].
    pub fn start(&mut self, seed: u64, level: Level) -> Result {
        let task = self.task()?;
        let prior = self.model.and_then(|model| Prior::load(model).ok());
        let costs = prior.map_or_else(|| HandSet.costs(task), |prior| prior.costs(task));
        // SAFETY: `add` and `room`'s callers end the search first.
        let mut room = unsafe { self.room() };
        let place = room.place::<_, DRIVER_BYTES>(1)?;
        let jobs = if self.jobs == 0 { room.arena.bytes_left() / BYTES_PER_JOB } else { self.jobs };
        let slots = room.place::<Slot, SLOT_BYTES>(jobs.clamp(1, MAX_JOBS))?;
        for slot in slots.iter_mut() {
            slot.write(None);
        }
        // SAFETY: every slot has just been written.
        let slots = unsafe { core::slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), slots.len()) };
        let config = Config { language: Language::Full, searches: Searches::default(), costs, seed, level };
        self.driver = Some(place[0].write(Driver::new(task, config, slots, room.rest())?));
        Ok(())
    }

    pub fn step(&mut self, budget: Work) -> Result<(Status, Work)> {
        let driver = self.driver.as_mut().ok_or_else(not_started)?;
        Ok((driver.step(budget), driver.work()))
    }

    pub fn program(&self) -> Result<Option<&Program>> {
        Ok(self.driver.as_ref().ok_or_else(not_started)?.answer().map(|answer| &answer.program))
    }
}

pub fn no_examples() -> Failure {
    EXEMPLA_WRONG_ORDER.because("there are no examples")
}

pub fn not_started() -> Failure {
    EXEMPLA_WRONG_ORDER.because("no search for a program is in progress")
}

impl From<SetupError> for Failure {
    fn from(cause: SetupError) -> Self {
        if cause == SetupError::OutOfMemory { EXEMPLA_OUT_OF_MEMORY } else { EXEMPLA_BAD_INPUT }
            .because(cause)
    }
}
