//! The same task, seed, memory and budget give the same answer, however the work is run.

use exempla_core::search::Config;
use exempla_infer::Value::Number;
use exempla_infer::{Examples, Synthesizer, levels};
use exempla_tests::Random;

use crate::tasks::{BYTES, Draw, SIGNED, array, config, drive, examples, settings};

const BUDGET: u64 = 25_000_000;
const MEMORY: usize = 4 << 20;

/// Some are solved within the budget and some are not; between them they run every search.
fn tasks() -> [Examples; 4] {
    [
        examples(&[SIGNED], |v| array(v[0].iter().map(|&x| if x % 2 == 0 { x / 2 } else { 1 - x })), 10, 1),
        examples(&[BYTES], |v| Number(v[0].iter().fold(7, |s, x| (s * x + 3) % 251)), 10, 2),
        examples(&[Draw::Number(1, 300)], |v| Number((v[0][0] * v[0][0] % 97).isqrt()), 40, 3),
        examples(
            &[SIGNED, SIGNED],
            |v| array(v[0].iter().filter(|x| v[1].iter().any(|y| y > x)).copied()),
            10,
            4,
        ),
    ]
}

#[test]
fn slicing_changes_nothing() {
    let mut random = Random::new(1);
    for examples in tasks() {
        let (task, mut left) = (examples.task().unwrap(), BUDGET);
        let slices = std::iter::from_fn(|| {
            let most = random.pick(&[10, 3000, 400_000]);
            let slice = (1 + random.below(most) as u64).min(left);
            left -= slice;
            (slice > 0).then_some(slice)
        });
        assert_eq!(drive(task, config(task), MEMORY, slices), drive(task, config(task), MEMORY, [BUDGET]));
    }
}

#[test]
fn vector_levels_change_nothing() {
    for examples in tasks() {
        let task = examples.task().unwrap();
        let widest = drive(task, config(task), MEMORY, [BUDGET]);
        for (name, level) in levels() {
            assert_eq!(drive(task, Config { level, ..config(task) }, MEMORY, [BUDGET]), widest, "{name}");
        }
    }
}

#[test]
fn threads_and_reused_memory_change_nothing() {
    let mut synthesizers = [1, 2, 5].map(|threads| Synthesizer::new(settings(BUDGET, threads)).unwrap());
    for examples in tasks() {
        let solve = |synthesizer: &mut Synthesizer| {
            let report = synthesizer.solve(examples.task().unwrap(), &mut |_| {}).unwrap();
            (report.answer, report.stop, report.work, report.candidates)
        };
        let fresh = solve(&mut Synthesizer::new(settings(BUDGET, 1)).unwrap());
        for synthesizer in &mut synthesizers {
            assert_eq!(solve(synthesizer), fresh);
        }
    }
}
