//! The rules of docs/language.md, each with an exact value.

use exempla_core::lang::{Array, Fault, Interpreter, Program};
use exempla_infer::{MAX_BUILT_LEN, RunError, Runner, Value};

use crate::program;

const MAX: i32 = i32::MAX;
const MIN: i32 = i32::MIN;

/// The result, and whether the run was strained.
fn outcome(program: &Program, inputs: &[&[i32]]) -> (Vec<i32>, bool) {
    let mut space = [0x5A; 64];
    let mut interpreter = Interpreter::new(&mut space);
    let outcome = interpreter.run(program, inputs).unwrap();
    (outcome.value.to_vec(), outcome.strained)
}

fn built(body: &str) -> Vec<i32> {
    outcome(&program("(xs: [int]) -> [int]", body), &[&[3, -1, 2]]).0
}

#[test]
fn operators_wrap_and_are_total() {
    for (expr, a, b, value, strained) in [
        ("a + b", MAX, 1, MIN, false),
        ("a - b", MIN, 1, MAX, false),
        ("a * b", 65536, 65537, 65536, false),
        ("-a", MIN, 0, MIN, false),
        ("abs(a)", MIN, 0, MIN, false),
        ("abs(a)", -7, 0, 7, false),
        ("~a", 5, 0, -6, false),
        ("i8(a)", 0x180, 0, -128, false),
        ("i16(a)", 0x1FFFF, 0, -1, false),
        ("a / b", -7, 2, -3, false),
        ("a % b", -7, 2, -1, false),
        ("floor_div(a, b)", -7, 2, -4, false),
        ("floor_mod(a, b)", -7, 2, 1, false),
        ("a / b", MIN, -1, MIN, false),
        ("a % b", MIN, -1, 0, false),
        ("a / b", 7, 0, 0, true),
        ("floor_mod(a, b)", 7, 0, 0, true),
        ("a << b", 3, 31, MIN, false),
        ("a << b", 3, 33, 6, true),
        ("a >> b", -8, 1, -4, false),
        ("a >>> b", -8, 1, MAX - 3, false),
        ("a >>> b", -8, -1, 1, true),
        ("a & b", 12, 10, 8, false),
        ("a | b", 12, 10, 14, false),
        ("a ^ b", 12, 10, 6, false),
        ("0xFFFFFFFF < b", 0, 0, 1, false),
        ("min(a, b)", MIN, 1, MIN, false),
        ("max(a, b)", MIN, 1, 1, false),
        ("a ? b : 9", -1, 4, 4, false),
        ("a ? b : 9", 0, 4, 9, false),
    ] {
        let program = program("(a: int, b: int) -> int", &format!("r = {expr}; return r"));
        assert_eq!(outcome(&program, &[&[a], &[b]]), (vec![value], strained), "{expr} on {a}, {b}");
    }
}

#[test]
fn outside_an_array_reads_give_zero_and_writes_do_nothing() {
    let body = "resize(out, 2); x = xs[i]; out[i] = 7; out[i] += 1; push(out, x)";
    let program = program("(xs: [int], i: int) -> [int]", body);
    assert_eq!(outcome(&program, &[&[4, 5], &[1]]), (vec![0, 8, 5], false));
    for index in [-1, 2, MAX, MIN] {
        assert_eq!(outcome(&program, &[&[4, 5], &[index]]), (vec![0, 0, 0], true));
    }
}

#[test]
fn arrays_start_empty_and_grow_with_zeros() {
    assert_eq!(built(""), [0; 0]);
    assert_eq!(built("push(out, 4); push(out, 5); resize(out, 1); resize(out, 3)"), [4, 0, 0]);
    assert_eq!(built("push(out, 4); resize(out, -1); push(out, len(out))"), [0]);
    assert_eq!(
        built("push(a, 1); push(b, 2); push(out, 3); x = a[0]; push(out, x); x = b[0]; push(out, x)"),
        [3, 1, 2]
    );
    let copy = "for i in 0..len(xs); x = xs[i]; push(out, x); end";
    assert_eq!(built(&format!("{copy}; sort(out)")), [-1, 2, 3]);
    assert_eq!(built(&format!("{copy}; sort(out) descending")), [3, 2, -1]);
}

