//! The operator table: each operator's meaning, spelling and cost index.

/// How an operator is written in program text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `a`, `-a`, `~a`.
    Prefix,
    /// `a + b`.
    Infix,
    /// `abs(a)`.
    UnaryCall,
    /// `min(a, b)`.
    BinaryCall,
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident, $spelling:literal, $form:ident, |$a:pat_param, $b:pat_param| $value:expr;)*) => {
        /// An operator on 32-bit integers. Every one is defined on all operands.
        ///
        /// `op as usize` is its index in cost tables.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op { $($(#[$doc])* $name),* }

        impl Op {
            /// Every operator, in index order.
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The symbol or name in program text.
            pub const fn spelling(self) -> &'static str {
                match self { $(Self::$name => $spelling),* }
            }

            /// Where the spelling goes.
            pub const fn form(self) -> Form {
                match self { $(Self::$name => Form::$form),* }
            }

            /// The operator's value. Unary operators ignore `b`.
            #[inline]
            pub fn apply(self, a: i32, b: i32) -> i32 {
                self.apply_inline(a, b)
            }

            /// [`Self::apply`] for an inner loop, where a jump of its own is easier to predict.
            #[cfg_attr(not(target_os = "none"), inline(always))]
            pub(crate) fn apply_inline(self, a: i32, b: i32) -> i32 {
                match self { $(Self::$name => { let ($a, $b) = (a, b); $value }),* }
            }

            /// [`Self::apply`] on each pair, with a loop of its own for each operator.
            #[cfg(target_os = "none")]
            #[inline(never)]
            pub(crate) fn apply_to_all<const N: usize>(self, a: &[i32; N], b: &[i32; N], values: &mut [i32; N]) {
                match self { $(Self::$name => for at in 0..N { let ($a, $b) = (a[at], b[at]); values[at] = $value }),* }
            }
        }
    };
}

operators! {
    /// The operand itself.
    Copy, "", Prefix, |a, _| a;
    /// Negation; wraps.
    Neg, "-", Prefix, |a, _| a.wrapping_neg();
    /// Bitwise complement.
    Not, "~", Prefix, |a, _| !a;
    /// Absolute value; wraps.
    Abs, "abs", UnaryCall, |a, _| a.wrapping_abs();
    /// The low 8 bits as a signed number.
    Signed8, "i8", UnaryCall, |a, _| i32::from(a as i8);
    /// The low 16 bits as a signed number.
    Signed16, "i16", UnaryCall, |a, _| i32::from(a as i16);
    /// Addition; wraps.
    Add, "+", Infix, |a, b| a.wrapping_add(b);
    /// Subtraction; wraps.
    Sub, "-", Infix, |a, b| a.wrapping_sub(b);
    /// Multiplication; wraps.
    Mul, "*", Infix, |a, b| a.wrapping_mul(b);
    /// Division toward zero; wraps; 0 for a zero divisor.
    Div, "/", Infix, |a, b| quotient(a, b);
    /// Remainder with the sign of `a`; 0 for a zero divisor.
    Rem, "%", Infix, |a, b| remainder(a, b);
    /// Division toward minus infinity; wraps; 0 for a zero divisor.
    FloorDiv, "floor_div", BinaryCall, |a, b| quotient(a, b) - i32::from(truncated_upward(a, b));
    /// Remainder with the sign of `b`; 0 for a zero divisor.
    FloorMod, "floor_mod", BinaryCall, |a, b| remainder(a, b) + if truncated_upward(a, b) { b } else { 0 };
    /// The smaller operand.
    Min, "min", BinaryCall, |a, b| a.min(b);
    /// The larger operand.
    Max, "max", BinaryCall, |a, b| a.max(b);
    /// Bitwise and.
    And, "&", Infix, |a, b| a & b;
    /// Bitwise or.
    Or, "|", Infix, |a, b| a | b;
    /// Bitwise exclusive or.
    Xor, "^", Infix, |a, b| a ^ b;
    /// Left shift by `b & 31`.
    Shl, "<<", Infix, |a, b| a.wrapping_shl(b as u32);
    /// Arithmetic right shift by `b & 31`.
    Shr, ">>", Infix, |a, b| a.wrapping_shr(b as u32);
    /// Logical right shift by `b & 31`.
    Ushr, ">>>", Infix, |a, b| (a as u32).wrapping_shr(b as u32) as i32;
    /// 1 if equal, else 0.
    Eq, "==", Infix, |a, b| i32::from(a == b);
    /// 1 if different, else 0.
    Ne, "!=", Infix, |a, b| i32::from(a != b);
    /// 1 if less, else 0. Comparisons are signed.
    Lt, "<", Infix, |a, b| i32::from(a < b);
    /// 1 if less or equal, else 0.
    Le, "<=", Infix, |a, b| i32::from(a <= b);
    /// 1 if greater, else 0.
    Gt, ">", Infix, |a, b| i32::from(a > b);
    /// 1 if greater or equal, else 0.
    Ge, ">=", Infix, |a, b| i32::from(a >= b);
    /// [`Self::Lt`] on unsigned numbers.
    Ult, "ult", BinaryCall, |a, b| i32::from((a as u32) < b as u32);
    /// [`Self::Le`] on unsigned numbers.
    Ule, "ule", BinaryCall, |a, b| i32::from(a as u32 <= b as u32);
    /// [`Self::Gt`] on unsigned numbers.
    Ugt, "ugt", BinaryCall, |a, b| i32::from(a as u32 > b as u32);
    /// [`Self::Ge`] on unsigned numbers.
    Uge, "uge", BinaryCall, |a, b| i32::from(a as u32 >= b as u32);
    /// Unsigned division; 0 for a zero divisor.
    Udiv, "udiv", BinaryCall, |a, b| (a as u32).checked_div(b as u32).unwrap_or(0) as i32;
    /// Unsigned remainder; 0 for a zero divisor.
    Urem, "urem", BinaryCall, |a, b| (a as u32).checked_rem(b as u32).unwrap_or(0) as i32;
    /// The smaller operand, as unsigned numbers.
    Umin, "umin", BinaryCall, |a, b| (a as u32).min(b as u32) as i32;
    /// The larger operand, as unsigned numbers.
    Umax, "umax", BinaryCall, |a, b| (a as u32).max(b as u32) as i32;
}

