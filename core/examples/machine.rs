//! Defines a new machine, a pocket calculator with one memory key, and induces the keystrokes for
//! 2x³ + x + 1. Run it with `cargo run --example machine`.

use exempla_core::arena::{Arena, Block};
use exempla_core::em::{Error, Extraction, Induction, Instruction, Machine, Options};
use exempla_core::resume::Resumable;

const KEYS: [&str; 8] = ["+1", "-1", "double", "square", "+x", "*x", "store", "+stored"];

struct Calculator {
    /// Each input with its wanted output.
    examples: [(f64, f64); 5],
}

impl Machine for Calculator {
    /// The display and the stored number, for one example.
    type Cell = [f64; 2];

    fn cells(&self) -> usize {
        self.examples.len()
    }

    fn observations(&self) -> usize {
        self.examples.len()
    }

    fn instructions(&self) -> u32 {
        KEYS.len() as u32
    }

    fn reset(&self, memory: &mut [[f64; 2]]) {
        memory.fill([0.0; 2]);
    }

    fn execute(&mut self, memory: &mut [[f64; 2]], key: Instruction) {
        for ([display, stored], (x, _)) in memory.iter_mut().zip(self.examples) {
            match KEYS[key as usize] {
                "+1" => *display += 1.0,
                "-1" => *display -= 1.0,
                "double" => *display *= 2.0,
                "square" => *display *= *display,
                "+x" => *display += x,
                "*x" => *display *= x,
                "store" => *stored = *display,
                _ => *display += *stored,
            }
        }
    }

    fn score(&mut self, _: &[Instruction], memory: &[[f64; 2]], log_likelihoods: &mut [f64]) {
        for ((score, [display, _]), (_, wanted)) in log_likelihoods.iter_mut().zip(memory).zip(self.examples)
        {
            *score = -(display - wanted).powi(2) / 2.0;
        }
    }
}

fn main() -> Result<(), Error> {
    let examples = [-2.0, -1.0, 1.0, 3.0, 4.0].map(|x| (x, 2.0 * x * x * x + x + 1.0));
    let (calculator, options) = (Calculator { examples }, Options { goal: 0.0, ..Options::new(10) });
    let mut memory = vec![Block::ZERO; Induction::bytes_for(&calculator, &options)?.div_ceil(64)];
    let mut induction = Induction::new(calculator, options, &mut Arena::new(&mut memory))?;
    induction.step(1_000_000_000);
    if let Some(best) = induction.extract(Extraction::BestFit) {
        let keys: Vec<_> = best.program.iter().map(|&key| KEYS[key as usize]).collect();
        println!("{} (log-likelihood {})", keys.join(", "), best.log_likelihood + 0.0);
    }
    Ok(())
}
