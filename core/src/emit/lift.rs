//! Turns lines into statements, one for one, with what the lines leave implicit spelled out.

use super::flow::Flow;
use super::tree::{Counted, Id, Local, Node, Padding, Stmt, Tree};
use super::versions::{Version, Versions};
use crate::lang::{Argument, Arguments, Expr, Line, MAX_ARGUMENTS, MAX_VARS, Op, Operand, Returns, Var};

/// Fills `tree` with the lines of one of `versions`.
pub fn lift(tree: &mut Tree, versions: &Versions<'_>, version: &Version<'_>, flow: &mut Flow) {
    let function = version.function;
    tree.clear(function.signature(), version.types);
    let mut locals = [None; MAX_VARS];
    for var in function.lines().iter().filter_map(Line::target) {
        locals[var.index()].get_or_insert_with(|| tree.new_local());
    }
    let mut lifter = Lifter { tree, locals };
    function
        .lines()
        .iter()
        .for_each(|&line| lifter.line(line, versions.called_by(version, &line).unwrap_or_default()));
    if function.signature().returns == Returns::Array {
        lifter.push(Stmt::Return(None));
    }

    let unset = flow.follow(tree).live_before(0);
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
    /// `callee` is the function that the line calls, if it calls one.
    fn line(&mut self, line: Line, callee: u8) {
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
                self.push(Stmt::For(Counted { counter, low, high, span, turns: None, elements: [None; 2] }));
                return self.assign(var, Node::Local(counter));
            }
            Line::While(test) => Stmt::While { test: self.test(test), turns: None },
            Line::Product { var, op, a, b, c } => {
                let product = Node::Product(op, self.operand(a), self.operand(b), self.operand(c));
                return self.assign(var, product);
            }
            Line::Call { var, arguments, .. } => {
                let mut value = self.call(callee, arguments);
                if self.tree.callee(value).is_some_and(|callee| callee.is_yes_no) {
                    value = self.tree.truth(value);
                }
                return self.assign(var, self.tree[value]);
            }
            Line::CallInto { array, arguments, .. } => {
                Stmt::Fill { array, source: self.call(callee, arguments), extent: None }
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

    fn call(&mut self, callee: u8, arguments: Arguments) -> Id {
        let lifted = arguments.iter().map(|argument| match argument {
            Argument::Number(number) => self.operand(number),
            Argument::Array(array) => self.tree.add(Node::Whole(array)),
        });
        let lifted: heapless::Vec<Id, MAX_ARGUMENTS> = lifted.collect();
        let call = self.tree.call(callee, &lifted);
        self.tree.add(call)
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
