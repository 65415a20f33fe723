//! Runs a filled sketch on the examples in focus.

use super::filled::{Filled, Role, Values};
use crate::lang::{Fault, Interpreter, Returns};
use crate::resume::{Meter, Work};
use crate::search::focus::{Capacity, Focus};
use crate::task::{Example, Task};

/// How often the fuel of a run may be doubled.
pub(super) const MOST_DOUBLINGS: u32 = 12;
/// A move gives up after the first of these amounts of work. Large examples get more, up to the second.
const LONGEST_MOVE: (Work, Work) = (20_000_000, 250_000_000);

/// How far results are from the outputs. 0 is a fit.
pub(super) type Score = u32;
/// The score of one bit of error.
pub(super) const BIT: Score = 16;

/// What lasts from one program to the next.
pub(super) struct TestSet<'m> {
    pub(super) task: Task<'m>,
    focus: Focus,
    space: &'m mut [i32],
    /// The place in the focus of the example that last failed a program. It is tried first.
    hardest: usize,
    /// All runs, and those that ran out of fuel.
    pub(super) runs: u64,
    pub(super) starved: u64,
}

fn size_of(example: Example<'_>) -> usize {
    example.inputs.iter().map(|input| input.len()).sum::<usize>() + example.output.len()
}

impl<'m> TestSet<'m> {
    pub(super) fn new(task: Task<'m>, space: &'m mut [i32]) -> Option<Self> {
        let examples = if task.signature().returns == Returns::YesNo { 32 } else { 16 };
        let focus =
            Focus::new(task, Capacity { examples, size: 400, room: (usize::MAX, usize::MAX) }, size_of)?;
        Some(Self { task, focus, space, hardest: 0, runs: 0, starved: 0 })
    }

    pub(super) fn admit(&mut self, index: usize) -> bool {
        self.focus.admit(index, size_of(self.task.example(index)))
    }

    pub(super) fn count(&self) -> usize {
        self.focus.indices().len()
    }

    pub(super) fn example(&self, place: usize) -> Example<'m> {
        self.task.example(self.focus.indices().nth(place).unwrap_or(0))
    }

    pub(super) fn examples(&self) -> impl Iterator<Item = Example<'m>> + Clone {
        self.focus.indices().map(|index| self.task.example(index))
    }
}

/// One move's use of the test set.
pub(super) struct Evaluator<'a, 'm> {
    pub(super) tests: &'a mut TestSet<'m>,
    pub(super) filled: &'a mut Filled,
    pub(super) meter: &'a mut Meter,
    /// Whether the last test for a fit leaned on a forgiving rule of the language.
    pub(super) is_strained: bool,
    /// A wrong filling often loops forever, so fuel starts low. This is how often it is doubled.
    doublings: u32,
    end: Work,
}

impl<'a, 'm> Evaluator<'a, 'm> {
    pub(super) fn new(
        tests: &'a mut TestSet<'m>,
        filled: &'a mut Filled,
        doublings: u32,
        meter: &'a mut Meter,
    ) -> Self {
        let end =
            meter.spent() + (LONGEST_MOVE.0 + 2000 * size_of(tests.example(0)) as Work).min(LONGEST_MOVE.1);
        Self { tests, filled, meter, is_strained: false, doublings, end }
    }

    /// The unknowns that play one of `roles`, as a bit set.
    pub(super) fn playing(&self, roles: &[Role]) -> u32 {
        self.filled.roles.iter().rev().fold(0, |set, role| set << 1 | u32::from(roles.contains(role)))
    }

