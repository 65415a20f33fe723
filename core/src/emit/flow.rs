//! Where control goes, and which values and statements matter to the result.

use super::Scalar;
use super::tree::{MAX_STATEMENTS, NOWHERE, Places, Stmt, Tree, whole};
use crate::lang::{Array, MAX_DEPTH};

/// Stands for the end of the function.
const OUTSIDE: u16 = MAX_STATEMENTS as u16;

/// It is large, so one is lent around and brought up to date by [`Self::follow`].
pub struct Flow {
    successors: [[u16; 2]; MAX_STATEMENTS],
    live: [Places; MAX_STATEMENTS + 1],
    needed: [bool; MAX_STATEMENTS + 1],
}

impl Flow {
    pub const EMPTY: Self = Self { successors: [[0; 2]; _], live: [NOWHERE; _], needed: [false; _] };

    pub fn follow(&mut self, tree: &Tree) -> &Self {
        let flow = self;
        flow.live[..=tree.stmts.len()].fill(NOWHERE);
        flow.needed.fill(false);
        let parents = flow.link(tree);
        let mut settled = false;
        while !core::mem::replace(&mut settled, true) {
            for at in tree.all().rev() {
                let stmt = tree.stmts[at];
                let after = flow.successors(at).fold(NOWHERE, |set, next| set | flow.live[next]);
                let needed = flow.needed[at]
                    || match stmt {
                        Stmt::Return(_) => true,
                        Stmt::Break => tree.loop_around(at).is_some_and(|header| flow.needed[header]),
                        Stmt::Else | Stmt::End => false,
                        _ => after & stmt.changes() != 0 && !stmt.is_loop(),
                    };
                let overwritten = if matches!(stmt, Stmt::Assign(..) | Stmt::For(_) | Stmt::Fill { .. }) {
                    stmt.changes()
                } else {
                    NOWHERE
                };
                let live = (after & !overwritten) | if needed { tree.reads_in(at..at + 1) } else { NOWHERE };
                let parent = usize::from(parents[at]);
                settled &=
                    live == flow.live[at] && needed == flow.needed[at] && (!needed || flow.needed[parent]);
                (flow.live[at], flow.needed[at]) = (live, needed);
                flow.needed[parent] |= needed;
            }
        }
        for at in tree.all().filter(|&at| matches!(tree.stmts[at], Stmt::Else | Stmt::End)) {
            flow.needed[at] = flow.needed[usize::from(parents[at])];
        }
        flow
    }

    /// Finds each statement's successors, and gives the header of its block.
    fn link(&mut self, tree: &Tree) -> [u16; MAX_STATEMENTS] {
        let mut parents = [OUTSIDE; MAX_STATEMENTS];
        // Guards and conditional updates nest a little deeper than a program may.
        let mut open = heapless::Vec::<usize, { 8 * MAX_DEPTH }>::new();
        for (at, &stmt) in tree.stmts.iter().enumerate() {
            let (parent, outside) = (open.last().copied(), usize::from(OUTSIDE));
            let next = match (stmt, parent.map(|parent| (parent, tree.stmts[parent]))) {
                (Stmt::Return(_), _) => [outside; 2],
                (Stmt::Break, _) => {
                    [tree.loop_around(at).map_or(outside, |header| tree.after(header)), outside]
                }
                (Stmt::Else, _) => [tree.block_end(at + 1), outside],
                (Stmt::End, Some((header, Stmt::While { .. }))) => [header, outside],
                // A counted loop reads its bounds only once.
                (Stmt::End, Some((header, Stmt::For(_)))) => [header + 1, at + 1],
                _ if stmt.opens() => [at + 1, tree.block_end(at + 1) + 1],
                _ => [at + 1, outside],
            };
            self.successors[at] = next.map(|next| next as u16);
            parents[at] = parent.unwrap_or(outside) as u16;
            if stmt.opens() {
                let _ = open.push(at);
            } else if matches!(stmt, Stmt::End) {
                open.pop();
            }
        }
        parents
    }

    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        self.successors[at].into_iter().filter(|&next| next != OUTSIDE).map(usize::from)
    }

    /// The places whose values, as the statement at `at` begins, can reach the result.
    pub fn live_before(&self, at: usize) -> Places {
        self.live[at]
    }
}

/// Removes what cannot affect the result, and leaves the flow of the rest.
pub fn drop_dead(tree: &mut Tree, flow: &mut Flow) {
    loop {
        let count = tree.stmts.len();
        let mut needed = flow.follow(tree).needed.iter();
        tree.stmts.retain(|_| needed.next() == Some(&true));
        if tree.stmts.len() == count {
            return;
        }
    }
}

/// Where a call replaces an array for good, gives the old elements an array of their own.
pub fn split_arrays(tree: &mut Tree) {
    for at in tree.all() {
        if let Stmt::Fill { array, source, .. } = tree.stmts[at]
            && tree.parent(at).is_none()
            && tree.changes_in(0..at) & whole(array) != 0
            && tree.scalar(array) == Scalar::I32
            && !tree.stmts[..at].iter().any(|stmt| array == Array::Out && matches!(stmt, Stmt::Return(_)))
            && let Some(old) = tree.spare_array()
        {
            tree.rename_array(0..at + 1, array, old);
            tree.stmts[at] = Stmt::Fill { array, source, extent: None };
        }
    }
}

/// Gives each separate use of a reused variable a local of its own.
pub fn split_locals(tree: &mut Tree, flow: &Flow) {
    for local in tree.locals() {
        if tree.assignments(local, tree.all()).count() < 2 {
            continue;
        }
        // Statements share a group when the value passes between them.
        let mut groups: [usize; MAX_STATEMENTS] = core::array::from_fn(|at| at);
        let groups = &mut groups[tree.all()];
        for at in tree.all() {
            for next in flow.successors(at).filter(|&next| flow.live[next] & local.place() != 0) {
                let (kept, merged) = (groups[at].min(groups[next]), groups[at].max(groups[next]));
                groups.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
            }
        }
        let first = tree.assignments(local, tree.all()).next().map(|(at, _)| groups[at]);
        for at in tree.all().filter(|&at| Some(groups[at]) != first) {
            if tree.stmts[at].changes() == local.place()
                && let Some(fresh) = tree.spare_local()
            {
                for member in tree.all().filter(|&member| groups[member] == groups[at]) {
                    tree.rename(member..member + 1, local, fresh);
                }
            }
        }
    }
}
