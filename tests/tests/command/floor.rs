//! The least number of right answers on generated tasks, at a fixed budget of work.
//!
//! Each line of a suite is a model-written task: its name, its examples and its hidden tests. A row holds the
//! inputs and then the output.

use exempla_tests::{Folder, exempla};
use serde_json::{Value, json};

fn assert_floor(suite: &str, least: u64) {
    let folder = Folder::default();
    for line in suite.lines() {
        let task: Value = serde_json::from_str(line).unwrap();
        for (key, ending) in [("examples", "json"), ("tests", "tests.json")] {
            let rows = task[key].as_array().unwrap().iter().map(|row| {
                let (output, inputs) = row.as_array().unwrap().split_last().unwrap();
                json!({"inputs": inputs, "output": output})
            });
            let name = format!("{}.{ending}", task["name"].as_str().unwrap());
            folder.file(&name, json!({"examples": rows.collect::<Vec<_>>()}).to_string());
        }
    }
    let arguments =
        ["bench", folder.path().to_str().unwrap(), "--budget", "400M", "--threads", "1", "--json"];
    let report = exempla(&arguments, "").json();
    let missed = report["tasks"].as_array().unwrap().iter().filter(|task| task["verdict"] != "right");
    let missed: Vec<_> = missed.map(|task| task["name"].as_str().unwrap()).collect();
    assert_eq!(report["summary"]["broken"], 0);
    assert!(report["summary"]["right"].as_u64().unwrap() >= least, "missed {}: {missed:?}", missed.len());
}

#[test]
fn the_papers_functions() {
    assert_floor(include_str!("../../data/floor/paper.jsonl"), 20);
}

#[test]
fn functions_of_one_loop() {
    assert_floor(include_str!("../../data/floor/practice.jsonl"), 77);
}

#[test]
fn functions_of_frames() {
    assert_floor(include_str!("../../data/floor/frames.jsonl"), 18);
}

#[test]
fn functions_of_several_steps() {
    assert_floor(include_str!("../../data/floor/composed.jsonl"), 68);
}
