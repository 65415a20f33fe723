//! Lets the banks search a smaller task for a while, with the pool's values as further columns.

use super::evaluator::{Evaluator, TEMPLATE};
use super::guided::Guide;
use super::pool::{Id, NONE, Pool, flag, row_range};
use super::rank::Question;
use super::rules::Rules;
use super::sheet::MOST_EXAMPLES;
use super::subtask::{Attempt, SETUP};
use crate::arena::{Arena, Block};
use crate::lang::{Interpreter, MAX_PARAMS, Program};
use crate::resume::{Meter, Work};
use crate::search::bank::{Aim, Bank, Frame, Given, Givens, Shape};
use crate::search::costs::Cost;
use crate::search::job::{Env, Move, Search};
use crate::search::plan::banks;
use crate::task::{Example, Task};

/// A bank is given one value for so much of its work, and no more than so many.
const WORK_A_GIVEN: Work = 200;
const MOST_GIVEN: usize = 32 << 10;
/// A bank meets the first given value at this level, and twice as many at each further one.
const GIVEN_LEVEL: u8 = 3;
/// A bank with less work than this would hardly get started.
const LEAST_WORK: Work = 30_000;
/// The most steps of a proposal on one example.
const FUEL: u64 = 50_000;

/// A program that fits a smaller task.
pub(super) struct Found {
    pub(super) program: Program,
    /// The values that it takes after the task's inputs.
    pub(super) givens: heapless::Vec<Id, MAX_PARAMS>,
    /// In bits, without those values.
    pub(super) price: Cost,
}

/// What the banks of one attempt know.
#[derive(Clone, Copy)]
struct Giver<'a> {
    attempt: &'a Attempt<'a>,
    pool: &'a Pool<'a>,
    rules: Rules<'a>,
    guide: Option<&'a Guide<'a>>,
}

pub(super) struct Banks<'a> {
    giver: Giver<'a>,
    takes_givens: bool,
    list: &'a mut [Given],
    places: &'a mut [[u32; 2]],
    memory: &'a mut [Block],
    space: &'a mut [i32],
    candidates: &'a mut u64,
    /// Whether more work could find a cheaper program.
    pub(super) is_open: bool,
}

impl<'a> Banks<'a> {
    pub(super) fn new(
        attempt: &'a Attempt<'a>,
        evaluator: &'a mut Evaluator<'_>,
        takes_givens: bool,
        mut arena: Arena<'a>,
    ) -> Option<Self> {
        Some(Self {
            giver: Giver {
                attempt,
                pool: &evaluator.pool,
                rules: evaluator.rules,
                guide: evaluator.guide.as_ref(),
            },
            takes_givens,
            list: arena.take(MOST_GIVEN)?,
            places: arena.take(MOST_EXAMPLES)?,
            memory: arena.blocks(arena.bytes_left())?,
            space: evaluator.space,
            candidates: &mut evaluator.candidates,
            is_open: false,
        })
    }

    /// The work of the whole attempt.
    pub(super) fn budget(&self) -> Work {
        self.giver.attempt.budget
    }

    /// The cheapest program that `budget` finds. `rows` are those of the pool that the examples come from.
    pub(super) fn search(
        &mut self,
        task: Task<'_>,
        rows: &[u8],
        budget: Work,
        env: &Env<'_>,
        meter: &mut Meter,
    ) -> Option<Found> {
        let mut shapes = banks(task, env.costs);
        shapes.retain(|entry| self.giver.attempt.wants(self.giver.pool, entry.0));
        let shares: Work = shapes.iter().map(|entry| Work::from(entry.1)).sum();
        let (mut env, mut best) = (*env, None);
        for (place, &(shape, share)) in shapes.iter().enumerate() {
            let budget = budget * Work::from(share) / shares;
            if budget < LEAST_WORK && place > 0 {
                self.is_open = true;
                continue;
            }
            let most =
                if self.takes_givens { ((budget / WORK_A_GIVEN) as usize).min(MOST_GIVEN / 2) } else { 0 };
            let givens = self.giver.givens(shape, rows, most, self.list, self.places);
            meter.spend(SETUP + 20 * givens.list.len() as Work);
            let Some(mut bank) = Bank::new(task, shape, env.costs, givens, Arena::new(self.memory)) else {
                continue;
            };
            let mut own = Meter::default();
            own.grant(budget.max(LEAST_WORK));
            while own.has_credit() {
                let (program, cost) = match bank.step(&env, &mut own) {
                    Move::Finished => break,
                    Move::Propose(program, cost, _) if cost < env.bound => (program, cost),
                    Move::Paused | Move::Propose(..) => continue,
                };
                let used = bank.givens_used().iter().map(|&at| givens.list[at as usize]);
                let price = cost.saturating_sub(used.clone().map(|given| Cost::from(given.level)).sum());
                let found = Found { program, givens: used.map(|given| given.id).collect(), price };
                let mut misses = |(example, &row): (Example<'_>, &u8)| {
                    !found.run(self.giver.pool, example, row, self.space, &mut own, |result| {
                        example.accepts(result)
                    })
                };
                match task.examples().zip(rows).position(&mut misses) {
                    None if env.costs.allows(&found.program) => (env.bound, best) = (cost, Some(found)),
                    missed => bank.reject(missed),
                }
                own.spend(TEMPLATE);
            }
            // More values may be given next time.
            self.is_open |= !own.has_credit() || !givens.list.is_empty();
            *self.candidates += bank.candidates();
            meter.spend(own.spent());
        }
        best
    }

