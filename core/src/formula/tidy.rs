//! Frees a formula's numbers before a fit, and rounds them afterwards as far as the data allows.

use bytemuck::Zeroable;

use super::cost::{self, FREE_BITS};
use super::fitter::Fitter;
use super::judge::Candidate;
use super::sample::{Noise, Sample};
use super::tree::{Formula, Function, Node, Number};

/// What validation charges for a fitted number, on average.
const VALIDATION_BITS: f32 = 1.44;
/// The largest tidy number that is believed of a vague one.
const VAGUE_BITS: f32 = 10.1;
/// Tidying gives up after this many roundings that looked good and were not.
const MOST_REFUSALS: usize = 3;

/// Which numbers are freed. Each includes the ones before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// Coefficients and constants, written or not, outside functions.
    Coefficients,
    /// Also those inside functions, and a factor in each function's argument.
    Arguments,
    /// Also the written exponents that are not integers.
    Exponents,
}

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

    pub(super) fn loosened(&self, freedom: Freedom) -> Self {
        let mut loose = Self::zeroed();
        for (at, node) in self.nodes().enumerate() {
            let mut above =
                core::iter::successors(self.parent(at), |&at| self.parent(at)).map(|at| self.node(at));
            let parent = above.clone().next();
            let may_move =
                freedom > Freedom::Coefficients || !above.any(|node| matches!(node, Node::Call(_)));
            let takes_factor = match parent {
                _ if node == Node::Add => false,
                None | Some(Node::Add) => true,
                Some(Node::Call(function)) => !matches!(function, Function::Log | Function::Abs),
                Some(_) => false,
            };
            loose.push(match node {
                Node::Constant(number) if may_move => Node::Constant(Number::free(number.value)),
                Node::Scale(factor) if may_move => Node::Scale(Number::free(factor.value)),
                Node::Power(exponent) if freedom == Freedom::Exponents && exponent.integer().is_none() => {
                    Node::Power(Number::free(exponent.value))
                }
                _ => node,
            });
            if may_move && takes_factor && !matches!(node, Node::Constant(_) | Node::Scale(_)) {
                loose.push(Node::Scale(Number::free(1.0)));
            }
        }
        loose
    }
}

/// Fixing the number at a node to a value, and the bits that should add.
#[derive(Clone, Copy, Debug)]
struct Rounding {
    at: usize,
    value: f64,
    bits: f32,
}

