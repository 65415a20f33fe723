//! Files that could be misread: each is read as meant, or refused with the cause.

use exempla_tests::{Ended, Folder, exempla};
use serde_json::json;

use crate::synth;

const SUBTRACT: &str = "exempla program 1\nfn f(a: int, b: int) -> int\nreturn a - b";

fn fit(options: &[&str], table: &str) -> Ended {
    exempla(&[&["fit", "-", "--budget", "20M"], options].concat(), table)
}

/// The line that says what was read, without the file's name.
#[track_caller]
fn reading(ended: Ended) -> String {
    let line = ended.stderr.lines().find(|line| line.starts_with("read "));
    line.unwrap_or_else(|| panic!("{ended:?}")).replace(" from standard input", "")
}

fn synth_reads(options: &[&str], text: impl AsRef<[u8]>) -> String {
    reading(exempla(&[&["synth", "--budget", "1M"], options].concat(), text))
}

#[test]
fn synth_says_what_it_read() {
    for (options, text, said) in [
        (&[][..], "1 -> 2\n2 -> 4", "read 2 typed lines: 1 input"),
        (
            &[],
            r#"{"params": ["n"], "examples": [{"inputs": [1], "output": 2}]}"#,
            "read 1 JSON example: input `n`",
        ),
        (
            &[],
            "a,b,y\nyes,no,no\nno,no,no\nyes,yes,yes\n0,1,no\n",
            "read 4 rows: inputs `a`, `b`; output `y`",
        ),
        (&[], ",x,y\n10,5,15\n20,7,27\n", "read 2 rows: inputs column 1, `x`; output `y`"),
        (&[], "row,col,at\n0,5,5\n1,7,15\n2,1,17\n", "read 3 rows: inputs `row`, `col`; output `at`"),
        (
            &[],
            "id,x,y,note\n1,3,6,ok\n2,5,10,\nTotal,8,16,\n",
            "read 2 rows: input `x`; output `y`; skipped `id` (row numbers), `note` (text), line 4 (`Total`)",
        ),
        (
            &["--input", "c", "--target", "a"],
            "a,b,c\n1,2,3\n",
            "read 1 row: input `c`; output `a`; skipped `b`",
        ),
        (&["--hex", "--header", "1"], "adc,dac\n10,20\n1F,3E\n", "read 2 rows: input `adc`; output `dac`"),
        (&["--hex"], "adc,volts\n10,20\n1F,3E\n", "read 2 rows: input `adc`; output `volts`"),
        (&["--hex"], "FF,AB\n1F,3E\n", "read 2 rows: input column 1; output column 2"),
    ] {
        assert_eq!(synth_reads(options, text), said);
    }
}

#[test]
fn doubtful_examples_are_refused() {
    for (options, text, message) in [
        (&[][..], "n -> y\nINT_MAX -> INT_MIN\n1 -> 2", "line 2: this is no example"),
        (&[], "NaN -> NaN\n1 -> 2", "line 1: `NaN` is not a whole number"),
        (&[], "x,y,note\n1,2,\"a\n3,6,b\n", "line 2: a quote is left open"),
        (&[], "x,z,y\n1,2 mV,3\n4,5 mV,9\n", "line 2: column `z`"),
        (&[], "1111 -> 1110\n0110 -> 1100", "line 2: `0110` may be bits or decimal"),
        (&[], "a,b,y\n1,2,even\n2,5,4\n", "line 2: column `y`: `even`"),
        (&["--binary"], "0110 -> 2", "line 1: `2` is not binary"),
        (&["--hex"], "adc,dac\n10,20\n", "line 1: these may be names or hex; give --header 1"),
        (&["--hex"], "adc -> dac\n10 -> 20\n", "line 1: `dac` may be a name or hex"),
    ] {
        synth(options, text).assert_refused(message);
    }
    assert_eq!(synth_reads(&[], "007 -> 8\n010 -> 11\n023 -> 24"), "read 3 typed lines: 1 input");
}

#[test]
fn bits_are_read_on_request() {
    let folder = Folder::default();
    let program = folder.file("subtract.txt", SUBTRACT);
    assert_eq!(exempla(&["run", &program, "--binary"], "0110 0011 -> 0011").answer(), "3\n");
}

#[test]
fn a_dialogue_reads_all_the_examples_that_a_plain_run_does() {
    let latin1 = b"Doubles\n\n3 -> 6\n5 -> 10 # Gr\xf6\xdfe\n100 -> 200\n";
    assert_eq!(synth_reads(&["-i"], latin1), "read 3 typed lines: 1 input");
    let many: String = (1..20).map(|n| format!("{} -> {}\n", n * n - 90, 2 * (n * n - 90))).collect();
    assert_eq!(synth(&["-i", "--json"], &format!("{many}\n500 -> 1000\n")).json()["examples"], 20);
}

