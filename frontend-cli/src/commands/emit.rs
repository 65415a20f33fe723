//! `exempla emit`: prints a saved program as source code.

use std::path::PathBuf;

use exempla_core::lang::Style;

use crate::error::Result;
use crate::input::Input;
use crate::options::Code;
use crate::{output, program};

#[derive(clap::Args)]
pub struct Arguments {
    /// A program, as `synth --emit program` prints it; `-` for standard input
    program: PathBuf,
    #[command(flatten)]
    code: Code,
}

pub fn run(arguments: Arguments) -> Result {
    let saved = Input::read(&arguments.program)?;
    let (program, style) = program::parse(&saved)?;
    let name = arguments.code.name.as_deref().unwrap_or(style.name);
    output::print(program::code(&program, &Style { name, ..style }, arguments.code.emit))
}
