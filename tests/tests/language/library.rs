//! Each standard function agrees with a reference in Rust.

use exempla_core::lang::{Interpreter, Library, Program};
use exempla_tests::Random;

/// It takes and gives values as the interpreter does.
type Reference = fn(&[Vec<i32>]) -> Vec<i32>;

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn digits(n: i32) -> Vec<i32> {
    n.unsigned_abs().to_string().bytes().map(|digit| i32::from(digit - b'0')).collect()
}

const REFERENCES: &[(&str, Reference)] = &[
    ("gcd", |x| vec![gcd(x[0][0].into(), x[1][0].into()) as i32]),
    ("count_ones", |x| vec![x[0][0].count_ones() as i32]),
    ("digit_sum", |x| vec![digits(x[0][0]).iter().sum()]),
    ("lcm", |x| {
        let (a, b) = (i64::from(x[0][0]), i64::from(x[1][0]));
        vec![((a * b).checked_div(gcd(a, b)).unwrap_or(0) as i32).wrapping_abs()]
    }),
    ("isqrt", |x| vec![x[0][0].max(0).isqrt()]),
    ("power", |x| vec![x[0][0].wrapping_pow(x[1][0].max(0) as u32)]),
    ("is_prime", |x| {
        vec![(x[0][0] > 1 && (2..=x[0][0].isqrt()).all(|divisor| x[0][0] % divisor != 0)).into()]
    }),
    ("bit_length", |x| vec![32 - x[0][0].leading_zeros() as i32]),
    ("count_of", |x| vec![x[0].iter().filter(|&&value| value == x[1][0]).count() as i32]),
    ("index_of", |x| vec![x[0].iter().position(|&value| value == x[1][0]).map_or(-1, |at| at as i32)]),
    ("reversed", |x| x[0].iter().rev().copied().collect()),
    ("distinct", |x| {
        (0..x[0].len()).filter(|&at| !x[0][..at].contains(&x[0][at])).map(|at| x[0][at]).collect()
    }),
    ("digits", |x| digits(x[0][0])),
];

#[test]
fn each_reference_is_met() {
    let (mut random, mut space) = (Random::new(1), vec![0; 4096]);
    for (name, reference) in REFERENCES {
        let function = Library::STANDARD.find(name).expect(name);
        for _ in 0..500 {
            let inputs = random.inputs(function.signature());
            let slices: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
            let mut interpreter = Interpreter::new(&mut space);
            assert_eq!(
                interpreter.call(function, &slices).unwrap().value,
                reference(&inputs),
                "{name}{inputs:?}"
            );
        }
    }
}

#[test]
fn each_function_is_a_program_by_itself() {
    for function in Library::STANDARD.functions() {
        assert_eq!(Program::of(function).unwrap().array_count(), function.array_count(), "{function:?}");
    }
}
