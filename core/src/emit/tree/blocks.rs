//! Finding and changing statements, which are named by their positions.

use core::ops::Range as Positions;

use super::{Counted, Id, Local, NOWHERE, Node, Places, Stmt, Tree, whole};
use crate::lang::{Array, Span};

impl Tree {
    pub fn all(&self) -> Positions<usize> {
        0..self.stmts.len()
    }

    pub fn insert(&mut self, at: usize, stmt: Stmt) {
        assert!(self.stmts.insert(at, stmt).is_ok(), "room is kept for every needed statement");
    }

    pub fn remove(&mut self, positions: Positions<usize>) {
        self.stmts.drain(positions);
    }

    /// The first `Else` or `End` from `at` on that belongs to the block around `at`.
    pub fn block_end(&self, mut at: usize) -> usize {
        while !matches!(self.stmts.get(at), None | Some(Stmt::Else | Stmt::End)) {
            at = self.after(at);
        }
        at
    }

    /// The position just past the statement at `at` and the blocks that it opens.
    pub fn after(&self, mut at: usize) -> usize {
        let mut depth = usize::from(self.stmts[at].opens());
        while depth > 0 {
            at += 1;
            depth += usize::from(self.stmts[at].opens());
            depth -= usize::from(matches!(self.stmts[at], Stmt::End));
        }
        at + 1
    }

    /// Everything between the header at `at` and its `End`.
    pub fn inside(&self, at: usize) -> Positions<usize> {
        at + 1..self.after(at) - 1
    }

    /// The statements from `start` to the end of its block, without those nested in them.
    pub fn block(&self, start: usize) -> impl Iterator<Item = usize> {
        let within =
            |at: usize| (!matches!(self.stmts.get(at), None | Some(Stmt::Else | Stmt::End))).then_some(at);
        core::iter::successors(within(start), move |&at| within(self.after(at)))
    }

    /// The header of the block that holds `at`, or that the `Else` or `End` at `at` belongs to.
    pub fn parent(&self, at: usize) -> Option<usize> {
        let mut depth = 1;
        (0..at).rev().find(|&before| {
            depth += usize::from(matches!(self.stmts[before], Stmt::End));
            depth -= usize::from(self.stmts[before].opens());
            depth == 0
        })
    }

    /// The headers of the blocks around `at`, innermost first.
    pub fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(self.parent(at), |&at| self.parent(at))
    }

    pub fn loop_around(&self, at: usize) -> Option<usize> {
        self.parents(at).find(|&parent| self.stmts[parent].is_loop())
    }

    /// Whether the loop at `header` can end before its last turn does.
    pub fn exits_early(&self, header: usize) -> bool {
        self.inside(header).any(|at| match self.stmts[at] {
            Stmt::Break => self.loop_around(at) == Some(header),
            stmt => stmt.is_exit(),
        })
    }

    pub fn reads_in(&self, positions: Positions<usize>) -> Places {
        self.stmts[positions].iter().fold(NOWHERE, |set, stmt| match stmt {
            Stmt::Return(None) => set | whole(Array::Out),
            _ => stmt.expressions().fold(set, |set, id| set | self.reads(id)),
        })
    }

    pub fn changes_in(&self, positions: Positions<usize>) -> Places {
        self.stmts[positions].iter().fold(NOWHERE, |set, stmt| set | stmt.changes())
    }

    pub fn mentions_in(&self, positions: Positions<usize>) -> Places {
        self.reads_in(positions.clone()) | self.changes_in(positions)
    }

    /// Calls `visit` on every part of every expression.
    pub fn walk_in(&self, positions: Positions<usize>, visit: &mut dyn FnMut(Id)) {
        self.stmts[positions].iter().flat_map(|stmt| stmt.expressions()).for_each(|id| self.walk(id, visit));
    }

    pub fn count_in(&self, positions: Positions<usize>, counts: impl Fn(Id) -> bool) -> usize {
        let mut count = 0;
        self.walk_in(positions, &mut |id| count += usize::from(counts(id)));
        count
    }

    /// Calls `change` on every part of every expression, operands first.
    pub fn change_in(&mut self, positions: Positions<usize>, change: &mut dyn FnMut(&mut Self, Id)) {
        for at in positions {
            self.stmts[at].expressions().for_each(|id| self.change(id, change));
        }
    }

    /// Calls `change` on every part of `id`, operands first.
    pub fn change(&mut self, id: Id, change: &mut dyn FnMut(&mut Self, Id)) {
        self[id].children().for_each(|child| self.change(child, change));
        change(self, id);
    }

    /// The statement at `at`, with expressions of its own.
    pub fn copy_statement(&mut self, at: usize) -> Stmt {
        let mut stmt = self.stmts[at];
        stmt.expressions_mut().for_each(|id| *id = self.copy(*id));
        stmt
    }

    pub fn loops(&self) -> impl Iterator<Item = Counted> {
        self.stmts.iter().filter_map(|stmt| if let Stmt::For(counted) = stmt { Some(*counted) } else { None })
    }

    /// Whether the statement at `at` empties an array.
    pub fn is_reset(&self, at: usize) -> bool {
        matches!(self.stmts[at], Stmt::Resize { len, .. } if self[len] == Node::Const(0))
    }

    /// The position and value of each assignment to `local`.
    pub fn assignments(
        &self,
        local: Local,
        positions: Positions<usize>,
    ) -> impl Iterator<Item = (usize, Id)> {
        positions.filter_map(move |at| match self.stmts[at] {
            Stmt::Assign(target, value) if target == local => Some((at, value)),
            _ => None,
        })
    }

    /// The array that the loop at `at` appends whole to another of its type, doing nothing else.
    pub fn copied_from(&self, at: usize) -> Option<Array> {
        let [Stmt::For(counted), Stmt::Push { array: copy, value }, Stmt::End, ..] = self.stmts[at..] else {
            return None;
        };
        let Counted { counter, low, high, span: Span::Up, .. } = counted else { return None };
        let (Node::Const(0), Node::Len(source)) = (self[low], self[high]) else {
            return None;
        };
        let is_element = match self[value] {
            Node::Load(array, index) => array == source && self[index] == Node::Local(counter),
            node => counted.walked().any(|(_, element)| node == Node::Local(element)),
        };
        (is_element && source != copy && self.scalar(source) == self.scalar(copy)).then_some(source)
    }

    pub fn rename_array(&mut self, positions: Positions<usize>, old: Array, new: Array) {
        self.change_in(positions.clone(), &mut |tree, id| {
            if let Node::Load(array, _) | Node::Len(array) | Node::Whole(array) = &mut tree[id]
                && *array == old
            {
                *array = new;
            }
        });
        let changed = self.stmts[positions].iter_mut().filter_map(Stmt::array_mut);
        changed.filter(|array| **array == old).for_each(|array| *array = new);
    }

    /// Whether any element of `array` is read.
    pub fn reads_elements(&self, array: Array) -> bool {
        self.count_in(
            self.all(),
            |id| matches!(self[id], Node::Load(read, _) | Node::Whole(read) if read == array),
        ) > 0
    }

    pub fn rename(&mut self, positions: Positions<usize>, old: Local, new: Local) {
        self.change_in(positions.clone(), &mut |tree, id| {
            if tree[id] == Node::Local(old) {
                tree[id] = Node::Local(new);
            }
        });
        for stmt in &mut self.stmts[positions] {
            if let Stmt::Assign(target, _) | Stmt::For(Counted { counter: target, .. }) = stmt
                && *target == old
            {
                *target = new;
            }
        }
    }
}
