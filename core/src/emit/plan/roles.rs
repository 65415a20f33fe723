//! What each local and scratch array holds, and so what to call it.

use super::{Plan, Type};
use crate::emit::tree::{Id, Local, Node, Stmt, Tree, whole};
use crate::lang::{Array, Op, Span};

#[derive(Clone, Copy)]
pub enum Role {
    /// Suitable names, best first.
    Named(&'static str),
    /// An element of this array.
    Element(Array),
    /// What this call gives.
    Result(Id),
    /// The elements that pass this call's test.
    Passing(Id),
}

pub fn of_array(plan: &Plan<'_>, array: Array) -> Role {
    let tree = plan.tree;
    let mut changes =
        tree.all().filter(|&at| tree.stmts[at].changes() & whole(array) != 0 && !tree.is_reset(at));
    if changes.clone().any(|at| matches!(tree.stmts[at], Stmt::Sort { .. })) {
        return Role::Named("sorted ordered");
    }
    // An array that is sized first is named for what is then stored in it.
    let filling = changes.clone().filter(|&at| !matches!(tree.stmts[at], Stmt::Resize { .. }));
    let Some(at) = filling.clone().next_back().or(changes.next()) else { return Role::Named("values") };
    let value = match tree.stmts[at] {
        Stmt::Fill { source, .. } if tree.callee(source).is_some() => return Role::Result(source),
        Stmt::Fill { .. } => return Role::Named("old"),
        Stmt::Push { value, .. } | Stmt::Store { value, .. } => value,
        _ => return Role::Named("zeros"),
    };
    let turn = tree.parents(at).filter(|&parent| tree.stmts[parent].is_loop()).last();
    let loads = |id| matches!(tree[id], Node::Load(read, _) if read == array);
    let reads_itself = tree.count_in(turn.map_or(at..at + 1, |header| tree.inside(header)), loads) > 0;
    let is_listed = filling.clone().all(|at| tree.loop_around(at).is_none());
    let is_joined = filling.clone().count() > 1 && filling.clone().all(|at| tree.loop_around(at).is_some());
    let guard = tree
        .parent(at)
        .and_then(|parent| if let Stmt::If(test) = tree.stmts[parent] { Some(test) } else { None });
    Role::Named(match (tree[defined(tree, value)], tree.stmts[at]) {
        _ if is_listed => "values items",
        (Node::Binary(Op::Add, _, one), Stmt::Store { .. })
            if reads_itself && tree[one] == Node::Const(1) =>
        {
            "counts tally"
        }
        (Node::Const(0 | 1), Stmt::Store { .. }) => "seen marks",
        _ if reads_itself => "table",
        (Node::Load(..) | Node::Local(_), Stmt::Push { .. })
            if guard.is_some() && !is_updated(tree, value) =>
        {
            return guard.map_or(Role::Named("kept"), |test| passing(tree, test));
        }
        _ if is_joined && is_element(tree, defined(tree, value)) => "joined",
        _ if is_element(tree, defined(tree, value)) => copy(tree, at),
        (Node::Local(local), _) => match of_local(plan, local) {
            Role::Named(names) => plural(names),
            _ => "values",
        },
        (node, _) => match computed(tree, node) {
            Role::Named(names) => plural(names),
            _ => "values results",
        },
    })
}

/// The value of a local that is assigned only once, or else `id` itself.
fn defined(tree: &Tree, id: Id) -> Id {
    let Node::Local(local) = tree[id] else { return id };
    let mut values = tree.assignments(local, tree.all());
    values.next().filter(|_| values.next().is_none()).map_or(id, |(_, value)| value)
}

fn is_updated(tree: &Tree, id: Id) -> bool {
    matches!(tree[id], Node::Local(local) if tree.assignments(local, tree.all()).count() > 1)
}

fn is_element(tree: &Tree, id: Id) -> bool {
    matches!(tree[id], Node::Load(..))
        || matches!(tree[id], Node::Local(local) if walked(tree, local).is_some())
}

/// The array whose element a loop's header gives to `local`.
fn walked(tree: &Tree, local: Local) -> Option<Array> {
    tree.loops()
        .flat_map(|counted| counted.walked())
        .find(|&(_, element)| element == local)
        .map(|(array, _)| array)
}

/// Names for elements that the statement at `at` copies as they are.
fn copy(tree: &Tree, at: usize) -> &'static str {
    let Some((header, Stmt::For(counted))) = tree.loop_around(at).map(|at| (at, tree.stmts[at])) else {
        return "values";
    };
    match (counted.span, tree[counted.low], tree[counted.high]) {
        (Span::Down, ..) => "reversed backwards",
        _ if tree.loop_around(header).is_some() => "window",
        (_, Node::Const(0), Node::Len(_)) => "copy",
        (_, Node::Const(0), _) => "head prefix",
        (.., Node::Len(_)) => "tail suffix",
        _ => "slice part",
    }
}

