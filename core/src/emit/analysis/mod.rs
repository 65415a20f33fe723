//! Finds the range of every expression, and so which guards, casts and caps the code needs.
//!
//! Ranges cover single numbers, and linear facts such as `i < len - 1` relate them.

mod extent;
mod known;
mod linear;
mod loops;
mod range;

pub use extent::Extent;
pub use range::Range;

use super::flow::Flow;
use super::tree::{
    Counted, Id, Node, Note, Padding, SLOTS, Stmt, Tree, contents, length, length_slot, place, slots, whole,
    writable_arrays,
};
use crate::lang::{Array, Op, Product, Span};
use known::{Known, Sign};
use linear::Linear;

/// Writes the notes of every expression, loop and resize. `flow` must be up to date.
pub fn analyse(tree: &mut Tree, flow: &Flow) {
    let mut analysis = Analysis { flow, tree, carried: [None; SLOTS], settled: false };
    while !analysis.settled {
        analysis.settled = true;
        let mut known = Known::at_start(analysis.tree);
        let mut breaks = known.clone();
        analysis.block(0, &mut known, &mut breaks);
    }
}

struct Analysis<'t> {
    tree: &'t mut Tree,
    flow: &'t Flow,
    /// A guess at what each slot takes from one turn of a loop to the next. Passes repeat until
    /// none finds a guess too narrow, so nested loops cost no more than successive ones.
    carried: [Option<Range>; SLOTS],
    settled: bool,
}

