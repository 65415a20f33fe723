//! The paper's corpus generator (section 3.3), with a switch for each requirement (section 4.2).

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use exempla_core::lang::{Array, Expr, Line, Op, Operand, Program, Span, Var};
use rand::seq::SliceRandom;

use super::access::Tracer;
use super::examples::Probes;
use super::genome::{Genome, Operator, body};
use super::tasks::TASKS;
use crate::grow::{Breed, Growth, grow};
use crate::random::{Rng, fingerprint, stream};

/// The mutants of one generation, for each program wanted. It gives the paper's 7.1 lines a program.
const MUTANTS_A_PROGRAM: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Requirement {
    /// A program with a loop reads every cell of its input
    WholeInput,
    /// No cell is read twice or written twice
    SingleAccess,
    /// Five sub-corpora, each with the control flow of its seed program
    Flow,
    /// Long programs with many operators that leave their loop counters alone have more offspring
    Fitness,
    /// No two programs give the same outputs on 25 inputs
    Distinct,
}

/// The simplest program of each kind of control flow, with its no-ops spread out. None is a human-useful function.
fn seeds() -> [Genome; 5] {
    let (i, x, k, xs) = (Var(0), Var(1), Operand::Param(1), Array::Param(0));
    let each = Line::For { var: i, low: 0.into(), high: Operand::Len(xs), span: Span::Up };
    let read = Line::Load { var: x, array: xs, index: i.into() };
    let write = |value: Operand| Line::Store { array: Array::Out, index: i.into(), op: None, value };
    let [positive, equal] = [Expr::new(Op::Gt, x, 0), Expr::new(Op::Eq, x, k)].map(Line::If);
    let (end, otherwise) = (Line::End, Line::Else);
    [
        Genome::placed(&[read, write(x.into())], [1, 7]),
        Genome::placed(&[each, read, write(x.into()), end], [1, 2, 6, 8]),
        Genome::placed(&[each, read, positive, write(k), end, end], [0, 1, 3, 5, 7, 8]),
        Genome::placed(&[each, read, equal, write(x.into()), end, end], [0, 1, 3, 5, 7, 8]),
        Genome::placed(
            &[each, read, equal, write(i.into()), otherwise, write(x.into()), end, end],
            [0, 1, 2, 3, 4, 6, 7, 8],
        ),
    ]
}

/// The control-flow operators among `lines`, whatever their order.
fn flow(lines: impl IntoIterator<Item = Line>) -> Vec<Operator> {
    let mut operators: Vec<_> = lines.into_iter().map(Operator::of).filter(|it| it.is_flow()).collect();
    operators.sort();
    operators
}

/// Each operator counts once, and one of control flow twice. Length counts a little; writing to the
/// counter of an open loop counts against.
fn fitness(genome: Genome) -> f64 {
    let operators: BTreeSet<_> = genome.lines().map(Operator::of).filter(|&it| it != Operator::End).collect();
    let variety: f64 = operators.iter().map(|it| if it.is_flow() { 2.0 } else { 1.0 }).sum();
    let (mut counters, mut overwrites) = (Vec::new(), 0.0);
    for &line in body(&genome.program()) {
        overwrites += f64::from(line.target().is_some() && counters.contains(&line.target()));
        if line.opens_block() {
            counters.push(line.target());
        } else if line == Line::End {
            counters.pop();
        }
    }
    variety + 0.25 * genome.lines().count() as f64 - 3.0 * overwrites
}

/// The rules of one sub-corpus.
struct Rules<'a> {
    without: &'a [Requirement],
    probes: &'a Probes,
    /// The behaviours of the human-useful functions, which must stay unseen.
    reserved: &'a HashSet<u64>,
    flow: Vec<Operator>,
    /// The mutants so far. One that comes again is refused without a run.
    tried: HashSet<Genome>,
}

impl Rules<'_> {
    fn require(&self, requirement: Requirement) -> bool {
        !self.without.contains(&requirement)
    }

    fn allow_flow(&self, lines: impl Iterator<Item = Line>) -> bool {
        !self.require(Requirement::Flow) || flow(lines) == self.flow
    }

    fn allow_accesses(&self, program: &Program) -> bool {
        let whole = self.require(Requirement::WholeInput) && body(program).iter().any(Line::opens_loop);
        let single = self.require(Requirement::SingleAccess);
        let mut tracer = Tracer::new(program);
        !(whole || single)
            || self.probes.0.iter().all(|input| {
                tracer
                    .accesses(input)
                    .is_some_and(|it| (!whole || it.reads_whole_input()) && !(single && it.repeats()))
            })
    }
}

