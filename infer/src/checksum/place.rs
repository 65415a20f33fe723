//! Where a check lies, and what it covers.

use std::ops::Range;

use exempla_core::checksum::{Field, Hole, Offset, Omission};

/// A check's field, and the bytes that it covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Where the field's bytes start.
    pub at: Offset,
    /// How the check lies in them.
    pub field: Field,
    /// The first byte that is covered.
    pub from: usize,
    /// Where the covered bytes end.
    pub to: Offset,
    /// What becomes of the field, if it lies among them.
    pub omission: Option<Omission>,
}

impl Place {
    /// The length of the shortest frame that has room for it.
    pub fn least_len(&self) -> usize {
        match (self.at, self.to) {
            (Offset::Start(at), Offset::Start(to)) => to.max(at + self.field.bytes),
            (Offset::Start(at), Offset::End(after)) => self.from.max(at + self.field.bytes) + after,
            (Offset::End(back), Offset::Start(to)) => to + back,
            (Offset::End(back), Offset::End(after)) => self.from + back.max(after),
        }
    }

    /// The field's bytes in a frame of `len` bytes, which has room for it.
    pub fn field_in(&self, len: usize) -> Range<usize> {
        self.at.index(len)..self.at.index(len) + self.field.bytes
    }

    /// The covered bytes in a frame of `len` bytes, which has room for it.
    pub fn range_in(&self, len: usize) -> Range<usize> {
        self.from..self.to.index(len)
    }

    /// The check that `frame` carries.
    pub(super) fn read<Byte: Copy + Into<i32>>(&self, frame: &[Byte]) -> u64 {
        self.field.read(&frame[self.at.index(frame.len())..])
    }

    /// Appends what the rule reads of `frame`.
    pub(super) fn add_message<Byte: Copy + Into<i32>>(&self, frame: &[Byte], message: &mut Vec<i32>) {
        let (range, field, start) = (self.range_in(frame.len()), self.field_in(frame.len()), message.len());
        message.extend(frame[range.clone()].iter().map(|&byte| byte.into()));
        let Some(omission) = self.omission else { return };
        let inside = start + field.start - range.start..start + field.end.min(range.end) - range.start;
        match omission {
            Omission::Skipped => drop(message.drain(inside)),
            Omission::Zeroed => {
                (0..)
                    .zip(&mut message[inside])
                    .for_each(|(at, byte)| *byte &= !i32::from(self.field.bits_in(at)));
            }
        }
    }

    /// The bits of data in the last covered byte, if the field starts within that.
    pub(super) fn last_bits(&self) -> Option<u32> {
        let bits = self.field.bits_in(0).count_zeros();
        (self.omission == Some(Omission::Zeroed) && self.to == self.at.plus(1) && bits > 0).then_some(bits)
    }

    /// The field as a function of the covered bytes alone sees it.
    pub(super) fn hole(&self) -> Option<Hole> {
        let (omission, mut field) = (self.omission?, self.field);
        if self.last_bits().is_some() {
            let bits = field.bits_in(0);
            field =
                Field { bytes: 1, low_first: false, shift: bits.trailing_zeros(), width: bits.count_ones() };
        }
        let at = match (self.at, self.to) {
            (Offset::Start(at), _) => Offset::Start(at - self.from),
            (Offset::End(back), Offset::End(after)) => Offset::End(back - after),
            (Offset::End(_), Offset::Start(_)) => return None,
        };
        Some(Hole { at, field, omission })
    }

    /// Whether the covered bytes hold any of the other's field, in a frame of `len` bytes.
    pub(super) fn covers(&self, other: &Self, len: usize) -> bool {
        overlap(&self.range_in(len), &other.field_in(len))
    }

    /// Whether the fields share a bit, in a frame of `len` bytes.
    pub(super) fn shares_bits(&self, other: &Self, len: usize) -> bool {
        let (own, others) = (self.field_in(len), other.field_in(len));
        let shared = own.start.max(others.start)..own.end.min(others.end);
        shared
            .into_iter()
            .any(|at| self.field.bits_in(at - own.start) & other.field.bits_in(at - others.start) != 0)
    }

    /// The same for frames that all have `len` bytes, counted from the ends that suit other lengths best.
    pub(super) fn anchored(self, len: usize) -> Self {
        let (field, to) = (self.field_in(len), self.to.index(len));
        let is_trailing = field.start > self.from && 2 * (len - field.end) <= field.start;
        let at = if is_trailing { Offset::End(len - field.start) } else { Offset::Start(field.start) };
        let ends_late = is_trailing && to >= field.start || to != field.start && 2 * (len - to) <= to;
        Self { at, to: if ends_late { Offset::End(len - to) } else { Offset::Start(to) }, ..self }
    }
}

pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}
