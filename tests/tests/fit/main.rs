//! Tests of `exempla fit`, its host and its printed code.

mod code;
mod command;
mod search;

use exempla_tests::Random;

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
