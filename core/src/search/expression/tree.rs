//! A found expression: its price and its program. A value that is used twice is worked out once.

use super::descent::Find;
use super::link::{Id, Link, Other};
use super::terms::{Terms, in_order};
use crate::lang::{Builder, Expr, Line, MAX_LINES, Op, Operand, Program, Signature, Var};
use crate::search::bank::usual_constants;
use crate::search::costs::{Cost, Costs, Part, Symbol, Symbols};

/// The values worked out so far. A variable stands for the one at its index.
#[derive(Default)]
pub(super) struct Tree {
    values: heapless::Vec<Expr, { MAX_LINES - 1 }>,
}

impl Tree {
    pub(super) fn of(find: &Find, terms: &Terms<'_>) -> Option<(Self, Operand)> {
        let mut tree = Self::default();
        let inner = tree.term(find.id, terms)?;
        let root =
            find.path.links().iter().rev().try_fold(inner, |inner, &link| tree.link(link, inner, terms))?;
        Some((tree, root))
    }

    fn term(&mut self, id: Id, terms: &Terms<'_>) -> Option<Operand> {
        let node = terms.node(id);
        if node.link.op() == Op::Copy {
            return Some(Operand::Param(node.operand as u8));
        }
        let operand = self.term(node.operand, terms)?;
        self.link(node.link, operand, terms)
    }

    fn link(&mut self, link: Link, operand: Operand, terms: &Terms<'_>) -> Option<Operand> {
        let other = match link.other() {
            Other::Const(value) => value.into(),
            Other::Term(id) => self.term(id, terms)?,
            Other::Shifted { by, width } => {
                let shifted = self.op(link.op(), operand, i32::from(by))?;
                let kept = if link.op() == Op::Shl { (u32::MAX >> (32 - width)) as i32 } else { -1 };
                let mixed = self.op(Op::Xor, operand, shifted)?;
                return self.op(Op::And, mixed, kept);
            }
        };
        let (a, b) = in_order(link, operand, other);
        self.op(link.op(), a, b)
    }

    /// `a op b`, written as a person would. Nothing if the tree is full.
    pub(super) fn op(&mut self, op: Op, a: impl Into<Operand>, b: impl Into<Operand>) -> Option<Operand> {
        let expr = Expr::new(op, a, b).reduced();
        let (a, b) = (self.expr(expr.a), self.expr(expr.b));
        match (expr.op, a.op, b.op) {
            (Op::Copy, ..) => return Some(expr.a),
            (Op::Neg, Op::Neg, _) | (Op::Not, Op::Not, _) => return Some(a.a),
            (Op::Neg, Op::Not, _) => return self.op(Op::Add, a.a, 1),
            (Op::Not, Op::Neg, _) => return self.op(Op::Sub, a.a, 1),
            (Op::Neg, Op::Sub, _) => return self.op(Op::Sub, a.b, a.a),
            (Op::Add, _, Op::Neg) => return self.op(Op::Sub, expr.a, b.a),
            (Op::Add, Op::Neg, _) => return self.op(Op::Sub, expr.b, a.a),
            (Op::Sub, _, Op::Neg) => return self.op(Op::Add, expr.a, b.a),
            (Op::Mul, _, Op::Shl) if b.a == Operand::Const(1) => return self.op(Op::Shl, expr.a, b.b),
            (Op::Mul, Op::Shl, _) if a.a == Operand::Const(1) => return self.op(Op::Shl, expr.b, a.b),
            _ => {}
        }
        let swapped = expr.op.swapped().map(|op| Expr::new(op, expr.b, expr.a));
        let is_same = |&known: &Expr| known == expr || Some(known) == swapped;
        let place = self.values.iter().position(is_same).unwrap_or(self.values.len());
        if place == self.values.len() {
            self.values.push(expr).ok()?;
        }
        Some(Var(place as u8).into())
    }

    pub(super) fn expr(&self, operand: Operand) -> Expr {
        if let Operand::Var(var) = operand { self.values[var.index()] } else { Expr::of(operand) }
    }

    /// What a bank would charge, except that a value or a constant costs only a reference the second time.
    pub(super) fn price(&self, root: Operand, costs: &Costs) -> (Cost, Symbols) {
        let mut price = (0, Symbols::default());
        let mut paid = heapless::Vec::<Operand, { 2 * MAX_LINES }>::new();
        let mut waiting = heapless::Vec::<(Op, Operand), { 2 * MAX_LINES }>::from([(Op::Copy, root)]);
        while let Some((user, operand)) = waiting.pop() {
            let is_paid = paid.contains(&operand);
            paid.extend((!is_paid).then_some(operand));
            let symbol = match operand {
                Operand::Var(_) if !is_paid => {
                    let Expr { op, a, b } = self.expr(operand);
                    waiting.extend([(op, a), (op, b)].into_iter().take(if op.is_unary() { 1 } else { 2 }));
                    op.into()
                }
                Operand::Const(value) if usual_constants(user).contains(&value) => Part::UsualConstant.into(),
                Operand::Const(value) => {
                    price.0 += costs.of_constant(if is_paid { 0 } else { value });
                    continue;
                }
                _ => Symbol::from(Part::Param),
            };
            price.0 += costs.of(symbol);
            price.1 = price.1.with(symbol);
        }
        price
    }

    pub(super) fn program(&self, root: Operand, signature: Signature) -> Option<Program> {
        let mut code = Builder::default();
        for &value in &self.values {
            let var = code.fresh();
            code.line(Line::Assign { var, value });
        }
        code.line(Line::Return(Some(root)));
        code.finish(signature)
    }
}
