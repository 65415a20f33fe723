//! Poses a smaller task, and lets the banks search it for a while.

use super::backward::Goal;
use super::forward::{Evaluator, REUSE, TEMPLATE};
use super::pool::{Id, NONE, Pool, flag, row_range};
use super::rank::{Question, kept};
use super::recurrence;
use super::rules::{Pick, Rule, Rules, segments_price};
use super::step::{Role, Segments, Step};
use crate::arena::{Arena, Block};
use crate::lang::{Array, Interpreter, Kind, MAX_PARAMS, Operand, Program, Returns, Signature};
use crate::resume::{Meter, Work};
use crate::search::bank::{Aim, Bank, Frame, Given, Givens, Shape};
use crate::search::costs::{Cost, Guide, HandSet};
use crate::search::job::{Brief, Move, Search};
use crate::search::plan::banks;
use crate::task::Task;

/// The most examples of a smaller task, and the most numbers in them.
const MOST_EXAMPLES: usize = 192;
const MOST_NUMBERS: usize = 32 << 10;
/// A bank is given one value for so much of its work, and no more than so many.
const WORK_A_GIVEN: Work = 400;
const MOST_GIVEN: usize = 32 << 10;
/// A bank meets the first given value at this level, and twice as many at each further one.
const GIVEN_LEVEL: u8 = 3;
/// A bank with less work than this would hardly get started.
const LEAST_WORK: Work = 30_000;
const SETUP: Work = 15_000;
/// The prices of a loop with a body for each element, and of one that keeps some.
const EACH: Cost = 1;
const SIFT: Cost = 3;

/// What a parameter of a smaller task stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Value(Id),
    Role(Role),
}

pub(super) type Bindings = heapless::Vec<Binding, MAX_PARAMS>;

/// A loop that calls on a smaller task's answer in each turn, with its sequence and its size.
#[derive(Clone, Copy)]
pub(super) struct Outer(pub(super) Step, pub(super) [Id; 2]);

/// The answer to a smaller task.
pub(super) struct Solution {
    pub(super) program: Program,
    pub(super) bindings: Bindings,
    pub(super) outer: Option<Outer>,
    /// In bits, without the values that it is given.
    pub(super) price: Cost,
}

/// Examples, stored as [`Task::new`] takes them.
struct Sheet<'a> {
    values: &'a mut [i32],
    ends: &'a mut [u32],
    fields: usize,
}

impl Sheet<'_> {
    fn used(&self) -> usize {
        self.fields.checked_sub(1).map_or(0, |last| self.ends[last] as usize)
    }

    /// Adds an example, unless the sheet is full.
    fn push<'c>(&mut self, fields: impl Iterator<Item = &'c [i32]> + Clone) -> Option<()> {
        let (count, numbers) = fields.clone().fold((0, 0), |sums, field| (sums.0 + 1, sums.1 + field.len()));
        (self.fields + count <= (count * MOST_EXAMPLES).min(self.ends.len())).then_some(())?;
        (self.used() + numbers <= self.values.len()).then_some(())?;
        for field in fields {
            let start = self.used();
            self.values[start..][..field.len()].copy_from_slice(field);
            self.ends[self.fields] = (start + field.len()) as u32;
            self.fields += 1;
        }
        Some(())
    }
}

/// One attempt at one smaller task.
pub(super) struct Attempt<'a> {
    pub(super) goal: &'a Goal,
    pub(super) question: Question,
    /// The value that it is about, if any.
    pub(super) subject: Id,
    /// How many parameters the whole task has, and its tolerance.
    pub(super) inputs: Id,
    pub(super) tolerance: u32,
    pub(super) budget: Work,
}

/// What came of an attempt.
pub(super) struct Outcome {
    pub(super) solution: Option<Solution>,
    /// Whether more work could find a cheaper one.
    pub(super) is_open: bool,
}