impl Breed for Rules<'_> {
    type Program = Genome;

    fn mutate(&mut self, parent: &Genome, rng: &mut Rng) -> Genome {
        parent.mutated(rng)
    }

    fn behaviour(&mut self, &genome: &Genome) -> Option<u64> {
        if !self.allow_flow(genome.lines()) || !self.tried.insert(genome) {
            return None;
        }
        // Repair must not have added, dropped or changed a block line.
        let program = Some(genome.program()).filter(|it| self.allow_flow(body(it).iter().copied()))?;
        let behaviour = self.probes.behaviour(|input| input.run(&program))?;
        (!self.reserved.contains(&behaviour) && self.allow_accesses(&program))
            .then(|| if self.require(Requirement::Distinct) { behaviour } else { fingerprint(genome) })
    }

    fn fitness(&mut self, &genome: &Genome) -> f64 {
        if self.require(Requirement::Fitness) { fitness(genome) } else { 0.0 }
    }
}

/// `size` programs in random order.
pub fn generate(size: usize, without: &[Requirement], probes: &Probes, seed: u64) -> Result<Vec<Genome>> {
    let reserved = TASKS.iter().filter_map(|task| probes.behaviour(|input| task.apply(input))).collect();
    let seeds = if without.contains(&Requirement::Flow) { vec![Genome::default()] } else { seeds().into() };
    let (mut corpus, mut seen, mut rng) = (Vec::new(), HashSet::new(), stream(seed, "corpus"));
    for (at, &seed) in seeds.iter().enumerate() {
        let mut rules =
            Rules { without, probes, reserved: &reserved, flow: flow(seed.lines()), tried: HashSet::new() };
        let share = (size - corpus.len()) / (seeds.len() - at);
        let growth =
            Growth { size: share, mutants: MUTANTS_A_PROGRAM * share, tournament: 2, patience: 1_000_000 };
        corpus.extend(grow(&mut rules, &[seed], growth, &mut seen, &mut rng));
    }
    ensure!(corpus.len() == size, "the requirements left only {} of {size} programs", corpus.len());
    corpus.shuffle(&mut rng);
    Ok(corpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: usize = 250;

    /// The requirements that a corpus grown `without` some does not meet.
    fn broken(without: &[Requirement]) -> Vec<Requirement> {
        let probes = Probes::new(1);
        let corpus = generate(SIZE, without, &probes, 1).unwrap();
        let programs: Vec<_> = corpus.iter().map(|genome| genome.program()).collect();
        let behaviours: HashSet<_> =
            programs.iter().map(|it| probes.behaviour(|input| input.run(it))).collect();
        for task in &TASKS {
            assert!(!behaviours.contains(&probes.behaviour(|input| task.apply(input))), "{}", task.name);
        }
        let accesses = |program| probes.0.map(|input| Tracer::new(program).accesses(&input).unwrap());
        let looping = programs.iter().filter(|program| body(program).iter().any(Line::opens_loop));
        let like = |seed: Genome| corpus.iter().filter(|it| flow(it.lines()) == flow(seed.lines())).count();
        let met = [
            (Requirement::WholeInput, looping.flat_map(accesses).all(|it| it.reads_whole_input())),
            (Requirement::SingleAccess, programs.iter().flat_map(accesses).all(|it| !it.repeats())),
            (Requirement::Flow, seeds().map(like) == [SIZE / 5; 5]),
            (Requirement::Distinct, behaviours.len() == SIZE),
        ];
        met.into_iter().filter(|it| !it.1).map(|it| it.0).collect()
    }

    #[test]
    fn each_requirement_holds_until_it_is_switched_off() {
        use Requirement::{Distinct, Flow, SingleAccess, WholeInput};
        for without in [&[][..], &[WholeInput], &[SingleAccess], &[Flow], &[Distinct]] {
            assert_eq!(broken(without), without);
        }
    }

    #[test]
    fn selection_raises_fitness() {
        let total = |without| {
            generate(1000, without, &Probes::new(1), 1).unwrap().into_iter().map(fitness).sum::<f64>()
        };
        assert!(total(&[]) > total(&[Requirement::Fitness]));
    }
}
