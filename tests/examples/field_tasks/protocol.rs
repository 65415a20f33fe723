//! Fields, checksums and encodings in captured frames.

use crate::{Draw, Task, task};

pub fn tasks() -> Vec<Task> {
    vec![
        task(
            "internet_checksum",
            "words",
            |d| (d.numbers(2..=10, 0..=0xFFFF),),
            |(words,)| {
                let mut sum: i32 = words.iter().sum();
                while sum > 0xFFFF {
                    sum = (sum & 0xFFFF) + (sum >> 16);
                }
                !sum & 0xFFFF
            },
        ),
        task(
            "adler32",
            "data",
            |d| (d.bytes(1..=8),),
            |(data,)| {
                let (mut a, mut b) = (1, 0);
                for byte in data {
                    a = (a + byte) % 65_521;
                    b = (b + a) % 65_521;
                }
                b << 16 | a
            },
        ),
        task(
            "varint_value",
            "bytes",
            |d| (varint(d.magnitude(28)),),
            |(bytes,)| bytes.iter().zip(0..).map(|(byte, at)| (byte & 0x7F) << (7 * at)).sum::<i32>(),
        ),
        task(
            "zigzag",
            "value",
            |d| (d.magnitude(20) * d.pick(&[-1, 1]),),
            |(value,)| value << 1 ^ value >> 31,
        ),
        task(
            "tcp_payload_length",
            "total_length version_ihl data_offset",
            |d| {
                let (ip_words, tcp_words) = (d.pick(&[5, 5, 5, 6, 7]), d.pick(&[5, 5, 8, 8, 10, 11]));
                (4 * (ip_words + tcp_words) + d.magnitude(10), 0x40 | ip_words, tcp_words << 4)
            },
            |(total, version_ihl, data_offset)| total - (version_ihl & 15) * 4 - (data_offset >> 4) * 4,
        ),
        task(
            "engine_rpm",
            "response",
            |d| (vec![0x04, 0x41, 0x0C, d.number(0x0A..=0x70), d.byte(), 0x55, 0x55, 0x55],),
            |(response,)| (response[3] * 256 + response[4]) / 4,
        ),
        task(
            "pitch_bend",
            "message",
            |d| (vec![d.number(0xE0..=0xEF), d.number(0..=127), d.number(0..=127)],),
            |(message,)| (message[2] << 7 | message[1]) - 8192,
        ),
        task(
            "frame_is_whole",
            "frame",
            |d| (frame(d),),
            |(frame,)| frame[0] == 0x7E && frame[1] == frame.len() as i32 - 2,
        ),
        task(
            "double_dle",
            "payload",
            |d| (d.list(2..=8, |d| if d.one_in(4) { 0x10 } else { d.byte() }),),
            |(payload,)| {
                let stuffed = |byte| std::iter::repeat_n(byte, if byte == 0x10 { 2 } else { 1 });
                payload.into_iter().flat_map(stuffed).collect::<Vec<_>>()
            },
        ),
        task(
            "unmask",
            "payload key",
            |d| (d.bytes(2..=11), (0..4).map(|_| d.byte()).collect::<Vec<_>>()),
            |(payload, key)| payload.iter().zip(key.iter().cycle()).map(|(a, b)| a ^ b).collect::<Vec<_>>(),
        ),
        task(
            "same_subnet",
            "a b prefix",
            |d| {
                let (a, prefix) = (0x0A00_0000 | d.number(0..=0xFF_FFFF), d.pick(&[16, 20, 22, 24, 26, 28]));
                let differing = 32 - prefix + d.number(-1..=3);
                (a, a ^ d.number(0..=(1 << differing) - 1), prefix)
            },
            |(a, b, prefix)| a >> (32 - prefix) == b >> (32 - prefix),
        ),
        task(
            "lost_packets",
            "sequence",
            |d| {
                let mut number = if d.one_in(2) { d.number(243..=255) } else { d.byte() };
                let next = |d: &mut Draw| {
                    number = (number + d.pick(&[1, 1, 1, 2, 3, 6])) & 0xFF;
                    number
                };
                (d.list(2..=9, next),)
            },
            |(sequence,)| sequence.windows(2).map(|pair| (pair[1] - pair[0] - 1) & 0xFF).sum::<i32>(),
        ),
        task(
            "hex_digits",
            "nibbles",
            |d| (d.numbers(2..=8, 0..=15),),
            |(nibbles,)| nibbles.iter().map(|&n| if n < 10 { 48 + n } else { 55 + n }).collect::<Vec<_>>(),
        ),
    ]
}

/// Seven bits a byte, lowest first. The top bit says that more follow.
fn varint(mut value: i32) -> Vec<i32> {
    let mut bytes = Vec::new();
    while value > 0x7F {
        bytes.push(value & 0x7F | 0x80);
        value >>= 7;
    }
    bytes.push(value);
    bytes
}

/// A start byte, a length and a payload. Some frames have a damaged start, or lost or gained a byte.
fn frame(draw: &mut Draw) -> Vec<i32> {
    let payload = draw.bytes(1..=6);
    let mut frame = [vec![0x7E, payload.len() as i32], payload].concat();
    match draw.number(0..=5) {
        0 => frame[0] = draw.byte(),
        1 => frame.truncate(frame.len() - 1),
        2 => frame.push(draw.byte()),
        _ => {}
    }
    frame
}
