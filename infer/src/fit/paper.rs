//! Fits a table by EM over the paper's machine.

use std::time::Instant;

use exempla_core::em::{self, Extraction, Induction, Instruction};
use exempla_core::formula::{Answer, Error, Evaluator, Formula, Number, PaperMachine, Table};
use exempla_core::resume::Resumable;

use super::drive;
use super::report::{Checker, FitReport, Fitted, ROUNDING, evaluator, largest_target};
use crate::Settings;
use crate::memory::Memory;

/// The longest program that the paper's machine tries.
const PAPER_LENGTH: usize = 10;

/// A program of the paper's machine.
#[derive(Clone, Debug)]
pub struct PaperFit {
    /// Its instructions, for [`PaperMachine::describe`].
    pub program: Vec<Instruction>,
    /// The share of the rows for which it was the best program.
    pub dominant_ratio: f64,
    /// What it computes, as the only formula.
    pub report: FitReport,
}

/// How to search the programs of the paper's machine.
#[derive(Clone, Copy, Debug)]
pub struct PaperOptions {
    /// The settings of the induction, but for its seed.
    pub induction: em::Options,
    /// Which program to take.
    pub extraction: Extraction,
    /// The deviation of the Gaussian likelihood.
    pub sigma: f64,
    /// Whether to stop at a program that fits to six digits.
    pub stops_early: bool,
}

impl Default for PaperOptions {
    fn default() -> Self {
        let induction = em::Options { iterations: 1000, ..em::Options::new(PAPER_LENGTH) };
        Self { induction, extraction: Extraction::BestFit, sigma: 1.0, stops_early: true }
    }
}

/// Fits a table with one input by EM over the paper's four-register machine.
pub fn fit_paper_machine(
    table: &Table,
    options: &PaperOptions,
    settings: &Settings,
) -> Result<PaperFit, Error> {
    let largest = largest_target(table.cells(), table.inputs());
    let (start, mut own_memory) = (Instant::now(), Memory::new(PaperMachine::BYTES)?);
    let machine =
        PaperMachine::new(table, options.sigma, settings.level, settings.seed, &mut own_memory.arena())?;
    let goal = if options.stops_early { machine.log_likelihood(1e-6 * largest) } else { f64::INFINITY };
    let induction = em::Options { goal, seed: settings.seed, ..options.induction };
    let mut memory = Memory::new(Induction::bytes_for(&machine, &induction)?.min(settings.memory))?;
    let mut induction = Induction::new(machine, induction, &mut memory.arena())?;
    let stop = drive(settings, start, |slice| (induction.step(slice), induction.work()));
    // The empty program leaves zero, and stands in for one that is too large to print.
    let found = induction.extract(options.extraction);
    let found = found
        .and_then(|found| Some((found.program, found.dominant_ratio, PaperMachine::formula(found.program)?)));
    let (program, dominant_ratio, formula) =
        found.unwrap_or((&[], 0.0, Formula::constant(Number::fixed(0.0))));
    let errors = evaluator(settings.level, &mut Memory::new(Evaluator::BYTES)?).errors(&formula, table);
    let is_exact = errors.largest <= ROUNDING * largest;
    let answer = Answer { is_exact, ..induction.machine().answer(&formula) };
    let fitted = Fitted {
        formula,
        size: formula.size(1),
        errors,
        unseen_rms: Some(errors.rms),
        domain: answer.domain,
    };
    let report = FitReport {
        sample_rows: em::Machine::observations(induction.machine()),
        stop,
        work: induction.work(),
        elapsed: start.elapsed(),
        ..Checker::new(table, &answer, settings)?.report(&answer, vec![fitted], 0)
    };
    Ok(PaperFit { program: program.to_vec(), dominant_ratio, report })
}
