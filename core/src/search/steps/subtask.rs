//! Poses a smaller task, and lets the banks search it for a while.

use super::backward::Goal;
use super::banks::{Banks, Found};
use super::evaluator::{Evaluator, REUSE};
use super::pool::{Id, NONE, Pool, flag, row_range};
use super::rank::{Question, kept};
use super::rules::{Class, Pick, Rule, segments_price};
use super::sheet::{MOST_EXAMPLES, Sheet};
use super::step::{Role, Segments, Step};
use super::{cases, recurrence, text};
use crate::arena::{Arena, Block};
use crate::lang::{Kind, MAX_PARAMS, Program, Returns, Signature};
use crate::prior::reads;
use crate::resume::{Meter, Work};
use crate::search::bank::{Aim, Frame, Shape};
use crate::search::costs::{Cost, Guide, HandSet};
use crate::search::job::Env;
use crate::task::{Positions, Task};

/// The work of posing a task, or of starting a bank.
pub(super) const SETUP: Work = 15_000;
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
    pub(super) question: Question,
    pub(super) program: Program,
    pub(super) bindings: Bindings,
    pub(super) outer: Option<Outer>,
    /// In bits, without the values that it is given.
    pub(super) price: Cost,
}

/// One attempt at one smaller task.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub(super) goal: &'a Goal,
    pub(super) question: Question,
    /// The value that it is about, if any.
    pub(super) subject: Id,
    /// How many parameters the whole task has, and that task.
    pub(super) inputs: Id,
    pub(super) whole: Task<'a>,
    pub(super) budget: Work,
}

/// What came of an attempt.
pub(super) struct Outcome {
    pub(super) solution: Option<Solution>,
    /// Whether more work could find a cheaper one.
    pub(super) is_open: bool,
}

