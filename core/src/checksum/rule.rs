//! Any rule.

use core::fmt;

use super::{Crc, Hash, Hole, Message, Offset};
#[cfg(feature = "checksum")]
use super::{digest::Digest, fletcher::Fletcher, linear::Linear, sum::Sum, xor::Xor};
use crate::lang::{Array, Builder, Kind, Line, Op, Operand, Program, Returns, Signature};
use crate::resume::Work;
use crate::search::Cost;

/// A function from a message to its check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "checksum",
    expect(clippy::large_enum_variant, reason = "there is no allocator to box with")
)]
#[expect(missing_docs, reason = "each variant's type describes it")]
pub enum Rule {
    Crc(Crc),
    Hash(Hash),
    #[cfg(feature = "checksum")]
    Sum(Sum),
    #[cfg(feature = "checksum")]
    Xor(Xor),
    #[cfg(feature = "checksum")]
    Fletcher(Fletcher),
    #[cfg(feature = "checksum")]
    Digest(Digest),
    #[cfg(feature = "checksum")]
    Linear(Linear),
}

/// Evaluates an expression on whichever kind of rule it is.
macro_rules! any {
    ($rule:expr, $kind:ident => $value:expr) => {
        match $rule {
            Rule::Crc($kind) => $value,
            Rule::Hash($kind) => $value,
            #[cfg(feature = "checksum")]
            Rule::Sum($kind) => $value,
            #[cfg(feature = "checksum")]
            Rule::Xor($kind) => $value,
            #[cfg(feature = "checksum")]
            Rule::Fletcher($kind) => $value,
            #[cfg(feature = "checksum")]
            Rule::Digest($kind) => $value,
            #[cfg(feature = "checksum")]
            Rule::Linear($kind) => $value,
        }
    };
}

impl Rule {
    /// The check of `message`.
    pub fn value(&self, message: &[i32]) -> u64 {
        any!(self, kind => kind.value(message))
    }

    /// The bits of a check.
    pub fn width(&self) -> u32 {
        any!(self, kind => kind.width)
    }

    /// The bits that it takes to state the rule within its family.
    pub fn cost(&self) -> Cost {
        any!(self, kind => kind.cost())
    }

    /// The work of [`Self::value`].
    pub fn work(&self, len: usize) -> Work {
        let per_element = match self {
            Self::Hash(_) => 2,
            #[cfg(feature = "checksum")]
            Self::Sum(_) | Self::Xor(_) | Self::Fletcher(_) => 2,
            _ => 10,
        };
        10 + per_element * len as Work
    }

    /// Whether it is one that people use as it stands, with no constant that was made to fit.
    #[cfg(feature = "checksum")]
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Crc(crc) => crc.name().is_some(),
            Self::Sum(sum) => sum.is_plain(),
            Self::Xor(xor) => xor.cost() <= 4,
            _ => false,
        }
    }

    /// Whether messages like the samples may have another check, because the samples left some weights free.
    #[cfg(feature = "checksum")]
    pub fn is_underdetermined(&self) -> bool {
        match self {
            Self::Sum(sum) => sum.is_underdetermined,
            Self::Linear(linear) => linear.is_underdetermined,
            _ => false,
        }
    }

    /// A word for its kind, which suits a function's name.
    #[cfg(feature = "checksum")]
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Crc(_) => "crc",
            Self::Hash(_) => "hash",
            Self::Sum(_) => "sum",
            Self::Xor(_) => "xor",
            Self::Fletcher(_) => "fletcher",
            Self::Digest(_) => "digest",
            Self::Linear(_) => "linear",
        }
    }

    /// Says what it is, as in `CRC-16/MODBUS of bytes 2 onward`, where `bytes` is the part after `of`.
    #[cfg(feature = "checksum")]
    pub fn describe<'a>(&'a self, bytes: &'a dyn fmt::Display) -> impl fmt::Display {
        struct Description<'a>(&'a Rule, &'a dyn fmt::Display);
        impl fmt::Display for Description<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                any!(self.0, kind => kind.describe(f, self.1))
            }
        }
        Description(self, bytes)
    }

    /// Writes the lines that work out the check, and gives its low and high 32 bits.
    pub(crate) fn write(&self, code: &mut Builder, message: Message) -> [Operand; 2] {
        match self {
            #[cfg(feature = "checksum")]
            Self::Crc(crc) if crc.width > 32 => crc.write_wide(code, message),
            #[cfg(feature = "checksum")]
            Self::Hash(hash) if hash.width > 32 => hash.write_wide(code, message),
            _ => [any!(self, kind => kind.write(code, message)), 0.into()],
        }
    }

    /// A function from a message to its check: a number, or past 32 bits, the low and the high word. Nothing if that
    /// would pass a limit of the language.
    pub fn program(&self, hole: Option<Hole>) -> Option<Program> {
        let mut code = Builder::default();
        let message = Message::new(&mut code, Array::Param(0), 0, Offset::End(0), hole);
        let words = self.write(&mut code, message);
        if self.width() <= 32 {
            code.line(Line::Return(Some(words[0])));
            return code.finish(Signature::new(&[Kind::Array], Returns::Number)?);
        }
        words.into_iter().for_each(|word| code.push(Array::Out, word));
        code.finish(Signature::new(&[Kind::Array], Returns::Array)?)
    }
}

/// `words`, a number's low and high 32 bits, with the bits of `value` flipped.
#[cfg(feature = "checksum")]
pub(super) fn flipped(code: &mut Builder, words: [Operand; 2], value: u64) -> [Operand; 2] {
    [0, 1].map(|at| code.op(Op::Xor, words[at], (value >> (32 * at)) as i32))
}
