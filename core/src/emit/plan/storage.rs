//! How each writable array gets its memory.

use super::Habits;
use crate::emit::analysis::Extent;
use crate::emit::tree::{Id, Node, Padding, Stmt, Tree, length, whole};
use crate::lang::{Array, Op, Span};

/// The most arrays and variables that one limit is followed through.
const LONGEST_CHAIN: usize = 5;
/// Room is set aside for every turn of a `while` loop only if it has no more than this many.
const FEW_TURNS: u16 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    /// Nothing changes the array.
    Empty,
    /// Its first statement resizes it to this length, which then stays.
    Once(Id),
    /// Its first statement is a loop that copies this parameter, whose length then stays.
    Cloned(Array),
    /// Its first statements append all its elements, one after another.
    Listed,
    /// Its first statement fills it by a call, and its length then stays.
    Called,
    /// Its length is a variable.
    Grows,
}

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub sizing: Sizing,
    /// A limit to its length. If exact, it ends up with just this length.
    pub extent: Option<Extent>,
    /// The statement that it is declared before.
    pub first: usize,
    /// Whether a call gives it new elements.
    pub is_replaced: bool,
}

impl Storage {
    pub const EMPTY: Self = Self {
        sizing: Sizing::Empty,
        extent: Some(Extent::exactly(0)),
        first: usize::MAX,
        is_replaced: false,
    };

    pub fn of(tree: &Tree, array: Array, habits: &Habits) -> Self {
        let Some(first) = first_mention(tree, array) else { return Self::EMPTY };
        let extent = extent(tree, array, LONGEST_CHAIN);
        let is_replaced = length_changes(tree, array).any(|at| matches!(tree.stmts[at], Stmt::Fill { .. }));
        let is_small = extent.and_then(Extent::value).is_some();
        if let Some(at) = only_length_change(tree, array).filter(|&at| fills_first(tree, array, at))
            && (at == first || is_small || habits.returns_arrays)
        {
            return Self { sizing: Sizing::Called, extent, first: at, is_replaced };
        }
        let sizing = match (only_length_change(tree, array), tree.stmts[first]) {
            (Some(at), Stmt::Resize { len, .. }) if at == first && tree.reads(len) & whole(array) == 0 => {
                Sizing::Once(len)
            }
            _ if habits.lists && is_listed(tree, array, first) => Sizing::Listed,
            (Some(_), _) if habits.clones => tree
                .copied_from(first)
                .filter(|source| matches!(source, Array::Param(_)))
                .map_or(Sizing::Grows, Sizing::Cloned),
            _ => Sizing::Grows,
        };
        Self { sizing, extent, first, is_replaced }
    }

    pub fn exact_extent(self) -> Option<Extent> {
        self.extent.filter(|extent| extent.exact)
    }
}

pub fn length_changes(tree: &Tree, array: Array) -> impl Iterator<Item = usize> {
    tree.all().filter(move |&at| tree.stmts[at].changes() & length(array) != 0)
}

/// Whether the statement at `at` fills `array` by a call, and all other mentions follow it in its block.
fn fills_first(tree: &Tree, array: Array, at: usize) -> bool {
    matches!(tree.stmts.get(at), Some(&Stmt::Fill { array: filled, source, .. }) if filled == array && tree.callee(source).is_some())
        && (tree.mentions_in(0..at)
            | tree.reads_in(at..at + 1)
            | tree.mentions_in(tree.block_end(at)..tree.stmts.len()))
            & whole(array)
            == 0
}

pub fn is_listed(tree: &Tree, array: Array, first: usize) -> bool {
    length_changes(tree, array).zip(first..).all(|(at, next)| {
        at == next
            && matches!(tree.stmts[at], Stmt::Push { value, .. } if tree.reads(value) & whole(array) == 0)
    })
}

/// The position of the only statement that changes the length of `array`.
pub fn only_length_change(tree: &Tree, array: Array) -> Option<usize> {
    let mut changes = length_changes(tree, array);
    changes.next().filter(|_| changes.next().is_none())
}

/// The outermost statement that first mentions an array, unless its length never changes.
fn first_mention(tree: &Tree, array: Array) -> Option<usize> {
    length_changes(tree, array).next()?;
    tree.block(0).find(|&at| tree.mentions_in(at..tree.after(at)) & whole(array) != 0)
}

