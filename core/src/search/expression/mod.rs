//! Large expressions of a few numbers, found from both ends.
//!
//! Small terms are built forward from the inputs, and goals backward from the outputs. An expression is found
//! where a term gives a goal. Each lap stores more terms and starts from the outputs again, with more reach.

mod beam;
mod descent;
mod goal;
mod link;
mod scan;
mod sums;
mod terms;
mod tree;
mod vocabulary;

use self::descent::{Context, Descent, Find, Reach};
use self::goal::{Goal, Samples};
use self::sums::Sums;
use self::terms::{Row, Terms};
use self::tree::Tree;
use self::vocabulary::{Traits, Vocabulary, WIDE};
use super::costs::{Cost, Costs, evidence};
use super::focus::{Capacity, Focus};
use super::job::{Env, Move, Search};
use super::tuning;
use crate::arena::Arena;
use crate::lang::{Kind, MAX_PARAMS, Operand, Returns};
use crate::resume::{Meter, Work};
use crate::task::{Example, Task};
use crate::vector::LANES;

const FIRST_REACH: Reach = 512;
const LAST_REACH: Reach = 1 << 40;
const GROWTH: Reach = 4;
/// Fewer examples than this are too easily matched by chance.
const LEAST_EXAMPLES: usize = 6;
/// The high bits that keys leave out where products overflow.
const SPARE_BITS: i32 = 10;
/// The least that a node of an expression usually costs.
const BITS_A_NODE: Cost = 2;
/// A bank soon runs through the expressions that are cheaper than this.
const CHEAPEST: Cost = 20;
/// Among so many expressions, some say a plain formula in an odd way that happens to be a little cheaper. Unless
/// the task is [`Outlook::Likely`], one that was searched for, not solved, costs this much more.
const SURCHARGE: Cost = 5;
/// Starting over with a missed example may throw away this much work for each miss.
const WORK_A_MISS: Work = 20_000_000;

/// How well the search suits a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outlook {
    /// The inputs and the output are numbers.
    Possible,
    /// Sums and products overflow, and no loop or comparison would give such low bits.
    Likely,
}

impl Outlook {
    pub(crate) fn of(task: Task<'_>) -> Option<Self> {
        let signature = task.signature();
        let suits = signature.returns == Returns::Number
            && !signature.params().is_empty()
            && !signature.params().contains(&Kind::Array)
            && task.tolerance() == 0
            && task.count() >= LEAST_EXAMPLES;
        let traits = suits.then(|| Traits::of(task))?;
        let is_likely = traits.overflows_in_ring() && signature.params().len() > 1;
        Some(if is_likely { Self::Likely } else { Self::Possible })
    }

    /// The search's share of the work. The other searches for a number have about 500 together.
    pub(crate) fn share(self) -> u32 {
        match self {
            Self::Possible => tuning::POSSIBLE_EXPRESSION_SHARE,
            Self::Likely => tuning::LIKELY_EXPRESSION_SHARE,
        }
    }
}

pub(crate) struct Expressions<'m> {
    task: Task<'m>,
    focus: Focus,
    vocabulary: Vocabulary,
    terms: Terms<'m>,
    descent: Descent<'m>,
    sums: Sums,
    work_on_sums: Work,
    samples: Samples,
    outputs: Row,
    /// The reach of the next lap, or 0 if the focus has changed.
    reach: Reach,
    /// Among so many expressions some fit by chance, so an answer must cost less than the outputs hold.
    evidence: Cost,
    /// The size of the smallest expression that fits, and of the last one proposed.
    smallest: usize,
    proposed: Option<usize>,
    /// The work and the misses since the focus changed.
    work: Work,
    misses: Work,
}

impl<'m> Expressions<'m> {
    /// For a task with an [`Outlook`]. Nothing if `arena` is too small.
    pub(crate) fn new(task: Task<'m>, costs: &Costs, mut arena: Arena<'m>) -> Option<Self> {
        let vocabulary = Vocabulary::new(task, costs);
        let spare_bits = if vocabulary.traits.overflows_in_ring() { SPARE_BITS } else { 0 };
        Some(Self {
            task,
            focus: Focus::new(task, Capacity { examples: LANES, size: LANES, room: (LANES, LANES) }, |_| 1)?,
            vocabulary,
            descent: Descent::new(&mut arena)?,
            terms: Terms::new(spare_bits, &mut arena)?,
            sums: Sums::default(),
            work_on_sums: 0,
            samples: Samples { spare_bits, ..Samples::default() },
            outputs: Row::default(),
            reach: 0,
            evidence: evidence(task),
            smallest: usize::MAX,
            proposed: None,
            work: 0,
            misses: 0,
        })
    }

