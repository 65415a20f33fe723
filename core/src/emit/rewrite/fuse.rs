//! Removes scratch arrays whose elements can be worked out where they are read.
//!
//! The statements that append to the array are its producer. A loop over the array becomes a copy of the
//! producer, with the loop's body in place of each append. If an element follows from its index, as in a
//! slice, a map or a reversed copy, any other read becomes that expression. The producer is then dead.

use core::ops::Range as Positions;

use super::Flow;
use crate::emit::Scalar;
use crate::emit::tree::{
    Counted, Id, Local, MAX_LOCALS, Node, Places, Stmt, Tree, scratch_arrays, slots, whole,
};
use crate::lang::{Array, MAX_DEPTH, MAX_LINES, Op, Span};

/// A producer of up to this many statements, one loop and no call may run twice rather than fill an array.
const CHEAP_PRODUCER: usize = 6;
/// The most statements of a body that is written once for each of several appends.
const SHORT_BODY: usize = 4;
const MOST_APPENDS: usize = 3;
/// The most nodes of an element that is worked out in several places.
const SHORT_ELEMENT: usize = 5;
/// The most variables of a producer, and the most loops over one array.
const FEW: usize = 8;

/// Removes one scratch array if it can, and says whether it did. The notes and `flow` must be fresh.
pub fn fuse(tree: &mut Tree, flow: &Flow) -> bool {
    let changed = tree.changes_in(tree.all());
    scratch_arrays().filter(|&array| changed & whole(array) != 0).any(|array| {
        let fused = Producer::of(tree, flow, array).and_then(|producer| producer.fuse(tree));
        fused.or_else(|| build_in_result(tree, array)).is_some()
    })
}

struct Producer {
    array: Array,
    /// The assignments that give its variables their first values.
    prelude: heapless::Vec<usize, FEW>,
    /// Whole statements of one block.
    lines: Positions<usize>,
    /// The variables that it sets.
    own: Places,
    /// The statements after it, up to the last that reads the array.
    readers: Positions<usize>,
}

impl Producer {
    /// That of an array which is only appended to, from inputs that keep their values while it is read.
    fn of(tree: &Tree, flow: &Flow, array: Array) -> Option<Self> {
        let mut changes = tree.all().filter(|&at| tree.stmts[at].changes() & whole(array) != 0).peekable();
        let reset = changes.next_if(|&at| tree.is_reset(at));
        let first = *changes.peek()?;
        let last =
            changes.try_fold(first, |_, at| matches!(tree.stmts[at], Stmt::Push { .. }).then_some(at))?;
        let last_read = tree.all().rfind(|&at| tree.reads_in(at..at + 1) & whole(array) != 0)?;
        // The array must be empty each time that the producer starts.
        let start = [first].into_iter().chain(tree.parents(first)).find(|&at| match reset {
            Some(reset) => reset < at && tree.block_end(reset) == tree.block_end(at),
            None => last.max(last_read) < tree.block_end(at) && tree.loop_around(at).is_none(),
        })?;
        let past = |inner| tree.block(start).map(|at| tree.after(at)).find(|&end| inner < end);
        let (lines, end) = (start..past(last)?, past(last_read)?);
        let own = tree.changes_in(lines.clone()) & !whole(array);
        let leaves = |at: usize| match tree.stmts[at] {
            Stmt::Break => tree.loop_around(at) < Some(start),
            stmt => stmt.is_exit(),
        };
        if tree.reads_in(0..lines.end) & whole(array) != 0
            || own >> MAX_LOCALS != 0
            || slots(own).count() > FEW
            || lines.clone().any(leaves)
        {
            return None;
        }

        let mut inputs = tree.reads_in(lines.clone()) & !own;
        let mut prelude = heapless::Vec::new();
        for slot in slots(own & flow.live_before(start)) {
            let place = Local(slot as u8).place();
            let at = (0..start).rfind(|&at| tree.stmts[at].changes() & place != 0)?;
            let reads = tree.reads_in(at..at + 1);
            let is_sibling = !tree.stmts[at].is_loop() && tree.block_end(at) == tree.block_end(start);
            (is_sibling && reads & (own | tree.changes_in(at..start)) == 0).then(|| prelude.extend([at]))?;
            inputs |= reads;
        }
        let readers = lines.end..end;
        (tree.changes_in(readers.clone()) & inputs == 0).then_some(Self {
            array,
            prelude,
            lines,
            own,
            readers,
        })
    }

