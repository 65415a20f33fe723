//! `exempla emit`: prints a saved program as source code.

use std::path::PathBuf;

use exempla_core::search::Operators;

use crate::error::Result;
use crate::input::Input;
use crate::options::operators;
use crate::output;
use crate::program::{self, Code};

#[derive(clap::Args)]
pub struct Arguments {
    /// A program, as `synth --emit program` prints it; `-` for standard input
    program: PathBuf,
    /// Keep these operators, such as "/ %", out of the code
    #[arg(long, value_name = "OPERATORS", value_parser = operators, allow_hyphen_values = true)]
    forbid: Vec<Operators>,
    #[command(flatten)]
    code: Code,
}

pub fn run(arguments: Arguments) -> Result {
    let saved = Input::read(&arguments.program)?;
    let (program, style) = program::parse(&saved)?;
    let forbidden = arguments.forbid.into_iter().fold(Operators::default(), Operators::union);
    if forbidden.meets(Operators::used_by(&program)) {
        return Err(saved.error("the program itself uses an operator that --forbid names"));
    }
    let writer = arguments.code.writer(program.signature(), style, forbidden)?;
    writer.check(&program)?;
    output::print(writer.code(&program))
}
