//! What holds at one point of a program, and what follows from it.

use super::linear::{Atom, Linear};
use super::range::{Bounds, Range};
use crate::emit::tree::{Id, Node, Places, SLOTS, Tree, length_slot, place, writable_arrays};
use crate::lang::{Array, Kind, Op};

/// Inputs are promised to be no longer, so sums such as `len + 1` and `2 * i` cannot overflow.
const LONGEST_INPUT: i32 = (1 << 30) - 1;
const MAX_FACTS: usize = 20;
/// The most facts that one proof combines.
const LONGEST_PROOF: u32 = 4;
/// The most combinations that one proof tries.
const PROOF_EFFORT: u32 = 120;

/// How a sum compares with 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Natural,
    Zero,
    NotZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fact {
    sum: Linear,
    sign: Sign,
}

#[derive(Clone)]
pub struct Known {
    pub reachable: bool,
    pub ranges: [Range; SLOTS],
    facts: heapless::Vec<Fact, MAX_FACTS>,
}

impl Known {
    pub fn at_start(tree: &Tree) -> Self {
        let mut ranges = [Range::FULL; SLOTS];
        for at in tree.signature.positions(Kind::Array) {
            ranges[length_slot(Array::Param(at))] = Range { low: 0, high: LONGEST_INPUT };
        }
        for param in tree.signature.positions(Kind::Number).map(Array::Param) {
            ranges[length_slot(param)] = Range::of(tree.scalar(param));
        }
        writable_arrays().for_each(|array| ranges[length_slot(array)] = Range::only(0));
        Self { reachable: true, ranges, facts: heapless::Vec::new() }
    }

    /// Keeps what also holds on another path to the same point.
    pub fn join(&mut self, other: &Self) {
        if !self.reachable {
            self.clone_from(other);
        } else if other.reachable {
            self.ranges.iter_mut().zip(&other.ranges).for_each(|(range, &other)| *range = range.join(other));
            self.facts.retain(|fact| other.facts.contains(fact));
        }
    }

    /// Drops the facts about places that have changed.
    pub fn forget(&mut self, tree: &Tree, changed: Places) {
        self.facts.retain(|fact| fact.sum.reads(tree) & changed == 0);
    }

    /// Restates the facts about a slot that has grown by `step`.
    pub fn advance(&mut self, tree: &Tree, slot: usize, step: i64) {
        let moved = Atom::Slot(slot as u8);
        self.facts.retain_mut(|fact| {
            fact.sum.constant -= step * fact.sum.factor(moved, tree);
            fact.sum.terms().all(|(atom, _)| atom == moved || atom.reads(tree) & place(slot) == 0)
        });
    }

    /// Learns that `a - b` has this sign.
    pub fn relate(&mut self, tree: &Tree, a: Linear, sign: Sign, b: Linear) {
        let Some(sum) = a.minus(b, tree) else { return };
        match sign {
            Sign::Natural => self.narrow(tree, sum),
            Sign::Zero => [sum, sum.negated()].into_iter().for_each(|sum| self.narrow(tree, sum)),
            Sign::NotZero => {
                if let Some(sum) = [sum, sum.negated()].into_iter().find(|&sum| self.proves(tree, sum)) {
                    return self.relate(tree, sum, Sign::Natural, Linear::constant(1));
                }
            }
        }
        let ranges_say_it =
            sum.terms().count() < 2 && sum.terms().all(|term| matches!(term.0, Atom::Slot(_)));
        if sign == Sign::NotZero || !ranges_say_it {
            if self.facts.is_full() {
                self.facts.remove(0);
            }
            let _ = self.facts.push(Fact { sum, sign });
        }
    }

    /// Narrows the ranges of the slots in `sum`, which is not negative.
    fn narrow(&mut self, tree: &Tree, sum: Linear) {
        let slack = self.bounds(tree, sum).1;
        for (atom, factor) in sum.terms() {
            if let Atom::Slot(slot) = atom {
                let range = &mut self.ranges[usize::from(slot)];
                let ((low, high), reach) = (range.bounds(), slack.div_euclid(factor.abs()));
                *range = range.narrowed(if factor > 0 { (high - reach, high) } else { (low, low + reach) });
            }
        }
    }

