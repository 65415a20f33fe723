use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::*;
use crate::lang::Interpreter;
use crate::resume::Meter;

type Reference = Box<dyn Fn(&[u8]) -> u64>;

fn messages(
    random: &mut SplitMix64,
    count: usize,
    lengths: u32,
    alphabet: core::ops::Range<u32>,
) -> Vec<Vec<i32>> {
    let mut message = || {
        let len = 6 + random.next_u32() % lengths;
        (0..len).map(|_| (alphabet.start + random.next_u32() % alphabet.len() as u32) as i32).collect()
    };
    (0..count).map(|_| message()).collect()
}

/// Solves on some messages. The cheapest rule and its program must then agree with `reference` on others.
#[track_caller]
fn assert_solves(
    family: Family,
    width: u32,
    lengths: u32,
    alphabet: core::ops::Range<u32>,
    reference: &Reference,
) -> Rule {
    let check = |message: &[i32]| {
        reference(&message.iter().map(|&byte| byte as u8).collect::<Vec<_>>()) & mask(width)
    };
    let all = messages(&mut SplitMix64::seed_from_u64(width.into()), 130, lengths, alphabet);
    let samples: Vec<_> = all[..80].iter().map(|message| Sample { message, check: check(message) }).collect();
    let (mut words, mut rules) = (vec![u64::MAX; Solver::words_for(64)], Vec::new());
    let samples = Samples { all: &samples, width, element_bits: 8, last_bits: None };
    Solver::new(samples, &mut words, &mut Meter::default()).solve(family, &mut |rule| rules.push(rule));
    let rule = rules.into_iter().min_by_key(Rule::cost).expect("a rule fits");
    let (program, mut space) = (rule.program(None).unwrap(), [0; 512]);
    for message in &all[80..] {
        let mut interpreter = Interpreter::new(&mut space);
        let words = interpreter.run(&program, &[message]).unwrap().value;
        let run = words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word as u32));
        assert_eq!([rule.value(message), run], [check(message); 2], "{rule:?}");
    }
    rule
}

fn bits(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.iter().flat_map(|&byte| (0..8).rev().map(move |bit| u64::from(byte >> bit & 1)))
}

fn sum(bytes: &[u8], term: impl Fn(usize, u64) -> u64) -> u64 {
    bytes.iter().enumerate().map(|(at, &byte)| term(at, byte.into())).sum()
}

fn fold(start: u64, step: fn(u64, u64) -> u64) -> Reference {
    Box::new(move |bytes| bytes.iter().fold(start, |hash, &byte| step(hash, byte.into())))
}

#[test]
fn the_catalogue_is_solved_and_named() {
    let digits = b"123456789".map(i32::from);
    let named = |name| catalogue::ALL.iter().find(|entry| entry.1 == name).unwrap().0.value(&digits);
    assert_eq!(named("CRC_12_UMTS"), u64::from(crc_catalog::CRC_12_UMTS.check));
    assert_eq!(named("CRC_5_USB"), u64::from(crc_catalog::CRC_5_USB.check));
    assert_eq!(named("CRC_64_XZ"), crc_catalog::CRC_64_XZ.check);
    for &(crc, _) in catalogue::ALL {
        let reference: Reference =
            Box::new(move |bytes| crc.value(&bytes.iter().map(|&byte| byte.into()).collect::<Vec<_>>()));
        assert_eq!(assert_solves(Family::Crc, crc.width, 9, 0..256, &reference), Rule::Crc(crc));
    }
}

#[test]
fn any_crc_is_solved() {
    let mut random = SplitMix64::seed_from_u64(1);
    for (width, lengths) in (3..=64).zip([1, 4, 50].into_iter().cycle()) {
        let [poly, init, xor_out] = [1, 0, 0].map(|set| random.next_u64() & mask(width) | set);
        let reference: Reference = Box::new(move |bytes| {
            bits(bytes)
                .fold(init, |register, bit| register << 1 ^ (poly * (register >> (width - 1) & 1 ^ bit)))
                ^ xor_out
        });
        assert_solves(Family::Crc, width, lengths, 0..256, &reference);
    }
}

#[test]
fn a_crc_is_solved_when_no_two_lengths_agree() {
    let crc = Crc {
        poly: 0x2F15,
        init: 0x1234,
        xor_out: 0x0F0F,
        ..catalogue::ALL.iter().find(|entry| entry.0.width == 16).unwrap().0
    };
    let bytes = &messages(&mut SplitMix64::seed_from_u64(2), 8, 1, 0..256).concat();
    let all = [3, 10, 4, 21, 17, 30]
        .map(|len| &bytes[len..][..len / 2 + 1])
        .map(|message| Sample { message, check: crc.value(message) });
    let (samples, mut found) =
        (Samples { all: &all, width: 16, element_bits: 8, last_bits: None }, Vec::new());
    Solver::new(samples, &mut [0; 64], &mut Meter::default())
        .solve(Family::Crc, &mut |rule| found.push(rule.value(bytes)));
    assert_eq!(found, [crc.value(bytes)]);
}

