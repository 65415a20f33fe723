//! Changes to a fitted formula.
//!
//! A graft is chosen before it is fitted. The slope of the result at a node gives the first-order
//! effect of every term of the bank there, and the few that match the residual best are tried.

use core::f64::consts::PI;

use super::bank::Term;
use super::columns::{self, multiply_by};
use super::random::Random;
use super::scan::Picks;
use super::tidy::Freedom;
use super::tree::Function::{Abs, Atan, Cos, Exp, Log, Sin, Tanh};
use super::tree::{Formula, Function, Node, Number};
use super::worker::{Attempt, Tools};

/// How a term joins a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// `node + c * term`.
    Sum,
    /// `node * (1 + c * term)`, or another form that starts out the same.
    Factor,
    /// `node * term ^ c`.
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Joins a term of the bank to a node.
    Graft(Joint),
    /// Joins a curve with a fitted position and width.
    Curve(Joint),
    /// Passes a node through a function that at first changes it little.
    Bend,
    /// Passes a node through a function.
    Wrap,
    /// Multiplies a node by a fitted power of each input.
    Spread,
    /// Drops an operand or a function.
    Cut,
    /// Puts another function, exponent or term in place of one.
    Swap,
    /// Refits the numbers, more of them free.
    Free(Freedom),
    /// Refits the numbers from another start.
    Jolt,
}

/// The nodes that one graft considers.
const SITES: usize = 3;
/// The curves that are drawn for each of them.
const CURVES: usize = 40;

impl Attempt<'_, '_> {
    /// Tries variants of `formula`, and keeps the best.
    pub async fn edit(&mut self, formula: &Formula, edit: Edit) -> Option<()> {
        let freedom = match edit {
            Edit::Free(freedom) => freedom,
            _ if self.random.chance(0.75) => Freedom::Coefficients,
            _ => Freedom::Exponents,
        };
        let mut loose = self.tools.fitter.prepare(&formula.loosened(freedom))?;
        match edit {
            Edit::Graft(joint) | Edit::Curve(joint) => {
                self.tools.fitter.fit(self.sample, &mut loose, 2).await?;
                return self.graft(&loose, joint, edit == Edit::Curve(joint)).await;
            }
            Edit::Free(_) => return self.consider(&loose).await,
            _ => {}
        }
        for _ in 0..3 {
            let variant = match edit {
                Edit::Bend => self.bend(&loose),
                Edit::Wrap => self.wrap(&loose),
                Edit::Spread => self.spread(&loose),
                Edit::Cut => self.cut(&loose),
                Edit::Swap => self.swap(&loose),
                _ => self.jolt(&loose),
            };
            if let Some(variant) = &variant {
                self.consider(variant).await;
            }
        }
        Some(())
    }

    /// A node to edit. Inner links of a chain and bare factors would only repeat their neighbours.
    fn site(&mut self, formula: &Formula) -> usize {
        let is_distinct = |&at: &usize| !matches!(formula.node(at), Node::Scale(_)) || at == formula.root();
        let any = self.random.pick((0..formula.len()).filter(is_distinct));
        any.filter(|_| self.random.chance(0.85)).unwrap_or(formula.root())
    }

    fn range_at(&mut self, formula: &Formula, at: usize) -> Option<(f64, f64)> {
        let values = self.tools.fitter.tape.evaluate(&formula.subtree(at), &self.sample.inputs);
        columns::range(self.sample.level, values).filter(|(low, high)| low < high)
    }

    async fn graft(&mut self, formula: &Formula, joint: Joint, is_curve: bool) -> Option<()> {
        let (sample, bank) = (self.sample, self.bank);
        let mut picks = Picks::<(usize, u64), 3>::new();
        for _ in 0..SITES {
            self.tools.pause().await;
            let at = self.site(formula);
            let (tape, scanner) = (&mut self.tools.fitter.tape, &mut self.tools.scanner);
            tape.evaluate(formula, &sample.inputs);
            tape.differentiate(formula, sample.weights, |node| formula.span(node).contains(&at));
            scanner.multiplier().copy_from_slice(&tape.slopes[at]);
            if joint != Joint::Sum {
                multiply_by(sample.level, scanner.multiplier(), &tape.values[at]);
            }
            scanner.aim(&self.tools.fitter.basis);
            if is_curve {
                for _ in 0..CURVES {
                    self.tools.pause().await;
                    let seed = self.random.seed();
                    let Some(curve) = self.curve(seed).filter(|curve| self.tools.fitter.tape.holds(curve))
                    else {
                        continue;
                    };
                    let Tools { fitter, scanner, .. } = &mut *self.tools;
                    fitter.tape.evaluate(&curve, &sample.inputs);
                    let describe = |_| Some((curve.len() as f32, (at, seed)));
                    scanner.test(&fitter.tape.values, curve.root()..curve.len(), describe, &mut picks);
                }
                continue;
            }
            self.tools.pause().await;
            let (columns, barred) = if joint == Joint::Power {
                (&bank.logs, Term::ZERO | Term::NEGATIVE)
            } else {
                (&bank.values, 0)
            };
            let describe = |index: usize| {
                let term = &bank.terms()[index];
                (!term.has(barred)).then_some((term.bits, (at, index as u64)))
            };
            self.tools.scanner.test(columns, 0..self.terms, describe, &mut picks);
        }
        for pick in picks.0 {
            let ((at, key), size) = (pick.item, Number::free(pick.coefficient));
            let mut forms = {
                let term = if is_curve { self.curve(key)? } else { bank.formula(key as usize) };
                self.joined(&formula.subtree(at), (joint, is_curve), term, size)
            };
            for form in forms.iter_mut().flatten() {
                *form = formula.replaced(at, form);
                self.consider(form).await;
            }
        }
        Some(())
    }

