//! Candidates a second, on each vector level and on one and two threads.

use std::num::NonZero;
use std::time::{Duration, Instant};

use exempla_core::Level;
use exempla_core::arena::Block;
use exempla_core::lang::{Interpreter, Kind, Line, Returns, Signature};
use exempla_core::resume::{Resumable, Status};
use exempla_core::search::{PAPER_LINES, PAPER_OPTIONS, TopN, paper_line, paper_program};
use exempla_core::task::Task;
use exempla_infer::{Settings, Synthesizer, levels};

const OPTIONS_A_LINE: usize = 4;
const VOLUMES: u64 = 100;

fn noise(seed: u64) -> u32 {
    let mixed = (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as u32
}

/// Ten examples with eight cells and a number in, and noise out, so that no search ends early.
struct Noise {
    signature: Signature,
    values: Vec<i32>,
    ends: Vec<u32>,
}

impl Noise {
    fn new(returns: Returns) -> Self {
        let signature = Signature::new(&[Kind::Array, Kind::Number], returns).expect("two parameters");
        let output = if returns == Returns::Array { (8, -8, 17) } else { (1, 0, 5000) };
        let (mut values, mut ends) = (Vec::new(), Vec::new());
        for (count, low, spread) in [(8, -8, 17), (1, 1, 4), output].repeat(10) {
            (0..count).for_each(|_| values.push(low + (noise(values.len() as u64) % spread) as i32));
            ends.push(values.len() as u32);
        }
        Self { signature, values, ends }
    }

    fn task(&self) -> Task<'_> {
        Task::new(self.signature, &self.values, &self.ends).expect("the values match the signature")
    }
}

/// A random ranking in which, as in a trained guide's, a loop opens early and closes late.
fn ranking(volume: u64) -> Vec<Vec<u32>> {
    let lines: Vec<_> = (0..PAPER_OPTIONS).map(paper_line).collect();
    let over_array = |line: Line| line.opens_loop() && line.arrays().next().is_some();
    let cost = |at: usize, option: usize| match lines[option] {
        Some(line) if at == 0 && over_array(line) => 0,
        Some(Line::End) if at == PAPER_LINES - 1 => 0,
        // Arithmetic has most of the options, but not most of a program's lines.
        Some(line) if line.arrays().next().is_some() => {
            1 + noise(volume << 32 | (at << 16 | option) as u64) / 2
        }
        _ => 1 + noise(volume << 32 | (at << 16 | option) as u64),
    };
    (0..PAPER_LINES).map(|at| (0..PAPER_OPTIONS).map(|option| cost(at, option)).collect()).collect()
}

fn top_n_rate(task: Task<'_>, rankings: &[Vec<Vec<u32>>], level: Level) -> f64 {
    let mut memory = vec![Block::ZERO; 512];
    let (start, mut candidates) = (Instant::now(), 0);
    for costs in rankings {
        let mut search =
            TopN::new(task, OPTIONS_A_LINE, |line, option| costs[line][option], level, &mut memory)
                .expect("a paper task");
        assert_eq!(search.step(u64::MAX), Status::Finished);
        assert_eq!(search.candidates(), OPTIONS_A_LINE.pow(PAPER_LINES as u32) as u64);
        candidates += search.candidates();
    }
    candidates as f64 / start.elapsed().as_secs_f64()
}

/// The plain interpreter on a sample of the same programs, not counting the time to build them.
fn interpreter_rate(task: Task<'_>, rankings: &[Vec<Vec<u32>>]) -> f64 {
    let mut programs = Vec::new();
    for costs in rankings {
        let best = costs.iter().map(|costs| {
            let mut options: Vec<u16> = (0..PAPER_OPTIONS as u16).collect();
            options.sort_by_key(|&option| costs[usize::from(option)]);
            options
        });
        let best: Vec<_> = best.collect();
        for _ in 0..200 {
            let pick = |line: usize| {
                best[line][noise((programs.len() * PAPER_LINES + line) as u64) as usize % OPTIONS_A_LINE]
            };
            programs.extend(paper_program(&std::array::from_fn(pick)));
        }
    }
    let mut space = [0; 64];
    let (mut interpreter, start) = (Interpreter::new(&mut space), Instant::now());
    interpreter.fuel = 1000;
    assert!(
        !programs.iter().any(|program| task.examples().all(|example| interpreter.fits(program, example)))
    );
    programs.len() as f64 / start.elapsed().as_secs_f64()
}

/// The best of three times for a fixed amount of work, in fresh memory, and its candidates.
fn synth_time(task: Task<'_>, level: Level, threads: usize) -> (Duration, u64) {
    let threads = NonZero::new(threads).expect("a thread");
    let settings =
        Settings { timeout: None, budget: Some(500_000_000), level, threads, ..Settings::default() };
    let run = || {
        let report = Synthesizer::new(settings.clone())
            .expect("memory")
            .solve(task, &mut |_| {})
            .expect("a valid task");
        (report.elapsed, report.candidates)
    };
    run().min(run()).min(run())
}

fn main() {
    let (array, number) = (Noise::new(Returns::Array), Noise::new(Returns::Number));
    let rankings: Vec<_> = (0..VOLUMES).map(ranking).collect();
    println!("top {OPTIONS_A_LINE} options a line, million programs a second");
    println!("  {:12}{:6.1}", "interpreter", interpreter_rate(array.task(), &rankings) / 1e6);
    for (name, level) in levels() {
        println!("  {name:12}{:6.1}", top_n_rate(array.task(), &rankings, level) / 1e6);
    }
    for (title, noise) in [("array", &array), ("number", &number)] {
        println!("all searches on a hard task with {title} results, 500M work");
        let widest = levels().pop().map(|(name, level)| (name, level, 2));
        for (name, level, threads) in levels().into_iter().map(|(name, level)| (name, level, 1)).chain(widest)
        {
            let (time, candidates) = synth_time(noise.task(), level, threads);
            println!(
                "  {name:8}{threads} thread(s){:6} ms{:6.1} million candidates a second",
                time.as_millis(),
                candidates as f64 / time.as_secs_f64() / 1e6
            );
        }
    }
}