    fn fuse(&self, tree: &mut Tree) -> Option<()> {
        let view = self.view(tree);
        let loops: heapless::Vec<usize, FEW> =
            self.readers.clone().filter(|&at| self.can_feed(tree, at, view.is_some())).take(FEW).collect();
        let count = |positions, holds: fn(Node, Array) -> bool| {
            tree.count_in(positions, |id| holds(tree[id], self.array))
        };
        let loads =
            |positions| count(positions, |node, array| matches!(node, Node::Load(read, _) if read == array));
        let lengths = |positions| count(positions, |node, array| node == Node::Len(array));
        let other_loads = loads(tree.all()) - loops.iter().map(|&at| loads(tree.inside(at))).sum::<usize>();
        let is_measured = lengths(tree.all()) > loops.len();
        // The first loop counts the elements too, if it sees them all before anything needs their number.
        let counting = loops.first().copied().filter(|&at| {
            tree.block_end(at) == tree.block_end(self.lines.start)
                && !breaks(tree, at)
                && lengths(0..tree.after(at)) == 1
        });
        let runs = loops.len() + usize::from(is_measured && counting.is_none());
        let pays = match view {
            Some((_, element)) => {
                let is_short = tree.size(element) <= SHORT_ELEMENT;
                (is_short || other_loads + loops.len() <= 1) && self.can_index(tree, element)
            }
            None => other_loads == 0 && (runs <= 1 || (runs == 2 && self.is_cheap(tree))),
        };
        let (copies, appends) = (loops.len() + other_loads, self.appends(tree).count());
        let inside =
            |&at: &usize| self.prelude.len() + self.lines.len() + appends * (tree.inside(at).len() + 2) + 1;
        let statements = tree.stmts.len() + loops.iter().map(inside).sum::<usize>() + 4;
        let nodes = (copies + 1) * (appends + 1) * tree.count_in(tree.all(), |_| true);
        if !pays
            || count(tree.all(), |node, array| node == Node::Whole(array)) > 0
            || statements > MAX_LINES
            || !tree.has_room_for(nodes)
        {
            return None;
        }

        let tally = match counting.map(|at| tree.stmts[at]) {
            Some(Stmt::For(counted)) if view.is_none() => counted.counter,
            _ => tree.new_local(),
        };
        let is_tallied = view.is_some() || counting.is_none();
        for &at in loops.iter().rev() {
            self.feed(tree, at);
        }
        tree.change_in(self.lines.end..tree.stmts.len(), &mut |tree, id| {
            if tree[id] == Node::Len(self.array) {
                tree[id] = Node::Local(tally);
            }
        });
        match view {
            Some((counted, element)) => self.index(tree, counted, element, tally),
            None if is_tallied => self.count(tree, tally),
            None => {}
        }
        Some(())
    }

    fn appends(&self, tree: &Tree) -> impl Iterator<Item = usize> {
        self.lines.clone().filter(|&at| matches!(tree.stmts[at], Stmt::Push { .. }))
    }

    fn loops(&self, tree: &Tree) -> usize {
        self.lines.clone().filter(|&at| tree.stmts[at].is_loop()).count()
    }

    fn calls(&self, tree: &Tree) -> bool {
        tree.count_in(self.lines.clone(), |id| matches!(tree[id], Node::Call(..))) > 0
    }

    fn is_cheap(&self, tree: &Tree) -> bool {
        self.lines.len() <= CHEAP_PRODUCER && self.loops(tree) <= 1 && !self.calls(tree)
    }

    /// The loop and its value, if all that it does is append one cheap value a turn.
    fn view(&self, tree: &Tree) -> Option<(Counted, Id)> {
        let [Stmt::For(counted), Stmt::Push { value, .. }, Stmt::End] = tree.stmts[self.lines.clone()] else {
            return None;
        };
        let has_end = counted.span != Span::Through || !tree.range(counted.high).has(i32::MAX);
        (has_end && !self.calls(tree)).then_some((counted, value))
    }

