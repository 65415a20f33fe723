//! Walks through every way to make a node, cheapest first.

use super::HAS_EXTRAS;
use super::frame::Frame;

use super::rule::{Rule, Scope, Sort, usual_constants};
use super::store::{BATCH, Id, LEVELS, Node, Store, flag};
use crate::lang::Op;
use crate::resume::{Meter, Work};
use crate::search::costs::{Cost, Costs, roundest};

pub(super) type Batch = heapless::Vec<Node, BATCH>;

/// No leaf costs more than this.
const DEAREST_LEAF: usize = 20;
/// Thresholds are taken from this many cells of a column.
const THRESHOLD_CELLS: usize = 64;
/// The example that settles a threshold on an input may come last, so more of those count.
const INPUT_THRESHOLD_CELLS: usize = 1024;
/// A move that finds no valid arguments still ends after this many tries.
const TRIES_A_MOVE: usize = 512;

/// The nodes of one production, sort and cost.
#[derive(Clone, Copy)]
struct Order {
    rule: Rule,
    /// The sorts of the arguments, and what they may cost together.
    sorts: &'static [Sort],
    budget: usize,
    /// What the nodes have in common.
    node: Node,
}

/// The next node to make.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) level: usize,
    sort: usize,
    production: usize,
    /// The costs of all arguments but the last, as two digits in base [`LEVELS`].
    split: usize,
    /// The argument ranges of the current split, and the position in them.
    ranges: [[Id; 2]; 3],
    position: [Id; 3],
    /// Whether `position` is valid.
    open: bool,
}

impl Cursor {
    /// Fills `batch` with nodes of one production. False at the end of a level.
    pub(super) fn fill(
        &mut self,
        store: &Store<'_>,
        costs: &Costs,
        batch: &mut Batch,
        meter: &mut Meter,
    ) -> bool {
        while let Some(&sort) = Sort::ALL.get(self.sort) {
            let (lag, ceiling) =
                (store.grammar.lags[self.sort].into(), store.grammar.ceilings[self.sort].into());
            let is_useful = store.grammar.is_final(sort.scope()) || store.has_room(sort.scope());
            let cost =
                self.level.checked_sub(lag).filter(|_| is_useful && store.layout.count(sort.scope()) > 0);
            while let Some(cost) = cost {
                let rest = &store.grammar.productions()[self.production..];
                let skipped = rest.iter().position(|one| one.makes(sort) & (usize::from(one.cost) <= cost));
                meter.spend(4 + skipped.unwrap_or(rest.len()) as Work / 2);
                let Some(skipped) = skipped else { break };
                let production = rest[skipped];
                self.production += skipped;
                if let Some(budget) = cost.checked_sub(production.cost.into())
                    && let Some(sorts) = production.rule.arguments(sort)
                    && (cost <= ceiling || !production.rule.is_pointwise())
                {
                    let template = Node {
                        production: self.production as u8,
                        sort: sort as u8,
                        flags: 0,
                        cost: cost as u8,
                        args: [0; 3],
                        column: 0,
                    };
                    let order = Order { rule: production.rule, sorts, budget, node: template };
                    let more = if sorts.is_empty() {
                        self.leaves(store, costs, order, batch, meter)
                    } else {
                        self.compounds(store, order, batch, meter)
                    };
                    if !more {
                        (self.production, self.split) = (self.production + 1, 0);
                    }
                    if more || !batch.is_empty() {
                        return true;
                    }
                } else {
                    self.production += 1;
                }
            }
            (self.sort, self.production, self.split, self.open) = (self.sort + 1, 0, 0, false);
        }
        (self.level, self.sort) = (self.level + 1, 0);
        false
    }

    /// Adds the leaves of an order. True if there may be more.
    fn leaves(
        &mut self,
        store: &Store<'_>,
        costs: &Costs,
        order: Order,
        batch: &mut Batch,
        meter: &mut Meter,
    ) -> bool {
        let Order { rule, budget, mut node, .. } = order;
        node.flags = match rule {
            Rule::Const => 0,
            Rule::Previous { .. } => flag::INPUT | flag::TURN | flag::OUTPUT,
            Rule::State => flag::INPUT | flag::TURN | flag::STATE,
            Rule::OlderState => flag::INPUT | flag::TURN | flag::STATE | flag::OLDER_STATE,
            _ if node.sort().scope() == Scope::Turn => flag::INPUT | flag::TURN,
            _ => flag::INPUT,
        };
        if HAS_EXTRAS && matches!(rule, Rule::Given) {
            node.flags |= flag::COMPOUND;
            let places = store.layout.givens.range(budget, node.sort()).skip(self.split).take(store.batch);
            batch.extend(places.map(|at| Node { args: [at as u32, 0, 0], ..node }));
            self.split += batch.len();
            return batch.len() == store.batch;
        } else if !matches!(rule, Rule::Const | Rule::Field(_)) {
            batch.extend((budget == 0).then_some(node));
            return false;
        }
        while budget <= DEAREST_LEAF && batch.len() < store.batch {
            let found = store.grammar.variant(rule, self.split, budget as Cost, costs);
            let Some((place, value)) = found else {
                meter.spend(if matches!(rule, Rule::Const) { 200 } else { 30 });
                return false;
            };
            meter.spend(8);
            self.split = place + 1;
            batch.extend([Node { args: [value as u32, 0, 0], ..node }]);
        }
        !batch.is_empty()
    }

