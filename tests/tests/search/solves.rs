//! Each loop shape and solver finds the function that it is there for.

use exempla_core::search::Searches;
use exempla_infer::Value::{Number, YesNo};

use crate::tasks::{BYTES, Draw, Function, SIGNED, array, assert_right, config, drive, examples};

const FEW: Draw = Draw::Array(0, 2, 3, 10);
const WORD: Draw = Draw::Number(1, 65_535);

pub fn solve_with(searches: Searches, count: usize, tasks: &[(&str, &[Draw], Function)]) {
    for &(name, draws, function) in tasks {
        let examples = examples(draws, function, count, 1);
        let task = examples.task().unwrap();
        let ending =
            drive(task, exempla_core::search::Config { searches, ..config(task) }, 64 << 20, [400_000_000]);
        assert_right(name, ending.answer.as_ref(), draws, function);
    }
}

pub fn solve(tasks: &[(&str, &[Draw], Function)]) {
    solve_with(Searches::default(), 14, tasks);
}

pub fn sorted(mut values: Vec<i32>) -> Vec<i32> {
    values.sort_unstable();
    values
}

fn shift_register(data: &[i32], start: i32, taps: i32) -> i32 {
    data.iter()
        .fold(start, |state, byte| (0..8).fold(state ^ byte, |state, _| (state >> 1) ^ (taps * (state & 1))))
}

#[test]
fn maps() {
    solve(&[
        ("affine", &[SIGNED], |v| array(v[0].iter().map(|x| 13 - 6 * x))),
        ("two branches", &[SIGNED], |v| array(v[0].iter().map(|&x| if x < 0 { x } else { 37 * x + 211 }))),
        ("previous output", &[SIGNED], |v| {
            array(v[0].iter().scan(0, |s, x| Some(*s / 2 + x).inspect(|next| *s = *next)))
        }),
        ("window", &[SIGNED], |v| array(v[0].windows(2).map(|two| two[0].max(two[1])))),
        ("two a turn", &[BYTES], |v| array(v[0].iter().flat_map(|x| [x >> 4, x & 15]))),
        ("inner loop", &[BYTES], |v| array(v[0].iter().map(|x| x.count_ones() as i32))),
        ("solved divisor", &[Draw::Array(1, 90, 2, 8)], |v| array(v[0].iter().map(|x| 1000 * x / v[0][0]))),
    ]);
}

#[test]
fn filters_and_pieces() {
    solve(&[
        ("sorted filter", &[SIGNED], |v| {
            array(sorted(v[0].iter().copied().filter(|x| x % 2 == 0).collect()))
        }),
        ("run starts", &[FEW], |v| array(v[0].chunk_by(|a, b| a == b).map(|run| run[0]))),
        ("expansion", &[FEW], |v| {
            array(v[0].iter().flat_map(|&x| if x == 2 { vec![77, 9] } else { vec![x] }))
        }),
        ("framed", &[BYTES], |v| {
            array([200, v[0].len() as i32].into_iter().chain(v[0][1..].to_vec()).chain([v[0][0]]))
        }),
        ("merged", &[SIGNED, SIGNED], |v| array(sorted(v.concat()))),
    ]);
}

#[test]
fn folds_and_loops() {
    solve(&[
        ("guarded", &[SIGNED], |v| Number(v[0].iter().filter(|&&x| x < 0).map(|x| x * x).sum())),
        ("best by key", &[Draw::Array(-99, 99, 2, 9)], |v| {
            Number(*v[0].iter().min_by_key(|x| x.abs()).unwrap())
        }),
        ("state", &[Draw::Array(0, 9, 2, 6)], |v| Number(v[0].iter().fold(0, |s, x| (s - x).abs()))),
        ("digits", &[WORD], |v| {
            Number(v[0][0].to_string().bytes().map(|digit| i32::from(digit - b'0')).max().unwrap())
        }),
        ("count", &[Draw::Number(1, 40)], |v| Number((1..=v[0][0]).map(|i| i * i * i).sum())),
    ]);
    solve_with(
        Searches::default(),
        48,
        &[("yes or no", &[FEW], |v| YesNo(v[0].windows(2).any(|two| two[0] + two[1] == 4)))],
    );
}

