//! Stochastic repair: mutates a program toward more right output cells.
//!
//! It works in short runs of annealing. The best program of each run competes for a place among
//! the elite, from which EM re-estimates the lines to draw and later runs may start.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::proposal::Proposal;
use super::vocabulary::{Choice, MOST_CHOICES, Shape, VARS, Vocabulary};
use crate::arena::Arena;
use crate::em::rank_weight;
use crate::lang::{Array, Op, Operand, Returns, Var};
use crate::resume::Meter;
use crate::search::costs::{Cost, Part};
use crate::search::driver::Language;
use crate::search::focus::{Capacity, Focus};
use crate::search::job::{Env, Move, Search};
use crate::search::machine::{Instruction, Machine, link};
use crate::task::Task;
use crate::vector::{LANES, Lanes, load};

const ELITE: usize = 8;
const MOVES_A_RUN: u32 = 4000;
/// The energy of a program that gets every cell wrong; a bit of cost adds four.
const ALL_WRONG: u32 = 1200;
/// The rise in energy that is accepted half of the time.
const TEMPERATURE: u32 = 20;

#[derive(Clone, Copy, Default)]
struct Candidate {
    choices: [Choice; MOST_CHOICES],
    /// The share of wrong cells, out of [`ALL_WRONG`].
    error: u32,
    cost: Cost,
}

impl Candidate {
    fn energy(&self) -> u32 {
        self.error + 4 * self.cost
    }
}

pub(crate) struct Repair<'m> {
    task: Task<'m>,
    vocabulary: Vocabulary,
    machine: Machine<'m>,
    focus: Focus,
    proposal: Proposal<'m>,
    adapts: bool,
    /// The wanted lengths or numbers, then the wanted rows.
    wanted: &'m mut [[i32; LANES]],
    random: Xoshiro128PlusPlus,
    current: Candidate,
    best_of_run: Candidate,
    elite: heapless::Vec<Candidate, ELITE>,
    /// The moves left in this run.
    moves: u32,
    /// Whether the machine must be given the examples again.
    stale: bool,
    proposed: Cost,
    candidates: u64,
}

impl<'m> Repair<'m> {
    /// Without `adapts`, lines are always drawn by the guide's costs.
    pub(crate) fn new(
        task: Task<'m>,
        language: Language,
        seed: u64,
        adapts: bool,
        mut arena: Arena<'m>,
    ) -> Option<Self> {
        let vocabulary = Vocabulary::new(language, task.signature());
        let machine = Machine::new(task.signature(), task.longest(), arena.bytes_left() / 4, &mut arena)?;
        let wanted = arena.take(1 + machine.capacity())?;
        let proposal = Proposal::new(&vocabulary, &mut arena)?;
        let capacity = Capacity { examples: LANES, size: 192, room: (LANES, 1 << 20) };
        let focus = Focus::new(task, capacity, |example| machine.size_of(example))?;
        let (random, (current, best_of_run, elite)) =
            (Xoshiro128PlusPlus::seed_from_u64(seed), Default::default());
        Some(Self {
            task,
            vocabulary,
            machine,
            focus,
            proposal,
            adapts,
            wanted,
            random,
            current,
            best_of_run,
            elite,
            moves: 0,
            stale: true,
            proposed: Cost::MAX,
            candidates: 0,
        })
    }

    fn load_examples(&mut self, meter: &mut Meter) {
        let examples = self.focus.indices().map(|index| self.task.example(index));
        self.machine.load_each(examples.clone());
        for (lane, example) in examples.cycle().take(LANES).enumerate() {
            let is_array = self.task.signature().returns == Returns::Array;
            self.wanted[0][lane] = if is_array { example.output.len() as i32 } else { example.output[0] };
            self.wanted[1..].iter_mut().zip(example.output).for_each(|(row, &value)| row[lane] = value);
        }
        self.stale = false;
        meter.spend(600);
    }

    fn below(&mut self, bound: usize) -> usize {
        crate::random::below(&mut self.random, bound as u32) as usize
    }

