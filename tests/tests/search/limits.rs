//! The smallest memories and the largest tasks.

use exempla_core::search::{Config, Language, Searches, SetupError};
use exempla_infer::{Settings, Stop, Synthesizer, Value};

use crate::tasks::{
    Draw, Function, PAPER, SIGNED, array, assert_right, config, drive, examples, refusal, settings,
};

fn first(value: i32) -> Value<'static> {
    array([value, 0, 0, 0, 0, 0, 0, 0])
}

const EASIER_PAPER_TASKS: [(&str, Function); 7] = [
    ("add_param", |v| array(v[0].iter().map(|x| x + v[1][0]))),
    ("multiply_by_param", |v| array(v[0].iter().map(|x| x * v[1][0]))),
    ("iterator_up_to_param", |v| array((0..8).map(|i| if i < v[1][0] { i } else { 0 }))),
    ("negatives_to_zero", |v| array(v[0].iter().map(|&x| x.max(0)))),
    ("array_length", |v| first(v[0].len() as i32)),
    ("sum_values", |v| first(v[0].iter().sum())),
    ("keep_above_param", |v| array((0..8).map(|i| if i < v[1][0] { v[0][i as usize] } else { 0 }))),
];

#[test]
fn the_easier_paper_tasks_take_32_kib() {
    for (name, function) in EASIER_PAPER_TASKS {
        let examples = examples(PAPER, function, 10, 1);
        let task = examples.task().unwrap();
        for language in [Language::Full, Language::Paper] {
            let ending = drive(task, Config { language, ..config(task) }, 32 << 10, [200_000_000]);
            assert_right(name, ending.answer.as_ref(), PAPER, function);
        }
    }
}

#[test]
fn too_little_memory_or_no_search_is_an_error() {
    let examples = examples(PAPER, EASIER_PAPER_TASKS[0].1, 10, 1);
    let task = examples.task().unwrap();
    let error = refusal(task, config(task), 512);
    assert_eq!(error, Some(SetupError::OutOfMemory));
    let searches =
        Searches { bank: false, steps: false, sweep: false, enumeration: false, repair: false, em: false };
    assert_eq!(refusal(task, Config { searches, ..config(task) }, 1 << 20), Some(SetupError::NoSearch));
}

#[test]
fn a_thousand_long_examples_are_solved() {
    let function: Function = |v| array(v[0].iter().map(|x| x.abs() + v[1][0]));
    let long = examples(&[Draw::Array(-999, 999, 4096, 4096), Draw::Number(-50, 50)], function, 1000, 1);
    let report = Synthesizer::new(settings(2_000_000_000, 2))
        .unwrap()
        .solve(long.task().unwrap(), &mut |_| {})
        .unwrap();
    assert_right("long", report.answer.as_ref(), &[SIGNED, Draw::Number(-9, 9)], function);
}

#[test]
fn examples_that_are_all_huge_are_solved_in_the_default_memory() {
    let function: Function = |v| Value::Number(v[1].iter().sum());
    let huge = examples(&[Draw::Array(-99, 99, 100_000, 100_000); 4], function, 4, 1);
    let settings = Settings { memory: Settings::default().memory, ..settings(2_000_000_000, 2) };
    let report = Synthesizer::new(settings).unwrap().solve(huge.task().unwrap(), &mut |_| {}).unwrap();
    assert_right("huge", report.answer.as_ref(), &[SIGNED; 4], function);
}

#[test]
fn an_example_that_fails_is_brought_in() {
    let function: Function = |v| Value::Number(v[0].iter().map(|x| x.abs()).sum());
    let mut many = examples(&[Draw::Array(0, 50, 2, 9)], function, 1500, 1);
    for values in [vec![-7, 4, -9, 30], vec![5, -12]] {
        many.push(&[array(values.clone())], &function(&[values])).unwrap();
    }
    let task = many.task().unwrap();
    assert_right(
        "rare",
        drive(task, config(task), 16 << 20, [100_000_000]).answer.as_ref(),
        &[SIGNED],
        function,
    );
}

#[test]
fn budgets_and_cancelling_stop_a_search() {
    let noise =
        examples(&[SIGNED], |v| Value::Number(v[0].iter().fold(1, |s, x| (s * 31 + x * x) % 9973)), 30, 1);
    let report =
        Synthesizer::new(settings(3_000_000, 2)).unwrap().solve(noise.task().unwrap(), &mut |_| {}).unwrap();
    assert_eq!((report.stop, report.work, report.answer), (Stop::OutOfBudget, 3_000_000, None));
    let endless = settings(u64::MAX, 2);
    let cancel = endless.cancel.clone();
    let report =
        Synthesizer::new(endless).unwrap().solve(noise.task().unwrap(), &mut |_| cancel.set()).unwrap();
    assert_eq!(report.stop, Stop::Cancelled);
}
