//! `exempla fit`: finds the formula behind a table.

mod charts;
mod data;

use std::fmt::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use exempla_core::emit::Target;
use exempla_core::formula::{Labels, Learning, Noise, Operators, Options, PaperMachine, Printer, Table};
use exempla_infer::{FitReport, Fitted, PaperOptions, Stop};
use serde::Serialize;

pub use self::data::{Columns, Data};
use crate::error::Result;
use crate::input::Input;
use crate::options::{Format, Java, Resources};
use crate::progress::Progress;
use crate::{output, plot};

/// How many formulas the summary shows on each side of the chosen one.
const ALTERNATIVES: usize = 2;
/// A note says so if single precision multiplies the error by more than this.
const NOTABLE_LOSS: f64 = 1.5;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla fit examples/thermistor.csv --emit c --name celsius")]
pub struct Arguments {
    /// A CSV file, or - for standard input
    #[arg(value_name = "DATA")]
    file: PathBuf,
    /// Use only these, such as "+ * / sqrt" [default: + - * / ^ sqrt exp log sin cos tanh abs]
    #[arg(long, value_name = "LIST", value_parser = operators, allow_hyphen_values = true)]
    operators: Option<Operators>,
    /// Search the programs of the four-register machine in Hsiao's paper instead
    #[arg(long, value_parser = ["paper"], ignore_case = true, conflicts_with_all = ["operators", "em"])]
    preset: Option<String>,
    /// What EM rewards the search's moves for, or off
    #[arg(long, value_name = "DESIGN", value_parser = one_of(Learning::ALL), ignore_case = true)]
    em: Option<Learning>,
    /// Print a function in this language instead of the formula
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of(LANGUAGES), ignore_case = true, help_heading = "Output")]
    emit: Option<Target>,
    /// The function's name [default: f]
    #[arg(long, help_heading = "Output")]
    name: Option<String>,
    /// Compute in single precision, and give the errors of that [default language: c]
    #[arg(long, help_heading = "Output")]
    float: bool,
    #[command(flatten)]
    java: Java,
    /// Draw the fit and its residuals
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    resources: Resources,
}

const LANGUAGES: [(&str, Target); 4] =
    [("c", Target::C), ("java", Target::Java), ("rust", Target::Rust), ("python", Target::Python)];

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |wanted| {
        choices
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&wanted))
            .map(|(_, value)| value)
            .ok_or("no such value")
    })
}

fn operators(list: &str) -> Result<Operators, String> {
    Operators::parse(list).map_err(|unknown| unknown.to_string())
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    best: JsonFormula,
    code: Option<String>,
    exact: bool,
    noise: &'static str,
    alternatives: Vec<JsonFormula>,
    program: Option<Vec<String>>,
    target: &'a str,
    inputs: Vec<JsonInput<'a>>,
    rows: usize,
    sample_rows: usize,
    stop: &'static str,
    work: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct JsonFormula {
    formula: String,
    size: u32,
    rms_error: f64,
    max_error: f64,
}

#[derive(Serialize)]
struct JsonInput<'a> {
    column: &'a str,
    name: &'a str,
}