    fn score(&mut self, choices: [Choice; MOST_CHOICES], env: &Env<'_>, meter: &mut Meter) -> Candidate {
        if self.stale {
            self.load_examples(meter);
        }
        let (mut code, mut cost) = (heapless::Vec::<Instruction, { 2 * MOST_CHOICES }>::new(), 0);
        self.vocabulary.balance(&choices, |at, line| {
            cost += choices.get(at).map_or(0, |&choice| self.vocabulary.cost(choice, env.costs));
            self.stale |= matches!(line.changed_array(), Some(Array::Param(_)));
            code.extend(self.machine.compile(line));
        });
        link(&mut code);
        meter.spend(120 + 25 * code.len() as u64);
        self.candidates += 1;
        self.machine.reset(self.vocabulary.language == Language::Paper);
        self.machine.refuel();
        let ending = self.machine.run(env.level, &code, meter);
        let error = if ending.failed == 0 {
            self.error(env.level, self.vocabulary.result(&choices))
        } else {
            2 * ALL_WRONG
        };
        Candidate {
            choices,
            error,
            cost: cost + if ending.strained != 0 { env.costs.of(Part::Strain) } else { 0 },
        }
    }

    /// The share of cells that the last run got wrong. A length counts as a cell, and a near miss
    /// of a number earns a little.
    fn error(&self, level: Level, result: Var) -> u32 {
        let returns = self.task.signature().returns;
        let (wrong, cells) = dispatch!(level, simd => {
            let (wanted, zero) = (load(simd, &self.wanted[0]), Lanes::splat(simd, 0));
            if returns == Returns::Array {
                let (lens, rows) = self.machine.output();
                let (lens, mut index) = (load(simd, lens), zero);
                let mut wrong = lens.simd_eq(wanted).select(zero, zero + 1);
                for (row, wanted_row) in rows.iter().zip(&self.wanted[1..]) {
                    let right = index.simd_lt(lens) & load(simd, row).simd_eq(load(simd, wanted_row));
                    wrong = (index.simd_lt(wanted) & !right).select(wrong + 1, wrong);
                    index += 1;
                }
                (wrong.reduce_sum(), (wanted + 1).reduce_sum())
            } else {
                let value = load(simd, self.machine.variable(result));
                let value = if returns == Returns::YesNo { value.simd_eq(0).select(zero, zero + 1) } else { value };
                let distance = (value - wanted).unsigned_abs().min(4).cast_signed();
                (distance.simd_eq(0).select(zero, distance + 4).reduce_sum(), 8 * LANES as i32)
            }
        });
        (wrong as u64 * u64::from(ALL_WRONG)).div_ceil(cells as u64) as u32
    }

    fn mutated(&mut self) -> [Choice; MOST_CHOICES] {
        let (mut choices, length) = (self.current.choices, self.vocabulary.length());
        let (at, other, kind) = (self.below(length), self.below(length), self.below(16));
        let before = choices[..at].iter().rfind(|choice| choice.shape != 0).map_or(0, |choice| choice.shape);
        let (shape, fresh) = (
            self.vocabulary.shape(choices[at]),
            self.proposal.line(&self.vocabulary, before, &mut self.random),
        );
        match kind {
            _ if shape == Shape::Nothing => choices[at] = fresh,
            0..4 if shape.operands() > 0 => {
                let position = other % shape.operands();
                choices[at].operands[position] =
                    self.proposal.operand(&self.vocabulary, choices[at].shape, position, &mut self.random);
            }
            4..6 if shape.sets_var() => {
                choices[at].var = (choices[at].var + 1 + other as u8 % (VARS - 1)) % VARS
            }
            6..8 => choices[at].shape = fresh.shape,
            8..10 => choices[at] = Choice::default(),
            10 | 11 if at < other => choices[at..=other].rotate_left(1),
            10 | 11 => choices[other..=at].rotate_right(1),
            // A new line that changes what this one reads, or what it gives.
            12..15 if shape.sets_var() || shape.operands() > 0 => {
                let Some(gap) = choices[..length].iter().position(|choice| choice.shape == 0) else {
                    return choices;
                };
                let at = if gap < at {
                    choices[gap..=at].rotate_left(1);
                    at - 1
                } else {
                    choices[at + 1..=gap].rotate_right(1);
                    at
                };
                let old = choices[at];
                if shape.sets_var() && (kind > 12 || shape.operands() == 0) {
                    choices[at + 1] =
                        Choice { var: old.var, operands: [old.var, fresh.operands[1]], ..fresh };
                } else {
                    let position = other % shape.operands();
                    choices[at + 1] = old;
                    choices[at + 1].operands[position] = fresh.var;
                    choices[at] = Choice { operands: [old.operands[position], fresh.operands[1]], ..fresh };
                }
            }
            _ => choices[at] = fresh,
        }
        choices
    }

