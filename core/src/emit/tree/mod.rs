//! The statements and expression trees that all the languages are printed from.

mod blocks;
mod node;
mod places;

use core::ops::{Index, IndexMut};

pub use node::*;
pub use places::*;

use super::analysis::Range;
use super::versions::{MAX_VERSIONS, Summary};
use super::{Scalar, Types};
use crate::lang::{Array, MAX_ARGUMENTS, MAX_LINES, MAX_VARS, Op, Operators, Signature};

// Lifting and converting the result give a line at most 3 statements and 14 nodes, and a variable one of each.
// Rewrites that only improve the text stop just past that, which leaves room for those that correct code needs.
const SPARE_STATEMENTS: usize = 3 * MAX_LINES + MAX_VARS + 16;
const SPARE_NODES: usize = 14 * MAX_LINES + MAX_VARS + 16;
pub const MAX_STATEMENTS: usize = SPARE_STATEMENTS + MAX_LINES + 32;
const MAX_NODES: usize = SPARE_NODES + 2 * MAX_LINES + 64;

/// A function's body. It ends in a `Return`, and sets every local before reading it.
pub struct Tree {
    pub signature: Signature,
    pub declared: Types,
    /// The file's earlier functions.
    pub callees: heapless::Vec<Summary, MAX_VERSIONS>,
    /// Operators that no rewrite may bring in.
    forbidden: Operators,
    pub stmts: heapless::Vec<Stmt, MAX_STATEMENTS>,
    nodes: heapless::Vec<(Node, Note), MAX_NODES>,
    local_count: u8,
    /// Where the search for an unused local starts, once all have been handed out.
    next_local: usize,
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id.0)].0
    }
}

impl IndexMut<Id> for Tree {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[usize::from(id.0)].0
    }
}

impl Tree {
    pub fn new(signature: Signature, forbidden: Operators) -> Self {
        Self {
            signature,
            declared: Types::of(signature),
            callees: heapless::Vec::new(),
            forbidden,
            stmts: heapless::Vec::new(),
            nodes: heapless::Vec::new(),
            local_count: 0,
            next_local: 0,
        }
    }

    /// Empties the tree for another function of the same file.
    pub fn clear(&mut self, signature: Signature, declared: Types) {
        self.signature = signature;
        self.declared = declared;
        self.stmts.clear();
        self.nodes.clear();
        self.local_count = 0;
    }

    pub fn may_use(&self, op: Op) -> bool {
        !self.forbidden.has(op)
    }

    /// The declared type of a parameter or of an array's elements.
    pub fn scalar(&self, array: Array) -> Scalar {
        match array {
            Array::Param(at) => self.declared.params()[usize::from(at)].scalar,
            Array::Out => self.declared.result().scalar,
            Array::Scratch(_) => Scalar::I32,
        }
    }

    /// Whether a rewrite that the code can do without may add a few nodes and statements.
    pub fn has_room(&self) -> bool {
        self.has_room_for(0)
    }

    /// Whether it may add this many nodes, and a few more.
    pub fn has_room_for(&self, nodes: usize) -> bool {
        self.nodes.len() + nodes < SPARE_NODES && self.stmts.len() < SPARE_STATEMENTS
    }

    /// A local that nothing mentions yet.
    pub fn new_local(&mut self) -> Local {
        if usize::from(self.local_count) < MAX_LOCALS {
            self.local_count += 1;
            return Local(self.local_count - 1);
        }
        let used = self.mentions_in(self.all());
        let mut slots = (self.next_local..MAX_LOCALS).chain(0..self.next_local);
        let slot = slots.find(|&slot| used & place(slot) == 0).expect("room is kept for every needed local");
        self.next_local = slot + 1;
        Local(slot as u8)
    }

    /// A new local for a rewrite that the code can do without.
    pub fn spare_local(&mut self) -> Option<Local> {
        let may_name_operand =
            |stmt: &&Stmt| matches!(stmt, Stmt::For(_) | Stmt::Resize { .. } | Stmt::Store { .. });
        let needed = self.changes_in(self.all()).count_ones() as usize
            + self.stmts.iter().filter(may_name_operand).count();
        (needed + 2 < MAX_LOCALS).then(|| self.new_local())
    }

    /// A scratch array that nothing mentions yet.
    pub fn spare_array(&self) -> Option<Array> {
        let used = self.mentions_in(self.all());
        scratch_arrays().find(|&array| array != BACKUP && used & whole(array) == 0)
    }

    /// A call with these arguments, which are moved.
    pub fn call(&mut self, callee: u8, arguments: &[Id]) -> Node {
        let first = self.nodes.len() as u16;
        arguments.iter().for_each(|&id| _ = self.add_noted(self[id], self.note(id)));
        Node::Call(callee, Arguments { first, count: arguments.len() as u16 })
    }

    /// What is known of the function that `id` calls.
    pub fn callee(&self, id: Id) -> Option<Summary> {
        if let Node::Call(callee, _) = self[id] { Some(self.callees[usize::from(callee)]) } else { None }
    }

    /// Whether an expression holds a call that may give up. A check must then follow its statement.
    pub fn may_refuse(&self, id: Id) -> bool {
        self.callee(id).is_some_and(|callee| callee.may_refuse)
            || self[id].children().any(|child| self.may_refuse(child))
    }

    pub fn locals(&self) -> impl Iterator<Item = Local> + use<> {
        (0..self.local_count).map(Local)
    }

