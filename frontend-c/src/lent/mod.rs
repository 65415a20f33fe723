//! Synthesis in the caller's memory, which holds the examples and then the search.

mod examples;
mod fit;
mod room;
mod search;

use core::ptr::NonNull;

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::guide::Prior;
use exempla_core::lang::{Library, Program};
use exempla_core::resume::{Status, Work};
use exempla_core::search::{
    Config, Ending, Guide, HandSet, Language, MAX_SUGGESTED, Operators, Searches, SetupError,
};
use exempla_core::task::Task;

use self::examples::Examples;
pub use self::fit::Fit;
pub use self::room::{Room, charge};
use self::search::Search;
use crate::hints::Hints;
use crate::status::*;
use crate::value::Field;

pub struct Lent {
    memory: NonNull<[Block]>,
    examples: Examples,
    model: Option<Prior<'static>>,
    forbidden: Operators,
    constants: heapless::Vec<i32, MAX_SUGGESTED, u8>,
    search: Option<&'static mut Search>,
}

impl Lent {
    pub fn new(room: Room, tolerance: u32) -> Self {
        let memory = room.rest().into();
        Self {
            memory,
            examples: Examples::within(tolerance),
            model: None,
            forbidden: Operators::default(),
            constants: heapless::Vec::new(),
            search: None,
        }
    }

    pub fn load_model(&mut self, model: &'static [u8]) -> Result {
        let model = Prior::load(model).map_err(|cause| EXEMPLA_BAD_MODEL.because(cause))?;
        self.model = Some(model);
        Ok(())
    }

    pub fn hint(&mut self, hints: Hints) -> Result {
        if hints.allowed_misses > 0 || !hints.sketch.is_empty() || !hints.library.is_empty() {
            return Err(
                EXEMPLA_UNSUPPORTED.because("`allowed_misses`, `sketch` and `library` need a hosted context")
            );
        }
        (self.forbidden, self.constants) = (hints.forbidden, hints.constants.iter().copied().collect());
        Ok(())
    }

    /// Nothing may be using a [`Self::room`].
    pub fn add(&mut self, inputs: &[Field], output: Field) -> Result {
        self.end_search();
        // SAFETY: no search is using the memory.
        self.examples.add(bytemuck::cast_slice_mut(unsafe { self.memory.as_mut() }), inputs, output)
    }

    pub fn clear(&mut self) {
        self.end_search();
        self.examples.clear();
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
        self.search.is_some()
    }

    pub fn end_search(&mut self) {
        self.search = None;
    }

    /// Nothing may be using a [`Self::room`].
    #[inline(never)]
    pub fn start(&mut self, seed: u64, level: Level) -> Result {
        let task = self.task()?;
        let mut costs = HandSet.costs(task);
        costs.forbid(self.forbidden);
        self.constants.iter().for_each(|&constant| _ = costs.suggest(constant));
        // SAFETY: `add` and `room`'s callers end the search first.
        let room = unsafe { self.room() };
        let config = Config {
            ranker: None,
            tables: exempla_core::prior::Tables::UNTRAINED,
            language: Language::Full,
            searches: Searches::default(),
            library: if cfg!(feature = "hosted") { Library::STANDARD } else { Library::PACKED },
            costs,
            seed,
            level,
        };
        self.search = Some(Search::start(task, config, self.model.as_ref(), room)?);
        Ok(())
    }

    pub fn step(&mut self, budget: Work) -> Result<(Status, Work)> {
        self.search.as_mut().ok_or_else(not_started)?.step(self.model.as_ref(), budget)
    }

    pub fn program(&self) -> Result<Option<&Program>> {
        Ok(self.search.as_ref().ok_or_else(not_started)?.driver().and_then(|it| Some(&it.answer()?.program)))
    }

    /// Whether the best program so far is too short to fit by chance.
    pub fn is_sure(&self) -> Result<bool> {
        let driver = self.search.as_ref().ok_or_else(not_started)?.driver();
        Ok(driver.and_then(|driver| driver.is_sure()).ok_or(EXEMPLA_NOT_FOUND)?)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.search.as_ref()?.driver()?.ending()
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