impl Analysis<'_> {
    /// Follows the block from `at`, and gives the position of its end.
    fn block(&mut self, mut at: usize, known: &mut Known, breaks: &mut Known) -> usize {
        while let Some(&stmt) = self.tree.stmts.get(at) {
            if !matches!(stmt, Stmt::While { .. }) {
                stmt.expressions().for_each(|id| _ = self.evaluate(id, known));
            }
            match stmt {
                Stmt::Else | Stmt::End => break,
                Stmt::If(test) => self.branch(at, test, known, breaks),
                Stmt::For(counted) => self.counted_loop(at, counted, known),
                Stmt::While { test, .. } => self.while_loop(at, test, known),
                Stmt::Break => breaks.join(known),
                Stmt::Return(_) => {}
                Stmt::Assign(local, value) => assign(self.tree, local.slot(), value, known),
                Stmt::Store { array, .. } | Stmt::Sort { array, .. } => {
                    known.forget(self.tree, contents(array))
                }
                Stmt::Push { array, .. } => {
                    known.forget(self.tree, contents(array));
                    known.advance(self.tree, length_slot(array), 1);
                    let Range { low, high } = &mut known.ranges[length_slot(array)];
                    (*low, *high) = (low.saturating_add(1), high.saturating_add(1));
                }
                Stmt::Resize { array, len, .. } => self.resize(at, array, len, known),
                Stmt::Fill { array, source, .. } => self.fill(at, array, source, known),
            }
            known.reachable &= !stmt.is_exit();
            at = self.tree.after(at);
        }
        at
    }

    #[inline(never)]
    fn branch(&mut self, at: usize, test: Id, known: &mut Known, breaks: &mut Known) {
        let mut otherwise = known.clone();
        known.assume(self.tree, test, true);
        otherwise.assume(self.tree, test, false);
        let end = self.block(at + 1, known, breaks);
        if matches!(self.tree.stmts[end], Stmt::Else) {
            self.block(end + 1, &mut otherwise, breaks);
        }
        known.join(&otherwise);
    }

    fn resize(&mut self, at: usize, array: Array, len: Id, known: &mut Known) {
        let (tree, slot) = (&*self.tree, length_slot(array));
        let (old, new) = (known.ranges[slot], Linear::of(tree, len));
        let shrinks = known.shows(tree, Linear::slot(slot), Sign::Natural, new);
        let extent = Extent::of(tree, known, new);
        assign(tree, slot, len, known);
        known.forget(tree, contents(array));
        known.ranges[slot] =
            known.ranges[slot].narrowed((0, if shrinks { old.high } else { i32::MAX }.into()));
        let padding = if shrinks { Padding::None } else { Padding::Zeros };
        self.tree.stmts[at] = Stmt::Resize { array, len, padding, extent };
    }

    fn fill(&mut self, at: usize, array: Array, source: Id, known: &mut Known) {
        let (tree, slot) = (&*self.tree, length_slot(array));
        let promised = tree.callee(source).and_then(|callee| callee.extent);
        let most = promised.and_then(|extent| extent.of_call(tree, source));
        let is_exact = promised.is_some_and(|extent| extent.exact);
        let extent = most.and_then(|most| Extent::of(tree, known, most));
        let (least, longest) = most.map_or((0, i64::MAX), |most| known.bounds(tree, most));
        known.forget(tree, whole(array));
        known.ranges[slot] = Range::NATURAL.narrowed((if is_exact { least } else { 0 }, longest));
        if let Some(most) = most.filter(|most| most.reads(tree) & place(slot) == 0) {
            known.relate(tree, most, if is_exact { Sign::Zero } else { Sign::Natural }, Linear::slot(slot));
        }
        let extent = if is_exact { extent } else { extent.map(Extent::at_most) };
        self.tree.stmts[at] = Stmt::Fill { array, source, extent };
    }

    #[inline(never)]
    fn counted_loop(&mut self, at: usize, mut counted: Counted, known: &mut Known) {
        let tree = &*self.tree;
        let changed = tree.changes_in(tree.inside(at));
        let stable = |sum: &Linear| sum.reads(tree) & changed == 0;
        let past = i64::from(counted.span == Span::Through);
        let (first, last) = (Linear::of(tree, counted.low), Linear::of(tree, counted.high).offset(past - 1));
        let turns = last.offset(1).minus(first, tree);
        let values =
            (i64::from(tree.range(counted.low).low), i64::from(tree.range(counted.high).high) + past - 1);
        let most_turns =
            turns.map_or(i64::MAX, |turns| known.bounds(tree, turns).1).min(values.1 - values.0 + 1);
        counted.turns = match known.shows(tree, first, Sign::Natural, last.offset(1)) {
            true => Some(Extent::exactly(0)),
            false => turns.and_then(|turns| Extent::of(tree, known, turns)),
        };

        let counter = Linear::slot(counted.counter.slot());
        let done =
            if counted.span == Span::Down { last.minus(counter, tree) } else { counter.minus(first, tree) };
        known.ranges[counted.counter.slot()] = Range::FULL.narrowed(values);
        let mut body = self.any_turn(at, known, most_turns.max(0), done.filter(stable));
        for (above, below) in [(counter, first), (last, counter), (last, first)] {
            if stable(&above) && stable(&below) {
                body.relate(tree, above, Sign::Natural, below);
            }
        }
        // A local that only ever takes the counter's value, such as the best index so far, trails it.
        for local in tree.locals().filter(|local| changed & local.place() != 0 && counted.span != Span::Down)
        {
            let mut values =
                tree.assignments(local, tree.inside(at)).map(|(_, value)| tree[value]).peekable();
            let trails = values.peek().is_some() && values.all(|value| value == Node::Local(counted.counter));
            if trails && known.shows(tree, first, Sign::Natural, Linear::slot(local.slot())) {
                body.relate(tree, counter, Sign::Natural, Linear::slot(local.slot()));
            }
        }

        let turns = turns.filter(|turns| stable(turns) && !tree.exits_early(at));
        let surely_natural = turns.is_some_and(|turns| known.proves(tree, turns));
        let before = known.ranges;
        self.tree.stmts[at] = Stmt::For(counted);
        self.follow_body(at, body, known);

        let tree = &*self.tree;
        for array in writable_arrays() {
            if let Some(grown) = turns.and_then(|turns| length_after(tree, at, array, &before, turns)) {
                let sign = if surely_natural { Sign::Zero } else { Sign::Natural };
                known.relate(tree, Linear::slot(length_slot(array)), sign, grown);
            }
        }
    }

    #[inline(never)]
    fn while_loop(&mut self, at: usize, test: Id, known: &mut Known) {
        let turns = loops::most_turns(self.tree, at, test, &known.ranges);
        // The test is also evaluated after the last turn of a loop without a cap.
        let tests = turns.map_or(i32::MAX.into(), |turns| i64::from(turns) + 1);
        let mut body = self.any_turn(at, known, tests, None);
        self.evaluate(test, &body);
        body.assume(self.tree, test, true);
        let entry = known.ranges;
        self.follow_body(at, body, known);
        let turns = turns.map(Extent::exactly).or_else(|| loops::scanned_length(self.tree, at, test, &entry));
        self.tree.stmts[at] = Stmt::While { test, turns: turns.map(Extent::at_most) };
    }

    /// What holds as any turn of the loop at `at` begins, after `done` earlier ones.
    fn any_turn(&self, at: usize, entry: &Known, most_turns: i64, done: Option<Linear>) -> Known {
        let tree = &*self.tree;
        let changed = tree.changes_in(tree.inside(at));
        let mut known = entry.clone();
        known.forget(tree, changed);
        for slot in slots(changed) {
            known.ranges[slot] =
                self.carried[slot].map_or(entry.ranges[slot], |range| range.join(entry.ranges[slot]));
        }
        for local in tree.locals().filter(|local| changed & local.place() != 0) {
            let slot = local.slot();
            if let Some((range, (start, step))) =
                loops::drift(tree, at, local, entry.ranges[slot], most_turns)
            {
                known.ranges[slot] = known.ranges[slot].narrowed(range.bounds());
                let most = done.and_then(|done| Linear::constant(start).plus(step, done, tree));
                if let Some(most) = most.filter(|_| step > 0) {
                    known.relate(tree, most, Sign::Natural, Linear::slot(slot));
                }
            }
        }
        for array in writable_arrays() {
            if let Some(grown) = done.and_then(|done| length_after(tree, at, array, &entry.ranges, done)) {
                known.relate(tree, Linear::slot(length_slot(array)), Sign::Zero, grown);
            }
        }
        known
    }

    /// Follows one turn from `body`, and takes `known` from before the loop to after it.
    fn follow_body(&mut self, at: usize, mut body: Known, known: &mut Known) {
        let inside = self.tree.inside(at);
        // A local that nothing will read may hold anything, which would spoil the guess for inner loops.
        let matters =
            writable_arrays().fold(self.flow.live_before(inside.end), |set, array| set | length(array));
        let carried = self.tree.changes_in(inside) & matters;
        self.block(at + 1, &mut body, known);
        for slot in slots(carried).filter(|_| body.reachable) {
            let (guess, found) = (self.carried[slot], body.ranges[slot]);
            if guess.is_none_or(|guess| !found.is_within(guess)) {
                self.carried[slot] = Some(guess.map_or(found, |guess| guess.widened(found)));
                self.settled = false;
            }
        }
        known.join(&body);
    }

    fn evaluate(&mut self, id: Id, known: &Known) -> Range {
        let node = self.tree[id];
        let mut note = match node {
            Node::Const(value) => Note::safe(Range::only(value)),
            Node::Local(_) | Node::Param(_) | Node::Len(_) => {
                Note::safe(node.slot().map_or(Range::FULL, |slot| known.ranges[slot]))
            }
            Node::Load(array, index) => {
                self.evaluate(index, known);
                load(self.tree, array, index, known)
            }
            Node::Unary(op, a) => {
                let a = self.evaluate(a, known);
                arithmetic(self.tree, node, op, a, Range::only(0), known)
            }
            Node::Binary(op, a, b) => {
                self.evaluate(a, known);
                self.evaluate(b, known);
                binary(self.tree, op, a, b, known)
            }
            Node::Logic(op, a, b) => {
                let (a, b) = (self.evaluate(a, known), self.evaluate_if(b, a, op == Op::And, known));
                Note::safe(Range::after(if op == Op::And { Op::Min } else { Op::Max }, a, b))
            }
            Node::Product(op, a, b, c) => product(op, [a, b, c].map(|id| self.evaluate(id, known))),
            Node::Call(_, arguments) => {
                arguments.ids().for_each(|id| _ = self.evaluate(id, known));
                Note::safe(self.tree.callee(id).map_or(Range::FULL, |callee| callee.range))
            }
            Node::Whole(_) => Note::safe(Range::FULL),
            Node::Select(test, then, otherwise) => {
                self.evaluate(test, known);
                let then = self.evaluate_if(then, test, true, known);
                Note::safe(then.join(self.evaluate_if(otherwise, test, false, known)))
            }
        };
        if !node.is_leaf() {
            note.range = known.recall(self.tree, id, note.range);
        }
        *self.tree.note_mut(id) = note;
        note.range
    }

    /// Evaluates an expression that is reached only when `test` comes out as `holds`.
    #[inline(never)]
    fn evaluate_if(&mut self, id: Id, test: Id, holds: bool, known: &Known) -> Range {
        let mut known = known.clone();
        known.assume(self.tree, test, holds);
        self.evaluate(id, &known)
    }
}

