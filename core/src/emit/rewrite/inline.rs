//! Removes the temporaries that one operator a line makes necessary.

use super::Flow;
use crate::emit::tree::{Id, Local, Node, Stmt, Tree};
use crate::lang::Op;

/// The most nodes of a statement that substitution builds: about one line of text.
pub const LONGEST: usize = 16;
/// The fewest nodes of an expression that is named rather than repeated.
const SHORTEST_NAMED: usize = 6;

/// Puts an assigned value where it is read, if it is read once or is trivial.
pub fn substitute(tree: &mut Tree, flow: &Flow, at: usize) -> bool {
    let Stmt::Assign(local, value) = tree.stmts[at] else { return false };
    let Some(end) = reach(tree, flow, at, local).filter(|_| !tree.may_refuse(value)) else { return false };
    let (inputs, trivial) = (tree.reads(value), is_trivial(tree, value));
    let mut uses = 0;
    for user in at + 1..end {
        let count = tree.count_in(user..user + 1, |id| tree[id] == Node::Local(local));
        if count == 0 {
            continue;
        }
        let repeats = matches!(tree.stmts[user], Stmt::While { .. }).then_some(user);
        let loops = tree
            .parents(user)
            .take_while(|&parent| parent > at)
            .filter(|&parent| tree.stmts[parent].is_loop());
        let outermost = loops.last().or(repeats);
        let size = tree.count_in(user..user + 1, |_| true) + count * (tree.size(value) - 1);
        uses += count;
        if tree.changes_in(at + 1..outermost.map_or(user, |header| tree.after(header))) & inputs != 0
            || (size > LONGEST && !tree[value].is_leaf())
            || (!trivial && (uses > 1 || outermost.is_some()))
        {
            return false;
        }
    }
    let copies = uses > 1 && !tree[value].is_leaf();
    if copies && (uses > 8 || !tree.has_room()) {
        return false;
    }
    tree.change_in(at + 1..end, &mut |tree, id| {
        if tree[id] == Node::Local(local) {
            let value = if copies { tree.copy(value) } else { value };
            tree.replace(id, value);
        }
    });
    tree.remove(at..at + 1);
    true
}

/// The end of the statements that read the value assigned at `at`, if they all follow it in its
/// block and no other assignment can reach them.
fn reach(tree: &Tree, flow: &Flow, at: usize, local: Local) -> Option<usize> {
    let live = |at: usize| flow.live_before(at) & local.place() != 0;
    let block_end = tree.block_end(at);
    let stop = tree.block(at + 1).find(|&next| !live(next) || tree.stmts[next].changes() == local.place());
    let stop = stop.or((!live(block_end)).then_some(block_end))?;
    let escapes =
        |inner| matches!(tree.stmts[inner], Stmt::Break) && live(inner) && tree.loop_around(inner) < Some(at);
    let sole = tree.changes_in(at + 1..stop) & local.place() == 0 && !(at + 1..stop).any(escapes);
    sole.then_some(stop + usize::from(live(stop)))
}

/// Whether a value reads better repeated than named, like `n` or `i - 1`.
fn is_trivial(tree: &Tree, value: Id) -> bool {
    match tree[value] {
        Node::Binary(Op::Add | Op::Sub, a, b) if tree.constant(b).is_some() => match tree[a] {
            Node::Local(local) => tree.assignments(local, tree.all()).next().is_none(),
            node => matches!(node, Node::Len(_)),
        },
        node => node.is_leaf(),
    }
}

