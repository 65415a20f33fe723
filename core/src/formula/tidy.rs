//! Frees a formula's numbers before a fit, and rounds them afterwards as far as the data allows.

use bytemuck::Zeroable;

use super::cost;
use super::fitter::Fitter;
use super::judge::Candidate;
use super::sample::Weighted;
use super::score;
use super::tree::{Formula, Function, Node, Number};

/// A multiple of pi or the like is believed only of a number that is known to this share of itself.
const IRRATIONAL_PRECISION: f64 = 2e-5;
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
    pub async fn tidy(
        &mut self,
        sample: &Weighted<'_>,
        mut formula: Formula,
        mut squares: f64,
    ) -> Option<Candidate> {
        let mut score = self.score(sample, &formula, squares);
        let (mut refused, mut refusals) = (0u128, 0);
        while refusals < MOST_REFUSALS
            && let Some(rounding) = self.best_rounding(sample, &formula, squares, refused)
        {
            let mut trial = self.prepare(&self.moved(&formula, rounding.at, rounding.value));
            if let Some(trial) = &mut trial
                && let Some(reached) = self.fit(sample, trial, 4).await
                && let lower = self.score(sample, trial, reached)
                && lower < score
            {
                formula = *trial;
                squares = reached;
                score = lower;
                refused = 0;
            } else {
                refused |= 1 << rounding.at;
                refusals += 1;
                squares = self.fit(sample, &mut formula, 0).await?;
            }
        }
        self.pause().await;
        self.judge(sample, &formula)
    }

    #[inline(never)]
    fn best_rounding(
        &mut self,
        sample: &Weighted,
        formula: &Formula,
        squares: f64,
        refused: u128,
    ) -> Option<Rounding> {
        let fitted = self.basis.len();
        let (before, scatter) =
            (score::loss(sample, squares, fitted), score::variance(sample, squares, fitted));
        let mut best: Option<Rounding> = None;
        for at in (0..formula.len()).filter(|&at| formula.is_free(at) && refused >> at & 1 == 0) {
            self.work += 200;
            let (value, variance) = (formula.number(at).value, self.variance(at));
            let own_bits = score::number_bits(sample, value * value / (variance * scatter));
            let mut consider = |tidy: f64, tidy_bits: f32| {
                let added = (tidy - value) * (tidy - value) / variance;
                if added < 4.0 * squares.max(score::negligible(sample)) {
                    let bits = score::loss(sample, squares + added, fitted.saturating_sub(1)) - before
                        + tidy_bits
                        - own_bits;
                    if bits < best.map_or(0.0, |best| best.bits) {
                        best = Some(Rounding { at, value: tidy, bits });
                    }
                }
            };
            // A number with no effect of its own may still carry its term, so it goes to one first.
            if variance.is_finite() || value == 0.0 || matches!(formula.node(at), Node::Constant(_)) {
                consider(0.0, cost::FREE_BITS - 2.0 - cost::subtree_bits(formula, at, sample.input_bits));
            }
            // A vague number is near some fraction by chance, but one known to many digits is not.
            let is_sharp = self.is_sharp(formula, at, squares.max(sample.floor()));
            let is_exponent = matches!(formula.node(at), Node::Power(_));
            let is_precise = squares * variance
                < sample.rows.saturating_sub(fitted) as f64
                    * (IRRATIONAL_PRECISION * value)
                    * (IRRATIONAL_PRECISION * value);
            let toll = if is_exponent { 0.0 } else { score::fixed_scale_bits(sample) };
            for tidy in cost::tidy_near(value)
                .filter(|tidy| (is_precise && !is_exponent) || tidy.unit.spelling.is_none())
            {
                if is_sharp || tidy.bits < VAGUE_BITS {
                    consider(tidy.value, tidy.bits.min(cost::FREE_BITS) + toll);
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

    pub fn variance(&self, at: usize) -> f64 {
        self.column_of(at).map_or(f64::INFINITY, |column| self.basis.triangle.variance(column))
    }

    /// The formula with one number fixed at `value`, and the others moved to make up for it.
    pub fn moved(&self, formula: &Formula, at: usize, value: f64) -> Formula {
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
}