#[inline]
fn quotient(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}

#[inline]
fn remainder(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { a.wrapping_rem(b) }
}

#[inline]
fn truncated_upward(a: i32, b: i32) -> bool {
    remainder(a, b) != 0 && (a ^ b) < 0
}

impl Op {
    /// Whether the second operand is ignored.
    #[inline]
    pub const fn is_unary(self) -> bool {
        matches!(self.form(), Form::Prefix | Form::UnaryCall)
    }

    /// Whether the value is always 0 or 1.
    pub const fn is_comparison(self) -> bool {
        self.negated().is_some()
    }

    /// Whether the second operand is a divisor.
    #[inline]
    pub const fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::FloorDiv | Self::FloorMod | Self::Udiv | Self::Urem)
    }

    /// Whether it orders or divides its operands as unsigned numbers.
    #[inline]
    pub const fn is_unsigned(self) -> bool {
        self.signed() as u8 != self as u8
    }

    /// The operator that does the same to signed numbers: itself, unless it [is unsigned](Self::is_unsigned).
    #[inline]
    pub const fn signed(self) -> Self {
        match self {
            Self::Ult => Self::Lt,
            Self::Ule => Self::Le,
            Self::Ugt => Self::Gt,
            Self::Uge => Self::Ge,
            Self::Udiv => Self::Div,
            Self::Urem => Self::Rem,
            Self::Umin => Self::Min,
            Self::Umax => Self::Max,
            _ => self,
        }
    }

    /// The operator that does the same to unsigned numbers, if it is another.
    pub fn unsigned(self) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.is_unsigned() && op.signed() == self)
    }

    /// Whether the second operand is a shift count.
    #[inline]
    pub const fn shifts(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }

    /// Whether it treats its operands as bit patterns.
    pub const fn works_on_bits(self) -> bool {
        self.shifts()
            || matches!(self, Self::Not | Self::Signed8 | Self::Signed16 | Self::And | Self::Or | Self::Xor)
    }

    /// Whether the operands may change places.
    #[inline]
    pub fn commutes(self) -> bool {
        self.swapped() == Some(self)
    }

    /// The operator that gives the same value when the operands change places.
    #[inline]
    pub const fn swapped(self) -> Option<Self> {
        Some(match self {
            Self::Add | Self::Mul | Self::Min | Self::Max | Self::Umin | Self::Umax => self,
            Self::And | Self::Or | Self::Xor | Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            _ => return None,
        })
    }

    /// The comparison that holds exactly when this one does not.
    pub const fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            _ => return None,
        })
    }

    /// Whether `b` is a zero divisor or an oversized shift count: defined, but rarely meant.
    #[inline]
    pub const fn is_strained_by(self, b: i32) -> bool {
        (self.divides() & (b == 0)) | (self.shifts() & (b as u32 > 31))
    }
}