    /// Whether every index is short enough to repeat, where `element` or a guard would repeat it.
    fn can_index(&self, tree: &Tree, element: Id) -> bool {
        let mut repeats = 0;
        tree.walk(element, &mut |id| {
            repeats += usize::from(matches!(tree[id], Node::Local(local) if local.place() & self.own != 0))
        });
        let is_long = |id| match tree[id] {
            Node::Load(array, index) if array == self.array && (repeats > 1 || tree.note(id).strays) => {
                tree.size(index) > 3 || tree[index].children().any(|part| !tree[part].is_leaf())
            }
            _ => false,
        };
        tree.count_in(tree.all(), is_long) == 0
    }

    /// Whether `at` is a loop that reads each element in order, and whose body can stand in for the appends.
    fn can_feed(&self, tree: &Tree, at: usize, is_view: bool) -> bool {
        let Stmt::For(Counted { counter, low, high, span: Span::Up, .. }) = tree.stmts[at] else {
            return false;
        };
        if (tree[low], tree[high]) != (Node::Const(0), Node::Len(self.array)) {
            return false;
        }
        let (body, index) = (tree.inside(at), Node::Local(counter));
        let count = |holds: &dyn Fn(Node) -> bool| tree.count_in(body.clone(), |id| holds(tree[id]));
        let elements =
            count(&|node| matches!(node, Node::Load(array, at) if array == self.array && tree[at] == index));
        let mentions =
            count(&|node| matches!(node, Node::Load(array, _) | Node::Len(array) if array == self.array));
        let (appends, loops) = (self.appends(tree).count(), self.loops(tree));
        let is_short = body.len() <= SHORT_BODY && !body.clone().any(|inner| tree.stmts[inner].is_loop());
        let is_one_loop = loops == 1
            && tree.stmts[self.lines.start].is_loop()
            && tree.after(self.lines.start) == self.lines.end;
        let depth = |at: usize| tree.parents(at).count();
        let deepest = |positions: Positions<usize>| positions.map(depth).max().unwrap_or(0);
        let fits = match is_view {
            true => count(&|node| node == index) == elements,
            false => tree.loop_around(at) == tree.loop_around(self.lines.start),
        };
        fits && elements == mentions
            && (appends == 1 || (appends <= MOST_APPENDS && is_short))
            && (is_one_loop || !breaks(tree, at))
            && deepest(self.lines.clone()) - depth(self.lines.start) + deepest(body.clone()) <= MAX_DEPTH
    }

    /// Replaces the loop at `header` by a copy of the producer. The loop's counter goes on counting.
    fn feed(&self, tree: &mut Tree, header: usize) {
        let Stmt::For(Counted { counter, .. }) = tree.stmts[header] else { return };
        let (body, end) = (tree.inside(header), tree.after(header));
        let fresh: heapless::Vec<(Local, Local), FEW> =
            slots(self.own).map(|slot| (Local(slot as u8), tree.new_local())).collect();
        let mut next = end;
        let mut add = |tree: &mut Tree, stmt| {
            tree.insert(next, stmt);
            next += 1;
            next - 1..next
        };
        let start = Stmt::Assign(counter, tree.add(Node::Const(0)));
        add(tree, start);
        for at in self.prelude.iter().copied().chain(self.lines.clone()) {
            let (copy, element) = match tree.copy_statement(at) {
                Stmt::Push { value, .. } => {
                    let element = tree.new_local();
                    (Stmt::Assign(element, value), Some(element))
                }
                copy => (copy, None),
            };
            let added = add(tree, copy);
            fresh.iter().for_each(|&(old, new)| tree.rename(added.clone(), old, new));
            let Some(element) = element else { continue };
            for inner in body.clone() {
                let copy = tree.copy_statement(inner);
                let added = add(tree, copy);
                tree.change_in(added, &mut |tree, id| {
                    if matches!(tree[id], Node::Load(array, _) if array == self.array) {
                        tree[id] = Node::Local(element);
                    }
                });
            }
            let step = increment(tree, counter);
            add(tree, step);
        }
        tree.remove(header..end);
    }

