//! Terms without fitted numbers, enumerated from the simplest up and merged by value.

use core::f64::consts::PI;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::columns::{self, Columns, set, total};
use super::limits::{Limits, MOST_OWN_TERMS};
use super::operators::Operators;
use super::pause::WORK_A_PAUSE;
use super::random::Random;
use super::sample::Sample;
use super::tree::Function::{Abs, Acos, Asin, Atan, Cos, Exp, Log, Sin, Tan, Tanh};
use super::tree::Node::{Add, Call, Max, Min, Multiply, Power, Raise, Scale};
use super::tree::{Formula, Node, Number};
use super::{cost, math, scramble};
use crate::arena::Arena;
use crate::resume::Work;

/// Terms are made in order of rank, which is roughly two for each symbol.
const RANKS: usize = 40;
const INPUT_RANK: usize = 2;
/// Products of powers would otherwise crowd out every other term.
const LAST_MONOMIAL_RANK: usize = 10;
/// Beyond this rank, a bank with a borrowed part makes only terms that hold it.
const LAST_UNBORROWED_RANK: usize = 3;
/// Exponentials and angles beyond this are noise, unless a fitted factor tames them.
const LARGEST_ARGUMENT: f64 = 130.0;
/// The index of the term 1. The inputs follow it.
pub const ONE: usize = 0;

/// Which operands a rule takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operands {
    One,
    /// The first is the term 1.
    Unit,
    /// A monomial and an input.
    Growing,
    Unordered,
    Ordered,
}

/// Applies `nodes` to the last operand, and then `join` to both.
#[derive(Clone, Copy, Debug)]
struct Rule {
    rank: usize,
    operands: Operands,
    nodes: &'static [Node],
    join: Option<Node>,
}

const fn unary(rank: usize, nodes: &'static [Node]) -> Rule {
    Rule { rank, operands: Operands::One, nodes, join: None }
}

const fn binary(rank: usize, operands: Operands, nodes: &'static [Node], join: Node) -> Rule {
    Rule { rank, operands, nodes, join: Some(join) }
}

const NEGATE: Node = Scale(Number::fixed(-1.0));
const INVERT: Node = Power(Number::fixed(-1.0));
const DOUBLE: Node = Scale(Number::fixed(2.0));
const HALVE: Node = Scale(Number::fixed(0.5));

const RULES: [Rule; 32] = [
    binary(0, Operands::Growing, &[], Multiply),
    binary(0, Operands::Growing, &[INVERT], Multiply),
    unary(1, &[Power(Number::fixed(2.0))]),
    unary(1, &[INVERT]),
    unary(2, &[Power(Number::fixed(0.5))]),
    unary(2, &[Call(Log)]),
    unary(2, &[Call(Exp)]),
    unary(2, &[NEGATE, Call(Exp)]),
    unary(2, &[Call(Sin)]),
    unary(2, &[Call(Cos)]),
    unary(3, &[Call(Tanh)]),
    unary(4, &[Call(Abs)]),
    binary(1, Operands::Unit, &[], Add),
    binary(1, Operands::Unit, &[NEGATE], Add),
    binary(2, Operands::Unordered, &[], Add),
    binary(2, Operands::Unordered, &[NEGATE], Add),
    binary(2, Operands::Unordered, &[], Multiply),
    binary(2, Operands::Ordered, &[INVERT], Multiply),
    binary(4, Operands::Ordered, &[], Raise),
    unary(5, &[DOUBLE, Call(Sin)]),
    unary(5, &[DOUBLE, Call(Cos)]),
    unary(5, &[HALVE, Call(Sin)]),
    unary(5, &[HALVE, Call(Cos)]),
    unary(6, &[Scale(Number::fixed(PI)), Call(Sin)]),
    unary(6, &[Scale(Number::fixed(PI)), Call(Cos)]),
    unary(6, &[Scale(Number::fixed(-0.5)), Call(Exp)]),
    unary(4, &[Call(Atan)]),
    unary(5, &[Call(Tan)]),
    unary(4, &[Call(Asin)]),
    unary(6, &[Call(Acos)]),
    binary(2, Operands::Unordered, &[], Min),
    binary(2, Operands::Unordered, &[], Max),
];

impl Rule {
    fn has_call(&self) -> bool {
        matches!(self.nodes.last(), Some(Call(_)))
    }

    /// The rank that a rule adds when it is applied to an operand of its own kind.
    const REPEAT_RANK: usize = 2;

    fn repeats(&self, last: &Term) -> bool {
        (self.has_call() && last.has(Term::CALL))
            || (self.operands == Operands::Unit && last.has(Term::OUTER_SUM))
            || (self.operands == Operands::One && self.nodes == [INVERT] && last.operands[1] != ONE as u32)
    }
}