/// The length of `array` after so many whole turns, if each appends equally many elements.
fn length_after(tree: &Tree, at: usize, array: Array, before: &[Range], turns: Linear) -> Option<Linear> {
    let mut pushes = 0;
    for inner in tree.inside(at).filter(|&inner| tree.stmts[inner].changes() & length(array) != 0) {
        (matches!(tree.stmts[inner], Stmt::Push { .. }) && tree.parent(inner) == Some(at))
            .then(|| pushes += 1)?;
    }
    Linear::constant(before[length_slot(array)].value().filter(|_| pushes > 0)?).plus(pushes, turns, tree)
}

fn assign(tree: &Tree, slot: usize, value: Id, known: &mut Known) {
    let (sum, range) = (Linear::of(tree, value), tree.range(value));
    match sum.minus(Linear::slot(slot), tree).filter(|step| step.terms().count() == 0) {
        Some(step) => known.advance(tree, slot, step.constant),
        None => known.forget(tree, place(slot)),
    }
    known.ranges[slot] = range;
    if sum.reads(tree) & place(slot) == 0 && (range != Range::FULL || tree[value].is_leaf()) {
        known.relate(tree, Linear::slot(slot), Sign::Zero, sum);
    }
}

fn load(tree: &Tree, array: Array, index: Id, known: &Known) -> Note {
    let (range, index, len) = (tree.range(index), Linear::of(tree, index), Linear::slot(length_slot(array)));
    let outside = range.high < 0
        || known.ranges[length_slot(array)].high == 0
        || known.shows(tree, index, Sign::Natural, len);
    if outside {
        return Note { strays: true, ..Note::safe(Range::only(0)) };
    }
    let inside = (range.is_natural() || known.proves(tree, index))
        && known.shows(tree, len, Sign::Natural, index.offset(1));
    Note { strays: !inside, ..Note::safe(Range::of(tree.scalar(array))) }
}