    /// Adds the nodes of an order that have arguments. True if there may be more.
    fn compounds(&mut self, store: &Store<'_>, order: Order, batch: &mut Batch, meter: &mut Meter) -> bool {
        let Order { rule, sorts, budget, node } = order;
        let (arity, commutes, demands) =
            (sorts.len(), rule.commutes(), Demands::of(rule, node.sort().scope()));
        let digits = if rule.holds_constant() { 2 } else { arity };
        let mut tries = 0;
        while tries < TRIES_A_MOVE && batch.len() < store.batch {
            if !self.open && !self.open_split(store, rule, sorts, budget, meter) {
                meter.spend(3 * tries as Work);
                return false;
            }
            let first = store.node(self.position[0]).flags;
            // A first argument that can never serve is skipped with all its partners. Nor is the rest of a row
            // worth walking once it only repeats earlier pairs.
            if first & demands.first.0 != demands.first.1
                || has_closed_form(store, rule, self.position[0])
                || (commutes && self.position[0] < self.position[1])
            {
                tries += 1;
                self.advance(1);
                continue;
            }
            // The last argument runs on by itself, as far as the batch and the move have room.
            let ([a, b, _], last) = (self.position, digits - 1);
            let end = if commutes { self.ranges[1][1].min(a + 1) } else { self.ranges[last][1] };
            let start = self.position[last];
            let end = end.min(start + if last == 0 { 1 } else { (TRIES_A_MOVE - tries) as Id });
            let (second, mut id) = (if arity == 3 { store.node(b).flags } else { 0 }, start);
            while id < end && batch.len() < store.batch {
                let own = if arity > 1 { store.node(id).flags } else { 0 };
                if let Some(flags) = demands.flags(first, second | own)
                    && let Some(b) = resolve(store, rule, a, if last == 1 { id } else { b }, meter)
                {
                    let _ = batch.push(Node { flags, args: [a, b, if last == 2 { id } else { 0 }], ..node });
                }
                id += 1;
            }
            tries += (id - start) as usize;
            self.position[last] = id - 1;
            self.advance(digits);
        }
        meter.spend(3 * tries as Work);
        true
    }

    /// Moves to the next position, counting in the first `digits` arguments.
    #[inline]
    fn advance(&mut self, digits: usize) {
        for digit in (0..3).rev() {
            self.position[digit] += 1;
            if digit < digits && self.position[digit] < self.ranges[digit][1] {
                return;
            }
            self.position[digit] = self.ranges[digit][0];
        }
        self.open = false;
    }

    /// Finds the next way to share `budget` among arguments that exist.
    fn open_split(
        &mut self,
        store: &Store<'_>,
        rule: Rule,
        sorts: &[Sort],
        budget: usize,
        meter: &mut Meter,
    ) -> bool {
        let next_cost = |argument: usize, from: usize, most: usize| {
            if argument + 1 >= sorts.len() {
                return (from == 0).then_some(0);
            }
            let later = store.occupied[sorts[argument] as usize] >> from;
            Some(from + later.trailing_zeros() as usize).filter(|&cost| cost <= most)
        };
        loop {
            meter.spend(3);
            let Some(first) = next_cost(0, self.split / LEVELS, budget) else { return false };
            let from = if first == self.split / LEVELS { self.split % LEVELS } else { 0 };
            let Some(second) = next_cost(1, from, budget - first) else {
                self.split = (first + 1) * LEVELS;
                continue;
            };
            self.split = first * LEVELS + second + 1;
            let mut costs = [first, second, 0];
            costs[sorts.len() - 1] = budget - first - second;
            self.ranges = [[0; 2]; 3];
            for ((range, &sort), cost) in self.ranges.iter_mut().zip(sorts).zip(costs) {
                let ids = store.range(sort, cost);
                *range = [ids.start, ids.end];
            }
            let repeated = rule.commutes() && costs[0] < costs[1];
            if !repeated && self.ranges[..sorts.len()].iter().all(|range| range[0] < range[1]) {
                match rule {
                    Rule::Threshold(_, on_input) => {
                        let most = if on_input { INPUT_THRESHOLD_CELLS } else { THRESHOLD_CELLS };
                        self.ranges[1][1] = store.layout.count(sorts[0].scope()).min(most) as Id;
                    }
                    Rule::WithConstant(op) => self.ranges[1][1] = usual_constants(op).len() as Id,
                    _ => {}
                }
                (self.position, self.open) = (self.ranges.map(|range| range[0]), true);
                return true;
            }
        }
    }
}

