//! The language can express every task of the three benchmark suites.

use std::collections::HashMap;

use exempla_core::lang::text;
use exempla_infer::{Runner, Value};
use serde_json::Value as Json;

const PROGRAMS: [&str; 3] = [
    include_str!("../../data/expressible/paper.txt"),
    include_str!("../../data/expressible/practice.txt"),
    include_str!("../../data/expressible/frames.txt"),
];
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
    for function in PROGRAMS.iter().flat_map(|suite| suite.split("\n\n")) {
        let source = format!("exempla program 1\n{function}");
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
