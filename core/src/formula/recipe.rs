//! The instruction set of the search. A recipe is a short program of steps: it starts from a solved
//! relation or a known formula, and edits that.

use super::edit::Edit::{self, Bend, Curve, Cut, Free, Graft, Jolt, Spread, Swap, Wrap};
use super::edit::Joint;
use super::relation::Method::{self, Mixed, Polynomial, Rational, Sparse, SparseRatio};
use super::tidy::Freedom;
use super::transform::Transform::{self, Exp, Identity, Log, Power, Undo};
use super::tree::Function::{Acos, Asin, Atan, Sin, Tan, Tanh};
use crate::em::Instruction;

/// The most steps in a recipe.
pub const MAX_STEPS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Solve(Transform, Method),
    /// Fits one of the standard curves. It is planned, never drawn.
    Standard,
    /// Takes a formula from the archive.
    Recall,
    /// Takes one too, and makes a part of it the seed of a bank for the later steps.
    Borrow,
    /// Seeds a bank with the product that the target seems to be a function of.
    Ridge,
    Edit(Edit),
    Stop,
}

/// Every step, with its prior weight. The first few relations are the ones tried in order.
pub const STEPS: [(Step, f32); 42] = [
    (Step::Solve(Log, Sparse), 6.0),
    (Step::Solve(Identity, Sparse), 3.0),
    (Step::Solve(Power(2), Sparse), 1.0),
    (Step::Solve(Power(-1), Sparse), 1.5),
    (Step::Solve(Identity, SparseRatio), 2.0),
    (Step::Solve(Identity, Mixed), 1.0),
    (Step::Solve(Power(2), Mixed), 0.5),
    (Step::Solve(Identity, Polynomial), 1.0),
    (Step::Solve(Identity, Rational), 2.0),
    (Step::Solve(Power(2), Polynomial), 0.3),
    (Step::Solve(Exp, Sparse), 0.3),
    (Step::Solve(Power(-2), Sparse), 0.5),
    (Step::Solve(Undo(Sin), Sparse), 0.2),
    (Step::Solve(Undo(Tanh), Sparse), 0.2),
    (Step::Solve(Power(-1), Polynomial), 0.5),
    (Step::Solve(Log, Polynomial), 0.5),
    (Step::Solve(Log, Rational), 0.7),
    (Step::Ridge, 5.0),
    (Step::Solve(Power(2), SparseRatio), 0.3),
    (Step::Solve(Exp, Rational), 0.2),
    (Step::Solve(Undo(Asin), Sparse), 0.6),
    (Step::Solve(Undo(Acos), Sparse), 0.3),
    (Step::Solve(Undo(Atan), Sparse), 0.3),
    (Step::Solve(Undo(Tan), Sparse), 0.1),
    (Step::Standard, 0.0),
    (Step::Recall, 130.0),
    (Step::Borrow, 45.0),
    (Step::Edit(Graft(Joint::Sum)), 6.0),
    (Step::Edit(Graft(Joint::Factor)), 4.0),
    (Step::Edit(Graft(Joint::Power)), 3.0),
    (Step::Edit(Curve(Joint::Sum)), 3.0),
    (Step::Edit(Curve(Joint::Factor)), 2.0),
    (Step::Edit(Bend), 2.0),
    (Step::Edit(Wrap), 0.7),
    (Step::Edit(Spread), 1.5),
    (Step::Edit(Cut), 3.0),
    (Step::Edit(Swap), 0.8),
    (Step::Edit(Free(Freedom::Coefficients)), 0.2),
    (Step::Edit(Free(Freedom::Arguments)), 0.5),
    (Step::Edit(Free(Freedom::Exponents)), 0.5),
    (Step::Edit(Jolt), 0.5),
    (Step::Stop, 5.0),
];

/// The instruction of [`Step::Standard`].
pub const STANDARD: Instruction = 24;
const _: () = assert!(matches!(STEPS[STANDARD as usize].0, Step::Standard));

/// The steps that may follow `recipe`, with their priors.
pub fn choices(recipe: &[Instruction]) -> impl Iterator<Item = (Instruction, f32)> + Clone {
    let last = recipe.last().map(|&last| STEPS[last as usize].0);
    let valid = (0..).zip(STEPS).filter(move |(_, (step, _))| match step {
        Step::Solve(..) => last.is_none_or(|last| matches!(last, Step::Borrow | Step::Ridge)),
        Step::Recall | Step::Borrow | Step::Ridge => last.is_none(),
        Step::Standard => false,
        Step::Edit(_) => last.is_some_and(|last| last != Step::Ridge),
        Step::Stop => matches!(last, Some(Step::Solve(..) | Step::Edit(_))),
    });
    // A borrowed part is mostly for relations.
    let valid = valid.map(move |(instruction, (step, weight))| {
        (
            instruction,
            if matches!((last, step), (Some(_), Step::Solve(Log | Identity, Sparse))) {
                8.0 * weight
            } else {
                weight
            },
        )
    });
    let total: f32 = valid.clone().map(|(_, weight)| weight).sum();
    valid.map(move |(instruction, weight)| (instruction, weight / total))
}
