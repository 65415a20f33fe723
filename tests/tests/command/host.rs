//! Code that drops into a host: hex frames in, and declared types, classes and tests out.

use std::process::Command;

use exempla_tests::{Ended, Folder, exempla};

use crate::{SHIFT, synth};

/// The check byte makes the frame add up to 0.
const FRAMES: &str = "\
frame -> check
79 42 BD F2 -> 96
21 06 F0 84 77 62 -> 8C
F0 -> 10
F3 CB 4D 76 4D -> 32
C7 07 20 -> 12
51 15 9A 0F 89 F2 C6 -> B0
DA CA -> 5C
E3 44 BB 31 12 -> DB
";

fn shell(folder: &Folder, script: &str) -> String {
    Ended::from(Command::new("sh").args(["-ec", script]).current_dir(folder.path()).output().unwrap())
        .answer()
}

#[test]
fn frames_read_alike_in_every_form_of_file() {
    let (folder, program) = (Folder::default(), synth(&["--hex", "--emit", "program"], FRAMES).answer());
    let object = |(frame, check)| format!(r#"{{"inputs": ["{frame}"], "output": "{check}"}}"#);
    let objects: Vec<_> =
        FRAMES.lines().skip(1).filter_map(|line| line.split_once(" -> ")).map(object).collect();
    let json = format!(r#"{{"params": ["frame"], "examples": [{}]}}"#, objects.join(","));
    for text in [FRAMES.replace(" -> ", ","), FRAMES.replace(" -> ", "\t"), json] {
        assert_eq!(synth(&["--hex", "--emit", "program"], &text).answer(), program, "{text}");
    }
    assert!(!synth(&["--hex"], FRAMES).stderr.contains("negative"));
    let saved = folder.file("check.txt", program);
    assert_eq!(exempla(&["run", &saved, "--hex"], "A1 93 66\nFF\n0102").answer(), "0x66\n0x01\n0xFD\n");
    synth(&[], FRAMES).assert_refused("line 2: `BD` is not a whole number; hex needs");
}

#[test]
fn typed_code_passes_its_own_tests() {
    let folder = Folder::default();
    let emit = |options: &[&str]| {
        synth(&[&["--hex", "--types", "u8[],u8", "--name", "lrc"], options].concat(), FRAMES).answer()
    };
    let c = emit(&["--emit-tests"]);
    assert!(
        c.contains("uint8_t lrc(const uint8_t *frame, size_t frame_len) {") && c.contains("check(8, "),
        "{c}"
    );
    folder.file("lrc.c", c);
    folder.file("lrc.rs", emit(&["--emit-tests", "--emit", "rust"]));
    let test = format!("--emit-tests={}", folder.file("FramesTest.java", ""));
    let java = emit(&["--package", "com.example.bus", "--class", "Frames", &test]);
    assert!(java.starts_with("package com.example.bus;\n\npublic final class Frames {"), "{java}");
    assert!(java.contains("public static int lrc(byte[] frame)"), "{java}");
    folder.file("Frames.java", java);
    let script = "cc -Wall -Werror lrc.c; ./a.out; javac -d . *.java; java com.example.bus.FramesTest
        rustc --edition 2021 --test lrc.rs; ./lrc";
    assert!(shell(&folder, script).contains("1 passed"));
}

#[test]
fn the_code_has_room_for_its_longest_example() {
    let median = |len: i32| {
        let xs: Vec<_> = (0..len).map(|at| (at + len) * 7919 % 1009 - 300).collect();
        let mut sorted = xs.clone();
        sorted.sort_unstable();
        format!("{xs:?} -> {}\n", sorted[xs.len() / 2])
    };
    let examples: String = [5, 7, 3, 9, 11, 5001, 13, 15].map(median).concat();
    let folder = Folder::default();
    folder.file("f.c", synth(&["--emit-tests"], &examples).answer());
    shell(&folder, "grep -q 'define MAX_LEN 8192' f.c; cc -Wall -Werror f.c; ./a.out");
    let saved = synth(&["--emit", "program"], &examples).answer();
    assert!(exempla(&["emit", "-"], &saved).answer().contains("#define MAX_LEN 8192"), "{saved}");
}

#[test]
fn types_that_do_not_suit_are_refused() {
    for (types, message) in [
        ("i8[],u8", "line 2: 0xBD does not fit the type i8, which runs from -128 to 127"),
        ("u8[],bool", "line 2: 0x96 does not fit the type bool"),
        ("u8,u8", "--types: type 1 is u8, but the function has an array there"),
        (
            "u8[],u8,u8",
            "the function needs 2 types, one for each input and then the output's, but there are 3",
        ),
        ("u8[],u64", "type 2 is not i8, u8,"),
    ] {
        synth(&["--hex", "--types", types], FRAMES).assert_refused(message);
    }
    exempla(&["emit", "-", "--types", "u8[],u8,u8"], SHIFT).assert_refused("type 3 is u8");
    exempla(&["emit", "-", "--class", "A", "--emit", "c"], SHIFT).assert_refused("need --emit java");
    exempla(&["emit", "-", "--forbid", "+"], SHIFT).assert_refused("the program itself uses");
    synth(&["--emit-tests", "--emit", "program"], "1 -> 2")
        .assert_refused("needs --emit c, java, rust or python");
}

#[test]
fn any_class_and_package_name_gives_valid_java() {
    let folder = Folder::default();
    for (package, class, heading, file) in [
        ("", "org.record._x.Shift.java", "package org.record._x;", "Shift"),
        ("java.2d.new", "Math", "package java_.x2d.new_;", "Math_"),
        ("a */ b.温度", "class", "package a.b.x;", "class_"),
    ] {
        let java = exempla(&["emit", "-", "--package", package, "--class", class], SHIFT).answer();
        assert!(java.starts_with(heading), "{java}");
        folder.file(&format!("{file}.java"), java);
    }
    shell(&folder, "javac -Xlint:all -Werror -d . *.java");
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_written_whole_is_left_as_it_was() {
    let folder = Folder::default();
    let examples = folder.file("examples.txt", (0..500).map(|n| format!("{n} -> {n}\n")).collect::<String>());
    let good = folder.file("good.txt", "good");
    for (path, left) in [(good.clone(), Some("good")), (good.replace("good", "new"), None)] {
        let mut limited = Command::new("sh");
        limited
            .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"])
            .arg(exempla_tests::command().get_program());
        Ended::from(limited.args(["synth", &examples, "--save", &path]).output().unwrap())
            .assert_refused("cannot write");
        assert_eq!(std::fs::read_to_string(path).ok().as_deref(), left);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
