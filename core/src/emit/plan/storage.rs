//! How each writable array gets its memory.

use crate::emit::Target;
use crate::emit::analysis::Extent;
use crate::emit::tree::{Counted, Id, Node, Padding, Stmt, Tree, length, whole};
use crate::lang::{Array, Span};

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
    /// Its length is a variable.
    Grows,
}

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub sizing: Sizing,
    /// A limit to its length. If exact, it ends up with just this length.
    pub extent: Option<Extent>,
    /// The outermost statement that first mentions it.
    pub first: usize,
}

impl Storage {
    pub const EMPTY: Self =
        Self { sizing: Sizing::Empty, extent: Some(Extent::exactly(0)), first: usize::MAX };

    pub fn of(tree: &Tree, array: Array, target: Target) -> Self {
        let mentions = |at: usize| tree.mentions_in(at..tree.after(at)) & whole(array) != 0;
        let mut changes = length_changes(tree, array).peekable();
        let Some(first) = changes.peek().and_then(|_| tree.block(0).find(|&at| mentions(at))) else {
            return Self::EMPTY;
        };
        let extent = changes.try_fold(Extent::exactly(0), |sum, at| sum.plus(growth(tree, at, first)?));
        let sizing = match (only_length_change(tree, array), tree.stmts[first]) {
            (Some(at), Stmt::Resize { len, .. }) if at == first && tree.reads(len) & whole(array) == 0 => {
                Sizing::Once(len)
            }
            _ if target != Target::C && is_listed(tree, array, first) => Sizing::Listed,
            (Some(_), _) if target == Target::Java => {
                copied_from(tree, first).map_or(Sizing::Grows, Sizing::Cloned)
            }
            _ => Sizing::Grows,
        };
        Self { sizing, extent, first }
    }

    pub fn exact_extent(self) -> Option<Extent> {
        self.extent.filter(|extent| extent.exact)
    }
}

pub fn length_changes(tree: &Tree, array: Array) -> impl Iterator<Item = usize> {
    tree.all().filter(move |&at| tree.stmts[at].changes() & length(array) != 0)
}

fn is_listed(tree: &Tree, array: Array, first: usize) -> bool {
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

/// How much the statement at `at` adds, over a whole run, to an array first mentioned at `first`.
fn growth(tree: &Tree, at: usize, first: usize) -> Option<Extent> {
    let growth = match tree.stmts[at] {
        Stmt::Resize { padding: Padding::None, .. } => Extent::exactly(0).at_most(),
        Stmt::Resize { extent, .. } if at == first => extent?,
        Stmt::Resize { extent, .. } => extent?.at_most(),
        _ => tree.parents(at).try_fold(Extent::exactly(1), |count, parent| match tree.stmts[parent] {
            Stmt::For(counted) if tree.exits_early(parent) => Some(count.times(counted.turns?)?.at_most()),
            Stmt::For(counted) => count.times(counted.turns?),
            Stmt::If(_) => Some(count.at_most()),
            _ => None,
        })?,
    };
    let may_return = tree.stmts[first..at].iter().any(|stmt| matches!(stmt, Stmt::Return(_)));
    Some(if may_return { growth.at_most() } else { growth })
}

/// The parameter that the loop at `at` appends whole to an array of its type, doing nothing else.
pub fn copied_from(tree: &Tree, at: usize) -> Option<Array> {
    let [Stmt::For(counted), Stmt::Push { array: copy, value }, Stmt::End, ..] = tree.stmts[at..] else {
        return None;
    };
    let Counted { counter, low, high, span: Span::Up, elements, .. } = counted else { return None };
    let (Node::Const(0), Node::Len(source @ Array::Param(param))) = (tree[low], tree[high]) else {
        return None;
    };
    let is_element = match tree[value] {
        Node::Load(array, index) => array == source && tree[index] == Node::Local(counter),
        node => elements[usize::from(param)].map(Node::Local) == Some(node),
    };
    (is_element && tree.scalar(source) == tree.scalar(copy)).then_some(source)
}
