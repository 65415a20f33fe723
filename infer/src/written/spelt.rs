//! Values and users' text on their way back to the user.

use std::fmt;

use exempla_core::lang::Notation;
use exempla_core::lang::text::Literal;

use crate::Value;

/// A value as a typed line spells it.
#[derive(Clone, Copy, Debug)]
pub struct Spelt<'a>(pub &'a Value<'a>, pub Notation);

impl fmt::Display for Spelt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let literal = |value| Literal { value, notation: self.1 };
        match self.0 {
            Value::Number(number) => literal(*number).fmt(f),
            Value::YesNo(yes) => yes.fmt(f),
            Value::Text(_) => serde_json::Value::from(self.0.to_text()).fmt(f),
            Value::Array(elements) => {
                f.write_str("[")?;
                for (at, &element) in elements.iter().enumerate() {
                    write!(f, "{}{}", if at == 0 { "" } else { ", " }, literal(element))?;
                }
                f.write_str("]")
            }
        }
    }
}

/// The user's text as a message quotes it: short, and without control characters.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