    /// Whether a program's result for an example passes a test.
    pub(super) fn passes(
        &mut self,
        found: &Found,
        example: Example<'_>,
        row: u8,
        meter: &mut Meter,
        test: impl Fn(&[i32]) -> bool,
    ) -> bool {
        found.run(self.giver.pool, example, row, self.space, meter, test)
    }
}

impl Found {
    fn run(
        &self,
        pool: &Pool<'_>,
        example: Example<'_>,
        row: u8,
        space: &mut [i32],
        meter: &mut Meter,
        test: impl Fn(&[i32]) -> bool,
    ) -> bool {
        let (mut interpreter, mut inputs) = (Interpreter::new(space), example.inputs);
        interpreter.fuel = FUEL;
        let first = self.program.signature().params().len() - self.givens.len();
        inputs[first..]
            .iter_mut()
            .zip(&self.givens)
            .for_each(|(input, &id)| *input = pool.row(id, row.into()));
        let passes = interpreter.run(&self.program, &inputs).is_ok_and(|outcome| test(outcome.value));
        meter.spend(40 + 3 * interpreter.steps());
        passes
    }
}

impl<'a> Giver<'a> {
    /// Up to `most` of the pool's numbers, and of its sequences that are as long as the bank's loop.
    fn givens<'g>(
        &self,
        shape: Shape,
        rows: &[u8],
        most: usize,
        list: &'g mut [Given],
        places: &'g mut [[u32; 2]],
    ) -> Givens<'g>
    where
        'a: 'g,
    {
        let (Attempt { question, subject, .. }, pool) = (*self.attempt, self.pool);
        let is_loop = question == Question::Loop && matches!(shape.frame, Frame::Each { array: 0, .. });
        let looped = is_loop.then(|| pool.value(subject).shape);
        for (place, &row) in places.iter_mut().zip(rows) {
            *place =
                [row.into(), looped.map_or(0, |shape| row_range(pool.ends(shape), row.into()).start as u32)];
        }
        // A bank that loops takes few numbers, since it tries each with every column.
        let is_whole = matches!(question, Question::Finish | Question::Loop | Question::With);
        let is_last = is_whole && (shape.frame == Frame::Straight || shape.aim == Aim::Pieces);
        let is_new = |&id: &Id| {
            !pool.value(id).has(flag::CONSTANT) && (is_last || !is_whole || self.is_beyond_bank(id))
        };
        let numbers = pool.numbers().take(if is_last { most } else { most / 4 }).filter(is_new).zip(1u32..);
        let sequences =
            looped.into_iter().flat_map(|shape| pool.aligned(shape)).take(most).filter(is_new).zip(1..);
        let givens = numbers.chain(sequences).filter(|entry| entry.0 != subject).map(|(id, rank)| {
            let value = pool.value(id);
            let (in_turn, is_test) = (value.has(flag::SEQUENCE), value.has(flag::TEST));
            let late =
                self.guide.map_or(rank.ilog2() as u8, |guide| guide.lateness(pool, (id, rank), subject));
            let level = GIVEN_LEVEL + late + u8::from(!in_turn && !is_last);
            Given::new(id, value.start, level.min(value.price.min(u8::MAX.into()) as u8), in_turn, is_test)
        });
        let count = list.iter_mut().zip(givens).map(|(slot, given)| *slot = given).count();
        list[..count].sort_unstable_by_key(Given::order);
        Givens { list: &list[..count], cells: pool.all_cells(), places }
    }

    /// Whether a bank that loops over the subject could not make this value itself.
    fn is_beyond_bank(&self, id: Id) -> bool {
        let (Attempt { subject, inputs, .. }, pool) = (*self.attempt, self.pool);
        let value = pool.value(id);
        let is_replaced =
            id < inputs && value.has(flag::SEQUENCE) && subject != NONE && pool.descends(subject, id);
        // What the bank makes from a given value need not be given too.
        id != subject
            && (is_replaced
                || !self.rules.is_in_bank(value.rule)
                || (!value.has(flag::POINTWISE)
                    && value.arguments().any(|argument| self.is_beyond_bank(argument))))
    }
}
