use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::*;
use crate::arena::{Arena, Block};
use crate::resume::{Resumable, Status};

fn dirty_memory(bytes: usize) -> Vec<Block> {
    vec![Block([0xA5; 64]); bytes.div_ceil(64)]
}

fn distribution(model: &Model, history: &[Instruction]) -> Vec<f32> {
    let (context, count) = (model.after(history), model.instructions());
    (0..count).map(|next| context.probability(next, 1.0 / count as f32)).collect()
}

fn assert_close(actual: &[f32], expected: &[f32]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{actual:?} is not {expected:?}");
}

#[test]
fn orders_are_interpolated_down_to_the_prior() {
    let mut memory = dirty_memory(2048);
    let mut model = Model::new(&mut memory, 4, 2, Smoothing::linear(0.5)).unwrap();
    assert_close(&distribution(&model, &[0]), &[0.25; 4]);
    model.observe(&[0, 1], 3.0);
    model.observe(&[0, 2], 1.0);
    let unigram = [0.375, 0.3125, 0.1875, 0.125];
    assert_close(&distribution(&model, &[3]), &unigram);
    assert_close(&distribution(&model, &[0]), &[0.1875, 0.53125, 0.21875, 0.0625]);
    assert_eq!((model.weight(&[0], 1), model.weight(&[], 0), model.weight(&[1], 0)), (3.0, 4.0, 0.0));
}

#[test]
fn every_order_gives_a_distribution_through_long_fading() {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(1);
    for order in 1..=MAX_ORDER {
        let mut memory = dirty_memory(Model::bytes_for(20_000));
        let mut model =
            Model::new(&mut memory, 5, order, Smoothing { caution: 0.5, ..Default::default() }).unwrap();
        for _ in 0..300 {
            let program: Vec<_> = (0..6).map(|_| (uniform(&mut random) * 5.0) as Instruction).collect();
            model.fade(0.5);
            model.observe(&program, 1.0);
            assert_close(&[distribution(&model, &program[..4]).iter().sum()], &[1.0]);
        }
    }
}

#[test]
fn a_full_table_keeps_the_heavy_ngrams() {
    let mut memory = dirty_memory(2048);
    let mut model = Model::new(&mut memory, 1000, 3, Smoothing::default()).unwrap();
    model.observe(&[7, 8, 9], 100.0);
    (0..998).for_each(|first| model.observe(&[first, first + 1, first + 2], 0.01));
    assert!(model.after(&[7, 8]).probability(9, 0.001) > 0.8);
}

#[test]
fn samples_follow_the_probabilities() {
    let mut memory = dirty_memory(2048);
    let mut model = Model::new(&mut memory, 3, 1, Smoothing::linear(1.0)).unwrap();
    model.observe(&[0, 1, 1, 1], 1.0);
    let (mut random, mut counts) = (Xoshiro128PlusPlus::seed_from_u64(2), [0; 3]);
    for _ in 0..4000 {
        counts[model.after(&[]).sample((0..3).map(|next| (next, 0.3)), &mut random).unwrap() as usize] += 1;
    }
    assert!((900..1100).contains(&counts[0]) && counts[2] == 0, "{counts:?}");
}

#[test]
fn a_saved_model_loads_into_another_size_and_damage_is_refused() {
    let (mut small, mut large) = (dirty_memory(2048), dirty_memory(9000));
    let mut model = Model::new(&mut small, 4, 3, Smoothing::default()).unwrap();
    model.observe(&[0, 1, 2, 3, 1], 2.0);
    model.fade(0.5);
    let mut buffer = vec![0; model.saved_bytes()];
    assert_eq!(model.save(&mut buffer[..20]), Err(Error::OutOfMemory));
    let bytes = model.save(&mut buffer).unwrap().to_vec();

    let mut copy = Model::new(&mut large, 4, 3, Smoothing::default()).unwrap();
    (0..bytes.len()).for_each(|len| assert_eq!(copy.load(&bytes[..len]), Err(Error::Damaged)));
    assert_eq!(copy.load(b"EXNG\x02"), Err(Error::Version(2)));
    assert_eq!(copy.load(b"EXNG\x01\x09\x00"), Err(Error::Instructions { saved: 9, expected: 4 }));
    assert_close(&distribution(&copy, &[1, 2]), &[0.25; 4]);
    copy.load(&bytes).unwrap();
    assert_close(&distribution(&copy, &[1, 2]), &distribution(&model, &[1, 2]));
}

/// Spells a word from eight letters. Each place in the word is an observation.
struct Speller {
    word: &'static [u8],
    scored: Vec<Vec<Instruction>>,
}

impl Machine for Speller {
    type Cell = u8;

    fn cells(&self) -> usize {
        self.word.len()
    }

    fn observations(&self) -> usize {
        self.word.len()
    }

    fn instructions(&self) -> u32 {
        8
    }

    fn reset(&self, memory: &mut [u8]) {
        memory.fill(0);
    }

    fn is_valid(&self, memory: &[u8], _: Instruction) -> bool {
        memory.contains(&0)
    }

    fn execute(&mut self, memory: &mut [u8], letter: Instruction) {
        *memory.iter_mut().find(|cell| **cell == 0).unwrap() = b'a' + letter as u8;
    }

    fn score(&mut self, program: &[Instruction], memory: &[u8], log_likelihoods: &mut [f64]) {
        self.scored.push(program.to_vec());
        // Far below what a probability can hold outside logarithms.
        (0..memory.len())
            .for_each(|at| log_likelihoods[at] = if memory[at] == self.word[at] { 0.0 } else { -1e4 });
    }
}