#[test]
fn counted_loops_reach_the_ends_of_the_range() {
    for (range, turns) in [
        ("1..4", &[1, 2, 3][..]),
        ("1..=3", &[1, 2, 3]),
        ("1..4 reversed", &[3, 2, 1]),
        ("2..2", &[]),
        ("2..=2", &[2]),
        ("3..=2", &[]),
        ("2147483646..=2147483647", &[MAX - 1, MAX]),
        ("-2147483648..-2147483646 reversed", &[MIN + 1, MIN]),
        ("-2147483648..-2147483648 reversed", &[]),
        ("2147483647..-2147483648", &[]),
    ] {
        assert_eq!(built(&format!("for i in {range}; push(out, i); end")), turns, "{range}");
    }
}

#[test]
fn a_counted_loop_fixes_its_turns_on_entry() {
    assert_eq!(built("n = 3; for i in 0..n; push(out, i); n = 9; i = 50; end; push(out, i)"), [0, 1, 2, 50]);
    assert_eq!(built("push(out, 7); for i in 0..len(out); push(out, i); end"), [7, 0]);
    assert_eq!(built("for i in 0..3; end; push(out, i); for i in 8..8; end; push(out, i)"), [2, 2]);
}

#[test]
fn break_leaves_one_loop_and_return_leaves_all() {
    let nested = |exit| {
        format!(
            "for i in 0..2; for j in 5..9; if j == 7; {exit}; else; push(out, j); end; end; push(out, i); end"
        )
    };
    assert_eq!(built(&nested("break")), [5, 6, 0, 5, 6, 1]);
    assert_eq!(built(&nested("return")), [5, 6]);
}

#[test]
fn a_yes_or_no_result_is_one_or_zero() {
    let program = program("(a: int) -> bool", "return a");
    assert_eq!([-5, 0, 2].map(|a| outcome(&program, &[&[a]]).0[0]), [1, 0, 1]);
}

#[test]
fn the_while_limit_counts_each_entry_afresh() {
    let program = program("() -> int", "for i in 0..3; while 1; turns += 1; end; end; return turns");
    let mut interpreter = Interpreter::new(&mut []);
    interpreter.while_limit = 10;
    assert_eq!(interpreter.run(&program, &[]).unwrap().value, [30]);
}

#[test]
fn fuel_counts_lines_for_each_run() {
    let program = program("() -> int", "x = 1; x += 1; return x");
    let mut interpreter = Interpreter::new(&mut []);
    interpreter.fuel = 3;
    for _ in 0..2 {
        assert_eq!(interpreter.run(&program, &[]).unwrap().value, [2]);
    }
    assert_eq!(interpreter.steps(), 6);
    interpreter.fuel = 2;
    assert_eq!(interpreter.run(&program, &[]), Err(Fault::OutOfFuel));
}

#[test]
fn space_is_shared_evenly() {
    let program = program("(a: int, b: int) -> [int]", "resize(out, a); resize(spare, b)");
    let mut space = [0; 9];
    let mut interpreter = Interpreter::new(&mut space);
    assert_eq!(interpreter.run(&program, &[&[4], &[4]]).unwrap().value, [0; 4]);
    assert_eq!(interpreter.run(&program, &[&[5], &[0]]), Err(Fault::OutOfSpace(Array::Out)));
    assert_eq!(interpreter.run(&program, &[&[0], &[5]]), Err(Fault::OutOfSpace(Array::Scratch(0))));
}

#[test]
fn a_runner_grows_its_space_up_to_the_limit() {
    let program = program("(n: int) -> int", "resize(spare, n); push(spare, 1); return len(spare)");
    let (mut runner, limit) = (Runner::default(), MAX_BUILT_LEN as i32);
    for len in [1, 5000, limit] {
        assert_eq!(runner.run(&program, &[(len - 1).into()]), Ok(Value::Number(len)));
    }
    assert_eq!(runner.run(&program, &[limit.into()]), Err(RunError::OutOfSpace));
    runner.fuel = 100;
    assert_eq!(runner.run(&program, &[500.into()]), Err(RunError::OutOfFuel(100)));
}