    /// Learns that a condition, which has its notes, came out as `holds`.
    pub fn assume(&mut self, tree: &Tree, test: Id, holds: bool) {
        if tree.range(test) == Range::only(i32::from(!holds)) {
            self.reachable = false;
        }
        match tree[test] {
            Node::Logic(op, a, b) if (op == Op::And) == holds => {
                self.assume(tree, a, holds);
                self.assume(tree, b, holds);
            }
            Node::Binary(op, a, b) => {
                if let Some((a, sign, b)) = claim(tree, if holds { Some(op) } else { op.negated() }, a, b) {
                    self.relate(tree, a, sign, b);
                }
            }
            _ => {}
        }
    }

    /// The outcome of a comparison, if it is certain.
    pub fn decides(&self, tree: &Tree, op: Op, a: Id, b: Id) -> Option<bool> {
        let holds = |op| claim(tree, op, a, b).is_some_and(|(a, sign, b)| self.shows(tree, a, sign, b));
        if holds(Some(op)) { Some(true) } else { holds(op.negated()).then_some(false) }
    }

    /// Whether `a - b` surely has this sign.
    pub fn shows(&self, tree: &Tree, a: Linear, sign: Sign, b: Linear) -> bool {
        let Some(sum) = a.minus(b, tree) else { return false };
        let sides = [sum, sum.negated()];
        match sign {
            Sign::Natural => self.proves(tree, sum),
            Sign::Zero => sides.iter().all(|&side| self.proves(tree, side)),
            Sign::NotZero => sides.iter().any(|&side| {
                let says_so = |fact: &Fact| {
                    fact.sum.minus(side, tree).is_some_and(|rest| self.bounds(tree, rest) == (0, 0))
                };
                self.facts.iter().any(|fact| fact.sign == Sign::NotZero && says_so(fact))
                    || self.proves(tree, side.offset(-1))
            }),
        }
    }

    /// Narrows the range of an expression by the facts about it alone.
    pub fn recall(&self, tree: &Tree, id: Id, range: Range) -> Range {
        let alone =
            self.facts.iter().filter(|fact| fact.sign != Sign::NotZero && fact.sum.terms().count() == 1);
        alone.fold(range, |range, fact| {
            let (constant, exact) = (fact.sum.constant, fact.sign == Sign::Zero);
            match fact.sum.factor(Atom::Opaque(id), tree) {
                1 => range.narrowed((-constant, if exact { -constant } else { i64::MAX })),
                -1 => range.narrowed((if exact { constant } else { i64::MIN }, constant)),
                _ => range,
            }
        })
    }

    pub fn bounds(&self, tree: &Tree, sum: Linear) -> Bounds {
        sum.terms().fold((sum.constant, sum.constant), |(low, high), (atom, factor)| {
            let (least, most) = match atom {
                Atom::Slot(slot) => self.ranges[usize::from(slot)].bounds(),
                Atom::Opaque(id) => tree.range(id).bounds(),
            };
            let (a, b) = (factor * least, factor * most);
            (low + a.min(b), high + a.max(b))
        })
    }

    /// Whether `goal` is surely not negative.
    pub fn proves(&self, tree: &Tree, goal: Linear) -> bool {
        let mut proof = Proof { known: self, tree, effort: PROOF_EFFORT, cut_short: true };
        (1..=LONGEST_PROOF)
            .any(|steps| core::mem::take(&mut proof.cut_short) && proof.reaches(goal, steps, 0))
    }
}

/// A comparison as the sign of a difference.
fn claim(tree: &Tree, op: Option<Op>, a: Id, b: Id) -> Option<(Linear, Sign, Linear)> {
    let (a, b) = (Linear::of(tree, a), Linear::of(tree, b));
    Some(match op? {
        Op::Eq => (a, Sign::Zero, b),
        Op::Ne => (a, Sign::NotZero, b),
        Op::Lt => (b, Sign::Natural, a.offset(1)),
        Op::Le => (b, Sign::Natural, a),
        Op::Gt => (a, Sign::Natural, b.offset(1)),
        Op::Ge => (a, Sign::Natural, b),
        _ => return None,
    })
}