fn passing(tree: &Tree, test: Id) -> Role {
    let Node::Binary(op, a, b) = tree[test] else { return Role::Named("kept selected") };
    let is_parity = matches!(tree[a], Node::Binary(op, _, b) if matches!(
        (op, tree[b]), (Op::Rem | Op::FloorMod, Node::Const(2)) | (Op::And, Node::Const(1))
    ));
    Role::Named(match (op, tree[a], tree.constant(b)) {
        (Op::Ne, Node::Call(..), Some(0)) if tree.callee(a).is_some_and(|callee| callee.is_yes_no) => {
            return Role::Passing(a);
        }
        (Op::Eq, _, Some(0)) if is_parity => "evens",
        (Op::Ne, _, Some(0)) if is_parity => "odds",
        (Op::Eq, Node::Binary(Op::Rem | Op::FloorMod, _, divisor), Some(0)) => {
            if is_counter(tree, divisor) {
                "divisors"
            } else {
                "multiples"
            }
        }
        (_, Node::Call(..) | Node::Binary(..), _) => "kept selected",
        (Op::Gt, _, Some(0)) => "positives",
        (Op::Lt, _, Some(0)) => "negatives",
        (Op::Ge, _, Some(0)) => "naturals",
        (Op::Ne, _, Some(0)) => "nonzeros",
        (Op::Gt | Op::Ge, ..) => "above larger",
        (Op::Lt | Op::Le, ..) => "below smaller",
        (Op::Eq, ..) => "matches",
        _ => "kept selected",
    })
}

/// Names for many of what `names` call one.
fn plural(names: &str) -> &'static str {
    match names.split(' ').next().unwrap_or_default() {
        "sum" => "sums totals",
        "count" => "counts",
        "run" => "runs",
        "mean" => "means",
        "diff" => "diffs gaps",
        "product" => "products",
        "square" => "squares",
        "quotient" => "quotients",
        "rem" => "remainders",
        "digit" => "digits",
        "magnitude" => "magnitudes",
        "largest" | "larger" => "maxima",
        "smallest" | "smaller" => "minima",
        "i" | "index" | "pos" => "indices",
        "holds" | "found" | "ok" => "flags",
        _ => "values results",
    }
}

fn is_counter(tree: &Tree, id: Id) -> bool {
    tree.loops().any(|counted| tree[id] == Node::Local(counted.counter))
}

