//! Programs on their way in and out of the command.

use std::path::Path;

use exempla_core::binary;
use exempla_core::emit::{self, BadTypes, Class, Source, Target, Types};
use exempla_core::lang::{Program, Signature, Style, text};
use exempla_core::search::Operators;

use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Emit, Java};

/// Reads a saved program as text. A binary record becomes its text.
pub fn read(path: &Path) -> Result<Input> {
    Input::read_as(path, |name, bytes| {
        if !binary::is_program(&bytes) {
            return Input::decode(name, bytes);
        }
        let loaded =
            binary::load_program(&bytes).map_err(|cause| Error::bad_input(format_args!("{name}: {cause}")));
        let (program, style) = loaded?;
        Ok(Input::new(name, text::styled(&program, &style).to_string()))
    })
}

pub fn parse(saved: &Input) -> Result<(Program, Style<'_>)> {
    text::parse(&saved.text).map_err(|error| saved.error_on(error.line, error.mistake))
}

/// How to write a function.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Code {
    /// The language to print [default: c]
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    pub emit: Option<Emit>,
    /// The function's name [default: f]
    #[arg(long)]
    pub name: Option<String>,
    /// The type of each input and then of the output, such as u8[],u16; from i8 u8 i16 u16 i32 u32 bool text
    #[arg(long, value_name = "TYPE,...", value_parser = str::parse::<Types>)]
    pub types: Option<Types>,
    #[command(flatten)]
    pub java: Java,
}

impl Code {
    pub fn language(&self) -> Result<Emit> {
        Ok(self.java.language(self.emit, Emit::Java)?.unwrap_or(Emit::C))
    }

    /// A writer of programs with this signature. `--name` overrides the name in `style`.
    pub fn writer<'a>(
        &'a self,
        signature: Signature,
        style: Style<'a>,
        forbidden: Operators,
    ) -> Result<Writer<'a>> {
        self.types.map_or(Ok(()), |types| types.suit(signature)).map_err(unsuited)?;
        let target = match self.language()? {
            Emit::C => Some(Target::C),
            Emit::Java => Some(Target::Java),
            Emit::Rust => Some(Target::Rust),
            Emit::Python => Some(Target::Python),
            Emit::Program => None,
        };
        let style = Style { name: self.name.as_deref().unwrap_or(style.name), ..style };
        Ok(Writer { target, style, types: self.types, class: self.java.class(), forbidden })
    }
}

fn unsuited(cause: BadTypes) -> Error {
    Error::bad_input(format_args!("--types: {cause}"))
}

/// Writes programs as the options ask.
pub struct Writer<'a> {
    target: Option<Target>,
    style: Style<'a>,
    types: Option<Types>,
    class: Class<'a>,
    forbidden: Operators,
}

impl Writer<'_> {
    /// The same, with the types that a task's file declares unless `--types` gave others.
    pub fn or_types(self, types: Option<Types>) -> Self {
        Self { types: self.types.or(types), ..self }
    }

    /// Checks that a program, which no search made, does not call its helpers with too many types of arrays.
    pub fn check(&self, program: &Program) -> Result {
        let Some(source) = self.target.map(|target| emit::source(program, &self.style, target)) else {
            return Ok(());
        };
        match self.types {
            Some(types) => source.with_types(types).map(drop).map_err(unsuited),
            None => source.checked().map(drop).map_err(Error::bad_input),
        }
    }

    /// The program in the language of `--emit`.
    pub fn code(&self, program: &Program) -> String {
        self.source(program).map_or_else(|| self.program(program), |source| source.to_string())
    }

    /// The program in Exempla's own text.
    pub fn program(&self, program: &Program) -> String {
        text::styled(&self.typed(program), &self.style).to_string()
    }

    /// The program as a binary record.
    pub fn record(&self, program: &Program) -> Vec<u8> {
        let mut bytes = Vec::new();
        binary::save_program(&self.typed(program), &self.style, &mut bytes);
        bytes
    }

    fn typed(&self, program: &Program) -> Program {
        let declare = |program: Program, types| program.with_types(types).expect("`writer` checked them");
        self.types.into_iter().fold(program.clone(), declare)
    }

    /// The program as source code, if `--emit` names a language.
    pub fn source<'a>(&'a self, program: &'a Program) -> Option<Source<'a>> {
        let plain =
            emit::source(program, &self.style, self.target?).in_class(self.class).without(self.forbidden);
        Some(self.types.map_or(plain, |types| plain.with_types(types).expect("`writer` checked them")))
    }
}