#[test]
fn each_family_is_solved() {
    let carried = |total: u64| (total - 1) % 0xFFFF + 1;
    let digest: Reference = Box::new(|bytes| {
        bits(bytes)
            .fold((0x33, 0x5412), |(total, key), bit| (total ^ (key * bit), key >> 1 ^ (0x8810 * (key & 1))))
            .0
    });
    let cases: [(Family, u32, Reference); 24] = [
        (Family::Xor, 4, fold(5, |total, byte| total ^ byte ^ byte >> 4)),
        (
            Family::Xor,
            16,
            Box::new(|d| {
                d.iter().zip(0..).fold(0, |total, (&byte, at)| total ^ u64::from(byte) << (at % 2 * 8))
            }),
        ),
        (Family::Sum, 8, Box::new(|d| (sum(d, |_, byte| byte) + 0x31) ^ 0x5A)),
        (Family::Sum, 8, Box::new(|d| sum(d, |_, byte| byte) % 94 + 33)),
        (Family::Sum, 7, Box::new(|d| sum(d, |_, byte| byte).wrapping_neg())),
        (Family::Sum, 8, Box::new(|d| !sum(d, |_, byte| byte.count_ones().into()))),
        (Family::Sum, 8, Box::new(|d| mirror(sum(d, |_, byte| mirror(byte, 8)).wrapping_neg(), 8))),
        (Family::Sum, 16, Box::new(move |d| !carried(sum(d, |at, byte| byte << (8 - at % 2 * 8))))),
        (Family::Sum, 32, Box::new(|d| sum(d, |at, byte| byte << (at % 4 * 8)))),
        (
            Family::Fletcher,
            16,
            Box::new(|d| {
                (sum(d, |at, byte| byte * (d.len() - at) as u64) % 255) << 8 | (sum(d, |_, byte| byte) % 255)
            }),
        ),
        (Family::Fletcher, 32, Box::new(|d| adler2::adler32_slice(d).into())),
        (Family::Weighted, 8, Box::new(|d| sum(d, |at, byte| byte * [7, 3, 1][at % 3]) % 251)),
        (Family::Weighted, 8, Box::new(|d| sum(d, |at, byte| byte * (at as u64 + 1)))),
        (Family::Weighted, 8, Box::new(|d| sum(d, |_, byte| byte + 1))),
        (Family::Weighted, 8, Box::new(|d| sum(d, |_, byte| byte ^ 0x69))),
        (Family::Multiply, 32, fold(0x811C_9DC5, |hash, byte| (hash ^ byte).wrapping_mul(0x0100_0193))),
        (
            Family::Multiply,
            64,
            fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ byte).wrapping_mul(0x100_0000_01B3)),
        ),
        (
            Family::Multiply,
            64,
            fold(5381, |hash, byte| hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(byte)),
        ),
        (
            Family::MultiplyFinished,
            16,
            Box::new(|d| fold(7, |hash, byte| (hash * 31 + byte) & 0xFFFF)(d) ^ 0xBEEF),
        ),
        (
            Family::Rotate,
            16,
            fold(0, |hash, byte| (u64::from((hash as u16).rotate_right(1)) + byte) & 0xFFFF),
        ),
        (
            Family::RotateFinished,
            8,
            Box::new(|d| !fold(9, |hash, byte| ((hash + byte) as u8).rotate_left(1).into())(d)),
        ),
        (Family::Digest, 16, digest),
        (Family::Remainder, 8, fold(0, |rest, byte| (rest * 256 + byte) % 251)),
        (
            Family::Linear,
            8,
            fold(0, |total, byte| total ^ byte ^ ((total ^ byte ^ (total ^ byte) << 1) & 15) << 4),
        ),
    ];
    for ((family, width, reference), lengths) in cases.iter().flat_map(|case| [(case, 1), (case, 7)]) {
        assert_solves(*family, *width, lengths, 0..256, reference);
    }
}

#[test]
fn check_digits_are_solved() {
    let ean: Reference =
        Box::new(|d| (10 - sum(d, |at, digit| (digit - 48) * [1, 3][at % 2]) % 10) % 10 + 48);
    assert_solves(Family::Weighted, 8, 3, 48..58, &ean);
    let luhn: Reference = Box::new(|d| {
        9 * sum(d, |at, digit| if (d.len() - at) % 2 == 1 { 2 * digit / 10 + 2 * digit % 10 } else { digit })
            % 10
    });
    assert_solves(Family::Sum, 8, 4, 0..10, &luhn);
    let iban: Reference = Box::new(|d| 98 - fold(0, |rest, digit| (rest * 10 + digit) % 97)(d) * 100 % 97);
    assert_solves(Family::Remainder, 8, 12, 0..10, &iban);
    let weighted: Reference = Box::new(|d| sum(d, |at, digit| digit * [2, 7, 6, 5, 4, 3][at]) % 11);
    assert_solves(Family::Positional, 8, 1, 0..10, &weighted);
}

#[test]
fn counters_and_constants_are_little_evidence() {
    let mut random = SplitMix64::seed_from_u64(3);
    let noise: Vec<_> = (0..30).map(|_| random.next_u64() & 0xFF).collect();
    assert!(evidence(&noise, 8) > 220);
    assert_eq!(
        evidence(&noise.iter().map(|byte| 0x1200 | byte).collect::<Vec<_>>(), 16),
        evidence(&noise, 8) + 8
    );
    assert!(evidence(&(0..30).map(|at| (250 + 3 * at) % 256).collect::<Vec<_>>(), 8) < 30);
    assert_eq!(evidence(&[7; 30], 8), 8);
}
