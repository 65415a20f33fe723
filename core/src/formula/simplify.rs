//! Rewrites a formula into a normal form: sorted sums of scaled, sorted products of powers.
//!
//! It also merges free numbers that do the same job, which keeps least squares well posed.

use core::f64::consts::FRAC_PI_2;

use bytemuck::Zeroable;

use super::tree::{Formula, Function, MAX_NODES, Node, Number};

/// A rule may leave work for the next pass. Real formulas need three at most.
const MOST_PASSES: usize = 6;

/// The root of a subtree, with its coefficient in a sum or its exponent in a product.
type Part = (u8, Number);
/// A formula has at most this many leaves, and so parts.
type Parts = heapless::Vec<Part, { MAX_NODES / 2 + 1 }>;

impl Formula {
    /// The same function in normal form, or nothing if it is too large or holds a number that is not
    /// finite. It may be defined in more places, as `x / x` becomes 1.
    pub fn simplified(&self) -> Option<Self> {
        let mut formula = Some(*self).filter(|formula| !formula.is_overflowed())?;
        for _ in 0..MOST_PASSES {
            let next = formula.rewritten()?;
            if next == formula {
                break;
            }
            formula = next;
        }
        let is_finite = formula.nodes().filter_map(Node::number).all(|number| number.value.is_finite());
        is_finite.then_some(formula)
    }

    fn rewritten(&self) -> Option<Self> {
        let mut out = Self::zeroed();
        for (at, node) in self.nodes().enumerate() {
            out.push(node);
            if out.is_overflowed() {
                return None;
            }
            let parent = self.parent(at).map(|parent| self.node(parent));
            let is_settled = match node {
                Node::Input(_) | Node::Constant(_) => true,
                Node::Add | Node::Multiply => parent == Some(node),
                _ => false,
            };
            if !is_settled {
                let old = out;
                out.truncate(old.start(old.root()));
                Rewriter { old: &old, out: &mut out }.rewrite(old.root(), parent);
            }
        }
        (!out.is_overflowed()).then_some(out)
    }
}

