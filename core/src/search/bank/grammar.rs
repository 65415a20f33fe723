//! Which rules a bank uses, and what each costs.

use core::mem::discriminant;

use super::frame::Frame;
use super::rule::{Fallback, Rule, Scope, Sort, Source, Walk, priced_as, usual_constants};
use super::{Aim, HAS_EXTRAS, Shape};
use crate::lang::{Characters, Kind, MAX_PARAMS, Op, Product, Signature};
use crate::search::costs::{Cost, Costs, Part, constant_cost};
use crate::search::idiom::Idiom;
use crate::search::tuning;
use crate::task::Task;

/// The cost of a rule that only solvers use.
const NEVER: u8 = u8::MAX;
/// Sorted copies are offered for this many arrays.
const RICH_ARRAYS: usize = 2;
/// This many arrays are read at places beside the counter, and are folded whole.
const NEAR_ARRAYS: usize = 4;
const FOLD_OPS: [Op; 7] = [Op::Add, Op::Max, Op::Min, Op::Mul, Op::Xor, Op::Or, Op::And];

/// The most productions that read no input; and those of a near array, of any other input, and of a sorted
/// copy. A loop over the result has more reads, but fewer folds.
const FIXED: usize = Op::ALL.len() + Idiom::ALL.len() + Product::ALL.len() + 89;
const FOR_ARRAYS: usize = NEAR_ARRAYS * 16 + (MAX_PARAMS - NEAR_ARRAYS) * 7 + RICH_ARRAYS * 8;
const MOST_PRODUCTIONS: usize = FIXED + FOR_ARRAYS;
// A node names its production in a byte.
const _: () = assert!(MOST_PRODUCTIONS <= u8::MAX as usize);

#[derive(Clone, Copy)]
pub(super) struct Production {
    pub(super) rule: Rule,
    pub(super) cost: u8,
    /// A bit for each sort that it makes, and above them one for [`Self::is_loose`].
    bits: u8,
}

impl Production {
    fn new(rule: Rule, cost: Cost, is_loose: bool) -> Self {
        let makes = Sort::ALL.iter().map(|&sort| u8::from(rule.arguments(sort).is_some()) << sort as u8);
        let bits = makes.sum::<u8>() | u8::from(is_loose) << Sort::ALL.len();
        Self { rule, cost: cost.min(NEVER.into()) as u8, bits }
    }

    #[inline]
    pub(super) fn makes(self, sort: Sort) -> bool {
        self.bits >> sort as u8 & 1 == 1
    }

    /// Whether reading outside an array is allowed, and paid for.
    #[inline]
    pub(super) fn is_loose(self) -> bool {
        self.bits >> Sort::ALL.len() == 1
    }
}

pub(super) struct Grammar {
    productions: heapless::Vec<Production, MOST_PRODUCTIONS>,
    seen_constants: heapless::Vec<i32, 4>,
    /// How many levels each sort trails by, because what uses it must still be paid for.
    pub(super) lags: [u8; 4],
    /// The dearest operation that makes each sort. Solvers take the place of dearer ones.
    pub(super) ceilings: [u8; 4],
    /// For each scope, whether a column is of use to the goal even if it cannot be stored.
    finals: [bool; 2],
}

