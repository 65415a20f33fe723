//! Strings of bits or of hex digits that are too long for a number, and so are arrays.

use exempla_core::lang::Radix;

use super::Digits;

/// The digits of a word such as `0x698E08EB4` or `0b0110`.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    digits: &'a str,
    pub radix: Radix,
}

/// What the elements of such an array are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The first bit is the highest, and zeros fill the last byte.
    Byte,
    Bit,
}

/// The lengths of the codes in one place of the examples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lengths {
    first: Option<usize>,
    vary: bool,
    have_part_bytes: bool,
    pub exceed_a_number: bool,
}

impl<'a> Code<'a> {
    pub fn of(word: &'a str, digits: Digits) -> Option<Self> {
        let (radix, digits) = match (word.get(..2), digits) {
            (Some("0x" | "0X"), _) => (Radix::Hex, &word[2..]),
            (_, Digits::Hex) => (Radix::Hex, word),
            (Some("0b" | "0B"), _) => (Radix::Binary, &word[2..]),
            (_, Digits::Binary) => (Radix::Binary, word),
            (_, Digits::Usual) => return None,
        };
        let code = Self { digits, radix };
        let is_digit = |digit: char| digit == '_' || digit.is_digit(1 << code.digit_bits());
        (digits.chars().all(is_digit) && code.bits() > 0).then_some(code)
    }

    /// Whether a text may hold a long one that has a prefix.
    pub fn may_be_in(text: &str) -> bool {
        let is_long = |(at, _)| {
            text[at + 1..].bytes().take(9).filter(|&byte| byte.is_ascii_hexdigit() || byte == b'_').count()
                == 9
        };
        ['x', 'X', 'b', 'B'].into_iter().any(|prefix| text.match_indices(prefix).any(is_long))
    }

    fn digit_bits(self) -> usize {
        if self.radix == Radix::Hex { 4 } else { 1 }
    }

    fn values(self) -> impl Iterator<Item = i32> {
        self.digits.chars().filter_map(|digit| digit.to_digit(16)).map(|value| value as i32)
    }

    fn bits(self) -> usize {
        self.values().count() * self.digit_bits()
    }

    pub fn elements(self, unit: Unit) -> Vec<i32> {
        let width = self.digit_bits();
        let bits = self.values().flat_map(|value| (0..width).rev().map(move |bit| value >> bit & 1));
        let byte = |bits: &[i32]| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len());
        match unit {
            Unit::Bit => bits.collect(),
            Unit::Byte => bits.collect::<Vec<_>>().chunks(8).map(byte).collect(),
        }
    }
}

impl Lengths {
    pub fn add(&mut self, code: Code<'_>) {
        let bits = code.bits();
        self.vary |= *self.first.get_or_insert(bits) != bits;
        self.have_part_bytes |= !bits.is_multiple_of(8);
        let zeros = code.values().take_while(|&value| value == 0).count() * code.digit_bits();
        self.exceed_a_number |= bits - zeros > 32;
    }

    /// Bytes, unless that would lose an input's length or add bits to an output.
    pub fn unit(self, is_output: bool) -> Unit {
        if self.have_part_bytes && (self.vary || is_output) { Unit::Bit } else { Unit::Byte }
    }

    pub fn have_part_bytes(self) -> bool {
        self.have_part_bytes
    }
}
