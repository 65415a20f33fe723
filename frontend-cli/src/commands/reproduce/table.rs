//! Table 2: the programs that EM finds for four functions on the paper's four-register machine.

use std::f64::consts::PI;

use exempla_core::em::{Extraction, Options};
use exempla_core::formula::{Labels, Operators, PaperMachine, Printer, Table};
use exempla_infer::{PaperFit, PaperOptions, Settings, fit_paper_machine};

use crate::error::{Error, Result};
use crate::output;

const ROWS: u32 = 100;
const RUNS: u64 = 10;
/// The third function's step, and the error that a program may have to count as found.
const STEP: f64 = 1e-6;

/// The paper does not give its likelihood's deviation.
const SIGMAS: [f64; 2] = [1.0, 0.01];

/// A function, and the length of the paper's program for it.
type Experiment = (&'static str, fn(f64) -> f64, usize);

const EXPERIMENTS: [Experiment; 4] = [
    ("sin(x) cos(x)", |x| x.sin() * x.cos(), 4),
    ("2 sin(x)^2 + 2 cos(x)", |x| 2.0 * x.sin().powi(2) + 2.0 * x.cos(), 6),
    ("(sin(x + h) - sin(x)) / h", |x| ((x + STEP).sin() - x.sin()) / STEP, 3),
    ("sin(2 cos(x))", |x| (2.0 * x.cos()).sin(), 4),
];

pub fn run(settings: &Settings) -> Result {
    let printer = Printer::new(None, Labels { name: "", inputs: &["x"] }, Operators::ALL);
    let mut lines = vec![format!(
        "Table 2: programs for four functions ({RUNS} runs each; the program is the commonest)"
    )];
    for (name, function, length) in EXPERIMENTS {
        let xs = (0..ROWS).map(|row| PI * (2.0 * f64::from(row) / f64::from(ROWS - 1) - 1.0));
        let cells: Vec<_> = xs.flat_map(|x| [x, function(x)]).collect();
        let table = Table::new(&cells, 1).map_err(Error::bad_input)?;
        let (induction, extraction) = (Options::paper(length), Extraction::Dominant);
        let literal = PaperOptions { induction, extraction, stops_early: false, ..PaperOptions::default() };
        lines.push(name.into());
        let literals =
            SIGMAS.map(|sigma| (format!("paper's, sigma {sigma}"), PaperOptions { sigma, ..literal }));
        for (method, options) in
            literals.into_iter().chain([("our settings".into(), PaperOptions::default())])
        {
            let run = |run| {
                fit_paper_machine(
                    &table,
                    &options,
                    &Settings { seed: settings.seed.wrapping_add(run), ..settings.clone() },
                )
            };
            let runs = (0..RUNS).map(run).collect::<Result<Vec<_>, _>>().map_err(Error::bad_input)?;
            lines.extend(describe(&method, &options, &runs, &printer));
        }
    }
    output::print_lines(lines.iter().map(String::as_str).chain([""]))
}

fn describe(method: &str, options: &PaperOptions, runs: &[PaperFit], printer: &Printer) -> Option<String> {
    let formula = |run: &PaperFit| run.report.best().formula;
    let found = runs.iter().filter(|run| run.report.best().errors.rms < STEP).count();
    let dominant = 100.0 * runs.iter().map(|run| run.dominant_ratio).sum::<f64>() / runs.len() as f64;
    // A search that stops early never counts its last votes.
    let dominant =
        if options.stops_early { String::new() } else { format!(", dominant ratio {dominant:.0}%") };
    let commonest =
        runs.iter().max_by_key(|run| runs.iter().filter(|other| formula(other) == formula(run)).count())?;
    let steps: Vec<_> =
        commonest.program.iter().map(|&step| PaperMachine::describe(step).to_string()).collect();
    let (formula, steps) = (printer.expression(&commonest.report.best().formula), steps.join("; "));
    Some(format!("  {method}: found {found}{dominant}: {formula}\n    {steps}"))
}
