//! Runs the solvers of [`crate::checksum`] on a task, likeliest first: each family of rules, on each range of the
//! inputs, for each way that the outputs could hold a check.

mod output;
mod source;

use self::output::Output;
use self::source::Source;
use super::costs::{Cost, Part, Symbols};
use super::job::{Env, Move, Search};
use super::{sort_few, tuning};
use crate::arena::Arena;
use crate::checksum::{Family, Field, Message, Offset, Rule, Sample, Samples, Solver};
use crate::lang::{Builder, Program};
use crate::resume::Meter;
use crate::task::Task;

const EXAMPLES: usize = if cfg!(feature = "checksum") { 48 } else { 10 };
/// The shortest examples are chosen among so many.
const CONSIDERED: usize = 256;
/// Longer messages only test a polynomial, since finding one takes time by the square of their length.
const LONGEST_SOLVED: usize = if cfg!(feature = "checksum") { 4096 } else { 64 };

/// What to try: an index into each list, the first changing fastest.
#[derive(Clone, Copy, Default)]
struct Cursor {
    family: usize,
    /// The elements left out at the back and at the front.
    back: usize,
    front: usize,
    field: usize,
    source: usize,
    /// Each pass tries what is a few bits less likely than the last.
    pass: Cost,
}

pub(crate) struct Checksums<'m> {
    task: Task<'m>,
    output: Output,
    fields: output::Fields,
    sources: source::Sources,
    examples: heapless::Vec<usize, EXAMPLES>,
    /// The examples' messages, where those must be put together.
    joined: &'m mut [i32],
    words: &'m mut [u64],
    next: Cursor,
    last: Cursor,
    candidates: u64,
}

impl<'m> Checksums<'m> {
    pub(crate) fn suits(task: Task<'_>) -> bool {
        task.count() > 1
            && task.tolerance() == 0
            && Output::of(task).is_some()
            && !Source::all(task).is_empty()
    }

    pub(crate) fn new(task: Task<'m>, mut arena: Arena<'m>) -> Option<Self> {
        let (output, sources) = (Output::of(task)?, Source::all(task));
        let len = |&index: &usize| sources[0].len(task, &task.example(index));
        let mut examples = heapless::Vec::<usize, EXAMPLES>::new();
        for index in 0..task.count().min(CONSIDERED) {
            // The very shortest say little.
            let key = |index: &usize| (len(index) < 2, len(index) / 4);
            if examples.push(index).is_err() && key(&index) < key(&examples[EXAMPLES - 1]) {
                examples[EXAMPLES - 1] = index;
            }
            sort_few(&mut examples, key);
        }
        let words = arena.take(Solver::words_for(task.longest().min(LONGEST_SOLVED)))?;
        let joined = arena.take(if sources.iter().any(Source::is_joined) {
            EXAMPLES * source::LONGEST_JOINED
        } else {
            0
        });
        let (fields, next) = (output.fields(task), Cursor::default());
        let joined = joined.unwrap_or_default();
        Some(Self { task, output, fields, sources, examples, joined, words, next, last: next, candidates: 0 })
    }

    /// Moves on to the next thing to try in this pass or a later one, and gives its cost.
    fn advance(&mut self, meter: &mut Meter) -> Option<Cost> {
        loop {
            meter.spend(8);
            let next = &mut self.next;
            let limit = (next.pass + 1) * tuning::CHECKSUM_PASS;
            let Some(source) = self.sources.get(next.source) else {
                *next = Cursor { pass: next.pass + 1, ..Cursor::default() };
                if limit >= tuning::DEAREST_CHECKSUM {
                    return None;
                }
                continue;
            };
            let Some(&(_, field_cost)) = self.fields.get(next.field) else {
                (next.source, next.field) = (next.source + 1, 0);
                continue;
            };
            let (front, back) = (source.trim_cost(next.front, false), source.trim_cost(next.back, true));
            // No family costs less than the first.
            let (base, least) = (source.cost + field_cost, Family::ALL[0].1);
            let both = base + front.1 + back.1;
            if base + front.0 + least >= limit || next.front >= source.longest {
                (next.field, next.front) = (next.field + 1, 0);
            } else if base + front.1 + back.0 + least >= limit || next.front + next.back >= source.longest {
                (next.front, next.back) = (next.front + 1, 0);
            } else if let Some(cost) =
                Family::ALL.get(next.family).map(|family| both + family.1).filter(|&cost| cost < limit)
            {
                self.last = *next;
                next.family += 1;
                let is_due = cost + tuning::CHECKSUM_PASS >= limit;
                if is_due && (field_cost > 0 || Family::ALL[self.last.family].0.may_stay_small()) {
                    return Some(cost);
                }
            } else {
                (next.back, next.family) = (next.back + 1, 0);
            }
        }
    }