struct Rewriter<'a> {
    old: &'a Formula,
    out: &'a mut Formula,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, at: usize, parent: Option<Node>) {
        let is_factor = matches!(parent, Some(Node::Multiply | Node::Power(_) | Node::Call(Function::Log)));
        match self.old.node(at) {
            Node::Add => self.sum(at, is_factor),
            Node::Scale(factor) if factor.is(-1.0) && self.old.node(at - 1) == Node::Add => {
                self.sum(at, false)
            }
            Node::Scale(factor) if !is_factor && self.absorbs(at - 1, factor) => self.sum(at, false),
            Node::Call(function) => self.call(function, at - 1),
            Node::Raise => self.raise(self.old.left(at), at - 1),
            _ => self.product(at),
        }
    }

    fn copy(&mut self, at: usize) {
        self.out.append(self.old, self.old.span(at));
    }

    fn scale(&mut self, factor: Number) {
        if !factor.is(1.0) {
            self.out.push(Node::Scale(factor));
        }
    }

    /// Whether `at` is a sum that takes `factor` into its terms without gaining numbers.
    fn absorbs(&self, at: usize, factor: Number) -> bool {
        let fixed_terms = self.old.chain(at, Node::Add).filter(|&term| !self.old.is_free_term(term)).count();
        self.old.node(at) == Node::Add && fixed_terms <= usize::from(factor.free)
    }

    #[inline(never)]
    fn sum(&mut self, root: usize, sheds_scale: bool) {
        let (mut terms, mut offset) = (Parts::new(), Number::fixed(0.0));
        let mut pending = Parts::from_iter([(root as u8, Number::ONE)]);
        while let Some((at, factor)) = pending.pop() {
            let at = usize::from(at);
            match self.old.node(at) {
                Node::Add => pending.extend([(self.old.left(at) as u8, factor), (at as u8 - 1, factor)]),
                Node::Scale(inner) => pending.extend([(at as u8 - 1, factor.times(inner))]),
                Node::Constant(number) => offset = offset.plus(factor.times(number)),
                _ => self.collect(&mut terms, at, factor),
            }
        }
        terms.retain(|(_, coefficient)| !coefficient.is(0.0));
        let mut offset = Some(offset).filter(|offset| !offset.is(0.0) || terms.is_empty());
        let mut coefficients = offset.iter_mut().chain(terms.iter_mut().map(|(_, coefficient)| coefficient));
        let shed = if sheds_scale { shed_scale(&mut coefficients) } else { Number::ONE };
        offset.into_iter().for_each(|offset| self.out.push(Node::Constant(offset)));
        for (index, &(at, coefficient)) in terms.iter().enumerate() {
            self.copy(at.into());
            self.scale(coefficient);
            if index > 0 || offset.is_some() {
                self.out.push(Node::Add);
            }
        }
        self.scale(shed);
    }

    #[inline(never)]
    fn product(&mut self, root: usize) {
        let (mut factors, mut coefficient) = (Parts::new(), Number::ONE);
        let mut pending = Parts::from_iter([(root as u8, Number::ONE)]);
        while let Some((at, exponent)) = pending.pop() {
            let (at, is_whole) = (usize::from(at), exponent.integer().is_some());
            let is_even = |power: Number| super::tree::is_even(power.value);
            match self.old.node(at) {
                _ if exponent.is(0.0) => {}
                Node::Constant(number) => coefficient = coefficient.times(number.to_the(exponent)),
                Node::Multiply if is_whole => {
                    pending.extend([(self.old.left(at) as u8, exponent), (at as u8 - 1, exponent)]);
                }
                Node::Scale(factor) if is_whole || factor.value > 0.0 => {
                    coefficient = coefficient.times(factor.to_the(exponent));
                    pending.extend([(at as u8 - 1, exponent)]);
                }
                Node::Power(inner) if is_whole || !is_even(inner) => {
                    pending.extend([(at as u8 - 1, exponent.times(inner))]);
                }
                Node::Call(Function::Abs) if is_whole && is_even(exponent) => {
                    pending.extend([(at as u8 - 1, exponent)])
                }
                _ => self.collect(&mut factors, at, exponent),
            }
        }
        factors.retain(|(_, exponent)| !exponent.is(0.0));
        if factors.is_empty() || coefficient.is(0.0) {
            return self.out.push(Node::Constant(coefficient));
        }
        let is_exponential = |&&(at, _): &&Part| self.old.node(at.into()) == Node::Call(Function::Exp);
        let others = factors.iter().filter(|factor| !is_exponential(factor));
        for (index, &(at, exponent)) in others.clone().enumerate() {
            self.copy(at.into());
            let is_odd = exponent.integer().is_some_and(|whole| whole % 2 != 0);
            let reads_better_negated = self.old.signs(at.into()).all(|is_negative| is_negative)
                || (coefficient.value < 0.0 && self.old.signs(at.into()).any(|is_negative| is_negative));
            if is_odd && self.old.node(at.into()) == Node::Add && reads_better_negated {
                coefficient.value = -coefficient.value;
                self.scale(Number::fixed(-1.0));
            }
            self.out.extend((!exponent.is(1.0)).then_some(Node::Power(exponent)));
            self.out.extend((index > 0).then_some(Node::Multiply));
        }
        let exponentials = factors.iter().filter(is_exponential);
        for (index, &(at, exponent)) in exponentials.clone().enumerate() {
            self.copy(usize::from(at) - 1);
            self.scale(exponent);
            self.out.extend((index > 0).then_some(Node::Add));
        }
        if exponentials.count() > 0 {
            self.out.push(Node::Call(Function::Exp));
            self.out.extend((others.count() > 0).then_some(Node::Multiply));
        }
        self.scale(coefficient);
    }

    /// Adds a part in order, or adds `amount` to an identical one.
    fn collect(&self, parts: &mut Parts, at: usize, amount: Number) {
        match parts.binary_search_by(|&(other, _)| self.old.compare(other.into(), at)) {
            Ok(same) => parts[same].1 = parts[same].1.plus(amount),
            Err(place) => parts.insert(place, (at as u8, amount)).expect("a part for each leaf"),
        }
    }

    fn raise(&mut self, base: usize, exponent: usize) {
        if let Node::Constant(number) = self.old.node(base) {
            self.copy(exponent);
            self.scale(Number { value: libm::log(number.value), ..number });
            self.out.push(Node::Call(Function::Exp));
        } else if let Node::Constant(number) = self.old.node(exponent) {
            self.copy(base);
            self.out.push(Node::Power(number));
        } else {
            self.copy(base);
            self.copy(exponent);
            self.out.push(Node::Raise);
        }
    }

    fn call(&mut self, function: Function, at: usize) {
        use Function::{Abs, Asin, Atan, Cos, Exp, Log, Sin, Tan, Tanh};
        let (factor, rest) = self.old.coefficient(at);
        let Some(rest) = rest else {
            return self.out.push(Node::Constant(Number { value: function.of(factor.value), ..factor }));
        };
        let offset = self.old.free_offset(at);
        match (function, self.old.node(rest), offset) {
            (Exp, Node::Call(Log), _) => {
                self.copy(rest - 1);
                self.out.push(Node::Power(factor));
            }
            (Exp, Node::Multiply, _) if self.old.node(rest - 1) == Node::Call(Log) && factor.is(1.0) => {
                self.copy(rest - 2);
                self.copy(self.old.left(rest));
                self.out.push(Node::Raise);
            }
            (Exp, _, Some(offset)) if offset.abs() < 200.0 => {
                self.shifted(at, Number::fixed(0.0));
                self.out.extend([Node::Call(Exp), Node::Scale(Number::free(libm::exp(offset)))]);
            }
            (Log, _, _) if factor.free && factor.value > 0.0 => {
                self.copy(rest);
                self.out.extend([
                    Node::Call(Log),
                    Node::Constant(Number::free(libm::log(factor.value))),
                    Node::Add,
                ]);
            }
            (Log, Node::Call(Exp), _) if rest == at => self.copy(rest - 1),
            (Log, Node::Power(exponent), _) if rest == at && !super::tree::is_even(exponent.value) => {
                self.copy(rest - 1);
                self.out.extend([Node::Call(Log), Node::Scale(exponent)]);
            }
            (Sin | Cos, _, Some(phase)) if (0.8..1e6).contains(&phase.abs()) => {
                let quarters = libm::round(phase / FRAC_PI_2);
                self.shifted(at, Number::free(phase - quarters * FRAC_PI_2));
                let from_sine = (quarters as i32 + i32::from(function == Cos)).rem_euclid(4);
                self.out.push(Node::Call(if from_sine % 2 == 0 { Sin } else { Cos }));
                self.scale(Number::fixed(if from_sine < 2 { 1.0 } else { -1.0 }));
            }
            (Abs, _, _) if rest != at => {
                self.copy(rest);
                self.out.push(Node::Call(Abs));
                self.scale(Number { value: factor.value.abs(), ..factor });
            }
            (Sin | Cos | Tan | Asin | Atan | Tanh, _, _)
                if self.old.signs(at).all(|is_negative| is_negative) =>
            {
                self.copy(at);
                self.scale(Number::fixed(-1.0));
                self.out.push(Node::Call(function));
                self.scale(Number::fixed(if function == Cos { 1.0 } else { -1.0 }));
            }
            _ => {
                self.copy(at);
                self.out.push(Node::Call(function));
            }
        }
    }

    /// Copies a sum that begins with a constant, with `offset` in its place.
    fn shifted(&mut self, at: usize, offset: Number) {
        self.out.push(Node::Constant(offset));
        self.out.append(self.old, self.old.start(at) + 1..at + 1);
    }
}

