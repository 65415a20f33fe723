//! Turns lines into statements, one for one, with what the lines leave implicit spelled out.

use super::flow::Flow;
use super::tree::{Counted, Id, Local, Node, Padding, Stmt, Tree};
use crate::lang::{Expr, Line, MAX_PARAMS, MAX_VARS, Op, Operand, Program, Returns, Var};

/// Fills an empty `tree` with the lines of `program`.
pub fn lift(tree: &mut Tree, program: &Program) {
    let mut locals = [None; MAX_VARS];
    for var in program.lines().iter().filter_map(Line::target) {
        locals[var.index()].get_or_insert_with(|| tree.new_local());
    }
    let mut lifter = Lifter { tree, locals };
    program.lines().iter().for_each(|&line| lifter.line(line));
    if program.signature().returns == Returns::Array {
        lifter.push(Stmt::Return(None));
    }

    let unset = Flow::of(tree).live_before(0);
    for (at, local) in tree.locals().filter(|local| unset & local.place() != 0).enumerate() {
        let zero = tree.add(Node::Const(0));
        tree.insert(at, Stmt::Assign(local, zero));
    }
}

struct Lifter<'t> {
    tree: &'t mut Tree,
    /// A variable that no line sets has no local.
    locals: [Option<Local>; MAX_VARS],
}

impl Lifter<'_> {
    fn line(&mut self, line: Line) {
        let stmt = match line {
            Line::Assign { var, value } => {
                let value = self.expr(value);
                return self.assign(var, self.tree[value]);
            }
            Line::Select { var, test, then, otherwise } => {
                let select =
                    Node::Select(self.test(Expr::of(test)), self.operand(then), self.operand(otherwise));
                return self.assign(var, select);
            }
            Line::Load { var, array, index } => {
                let load = Node::Load(array, self.operand(index));
                return self.assign(var, load);
            }
            // The analysis removes whichever half of this guard always holds.
            Line::Store { array, index, op, value } => {
                let above = self.expr(Expr::new(Op::Ge, index, 0));
                let below = self.expr(Expr::new(Op::Lt, index, Operand::Len(array)));
                let guard = self.tree.add(Node::Logic(Op::And, above, below));
                let mut value = self.operand(value);
                if let Some(op) = op {
                    let load = Node::Load(array, self.operand(index));
                    let old = self.tree.add(load);
                    value = self.tree.add(Node::Binary(op, old, value));
                }
                let index = self.operand(index);
                self.push(Stmt::If(guard));
                self.push(Stmt::Store { array, index, value });
                Stmt::End
            }
            Line::Push { array, value } => Stmt::Push { array, value: self.operand(value) },
            Line::Resize { array, len } => {
                let len = self.expr(Expr::new(Op::Max, len, 0));
                Stmt::Resize { array, len, padding: Padding::Zeros, extent: None }
            }
            Line::Sort { array, descending } => Stmt::Sort { array, descending },
            Line::If(test) => Stmt::If(self.test(test)),
            Line::Else => Stmt::Else,
            // The variable is a copy of the counter. The copy goes unless it is changed or outlives the loop.
            Line::For { var, low, high, span } => {
                let (counter, low, high) = (self.tree.new_local(), self.operand(low), self.operand(high));
                self.push(Stmt::For(Counted {
                    counter,
                    low,
                    high,
                    span,
                    turns: None,
                    elements: [None; MAX_PARAMS],
                }));
                return self.assign(var, Node::Local(counter));
            }
            Line::While(test) => Stmt::While { test: self.test(test), capped: true },
            Line::Product { .. } | Line::Call { .. } | Line::CallInto { .. } => {
                unreachable!("the parser refuses what cannot be printed yet")
            }
            Line::Break => Stmt::Break,
            Line::End => Stmt::End,
            Line::Return(value) => Stmt::Return(value.map(|value| match self.tree.signature.returns {
                Returns::YesNo => self.test(Expr::of(value)),
                _ => self.operand(value),
            })),
        };
        self.push(stmt);
    }

    fn push(&mut self, stmt: Stmt) {
        self.tree.insert(self.tree.stmts.len(), stmt);
    }

    fn assign(&mut self, var: Var, value: Node) {
        if let Some(local) = self.locals[var.index()] {
            let value = self.tree.add(value);
            self.push(Stmt::Assign(local, value));
        }
    }

    fn test(&mut self, test: Expr) -> Id {
        let value = self.expr(test);
        self.tree.truth(value)
    }

    fn expr(&mut self, Expr { op, a, b }: Expr) -> Id {
        let a = self.operand(a);
        let node = match op {
            Op::Copy => return a,
            _ if op.is_unary() => Node::Unary(op, a),
            _ => Node::Binary(op, a, self.operand(b)),
        };
        self.tree.add(node)
    }

    fn operand(&mut self, operand: Operand) -> Id {
        self.tree.add(match operand {
            Operand::Var(var) => self.locals[var.index()].map_or(Node::Const(0), Node::Local),
            Operand::Param(at) => Node::Param(at),
            Operand::Len(array) => Node::Len(array),
            Operand::Const(value) => Node::Const(value),
        })
    }
}