pub fn of_local(plan: &Plan<'_>, local: Local) -> Role {
    let tree = plan.tree;
    if let Some(array) = walked(tree, local) {
        return Role::Element(array);
    }
    let values = || tree.assignments(local, tree.all());
    let Some(((at, first), (last_at, last))) = values().next().zip(values().last()) else {
        return Role::Named("i j k m p q");
    };
    let update = values()
        .find(|&(at, value)| tree.reads(value) & local.place() != 0 && tree.loop_around(at).is_some());
    let guard = tree
        .parent(last_at)
        .and_then(|parent| if let Stmt::If(test) = tree.stmts[parent] { Some(tree[test]) } else { None });
    let carried = values().count() > 1 && tree.loop_around(last_at).is_some_and(|header| header > at);
    let is_reset =
        values().any(|(later, value)| tree.constant(value).is_some() && tree.loop_around(later) > Some(at));
    Role::Named(match (tree[first], update, guard) {
        (Node::Const(1), ..) if plan.types.of_local(local) == Type::Bool => "ok all",
        (Node::Const(0), ..) if plan.types.of_local(local) == Type::Bool => "found seen",
        _ if plan.types.of_local(local) == Type::Bool => "holds matches",
        (_, Some(_), _) if is_index(tree, local) => "pos i j",
        (_, Some((_, value)), _) => match accumulator(tree, local, value) {
            "count" if is_reset => "run streak",
            "count" if is_divisor(tree, local) && tree[first] != Node::Const(0) => "divisor",
            "count" if tree.constant(first).is_none() => "next candidate",
            names => names,
        },
        _ if carried && is_counter(tree, last) => "index position",
        (_, _, Some(Node::Binary(op, a, b)))
            if carried
                && !super::ignores_sign(op)
                && [a, b].iter().any(|&id| tree[id] == Node::Local(local)) =>
        {
            "best other"
        }
        _ if carried && tree.parent(last_at) == tree.loop_around(last_at) => "prev last older",
        _ if carried
            && tree.constant(last).is_none()
            && guard
                .is_some_and(|test| matches!(test, Node::Binary(Op::Lt | Op::Le | Op::Gt | Op::Ge, ..))) =>
        {
            "best chosen"
        }
        _ if carried && values().all(|(_, value)| matches!(tree[value], Node::Const(0 | 1))) => "found flag",
        _ if carried => "last kept",
        _ => return temporary(tree, local, last),
    })
}

fn is_index(tree: &Tree, local: Local) -> bool {
    let local = Node::Local(local);
    tree.count_in(tree.all(), |id| matches!(tree[id], Node::Load(_, index) if tree[index] == local)) > 0
        || tree.stmts.iter().any(|stmt| matches!(*stmt, Stmt::Store { index, .. } if tree[index] == local))
}

fn is_divisor(tree: &Tree, local: Local) -> bool {
    tree.count_in(
        tree.all(),
        |id| matches!(tree[id], Node::Binary(op, _, b) if op.divides() && tree[b] == Node::Local(local)),
    ) > 0
}

/// Names for a local that a loop updates to `value`.
fn accumulator(tree: &Tree, local: Local, value: Id) -> &'static str {
    let bitwise = |id| matches!(tree[id], Node::Binary(Op::Xor | Op::Shl | Op::Shr | Op::Ushr | Op::Or, ..));
    let mut has_bits = false;
    tree.walk(value, &mut |id| has_bits |= bitwise(id));
    match (tree.update_of(local, value), tree[value]) {
        (Some((Op::Add, step)), _) if tree[step] == Node::Const(1) => "count",
        (Some((Op::Add | Op::Sub, _)), _) => "sum total acc",
        (Some((Op::Mul, factor)), _) if tree[factor] == Node::Local(local) => "square",
        (Some((Op::Mul, _)), _) if is_divisor(tree, local) => "place scale",
        (Some((Op::Mul, _)), _) => "product",
        (Some((Op::Max | Op::Umax, _)), _) => "largest best",
        (Some((Op::Min | Op::Umin, _)), _) => "smallest least",
        (Some((op, _)), _) if op.divides() => "rest",
        (Some((op, _)), _) if op.shifts() || op == Op::And => "bits rest",
        (_, Node::Select(_, a, b)) if [a, b].iter().any(|&id| matches!(tree[id], Node::Const(0 | 1))) => {
            "run streak"
        }
        (_, Node::Binary(Op::And | Op::Rem | Op::FloorMod, inner, limit))
            if tree.constant(limit).is_some() && !has_bits =>
        {
            accumulator(tree, local, inner)
        }
        _ if has_bits => "acc state",
        _ => "acc current",
    }
}

