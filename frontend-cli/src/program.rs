//! Programs on their way in and out of the command.

use exempla_core::emit::{self, Target};
use exempla_core::lang::{Program, Style, text};

use crate::error::Result;
use crate::input::Input;
use crate::options::Emit;

pub fn parse(saved: &Input) -> Result<(Program, Style<'_>)> {
    text::parse(&saved.text).map_err(|error| saved.error_on(error.line, error.mistake))
}

/// The program in the language that `--emit` names, or else in C.
pub fn code(program: &Program, style: &Style<'_>, language: Option<Emit>) -> String {
    let source = |target| emit::source(program, style, target).to_string();
    match language.unwrap_or(Emit::C) {
        Emit::C => source(Target::C),
        Emit::Java => source(Target::Java),
        Emit::Rust => source(Target::Rust),
        Emit::Program => text::styled(program, style).to_string(),
    }
}
