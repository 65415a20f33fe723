//! What a fit found, for people and as JSON.

use std::fmt::{self, Display, Formatter};

use exempla_core::formula::{Constant, Noise, Plain, Printer, Proof, Table, rounded};
use exempla_infer::{FitReport, Fitted, Stop};
use serde::Serialize;

use super::data::Data;

/// How many formulas the summary shows on each side of the chosen one.
const ALTERNATIVES: usize = 2;
/// How many outliers it names.
const NAMED_OUTLIERS: usize = 10;

pub struct Outcome<'a> {
    pub report: &'a FitReport,
    /// The index of the formula that is printed.
    pub picked: usize,
    /// The instructions of the paper's machine.
    pub program: Option<Vec<String>>,
    /// The names of a form's constants.
    pub constants: Vec<&'a str>,
    pub data: &'a Data,
    pub table: &'a Table<'a>,
    pub text: &'a Printer<'a>,
    pub is_single: bool,
}

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    picked: JsonFormula,
    exact: bool,
    explains_nothing: bool,
    noise: &'static str,
    outliers: &'a [usize],
    constants: Vec<JsonConstant<'a>>,
    alternatives: Vec<JsonFormula>,
    program: Option<&'a [String]>,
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
    number: usize,
    size: u32,
    rms_error: f64,
    max_error: f64,
    unseen_error: Option<f64>,
    proved: &'static str,
    code: Option<String>,
}

#[derive(Serialize)]
struct JsonConstant<'a> {
    name: &'a str,
    value: f64,
    uncertainty: f64,
}

#[derive(Serialize)]
struct JsonInput<'a> {
    column: &'a str,
    name: &'a str,
    min: f64,
    max: f64,
}

