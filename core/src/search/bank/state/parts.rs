//! The parts that state loops are made of, and the walk through their combinations, lightest first.
//!
//! A part's weight says how rarely people put it in such a loop. Weights only order the search: programs are
//! priced by their costs.

use core::ops::Range;

use super::candidate::Loop;
use crate::arena::Arena;
use crate::lang::Op;
use crate::resume::Meter;
use crate::search::bank::frame::Frame;
use crate::search::bank::rule::{Rule, Scope, Sort};
use crate::search::bank::store::{Id, Store, flag};
use crate::search::costs::Part;
use crate::search::idiom::Idiom;
use crate::search::tuning::state as tuning;

/// An entry holds a weight above a node's number, so that entries sort by weight.
const ID_BITS: u32 = 24;

/// The lightest nodes for one role. Place 0 stands for none.
pub(super) struct List<'m> {
    entries: &'m mut [u32],
    len: usize,
}

impl<'m> List<'m> {
    fn new(capacity: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let entries = arena.take(capacity)?;
        *entries.first_mut()? = 0;
        Some(Self { entries, len: 1 })
    }

    #[inline(never)]
    fn insert(&mut self, weight: u32, id: Id) {
        let at = self.end(weight + 1) as usize;
        if at < self.entries.len() {
            self.len = (self.len + 1).min(self.entries.len());
            self.entries.copy_within(at..self.len - 1, at + 1);
            self.entries[at] = weight << ID_BITS | id;
        }
    }

    /// The place after those that weigh less than `weight`.
    #[inline(never)]
    fn end(&self, weight: u32) -> u32 {
        1 + self.entries[1..self.len].partition_point(|entry| entry >> ID_BITS < weight) as u32
    }

    pub(super) fn places(&self, weights: Range<u32>) -> Range<u32> {
        self.end(weights.start)..self.end(weights.end)
    }

    #[inline]
    pub(super) fn id(&self, place: u32) -> Id {
        self.entries[place as usize] & ((1 << ID_BITS) - 1)
    }

    #[inline]
    fn get(&self, place: u32) -> Option<Id> {
        (place > 0).then(|| self.id(place))
    }
}

pub(super) struct Parts<'m> {
    starts: List<'m>,
    guards: List<'m>,
    /// The updates that a guard chooses between.
    pub(super) arms: List<'m>,
    /// What is worked out from the state: in a `while` loop, its condition.
    pub(super) views: List<'m>,
}

impl<'m> Parts<'m> {
    pub(super) fn new(arena: &mut Arena<'m>) -> Option<Self> {
        let capacity = (arena.bytes_left() / 512).clamp(2, tuning::MOST_PARTS);
        let mut list = || List::new(capacity, arena);
        Some(Self { starts: list()?, guards: list()?, arms: list()?, views: list()? })
    }

    pub(super) fn clear(&mut self) {
        (self.starts.len, self.guards.len, self.arms.len, self.views.len) = (1, 1, 1, 1);
    }

    /// Lists a new node for each role that it can play.
    pub(super) fn add(&mut self, store: &Store<'_>, id: Id) {
        let (node, rule, cost) = (store.node(id), store.rule(id), store.cost(id));
        let (sort, is_open) = (node.sort(), node.has(flag::STATE));
        let is_while = store.layout.frame == Frame::Probe;
        if cost > tuning::DEAREST_PART || store.is_draft(id) {
            return;
        } else if sort.scope() == Scope::Example {
            if sort == Sort::Number && cost <= tuning::DEAREST_START {
                self.starts.insert(start_weight(store, id, is_while), id);
            }
            return;
        }
        // The rest of a loop weighs `rest` at the least, and no loop may be due before the bank has its parts.
        let weigh = |param: u32, rest: u32| weight(store, id, param).max(cost.saturating_sub(rest));
        let is_recent = !node.has(flag::OLDER_STATE);
        let is_guard = sort.is_test() && is_recent && !has_opposite(rule);
        if !is_while {
            let weight = weigh(2, tuning::GUARDED);
            if is_open {
                self.views.insert(weight, id);
            }
            if is_guard {
                self.guards.insert(weight + tuning::GUARDED, id);
            } else if is_recent && !sort.is_test() {
                self.arms.insert(weight, id);
            }
        } else if is_open && rule != Rule::State {
            // A loop that branches has few parts but its state. One that keeps its state never ends.
            let bare = weight(store, id, 5);
            if sort.is_test() {
                let is_usual = bare == 2 && matches!(rule, Rule::Op(Op::Lt | Op::Ne));
                self.views.insert(if is_usual { tuning::USUAL_HEAD } else { weigh(2, 6).max(2) }, id);
            } else if is_recent {
                self.arms.insert(weigh(5, 3), id);
            }
            if is_guard {
                // Comparing the state is the condition's job.
                self.guards
                    .insert(if matches!(rule, Rule::Op(_)) { bare + 3 } else { bare.saturating_sub(2) }, id);
            }
        }
    }
}