/// A product that is exact, in 64 bits, until it is divided or shifted. The result is the low 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Product {
    /// `a * b / c`, toward zero; 0 for a zero divisor.
    MulDiv,
    /// `a * b >> (c & 63)`, which copies the sign bit.
    MulShift,
    /// [`Self::MulDiv`] on unsigned numbers.
    UmulDiv,
    /// [`Self::MulShift`] on unsigned numbers.
    UmulShift,
}

impl Product {
    /// Every product.
    pub const ALL: [Self; 4] = [Self::MulDiv, Self::MulShift, Self::UmulDiv, Self::UmulShift];

    /// The name in program text.
    pub const fn spelling(self) -> &'static str {
        ["mul_div", "mul_shift", "umul_div", "umul_shift"][self as usize]
    }

    /// Whether the operands are unsigned numbers.
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::UmulDiv | Self::UmulShift)
    }

    /// The operator that follows the multiplication.
    pub const fn second(self) -> Op {
        [Op::Div, Op::Shr, Op::Udiv, Op::Ushr][self as usize]
    }

    /// Its value.
    #[inline]
    pub fn apply(self, a: i32, b: i32, c: i32) -> i32 {
        let signed = i64::from(a) * i64::from(b);
        let unsigned = u64::from(a as u32) * u64::from(b as u32);
        match self {
            Self::MulDiv => signed.checked_div(c.into()).unwrap_or(0) as i32,
            Self::MulShift => signed.wrapping_shr(c as u32) as i32,
            Self::UmulDiv => unsigned.checked_div((c as u32).into()).unwrap_or(0) as i32,
            Self::UmulShift => unsigned.wrapping_shr(c as u32) as i32,
        }
    }

    /// Whether `c` is a zero divisor or a shift count outside 0 to 63.
    #[inline]
    pub const fn is_strained_by(self, c: i32) -> bool {
        if self.second().divides() { c == 0 } else { c as u32 > 63 }
    }
}

#[cfg(test)]
mod tests {
    use super::Op;

    #[test]
    fn division_is_total() {
        for (a, b, div, rem, floor_div, floor_mod) in [
            (7, 2, 3, 1, 3, 1),
            (-7, 2, -3, -1, -4, 1),
            (7, -2, -3, 1, -4, -1),
            (-7, -2, 3, -1, 3, -1),
            (-6, 2, -3, 0, -3, 0),
            (5, 0, 0, 0, 0, 0),
            (i32::MIN, -1, i32::MIN, 0, i32::MIN, 0),
        ] {
            let values = [Op::Div, Op::Rem, Op::FloorDiv, Op::FloorMod].map(|op| op.apply(a, b));
            assert_eq!(values, [div, rem, floor_div, floor_mod], "{a} by {b}");
        }
    }

    #[test]
    fn swapping_and_negating_keep_their_promises() {
        for (&op, a, b) in Op::ALL.iter().flat_map(|op| [(op, -3, 5), (op, 4, 4), (op, 9, -1)]) {
            if let Some(swapped) = op.swapped() {
                assert_eq!(op.apply(a, b), swapped.apply(b, a));
            }
            if let Some(negated) = op.negated() {
                assert_eq!(op.apply(a, b), 1 - negated.apply(a, b));
            }
        }
    }
}
