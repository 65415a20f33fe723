//! Declared types as each target language has them.

use super::Target;
pub use crate::lang::{BadTypes, Declared, Scalar, Types};
use crate::lang::{Kind, Returns, Signature};

impl Scalar {
    /// Its name in a language. Java has no unsigned types, so the signed ones carry their bits.
    pub const fn name(self, target: Target) -> &'static str {
        let names = match target {
            Target::C => ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "bool"],
            Target::Java => ["byte", "byte", "short", "short", "int", "int", "boolean"],
            Target::Rust => ["i8", "u8", "i16", "u16", "i32", "u32", "bool"],
        };
        names[self as usize]
    }
}

impl Declared {
    /// The type that carries the value. Java passes an unsigned number as an `int`, as its library does.
    pub(super) const fn carrier(self, target: Target) -> Scalar {
        match (target, self.scalar, self.kind) {
            (Target::Java, Scalar::U32, _) | (Target::Java, Scalar::U8 | Scalar::U16, Kind::Number) => {
                Scalar::I32
            }
            (_, scalar, _) => scalar,
        }
    }
}

impl Types {
    /// The types that code has unless the host declares others.
    pub fn plain(signature: Signature, target: Target) -> Self {
        let is_bool = signature.returns == Returns::YesNo && target != Target::C;
        Self::of(signature).giving(if is_bool { Scalar::Bool } else { Scalar::I32 })
    }
}
