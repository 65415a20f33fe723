//! Finding the checks of raw frames: reading captures, the search, the code, and the command.

mod code;
mod command;
mod finding;
mod reading;

use exempla_infer::Settings;
use exempla_infer::checksum::{self, Capture, Pins, Report};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Makes a whole frame of some random bytes.
type Protocol = fn(Vec<u8>) -> Vec<u8>;

/// Frames whose bodies have from `shortest` to `longest` bytes.
fn frames(seed: u64, count: usize, (shortest, longest): (u32, u32), protocol: Protocol) -> Vec<Vec<u8>> {
    let mut random = SplitMix64::seed_from_u64(seed);
    let mut body = || {
        let len = shortest + random.next_u32() % (longest - shortest + 1);
        (0..len).map(|_| random.next_u32() as u8).collect()
    };
    (0..count).map(|_| protocol(body())).collect()
}

fn find_in(capture: &Capture, pins: Pins) -> Report {
    let settings = Settings { timeout: None, budget: Some(200_000_000), ..Settings::default() };
    checksum::find(capture, &pins, &settings, &mut || {}).unwrap()
}

fn find(frames: &[Vec<u8>]) -> Report {
    let mut capture = Capture::default();
    frames.iter().for_each(|frame| capture.push(frame).unwrap());
    find_in(&capture, Pins::default())
}

fn bits(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.iter().flat_map(|&byte| (0..8).rev().map(move |bit| u64::from(byte >> bit & 1)))
}

/// A CRC that is not reflected.
fn crc(bits: impl Iterator<Item = u64>, width: u32, poly: u64, init: u64) -> u64 {
    bits.fold(init, |register, bit| register << 1 ^ (poly * (register >> (width - 1) & 1 ^ bit)))
        & u64::MAX >> (64 - width)
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

/// Protocols with their bodies' lengths and the sentence that describes each.
const PROTOCOLS: [(Protocol, (u32, u32), &str); 11] = [
    (
        |body| {
            [&[0xAA, 0x55], &body[..], &(crc(bits(&body), 16, 0x1021, 0xFFFF) as u16).to_le_bytes()].concat()
        },
        (3, 9),
        "the last two bytes, low first, are CRC-16/IBM-3740 of bytes 2 onward",
    ),
    (
        |body| [&[0x7E, sum(&body) ^ 0x5A], &body[..], &[0x0D]].concat(),
        (3, 9),
        "byte 1 is the sum of bytes 2 onward without the last byte, xor 0x5A",
    ),
    (
        |mut body| {
            body[4] = body[4] & 0xF0 | crc(bits(&body).take(36), 4, 3, 0) as u8;
            body
        },
        (5, 5),
        "the low nibble of the last byte is a CRC-4 of the bits before it",
    ),
    (
        |body| [&body[..], &((crc(bits(&body), 11, 0x385, 0x1A) as u16) << 5).to_be_bytes()].concat(),
        (4, 6),
        "the high 11 bits of the last two bytes, high first, are CRC-11/FLEXRAY of the bytes before them",
    ),
    (
        |body| [&body[..], &crc(bits(&body), 40, 0x12_3456_789B, 7).to_be_bytes()[3..]].concat(),
        (4, 9),
        "the last five bytes, high first, are a CRC-40 of the bytes before them (polynomial 0x123456789B",
    ),
    (
        |body| {
            let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
            [&body.iter().fold(0xCBF2_9CE4_8422_2325, step).to_le_bytes(), &body[..]].concat()
        },
        (4, 9),
        "bytes 0 to 7, low first, are a hash of bytes 8 onward (start at 0xCBF29CE484222325",
    ),
    (
        |body| [&body[..2], &(crc(bits(&body), 16, 0x8005, 0) as u16).to_be_bytes(), &body[2..]].concat(),
        (5, 9),
        "bytes 2 and 3, high first, are CRC-16/UMTS of the whole frame (with the check left out)",
    ),
    (
        |mut body| {
            body[1] = 0;
            body[1] = crc(bits(&body), 8, 7, 0) as u8;
            body
        },
        (5, 9),
        "byte 1 is CRC-8/SMBUS of the whole frame (with the check as zeros)",
    ),
    (
        |mut body| {
            body.push(crc(bits(&body), 8, 0x1D, 0) as u8);
            body.push(sum(&body));
            body
        },
        (5, 5),
        "the byte before the last byte is CRC-8/GSM-A of the bytes before it; the last byte is the sum of the bytes before it",
    ),
    (
        |body| {
            [
                &body[..],
                &[body.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte.reverse_bits())).reverse_bits()
                    ^ 1],
            ]
            .concat()
        },
        (3, 9),
        "the last byte is the sum of the bytes before it, each with its bits mirrored",
    ),
    (
        |body| {
            let all = body.iter().fold(0, |all, byte| all ^ byte);
            [&body[..], &[all.rotate_left(3) ^ all >> 1 ^ 0x2D]].concat()
        },
        (3, 9),
        "the last byte is a linear function of the xor of the bytes before it",
    ),
];