#[test]
fn inputs_are_matched_by_name() {
    let folder = Folder::default();
    let program = folder.file("subtract.txt", SUBTRACT);
    for text in [
        "b, a -> y\n1, 10",
        "b, a\n1, 10 -> 9",
        "b a y\n1, 10 -> 9",
        "B,A\n1,10",
        "b,note,a,y\n1,ok,10,9",
        "a, step -> y\n10, 1",
        r#"{"params": ["b", "a"], "examples": [{"inputs": [1, 10]}]}"#,
        r#"{"params": ["b", "a"], "inputs": [1, 10]}"#,
    ] {
        assert_eq!(exempla(&["run", &program], text).answer(), "9\n", "{text}");
    }
    for text in ["b, c -> y\n1, 10", "b,c\n1,10"] {
        exempla(&["run", &program], text).assert_refused("`b` is input 1 here, but input 2 of the function");
    }
    let picks = folder
        .file("pick.txt", "exempla program 1\nfn f(Grosse_cm: [int], i: int) -> int\nreturn Grosse_cm[i]");
    assert_eq!(exempla(&["run", &picks, "--hex"], "i, Größe (cm) -> y\n00, 1F").answer(), "31\n");

    let sketch = folder.file("sketch.txt", "fn f(a: int, b: int) -> int\nreturn ?? * a - b");
    let found =
        synth(&["--sketch", &sketch, "--emit", "program"], "b, a -> y\n1, 10 -> 29\n7, 2 -> -1").answer();
    assert_eq!(exempla(&["run", &folder.file("found.txt", found), "-e", "5, 1"], "").answer(), "14\n");
}

#[test]
fn fit_reads_times_units_and_error_bars() {
    for (options, table, said) in [
        (
            &[][..],
            "time,C\n2024-05-01 10:00:00,1\n2024-05-01 10:01:00,2\n",
            "input `time` in seconds since the first row; target `C`",
        ),
        (&[], "day,x,y\n31/01/2024,1,2\n01/02/2024,2,4\n", "input `x`; target `y`; skipped `day` (times)"),
        (&[], "Load,Temp,Out\n1,19,2.3 mV\n2,18,4.4 mV\n", "inputs `Load`, `Temp`; target `Out` in mV"),
        (&[], "x y yerr\n# first\n1 3 0.1\n# second\n2 5 0.2\n", "input `x`; target `y`; error bars `yerr`"),
        (&[], "x,y,sigma\n1,3,0.1\n2,5,0.2\n", "input `x`; target `y`; error bars `sigma`"),
        (
            &[],
            "t,t_err,V,sd_V\n1,1,3,1\n2,1,5,1\n",
            "input `t`; target `V`; error bars `sd_V`; skipped `t_err`",
        ),
        (&["--weights", "w"], "x,v,w\n1,3,4\n2,5,1\n", "input `x`; target `v`; weights `w`"),
        (&["--sigma", "none"], "x,y,yerr\n1,3,0\n2,5,0\n", "input `x`; target `y`; skipped `yerr`"),
        (&[], "sigma,theta,y\n2,3,4\n1,5,1\n", "inputs `sigma`, `theta`; target `y`"),
        (&[], "volts,error\n2,3\n1,5\n", "input `volts`; target `error`"),
    ] {
        assert_eq!(reading(fit(options, table)), format!("read 2 rows: {said}"));
    }
    let mixed: String = (1..=9)
        .map(|x| {
            format!(
                "{x},{}\n",
                if x < 5 { format!("{} mV", 250 * x) } else { format!("{} V", f64::from(x) / 4.0) }
            )
        })
        .collect();
    assert_eq!(fit(&["--json"], &format!("x,y\n{mixed}")).json()["formula"], json!("250 * x"));
    let times: String = (0..9).map(|at| format!("2024-05-01T10:0{at}:00Z,{}\n", 120 * at)).collect();
    assert_eq!(fit(&["--json"], &format!("t,y\n{times}")).json()["formula"], json!("2 * t"));
}

#[test]
fn fit_refuses_columns_whose_role_is_doubtful() {
    let sweep = |name: &str, first: u32| {
        let rows = [(33_665, 0), (25_897, 5), (20_149, 10), (15_871, 15)].into_iter().zip(first..);
        let rows: String = rows.map(|((ohms, temp), at)| format!("{at},{ohms},{temp}\n")).collect();
        format!("{name},Ohms,Temp\n{rows}")
    };
    for table in
        [sweep("Sample", 1), sweep("Messung", 1), sweep("timestamp", 1_714_550_400).replace(",5\n", ",5.1\n")]
    {
        fit(&[], &table).assert_refused("in place of `Ohms`; choose with --input");
        assert!(reading(fit(&["--input", "Ohms"], &table)).contains("input `Ohms`; target `Temp`"));
    }
    for (table, message) in [
        ("load,volts,err\n1,3,0.1\n2,5,0.2\n", "give --sigma 3 or --target 3"),
        ("x,y,yerr\n1,3,0.1\n2,5,0\n", "line 3: column `yerr`: `0` gives no error bar above 0"),
        ("x,y\n1,3 ft\n2,5 m\n", "line 3: column `y`: `5 m` is not in `ft`"),
        (
            "day,y\n01/02/2024,3\n02/02/2024,5\n",
            "line 2: column `day`: `01/02/2024` is not a time in ISO order",
        ),
        ("t,y\n23:59:00,3\n00:01:00,5\n", "line 3: column `t`: `00:01:00` may be on the next day"),
    ] {
        fit(&[], table).assert_refused(message);
    }
}