/// `t = value; ...; v = t` becomes `v = value; ...`.
pub fn merge_copy(tree: &mut Tree, flow: &Flow, at: usize) -> bool {
    let Stmt::Assign(temporary, _) = tree.stmts[at] else { return false };
    let Some(end) = reach(tree, flow, at, temporary) else { return false };
    let copy = tree.block(at + 1).take_while(|&next| next < end).find_map(|next| match tree.stmts[next] {
        Stmt::Assign(kept, value) if tree[value] == Node::Local(temporary) => Some((next, kept)),
        _ => None,
    });
    let Some((copy, kept)) = copy else { return false };
    if tree.mentions_in(at + 1..copy) & kept.place() != 0
        || tree.changes_in(copy + 1..end) & (kept.place() | temporary.place()) != 0
        || tree.stmts[at + 1..copy].iter().any(|stmt| matches!(stmt, Stmt::Break))
    {
        return false;
    }
    tree.rename(at + 1..end, temporary, kept);
    if let Stmt::Assign(target, _) = &mut tree.stmts[at] {
        *target = kept;
    }
    tree.remove(copy..copy + 1);
    true
}

/// Moves a value computed both before a `while` and at the end of its body into its test.
pub fn restore_loop_test(tree: &mut Tree, flow: &Flow, at: usize) -> bool {
    let Stmt::While { test, .. } = tree.stmts[at] else { return false };
    let end = tree.inside(at).end;
    let only_tested = tree.reads(test) & !flow.live_before(at + 1) & !flow.live_before(end + 1);
    for local in tree.locals().filter(|local| only_tested & local.place() != 0) {
        let value_at = |point: usize| {
            let (at, value) = tree.assignments(local, 0..point).last()?;
            let current = tree.changes_in(at..point) & tree.reads(value) == 0;
            (current && tree.block_end(at) == tree.block_end(point)).then_some(value)
        };
        if let Some((first, again)) = value_at(at).zip(value_at(end))
            && tree.same(first, again)
            && !tree.may_refuse(again)
            && tree.size(test) + tree.size(again) <= LONGEST
            && tree.count_in(at..at + 1, |id| tree[id] == Node::Local(local)) == 1
            && tree.has_room()
        {
            let value = tree.copy(again);
            tree.change_in(at..at + 1, &mut |tree, id| {
                if tree[id] == Node::Local(local) {
                    tree.replace(id, value);
                }
            });
            return true;
        }
    }
    false
}

/// Names a call or a long expression that the statement at `at` works out, and that is then repeated.
pub fn name_repeated(tree: &mut Tree, _: &Flow, at: usize) -> bool {
    if matches!(tree.stmts[at], Stmt::While { .. } | Stmt::Fill { .. }) || !tree.has_room() {
        return false;
    }
    let found = tree.stmts[at].expressions().find_map(|id| repeated(tree, at, id));
    let Some((value, end, local)) = found.and_then(|(value, end)| Some((value, end, tree.spare_local()?)))
    else {
        return false;
    };
    let value = tree.add_noted(tree[value], tree.note(value));
    tree.change_in(at..end, &mut |tree, id| {
        if tree.same(id, value) {
            tree[id] = Node::Local(local);
        }
    });
    tree.insert(at, Stmt::Assign(local, value));
    true
}

/// The outermost such part of `id` that is always evaluated, and where it stops having the same value.
fn repeated(tree: &Tree, at: usize, id: Id) -> Option<(Id, usize)> {
    // Only a condition may be tested, and a variable is none.
    let is_worth_naming = !tree[id].is_condition()
        && (tree.size(id) >= SHORTEST_NAMED || tree.callee(id).is_some())
        && !tree.may_refuse(id);
    if is_worth_naming {
        let changes = |positions| tree.changes_in(positions) & tree.reads(id) != 0;
        let end = (at..tree.block_end(at)).find_map(|next| match tree.stmts[next] {
            stmt if stmt.is_loop() && changes(next..tree.after(next)) => Some(next.max(at + 1)),
            _ => changes(next..next + 1).then_some(next + 1),
        });
        let end = end.unwrap_or(tree.block_end(at));
        if tree.count_in(at..end, |other| tree.same(id, other)) > 1 {
            return Some((id, end));
        }
    }
    let always = if matches!(tree[id], Node::Logic(..) | Node::Select(..)) { 1 } else { usize::MAX };
    tree[id].children().take(always).find_map(|part| repeated(tree, at, part))
}