/// The role of a local that holds `value` for a short while.
fn temporary(tree: &Tree, local: Local, value: Id) -> Role {
    let is_it = |id| tree[id] == Node::Local(local);
    let is_offset = |id| match tree[id] {
        Node::Load(_, index) => {
            tree.update_of(local, index).is_some_and(|(op, step)| op == Op::Add && is_counter(tree, step))
        }
        _ => false,
    };
    let is_length = tree.stmts.iter().any(|stmt| matches!(*stmt, Stmt::Resize { len, .. } if is_it(len)));
    Role::Named(match tree.loops().find(|counted| is_it(counted.high)) {
        Some(counted) if tree[counted.low] != Node::Const(0) => "end stop limit",
        Some(_) => "n end limit",
        None if is_length => "n end limit",
        None if tree.loops().any(|counted| is_it(counted.low)) => "start from",
        None if is_index(tree, local) && matches!(tree[value], Node::Local(_)) => "start index",
        None if is_index(tree, local) => "index pos",
        None if tree.count_in(tree.all(), is_offset) > 0 => "start offset",
        None if tree.callee(value).is_some() => return Role::Result(value),
        None => return computed(tree, tree[value]),
    })
}

fn computed(tree: &Tree, node: Node) -> Role {
    let is_sum = |id| match tree[id] {
        Node::Local(local) => tree.assignments(local, tree.all()).any(|(_, value)| {
            tree.update_of(local, value)
                .is_some_and(|(op, step)| op == Op::Add && tree.constant(step).is_none())
        }),
        _ => false,
    };
    Role::Named(match node {
        Node::Load(array, index) => match tree[index] {
            Node::Const(0) => "first",
            Node::Const(1) => "second",
            Node::Binary(Op::Sub, a, b) if tree[b] == Node::Const(1) => {
                if tree[a] == Node::Len(array) {
                    "last"
                } else {
                    "prev"
                }
            }
            Node::Binary(Op::Add, _, b) if tree[b] == Node::Const(1) => "next",
            _ => return Role::Element(array),
        },
        // A guard against a zero divisor does not change what the value is.
        Node::Select(_, zero, value) if tree[zero] == Node::Const(0) => return computed(tree, tree[value]),
        Node::Local(_) => "old saved",
        Node::Unary(Op::Neg, _) => "negated",
        Node::Unary(Op::Abs, a) if matches!(computed(tree, tree[a]), Role::Named("digit")) => "digit",
        Node::Unary(Op::Abs, a) if matches!(tree[a], Node::Binary(Op::Sub, ..)) => "distance gap",
        Node::Unary(Op::Abs, _) => "magnitude",
        Node::Binary(Op::Add, ..) => "sum total",
        Node::Binary(Op::Sub, ..) => "diff gap",
        Node::Binary(Op::Mul, a, b) if tree.same(a, b) => "square",
        Node::Binary(Op::Mul, ..) => "product",
        Node::Binary(Op::Div | Op::FloorDiv, a, b) if is_sum(a) && tree.constant(b).is_none() => {
            "mean average"
        }
        Node::Binary(Op::Div | Op::FloorDiv | Op::Udiv, ..) => "quotient",
        Node::Binary(Op::Rem | Op::FloorMod | Op::Urem, _, b) if tree[b] == Node::Const(10) => "digit",
        Node::Binary(Op::Rem | Op::FloorMod | Op::Urem, ..) => "rem remainder",
        Node::Binary(Op::Min | Op::Max, _, b) if tree.constant(b).is_some() => "clamped",
        Node::Binary(Op::Min | Op::Umin, ..) => "smaller",
        Node::Binary(Op::Max | Op::Umax, ..) => "larger",
        Node::Binary(op, ..) if op.shifts() => "shifted",
        Node::Binary(Op::And | Op::Or | Op::Xor, ..) => "bits",
        Node::Product(..) => "scaled",
        _ => "value other",
    })
}