impl Outcome<'_> {
    fn fitted(&self) -> &Fitted {
        &self.report.formulas[self.picked]
    }

    fn is_exact(&self) -> bool {
        self.report.is_exact && self.picked == self.report.chosen
    }

    fn constants(&self) -> impl Iterator<Item = (&str, Constant)> {
        self.constants.iter().copied().zip(self.report.constants.iter().copied())
    }

    pub fn json(&self, code: impl Fn(&Fitted) -> Option<String>) -> Json<'_> {
        let Self { report, data, table, text, .. } = *self;
        let describe = |index: usize| {
            let fitted = &report.formulas[index];
            JsonFormula {
                formula: text.expression(&fitted.formula).to_string(),
                number: index + 1,
                size: fitted.size.round() as u32,
                rms_error: fitted.errors.rms,
                max_error: fitted.errors.largest,
                unseen_error: fitted.unseen_rms,
                proved: match fitted.domain.proof {
                    Proof::None => "nothing",
                    Proof::BetweenRows => "between rows",
                    Proof::Everywhere => "everywhere",
                },
                code: code(fitted),
            }
        };
        let inputs = data.input_names().into_iter().zip(text.inputs()).zip(self.fitted().domain.ranges());
        Json {
            picked: describe(self.picked),
            exact: self.is_exact(),
            explains_nothing: report.explains_nothing,
            noise: match report.noise {
                _ if table.sigmas().is_some() => "given",
                Noise::Even => "even",
                Noise::Proportional => "proportional",
            },
            outliers: &report.outliers,
            constants: self
                .constants()
                .map(|(name, Constant { value, uncertainty })| JsonConstant { name, value, uncertainty })
                .collect(),
            alternatives: (0..report.formulas.len())
                .filter(|&index| index != self.picked)
                .map(describe)
                .collect(),
            program: self.program.as_deref(),
            target: data.target_name(),
            inputs: inputs
                .map(|((column, name), &(min, max))| JsonInput { column, name, min, max })
                .collect(),
            rows: table.rows(),
            sample_rows: report.sample_rows,
            stop: report.stop.name(),
            work: report.work,
            seconds: report.elapsed.as_secs_f64(),
        }
    }

    /// Why a fit that explains nothing is no answer.
    pub fn failure(&self) -> String {
        let (Fitted { formula, errors, .. }, rows) = (self.fitted(), self.table.rows());
        let best = format!("{}, with an RMS error of {:.2e}", self.text.expression(formula), errors.rms);
        let hint = match self.report.stop {
            Stop::Finished => "",
            _ => "; a longer search may find one",
        };
        if formula.is_constant() {
            format!("no formula explains the {rows} targets better than a constant: {best}{hint}")
        } else {
            format!("the form explains the {rows} targets no better than their mean: its best fit is {best}")
        }
    }

    fn write_errors(&self, f: &mut Formatter) -> fmt::Result {
        let (Fitted { errors, unseen_rms, domain, .. }, rows) = (self.fitted(), self.table.rows());
        write!(f, "RMS error {:.2e}, largest {:.2e}, on ", errors.rms, errors.largest)?;
        if !self.report.outliers.is_empty() {
            write!(f, "{} of ", rows - self.report.outliers.len())?;
        }
        write!(f, "{rows} rows{}", if self.is_single { ", in single precision" } else { "" })?;
        match unseen_rms {
            _ if self.is_exact() => f.write_str(": exact")?,
            Some(rms) => write!(f, "; expect {rms:.1e} on new rows")?,
            None => f.write_str("; no row is spare to check it")?,
        }
        if self.report.stop == Stop::Cancelled {
            f.write_str(" (interrupted)")?;
        }
        if domain.proof == Proof::None {
            f.write_str("\nIt may have a pole between the rows.")?;
        }
        Ok(())
    }

    fn write_outliers(&self, f: &mut Formatter) -> fmt::Result {
        let outliers = &self.report.outliers;
        for &row in outliers.iter().take(NAMED_OUTLIERS) {
            let (inputs, target) = self.table.row(row);
            write!(f, "\noutlier, left out: row {}", row + 1)?;
            self.text
                .inputs()
                .iter()
                .zip(inputs)
                .try_for_each(|(name, &value)| write!(f, ", {name} = {}", short(value, 15)))?;
            write!(
                f,
                ": {} where the formula gives {}",
                short(target, 15),
                short(self.fitted().formula.value(inputs), 5)
            )?;
        }
        match outliers.len().saturating_sub(NAMED_OUTLIERS) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more outliers, which --json lists"),
        }
    }

    fn write_constants(&self, f: &mut Formatter) -> fmt::Result {
        for (name, Constant { value, uncertainty }) in self.constants() {
            if uncertainty.is_finite() {
                // The value goes as far as the second digit of its uncertainty.
                let digits = value.abs().log10().floor() - uncertainty.log10().floor() + 2.0;
                write!(
                    f,
                    "\n{name} = {} ± {}",
                    short(value, digits.clamp(1.0, 12.0) as usize),
                    short(uncertainty, 2)
                )?;
            } else {
                write!(f, "\n{name} = {} ± unknown", short(value, 8))?;
            }
        }
        let is_vague = self.report.constants.iter().any(|constant| constant.uncertainty.is_infinite());
        if is_vague && self.table.rows() > self.constants.len() {
            f.write_str("\nThe table cannot tell these constants apart: other values fit as well.")?;
        }
        Ok(())
    }

    fn write_alternatives(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("\n\n--pick         size  RMS error")?;
        let listed = self.report.formulas.iter().enumerate();
        let is_near = |index: usize| {
            [self.picked, self.report.chosen].iter().any(|at| at.abs_diff(index) <= ALTERNATIVES)
        };
        for (index, Fitted { formula, size, errors, .. }) in listed.filter(|&(index, _)| is_near(index)) {
            let kind =
                ["simpler", "chosen", "more exact"][(index.cmp(&self.report.chosen) as i8 + 1) as usize];
            write!(
                f,
                "\n{:<2} {kind:10} {size:5.0}  {:9.2e}  {}",
                index + 1,
                errors.rms,
                self.text.expression(formula)
            )?;
        }
        Ok(())
    }
}

impl Display for Outcome<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_errors(f)?;
        self.write_outliers(f)?;
        self.write_constants(f)?;
        if let Some(program) = &self.program {
            write!(f, "\nprogram: {}", program.join("; "))?;
        }
        if !self.is_exact() && self.report.formulas.len() > 1 {
            self.write_alternatives(f)?;
        }
        Ok(())
    }
}

/// `value` to at most this many significant digits.
fn short(value: f64, digits: usize) -> impl Display {
    Plain(rounded(value, digits))
}
