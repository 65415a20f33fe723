//! `exempla synth`: finds a function that fits examples.

mod advice;
mod dialogue;
mod findings;

use std::path::PathBuf;
use std::sync::Arc;

use exempla_core::emit::{Scalar, Tests};
use exempla_core::lang::{Library, Program, Sketch, Style, text};
use exempla_core::search::Ending;
use exempla_core::task::Task;
use exempla_infer::written::Values;
use exempla_infer::{Assessment, Hints, Report, Runner, Stop};
use serde::Serialize;

use self::dialogue::Dialogue;
use self::findings::{Findings, Trust};
use crate::cases::{self, Source, Tables, TaskFile, Wanted};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Emit, Format};
use crate::output;
use crate::program::{Code, Writer};
use crate::search::{self, Count, Figures};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla synth -e '[1, 2, 3] -> 6' -e '[10, -4] -> 6' -e '[7] -> 7'")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Ask for the output of inputs that rivals disagree on, until the answer is sure
    #[arg(short, long)]
    interactive: bool,
    /// Save all the examples, with those gathered: as JSON or CSV by the extension, or else as typed lines.
    /// The task's own file is only added to
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    code: Code,
    /// Write the examples as a test of the code: below it, or with =FILE in that file
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, help_heading = "Output")]
    emit_tests: Option<Option<PathBuf>>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    tables: Tables,
    #[command(flatten)]
    search: search::Options,
    /// Show the steps that were tried, and why the answer won
    #[arg(long, help_heading = "Output")]
    explain: bool,
    /// Print a function that fits even if it is very probably a coincidence
    #[arg(long, help_heading = "Output")]
    keep_coincidence: bool,
    /// Only fill the holes of this program
    #[arg(long, value_name = "FILE", help_heading = "Hints")]
    sketch: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    found: bool,
    code: Option<String>,
    program: Option<String>,
    examples: usize,
    #[serde(flatten)]
    trust: Trust<'a>,
    #[serde(flatten)]
    figures: Figures,
}

pub fn run(arguments: Arguments) -> Result {
    let Arguments { source, code, search, tables, .. } = &arguments;
    if (code.language()?, arguments.emit_tests.is_some()) == (Emit::Program, true) {
        return Err(Error::bad_input("--emit-tests needs --emit c, java, rust or python"));
    }
    let input = if arguments.interactive { source.read_paragraph() } else { source.read(true) }?;
    let input = input.in_dialect(tables.dialect);
    let save = arguments.save.as_deref();
    let read =
        [input.path.as_deref(), arguments.sketch.as_deref()].into_iter().chain(search.files().map(Some));
    output::keep_apart(
        &read.collect::<Vec<_>>(),
        &[save.filter(|path| !input.is_at(path)), arguments.emit_tests.as_ref().and_then(Option::as_deref)],
    )?;
    let sketch_file = arguments.sketch.as_deref().map(Input::read).transpose()?;
    let hints = search.hints(source.digits())?;
    let sketch = sketch_file.as_ref().map(|file| parse_sketch(file, hints.library()));
    let (sketch, sketched) = sketch.transpose()?.unzip();
    let params = sketched.iter().flat_map(|style| style.params).filter(|name| !name.is_empty());
    let wanted = Wanted { params: &params.collect::<Vec<_>>(), needs_outputs: true, choice: &tables.choice };
    let values = Values::new(source.digits());
    let values = code
        .types
        .or(sketch.as_ref().and_then(|sketch| sketch.types()))
        .into_iter()
        .fold(values, Values::declared);
    let mut file = TaskFile::read(&input, values, search.tolerance(), wanted)?;
    output::note(&file.summary);
    let hints = Hints { sketch, ..hints };
    let (wording, forbidden) = (file.wording.clone(), hints.forbidden);
    let style = Style { notation: wording.notation, ..sketched.unwrap_or(wording.style("")) };
    let types = file.values.types().filter(|types| types.suit(file.task().signature()).is_ok());
    let writer = code.writer(file.task().signature(), style, forbidden)?.or_types(types);
    let mut synthesizer = search.synthesizer(hints)?;
    synthesizer.explains = arguments.explain;

    let mut dialogue = arguments.interactive.then(|| Dialogue::new(synthesizer.settings.cancel.clone()));
    save.map_or(Ok(()), |path| file.save(&input, path))?;
    let report = loop {
        let report = search::solve(&synthesizer, file.task(), |_| {}).map_err(|cause| input.error(cause))?;
        if !dialogue.as_mut().is_some_and(|dialogue| dialogue.adds_example(&report, &input, &mut file)) {
            break report;
        }
        save.map_or(Ok(()), |path| file.save_last(&input, path, wanted))?;
    };

    report.explanation.iter().flat_map(|text| text.lines()).for_each(output::note);
    let answer = if arguments.keep_coincidence { report.answer.as_ref() } else { report.credible_answer() };
    let is_withheld = answer.is_none() && report.answer.is_some();
    let findings = Findings { report: &report, input: &input, file: &file, is_withheld };
    let answer = answer.map(|answer| &answer.program);
    let remark = report.assessment.as_ref().and_then(Assessment::remark).unwrap_or_default();
    if let Some((program, types)) = answer.zip(types).filter(|_| search.tolerance() > 0) {
        warn_of_wrapping(program, types.result().scalar, file.task());
    }
    let code = answer.map(|program| arguments.written(&writer, program, &remark, &file)).transpose()?;
    if arguments.format.json {
        output::print_json(&Json {
            found: code.is_some(),
            code,
            program: answer.map(|program| writer.program(program)),
            examples: file.examples.count(),
            trust: findings.json(&writer),
            figures: (&report).into(),
        })?;
    } else {
        code.map_or(Ok(()), output::print)?;
        findings.notes(&writer, arguments.interactive).into_iter().for_each(output::note);
    }
    if answer.is_none() {
        let is_puzzling = report.stop != Stop::Cancelled && report.likely_typo().is_none();
        advice::for_data(file.task()).filter(|_| is_puzzling).into_iter().for_each(output::note);
        return Err(not_found(&report));
    }
    if report.stop == Stop::Cancelled {
        output::note("exempla: interrupted; this is the best fit so far");
    }
    Ok(())
}

