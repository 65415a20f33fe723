//! Conversions from the program's 32-bit values to the types that the host declared.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Want};
use super::{Printer, text};
use crate::emit::Scalar;
use crate::emit::plan::Type;
use crate::emit::tree::{Id, Node};
use crate::lang::{Array, Op};

impl Printer<'_> {
    /// The type of a number parameter, or of an array's elements. `Out` stands for any result.
    pub(super) fn carrier_name(&self, array: Array) -> &'static str {
        self.scalar_name(self.types.carrier(array))
    }

    /// What a new element of `array` holds.
    pub(super) fn zero(&self, array: Array) -> &'static str {
        if self.types.carrier(array) == Scalar::Bool { self.syntax.truths[0] } else { "0" }
    }

    /// A parameter or an element in its own type.
    pub(super) fn as_read(&self, id: Id) -> impl Display {
        self.uncast(id, Want::value(Type::Int))
    }

    /// A number in its own type, ready for a cast.
    pub(super) fn cast_operand(&self, id: Id) -> impl Display {
        self.show(id, Want::value(self.types.of_number(id)).at(Level::Unary))
    }

    /// A value in the type of the elements of `array`, or for `Out` of any result.
    pub(super) fn stored(&self, array: Array, id: Id) -> impl Display {
        self.converted(id, self.types.carrier(array))
    }

    pub(super) fn converted(&self, id: Id, scalar: Scalar) -> impl Display {
        text(move |f| match scalar.mask() {
            Some(mask) => self.narrowed(f, id, scalar, mask),
            None => self.show(id, Want::value(Type::holding(scalar))).fmt(f),
        })
    }

    fn narrowed(&self, f: &mut Formatter<'_>, id: Id, scalar: Scalar, mask: i32) -> fmt::Result {
        let is_alike = |array| match self.types.carrier(array) {
            origin if self.language.habits().has_unsigned => origin == scalar,
            origin => origin.mask() == Some(mask),
        };
        // The conversion does the work of an operator that only drops higher bits.
        let keeps_bits = |op, operand: Id| match (op, self.tree.constant(operand)) {
            (Op::And, Some(kept)) => kept & mask == mask,
            (Op::Rem | Op::FloorMod, Some(modulus @ 1..)) => modulus & mask == 0,
            _ => false,
        };
        match self.tree[id] {
            _ if self.types.origin(id).is_some_and(is_alike) => self.as_read(id).fmt(f),
            Node::Binary(op, a, b) if keeps_bits(op, b) => self.narrowed(f, a, scalar, mask),
            Node::Unary(Op::Signed16, a) => self.narrowed(f, a, scalar, mask),
            Node::Unary(Op::Signed8, a) if mask == 0xFF => self.narrowed(f, a, scalar, mask),
            _ => self.language.narrow(self, f, id, scalar),
        }
    }
}
