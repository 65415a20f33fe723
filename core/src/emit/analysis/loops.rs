//! What the shape of a loop says: that it ends soon, or how far a local can drift in it.

use super::range::{Bounds, Range};
use crate::emit::tree::{Id, Local, Node, Stmt, Tree};
use crate::lang::{Array, Op};

/// No loop that [`ends_soon`] accepts takes more turns. Euclid's takes the most, 47.
pub const FEW_TURNS: i64 = 48;

/// Whether the `while` at `header` surely ends within [`FEW_TURNS`]. `ranges` hold on entry.
pub fn ends_soon(tree: &Tree, header: usize, test: Id, ranges: &[Range]) -> bool {
    let (op, local, limit) = match tree[test] {
        Node::Logic(Op::And, a, b) => {
            return [a, b].iter().any(|&test| ends_soon(tree, header, test, ranges));
        }
        Node::Binary(op, a, b) => match (tree[a], tree[b]) {
            (Node::Local(local), Node::Const(limit)) => (op, local, limit),
            _ => return false,
        },
        _ => return false,
    };
    let positive = (op == Op::Gt && limit >= 0) || (op == Op::Ge && limit > 0);
    if !positive && (op, limit) != (Op::Ne, 0) {
        return false;
    }
    let turn = Turn { tree, header };
    let Some((Node::Binary(op, a, b), at)) = turn.outcome(local) else { return false };
    let is_old = |id, local| turn.source(tree[id], at).is_some_and(|(node, _)| node == Node::Local(local));
    let is_one_less = |id| {
        matches!(turn.source(tree[id], at), Some((Node::Binary(Op::Sub, a, one), at))
            if tree[one] == Node::Const(1) && turn.source(tree[a], at).is_some_and(|(node, _)| node == Node::Local(local)))
    };
    // Rounding down never takes a negative number to 0.
    let natural = positive || ranges[local.slot()].is_natural();
    match (op, tree[b]) {
        (Op::Div, Node::Const(divisor)) => divisor.unsigned_abs() > 1 && is_old(a, local),
        (Op::FloorDiv, Node::Const(2..)) | (Op::Shr, Node::Const(1..32)) => natural && is_old(a, local),
        (Op::Ushr | Op::Shl, Node::Const(1..32)) => is_old(a, local),
        (Op::And, _) => (is_old(a, local) && is_one_less(b)) || (is_old(b, local) && is_one_less(a)),
        (Op::Rem | Op::FloorMod, _) if is_old(b, local) => match turn.source(tree[a], at) {
            Some((Node::Local(other), _)) => {
                turn.outcome(other).is_some_and(|(node, _)| node == Node::Local(local))
            }
            _ => false,
        },
        _ => false,
    }
}

/// One turn of a loop.
struct Turn<'t> {
    tree: &'t Tree,
    header: usize,
}

impl Turn<'_> {
    fn outcome(&self, local: Local) -> Option<(Node, usize)> {
        self.source(Node::Local(local), self.tree.inside(self.header).end)
    }

    /// Follows `node`, as read at `at`, back through copies to an expression and its position. A
    /// local stands for its value as the turn began. Gives nothing if that depends on a branch.
    fn source(&self, node: Node, at: usize) -> Option<(Node, usize)> {
        let Node::Local(local) = node else { return Some((node, at)) };
        match self.tree.assignments(local, self.header..at).last() {
            None => Some((node, at)),
            Some((at, value)) if self.tree.parent(at) == Some(self.header) => {
                self.source(self.tree[value], at)
            }
            Some(_) => None,
        }
    }
}

/// The range of a local at the start of any turn, if each turn only adds a little to it or resets it.
pub fn drift(
    tree: &Tree,
    header: usize,
    local: Local,
    mut start: Range,
    turns: i64,
) -> Option<(Range, Bounds)> {
    let (mut down, mut up) = (0, 0);
    for (at, value) in tree.assignments(local, tree.inside(header)) {
        let mut repeats = 1;
        for parent in tree.parents(at).take_while(|&parent| parent != header) {
            repeats = match tree.stmts[parent] {
                Stmt::If(_) => repeats,
                Stmt::For(counted) => {
                    let span =
                        i64::from(tree.constant(counted.high)?) - i64::from(tree.constant(counted.low)?);
                    (span + 1).max(0).checked_mul(repeats)?
                }
                _ => return None,
            };
        }
        let (low, high) = step(tree, local, value, &mut start)?;
        down = low.min(0).checked_mul(repeats)?.checked_add(down)?;
        up = high.max(0).checked_mul(repeats)?.checked_add(up)?;
    }
    let after = |turns: i64| {
        let (low, high) = start.bounds();
        Range::fitting((
            down.checked_mul(turns)?.checked_add(low)?,
            up.checked_mul(turns)?.checked_add(high)?,
        ))
    };
    after(turns)?;
    Some((after((turns - 1).max(0))?, (i64::from(start.high), up)))
}

/// Bounds on what assigning `value` adds to `local`. A value that it is reset to widens `start`.
fn step(tree: &Tree, local: Local, value: Id, start: &mut Range) -> Option<Bounds> {
    if tree.reads(value) & local.place() == 0 {
        *start = start.join(anywhere(tree, value));
        return Some((0, 0));
    }
    let (rest, (low, high)) = match tree[value] {
        Node::Local(_) => return Some((0, 0)),
        Node::Select(_, a, b) => {
            let (a, b) = (step(tree, local, a, start)?, step(tree, local, b, start)?);
            return Some((a.0.min(b.0), a.1.max(b.1)));
        }
        Node::Binary(Op::Add, a, b) if tree.reads(a) & local.place() == 0 => (b, anywhere(tree, a).bounds()),
        Node::Binary(Op::Add, a, b) => (a, anywhere(tree, b).bounds()),
        Node::Binary(Op::Sub, a, b) => (a, Range::unwrapped(Op::Neg, anywhere(tree, b), Range::FULL)),
        _ => return None,
    };
    step(tree, local, rest, start).map(|rest| (rest.0.min(0) + low, rest.1.max(0) + high))
}

/// The range of an expression, whatever its variables hold.
fn anywhere(tree: &Tree, id: Id) -> Range {
    match tree[id] {
        Node::Const(value) => Range::only(value),
        Node::Unary(op, a) => Range::after(op, anywhere(tree, a), Range::only(0)),
        Node::Binary(op, a, b) => Range::after(op, anywhere(tree, a), anywhere(tree, b)),
        Node::Logic(..) => Range::BIT,
        Node::Param(at) => Range::of(tree.scalar(Array::Param(at))),
        Node::Load(array, _) => Range::of(tree.scalar(array)),
        Node::Select(_, a, b) => anywhere(tree, a).join(anywhere(tree, b)),
        _ => Range::FULL,
    }
}
