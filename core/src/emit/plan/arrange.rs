//! The last changes to the tree: those that depend on the target. They keep the notes true.

use super::storage::{Sizing, Storage, is_listed, length_changes, only_length_change};
use super::{Habits, Walks};
use crate::emit::analysis::Range;
use crate::emit::tree::{
    BACKUP, Counted, Id, Local, NOWHERE, Node, Note, Padding, Stmt, Tree, contents, length, whole,
    writable_arrays,
};
use crate::lang::{Array, Op, Span};

pub fn arrange(tree: &mut Tree, habits: &Habits) {
    writable_arrays().for_each(|array| gather_elements(tree, array));
    for array in writable_arrays().filter(|_| habits.sizes_first) {
        size_before_filling(tree, array, habits);
        if !habits.lists {
            number_elements(tree, array, habits);
        }
    }
    if habits.remainder_floors {
        tree.change_in(tree.all(), &mut floor_tested_remainder);
    }
    for at in tree.all() {
        skip_padding(tree, at);
        show_zero_divisor(tree, at, habits);
    }
    for at in tree.all().rev() {
        walk_elements(tree, at, habits);
        name_operand(tree, at, habits);
        if !habits.returns_arrays {
            back_up(tree, at);
        }
    }
    delay_constants(tree);
}

/// A call cannot read the array that it is lent, so it reads a copy.
fn back_up(tree: &mut Tree, at: usize) {
    let Stmt::Fill { array, source, .. } = tree.stmts[at] else { return };
    if tree[source].children().any(|id| tree[id] == Node::Whole(array)) {
        for id in tree[source].children() {
            if tree[id] == Node::Whole(array) {
                tree[id] = Node::Whole(BACKUP);
            }
        }
        let source = tree.add(Node::Whole(array));
        tree.insert(at, Stmt::Fill { array: BACKUP, source, extent: None });
    }
}

/// A remainder that is only compared with 0 may have either sign.
fn floor_tested_remainder(tree: &mut Tree, id: Id) {
    if let Node::Binary(Op::Eq | Op::Ne, remainder, zero) = tree[id]
        && let (Node::Binary(Op::Rem, a, b), Node::Const(0)) = (tree[remainder], tree[zero])
    {
        tree[remainder] = Node::Binary(Op::FloorMod, a, b);
        tree.note_mut(remainder).range = Range::FULL;
    }
}

/// `id op constant`, whose range the caller knows.
fn with_constant(tree: &mut Tree, op: Op, id: Id, constant: i32, range: Range) -> Id {
    let id = tree.with_constant(op, id, constant);
    *tree.note_mut(id) = Note::safe(range);
    id
}

/// An array that one loop fills, an element a turn, gets its length first and is then stored into.
fn size_before_filling(tree: &mut Tree, array: Array, habits: &Habits) -> Option<()> {
    let push = only_length_change(tree, array)?;
    let header = tree.parent(push).filter(|&header| tree.parent(header).is_none())?;
    let (Stmt::For(mut counted), Stmt::Push { value, .. }) = (tree.stmts[header], tree.stmts[push]) else {
        return None;
    };
    let low = tree.constant(counted.low)?;
    let before = low.checked_sub((counted.span == Span::Through).into()).filter(|&before| before >= 0)?;
    let turns = Range::fitting(Range::unwrapped(Op::Sub, tree.range(counted.high), Range::only(before)))?;
    let needs_length = |id| match tree[id] {
        Node::Load(loaded, _) => loaded == array && tree.note(id).strays,
        node => node == Node::Len(array) || node == Node::Whole(array),
    };
    if counted.span == Span::Down
        || tree.exits_early(header)
        || tree.mentions_in(0..header + 1) & whole(array) != 0
        || tree.count_in(tree.inside(header), needs_length) > 0
        || tree.inside(header).any(|at| at != push && tree.stmts[at].changes() & contents(array) != 0)
        || (habits.clones && matches!(tree.copied_from(header), Some(Array::Param(_))))
        || !tree.has_room()
    {
        return None;
    }

    let mut index = tree.add_noted(Node::Local(counted.counter), Note::safe(Range::NATURAL));
    let mut len = tree.copy(counted.high);
    if low > 0 {
        index = with_constant(tree, Op::Sub, index, low, Range::NATURAL);
    }
    if before > 0 {
        len = match tree[len] {
            Node::Const(_) => tree.add(Node::Const(turns.low)),
            Node::Binary(Op::Sub, whole, less)
                if !tree.note(len).overflows
                    && matches!(tree[less], Node::Const(0..0x1000))
                    && before < 0x1000 =>
            {
                with_constant(tree, Op::Sub, whole, before + tree.range(less).low, turns)
            }
            _ => with_constant(tree, Op::Sub, len, before, turns),
        };
    }
    if !turns.is_natural() {
        len = with_constant(tree, Op::Max, len, 0, Range::NATURAL);
    }
    if low == 0 && !tree[len].is_leaf() {
        counted.high = tree.add_noted(Node::Len(array), Note::safe(Range::NATURAL));
    }
    tree.stmts[push] = Stmt::Store { array, index, value };
    tree.stmts[header] = Stmt::For(counted);
    tree.insert(header, Stmt::Resize { array, len, padding: Padding::Anything, extent: counted.turns });
    Some(())
}

