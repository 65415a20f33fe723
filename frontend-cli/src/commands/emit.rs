//! `exempla emit`: prints a saved program as source code.

use std::path::PathBuf;

use exempla_core::search::Operators;

use crate::error::Result;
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
    /// Also save the program as a binary record, which firmware can load
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    code: Code,
}

pub fn run(arguments: Arguments) -> Result {
    let saved = program::read(&arguments.program)?;
    let (program, style) = program::parse(&saved)?;
    let forbidden = arguments.forbid.into_iter().fold(Operators::default(), Operators::union);
    if forbidden.meets(Operators::used_by(&program)) {
        return Err(saved.error("the program itself uses an operator that --forbid names"));
    }
    let writer = arguments.code.writer(program.signature(), style, forbidden)?;
    writer.check(&program)?;
    saved.spare(arguments.record.as_deref())?;
    arguments.record.iter().try_for_each(|path| output::save(path, writer.record(&program)))?;
    output::print(writer.code(&program))
}
