//! The inputs and outputs of a function.

use std::borrow::Cow;
use std::fmt;

use exempla_core::lang::{Kind, Returns};

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A 32-bit integer.
    Number(i32),
    /// A yes or a no. A program reads it as 1 or 0.
    YesNo(bool),
    /// An array of integers.
    Array(Cow<'a, [i32]>),
}

impl Value<'_> {
    /// The result of a run as a value.
    pub fn returned(returns: Returns, result: &[i32]) -> Self {
        match returns {
            Returns::Number => Self::Number(result[0]),
            Returns::YesNo => Self::YesNo(result != [0]),
            Returns::Array => result.to_vec().into(),
        }
    }

    /// The value as programs see it: anything but an array is a slice of one.
    pub fn as_slice(&self) -> &[i32] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::YesNo(true) => &[1],
            Self::YesNo(false) => &[0],
            Self::Array(elements) => elements,
        }
    }

    /// Whether the values are equal, with yes taken as 1 and no as 0.
    pub fn matches(&self, other: &Value<'_>) -> bool {
        self.type_of().kind() == other.type_of().kind() && self.as_slice() == other.as_slice()
    }

    /// The value's type.
    pub fn type_of(&self) -> Type {
        Type(match self {
            Self::Number(_) => Returns::Number,
            Self::YesNo(_) => Returns::YesNo,
            Self::Array(_) => Returns::Array,
        })
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value<'_> {
    fn from(yes: bool) -> Self {
        Self::YesNo(yes)
    }
}

impl<'a> From<&'a [i32]> for Value<'a> {
    fn from(elements: &'a [i32]) -> Self {
        Self::Array(elements.into())
    }
}

impl From<Vec<i32>> for Value<'_> {
    fn from(elements: Vec<i32>) -> Self {
        Self::Array(elements.into())
    }
}

/// The type of a [`Value`]. It prints as messages name it: `an array`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub Returns);

impl Type {
    /// The kind of parameter that takes this type.
    pub fn kind(self) -> Kind {
        if self.0 == Returns::Array { Kind::Array } else { Kind::Number }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self(if kind == Kind::Array { Returns::Array } else { Returns::Number })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Returns::Number => "a number",
            Returns::YesNo => "true or false",
            Returns::Array => "an array",
        })
    }
}
