//! Each kind of step finds a function that the bank alone does not.

use exempla_core::search::Searches;
use exempla_infer::Value::{Number, YesNo};

use crate::solves::{solve, solve_with, sorted};
use crate::tasks::{BYTES, Draw, SIGNED, array};

const LONG: Draw = Draw::Array(-30, 30, 5, 10);
const FEW: Draw = Draw::Array(0, 3, 4, 11);

fn digits(number: i32) -> Vec<i32> {
    number.to_string().bytes().map(|digit| i32::from(digit - b'0')).collect()
}

#[test]
fn forward_steps_chain() {
    solve(&[
        ("filter, then gaps", &[LONG], |v| {
            let odd: Vec<_> = v[0].iter().filter(|&x| x % 2 != 0).collect();
            array(odd.windows(2).map(|two| two[1] - two[0]))
        }),
        ("digits, sorted", &[Draw::Number(100, 999_999)], |v| array(sorted(digits(v[0][0])))),
        ("helper on each", &[BYTES], |v| Number(v[0].iter().map(|x| x.count_ones() as i32).max().unwrap())),
        ("up to the least", &[LONG], |v| {
            array(v[0].iter().copied().take_while(|x| x != v[0].iter().min().unwrap()))
        }),
    ]);
}

#[test]
fn the_bank_finishes_a_smaller_task() {
    solve(&[
        ("scaled runs", &[FEW], |v| {
            array(v[0].chunk_by(|a, b| a == b).map(|run| 37 * run.len() as i32 + 11))
        }),
        ("weighted digits", &[Draw::Number(100, 999_999)], |v| {
            Number(digits(v[0][0]).iter().zip(0..).map(|(digit, place)| digit * place).sum())
        }),
    ]);
}

#[test]
fn loops_nest() {
    solve(&[
        ("window ranges", &[LONG, Draw::Number(2, 4)], |v| {
            let spread = |window: &[i32]| window.iter().max().unwrap() - window.iter().min().unwrap();
            array(v[0].windows(v[1][0] as usize).map(spread))
        }),
        ("sorted chunks", &[LONG, Draw::Number(2, 4)], |v| {
            array(v[0].chunks(v[1][0] as usize).flat_map(|chunk| sorted(chunk.to_vec())))
        }),
    ]);
}

#[test]
fn backward_steps_split_the_output() {
    solve(&[
        ("fields", &[BYTES], |v| Number(v[0].iter().max().unwrap() << 8 | v[0].iter().fold(0, |a, b| a ^ b))),
        ("either", &[SIGNED, Draw::Number(0, 9)], |v| {
            array(if v[1][0] % 2 == 1 { sorted(v[0].clone()) } else { v[0].iter().rev().copied().collect() })
        }),
    ]);
}

#[test]
fn tables_and_recurrences_read_earlier_entries() {
    solve(&[
        ("three terms", &[Draw::Number(0, 24)], |v| {
            Number((0..v[0][0]).fold([2, 1, 4], |[a, b, c], _| [b, c, 2 * a + c + 1])[0])
        }),
        ("falling chains", &[LONG], |v| {
            let mut lengths = Vec::new();
            for &x in &v[0] {
                let earlier = v[0].iter().zip(&lengths).filter(|entry| *entry.0 > x).map(|entry| *entry.1);
                lengths.push(earlier.max().unwrap_or(0) + 1);
            }
            array(lengths)
        }),
    ]);
}

#[test]
fn cases_are_found_one_by_one() {
    solve(&[("codes", &[Draw::Array(1, 60, 5, 10)], |v| {
        array(v[0].iter().map(|&x| {
            if x % 7 == 0 {
                -7
            } else if x % 4 == 0 {
                77
            } else if x > 49 {
                1000
            } else {
                x
            }
        }))
    })]);
}

#[test]
fn eight_arrays_fit_the_grammar() {
    solve(&[("ends", &[SIGNED; 8], |v| Number(v[7][0] + v[4].len() as i32))]);
}

#[test]
fn a_number_becomes_a_yes_or_no() {
    solve_with(
        Searches::default(),
        48,
        &[("many kinds", &[Draw::Array(0, 5, 3, 8)], |v| {
            YesNo((0..=5).filter(|kind| v[0].contains(kind)).count() > 3)
        })],
    );
}
