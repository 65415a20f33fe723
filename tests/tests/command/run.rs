//! `exempla run` and `exempla emit`, and through `run` every form of input.

use exempla_tests::{Ended, Folder, exempla};
use serde_json::json;

use crate::SHIFT;

fn run(program: &str, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ended {
    let folder = Folder::default();
    exempla(&[&["run", &folder.file("program.txt", program)], arguments].concat(), stdin)
}

#[test]
fn every_form_of_file_reads_alike() {
    for text in [
        "[1, 2], 3\n[], -4\n[-5], 1000",
        "[1, 2], 3 -> [4, 5]\n[], -4 -> []\n[-5], 1000 -> [995]\n",
        "Shifted values\n\n# xs -> ys\r\nxs, k -> ys\r\n[1 2] 3=>[4 5] // first\r\n[ ];\u{2212}4 → [],\r\n[-5,],\u{a0}1_000-->[995]",
        "shift({0x01, 0b10}, +3) -> {4, 5}\n({}, -4.0) -> {}\n([-5], 1e3) –> [995]",
        r#"{"name": "shift", "params": ["xs", "k"], "examples": [
            {"inputs": [[1, 2], 3], "output": [4, 5]}, {"output": [], "inputs": [[], -4]},
            {"inputs": [["-0x5"], "1000"], "output": [995.0]}]}"#,
        r#"[{"inputs": [[true, 2], 3]}, {"inputs": [[], -4]}, {"inputs": [[4294967291], 1000]}]"#,
        "{\"input1\": [1, 2], \"input2\": 3, \"output1\": [4, 5]}\n\n{\"input2\": -4, \"input1\": []}\n\
         {\"input1\": [-5], \"input2\": 1000, \"output1\": [995]}\n",
        "```json\n# é\n// first\n{\"inputs\": [[1, 2,], 3, ], \"note\": \"\\\"#,]\"}, // second\n{\"inputs\": [[], -4],},\n\
         {\"inputs\": [[-5], 1000]},\n```",
        "input1,input2,output1\n[1 2],3,[4 5]\n[],-4,[]\n[-5],1000,[995]\n",
        "\u{feff}Export\r\n\r\nOutput1;INPUT2;Input1;Remarks\r\n[4 5];3;[1 2];\r\n;;;\r\n[];-4;[];odd\r\n[995];1000;[-5];\r\n",
        "ID,values,step\n1,[1, 2],3\n2,[],-4\n3,[-5, ],1000\n",
        "xs k\n[1  2] 3\n[ ] -4\n[-5] 1000\n",
        ",k,xs\n0,3,\"[1, 2]\"\n1,-4,[]\n2,1.000000e+03,[-5]\n",
        "values\tstep\n[1, 2]\t3\n[]\t-4\n[-5]\t1000",
    ] {
        assert_eq!(run(SHIFT, &[], text).answer(), "[4, 5]\n[]\n[995]\n", "{text}");
    }
}

#[test]
fn text_may_be_utf16() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| "\u{feff}[1], 2\r\n".encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(run(SHIFT, &["-"], &bytes).answer(), "[3]\n");
        run(SHIFT, &[], &bytes[2..]).assert_refused("not UTF-8 text");
    }
}

#[test]
fn bad_values_are_named_with_their_place() {
    for (text, message) in [
        ("[1], 2\n\n# note\n[4294967296], 2", "line 4: `4294967296` is out of range"),
        ("[1], -2147483649", "line 1: `-2147483649` is out of range"),
        ("[1.5], 2", "`1.5` is not a whole number"),
        ("[1], NaN", "`NaN` is not a whole number"),
        ("[1], 1.000", "`1.000` may be rounded or hold a thousands separator"),
        ("[1], 1.23457E+09", "may be rounded"),
        ("[1,, 2], 2", "a value is missing before `, 2], 2`"),
        ("[1, 2", "an array has no closing `]`"),
        ("[[1], [2]], 2", "an array holds numbers, not other arrays"),
        ("1 2 3 4 5 6 7 8 9", "at most 8 inputs; write an array in brackets"),
        ("[1], 2 -> 3, 4", "`3, 4` is not one value"),
        ("A1 B2 -> FF\n[1], 2", "line 1: `A1` is not a whole number"),
        ("[1]", "the number of inputs is 1, but the program takes 2"),
        ("1, 2", "input 1 is a number, but the program takes an array"),
        ("xs,k\n[1],2\n\n[3],n/a\n", "line 4: column `k`: `n/a` is not a whole number"),
        ("input1,input2,output1,output2\n[1],2,3,4\n", "a function has one output"),
        (
            "{\"examples\": [{\"inputs\": [[1], 2]},\n{\"inputs\": [[1],\nnull]}]}",
            "line 3: example 2: `null`",
        ),
        ("{\"input1\": [1], \"input3\": 2}", "`input2` is missing"),
        ("// note\n{\"examples\": [] []}", "bad JSON: expected `,` or `}` at line 2"),
        ("{\"examples\": []}\n{\"examples\": []}", "several tasks"),
        ("# nothing\n", "there are no inputs"),
    ] {
        run(SHIFT, &[], text).assert_refused(message);
    }
}

