//! `exempla synth`.

use exempla_tests::{Ended, Folder, exempla};
use serde_json::json;

use crate::{noise, synth};

const SHIFTS: &str = "\
values, step -> shifted
[1, 2, 3], 2 -> [3, 4, 5]
[40, -19], 1 -> [41, -18]
[7, 0, 7, -3], -6 -> [1, -6, 1, -9]
[], 9 -> []
";

/// What the program found for `examples` gives for `inputs`.
fn learn_and_run(examples: &str, inputs: &str) -> String {
    let folder = Folder::default();
    let program = folder.file("found.txt", synth(&["--emit", "program"], examples).answer());
    exempla(&["run", &program], inputs).answer()
}

#[test]
fn the_answer_works_on_new_inputs() {
    assert_eq!(learn_and_run(SHIFTS, "[100, 200, -1, 5, 5], 30"), "[130, 230, 29, 35, 35]\n");
}

#[test]
fn c_is_the_default_and_has_the_users_names() {
    let ended = synth(&["--name", "shift", "--no-model"], SHIFTS);
    assert!(ended.stderr.contains("\nsure"), "{ended:?}");
    let c = ended.answer();
    assert!(c.contains("size_t shift(const int32_t *values, size_t values_len, int32_t step,"), "{c}");
    assert!(synth(&["--emit", "rust"], SHIFTS).answer().contains("fn f(values: &[i32], step: i32)"));
    assert!(synth(&["--emit", "Java"], SHIFTS).answer().contains(" f(int[] values, int step)"));
}

#[test]
fn a_file_standard_input_and_options_give_the_same_answer() {
    let (folder, answer) = (Folder::default(), synth(&[], SHIFTS).answer());
    let options: Vec<_> = SHIFTS.lines().flat_map(|line| ["-e", line]).collect();
    assert_eq!(synth(&options, "").answer(), answer);
    let csv =
        "values,step,shifted\n[1 2 3],2,[3 4 5]\n[40 -19],1,[41 -18]\n[7 0 7 -3],-6,[1 -6 1 -9]\n[],9,[]\n";
    let task = json!({"params": ["values", "step"], "examples": [
        {"inputs": [[1, 2, 3], 2], "output": [3, 4, 5]},
        {"inputs": [[40, -19], 1], "output": [41, -18]},
        {"inputs": [[7, 0, 7, -3], -6], "output": [1, -6, 1, -9]},
        {"inputs": [[], 9], "output": []},
    ]});
    for path in [folder.file("task.csv", csv), folder.file("task.json", task.to_string())] {
        assert_eq!(synth(&[&path], "").answer(), answer);
    }
}

#[test]
fn threads_and_vector_levels_do_not_change_the_answer() {
    let answer = synth(&["--threads", "1"], SHIFTS).answer();
    for (level, _) in exempla_infer::levels() {
        assert_eq!(synth(&["--threads", "3", "--vector", level], SHIFTS).answer(), answer);
    }
}

#[test]
fn results_keep_the_users_notation() {
    let complements = |spell: fn(u32) -> String| {
        [5, 0x1234, 77, 0x8000_0100].map(|x| format!("{} -> {}\n", spell(x), spell(!x))).concat()
    };
    assert_eq!(learn_and_run(&complements(|x| format!("{}", x as i32)), "1"), "-2\n");
    assert_eq!(learn_and_run(&complements(|x| format!("{x}")), "1"), "4294967294\n");
    assert_eq!(learn_and_run(&complements(|x| format!("{x:#x}")), "1"), "0xFFFFFFFE\n");
    assert_eq!(learn_and_run(&complements(|x| format!("{x:#b}")), "-6"), "0b101\n");
}

#[test]
fn true_and_false_make_a_yes_or_no_function() {
    let less = |spell: fn(bool) -> String| -> String {
        let pairs = [-9, 0, 4, 5, 31].into_iter().flat_map(|a| [-9, -2, 4, 5, 40].map(|b| (a, b)));
        pairs.map(|(a, b)| format!("{a}, {b} -> {}\n", spell(a < b))).collect()
    };
    assert_eq!(learn_and_run(&less(|yes| yes.to_string()), "70, 71\n3, 2"), "true\nfalse\n");
    assert_eq!(learn_and_run(&less(|yes| u8::from(yes).to_string()), "70, 71\n3, 2"), "1\n0\n");
}

#[test]
fn a_thousand_examples_of_4096_values_are_solved() {
    let example = |n: i32| {
        let xs: Vec<_> = (0..4096).map(|i| (i * i + n * n * 7 + i * n) % 2003 - 1000).collect();
        format!("{xs:?} -> {}\n", xs.iter().sum::<i32>())
    };
    assert_eq!(learn_and_run(&(0..1000).map(example).collect::<String>(), "[5, 6, -20]"), "-9\n");
}

