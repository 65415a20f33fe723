//! Which cells a program reads and writes.

use exempla_core::lang::{Array, Interpreter, Line, Operand, Program, Span, Var};

use super::examples::{CELLS, Input};
use super::genome::body;

/// The paper's programs use no scratch array but the first.
const LOG: Array = Array::Scratch(1);
/// Room for the log of any run that stays within its fuel, and as much for each other array.
const SPACE: usize = 3 * 1024;

/// How often each cell was used: for reads and then writes, of the input and then of the output.
pub struct Accesses([[u32; CELLS]; 4]);

impl Accesses {
    pub fn reads_whole_input(&self) -> bool {
        !self.0[0].contains(&0)
    }

    /// Whether a cell was read twice or written twice.
    pub fn repeats(&self) -> bool {
        self.0.as_flattened().iter().any(|&count| count > 1)
    }
}

/// A program rewritten to return a log of its accesses, so that the ordinary interpreter can trace it.
pub struct Tracer {
    logging: Program,
    space: Vec<i32>,
}

impl Tracer {
    pub fn new(program: &Program) -> Self {
        let body = body(program);
        let mut lines = program.lines()[..program.lines().len() - body.len()].to_vec();
        for &line in body {
            if let Line::Load { array, index, .. } | Line::Store { array, index, .. } = line {
                let kind = 2 * i32::from(line.changed_array().is_some()) + i32::from(array == Array::Out);
                lines.extend([kind.into(), index].map(|value| Line::Push { array: LOG, value }));
            }
            lines.push(line);
        }
        let (at, entry) = (Var(0), Var(1));
        lines.extend([
            Line::Resize { array: Array::Out, len: 0.into() },
            Line::For { var: at, low: 0.into(), high: Operand::Len(LOG), span: Span::Up },
            Line::Load { var: entry, array: LOG, index: at.into() },
            Line::Push { array: Array::Out, value: entry.into() },
            Line::End,
        ]);
        let logging = Program::new(program.signature(), &lines).expect("nine lines leave room for logging");
        Self { logging, space: vec![0; SPACE] }
    }

    /// The accesses on an input on which the program ends. An index out of range touches no cell.
    pub fn accesses(&mut self, input: &Input) -> Option<Accesses> {
        let mut interpreter = Interpreter::new(&mut self.space);
        let log = interpreter.run(&self.logging, &[&input.xs, &[input.k]]).ok()?.value;
        let mut counts = [[0; CELLS]; 4];
        for &[kind, index] in log.as_chunks().0 {
            if let Some(count) = counts[kind as usize].get_mut(index as usize) {
                *count += 1;
            }
        }
        Some(Accesses(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paper::genome::Genome;

    #[test]
    fn sees_skipped_and_repeated_cells() {
        const XS: Array = Array::Param(0);
        let (i, x, zero) = (Var(0), Var(1), Var(2));
        let judge = |high, array, index: Var| {
            let genome = Genome::placed(
                &[
                    Line::For { var: i, low: 0.into(), high, span: Span::Up },
                    Line::Load { var: x, array: XS, index: i.into() },
                    Line::Store { array, index: index.into(), op: None, value: x.into() },
                    Line::End,
                ],
                0..,
            );
            let accesses = Tracer::new(&genome.program()).accesses(&Input { xs: [5; CELLS], k: 3 }).unwrap();
            (accesses.reads_whole_input(), accesses.repeats())
        };
        assert_eq!(judge(Operand::Len(XS), Array::Out, i), (true, false));
        assert_eq!(judge(Operand::Len(XS), XS, i), (true, false));
        assert_eq!(judge(Operand::Param(1), Array::Out, i), (false, false));
        assert_eq!(judge(Operand::Len(XS), Array::Out, zero), (true, true));
    }
}