fn with_speller<T>(
    word: &'static str,
    options: Options,
    run: impl FnOnce(&mut Induction<Speller>) -> T,
) -> T {
    let speller = Speller { word: word.as_bytes(), scored: Vec::new() };
    let mut memory = dirty_memory(Induction::bytes_for(&speller, &options).unwrap());
    run(&mut Induction::new(speller, options, &mut Arena::new(&mut memory)).unwrap())
}

fn spelling(induction: &Induction<Speller>, way: Extraction) -> String {
    induction.extract(way).unwrap().program.iter().map(|&letter| char::from(b'a' + letter as u8)).collect()
}

#[test]
fn learning_finds_what_sampling_alone_does_not() {
    for weighting in [Weighting::Rank { elite: 8 }, Weighting::Joint { sharpness: 1.0 }] {
        let options = Options { width: 64, iterations: 200, weighting, ..Options::new(12) };
        let best = |learn| {
            with_speller("hbgadcfe", Options { learn, ..options }, |induction| {
                assert_eq!(induction.step(u64::MAX), Status::Finished);
                [Extraction::BestFit, Extraction::Dominant].map(|way| spelling(induction, way))
            })
        };
        assert_eq!(best(true)[0], "hbgadcfe");
        assert!(!best(false).contains(&"hbgadcfe".into()));
    }
}

#[test]
fn the_papers_method_agrees_with_itself_on_all_three_extractions() {
    with_speller("face", Options { width: 4096, iterations: 20, ..Options::paper(4) }, |induction| {
        induction.step(u64::MAX);
        assert_eq!(induction.trees(), 21);
        for way in [Extraction::Likeliest, Extraction::BestFit, Extraction::Dominant] {
            assert_eq!(spelling(induction, way), "face");
        }
        assert_eq!(induction.extract(Extraction::Dominant).unwrap().dominant_ratio, 1.0);
    });
}

#[test]
fn a_wide_tree_scores_every_program_once_and_a_narrow_one_its_width() {
    for pruning in [Pruning::Likeliest, Pruning::Sampled] {
        for (width, programs) in [(512, 8 + 64 + 512), (20, 8 + 20 + 20)] {
            with_speller("bad", Options { width, pruning, ..Options::new(5) }, |induction| {
                induction.iterate();
                let scored = &induction.machine().scored;
                assert_eq!(scored.len(), programs);
                assert_eq!(scored.iter().collect::<std::collections::BTreeSet<_>>().len(), programs);
            });
        }
    }
}

#[test]
fn sampled_pruning_draws_programs_by_their_probability() {
    let smoothing = Smoothing::linear(1.0);
    let options = Options { width: 1, order: 1, shortest: 2, learn: false, smoothing, ..Options::new(2) };
    with_speller("ab", options, |induction| {
        induction.model_mut().observe(&[0, 0, 0, 1], 1.0);
        (0..1600).for_each(|_| _ = induction.iterate());
        let doubles = induction.machine().scored.iter().filter(|program| **program == [0, 0]).count();
        assert!((840..960).contains(&doubles), "{doubles} is far from 900");
    });
}

#[test]
fn slicing_the_budget_changes_nothing() {
    let run = |slices: u64| {
        with_speller("hbgadcfe", Options::new(8), |induction| {
            (0..slices).for_each(|_| _ = induction.step(3_000_000 / slices));
            (induction.work(), induction.machine().scored.clone())
        })
    };
    assert_eq!(run(1), run(30_000));
}

#[test]
fn a_saved_model_warm_starts_another_run() {
    let options = Options { width: 64, goal: 0.0, ..Options::new(8) };
    let run = |saved: Option<&[u8]>| {
        with_speller("hbgadcfe", options, |induction| {
            saved.inspect(|bytes| induction.model_mut().load(bytes).unwrap());
            assert_eq!(induction.step(1_000_000_000), Status::Finished);
            let mut buffer = vec![0; induction.model().saved_bytes()];
            (induction.trees(), induction.model().save(&mut buffer).unwrap().to_vec())
        })
    };
    let (cold, saved) = run(None);
    assert!(run(Some(&saved)).0 < cold);
}

#[test]
fn bad_settings_and_short_memory_are_errors() {
    let start = |options, bytes| {
        let speller = Speller { word: b"bad", scored: Vec::new() };
        Induction::new(speller, options, &mut Arena::new(&mut dirty_memory(bytes))).err()
    };
    assert_eq!(start(Options { order: 6, ..Options::new(3) }, 1 << 20), Some(Error::Order(6)));
    assert_eq!(start(Options::new(3), 100_000), Some(Error::OutOfMemory));
    for options in [Options::new(0), Options { width: 0, ..Options::new(3) }, Options::new(usize::MAX)] {
        assert!(matches!(start(options, 1 << 20), Some(Error::Setting(_))));
    }
}

#[test]
fn restarts_that_bring_nothing_end_the_search() {
    // The first tree is exhaustive, so each model makes its best at once and then goes stale.
    with_speller("ab", Options { patience: 2, restarts: 4, ..Options::new(2) }, |induction| {
        assert_eq!(induction.step(1_000_000_000), Status::Finished);
        assert_eq!(induction.trees(), 3 * (1 + 4));
        assert_eq!(spelling(induction, Extraction::BestFit), "ab");
    });
}
