//! Searches that take turns in little memory.

use exempla_core::arena::Block;
use exempla_core::guide::{Prior, Trust};
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{Answer, Config, Driver, Ending};
use exempla_infer::Value::Number;
use exempla_infer::{Examples, SHIPPED_PRIOR};
use exempla_tests::Random;

use crate::tasks::{BYTES, Draw, Function, SIGNED, array, assert_right, config, examples};

const MEMORY: usize = 24 << 10;
const BUDGET: Work = 12_000_000;

/// Between them they need several turns, a library function, a sweep, each kind of review and a check of many moves.
const TASKS: [(&str, &[Draw], Function); 7] = [
    ("keep_odd", &[SIGNED], |v| array(v[0].iter().copied().filter(|x| x % 2 != 0))),
    ("framed", &[BYTES], |v| array([0x7E, v[0].len() as i32].into_iter().chain(v[0].clone()))),
    ("spread", &[SIGNED], |v| Number(v[0].iter().max().unwrap() - v[0].iter().min().unwrap())),
    ("mixed", &[Draw::Number(-99, 99), Draw::Number(-99, 99)], |v| Number(17 * v[0][0] - 5 * v[1][0] + 3)),
    ("crc", &[BYTES], |v| {
        let stir = |crc: i32, _| (crc << 1 ^ if crc & 0x80 == 0 { 0 } else { 0x31 }) & 0xFF;
        Number(v[0].iter().fold(0, |crc, byte| (0..8).fold(crc ^ byte, stir)))
    }),
    ("gcd", &[Draw::Number(1, 60), Draw::Number(1, 60)], |v| {
        Number((1..=60).rfind(|factor| v[0][0] % factor == 0 && v[1][0] % factor == 0).unwrap())
    }),
    ("long_sum", &[Draw::Array(-9, 9, 2, 40)], |v| Number(v[0].iter().sum())),
];

/// Grants [`BUDGET`] in slices, in `bytes` of memory that starts full of rubbish.
fn run(
    examples: &Examples,
    bytes: usize,
    mut slice: impl FnMut() -> Work,
) -> (Option<Answer>, Work, Option<Ending>) {
    let (task, mut left) = (examples.task().unwrap(), BUDGET);
    let mut memory = vec![Block([0xA5; 64]); bytes / size_of::<Block>()];
    let costs = Prior::load(SHIPPED_PRIOR).unwrap().beliefs(task).costs(task, Trust::BOLD);
    let config = Config { costs, ..config(task) };
    let mut suspended = Driver::in_turns(task, config.clone(), &mut None).unwrap().suspend();
    loop {
        let mut slot = None;
        let mut driver = Driver::resume(task, config.clone(), &mut slot, suspended);
        driver.lend(&mut memory);
        while driver.step(0) == Status::Running && !driver.needs_memory() && left > 0 {
            let slice = slice().min(left);
            left -= slice;
            driver.step(slice);
        }
        if driver.status() == Status::Finished || (left == 0 && !driver.has_credit()) {
            return (driver.answer().cloned(), driver.work(), driver.ending());
        }
        suspended = driver.suspend();
    }
}

#[test]
fn answers_are_right_however_the_work_is_sliced() {
    let mut random = Random::new(1);
    for (name, draws, function) in TASKS {
        let examples = examples(draws, function, 12, 1);
        let whole = run(&examples, MEMORY, || BUDGET);
        assert_right(name, whole.0.as_ref(), draws, function);
        let slice = || {
            let most = random.pick(&[10, 300, 40_000]);
            1 + random.below(most) as Work
        };
        assert_eq!(run(&examples, MEMORY, slice), whole, "{name}");
    }
}

#[test]
fn any_memory_gives_an_ending() {
    let (_, draws, function) = TASKS[0];
    let examples = examples(draws, function, 10, 1);
    assert_eq!(run(&examples, 512, || BUDGET).2, Some(Ending::Memory));
    let solved = (0..48).filter(|step| run(&examples, step * 300, || BUDGET).0.is_some());
    assert!(solved.count() > 10);
}
