//! Tests of `exempla fit`, its host and its printed code.

mod code;
mod command;
mod form;
mod measured;
mod search;

use std::num::NonZero;

use exempla_core::formula::{Labels, Operators, Options, Printer, Table};
use exempla_infer::{FitReport, Settings, fit};
use exempla_tests::Random;

fn settings(millions: u64) -> Settings {
    Settings {
        timeout: None,
        budget: Some(millions * 1_000_000),
        threads: NonZero::<usize>::MIN,
        ..Settings::default()
    }
}

fn run(cells: &[f64], inputs: usize, options: &Options, settings: &Settings) -> FitReport {
    fit(&Table::new(cells, inputs).unwrap(), options, settings, drop).unwrap()
}

fn text(report: &FitReport, operators: Operators) -> String {
    let printer = Printer::new(None, Labels { name: "", inputs: &["a", "b", "c", "d", "e"] }, operators);
    printer.expression(&report.best().formula).to_string()
}

fn uniform(random: &mut Random, low: f64, high: f64) -> f64 {
    low + (high - low) * random.below(1 << 24) as f64 / f64::from(1 << 24)
}

/// Rows of inputs drawn from `ranges`, each followed by the law's value and up to `noise`.
fn rows<const N: usize>(
    count: usize,
    ranges: [(f64, f64); N],
    noise: f64,
    law: impl Fn([f64; N]) -> f64,
) -> Vec<f64> {
    let mut random = Random::new(7);
    let row = |_| {
        let inputs = ranges.map(|(low, high)| uniform(&mut random, low, high));
        inputs.into_iter().chain([law(inputs) + uniform(&mut random, -noise, noise)])
    };
    (0..count).flat_map(row).collect()
}