    /// The cheapest rule for what was last moved to.
    #[inline(never)]
    fn solve(&mut self, place_cost: Cost, meter: &mut Meter) -> Option<Rule> {
        let Cursor { family, back, front, field, source, .. } = self.last;
        let (source, field) = (&self.sources[source], self.fields[field].0);
        let mut rooms = self.joined.chunks_exact_mut(source::LONGEST_JOINED);
        let mut all = heapless::Vec::<Sample<'_>, EXAMPLES>::new();
        for example in self.examples.iter().map(|&index| self.task.example(index)) {
            let whole = source.read(self.task, &example, rooms.next())?;
            let message = whole.get(front..whole.len().saturating_sub(back)).unwrap_or_default();
            all.extend([Sample { message, check: self.output.read(&example, field) }]);
        }
        meter.spend(30 * all.len() as u64);
        let samples =
            Samples { all: &all, width: field.width, element_bits: source.element_bits, last_bits: None };
        let mut best: Option<Rule> = None;
        Solver::new(samples, self.words, meter).solve(Family::ALL[family].0, &mut |rule| {
            if best.as_ref().is_none_or(|best| rule.cost() < best.cost()) {
                best = Some(rule);
            }
        });
        best.filter(|rule| is_no_coincidence(&samples, place_cost + rule.cost()))
    }

    #[inline(never)]
    fn program(&self, rule: &Rule) -> Option<Program> {
        let Cursor { back, front, field, source, .. } = self.last;
        let (source, field): (_, Field) = (&self.sources[source], self.fields[field].0);
        let mut code = Builder::default();
        let array = source.write(&mut code, self.task);
        let is_header = source.has_one_length && 2 * back > source.longest;
        let to = if is_header { Offset::Start(source.longest - back) } else { Offset::End(back) };
        let message = Message::new(&mut code, array, front, to, None);
        let words = rule.write(&mut code, message);
        self.output.write(&mut code, self.task, field, words);
        code.finish(self.task.signature())
    }
}

/// A solver has so many constants to fit that it must explain clearly more than they hold.
fn is_no_coincidence(samples: &Samples<'_>, cost: Cost) -> bool {
    #[cfg(feature = "checksum")]
    let held = {
        let checks: heapless::Vec<_, EXAMPLES> = samples.all.iter().map(|sample| sample.check).collect();
        crate::checksum::evidence(&checks, samples.width)
    };
    #[cfg(not(feature = "checksum"))]
    let held = samples.all.len() as Cost * samples.width;
    held >= cost + tuning::CHECKSUM_MARGIN.max(held / tuning::CHECKSUM_MARGIN_DIVISOR)
}

impl Search for Checksums<'_> {
    fn name(&self) -> &'static str {
        "checksum"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        let base = env.costs.of(Part::Register);
        while meter.has_credit() {
            let Some(cost) = self.advance(meter).filter(|_| base + self.floor() < env.bound) else {
                return Move::Finished;
            };
            self.candidates += 1;
            let Some(rule) = self.solve(cost, meter) else { continue };
            let cost = base + cost + rule.cost();
            if cost < env.bound
                && let Some(program) = self.program(&rule)
            {
                return Move::Propose(program, cost, Symbols::default().with(Part::Register));
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        // Places are taken by turns, so that each example stays for a while.
        if let Some(index) = missed.filter(|index| !self.examples.contains(index)) {
            if self.examples.push(index).is_err() {
                self.examples[EXAMPLES - 1 - self.candidates as usize % (EXAMPLES / 2)] = index;
            }
            if !self.candidates.is_multiple_of(tuning::CHECKSUM_RETRIES) {
                self.next = self.last;
            }
        }
    }

    fn floor(&self) -> Cost {
        self.next.pass * tuning::CHECKSUM_PASS
    }

    fn candidates(&self) -> u64 {
        self.candidates
    }
}
