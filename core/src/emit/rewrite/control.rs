//! Rewrites branches, loops and returns.

use super::Flow;
use super::inline::LONGEST;
use crate::emit::analysis::{Extent, Range};
use crate::emit::tree::{Counted, Id, Local, Node, Padding, Stmt, Tree, whole};
use crate::lang::{Array, Op, Span};

/// Removes what does nothing: a branch not taken, a loop without turns, work on an empty array.
pub fn drop_idle(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let idle = match tree.stmts[at] {
        Stmt::If(test) if tree.constant(test).is_some() => {
            let (middle, end) = (tree.block_end(at + 1), tree.after(at));
            let kept = if tree[test] == Node::Const(0) {
                middle + 1..(end - 1).max(middle + 1)
            } else {
                at + 1..middle
            };
            tree.remove(kept.end..end);
            tree.remove(at..kept.start);
            return true;
        }
        Stmt::While { test, .. } => tree[test] == Node::Const(0),
        Stmt::For(counted) => counted.turns.and_then(Extent::value) == Some(0),
        Stmt::Assign(local, value) => tree[value] == Node::Local(local) || tests_flag(tree, value, local),
        Stmt::Resize { array, len, .. } => tree[len] == Node::Len(array) || stays_empty(tree, array),
        Stmt::Store { array, .. } | Stmt::Sort { array, .. } => stays_empty(tree, array),
        Stmt::Else => matches!(tree.stmts[at + 1], Stmt::End),
        _ => false,
    };
    if idle {
        tree.remove(at..tree.after(at));
    }
    idle
}

/// Whether `id` is `flag != 0`, and so has the value of a `flag` that is 0 or 1.
fn tests_flag(tree: &Tree, id: Id, flag: Local) -> bool {
    let Node::Binary(Op::Ne, a, b) = tree[id] else { return false };
    tree[a] == Node::Local(flag) && tree.range(a).is_within(Range::BIT) && tree[b] == Node::Const(0)
}

fn stays_empty(tree: &Tree, array: Array) -> bool {
    !tree.stmts.iter().any(|stmt| match stmt {
        Stmt::Resize { padding: Padding::None, .. } => false,
        _ => stmt.changes() == whole(array),
    })
}

/// A loop of one turn becomes its body, and one that only repeats counts from 0.
pub fn simplify_count(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let Stmt::For(counted) = tree.stmts[at] else { return false };
    let body = tree.inside(at);
    if counted.turns == Some(Extent::exactly(1)) && !tree.exits_early(at) {
        tree.stmts[at] = Stmt::Assign(counted.counter, counted.low);
        tree.remove(body.end..body.end + 1);
        return true;
    }
    // A limit below the start gives no turns, without being raised to it.
    if let Node::Binary(Op::Max, high, least) = tree[counted.high]
        && counted.span != Span::Through
        && tree.constant(least).zip(tree.constant(counted.low)).is_some_and(|(least, low)| least <= low)
    {
        tree.replace(counted.high, high);
        return true;
    }
    let low = match (counted.span, tree[counted.low]) {
        _ if tree.reads_in(body) & counted.counter.place() != 0 => return false,
        (Span::Through, Node::Const(low @ 1..)) => Node::Const(low - 1),
        (Span::Down, low) => low,
        _ => return false,
    };
    tree[counted.low] = low;
    tree.stmts[at] = Stmt::For(Counted { span: Span::Up, ..counted });
    true
}

/// Removes the rest of a block after `break` or `return`.
pub fn drop_unreachable(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    if !tree.stmts[at].is_exit() {
        return false;
    }
    let rest = at + 1..tree.block_end(at);
    tree.remove(rest.clone());
    !rest.is_empty()
}

/// Removes an `else` that follows an empty block, or one that leaves.
pub fn flatten_else(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let Stmt::If(test) = tree.stmts[at] else { return false };
    let middle = tree.block_end(at + 1);
    if !matches!(tree.stmts[middle], Stmt::Else) {
        return false;
    }
    let end = tree.after(at) - 1;
    if middle == at + 1 {
        tree.negate(test);
        tree.remove(middle..middle + 1);
    } else if tree.stmts[middle - 1].is_exit() {
        tree.stmts[middle] = Stmt::End;
        tree.remove(end..end + 1);
    } else {
        return false;
    }
    true
}

/// Joins an `if` to the `if` that it fills, or to the loop that it leaves at once.
pub fn join_tests(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    match tree.stmts[at..] {
        [Stmt::While { test, .. }, Stmt::If(exit), Stmt::Break, Stmt::End, ..]
            if tree[test] == Node::Const(1) =>
        {
            tree.negate(exit);
            tree.replace(test, exit);
            tree.remove(at + 1..at + 4);
            true
        }
        [Stmt::While { test, turns }, Stmt::If(exit), Stmt::Break, Stmt::End, ..]
            if tree.size(test) + tree.size(exit) < LONGEST && tree.has_room() =>
        {
            tree.negate(exit);
            tree.stmts[at] = Stmt::While { test: tree.add(Node::Logic(Op::And, test, exit)), turns };
            tree.remove(at + 1..at + 4);
            true
        }
        [Stmt::If(outer), Stmt::If(inner), ..] => {
            let end = tree.block_end(at + 2);
            let joins = matches!(tree.stmts[end..], [Stmt::End, Stmt::End, ..])
                && tree.size(outer) + tree.size(inner) < LONGEST
                && tree.has_room();
            if joins {
                tree.stmts[at] = Stmt::If(tree.add(Node::Logic(Op::And, outer, inner)));
                tree.remove(end..end + 1);
                tree.remove(at + 1..at + 2);
            }
            joins
        }
        _ => false,
    }
}

