//! The bank's nodes and their columns, in order of cost.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::grammar::{Grammar, Production};
use super::layout::Layout;
use super::rule::{Rule, Scope, Sort};
use crate::arena::Arena;
use crate::lang::Op;
use crate::search::costs::Cost;
use crate::search::table::{MOST_IDS, Table};
use crate::vector::LANES;

/// A node's number. Arguments have lower numbers than their users.
pub(super) type Id = u32;

/// Costs of stored nodes stay below this.
pub(super) const LEVELS: usize = 48;
/// The most columns evaluated in one move. The more there are, the more of their lookups' cache misses overlap.
pub(super) const BATCH: usize = if super::HAS_EXTRAS { 64 } else { 16 };
/// The cells of a batch should stay in the fastest cache, as long as that leaves it sixteen columns.
const BATCH_CELLS: usize = 6 << 10;

/// What a node depends on. A node has the flags of all its arguments.
pub(super) mod flag {
    /// An input.
    pub(in super::super) const INPUT: u8 = 1;
    /// The turn of the loop.
    pub(in super::super) const TURN: u8 = 2;
    /// A loop's own state, so that the column holds made-up values.
    pub(in super::super) const STATE: u8 = 4;
    pub(in super::super) const OLDER_STATE: u8 = 8;
    /// An earlier output.
    pub(in super::super) const OUTPUT: u8 = 16;
    /// Other nodes: it is not a leaf.
    pub(in super::super) const COMPOUND: u8 = 32;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) production: u8,
    pub(super) sort: u8,
    pub(super) flags: u8,
    pub(super) cost: u8,
    /// Node numbers, or a constant where the rule says so.
    pub(super) args: [u32; 3],
    /// Where the column starts among the store's cells.
    pub(super) column: u32,
}

impl Node {
    #[inline]
    pub(super) fn sort(&self) -> Sort {
        Sort::ALL[usize::from(self.sort & 3)]
    }

    #[inline]
    pub(super) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }
}

/// See [`Store::ids`].
#[derive(Clone)]
pub(super) struct Ids<'a> {
    dearer: core::slice::Iter<'a, [[Id; 2]; 4]>,
    sort: Sort,
    rest: Range<Id>,
}

impl Iterator for Ids<'_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, mut skipped: usize) -> Option<Id> {
        while self.rest.len() <= skipped {
            skipped -= core::mem::take(&mut self.rest).len();
            let [start, end] = self.dearer.next()?[self.sort as usize];
            self.rest = start..end;
        }
        self.rest.nth(skipped)
    }
}

/// Nodes with columns come first. After them come drafts: the nodes that solvers put on top.
pub(super) struct Store<'m> {
    pub(super) layout: Layout<'m>,
    pub(super) grammar: Grammar,
    pub(super) table: Table<'m>,
    pub(super) nodes: &'m mut [Node],
    /// The batch being evaluated, then the stored columns.
    pub(super) cells: &'m mut [i32],
    /// The first and the last number of each cost and sort.
    ranges: &'m mut [[[Id; 2]; 4]],
    /// For each sort, the costs at which it has nodes.
    pub(super) occupied: [u64; 4],
    pub(super) batch: usize,
    /// Whether it is in little memory, where moves must be short.
    pub(super) is_small: bool,
    count: usize,
    cells_used: usize,
    first_draft: usize,
    kept_drafts: usize,
    drafts: usize,
}

impl<'m> Store<'m> {
    /// Takes the rest of `arena`.
    pub(super) fn new(
        layout: Layout<'m>,
        grammar: Grammar,
        is_small: bool,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let ranges = arena.take(LEVELS)?;
        let (node, slots) = (size_of::<Node>(), 48);
        let column = 2 * (layout.width(Scope::Example) + layout.widest());
        let room = (arena.bytes_left() / (node + slots + column)).min(MOST_IDS / 2);
        let table = Table::new(room * slots, arena)?;
        // Memory that the table's power of two leaves over goes to narrow columns.
        let first_draft = (arena.bytes_left() / (node + column * 2 / 3)).min(MOST_IDS / 2);
        let nodes = arena.take(first_draft + (first_draft / 4).clamp(48, 1024))?;
        let cells = arena.take((arena.bytes_left() / 4).min(u32::MAX as usize / 2))?;
        let (occupied, drafts) = ([0; 4], first_draft);
        let kept_drafts = first_draft;
        Some(Self {
            layout,
            grammar,
            table,
            nodes,
            cells,
            ranges,
            occupied,
            batch: 0,
            is_small,
            count: 0,
            cells_used: 0,
            first_draft,
            kept_drafts,
            drafts,
        })
    }

    /// Empties the store. False if the layout's columns are too wide for it.
    pub(super) fn clear(&mut self) -> bool {
        self.table.clear();
        self.ranges.fill(Zeroable::zeroed());
        self.batch = (self.cells.len() / if self.is_small { 8 } else { 16 } / self.batch_stride())
            .min(if self.is_small { 1 } else { (BATCH_CELLS / self.batch_stride()).clamp(16, BATCH) });
        (self.occupied, self.count, self.cells_used) = ([0; 4], 0, self.batch * self.batch_stride());
        (self.kept_drafts, self.drafts) = (self.first_draft, self.first_draft);
        self.batch > 0
    }

