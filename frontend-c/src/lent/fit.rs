//! A fit in steps, which can pause inside a move.

use core::mem::MaybeUninit;
use core::pin::Pin;
use core::ptr::NonNull;
use core::task::{Context, Waker};

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::formula::{Options, Search, Table, WORK_A_PAUSE};
use exempla_core::resume::{Status, Work};

use super::{Room, charge};
use crate::status::{EXEMPLA_OUT_OF_MEMORY, Result};

/// What a search, a [`Fit`] and a paused move take on any platform.
const SEARCH_BYTES: usize = charge::<Search>(3072);
const FIT_BYTES: usize = charge::<Fit>(128);
const MOVE_BYTES: usize = 11 << 10;

/// It lies in a room, with all that it points to.
pub struct Fit {
    /// While a move is paused, only that may touch it.
    search: NonNull<Search<'static>>,
    paused: Option<Pin<&'static mut dyn Future<Output = ()>>>,
    /// Where a paused move lies.
    place: NonNull<[Block]>,
    granted: Work,
    /// The work of the finished moves, and what the paused one's pauses stand for.
    work: Work,
    pub options: Options,
}

impl Fit {
    /// The most memory that it can use.
    pub fn bytes_for(table: &Table, options: &Options) -> usize {
        SEARCH_BYTES + FIT_BYTES + MOVE_BYTES + Search::bytes_for(table, options)
    }

    pub fn start(
        table: &Table,
        options: &Options,
        level: Level,
        mut room: Room,
    ) -> Result<&'static mut Self> {
        let (fit, search) = (room.place::<Self, FIT_BYTES>(1)?, room.place::<_, SEARCH_BYTES>(1)?);
        let place = room.arena.blocks(MOVE_BYTES).ok_or(EXEMPLA_OUT_OF_MEMORY)?.into();
        let search: &mut Search = search[0].write(Search::new(table, options, level, &mut room.arena)?);
        let work = search.work();
        Ok(fit[0].write(Self {
            search: search.into(),
            paused: None,
            place,
            granted: 0,
            work,
            options: *options,
        }))
    }

    /// Gives the status and all the work so far.
    pub fn step(&mut self, budget: Work) -> (Status, Work) {
        self.granted = self.granted.saturating_add(budget);
        loop {
            if self.paused.is_none() && self.search().status() == Status::Finished {
                return (Status::Finished, self.work);
            } else if self.work >= self.granted {
                return (Status::Running, self.work);
            } else if self.paused.is_some() {
                self.resume();
            } else if !self.begin_move() {
                self.search().advance();
                self.work = self.search().work();
            }
        }
    }

    /// The search, after the rest of any paused move.
    pub fn search(&mut self) -> &mut Search<'static> {
        while self.paused.is_some() {
            self.resume();
        }
        // SAFETY: no move is paused, and none can begin while this is borrowed.
        unsafe { self.search.as_mut() }
    }

    /// Readies the next move, unless this compiler has made it too large for its place.
    #[inline(never)]
    fn begin_move(&mut self) -> bool {
        fn put<F: Future<Output = ()> + 'static>(
            place: NonNull<[Block]>,
            make: impl FnOnce() -> F,
        ) -> Option<Pin<&'static mut dyn Future<Output = ()>>> {
            (size_of::<F>() <= MOVE_BYTES && align_of::<F>() <= align_of::<Block>()).then_some(())?;
            // SAFETY: it fits, and stays there until it has ended. One that is given up owns nothing, and nothing
            // points to it.
            Some(unsafe { Pin::new_unchecked(place.cast::<MaybeUninit<F>>().as_mut().write(make())) })
        }
        // SAFETY: nothing else touches the search until the move has ended.
        let search = unsafe { self.search.as_mut() };
        self.paused = put(self.place, move || search.advance_in_parts());
        self.paused.is_some()
    }

    fn resume(&mut self) {
        let Some(paused) = &mut self.paused else { return };
        if paused.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            self.work += WORK_A_PAUSE;
        } else {
            self.paused = None;
            self.work = self.search().work();
        }
    }
}
