//! Gives each fitted number only the digits that the data supports.

use bytemuck::Zeroable;

use super::cost::{self, FREE_BITS};
use super::decimal::rounded;
use super::fitter::Fitter;
use super::judge::Candidate;
use super::sample::Weighted;
use super::tree::{Formula, Node, Number};

/// The squared error that rounding a number may add, as a share of one row's.
const ALLOWANCE: f64 = 0.1;
/// A line through two rows keeps its numbers to this share of the target.
const INTERPOLATION_ERROR: f64 = 1e-8;

impl Formula {
    /// The same function with the free coefficient of the term at `at` taken out of its sum.
    fn rescaled(&self, at: usize) -> Option<Self> {
        let is_sum = |&at: &usize| self.node(at) == Node::Add;
        (at < self.len() && self.is_free(at) && self.is_free_term(at)).then_some(())?;
        let sum =
            core::iter::successors(self.parent(at).filter(is_sum), |&link| self.parent(link).filter(is_sum))
                .last()?;
        matches!(self.node(self.parent(sum)?), Node::Multiply | Node::Power(_)).then_some(())?;
        let size = self.number(at).value.abs();
        let terms = self.chain(sum, Node::Add).map(|term| {
            let (Number { value, .. }, rest) = self.coefficient(term);
            let coefficient = Number { value: value / size, free: term != at };
            rest.map_or(Self::constant(coefficient), |rest| self.subtree(rest).scaled(coefficient))
        });
        let rescaled = terms.fold(Self::zeroed(), |sum, term| sum.plus(&term));
        Some(self.replaced(sum, &rescaled.scaled(Number::free(size))))
    }
}

impl Fitter<'_> {
    /// The candidate with its free numbers rounded, and its sums scaled so that they need the fewest digits.
    pub fn present(&mut self, sample: &Weighted, candidate: &Candidate) -> Option<Formula> {
        let digits = |formula: &Formula| -> usize {
            let numbers = formula
                .nodes()
                .filter_map(Node::number)
                .filter(|number| cost::number_bits(*number) >= FREE_BITS);
            numbers.map(|number| 3 + shortest_within(number.value, 0.0, true).0).sum()
        };
        let mut formula = candidate.formula;
        let mut shortest = self.shorten(sample, formula)?;
        for at in (0..formula.len()).filter(|_| candidate.error < 1e-6) {
            if let Some(rescaled) = formula.rescaled(at).and_then(|rescaled| self.prepare(&rescaled))
                && let Some(short) =
                    self.shorten(sample, rescaled).filter(|short| digits(short) + 2 < digits(&shortest))
            {
                (formula, shortest) = (rescaled, short);
            }
        }
        Some(shortest)
    }

    /// Gives each number still free the fewest digits that the data cannot tell from it.
    fn shorten(&mut self, sample: &Weighted, mut formula: Formula) -> Option<Formula> {
        let mut squares = self.fit_at_once(sample, &mut formula, 4)?;
        // Large terms that cancel leave more rounding than the targets' size suggests.
        let cancelled = self
            .effects(&formula)
            .map(|effect| 4.0 * f64::EPSILON * effect)
            .map(|error| error * error)
            .sum::<f64>();
        let least = if self.basis.len() < sample.rows {
            cancelled.max(1e-2 * sample.floor())
        } else {
            INTERPOLATION_ERROR * INTERPOLATION_ERROR * sample.squares
        };
        let allowance = (ALLOWANCE * squares / sample.rows as f64).max(least);
        let mut patience = 1.0;
        loop {
            let free = (0..formula.len()).filter(|&at| formula.is_free(at));
            let shortest = free.map(|at| {
                let (value, is_factor) =
                    (formula.number(at).value, !matches!(formula.node(at), Node::Constant(_)));
                let slack =
                    libm::sqrt(patience * allowance * self.variance(at)).min(0.05 * patience * value.abs());
                (at, shortest_within(value, slack, is_factor))
            });
            let Some((at, (_, value))) = shortest.min_by_key(|&(_, (digits, _))| digits) else {
                return formula.simplified();
            };
            let mut trial = self.moved(&formula, at, value);
            match self.fit_at_once(sample, &mut trial, 4) {
                Some(reached) if reached <= squares + 2.0 * allowance => {
                    (formula, squares, patience) = (trial, reached, 1.0)
                }
                _ => {
                    patience *= 1e-2;
                    if patience < 1e-12 {
                        formula.set(at, Number::fixed(formula.number(at).value));
                    }
                    squares = self.fit_at_once(sample, &mut formula, 0)?;
                }
            }
        }
    }
}

/// The number within `slack` of `value` that has the fewest digits, and how many. A factor may
/// instead be one over such a number, if that is clearly shorter.
fn shortest_within(value: f64, slack: f64, is_factor: bool) -> (usize, f64) {
    let forms = (1..16).flat_map(|digits| {
        let divisor =
            (is_factor && digits > 3 && value.abs() < 1.0).then(|| 1.0 / rounded(1.0 / value, digits - 3));
        [Some(rounded(value, digits)), divisor].into_iter().flatten().map(move |form| (digits, form))
    });
    forms.into_iter().find(|(_, form)| (form - value).abs() <= slack).unwrap_or((16, value))
}
