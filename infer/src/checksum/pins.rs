//! What a user already knows of a check.

use std::ops::Range;
use std::str::FromStr;

use exempla_core::checksum::Offset;

/// Some bytes of a frame.
///
/// As text it is `2..6`, `2..`, `..6` or one byte's index. The end is not included, and a negative index counts from the
/// frame's end, so `-2..` is the last two bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes {
    /// Before the first.
    pub from: Offset,
    /// After the last.
    pub to: Offset,
}

impl Bytes {
    /// Their indices in a frame of `len` bytes, unless it is too short.
    pub(super) fn within(self, len: usize) -> Option<Range<usize>> {
        let index = |offset| match offset {
            Offset::Start(count) | Offset::End(count) => (count <= len).then(|| offset.index(len)),
        };
        Some(index(self.from)?..index(self.to)?).filter(|range| range.start <= range.end)
    }
}

impl FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let offset = |text: &str, unstated| match text.trim().parse::<i32>() {
            Ok(index @ 0..) => Ok(Offset::Start(index as usize)),
            Ok(index) => Ok(Offset::End(index.unsigned_abs() as usize)),
            Err(_) if text.trim().is_empty() => Ok(unstated),
            Err(_) => Err("expected bytes such as 2..6, 2..-2, -2.. or 5"),
        };
        match text.split_once("..") {
            Some((from, to)) => {
                Ok(Self { from: offset(from, Offset::Start(0))?, to: offset(to, Offset::End(0))? })
            }
            None if text.trim().is_empty() => Err("expected bytes, and found nothing"),
            None => offset(text, Offset::Start(0)).map(|from| Self { from, to: from.plus(1) }),
        }
    }
}

/// What is known of the check. With any of it, no second check is looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    /// The bytes that hold it.
    pub field: Option<Bytes>,
    /// Its bits, from 1 to 64.
    pub width: Option<u32>,
    /// The bytes that it covers.
    pub range: Option<Bytes>,
}

impl Pins {
    /// Checks them against frames whose usual length is `len`.
    pub(super) fn check(&self, len: usize, has_one_length: bool) -> Result<(), String> {
        let span = |bytes: Bytes, name| {
            let range = bytes.within(len).filter(|range| !range.is_empty());
            range.ok_or_else(|| {
                format!("the {name} holds no bytes of a frame of {len}, or reaches outside it")
            })
        };
        let mut most_bits = 64;
        if let Some(field) = self.field {
            most_bits = 8 * span(field, "field")?.len();
            if most_bits > 64 {
                return Err(format!("the field has {} bytes, and the limit is 8", most_bits / 8));
            } else if !has_one_length
                && std::mem::discriminant(&field.from) != std::mem::discriminant(&field.to)
            {
                return Err(
                    "the frames differ in length, so count both ends of the field from the same side".into(),
                );
            }
        }
        if let Some(range) = self.range {
            span(range, "range")?;
            if !has_one_length && matches!(range.from, Offset::End(_)) {
                return Err(
                    "the frames differ in length, so count the range's first byte from the start".into()
                );
            }
        }
        let least_bits = if self.field.is_some() { most_bits.saturating_sub(14).max(1) } else { 1 };
        match self.width {
            Some(width) if !(least_bits..=most_bits).contains(&(width as usize)) => {
                Err(format!("the width must be from {least_bits} to {most_bits} bits"))
            }
            _ => Ok(()),
        }
    }
}