impl Grammar {
    #[inline(never)]
    pub(super) fn new(task: Task<'_>, shape: Shape, costs: &Costs, has_givens: bool) -> Self {
        let mut grammar = Self {
            productions: heapless::Vec::new(),
            seen_constants: seen_constants(task),
            lags: [0; 4],
            ceilings: [NEVER; 4],
            finals: match shape.aim {
                Aim::Value => [true, false],
                Aim::Map { .. } | Aim::PlainMap | Aim::Filter => [shape.frame == Frame::Output, true],
                Aim::Recurrence | Aim::Expand | Aim::Pieces => [false, false],
            },
        };
        let mut writer = Writer { grammar: &mut grammar, costs, shape, signature: task.signature() };
        writer.leaves();
        if has_givens {
            writer.add(Rule::Given, 0);
        }
        writer.pointwise();
        if shape.frame != Frame::Straight {
            writer.turn_leaves();
        }
        if shape.aim == Aim::Recurrence {
            writer.states();
        } else {
            writer.folds();
        }
        // A column of turns is not needed until the cheapest way of folding it is affordable.
        let least = |wanted: fn(Rule) -> bool| {
            grammar.productions.iter().filter(|one| wanted(one.rule)).map(|one| one.cost).min()
        };
        let fold = least(|rule| {
            matches!(rule, Rule::Fold { .. } | Rule::FoldTest(_) | Rule::Find { .. } | Rule::Best(_))
        })
        .unwrap_or(1)
        .saturating_sub(1);
        grammar.lags = match shape.aim {
            Aim::Value => [0, 0, fold, fold],
            Aim::Recurrence => [0, 0, tuning::state::LAG, tuning::state::LAG],
            Aim::Filter => [0, 0, 3, 0],
            Aim::Map { .. } | Aim::PlainMap | Aim::Expand | Aim::Pieces => [0; 4],
        };
        grammar.ceilings = match (shape.aim, shape.frame) {
            (Aim::Recurrence, _) => [10, 8, NEVER, NEVER],
            (Aim::Pieces, _) | (Aim::Value, Frame::Straight) | (_, Frame::Output) => [NEVER; 4],
            (Aim::Value, Frame::Each { front: 0, .. }) => [22, NEVER, NEVER, NEVER],
            (Aim::Value, _) => [13, NEVER, NEVER, NEVER],
            (Aim::Map { .. } | Aim::PlainMap | Aim::Filter | Aim::Expand, _) => [15, 13, NEVER, NEVER],
        };
        grammar
    }

    #[inline]
    pub(super) fn productions(&self) -> &[Production] {
        &self.productions
    }

    /// Whether the goal looks at the columns of `scope` as they are made.
    #[inline]
    pub(super) fn is_final(&self, scope: Scope) -> bool {
        self.finals[scope as usize]
    }

    /// The index of a rule that every grammar has.
    pub(super) fn index_of(&self, rule: Rule) -> u8 {
        self.productions
            .iter()
            .position(|one| discriminant(&one.rule) == discriminant(&rule) && one.rule == rule)
            .unwrap_or(0) as u8
    }

    /// The first value from place `from` on that a `Const` or a `Field` can hold for `cost`, with its place.
    pub(super) fn variant(&self, rule: Rule, from: usize, cost: Cost, costs: &Costs) -> Option<(usize, i32)> {
        const LARGE: [i32; 10] = [256, 360, 1000, 1023, 1024, 3600, 4095, 32768, 65535, 65536];
        // The numbers from 0 up to `high`, and then the last `low` below 0.
        let around_zero =
            |at: usize, high: usize, low: usize| at as i32 - if at < high { 0 } else { (high + low) as i32 };
        if let Rule::Const = rule {
            let (seen, suggested) = (&self.seen_constants[..], costs.suggested());
            let given = seen.len() + suggested.len();
            // Every level looks through them all, so where nothing changes their costs the bytes are skimmed.
            let is_plain = HAS_EXTRAS && suggested.is_empty() && costs.characters() == Characters::default();
            let bytes = (from..given + 256).take_while(|&at| is_plain && at >= given);
            let from =
                from + bytes.take_while(|&at| constant_cost((at - given) as u8 as i32) != cost).count();
            return (from..given + 266 + LARGE.len()).find_map(|at| {
                let (value, most) = match at.checked_sub(given) {
                    None if at < seen.len() => (seen[at], costs.of(Part::SeenConstant)),
                    None => (suggested[at - seen.len()], Cost::MAX),
                    Some(place @ ..266) => (around_zero(place, 256, 10), Cost::MAX),
                    Some(place) => (LARGE[place - 266], Cost::MAX),
                };
                (costs.of_constant(value).min(most) == cost).then_some((at, value))
            });
        }
        let cost_of = |index| match index {
            0 | -1 => costs.of(Part::End),
            1 | -2 => costs.of(Part::Field).min(costs.of(Part::End) + 2),
            2..8 => costs.of(Part::Field),
            _ => costs.of(Part::Field) + 2,
        };
        (from..72).map(|at| (at, around_zero(at, 64, 8))).find(|&(_, index)| cost_of(index) == cost)
    }
}

