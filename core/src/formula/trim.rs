//! Looks for a shorter way to write a good formula.

use bytemuck::Zeroable;

use super::cost;
use super::judge::Candidate;
use super::tidy::Freedom;
use super::tree::{Formula, Node, Number};
use super::worker::Attempt;

impl Attempt<'_, '_> {
    /// Regroups and cuts `candidate` for as long as that improves its score.
    pub async fn trim(&mut self, mut candidate: Candidate) -> Candidate {
        loop {
            let regrouped = match self.regroup(&candidate.formula).await {
                Some(regrouped) => self.improved(regrouped, &candidate).await,
                None => None,
            };
            candidate = match regrouped {
                Some(shorter) => shorter,
                None => match self.cut_any(&candidate).await {
                    Some(shorter) => shorter,
                    None => return candidate,
                },
            };
        }
    }

    async fn improved(&mut self, formula: Formula, on: &Candidate) -> Option<Candidate> {
        self.finish(formula).await.filter(|found| found.score() < on.score() - 0.05)
    }

    /// Moves a factor into or out of one sum or two, whichever saves most.
    async fn regroup(&mut self, formula: &Formula) -> Option<Formula> {
        let parent = |at| formula.parent(at).map(|parent| formula.node(parent));
        let sums =
            (0..formula.len()).filter(|&at| formula.node(at) == Node::Add && parent(at) != Some(Node::Add));
        let is_factor = |&at: &usize| {
            let is_bare = !matches!(formula.node(at), Node::Add | Node::Constant(_))
                && formula.node(at).number().is_none_or(|number| cost::number_bits(number) < cost::FREE_BITS);
            is_bare && matches!(parent(at), Some(Node::Add | Node::Multiply | Node::Scale(_)))
        };
        let factors = (0..formula.len()).filter(is_factor);
        let is_first = |&at: &usize| {
            factors.clone().take_while(|&other| other < at).all(|other| formula.compare(other, at).is_ne())
        };
        let (mut least, mut shortest) = (cost::bits(formula, self.sample.input_bits) - 0.1, None);
        for at in factors.clone().filter(is_first).filter(|&at| formula.span(at).len() <= 8) {
            let part = if let Node::Scale(number) = formula.node(at) {
                Formula::constant(number)
            } else {
                formula.subtree(at)
            };
            for exponent in [1.0, -1.0] {
                let factor = part.distributed(part.root(), Number::fixed(exponent));
                let pairs =
                    sums.clone().flat_map(|a| sums.clone().filter(move |&b| b >= a).map(move |b| [a, b]));
                for pair in pairs.take(10) {
                    self.tools.pause().await;
                    let Some(variant) = self.tools.fitter.prepare(&factored(formula, pair, &factor)) else {
                        continue;
                    };
                    let size = cost::bits(&variant, self.sample.input_bits);
                    if size < least && self.operators.allow(&variant) {
                        (least, shortest) = (size, Some(variant));
                    }
                }
            }
        }
        shortest
    }

    /// Drops the first operand or function that the data can do without, or takes a root factor by
    /// factor if the data has no signs to lose.
    async fn cut_any(&mut self, candidate: &Candidate) -> Option<Candidate> {
        let formula = &candidate.formula;
        let close = (2.0 * f64::from(candidate.error * candidate.error) * self.sample.squares)
            .max(1e4 * self.sample.floor());
        for place in 0..2 * formula.len() {
            let fitter = &mut self.tools.fitter;
            let Some(mut cut) = cut(formula, place / 2, place % 2 == 1).and_then(|cut| fitter.prepare(&cut))
            else {
                continue;
            };
            if fitter.fit(self.sample, &mut cut, 1).await.is_some_and(|squares| squares < close)
                && let Some(found) = self.improved(cut, candidate).await
            {
                return Some(found);
            }
        }
        None
    }
}

/// `formula` without the node at `at`, and without its first or second operand if it has two.
#[inline(never)]
fn cut(formula: &Formula, at: usize, is_second: bool) -> Option<Formula> {
    let part = match (formula.node(at), is_second) {
        (Node::Add | Node::Multiply | Node::Min | Node::Max | Node::Call(_), false) => {
            formula.subtree(at - 1)
        }
        (Node::Add | Node::Multiply | Node::Min | Node::Max, true) => formula.subtree(formula.left(at)),
        (Node::Power(exponent), false) if matches!(formula.node(at - 1), Node::Multiply | Node::Power(_)) => {
            formula.distributed(at - 1, exponent)
        }
        _ => return None,
    };
    Some(formula.replaced(at, &part).loosened(Freedom::Coefficients))
}

/// The same function, with `factor` taken out of the sums at `sums`, and out of any power of them.
#[inline(never)]
fn factored(formula: &Formula, sums: [usize; 2], factor: &Formula) -> Formula {
    let (mut out, inverse) = (Formula::zeroed(), factor.reciprocal());
    for (at, node) in formula.nodes().enumerate() {
        out.push(node);
        let is_under_power = at < formula.root() && matches!(formula.node(at + 1), Node::Power(_));
        match node {
            Node::Power(exponent) if sums.contains(&(at - 1)) => {
                out = out.times(&factor.distributed(factor.root(), exponent))
            }
            Node::Add if sums.contains(&at) && !is_under_power => out = out.times(factor),
            _ => {}
        }
        if sums.iter().any(|&sum| formula.chain(sum, Node::Add).any(|term| term == at)) {
            out = out.times(&inverse);
        }
    }
    out
}
