//! Text, and strings of bits, in every form of file.

use exempla_tests::{Ended, Folder, exempla};
use serde_json::json;

use crate::synth;

const SHOUT: &str = "exempla program 2
fn shout(s: text, count: int) -> text
    for i in 0..len(s)
        push(out, to_upper(s[i]))
    end
    for i in 0..count
        push(out, '!')
    end
end program
";

fn run(program: &str, arguments: &[&str], stdin: &str) -> Ended {
    let folder = Folder::default();
    exempla(&[&["run", &folder.file("program.txt", program)], arguments].concat(), stdin)
}

/// What the answer to `examples` gives for `calls`.
#[track_caller]
fn answers(arguments: &[&str], examples: &str, calls: &str) -> String {
    run(&synth(&[&["--emit", "program"], arguments].concat(), examples).answer(), &[], calls).answer()
}

#[test]
fn text_reads_alike_in_every_form_of_file() {
    for calls in [
        "\"a -> b, #é\", 1\n\"12\", 0\n\" \\\"x\\\"\", 2",
        "Shouts\ns, count -> loud\n“a -> b, #é” 1 → “A -> B, #é!” # first\nshout('12', 0) => '12'\n' \"x\"'; 2 -> \" \\\"X\\\"!!\"",
        r#"[{"inputs": ["a -> b, #\u00e9", 1]}, {"inputs": ["12", 0]}, {"inputs": [" \"x\"", "0x2"]}]"#,
        "count,s\n1,\"a -> b, #é\"\n0,12\n2,\" \"\"x\"\"\"",
        "words\tn\n\"a -> b, #é\"\t1\n12\t0\n\" \"\"x\"\"\"\t2",
    ] {
        assert_eq!(run(SHOUT, &[], calls).answer(), "\"A -> B, #é!\"\n\"12\"\n\" \\\"X\\\"!!\"\n", "{calls}");
    }
    assert_eq!(run(SHOUT, &["--json"], r#""\n", 1"#).json()["outputs"], json!(["\n!"]));
}

#[test]
fn bad_text_is_refused_with_its_place() {
    for (calls, message) in [
        ("\"a\", 1\nb, 1", "line 2: `b` is not text; put text in quotes"),
        ("\"a\", 1\n\"b, 1", "line 2: `\"b, 1` has no closing quote"),
        (r#""C:\dir", 1"#, "has a control character or a bad escape"),
        (r#"{"inputs": [12, 1]}"#, "`12` is not text"),
        ("a,b\nc,d", "line 1: these may be names or text"),
    ] {
        run(SHOUT, &[], calls).assert_refused(message);
    }
    synth(&[], r#"{"types": ["txt", "i32"], "examples": [{"inputs": ["a"], "output": 1}]}"#)
        .assert_refused("`types`: type 1 is not");
    synth(&[], r#"{"types": ["i32[]", "i32"], "examples": [{"inputs": [3], "output": 1}]}"#)
        .assert_refused("`types`: type 1 is i32[]");
}

#[test]
fn strings_that_spell_numbers_are_text_only_where_that_is_said_or_shown() {
    let head = |arguments: &[&str], examples: &str| {
        let code = synth(&[&["--emit", "rust"], arguments].concat(), examples).answer();
        code.lines().find_map(|line| line.strip_prefix("pub fn f")).unwrap().to_owned()
    };
    let same = r#""examples": [{"inputs": ["12"], "output": "12"}, {"inputs": ["7"], "output": "7"}, {"inputs": ["105"], "output": "105"}]"#;
    assert_eq!(head(&[], &format!("{{{same}}}")), "(n: i32) -> i32 {");
    assert_eq!(head(&[], &format!(r#"{{{same}, "types": ["u8", "u16"]}}"#)), "(n: u8) -> u16 {");
    assert_eq!(head(&[], &format!(r#"{{"types": ["text", "text"], {same}}}"#)), "(s: &str) -> String {");
    assert_eq!(
        head(&["--types", "text,i32"], &format!(r#"{{"types": ["u8", "u8"], {same}}}"#)),
        "(s: &str) -> i32 {"
    );
    assert_eq!(
        head(&[], "\"x\" -> \"y\"\n\"12\" -> \"12\"\n\"7\" -> \"7\"\n\"105\" -> \"105\""),
        "(x: i32) -> i32 {"
    );
    assert_eq!(head(&[], "\"12\" -> \"12\"\n\"a7\" -> \"7\"\n\"1b05\" -> \"105\""), "(s: &str) -> String {");
    // A column of text is an input only if the output is text, or the types say so.
    let table = "name,n,output\nab,4,6\nxyz,10,13\nq,7,8\nhello,1,6";
    assert_eq!(head(&["--types", "text,i32,i32"], table), "(name: &str, n: i32) -> i32 {");
    assert_eq!(head(&[], "name,n,output\nab,4,8\nxyz,10,20\nq,7,14"), "(n: i32) -> i32 {");
    assert_eq!(head(&[], "name,output\nab,AB\nx[y,X[Y\nq 1,Q 1"), "(name: &str) -> String {");
}

#[test]
fn functions_of_words_fields_and_numbers_are_found() {
    for (pairs, call, wanted) in [
        ("Hello World|HW;Ada King Lovelace|AKL;Grace|G;to be or not|tbon;x Y|xY", "Über die Ufer", None),
        (
            "one two|eno owt;relay|yaler;a big cat|a gib tac;no way out|on yaw tuo",
            "hello there",
            Some("olleh ereht"),
        ),
        ("2026-01-02|02/01/2026;1999-12-31|31/12/1999;2004-7-15|15/7/2004", "1815-12-10", Some("10/12/1815")),
        ("Ada|Hello, Ada!;Bo|Hello, Bo!;Kim Li|Hello, Kim Li!;x|Hello, x!", "Zoë", Some("Hello, Zoë!")),
        ("a b|a%20b;xyz|xyz;to be or|to%20be%20or; q|%20q;k l|k%20l", "é f", Some("é%20f")),
        (
            "a big red house|house;the longest one|longest;tiny ox|tiny;we went far|went;it is ours now|ours",
            "no longer it",
            Some("longer"),
        ),
        ("3+4|7;10+25|35;7+0|7;100+1|101;8+8|16;12+30|42", "250+750", Some("1000")),
    ] {
        let line = |pair: &str| format!("\"{}\"\n", pair.replace('|', "\" -> \""));
        let got = answers(
            &["--types", "text,text"],
            &pairs.split(';').map(line).collect::<String>(),
            &format!("\"{call}\""),
        );
        // Only the first byte of the first letter is taken.
        assert_eq!(got, format!("\"{}\"\n", wanted.unwrap_or("\u{fffd}dU")), "{pairs}");
    }
}

#[test]
fn saved_text_reads_the_same() {
    let (folder, examples) = (
        Folder::default(),
        "\"a,\\\"b\\\" \" -> \"A,\\\"B\\\" \"\n\"# x\\n[\" -> \"# X\\n[\"\n\"\" -> \"\"\n\"né\" -> \"Né\"\n",
    );
    for name in ["a.json", "a.jsonl", "a.csv", "a.tsv"] {
        let [saved, again] = [name, "again.txt"].map(|name| folder.path().join(name).display().to_string());
        synth(&["--save", &saved], examples).answer();
        synth(&[&saved, "--save", &again], "").answer();
        assert!(std::fs::read_to_string(again).unwrap().ends_with(examples), "{name}");
    }
}

#[test]
fn questions_are_asked_and_answered_in_text() {
    let ended =
        synth(&["-i", "--emit", "program"], "\"ab\" -> \"b\"\n\n\"xyz\" -> \"z\"\n\"hello\" -> \"o\"\nq\n");
    assert!(ended.stderr.contains("\" -> "), "{ended:#?}");
    assert_eq!(run(&ended.answer(), &[], "\"relay\"").answer(), "\"y\"\n");
}

#[test]
fn long_strings_of_bits_and_hex_digits_are_arrays() {
    const SAME: &str = "exempla program 2\nfn f(xs: [int]) -> [int]\nreturn rotate_left(xs, 0)\nend program";
    for (arguments, calls, wanted) in [
        (&[][..], "0x698E08EB40\n0x01", "[105, 142, 8, 235, 64]\n[1]\n"),
        (&[], "0x698e08eb4\n0x000000001", "[105, 142, 8, 235, 64]\n[0, 0, 0, 0, 16]\n"),
        (&["--hex"], "698e08eb4", "[105, 142, 8, 235, 64]\n"),
        (&["--binary"], "1000000000000001111111110000001010100", "[128, 1, 255, 2, 160]\n"),
    ] {
        assert_eq!(run(SAME, arguments, calls).answer(), wanted, "{calls}");
    }
    // Strings of different lengths are bits, and the saved program says so.
    let counted = |len: usize| format!("0b{} -> {len}\n", &"110".repeat(20)[..len]);
    assert_eq!(answers(&[], &[33, 35, 3, 40, 17].map(counted).concat(), "0b10101010"), "0b1000\n");
    let field = |n: u64| {
        let frame = n.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 28;
        format!("{frame:036b} -> {:05b}\n", frame >> 12 & 31)
    };
    let ended = synth(&["--binary", "--emit", "program"], &(1..=12).map(field).collect::<String>());
    assert!(ended.stderr.contains("input 1 is an array of bytes"), "{ended:#?}");
    run(&ended.answer(), &["--binary"], &(13..60).map(field).collect::<String>()).answer();
}

#[test]
fn a_failed_search_says_what_would_help_on_such_data() {
    let noise =
        |n: u64| n.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let frame = |n| format!("0x{:016X} -> {}\n", noise(n), noise(n + 99) >> 48);
    let text = |n| format!("\"k{:x}\" -> \"x{:x}\"\n", noise(n), noise(n + 99));
    for (examples, advice) in [
        ((1..12).map(frame).collect::<String>(), "`exempla checksum`"),
        ((1..12).map(text).collect(), "For text"),
    ] {
        exempla(&["synth", "--budget", "2M"], examples).assert_not_found(advice);
    }
}

#[test]
fn an_answer_that_cuts_characters_apart_says_so_until_an_example_has_one() {
    let examples = "\"relay\" -> \"yaler\"\n\"a b\" -> \"b a\"\n\"Hello\" -> \"olleH\"\n";
    let ended = synth(&[], examples);
    assert!(ended.stderr.contains("input 1 has only ASCII characters"), "{ended:#?}");
    assert_eq!(answers(&[], &format!("{examples}\"né\" -> \"én\""), "\"€5😀\""), "\"😀5€\"\n");
}