/// Moves the appends of an array that has only a few together, below the work between them.
fn gather_elements(tree: &mut Tree, array: Array) {
    let is_append = |tree: &Tree, at: usize| matches!(tree.stmts[at], Stmt::Push { array: pushed, .. } if pushed == array);
    if length_changes(tree, array).any(|at| !is_append(tree, at) || tree.parent(at).is_some()) {
        return;
    }
    for at in tree.all().rev() {
        if is_append(tree, at)
            && let Some(next) = (at + 1..tree.stmts.len()).find(|&next| is_append(tree, next))
            && tree.mentions_in(at + 1..next) & whole(array) == 0
            && tree.changes_in(at + 1..next) & tree.reads_in(at..at + 1) == 0
        {
            tree.stmts[at..next].rotate_left(1);
        }
    }
}

/// An array of a few listed elements gets its length first, and each element its index.
fn number_elements(tree: &mut Tree, array: Array, habits: &Habits) {
    let Storage { sizing: Sizing::Grows, extent, first, .. } = Storage::of(tree, array, habits) else {
        return;
    };
    if is_listed(tree, array, first) && tree.has_room() {
        let count = length_changes(tree, array).count();
        for (index, at) in (0..).zip(first..first + count) {
            if let Stmt::Push { value, .. } = tree.stmts[at] {
                tree.stmts[at] = Stmt::Store { array, index: tree.add(Node::Const(index)), value };
            }
        }
        let len = tree.add(Node::Const(count as i32));
        tree.insert(first, Stmt::Resize { array, len, padding: Padding::Anything, extent });
    }
}

/// Padding need not be zeroed if the next loop stores every element without reading any.
fn skip_padding(tree: &mut Tree, at: usize) {
    let Stmt::Resize { array, len, padding: Padding::Zeros, extent } = tree.stmts[at] else { return };
    let Some(header) = tree.block(at + 1).find(|&next| !matches!(tree.stmts[next], Stmt::Assign(..))) else {
        return;
    };
    let Stmt::For(Counted { counter, low, high, span: Span::Up | Span::Down, .. }) = tree.stmts[header]
    else {
        return;
    };
    let same_length = tree.same(len, high) && tree.changes_in(at..header) & tree.reads(len) == 0;
    let stores = |at: usize| matches!(tree.stmts[at], Stmt::Store { array: stored, index, .. } if stored == array && tree[index] == Node::Local(counter));
    let others =
        tree.inside(header).filter(|&at| !stores(at)).fold(NOWHERE, |set, at| set | tree.stmts[at].changes());
    if tree[low] == Node::Const(0)
        && (same_length || tree[high] == Node::Len(array))
        && tree.block(header + 1).any(stores)
        && !tree.exits_early(header)
        && (tree.reads_in(at + 1..tree.after(header)) | others) & contents(array) == 0
    {
        tree.stmts[at] = Stmt::Resize { array, len, padding: Padding::Anything, extent };
    }
}

/// `sum / n` on its own becomes `n == 0 ? 0 : sum / n`, which needs no helper.
fn show_zero_divisor(tree: &mut Tree, at: usize, habits: &Habits) {
    let Some(id) = tree.stmts[at].expressions().last() else { return };
    let (Node::Binary(Op::Div | Op::Rem | Op::Udiv | Op::Urem, _, divisor), note) = (tree[id], tree.note(id))
    else {
        return;
    };
    if note.strays && tree[divisor].is_leaf() && (!note.overflows || habits.division_wraps) && tree.has_room()
    {
        let divisor = tree.copy(divisor);
        let test = with_constant(tree, Op::Eq, divisor, 0, Range::BIT);
        let quotient = tree.add_noted(tree[id], Note { strays: false, ..note });
        tree[id] = Node::Select(test, tree.add(Node::Const(0)), quotient);
    }
}