/// Values that many outputs hold although their inputs do not.
fn seen_constants(task: Task<'_>) -> heapless::Vec<i32, 4> {
    const SAMPLE: usize = 16;
    let fresh = |index: usize| {
        let example = task.example(index);
        let is_input = move |value: &i32| {
            example.inputs.iter().any(|input| input.iter().take(64).any(|seen| seen == value))
        };
        example.output.iter().take(SAMPLE).filter(move |value| !is_input(value))
    };
    let examples = task.count().min(SAMPLE);
    let mut seen = heapless::Vec::new();
    for &value in (0..examples / 2).flat_map(fresh).filter(|value| !(0..=3).contains(*value)) {
        let holders =
            (0..examples).filter(|&index| task.output(index).iter().take(SAMPLE).any(|&held| held == value));
        if !seen.contains(&value)
            && holders.count() >= (examples / 2).clamp(2, 3)
            && seen.push(value).is_err()
        {
            break;
        }
    }
    seen
}

struct Writer<'a> {
    grammar: &'a mut Grammar,
    costs: &'a Costs,
    shape: Shape,
    signature: Signature,
}

impl Writer<'_> {
    /// Kept out of line: its many callers would each cost firmware a copy.
    #[inline(never)]
    fn add(&mut self, rule: Rule, cost: Cost) {
        self.push(Production::new(rule, cost, false));
    }

    /// Adds a rule that reads an array, and its dearer twin that may read outside it.
    #[inline(never)]
    fn add_read(&mut self, rule: Rule, cost: Cost) {
        self.add(rule, cost);
        self.push(Production::new(rule, cost + self.costs.of(Part::Strain), true));
    }

    fn push(&mut self, production: Production) {
        if self.shape.aim == Aim::PlainMap && !production.rule.is_local() {
            return;
        }
        let pushed = self.grammar.productions.push(production);
        debug_assert!(pushed.is_ok(), "the grammar outgrew its table");
    }

    fn if_unsigned(&self, ops: [Op; 2]) -> impl Iterator<Item = Op> + use<> {
        self.costs.is_unsigned().then_some(ops).into_iter().flatten()
    }

    /// Each readable array, with the extra cost of reading it so.
    fn sources(&self) -> impl Iterator<Item = (Source, Cost)> + use<> {
        let (arrays, sorting) = (self.signature.positions(Kind::Array), self.costs.of(Part::Sorted));
        let sorted =
            arrays.clone().take(RICH_ARRAYS).map(move |param| (Source { param, sorted: true }, sorting));
        arrays.map(|param| (Source::plain(param), 0)).chain(sorted)
    }

    fn is_near(&self, array: u8) -> bool {
        self.signature.positions(Kind::Array).take(NEAR_ARRAYS).any(|near| near == array)
    }

    fn leaves(&mut self) {
        let costs = self.costs;
        for param in self.signature.positions(Kind::Number) {
            self.add(Rule::Param(param), costs.of(Part::Param));
        }
        for array in self.signature.positions(Kind::Array) {
            self.add(Rule::Length(array), costs.of(Part::Length));
            let is_near = self.is_near(array);
            for op in [Op::Add, Op::Max, Op::Min, Op::Xor].into_iter().filter(|_| is_near) {
                self.add(
                    Rule::Whole(op, array),
                    costs.of(Part::Fold) + costs.of(op) + costs.of(Part::Element),
                );
            }
        }
        self.add(Rule::Const, 0);
        for (source, extra) in self.sources() {
            self.add_read(Rule::Field(source), extra);
        }
    }

    fn pointwise(&mut self) {
        let costs = self.costs;
        let ops = Op::ALL.iter().filter(|op| costs.is_unsigned() || !op.is_unsigned());
        for &op in ops.clone() {
            // Both orders of the operands are tried, so `>` and `>=` would only repeat `<` and `<=`.
            let repeats = matches!(op.signed(), Op::Copy | Op::Gt | Op::Ge);
            self.add(Rule::Op(op), if repeats { NEVER.into() } else { costs.of(op).max(1) });
        }
        for &idiom in Idiom::ALL {
            self.add(Rule::Idiom(idiom), costs.of(idiom).max(1));
        }
        for op in Product::ALL.into_iter().filter(|op| costs.is_unsigned() || !op.is_unsigned()) {
            self.add(Rule::Product(op), NEVER.into());
        }
        for op in [Op::Gt, Op::Lt, Op::Eq, Op::Ne].into_iter().chain(self.if_unsigned([Op::Ugt, Op::Ult])) {
            let cost = costs.of(priced_as(op)) + costs.of(Part::Threshold);
            // People set limits on inputs far more often than on what they work out.
            self.add(Rule::Threshold(op, true), cost.saturating_sub(3).max(1));
            self.add(Rule::Threshold(op, false), cost);
        }
        for &op in ops.filter(|&&op| !usual_constants(op).is_empty()) {
            self.add(Rule::WithConstant(op), costs.of(op).max(1) + costs.of(Part::UsualConstant));
        }
        for op in [Op::And, Op::Or] {
            self.add(Rule::Logic(op), costs.of(Part::Logic).max(1));
        }
        self.add(Rule::AsNumber, costs.of(Part::AsNumber).max(1));
        self.add(Rule::Choice, costs.of(Part::Choice).max(1));
        self.add(Rule::ChoiceOrZero, costs.of(Part::ChoiceOrZero).max(1));
        for (source, extra) in self.sources() {
            self.add_read(Rule::Gather(source), costs.of(Part::Gather).max(1) + extra);
        }
    }

    fn turn_leaves(&mut self) {
        let (costs, frame) = (self.costs, self.shape.frame);
        if frame.reads_arrays() {
            self.reads();
        }
        if let Frame::Each { array, front: 0, .. } = frame {
            for (op, ahead) in [(Op::Ne, false), (Op::Eq, false), (Op::Ne, true)] {
                self.add(Rule::Edge { array, op, ahead }, costs.of(Part::Edge) + Cost::from(ahead));
            }
        }
        match frame {
            Frame::Probe => {}
            Frame::Count { .. } => self.add(Rule::Counter, costs.of(Part::Element)),
            _ => self.add(Rule::Counter, costs.of(Part::Counter)),
        }
        if matches!(frame, Frame::Digits { .. }) {
            self.add(Rule::Digit, costs.of(Part::Element));
        }
        if matches!(frame, Frame::Digits { .. } | Frame::Pairs { .. }) {
            self.add(Rule::Inner, costs.of(Part::Counter));
        }
        self.add(Rule::Spread { leaf: true }, 0);
        self.add(Rule::Spread { leaf: false }, if frame == Frame::Probe { 4 } else { 1 });
        if self.shape.aim == (Aim::Map { per_turn: 1 }) {
            let state = costs.of(Part::State) + 1;
            self.add(Rule::Previous { back: 1, start: None }, state);
            self.add(Rule::Previous { back: 2, start: None }, costs.of(Part::OlderState) + 3);
            if let Some(array) = self.signature.positions(Kind::Array).next() {
                self.add(Rule::Previous { back: 1, start: Some(array) }, state + 1);
            }
        }
    }

    fn reads(&mut self) {
        let (costs, frame) = (self.costs, self.shape.frame);
        for (source, extra) in self.sources() {
            let read = |stride, offset| Rule::Read(source, Walk { stride, offset });
            let [element, neighbour, mirror, stride] =
                [Part::Element, Part::Neighbour, Part::Mirror, Part::Stride]
                    .map(|part| costs.of(part) + extra);
            match frame {
                Frame::Chunks { .. } => (0..2).for_each(|offset| self.add(read(2, offset), element)),
                Frame::Pairs { .. } => (0..2).for_each(|stride| self.add(read(stride, 0), element)),
                _ if !self.is_near(source.param) => self.add_read(read(1, 0), element),
                _ if source.sorted => {
                    self.add(read(1, 0), element);
                    self.add(read(-1, 0), element + 1);
                    [-1, 1].into_iter().for_each(|offset| self.add(read(1, offset), neighbour));
                }
                _ => {
                    self.add_read(read(1, 0), element);
                    self.add(read(-1, 0), mirror);
                    [-1, 1].into_iter().for_each(|offset| self.add_read(read(1, offset), neighbour));
                    if frame == Frame::Output {
                        (2..4).for_each(|offset| self.add(read(1, offset), neighbour + 1));
                        (0..2).for_each(|offset| self.add(read(2, offset), stride));
                        (0..3).for_each(|offset| self.add(read(3, offset), stride + 1));
                    }
                }
            }
        }
    }

    fn folds(&mut self) {
        let (costs, frame) = (self.costs, self.shape.frame);
        if frame == Frame::Straight {
            return;
        }
        let (running, guard) = (costs.of(Part::Running), costs.of(Part::Guard));
        let fold = |op| {
            costs.of(Part::Fold) + costs.of(op).max(1) + Cost::from(matches!(op, Op::Mul | Op::And | Op::Or))
        };
        let fold_test = |op| costs.of(if op == Op::Add { Part::Count } else { Part::Quantifier }).max(1);
        for op in FOLD_OPS {
            self.add(Rule::Scan { op, guarded: false }, fold(op) + running);
            self.add(Rule::Scan { op, guarded: true }, fold(op) + running + guard + 2);
        }
        for op in [Op::Add, Op::And, Op::Or] {
            self.add(Rule::ScanTest(op), fold_test(op) + running + 1);
        }
        self.add(Rule::Streak, costs.of(Part::Streak).max(1));
        self.add(Rule::Rise, costs.of(Part::Rise).max(1));
        // The last value that passed a test.
        self.add(Rule::Scan { op: Op::Copy, guarded: true }, running + guard + 3);
        // The result's own length cannot depend on a loop over the result.
        if frame == Frame::Output {
            return;
        }
        // Inside another loop, a fold is a whole loop more.
        let nested = if matches!(self.shape.aim, Aim::Map { .. } | Aim::Filter) { 2 } else { 0 };
        for op in FOLD_OPS.into_iter().chain(self.if_unsigned([Op::Umax, Op::Umin])) {
            self.add(Rule::Fold { op, guarded: false }, fold(op) + nested);
            self.add(Rule::Fold { op, guarded: true }, fold(op) + guard + nested);
        }
        for op in [Op::Add, Op::And, Op::Or] {
            self.add(Rule::FoldTest(op), fold_test(op) + nested);
        }
        for op in [Op::Gt, Op::Lt] {
            self.add(Rule::Best(op), costs.of(Part::Best).max(1) + nested);
        }
        if frame.can_break() {
            self.add(Rule::Deciding, costs.of(Part::First) + 2 + nested);
        }
        let length =
            if let Frame::Each { array, .. } = frame { Some((Fallback::Length(array), 2)) } else { None };
        for (fallback, extra) in [(Fallback::Const(-1), 1), (Fallback::Const(0), 1)].into_iter().chain(length)
        {
            if frame.can_break() {
                self.add(Rule::Find { first: true, fallback }, costs.of(Part::First) + extra + nested);
            }
            self.add(Rule::Find { first: false, fallback }, costs.of(Part::Last) + extra + nested);
        }
    }

    fn states(&mut self) {
        let older = self.costs.of(Part::OlderState);
        self.add(Rule::State, self.costs.of(Part::State));
        self.add(Rule::OlderState, if self.shape.frame.reads_arrays() { older + 2 } else { older });
        self.add(Rule::Reading, NEVER.into());
    }
}
