//! Simplifies expressions, by algebra and by their notes.
//!
//! This also removes what compilers warn about, such as a comparison that always holds.

use crate::emit::analysis::Range;
use crate::emit::tree::{Id, Node, Note, Tree};
use crate::lang::{Notation, Op, Product, Radix};

/// Simplifies every expression, whose notes must be fresh, and says whether any changed.
pub fn fold(tree: &mut Tree, notation: Notation) -> bool {
    let is_bitwise = |id| match tree[id] {
        Node::Binary(Op::And, _, one) if tree[one] == Node::Const(1) => false,
        Node::Binary(op, ..) => op.shifts() || matches!(op, Op::And | Op::Or | Op::Xor),
        _ => false,
    };
    let arithmetical = notation.radix == Radix::Decimal && tree.count_in(tree.all(), is_bitwise) == 0;
    let mut changed = false;
    tree.change_in(tree.all(), &mut |tree, id| {
        let (old, note) = (tree[id], tree.note(id));
        let mut folder = Folder { tree, notation, arithmetical };
        let new = match (note.range.value(), note.equals) {
            _ if matches!(old, Node::Const(_)) => None,
            (Some(value), _) => Some(Node::Const(value)),
            (_, Some(operand)) => Some(folder.tree[operand]),
            _ => folder.simpler(old),
        };
        if let Some(new) = new {
            tree[id] = new;
            *tree.note_mut(id) = Note { range: note.range, ..Note::UNKNOWN };
            changed = true;
        }
    });
    changed
}

struct Folder<'t> {
    tree: &'t mut Tree,
    notation: Notation,
    /// Whether `x & 1` is a test of parity, as nothing else works on bits.
    arithmetical: bool,
}

