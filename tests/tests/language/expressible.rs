//! The language can express every task of the three benchmark suites.

use std::collections::HashMap;

use exempla_core::lang::text;
use exempla_infer::{Runner, Value};
use serde_json::Value as Json;

/// One task a line. Each of its cases is the inputs, then the output.
const CASES: &str = include_str!("../../data/expressible/cases.jsonl");

fn value(json: &Json) -> Value<'static> {
    let number = |json: &Json| i32::try_from(json.as_i64().unwrap()).unwrap();
    match json.as_array() {
        Some(elements) => elements.iter().map(number).collect::<Vec<_>>().into(),
        None => number(json).into(),
    }
}

#[test]
fn every_benchmark_task_has_a_program() {
    let mut programs = HashMap::new();
    for source in exempla_tests::benchmark_programs() {
        let (program, style) = text::parse(&source).unwrap();
        programs.insert(style.name.to_owned(), program);
    }
    assert_eq!((programs.len(), CASES.lines().count()), (120, 120));

    let mut runner = Runner::default();
    for line in CASES.lines() {
        let task: Json = serde_json::from_str(line).unwrap();
        let name = task["name"].as_str().unwrap();
        for case in task["cases"].as_array().unwrap() {
            let values: Vec<_> = case.as_array().unwrap().iter().map(value).collect();
            let (wanted, inputs) = values.split_last().unwrap();
            let got = runner.run(&programs[name], inputs).unwrap();
            assert!(got.matches(wanted), "{name} gives {got:?} for {case}");
        }
    }
}
