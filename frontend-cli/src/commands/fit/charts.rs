//! The charts of a fit: the formula over the data, and the residuals.

use exempla_core::formula::{Formula, Table};

use super::data::Data;
use crate::plot::{Chart, Mark, Scale, Series};

/// Larger tables are drawn from an even spread of their rows.
const MOST_DOTS: usize = 4000;
const CURVE_POINTS: u32 = 600;
const LONGEST_TITLE: usize = 70;

/// One input gives the curve itself. Several give the target against the formula.
pub fn charts(
    data: &Data,
    table: &Table,
    outliers: &[usize],
    formula: &Formula,
    equation: &str,
) -> [Chart; 2] {
    let has_curve = table.inputs() == 1;
    let across = |inputs: &[f64]| if has_curve { inputs[0] } else { formula.value(inputs) };
    let rows = (0..table.rows()).step_by(table.rows().div_ceil(MOST_DOTS));
    let rows = rows.filter(|row| outliers.binary_search(row).is_err()).map(|row| table.row(row));
    let points: Vec<_> = rows.clone().map(|(inputs, target)| (across(inputs), target)).collect();
    let (xs, ys): (Vec<_>, Vec<_>) = points.iter().copied().unzip();
    let (x_scale, mut y_scale) = (Scale::suiting(&xs), Scale::suiting(&ys));
    let (low, high) = bounds(&xs);
    let line = x_scale.steps(low, high, CURVE_POINTS);
    let line: Vec<_> = line.map(|x| (x, if has_curve { formula.value(&[x]) } else { x })).collect();
    if line.iter().any(|&(_, y)| y <= 0.0) {
        y_scale = Scale::Linear;
    }

    let or = |name: &str, default: &str| if name.is_empty() { default } else { name }.to_owned();
    let x_label = if has_curve { or(data.input_names()[0], "x") } else { "formula".to_owned() };
    let title = if equation.len() > LONGEST_TITLE {
        format!("{equation:.LONGEST_TITLE$}...")
    } else {
        equation.to_owned()
    };
    let mut fit = vec![Series::new("data", Mark::Dots, points), Series::new("formula", Mark::Line, line)];
    if !outliers.is_empty() {
        // A wild reading would flatten the rest, so it is drawn at their edge.
        let (bottom, top) = bounds(&ys);
        let wild = outliers.iter().take(MOST_DOTS).map(|&row| table.row(row));
        let pinned = wild.map(|(inputs, target)| (across(inputs), target.clamp(bottom, top)));
        fit.push(Series::new("outliers (at the edge if beyond it)", Mark::Dots, pinned));
    }
    let residuals = vec![
        Series::new(
            "",
            Mark::Dots,
            rows.map(|(inputs, target)| (across(inputs), target - formula.value(inputs))),
        ),
        Series::new("", Mark::Line, [(low, 0.0), (high, 0.0)]),
    ];
    let chart = |title, y_label, y_scale, series| Chart {
        title,
        x_label: x_label.clone(),
        y_label,
        x_scale,
        y_scale,
        series,
    };
    [
        chart(title, or(data.target_name(), "y"), y_scale, fit),
        chart("Residuals".into(), "data minus formula".into(), Scale::Linear, residuals),
    ]
}

fn bounds(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}
