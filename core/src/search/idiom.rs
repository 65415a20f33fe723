//! Short runs of operators that people write as one thought, and so cost less than their sum.

use crate::lang::{Builder, Op, Operand};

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
const IT: Input = Input::Previous;
const ZERO: Input = Input::Const(0);
const ONE: Input = Input::Const(1);
const TWO: Input = Input::Const(2);

macro_rules! idioms {
    ($($(#[$doc:meta])* $name:ident($arity:literal) = $bits:literal, $on_bits:literal: $($op:ident($a:expr, $b:expr)),+;)*) => {
        /// A run of operators with a cost of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Idiom { $($(#[$doc])* $name),* }

        impl Idiom {
            /// Every idiom, in index order.
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            #[inline(always)]
            pub(crate) const fn steps(self) -> &'static [(Op, Input, Input)] {
                match self { $(Self::$name => &[$((Op::$op, $a, $b)),+]),* }
            }

            pub(crate) const fn arity(self) -> usize {
                match self { $(Self::$name => $arity),* }
            }

            pub(crate) const fn hand_set_cost(self) -> u8 {
                match self { $(Self::$name => $bits),* }
            }

            pub(crate) const fn works_on_bits(self) -> bool {
                match self { $(Self::$name => $on_bits),* }
            }
        }
    };
}

// Name(arguments) = hand-set cost, whether it works on bit patterns: steps.
idioms! {
    /// `(a & 1) == 0`.
    Even(1) = 3, false: And(A, ONE), Eq(IT, ZERO);
    /// `(a & 1) != 0`.
    Odd(1) = 3, false: And(A, ONE), Ne(IT, ZERO);
    /// `a % b == 0`.
    Multiple(2) = 4, false: Rem(A, B), Eq(IT, ZERO);
    /// `a % b != 0`.
    NotMultiple(2) = 6, false: Rem(A, B), Ne(IT, ZERO);
    /// `(a & b) != 0`.
    SharesBits(2) = 4, true: And(A, B), Ne(IT, ZERO);
    /// `a + 1`.
    Next(1) = 4, false: Add(A, ONE);
    /// `a - 1`.
    Before(1) = 4, false: Sub(A, ONE);
    /// `a * a`.
    Square(1) = 5, false: Mul(A, A);
    /// `a / 2`.
    Half(1) = 5, false: Div(A, TWO);
    /// `abs(a - b)`.
    Distance(2) = 4, false: Sub(A, B), Abs(IT, ZERO);
    /// `1 << a`.
    Bit(1) = 5, true: Shl(ONE, A);
    /// `(1 << a) - 1`.
    LowBits(1) = 6, true: Shl(ONE, A), Sub(IT, ONE);
}

impl Idiom {
    /// Writes its lines, and gives its value.
    pub(crate) fn write(self, code: &mut Builder, arguments: [Operand; 3]) -> Operand {
        self.steps().iter().fold(Operand::Const(0), |previous, &(op, left, right)| {
            let [left, right] = [left, right].map(|input| match input {
                Input::Argument(at) => arguments[usize::from(at)],
                Input::Previous => previous,
                Input::Const(value) => value.into(),
            });
            code.op(op, left, right)
        })
    }

    /// Whether the value is a condition.
    pub(crate) fn is_test(self) -> bool {
        self.steps().last().is_some_and(|step| step.0.is_comparison())
    }
}
