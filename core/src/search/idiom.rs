//! Short runs of operators that people write as one thought, and so cost less than their sum.

use crate::lang::Op;

/// What one step of an idiom reads.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    /// The idiom's argument at this position.
    Argument(u8),
    /// The previous step's value.
    Previous,
    Const(i32),
}

const A: Input = Input::Argument(0);
const B: Input = Input::Argument(1);
const C: Input = Input::Argument(2);
const IT: Input = Input::Previous;
const ZERO: Input = Input::Const(0);
const ONE: Input = Input::Const(1);
const TWO: Input = Input::Const(2);

macro_rules! idioms {
    ($($(#[$doc:meta])* $name:ident($arity:literal) = $bits:literal + $surcharges:literal: $($op:ident($a:expr, $b:expr)),+;)*) => {
        /// A run of operators with a cost of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Idiom { $($(#[$doc])* $name),* }

        impl Idiom {
            /// Every idiom, in index order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            pub(crate) const fn steps(self) -> &'static [(Op, Input, Input)] {
                match self { $(Self::$name => &[$((Op::$op, $a, $b)),+]),* }
            }

            pub(crate) const fn arity(self) -> usize {
                match self { $(Self::$name => $arity),* }
            }

            pub(crate) fn hand_set_cost(self, bit_surcharge: u8) -> u8 {
                let (bits, surcharges): (u8, u8) = match self { $(Self::$name => ($bits, $surcharges)),* };
                bits + surcharges * bit_surcharge
            }
        }
    };
}

// Name(arguments) = hand-set bits + whether it works on bit patterns: steps.
idioms! {
    /// `(a & 1) == 0`.
    Even(1) = 3 + 0: And(A, ONE), Eq(IT, ZERO);
    /// `(a & 1) != 0`.
    Odd(1) = 3 + 0: And(A, ONE), Ne(IT, ZERO);
    /// `a % b == 0`.
    Multiple(2) = 4 + 0: Rem(A, B), Eq(IT, ZERO);
    /// `a % b != 0`.
    NotMultiple(2) = 6 + 0: Rem(A, B), Ne(IT, ZERO);
    /// `(a & b) != 0`.
    SharesBits(2) = 4 + 1: And(A, B), Ne(IT, ZERO);
    /// `a + 1`.
    Next(1) = 4 + 0: Add(A, ONE);
    /// `a - 1`.
    Before(1) = 4 + 0: Sub(A, ONE);
    /// `a * a`.
    Square(1) = 5 + 0: Mul(A, A);
    /// `a / 2`.
    Half(1) = 5 + 0: Div(A, TWO);
    /// `a >> 1`.
    FloorHalf(1) = 6 + 0: Shr(A, ONE);
    /// `abs(a - b)`.
    Distance(2) = 4 + 0: Sub(A, B), Abs(IT, ZERO);
    /// `(a + b - 1) / b`.
    DivideUp(2) = 7 + 0: Add(A, B), Sub(IT, ONE), Div(IT, B);
    /// `min(max(a, b), c)`.
    Clamp(3) = 6 + 0: Max(A, B), Min(IT, C);
    /// `min(max(a, -b), b)`.
    Limit(2) = 7 + 0: Neg(B, ZERO), Max(A, IT), Min(IT, B);
    /// `1 << a`.
    Bit(1) = 5 + 1: Shl(ONE, A);
    /// `(1 << a) - 1`.
    LowBits(1) = 6 + 1: Shl(ONE, A), Sub(IT, ONE);
    /// `a << 8 | b`.
    JoinBytes(2) = 5 + 1: Shl(A, Input::Const(8)), Or(IT, B);
}

impl Idiom {
    /// Whether the value is a condition.
    pub(crate) fn is_test(self) -> bool {
        self.steps().last().is_some_and(|step| step.0.is_comparison())
    }
}