/// A loop that reads each element of arrays in turn gets the elements from its header.
fn walk_elements(tree: &mut Tree, at: usize, habits: &Habits) -> Option<()> {
    let Stmt::For(mut counted) = tree.stmts[at] else { return None };
    let (body, counter) = (tree.inside(at), Node::Local(counted.counter));
    let walkable = |id| match tree[id] {
        Node::Len(array @ Array::Param(_)) => Some(array),
        Node::Len(array) if tree.changes_in(body.clone()) & whole(array) == 0 => {
            let has_spare_room =
                habits.sizes_first && Storage::of(tree, array, habits).sizing == Sizing::Grows;
            (!has_spare_room).then_some(array)
        }
        _ => None,
    };
    let walked = match tree[counted.high] {
        _ if habits.walks == Walks::None => return None,
        Node::Binary(Op::Min, a, b) => [Some(walkable(a)?), Some(walkable(b)?)],
        _ => [Some(walkable(counted.high)?), None],
    };
    let is_element = |tree: &Tree, id, array| matches!(tree[id], Node::Load(loaded, index) if loaded == array && tree[index] == counter);
    let loads =
        walked.map(|array| array.map(|array| tree.count_in(body.clone(), |id| is_element(tree, id, array))));
    let counts = tree.count_in(body.clone(), |id| tree[id] == counter) > loads.iter().flatten().sum();
    let indexes = |id| match tree[id] {
        Node::Load(array, index) => {
            walked.contains(&Some(array)) && tree.reads(index) & counted.counter.place() != 0
        }
        _ => false,
    };
    let plain = walked[1].is_none() && !counts;
    let fits = match (habits.walks, counted.span, tree.constant(counted.low)?) {
        (_, Span::Up, 0) if plain => true,
        (Walks::Adapted, Span::Down, 0) => plain,
        (Walks::Adapted, Span::Up, 0..) => {
            tree.count_in(body.clone(), indexes) == loads.iter().flatten().sum()
        }
        _ => false,
    };
    if !fits || loads.contains(&Some(0)) {
        return None;
    }
    for (slot, array) in counted.elements.iter_mut().zip(walked.into_iter().flatten()) {
        *slot = Some((array, tree.spare_local()?));
    }
    for (array, element) in counted.walked() {
        tree.change_in(tree.inside(at), &mut |tree, id| {
            if is_element(tree, id, array) {
                tree[id] = Node::Local(element);
            }
        });
        drop_copies(tree, at, element);
    }
    tree.stmts[at] = Stmt::For(counted);
    Some(())
}

/// Removes the locals that are only another name for the loop's `element`.
fn drop_copies(tree: &mut Tree, header: usize, element: Local) {
    for at in tree.inside(header).rev() {
        if let Stmt::Assign(copy, value) = tree.stmts[at]
            && tree[value] == Node::Local(element)
            && tree.assignments(copy, tree.all()).count() == 1
        {
            tree.remove(at..at + 1);
            tree.rename(tree.all(), copy, element);
        }
    }
}

/// Computes an operand in advance where the target would evaluate it repeatedly or too late.
fn name_operand(tree: &mut Tree, at: usize, habits: &Habits) {
    let operand = match tree.stmts[at] {
        Stmt::For(counted) if habits.steps_counters => {
            let limit = if counted.span == Span::Down { counted.low } else { counted.high };
            let costly = match tree[limit] {
                Node::Binary(op, ..) => {
                    tree.size(limit) > 3 || matches!(op, Op::Min | Op::Max) || tree.note(limit).overflows
                }
                node => !node.is_leaf(),
            };
            (costly || tree.reads(limit) & tree.changes_in(tree.inside(at)) != 0).then_some(limit)
        }
        Stmt::Resize { array, len, padding, .. } => {
            let repeated = padding != Padding::None
                && match Storage::of(tree, array, habits) {
                    Storage { sizing: Sizing::Once(_), extent, .. } => {
                        habits.checks_lengths && extent.is_none()
                    }
                    _ => true,
                };
            (repeated && (!tree[len].is_leaf() || tree.reads(len) & length(array) != 0)).then_some(len)
        }
        // A vector is borrowed before its index is evaluated.
        Stmt::Store { array, index, .. } if habits.borrows => {
            (tree.reads(index) & length(array) != 0).then_some(index)
        }
        _ => None,
    };
    if let Some(operand) = operand {
        let (local, value) = (tree.new_local(), tree.add_noted(tree[operand], tree.note(operand)));
        if let Stmt::Store { value, .. } = tree.stmts[at] {
            reuse(tree, value, operand, local);
        }
        tree[operand] = Node::Local(local);
        tree.insert(at, Stmt::Assign(local, value));
    }
}

/// Within `id`, reads `local` instead of computing `value` again.
fn reuse(tree: &mut Tree, id: Id, value: Id, local: Local) {
    if tree.same(id, value) {
        tree[id] = Node::Local(local);
    }
    tree[id].children().for_each(|child| reuse(tree, child, value, local));
}

/// Moves a starting value such as `sum = 0` down to the statement that first needs it.
fn delay_constants(tree: &mut Tree) {
    let is_start = |tree: &Tree, at: usize| matches!(tree.stmts[at], Stmt::Assign(_, value) if tree.constant(value).is_some());
    for at in tree.all().rev() {
        if !is_start(tree, at) {
            continue;
        }
        let place = tree.stmts[at].changes();
        let blocks = |next: usize| {
            let whole = next..tree.after(next);
            let leaves =
                |inner| matches!(tree.stmts[inner], Stmt::Break) && tree.loop_around(inner) < Some(at);
            tree.mentions_in(whole.clone()) & place != 0 || whole.into_iter().any(leaves)
        };
        let Some(mut needed) = tree.block(at + 1).find(|&next| blocks(next)) else { continue };
        while needed > at + 1 && is_start(tree, needed - 1) {
            needed -= 1;
        }
        tree.stmts[at..needed].rotate_left(1);
    }
}