pub fn run(arguments: Arguments) -> Result {
    let language =
        arguments.java.language(arguments.emit, Target::Java)?.or(arguments.float.then_some(Target::C));
    let input = Input::read(&arguments.file)?.in_dialect(arguments.columns.dialect);
    input.spare(arguments.plot.as_deref())?;
    let data = Data::read(&input, &arguments.columns)?;
    output::note(&data.reading);
    let table = data.table().map_err(|cause| input.error(cause))?;
    let defaults = Options::default();
    let operators = arguments.operators.unwrap_or(defaults.operators);
    let inputs = data.input_names();
    let text = Printer::new(None, Labels { name: data.target_name(), inputs: &inputs }, operators);

    let settings = arguments.resources.settings();
    let searched = if arguments.preset.is_some() {
        exempla_infer::fit_paper_machine(&table, &PaperOptions::default(), &settings).map(|found| {
            let steps = found.program.iter().map(|&step| PaperMachine::describe(step).to_string());
            (found.report, Some(steps.collect::<Vec<_>>()))
        })
    } else {
        let options = Options { operators, learning: arguments.em.unwrap_or(defaults.learning), ..defaults };
        let mut progress = Progress::new();
        let show = |error: f32| progress.show(format_args!("error {:.2}% of the target", 100.0 * error));
        exempla_infer::fit(&table, &options, &settings, show).map(|report| (report, None))
    };
    let (mut report, program) = searched.map_err(|cause| input.error(cause))?;
    if arguments.float {
        let single = report.in_single_precision(&table, operators);
        let single = single.ok_or_else(|| {
            input.error("these numbers are beyond single precision: rescale them, or leave out --float")
        })?;
        let [ours, theirs] = [&single, &report].map(|report| report.best().errors.rms);
        if !single.is_exact && ours > NOTABLE_LOSS * theirs {
            output::note(format_args!(
                "exempla: single precision raises the RMS error from {theirs:.2e} to {ours:.2e}"
            ));
        }
        report = single;
    }

    let formula = &report.best().formula;
    let equation = text.definition(formula).to_string();
    let labels = Labels { name: arguments.name.as_deref().unwrap_or_default(), inputs: &inputs };
    let code = language.map(|language| {
        let printer = Printer::new(Some(language), labels, operators).in_class(arguments.java.class());
        if arguments.float { printer.in_single_precision() } else { printer }.definition(formula).to_string()
    });
    if arguments.format.json {
        output::print_json(&Json { code, program, ..json(&report, &text, &data, &table) })?;
    } else {
        output::print(code.as_ref().unwrap_or(&equation))?;
        output::note(summary(&report, &text, &table, program.as_deref(), arguments.float));
    }
    let draw =
        |path: PathBuf| plot::save(&path, &charts::charts(&data, &table, formula, equation.trim_end()));
    arguments.plot.map_or(Ok(()), draw)
}

fn json<'a>(report: &FitReport, text: &'a Printer, data: &'a Data, table: &Table) -> Json<'a> {
    let describe = |fitted: &Fitted| JsonFormula {
        formula: text.expression(&fitted.formula).to_string(),
        size: fitted.size.round() as u32,
        rms_error: fitted.errors.rms,
        max_error: fitted.errors.largest,
    };
    let others = report.formulas.iter().enumerate().filter(|&(index, _)| index != report.chosen);
    Json {
        best: describe(report.best()),
        code: None,
        exact: report.is_exact,
        noise: if report.noise == Noise::Even { "even" } else { "proportional" },
        alternatives: others.map(|(_, fitted)| describe(fitted)).collect(),
        program: None,
        target: data.target_name(),
        inputs: data
            .input_names()
            .into_iter()
            .zip(text.inputs())
            .map(|(column, name)| JsonInput { column, name })
            .collect(),
        rows: table.rows(),
        sample_rows: report.sample_rows,
        stop: report.stop.name(),
        work: report.work,
        seconds: report.elapsed.as_secs_f64(),
    }
}

/// The chosen formula's error, and unless it is exact, its neighbours.
fn summary(
    report: &FitReport,
    text: &Printer,
    table: &Table,
    program: Option<&[String]>,
    is_single: bool,
) -> String {
    let (errors, rows) = (report.best().errors, table.rows());
    let mut summary = format!("RMS error {:.2e}, largest {:.2e}, on {rows} rows", errors.rms, errors.largest);
    summary += if is_single { ", in single precision" } else { "" };
    summary += if report.is_exact { ": exact" } else { "" };
    summary += if report.stop == Stop::Cancelled { " (interrupted)" } else { "" };
    if let Some(program) = program {
        summary += &format!("\nprogram: {}", program.join("; "));
    }
    let shown =
        report.formulas.iter().enumerate().filter(|(index, _)| index.abs_diff(report.chosen) <= ALTERNATIVES);
    if !report.is_exact && report.formulas.len() > 1 {
        summary += "\n\n            size  RMS error";
        for (index, Fitted { formula, size, errors }) in shown {
            let kind = ["simpler", "chosen", "more exact"][(index.cmp(&report.chosen) as i8 + 1) as usize];
            // Writing to a string cannot fail.
            let _ =
                write!(summary, "\n{kind:10} {size:5.0}  {:9.2e}  {}", errors.rms, text.expression(formula));
        }
    }
    summary
}
