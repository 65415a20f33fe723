//! The types that a host declares for a function's parameters and result.

use core::fmt;
use core::ops::RangeInclusive;
use core::str::FromStr;

use super::{Kind, MAX_PARAMS, Positions, Returns, Signature};

/// The type of a number, or of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named as in Rust")]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    Bool,
    /// A byte of UTF-8. An array of them is text.
    Char,
}

impl Scalar {
    /// Every type that a number can have.
    pub const ALL: [Self; 7] = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::Bool];

    /// Every type that an array's elements can have.
    pub const OF_ELEMENTS: [Self; 8] =
        [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::Bool, Self::Char];

    /// The numbers that it holds.
    pub const fn numbers(self) -> RangeInclusive<i64> {
        match self {
            Self::I8 => -0x80..=0x7F,
            Self::U8 | Self::Char => 0..=0xFF,
            Self::I16 => -0x8000..=0x7FFF,
            Self::U16 => 0..=0xFFFF,
            Self::I32 => -0x8000_0000..=0x7FFF_FFFF,
            Self::U32 => 0..=0xFFFF_FFFF,
            Self::Bool => 0..=1,
        }
    }

    /// What a program's value becomes in this type: its low bits, or for `bool` whether it is not 0.
    pub const fn convert(self, value: i32) -> i64 {
        match self {
            Self::I8 => value as i8 as i64,
            Self::U8 | Self::Char => value as u8 as i64,
            Self::I16 => value as i16 as i64,
            Self::U16 => value as u16 as i64,
            Self::I32 => value as i64,
            Self::U32 => value as u32 as i64,
            Self::Bool => (value != 0) as i64,
        }
    }

    /// Whether converting keeps a value's bits.
    pub const fn holds(self, value: i32) -> bool {
        self.convert(value) as i32 == value
    }

    /// The bits of an integer type that is shorter than a program's values.
    pub(crate) const fn mask(self) -> Option<i32> {
        match self {
            Self::I8 | Self::U8 | Self::Char => Some(0xFF),
            Self::I16 | Self::U16 => Some(0xFFFF),
            _ => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["i8", "u8", "i16", "u16", "i32", "u32", "bool", "char"][*self as usize])
    }
}

/// The type of a parameter or of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    /// The type of the number, or of each element.
    pub scalar: Scalar,
    /// Whether it is a number or an array.
    pub kind: Kind,
}

impl Declared {
    /// UTF-8 text.
    pub const TEXT: Self = Self { scalar: Scalar::Char, kind: Kind::Array };

    fn parse(text: &str) -> Option<Self> {
        if ["text", "string", "str"].iter().any(|name| name.eq_ignore_ascii_case(text)) {
            return Some(Self::TEXT);
        }
        let (name, kind) = text.strip_suffix("[]").map_or((text, Kind::Number), |name| (name, Kind::Array));
        // As Rust, C and Java spell them. Java's `byte` and `short` would leave the sign in doubt.
        const NAMES: [&str; 7] = [
            "i8 int8_t",
            "u8 uint8_t",
            "i16 int16_t",
            "u16 uint16_t",
            "i32 int32_t int",
            "u32 uint32_t",
            "bool boolean",
        ];
        let is_named =
            |names: &&str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name.trim_end()));
        NAMES.iter().position(is_named).map(|at| Self { scalar: Scalar::ALL[at], kind })
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::TEXT {
            return f.write_str("text");
        }
        write!(f, "{}{}", self.scalar, if self.kind == Kind::Array { "[]" } else { "" })
    }
}

/// Why types do not suit a function or its examples. A position counts the inputs, then the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadTypes {
    #[error("type {} is not i8, u8, i16, u16, i32, u32 or bool, with [] for an array, or text", .0 + 1)]
    Unknown(usize),
    #[error("a function has at most {MAX_PARAMS} inputs and one output")]
    TooMany,
    #[error(
        "the function needs {wanted} types, one for each input and then the output's, but there are {found}"
    )]
    Count { found: usize, wanted: usize },
    #[error("type {} is {declared}, but the function has {} there", .position + 1, other_kind(.declared.kind))]
    Kind { position: usize, declared: Declared },
    #[error("example {}: {value} does not fit type {}, {declared}", .example + 1, .position + 1)]
    Misfit { example: usize, position: usize, value: i32, declared: Declared },
    #[error(
        "the helpers would be printed in more than {0} versions; declare fewer different types of arrays"
    )]
    TooManyVersions(usize),
}