#[test]
fn results_print_in_the_programs_notation() {
    let program = "exempla program 1\nnumbers unsigned hex\nfn f(x: int) -> int\ny = ~x\nreturn y";
    assert_eq!(run(program, &["-e", "1", "-e", "-11"], "").answer(), "0xFFFFFFFE\n0x0A\n");
    assert_eq!(
        run(program, &["-e", "1", "--json"], "").json(),
        json!({"outputs": [4294967294u32], "misses": []})
    );
    let program = "exempla program 1\nfn f(x: int) -> bool\nreturn x";
    assert_eq!(run(program, &[], "7 -> 1\n0 -> No\n").answer(), "true\nfalse\n");
}

#[test]
fn outputs_that_are_given_are_checked() {
    let ended = run(SHIFT, &["--json"], "[1], 1 -> [2]\n[2], 1 -> [4]\n[3], 1 -> 4");
    assert_eq!((ended.code, &*ended.stdout), (Some(1), "{\"outputs\":[[2],[3],[4]],\"misses\":[1,2]}\n"));
    let message =
        "2 of 3 outputs differ; the first is at standard input, line 2: the program gives `[3]`, not `[4]`";
    assert!(ended.stderr.contains(message), "{ended:?}");
}

#[test]
fn limits_are_refused() {
    let longest = format!("[{}", "0 ".repeat(exempla_infer::MAX_ARRAY_LEN));
    let length = "exempla program 1\nfn f(xs: [int]) -> int\nreturn len(xs)";
    assert_eq!(run(length, &[], format!("{longest}]")).answer(), "1048576\n");
    run(length, &[], format!("{longest}0]")).assert_refused("longer than the limit of 1048576");

    let calls = "[]\n".repeat(exempla_infer::MAX_EXAMPLES + 1);
    run(length, &[], calls).assert_refused("line 2000001: the limits are 2000000 calls");
    run(length, &[], format!("{{\"inputs\": [{}]}}", "0,".repeat(101)))
        .assert_refused("longer than the limit of 100");
    run(length, &[], format!("xs,\n{}", "0,".repeat(16_385))).assert_refused("more columns than the limit");

    let zeros = "exempla program 1\nfn f(n: int) -> [int]\nresize(out, n)";
    run(zeros, &[], "2147483647").assert_refused("line 1: the program builds an array longer than the limit");

    let folder = Folder::default();
    let sparse = folder.file("huge.txt", "");
    std::fs::File::create(&sparse).unwrap().set_len(600 << 20).unwrap();
    run(length, &[&sparse], "").assert_refused("larger than the limit of 512 MiB");
}

#[test]
fn a_bad_program_is_named_with_its_line() {
    run(&SHIFT.replace("+= k", "+= kk"), &["-e", "[1], 2"], "").assert_refused("program.txt, line 5: `kk`");
    exempla(&["run", "no such file", "-e", "1"], "").assert_refused("cannot read no such file");
}

#[test]
fn emit_keeps_the_names_unless_told_otherwise() {
    assert_eq!(exempla(&["emit", "-", "--emit", "program"], SHIFT).answer(), SHIFT);
    let c = exempla(&["emit", "-", "--name", "add"], SHIFT).answer();
    assert!(c.contains("size_t add(const int32_t *xs, size_t xs_len, int32_t k,"), "{c}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_or_a_full_disk_is_an_error() {
    use std::process::Stdio;

    let folder = Folder::default();
    let program = folder.file("shift.txt", SHIFT);
    let closed = std::io::pipe().unwrap().1;
    let full = std::fs::File::create("/dev/full").unwrap();
    // More than a pipe holds, in case another test's child has briefly inherited its other end.
    let inputs = folder.file("inputs.txt", "[1], 2\n".repeat(100_000));
    for stdout in [Stdio::from(closed), Stdio::from(full)] {
        let output = exempla_tests::command().args(["run", &program, &inputs]).stdout(stdout).output();
        Ended::from(output.unwrap()).assert_refused("cannot write to standard output");
    }
    let help =
        exempla_tests::command().arg("--help").stdout(std::fs::File::create("/dev/full").unwrap()).output();
    Ended::from(help.unwrap()).assert_refused("cannot write to standard output");
}