/// `flag = 0; if a { flag = b }` becomes `flag = a && b`, and likewise from 1 with `||`.
pub fn short_circuit(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let [Stmt::Assign(flag, start), Stmt::If(test), Stmt::Assign(other, value), Stmt::End, ..] =
        tree.stmts[at..]
    else {
        return false;
    };
    let Node::Const(start @ (0 | 1)) = tree[start] else { return false };
    let joins = other == flag
        && tree[value].is_condition()
        && !tree[value].is_leaf()
        && (tree.reads(test) | tree.reads(value)) & flag.place() == 0
        && !tree.may_refuse(value)
        && tree.size(test) + tree.size(value) < LONGEST
        && tree.has_room();
    if joins {
        if start == 1 {
            tree.negate(test);
        }
        let op = if start == 1 { Op::Or } else { Op::And };
        tree.stmts[at] = Stmt::Assign(flag, tree.add(Node::Logic(op, test, value)));
        tree.remove(at + 1..at + 4);
    }
    joins
}

/// Two branches that differ only in a value become one statement with a conditional value.
pub fn choose_value(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let [Stmt::If(test), mut merged, Stmt::Else, other, Stmt::End, ..] = tree.stmts[at..] else {
        return false;
    };
    if tree.count_in(at..at + 4, |_| true) >= LONGEST || !tree.has_room() {
        return false;
    }
    let (value, otherwise) = match (&mut merged, other) {
        (Stmt::Assign(local, a), Stmt::Assign(other, b)) if *local == other => {
            // Updates such as `n /= 2` read better as they are.
            if (tree.reads(*a) | tree.reads(b)) & other.place() != 0
                || tree.may_refuse(*a)
                || tree.may_refuse(b)
            {
                return false;
            }
            (a, b)
        }
        (Stmt::Push { array, value: a }, Stmt::Push { array: other, value: b }) if *array == other => (a, b),
        _ => return false,
    };
    *value = tree.add(Node::Select(test, *value, otherwise));
    tree.stmts[at] = merged;
    tree.remove(at + 1..at + 5);
    true
}

/// `if test { return 1 } return 0` becomes `return test`.
pub fn return_test(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let [Stmt::If(test), Stmt::Return(Some(a)), Stmt::End, Stmt::Return(Some(b)), ..] = tree.stmts[at..]
    else {
        return false;
    };
    match (tree[a], tree[b]) {
        _ if tree.same(a, b) => {}
        (Node::Const(1), Node::Const(0)) => tree.replace(b, test),
        (Node::Const(0), Node::Const(1)) => {
            tree.negate(test);
            tree.replace(b, test);
        }
        _ => return false,
    }
    tree.remove(at..at + 3);
    true
}

/// Returns from inside a loop as soon as a local that is returned after the loop has its last value.
pub fn return_early(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let Stmt::Assign(local, value) = tree.stmts[at] else { return false };
    let breaks = matches!(tree.stmts[at + 1], Stmt::Break);
    let loops = tree.parents(at).filter(|&parent| tree.stmts[parent].is_loop());
    let result = loops.enumerate().find_map(|(depth, header)| {
        let Stmt::Return(Some(result)) = tree.stmts[tree.after(header)] else { return None };
        let (reads, body) = (tree.reads(result), tree.inside(header));
        let settles = || {
            tree.constant(value).is_some()
                && tree.assignments(local, body.clone()).all(|(_, other)| tree.same(value, other))
                && !tree.stmts[body.clone()].iter().any(|stmt| matches!(stmt, Stmt::Return(_)))
        };
        (reads == local.place() && tree.size(result) <= 3 && ((breaks && depth == 0) || settles()))
            .then_some(result)
    });
    let Some(result) = result.filter(|_| tree.has_room()) else { return false };
    let result = tree.copy(result);
    tree.insert(at + 1, Stmt::Return(Some(result)));
    true
}

/// An update that changes nothing unless a test holds, like `count += x > 0`, becomes an `if`.
pub fn update_if(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    let Stmt::Assign(local, value) = tree.stmts[at] else { return false };
    let Some(test) = tree.has_room().then(|| take_test(tree, local, value)).flatten() else { return false };
    tree.insert(at + 1, Stmt::End);
    tree.insert(at, Stmt::If(test));
    true
}

/// Takes the test out of `value`, which keeps what is assigned when the test holds.
fn take_test(tree: &mut Tree, local: Local, value: Id) -> Option<Id> {
    let take_branch = |tree: &mut Tree, select: Id, neutral: Node| {
        let Node::Select(test, then, otherwise) = tree[select] else { return None };
        let active =
            if tree[otherwise] == neutral { then } else { (tree[then] == neutral).then_some(otherwise)? };
        if active == otherwise {
            tree.negate(test);
        }
        tree.replace(select, active);
        Some(test)
    };
    if let Node::Logic(op, a, b) = tree[value] {
        let test = if tests_flag(tree, a, local) { b } else { tests_flag(tree, b, local).then_some(a)? };
        if op == Op::And {
            tree.negate(test);
        }
        tree[value] = Node::Const((op == Op::Or).into());
        return Some(test);
    }
    match tree.update_of(local, value) {
        Some((Op::Add | Op::Sub, step)) if tree[step].is_condition() && !tree[step].is_leaf() => {
            let test = tree.add(tree[step]);
            tree[step] = Node::Const(1);
            Some(test)
        }
        Some((Op::Add | Op::Sub | Op::Or | Op::Xor, step)) => take_branch(tree, step, Node::Const(0)),
        Some((Op::Mul, factor)) => take_branch(tree, factor, Node::Const(1)),
        _ => take_branch(tree, value, Node::Local(local)),
    }
}
