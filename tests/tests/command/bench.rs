//! `exempla bench`.

use exempla_tests::{Folder, exempla};
use serde_json::json;

use crate::noise;

/// One task for each verdict that a sound search can earn.
fn suite() -> Folder {
    let task = |pairs: &[(i32, i32)]| {
        let examples: Vec<_> = pairs.iter().map(|(x, y)| json!({"inputs": [x], "output": y})).collect();
        json!({"params": ["n"], "examples": examples}).to_string()
    };
    let folder = Folder::default();
    for (name, tests) in [("double", [(50, 100), (-8, -16)]), ("capped", [(50, 100), (900, 255)])] {
        folder.file(&format!("{name}.json"), task(&[(1, 2), (-7, -14), (12, 24), (31, 62), (0, 0)]));
        folder.file(&format!("{name}.tests.json"), task(&tests));
    }
    folder.file("noise.json", noise());
    folder.file("noise.tests.json", noise());
    folder
}

fn bench(folder: &Folder, arguments: &[&str]) -> exempla_tests::Ended {
    exempla(&[&["bench", folder.path().to_str().unwrap(), "--budget", "50M"], arguments].concat(), "")
}

#[test]
fn each_task_gets_its_verdict() {
    let text = bench(&suite(), &[]).answer();
    let starts: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().take(2).collect()).collect();
    assert_eq!(starts, [["capped", "overfit"], ["double", "right"], ["noise", "none"], ["1/3", "right,"]]);
    assert!(text.contains("1 overfit, 1 none, 0 broken; median"), "{text}");
}

#[test]
fn chosen_tasks_are_reported_as_json_with_their_programs() {
    let report = bench(&suite(), &["--only", "double,capped", "--programs", "--json"]).json();
    let (double, summary) = (&report["tasks"][1], &report["summary"]);
    assert_eq!([&summary["total"], &summary["right"], &summary["overfit"]], [2, 1, 1]);
    assert_eq!((&double["verdict"], &double["work"]), (&json!("right"), &summary["median_work"]));
    assert!(double["code"].as_str().unwrap().contains("fn double(n: int) -> int"), "{double}");
}

#[test]
fn a_folder_that_is_no_suite_is_refused() {
    let folder = Folder::default();
    bench(&folder, &[]).assert_refused("has no file named NAME.tests.json");
    folder.file("lone.tests.json", "1 -> 2");
    bench(&folder, &["--only", "other"]).assert_refused("has no task named `other`");
    bench(&folder, &[]).assert_refused("lone.json");
    folder.file("lone.json", "[1] -> 2");
    bench(&folder, &[]).assert_refused("the tests and the examples have different inputs");
}

#[test]
fn a_task_that_cannot_be_read_is_named_and_the_others_are_scored() {
    let folder = suite();
    folder.file("capped.tests.json", r#"{"examples": []}"#);
    let ended = bench(&folder, &["--only", "capped,double", "--json"]);
    assert!(ended.stderr.contains("skipped `capped`: "), "{ended:?}");
    let summary = &ended.json()["summary"];
    assert_eq!(["total", "right", "skipped"].map(|key| &summary[key]), [1; 3]);
}

#[test]
fn tests_are_matched_with_the_examples_by_name() {
    let folder = Folder::default();
    folder.file("less.json", "a, b -> y\n10, 1 -> 9\n3, 80 -> -77\n-5, 16 -> -21\n41, 7 -> 34");
    folder.file("less.tests.json", "b, a -> y\n2, 50 -> 48");
    assert_eq!(bench(&folder, &["--json"]).json()["summary"]["right"], 1);
}

#[test]
fn sure_answers_and_named_typos_are_counted() {
    let folder = Folder::default();
    let sums = |count: i32| {
        (1..=count).map(|n| format!("{n}, {} -> {}\n", n * n % 89, n + n * n % 89)).collect::<String>()
    };
    folder.file("sum.json", sums(20));
    folder.file("sum.tests.json", sums(50));
    folder.file("trap.json", sums(20));
    folder.file("trap.tests.json", "1, 2 -> 4");
    let summary = &bench(&folder, &["--typos", "--json"]).json()["summary"];
    assert_eq!(["sure_right", "sure_wrong", "typos", "typos_named"].map(|key| &summary[key]), [1; 4]);
}
