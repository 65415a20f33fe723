//! The charts of a fit: the formula over the data, and the residuals.

use exempla_core::formula::{Formula, Table};

use super::data::Data;
use crate::plot::{Chart, Mark, Series};

/// Larger tables are drawn from an even spread of their rows.
const MOST_DOTS: usize = 4000;
const CURVE_POINTS: u32 = 600;
const LONGEST_TITLE: usize = 70;

/// One input gives the curve itself. Several give the target against the formula.
pub fn charts(data: &Data, table: &Table, formula: &Formula, equation: &str) -> [Chart; 2] {
    let rows = (0..table.rows()).step_by(table.rows().div_ceil(MOST_DOTS)).map(|row| table.row(row));
    let has_curve = table.inputs() == 1;
    let across = |inputs: &[f64]| if has_curve { inputs[0] } else { formula.value(inputs) };
    let (low, high) = rows
        .clone()
        .map(|(inputs, _)| across(inputs))
        .fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    let line = (0..=CURVE_POINTS).map(|step| low + (high - low) * f64::from(step) / f64::from(CURVE_POINTS));

    let or = |name: &str, default: &str| if name.is_empty() { default } else { name }.to_owned();
    let x_label = if has_curve { or(data.input_names()[0], "x") } else { "formula".to_owned() };
    let title = if equation.len() > LONGEST_TITLE {
        format!("{equation:.LONGEST_TITLE$}...")
    } else {
        equation.to_owned()
    };
    let fit = vec![
        Series::new("data", Mark::Dots, rows.clone().map(|(inputs, target)| (across(inputs), target))),
        Series::new(
            "formula",
            Mark::Line,
            line.map(|x| (x, if has_curve { formula.value(&[x]) } else { x })),
        ),
    ];
    let residuals = vec![
        Series::new(
            "",
            Mark::Dots,
            rows.map(|(inputs, target)| (across(inputs), target - formula.value(inputs))),
        ),
        Series::new("", Mark::Line, [(low, 0.0), (high, 0.0)]),
    ];
    [(title, or(data.target_name(), "y"), fit), ("Residuals".into(), "data minus formula".into(), residuals)]
        .map(|(title, y_label, series)| Chart { title, x_label: x_label.clone(), y_label, series })
}
