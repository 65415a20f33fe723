//! The types of a function's parameters and result.

use super::{Argument, Array, MAX_PARAMS, Operand};

/// A set of a function's inputs by their positions, as bits. The output comes after the last input.
pub type Positions = u16;

const _: () = assert!(MAX_PARAMS < Positions::BITS as usize);

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A 32-bit integer.
    Number,
    /// An array of them.
    Array,
}

/// The type of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Returns {
    /// A 32-bit integer.
    Number,
    /// 1 if the returned number is not 0, else 0.
    YesNo,
    /// The array `Out`.
    Array,
}

/// A function's parameter and result types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    kinds: [Kind; MAX_PARAMS],
    count: u8,
    /// The result's type.
    pub returns: Returns,
}

impl Signature {
    /// A signature, unless there are more than [`MAX_PARAMS`] parameters.
    pub const fn new(params: &[Kind], returns: Returns) -> Option<Self> {
        let mut kinds = [Kind::Number; MAX_PARAMS];
        let Some((given, _)) = kinds.split_at_mut_checked(params.len()) else { return None };
        given.copy_from_slice(params);
        Some(Self { kinds, count: params.len() as u8, returns })
    }

    /// The parameters' types, in order.
    pub fn params(&self) -> &[Kind] {
        &self.kinds[..usize::from(self.count)]
    }

    /// The positions of the parameters of one type.
    pub fn positions(self, kind: Kind) -> impl Iterator<Item = u8> + Clone {
        (0..self.count).filter(move |&at| self.kinds[usize::from(at)] == kind)
    }

    /// Each parameter, as the argument of a call.
    pub fn arguments(self) -> impl Iterator<Item = Argument> {
        (0..self.count).map(move |at| match self.kinds[usize::from(at)] {
            Kind::Number => Operand::Param(at).into(),
            Kind::Array => Array::Param(at).into(),
        })
    }

    pub(super) fn has(&self, position: u8, kind: Kind) -> bool {
        self.params().get(usize::from(position)) == Some(&kind)
    }
}