/// If all of several coefficients are free, fixes the first at 1 or -1 and returns the factor taken.
fn shed_scale<'a>(coefficients: impl Iterator<Item = &'a mut Number>) -> Number {
    let mut all: heapless::Vec<_, { MAX_NODES / 2 + 2 }> = coefficients.collect();
    let size = all[0].value.abs();
    if size == 0.0 || all.iter().any(|coefficient| !coefficient.free) {
        return Number::ONE;
    }
    all.iter_mut().for_each(|coefficient| coefficient.value /= size);
    all[0].free = false;
    Number::free(size)
}

impl Formula {
    fn extend(&mut self, nodes: impl IntoIterator<Item = Node>) {
        nodes.into_iter().for_each(|node| self.push(node));
    }

    /// Whether the term at `at` has a free coefficient, or is a free constant.
    pub(super) fn is_free_term(&self, at: usize) -> bool {
        self.coefficient(at).0.free
    }

    /// Whether each term of the sum at `at` has a negative coefficient.
    fn signs(&self, at: usize) -> impl Iterator<Item = bool> {
        self.chain(at, Node::Add).map(|term| self.coefficient(term).0.value < 0.0)
    }

    /// The free constant that a normal sum begins with.
    fn free_offset(&self, at: usize) -> Option<f64> {
        match (self.node(at), self.node(self.chain(at, Node::Add).last()?)) {
            (Node::Add, Node::Constant(Number { value, free: true })) => Some(value),
            _ => None,
        }
    }
}
