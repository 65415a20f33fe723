//! Captures in every format. The first byte chooses one, or leaves it to the reader.
//! A check that is found must hold for the frames that are not named as corrupt, and for any frame that it seals.

#![cfg_attr(fuzzing, no_main)]

use exempla_core::emit::{Class, Target};
use exempla_infer::Settings;
use exempla_infer::checksum::{self, Capture, Format, Pins};

exempla_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let Some((choice, text)) = bytes.split_first() else { return };
    let format = Format::ALL.get(usize::from(choice.wrapping_sub(b'0'))).copied();
    let Ok(capture) = Capture::read(&String::from_utf8_lossy(text), format) else { return };
    assert!(
        (0..capture.count()).all(|index| capture.line(index).is_some() && !capture.frame(index).is_empty())
    );
    let settings = Settings { budget: Some(500_000), timeout: None, ..Settings::default() };
    let Ok(report) = checksum::find(&capture, &Pins::default(), &settings, &mut || {}) else { return };
    let Some(checks) = &report.checks else { return };
    for (index, frame) in capture.frames().enumerate() {
        assert_eq!(checks.accepts(frame), !report.corrupt.contains(&index), "{report}");
        let mut changed: Vec<_> = frame.iter().rev().copied().collect();
        assert!(!checks.seal(&mut changed) || checks.accepts(&changed), "{report}");
    }
    let target = [Target::C, Target::Java, Target::Rust, Target::Python][text.len() % 4];
    assert!(checks.source(target, "f", Class::default()).contains("eal("));
}