/// How a term was made, and what it is like.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    operands: [u32; 2],
    pub bits: f32,
    rule: u8,
    traits: u8,
    /// Whether it is the negative of what its rule makes.
    is_flipped: u16,
}

impl Term {
    /// It holds a function.
    pub const CALL: u8 = 1;
    /// It holds a sum.
    pub const SUM: u8 = 2;
    /// It is a sum.
    pub const OUTER_SUM: u8 = 4;
    /// It is more than a product of whole powers of the inputs.
    const COMPOUND: u8 = 8;
    /// It is zero on some row.
    pub const ZERO: u8 = 16;
    /// It is negative on some row.
    pub const NEGATIVE: u8 = 32;
    /// It holds the borrowed part.
    const BORROWED: u8 = 64;

    pub fn has(&self, traits: u8) -> bool {
        self.traits & traits != 0
    }
}

/// Where the enumeration stands.
#[derive(Clone, Debug, Default)]
struct Cursor {
    rank: usize,
    /// Twice the rule's index, plus one for the pass over operands that it repeats.
    pass: usize,
    last_rank: usize,
    last: usize,
    first: usize,
}

#[derive(Debug)]
pub struct Bank<'m> {
    pub values: Columns<'m>,
    /// The logarithm of each term's magnitude, which turns products into sums.
    pub logs: Columns<'m>,
    terms: &'m mut [Term],
    len: usize,
    /// The inputs, and then any borrowed part, follow the term 1.
    leaves: usize,
    /// A part of a known formula that counts as one more input.
    borrowed: Option<Formula>,
    /// An open hash set of fingerprints, of which the first `slots` are in use.
    seen: &'m mut [u32],
    slots: usize,
    /// The weights of the fingerprint, then a scratch column.
    spare: Columns<'m>,
    /// The first term of each rank so far.
    starts: [u32; RANKS + 1],
    cursor: Cursor,
    operators: Operators,
    work: Work,
}

impl<'m> Bank<'m> {
    pub fn bytes_for(terms: usize, limits: &Limits) -> usize {
        limits.column_bytes(2 * terms + 2) + terms * (size_of::<Term>() + 2 * size_of::<u32>()) + 128
    }

