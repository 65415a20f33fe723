//! Evaluates a formula on whole columns, and differentiates it in reverse.

use fearless_simd::Level;

use super::columns::{self, Columns, set};
use super::math;
use super::tree::{Formula, Function, Node};
use crate::arena::Arena;
use crate::resume::Work;

/// A column of values for each node, and one of slopes: how the result moves with that node.
#[derive(Debug)]
pub struct Tape<'m> {
    level: Level,
    pub values: Columns<'m>,
    pub slopes: Columns<'m>,
    passes: usize,
}

impl<'m> Tape<'m> {
    pub fn new(level: Level, nodes: usize, rows: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let (values, slopes) = (Columns::new(nodes, rows, arena)?, Columns::new(nodes, rows, arena)?);
        Some(Self { level, values, slopes, passes: 0 })
    }

    pub fn holds(&self, formula: &Formula) -> bool {
        !formula.is_overflowed() && formula.len() <= self.values.count()
    }

    pub fn work(&self) -> Work {
        columns::work(self.passes, self.values.rows())
    }

    pub fn take_work(&mut self) -> Work {
        columns::work(core::mem::take(&mut self.passes), self.values.rows())
    }

    /// Computes every node's values, and returns the root's.
    pub fn evaluate(&mut self, formula: &Formula, inputs: &Columns) -> &[f64] {
        for (at, node) in formula.nodes().enumerate() {
            let (out, value) = self.values.edit(at);
            let (first, last) = match node {
                Node::Input(index) => (&[][..], &inputs[index.into()]),
                Node::Constant(_) => (&[][..], &[][..]),
                _ if node.operands() == 1 => (&[][..], value(at - 1)),
                _ => (value(formula.left(at)), value(at - 1)),
            };
            self.passes += columns::apply(self.level, node, out, first, last);
        }
        &self.values[formula.root()]
    }

    /// Computes the slopes, times `weights`, of the `wanted` nodes, which must include their parents.
    pub fn differentiate(&mut self, formula: &Formula, weights: &[f64], wanted: impl Fn(usize) -> bool) {
        self.slopes[formula.root()].copy_from_slice(weights);
        for at in (0..formula.len()).rev() {
            let node = formula.node(at);
            if node.operands() > 0 && wanted(at - 1) {
                self.pass_to_last(formula, at);
            }
            if node.operands() > 1 && wanted(formula.left(at)) {
                self.pass_to_first(formula, at);
            }
        }
    }

    fn pass_to_last(&mut self, formula: &Formula, at: usize) {
        let (level, (out, slopes)) = (self.level, self.slopes.edit(at - 1));
        let (slope, x, y) = (slopes(at), &self.values[at - 1], &self.values[at]);
        self.passes += 1;
        match formula.node(at) {
            Node::Input(_) | Node::Constant(_) | Node::Add => out.copy_from_slice(slope),
            Node::Scale(factor) => columns::scale(level, out, slope, factor.value),
            Node::Multiply => columns::multiply(level, out, slope, &self.values[formula.left(at)]),
            Node::Power(exponent) => {
                self.passes += 2;
                set!(level, out, |slope, x, y| math::finite(slope * y / x * exponent.value));
            }
            Node::Raise => {
                self.passes += columns::call(level, out, &self.values[formula.left(at)], Function::Log);
                set!(level, out, |log; slope, y| math::finite(slope * y * log));
            }
            Node::Call(Function::Exp) => columns::multiply(level, out, slope, y),
            Node::Call(Function::Log) => set!(level, out, |slope, x| slope / x),
            Node::Call(Function::Sin) => {
                self.passes += columns::call(level, out, x, Function::Cos);
                columns::multiply_by(level, out, slope);
            }
            Node::Call(Function::Cos) => {
                self.passes += columns::call(level, out, x, Function::Sin);
                set!(level, out, |sine; slope| -slope * sine);
            }
            Node::Call(Function::Tanh) => set!(level, out, |slope, y| slope - slope * y * y),
            Node::Call(Function::Abs) => set!(level, out, |slope, x, y| math::finite(slope * (x / y))),
            Node::Call(Function::Tan) => set!(level, out, |slope, y| slope + slope * y * y),
            Node::Call(Function::Atan) => set!(level, out, |slope, x| slope / (x * x + 1.0)),
            Node::Call(function @ (Function::Asin | Function::Acos)) => {
                let sign = if function == Function::Asin { 1.0 } else { -1.0 };
                set!(level, out, |slope, x| math::finite(slope * sign / (-x * x + 1.0).sqrt()));
            }
            Node::Min | Node::Max => {
                set!(level, out, |slope, x, y| x.simd_eq(y).select(slope, math::splat(x, 0.0)))
            }
        }
    }

    fn pass_to_first(&mut self, formula: &Formula, at: usize) {
        let (level, (out, slopes)) = (self.level, self.slopes.edit(formula.left(at)));
        let (slope, other) = (slopes(at), &self.values[at - 1]);
        self.passes += 1;
        match formula.node(at) {
            Node::Multiply => columns::multiply(level, out, slope, other),
            Node::Raise => {
                let (x, y) = (&self.values[formula.left(at)], &self.values[at]);
                set!(level, out, |slope, other, x, y| math::finite(slope * other * y / x));
            }
            Node::Min | Node::Max => {
                let y = &self.values[at];
                set!(level, out, |slope, other, y| other.simd_eq(y).select(math::splat(y, 0.0), slope));
            }
            _ => out.copy_from_slice(slope),
        }
    }

    /// Stores how the result moves with the number of the node at `at`.
    pub fn sensitivity(&mut self, formula: &Formula, at: usize, out: &mut [f64]) {
        let (level, slope) = (self.level, &self.slopes[at]);
        self.passes += 1;
        match formula.node(at) {
            Node::Scale(_) => columns::multiply(level, out, slope, &self.values[at - 1]),
            Node::Power(_) => {
                let y = &self.values[at];
                self.passes += columns::call(level, out, &self.values[at - 1], Function::Log);
                set!(level, out, |log; slope, y| math::finite(slope * y * log));
            }
            _ => out.copy_from_slice(slope),
        }
    }
}