fn binary(tree: &Tree, op: Op, a: Id, b: Id, known: &Known) -> Note {
    let (left, right) = (tree.range(a), tree.range(b));
    if op.is_comparison() {
        let decided = match op.is_unsigned() {
            true if tree.same(a, b) => Some(op.apply(0, 0) != 0),
            true => Range::decides_unsigned(op, left, right),
            false => known.decides(tree, op, a, b),
        };
        return Note::safe(decided.map_or(Range::BIT, |holds| Range::only(holds.into())));
    }
    let mut note = arithmetic(tree, Node::Binary(op, a, b), op, left, right, known);
    if op.divides() {
        note.strays =
            right.has(0) && !known.shows(tree, Linear::of(tree, b), Sign::NotZero, Linear::constant(0));
        note.overflows = !op.is_unsigned() && left.has(i32::MIN) && right.has(-1);
    } else if op.shifts() {
        note.strays = !right.is_within(Range::SHIFTS);
        note.overflows |= op == Op::Shl && !left.is_natural();
    } else if matches!(op, Op::Min | Op::Max) {
        let at_least = |a, b| known.shows(tree, Linear::of(tree, a), Sign::Natural, Linear::of(tree, b));
        let order = [(a, b), (b, a)].into_iter().find(|&(larger, smaller)| at_least(larger, smaller));
        note.equals = order.map(|(larger, smaller)| if op == Op::Max { larger } else { smaller });
    }
    note
}

fn product(op: Product, [a, b, c]: [Range; 3]) -> Note {
    let strays = if op.second().divides() { c.has(0) } else { !c.is_within(Range::WIDE_SHIFTS) };
    match Range::after_product(op, a, b, c) {
        Some(range) => Note { strays, ..Note::safe(range) },
        None => Note { strays, ..Note::UNKNOWN },
    }
}

/// Starts from the operands' ranges, then asks the facts about what those leave open.
fn arithmetic(tree: &Tree, node: Node, op: Op, a: Range, b: Range, known: &Known) -> Note {
    let (mut low, mut high) = Range::unwrapped(op, a, b);
    if let Some(sum) = Linear::unwrapped(tree, node) {
        let (least, most) = Range::FULL.bounds();
        if low < 0 && known.proves(tree, sum) {
            low = 0;
        } else if low < least && known.proves(tree, sum.offset(-least)) {
            low = least;
        }
        if high > most && known.proves(tree, sum.negated().offset(most)) {
            high = most;
        }
        let bounds = known.bounds(tree, sum);
        (low, high) = (low.max(bounds.0), high.min(bounds.1));
    }
    match Range::fitting((low, high)).filter(|_| low <= high) {
        Some(range) => Note::safe(range.narrowed(Range::after(op, a, b).bounds())),
        None => Note { overflows: true, ..Note::safe(Range::after(op, a, b)) },
    }
}
