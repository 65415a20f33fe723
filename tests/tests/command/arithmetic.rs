//! Unsigned numbers, products that overflow, and divisions by 0.

use exempla_tests::{Folder, exempla};
use serde_json::Value;

use crate::synth;

const SMALL: [u32; 8] = [1000, 356, 59, 100_000, 77, 123_456_789, 4242, 19];
const LARGE: [u32; 10] =
    [4_000_000_123, 356, 3_141_592_653, 100_000, 2_222_222_229, 123_456_789, 4242, 2_718_281_828, 19, 900];

fn lines(inputs: &[u32], function: impl Fn(u32) -> u32) -> String {
    inputs.iter().map(|&x| format!("{x} -> {}\n", function(x))).collect()
}

/// Asserts that the answer to `examples` also gives the outputs of `unseen`.
fn found(arguments: &[&str], examples: &str, unseen: &str) -> Value {
    let found = synth(&[&["--json"], arguments].concat(), examples).json();
    let folder = Folder::default();
    exempla(&["run", &folder.file("answer.txt", found["program"].as_str().unwrap())], unseen).answer();
    found
}

#[test]
fn a_declared_type_makes_the_arithmetic_unsigned() {
    for function in [|x| x / 10, |x| x % 1000, |x| x >> 4, |x| x / 60 % 60] as [fn(u32) -> u32; 4] {
        found(&["--types", "u32,u32"], &lines(&SMALL, function), &lines(&LARGE, function));
    }
    let peaks = "[3, 9, 4] -> 9\n[70, 2] -> 70\n[5, 6, 81] -> 81\n[44, 160, 12, 7] -> 160\n[23] -> 23\n[1, 55, 9, 8] -> 55\n";
    found(&["--types", "u32[],u32"], peaks, "[7, 3000000000, 9] -> 3000000000\n");
    found(&[], &lines(&SMALL, |x| x / 10), "-250 -> -25\n");
}

#[test]
fn large_examples_make_it_unsigned() {
    let unseen = [u32::MAX, 1 << 31, 86_401, 3_999_999_999];
    for function in [|x| x / 10, |x| x % 1009, |x| x.min(50_000), |x| x / 60 % 60] as [fn(u32) -> u32; 4] {
        found(&[], &lines(&LARGE, function), &lines(&unseen, function));
    }
}

#[test]
fn a_product_is_exact_before_it_is_divided() {
    let microvolts = |raw| (u64::from(raw) * 3_300_000 / 4095) as u32;
    let readings = [0, 17, 4095, 2048, 911, 3333, 1500, 2777, 64, 3901];
    found(&[], &lines(&readings, microvolts), &lines(&[1, 651, 1234, 4094], microvolts));

    let products = |pairs: &[(i64, i64)]| -> String {
        pairs.iter().map(|(a, b)| format!("{a}, {b} -> {}\n", (a * b) >> 16)).collect()
    };
    let pairs = [(98_304, 131_073), (-700_001, 65_999), (12_345, 999_331), (5_000_011, -40_961), (777, 1234)];
    found(&[], &products(&pairs), &products(&[(-1, 1), (3_000_001, 2_999_999)]));
}

#[test]
fn a_zero_divisor_gets_a_guard_and_is_no_typo() {
    let examples = "10, 2 -> 5\n9, 3 -> 3\n100, 7 -> 14\n45, 4 -> 11\n81, 9 -> 9\n17, 5 -> 3\n8, 0 -> 9999\n";
    let answer = found(&[], examples, "31, 0 -> 9999\n31, 2 -> 15\n");
    assert!(answer["confidence"] == "unsure" && answer["nearest"].is_null(), "{answer}");

    let rates = "200 -> 300\n0 -> -1\n750 -> 80\n1000 -> 60\n333 -> 180\n7 -> 8571\n91 -> 659\n";
    found(&[], rates, "0 -> -1\n500 -> 120\n");
}