impl Fitter<'_> {
    /// Makes the numbers of the formula that was fitted last tidy, one at a time, while the bits
    /// saved outweigh the error added. Then judges it.
    pub fn tidy(
        &mut self,
        sample: &Sample,
        mut formula: Formula,
        noise: Noise,
        mut squares: f64,
    ) -> Option<Candidate> {
        let score = |formula: &Formula, squares| {
            let size = cost::bits(formula, sample.input_bits);
            size + sample.error_bits(squares, noise) + VALIDATION_BITS * formula.free_numbers() as f32
        };
        let (mut refused, mut refusals) = (0u128, 0);
        while refusals < MOST_REFUSALS
            && let Some(rounding) = self.best_rounding(sample, &formula, noise, squares, refused)
        {
            let trial = self.prepare(&self.moved(&formula, rounding.at, rounding.value));
            let fitted = trial.and_then(|mut trial| Some((self.fit(sample, &mut trial, noise, 4)?, trial)));
            match fitted.filter(|(reached, trial)| score(trial, *reached) < score(&formula, squares)) {
                Some(better) => ((squares, formula), refused) = (better, 0),
                None => {
                    (refused, refusals) = (refused | 1 << rounding.at, refusals + 1);
                    squares = self.fit(sample, &mut formula, noise, 0)?;
                }
            }
        }
        self.judge(sample, &formula, noise)
    }

    #[inline(never)]
    fn best_rounding(
        &mut self,
        sample: &Sample,
        formula: &Formula,
        noise: Noise,
        squares: f64,
        refused: u128,
    ) -> Option<Rounding> {
        let before = sample.error_bits(squares, noise);
        let mut best: Option<Rounding> = None;
        for at in (0..formula.len()).filter(|&at| formula.is_free(at) && refused >> at & 1 == 0) {
            self.work += 200;
            let (value, variance) = (formula.number(at).value, self.variance(at));
            let mut consider = |tidy: f64, saved: f32| {
                let added = (tidy - value) * (tidy - value) / variance;
                if added < 4.0 * squares.max(sample.floor(noise)) {
                    let bits = sample.error_bits(squares + added, noise) - before - saved - VALIDATION_BITS;
                    if bits < best.map_or(0.0, |best| best.bits) {
                        best = Some(Rounding { at, value: tidy, bits });
                    }
                }
            };
            // A number with no effect of its own may still carry its term, so it goes to one first.
            if variance.is_finite() || value == 0.0 || matches!(formula.node(at), Node::Constant(_)) {
                consider(0.0, 2.0 + cost::subtree_bits(formula, at, sample.input_bits));
            }
            // A vague number is near some fraction by chance, but one known to many digits is not.
            let is_sharp = self.is_sharp(formula, at, squares.max(sample.floor(noise)));
            let is_exponent = matches!(formula.node(at), Node::Power(_));
            for tidy in cost::tidy_near(value).filter(|tidy| !is_exponent || tidy.unit.spelling.is_none()) {
                if is_sharp || tidy.bits < VAGUE_BITS {
                    consider(tidy.value, (FREE_BITS - tidy.bits).max(0.0));
                }
            }
        }
        best
    }

    /// Whether the last fit, with this sum of squared errors, knows a number to seven digits.
    pub fn is_sharp(&self, formula: &Formula, at: usize, squares: f64) -> bool {
        let value = formula.number(at).value;
        squares * self.variance(at) < 1e-14 * value * value
    }

    fn column_of(&self, at: usize) -> Option<usize> {
        self.sites.iter().position(|&site| usize::from(site) == at)
    }

    fn variance(&self, at: usize) -> f64 {
        self.column_of(at).map_or(f64::INFINITY, |column| self.basis.triangle.variance(column))
    }

    /// The formula with one number fixed at `value`, and the others moved to make up for it.
    fn moved(&self, formula: &Formula, at: usize, value: f64) -> Formula {
        let mut moved = *formula;
        if let Some(column) = self.column_of(at) {
            let follow = self.basis.triangle.covariances(column);
            let change = (value - formula.number(at).value) / follow[column];
            for (&site, follow) in self.sites.iter().zip(follow) {
                moved.set(site.into(), Number::free(formula.number(site.into()).value + change * follow));
            }
        }
        moved.set(at, Number::fixed(value));
        moved
    }

    /// The candidate with its free numbers rounded, and its sums scaled so that they need the fewest digits.
    pub fn present(&mut self, sample: &Sample, candidate: &Candidate) -> Option<Formula> {
        let digits = |formula: &Formula| -> usize {
            let numbers = formula
                .nodes()
                .filter_map(Node::number)
                .filter(|number| cost::number_bits(*number) >= FREE_BITS);
            numbers.map(|number| 3 + shortest_within(number.value, 0.0, true).0).sum()
        };
        let (mut formula, noise) = (candidate.formula, candidate.noise());
        let mut shortest = self.shorten(sample, formula, noise)?;
        for at in (0..formula.len()).filter(|_| candidate.error < 1e-6) {
            if let Some(rescaled) = formula.rescaled(at).and_then(|rescaled| self.prepare(&rescaled))
                && let Some(short) = self
                    .shorten(sample, rescaled, noise)
                    .filter(|short| digits(short) + 2 < digits(&shortest))
            {
                (formula, shortest) = (rescaled, short);
            }
        }
        Some(shortest)
    }

    /// Gives each number still free the fewest digits that the data cannot tell from it.
    fn shorten(&mut self, sample: &Sample, mut formula: Formula, noise: Noise) -> Option<Formula> {
        let mut squares = self.fit(sample, &mut formula, noise, 4)?;
        let allowance = (0.25 * squares / sample.rows as f64).max(1e-2 * sample.floor(noise));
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
            match self.fit(sample, &mut trial, noise, 4) {
                Some(reached) if reached <= squares + 2.0 * allowance => {
                    (formula, squares, patience) = (trial, reached, 1.0)
                }
                _ => {
                    patience *= 1e-2;
                    if patience < 1e-12 {
                        formula.set(at, Number::fixed(formula.number(at).value));
                    }
                    squares = self.fit(sample, &mut formula, noise, 0)?;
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

/// The double nearest to `value` written with this many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    let text: Result<heapless::String<32>, _> = heapless::format!("{value:.*e}", digits - 1);
    text.ok().and_then(|text| text.parse().ok()).unwrap_or(value)
}