const fn other_kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Number => "an array",
        Kind::Array => "no array",
    }
}

/// The parameters' types, and then the result's.
///
/// ```
/// use exempla_core::lang::{Scalar, Types};
///
/// let types: Types = "u8[], u16".parse().unwrap();
/// assert_eq!(types.result().scalar, Scalar::U16);
/// assert_eq!("uint8_t[] -> uint16_t".parse(), Ok(types));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types {
    list: [Declared; MAX_PARAMS + 1],
    params: u8,
}

impl Types {
    const NUMBERS: [Declared; MAX_PARAMS + 1] = [Declared { scalar: Scalar::I32, kind: Kind::Number }; _];

    /// `i32` for every number and element.
    pub fn of(signature: Signature) -> Self {
        let (mut list, params) = (Self::NUMBERS, signature.params().len());
        list.iter_mut().zip(signature.params()).for_each(|(declared, &kind)| declared.kind = kind);
        if signature.returns == Returns::Array {
            list[params].kind = Kind::Array;
        }
        Self { list, params: params as u8 }
    }

    /// The types of a function whose arrays at these positions are text. Nothing if it has no such array.
    pub fn of_text(signature: Signature, text: Positions) -> Option<Self> {
        let mut types = Self::of(signature);
        for (at, declared) in types.list.iter_mut().enumerate() {
            if text >> at & 1 == 1 && declared.kind == Kind::Array {
                *declared = Declared::TEXT;
            }
        }
        let types = if signature.returns == Returns::YesNo { types.giving(Scalar::Bool) } else { types };
        (types.text() != 0).then_some(types)
    }

    /// The positions that are text.
    pub fn text(&self) -> Positions {
        self.all()
            .iter()
            .rev()
            .fold(0, |set, &declared| set << 1 | Positions::from(declared == Declared::TEXT))
    }

    /// The same, with other types for the first parameters or their elements.
    pub fn taking(mut self, scalars: impl IntoIterator<Item = Scalar>) -> Self {
        self.list[..self.params.into()]
            .iter_mut()
            .zip(scalars)
            .for_each(|(declared, scalar)| declared.scalar = scalar);
        self
    }

    /// The same, with another type for the result or its elements.
    pub fn giving(mut self, scalar: Scalar) -> Self {
        self.list[usize::from(self.params)].scalar = scalar;
        self
    }

    /// [`Self::all`], for changing their scalars.
    pub(crate) fn all_mut(&mut self) -> &mut [Declared] {
        &mut self.list[..=self.params.into()]
    }

    /// The parameters' types, and then the result's.
    pub fn all(&self) -> &[Declared] {
        &self.list[..=self.params.into()]
    }

    /// The parameters' types.
    pub fn params(&self) -> &[Declared] {
        &self.list[..self.params.into()]
    }

    /// The result's type.
    pub fn result(&self) -> Declared {
        self.list[usize::from(self.params)]
    }

    /// The position of the first input that does not fit its type, and the value at fault.
    pub fn misfit(&self, inputs: &[&[i32]]) -> Option<(usize, i32)> {
        inputs.iter().zip(self.params()).enumerate().find_map(|(position, (input, declared))| {
            input.iter().find(|&&value| !declared.scalar.holds(value)).map(|&value| (position, value))
        })
    }

    /// Checks that a function with this signature can have these types.
    pub fn suit(&self, signature: Signature) -> Result<(), BadTypes> {
        let plain = Self::of(signature);
        if plain.params != self.params {
            return Err(BadTypes::Count { found: self.all().len(), wanted: plain.all().len() });
        }
        let other = self.all().iter().zip(plain.all()).position(|(ours, plain)| ours.kind != plain.kind);
        other.map_or(Ok(()), |position| Err(BadTypes::Kind { position, declared: self.list[position] }))
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.params().iter().try_for_each(|declared| write!(f, "{declared}, "))?;
        self.result().fmt(f)
    }
}

impl FromStr for Types {
    type Err = BadTypes;

    fn from_str(text: &str) -> Result<Self, BadTypes> {
        let mut types = Self { list: Self::NUMBERS, params: 0 };
        for (at, name) in text.split("->").flat_map(|side| side.split([',', '→'])).enumerate() {
            *types.list.get_mut(at).ok_or(BadTypes::TooMany)? =
                Declared::parse(name.trim()).ok_or(BadTypes::Unknown(at))?;
            types.params = at as u8;
        }
        Ok(types)
    }
}
