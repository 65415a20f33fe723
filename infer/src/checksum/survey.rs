//! Which bytes of some frames vary.

use exempla_core::checksum::{Field, Offset, evidence};
use exempla_core::search::Cost;

use super::tuning;

/// Frames, with each byte as a number of the language.
pub(super) struct Survey<'f> {
    pub(super) frames: Vec<&'f [i32]>,
    pub(super) shortest: usize,
    pub(super) longest: usize,
    /// The bits that vary in each byte that all the frames have, lined up at their starts and at their ends.
    head: Vec<u8>,
    tail: Vec<u8>,
}

/// What a field holds in the frames that the solvers are given.
pub(super) struct Values {
    pub(super) evidence: Cost,
    /// The frames that repeat an earlier one's value, each with that one.
    pub(super) repeats: Vec<(usize, usize)>,
}

impl<'f> Survey<'f> {
    /// There must be a frame.
    pub(super) fn new(frames: Vec<&'f [i32]>) -> Self {
        let lengths = frames.iter().map(|frame| frame.len());
        let (shortest, longest) = (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0));
        let varied = |part: &dyn Fn(&'f [i32]) -> &'f [i32]| {
            let mut varied = vec![0; shortest];
            for frame in &frames {
                let pairs = part(frame).iter().zip(part(frames[0]));
                varied.iter_mut().zip(pairs).for_each(|(bits, (a, b))| *bits |= (a ^ b) as u8);
            }
            varied
        };
        let (head, tail) = (varied(&|frame| frame), varied(&|frame| &frame[frame.len() - shortest..]));
        Self { frames, shortest, longest, head, tail }
    }

    pub(super) fn has_one_length(&self) -> bool {
        self.shortest == self.longest
    }

    /// The bits that vary in each byte of the shortest frame, with the frames lined up at the end that `side` counts from.
    pub(super) fn varied(&self, side: Offset) -> &[u8] {
        if matches!(side, Offset::Start(_)) { &self.head } else { &self.tail }
    }

    /// The place before the byte at `index` of the shortest frame, counted from the same end as `side`.
    pub(super) fn offset(&self, side: Offset, index: usize) -> Offset {
        if matches!(side, Offset::Start(_)) {
            Offset::Start(index)
        } else {
            Offset::End(self.shortest - index)
        }
    }

    /// The ends that a field may be counted from.
    pub(super) fn sides(&self) -> &'static [Offset] {
        &[Offset::Start(0), Offset::End(0)][..if self.has_one_length() { 1 } else { 2 }]
    }

    pub(super) fn solved(&self) -> &[&'f [i32]] {
        &self.frames[..self.frames.len().min(tuning::SOLVED_FRAMES)]
    }

    /// What a field holds, unless it cannot be a check: it has too few values, or follows the frame's length.
    pub(super) fn values(&self, at: Offset, field: Field) -> Option<Values> {
        let frames = self.solved();
        let values: Vec<_> = frames.iter().map(|frame| field.read(&frame[at.index(frame.len())..])).collect();
        let earlier =
            |index: usize| Some((index, values[..index].iter().position(|&value| value == values[index])?));
        let repeats: Vec<_> = (1..values.len()).filter_map(earlier).collect();
        let least = if values.len() > 6 && field.width > 1 { 3 } else { 2 };
        let excess = |index: usize| values[index].wrapping_sub(frames[index].len() as u64);
        let is_length = !self.has_one_length() && (1..values.len()).all(|index| excess(index) == excess(0));
        (values.len() - repeats.len() >= least && !is_length)
            .then(|| Values { evidence: evidence(&values, field.width), repeats })
    }
}
