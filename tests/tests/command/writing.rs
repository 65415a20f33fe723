//! Files that the command writes: nothing that the user has is lost.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use exempla_tests::{Ended, Folder, exempla};

use crate::{BUDGET, synth};

/// What `--save` makes of a task's own file when the user adds one example.
fn added_to(name: &str, contents: impl AsRef<[u8]>, reply: &str) -> Vec<u8> {
    let folder = Folder::default();
    let path = folder.file(name, &contents);
    synth(&[&path, "--save", &path], "").answer();
    assert_eq!(fs::read(&path).unwrap(), contents.as_ref());
    synth(&[&path, "-i", "--save", &path], &format!("{reply}\nq\n")).answer();
    fs::read(path).unwrap()
}

#[test]
fn saving_into_the_tasks_own_file_only_adds_to_it() {
    // `|` stands where the addition goes.
    for (name, file, addition) in [
        ("a.txt", "Doubles\r\nn -> y\r\n3 -> 6 # first|", "\r\n7 -> 14\r\n"),
        (
            "a.csv",
            "Run 4\n\nid;sensor;x;y;notes\n1;A;3;6;first\n2;B;5;10;keep\nTotal;;8;16;\n|",
            "3;;7;14;\n",
        ),
        ("a.csv", "output,input\n6,3\n|", "14,7\n"),
        (
            "a.json",
            r#"{"name": "}", "examples": [{"inputs": [3], "output": 6, "note": "a"}|], "tests": [{"inputs": [9]}]}"#,
            r#", {"inputs": [7], "output": 14}"#,
        ),
        ("a.json", "[\n  {\"input\": 3, \"output\": 6}|, // {é}\n]", ",\n  {\"input\": 7, \"output\": 14}"),
        (
            "a.jsonl",
            "{\"input1\": 3, \"output1\": 6, \"by\": \"me\"}\n|",
            "{\"input1\": 7, \"output1\": 14}\n",
        ),
    ] {
        let saved = added_to(name, file.replace('|', ""), "7 -> 14");
        assert_eq!(String::from_utf8(saved).unwrap(), file.replace('|', addition));
    }
    assert_eq!(added_to("a.txt", b"3 -> 6 # Gr\xf6\xdfe\n", "7 -> 14"), b"3 -> 6 # Gr\xf6\xdfe\n7 -> 14\n");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(
        added_to("a.csv", utf16("\u{feff}x\ty\r\n3\t6\r\n"), "7 -> 14"),
        utf16("\u{feff}x\ty\r\n3\t6\r\n7\t14\r\n")
    );
}

#[test]
fn a_file_that_came_through_a_pipe_is_kept_too() {
    let folder = Folder::default();
    let table = "x,y,notes\n3,6,first\n";
    let path = folder.file("a.csv", table);
    synth(&["--save", &path], table).answer();
    assert_eq!(fs::read_to_string(path).unwrap(), table);
}

#[test]
fn new_json_lines_are_lines() {
    let folder = Folder::default();
    let path = folder.file("a.jsonl", "");
    synth(&["--save", &path], "3 -> 6\n5 -> 10").answer();
    let lines = "{\"inputs\": [3], \"output\": 6}\n{\"inputs\": [5], \"output\": 10}\n";
    assert_eq!(fs::read_to_string(path).unwrap(), lines);
}

#[test]
fn an_edit_during_a_dialogue_is_kept() {
    for (edited, saved, code) in [("# mine\n3 -> 6\n4 -> 8\n", "7 -> 14\n", 0), ("3 -> 6\n4 ->\n", "", 2)] {
        let folder = Folder::default();
        let path = folder.file("a.txt", "3 -> 6\n");
        let mut command = exempla_tests::command();
        command.args(["synth", &path, "-i", "--save", &path, "--budget", BUDGET]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        notes.find(|line| line.starts_with("unsure")).unwrap();
        fs::write(&path, edited).unwrap();
        child.stdin.take().unwrap().write_all(b"7 -> 14\nq\n").unwrap();
        let is_refused = notes.filter(|line| line.contains("cannot add 7 -> 14")).count() == 1;
        assert_eq!((child.wait().unwrap().code(), is_refused), (Some(code), code == 2));
        assert_eq!(fs::read_to_string(path).unwrap(), format!("{edited}{saved}"));
    }
}

#[test]
fn no_two_files_are_the_same() {
    let folder = Folder::default();
    let sketch = "fn f(x: int) -> int\nreturn ?? * x";
    let table = "1,2\n2,4\n4,8\n";
    folder.file("s", sketch);
    folder.file("t", table);
    fs::hard_link(folder.path().join("t"), folder.path().join("linked")).unwrap();
    for (arguments, message) in [
        ("synth t --sketch s --save ./s", "would overwrite this input"),
        ("synth t --sketch s --emit-tests=s", "would overwrite this input"),
        ("synth t --emit-tests=linked", "would overwrite this input"),
        ("fit t --plot ./t", "would overwrite this input"),
        ("tour - --plot t", "would overwrite this input"),
        ("synth t --save new --emit-tests=./new", "two outputs would go to this file"),
        ("synth t --save -", "standard output is taken"),
        ("synth t --emit-tests=-", "standard output is taken"),
        ("fit t --plot -", "standard output is taken"),
        ("tour t --plot -", "standard output is taken"),
    ] {
        let mut command = exempla_tests::command();
        command.args(arguments.split(' ')).current_dir(folder.path());
        command.stdin(fs::File::open(folder.path().join("t")).unwrap());
        Ended::from(command.output().unwrap()).assert_refused(message);
    }
    let left = ["s", "t"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!((left, folder.path().read_dir().unwrap().count()), ([sketch, table].map(String::from), 3));

    let code = folder.file("f.c", "");
    let mut command = exempla_tests::command();
    command.args(["synth", "-e", "1 -> 2", "--save", &code]).stdout(fs::File::create(&code).unwrap());
    Ended::from(command.output().unwrap()).assert_refused("two outputs would go to this file");
    exempla(&["synth", "-e", "1 -> 2", "--budget", BUDGET, "--save", &code], "").answer();
}