impl Attempt<'_> {
    /// Nothing if the task cannot be posed. The bound of `brief` is for the answer with its subject.
    pub(super) fn run(
        &self,
        evaluator: &mut Evaluator<'_>,
        memory: &mut [Block],
        brief: &Brief<'_>,
        meter: &mut Meter,
    ) -> Option<Outcome> {
        if self.question == Question::Linear {
            let solution =
                recurrence::solve(&evaluator.pool, self.goal, self.subject, &evaluator.costs, meter);
            return Some(Outcome { solution, is_open: false });
        }
        let mut arena = Arena::new(memory);
        let (values, ends) = (arena.take(MOST_NUMBERS)?, arena.take(MOST_EXAMPLES * (MAX_PARAMS + 1))?);
        let mut sheet = Sheet { values, ends, fields: 0 };
        let outer = self.outer(evaluator);
        let bindings = self.bindings(&evaluator.pool, outer);
        meter.spend(SETUP);
        match outer {
            Some(outer) => self.pose_turns(evaluator, outer, &bindings, &mut sheet, meter)?,
            None => self.pose_whole(&evaluator.pool, &bindings, &mut sheet)?,
        }
        let pool = &evaluator.pool;
        let signature = self.signature(pool, outer, &bindings)?;
        let task = Task::new(signature, sheet.values, &sheet.ends[..sheet.fields])?.within(self.tolerance);
        if outer.is_some() && contradicts_itself(task) {
            return None;
        }
        let costs = HandSet.costs(task).hinted_like(&evaluator.costs);
        let outer_price = match outer {
            Some(Outer(Step::Over(segments), _)) if self.question == Question::Segment => {
                segments_price(segments)
            }
            Some(Outer(Step::Sift, _)) => SIFT,
            _ => EACH,
        };
        let subject = outer.map_or(self.subject, |outer| outer.1[0]);
        let paid = outer_price + if subject == NONE { 0 } else { pool.value(subject).price - REUSE };
        let mut brief = Brief { costs: &costs, bound: brief.bound.checked_sub(paid)?, ..*brief };
        let mut shapes = banks(task, &costs);
        shapes.retain(|entry| self.wants(pool, entry.0));
        let shares: Work = shapes.iter().map(|entry| Work::from(entry.1)).sum();
        let (list, places) = (arena.take(MOST_GIVEN)?, arena.take(pool.rows())?);
        let memory = arena.blocks(arena.bytes_left())?;
        let mut outcome = Outcome { solution: None, is_open: false };
        for (place, &(shape, share)) in shapes.iter().enumerate() {
            let budget = self.budget * Work::from(share) / shares;
            if budget < LEAST_WORK && place > 0 {
                outcome.is_open = true;
                continue;
            }
            let givens = if outer.is_some() {
                Givens::default()
            } else {
                self.givens(evaluator.rules, pool, shape, budget, list, places)
            };
            meter.spend(SETUP + 20 * givens.list.len() as Work);
            let Some(mut bank) = Bank::new(task, shape, &costs, givens, Arena::new(memory)) else { continue };
            let mut own = Meter::default();
            own.grant(budget.max(LEAST_WORK));
            let mut checker = Checker { task, pool, givens, goal: self.goal, space: evaluator.space };
            while let Some((program, cost)) = checker.next_fit(&mut bank, &brief, &mut own) {
                brief.bound = cost;
                let used = bank.givens_used().iter().map(|&at| givens.list[at as usize]);
                let paid: Cost = used.clone().map(|given| Cost::from(given.level)).sum();
                let price =
                    (cost + outer_price).saturating_sub(paid + REUSE * used_values(&program, &bindings));
                let bindings =
                    bindings.iter().copied().chain(used.map(|given| Binding::Value(given.id))).collect();
                outcome.solution = Some(Solution { program, bindings, outer, price });
            }
            // More values may be given next time.
            outcome.is_open |= !own.has_credit() || !givens.list.is_empty();
            evaluator.candidates += bank.candidates();
            meter.spend(own.spent());
        }
        Some(outcome)
    }

    fn outer(&self, evaluator: &Evaluator<'_>) -> Option<Outer> {
        let each = [self.subject; 2];
        match self.question {
            Question::Finish | Question::Loop | Question::With | Question::Linear => None,
            Question::Element | Question::Recurrence | Question::Table => {
                Some(Outer(Step::Over(Segments::Earlier), each))
            }
            Question::Keeps | Question::KeepsAfter | Question::KeepsBeside => Some(Outer(Step::Sift, each)),
            Question::Segment => {
                let value = evaluator.pool.value(self.subject);
                Some(Outer(
                    Step::Over(evaluator.rules.get(value.rule)?.over?),
                    [value.arguments[0], value.arguments[1]],
                ))
            }
        }
    }

    fn bindings(&self, pool: &Pool<'_>, outer: Option<Outer>) -> Bindings {
        use Role::{Counter, Element, Outputs, Previous, Segment};
        let roles: &[Role] = match (self.question, outer) {
            (Question::Element | Question::Keeps, _) => &[Element],
            (Question::Recurrence | Question::KeepsAfter, _) => &[Element, Previous, Counter],
            (Question::KeepsBeside, _) => &[Outputs, Element],
            (Question::Table, _) => &[Outputs, Segment, Element],
            (_, Some(Outer(Step::Over(segments), _))) if segments.follow_elements() => &[Segment, Element],
            (Question::Segment, _) => &[Segment],
            _ => &[],
        };
        let subject = outer.map_or(self.subject, |outer| outer.1[0]);
        let added = matches!(self.question, Question::Loop | Question::With).then_some(subject);
        // A sequence takes the place of the arrays that it was made from, unless it may be only one piece.
        let is_piece = outer.is_none() && self.is_unaligned(pool);
        let replaces = |input: Id| {
            let is_sequence = |id| pool.value(id).has(flag::SEQUENCE);
            subject != NONE
                && is_sequence(input)
                && is_sequence(subject)
                && !is_piece
                && pool.descends(subject, input)
        };
        let inputs =
            (0..self.inputs).filter(|&id| pool.value(id).has(flag::LISTED) && id != subject && !replaces(id));
        let values = added.into_iter().chain(inputs).map(Binding::Value);
        roles.iter().map(|&role| Binding::Role(role)).chain(values).take(MAX_PARAMS).collect()
    }

    fn is_unaligned(&self, pool: &Pool<'_>) -> bool {
        let wanted = pool.value(self.goal.wanted);
        wanted.has(flag::SEQUENCE) && (self.subject == NONE || pool.value(self.subject).shape != wanted.shape)
    }

    fn signature(&self, pool: &Pool<'_>, outer: Option<Outer>, bindings: &Bindings) -> Option<Signature> {
        let kind = |binding: &Binding| match *binding {
            Binding::Value(id) if pool.value(id).has(flag::SEQUENCE) => Kind::Array,
            Binding::Role(Role::Segment | Role::Outputs) => Kind::Array,
            _ => Kind::Number,
        };
        let returns = match outer {
            Some(Outer(Step::Sift, _)) => Returns::YesNo,
            None if self.goal.is_test => Returns::YesNo,
            None if pool.value(self.goal.wanted).has(flag::SEQUENCE) => Returns::Array,
            _ => Returns::Number,
        };
        Signature::new(&bindings.iter().map(kind).collect::<heapless::Vec<Kind, MAX_PARAMS>>(), returns)
    }

    /// One example for each row.
    fn pose_whole(&self, pool: &Pool<'_>, bindings: &Bindings, sheet: &mut Sheet<'_>) -> Option<()> {
        let ids = bindings
            .iter()
            .filter_map(|binding| if let Binding::Value(id) = binding { Some(*id) } else { None });
        self.goal
            .rows()
            .try_for_each(|row| sheet.push(ids.clone().chain([self.goal.wanted]).map(|id| pool.row(id, row))))
    }

    /// One example for each turn of the outer loop, as far as there is room.
    fn pose_turns(
        &self,
        evaluator: &mut Evaluator<'_>,
        Outer(step, [sequence, size]): Outer,
        bindings: &Bindings,
        sheet: &mut Sheet<'_>,
        meter: &mut Meter,
    ) -> Option<()> {
        if self.question == Question::Segment {
            let rule = evaluator.rules.get(evaluator.pool.value(self.subject).rule)?;
            let joined = Rule { step: Step::Read(Role::Segment), picks: [Pick::None; 3], ..rule };
            let template = evaluator.template(&joined, [sequence, size, NONE])?;
            meter.spend(TEMPLATE);
            evaluator.run(&template, [sequence, size, NONE], meter)?;
        }
        let pool = &evaluator.pool;
        // Every row has its say, however long the first ones are.
        let turns_a_row = (2 * MOST_EXAMPLES).div_ceil(pool.rows());
        for row in self.goal.rows() {
            let (elements, wanted) = (pool.row(sequence, row), pool.row(self.goal.wanted, row));
            let mut keeps = if step == Step::Sift { Some(kept(elements, wanted)?) } else { None };
            let (mut outputs, mut start) = (0, 0);
            for turn in 0..if step == Step::Sift { elements.len() } else { wanted.len() }.min(turns_a_row) {
                let mut segment = elements.get(..turn).unwrap_or_default();
                if self.question == Question::Segment {
                    let len = usize::try_from(pool.row(self.subject, row)[turn]).ok()?;
                    segment = pool.draft()[row_range(pool.draft_ends(), row)].get(start..start + len)?;
                    start += len;
                }
                let (counter, is_kept) = ([turn as i32], keeps.as_mut().and_then(Iterator::next));
                let field = |binding: &Binding| match *binding {
                    Binding::Value(id) => pool.row(id, row),
                    Binding::Role(Role::Segment) => segment,
                    Binding::Role(Role::Element) => &elements[turn..=turn],
                    Binding::Role(Role::Counter) => &counter,
                    Binding::Role(Role::Previous) if outputs == 0 => &[0],
                    Binding::Role(Role::Previous) => &wanted[outputs - 1..outputs],
                    Binding::Role(Role::Outputs) => &wanted[..outputs],
                };
                let output = is_kept.map_or_else(|| [wanted[turn]], |is_kept| [is_kept.into()]);
                _ = sheet.push(bindings.iter().map(field).chain([&output[..]]));
                outputs += usize::from(is_kept != Some(false));
            }
        }
        Some(())
    }

    /// Whether a bank of this shape would search what no other task does.
    fn wants(&self, pool: &Pool<'_>, shape: Shape) -> bool {
        let loops_over_first = match shape.frame {
            Frame::Each { array, .. } | Frame::Chunks { array } | Frame::Pairs { array } => Some(array == 0),
            Frame::Zip { arrays } => Some(arrays[0] == 0),
            Frame::Straight | Frame::Output | Frame::Count { .. } | Frame::Digits { .. } | Frame::Probe => {
                None
            }
        };
        let is_free =
            matches!(shape.aim, Aim::Pieces) || matches!(shape.frame, Frame::Straight | Frame::Output);
        match self.question {
            Question::Finish => is_free || (loops_over_first.is_none() && self.goal.split.is_some()),
            Question::Loop if is_free => self.is_unaligned(pool) || shape.frame == Frame::Straight,
            Question::Loop => loops_over_first == Some(true),
            Question::Recurrence | Question::KeepsAfter => shape.frame == Frame::Straight,
            _ => true,
        }
    }

    /// Whether a bank that loops over the subject could not make this value itself.
    fn is_beyond_bank(&self, rules: Rules<'_>, pool: &Pool<'_>, id: Id) -> bool {
        let value = pool.value(id);
        let is_replaced = id < self.inputs
            && value.has(flag::SEQUENCE)
            && self.subject != NONE
            && pool.descends(self.subject, id);
        // What the bank makes from a given value need not be given too.
        id != self.subject
            && (is_replaced
                || !rules.is_in_bank(value.rule)
                || (!value.has(flag::POINTWISE)
                    && value.arguments().any(|argument| self.is_beyond_bank(rules, pool, argument))))
    }

    /// The pool's numbers, and its sequences that are as long as the bank's loop.
    fn givens<'g>(
        &self,
        rules: Rules<'_>,
        pool: &'g Pool<'_>,
        shape: Shape,
        budget: Work,
        list: &'g mut [Given],
        places: &'g mut [[u32; 2]],
    ) -> Givens<'g> {
        let looped = (self.question == Question::Loop && matches!(shape.frame, Frame::Each { array: 0, .. }))
            .then(|| pool.value(self.subject).shape);
        for (place, row) in places.iter_mut().zip(self.goal.rows()) {
            *place = [row as u32, looped.map_or(0, |shape| row_range(pool.ends(shape), row).start as u32)];
        }
        let most = ((budget / WORK_A_GIVEN) as usize).min(MOST_GIVEN / 2);
        let is_last = shape.frame == Frame::Straight || shape.aim == Aim::Pieces;
        let is_new = |id: &Id| {
            !pool.value(*id).has(flag::CONSTANT) && (is_last || self.is_beyond_bank(rules, pool, *id))
        };
        // A loop takes few numbers, since each is tried with every column.
        let numbers = pool.numbers().take(if is_last { most } else { most / 4 }).filter(is_new).zip(1u32..);
        let sequences =
            looped.into_iter().flat_map(|shape| pool.aligned(shape)).take(most).filter(is_new).zip(1..);
        let givens = numbers.chain(sequences).filter(|entry| entry.0 != self.subject).map(|(id, rank)| {
            let value = pool.value(id);
            let (in_turn, is_test) = (value.has(flag::SEQUENCE), value.has(flag::TEST));
            let level = GIVEN_LEVEL + rank.ilog2() as u8 + u8::from(!in_turn && !is_last);
            Given::new(id, value.start, level.min(value.price.min(u8::MAX.into()) as u8), in_turn, is_test)
        });
        let count = list.iter_mut().zip(givens).map(|(slot, given)| *slot = given).count();
        list[..count].sort_unstable_by_key(Given::order);
        Givens { list: &list[..count], cells: pool.all_cells(), places }
    }
}