fn parse_sketch<'a>(input: &'a Input, library: Library<'_>) -> Result<(Arc<Sketch>, Style<'a>)> {
    let (sketch, style) = text::parse_sketch_with(&input.text, library)
        .map_err(|error| input.error_on(error.line, error.mistake))?;
    Ok((sketch.into(), style))
}

impl Arguments {
    /// The code to print. A test that has a file of its own is saved.
    fn written(
        &self,
        writer: &Writer<'_>,
        program: &Program,
        remark: &str,
        file: &TaskFile,
    ) -> Result<String> {
        let Some(source) = writer.source(program).map(|source| source.remarking(remark)) else {
            return Ok(writer.code(program));
        };
        let Some(place) = &self.emit_tests else { return Ok(source.to_string()) };
        let task = file.task();
        let misses: Vec<_> = Runner::default().misses(program, task).collect();
        let tests = Tests { task, misses: &misses };
        if let too_many @ 1.. = tests.left_out() - misses.len() {
            output::note(format_args!(
                "exempla: the test leaves out {too_many} examples, to stay compilable"
            ));
        }
        match place {
            Some(path) => output::save(path, source.tests(tests).to_string()).map(|()| source.to_string()),
            None => Ok(source.and_tests(tests).to_string()),
        }
    }
}

/// An output that is within the tolerance may be just outside its type.
fn warn_of_wrapping(program: &Program, scalar: Scalar, task: Task<'_>) {
    let mut runner = Runner::default();
    let wrapped = (0..task.count()).find_map(|index| {
        let result = runner.run(program, &cases::example(task, index).0).ok()?;
        result.as_slice().iter().find(|&&value| !scalar.holds(value)).map(|&value| (index + 1, value))
    });
    if let Some((example, value)) = wrapped {
        let converted = scalar.convert(value);
        output::note(format_args!(
            "exempla: the answer gives {value} for example {example}, which is {converted} as {scalar}; widen the type"
        ));
    }
}

fn not_found(report: &Report) -> Error {
    let reason = match report.stop {
        Stop::Cancelled => "interrupted",
        _ if report.likely_typo().is_some() => "correct that example, or give --allow-misses 1",
        Stop::Finished if report.ending == Some(Ending::Memory) => {
            "the search has used up its memory; raise --memory"
        }
        Stop::Finished => "the search has nothing more to try",
        Stop::OutOfBudget => "check the examples, or raise --budget",
        Stop::OutOfTime => "check the examples, or raise --timeout",
    };
    let (candidates, seconds) = (Count(report.candidates), report.elapsed.as_secs_f64());
    if report.answer.is_some() {
        let advice = if report.likely_typo().is_some() { reason } else { "add examples, or raise --timeout" };
        return Error::NotFound(format!(
            "the best fit among {candidates} candidates in {seconds:.1} s is very probably a coincidence: {advice}; \
             --keep-coincidence prints it"
        ));
    }
    Error::NotFound(format!("no program found among {candidates} candidates in {seconds:.1} s: {reason}"))
}
