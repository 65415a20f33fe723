//! Fits the weights that turn an answer's signs into its probability.

use anyhow::Result;
use exempla_core::lang::Program;
use exempla_infer::{SIGNS, Signs, Synthesizer, Weights};

use crate::corpus::{Care, Entry, Examples, run};
use crate::random::{self, Rng};

/// The inputs that are drawn to test an answer, and the most that it is run on.
const DRAWN: usize = 1000;
const TESTS: usize = 100;
const ROUNDS: usize = 3000;
const RATE: f32 = 0.5;
/// The variance of a weight before any answer is seen. It keeps signs that move together from cancelling.
const VARIANCE: f32 = 2.0;

/// An answer to a task whose function is known.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// What its assessment saw.
    pub signs: Signs,
    /// Whether it is that function.
    pub is_right: bool,
}

/// The answers to a careful and a careless task from each entry that is held out, `draws` times over.
pub fn samples(entries: &[Entry], synthesizer: &Synthesizer, draws: usize) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for entry in entries.iter().filter(|entry| entry.is_held_out) {
        for (draw, care) in (0..draws).flat_map(|draw| [(draw, Care::Careful), (draw, Care::Careless)]) {
            let rng =
                &mut random::stream(synthesizer.settings.seed, ("calibrate", &entry.program, draw, care));
            let Some(examples) = Examples::draw(entry, care, rng) else { continue };
            let report = synthesizer.solve(examples.task(), &mut |_| {})?;
            samples.extend(report.answer.zip(report.assessment).map(|(answer, assessment)| Sample {
                signs: assessment.signs,
                is_right: is_right(&entry.program, &answer.program, &examples, rng),
            }));
        }
    }
    Ok(samples)
}

/// Whether `answer` agrees with `meant` on inputs like the examples': those of the domain that lie within the
/// examples' ranges, or beyond by no more than so few draws are likely to fall short.
pub fn is_right(meant: &Program, answer: &Program, examples: &Examples, rng: &mut Rng) -> bool {
    let task = examples.task();
    let range = |param| {
        let values = task.examples().flat_map(|example| example.inputs[param]).map(|&value| i64::from(value));
        let (low, high) = values.clone().min().zip(values.clone().max()).unwrap_or_default();
        let beyond = 3 * (high - low) / values.count().max(1) as i64 + 1;
        low - beyond..=high + beyond
    };
    let ranges: Vec<_> = (0..task.signature().params().len()).map(range).collect();
    let is_alike = |inputs: &Vec<Vec<i32>>| {
        inputs
            .iter()
            .zip(&ranges)
            .all(|(input, range)| input.iter().all(|&value| range.contains(&value.into())))
    };
    let tests = (0..DRAWN).map(|_| examples.domain.draw(false, rng)).filter(is_alike).take(TESTS);
    tests.into_iter().all(|inputs| match run(meant, &inputs) {
        Some((output, false)) => run(answer, &inputs).is_some_and(|ours| ours.0 == output),
        _ => true,
    })
}

/// The likeliest weights, by gradient ascent.
pub fn fit(samples: &[Sample]) -> Weights {
    // The start gives each group its role: a margin speaks against a coincidence, and most answers miss no case.
    let mut weights = Weights::default();
    (weights[0][1], weights[1][0]) = (0.8, 2.0);
    let count = samples.len().max(1) as f32;
    for _ in 0..ROUNDS {
        let mut slopes = weights.map(|group| group.map(|weight| -weight / VARIANCE));
        for Sample { signs, is_right } in samples {
            let (values, chances) = (signs.values(), signs.chances(&weights));
            let both = chances[0] * chances[1];
            let pull = if *is_right { 1.0 } else { -both / (1.0 - both).max(f32::EPSILON) };
            for (group, sign) in (0..2).flat_map(|group| (0..SIGNS).map(move |sign| (group, sign))) {
                slopes[group][sign] += pull * (1.0 - chances[group]) * values[group][sign];
            }
        }
        for (weight, slope) in weights.as_flattened_mut().iter_mut().zip(slopes.as_flattened()) {
            *weight += RATE * slope / count;
        }
    }
    weights
}