    /// One or two ways to join `size` of `term` to `node`.
    #[inline(never)]
    fn joined(
        &mut self,
        node: &Formula,
        (joint, is_curve): (Joint, bool),
        term: Formula,
        size: Number,
    ) -> [Option<Formula>; 2] {
        let is_spread = joint != Joint::Power && self.sample.inputs.count() > 2 && self.random.chance(0.25);
        let term = if is_spread { self.with_powers(term) } else { term };
        match joint {
            Joint::Sum => [Some(node.plus(&term.scaled(size))), None],
            Joint::Power => [Some(node.times(&term.power(size))), None],
            Joint::Factor => {
                let factor = match self.random.below(4) {
                    0 => term.scaled(Number::free(-size.value)).shifted(Number::ONE).reciprocal(),
                    1 if !is_curve => term.scaled(size).call(Exp),
                    _ => term.scaled(size).shifted(Number::ONE),
                };
                [Some(node.times(&factor)), self.random.chance(0.5).then(|| node.times(&term))]
            }
        }
    }

    /// A random curve of a simple term, placed and stretched to suit that term's range.
    fn curve(&mut self, seed: u64) -> Option<Formula> {
        let (mut random, inputs) = (Random::new(seed), self.bank.leaves());
        let simplest = if random.chance(0.7) { inputs } else { (self.terms - 1).min(20 * inputs) };
        let index = 1 + random.below(simplest);
        let (low, high) = columns::range(self.sample.level, &self.bank.values[index])?;
        let (term, width, free) = (self.bank.formula(index), high - low, Number::free);
        let (centre, sign) = (random.between(low, high), random.sign());
        let centred = |steepness: f64| term.shifted(free(-centre)).scaled(free(steepness / width));
        let gap = width * random.magnitude(0.02, 10.0);
        let outside = if sign > 0.0 {
            term.shifted(free(gap - low))
        } else {
            term.scaled(Number::fixed(-1.0)).shifted(free(high + gap))
        };
        let square = term.shifted(free(-centre)).power(Number::fixed(2.0));
        let sharpness = random.magnitude(4.0, 400.0) / (width * width);
        self.tools.fitter.work += 400;
        Some(match random.below(14) {
            0 | 1 => term.scaled(free(sign * random.magnitude(0.5, 20.0) / width)).call(Exp),
            2..=4 => term
                .scaled(free(random.magnitude(2.0, 80.0) / width))
                .shifted(free(random.between(0.0, PI)))
                .call(Sin),
            5 => centred(random.magnitude(1.0, 20.0)).call(Tanh),
            6 => centred(sign * random.magnitude(2.0, 40.0)).call(Exp).shifted(Number::ONE).reciprocal(),
            7 => square.scaled(free(-sharpness)).call(Exp),
            8 => square.shifted(free(1.0 / sharpness)).reciprocal(),
            9 => outside.reciprocal(),
            10 => outside.call(Log),
            11 => outside.power(Number::fixed(0.5)),
            12 => centred(random.magnitude(1.0, 20.0)).call(Atan),
            _ => term.shifted(free(-centre)).call(Abs),
        })
    }

