//! The words that describe a program, each with the price that untrained tables give it.

use super::Price;
use crate::lang::Op;

/// A hash that names a token or a context. It comes from spellings, so it is the same in every build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(super) u32);

impl Key {
    /// FNV-1a.
    pub(super) const fn named(name: &str) -> Self {
        let (mut hash, mut at) = (0x811C_9DC5_u32, 0);
        while at < name.len() {
            hash = (hash ^ name.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        Self(hash)
    }

    pub(super) const fn number(value: i32) -> Self {
        Self::named("number").and(Self(value as u32))
    }

    /// The key of this one followed by `next`.
    pub const fn and(self, next: Self) -> Self {
        let mixed = ((self.0 as u64) << 32 | next.0 as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self(((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub key: Key,
    pub hand_set: Price,
}

macro_rules! tokens {
    ($($(#[$doc:meta])* $name:ident = $bits:literal,)*) => {
        impl Token { $($(#[$doc])* pub const $name: Self = Self::new(stringify!($name), $bits);)* }
    };
}

tokens! {
    // Statements.
    /// The first value of a variable that changes.
    START = 0,
    SET = 1,
    PUSH = 0,
    /// Appending to a scratch array.
    KEEP = 1,
    STORE = 3,
    UPDATE = 3,
    RESIZE = 2,
    SORT = 1,
    SORT_DESCENDING = 2,
    /// Filling the result, or a scratch array, by a call.
    FILL_OUT = 0,
    FILL = 0,
    IF = 1,
    ELSE = 2,
    /// A loop over the indices of a parameter, or of another array.
    EACH = 0,
    EACH_OWN = 0,
    FOR = 0,
    FOR_THROUGH = 0,
    FOR_DOWN = 1,
    WHILE = 1,
    BREAK = 0,
    END = 0,
    RETURN = 0,
    /// The end of the function.
    STOP = 0,

    // Values.
    CONSTANT = 0,
    /// A number parameter, the first time and later.
    PARAMETER = 2,
    PARAMETER_AGAIN = 2,
    LENGTH = 2,
    OWN_LENGTH = 2,
    COUNTER = 3,
    /// The variable that the statement sets.
    ITSELF = 0,
    STATE = 1,
    /// An array at the loop counter, or at another index.
    ELEMENT = 2,
    OWN_ELEMENT = 1,
    LOAD = 1,
    OWN_LOAD = 1,
    /// A value that was described before.
    AGAIN = 1,
    SELECT = 3,
    /// Two conditions joined.
    BOTH = 3,
    EITHER = 3,
    /// A division or a shift, with what is first added to round it.
    DIVIDE_UP = 7,
    DIVIDE_NEAREST = 7,
    SHIFT_UP = 9,
    SHIFT_NEAREST = 8,
    /// An exact product that is then divided, or shifted.
    MUL_DIV = 9,
    MUL_SHIFT = 9,
    CALL = 1,
    /// An array as an argument.
    ARRAY = 1,
    OWN_ARRAY = 0,

    // A constant that follows from an earlier one.
    SAME = 2,
    ONE_LESS = 2,
    ONE_MORE = 4,
    HALF = 3,
}

impl Token {
    const fn new(name: &str, bits: u32) -> Self {
        Self { key: Key::named(name), hand_set: Price::of_bits(bits) }
    }

    /// An unsigned operator is the same thought as its signed twin.
    pub fn of(op: Op) -> Self {
        let op = if op == Op::Ushr { Op::Shr } else { op.signed() };
        let bits = match op {
            Op::Add | Op::Eq | Op::Lt | Op::Gt => 2,
            Op::Sub | Op::Mul | Op::Min | Op::Max | Op::Ne | Op::Le | Op::Ge => 3,
            Op::Div | Op::Rem | Op::Abs | Op::And | Op::Xor => 4,
            Op::Neg | Op::Or | Op::Shl | Op::Shr => 5,
            _ => 6,
        };
        Self { key: Key::named(op.spelling()).and(Key(op.is_unary().into())), hand_set: Price::of_bits(bits) }
    }
}