    /// Strips are written a whole vector at a time, so each column of a batch has one to spare.
    #[inline]
    pub(super) fn batch_stride(&self) -> usize {
        self.layout.widest() + LANES
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub(super) fn cost(&self, id: Id) -> Cost {
        self.node(id).cost.into()
    }

    #[inline]
    pub(super) fn production(&self, id: Id) -> Production {
        self.grammar.productions()[usize::from(self.node(id).production)]
    }

    #[inline]
    pub(super) fn rule(&self, id: Id) -> Rule {
        self.production(id).rule
    }

    /// The nodes that a node is made of.
    pub(super) fn arguments(&self, id: Id) -> &[Id] {
        let node = self.node(id);
        &node.args[..self.rule(id).arguments(node.sort()).map_or(0, <[Sort]>::len)]
    }

    /// A node's column, with its padding.
    #[inline]
    pub(super) fn column(&self, id: Id) -> &[i32] {
        let node = self.node(id);
        &self.cells[node.column as usize..][..self.layout.width(node.sort().scope())]
    }

    #[inline]
    pub(super) fn range(&self, sort: Sort, cost: usize) -> Range<Id> {
        let [start, end] = self.ranges[cost][sort as usize];
        start..end
    }

    /// The stored nodes of one sort, cheapest first.
    pub(super) fn ids(&self, sort: Sort) -> Ids<'_> {
        Ids { dearer: self.ranges.iter(), sort, rest: 0..0 }
    }

    /// Whether one more column of this scope can be stored.
    #[inline]
    pub(super) fn has_room(&self, scope: Scope) -> bool {
        // Wide columns leave room for the narrow ones that are folded from them.
        let kept = if scope == Scope::Turn && self.is_small && self.grammar.is_final(Scope::Example) {
            self.cells.len() / 8
        } else {
            0
        };
        self.count < self.first_draft
            && self.cells_used + self.layout.width(scope) + LANES + kept <= self.cells.len()
            && !self.table.is_full()
    }

    /// Stores a node of the batch. Without room, it becomes a draft, whose column lasts until the next batch.
    #[inline]
    pub(super) fn add(&mut self, mut node: Node, hash: u64) -> Id {
        let width = self.layout.width(node.sort().scope());
        if !self.has_room(node.sort().scope()) {
            return self.push_draft(node);
        }
        let id = self.count as Id;
        let (batch, free) = self.cells.split_at_mut(self.cells_used);
        // A copy of one vector needs no call.
        if super::HAS_EXTRAS && width == LANES {
            free[..LANES].copy_from_slice(&batch[node.column as usize..][..LANES]);
        } else {
            free[..width].copy_from_slice(&batch[node.column as usize..][..width]);
        }
        node.column = self.cells_used as u32;
        self.nodes[self.count] = node;
        self.table.insert(hash, id);
        (self.count, self.cells_used) = (self.count + 1, self.cells_used + width);
        let range = &mut self.ranges[usize::from(node.cost)][node.sort() as usize];
        *range = [if range[0] == range[1] { id } else { range[0] }, id + 1];
        self.occupied[node.sort() as usize] |= 1 << node.cost;
        id
    }

    #[inline]
    pub(super) fn is_draft(&self, id: Id) -> bool {
        id as usize >= self.first_draft
    }

    /// A draft that applies `rule`. It has no column.
    pub(super) fn draft(&mut self, rule: Rule, sort: Sort, args: [u32; 3]) -> Id {
        self.push_draft(Node {
            production: self.grammar.index_of(rule),
            sort: sort as u8,
            args,
            ..Node::zeroed()
        })
    }

    /// A draft for the reading of a state loop, whose column is the first of the batch.
    pub(super) fn draft_reading(&mut self, sort: Sort, cost: Cost) -> Id {
        let id = self.draft(Rule::Reading, sort, [0; 3]);
        let node = &mut self.nodes[id as usize];
        (node.flags, node.cost) = (flag::INPUT | flag::COMPOUND, cost.min(u8::MAX.into()) as u8);
        id
    }

    /// Pads the column of the batch that starts at a cell, and gives it.
    pub(super) fn pad(&mut self, start: usize, scope: Scope) -> &[i32] {
        let column = &mut self.cells[start..][..self.layout.width(scope)];
        let first = column.first().copied().unwrap_or(0);
        column[self.layout.count(scope)..].fill(first);
        column
    }

    pub(super) fn draft_constant(&mut self, value: i32) -> Id {
        self.draft(Rule::Const, Sort::Number, [value as u32, 0, 0])
    }

    pub(super) fn draft_op(&mut self, op: Op, a: Id, b: Id) -> Id {
        let in_turn = [a, b].iter().any(|&id| self.node(id).sort().scope() == Scope::Turn);
        let scope = if in_turn { Scope::Turn } else { Scope::Example };
        self.draft(Rule::Op(op), Sort::of(scope, op.is_comparison()), [a, b, 0])
    }

    /// A draft of `a op constant`.
    pub(super) fn draft_with(&mut self, op: Op, a: Id, constant: i32) -> Id {
        let constant = self.draft_constant(constant);
        self.draft_op(op, a, constant)
    }

    /// Makes the drafts so far permanent. False if they ran out of room and are unusable.
    pub(super) fn keep_drafts(&mut self) -> bool {
        let whole = self.drafts < self.nodes.len() - 1;
        if whole {
            self.kept_drafts = self.drafts;
        }
        whole
    }

    #[inline]
    pub(super) fn drop_drafts(&mut self) {
        self.drafts = self.kept_drafts;
    }

    #[inline]
    fn push_draft(&mut self, node: Node) -> Id {
        let id = self.drafts;
        self.nodes[id] = node;
        self.drafts = (id + 1).min(self.nodes.len() - 1);
        id as Id
    }
}
