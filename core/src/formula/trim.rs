//! Looks for a shorter way to write a good formula.

use bytemuck::Zeroable;

use super::cost;
use super::judge::Candidate;
use super::tidy::Freedom;
use super::tree::{Formula, Node};
use super::worker::Attempt;

impl Attempt<'_, '_> {
    /// Regroups and cuts `candidate` for as long as that improves its score.
    pub fn trim(&mut self, mut candidate: Candidate) -> Candidate {
        while let Some(shorter) = self.regroup(&candidate).or_else(|| self.cut_any(&candidate)) {
            candidate = shorter;
        }
        candidate
    }

    /// Moves a factor into or out of one sum or two, whichever saves most.
    fn regroup(&mut self, candidate: &Candidate) -> Option<Candidate> {
        let formula = &candidate.formula;
        let parent = |at| formula.parent(at).map(|parent| formula.node(parent));
        let sums =
            (0..formula.len()).filter(|&at| formula.node(at) == Node::Add && parent(at) != Some(Node::Add));
        let is_factor = |&at: &usize| {
            let is_bare = !matches!(formula.node(at), Node::Add | Node::Scale(_) | Node::Constant(_));
            is_bare && matches!(parent(at), Some(Node::Add | Node::Multiply | Node::Scale(_)))
        };
        let factors = (0..formula.len()).filter(is_factor);
        let is_first = |&at: &usize| {
            factors.clone().take_while(|&other| other < at).all(|other| formula.compare(other, at).is_ne())
        };
        let (mut least, mut shortest) = (candidate.size - 0.1, None);
        for at in factors.clone().filter(is_first).filter(|&at| formula.span(at).len() <= 8) {
            for factor in [formula.subtree(at), formula.subtree(at).reciprocal()] {
                let pairs =
                    sums.clone().flat_map(|a| sums.clone().filter(move |&b| b >= a).map(move |b| [a, b]));
                for pair in pairs.take(10) {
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
        self.finish(shortest?).filter(|regrouped| regrouped.score() < candidate.score() - 0.05)
    }

    /// Drops the first operand or function that the data can do without.
    fn cut_any(&mut self, candidate: &Candidate) -> Option<Candidate> {
        let formula = &candidate.formula;
        let cuts = (0..formula.len()).flat_map(|at| match formula.node(at) {
            Node::Add | Node::Multiply => [Some((at, at - 1)), Some((at, formula.left(at)))],
            Node::Call(_) => [Some((at, at - 1)), None],
            _ => [None; 2],
        });
        cuts.flatten().find_map(|(at, kept)| {
            let cut = formula.replaced(at, &formula.subtree(kept));
            let mut cut = self.tools.fitter.prepare(&cut.loosened(Freedom::Coefficients))?;
            let squares = self.tools.fitter.fit(self.sample, &mut cut, self.noise, 1)?;
            let is_close = squares
                < (2.0 * f64::from(candidate.error * candidate.error) * self.sample.squares(self.noise))
                    .max(1e4 * self.sample.floor(self.noise));
            is_close.then(|| self.finish(cut))?.filter(|cut| cut.score() < candidate.score() - 0.05)
        })
    }
}

/// The same function, with `factor` taken out of the sums at `sums`, and out of any power of them.
fn factored(formula: &Formula, sums: [usize; 2], factor: &Formula) -> Formula {
    let (mut out, inverse) = (Formula::zeroed(), factor.reciprocal());
    for (at, node) in formula.nodes().enumerate() {
        out.push(node);
        let is_under_power = at < formula.root() && matches!(formula.node(at + 1), Node::Power(_));
        match node {
            Node::Power(exponent) if sums.contains(&(at - 1)) => out = out.times(&factor.power(exponent)),
            Node::Add if sums.contains(&at) && !is_under_power => out = out.times(factor),
            _ => {}
        }
        if sums.iter().any(|&sum| formula.chain(sum, Node::Add).any(|term| term == at)) {
            out = out.times(&inverse);
        }
    }
    out
}