/// What a rule asks of its arguments' flags, so that no cheaper node says the same, and the flags that it gives.
#[derive(Clone, Copy)]
struct Demands {
    /// Which flags of the first argument matter, and what they must be.
    first: (u8, u8),
    /// One argument must have `any`, the first and a later one `both`, and none `barred`.
    any: u8,
    both: u8,
    barred: u8,
    kept: u8,
    added: u8,
}

impl Demands {
    #[inline]
    fn of(rule: Rule, scope: Scope) -> Self {
        let first = match rule {
            Rule::Spread { leaf } => (flag::COMPOUND, if leaf { 0 } else { flag::COMPOUND }),
            Rule::Threshold(_, on_input) => (
                flag::INPUT | flag::STATE | flag::COMPOUND,
                if on_input { flag::INPUT } else { flag::INPUT | flag::COMPOUND },
            ),
            Rule::Fold { .. } | Rule::FoldTest(_) | Rule::Find { .. } | Rule::Deciding | Rule::Best(_) => {
                (flag::STATE | flag::OUTPUT, 0)
            }
            _ => (if rule.is_pointwise() { 0 } else { flag::STATE }, 0),
        };
        let once = Self { first, any: 0, both: 0, barred: 0, kept: 0, added: flag::INPUT | flag::COMPOUND };
        let each_turn = Self { kept: u8::MAX, ..once };
        match rule {
            Rule::Spread { .. } => Self { added: 0, ..each_turn },
            Rule::Fold { guarded: true, .. } | Rule::Find { .. } | Rule::Best(_) => {
                Self { both: flag::TURN, barred: flag::OUTPUT, ..once }
            }
            Rule::Fold { .. } | Rule::FoldTest(_) => once,
            Rule::Deciding => Self { any: flag::TURN, ..once },
            Rule::Scan { .. } | Rule::ScanTest(_) | Rule::Streak => {
                Self { added: once.added | flag::TURN, ..each_turn }
            }
            Rule::Gather(_) if scope == Scope::Example => once,
            // What is the same on every turn is worked out once and spread.
            _ if scope == Scope::Turn => Self { any: flag::TURN, ..each_turn },
            _ => Self { any: flag::INPUT, ..once },
        }
    }

    /// The flags of a node whose first argument and whose later ones have these, if it is of use.
    #[inline]
    fn flags(self, first: u8, later: u8) -> Option<u8> {
        let all = first | later;
        let faults = self.any & !all | self.both & !(first & later) | self.barred & all;
        (faults == 0).then_some(all & self.kept | self.added)
    }
}

/// Whether a fold only works out something about the number of turns, which arithmetic says better.
#[inline]
fn has_closed_form(store: &Store<'_>, rule: Rule, value: Id) -> bool {
    let (Rule::Fold { op, guarded: false } | Rule::Scan { op, guarded: false }) = rule else { return false };
    let is_steady = !store.node(value).has(flag::TURN);
    let counts_digits = op == Op::Add && matches!(store.layout.frame, Frame::Digits { .. });
    (is_steady && op != Op::Mul && !counts_digits)
        || (matches!((op, store.rule(value)), (Op::Min | Op::Max, Rule::Counter)))
}

/// A node's second argument: the number of a threshold's cell, or of a usual constant, becomes the constant.
#[inline]
fn resolve(store: &Store<'_>, rule: Rule, first: Id, second: u32, meter: &mut Meter) -> Option<u32> {
    match rule {
        Rule::Threshold(op, _) => {
            threshold(store, op, first, second as usize, meter).map(|limit| limit as u32)
        }
        Rule::WithConstant(op) => Some(usual_constants(op)[second as usize] as u32),
        // A made-up state may be 0, so `state / state` would pass for something other than 1.
        Rule::Op(op) if first == second && op.divides() => None,
        _ => Some(second),
    }
}

/// A round limit that parts one cell of a column from the next larger, unless an earlier cell has given it.
#[inline(never)]
fn threshold(store: &Store<'_>, op: Op, id: Id, at: usize, meter: &mut Meter) -> Option<i32> {
    let column = store.column(id);
    let value = column[at];
    meter.spend(column.len() as u64);
    if column[..at].contains(&value) {
        return None;
    }
    if matches!(op, Op::Eq | Op::Ne) {
        // Singling out one cell memorises it.
        return column[at + 1..store.layout.count(store.node(id).sort().scope())]
            .contains(&value)
            .then_some(value);
    }
    meter.spend(300);
    let next = column.iter().copied().filter(|&other| other > value).min()?;
    let round = roundest(value, next);
    Some(if op.signed() == Op::Gt { round.min(next - 1) } else { round.max(value + 1) })
}
