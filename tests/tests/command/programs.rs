//! Saved programs, users' libraries and functions of many inputs.

use exempla_tests::{Folder, exempla};

use crate::synth;

const BCD: &str = "# Two decimal digits in a byte.\nfn bcd(n: int) -> int\n    return n / 10 << 4 | n % 10\n";

#[test]
fn a_saved_program_keeps_its_types_and_names() {
    let examples =
        "left, right -> sum\n200, 100 -> 44\n1, 2 -> 3\n250, 10 -> 4\n17, 90 -> 107\n130, 140 -> 14";
    let options = ["--types", "u8,u8,u8", "--name", "add"];
    let saved = synth(&[&options[..], &["--emit", "program"]].concat(), examples).answer();
    let folder = Folder::default();
    let path = folder.file("add.exm", saved);
    assert_eq!(exempla(&["run", &path], "200, 10\n255, 2").answer(), "210\n1\n");
    exempla(&["run", &path], "256, 0").assert_refused("u8");
    let code = exempla(&["emit", &path], "").answer();
    assert!(code.contains("uint8_t add(uint8_t left, uint8_t right)"), "{code}");
    assert_eq!(code, synth(&options, examples).answer());
}

#[test]
fn a_binary_record_serves_as_a_saved_program() {
    let folder = Folder::default();
    let text = folder.file("bcd.exm", format!("exempla program 1\n{BCD}"));
    let record = folder.file("bcd.bin", "");
    let code = exempla(&["emit", &text, "--types", "u8,u8", "--record", &record], "").answer();
    assert_eq!(exempla(&["emit", &record], "").answer(), code);
    assert_eq!(exempla(&["run", &record], "59").answer(), "89\n");
    let cut = folder.file("cut.bin", &std::fs::read(&record).unwrap()[..20]);
    exempla(&["run", &cut], "59").assert_refused("cut.bin: the record has been cut short");
    exempla(&["emit", &text, "--record", &text], "").assert_refused("overwrite");
}

#[test]
fn a_result_prints_as_its_declared_type() {
    let folder = Folder::default();
    for (types, printed) in [("i32, u32", "4294967291\n"), ("i32, i8", "-5\n"), ("i32, u16", "65531\n")] {
        let text = format!("exempla program 2\ntypes {types}\nfn f(n: int) -> int\nreturn -n\nend program");
        assert_eq!(exempla(&["run", &folder.file("f.exm", text)], "5").answer(), printed);
    }
}

#[test]
fn an_answer_carries_the_users_functions_that_it_calls() {
    let folder = Folder::default();
    let library = folder.file("own.exm", BCD);
    let sketch = folder.file("sketch.exm", "fn f(n: int) -> int\nreturn bcd(n) + ??");
    let options = ["--library", &library, "--sketch", &sketch, "--emit", "program"];
    let saved = synth(&options, "12 -> 146\n59 -> 217\n7 -> 135").answer();
    assert_eq!(exempla(&["run", &folder.file("f.exm", saved)], "34").answer(), "180\n");
    synth(&[&options[..], &["--forbid", "%"]].concat(), "12 -> 146")
        .assert_refused("the sketch itself uses `%`");
    synth(&["--library", &library, "--save", &library], "1 -> 2").assert_refused("own.exm");
    let library = folder.file("bad.exm", BCD.replace("n %", "m %"));
    synth(&["--library", &library], "1 -> 2").assert_refused("bad.exm, line 3: `m` is not a parameter");
}

#[test]
fn the_search_calls_the_users_functions() {
    let folder = Folder::default();
    let library = folder.file("own.exm", "fn stir(n: int) -> int\nreturn (n * 7919 ^ n << 9) % 1009");
    let example = |n: i32| format!("{n} -> {}\n", ((n * 7919) ^ (n << 9)) % 1009 + n);
    let examples = [12, 59, 7, 300, 48, 21, 950, 66].map(example).concat();
    let found = synth(&["--library", &library, "--emit", "program"], &examples).answer();
    assert!(found.contains("fn stir(n: int)"), "{found}");
}

#[test]
fn a_function_takes_eight_inputs() {
    let example = |seed: i32| {
        let inputs = [3, 5, 7, 11, 13, 17, 19, 23].map(|step| seed * seed * step % 101 - 30);
        format!(
            "{} -> {}\n",
            inputs.map(|input| input.to_string()).join(", "),
            inputs[7] * inputs[4] - inputs[0]
        )
    };
    let saved = synth(&["--emit", "program"], &(1..14).map(example).collect::<String>()).answer();
    let folder = Folder::default();
    let path = folder.file("f.exm", saved);
    exempla(&["run", &path], (20..40).map(example).collect::<String>()).answer();
    assert_eq!(exempla(&["emit", &path], "").answer().matches("int32_t ").count(), 9);
}
