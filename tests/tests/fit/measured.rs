//! Tables as a bench gives them: few rows, noise, rounding and bad readings.

use exempla_core::formula::{Node, Operators, Options, Proof};
use exempla_infer::FitReport;
use exempla_tests::Random;

use super::{rows, run, settings, text, uniform};

fn fit(cells: &[f64]) -> FitReport {
    run(cells, 1, &Options::default(), &settings(20))
}

fn is_line(report: &FitReport) -> bool {
    let formula = report.best().formula;
    formula.uses(0)
        && formula
            .nodes()
            .all(|node| matches!(node, Node::Input(_) | Node::Constant(_) | Node::Scale(_) | Node::Add))
}

/// Evenly spaced rows from 1 on, with up to `noise` and two decimals.
fn readings(count: u32, noise: f64, random: &mut Random, law: impl Fn(f64) -> f64) -> Vec<f64> {
    let row = |x: f64| [x, ((law(x) + uniform(random, -noise, noise)) * 100.0).round() / 100.0];
    (1..=count).map(f64::from).flat_map(row).collect()
}

#[test]
fn short_noisy_lines_are_lines() {
    let (mut random, mut lines, mut covered) = (Random::new(3), 0, 0);
    for count in (4..=8).cycle().take(30) {
        let (slope, offset) = (uniform(&mut random, 1.0, 9.0), uniform(&mut random, -20.0, 20.0));
        let noise = 0.017 * slope * f64::from(count - 1);
        let report = fit(&readings(count, noise, &mut random, |x| slope * x + offset));
        assert!(!report.is_exact && report.best().domain.proof == Proof::Everywhere);
        lines += usize::from(is_line(&report) && report.outliers.is_empty());
        covered += usize::from(report.best().unseen_rms > Some(0.5 * noise / 3f64.sqrt()));
    }
    assert!(lines >= 27 && covered >= 27, "{lines} lines, {covered} honest errors");
}

#[test]
fn two_rows_give_the_line_through_them() {
    for cells in [[512.0, 21.3, 803.0, 58.9], [1.0, 1.0, 2.0, 4.0]] {
        let report = fit(&cells);
        assert!(is_line(&report) && report.best().errors.largest < 1e-5);
        assert!(!report.is_exact && report.best().unseen_rms.is_none());
    }
}

#[test]
fn exact_takes_spare_rows() {
    let line = |count| fit(&readings(count, 0.0, &mut Random::new(0), |x| 1.37 * x + 2.11));
    assert_eq!(
        [3, 6].map(line).map(|report| (is_line(&report), report.is_exact)),
        [(true, false), (true, true)]
    );
}

#[test]
fn round_targets_are_set_points() {
    assert!(is_line(&fit(&[4.03, 0.0, 7.97, 2.5, 12.04, 5.0, 15.98, 7.5, 20.02, 10.0])));
    let ohms = |celsius: f64| (1e4 * (3950.0 * (1.0 / (celsius + 273.15) - 1.0 / 298.15)).exp()).round();
    let sheet: Vec<_> =
        (-2..9).map(|step| f64::from(10 * step)).flat_map(|celsius| [ohms(celsius), celsius]).collect();
    assert!(fit(&sheet).best().errors.largest < 0.02);
}

#[test]
fn a_power_law_is_found_in_six_rows() {
    let cells: Vec<_> = [0.41f64, 0.77, 1.3, 2.9, 5.1, 9.8]
        .iter()
        .flat_map(|&a| [a, (a.powf(1.5) * 1e3).round() / 1e3])
        .collect();
    assert_eq!(text(&fit(&cells), Operators::ALL), "a^1.5");
}

#[test]
fn a_noisy_slope_is_not_pi() {
    for slope in [std::f64::consts::PI, std::f64::consts::FRAC_1_PI, 0.1013, 0.399] {
        let report = fit(&rows(100, [(1.0, 10.0)], 0.05 * slope, |[a]| slope * a));
        assert!(is_line(&report) && !text(&report, Operators::ALL).contains("pi"));
    }
}

#[test]
fn bad_readings_are_named_wherever_they_are() {
    let law = |x: f64| 40.0 * (-x / 9.0).exp();
    let cases: [(u32, &[usize], f64); 5] = [
        (8, &[3], 0.0),
        (12, &[0], -127.0),
        (12, &[11], 9.9e37),
        (20, &[4, 5, 17], 85.0),
        (40, &[0, 3, 4, 9, 10, 17, 18], 0.0),
    ];
    for (count, bad, reading) in cases {
        let mut cells = readings(count, 0.1, &mut Random::new(count.into()), law);
        bad.iter().for_each(|row| cells[2 * row + 1] = reading);
        let report = fit(&cells);
        assert_eq!(report.outliers, bad, "{}", text(&report, Operators::ALL));
        assert!((report.best().formula.value(&[4.5]) - law(4.5)).abs() < 0.2);
    }
}

#[test]
fn a_narrow_peak_is_no_outlier() {
    let cells = readings(80, 0.05, &mut Random::new(2), |x| 2.0 + 5.0 * (-(x - 33.6).powi(2) / 6.0).exp());
    let report = run(&cells, 1, &Options::default(), &settings(300));
    assert!(report.outliers.is_empty() && report.best().errors.rms < 0.05);
}
