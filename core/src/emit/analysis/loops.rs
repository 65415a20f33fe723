//! What the shape of a loop says: that it ends soon, or how far a local can drift in it.

use super::Extent;
use super::range::{Bounds, Range};
use crate::emit::tree::{Id, Local, Node, Stmt, Tree};
use crate::lang::{Array, Op};

/// The most turns of Euclid's algorithm on 32-bit numbers, with some to spare.
const EUCLID_TURNS: u16 = 48;
/// The square root of 2^31, rounded up.
const LARGEST_ROOT: u16 = 46_341;

/// A limit to the turns of the `while` at `header`, if it surely ends soon. `ranges` hold on entry.
pub fn most_turns(tree: &Tree, header: usize, test: Id, ranges: &[Range]) -> Option<u16> {
    let turn = Turn { tree, header };
    match tree[test] {
        Node::Logic(Op::And, a, b) => {
            [a, b].into_iter().filter_map(|test| most_turns(tree, header, test, ranges)).min()
        }
        // Trial division.
        Node::Binary(Op::Le | Op::Lt, a, b) if matches!(tree[b], Node::Binary(Op::Div, _, divisor) if tree.same(a, divisor)) =>
        {
            let Node::Local(divisor) = tree[a] else { return None };
            (ranges[divisor.slot()].low > 0 && turn.raises(divisor)).then_some(LARGEST_ROOT)
        }
        _ => {
            let tested = tree.locals().filter(|local| tree.reads(test) & local.place() != 0);
            let ending = tested.filter(|&local| given(tree, test, Some(local)) == Range::only(0));
            ending.filter_map(|local| turns_to_zero(&turn, test, local, ranges)).min()
        }
    }
}

/// The length of the parameter that the `while` at `header` scans, moving on in every turn. The loop must
/// have its notes.
pub fn scanned_length(tree: &Tree, header: usize, test: Id, ranges: &[Range]) -> Option<Extent> {
    let (position, len) = match tree[test] {
        Node::Logic(Op::And, a, b) => {
            return [a, b].into_iter().find_map(|test| scanned_length(tree, header, test, ranges));
        }
        Node::Binary(Op::Lt, a, b) | Node::Binary(Op::Gt, b, a) => (tree[a], tree[b]),
        _ => return None,
    };
    let (Node::Local(position), Node::Len(Array::Param(param))) = (position, len) else { return None };
    let step = |value| match tree.update_of(position, value)? {
        (Op::Add, step) if !tree.note(value).overflows => Some(tree.range(step).low),
        _ => None,
    };
    let values = || tree.assignments(position, tree.inside(header));
    let moves_on = values().any(|(at, value)| tree.parent(at) == Some(header) && step(value) > Some(0));
    (ranges[position.slot()].is_natural() && moves_on && values().all(|(_, value)| step(value) >= Some(0)))
        .then(|| Extent::length_of(param))
}

/// A limit to the turns after which `local` is 0.
fn turns_to_zero(turn: &Turn<'_>, test: Id, local: Local, ranges: &[Range]) -> Option<u16> {
    let tree = turn.tree;
    let positive = matches!(tree[test], Node::Binary(op @ (Op::Gt | Op::Ge), a, b)
        if tree[a] == Node::Local(local) && tree.constant(b).is_some_and(|limit| op.apply(0, limit) == 0));
    let Some((Node::Binary(op, a, b), at)) = turn.outcome(local) else { return None };
    let is_old = |id, local| turn.source(tree[id], at).is_some_and(|(node, _)| node == Node::Local(local));
    let is_one_less = |id| {
        matches!(turn.source(tree[id], at), Some((Node::Binary(Op::Sub, a, one), at))
            if tree[one] == Node::Const(1) && turn.source(tree[a], at).is_some_and(|(node, _)| node == Node::Local(local)))
    };
    // Rounding down never takes a negative number to 0.
    let natural = positive || ranges[local.slot()].is_natural();
    let (low, high) = ranges[local.slot()].bounds();
    let divisions = |is_unsigned: bool, divisor: u32| {
        let largest = if is_unsigned && low < 0 { u32::MAX } else { high.max(-low) as u32 };
        Some(largest.checked_ilog(divisor).map_or(0, |log| log as u16 + 1))
    };
    match (op, tree[b]) {
        (Op::And, _) if (is_old(a, local) && is_one_less(b)) || (is_old(b, local) && is_one_less(a)) => {
            divisions(true, 2)
        }
        (Op::Rem | Op::FloorMod | Op::Urem, _) if is_old(b, local) => match turn.source(tree[a], at)? {
            (Node::Local(other), _) => (turn.outcome(other)?.0 == Node::Local(local)).then_some(EUCLID_TURNS),
            _ => None,
        },
        _ if !is_old(a, local) => None,
        (Op::Div, Node::Const(divisor @ (..-1 | 2..))) => divisions(false, divisor.unsigned_abs()),
        (Op::Div, divisor) if tree.reads(b) & tree.changes_in(tree.inside(turn.header)) == 0 => {
            Some(ranges[divisor.slot()?].low)
                .filter(|&least| least > 1)
                .and_then(|least| divisions(false, least as u32))
        }
        (Op::Mul, Node::Const(factor)) if factor % 2 == 0 => {
            Some(32u16.div_ceil(factor.trailing_zeros() as u16))
        }
        (Op::Udiv, Node::Const(divisor @ 2..)) => divisions(true, divisor as u32),
        (Op::FloorDiv, Node::Const(divisor @ 2..)) if natural => divisions(false, divisor as u32),
        (Op::Shr, Node::Const(count @ 1..32)) if natural => divisions(false, 1 << count),
        (Op::Ushr, Node::Const(count @ 1..32)) => divisions(true, 1 << count),
        (Op::Shl, Node::Const(count @ 1..32)) => Some(32u16.div_ceil(count as u16)),
        _ => None,
    }
}

/// One turn of a loop.
struct Turn<'t> {
    tree: &'t Tree,
    header: usize,
}

impl Turn<'_> {
    /// Whether each turn adds a small number to `local`, and does nothing else to it.
    fn raises(&self, local: Local) -> bool {
        let tree = self.tree;
        let mut values = tree.assignments(local, tree.inside(self.header));
        values.next().filter(|_| values.next().is_none()).is_some_and(|(at, value)| {
            let step = tree.update_of(local, value).map(|(op, step)| (op, tree[step]));
            tree.parent(at) == Some(self.header) && matches!(step, Some((Op::Add, Node::Const(1..256))))
        })
    }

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
    given(tree, id, None)
}

/// The same, but with a local that is `zero`.
fn given(tree: &Tree, id: Id, zero: Option<Local>) -> Range {
    let part = |id| given(tree, id, zero);
    match tree[id] {
        Node::Const(value) => Range::only(value),
        Node::Local(local) if Some(local) == zero => Range::only(0),
        Node::Unary(op, a) => Range::after(op, part(a), Range::only(0)),
        Node::Binary(op, a, b) => Range::after(op, part(a), part(b)),
        Node::Logic(..) => Range::BIT,
        Node::Call(..) => tree.callee(id).map_or(Range::FULL, |callee| callee.range),
        Node::Param(at) => Range::of(tree.scalar(Array::Param(at))),
        Node::Load(array, _) => Range::of(tree.scalar(array)),
        Node::Select(_, a, b) => part(a).join(part(b)),
        _ => Range::FULL,
    }
}
