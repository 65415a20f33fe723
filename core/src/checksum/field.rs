//! Places in a frame.

use super::mask;

/// A place between two bytes, counted from either end so that it suits frames of any length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset {
    /// After this many bytes.
    Start(usize),
    /// Before the last so many bytes.
    End(usize),
}

impl Offset {
    /// The index in a frame of `len` bytes, which must reach that far.
    pub fn index(self, len: usize) -> usize {
        match self {
            Self::Start(count) => count,
            Self::End(count) => len - count,
        }
    }

    /// The place `bytes` later.
    pub fn plus(self, bytes: usize) -> Self {
        match self {
            Self::Start(count) => Self::Start(count + bytes),
            Self::End(count) => Self::End(count - bytes),
        }
    }
}

/// How a number lies in some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// From 1 to 8.
    pub bytes: usize,
    /// Whether the lowest byte comes first.
    pub low_first: bool,
    /// The bits of those bytes below the number.
    pub shift: u32,
    /// The bits of the number.
    pub width: u32,
}

impl Field {
    /// All of the bytes.
    pub fn whole(bytes: usize, low_first: bool) -> Self {
        Self { bytes, low_first, shift: 0, width: 8 * bytes as u32 }
    }

    /// The bits of the bytes that come below the one at `index`.
    pub fn bits_below(self, index: usize) -> u32 {
        8 * if self.low_first { index } else { self.bytes - 1 - index } as u32
    }

    /// The field's bits in the byte at `index`.
    pub fn bits_in(self, index: usize) -> u8 {
        (mask(self.width) << self.shift >> self.bits_below(index)) as u8
    }

    /// The number at the start of `bytes`.
    pub fn read<Byte: Copy + Into<i32>>(self, bytes: &[Byte]) -> u64 {
        let placed = (0..self.bytes).map(|at| u64::from(bytes[at].into() as u8) << self.bits_below(at));
        placed.fold(0, |all, byte| all | byte) >> self.shift & mask(self.width)
    }

    /// Puts `value` at the start of `bytes`, and keeps their other bits.
    pub fn write(self, bytes: &mut [u8], value: u64) {
        for (at, byte) in bytes[..self.bytes].iter_mut().enumerate() {
            *byte ^= (*byte ^ (value << self.shift >> self.bits_below(at)) as u8) & self.bits_in(at);
        }
    }
}
