//! One search with its own budget.

use core::fmt;

use fearless_simd::Level;

use super::bank::Bank;
use super::costs::{Cost, Costs, Symbols};
use super::expression::Expressions;
use super::lines::{CheapestFirst, Repair};
use super::sketch::Filler;
use super::steps::Steps;
use super::sweep::Sweep;
use super::verifier::{Event, Verifier};
use crate::arena::Arena;
use crate::lang::Program;
use crate::resume::{Meter, Work};
use crate::task::Task;

/// What the driver tells every search. It changes only between rounds.
#[derive(Clone, Copy, Debug)]
pub struct Env<'a> {
    pub(crate) costs: &'a Costs,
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

    /// The least that a program it has yet to try can cost.
    fn floor(&self) -> Cost;

    /// How many programs or columns it has run.
    fn candidates(&self) -> u64;
}

#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(crate) enum AnySearch<'m> {
    Bank(Bank<'m>),
    Steps(Steps<'m>),
    Expression(Expressions<'m>),
    Sweep(Sweep<'m>),
    Enumeration(CheapestFirst<'m>),
    Repair(Repair<'m>),
    Sketch(Filler<'m>),
}

impl AnySearch<'_> {
    fn get(&self) -> &dyn Search {
        match self {
            Self::Bank(search) => search,
            Self::Steps(search) => search,
            Self::Expression(search) => search,
            Self::Sweep(search) => search,
            Self::Enumeration(search) => search,
            Self::Repair(search) => search,
            Self::Sketch(search) => search,
        }
    }

    fn get_mut(&mut self) -> &mut dyn Search {
        match self {
            Self::Bank(search) => search,
            Self::Steps(search) => search,
            Self::Expression(search) => search,
            Self::Sweep(search) => search,
            Self::Enumeration(search) => search,
            Self::Repair(search) => search,
            Self::Sketch(search) => search,
        }
    }
}

/// A program that fits every example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The simplified program.
    pub program: Program,
    /// Its description length in bits.
    pub cost: Cost,
    /// The entries of the cost table that it was priced by.
    pub symbols: Symbols,
    /// The kind of search that found it.
    pub search: &'static str,
}

/// A search, with what it needs to run on a thread of its own.
pub struct Job<'m> {
    search: AnySearch<'m>,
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
impl fmt::Display for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.search.get().name())?;
        if let AnySearch::Bank(bank) = &self.search { write!(f, " for {}", bank.shape()) } else { Ok(()) }
    }
}

impl<'m> Job<'m> {
    /// Takes the interpreter's space, of at least `least_space` numbers, from `arena` and gives the rest to the search.
    pub(crate) fn new(
        task: Task<'m>,
        (share, delay): (u32, Work),
        least_space: usize,
        mut arena: Arena<'m>,
        search: impl FnOnce(Arena<'m>) -> Option<AnySearch<'m>>,
    ) -> Option<Self> {
        let verifier = Verifier::new(task, least_space, &mut arena)?;
        let search = search(arena)?;
        Some(Self { search, verifier, meter: Meter::default(), share, delay, quota: 0, finished: false })
    }

    /// The work it has left in this round.
    pub fn quota(&self) -> Work {
        self.quota
    }

    /// Spends up to `budget` of its quota. Returns its best new answer.
    pub fn step(&mut self, env: &Env<'_>, budget: Work) -> Option<Answer> {
        let budget = budget.min(self.quota);
        self.quota -= budget;
        self.meter.grant(budget);
        let mut found = None;
        while self.meter.has_credit() && !self.finished {
            match self.verifier.step(self.search.get_mut(), env, &mut self.meter) {
                Event::Paused | Event::Rejected => {}
                Event::Finished => self.finished = true,
                Event::Found(answer) => found = Some(answer.clone()),
            }
        }
        found
    }

    pub(crate) fn floor(&self) -> Cost {
        if self.is_checking() { 0 } else { self.search.get().floor() }
    }

    /// Whether more memory would let it go further.
    pub(crate) fn is_full(&self) -> bool {
        match &self.search {
            AnySearch::Bank(bank) => bank.is_full(),
            AnySearch::Steps(steps) => steps.is_full(),
            _ => false,
        }
    }

    /// Writes whole lines on what it has tried.
    pub(crate) fn explain(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        writeln!(f, "{self}: {} candidates, to about {} bits", self.candidates(), self.search.get().floor())?;
        if let AnySearch::Steps(steps) = &self.search { steps.explain(f) } else { Ok(()) }
    }

    pub(crate) fn takes_steps(&self) -> bool {
        matches!(self.search, AnySearch::Steps(_))
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.verifier.is_checking()
    }

    pub(crate) fn candidates(&self) -> u64 {
        self.search.get().candidates()
    }
}
