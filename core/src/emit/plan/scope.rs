//! Where each local is declared: at its first use, in the narrowest block that holds them all.

use super::Types;
use crate::emit::flow::Flow;
use crate::emit::tree::{Local, MAX_LOCALS, MAX_STATEMENTS, Node, Stmt, Tree};
use crate::lang::Array;

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The statement that declares the local, or that its declaration precedes.
    pub start: u16,
    /// The end of its block.
    pub end: u16,
    /// Whether it can be assigned twice.
    pub mutable: bool,
    /// The number parameter that it starts as, if it can simply be that parameter.
    pub param: Option<u8>,
}

impl Scope {
    pub fn starts_at(self, at: usize) -> bool {
        usize::from(self.start) == at
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

#[inline(never)]
pub fn find(tree: &Tree, types: &Types<'_>) -> [Option<Scope>; MAX_LOCALS] {
    let mut spans = [None; MAX_LOCALS];
    for at in tree.all() {
        let mentions = tree.mentions_in(at..at + 1);
        for local in tree.locals().filter(|local| mentions & local.place() != 0) {
            spans[local.slot()].get_or_insert((at, at)).1 = at;
        }
    }
    let flow = &mut { Flow::EMPTY };
    let flow = flow.follow(tree);
    core::array::from_fn(|slot| {
        spans[slot].map(|(first, last)| scope(tree, types, flow, Local(slot as u8), first, last))
    })
}

fn scope(tree: &Tree, types: &Types<'_>, flow: &Flow, local: Local, first: usize, last: usize) -> Scope {
    if tree.stmts[first].is_loop() {
        return Scope { start: first as u16, end: tree.after(first) as u16, mutable: false, param: None };
    }
    let start =
        [first].into_iter().chain(tree.parents(first)).find(|&at| last < tree.block_end(at)).unwrap_or(0);
    let end = tree.block_end(start);
    let param = match tree.stmts[start] {
        Stmt::Assign(_, value) if end == tree.stmts.len() && types.of_local(local) == types.of(value) => {
            match tree[value] {
                Node::Param(at) if types.carrier(Array::Param(at)).mask().is_some() => None,
                Node::Param(at) if tree.reads_in(start + 1..end) & tree.reads(value) == 0 => Some(at),
                _ => None,
            }
        }
        _ => None,
    };

    // Follows control from every assignment, for as long as it stays in the scope.
    let (mut assigned, mut grew) = ([false; MAX_STATEMENTS], true);
    let assigns = |at: usize| tree.stmts[at].changes() == local.place();
    while core::mem::take(&mut grew) {
        for at in start..end {
            for next in flow.successors(at).filter(|next| (start..end).contains(next)) {
                if (assigned[at] || assigns(at)) && !assigned[next] {
                    (assigned[next], grew) = (true, true);
                }
            }
        }
    }
    Scope {
        start: start as u16,
        end: end as u16,
        mutable: (start..end).any(|at| assigned[at] && assigns(at)),
        param,
    }
}
