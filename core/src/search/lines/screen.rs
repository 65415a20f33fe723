//! Tries sixteen rival programs at once, on one example after another until none is left.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::arena::Arena;
use crate::lang::{Returns, Var};
use crate::resume::Meter;
use crate::search::driver::Language;
use crate::search::focus::{Capacity, Focus};
use crate::search::machine::{Instruction, LaneSet, Machine};
use crate::task::{Example, Task};
use crate::vector::{LANES, load};

const MOST_EXAMPLES: usize = 6;

/// The lanes that fit, and those of them that lean on forgiving semantics.
#[derive(Clone, Copy, Default)]
pub(super) struct Passed {
    pub(super) lanes: LaneSet,
    pub(super) strained: LaneSet,
}

pub(super) struct Screen<'m> {
    pub(super) machine: Machine<'m>,
    task: Task<'m>,
    language: Language,
    examples: heapless::Vec<Example<'m>, MOST_EXAMPLES>,
}

impl<'m> Screen<'m> {
    pub(super) fn new(task: Task<'m>, language: Language, arena: &mut Arena<'m>) -> Option<Self> {
        let machine = Machine::new(task.signature(), task.longest(), arena.bytes_left() / 4, arena)?;
        let capacity = Capacity { examples: MOST_EXAMPLES, size: 128, room: (MOST_EXAMPLES, 1 << 20) };
        let focus = Focus::new(task, capacity, |example| machine.size_of(example))?;
        let mut examples: heapless::Vec<_, MOST_EXAMPLES> =
            focus.indices().map(|index| task.example(index)).collect();
        // Many wrong programs give zeros, so the example with the fewest goes first.
        let telling = (0..examples.len())
            .max_by_key(|&at| examples[at].output.iter().filter(|&&value| value != 0).count())?;
        examples.swap(0, telling);
        Some(Self { machine, task, language, examples })
    }

    /// Screens with an example that a program missed, from now on.
    pub(super) fn admit(&mut self, index: usize) {
        let example = self.task.example(index);
        if self.machine.size_of(example) != usize::MAX && !self.examples.contains(&example) {
            self.examples.truncate(MOST_EXAMPLES - 1);
            let _ = self.examples.insert(1, example);
        }
    }

    /// Runs `code` on `lanes`. `results` gives the variable that holds each lane's number.
    pub(super) fn run(
        &mut self,
        level: Level,
        code: &[Instruction],
        lanes: LaneSet,
        results: &[u8; LANES],
        meter: &mut Meter,
    ) -> Passed {
        let mut passed = Passed { lanes, strained: 0 };
        let (machine, returns) = (&mut self.machine, self.task.signature().returns);
        dispatch!(level, simd => {
            for example in &self.examples {
                machine.load_all(example);
                machine.reset(self.language == Language::Paper);
                machine.refuel();
                let ending = machine.run(level, code, meter);
                passed = Passed { lanes: passed.lanes & !ending.failed, strained: passed.strained | ending.strained };
                if returns == Returns::Array {
                    let (lens, rows) = machine.output();
                    let mut same = load(simd, lens).simd_eq(example.output.len() as i32);
                    for (row, &wanted) in rows.iter().zip(example.output) {
                        same &= load(simd, row).simd_eq(wanted);
                    }
                    passed.lanes &= same.to_bitmask() as LaneSet;
                } else {
                    for (lane, &var) in results.iter().enumerate() {
                        let value = machine.variable(Var(var))[lane];
                        let value = if returns == Returns::YesNo { i32::from(value != 0) } else { value };
                        passed.lanes &= !(LaneSet::from(value != example.output[0]) << lane);
                    }
                }
                meter.spend(25);
                if passed.lanes == 0 {
                    break;
                }
            }
        });
        passed
    }
}