    /// The result for one example, with the fuel doubled `bonus` more times.
    pub(super) fn run<T>(
        &mut self,
        example: &Example<'_>,
        bonus: u32,
        read: impl FnOnce(Option<&[i32]>) -> T,
    ) -> T {
        if self.meter.spent() > self.end {
            return read(None);
        }
        let tests = &mut *self.tests;
        let mut interpreter = Interpreter::new(tests.space);
        interpreter.fuel =
            (512 + 128 * size_of(*example) as u64) << (self.doublings + bonus).min(MOST_DOUBLINGS);
        let outcome = interpreter.run(&self.filled.program, &example.inputs);
        tests.starved += u64::from(outcome == Err(Fault::OutOfFuel));
        self.is_strained |= outcome.is_ok_and(|outcome| outcome.strained);
        let result = read(outcome.ok().map(|outcome| outcome.value));
        tests.runs += 1;
        self.meter.spend(60 + 3 * interpreter.steps());
        result
    }

    /// Whether every result `holds`. A program earns fuel with each example that it passes.
    pub(super) fn always(&mut self, values: &Values, holds: impl Fn(&Example<'_>, &[i32]) -> bool) -> bool {
        self.filled.set(values);
        self.is_strained = false;
        let (count, is_yes_no) = (self.tests.count(), self.tests.task.signature().returns == Returns::YesNo);
        let first = self.tests.hardest;
        (0..count).all(|passed| {
            self.tests.hardest = (first + passed) % count;
            let (example, bonus) =
                (self.tests.example(self.tests.hardest), if is_yes_no { passed / 2 } else { 2 * passed });
            self.run(&example, bonus as u32, |result| result.is_some_and(|result| holds(&example, result)))
        })
    }

    pub(super) fn fits(&mut self, values: &Values) -> bool {
        self.always(values, |example, result| example.accepts(result))
    }

    /// Gives `visit` each wanted number in turn, with what the program has in its place.
    pub(super) fn each_cell(&mut self, values: &Values, mut visit: impl FnMut(Cell)) {
        self.filled.set(values);
        (0..self.tests.count()).for_each(|place| self.cells_of(place, &mut visit));
    }

    fn cells_of(&mut self, place: usize, mut visit: impl FnMut(Cell)) {
        let example = self.tests.example(place);
        self.run(&example, 0, |result| {
            (0..example.output.len().max(1)).for_each(|at| visit(Cell::new(&example, place, at, result)));
        });
        self.meter.spend(4 * example.output.len() as Work);
    }

    /// It grows with the logarithm of each error, so that a few wild results do not drown the rest. Counting
    /// stops beyond `cutoff`.
    pub(super) fn score(&mut self, values: &Values, cutoff: Score) -> Score {
        self.filled.set(values);
        let mut score: Score = 0;
        for place in 0..self.tests.count() {
            self.cells_of(place, |cell| {
                let miss = cell.miss.unsigned_abs();
                let bits = |log| BIT * (log + 2) + ((miss * u64::from(BIT)) >> log) as Score;
                score = score.saturating_add(miss.checked_ilog2().map_or(0, bits));
            });
            if score > cutoff {
                break;
            }
        }
        score
    }
}

/// One number of one example's output. An empty output counts as one 0.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The example's place in the focus, and the number's index.
    pub(super) place: usize,
    pub(super) at: usize,
    pub(super) wanted: i32,
    /// Nothing unless the result has the right length.
    pub(super) got: Option<i32>,
    /// How far the number or else the length is too high, beyond the tolerance.
    pub(super) miss: i64,
}

impl Cell {
    /// What one element too many counts as.
    const ELEMENT: i64 = 1 << 33;

    pub(super) fn new(example: &Example<'_>, place: usize, at: usize, result: Option<&[i32]>) -> Self {
        let number = |numbers: &[i32]| numbers.get(at).copied().unwrap_or(0);
        let wanted = number(example.output);
        let got = result.filter(|result| result.len() == example.output.len()).map(number);
        let miss = match (got, result) {
            (Some(got), _) => {
                let (error, tolerance) = (i64::from(got) - i64::from(wanted), i64::from(example.tolerance));
                error - error.clamp(-tolerance, tolerance)
            }
            (_, Some(result)) => {
                Self::ELEMENT * (result.len() as i64 - example.output.len() as i64).clamp(-255, 255)
            }
            _ => Self::ELEMENT << 8,
        };
        Self { place, at, wanted, got, miss }
    }
}
