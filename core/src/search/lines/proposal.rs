//! Where repair draws its lines from: the guide's costs, adapted to the task by EM.

use rand_core::Rng;

use super::vocabulary::{Choice, MOST_OPERANDS, MOST_SHAPES, VARS, Vocabulary};
use crate::arena::Arena;
use crate::em::{Instruction, Model, Smoothing};
use crate::resume::Meter;
use crate::search::costs::{Cost, Costs};

/// Tokens from here up are operands, and below it shapes.
const FIRST_OPERAND: Instruction = MOST_SHAPES as Instruction;
/// Tokens from here up only tag contexts.
const FIRST_TAG: Instruction = FIRST_OPERAND + MOST_OPERANDS as Instruction;
/// What one M step keeps of the earlier ones.
const MEMORY: f32 = 0.9;

/// A bigram model of shapes, and of each shape's operands, as cumulative tables for quick draws.
pub(super) struct Proposal<'m> {
    model: Model<'m>,
    /// For each shape, the shapes that follow it.
    shapes: &'m mut [u16],
    /// For each shape and operand position, the operands.
    operands: &'m mut [u16],
}

impl<'m> Proposal<'m> {
    pub(super) fn new(vocabulary: &Vocabulary, arena: &mut Arena<'m>) -> Option<Self> {
        let count = vocabulary.shapes.len();
        let (shapes, operands) =
            (arena.take(count * count)?, arena.take(2 * count * vocabulary.operands.len())?);
        let memory = arena.blocks(Model::bytes_for(600).min(arena.bytes_left() / 2))?;
        let smoothing = Smoothing { trust: [0.0, 0.3, 0.0, 0.0, 0.0], caution: 0.5 };
        Some(Self { model: Model::new(memory, FIRST_TAG, 2, smoothing).ok()?, shapes, operands })
    }

    /// The M step: counts each program's lines by its weight.
    pub(super) fn learn<'c>(
        &mut self,
        vocabulary: &Vocabulary,
        programs: impl Iterator<Item = (&'c [Choice], f32)>,
    ) {
        self.model.fade(MEMORY);
        for (choices, weight) in programs {
            let mut before = 0;
            for &choice in choices.iter().filter(|choice| choice.shape != 0) {
                self.model.observe_after(&[before], choice.shape.into(), weight);
                for (at, &operand) in
                    choice.operands[..vocabulary.shape(choice).operands()].iter().enumerate()
                {
                    self.model.observe_after(
                        &[operand_tag(choice.shape.into(), at)],
                        FIRST_OPERAND + Instruction::from(operand),
                        weight,
                    );
                }
                before = choice.shape.into();
            }
        }
    }

    /// Rebuilds the tables from the model, with `costs` as its prior.
    pub(super) fn tabulate(&mut self, vocabulary: &Vocabulary, costs: &Costs, meter: &mut Meter) {
        // Costs are softened, or the search would hardly ever draw the dearer half.
        let prior = |cost: Cost| libm::exp2f(-0.5 * cost as f32);
        let shapes: heapless::Vec<f32, MOST_SHAPES> = vocabulary
            .shapes
            .iter()
            .map(|&shape| prior(vocabulary.shape_cost(shape, costs).max(3)))
            .collect();
        let operands: heapless::Vec<f32, MOST_OPERANDS> = vocabulary
            .operands
            .iter()
            .map(|&operand| prior(vocabulary.operand_cost(operand, costs)))
            .collect();
        for (before, row) in self.shapes.chunks_exact_mut(shapes.len()).enumerate() {
            fill(row, &self.model, before as Instruction, 0, &shapes);
        }
        for (at, row) in self.operands.chunks_exact_mut(operands.len()).enumerate() {
            fill(row, &self.model, operand_tag(at / 2, at % 2), FIRST_OPERAND, &operands);
        }
        meter.spend(12 * (self.shapes.len() + self.operands.len()) as u64);
    }

    /// A line to follow one of shape `before`.
    pub(super) fn line(&self, vocabulary: &Vocabulary, before: u8, random: &mut impl Rng) -> Choice {
        let shape = draw(self.shapes, before.into(), vocabulary.shapes.len(), random);
        let operands = [0, 1].map(|at| self.operand(vocabulary, shape, at, random));
        Choice { shape, var: crate::random::below(random, VARS.into()) as u8, operands }
    }

    pub(super) fn operand(&self, vocabulary: &Vocabulary, shape: u8, at: usize, random: &mut impl Rng) -> u8 {
        draw(self.operands, 2 * usize::from(shape) + at, vocabulary.operands.len(), random)
    }
}

fn operand_tag(shape: usize, at: usize) -> Instruction {
    FIRST_TAG + (2 * shape + at) as Instruction
}

/// Writes the running totals of the distribution after `context`, scaled to 16 bits.
fn fill(row: &mut [u16], model: &Model<'_>, context: Instruction, first: Instruction, priors: &[f32]) {
    let (context, prior_total) = (model.after(&[context]), priors.iter().sum::<f32>());
    let mut total = 0.0;
    for ((entry, prior), token) in row.iter_mut().zip(priors).zip(first..) {
        total += context.probability(token, prior / prior_total);
        *entry = (total * 65536.0) as u16;
    }
}

#[inline]
fn draw(table: &[u16], row: usize, width: usize, random: &mut impl Rng) -> u8 {
    let row = &table[row * width..][..width];
    let point = (((random.next_u32() >> 16) * u32::from(row[width - 1])) >> 16) as u16;
    row[..width - 1].iter().filter(|&&total| total <= point).count() as u8
}
