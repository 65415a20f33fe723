//! Tasks made from Rust functions, and ways to solve them.

use std::num::NonZero;

use exempla_core::arena::Block;
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{
    Answer, Config, Driver, Guide, HandSet, Language, MAX_JOBS, Searches, SetupError, Slot,
};
use exempla_core::task::Task;
use exempla_infer::{Examples, Runner, Settings, Value};
use exempla_tests::Random;

/// How to draw one input.
#[derive(Clone, Copy)]
pub enum Draw {
    Number(i32, i32),
    /// Values from the first to the second, and lengths from the third to the fourth.
    Array(i32, i32, i32, i32),
}

pub const PAPER: &[Draw] = &[Draw::Array(-8, 8, 8, 8), Draw::Number(1, 4)];
pub const SIGNED: Draw = Draw::Array(-20, 20, 2, 9);
pub const BYTES: Draw = Draw::Array(0, 255, 3, 8);

pub type Function = fn(&[Vec<i32>]) -> Value<'static>;

pub fn array(values: impl IntoIterator<Item = i32>) -> Value<'static> {
    Value::Array(values.into_iter().collect())
}

pub fn examples(draws: &[Draw], function: Function, count: usize, seed: u64) -> Examples {
    let (mut random, mut examples) = (Random::new(seed), Examples::default());
    let mut between = |low: i32, high: i32| low + random.below((high - low + 1) as usize) as i32;
    for _ in 0..count {
        let draw = |&draw: &Draw| match draw {
            Draw::Number(low, high) => Value::Number(between(low, high)),
            Draw::Array(low, high, shortest, longest) => {
                array((0..between(shortest, longest)).map(|_| between(low, high)))
            }
        };
        let inputs: Vec<_> = draws.iter().map(draw).collect();
        let plain: Vec<_> = inputs.iter().map(|input| input.as_slice().to_vec()).collect();
        examples.push(&inputs, &function(&plain)).unwrap();
    }
    examples
}

/// Asserts that `answer` is `function` on inputs that the search never saw.
pub fn assert_right(name: &str, answer: Option<&Answer>, draws: &[Draw], function: Function) {
    let program = &answer.unwrap_or_else(|| panic!("no answer for {name}")).program;
    let hidden = examples(draws, function, 200, u64::MAX);
    assert_eq!(Runner::default().first_miss(program, hidden.task().unwrap()), None, "{name}:\n{program}");
}

pub fn config(task: Task<'_>) -> Config<'static> {
    let level = Settings::default().level;
    Config {
        ranker: None,
        tables: exempla_core::prior::Tables::SHIPPED,
        library: exempla_core::lang::Library::STANDARD,
        language: Language::Full,
        searches: Searches::default(),
        costs: HandSet.costs(task),
        seed: 0,
        level,
    }
}

pub fn settings(budget: Work, threads: usize) -> Settings {
    Settings {
        timeout: None,
        budget: Some(budget),
        threads: NonZero::new(threads).unwrap(),
        ..Settings::default()
    }
}

/// How a run of the driver ended.
#[derive(Debug, PartialEq)]
pub struct Ending {
    pub answer: Option<Answer>,
    pub work: Work,
    pub candidates: u64,
}

/// Steps a driver by each of `slices`, in `bytes` of memory that is full of rubbish.
pub fn drive(
    task: Task<'_>,
    config: Config<'_>,
    bytes: usize,
    slices: impl IntoIterator<Item = Work>,
) -> Ending {
    let mut memory = vec![Block([0xA5; 64]); bytes / size_of::<Block>()];
    let mut slots: Vec<Slot<'_>> = (0..MAX_JOBS).map(|_| None).collect();
    let mut driver = Driver::new(task, config, &mut slots, &mut memory).unwrap();
    slices.into_iter().find(|&slice| driver.step(slice) == Status::Finished);
    Ending { answer: driver.answer().cloned(), work: driver.work(), candidates: driver.candidates() }
}

/// Why a driver cannot start in `bytes` of memory.
pub fn refusal(task: Task<'_>, config: Config<'_>, bytes: usize) -> Option<SetupError> {
    let mut memory = vec![Block::ZERO; bytes / size_of::<Block>()];
    let mut slots = [None];
    Driver::new(task, config, &mut slots, &mut memory).err()
}
