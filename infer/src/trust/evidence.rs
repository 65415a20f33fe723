//! How many bits the outputs hold for someone who has no program for them.
//!
//! Each number is predicted by a mixture of simple guesses, whose weights adapt. A program that is far
//! shorter than this is no coincidence.

use exempla_core::lang::{Kind, MAX_PARAMS, Returns};
use exempla_core::task::{Example, Task};

/// More examples, elements or bits than these change no verdict.
const EXAMPLES: usize = 256;
const ELEMENTS: usize = 64;
const ENOUGH: f32 = 1000.0;

/// A repeat, a copy, and a step from 0, from the number before, from a like example's and from each input.
const GUESSES: usize = 5 + MAX_PARAMS;

struct Predictor {
    weights: [f32; GUESSES],
    seen: Vec<i32>,
    /// How many numbers count as right.
    blur: f32,
}

impl Predictor {
    fn new(tolerance: u32) -> Self {
        Self { weights: [0.3; _], seen: Vec::new(), blur: 2.0 * tolerance as f32 + 1.0 }
    }

    /// The bits of `value`, which may be one of `pool` or near one of `anchors`.
    fn learn(&mut self, value: i32, pool: &[i32], anchors: impl Iterator<Item = Option<i32>>) -> f32 {
        let share = |all: &[i32]| {
            (!all.is_empty())
                .then(|| all.iter().filter(|&&one| one == value).count() as f32 / all.len() as f32)
        };
        let near = anchors.map(|anchor| {
            Some((self.blur * step_probability(value.abs_diff(anchor?) as f32 + self.blur - 1.0)).min(1.0))
        });
        let guesses: Vec<_> = [share(&self.seen), share(pool)].into_iter().chain(near).collect();
        let weighed =
            || guesses.iter().zip(self.weights).filter_map(|(&guess, weight)| Some((guess?, weight)));
        let mass: f32 = weighed().map(|(guess, weight)| guess * weight).sum();
        let bits = (weighed().map(|guess| guess.1).sum::<f32>() / mass).log2();
        for (weight, guess) in self.weights.iter_mut().zip(guesses) {
            *weight += *weight * guess.unwrap_or(0.0) / mass;
        }
        self.seen.push(value);
        bits
    }
}

/// That of a difference of this size, with either sign. Each number of digits is about as likely as the next.
fn step_probability(size: f32) -> f32 {
    0.3 / ((size + 1.0) * (size + 2.0).log2())
}

pub(super) fn evidence(task: Task<'_>) -> f32 {
    let examples: Vec<_> = task.examples().take(EXAMPLES).collect();
    let is_new = |&(at, example): &(usize, &Example<'_>)| {
        examples[..at].iter().all(|seen| seen.inputs != example.inputs)
    };
    let news = examples.iter().enumerate().filter(is_new);
    if task.signature().returns != Returns::Array
        && examples.iter().all(|example| matches!(example.output, [0 | 1]))
    {
        // Krichevsky and Trofimov's estimator.
        let mut counts = [0.5f32; 2];
        let bits = news.map(|(_, example)| {
            let (total, count) = (counts[0] + counts[1], &mut counts[example.output[0] as usize]);
            *count += 1.0;
            (total / (*count - 1.0)).log2()
        });
        return bits.sum();
    }
    let (mut numbers, mut lengths, mut bits) = (Predictor::new(task.tolerance()), Predictor::new(0), 0.0);
    let kinds = task.signature();
    for (at, example) in news {
        let inputs = &example.inputs[..kinds.params().len()];
        let pool: Vec<_> = inputs.iter().flat_map(|input| input.iter().take(ELEMENTS)).copied().collect();
        let like = examples[..at].iter().min_by_key(|other| distance(other, example));
        let each = || inputs.iter().zip(kinds.params());
        if kinds.returns == Returns::Array {
            let sizes = each()
                .map(|(input, &kind)| Some(if kind == Kind::Array { input.len() as i32 } else { input[0] }));
            bits += lengths.learn(example.output.len() as i32, &[], [Some(0)].into_iter().chain(sizes));
        }
        for (place, &value) in example.output.iter().enumerate().take(ELEMENTS) {
            let before = example.output[..place].last().copied();
            let theirs = like.and_then(|like| like.output.get(place).copied());
            let beside =
                each().map(|(input, &kind)| input.get(if kind == Kind::Array { place } else { 0 }).copied());
            bits += numbers.learn(value, &pool, [Some(0), before, theirs].into_iter().chain(beside));
        }
        if bits >= ENOUGH {
            return ENOUGH;
        }
    }
    bits
}

fn distance(one: &Example<'_>, other: &Example<'_>) -> u64 {
    let between = |(one, other): (&&[i32], &&[i32])| {
        let cells = one.iter().zip(*other).take(ELEMENTS).map(|(a, b)| u64::from(a.abs_diff(*b)));
        cells.sum::<u64>() + (one.len().abs_diff(other.len()) as u64) * 16
    };
    one.inputs.iter().zip(&other.inputs).map(between).sum()
}
