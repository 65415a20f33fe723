//! The inputs and outputs of a function.

use std::borrow::Cow;
use std::fmt;

use exempla_core::lang::{Kind, Positions, Returns, Signature};

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A 32-bit integer.
    Number(i32),
    /// A yes or a no. A program reads it as 1 or 0.
    YesNo(bool),
    /// An array of integers.
    Array(Cow<'a, [i32]>),
    /// Text, as programs see it: an array of its bytes in UTF-8.
    Text(Cow<'a, [i32]>),
}

impl Value<'_> {
    /// The result of a run as a value.
    pub fn returned(returns: Returns, result: &[i32]) -> Self {
        Self::of(returns.into(), result)
    }

    /// The value of this type that a program sees as `numbers`.
    pub fn of(ty: Type, numbers: &[i32]) -> Self {
        match ty {
            Type::Number => Self::Number(numbers[0]),
            Type::YesNo => Self::YesNo(numbers != [0]),
            Type::Array => numbers.to_vec().into(),
            Type::Text => Self::Text(numbers.iter().map(|&number| number & 0xFF).collect()),
        }
    }

    /// The string, if this is text. Bytes that are not UTF-8 become U+FFFD, as in emitted code.
    ///
    /// ```
    /// use exempla_infer::Value;
    ///
    /// assert_eq!(Value::from("né").as_slice(), [0x6E, 0xC3, 0xA9]);
    /// assert_eq!(Value::from("né").to_text().as_deref(), Some("né"));
    /// ```
    pub fn to_text(&self) -> Option<String> {
        let Self::Text(bytes) = self else { return None };
        Some(String::from_utf8_lossy(&bytes.iter().map(|&byte| byte as u8).collect::<Vec<_>>()).into_owned())
    }

    /// The value as programs see it: anything but an array is a slice of one.
    pub fn as_slice(&self) -> &[i32] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::YesNo(true) => &[1],
            Self::YesNo(false) => &[0],
            Self::Array(elements) | Self::Text(elements) => elements,
        }
    }

    /// Whether the values are equal, with yes taken as 1 and no as 0.
    pub fn matches(&self, other: &Value<'_>) -> bool {
        self.type_of().kind() == other.type_of().kind() && self.as_slice() == other.as_slice()
    }

    /// The value's type.
    pub fn type_of(&self) -> Type {
        match self {
            Self::Number(_) => Type::Number,
            Self::YesNo(_) => Type::YesNo,
            Self::Array(_) => Type::Array,
            Self::Text(_) => Type::Text,
        }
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

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Self::Text(text.bytes().map(i32::from).collect())
    }
}

/// The type of a [`Value`]. It prints as messages name it: `an array`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are those of a value")]
pub enum Type {
    Number,
    YesNo,
    Array,
    Text,
}

impl Type {
    /// The types of a function's inputs and then of its output, where those at the positions `text` are text.
    pub fn all(signature: Signature, text: Positions) -> Vec<Self> {
        let plain = signature.params().iter().map(|&kind| kind.into()).chain([signature.returns.into()]);
        plain.zip(0..).map(|(ty, at)| if text >> at & 1 == 1 { Self::Text } else { ty }).collect()
    }

    /// The kind of parameter that takes this type.
    pub fn kind(self) -> Kind {
        if self.returns() == Returns::Array { Kind::Array } else { Kind::Number }
    }

    /// The result of a program that gives this type.
    pub fn returns(self) -> Returns {
        match self {
            Self::Number => Returns::Number,
            Self::YesNo => Returns::YesNo,
            Self::Array | Self::Text => Returns::Array,
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        if kind == Kind::Array { Self::Array } else { Self::Number }
    }
}

impl From<Returns> for Type {
    fn from(returns: Returns) -> Self {
        match returns {
            Returns::Number => Self::Number,
            Returns::YesNo => Self::YesNo,
            Returns::Array => Self::Array,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::YesNo => "true or false",
            Self::Array => "an array",
            Self::Text => "text",
        })
    }
}
