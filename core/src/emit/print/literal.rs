//! Constants, in the user's notation.

use core::fmt::{self, Formatter};

use super::Printer;
use super::expression::{Level, Role, Want, group};
use super::language::Syntax;
use crate::emit::Scalar;
use crate::emit::plan::Type;
use crate::lang::{Characters, Radix};

impl Printer<'_> {
    pub(super) fn literal(&self, f: &mut Formatter<'_>, value: i32, want: Want) -> fmt::Result {
        let Want { ty, level, role } = want;
        let radix = match (role, self.notation.radix) {
            _ if ty == Type::Size || role == Role::Count => Radix::Decimal,
            (Role::Mask, Radix::Decimal) if !(-1..=3).contains(&value) => Radix::Hex,
            (Role::Mask, radix) if !(-1..=1).contains(&value) => radix,
            (_, radix) if value.unsigned_abs() > 9 => radix,
            _ => Radix::Decimal,
        };
        let is_pattern = match role {
            _ if ty == Type::Unsigned => true,
            Role::Mask => self.notation.unsigned || value < -256,
            Role::Value => self.notation.unsigned,
            Role::Count | Role::Signed => false,
        };
        let pattern_radix = match self.notation.radix {
            Radix::Decimal if role == Role::Mask || !self.notation.unsigned => Radix::Hex,
            radix => radix,
        };
        let affixes = self.language.pattern(ty, pattern_radix).filter(|_| is_pattern);
        match value {
            _ if ty == Type::Bool => f.write_str(self.syntax.truths[usize::from(value != 0)]),
            _ if matches!(role, Role::Value | Role::Signed)
                && ty != Type::Size
                && self.characters.has(value) =>
            {
                self.language.character(f, value as u8, ty)
            }
            i32::MAX if ty == Type::Int && role != Role::Mask => f.write_str(self.syntax.extremes[1]),
            0.. => self.number(f, value as u32, radix),
            -256..=-2 if role == Role::Mask && !self.notation.unsigned && ty == Type::Int => {
                group(f, Level::Unary < level, |f| {
                    f.write_str(self.syntax.complement)?;
                    self.number(f, !value as u32, radix)
                })
            }
            i32::MIN if ty != Type::Unsigned && role != Role::Mask => f.write_str(self.syntax.extremes[0]),
            _ => match affixes {
                Some([before, after]) => group(f, ty != Type::Unsigned && self.syntax.cast < level, |f| {
                    f.write_str(before)?;
                    self.number(f, value as u32, pattern_radix)?;
                    f.write_str(after)
                }),
                None => group(f, Level::Unary < level, |f| {
                    f.write_str("-")?;
                    // Hex from 0x8000 up would be unsigned where C's `int` has 16 bits.
                    self.number(f, value.unsigned_abs(), if value < -0x7FFF { Radix::Decimal } else { radix })
                }),
            },
        }
    }

    /// A constant of a declared type.
    pub(super) fn host_number(&self, f: &mut Formatter<'_>, scalar: Scalar, value: i32) -> fmt::Result {
        if scalar.mask().is_none() {
            return self.literal(f, value, Want::value(Type::holding(scalar)));
        }
        let number = scalar.convert(value);
        if scalar == Scalar::Char && Characters::has_literal(number as i32) {
            return self.language.byte(f, number as u8);
        }
        f.write_str(if number < 0 { "-" } else { "" })?;
        let magnitude = number.unsigned_abs() as u32;
        self.number(f, magnitude, if magnitude > 0 { self.notation.radix } else { Radix::Decimal })
    }

    fn number(&self, f: &mut Formatter<'_>, number: u32, radix: Radix) -> fmt::Result {
        let bits = (number | 1).ilog2() as usize + 1;
        match radix {
            Radix::Decimal => digits(f, self.syntax, number),
            Radix::Binary if self.syntax.has_binary_literals => {
                write!(f, "0b{number:0width$b}", width = bits.next_multiple_of(4))
            }
            _ => write!(f, "0x{number:0width$X}", width = 2 * bits.div_ceil(8)),
        }
    }
}

/// A decimal number, in groups of three if it is long and the language allows.
pub fn digits(f: &mut Formatter<'_>, syntax: &Syntax, number: u32) -> fmt::Result {
    if !syntax.groups_digits || number < 1_000_000 {
        return write!(f, "{number}");
    }
    let mut scale = 1000_u32.pow(number.ilog10() / 3);
    write!(f, "{}", number / scale)?;
    while scale > 1 {
        scale /= 1000;
        write!(f, "_{:03}", number / scale % 1000)?;
    }
    Ok(())
}
