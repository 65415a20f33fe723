//! Looks for a program that explains all the examples but a few.
//!
//! It searches on parts of the examples, beginning with two halves. A wrong example is absent
//! from one of them. When a part's program misses too many others, the part is replaced by two larger
//! ones, each with half of what it left out. Parts that give nothing are tried again with more work.

use std::collections::VecDeque;

use exempla_core::arena::Block;
use exempla_core::lang::Returns;
use exempla_core::prior::Price;
use exempla_core::random;
use exempla_core::resume::{Status, Work};
use exempla_core::search::{Answer, Config, Cost, Driver, evidence};
use exempla_core::task::Task;
use rand_core::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::slicer::{Slicer, slots};
use crate::{Examples, Hints, Runner};

/// It starts after this much work by the others, and may do a sixteenth as much as they.
const JOINS: Work = 4_000_000;
/// A search that lasts this long makes a wrong example likelier, so it may do a third, up to a limit.
const SUSPICIOUS: Work = 40_000_000;
const EAGER_WORK: Work = 20_000_000;
const FIRST_BUDGET: Work = 250_000;
const GROWTH: Work = 4;
/// A program with an exception for one example costs at least this much more than one without.
const EXCEPTION: Cost = 10;
/// One that costs this much more than that only memorises the example, and is no answer.
const MEMORISING: Cost = 10;
/// The same two by the prior, which writes out an exception's test, its input and its output.
const EXCEPTION_PRICE: u32 = 12;
const MEMORISING_PRICE: u32 = 12;
/// No program for most of the examples costs less than this.
const CHEAPEST: Cost = 8;
/// A search that has only a program with a likely typo goes on for this long, in case all examples are right.
const PATIENCE: Work = 1_000_000_000;
/// With fewer examples, none can be called the odd one out.
const LEAST_EXAMPLES: usize = 4;
const MOST_PARTS: usize = 16;
/// A part starts with at most this many examples, and grows by at most as many.
const PART: usize = 16;

/// A program that misses some examples.
#[derive(Clone, Debug)]
pub(super) struct Near {
    pub answer: Answer,
    /// In order.
    pub missed: Vec<usize>,
    /// Whether it divides by 0, shifts too far or reads outside an array on those, and as a rule on no others.
    pub strains: bool,
}

impl Near {
    /// The cost of the program with an exception for each miss.
    pub fn cost(&self) -> Cost {
        self.answer.cost.saturating_add(EXCEPTION.saturating_mul(self.missed.len() as Cost))
    }

    /// What the prior adds for those exceptions.
    pub fn surcharge(&self) -> Price {
        Price::of_bits(EXCEPTION_PRICE * self.missed.len() as u32)
    }

    /// The prior's price with them.
    pub fn price(&self) -> Price {
        self.answer.price + self.surcharge()
    }

    /// Whether it misses only one example, or no more than the user allows.
    pub fn is_tolerable(&self, hints: &Hints) -> bool {
        self.missed.len() <= hints.allowed_misses.max(1)
    }

    /// Whether it misses one example, and `exact` fits that only by spelling it out.
    pub fn exposes(&self, exact: &Answer, task: Task<'_>) -> bool {
        self.missed.len() == 1
            && !self.strains
            && self.is_convincing(task)
            && exact.cost >= self.cost() + MEMORISING
            && exact.price >= self.price() + Price::of_bits(MEMORISING_PRICE)
    }

    fn is_convincing(&self, task: Task<'_>) -> bool {
        2 * self.answer.cost < evidence(task)
    }
}

/// Some examples, and the work that their next search gets.
struct Part {
    kept: Vec<usize>,
    budget: Work,
}

pub(super) struct NearMisses<'a> {
    task: Task<'a>,
    config: &'a Config<'a>,
    memory: &'a mut [Block],
    hints: &'a Hints,
    parts: VecDeque<Part>,
    random: SplitMix64,
    near: Option<Near>,
    work: Work,
    /// Its work when `near` last improved.
    found_at: Work,
}

impl<'a> NearMisses<'a> {
    pub fn new(task: Task<'a>, config: &'a Config<'a>, hints: &'a Hints, memory: &'a mut [Block]) -> Self {
        let most = if task.signature().returns == Returns::YesNo { 2 * PART } else { PART };
        // Of more parts than there are wrong examples, one has none.
        let enough =
            hints.allowed_misses.saturating_add(1).min(task.count() / LEAST_EXAMPLES).min(MOST_PARTS);
        let stride = task.count().div_ceil(most).max(2).max(enough);
        let part =
            |first| Part { kept: (first..task.count()).step_by(stride).collect(), budget: FIRST_BUDGET };
        let is_possible = task.count() >= LEAST_EXAMPLES && !memory.is_empty();
        let parts = (0..if is_possible { stride.min(enough.max(4)) } else { 0 }).map(part).collect();
        let random = SplitMix64::seed_from_u64(config.seed);
        Self { task, config, memory, hints, parts, random, near: None, work: 0, found_at: 0 }
    }

