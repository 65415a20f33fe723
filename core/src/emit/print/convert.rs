//! Conversions between the program's 32-bit values and the types that the host declared.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Want, group};
use super::{Need, Printer, text};
use crate::emit::plan::Type;
use crate::emit::tree::{Id, Node};
use crate::emit::{Scalar, Target};
use crate::lang::{Array, Op};

impl Printer<'_> {
    pub(super) fn scalar_name(&self, scalar: Scalar) -> &'static str {
        if (scalar, self.target) == (Scalar::Bool, Target::C) {
            self.need(Need::Import);
        }
        scalar.name(self.target)
    }

    /// The type of a number parameter, or of an array's elements. `Out` stands for any result.
    pub(super) fn carrier_name(&self, array: Array) -> &'static str {
        self.scalar_name(self.types.carrier(array))
    }

    /// What a new element of `array` holds.
    pub(super) fn zero(&self, array: Array) -> &'static str {
        if self.types.carrier(array) == Scalar::Bool { "false" } else { "0" }
    }

    /// Writes a read of a short type as a 32-bit value, unless it is none or C would widen it anyway.
    pub(super) fn widened(&self, f: &mut Formatter<'_>, id: Id, want: Want) -> Option<fmt::Result> {
        let scalar = self.types.carrier(self.types.origin(id)?);
        let (mask, unsigned) = (scalar.mask()?, matches!(scalar, Scalar::U8 | Scalar::U16));
        let read = self.as_read(id);
        match self.target {
            Target::Java if unsigned => {
                Some(group(f, Level::Bits < want.level, |f| write!(f, "{read} & 0x{mask:X}")))
            }
            Target::Rust if unsigned || want.ty == Type::Int => {
                Some(write!(f, "{}::from({read})", self.type_name(want.ty)))
            }
            _ => None,
        }
    }

    /// A parameter or an element in its own type.
    fn as_read(&self, id: Id) -> impl Display {
        text(move |f| self.bare(f, id, Want::value(Type::Int)))
    }

    /// A value in the type of the elements of `array`, or for `Out` of any result.
    pub(super) fn stored(&self, array: Array, id: Id) -> impl Display {
        text(move |f| match self.types.carrier(array) {
            Scalar::I32 => self.show(id, Want::value(Type::Int)).fmt(f),
            Scalar::U32 => self.show(id, Want::value(Type::Unsigned)).fmt(f),
            Scalar::Bool => self.test(id).fmt(f),
            scalar => self.narrowed(f, id, scalar),
        })
    }

    fn narrowed(&self, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result {
        let (name, mask) = (self.scalar_name(scalar), scalar.mask().unwrap_or(-1));
        let origin = self.types.origin(id).map(|array| self.types.carrier(array));
        // The cast does the work of an operator that only drops higher bits.
        let keeps_bits = |op, operand: Id| match (op, self.tree.constant(operand)) {
            (Op::And, Some(kept)) => kept & mask == mask,
            (Op::Rem | Op::FloorMod, Some(modulus @ 1..)) => modulus & mask == 0,
            _ => false,
        };
        let branch = |id| text(move |f| self.narrowed(f, id, scalar));
        match (self.tree[id], self.target) {
            _ if origin.is_some_and(|origin| origin.name(self.target) == name) => self.as_read(id).fmt(f),
            (Node::Binary(op, a, b), _) if keeps_bits(op, b) => self.narrowed(f, a, scalar),
            (Node::Unary(Op::Signed16, a), _) => self.narrowed(f, a, scalar),
            (Node::Unary(Op::Signed8, a), _) if mask == 0xFF => self.narrowed(f, a, scalar),
            (Node::Const(value), _) => {
                if self.target == Target::Java {
                    write!(f, "({name}) ")?;
                }
                self.host_number(f, scalar.convert(value))
            }
            (Node::Select(test, a, b), Target::Rust) => {
                write!(f, "if {} {{ {} }} else {{ {} }}", self.test(test), branch(a), branch(b))
            }
            // Java would give the choice a short type by itself, and warn of the cast.
            (Node::Select(test, a, b), Target::Java) => {
                let test = self.show(test, Want::value(Type::Bool).at(Level::Or));
                write!(f, "{test} ? {} : {}", branch(a), branch(b))
            }
            (_, Target::Rust) if origin.is_some() => write!(f, "{} as {name}", self.as_read(id)),
            _ => {
                let ty = Some(self.types.of(id)).filter(|&ty| ty != Type::Bool).unwrap_or(Type::Int);
                let value = self.show(id, Want::value(ty).at(Level::Unary));
                match self.target {
                    Target::C => write!(f, "({name}){value}"),
                    Target::Java => write!(f, "({name}) {value}"),
                    Target::Rust if self.has_evident_type(id) => write!(f, "{value} as {name}"),
                    Target::Rust => write!(f, "{value} as {} as {name}", self.type_name(ty)),
                }
            }
        }
    }
}
