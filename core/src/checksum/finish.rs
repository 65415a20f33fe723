//! What is done to a total to make it the check.

use core::fmt;

use super::code::{constant, masked};
use super::{mask, price};
use crate::lang::{Builder, Op, Operand};
use crate::search::Cost;

/// The total is added to a constant or taken from it, and then some of its bits are flipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Finish {
    /// Whether the total is taken from the constant.
    pub negated: bool,
    /// The constant.
    pub add: u64,
    /// The bits to flip.
    pub xor: u64,
}

/// The ways to finish that take one constant at most.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    AsItIs,
    Xor,
    Add,
    Subtract,
}

impl Way {
    /// The finish of this kind that turns `total` into `check`, as far as it can.
    pub(super) fn fitting(self, total: u64, check: u64, mask: u64) -> Finish {
        let plain = Finish::default();
        match self {
            Self::AsItIs => plain,
            Self::Xor => Finish { xor: (total ^ check) & mask, ..plain },
            Self::Add => Finish { add: check.wrapping_sub(total) & mask, ..plain },
            Self::Subtract => Finish { negated: true, add: check.wrapping_add(total) & mask, xor: 0 },
        }
    }
}

/// The least constant for which `agrees` holds on every bit of `ones`, found a bit at a time from the lowest. `agrees`
/// takes a constant and the bits of it that are decided.
#[cfg(feature = "checksum")]
pub(super) fn lifted(ones: u64, mut agrees: impl FnMut(u64, u64) -> bool) -> Option<u64> {
    const MOST_MOVES: u32 = 200;
    let mut lift = crate::solve::lift::Lift::default();
    lift.follow(0b11);
    while !lift.is_over(MOST_MOVES) {
        let is_right = agrees(lift.value(0), lift.mask());
        if is_right && lift.mask() == ones {
            return Some(lift.value(0));
        }
        lift.follow(if is_right { 0b11 } else { 0 });
    }
    None
}

impl Finish {
    pub(super) fn apply(self, total: u64, mask: u64) -> u64 {
        (self.add.wrapping_add(if self.negated { total.wrapping_neg() } else { total }) ^ self.xor) & mask
    }

    pub(super) fn cost(self, width: u32) -> Cost {
        let both = if self.add != 0 && self.xor != 0 { 2 } else { 0 };
        Cost::from(self.negated) + price(self.add, width) + price(self.xor, width) - 2 + both
    }

    /// Whether it needs no constant but zeros or ones.
    pub(super) fn is_plain(self, width: u32) -> bool {
        [self.add, self.xor].iter().all(|&value| value == 0 || value == mask(width))
    }

    /// `is_reduced` says that the total and the constant cannot leave the width.
    pub(super) fn write(self, code: &mut Builder, total: Operand, width: u32, is_reduced: bool) -> Operand {
        let sum = match self.negated {
            true if self.add == mask(width) && !is_reduced => code.op(Op::Not, total, 0),
            true => code.op(Op::Sub, constant(self.add), total),
            false => code.op(Op::Add, total, constant(self.add)),
        };
        let kept = if is_reduced { sum } else { masked(code, sum, width) };
        code.op(Op::Xor, kept, constant(self.xor))
    }

    /// Words that follow the total's description.
    pub(super) fn describe(self, f: &mut fmt::Formatter<'_>, width: u32) -> fmt::Result {
        match (self.negated, self.add) {
            (false, 0) => {}
            (false, add) => write!(f, ", plus 0x{add:02X}")?,
            (true, 0) => f.write_str(", negated")?,
            (true, add) if add == mask(width) => f.write_str(", inverted")?,
            (true, add) => write!(f, ", taken from 0x{add:02X}")?,
        }
        match self.xor {
            0 => Ok(()),
            xor if xor == mask(width) => f.write_str(", inverted"),
            xor => write!(f, ", xor 0x{xor:02X}"),
        }
    }
}