impl Folder<'_> {
    /// A simpler node with the same value. It may take over and change the operands of `node`.
    fn simpler(&mut self, node: Node) -> Option<Node> {
        match node {
            Node::Unary(op, a) => self.unary(op, a),
            Node::Binary(op, a, b) => match (self.tree.constant(a), self.tree.constant(b)) {
                (Some(a), Some(b)) => Some(Node::Const(op.apply(a, b))),
                _ if op.is_unsigned()
                    && self.tree.range(a).is_natural()
                    && self.tree.range(b).is_natural() =>
                {
                    Some(Node::Binary(op.signed(), a, b))
                }
                (Some(_), None) if op.swapped().is_some() => op.swapped().map(|op| Node::Binary(op, b, a)),
                (_, Some(constant)) if op.is_comparison() => self.comparison(op, a, b, constant),
                (_, Some(constant)) => {
                    self.with_constant(op, a, b, constant).or_else(|| self.binary(op, a, b))
                }
                _ => self.binary(op, a, b),
            },
            Node::Logic(op, a, b) => {
                let neutral = Node::Const((op == Op::And).into());
                let (a, b, alike) = (self.tree[a], self.tree[b], self.tree.same(a, b));
                if a == neutral || alike { Some(b) } else { (b == neutral).then_some(a) }
            }
            Node::Select(test, then, otherwise) => self.select(test, then, otherwise),
            Node::Product(op, a, b, c) => self.product(op, a, b, c),
            _ => None,
        }
    }

    fn product(&mut self, op: Product, a: Id, b: Id, c: Id) -> Option<Node> {
        let [left, right, last] = [a, b, c].map(|id| self.tree.range(id));
        let fits = Range::fitting(Range::unwrapped(Op::Mul, left, right)).is_some()
            && (!op.is_unsigned() || (left.is_natural() && right.is_natural()))
            && (op.second().divides() || last.is_within(Range::SHIFTS));
        match [a, b, c].map(|id| self.tree.constant(id)) {
            [Some(a), Some(b), Some(c)] => Some(Node::Const(op.apply(a, b, c))),
            [Some(_), None, _] => Some(Node::Product(op, b, a, c)),
            [.., Some(count @ (..0 | 64..))] if op.second().shifts() => {
                Some(Node::Product(op, a, b, self.set(c, count & 63)))
            }
            _ if fits && self.tree.has_room() => {
                Some(Node::Binary(op.second(), self.tree.add(Node::Binary(Op::Mul, a, b)), c))
            }
            _ => None,
        }
    }

    fn unary(&self, op: Op, a: Id) -> Option<Node> {
        let (tree, range) = (&*self.tree, self.tree.range(a));
        match (op, tree[a]) {
            (Op::Neg | Op::Not, Node::Unary(inner, a)) if inner == op => Some(tree[a]),
            (Op::Neg, Node::Binary(Op::Sub, a, b)) => Some(Node::Binary(Op::Sub, b, a)),
            (Op::Abs, node) if range.is_natural() => Some(node),
            (Op::Abs, _) if range.high <= 0 && tree.may_use(Op::Neg) => Some(Node::Unary(Op::Neg, a)),
            (Op::Signed8 | Op::Signed16, node) => {
                range.is_within(Range::after(op, Range::FULL, range)).then_some(node)
            }
            _ => None,
        }
    }

    fn set(&mut self, id: Id, constant: i32) -> Id {
        self.tree[id] = Node::Const(constant);
        *self.tree.note_mut(id) = Note::safe(Range::only(constant));
        id
    }

    /// `a op constant`, where `b` is the constant.
    fn with_constant(&mut self, op: Op, a: Id, b: Id, constant: i32) -> Option<Node> {
        let (node, range) = (self.tree[a], self.tree.range(a));
        let masks_nothing =
            constant.wrapping_add(1) & constant == 0 && range.is_within(Range { low: 0, high: constant });
        // In unsigned notation a large negative number is a bit pattern, not something to subtract.
        let least_subtracted = if self.notation.unsigned { -0xFFFF } else { -i32::MAX };
        Some(match (op, constant, node) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Ushr, 0, _) => node,
            (Op::Mul | Op::Div | Op::FloorDiv | Op::Udiv, 1, _) | (Op::And, -1, _) => node,
            (Op::And, ..) if masks_nothing => node,
            (Op::Rem | Op::FloorMod, 1.., _) if range.is_within(Range { low: 0, high: constant - 1 }) => node,
            (Op::Or, -1, _) => Node::Const(-1),
            (Op::Mul | Op::Div | Op::FloorDiv, -1, _) if self.tree.may_use(Op::Neg) => {
                Node::Unary(Op::Neg, a)
            }
            (Op::Xor, -1, _) if !self.notation.unsigned && self.tree.may_use(Op::Not) => {
                Node::Unary(Op::Not, a)
            }
            (Op::Xor, 1, _) if node.is_condition() => self.opposite(a),
            (Op::Add, ..0, _) if constant >= least_subtracted && self.tree.may_use(Op::Sub) => {
                Node::Binary(Op::Sub, a, self.set(b, -constant))
            }
            (Op::Sub, ..0, _) if constant >= least_subtracted && self.tree.may_use(Op::Add) => {
                Node::Binary(Op::Add, a, self.set(b, -constant))
            }
            (Op::Shl | Op::Shr | Op::Ushr, ..0 | 32.., _) => Node::Binary(op, a, self.set(b, constant & 31)),
            (Op::Add | Op::Sub, _, Node::Binary(inner @ (Op::Add | Op::Sub), a, first))
                if self.tree.may_use(Op::Add) =>
            {
                let sum = op.apply(inner.apply(0, self.tree.constant(first)?), constant);
                Node::Binary(Op::Add, a, self.set(b, sum))
            }
            (Op::Mul | Op::And | Op::Or | Op::Xor, _, Node::Binary(inner, a, first)) if inner == op => {
                let merged = op.apply(self.tree.constant(first)?, constant);
                Node::Binary(op, a, self.set(b, merged))
            }
            _ => return None,
        })
    }

    fn binary(&mut self, op: Op, a: Id, b: Id) -> Option<Node> {
        let (left, right) = (self.tree[a], self.tree[b]);
        let natural = self.tree.range(a).is_natural();
        let both_natural = natural && self.tree.range(b).is_natural();
        let may_use = |op| self.tree.may_use(op);
        Some(match (op, left, right) {
            (Op::Sub | Op::Xor | Op::Rem | Op::FloorMod | Op::Urem, ..) if self.tree.same(a, b) => {
                Node::Const(0)
            }
            (Op::And | Op::Or | Op::Min | Op::Max | Op::Umin | Op::Umax, ..) if self.tree.same(a, b) => left,
            (_, Node::Binary(Op::Ne, flag, zero), _) if op.is_comparison() && self.is_itself(flag, zero) => {
                Node::Binary(op, flag, b)
            }
            (_, _, Node::Binary(Op::Ne, flag, zero)) if op.is_comparison() && self.is_itself(flag, zero) => {
                Node::Binary(op, a, flag)
            }
            (Op::Sub, Node::Const(0), _) if may_use(Op::Neg) => Node::Unary(Op::Neg, b),
            (Op::Sub, Node::Const(1), _) if right.is_condition() && !right.is_leaf() => self.opposite(b),
            (Op::Add, _, Node::Unary(Op::Neg, b)) if may_use(Op::Sub) => Node::Binary(Op::Sub, a, b),
            (Op::Sub, _, Node::Unary(Op::Neg, b)) if may_use(Op::Add) => Node::Binary(Op::Add, a, b),
            (Op::Add, Node::Unary(Op::Neg, a), _) if may_use(Op::Sub) => Node::Binary(Op::Sub, b, a),
            (Op::Ushr, ..) if natural && may_use(Op::Shr) => Node::Binary(Op::Shr, a, b),
            (Op::FloorDiv, ..) if both_natural && may_use(Op::Div) => Node::Binary(Op::Div, a, b),
            (Op::FloorMod, ..) if both_natural && may_use(Op::Rem) => Node::Binary(Op::Rem, a, b),
            _ if !self.tree.has_room() => return None,
            (Op::And | Op::Or | Op::Mul | Op::Min | Op::Max, ..) if self.is_flag(a) && self.is_flag(b) => {
                let op = if matches!(op, Op::Or | Op::Max) { Op::Or } else { Op::And };
                Node::Logic(op, self.tree.truth(a), self.tree.truth(b))
            }
            (Op::Mul, ..) => {
                let is_test = |node: Node| node.is_condition() && !node.is_leaf();
                let (test, value) = if is_test(left) { (a, b) } else { is_test(right).then_some((b, a))? };
                Node::Select(test, value, self.tree.add(Node::Const(0)))
            }
            _ => return None,
        })
    }

    fn is_flag(&self, id: Id) -> bool {
        match self.tree[id] {
            Node::Local(_) | Node::Param(_) | Node::Load(..) | Node::Call(..) => {
                self.tree.range(id).is_within(Range::BIT)
            }
            node => node.is_condition(),
        }
    }

    /// Whether `flag != zero` has the same value as `flag`.
    fn is_itself(&self, flag: Id, zero: Id) -> bool {
        self.is_flag(flag) && self.tree[zero] == Node::Const(0)
    }

    fn opposite(&mut self, test: Id) -> Node {
        self.tree.negate(test);
        self.tree[test]
    }

    /// `a op constant`, where `b` is the constant.
    fn comparison(&mut self, op: Op, a: Id, b: Id, constant: i32) -> Option<Node> {
        let node = self.tree[a];
        if self.is_flag(a) {
            let when = [0, 1].map(|flag| op.apply(flag, constant));
            return Some(match when {
                [same, other] if same == other => Node::Const(same),
                [0, _] if node.is_condition() => node,
                _ if node.is_condition() => self.opposite(a),
                _ if constant == 0 && matches!(op, Op::Eq | Op::Ne) => return None,
                [0, _] => Node::Binary(Op::Ne, a, self.set(b, 0)),
                _ => Node::Binary(Op::Eq, a, self.set(b, 0)),
            });
        }
        let never = Node::Const((op == Op::Ne).into());
        Some(match (op, constant, node) {
            (_, -0xFFFF..0xFFFF, Node::Binary(inner @ (Op::Add | Op::Sub), len, step))
                if matches!((self.tree[len], self.tree[step]), (Node::Len(_), Node::Const(0..0xFFFF)))
                    && !op.is_unsigned()
                    && !self.tree.note(a).overflows =>
            {
                let moved = constant - inner.apply(0, self.tree.range(step).low);
                Node::Binary(op, len, self.set(b, moved))
            }
            (Op::Gt, -1, _) => Node::Binary(Op::Ge, a, self.set(b, 0)),
            (Op::Le, -1, _) => Node::Binary(Op::Lt, a, self.set(b, 0)),
            (Op::Ge, 1, _) => Node::Binary(Op::Gt, a, self.set(b, 0)),
            (Op::Lt, 1, _) => Node::Binary(Op::Le, a, self.set(b, 0)),
            (Op::Le, 0, _) if self.tree.range(a).is_natural() => Node::Binary(Op::Eq, a, b),
            (Op::Eq | Op::Ne, 0, Node::Binary(Op::Sub | Op::Xor, a, b)) => Node::Binary(op, a, b),
            (Op::Eq | Op::Ne, _, Node::Binary(inner, x, y)) => {
                match (inner, self.tree.constant(y).or(self.tree.constant(x))) {
                    (Op::And, Some(mask)) if constant & !mask != 0 => never,
                    (Op::Or, Some(mask)) if !constant & mask != 0 => never,
                    _ if !self.tree.may_use(Op::Rem) => return None,
                    (Op::And, Some(1)) if self.arithmetical && self.tree.constant(y).is_some() => {
                        self.tree[a] = Node::Binary(Op::Rem, x, self.set(y, 2));
                        self.parity(op, a, b, constant)
                    }
                    (Op::FloorMod, _)
                        if constant == 0 || (constant == 1 && self.tree.constant(y) == Some(2)) =>
                    {
                        self.tree[a] = Node::Binary(Op::Rem, x, y);
                        self.parity(op, a, b, constant)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Compares a remainder `a`, which may now be negative, with 0 instead of with 0 or 1.
    fn parity(&mut self, op: Op, a: Id, b: Id, constant: i32) -> Node {
        *self.tree.note_mut(a) = Note::UNKNOWN;
        let op = if constant == 0 { op } else { op.negated().unwrap_or(op) };
        Node::Binary(op, a, self.set(b, 0))
    }

    fn select(&mut self, test: Id, then: Id, otherwise: Id) -> Option<Node> {
        let tree = &mut *self.tree;
        match (tree[test], tree[then], tree[otherwise]) {
            (Node::Const(0), _, node) | (Node::Const(_), node, _) => Some(node),
            (_, node, _) if tree.same(then, otherwise) => Some(node),
            (_, a, b) if a.is_condition() && b.is_condition() => {
                let (constant, other) = match (a, b) {
                    (_, Node::Const(constant)) => (constant, then),
                    (Node::Const(constant), _) => (constant, otherwise),
                    _ => return None,
                };
                if (other == then) == (constant == 1) {
                    tree.negate(test);
                }
                Some(Node::Logic(if constant == 1 { Op::Or } else { Op::And }, test, other))
            }
            (Node::Binary(test, a, b), ..) if matches!(test.signed(), Op::Lt | Op::Le | Op::Gt | Op::Ge) => {
                let keeps_left = tree.same(a, then) && tree.same(b, otherwise);
                let smaller = matches!(test.signed(), Op::Lt | Op::Le) == keeps_left;
                let keeps_right = tree.same(b, then) && tree.same(a, otherwise);
                let op = if smaller { Op::Min } else { Op::Max };
                let op = op.unsigned().filter(|_| test.is_unsigned()).unwrap_or(op);
                ((keeps_left || keeps_right) && tree.may_use(op)).then_some(Node::Binary(op, a, b))
            }
            _ => None,
        }
    }
}
