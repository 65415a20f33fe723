//! Frames that a host collects.

use super::Format;

/// The most frames of a capture.
pub const MAX_FRAMES: usize = 4_000_000;
/// The most bytes of a frame.
pub const MAX_FRAME_LEN: usize = 1 << 20;
const MAX_BYTES: usize = 1 << 28;

/// Why a frame cannot join a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadFrame {
    #[error("a frame is empty")]
    Empty,
    #[error("a frame is longer than the limit of {MAX_FRAME_LEN} bytes")]
    TooLong,
    #[error("a capture has at most {MAX_FRAMES} frames, and {} MiB in all", MAX_BYTES >> 20)]
    TooMany,
}

/// Frames in the order that they came.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    /// Each frame's line, if they were read from text.
    lines: Vec<usize>,
    pub(super) format: Option<Format>,
    pub(super) remarks: Vec<String>,
}

impl Capture {
    /// Adds a frame. A refused one changes nothing.
    pub fn push(&mut self, frame: &[u8]) -> Result<(), BadFrame> {
        if frame.is_empty() {
            return Err(BadFrame::Empty);
        } else if frame.len() > MAX_FRAME_LEN {
            return Err(BadFrame::TooLong);
        } else if self.count() == MAX_FRAMES || self.bytes.len() + frame.len() > MAX_BYTES {
            return Err(BadFrame::TooMany);
        }
        self.bytes.extend_from_slice(frame);
        self.ends.push(self.bytes.len() as u32);
        Ok(())
    }

    pub(super) fn push_from(&mut self, line: usize, frame: &[u8]) -> Result<(), BadFrame> {
        self.push(frame).map(|()| self.lines.push(line))
    }

    /// The number of frames.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The frame at `index`, which must be below [`Self::count`].
    pub fn frame(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    /// Every frame, in order.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.count()).map(|index| self.frame(index))
    }

    /// The line, from 1, where the frame at `index` starts, if it was read from text.
    pub fn line(&self, index: usize) -> Option<usize> {
        self.lines.get(index).copied()
    }

    /// How the text was written, if it was read from text.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What the user should know of how the text was read, such as lines that were passed over.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }
}