    /// Lays out the examples in focus. Those that tell most terms apart come first.
    fn restart(&mut self, env: &Env<'_>, meter: &mut Meter) {
        let count = self.task.signature().params().len();
        let length = |value: i32| i32::BITS - value.unsigned_abs().leading_zeros();
        let lengths = |example: Example<'m>| (0..count).map(move |at| length(example.inputs[at][0]));
        let mut indices: heapless::Vec<usize, LANES> = self.focus.indices().collect();
        super::sort_few(&mut indices, |&index| {
            let example = self.task.example(index);
            let is_round = example.output[0].trailing_zeros() as i32 > SPARE_BITS / 2;
            (is_round, core::cmp::Reverse(lengths(example).sum::<u32>()))
        });
        let example = |lane: usize| self.task.example(indices[lane % indices.len()]);
        let params: heapless::Vec<Row, MAX_PARAMS> =
            (0..count).map(|at| core::array::from_fn(|lane| example(lane).inputs[at][0])).collect();
        self.outputs = core::array::from_fn(|lane| example(lane).output[0]);
        self.samples.significant = core::array::from_fn(|lane| {
            let longest = lengths(example(lane)).max().unwrap_or(0);
            if longest > WIDE.ilog2() { -1 } else { (4 << longest) - 1 }
        });
        self.terms.restart(env.level, &params, meter);
        self.descent.begin(Goal::new(self.outputs), 0);
        self.reach = FIRST_REACH;
        self.work = 0;
        self.misses = 0;
    }

    /// Makes one move of the current lap, or toward the next.
    fn advance(&mut self, env: &Env<'_>, meter: &mut Meter) -> Option<Find> {
        if !self.descent.is_over() {
            let mut context = Context {
                terms: &self.terms,
                vocabulary: &self.vocabulary,
                samples: &self.samples,
                forbidden: env.costs.forbidden(),
                level: env.level,
                meter,
                largest: self.smallest.min((self.bound(env) / BITS_A_NODE) as usize),
            };
            return self
                .descent
                .advance(&mut context)
                .filter(|find| find.size(&self.terms) <= context.largest);
        }
        if self.terms.can_grow() && Reach::from(self.terms.count()) < self.reach {
            self.terms.grow(env.level, &self.vocabulary.rules, meter);
        } else {
            self.descent.begin(Goal::new(self.outputs), self.reach);
            self.reach *= GROWTH;
        }
        None
    }

    fn bound(&self, env: &Env<'_>) -> Cost {
        env.bound.min(self.evidence)
    }

    fn propose(
        &self,
        &(ref tree, root): &(Tree, Operand),
        is_sum: bool,
        env: &Env<'_>,
        meter: &mut Meter,
    ) -> Option<Move> {
        meter.spend(1000);
        let (cost, symbols) = tree.price(root, env.costs);
        let cost = cost + if is_sum || self.vocabulary.traits.overflows_in_ring() { 0 } else { SURCHARGE };
        let program = (cost < self.bound(env)).then(|| tree.program(root, self.task.signature()))??;
        Some(Move::Propose(program, cost, symbols))
    }
}

impl Search for Expressions<'_> {
    fn name(&self) -> &'static str {
        "expression"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        if let Some(size) = self.proposed.take() {
            self.smallest = size;
        }
        if self.reach == 0 {
            self.restart(env, meter);
        }
        while meter.has_credit() {
            if self.reach > LAST_REACH || self.floor() >= self.bound(env) {
                return Move::Finished;
            }
            let before = meter.spent();
            let is_sum = self.sums.is_due(self.work_on_sums, meter.spent());
            // Moves are short and trees are large, so none is passed along unless it was found.
            if is_sum {
                let found = self.sums.advance(self.task, meter);
                self.work_on_sums += meter.spent() - before;
                if let Some(found) = &found
                    && let Some(proposal) = self.propose(found, true, env, meter)
                {
                    return proposal;
                }
            } else {
                let find = self.advance(env, meter);
                self.work += meter.spent() - before;
                if let Some(find) = &find
                    && let Some(found) = &Tree::of(find, &self.terms)
                    && let Some(proposal) = self.propose(found, false, env, meter)
                {
                    self.proposed = Some(find.size(&self.terms));
                    return proposal;
                }
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        // A sum is solved on examples of its own.
        if self.proposed.take().is_none() {
            return;
        }
        self.misses += 1;
        if self.work <= self.misses * WORK_A_MISS && missed.is_some_and(|index| self.focus.admit(index, 1)) {
            self.reach = 0;
        }
    }

    fn floor(&self) -> Cost {
        CHEAPEST
    }

    fn candidates(&self) -> u64 {
        u64::from(self.terms.count()) + self.descent.goals
    }
}
