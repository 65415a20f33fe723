//! Declared types as each target language has them.

use super::Target;
pub use crate::lang::{BadTypes, Declared, Scalar, Types};
use crate::lang::{Returns, Signature};

impl Scalar {
    /// Its name in a language.
    pub fn name(self, target: Target) -> &'static str {
        target.language().scalar_name(self)
    }
}

impl Types {
    /// The types that code has unless the host declares others.
    pub fn plain(signature: Signature, target: Target) -> Self {
        let is_yes_no = signature.returns == Returns::YesNo;
        Self::of(signature).giving(if is_yes_no { target.language().yes_no() } else { Scalar::I32 })
    }
}
