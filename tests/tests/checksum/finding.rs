use exempla_infer::Confidence;
use exempla_infer::checksum::{Capture, Next, Open, Pins};

use crate::{PROTOCOLS, Protocol, bits, crc, find, find_in, frames, sum};

#[test]
fn each_protocol_is_described_and_seals_new_frames() {
    for (protocol, lengths, sentence) in PROTOCOLS {
        let report = find(&frames(1, 30, lengths, protocol));
        assert!(report.to_string().starts_with(&format!("sure: {sentence}")), "{sentence}\n{report}");
        let checks = report.checks.unwrap();
        for whole in frames(2, 100, lengths, protocol) {
            let mut frame = whole.clone();
            for place in checks.all().iter().map(|check| check.place) {
                let (at, stale) = (
                    place.field_in(frame.len()).start,
                    !place.field.read(&whole[place.field_in(whole.len())]),
                );
                place.field.write(&mut frame[at..], stale);
            }
            assert!(checks.accepts(&whole) && !checks.accepts(&frame) && checks.seal(&mut frame));
            assert_eq!(frame, whole, "{sentence}");
        }
        assert!(!checks.accepts(&[]) && !checks.seal(&mut []));
    }
}

#[test]
fn corrupt_frames_are_named() {
    for (count, (protocol, lengths, sentence)) in [30, 1000].into_iter().zip(PROTOCOLS) {
        let mut frames = frames(3, count, lengths, protocol);
        frames[0][3] ^= 0x10;
        frames[11].truncate(1);
        frames[23][2] ^= 0x81;
        let report = find(&frames);
        assert!(report.to_string().starts_with(&format!("sure: {sentence}")), "{report}");
        assert_eq!(report.corrupt, [0, 11, 23]);
    }
}

#[test]
fn lengths_counters_copies_and_noise_are_no_checks() {
    let protocols: [Protocol; 4] = [
        |body| body,
        |body| [&[0x7E], &body[..], &[body.len() as u8 + 2]].concat(),
        |body| [&body[..], &[body[1]]].concat(),
        |body| [&body[..], &[(body[0] as i8 >> 7) as u8, 0x0D]].concat(),
    ];
    for protocol in protocols {
        let mut frames = frames(4, 30, (2, 6), protocol);
        frames.iter_mut().zip(0u8..).for_each(|(frame, count)| drop(frame.splice(0..0, [count, count + 9])));
        let report = find(&frames);
        assert!(report.checks.is_none(), "{report}");
    }
}

#[test]
fn an_exclusive_or_takes_the_most_varied_field() {
    let report = find(&frames(5, 30, (6, 6), |mut body| {
        body.iter_mut().for_each(|byte| *byte &= 0x0F >> (*byte & 1));
        body[0] <<= 4;
        body[2] = 0;
        body[2] = body.iter().fold(0, |all, byte| all ^ byte);
        body
    }));
    assert!(report.to_string().starts_with("sure: byte 2 is the xor of the whole frame"), "{report}");
    assert!(matches!(report.open[0], Open::SeveralFields { is_clear: true, .. }));
}

#[test]
fn a_header_has_its_own_check() {
    let report = find(&frames(11, 30, (6, 14), |body| {
        let (header, payload) = body.split_at(3);
        let checks = [crc(bits(header), 8, 7, 0), crc(bits(payload), 16, 0x1021, 0)].map(u64::to_be_bytes);
        [header, &checks[0][7..], payload, &checks[1][6..]].concat()
    }));
    let sentence = "byte 3 is CRC-8/SMBUS of the bytes before it; the last two bytes, high first, are CRC-16/XMODEM of bytes 4 onward";
    assert_eq!(report.checks.unwrap().to_string(), sentence);
}

#[test]
fn what_never_varied_is_left_open() {
    let report = find(&frames(6, 20, (4, 4), |mut body| {
        (body[1], body[2]) = (7, body[2] & 0x3F);
        [&body[..], &[crc(bits(&body), 8, 0x4D, 0x21) as u8]].concat()
    }));
    assert_eq!(report.open, [Open::OneLength(5), Open::Constant(vec![(1, 0xFF), (2, 0xC0)])]);
    assert_eq!(report.next, Some(Next::OtherLength));
}

#[test]
fn two_frames_show_a_catalogue_crc_but_are_not_enough_to_be_sure_of_a_sum() {
    let report = find(&frames(7, 2, PROTOCOLS[0].1, PROTOCOLS[0].0));
    assert_eq!(report.checks.unwrap().to_string(), PROTOCOLS[0].2);
    let report = find(&frames(7, 3, (4, 4), |body| [&body[..], &[sum(&body)]].concat()));
    assert_eq!((report.confidence, report.next), (Confidence::Unsure, Some(Next::More)));
}

#[test]
fn pins_reach_a_check_in_an_unlikely_place() {
    let mut capture = Capture::default();
    let protocol: Protocol = |mut body| {
        body[40] = body[40] & 0xC1 | (crc(bits(&body[9..30]), 5, 5, 3) as u8) << 1;
        body
    };
    frames(8, 20, (90, 90), protocol).iter().for_each(|frame| capture.push(frame).unwrap());
    let report =
        find_in(&capture, Pins { field: "40".parse().ok(), width: Some(5), range: "9..30".parse().ok() });
    assert!(
        report.to_string().starts_with("sure: bits 1 to 5 of byte 40 are a CRC-5 of bytes 9 to 29"),
        "{report}"
    );
}

#[test]
fn an_odd_rule_falls_to_the_general_search() {
    let protocol: Protocol = |body| [&body[..], &[sum(&body) ^ body.len() as u8]].concat();
    let checks = find(&frames(9, 30, (2, 9), protocol)).checks.unwrap();
    assert_eq!(checks.all()[0].kind(), "check");
    assert!(frames(10, 100, (2, 12), protocol).iter().all(|frame| checks.accepts(frame)));
}
