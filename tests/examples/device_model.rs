//! Shrinks a small model, as the trainer writes it, to the one that ships in libexempla.
//!
//! `cargo run --example device_model infer/models/prior.bin train/corpus frontend-c/models/small.bin`
//!
//! Features are far from independent. So as each weight is rounded, those that remain make up for it on tasks made
//! from the corpus. That is Babai's nearest-plane method, as GPTQ uses it.

use exempla_core::guide::{CONTEXT, FEATURES, Layer, Prior, features};
use exempla_core::lang::{Interpreter, Kind, Program, text};
use exempla_core::random::{below, between};
use exempla_core::task::Task;
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
/// A row of a layer's inputs for each task.
type Rows = Vec<Vec<f64>>;

/// The bits of each layer's weights.
const BITS: [usize; 4] = [3, 5, 5, 5];
/// Keeps the rounding from leaning on what only these tasks have in common, as a share of the mean variance.
const DAMPING: f64 = 0.02;
/// A task's inputs come from one of these ranges.
const RANGES: [(i32, i32); 8] =
    [(0, 9), (1, 20), (-20, 20), (-99, 99), (0, 99), (0, 255), (-1000, 1000), (0, 65535)];
const TASKS_A_PROGRAM: usize = 2;
const EXAMPLES: usize = 10;

/// The features of a task from `program`, unless it runs too long.
fn observe(program: &Program, random: &mut Random) -> Option<Vec<f64>> {
    let (low, high) = RANGES[below(random, RANGES.len() as u32) as usize];
    let (mut values, mut ends, mut space) = (Vec::new(), Vec::new(), vec![0; 4096]);
    let signature = program.signature();
    for _ in 0..EXAMPLES {
        let len = between(random, 2, 9);
        let mut draw = |count| (0..count).map(|_| between(random, low, high)).collect::<Vec<_>>();
        let inputs: Vec<_> =
            signature.params().iter().map(|&kind| draw(if kind == Kind::Array { len } else { 1 })).collect();
        let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = 20_000;
        for field in inputs.iter().chain([&interpreter.run(program, &inputs).ok()?.value]) {
            values.extend_from_slice(field);
            ends.push(values.len() as u32);
        }
    }
    Some(features(Task::new(signature, &values, &ends)?)?.map(f64::from).collect())
}

fn observe_all(folder: &str) -> Result<Rows> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let (mut random, mut rows) = (Random::seed_from_u64(0), Rows::new());
    for path in paths {
        for entry in std::fs::read_to_string(path)?.split("\n\n") {
            // A device has no text.
            if let Ok((program, _)) = text::parse(&format!("exempla program 2\n{entry}\nend program"))
                && program.types().is_none_or(|types| types.text() == 0)
            {
                rows.extend((0..TASKS_A_PROGRAM).filter_map(|_| observe(&program, &mut random)));
            }
        }
    }
    if rows.len() < FEATURES { Err("the corpus is too small".into()) } else { Ok(rows) }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[derive(Clone)]
struct Neuron {
    weights: Vec<f64>,
    bias: f64,
}

impl Neuron {
    fn all(layer: &Layer<'_>) -> Vec<Self> {
        let scales = layer.scales.as_chunks().0.as_chunks().0.iter().map(|pair| pair.map(f32::from_le_bytes));
        let neurons = scales.enumerate().map(|(at, [scale, bias])| {
            let weights = layer.weights[at..].iter().step_by(layer.outputs());
            let weights = weights.map(|&weight| f64::from(scale) * f64::from(weight as i8)).collect();
            Self { weights, bias: bias.into() }
        });
        neurons.collect()
    }
}

fn activations(neurons: &[Neuron], inputs: &Rows) -> Rows {
    let of = |row: &Vec<f64>| neurons.iter().map(|it| (dot(&it.weights, row) + it.bias).max(0.0)).collect();
    inputs.iter().map(of).collect()
}

/// The means of a layer's inputs, and the lower Cholesky factor of their covariances.
struct Spread {
    means: Vec<f64>,
    factor: Rows,
}

