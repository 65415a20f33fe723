//! What becomes of a fit when its code computes in single precision.

use exempla_core::emit::Target;
use exempla_core::formula::{Labels, Operators, Printer, Table};

use super::report::{FitReport, Fitted, cells_without, largest_target};

/// An error below this share of the largest target is the rounding of a few operations.
const ROUNDING: f64 = 16.0 * f32::EPSILON as f64;

impl FitReport {
    /// This report with the errors that code in single precision has on `table`. `operators` are
    /// the printer's, as they decide the order of its operations.
    ///
    /// Formulas that leave the range of single precision are dropped, and there is no report if that
    /// leaves only a constant. A smaller formula becomes the chosen one if it is now more exact.
    pub fn in_single_precision(&self, table: &Table, operators: Operators) -> Option<Self> {
        let cells = cells_without(table, &self.outliers);
        let table = &Table::new(&cells, table.inputs()).ok()?;
        let printer = Printer::new(Some(Target::C), Labels { name: "", inputs: &[] }, operators);
        let recheck = |fitted: &Fitted| {
            let errors = printer.errors_in_single_precision(&fitted.formula, table);
            let unseen_rms = fitted.unseen_rms.map(|rms| rms.max(errors.rms));
            errors.rms.is_finite().then_some(Fitted { errors, unseen_rms, ..*fitted })
        };
        let (up_to_chosen, larger) = self.formulas.split_at(self.chosen + 1);
        let mut formulas: Vec<_> = up_to_chosen.iter().filter_map(recheck).collect();
        let most_exact =
            (0..formulas.len()).min_by(|&a, &b| formulas[a].errors.rms.total_cmp(&formulas[b].errors.rms));
        formulas.extend(larger.iter().filter_map(recheck));
        let chosen = most_exact.unwrap_or(0);
        let is_rounding =
            formulas.get(chosen)?.errors.largest <= ROUNDING * largest_target(&cells, table.inputs());
        let is_lost = formulas[chosen].formula.is_constant() && !self.best().formula.is_constant();
        if is_lost && recheck(self.best()).is_none() {
            return None;
        }
        let explains_nothing = self.explains_nothing || is_lost;
        Some(Self {
            explains_nothing,
            formulas,
            chosen,
            is_exact: self.is_exact && is_rounding,
            ..self.clone()
        })
    }
}