    /// Has the producer count its elements instead of appending them.
    fn count(&self, tree: &mut Tree, tally: Local) {
        for at in self.lines.clone() {
            if matches!(tree.stmts[at], Stmt::Push { .. }) {
                tree.stmts[at] = increment(tree, tally);
            }
        }
        let zero = tree.add(Node::Const(0));
        tree.insert(self.lines.start, Stmt::Assign(tally, zero));
    }

    /// Works out each element that is still read from its index, and sets `len` to their number.
    fn index(&self, tree: &mut Tree, counted: Counted, element: Id, len: Local) {
        let [low, high] = [(); 2].map(|()| tree.new_local());
        let read = |tree: &mut Tree, local| tree.add(Node::Local(local));
        let binary = |tree: &mut Tree, op, a, b| tree.add(Node::Binary(op, a, b));
        tree.change_in(self.lines.end..tree.stmts.len(), &mut |tree, id| {
            let Node::Load(array, index) = tree[id] else { return };
            if array != self.array {
                return;
            }
            let value = tree.copy(element);
            tree.change(value, &mut |tree, part| {
                if tree[part] == Node::Local(counted.counter) {
                    let index = tree.copy(index);
                    let turn = if counted.span == Span::Down {
                        let end = read(tree, high);
                        let last = tree.with_constant(Op::Sub, end, 1);
                        binary(tree, Op::Sub, last, index)
                    } else {
                        let start = read(tree, low);
                        binary(tree, Op::Add, start, index)
                    };
                    tree.replace(part, turn);
                }
            });
            if !tree.note(id).strays {
                return tree.replace(id, value);
            }
            let (again, len) = (tree.copy(index), read(tree, len));
            let (above, below) = (tree.with_constant(Op::Ge, index, 0), binary(tree, Op::Lt, again, len));
            tree[id] =
                Node::Select(tree.add(Node::Logic(Op::And, above, below)), value, tree.add(Node::Const(0)));
        });

        let may_wrap = !tree.range(counted.low).is_natural() || !tree.range(counted.high).is_natural();
        let [first, last] = [counted.low, counted.high].map(|id| tree.copy(id));
        let end = tree.with_constant(Op::Add, last, (counted.span == Span::Through).into());
        let (start, stop) = (read(tree, low), read(tree, high));
        let count = if may_wrap {
            let (stop, start) = (binary(tree, Op::Max, stop, start), read(tree, low));
            binary(tree, Op::Sub, stop, start)
        } else {
            let span = binary(tree, Op::Sub, stop, start);
            tree.with_constant(Op::Max, span, 0)
        };
        for (local, value) in [(len, count), (high, end), (low, first)] {
            tree.insert(self.lines.start, Stmt::Assign(local, value));
        }
    }
}

fn increment(tree: &mut Tree, local: Local) -> Stmt {
    let old = tree.add(Node::Local(local));
    Stmt::Assign(local, tree.with_constant(Op::Add, old, 1))
}

fn breaks(tree: &Tree, header: usize) -> bool {
    tree.inside(header)
        .any(|at| matches!(tree.stmts[at], Stmt::Break) && tree.loop_around(at) == Some(header))
}

/// An array that ends up copied whole to the empty result is built there instead.
fn build_in_result(tree: &mut Tree, array: Array) -> Option<()> {
    let at = tree.block(0).find(|&at| tree.mentions_in(at..tree.after(at)) & whole(Array::Out) != 0)?;
    let is_copied = tree.copied_from(at) == Some(array) && tree.stmts[at + 1].changes() == whole(Array::Out);
    // The caller's room need not hold what is later cut off.
    let shrinks =
        tree.stmts.iter().any(|stmt| matches!(stmt, Stmt::Resize { .. }) && stmt.changes() == whole(array));
    let is_last = tree.mentions_in(tree.after(at)..tree.stmts.len()) & whole(array) == 0;
    (is_copied && is_last && !shrinks && tree.scalar(Array::Out) == Scalar::I32).then(|| {
        tree.remove(at..tree.after(at));
        tree.rename_array(0..at, array, Array::Out);
    })
}
