//! What the search finds, and that nothing but the seed and the budget changes it.

use std::num::NonZero;

use exempla_core::formula::{Learning, Noise, Operator, Operators, Options, Table};
use exempla_infer::{PaperOptions, Settings, Stop, fit_paper_machine, levels};
use exempla_tests::Random;

use super::{rows, run, settings, text, uniform};

const WIDE: (f64, f64) = (1.0, 5.0);

#[track_caller]
fn assert_found<const N: usize>(ranges: [(f64, f64); N], law: impl Fn([f64; N]) -> f64, expected: &str) {
    let report = run(&rows(100, ranges, 0.0, law), N, &Options::default(), &settings(1000));
    assert_eq!(
        (&*text(&report, Operators::ALL), report.is_exact, report.stop),
        (expected, true, Stop::Finished)
    );
}

#[test]
fn laws_come_back_tidy() {
    assert_found(
        [WIDE; 3],
        |[a, b, c]| a * b / (4.0 * std::f64::consts::PI * c * c),
        "a * b / (4 * pi * c^2)",
    );
    assert_found([(0.0, 100.0)], |[a]| 3.3 * (-a / 47.0).exp(), "3.3 * exp(-a / 47)");
    assert_found(
        [(0.0, 400.0)],
        |[a]| 100.0 + 0.39083 * a - 5.775e-5 * a * a,
        "100 + 0.39083 * a - 5.775e-5 * a^2",
    );
    assert_found(
        [(0.0, 5.0)],
        |[a]| 2.5 * (-0.6 * a).exp() * (7.3 * a).cos(),
        "2.5 * cos(7.3 * a) * exp(-0.6 * a)",
    );
    assert_found([WIDE; 4], |[a, b, c, d]| (a * c + b * d) / (a + b), "(a * c + b * d) / (a + b)");
    assert_found([WIDE; 5], |[a, b, c, d, e]| a * (b * c / (d * e)).tanh(), "a * tanh(b * c / (d * e))");
    assert_found([(-3.0, 3.0)], |[a]| 1.0 / a, "1 / a");
    assert_found([WIDE; 2], |_| 0.0, "0");
}

#[test]
fn angles_and_limits_are_found() {
    assert_found([(-4.0, 4.0)], |[a]| 2.5 * (0.3 * a).tan(), "2.5 * tan(0.3 * a)");
    assert_found([(-9.0, 9.0)], |[a]| 57.3 * (a / 9.81).asin(), "57.3 * asin(a / 9.81)");
    assert_found([(-1.0, 1.0)], |[a]| a.acos(), "acos(a)");
    assert_found([WIDE; 2], |[a, b]| (a / b).atan(), "atan(a / b)");
    assert_found([(0.0, 5.0)], |[a]| a.clamp(1.5, 4.2), "min(max(a, 1.5), 4.2)");
}

#[test]
fn sixteen_inputs_are_taken() {
    let cells = rows(100, [WIDE; 16], 0.0, |row| row[15] * row[11].sin() + row[2] * row[2]);
    let report = run(&cells, 16, &Options::default(), &settings(300));
    let used: Vec<_> = (0..16).filter(|&input| report.best().formula.uses(input)).collect();
    assert_eq!((&*used, report.is_exact), (&[2, 11, 15][..], true));
}

#[test]
fn noise_is_not_chased() {
    let report = run(&rows(100, [WIDE; 3], 0.3, |[a, b, _]| a * b), 3, &Options::default(), &settings(150));
    assert_eq!(
        (&*text(&report, Operators::ALL), report.is_exact, report.noise),
        ("a * b", false, Noise::Even)
    );
    assert!(report.chosen > 0 && report.formulas.is_sorted_by(|a, b| a.size <= b.size));
    let report = run(&rows(100, [WIDE], 1.0, |_| 7.0), 1, &Options::default(), &settings(150));
    assert!(report.explains_nothing && (report.best().formula.value(&[1.0]) - 7.0).abs() < 0.2);
}

#[test]
fn proportional_noise_is_recognised() {
    let (mut cells, mut random) = (rows(100, [(0.0, 8.0)], 0.0, |[a]| a.exp()), Random::new(1));
    cells.iter_mut().skip(1).step_by(2).for_each(|target| *target *= uniform(&mut random, 0.97, 1.03));
    let report = run(&cells, 1, &Options::default(), &settings(100));
    assert_eq!((&*text(&report, Operators::ALL), report.noise), ("exp(a)", Noise::Proportional));
}

