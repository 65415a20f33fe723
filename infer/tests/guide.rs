//! The shipped guide, and how it joins a search.
#![cfg(feature = "network")]

use std::num::NonZero;

use exempla_core::guide::{Beliefs, Mismatch, Prior, Trust};
use exempla_core::lang::Op;
use exempla_core::search::{Guide, HandSet, Part, Symbol};
use exempla_infer::{
    BadModel, Examples, Guidance, Model, Report, SHIPPED_PRIOR, Settings, Synthesizer, Value,
};
use rand_core::{Rng, SeedableRng};

const ONNX: &[u8] = include_bytes!("../models/guide.onnx");

fn examples(function: impl Fn(&[i32]) -> Value<'static>) -> Examples {
    let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
    let mut examples = Examples::default();
    for len in (0..10).map(|at| 4 + at % 5) {
        let xs: Vec<_> = (0..len).map(|_| (random.next_u32() % 41) as i32 - 20).collect();
        examples.push(&[xs[..].into()], &function(&xs)).unwrap();
    }
    examples
}

fn solve(examples: &Examples, guidance: Guidance, threads: usize) -> Report {
    let threads = NonZero::new(threads).unwrap();
    let settings = Settings { timeout: None, budget: Some(2_000_000_000), threads, ..Settings::default() };
    let mut synthesizer = Synthesizer::new(settings).unwrap();
    synthesizer.guidance = guidance;
    synthesizer.solve(examples.task().unwrap(), &mut |_| {}).unwrap()
}

#[test]
fn every_guide_sees_a_filter_and_the_networks_see_more() {
    let examples = examples(|xs| xs.iter().copied().filter(|x| x % 3 == 0).collect::<Vec<_>>().into());
    let task = examples.task().unwrap();
    let prior = Prior::load(SHIPPED_PRIOR).unwrap();
    let change = |beliefs: &Beliefs, symbol: Symbol| {
        beliefs.costs(task, Trust::BOLD).of(symbol) as i32 - HandSet.costs(task).of(symbol) as i32
    };
    let guides = [prior.by_context(task), prior.beliefs(task), Model::shipped().beliefs(task)];
    for beliefs in &guides {
        assert!(change(beliefs, Part::Filter.into()) <= 0 && change(beliefs, Part::Fold.into()) > 0);
    }
    assert!(guides[1..].iter().all(|beliefs| change(beliefs, Op::Xor.into()) > 0));
}

#[test]
fn an_easy_task_ends_before_the_large_network_joins() {
    let examples = examples(|xs| xs.iter().map(|x| 3 * x + 1).collect::<Vec<_>>().into());
    let report = solve(&examples, Guidance::Shipped, 1);
    assert!(report.answer.is_some() && report.work < 3_000_000, "{}", report.work);
}

#[test]
fn the_networks_steer_a_hard_task_alike_on_any_number_of_threads() {
    let examples = examples(|xs| xs.iter().fold(0, |state, &x| (state - x).max(x)).into());
    let [one, three] = [1, 3].map(|threads| solve(&examples, Guidance::Shipped, threads));
    assert!(one.answer.is_some() && one.work != solve(&examples, Guidance::NGrams, 1).work);
    assert_eq!((one.answer, one.work), (three.answer, three.work));
}

#[test]
fn damaged_and_mismatched_models_are_refused() {
    let with = |from: &str, to: &[u8]| {
        let at = ONNX.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        Model::from_onnx(&[&ONNX[..at], to, &ONNX[at + to.len()..]].concat()).unwrap_err()
    };
    assert_eq!(Model::from_onnx(&ONNX[..ONNX.len() / 2]).unwrap_err(), BadModel::Unreadable);
    assert_eq!(Model::from_onnx(&[]).unwrap_err(), Mismatch::NotAGuide.into());
    assert_eq!(with("language=", b"language=0"), Mismatch::Language(0).into());
    assert_eq!(with(" Neg=", b" Nag="), Mismatch::Symbol(1).into());
    assert!(matches!(with("Relu", b"Loop"), BadModel::Unrunnable(_)));
    assert_eq!(with("weights1", b"weights0"), Mismatch::Weights.into());
    let mut flipped = ONNX.to_vec();
    flipped[ONNX.len() / 2] ^= 1;
    assert_eq!(Model::from_onnx(&flipped).unwrap_err(), Mismatch::Weights.into());
    assert!(ONNX.len() < 8 << 20);
}
