//! `exempla synth`: finds a function that fits examples.

use exempla_infer::{Report, Stop};
use serde::Serialize;

use crate::cases::{Source, TaskFile};
use crate::error::{Error, Result};
use crate::options::{Code, Emit, Format};
use crate::search::{self, Count, Figures};
use crate::{output, program};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla synth -e '[1, 2, 3] -> 6' -e '[10, -4] -> 6' -e '[7] -> 7'")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    search: search::Options,
}

#[derive(Serialize)]
struct Json {
    found: bool,
    code: Option<String>,
    program: Option<String>,
    examples: usize,
    #[serde(flatten)]
    figures: Figures,
}

pub fn run(arguments: Arguments) -> Result {
    if arguments.source.is_keyboard() {
        output::note("Type one example on each line, such as [1, 2, 3] -> 6, then press Ctrl-D.");
    }
    let input = arguments.source.read()?;
    let file = TaskFile::read(&input)?;
    let task = file.task();
    let mut synthesizer = arguments.search.synthesizer()?;
    let report = search::solve(&mut synthesizer, task, |_| {}).map_err(|cause| input.error(cause))?;

    let style = file.style(arguments.code.name.as_deref().unwrap_or_default());
    let written =
        |language| report.answer.as_ref().map(|answer| program::code(&answer.program, &style, language));
    let code = written(arguments.code.emit);
    if arguments.format.json {
        let (found, program) = (code.is_some(), written(Some(Emit::Program)));
        output::print_json(&Json {
            found,
            code,
            program,
            examples: task.count(),
            figures: (&report).into(),
        })?;
    } else if let Some(code) = code {
        output::print(code)?;
    }
    if report.answer.is_none() {
        return Err(not_found(&report));
    }
    if report.stop == Stop::Cancelled {
        output::note("exempla: interrupted; this is the best fit so far");
    }
    Ok(())
}

fn not_found(report: &Report) -> Error {
    let reason = match report.stop {
        Stop::Finished => "the search has nothing more to try",
        Stop::OutOfBudget => "check the examples, or raise --budget",
        Stop::OutOfTime => "check the examples, or raise --timeout",
        Stop::Cancelled => "interrupted",
    };
    let (candidates, seconds) = (Count(report.candidates), report.elapsed.as_secs_f64());
    Error::NotFound(format!("no program found among {candidates} candidates in {seconds:.1} s: {reason}"))
}
