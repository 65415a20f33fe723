//! Turns a part of a known formula into an input of a new bank.
//!
//! An approximation often holds the right quantity inside the wrong function. Around that quantity,
//! the right function is a small term.

use bytemuck::Zeroable;

use super::bank::{Bank, ONE, Term};
use super::columns::{self, add_multiple, multiply, set};
use super::limits::MOST_OWN_TERMS;
use super::math;
use super::recipe::{STEPS, Step};
use super::tree::{Formula, Node, Number};
use super::worker::{Attempt, Job, Tools};

/// The degree of the polynomial that stands in for an unknown function.
const RIDGE_DEGREE: i32 = 5;
const MOST_RIDGE_FACTORS: usize = 9;

impl Attempt<'_, '_> {
    /// Grows `bank` around a part, if the job begins by asking for one.
    pub async fn borrow(&mut self, job: &Job, bank: &mut Bank<'_>) -> Option<()> {
        self.seed(job, bank)?;
        let goal = if self.is_plain {
            MOST_OWN_TERMS
        } else {
            self.random.magnitude(50.0, MOST_OWN_TERMS as f64) as usize
        };
        while bank.terms().len() < goal && !bank.is_complete() {
            self.tools.pause().await;
            self.tools.fitter.work += bank.grow(self.sample, goal);
        }
        Some(())
    }

    #[inline(never)]
    fn seed(&mut self, job: &Job, bank: &mut Bank) -> Option<()> {
        let part = match STEPS[job.recipe[0] as usize].0 {
            Step::Ridge => self.ridge()?,
            Step::Borrow if job.part.len() > 0 => job.part,
            Step::Borrow => self.part_of(&job.parent.formula)?,
            _ => return None,
        };
        let part = self.tools.fitter.prepare(&part)?;
        let (factor, rest) = part.coefficient(part.root());
        let part = if factor.free && self.random.chance(0.2) { part } else { part.subtree(rest?) };
        (part.len() > 1).then_some(())?;
        bank.borrow(self.sample, &part, self.tools.fitter.tape.evaluate(&part, &self.sample.inputs))
    }

    /// A product `u` for which the target is nearest to a power law times some function of `u`. In
    /// logarithms that is a plane plus a ridge, whose direction is climbed to one factor at a time.
    fn ridge(&mut self) -> Option<Formula> {
        let (sample, bank, level, inputs) = (self.sample, self.bank, self.sample.level, self.bank.leaves());
        let Tools { fitter, spare, .. } = &mut *self.tools;
        let (basis, target, noise_weight) = (&mut fitter.basis, sample.target, sample.weights);
        let ((weight, direction), usable) =
            (spare.pair(), |index: &usize| !bank.terms()[*index].has(Term::ZERO));
        set!(level, weight, |target, noise_weight| target.abs() * noise_weight);
        let weight = &*weight;
        set!(level, basis.restart(), |target, weight| math::finite(math::log(target.abs())) * weight);
        for index in (ONE..=inputs).filter(usable) {
            multiply(
                level,
                basis.next(),
                weight,
                if index == ONE { &bank.values[ONE] } else { &bank.logs[index] },
            );
            basis.push();
        }
        let plane = basis.len();
        let mut squares_with = |direction: &[f64]| {
            let (low, high) = columns::range(level, direction).filter(|(low, high)| high - low > 1e-9)?;
            for degree in 1..=RIDGE_DEGREE {
                set!(level, basis.next(), |direction, weight| math::whole_power(
                    direction - 0.5 * (low + high),
                    degree
                ) * weight);
                basis.push();
            }
            let squares = basis.squares();
            basis.truncate(plane);
            Some(squares)
        };
        let most =
            if self.is_plain || self.random.chance(0.5) { inputs } else { self.terms.min(16 * inputs) - 1 };
        let factors = (1..=most)
            .filter(usable)
            .filter(|&index| index <= inputs || bank.terms()[index].has(Term::CALL | Term::SUM));
        let (mut product, mut least) = (Formula::zeroed(), f64::INFINITY);
        let mut next = (!self.is_plain).then(|| Some((self.random.pick(factors.clone())?, 1.0))).flatten();
        direction.fill(0.0);
        for _ in 0..MOST_RIDGE_FACTORS {
            if let Some((index, exponent)) = next.take() {
                add_multiple(level, direction, &bank.logs[index], exponent);
                product = product.times(&bank.formula(index).power(Number::fixed(exponent)));
            } else if least.is_finite() {
                break;
            }
            for (index, exponent) in factors.clone().flat_map(|index| [(index, 1.0), (index, -1.0)]) {
                add_multiple(level, direction, &bank.logs[index], exponent);
                if let Some(squares) = squares_with(direction).filter(|&squares| squares < 0.98 * least) {
                    (least, next) = (squares, Some((index, exponent)));
                }
                add_multiple(level, direction, &bank.logs[index], -exponent);
            }
        }
        (product.len() > 0).then_some(product)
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
