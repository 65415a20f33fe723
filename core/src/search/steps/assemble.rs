//! Keeps the answers to smaller tasks, and puts a value's steps together as one program.

use core::ops::Range;

use super::compose::{Arguments, Composer, Term, TermId};
use super::evaluator::{Evaluator, REUSE, add_rule};
use super::pool::{Id, Pool, flag};
use super::rank::Question;
use super::step::Step;
use super::subtask::{Binding, Bindings, Outer, Solution};
use crate::lang::{Line, Program, Returns, Signature};
use crate::prior::reads;
use crate::search::costs::Cost;

/// The most values of one program.
const MOST_VALUES: usize = 48;

struct Record {
    question: Question,
    lines: Range<usize>,
    /// Nothing for a parameter that it does not read.
    bindings: heapless::Vec<Option<Binding>, { crate::lang::MAX_PARAMS }>,
    outer: Option<Outer>,
    gives_array: bool,
}

/// The answers that values stand for.
#[derive(Default)]
pub(super) struct Answers {
    lines: heapless::Vec<Line, 192>,
    records: heapless::Vec<Record, 12>,
}

impl Answers {
    /// Gives the answer's number, if there is room for it.
    pub(super) fn add(
        &mut self,
        Solution { question, program, bindings, outer, .. }: &Solution,
    ) -> Option<i32> {
        let lines = self.lines.len()..self.lines.len() + program.lines().len();
        let used = |bindings: &Bindings| {
            bindings.iter().enumerate().map(|(at, &binding)| reads(program, at).then_some(binding)).collect()
        };
        let gives_array = program.signature().returns == Returns::Array;
        (!self.records.is_full()).then_some(())?;
        self.lines.extend_from_slice(program.lines()).ok()?;
        self.records.extend([Record {
            question: *question,
            lines,
            bindings: used(bindings),
            outer: *outer,
            gives_array,
        }]);
        Some(self.records.len() as i32 - 1)
    }

    /// Drops the last answer.
    pub(super) fn pop(&mut self) {
        self.lines.truncate(self.records.pop().map_or(0, |record| record.lines.start));
    }

    /// Whether it must keep its room for the answers that finish a program.
    pub(super) fn is_crowded(&self) -> bool {
        3 * self.lines.len() > 2 * self.lines.capacity() || self.records.is_full()
    }

    fn record(&self, evaluator: &Evaluator<'_>, id: Id) -> Option<&Record> {
        let value = evaluator.pool.value(id);
        let is_solved = evaluator.rules.get(value.rule)?.step == Step::Solved;
        is_solved.then(|| &self.records[value.datum as usize])
    }

    /// The different values that one is made from.
    fn arguments(&self, evaluator: &Evaluator<'_>, id: Id) -> heapless::Vec<Id, 16> {
        let record = self.record(evaluator, id);
        let bound = record.into_iter().flat_map(|record| record.bindings.iter().flatten());
        let bound =
            bound.filter_map(|binding| if let Binding::Value(id) = binding { Some(*id) } else { None });
        let looped = record.and_then(|record| record.outer).into_iter().flat_map(|outer| outer.1);
        let mut arguments = heapless::Vec::new();
        for argument in evaluator.pool.value(id).arguments().chain(bound).chain(looped) {
            arguments.extend((!arguments.contains(&argument)).then_some(argument));
        }
        arguments
    }

    /// Tells the guide how a value was made.
    pub(super) fn note(&self, evaluator: &Evaluator<'_>, root: Id) -> Option<()> {
        let path = self.parts(evaluator, root)?.0.into_iter();
        let path = path.map(|id| (id, self.record(evaluator, id).map(|record| record.question)));
        evaluator.guide.as_ref().map(|guide| guide.note(&evaluator.pool, evaluator.rules, path))
    }

    /// The price of a value. What it uses twice is paid for once.
    pub(super) fn price(&self, evaluator: &Evaluator<'_>, root: Id) -> Option<Cost> {
        self.parts(evaluator, root).map(|parts| parts.1)
    }

    /// A value and all that it is made from, and their price.
    fn parts(&self, evaluator: &Evaluator<'_>, root: Id) -> Option<(heapless::Vec<Id, MOST_VALUES>, Cost)> {
        let mut values = heapless::Vec::<Id, MOST_VALUES>::from([root]);
        let (mut price, mut next) = (0, 0);
        while let Some(&id) = values.get(next) {
            price += evaluator.pool.value(id).own_price;
            for argument in self.arguments(evaluator, id) {
                if values.contains(&argument) {
                    price += REUSE;
                } else {
                    values.push(argument).ok()?;
                }
            }
            next += 1;
        }
        Some((values, price))
    }

    pub(super) fn program(
        &self,
        evaluator: &Evaluator<'_>,
        root: Id,
        signature: Signature,
    ) -> Option<Program> {
        let lines = |number: i32| &self.lines[self.records[number as usize].lines.clone()];
        let composer = Composer::new(evaluator.rules.library, &lines);
        let mut assembler = Assembler { answers: self, evaluator, composer, terms: heapless::Vec::new() };
        let root = assembler.term(root)?;
        assembler.composer.finish(root, signature)
    }
}

struct Assembler<'a, 'm> {
    answers: &'a Answers,
    evaluator: &'a Evaluator<'m>,
    composer: Composer<'a>,
    terms: heapless::Vec<(Id, TermId), MOST_VALUES>,
}

impl Assembler<'_, '_> {
    fn term(&mut self, id: Id) -> Option<TermId> {
        if let Some(known) = self.terms.iter().find(|known| known.0 == id) {
            return Some(known.1);
        }
        let pool: &Pool<'_> = &self.evaluator.pool;
        let (value, rule) = (pool.value(id), self.evaluator.rules.get(pool.value(id).rule)?);
        let arguments: Arguments =
            value.arguments().map(|argument| self.term(argument)).collect::<Option<_>>()?;
        let term = match (rule.step, self.answers.record(self.evaluator, id)) {
            (_, Some(record)) => self.solved(record, value.datum)?,
            (step @ (Step::Input | Step::Const), _) => self.composer.add(Term {
                step,
                datum: value.datum,
                is_sequence: value.has(flag::SEQUENCE),
                arguments,
            })?,
            _ => add_rule(&mut self.composer, &rule, &arguments)?,
        };
        self.terms.push((id, term)).ok().map(|()| term)
    }

    fn solved(&mut self, record: &Record, datum: i32) -> Option<TermId> {
        let bind = |binding: &Option<Binding>| match *binding {
            Some(Binding::Value(id)) => self.term(id),
            Some(Binding::Role(role)) => self.composer.step(Step::Read(role), 0, &[]),
            None => self.composer.step(Step::Const, 0, &[]),
        };
        let arguments = record.bindings.iter().map(bind).collect::<Option<_>>()?;
        let body = self.composer.add(Term {
            step: Step::Solved,
            datum,
            is_sequence: record.gives_array,
            arguments,
        })?;
        let Some(Outer(step, [sequence, size])) = record.outer else { return Some(body) };
        let arguments = [self.term(sequence)?, self.term(size)?, body];
        self.composer.step(step, 0, &arguments)
    }
}
