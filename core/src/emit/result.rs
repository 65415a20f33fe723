//! Fits a freshly lifted tree to the declared type of its result.
//!
//! The result is converted when the program ends. The printer converts each element as it is stored,
//! which comes to the same unless the program goes on to use it.

use super::analysis::{Range, analyse};
use super::flow::Flow;
use super::tree::{Counted, Id, Node, STAGE, Stmt, Tree};
use super::{Scalar, Target, flow, rewrite};
use crate::lang::{Array, Kind, Op, Span};

pub fn convert(tree: &mut Tree, flow: &mut Flow, target: Target, must_stage: bool) {
    let result = tree.declared.result();
    if result.kind == Kind::Array
        && result.scalar != Scalar::I32
        && (must_stage || !works_in_place(tree, flow, target))
    {
        rewrite::prune(tree, flow);
        stage(tree);
    }
    for at in tree.all() {
        let mut stmt = tree.stmts[at];
        let Some(value) = result_value(&mut stmt) else { continue };
        match result.scalar.mask() {
            Some(mask) if target.language().carrier(result) == Scalar::I32 => {
                *value = tree.with_constant(Op::And, *value, mask)
            }
            _ if result.scalar == Scalar::Bool => *value = tree.truth(*value),
            _ => {}
        }
        tree.stmts[at] = stmt;
    }
}

fn result_value(stmt: &mut Stmt) -> Option<&mut Id> {
    match stmt {
        Stmt::Store { array: Array::Out, value, .. }
        | Stmt::Push { array: Array::Out, value }
        | Stmt::Return(Some(value)) => Some(value),
        _ => None,
    }
}

/// Whether an array of the result's type can be the program's working space too.
fn works_in_place(tree: &mut Tree, flow: &mut Flow, target: Target) -> bool {
    flow::drop_dead(tree, flow);
    let scalar = tree.scalar(Array::Out);
    let sorts = tree.stmts.iter().any(|stmt| matches!(stmt, Stmt::Sort { array: Array::Out, .. }));
    let reads = tree.reads_elements(Array::Out);
    if !sorts && !reads {
        return true;
    }
    let keeps_order = target.language().sorts_like_programs(scalar);
    // The analysis takes each element that is read to fit, which holds if each that is stored does.
    analyse(tree, flow);
    let fits = |mut stmt| {
        result_value(&mut stmt).is_none_or(|value| tree.range(*value).is_within(Range::of(scalar)))
    };
    (keeps_order || !sorts) && tree.stmts.iter().copied().all(fits)
}

/// Builds the result in a scratch array, and copies it before each return.
fn stage(tree: &mut Tree) {
    tree.rename_array(tree.all(), Array::Out, STAGE);
    for at in tree.all().rev() {
        if matches!(tree.stmts[at], Stmt::Return(_)) {
            let counter = tree.new_local();
            let [low, high, index] =
                [Node::Const(0), Node::Len(STAGE), Node::Local(counter)].map(|node| tree.add(node));
            let value = tree.add(Node::Load(STAGE, index));
            let each = Counted { counter, low, high, span: Span::Up, turns: None, elements: [None; 2] };
            for stmt in [Stmt::End, Stmt::Push { array: Array::Out, value }, Stmt::For(each)] {
                tree.insert(at, stmt);
            }
        }
    }
}