    pub fn add(&mut self, node: Node) -> Id {
        let note = if let Node::Const(value) = node { Note::safe(Range::only(value)) } else { Note::UNKNOWN };
        self.add_noted(node, note)
    }

    pub fn add_noted(&mut self, node: Node, note: Note) -> Id {
        assert!(self.nodes.push((node, note)).is_ok(), "room is kept for every needed node");
        Id(self.nodes.len() as u16 - 1)
    }

    /// `id op constant`.
    pub fn with_constant(&mut self, op: Op, id: Id, constant: i32) -> Id {
        let constant = self.add(Node::Const(constant));
        self.add(Node::Binary(op, id, constant))
    }

    /// The condition that `id` is not 0.
    pub fn truth(&mut self, id: Id) -> Id {
        if self[id].is_condition() { id } else { self.with_constant(Op::Ne, id, 0) }
    }

    /// Turns a condition into its opposite.
    pub fn negate(&mut self, id: Id) {
        self[id] = match self[id] {
            Node::Const(value) => Node::Const(i32::from(value == 0)),
            Node::Binary(op, a, b) => Node::Binary(op.negated().unwrap_or(op), a, b),
            Node::Logic(op, a, b) => {
                self.negate(a);
                self.negate(b);
                Node::Logic(if op == Op::And { Op::Or } else { Op::And }, a, b)
            }
            other => other,
        };
        *self.note_mut(id) = Note::safe(Range::BIT);
    }

    pub fn copy(&mut self, id: Id) -> Id {
        let node = match self[id] {
            Node::Load(array, index) => Node::Load(array, self.copy(index)),
            Node::Unary(op, a) => Node::Unary(op, self.copy(a)),
            Node::Binary(op, a, b) => Node::Binary(op, self.copy(a), self.copy(b)),
            Node::Logic(op, a, b) => Node::Logic(op, self.copy(a), self.copy(b)),
            Node::Select(test, a, b) => Node::Select(self.copy(test), self.copy(a), self.copy(b)),
            Node::Product(op, a, b, c) => Node::Product(op, self.copy(a), self.copy(b), self.copy(c)),
            Node::Call(callee, arguments) => {
                let copies: heapless::Vec<Id, MAX_ARGUMENTS> =
                    arguments.ids().map(|id| self.copy(id)).collect();
                self.call(callee, &copies)
            }
            leaf => leaf,
        };
        self.add_noted(node, Note { equals: None, ..self.note(id) })
    }

    /// Moves the expression `by` into the place of `id`.
    pub fn replace(&mut self, id: Id, by: Id) {
        self.nodes[usize::from(id.0)] = self.nodes[usize::from(by.0)];
    }

    pub fn note(&self, id: Id) -> Note {
        self.nodes[usize::from(id.0)].1
    }

    pub fn note_mut(&mut self, id: Id) -> &mut Note {
        &mut self.nodes[usize::from(id.0)].1
    }

    pub fn range(&self, id: Id) -> Range {
        self.note(id).range
    }

    pub fn constant(&self, id: Id) -> Option<i32> {
        if let Node::Const(value) = self[id] { Some(value) } else { None }
    }

    /// Whether two expressions are spelled alike, but for the order of operands.
    pub fn same(&self, a: Id, b: Id) -> bool {
        let alike = || self[a].children().zip(self[b].children()).all(|(a, b)| self.same(a, b));
        match (self[a], self[b]) {
            (Node::Load(x, a), Node::Load(y, b)) => x == y && self.same(a, b),
            (Node::Unary(x, a), Node::Unary(y, b)) => x == y && self.same(a, b),
            (Node::Binary(x, a, b), Node::Binary(y, c, d)) => {
                (x == y && self.same(a, c) && self.same(b, d))
                    || (x.swapped() == Some(y) && self.same(a, d) && self.same(b, c))
            }
            (Node::Logic(x, ..), Node::Logic(y, ..)) => x == y && alike(),
            (Node::Select(..), Node::Select(..)) => alike(),
            (Node::Product(x, ..), Node::Product(y, ..)) => x == y && alike(),
            (Node::Call(x, _), Node::Call(y, _)) => x == y && alike(),
            (a, b) => a == b,
        }
    }

    /// Calls `visit` on `id` and on every part of it.
    pub fn walk(&self, id: Id, visit: &mut dyn FnMut(Id)) {
        visit(id);
        self[id].children().for_each(|child| self.walk(child, visit));
    }

    /// The number of nodes.
    pub fn size(&self, id: Id) -> usize {
        1 + self[id].children().map(|child| self.size(child)).sum::<usize>()
    }

    pub fn reads(&self, id: Id) -> Places {
        match self[id] {
            Node::Load(array, index) => whole(array) | self.reads(index),
            Node::Whole(array) => whole(array),
            node => {
                node.children().fold(node.slot().map_or(NOWHERE, place), |set, child| set | self.reads(child))
            }
        }
    }

    /// For `local op other` or, if the operator commutes, `other op local`: the operator and `other`.
    pub fn update_of(&self, local: Local, id: Id) -> Option<(Op, Id)> {
        match self[id] {
            Node::Binary(op, a, b) if self[a] == Node::Local(local) => Some((op, b)),
            Node::Binary(op, a, b) if op.commutes() && self[b] == Node::Local(local) => Some((op, a)),
            _ => None,
        }
    }
}
