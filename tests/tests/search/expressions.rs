//! Expressions of a few numbers that are too large for a bank.

use std::num::Wrapping;

use exempla_core::lang::Op;
use exempla_core::search::{Config, Operators, Searches};
use exempla_core::task::Task;
use exempla_infer::Value::Number;
use exempla_infer::levels;

use crate::tasks::{Draw, Function, assert_right, drive, examples};

const WIDE: Draw = Draw::Number(-1_000_000_000, 1_000_000_000);
const SMALL: Draw = Draw::Number(-50, 50);
const BYTE: Draw = Draw::Number(0, 255);

fn config(task: Task<'_>) -> Config<'static> {
    Config { searches: Searches { steps: false, ..Searches::default() }, ..crate::tasks::config(task) }
}

fn solve(tasks: &[(&str, &[Draw], Function)]) {
    for &(name, draws, function) in tasks {
        let examples = examples(draws, function, 20, 1);
        let task = examples.task().unwrap();
        let answer = drive(task, config(task), 64 << 20, [120_000_000]).answer;
        assert_right(name, answer.as_ref(), draws, function);
    }
}

fn wrapping(inputs: &[Vec<i32>]) -> [Wrapping<i32>; 3] {
    std::array::from_fn(|at| Wrapping(inputs[at][0]))
}

const SUMS_AND_XORS: Function = |v| {
    let [a, b, c] = wrapping(v);
    Number(((((a * b) | c) - (a & c) * b) ^ (a + c)).0)
};

#[test]
fn each_top_operator_is_undone() {
    solve(&[
        ("sums and exclusive ors", &[WIDE; 3], SUMS_AND_XORS),
        ("cover", &[WIDE; 3], |v| {
            let [a, b, c] = wrapping(v);
            Number((((a * c - b) & (((a | b) * c) ^ (b - a))) + c).0)
        }),
        ("product", &[SMALL; 3], |v| {
            let [a, b, c] = wrapping(v);
            Number((((a ^ b) - c) * ((a * c) | (b - a)) - b).0)
        }),
        ("quotient", &[Draw::Number(1, 99); 3], |v| {
            Number((v[0][0] * v[1][0] + v[2][0] * v[2][0]) / (v[0][0] + v[1][0]))
        }),
    ]);
}

#[test]
fn shifts_and_fields() {
    solve(&[
        ("xorshift", &[WIDE], |v| {
            let x = v[0][0] as u32;
            let x = x ^ x << 11;
            let x = x ^ x >> 9;
            Number((x ^ x << 7) as i32)
        }),
        ("field", &[Draw::Number(0, 65_535), Draw::Number(0, 9), Draw::Number(1, 6), BYTE], |v| {
            let mask = ((1 << v[2][0]) - 1) << v[1][0];
            Number(v[0][0] & !mask | v[3][0] << v[1][0] & mask)
        }),
    ]);
}

#[test]
fn weights_are_solved() {
    solve(&[
        ("polynomial", &[SMALL; 2], |v| {
            let (x, y) = (v[0][0], v[1][0]);
            Number(7 * x * x - 13 * x * y + 5 * y * y + 19 * y - 4)
        }),
        ("blend", &[BYTE; 3], |v| Number((v[0][0] * v[2][0] + v[1][0] * (255 - v[2][0]) + 127) / 255)),
        ("radix", &[Draw::Number(0, 86_399)], |v| {
            Number(v[0][0] / 3600 * 10_000 + v[0][0] / 60 % 60 * 100 + v[0][0] % 60)
        }),
    ]);
}

#[test]
fn slicing_and_vector_levels_change_nothing() {
    let examples = examples(&[WIDE; 3], SUMS_AND_XORS, 20, 1);
    let task = examples.task().unwrap();
    let whole = drive(task, config(task), 32 << 20, [60_000_000]);
    assert_eq!(whole.answer.as_ref().map(|answer| answer.search), Some("expression"));
    for (name, level) in levels() {
        let sliced = drive(task, Config { level, ..config(task) }, 32 << 20, [3000; 20_000]);
        assert_eq!(sliced, whole, "{name}");
    }
}

#[test]
fn a_forbidden_operator_is_done_without() {
    let function: Function = |v| Number((v[0][0] | v[1][0]) * (v[2][0] - v[0][0]) + (v[1][0] ^ v[2][0]));
    let examples = examples(&[SMALL; 3], function, 20, 1);
    let task = examples.task().unwrap();
    let mut config = config(task);
    config.costs.forbid(Operators::parse("|").unwrap());
    let answer = drive(task, config, 64 << 20, [120_000_000]).answer;
    assert_right("without or", answer.as_ref(), &[SMALL; 3], function);
    assert!(!Operators::used_by(&answer.unwrap().program).has(Op::Or));
}