impl Attempt<'_> {
    /// Nothing if the task cannot be posed. The bound of `env` is for the answer with its subject.
    pub(super) fn run(
        &self,
        evaluator: &mut Evaluator<'_>,
        memory: &mut [Block],
        env: &Env<'_>,
        meter: &mut Meter,
    ) -> Option<Outcome> {
        if self.question == Question::Linear {
            let solution =
                recurrence::solve(&evaluator.pool, self.goal, self.subject, &evaluator.costs, meter);
            return Some(Outcome { solution, is_open: false });
        }
        let mut arena = Arena::new(memory);
        let mut sheet = Sheet::new(&mut arena)?;
        let outer = self.outer(evaluator);
        let bindings = self.bindings(&evaluator.pool, outer);
        meter.spend(SETUP);
        match outer {
            Some(outer) => self.pose_turns(evaluator, outer, &bindings, &mut sheet, meter)?,
            None => self.pose_whole(&evaluator.pool, &bindings, &mut sheet)?,
        }
        let pool = &evaluator.pool;
        let signature = self.signature(pool, outer, &bindings)?;
        let task = self.like_whole(sheet.task(signature)?, pool, outer, &bindings);
        let costs = HandSet.costs(task).hinted_like(&evaluator.costs).with_characters_of(&evaluator.costs);
        let outer_price = match outer {
            Some(Outer(Step::Over(segments), _)) if self.question == Question::Segment => {
                segments_price(segments)
            }
            Some(Outer(Step::Sift, _)) => SIFT,
            _ => EACH,
        };
        let subject = outer.map_or(self.subject, |outer| outer.1[0]);
        let paid = outer_price + if subject == NONE { 0 } else { pool.value(subject).price - REUSE };
        let env = Env { costs: &costs, bound: env.bound.checked_sub(paid)?, ..*env };
        // A turn that its own inputs do not decide needs a number that was folded from the whole sequence.
        let takes_givens = outer.is_none() || contradicts_itself(task);
        let spare = Sheet::new(&mut arena)?;
        let mut banks = Banks::new(self, evaluator, takes_givens, arena)?;
        let found = match self.question {
            Question::Cases | Question::ElementCases => {
                cases::solve(&mut banks, &sheet, spare, task, &env, meter)
            }
            _ => banks.search(task, sheet.rows(), self.budget, &env, meter),
        };
        let solution = found.map(|Found { program, givens, price }| {
            let price = (price + outer_price).saturating_sub(REUSE * used_values(&program, &bindings));
            let bindings = bindings.iter().copied().chain(givens.into_iter().map(Binding::Value)).collect();
            Solution { question: self.question, program, bindings, outer, price }
        });
        Some(Outcome { solution, is_open: banks.is_open })
    }

    /// `task` with the whole task's tolerance, and unsigned or text where its values come from such positions.
    fn like_whole<'t>(
        &self,
        task: Task<'t>,
        pool: &Pool<'_>,
        outer: Option<Outer>,
        bindings: &Bindings,
    ) -> Task<'t> {
        let (wanted, looped) = (self.goal.wanted, outer.map_or(NONE, |outer| outer.1[0]));
        let sources = bindings.iter().map(|binding| match *binding {
            Binding::Value(id) => id,
            Binding::Role(Role::Segment | Role::Element) => looped,
            Binding::Role(Role::Previous | Role::Outputs) => wanted,
            Binding::Role(Role::Counter) => NONE,
        });
        let inherited = |whole: Positions, suits: &dyn Fn(Id) -> bool| {
            let has = |position: Id| whole >> position & 1 == 1;
            let inherits = |id| match id {
                NONE => false,
                _ if id == wanted => has(self.inputs),
                _ => (0..self.inputs).any(|input| has(input) && pool.descends(id, input)),
            };
            let ids = sources.clone().chain([wanted]);
            ids.rev().fold(0, |set, id| set << 1 | Positions::from(inherits(id) && suits(id)))
        };
        task.within(self.whole.tolerance())
            .with_unsigned(inherited(self.whole.unsigned(), &|id| !pool.value(id).has(flag::SMALL)))
            .with_text(inherited(self.whole.text(), &|id| text::suits(pool, id, Class::Text)))
    }

    fn outer(&self, evaluator: &Evaluator<'_>) -> Option<Outer> {
        let each = [self.subject; 2];
        match self.question {
            Question::Finish | Question::Loop | Question::With | Question::Linear | Question::Cases => None,
            Question::Element | Question::ElementCases | Question::Recurrence | Question::Table => {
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
            (Question::Element | Question::ElementCases | Question::Keeps, _) => &[Element],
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
        self.goal.rows().try_for_each(|row| {
            sheet.push(row, ids.clone().chain([self.goal.wanted]).map(|id| pool.row(id, row)))
        })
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
            evaluator.prepare(&joined, [sequence, size, NONE], |_| true, meter)?;
            evaluator.run([sequence, size, NONE], meter)?;
        }
        let pool = &evaluator.pool;
        // Every row has its say, however long the first ones are.
        let turns_a_row = (3 * MOST_EXAMPLES / 2).div_ceil(pool.rows());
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
                _ = sheet.push(row, bindings.iter().map(field).chain([&output[..]]));
                outputs += usize::from(is_kept != Some(false));
            }
        }
        Some(())
    }

    /// Whether a bank of this shape would search what no other task does.
    pub(super) fn wants(&self, pool: &Pool<'_>, shape: Shape) -> bool {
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
            Question::Recurrence | Question::KeepsAfter | Question::Cases | Question::ElementCases => {
                shape.frame == Frame::Straight
            }
            _ => true,
        }
    }
}

fn contradicts_itself(task: Task<'_>) -> bool {
    const COMPARED: usize = 12;
    task.examples().enumerate().step_by(task.count().div_ceil(COMPARED)).any(|(at, one)| {
        task.examples().skip(at + 1).any(|other| one.output != other.output && one.inputs == other.inputs)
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
