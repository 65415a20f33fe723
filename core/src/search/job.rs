//! One search with its own budget.

use core::fmt;

use fearless_simd::Level;

use super::costs::{Cost, Costs, Symbols};
use super::kinds::{AnySearch, Kinds, Request};
use super::plan::Method;
use super::verifier::{Event, Verifier};
use crate::arena::Arena;
use crate::lang::{Library, Program};
use crate::prior::{Price, Tables};
use crate::resume::{Meter, Work};
use crate::task::Task;

/// What the driver tells every search. It changes only between rounds.
#[derive(Clone, Copy, Debug)]
pub struct Env<'a> {
    pub(crate) costs: &'a Costs,
    pub(crate) tables: Tables<'a>,
    pub(crate) library: Library<'a>,
    pub(crate) level: Level,
    /// Only cheaper programs are of interest.
    pub(crate) bound: Cost,
}

/// How a search's step ended.
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(crate) enum Move {
    /// Its credit is spent.
    Paused,
    /// It has nothing cheaper than the bound left to try.
    Finished,
    /// It has a program that fits the examples in its focus.
    Propose(Program, Cost, Symbols),
}

/// A resumable search for programs.
pub(crate) trait Search {
    fn name(&self) -> &'static str;

    /// Works while `meter` has credit, or until it has something to say.
    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move;

    /// Learns that its last proposal failed, and on which example.
    fn reject(&mut self, missed: Option<usize>);

    /// Learns that its last proposal fits, and that the next need not be cheaper.
    fn seek_another(&mut self) {}

    /// The least that a program it has yet to try can cost.
    fn floor(&self) -> Cost;

    /// How many programs or columns it has run.
    fn candidates(&self) -> u64;
}

/// A program that fits every example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The simplified program.
    pub program: Program,
    /// The prior's price, which ranks answers.
    pub price: Price,
    /// What its search paid for it, which bounds that search's work.
    pub cost: Cost,
    /// The entries of the cost table that its search paid for. Without `large-programs` the banks name none.
    pub symbols: Symbols,
    /// The kind of search that found it.
    pub search: &'static str,
}

/// A search, with what it needs to run on a thread of its own.
pub struct Job<'m, S = AnySearch<'m>> {
    pub(super) search: S,
    pub(crate) verifier: Verifier<'m>,
    meter: Meter,
    pub(crate) share: u32,
    /// It waits until this much work has been done, so that easy tasks do not pay for its start.
    pub(crate) delay: Work,
    /// The work it has left in this round.
    pub(crate) quota: Work,
    pub(crate) finished: bool,
}

/// Its name, which is also its [`Word`](super::Word).
impl<'m, S: Kinds<'m>> fmt::Display for Job<'m, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.search.get().name())?;
        self.search.shape().map_or(Ok(()), |shape| write!(f, " for {shape}"))
    }
}

#[expect(private_bounds, reason = "other crates add no kinds of search")]
impl<'m, S: Kinds<'m>> Job<'m, S> {
    /// Puts a job in `slot`, or nothing if it does not fit in `arena`. It is built there in two parts, so that a
    /// small stack need not hold both at once.
    pub(super) fn start(
        slot: &mut Option<Self>,
        request: Request<'_, 'm>,
        (method, share): (Method, u32),
        mut arena: Arena<'m>,
    ) {
        let least = S::space(method, request.task, arena.bytes_left());
        let started = Verifier::take_space(request.task, least, &mut arena).and_then(|space| {
            let job = Self::idle(slot, request.task, space);
            (job.share, job.delay) = (share, method.delay());
            job.search.start(request, method, least, arena)
        });
        if started.is_none() {
            *slot = None;
        }
    }

    #[inline(never)]
    fn idle<'s>(slot: &'s mut Option<Self>, task: Task<'m>, space: &'m mut [i32]) -> &'s mut Self {
        let (search, verifier) = (S::idle(task), Verifier::new(task, space));
        slot.insert(Self {
            search,
            verifier,
            meter: Meter::default(),
            share: 0,
            delay: 0,
            quota: 0,
            finished: false,
        })
    }

    /// The work it has left in this round.
    pub fn quota(&self) -> Work {
        self.quota
    }

    /// Spends up to `budget` of its quota. Returns its best new answer.
    pub fn step(&mut self, env: &Env<'_>, budget: Work) -> Option<Answer> {
        let mut found = None::<Answer>;
        self.run(env, budget, &mut |answer| {
            if found.as_ref().is_none_or(|best| answer.price < best.price) {
                found = Some(answer.clone());
            }
        });
        found
    }

    /// [`Self::step`], but it shows each new answer to `keep`.
    pub fn run(&mut self, env: &Env<'_>, budget: Work, keep: &mut dyn FnMut(&Answer)) {
        let budget = budget.min(self.quota);
        self.quota -= budget;
        self.meter.grant(budget);
        while self.meter.has_credit() && !self.finished {
            match self.verifier.step(self.search.get_mut(), env, &mut self.meter) {
                Event::Paused | Event::Rejected => {}
                Event::Finished => self.finished = true,
                Event::Found(answer) => keep(answer),
            }
        }
    }

    pub(super) fn meter(&self) -> Meter {
        self.meter
    }

    pub(crate) fn floor(&self) -> Cost {
        if self.is_checking() { 0 } else { self.search.get().floor() }
    }

    /// Writes whole lines on what it has tried.
    pub(crate) fn explain(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        writeln!(f, "{self}: {} candidates, to about {} bits", self.candidates(), self.search.get().floor())?;
        self.search.explain(f)
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.verifier.is_checking()
    }

    pub(crate) fn candidates(&self) -> u64 {
        self.search.get().candidates()
    }
}