/// Checks what a bank proposes on all the examples of a smaller task.
struct Checker<'a, 'm> {
    task: Task<'a>,
    pool: &'a Pool<'m>,
    givens: Givens<'a>,
    goal: &'a Goal,
    space: &'a mut [i32],
}

impl Checker<'_, '_> {
    fn next_fit(
        &mut self,
        bank: &mut Bank<'_>,
        brief: &Brief<'_>,
        meter: &mut Meter,
    ) -> Option<(Program, Cost)> {
        while meter.has_credit() {
            match bank.step(brief, meter) {
                Move::Paused => {}
                Move::Finished => break,
                Move::Propose(program, ..) if !brief.costs.allows(&program) => bank.reject(None),
                Move::Propose(_, cost, _) if cost >= brief.bound => {}
                Move::Propose(program, cost, _) => match self.first_miss(&program, bank.givens_used(), meter)
                {
                    None => return Some((program, cost)),
                    missed => bank.reject(missed),
                },
            }
        }
        None
    }

    fn first_miss(&mut self, program: &Program, used: &[u32], meter: &mut Meter) -> Option<usize> {
        const FUEL: u64 = 50_000;
        let mut interpreter = Interpreter::new(self.space);
        interpreter.fuel = FUEL;
        let mut rows = self.goal.rows();
        let missed = self.task.examples().position(|example| {
            let (mut inputs, row) = (example.inputs, rows.next().unwrap_or(0));
            for (input, &at) in inputs[self.task.signature().params().len()..].iter_mut().zip(used) {
                *input = self.pool.row(self.givens.list[at as usize].id, row);
            }
            !interpreter.run(program, &inputs).is_ok_and(|outcome| example.accepts(outcome.value))
        });
        meter.spend(TEMPLATE + 3 * interpreter.steps());
        missed
    }
}

fn contradicts_itself(task: Task<'_>) -> bool {
    const COMPARED: usize = 12;
    task.examples().enumerate().step_by(task.count().div_ceil(COMPARED)).any(|(at, one)| {
        task.examples().skip(at + 1).any(|other| one.output != other.output && one.inputs == other.inputs)
    })
}

/// Whether `program` reads a parameter.
pub(super) fn reads(program: &Program, position: usize) -> bool {
    program.lines().iter().any(|line| {
        line.operands().any(|operand| operand == Operand::Param(position as u8))
            || line.arrays().any(|array| array == Array::Param(position as u8))
    })
}

/// How many of the pool's values a program reads. They bring their own prices.
fn used_values(program: &Program, bindings: &Bindings) -> Cost {
    let is_used =
        |&(at, binding): &(usize, &Binding)| reads(program, at) && *binding != Binding::Role(Role::Counter);
    let is_priced = |binding: &Binding| {
        matches!(binding, Binding::Value(_) | Binding::Role(Role::Segment | Role::Element))
    };
    bindings.iter().enumerate().filter(is_used).filter(|entry| is_priced(entry.1)).count() as Cost
}
