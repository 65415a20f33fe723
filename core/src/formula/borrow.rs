//! Turns a part of a known formula into an input of a new bank.
//!
//! An approximation often holds the right quantity inside the wrong function. Around that quantity,
//! the right function is a small term.

use super::bank::Bank;
use super::tree::{Formula, Node, Number};
use super::worker::{Attempt, Job};

impl Attempt<'_, '_> {
    /// Grows `bank` around the job's part, or one of its parent's.
    pub fn borrow(&mut self, job: &Job, bank: &mut Bank) -> Option<()> {
        let part = if job.part.len() > 0 { job.part } else { self.part_of(&job.parent.formula)? };
        let part = self.tools.fitter.prepare(&part)?;
        let (factor, rest) = part.coefficient(part.root());
        let part = if factor.free && self.random.chance(0.2) { part } else { part.subtree(rest?) };
        (part.len() > 1).then_some(())?;
        bank.borrow(self.sample, &part, self.tools.fitter.tape.evaluate(&part, &self.sample.inputs))?;
        let goal = self.random.magnitude(50.0, 600.0) as usize;
        while bank.terms().len() < goal && !bank.is_complete() {
            self.tools.fitter.work += bank.grow(self.sample, goal);
        }
        Some(())
    }

    /// A subtree, most often the argument of a function.
    fn part_of(&mut self, formula: &Formula) -> Option<Formula> {
        let is_argument = |at| {
            formula
                .parent(at)
                .is_some_and(|parent| matches!(formula.node(parent), Node::Call(_) | Node::Power(_)))
        };
        let parts = (0..formula.len()).filter(|&at| formula.span(at).len() > 1);
        let any = self.random.pick(parts.clone());
        let at = self
            .random
            .pick(parts.filter(|&at| is_argument(at)))
            .filter(|_| self.random.chance(0.6))
            .or(any)?;
        let part = formula.subtree(at);
        Some(if self.random.chance(0.5) { self.skeleton(&part) } else { part })
    }

    /// What an approximation may have grown from: one term of each sum, with whole exponents.
    fn skeleton(&mut self, formula: &Formula) -> Formula {
        let (mut bare, spares_tidy_sums) = (*formula, self.random.chance(0.5));
        let is_cut = |bare: &Formula, at| {
            bare.node(at) == Node::Add
                && (!spares_tidy_sums || bare.chain(at, Node::Add).any(|term| bare.is_free_term(term)))
        };
        while let Some(at) = (0..bare.len()).rev().find(|&at| is_cut(&bare, at)) {
            bare = bare
                .replaced(at, &bare.subtree(self.random.pick(bare.chain(at, Node::Add)).unwrap_or(at - 1)));
        }
        let bare = bare.simplified().unwrap_or(bare);
        let exponent = |bare: &Formula, at| {
            if let Node::Power(exponent) = bare.node(at) { Some(exponent.value) } else { None }
        };
        let factors = bare.chain(bare.coefficient(bare.root()).1.unwrap_or(0), Node::Multiply);
        let sizes = factors.map(|factor| exponent(&bare, factor).unwrap_or(1.0).abs());
        let largest = sizes.clone().fold(0.0, f64::max);
        let unit = sizes.filter(|&size| size > 0.3 * largest).fold(largest, f64::min);
        let mut bare = if unit > 0.0 && unit != 1.0 {
            bare.distributed(bare.coefficient(bare.root()).1.unwrap_or(0), Number::fixed(1.0 / unit))
        } else {
            bare
        };
        for at in 0..bare.len() {
            if let Some(value) = exponent(&bare, at) {
                bare.set(at, Number::fixed(libm::round(value)));
            }
        }
        bare
    }
}
