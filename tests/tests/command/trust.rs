//! Whether an answer is the function that was meant, why there is none, and hints.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use exempla_tests::{Ended, Folder, exempla};
use serde_json::{Value, json};

use crate::{BUDGET, synth};

/// The threshold may be anywhere from 15 to 30.
const AMBIGUOUS: &str = include_str!("../../../examples/alarms.txt");

fn lines(function: impl Fn(i32) -> i32) -> String {
    [3, 70, -12, 451, 8, 1000, -97, 26, 333, 15, 64, -5].map(|x| format!("{x} -> {}\n", function(x))).concat()
}

fn with_typo() -> String {
    lines(|x| 3 * x + 7).replace("451 -> 1360", "451 -> 1630")
}

fn json_of(ended: &Ended) -> Value {
    serde_json::from_str(&ended.stdout).unwrap()
}

#[test]
fn enough_examples_make_a_sure_answer() {
    let found = synth(&["--json"], &lines(|x| 3 * x + 7)).json();
    assert_eq!(
        [&found["confidence"], &found["question"], &found["nearest"]],
        [&json!("sure"), &Value::Null, &Value::Null]
    );
}

#[test]
fn rivals_really_fit_and_disagree_on_the_question() {
    let (folder, found) = (Folder::default(), synth(&["--json"], AMBIGUOUS).json());
    let (question, rivals) = (&found["question"], found["question"]["rivals"].as_array().unwrap());
    assert!(found["confidence"] == "unsure" && !rivals.is_empty(), "{found}");
    let answer = json!({"program": found["program"], "output": question["output"]});
    for function in rivals.iter().chain([&answer]) {
        let program = folder.file("rival.txt", function["program"].as_str().unwrap());
        let asked = format!("{AMBIGUOUS}{} -> {}", question["inputs"][0], function["output"]);
        exempla(&["run", &program], asked).answer();
    }
    assert!(rivals.iter().all(|rival| rival["output"] != question["output"]));

    let ended = synth(&[], AMBIGUOUS);
    assert!(ended.stderr.contains("\nunsure: for ["), "{ended:?}");
    assert_eq!(ended.answer(), found["code"]);
}

#[test]
fn a_case_that_no_example_covers_is_named() {
    let firsts = "xs -> first\n[31, -9] -> 31\n[8, 15, 2] -> 8\n[-70, 44] -> -70\n";
    assert!(synth(&[], firsts).stderr.contains("not covered: `xs` is never empty"));
    let found = synth(&["--json"], firsts).json();
    let gaps = found["uncovered"].as_array().unwrap();
    assert!(gaps.contains(&json!({"input": 0, "case": "empty", "text": "`xs` is never empty"})), "{gaps:?}");
}

#[test]
fn a_dialogue_ends_sure_of_the_function_meant_and_saves_its_examples() {
    let folder = Folder::default();
    let [task, saved] = ["task.txt", "saved.txt"].map(|name| folder.file(name, AMBIGUOUS));
    let mut command = exempla_tests::command();
    command.args(["synth", &task, "--interactive", "--save", &saved, "--json", "--budget", BUDGET]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
        if let Some((_, question)) = line.split_once("unsure: for ") {
            let xs: Vec<i32> = serde_json::from_str(question.split(" the answer").next().unwrap()).unwrap();
            writeln!(keyboard, "what?\n{}", xs.iter().filter(|&&x| x > 25).count()).unwrap();
        }
    }
    let found = Ended::from(child.wait_with_output().unwrap()).json();
    assert!(found["confidence"] == "sure" && found["examples"].as_u64() > Some(6), "{found}");
    let program = folder.file("found.txt", found["program"].as_str().unwrap());
    assert_eq!(exempla(&["run", &program, "-e", "[5, 26, 25, 41]"], "").answer(), "2\n");
    assert!(std::fs::read_to_string(&saved).unwrap().starts_with(AMBIGUOUS));
    assert_eq!(synth(&[&saved, "--json"], "").json()["program"], found["program"]);
}

#[test]
fn a_dialogue_takes_other_examples_and_can_be_left() {
    let folder = Folder::default();
    for name in ["saved.json", "saved.csv", "saved.tsv"] {
        let saved = folder.file(name, "");
        let found =
            synth(&["-i", "--json", "--save", &saved], "n -> m\n0x10 -> 0x20\n\n3 -> 6\nq\n9 -> 9\n").json();
        let again = synth(&[&saved, "--json"], "").json();
        assert!(
            found["examples"] == 2 && again["examples"] == 2 && found["program"] == again["program"],
            "{again}"
        );
    }
}

#[test]
fn a_typo_is_named_and_is_no_answer_unless_misses_are_allowed() {
    // Without the sketch, a longer function could make an exception of that example.
    let folder = Folder::default();
    let sketch = folder.file("line.txt", "fn f(x: int) -> int\nreturn ?? * x + ??");
    let short = |options: &[&str]| {
        exempla(&[&["synth", "--budget", "300M", "--sketch", &sketch], options].concat(), with_typo())
    };
    let ended = short(&["--json"]);
    let report = json_of(&ended);
    assert_eq!(
        report["nearest"]["misses"],
        json!([{"example": 3, "line": 4, "wanted": 1630, "output": 1360}])
    );
    assert!(report["likely_typo"] == 3 && report["confidence"] != "sure", "{report}");
    assert_eq!(ended.code, Some(1));

    let ended = short(&[]);
    let note =
        "likely typo: example 4 (standard input, line 4) says 451 -> 1630, but the function gives 1360";
    assert!(ended.code == Some(1) && ended.stdout.is_empty() && ended.stderr.contains(note), "{ended:?}");

    let code = short(&["--allow-misses", "1", "--emit-tests"]).answer();
    assert!(code.contains(report["nearest"]["code"].as_str().unwrap()), "{code}");
    assert!(code.contains("check(5, ") && !code.contains("check(4, "), "{code}");
}