    /// A bank with room for `terms`, which starts with the term 1 and the inputs.
    pub fn new(sample: &Sample, terms: usize, operators: Operators, arena: &mut Arena<'m>) -> Option<Self> {
        let mut bank = Self {
            values: Columns::new(terms, sample.padded(), arena)?,
            logs: Columns::new(terms, sample.padded(), arena)?,
            terms: arena.take(terms)?,
            len: 0,
            leaves: 0,
            borrowed: None,
            seen: arena.take(2 * terms)?,
            slots: 0,
            spare: Columns::new(2, sample.padded(), arena)?,
            starts: [1; RANKS + 1],
            cursor: Cursor::default(),
            operators,
            work: 0,
        };
        // Weights that sum to zero make the fingerprint blind to a term's scale.
        let (mut random, weights) = (Random::new(0), &mut bank.spare[0]);
        weights.fill_with(|| random.between(-1.0, 1.0));
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight -= mean);
        bank.values[ONE].fill(1.0);
        bank.add_leaf(sample, 1.5, 0)?;
        for input in 0..sample.inputs.count() {
            bank.values[input + 1].copy_from_slice(&sample.inputs[input]);
            bank.add_leaf(sample, sample.input_bits, 0)?;
        }
        Some(bank)
    }

    /// Starts again with `part`, which has these `values`, as one more input. All but the simplest
    /// terms will then hold it.
    pub fn borrow(&mut self, sample: &Sample, part: &Formula, values: &[f64]) -> Option<()> {
        (self.len, self.borrowed) = (sample.inputs.count() + 1, Some(*part));
        self.values[self.len].copy_from_slice(values);
        self.add_leaf(sample, cost::bits(part, sample.input_bits), Term::BORROWED | Term::COMPOUND)
    }

    fn add_leaf(&mut self, sample: &Sample, bits: f32, traits: u8) -> Option<()> {
        self.leaves = self.len;
        self.terms[self.len] = Term { bits, traits: traits | self.describe(sample)?, ..Term::zeroed() };
        self.len += 1;
        self.starts[INPUT_RANK + 1] = self.len as u32;
        (self.slots, self.cursor) = (0, Cursor { rank: INPUT_RANK + 1, ..Cursor::default() });
        Some(())
    }

    /// The index of the last input, or of the borrowed part after them.
    pub fn leaves(&self) -> usize {
        self.leaves
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms[..self.len]
    }

    pub fn is_complete(&self) -> bool {
        self.len == self.terms.len() || self.cursor.rank == RANKS
    }

    /// Adds terms for a short while, to at most `goal` in all.
    #[inline(never)]
    pub fn grow(&mut self, sample: &Sample, goal: usize) -> Work {
        let slots = (2 * goal.max(self.len)).min(self.seen.len());
        if self.slots < slots {
            // Clearing only what this goal needs leaves most of a large table untouched.
            self.slots = slots;
            self.seen[..slots].fill(0);
            (0..self.len).for_each(|index| _ = self.is_new(sample, index));
        }
        // So few terms go with a slow processor.
        let most_work = if self.terms.len() < MOST_OWN_TERMS { WORK_A_PAUSE } else { 50_000 };
        while self.len < goal && !self.is_complete() && self.work < most_work {
            self.work += 4;
            if let Some((rule, operands)) = self.advance() {
                self.try_term(sample, rule, operands);
            }
        }
        core::mem::take(&mut self.work)
    }

    /// The terms of a rank that is complete. Rank zero holds only the term 1.
    fn ranked(&self, rank: usize) -> Range<usize> {
        if rank == 0 { ONE..ONE + 1 } else { self.starts[rank] as usize..self.starts[rank + 1] as usize }
    }

    /// Moves the cursor, and gives a rule and its operands if it passed any.
    fn advance(&mut self) -> Option<(usize, [usize; 2])> {
        let Cursor { rank, pass, last_rank, last, first } = self.cursor;
        let Some(rule) = RULES.get(pass / 2) else {
            self.starts[rank + 1] = self.len as u32;
            self.cursor = Cursor { rank: rank + 1, ..Cursor::default() };
            return None;
        };
        let is_sum_of_many = rule.join == Some(Add) && rule.operands != Operands::Unit && self.leaves > 2;
        let added = rule.rank + pass % 2 * Rule::REPEAT_RANK + usize::from(is_sum_of_many);
        let is_allowed = rule.nodes.iter().chain(&rule.join).all(|&node| self.operators.allow_node(node));
        let Some(first_rank) = rank.checked_sub(added + last_rank).filter(|_| is_allowed) else {
            self.cursor = Cursor { rank, pass: pass + 1, ..Cursor::default() };
            return None;
        };
        let ranks_suit = match rule.operands {
            Operands::One | Operands::Unit => first_rank == 0,
            Operands::Growing => first_rank > 0 && last_rank == INPUT_RANK && rank <= LAST_MONOMIAL_RANK,
            Operands::Unordered => first_rank > 0 && first_rank <= last_rank,
            Operands::Ordered => first_rank > 0,
        };
        if last_rank == 0 || !ranks_suit || last == self.ranked(last_rank).len() {
            self.cursor = Cursor { rank, pass, last_rank: last_rank + 1, ..Cursor::default() };
            return None;
        }
        let operands = [self.ranked(first_rank).start + first, self.ranked(last_rank).start + last];
        if first == self.ranked(first_rank).len() || rule.repeats(&self.terms[operands[1]]) != (pass % 2 == 1)
        {
            (self.cursor.last, self.cursor.first) = (last + 1, 0);
            return None;
        }
        self.cursor.first += 1;
        let is_monomial = operands.iter().all(|&operand| !self.terms[operand].has(Term::COMPOUND));
        let suits = match rule.operands {
            Operands::Growing => is_monomial,
            Operands::Unordered if operands[0] >= operands[1] => false,
            _ if matches!(rule.join, Some(Min | Max)) => is_monomial,
            _ => !(is_monomial && rule.join == Some(Multiply)),
        };
        let is_wanted = self.borrowed.is_none()
            || rank <= LAST_UNBORROWED_RANK
            || operands.iter().any(|&operand| self.terms[operand].has(Term::BORROWED));
        (suits && is_wanted).then_some((pass / 2, operands))
    }

    fn try_term(&mut self, sample: &Sample, index: usize, [first, last]: [usize; 2]) -> Option<()> {
        let (rule, level, new) = (&RULES[index], sample.level, self.len);
        if matches!(rule.nodes.last(), Some(Call(Exp | Sin | Cos | Tan | Tanh))) {
            let (low, high) = columns::range(level, &self.values[last])?;
            (low.abs().max(high.abs()) < LARGEST_ARGUMENT).then_some(())?;
        }
        let (out, value) = self.values.edit(new);
        let mut passes = 20;
        self.spare[1].copy_from_slice(value(last));
        for (step, &node) in rule.nodes.iter().chain(&rule.join).enumerate() {
            if step > 0 {
                self.spare[1].copy_from_slice(out);
            }
            passes += 1 + columns::apply(level, node, out, value(first), &self.spare[1]);
        }
        drop(value);
        self.work += columns::work(passes, sample.padded());
        let is_flipped = rule.join == Some(Add) && out[0] < 0.0;
        if is_flipped {
            set!(level, out, |old;| -old);
        }
        let mut traits = self.describe(sample)?;
        self.is_new(sample, new).then_some(())?;
        let (first_term, last_term) = (self.terms[first], self.terms[last]);
        let is_whole = |node: &Node| matches!(node, Power(exponent) if exponent.integer().is_some());
        traits |= (first_term.traits | last_term.traits)
            & (Term::CALL | Term::SUM | Term::COMPOUND | Term::BORROWED);
        for (has, bits) in [
            (rule.has_call(), Term::CALL),
            (rule.join == Some(Add), Term::SUM | Term::OUTER_SUM | Term::COMPOUND),
            (
                matches!(rule.join, Some(Raise | Min | Max)) || !rule.nodes.iter().all(is_whole),
                Term::COMPOUND,
            ),
        ] {
            traits |= if has { bits } else { 0 };
        }
        let own: f32 = rule.nodes.iter().chain(&rule.join).map(|&node| cost::node_bits(node, 0.0)).sum();
        let bits = own + last_term.bits + rule.join.map_or(0.0, |_| first_term.bits);
        let operands = [first as u32, last as u32];
        self.terms[new] = Term { operands, bits, rule: index as u8, traits, is_flipped: is_flipped.into() };
        self.len += 1;
        // Fresh memory is slow to touch.
        self.work += columns::work(60, sample.padded());
        Some(())
    }

    /// Takes the logarithms of the newest column, and gives the traits of its values if they are usable.
    fn describe(&mut self, sample: &Sample) -> Option<u8> {
        let (level, value, logs) = (sample.level, &self.values[self.len], &mut self.logs[self.len]);
        let (low, high) = columns::range(level, value)?;
        (self.len <= self.leaves || (1e-60..1e60).contains(&high.max(-low))).then_some(())?;
        set!(level, logs, |value| math::finite(math::log(value.abs())));
        let zero = if low <= 0.0 && value.contains(&0.0) { Term::ZERO } else { 0 };
        Some(zero | if low < 0.0 { Term::NEGATIVE } else { 0 })
    }

    /// Records a term's values up to scale and sign, and says whether they were unknown.
    fn is_new(&mut self, sample: &Sample, index: usize) -> bool {
        let (weight, log, value) = (&self.spare[0], &self.logs[index], &self.values[index]);
        let signs = total!(sample.level, |weight, value| weight * math::splat(value, 1.0).copysign(value));
        let mark = columns::dot(sample.level, weight, log) + signs.abs();
        let hash = scramble((mark * 1e9 + 0.5f64.copysign(mark)) as i64 as u64);
        let fingerprint = (hash as u32).max(1);
        let home = (((hash >> 32) * self.slots as u64) >> 32) as usize;
        self.work += 30;
        let slot =
            (home..self.slots).chain(0..home).find(|&slot| [0, fingerprint].contains(&self.seen[slot]));
        slot.is_some_and(|slot| core::mem::replace(&mut self.seen[slot], fingerprint) == 0)
    }

    /// The term that is `function` of an input, if it is there.
    pub fn function_of(&self, input: usize, node: Node) -> Option<usize> {
        let is_wanted = |term: &Term| {
            term.operands == [ONE as u32, input as u32 + 1] && RULES[usize::from(term.rule)].nodes == [node]
        };
        self.terms().iter().take(512).position(is_wanted)
    }

    pub fn formula(&self, index: usize) -> Formula {
        let mut formula = Formula::zeroed();
        // Each term comes up twice: to queue its operands, and then to add its own nodes.
        let mut pending = heapless::Vec::<_, { 2 * RANKS }>::from_iter([(index as u32, false)]);
        while let Some((index, is_ready)) = pending.pop() {
            let (term, index) = (&self.terms[index as usize], index as usize);
            let rule = &RULES[usize::from(term.rule)];
            if index == ONE {
                formula.push(Node::Constant(Number::ONE));
            } else if let Some(part) = self.borrowed.as_ref().filter(|_| index == self.leaves) {
                formula.append(part, 0..part.len());
            } else if index <= self.leaves {
                formula.push(Node::Input(index as u8 - 1));
            } else if is_ready {
                let flip = (term.is_flipped != 0).then_some(&NEGATE);
                rule.nodes.iter().chain(&rule.join).chain(flip).for_each(|&node| formula.push(node));
            } else {
                pending.extend([(index as u32, true), (term.operands[1], false)]);
                pending.extend(rule.join.map(|_| (term.operands[0], false)));
            }
        }
        formula
    }
}
