//! A formula: a tree of fixed capacity, stored with operands before their operator.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The most inputs of a formula.
pub const MAX_INPUTS: usize = 16;
/// The most nodes in a formula.
pub const MAX_NODES: usize = 80;
/// The most numbers in a formula.
pub const MAX_NUMBERS: usize = 28;

/// A function of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    /// The exponential.
    Exp,
    /// The natural logarithm.
    Log,
    /// The sine of radians.
    Sin,
    /// The cosine of radians.
    Cos,
    /// The hyperbolic tangent.
    Tanh,
    /// The absolute value.
    Abs,
    /// The tangent of radians.
    Tan,
    /// The inverse sine.
    Asin,
    /// The inverse cosine.
    Acos,
    /// The inverse tangent.
    Atan,
}

impl Function {
    pub(super) const ALL: [Self; 10] = [
        Self::Exp,
        Self::Log,
        Self::Sin,
        Self::Cos,
        Self::Tanh,
        Self::Abs,
        Self::Tan,
        Self::Asin,
        Self::Acos,
        Self::Atan,
    ];

    pub(super) fn of(self, x: f64) -> f64 {
        match self {
            Self::Exp => libm::exp(x),
            Self::Log => libm::log(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tanh => libm::tanh(x),
            Self::Abs => x.abs(),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
        }
    }
}

/// Whether `value` is an even whole number. A remainder of doubles would take a device 3 KiB of flash.
pub(super) fn is_even(value: f64) -> bool {
    value - 2.0 * libm::round(0.5 * value) == 0.0
}

/// A number in a formula.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Number {
    /// Its present value.
    pub value: f64,
    /// Whether fitting may change it.
    pub free: bool,
}

impl Number {
    pub(super) const ONE: Self = Self::fixed(1.0);

    /// A number that fitting leaves alone.
    pub const fn fixed(value: f64) -> Self {
        Self { value, free: false }
    }

    /// A number to be fitted, starting from `value`.
    pub const fn free(value: f64) -> Self {
        Self { value, free: true }
    }

    pub(super) fn is(self, value: f64) -> bool {
        !self.free && self.value == value
    }

    pub(super) fn integer(self) -> Option<i32> {
        Some(self.value as i32).filter(|&whole| self.is(whole.into()))
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, free: self.free || other.free }
    }

    pub(super) fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, free: self.free || other.free }
    }

    pub(super) fn to_the(self, exponent: Self) -> Self {
        let value = if exponent.value == 1.0 { self.value } else { libm::pow(self.value, exponent.value) };
        Self { value, free: self.free || (exponent.free && self.value != 1.0) }
    }
}

/// One step of a formula. Differences and quotients are a [`Node::Scale`] or [`Node::Power`] of -1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    /// The input with this index.
    Input(u8),
    /// A number.
    Constant(Number),
    /// Its operand times a number.
    Scale(Number),
    /// Its operand to the power of a number.
    Power(Number),
    /// A function of its operand.
    Call(Function),
    /// The sum of two operands.
    Add,
    /// The product of two operands.
    Multiply,
    /// The first operand to the power of the second.
    Raise,
    /// The lesser of two operands.
    Min,
    /// The greater of two operands.
    Max,
}

impl Node {
    pub(super) fn number(self) -> Option<Number> {
        match self {
            Self::Constant(number) | Self::Scale(number) | Self::Power(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn operands(self) -> usize {
        match self {
            Self::Input(_) | Self::Constant(_) => 0,
            Self::Scale(_) | Self::Power(_) | Self::Call(_) => 1,
            Self::Add | Self::Multiply | Self::Raise | Self::Min | Self::Max => 2,
        }
    }
}

/// A packed [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Code {
    kind: u8,
    /// The index of the input, function or number.
    argument: u8,
    /// Where the node's subtree begins.
    start: u8,
}

/// A real function of up to [`MAX_INPUTS`] inputs.
///
/// Combining formulas never fails. One that outgrows its capacity is only marked, and
/// [`Formula::simplified`] then gives nothing.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Formula {
    values: [f64; MAX_NUMBERS],
    /// A bit for each free number.
    free: u32,
    len: u8,
    numbers: u8,
    overflowed: u16,
    codes: [Code; MAX_NODES],
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.nodes().eq(other.nodes())
    }
}

impl Formula {
    /// The formula that is the input with this index.
    pub fn input(index: usize) -> Self {
        Self::zeroed().with(Node::Input(index as u8))
    }

    /// The formula that is a number.
    pub fn constant(number: Number) -> Self {
        Self::zeroed().with(Node::Constant(number))
    }

    /// Nothing if a node is missing, or they do not make one formula of so many inputs and of finite numbers.
    pub(crate) fn of_nodes(nodes: impl Iterator<Item = Option<Node>>, inputs: usize) -> Option<Self> {
        let (mut formula, mut waiting) = (Self::zeroed(), 0usize);
        for node in nodes {
            let node = node.filter(|node| match *node {
                Node::Input(index) => usize::from(index) < inputs,
                _ => node.number().is_none_or(|number| number.value.is_finite()),
            })?;
            waiting = waiting.checked_sub(node.operands())? + 1;
            formula.push(node);
        }
        (waiting == 1 && !formula.is_overflowed()).then_some(formula)
    }

