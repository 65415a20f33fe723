//! The short way in: examples go in, and a function comes out that can be called, printed and saved.

use exempla_core::binary::{self, BadRecord};
use exempla_core::emit::{self, BadTypes, Target, Types};
use exempla_core::lang::{Program, Style};

use crate::{Assessment, Examples, Report, RunError, Runner, Settings, StartError, Synthesizer, Value};

/// A program that was found, or loaded.
#[derive(Clone, Debug)]
pub struct Function {
    /// It fits every example that it was found from.
    pub program: Program,
    /// How far it can be trusted. A function that was loaded has none.
    pub assessment: Option<Assessment>,
}

/// Why examples gave no function.
#[derive(Debug, thiserror::Error)]
pub enum NotFound {
    /// The search could not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// Nothing fits, or only a coincidence. The report may name an example that looks mistyped.
    #[error("no function was found that explains the examples")]
    NoAnswer(Box<Report>),
}

/// [`Synthesizer::function`], with the default [`Settings`]: every core, for up to ten seconds.
pub fn synthesize(examples: &Examples) -> Result<Function, NotFound> {
    Synthesizer::new(Settings::default()).map_err(StartError::from)?.function(examples)
}

impl Synthesizer {
    /// The likeliest function that fits `examples`, unless it is very probably a coincidence.
    pub fn function(&self, examples: &Examples) -> Result<Function, NotFound> {
        let task = examples.task().ok_or(StartError::NoExamples)?;
        let report = self.solve(task, &mut |_| {})?;
        let Some(answer) = report.credible_answer() else { return Err(NotFound::NoAnswer(report.into())) };
        let as_text = Types::of_text(task.signature(), task.text()).filter(|_| task.text() != 0);
        let typed = as_text.and_then(|types| answer.program.clone().with_types(types).ok());
        Ok(Function {
            program: typed.unwrap_or_else(|| answer.program.clone()),
            assessment: report.assessment,
        })
    }
}

impl Function {
    /// Its result for `inputs`, on the interpreter. A [`Runner`] limits the steps, and is faster for many calls.
    pub fn call(&self, inputs: &[Value<'_>]) -> Result<Value<'static>, RunError> {
        Runner::default().run(&self.program, inputs)
    }

    /// A whole file of source code. Any `name` is made a safe identifier.
    pub fn source(&self, name: &str, target: Target) -> Result<String, BadTypes> {
        let style = Style { name, ..Style::default() };
        let remark = self.assessment.as_ref().and_then(Assessment::remark).unwrap_or_default();
        Ok(emit::source(&self.program, &style, target).checked()?.remarking(&remark).to_string())
    }

    /// A versioned record under a checksum, which the command, C and Java load too.
    pub fn save(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        binary::save_program(&self.program, &Style::default(), &mut bytes);
        bytes
    }

    /// Reads what [`Self::save`] wrote. A cut or damaged record is refused.
    pub fn load(bytes: &[u8]) -> Result<Self, BadRecord> {
        Ok(Self { program: binary::load_program(bytes)?.0, assessment: None })
    }
}