    #[inline(never)]
    fn bend(&mut self, formula: &Formula) -> Option<Formula> {
        let at = self.site(formula);
        let ((low, high), node) = (self.range_at(formula, at)?, formula.subtree(at));
        let rate = self.random.sign() * self.random.magnitude(0.1, 0.9) / high.max(-low);
        let (inner, back) = (node.scaled(Number::free(rate)), Number::free(1.0 / rate));
        let bent = match self.random.below(10) {
            0 | 1 if low >= 0.0 => node.power(Number::free(self.random.between(0.8, 1.2))),
            0..=2 => node.times(&inner.shifted(Number::ONE).reciprocal()),
            3 => inner.call(Exp).shifted(Number::free(-1.0)).scaled(back),
            4 => inner.shifted(Number::ONE).call(Log).scaled(back),
            5 => inner.call(Sin).scaled(back),
            6 => inner.call(Tanh).scaled(back),
            7 => {
                let exponent = self.random.pick([0.5, -0.5, -1.0, 2.0])?;
                let bent = inner.shifted(Number::ONE).power(Number::fixed(exponent));
                bent.shifted(Number::free(-1.0)).scaled(Number::free(back.value / exponent))
            }
            8 => {
                // The limit is the term 1 or an input, scaled to lie within the node's range on some row.
                let term = self.random.below(1 + self.sample.inputs.count());
                let factor = self.random.between(low, high)
                    / self.bank.values[term][self.random.below(self.sample.rows)];
                let limit = self.bank.formula(term).scaled(Number::free(factor));
                node.joined(&limit, if rate > 0.0 { Node::Min } else { Node::Max })
            }
            _ => node.shifted(Number::free(0.01 * rate * (high - low) * (high - low))),
        };
        Some(formula.replaced(at, &bent))
    }

    fn any_operator(&mut self) -> Option<Node> {
        let powers = [-1.0, 0.5, 2.0, -0.5, -2.0, 3.0].map(|exponent| Node::Power(Number::fixed(exponent)));
        let allowed = powers
            .into_iter()
            .chain(Function::ALL.map(Node::Call))
            .filter(|&node| self.operators.allow_node(node));
        self.random.pick(allowed)
    }

    #[inline(never)]
    fn wrap(&mut self, formula: &Formula) -> Option<Formula> {
        let at = self.site(formula);
        Some(formula.replaced(at, &formula.subtree(at).with(self.any_operator()?)))
    }

    /// `formula` times each positive input to a fitted power that starts at zero.
    fn with_powers(&self, formula: Formula) -> Formula {
        let inputs = 0..self.sample.inputs.count();
        let positive = inputs.filter(|input| !self.bank.terms()[input + 1].has(Term::ZERO | Term::NEGATIVE));
        positive
            .fold(formula, |product, input| product.times(&Formula::input(input).power(Number::free(0.0))))
    }

    #[inline(never)]
    fn spread(&mut self, formula: &Formula) -> Option<Formula> {
        let is_term = |&at: &usize| {
            matches!(
                formula.parent(at).map(|parent| formula.node(parent)),
                None | Some(Node::Add | Node::Call(_))
            )
        };
        let at = self.random.pick((0..formula.len()).filter(is_term))?;
        Some(formula.replaced(at, &self.with_powers(formula.subtree(at).scaled(Number::free(1.0)))))
    }

    #[inline(never)]
    fn cut(&mut self, formula: &Formula) -> Option<Formula> {
        let is_cuttable =
            |&at: &usize| formula.node(at).operands() > 0 && !matches!(formula.node(at), Node::Scale(_));
        let at = self.random.pick((0..formula.len()).filter(is_cuttable))?;
        let node = formula.node(at);
        let kept = if node.operands() == 2 && self.random.chance(0.5) { formula.left(at) } else { at - 1 };
        let factor = if node == Node::Add { 1.0 } else { self.size_ratio(formula, at, kept) };
        Some(formula.replaced(at, &formula.subtree(kept).scaled(Number::free(factor))))
    }

    /// The factor that brings the node `kept` nearest to the node `at`.
    fn size_ratio(&mut self, formula: &Formula, at: usize, kept: usize) -> f64 {
        let (tape, level) = (&mut self.tools.fitter.tape, self.sample.level);
        tape.evaluate(formula, &self.sample.inputs);
        columns::dot(level, &tape.values[at], &tape.values[kept])
            / columns::dot(level, &tape.values[kept], &tape.values[kept])
    }

    #[inline(never)]
    fn swap(&mut self, formula: &Formula) -> Option<Formula> {
        let at = self.site(formula);
        let part = match formula.node(at) {
            Node::Call(Sin) if self.random.chance(0.3) => formula.subtree(at - 1).call(Cos),
            Node::Call(_) | Node::Power(_) if self.random.chance(0.7) => {
                formula.subtree(at - 1).with(self.any_operator()?)
            }
            _ => self.bank.formula(self.random.magnitude(1.0, self.terms as f64) as usize),
        };
        Some(formula.replaced(at, &part))
    }

    fn jolt(&mut self, formula: &Formula) -> Option<Formula> {
        let mut jolted = *formula;
        for at in (0..formula.len()).filter(|&at| formula.is_free(at)) {
            if self.random.chance(0.5) {
                let sign = if self.random.chance(0.15) { -1.0 } else { 1.0 };
                jolted
                    .set(at, Number::free(formula.number(at).value * sign * self.random.magnitude(0.3, 3.0)));
            }
        }
        Some(jolted).filter(|jolted| jolted != formula)
    }
}