#[test]
fn a_tolerance_accepts_noisy_readings() {
    let (folder, readings) = (Folder::default(), lines(|x| 5 * x + x.rem_euclid(7) % 3 - 1));
    let program =
        folder.file("found.txt", synth(&["--tolerance", "1", "--emit", "program"], &readings).answer());
    assert_eq!(exempla(&["run", &program, "-e", "2000"], "").answer(), "10000\n");
    assert_eq!(exempla(&["run", &program], &readings).code, Some(1));
    exempla(&["run", &program, "--tolerance", "1"], &readings).answer();

    let ended =
        synth(&["--tolerance", "1", "--types", "u8,u8"], "3 -> 7\n50 -> 99\n91 -> 183\n17 -> 33\n128 -> 255");
    assert!(ended.stderr.contains("gives 256 for example 5, which is 0 as u8"), "{ended:?}");
}

#[test]
fn hints_keep_operators_out_and_bring_constants_in() {
    let parity = lines(|x| i32::from(x % 2 == 0));
    for hint in [["--forbid", "/ %"], ["--allow", "and,xor"]] {
        let code = synth(&hint, &parity).answer();
        assert!(code.contains('&') && !code.contains(['%', '/']), "{code}");
    }
    let code =
        synth(&["--constants", "48611,-7"], &lines(|x| x.wrapping_mul(x).wrapping_mul(x) % 48611)).answer();
    assert!(code.contains("% 48611"), "{code}");
    synth(&["--forbid", "<"], &parity).assert_refused("`<` is not one of");
    synth(&["--constants", "1.5"], &parity).assert_refused("--constants: `1.5` is not a whole number");
}

#[test]
fn a_sketch_gives_the_shape_and_the_names() {
    let folder = Folder::default();
    let sketch = folder.file("sketch.txt", "fn scale(raw: int) -> int\nreturn raw * ?? + ??");
    let java = synth(&["--sketch", &sketch, "--emit", "java"], &lines(|x| 7919 * x - 104_729)).answer();
    assert!(java.contains("int scale(int raw)") && java.contains("7919 * raw - 104729"), "{java}");
    synth(&["--sketch", &sketch], "[1] -> 2").assert_refused("the sketch's parameters or result differ");
    synth(&["--sketch", &folder.file("bad.txt", "fn f(x: int) -> int\nreturn y +")], "1 -> 2")
        .assert_refused("bad.txt, line 2");
}

#[test]
fn a_coincidence_is_withheld_unless_it_is_asked_for() {
    let noise =
        "3, 14 -> 7\n9, 2 -> 1\n12, 5 -> 8\n6, 17 -> 2\n15, 11 -> 9\n2, 8 -> 4\n19, 4 -> 3\n8, 13 -> 6\n";
    let short =
        |options: &[&str]| exempla(&[&["synth", "--budget", "60M", "--json"], options].concat(), noise);
    let ended = short(&[]);
    let report = json_of(&ended);
    assert!(
        report["coincidence"] == true && report["code"].is_null() && report["found"] == false,
        "{report}"
    );
    assert!(report["probability"].as_f64() < Some(0.1) && report["question"].is_object(), "{report}");
    assert!(ended.code == Some(1) && ended.stderr.contains("--keep-coincidence"), "{ended:?}");
    let kept = short(&["--keep-coincidence"]).json();
    assert!(
        kept["coincidence"] == true && kept["code"].is_string() && kept["confidence"] == "unsure",
        "{kept}"
    );
}

#[test]
fn a_sure_answer_says_for_which_inputs() {
    let prices: String = (1..=14).map(|step| format!("{} -> {}\n", 7 * step, 21 * step + 7)).collect();
    let ended = synth(&[], &prices);
    assert!(ended.stderr.contains("disagrees for input 1 from 7 to 98"), "{ended:?}");
    assert!(ended.answer().starts_with("/* Sure for input 1 from 7 to 98,"));
    assert_eq!(synth(&["--json", "--types", "u8,u16"], &prices).json()["scope"], json!([]));
}

#[test]
fn frames_leave_bytes_and_bits_uncovered_and_no_negative_values() {
    let frame = |[high, low]: [u8; 2]| format!("AA 55 {high:02X} {low:02X} 07 -> {high:02X}{low:02X}\n");
    let frames: String =
        [[0, 0xFC], [1, 0x04], [1, 0x83], [0, 0x19], [1, 0x6E], [0, 0xD1]].map(frame).concat();
    let found = synth(&["--hex", "--json"], &frames).json();
    let texts: Vec<_> =
        found["uncovered"].as_array().unwrap().iter().map(|gap| gap["text"].as_str().unwrap()).collect();
    for wanted in ["input 1 never varies in bytes 0, 1, 4", "input 1 never varies in bits 0xFE of byte 2"] {
        assert!(texts.contains(&wanted), "{texts:?}");
    }
    assert!(texts.iter().all(|text| !text.contains("negative")), "{texts:?}");
}

#[test]
fn an_example_that_a_limit_explains_is_no_typo() {
    let capped: String =
        [3, 40, 17, 88, 61, 25, 9, 140].map(|x: i32| format!("{x} -> {}\n", (3 * x).min(300))).concat();
    let found = synth(&["--json"], &capped).json();
    assert!(found["found"] == true && found["likely_typo"].is_null(), "{found}");
}
