//! Finds the checks in raw frames: their fields, the bytes that they cover, and their rules.
//!
//! ```
//! use exempla_infer::Settings;
//! use exempla_infer::checksum::{self, Capture, Pins};
//!
//! let capture = Capture::read("01 03 00 00 00 0A C5 CD\n01 06 00 01 00 03 98 0B\n11 03 00 6B 00 03 76 87", None)?;
//! let report = checksum::find(&capture, &Pins::default(), &Settings::default(), &mut || {})?;
//! let checks = report.checks.unwrap();
//! assert_eq!(checks.to_string(), "the last two bytes, low first, are CRC-16/MODBUS of the bytes before them");
//!
//! let mut frame = [0x01, 0x04, 0x02, 0xFF, 0xFF, 0, 0];
//! checks.seal(&mut frame);
//! assert_eq!(frame[5..], [0xB8, 0x80]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod check;
mod finder;
mod fit;
mod general;
mod open;
mod pins;
mod place;
mod places;
mod read;
mod source;
mod survey;
mod tuning;

use std::fmt;
use std::time::Duration;

pub use capture::{BadFrame, Capture, MAX_FRAME_LEN, MAX_FRAMES};
pub use check::{Check, Checks, Method};
pub use exempla_core::checksum::{Field, Offset, Omission, Rule};
use exempla_core::resume::Work;
pub use open::{Next, Open};
pub use pins::{Bytes, Pins};
pub use place::Place;
pub use read::{BadCapture, Format};

use self::check::Spelling;
use self::finder::{Effort, Finder};
use crate::{Confidence, Settings, StartError, Stop};

/// The most corrupt frames that are named for a person.
const MOST_NAMED: usize = 10;

/// What was found in a capture. It displays as lines for a person.
#[derive(Clone, Debug)]
pub struct Report {
    /// The checks, if there are any.
    pub checks: Option<Checks>,
    /// Whether they are likely to hold for further frames like these.
    pub confidence: Confidence,
    /// The indices of the frames that fail them.
    pub corrupt: Vec<usize>,
    /// Their lines, if the capture was read from text.
    pub corrupt_lines: Vec<usize>,
    /// What the capture does not show.
    pub open: Vec<Open>,
    /// The frame that would show the most.
    pub next: Option<Next>,
    /// Why the search stopped.
    pub stop: Stop,
    /// The work done.
    pub work: Work,
    /// The time taken.
    pub elapsed: Duration,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(checks) = &self.checks else { return writeln!(f, "no check was found") };
        writeln!(f, "{}: {checks}", self.confidence)?;
        if let count @ 1.. = self.corrupt.len() {
            let (noun, numbers) = match self.corrupt_lines.is_empty() {
                true => ("frame", self.corrupt.iter().map(|index| index + 1).collect()),
                false => ("line", self.corrupt_lines.clone()),
            };
            let named: Vec<_> = numbers.iter().take(MOST_NAMED).map(usize::to_string).collect();
            let more =
                if count > MOST_NAMED { format!(" and {} more", count - MOST_NAMED) } else { String::new() };
            writeln!(f, "corrupt: {noun}{} {}{more}", if count == 1 { "" } else { "s" }, named.join(", "))?;
        }
        self.open.iter().try_for_each(|open| writeln!(f, "open: {open}"))?;
        self.next.iter().try_for_each(|next| writeln!(f, "next: capture {next}"))
    }
}

/// Why a capture cannot be searched.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum FindError {
    #[error("it takes at least two different frames to find a check")]
    FewFrames,
    #[error("{0}")]
    BadPins(String),
    #[error(transparent)]
    Search(#[from] StartError),
}

/// Finds the checks of `capture`. The solvers run on one thread, and only a rule that they miss takes more.
/// `progress` is called often.
pub fn find(
    capture: &Capture,
    pins: &Pins,
    settings: &Settings,
    progress: &mut dyn FnMut(),
) -> Result<Report, FindError> {
    let mut effort = Effort::new(settings, progress);
    let mut report = Report {
        checks: None,
        confidence: Confidence::Unsure,
        corrupt: Vec::new(),
        corrupt_lines: Vec::new(),
        open: Vec::new(),
        next: None,
        stop: Stop::Finished,
        work: 0,
        elapsed: Duration::ZERO,
    };
    // The solvers see a check that is written in digits as its bytes.
    for spelling in Spelling::all(capture) {
        let decoded = spelling.map(|spelling| spelling.decoded(capture));
        let pins = spelling.map_or(*pins, |spelling| spelling.pinned(pins));
        let mut finder = Finder::new(decoded.as_ref().unwrap_or(capture), pins, &mut effort)?;
        let found = finder.run()?;
        if !found.is_empty() {
            (report.confidence, report.open, report.next) = open::assess(&found, &finder.survey(), spelling);
            let checks = Checks::new(found.into_iter().map(|found| found.best.check).collect(), spelling);
            report.corrupt = checks.failures(capture);
            report.corrupt_lines = report.corrupt.iter().filter_map(|&index| capture.line(index)).collect();
            report.checks = Some(checks);
            break;
        }
    }
    (report.stop, report.work, report.elapsed) = effort.summary();
    Ok(report)
}