    /// This formula times a number.
    pub fn scaled(self, factor: Number) -> Self {
        self.with(Node::Scale(factor))
    }

    /// This formula plus a number.
    pub fn shifted(self, offset: Number) -> Self {
        self.with(Node::Constant(offset)).with(Node::Add)
    }

    /// This formula to the power of a number.
    pub fn power(self, exponent: Number) -> Self {
        self.with(Node::Power(exponent))
    }

    /// One over this formula.
    pub fn reciprocal(self) -> Self {
        self.power(Number::fixed(-1.0))
    }

    /// A function of this formula.
    pub fn call(self, function: Function) -> Self {
        self.with(Node::Call(function))
    }

    /// The sum of two formulas.
    pub fn plus(self, other: &Self) -> Self {
        self.joined(other, Node::Add)
    }

    /// The product of two formulas.
    pub fn times(self, other: &Self) -> Self {
        self.joined(other, Node::Multiply)
    }

    /// This formula to the power of another.
    pub fn raised(self, exponent: &Self) -> Self {
        self.joined(exponent, Node::Raise)
    }

    /// The lesser of two formulas.
    pub fn min(self, other: &Self) -> Self {
        self.joined(other, Node::Min)
    }

    /// The greater of two formulas.
    pub fn max(self, other: &Self) -> Self {
        self.joined(other, Node::Max)
    }