#[test]
fn no_formula_has_a_pole_among_noisy_data() {
    let mut cells = rows(40, [(0.0, 10.0)], 0.05, |[a]| a.sqrt());
    // Two stray readings side by side invite a pole between them.
    cells.extend([5.0, 5.0, 5.02, -1.0]);
    for fitted in run(&cells, 1, &Options::default(), &settings(300)).formulas {
        let mut values = (1000..19_000).map(|step| fitted.formula.value(&[f64::from(step) / 2000.0]));
        assert!(values.all(|value| value.abs() < 30.0), "{fitted:?}");
    }
}

#[test]
fn operators_can_be_restricted() {
    use Operator::{Add, Divide, Multiply, Sqrt};
    let cells = rows(60, [WIDE; 2], 0.0, |[a, b]| a.powf(1.5) * (b / 3.0).exp());
    for allowed in [&[Add][..], &[Add, Multiply], &[Multiply, Divide, Sqrt]] {
        let operators = allowed.iter().copied().collect();
        let report = run(&cells, 2, &Options { operators, ..Options::default() }, &settings(40));
        assert!(report.chosen > 0);
        let text = text(&report, operators);
        let mut barred = Operator::ALL[3..].iter().filter(|(operator, _)| !allowed.contains(operator));
        assert!(barred.all(|(_, spelling)| !text.contains(spelling)), "{text}");
    }
}

#[test]
fn threads_and_vector_levels_change_nothing() {
    let cells = rows(90, [WIDE; 2], 0.02, |[a, b]| (a * b).sin() + a.ln() / (0.3 + b));
    for (_, learning) in Learning::ALL {
        let answer = |settings: Settings| {
            let report = run(&cells, 2, &Options { learning, ..Options::default() }, &settings);
            (
                report.formulas.iter().map(|fitted| (fitted.formula, fitted.errors)).collect::<Vec<_>>(),
                report.work,
            )
        };
        let expected = answer(settings(50));
        assert_eq!(answer(Settings { threads: NonZero::new(3).unwrap(), ..settings(50) }), expected);
        for (name, level) in levels().into_iter().filter(|_| learning == Options::default().learning) {
            assert_eq!(answer(Settings { level, ..settings(50) }), expected, "{name}");
        }
    }
}

#[test]
fn a_large_table_is_sampled_and_checked_on_every_row() {
    let mut cells = rows(100_000, [WIDE], 0.0, |[a]| 2.0 * a + 1.0);
    assert!(run(&cells, 1, &Options::default(), &settings(100)).is_exact);
    cells[2 * 54_321 + 1] += 3.0;
    let report = run(&cells, 1, &Options::default(), &settings(100));
    assert_eq!(
        (&*text(&report, Operators::ALL), report.is_exact, report.sample_rows),
        ("1 + 2 * a", false, 4096)
    );
    assert!(report.outliers == [54_321] && report.best().errors.largest < 1e-9);
}

#[test]
fn odd_tables_get_a_finite_answer() {
    let (mut random, values) =
        (Random::new(5), [0.0, 1.0, -1.0, 2.0, 1e-300, 1e100, -1e100, 1e-17, 0.1, 1.7e9]);
    for seed in 0..300 {
        let (inputs, count, kinds) =
            (1 + random.below(16), 2 + random.below(20), 1 + random.below(values.len()));
        let cells: Vec<_> = (0..count * (inputs + 1)).map(|_| random.pick(&values[..kinds])).collect();
        let memory = random.pick(&[48 << 10, 200 << 10, 8 << 20]);
        let report = run(&cells, inputs, &Options::default(), &Settings { seed, memory, ..settings(6) });
        assert!(report.best().errors.rms.is_finite(), "{cells:?}");
    }
}

#[test]
fn the_papers_machine_finds_its_functions() {
    let cells = rows(100, [(-3.0, 3.0)], 0.0, |[a]| (2.0 * a.cos()).sin());
    let found = fit_paper_machine(&Table::new(&cells, 1).unwrap(), &PaperOptions::default(), &settings(2000))
        .unwrap();
    assert_eq!(text(&found.report, Operators::ALL), "sin(2 * cos(a))");
}

#[test]
fn a_series_is_not_shortened_to_a_quotient_with_a_hole() {
    let report = run(
        &rows(100, [(-1.0, 1.0)], 0.0, |[a]| (1..=6).map(|power| a.powi(power)).sum()),
        1,
        &Options::default(),
        &settings(1000),
    );
    assert!((report.best().formula.value(&[1.0]) - 6.0).abs() < 1e-9, "{}", text(&report, Operators::ALL));
}
