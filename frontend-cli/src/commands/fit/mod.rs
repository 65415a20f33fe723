//! `exempla fit`: finds the formula behind a table.

mod charts;
mod data;
mod summary;

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use exempla_core::emit::Target;
use exempla_core::formula::{self, Form, Labels, Learning, Operators, Options, PaperMachine, Printer, Table};
use exempla_infer::{FitReport, Fitted, PaperOptions};

pub use self::data::{Columns, Data};
use self::summary::Outcome;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Format, Java, Resources};
use crate::progress::Progress;
use crate::{output, plot};

/// A note says so if single precision multiplies the error by more than this.
const NOTABLE_LOSS: f64 = 1.5;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla fit examples/thermistor.csv --emit c --name celsius")]
pub struct Arguments {
    /// A CSV file, or - for standard input
    #[arg(value_name = "DATA")]
    file: PathBuf,
    /// Use only these, such as "+ * / sqrt" [default: + - * / ^ sqrt exp log sin cos tan asin acos atan tanh abs min max]
    #[arg(long, value_name = "LIST", value_parser = operators, allow_hyphen_values = true)]
    operators: Option<Operators>,
    /// Fit the constants of this formula, such as "a * exp(b * x) + c", instead of searching for one
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, conflicts_with_all = ["operators", "em", "preset", "pick"])]
    form: Option<String>,
    /// Fit every row, however far it lies from the rest
    #[arg(long)]
    keep_outliers: bool,
    /// Search the programs of the four-register machine in Hsiao's paper instead
    #[arg(long, value_parser = ["paper"], ignore_case = true, conflicts_with_all = ["operators", "em"])]
    preset: Option<String>,
    /// What EM rewards the search's moves for, or off
    #[arg(long, value_name = "DESIGN", value_parser = one_of(Learning::ALL), ignore_case = true)]
    em: Option<Learning>,
    /// Take the listed formula with this number instead of the chosen one
    #[arg(long, value_name = "NUMBER", help_heading = "Output")]
    pick: Option<NonZero<usize>>,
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

pub fn run(arguments: Arguments) -> Result {
    let language =
        arguments.java.language(arguments.emit, Target::Java)?.or(arguments.float.then_some(Target::C));
    if arguments.float && language == Some(Target::Python) {
        return Err(Error::bad_input("Python has no single precision: leave out --float"));
    }
    let input = Input::read(&arguments.file)?.in_dialect(arguments.columns.dialect);
    input.spare(arguments.plot.as_deref())?;
    let data = Data::read(&input, &arguments.columns)?;
    output::note(&data.reading);
    let table = data.table().map_err(|cause| input.error(cause))?;
    let operators = arguments.operators.unwrap_or(Operators::ALL);
    let inputs = data.input_names();
    let text = Printer::new(None, Labels { name: data.target_name(), inputs: &inputs }, operators);
    let form = arguments.form.as_deref().map(|form| read_form(form, &text)).transpose()?;

    let (mut report, program) = search(&arguments, &table, form.as_ref()).map_err(|cause| match cause {
        formula::Error::FormDoesNotFit => Error::NotFound(cause.to_string()),
        _ => input.error(cause),
    })?;
    if arguments.float {
        report = in_single_precision(&report, &table, operators).ok_or_else(|| {
            input.error("these numbers are beyond single precision: rescale them, or leave out --float")
        })?;
    }
    let picked = arguments.pick.map_or(report.chosen, |number| number.get() - 1);
    let fitted = report.formulas.get(picked).ok_or_else(|| {
        Error::bad_input(format_args!(
            "--pick is {}, but the formulas are 1 to {}",
            picked + 1,
            report.formulas.len()
        ))
    })?;

    let labels = Labels { name: arguments.name.as_deref().unwrap_or_default(), inputs: &inputs };
    let code = |fitted: &Fitted| {
        let printer = Printer::new(Some(language?), labels, operators)
            .in_class(arguments.java.class())
            .within(&fitted.domain);
        let printer = if arguments.float { printer.in_single_precision() } else { printer };
        Some(printer.definition(&fitted.formula).to_string())
    };
    let constants = form.iter().flat_map(Form::constants).collect();
    let outcome = Outcome {
        report: &report,
        picked,
        program,
        constants,
        data: &data,
        table: &table,
        text: &text,
        is_single: arguments.float,
    };
    let equation = text.definition(&fitted.formula).to_string();
    let explains_nothing = report.explains_nothing && arguments.pick.is_none();
    if arguments.format.json {
        output::print_json(&outcome.json(code))?;
    } else if !explains_nothing {
        output::print(code(fitted).as_ref().unwrap_or(&equation))?;
        output::note(&outcome);
    }
    if let Some(path) = &arguments.plot {
        plot::save(
            path,
            &charts::charts(&data, &table, &report.outliers, &fitted.formula, equation.trim_end()),
        )?;
    }
    if explains_nothing { Err(Error::NotFound(outcome.failure())) } else { Ok(()) }
}

/// A form calls the inputs what printed formulas do.
fn read_form<'a>(form: &'a str, text: &Printer) -> Result<Form<'a>> {
    let names: Vec<&str> = text.inputs().iter().map(|name| &**name).collect();
    Form::parse(form, &names)
        .map_err(|cause| Error::bad_input(format_args!("{cause} (the inputs are: {})", names.join(", "))))
}

/// The report, and the program if it is the paper's machine that searches.
fn search(
    arguments: &Arguments,
    table: &Table,
    form: Option<&Form>,
) -> Result<(FitReport, Option<Vec<String>>), formula::Error> {
    let (settings, defaults) = (arguments.resources.settings(), Options::default());
    if arguments.preset.is_some() {
        let found = exempla_infer::fit_paper_machine(table, &PaperOptions::default(), &settings)?;
        let steps = found.program.iter().map(|&step| PaperMachine::describe(step).to_string());
        return Ok((found.report, Some(steps.collect())));
    }
    let options = Options {
        operators: arguments.operators.unwrap_or(defaults.operators),
        learning: arguments.em.unwrap_or(defaults.learning),
        keeps_outliers: arguments.keep_outliers,
        ..defaults
    };
    let mut progress = Progress::new();
    let show = |error: f32| progress.show(format_args!("error {:.2}% of the target", 100.0 * error));
    let report = match form {
        Some(form) => exempla_infer::fit_form(table, form, &options, &settings, show),
        None => exempla_infer::fit(table, &options, &settings, show),
    };
    Ok((report?, None))
}

/// Also says so if that loses much.
fn in_single_precision(report: &FitReport, table: &Table, operators: Operators) -> Option<FitReport> {
    let single = report.in_single_precision(table, operators)?;
    let [ours, theirs] = [&single, report].map(|report| report.best().errors.rms);
    if !single.is_exact && ours > NOTABLE_LOSS * theirs {
        output::note(format_args!(
            "exempla: single precision raises the RMS error from {theirs:.2e} to {ours:.2e}"
        ));
    }
    Some(single)
}
