//! One search with its own budget, and the check of what it proposes.

use fearless_simd::Level;

use super::bank::Bank;
use super::costs::{Cost, Costs, Part, Symbols};
use super::lines::{CheapestFirst, Repair};
use super::simplify;
use super::sketch::Filler;
use super::sweep::Sweep;
use crate::arena::Arena;
use crate::lang::{Array, Interpreter, Kind, Operand, Program};
use crate::resume::{Meter, Work};
use crate::task::Task;

/// What the driver tells every search. It changes only between rounds.
#[derive(Clone, Copy, Debug)]
pub struct Brief<'a> {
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
    fn step(&mut self, brief: &Brief<'_>, meter: &mut Meter) -> Move;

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
    Sweep(Sweep<'m>),
    Enumeration(CheapestFirst<'m>),
    Repair(Repair<'m>),
    Sketch(Filler<'m>),
}

impl AnySearch<'_> {
    fn get(&self) -> &dyn Search {
        match self {
            Self::Bank(search) => search,
            Self::Sweep(search) => search,
            Self::Enumeration(search) => search,
            Self::Repair(search) => search,
            Self::Sketch(search) => search,
        }
    }

    fn get_mut(&mut self) -> &mut dyn Search {
        match self {
            Self::Bank(search) => search,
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

/// A proposal, and how many examples it has passed.
struct Trial {
    answer: Answer,
    passed: usize,
}

/// A search, with what it needs to run on a thread of its own.
pub struct Job<'m> {
    search: AnySearch<'m>,
    task: Task<'m>,
    /// For the interpreter's arrays.
    space: &'m mut [i32],
    meter: Meter,
    trial: Option<Trial>,
    /// The cost of its best answer.
    best: Cost,
    pub(crate) share: u32,
    /// It waits until this much work has been done, so that easy tasks do not pay for its start.
    pub(crate) delay: Work,
    /// The work it has left in this round.
    pub(crate) quota: Work,
    pub(crate) finished: bool,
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
        // The result and a sorted copy of two arrays, or one sorted copy of all.
        let arrays = task.signature().positions(Kind::Array).count();
        let space = arena.take(least_space.max([1, 2, 4, 6, 8][arrays] * task.longest()))?;
        let search = search(arena)?;
        Some(Self {
            search,
            task,
            space,
            meter: Meter::default(),
            trial: None,
            best: Cost::MAX,
            share,
            delay,
            quota: 0,
            finished: false,
        })
    }

    /// The work it has left in this round.
    pub fn quota(&self) -> Work {
        self.quota
    }

    /// Spends up to `budget` of its quota. Returns its best new answer.
    pub fn step(&mut self, brief: &Brief<'_>, budget: Work) -> Option<Answer> {
        let budget = budget.min(self.quota);
        self.quota -= budget;
        self.meter.grant(budget);
        let mut found = None;
        while self.meter.has_credit() && !self.finished {
            if self.trial.is_some() {
                found = self.check_next_example().or(found);
                continue;
            }
            let brief = Brief { bound: brief.bound.min(self.best), ..*brief };
            match self.search.get_mut().step(&brief, &mut self.meter) {
                Move::Paused => {}
                Move::Finished => self.finished = true,
                Move::Propose(program, cost, symbols) => {
                    let program = simplify(&program);
                    let cost = cost + unused_params(&program) * brief.costs.of(Part::UnusedParam);
                    self.meter.spend(2000);
                    if !brief.costs.allows(&program) {
                        self.search.get_mut().reject(None);
                        continue;
                    }
                    let answer = Answer { program, cost, symbols, search: self.search.get().name() };
                    self.trial = (cost < brief.bound).then_some(Trial { answer, passed: 0 });
                }
            }
        }
        found
    }

    pub(crate) fn floor(&self) -> Cost {
        if self.trial.is_some() { 0 } else { self.search.get().floor() }
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.trial.is_some()
    }

    pub(crate) fn candidates(&self) -> u64 {
        self.search.get().candidates()
    }

    /// Gives the answer once it has passed the last example.
    fn check_next_example(&mut self) -> Option<Answer> {
        let trial = self.trial.as_mut()?;
        let example = self.task.example(trial.passed);
        let size =
            (example.inputs.iter().map(|input| input.len()).sum::<usize>() + example.output.len()) as u64;
        let mut interpreter = Interpreter::new(self.space);
        // Enough for a loop in a loop, or for a count that is no array's length.
        interpreter.fuel = 4_000_000 + 8 * size.pow(2).min(1 << 25);
        let fits = interpreter.fits(&trial.answer.program, example);
        self.meter.spend(40 + 3 * interpreter.steps());
        if !fits {
            self.search.get_mut().reject(Some(trial.passed));
            self.trial = None;
            return None;
        }
        trial.passed += 1;
        let answer = self.trial.take_if(|trial| trial.passed == self.task.count())?.answer;
        self.best = answer.cost;
        Some(answer)
    }
}

fn unused_params(program: &Program) -> Cost {
    let is_used = |param: u8| {
        let mut lines = program.lines().iter();
        lines.any(|line| {
            line.operands().any(|read| read == Operand::Param(param))
                || line.arrays().any(|array| array == Array::Param(param))
        })
    };
    (0..program.signature().params().len() as u8).filter(|&param| !is_used(param)).count() as Cost
}