    /// The E and M steps, and the start of the next run.
    fn start_run(&mut self, env: &Env<'_>, meter: &mut Meter) {
        let found = self.best_of_run;
        if found.cost > 0 {
            self.elite.retain(|known| known.error != found.error || known.cost < found.cost);
            let place = self.elite.partition_point(|known| known.energy() <= found.energy());
            if place < ELITE && self.elite.iter().all(|known| known.error != found.error) {
                self.elite.truncate(ELITE - 1);
                let _ = self.elite.insert(place, found);
            }
        }
        if self.adapts {
            let weighted = self
                .elite
                .iter()
                .enumerate()
                .map(|(rank, known)| (&known.choices[..], rank_weight(rank, ELITE)));
            self.proposal.learn(&self.vocabulary, weighted);
        }
        if self.adapts || self.elite.is_empty() {
            self.proposal.tabulate(&self.vocabulary, env.costs, meter);
        }
        let pick = self.below(2 * ELITE);
        let choices = self.elite.get(pick).map(|known| known.choices).unwrap_or_else(|| self.seed());
        self.current = self.score(choices, env, meter);
        (self.best_of_run, self.moves) = (self.current, MOVES_A_RUN);
    }

    /// A drawn program. With an array to read, it is usually a loop that takes in each element.
    fn seed(&mut self) -> [Choice; MOST_CHOICES] {
        let (vocabulary, mut choices, mut before) = (&self.vocabulary, [Choice::default(); MOST_CHOICES], 0);
        let line = |wanted: fn(Shape) -> bool, var: u8, operands: [u8; 2]| {
            let shape = vocabulary.shapes.iter().position(|&shape| wanted(shape));
            shape.map(|shape| Choice { shape: shape as u8, var, operands })
        };
        let length = vocabulary.operands.iter().position(|operand| matches!(operand, Operand::Len(_)));
        if let Some(length) = length.filter(|_| !self.random.next_u32().is_multiple_of(4)) {
            let output = line(|shape| shape == Shape::Push, 0, [1, 0]).or(line(
                |shape| shape == Shape::Store(Array::Out, None),
                0,
                [0, 1],
            ));
            let skeleton = [
                (1, line(|shape| shape == Shape::For, 0, [length as u8, 0])),
                (2, line(|shape| matches!(shape, Shape::Load(Array::Param(_))), 1, [0, 0])),
                (5, output.or(line(|shape| shape == Shape::Assign(Op::Add), 2, [2, 1]))),
                (7, line(|shape| shape == Shape::End, 0, [0, 0])),
            ];
            skeleton.into_iter().for_each(|(at, choice)| choices[at] = choice.unwrap_or_default());
            return choices;
        }
        for choice in choices[..vocabulary.length()].iter_mut().step_by(2) {
            *choice = self.proposal.line(vocabulary, before, &mut self.random);
            before = choice.shape;
        }
        choices
    }
}

impl Search for Repair<'_> {
    fn name(&self) -> &'static str {
        "repair"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        while meter.has_credit() {
            if self.moves == 0 {
                self.start_run(env, meter);
            }
            self.moves -= 1;
            let choices = self.mutated();
            let next = self.score(choices, env, meter);
            // The leading zeros of a random word are geometric, which makes this Metropolis' rule.
            let allowance = self.random.next_u32().leading_zeros() * TEMPERATURE
                + self.below(TEMPERATURE as usize) as u32;
            if next.energy() <= self.current.energy() + allowance {
                self.current = next;
            }
            if next.energy() < self.best_of_run.energy() {
                self.moves = if next.error < self.best_of_run.error { MOVES_A_RUN } else { self.moves };
                self.best_of_run = next;
            }
            if next.error == 0 && next.cost < self.proposed.min(env.bound) {
                self.proposed = next.cost;
                if let Some(program) = self.vocabulary.program(&next.choices) {
                    return super::propose(program, next.cost);
                }
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        if missed.is_some_and(|index| self.focus.admit(index, self.machine.size_of(self.task.example(index))))
        {
            self.elite.clear();
            (self.stale, self.moves, self.proposed, self.best_of_run) =
                (true, 0, Cost::MAX, Candidate::default());
        }
    }

    /// A search by chance rules nothing out, but programs this short are enumeration's to find.
    fn floor(&self) -> Cost {
        20
    }

    fn candidates(&self) -> u64 {
        self.candidates
    }
}