#[test]
fn constants() {
    solve(&[
        ("scale", &[Draw::Number(0, 4095)], |v| Number(v[0][0] * 5000 / 1023)),
        ("modulus", &[BYTES], |v| Number(v[0].iter().sum::<i32>() % 251)),
        ("weights", &[Draw::Array(0, 255, 4, 4)], |v| {
            Number((3 * v[0][0] + 17 * v[0][1] - v[0][3] + 90) & 255)
        }),
        ("moved bits", &[WORD, WORD], |v| Number((v[0][0] & 0x3F) << 9 | v[1][0] >> 7)),
        ("xor of shifts", &[WORD], |v| Number(v[0][0] ^ v[0][0] << 5 ^ v[0][0] >> 3 ^ 0x1234)),
        ("register", &[BYTES], |v| Number(shift_register(&v[0], 0x31, 0xB2) ^ 0x0F)),
        ("trailer", &[BYTES], |v| array(v[0].iter().copied().chain([shift_register(&v[0], 0, 0xE0)]))),
    ]);
}

#[test]
fn limits_edges_and_masks() {
    solve(&[
        ("limited scale", &[Draw::Number(0, 1000)], |v| Number(((v[0][0] - 200) / 6).clamp(0, 100))),
        ("rounded product", &[Draw::Number(-9999, 9999); 2], |v| Number((v[0][0] * v[1][0] + 0x1000) >> 13)),
        ("rises", &[Draw::Array(-9, 9, 6, 24)], |v| {
            Number(v[0].split(|&x| x >= 0).filter(|run| !run.is_empty()).count() as i32)
        }),
        ("first difference", &[Draw::Array(1, 40, 4, 4); 2], |v| {
            Number(v[0].iter().zip(&v[1]).map(|(a, b)| a / b).find(|&ratio| ratio != 0).unwrap_or(0))
        }),
        ("two masks", &[WORD; 3], |v| Number((v[0][0] ^ v[1][0] >> 3) & (v[2][0] + v[1][0]))),
    ]);
}

#[test]
fn wide_registers() {
    fn wide_shift(bytes: &[i32], start: u32, step: fn(u32) -> u32, place: u32) -> i32 {
        bytes.iter().fold(start, |register, &byte| {
            (0..8).fold(register ^ (byte as u32) << place, |register, _| step(register))
        }) as i32
    }
    solve(&[
        ("rightward", &[BYTES], |v| {
            Number(!wide_shift(&v[0], !0, |r| (r >> 1) ^ ((r & 1) * 0xD582_8281), 0))
        }),
        ("leftward", &[BYTES], |v| {
            Number(wide_shift(&v[0], 0, |r| (r << 1) ^ ((r >> 31) * 0x741B_8CD7), 24) ^ 77)
        }),
        ("multiplied", &[BYTES], |v| {
            Number(v[0].iter().fold(0x1234_5677, |h, x| (h ^ x).wrapping_mul(0x5BD1_E995)))
        }),
        ("weighted", &[BYTES], |v| {
            Number(v[0].iter().fold(7001, |h: i32, x| h.wrapping_mul(92_821).wrapping_add(*x)))
        }),
    ]);
}

#[test]
fn the_line_searches_work_alone() {
    let none =
        Searches { bank: false, steps: false, sweep: false, enumeration: false, repair: false, em: false };
    let tasks: &[(&str, &[Draw], Function)] = &[
        ("sum", &[SIGNED], |v| Number(v[0].iter().sum())),
        ("squares", &[SIGNED], |v| array(v[0].iter().map(|x| x * x))),
    ];
    for searches in [
        Searches { enumeration: true, ..none },
        Searches { repair: true, ..none },
        Searches { repair: true, em: true, ..none },
    ] {
        solve_with(searches, 10, tasks);
    }
}

#[test]
fn loops_stop_with_the_shorter_array() {
    let function: Function = |v| array(v[0].iter().zip(&v[1]).map(|(x, y)| x - y));
    let equal = examples(&[Draw::Array(-9, 9, 5, 5); 2], function, 6, 1);
    let task = equal.task().unwrap();
    assert_right(
        "differences",
        drive(task, config(task), 8 << 20, [50_000_000]).answer.as_ref(),
        &[SIGNED; 2],
        function,
    );
}

#[test]
fn moved_bytes_are_taken_whole_from_few_examples() {
    let mut few = exempla_infer::Examples::default();
    for word in [0x1234_5678u32, 0xDEAD_BEEF, 0x0102_0304, 0xFF00_A050, 0x9ABC_DEF1] {
        few.push(&[Number(word as i32)], &Number(word.swap_bytes() as i32)).unwrap();
    }
    let task = few.task().unwrap();
    let answer = drive(task, config(task), 16 << 20, [20_000_000]).answer;
    assert_right("bytes", answer.as_ref(), &[Draw::Number(-1_000_000_000, 1_000_000_000)], |v| {
        Number(v[0][0].swap_bytes())
    });
}