/// Cancels a goal's unknowns against facts until the ranges settle it.
struct Proof<'a> {
    known: &'a Known,
    tree: &'a Tree,
    effort: u32,
    /// Whether more steps might help.
    cut_short: bool,
}

impl Proof<'_> {
    /// `used` has a bit for each fact already applied.
    fn reaches(&mut self, goal: Linear, steps: u32, used: u32) -> bool {
        let (low, high) = self.known.bounds(self.tree, goal);
        if low >= 0 || high < 0 || self.effort == 0 {
            return low >= 0;
        }
        if steps == 0 {
            self.cut_short = true;
            return false;
        }
        self.effort -= 1;
        goal.terms().any(|(atom, _)| {
            let mut facts = self.known.facts.iter().enumerate().rev().filter(|(at, _)| used & 1 << at == 0);
            facts.any(|(at, fact)| {
                let mut by = |sum| self.cancels(goal, atom, Some(sum), steps, used | 1 << at);
                (fact.sign != Sign::NotZero && by(fact.sum))
                    || (fact.sign == Sign::Zero && by(fact.sum.negated()))
            }) || self.unfolds(goal, atom, steps, used)
        })
    }

    /// Whether the goal follows once `premise`, which is not negative, has removed `atom` from it.
    fn cancels(&mut self, goal: Linear, atom: Atom, premise: Option<Linear>, steps: u32, used: u32) -> bool {
        let tree = self.tree;
        let rest = premise.and_then(|premise| {
            let (wanted, given) = (goal.factor(atom, tree), premise.factor(atom, tree));
            // Whole numbers above -1 are not negative, which is worth `given - 1` after scaling.
            let scaled = (wanted * given > 0).then(|| Linear::constant(given.abs() - 1))?;
            scaled.plus(given.abs(), goal, tree)?.plus(-wanted.abs(), premise, tree)
        });
        rest.is_some_and(|rest| self.reaches(rest, steps - 1, used))
    }

    /// Whether the goal follows from what the operator of `atom` promises.
    fn unfolds(&mut self, goal: Linear, atom: Atom, steps: u32, used: u32) -> bool {
        let tree = self.tree;
        let Atom::Opaque(id) = atom else { return false };
        let Node::Binary(op, a, b) = tree[id] else { return false };
        let (value, left, right) = (Linear::atom(atom), Linear::of(tree, a), Linear::of(tree, b));
        let (a, b) = (tree.range(a), tree.range(b));
        let mut by = |premise| self.cancels(goal, atom, premise, steps, used);
        // These borrow: rustc 1.95 miscompiles closure calls that repeat a large argument by value.
        let below = |limit: &Linear| limit.minus(value, tree);
        let above = |limit: &Linear| value.minus(*limit, tree);
        let divisor = match op {
            Op::Min => {
                return by(below(&left)) || by(below(&right)) || (by(above(&left)) && by(above(&right)));
            }
            Op::Max => {
                return by(above(&left)) || by(above(&right)) || (by(below(&left)) && by(below(&right)));
            }
            Op::And => return (a.is_natural() && by(below(&left))) || (b.is_natural() && by(below(&right))),
            Op::Rem | Op::FloorMod => return b.low > 0 && by(below(&right.offset(-1))),
            Op::Div | Op::FloorDiv => b.value().map(i64::from).filter(|&divisor| divisor > 0),
            Op::Shr => b.value().map(|count| 1 << (count & 31)),
            _ => None,
        };
        divisor.filter(|_| a.is_natural()).is_some_and(|divisor| {
            let remainder = left.plus(-divisor, value, tree);
            by(remainder) || by(remainder.map(|remainder| remainder.negated().offset(divisor - 1)))
        })
    }
}
