//! The constants of a form that the user wrote.

use exempla_core::formula::{Form, Options, Table};
use exempla_infer::{FitReport, fit_form};

use super::{rows, settings};

fn fit(form: &str, cells: &[f64]) -> FitReport {
    let (table, form) = (Table::new(cells, 1).unwrap(), Form::parse(form, &[""]).unwrap());
    fit_form(&table, &form, &Options::default(), &settings(1000), drop).unwrap()
}

#[track_caller]
fn assert_found<const N: usize>(
    form: &str,
    range: (f64, f64),
    noise: f64,
    constants: [f64; N],
    law: impl Fn([f64; N], f64) -> f64,
) {
    let report = fit(form, &rows(80, [range], noise, |[x]| law(constants, x)));
    for (found, wanted) in report.constants.iter().zip(constants) {
        let is_near = (found.value - wanted).abs() < 4.0 * found.uncertainty;
        assert!(is_near && found.uncertainty < 0.2 * wanted.abs(), "{found:?} is not {wanted}");
    }
    assert!(report.constants.len() == N && report.best().errors.rms < noise);
}

#[test]
fn no_starting_values_are_needed() {
    assert_found("a * exp(b * x) + c", (0.0, 700.0), 0.3, [64.0, -0.0032, 21.0], |[a, b, c], x| {
        a * (b * x).exp() + c
    });
    assert_found("a * sin(w * x + p) + c", (0.0, 0.2), 0.1, [2.0, 314.0, 1.0, 5.0], |[a, w, p, c], x| {
        a * (w * x + p).sin() + c
    });
    assert_found(
        "a * exp(-(x - m)^2 / (2 * s^2))",
        (450.0, 650.0),
        8.0,
        [900.0, 532.0, 7.0],
        |[a, m, s], x| a * (-0.5 * ((x - m) / s).powi(2)).exp(),
    );
    assert_found("1 / (a + b * ln(x)) - 273.15", (1500.0, 35000.0), 0.05, [1e-3, 2.5e-4], |[a, b], x| {
        1.0 / (a + b * x.ln()) - 273.15
    });
}

#[test]
fn a_constant_may_occur_twice() {
    assert_found(
        "d + (a - d) / (1 + (x / c)^b)",
        (10.0, 3000.0),
        0.01,
        [2.1, 0.4, 300.0, 1.4],
        |[d, a, c, b], x| d + (a - d) / (1.0 + (x / c).powf(b)),
    );
}

#[test]
fn a_line_has_the_textbook_uncertainties() {
    // The residuals are 0.2, -0.1, -0.4 and 0.3, and the inputs' squares about their mean sum to 5.
    let report = fit("m * x + b", &[1.0, 3.2, 2.0, 4.9, 3.0, 6.6, 4.0, 9.3]);
    let variance: f64 = 0.3 / 2.0;
    let wanted = [(2.0, (variance / 5.0).sqrt()), (1.0, (variance * 1.5).sqrt())];
    for (found, (value, uncertainty)) in report.constants.iter().zip(wanted) {
        assert!(
            (found.value - value).abs() < 1e-9 && (found.uncertainty - uncertainty).abs() < 1e-9,
            "{found:?}"
        );
    }
}

#[test]
fn a_large_table_is_refitted_whole() {
    let report = fit("a * x^b", &rows(5000, [(1.0, 9.0)], 0.1, |[x]| 1.3 * x.powf(1.7)));
    assert!(report.sample_rows == 5000 && (report.constants[1].value - 1.7).abs() < 1e-3);
}