#[test]
fn json_has_the_documented_keys() {
    let found = synth(&["--json"], SHIFTS).json();
    let keys: Vec<_> = found.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "candidates code coincidence confidence cost ending examples found likely_typo nearest probability program question scope search seconds stop uncovered work"
    );
    assert_eq!((&found["found"], &found["examples"]), (&json!(true), &json!(4)));
    assert_eq!(found["code"], synth(&[], SHIFTS).answer());
    assert_eq!(found["program"], synth(&["--emit", "program"], SHIFTS).answer());
}

#[test]
fn no_answer_is_exit_one() {
    let ended = exempla(&["synth", "--timeout", "0.05"], noise());
    assert_eq!((ended.code, &*ended.stdout), (Some(1), ""));
    assert!(ended.stderr.contains("raise --timeout"), "{ended:?}");

    let ended = exempla(&["synth", "--budget", "1M", "--json"], noise());
    let json: serde_json::Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(ended.code, Some(1));
    assert_eq!(
        [&json["found"], &json["code"], &json["stop"]],
        [&json!(false), &json!(null), &json!("budget")]
    );
}

#[test]
fn examples_that_disagree_are_named_with_both_lines() {
    for (examples, message) in [
        (
            "# doubles\n1 -> 2\n\n3 -> 6\n0x1 -> 5",
            "line 5: this contradicts example 1, which has the same inputs and another output (see line 2)",
        ),
        (
            "x,y\n1,2\n\n3,6\n3,7\n",
            "line 5: this contradicts example 2, which has the same inputs and another output (see line 4)",
        ),
        (
            "[1] -> 2\n3 -> 4",
            "line 2: input 1 is a number here, but an array in the first example (see line 1)",
        ),
        ("1 -> true\n3 -> 4", "line 2: the output is a number here, but true or false in the first example"),
        ("1, 2 -> 3\n4 -> 4", "line 2: the number of inputs is 1 here, but 2 in the first example"),
        (
            r#"[{"inputs": [1], "output": 2}, {"inputs": [3], "output": [4]}]"#,
            "line 1: example 2: the output is an array",
        ),
        (
            r#"{"inputs": [1, 2, 3, 4, 5, 6, 7, 8, 9], "output": 2}"#,
            "a function has 1 to 8 inputs, and this example has 9",
        ),
        (r#"{"inputs": [1]}"#, "there is no output"),
        ("a, b -> c\n1 -> 2", "the number of names is 2, but the number of inputs is 1"),
        ("f(1) = 2\n2 -> 3", "line 1: expected `->`"),
        ("[1,2,3] six", "read as CSV, since no line has `->`"),
        ("", "there are no examples"),
    ] {
        synth(&[], examples).assert_refused(message);
    }
}

#[test]
fn bad_options_are_refused() {
    for (option, value, message) in [
        ("--timeout", "-1", "expected a number of seconds"),
        ("--timeout", "nan", "expected a number of seconds"),
        ("--threads", "0", "expected a number from 1 to 1024"),
        ("--memory", "lots", "expected a size"),
        ("--memory", "100000T", "memory"),
        ("--vector", "mmx", "scalar"),
        ("--language", "paper", "paper"),
    ] {
        synth(&[option, value], "1, 2, 3 -> 6").assert_refused(message);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_a_search_with_a_report() {
    use std::process::{Command, Stdio};

    let folder = Folder::default();
    let mut command = exempla_tests::command();
    command.args(["synth", &folder.file("noise.txt", noise()), "--json", "--timeout", "60"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let id = child.id().to_string();
    let catches_interrupt = || {
        let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() & 0b10 != 0
    };
    while child.try_wait().unwrap().is_none() && !catches_interrupt() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(Command::new("sh").args(["-c", "kill -INT $0 && kill -INT $0", &id]).status().unwrap().success());
    let ended = Ended::from(child.wait_with_output().unwrap());
    assert!(ended.code == Some(1) && ended.stdout.contains(r#""stop":"interrupted""#), "{ended:?}");
}

#[test]
fn an_explanation_names_the_steps_and_the_winner() {
    let distinct_digits =
        [(31_732, "3 1 7 2"), (9059, "9 0 5"), (868_426, "8 6 4 2"), (53, "5 3"), (7_707, "7 0")];
    let lines: String =
        distinct_digits.iter().map(|(number, digits)| format!("{number} -> [{digits}]\n")).collect();
    let ended = exempla(&["synth", "--explain", "--budget", "200M"], lines);
    for part in ["forward steps made", "output = distinct(digits(input1))", "fit by steps"] {
        assert!(ended.stderr.contains(part), "{}", ended.stderr);
    }
}

#[test]
fn a_search_says_why_it_ended() {
    let ending = |limits: &[&str], task: &str| exempla(&[&["synth", "--json"], limits].concat(), task).stdout;
    assert!(ending(&[], "1 -> 1\n5 -> 5\n-9 -> -9\n").contains(r#""ending":"exhausted""#));
    assert!(ending(&["--budget", "1M"], &noise()).contains(r#""stop":"budget","ending":null"#));
    assert!(ending(&["--memory", "32K", "--budget", "20G"], &noise()).contains(r#""ending":"memory""#));
}