/// A limit to the length of `array`, which may follow from those of a `chain` of other arrays.
fn extent(tree: &Tree, array: Array, chain: usize) -> Option<Extent> {
    if let Array::Param(at) = array {
        return Some(Extent::length_of(at));
    }
    let Some(first) = first_mention(tree, array) else { return Some(Extent::exactly(0)) };
    let chain = chain.checked_sub(1)?;
    // An array that each turn of a loop starts afresh grows only within one turn.
    let mut changes = length_changes(tree, array).peekable();
    let last = length_changes(tree, array).last()?;
    let starts_afresh = |&at: &usize| {
        (tree.is_reset(at) || matches!(tree.stmts[at], Stmt::Fill { .. })) && last < tree.block_end(at)
    };
    let since = changes.peek().copied().filter(starts_afresh).unwrap_or(0);
    let sum =
        changes.try_fold(Extent::exactly(0), |sum, at| sum.plus(growth(tree, at, first, since, chain)?))?;
    let is_replaced =
        length_changes(tree, array).skip(1).any(|at| matches!(tree.stmts[at], Stmt::Fill { .. }));
    Some(if is_replaced { sum.at_most() } else { sum })
}

/// How much the statement at `at` adds to an array first mentioned at `first`, in the blocks opened `since`.
fn growth(tree: &Tree, at: usize, first: usize, since: usize, chain: usize) -> Option<Extent> {
    let growth = match tree.stmts[at] {
        Stmt::Resize { padding: Padding::None, .. } => Extent::exactly(0).at_most(),
        Stmt::Resize { extent, len: amount, .. } | Stmt::Fill { extent, source: amount, .. } => {
            let extent = extent.or_else(|| limit(tree, amount, chain))?;
            if at == first { extent } else { extent.at_most() }
        }
        _ => tree.parents(at).take_while(|&parent| parent >= since).try_fold(
            Extent::exactly(1),
            |count, parent| match tree.stmts[parent] {
                Stmt::For(counted) => {
                    let starts_naturally =
                        tree.range(counted.low).is_natural() && counted.span != Span::Through;
                    let turns = counted
                        .turns
                        .or_else(|| limit(tree, counted.high, chain).filter(|_| starts_naturally))?;
                    count.times(if tree.exits_early(parent) { turns.at_most() } else { turns })
                }
                Stmt::While { turns, .. } => count.times(turns.filter(|turns| turns.constant <= FEW_TURNS)?),
                _ => Some(count.at_most()),
            },
        )?,
    };
    let may_return = tree.stmts[first..at].iter().any(|stmt| matches!(stmt, Stmt::Return(_)));
    Some(if may_return { growth.at_most() } else { growth })
}

/// A limit to a number, or to the length of what a call gives, by the arrays that it comes from.
fn limit(tree: &Tree, id: Id, chain: usize) -> Option<Extent> {
    let most = match tree[id] {
        Node::Len(array) | Node::Whole(array) => extent(tree, array, chain)?,
        Node::Binary(Op::Sub | Op::Div, a, b)
            if matches!(tree[b], Node::Const(0..)) && !tree.note(id).overflows =>
        {
            limit(tree, a, chain)?
        }
        Node::Binary(Op::Max, a, zero) if tree[zero] == Node::Const(0) => limit(tree, a, chain)?,
        Node::Binary(Op::Min, a, b) => limit(tree, a, chain).or_else(|| limit(tree, b, chain))?,
        Node::Local(local) => {
            let mut values = tree.assignments(local, tree.all());
            limit(tree, values.next().filter(|_| values.next().is_none())?.1, chain.checked_sub(1)?)?
        }
        Node::Call(_, arguments) => {
            let promised = tree.callee(id)?.extent?;
            let mut terms = arguments.ids().zip(promised.factors).filter(|&(_, factor)| factor > 0);
            terms.try_fold(Extent::exactly(promised.constant), |sum, (id, factor)| {
                sum.plus(limit(tree, id, chain)?.times(Extent::exactly(factor))?)
            })?
        }
        _ => return None,
    };
    Some(most.at_most())
}
