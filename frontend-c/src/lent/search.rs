//! One search for a program: the model reads the task, and then the driver's jobs take turns with the memory.

use core::ptr::NonNull;

use exempla_core::arena::{Arena, Block};
use exempla_core::guide::{Prior, Reading, Trust};
use exempla_core::resume::{Meter, Resumable, Status, Work};
use exempla_core::search::{self, Config, Ending, SetupError, SmallSearch, tuning};
use exempla_core::task::Task;

use super::{Room, charge};
use crate::status::*;

type Driver = search::Driver<'static, 'static, SmallSearch<'static>>;
type Slot = search::Slot<'static, SmallSearch<'static>>;

/// What a search and its job take on any platform. The hosted build has longer programs.
const SEARCH_BYTES: usize = charge::<Search>(if cfg!(feature = "hosted") { 8512 } else { 3904 });
const SLOT_BYTES: usize = charge::<Slot>(if cfg!(feature = "hosted") { 16384 } else { 8576 });

/// It borrows the examples and the memory after them.
pub struct Search {
    task: Task<'static>,
    stage: Stage,
    /// The work before the driver's.
    meter: Meter,
    /// Whether any job has fitted in the memory.
    has_started: bool,
    /// What the model, and then each job, is lent in turn.
    memory: NonNull<[Block]>,
}

#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Stage {
    Planning { config: Config<'static>, reading: Option<Reading<'static>>, slot: NonNull<Slot> },
    Driving(Driver),
}

impl Search {
    pub fn start(
        task: Task<'static>,
        config: Config<'static>,
        model: Option<&Prior<'_>>,
        mut room: Room,
    ) -> Result<&'static mut Self> {
        let place = &mut room.place::<Self, SEARCH_BYTES>(1)?[0];
        let slot = room.place::<Slot, SLOT_BYTES>(1)?[0].write(None).into();
        let mut memory = NonNull::from(room.rest());
        // SAFETY: nothing else has the memory until the reading is over.
        let reading = model.map(|model| Reading::new(model, Arena::new(unsafe { memory.as_mut() })));
        let stage = Stage::Planning { config, reading, slot };
        Ok(place.write(Self { task, stage, meter: Meter::default(), has_started: false, memory }))
    }

    pub fn driver(&self) -> Option<&Driver> {
        if let Stage::Driving(driver) = &self.stage { Some(driver) } else { None }
    }

    /// Gives the status and all the work so far. `model` is the one that the search started with.
    pub fn step(&mut self, model: Option<&Prior<'_>>, mut budget: Work) -> Result<(Status, Work)> {
        if self.driver().is_none() {
            self.meter.grant(budget);
            self.read(model);
            self.plan()?;
            budget = self.meter.granted().saturating_sub(self.meter.spent());
        }
        let Stage::Driving(driver) = &mut self.stage else {
            return Ok((Status::Running, self.meter.spent()));
        };
        driver.step(budget);
        while driver.needs_memory() && driver.has_credit() {
            // SAFETY: a driver that needs memory holds none.
            driver.lend(unsafe { self.memory.as_mut() });
            self.has_started |= !driver.needs_memory() && driver.status() == Status::Running;
            driver.step(0);
        }
        if driver.ending() == Some(Ending::Memory) && !self.has_started {
            return Err(SetupError::OutOfMemory.into());
        }
        Ok((driver.status(), self.meter.spent() + driver.work()))
    }

    #[inline(never)]
    fn read(&mut self, model: Option<&Prior<'_>>) {
        let Stage::Planning { config: Config { costs, .. }, reading, .. } = &mut self.stage else { return };
        let both = reading.as_mut().zip(model);
        if let Some(beliefs) =
            both.and_then(|(reading, model)| reading.step(model, self.task, &mut self.meter))
        {
            // Only the cheapest columns fit, so it pays to take the model at its word.
            *costs = beliefs.steer(costs.clone(), Trust::BOLD);
            costs.forbid(costs.forbidden());
            *reading = None;
            self.meter.spend(tuning::TURN_SETUP);
        }
    }

    /// Starts the driver once the reading is over and paid for.
    #[inline(never)]
    fn plan(&mut self) -> Result {
        if let Stage::Planning { config, reading: None, slot } = &mut self.stage
            && self.meter.has_credit()
        {
            // SAFETY: the slot is in the search's room, and only the driver gets it.
            self.stage =
                Stage::Driving(Driver::in_turns(self.task, config.clone(), unsafe { slot.as_mut() })?);
        }
        Ok(())
    }
}