/// `param` is the weight of a parameter.
fn weight(store: &Store<'_>, id: Id, param: u32) -> u32 {
    let (rule, arguments) = (store.rule(id), store.arguments(id));
    let own = match rule {
        Rule::Spread { leaf: false } => return store.cost(id) + 1,
        Rule::State | Rule::Spread { .. } | Rule::Op(Op::Lt | Op::Le | Op::Eq | Op::Ult | Op::Ule) => 0,
        Rule::Read(source, walk) if !source.sorted && walk.part() == Part::Element => {
            1 + 6 * u32::from(store.production(id).is_loose())
        }
        Rule::Counter if matches!(store.layout.frame, Frame::Count { .. }) => 1,
        Rule::Digit | Rule::Op(Op::Ne) => 1,
        Rule::Const => store.cost(id).min(store.node(id).args[0].saturating_add(1)),
        Rule::Param(_) => param,
        Rule::Op(Op::Add | Op::Sub) | Rule::Idiom(Idiom::Even) => 2,
        Rule::Edge { .. } | Rule::AsNumber | Rule::Logic(_) => 2,
        Rule::Counter | Rule::OlderState | Rule::Op(Op::Mul | Op::Min | Op::Max) => 3,
        Rule::Idiom(Idiom::Next | Idiom::Before | Idiom::Odd | Idiom::Distance) => 3,
        Rule::Idiom(Idiom::Multiple | Idiom::NotMultiple) => 3,
        Rule::Idiom(Idiom::Half) | Rule::Threshold(_, true) => 4,
        Rule::WithConstant(Op::Mul | Op::Div | Op::Rem) => 6,
        _ if arguments.is_empty() => store.cost(id) + 2,
        _ => u32::from(store.production(id).cost) + 2,
    };
    arguments.iter().fold(own, |sum, &argument| sum + weight(store, argument, param))
}

/// Most loops start from a parameter, or from 0 unless they are `while` loops.
fn start_weight(store: &Store<'_>, id: Id, is_while: bool) -> u32 {
    match (store.rule(id), store.node(id).args[0]) {
        (Rule::Param(_), _) => 0,
        (Rule::Const, 0..=2) if is_while => 2,
        (Rule::Const, value @ (0 | 1)) => value,
        (Rule::Field(source), 0) if !source.sorted => 2,
        _ => store.cost(id),
    }
}

/// Whether the bank makes the opposite test too, which guards as well with its arms swapped.
fn has_opposite(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::Op(Op::Le | Op::Ule | Op::Ne)
            | Rule::Threshold(Op::Lt | Op::Ult | Op::Ne, _)
            | Rule::Idiom(Idiom::Odd | Idiom::NotMultiple)
    )
}

/// The choices that make a loop, in the order in which they are made.
const CONDITION: usize = 0;
const START: usize = 1;
const GUARD: usize = 2;
/// The update where the guard fails; without a guard, the start of the older state.
const OTHER: usize = 3;
const UPDATE: usize = 4;

