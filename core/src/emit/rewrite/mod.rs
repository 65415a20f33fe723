//! Rewrites lifted lines into what a person would write. No rewrite changes a result.

mod control;
mod fold;
mod fuse;
mod inline;

use super::analysis::analyse;
use super::flow::{self, Flow};
use super::tree::Tree;
use crate::lang::Notation;

/// Changes the statement at a position if it can, and says whether it did.
type Rule = fn(&mut Tree, &Flow, usize) -> bool;

/// Removes what never runs or cannot affect the result.
pub fn prune(tree: &mut Tree, flow: &mut Flow) {
    apply(tree, flow, &[control::drop_unreachable]);
}

/// Rewrites `tree` until nothing improves, and leaves it with fresh notes.
pub fn improve(tree: &mut Tree, flow: &mut Flow, notation: Notation) {
    const SHORTEN: &[Rule] = &[
        control::drop_idle,
        control::drop_unreachable,
        inline::substitute,
        inline::merge_copy,
        inline::restore_loop_test,
        control::flatten_else,
        control::join_tests,
        control::short_circuit,
        control::choose_value,
        control::return_test,
        control::return_early,
        control::simplify_count,
    ];
    flow::drop_dead(tree, flow);
    flow::split_locals(tree, flow);
    flow::split_arrays(tree);
    loop {
        apply(tree, flow, SHORTEN);
        analyse(tree, flow);
        // Updates become branches last, as that hides them from folding.
        if !fold::fold(tree, notation)
            && !apply(tree, flow, &[control::drop_idle, control::simplify_count, control::update_if])
            && !fuse::fuse(tree, flow)
            && !apply(tree, flow, &[inline::name_repeated])
        {
            return;
        }
    }
}

/// Applies `rules` until none changes anything, and leaves `flow` up to date.
fn apply(tree: &mut Tree, flow: &mut Flow, rules: &[Rule]) -> bool {
    let mut changed = false;
    loop {
        flow::drop_dead(tree, flow);
        if !rules.iter().any(|rule| tree.all().any(|at| rule(tree, flow, at))) {
            return changed;
        }
        changed = true;
    }
}