    /// Whether it is its turn, after `work` in all. A long answer may hide an exception, so it
    /// is looked into too.
    pub fn is_due(&self, main: &Driver<'_, '_>, work: Work) -> bool {
        let others = work - self.work;
        // A user who allows misses expects some.
        let limit = if self.hints.allowed_misses > 0 { Work::MAX } else { EAGER_WORK + others / 16 };
        let eager = (others / 3).min(limit);
        let allowance = match (main.answer(), main.status()) {
            (Some(answer), _) if answer.cost <= CHEAPEST + EXCEPTION => 0,
            (None, Status::Finished) => eager.max(SUSPICIOUS),
            (_, status)
                if status == Status::Finished || others >= SUSPICIOUS || self.hints.allowed_misses > 0 =>
            {
                eager
            }
            _ if others >= JOINS => others / 16,
            _ => 0,
        };
        !self.parts.is_empty() && self.work < allowance
    }

    /// Whether a convincing program with few enough misses has waited long enough for a better one.
    pub fn has_settled(&self, main: &Driver<'_, '_>, work: Work) -> bool {
        let patience = if self.hints.allowed_misses > 0 { SUSPICIOUS } else { PATIENCE };
        work >= patience.max(16 * self.found_at)
            && self.near.as_ref().is_some_and(|near| {
                near.is_tolerable(self.hints)
                    && near.is_convincing(self.task)
                    && main.answer().is_none_or(|exact| near.exposes(exact, self.task))
            })
    }

    /// Searches on the next part. `exact` is the cost of the best program for all examples. Gives any
    /// other such program that it comes upon.
    pub async fn try_next(&mut self, exact: Option<Cost>, slicer: &Slicer) -> Vec<Answer> {
        let Some(part) = self.parts.pop_front() else { return Vec::new() };
        let tolerable =
            self.near.as_ref().filter(|near| near.is_tolerable(self.hints)).map(|near| near.cost() - 1);
        let bound = exact.into_iter().chain(tolerable).min().map(|cost| (cost + 1).saturating_sub(EXCEPTION));
        let (answer, status) = self.search(&part, bound, slicer).await;
        let Some(mut answer) = answer else {
            if status == Status::Running {
                self.parts.push_back(Part { budget: part.budget.saturating_mul(GROWTH), ..part });
                self.add_random_part(part.budget);
            }
            return Vec::new();
        };
        let mut runner = Runner::bounded(self.task);
        // A program that misses half of the examples explains nothing.
        let missed: Vec<_> =
            runner.misses(&answer.program, self.task).take(self.task.count() / 2 + 1).collect();
        answer.program.make_room(runner.room());
        if missed.is_empty() {
            return vec![answer];
        }
        let strains = (0..self.task.count().min(PART)).chain(missed.iter().copied()).all(|index| {
            runner.strains(&answer.program, &self.task.example(index).inputs) == missed.contains(&index)
        });
        let near = Near { answer, missed, strains };
        if near.is_tolerable(self.hints) {
            self.parts.push_back(part);
        } else {
            self.widen(&part, &near.missed);
        }
        let rank = |near: &Near| (!near.is_tolerable(self.hints), near.price());
        if 2 * near.missed.len() <= self.task.count()
            && self.near.as_ref().is_none_or(|best| rank(&near) < rank(best))
        {
            let mut snapshot = slicer.snapshot();
            (snapshot.near, snapshot.verdict) = (Some(near.clone()), None);
            (self.near, self.found_at) = (Some(near), self.work);
        }
        Vec::new()
    }

    /// The first program below `bound` that fits a part, and whether there is more to try.
    async fn search(
        &mut self,
        part: &Part,
        bound: Option<Cost>,
        slicer: &Slicer,
    ) -> (Option<Answer>, Status) {
        let (examples, mut slots) = (Examples::picked(self.task, part.kept.iter().copied()), slots());
        let sketch = self.hints.sketch.as_deref();
        let driver = examples
            .task()
            .map(|task| Driver::with_sketch(task, sketch, self.config.clone(), &mut slots, self.memory));
        let Some(Ok(mut driver)) = driver else { return (None, Status::Finished) };
        driver.tighten(bound.unwrap_or(Cost::MAX));
        while driver.status() == Status::Running && driver.answer().is_none() && driver.work() < part.budget {
            slicer.round(&mut driver, |_, _| {}).await;
        }
        self.work += driver.work();
        (driver.answer().cloned(), driver.status())
    }

    /// Replaces a part by two larger ones. Each gets half of the misses, and half of the other examples.
    fn widen(&mut self, part: &Part, missed: &[usize]) {
        let others =
            (0..self.task.count()).filter(|index| !part.kept.contains(index) && !missed.contains(index));
        let added: Vec<_> = missed.iter().copied().chain(others).take(2 * PART).collect();
        for half in 0..2.min(MOST_PARTS.saturating_sub(self.parts.len())) {
            let kept = part.kept.iter().chain(added.iter().skip(half).step_by(2)).copied().collect();
            self.parts.push_front(Part { kept, budget: part.budget });
        }
    }

    /// Several wrong examples may spoil every part, so others are drawn.
    fn add_random_part(&mut self, budget: Work) {
        let count = self.task.count();
        if self.hints.allowed_misses > 1 && self.parts.len() < MOST_PARTS {
            let mut kept = std::collections::BTreeSet::new();
            while kept.len() < (count / 2).min(PART / 2) {
                kept.insert(random::below(&mut self.random, count as u32) as usize);
            }
            self.parts.push_back(Part { kept: kept.into_iter().collect(), budget });
        }
    }
}