impl Spread {
    fn of(rows: &Rows) -> Self {
        let (len, count) = (rows[0].len(), rows.len() as f64);
        let means: Vec<_> = (0..len).map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / count).collect();
        let columns: Rows = (0..len).map(|at| rows.iter().map(|row| row[at] - means[at]).collect()).collect();
        let damping = DAMPING * columns.iter().map(|column| dot(column, column)).sum::<f64>() / len as f64;
        let mut factor = Rows::new();
        for column in &columns {
            let mut row = Vec::new();
            for (earlier, other) in factor.iter().zip(&columns) {
                row.push((dot(column, other) - dot(&row, earlier)) / earlier[row.len()]);
            }
            row.push((dot(column, column) + damping - dot(&row, &row)).sqrt());
            factor.push(row);
        }
        Self { means, factor }
    }

    /// The multiples of `scale` that stand for `weights`, after the squared error that they leave.
    fn round(&self, weights: &[f64], scale: f64, bits: usize) -> (f64, Vec<i8>) {
        let (mut owed, mut levels, mut error) = (vec![0.0; weights.len()], vec![0; weights.len()], 0.0);
        for (at, row) in self.factor.iter().enumerate().rev() {
            let wanted = weights[at] + owed[at] / row[at];
            levels[at] = ((wanted / scale).round() as i8).clamp(i8::MIN >> (8 - bits), i8::MAX >> (8 - bits));
            let miss = weights[at] - scale * f64::from(levels[at]);
            owed.iter_mut().zip(row).for_each(|(owed, share)| *owed += share * miss);
            error += owed[at] * owed[at];
        }
        (error, levels)
    }
}

/// The weights and the scales of a [`Layer`].
fn pack(neurons: &[Neuron], inputs: &Rows, least_bits: usize) -> (Vec<u8>, Vec<u8>) {
    let (spread, row) = (Spread::of(inputs), (neurons.len() * least_bits).div_ceil(8));
    let bits = 8 * row / neurons.len();
    let (mut packed, mut scales) = (vec![0; row * spread.means.len()], Vec::new());
    for (at, Neuron { weights, bias }) in neurons.iter().enumerate() {
        // A finer scale clips the largest weights.
        let largest = weights.iter().fold(1e-9, |most, weight| weight.abs().max(most));
        let tried = (4..=22).map(|part| largest * f64::from(part) / f64::from(20 << (bits - 1)));
        let rounded = tried.map(|scale| (spread.round(weights, scale, bits), scale));
        let Some(((_, levels), scale)) = rounded.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else { continue };
        let kept: Vec<_> = levels.iter().map(|&level| scale * f64::from(level)).collect();
        let bias = bias + dot(weights, &spread.means) - dot(&kept, &spread.means);
        scales.extend([scale as f32, bias as f32].into_iter().flat_map(f32::to_le_bytes));
        for (row, level) in packed.chunks_mut(row).zip(levels) {
            for (bit, place) in (at * bits..).take(bits).enumerate() {
                row[place / 8] |= (level as u8 >> bit & 1) << (place % 8);
            }
        }
    }
    (packed, scales)
}

fn picked<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&at| items[at].clone()).collect()
}

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [from, corpus, to] = &arguments[..] else { return Err("usage: device_model FROM CORPUS TO".into()) };
    let bytes = std::fs::read(from)?;
    Prior::load(&bytes)?;
    let (names, rows, layers) = Prior::parts(&bytes)?;
    if layers[0].weights.len() != FEATURES * layers[1].outputs() {
        return Err("this model has been shrunk already".into());
    }
    let [stem, mut first, second, mut last] = layers.each_ref().map(Neuron::all);
    let seen = observe_all(corpus)?;

    // The stem does without the neurons that hardly ever fire, which come last in the block.
    let fired = activations(&stem, &seen);
    let is_live = |&at: &usize| 100 * fired.iter().filter(|row| row[at] > 0.0).count() > fired.len();
    let (live, dead): (Vec<_>, Vec<_>) = (0..stem.len()).partition(is_live);
    let order = [&live[..], &dead].concat();
    first.iter_mut().for_each(|neuron| neuron.weights = picked(&neuron.weights, &live));
    last.iter_mut().for_each(|neuron| neuron.weights = picked(&neuron.weights, &order));
    let neurons = [picked(&stem, &live), first, picked(&second, &order), last];

    let mut inputs = vec![seen];
    (0..3).for_each(|at| inputs.push(activations(&neurons[at], &inputs[at])));
    for (row, skipped) in inputs[3].iter_mut().zip(&fired) {
        row.iter_mut().zip(&live).for_each(|(sum, &at)| *sum += skipped[at]);
    }
    let packed: [_; 4] = std::array::from_fn(|at| pack(&neurons[at], &inputs[at], BITS[at]));
    let layers = packed.each_ref().map(|(weights, scales)| Layer { weights, scales });
    // Of the n-gram tables, a device reads only the usual rates.
    let usual = &rows[..CONTEXT + names.split(' ').count()];
    let saved: Vec<u8> = Prior::save(names, usual, layers).map_err(|cause| cause.to_string())?;
    println!("{} bytes, with {} neurons in the stem, from {} tasks", saved.len(), live.len(), fired.len());
    Ok(std::fs::write(to, saved)?)
}