    /// The nodes, each after its operands.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.len()).map(|at| self.node(at))
    }

    /// The value for one row of `inputs`, computed plainly with libm.
    ///
    /// # Panics
    /// If the formula uses an input that is not there.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        let mut values = [f64::NAN; MAX_NODES];
        for (at, node) in self.nodes().enumerate() {
            let last = values[at.saturating_sub(1)];
            values[at] = match node {
                Node::Input(index) => inputs[usize::from(index)],
                Node::Constant(number) => number.value,
                Node::Scale(factor) => last * factor.value,
                Node::Power(exponent) => libm::pow(last, exponent.value),
                Node::Call(function) => function.of(last),
                Node::Add => values[self.left(at)] + last,
                Node::Multiply => values[self.left(at)] * last,
                Node::Raise => libm::pow(values[self.left(at)], last),
                Node::Min => values[self.left(at)].min(last),
                Node::Max => values[self.left(at)].max(last),
            };
        }
        values[self.root()]
    }

    /// Whether the input with this index occurs.
    pub fn uses(&self, input: usize) -> bool {
        self.nodes().any(|node| node == Node::Input(input as u8))
    }

    /// Whether no input occurs.
    pub fn is_constant(&self) -> bool {
        !self.nodes().any(|node| matches!(node, Node::Input(_)))
    }

    /// Whether it only scales and adds.
    pub(super) fn is_linear(&self) -> bool {
        self.nodes()
            .all(|node| matches!(node, Node::Input(_) | Node::Constant(_) | Node::Scale(_) | Node::Add))
    }

    /// An empty formula appears only while one is built. Joining to it gives the other operand.
    pub(super) fn joined(mut self, other: &Self, operator: Node) -> Self {
        let was_empty = self.len == 0;
        self.append(other, 0..other.len());
        if was_empty || other.len == 0 { self } else { self.with(operator) }
    }

    pub(super) fn with(mut self, node: Node) -> Self {
        self.push(node);
        self
    }

    pub(super) fn push(&mut self, node: Node) {
        let number = node.number();
        if self.len() == MAX_NODES || (number.is_some() && usize::from(self.numbers) == MAX_NUMBERS) {
            self.overflowed = 1;
        }
        if self.is_overflowed() {
            return;
        }
        let (kind, argument) = match node {
            Node::Constant(_) => (0, self.numbers),
            Node::Input(index) => (1, index),
            Node::Scale(_) => (2, self.numbers),
            Node::Power(_) => (3, self.numbers),
            Node::Multiply => (4, 0),
            Node::Raise => (5, 0),
            Node::Call(function) => (6, function as u8),
            Node::Add => (7, 0),
            Node::Min => (8, 0),
            Node::Max => (9, 0),
        };
        let start = (0..node.operands()).fold(self.len(), |start, _| self.start(start - 1)) as u8;
        let at = self.len();
        self.codes[at] = Code { kind, argument, start };
        self.len += 1;
        if let Some(number) = number {
            self.numbers += 1;
            self.set(at, number);
        }
    }

    pub(super) fn append(&mut self, other: &Self, nodes: Range<usize>) {
        self.overflowed |= other.overflowed;
        nodes.for_each(|at| self.push(other.node(at)));
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.numbers -= (len..self.len()).filter(|&at| self.node(at).number().is_some()).count() as u8;
        self.free &= (1 << self.numbers) - 1;
        self.len = len as u8;
    }

    pub(super) fn is_overflowed(&self) -> bool {
        self.overflowed != 0
    }

    pub(super) fn len(&self) -> usize {
        self.len.into()
    }

    pub(super) fn root(&self) -> usize {
        self.len() - 1
    }

    #[inline]
    pub(super) fn node(&self, at: usize) -> Node {
        let Code { kind, argument, .. } = self.codes[at];
        match kind {
            0 => Node::Constant(self.number(at)),
            1 => Node::Input(argument),
            2 => Node::Scale(self.number(at)),
            3 => Node::Power(self.number(at)),
            4 => Node::Multiply,
            5 => Node::Raise,
            6 => Node::Call(Function::ALL[usize::from(argument)]),
            7 => Node::Add,
            8 => Node::Min,
            _ => Node::Max,
        }
    }

    /// The number of a node that has one.
    #[inline]
    pub(super) fn number(&self, at: usize) -> Number {
        let slot = self.codes[at].argument;
        Number { value: self.values[usize::from(slot)], free: self.free >> slot & 1 == 1 }
    }

    /// Changes the number of a node that has one.
    pub(super) fn set(&mut self, at: usize, number: Number) {
        let slot = self.codes[at].argument;
        self.values[usize::from(slot)] = number.value;
        self.free = self.free & !(1 << slot) | u32::from(number.free) << slot;
    }

    /// Makes the constant at `at` share the number of the one at `first`. Copying nodes unties them.
    pub(super) fn tie(&mut self, at: usize, first: usize) {
        self.set(at, Number::fixed(0.0));
        self.codes[at].argument = self.codes[first].argument;
    }

    /// Whether two nodes that have numbers share one.
    pub(super) fn are_tied(&self, a: usize, b: usize) -> bool {
        self.codes[a].argument == self.codes[b].argument
    }

    pub(super) fn is_free(&self, at: usize) -> bool {
        self.node(at).number().is_some_and(|number| number.free)
    }

    pub(super) fn free_numbers(&self) -> usize {
        self.free.count_ones() as usize
    }

    pub(super) fn start(&self, at: usize) -> usize {
        self.codes[at].start.into()
    }

    /// The nodes of the subtree whose root is `at`.
    pub(super) fn span(&self, at: usize) -> Range<usize> {
        self.start(at)..at + 1
    }

    /// The first operand of a node that has two. The last operand is always at `at - 1`.
    pub(super) fn left(&self, at: usize) -> usize {
        self.start(at - 1) - 1
    }

    pub(super) fn parent(&self, at: usize) -> Option<usize> {
        (at + 1..self.len()).find(|&later| self.start(later) <= at)
    }

    /// The operands of the chain of `operator` that ends at `at`, last first.
    pub(super) fn chain(&self, at: usize, operator: Node) -> impl Iterator<Item = usize> + Clone {
        let is_link = move |at| self.node(at) == operator;
        core::iter::successors(Some(at), move |&link| is_link(link).then(|| self.left(link)))
            .map(move |link| if is_link(link) { link - 1 } else { link })
    }

    /// Splits the subtree at `at` into a coefficient and the root of the rest.
    pub(super) fn coefficient(&self, at: usize) -> (Number, Option<usize>) {
        match self.node(at) {
            Node::Constant(number) => (number, None),
            Node::Scale(factor) => (factor, Some(at - 1)),
            _ => (Number::ONE, Some(at)),
        }
    }

    pub(super) fn subtree(&self, at: usize) -> Self {
        let mut part = Self::zeroed();
        part.append(self, self.span(at));
        part
    }

    /// This formula with `part` in place of the subtree at `at`.
    pub(super) fn replaced(&self, at: usize, part: &Self) -> Self {
        let mut whole = *self;
        whole.truncate(self.start(at));
        whole.append(part, 0..part.len());
        whole.append(self, at + 1..self.len());
        whole
    }

    /// The product at `at` with each factor's exponent multiplied by `exponent`. That is its power
    /// wherever the factors are positive.
    #[inline(never)]
    pub(super) fn distributed(&self, at: usize, exponent: Number) -> Self {
        self.chain(at, Node::Multiply).fold(Self::zeroed(), |product, factor| {
            product.times(&match self.node(factor) {
                Node::Power(own) => self.subtree(factor - 1).power(own.times(exponent)),
                _ => self.subtree(factor).power(exponent),
            })
        })
    }

    /// A fixed order of subtrees in which only identical ones are equal. Shorter ones come first.
    pub(super) fn compare(&self, a: usize, b: usize) -> core::cmp::Ordering {
        let key = |at: usize| {
            let Code { kind, argument, .. } = self.codes[at];
            (kind, self.node(at).number().map_or(argument.into(), |number| number.value.to_bits()))
        };
        let (a, b) = (self.span(a), self.span(b));
        a.len().cmp(&b.len()).then_with(|| a.map(key).cmp(b.map(key)))
    }

    /// A hash of everything but the values of free numbers.
    pub(super) fn shape(&self) -> u64 {
        (0..self.len()).fold(u64::MAX, |hash, at| {
            let Code { kind, argument, .. } = self.codes[at];
            let fixed = self.node(at).number().filter(|number| !number.free);
            let word = fixed.map_or(0, |number| number.value.to_bits()) ^ u64::from(argument) << 4;
            super::scramble(hash ^ word ^ u64::from(kind))
        })
    }
}