/// Goes through the loops of one weight.
#[derive(Default)]
pub(super) struct Walk {
    /// For each choice, the places that are left; the first is the current one.
    places: [Range<u32>; UPDATE + 1],
    /// The weight that is left for each choice and those after it.
    left: [u32; UPDATE + 1],
    depth: usize,
}

impl Walk {
    pub(super) fn start(&mut self, parts: &Parts<'_>, store: &Store<'_>, weight: u32) {
        let is_while = store.layout.frame == Frame::Probe;
        self.places[CONDITION] = if is_while { parts.views.places(0..weight + 1) } else { 0..1 };
        (self.left[CONDITION], self.depth) = (weight, CONDITION);
    }

    pub(super) fn is_over(&self) -> bool {
        self.places[CONDITION].is_empty()
    }

    /// Leaves out the other loops with this condition and start.
    pub(super) fn skip_start(&mut self) {
        self.depth = START;
        self.places[START].start += 1;
    }

    /// Makes one move, which may give a loop.
    pub(super) fn next(&mut self, parts: &Parts<'_>, store: &Store<'_>, meter: &mut Meter) -> Option<Loop> {
        meter.spend(3);
        let depth = self.depth;
        if self.places[depth].is_empty() {
            self.depth = depth.checked_sub(1)?;
            self.places[self.depth].start += 1;
            return None;
        }
        let is_guarded = self.places[GUARD].start > 0;
        let others = if is_guarded { &parts.arms } else { &parts.starts };
        let place = self.places[depth].start;
        if depth == UPDATE {
            self.places[UPDATE].start += 1;
            let update = if is_guarded { parts.arms.id(place) } else { place };
            return self.with(parts, store, others.get(self.places[OTHER].start), update);
        }
        meter.spend(8);
        let list = [&parts.views, &parts.starts, &parts.guards, others][depth];
        let mut left = self.left[depth] - (list.entries[place as usize] >> ID_BITS);
        if depth == OTHER && !is_guarded && place > 0 {
            left -= tuning::SECOND_START;
        }
        self.places[depth + 1] = match depth + 1 {
            START => parts.starts.places(0..left + 1),
            // A `while` loop with a guard has too many candidates to try any but the usual heads.
            GUARD if self.places[CONDITION].start > 0 && self.left[CONDITION] - left > tuning::USUAL_HEAD => {
                0..1
            }
            GUARD => 0..parts.guards.end(left + 1),
            OTHER if is_guarded => others.places(0..left + 1),
            OTHER => {
                0..others.end((left + 1).saturating_sub(tuning::SECOND_START).min(tuning::SECOND_START + 1))
            }
            _ if is_guarded => parts.arms.places(left..left + 1),
            _ => store.range(Sort::TurnNumber, left as usize),
        };
        (self.left[depth + 1], self.depth) = (left, depth + 1);
        None
    }

    /// The loop with this update, unless it carries nothing from turn to turn.
    fn with(&self, parts: &Parts<'_>, store: &Store<'_>, other: Option<Id>, update: Id) -> Option<Loop> {
        let [condition, start, guard] = [CONDITION, START, GUARD].map(|choice| self.places[choice].start);
        let (condition, guard) = (parts.views.get(condition), parts.guards.get(guard).zip(other));
        let flags = |id: Id| store.node(id).flags;
        let older_start = other.filter(|_| guard.is_none());
        let is_sound = match guard {
            Some((test, otherwise)) => {
                otherwise != update && (flags(test) | flags(otherwise) | flags(update)) & flag::STATE != 0
            }
            None if (flags(update) & flag::OLDER_STATE != 0) != older_start.is_some() => false,
            // An update that is just the element keeps it for the next turn.
            None => {
                let kind = flags(update) & (flag::STATE | flag::COMPOUND | flag::TURN);
                kind == flag::TURN || kind == flag::STATE | flag::COMPOUND | flag::TURN
            }
        } && condition
            .is_none_or(|test| flags(test) & flag::OLDER_STATE == 0 || older_start.is_some());
        is_sound.then(|| Loop { start: parts.starts.id(start), older_start, condition, guard, update })
    }
}
