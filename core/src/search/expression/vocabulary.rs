//! The operators and constants that a task's expressions are made of.

use super::link::{Link, Other};
use crate::lang::Op;
use crate::search::bank::usual_constants;
use crate::search::costs::{Costs, MAX_SUGGESTED};
use crate::task::{Example, Task};

/// The examples that are read to choose a vocabulary.
const SAMPLE: usize = 64;
/// So many low bits must agree, where they need not have, before operators are ruled out.
const LEAST_AGREEMENT: u32 = 6;
/// Inputs from this size up overflow when they are multiplied.
pub(super) const WIDE: u32 = 1 << 16;
/// Outside the ring, an operator adds one to a term's size for so many bits of its cost.
const BITS_A_NODE: usize = 3;

/// The operators under which the low bits of a value depend only on the low bits of its operands.
const RING: [Op; 8] = [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Neg, Op::Not];
const BEYOND_RING: [Op; 7] = [Op::Div, Op::Rem, Op::Shr, Op::Ushr, Op::Min, Op::Max, Op::Abs];
const DIVISORS: [i32; 8] = [2, 255, 100, 10, 3, 1000, 4, 60];
const SHIFTS: [i32; 6] = [1, 8, 16, 2, 4, 10];

const MOST_RULES: usize = 144 + 3 * MAX_SUGGESTED;
const MOST_ENDINGS: usize = DIVISORS.len() + SHIFTS.len() + MAX_SUGGESTED + 1;

/// What the examples say about the expression behind them.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// The low bits of the outputs follow from the low bits of the inputs.
    pub(super) is_ring: bool,
    has_wide_inputs: bool,
    /// Some input could be a shift count throughout.
    has_count: bool,
    /// 8, 16 or 32: the bits that hold every output.
    width: u8,
    /// The outputs fill that width.
    is_word: bool,
}

impl Traits {
    pub(super) fn overflows_in_ring(self) -> bool {
        self.is_ring && self.has_wide_inputs
    }

    pub(super) fn of(task: Task<'_>) -> Self {
        let params = task.signature().params().len();
        let examples = || task.examples().take(SAMPLE);
        let shared_bits = |one: &Example<'_>, other: &Example<'_>| {
            let differences = (0..params).map(|at| one.inputs[at][0] ^ other.inputs[at][0]);
            differences.fold(0, |all, bits| all | bits).trailing_zeros()
        };
        let agreement = examples().enumerate().try_fold(0, |sum, (place, one)| {
            let most = examples().take(place).try_fold(0, |most, other| {
                let shared = shared_bits(&one, &other);
                ((one.output[0] ^ other.output[0]).trailing_zeros() >= shared)
                    .then_some(most.max(shared % 32))
            });
            Some(sum + most?)
        });
        let inputs = |at: usize| examples().map(move |example| example.inputs[at][0]);
        let set_bits = examples().fold(0, |bits, example| bits | example.output[0] as u32);
        let width = [8, 16].into_iter().find(|width| set_bits >> width == 0).unwrap_or(32);
        let is_high = |example: &Example<'_>| example.output[0].unsigned_abs() >> (width - 3) != 0;
        Self {
            is_ring: agreement.is_some_and(|bits| bits >= LEAST_AGREEMENT),
            has_wide_inputs: (0..params).flat_map(inputs).any(|input| input.unsigned_abs() >= WIDE),
            has_count: (0..params).any(|at| inputs(at).all(|input| !Op::Shl.is_strained_by(input))),
            width,
            is_word: 2 * examples().filter(is_high).count() > examples().len(),
        }
    }
}

pub(super) struct Vocabulary {
    pub(super) traits: Traits,
    /// The ways to make a term from a smaller one. A term among their operands stands for any term.
    pub(super) rules: heapless::Vec<Link, MOST_RULES>,
    /// Last steps that lose bits: a division, a shift or a mask.
    pub(super) endings: heapless::Vec<Link, MOST_ENDINGS>,
}

impl Vocabulary {
    pub(super) fn new(task: Task<'_>, costs: &Costs) -> Self {
        let traits = Traits::of(task);
        let has =
            |op: Op| !costs.forbidden().has(op) && (!traits.is_ring || !BEYOND_RING.contains(&op.signed()));
        let size = |op: Op| {
            if traits.is_ring { 1 } else { ((costs.of(op) as usize + 1) / BITS_A_NODE).max(1) }
        };
        // Expressions that overflow in the ring seldom hold constants.
        let rarity = if traits.overflows_in_ring() { 3 } else { 1 };
        let with = |op: Op, value: i32, extra: usize| Link::new(op, Other::Const(value), size(op) + extra);

        let mut rules = heapless::Vec::new();
        let mut add = |link: Link| rules.extend(has(link.op()).then_some(link));
        add(with(Op::Add, 1, 1));
        add(with(Op::Sub, 1, 1));
        for op in RING.into_iter().chain([Op::Shl]).chain(BEYOND_RING) {
            let op = op.unsigned().filter(|_| costs.is_unsigned() && traits.has_wide_inputs).unwrap_or(op);
            let link = Link::new(op, Other::Term(0), size(op));
            if op.is_unary() {
                add(Link::unary(op, size(op)));
            } else if !op.shifts() || traits.has_count {
                add(link);
                if !op.commutes() {
                    add(link.flipped());
                }
            }
            usual_constants(op).iter().for_each(|&value| add(with(op, value, rarity + 1)));
        }
        for (op, value) in [(Op::And, 1), (Op::Div, 2), (Op::Shr, 1), (Op::Shr, 2), (Op::Shl, 2)] {
            add(with(op, value, rarity));
        }
        if traits.has_count {
            add(with(Op::Shl, 1, 1).flipped());
        }
        for by in 2..if traits.is_word { traits.width.into() } else { 0 } {
            [Op::Shl, Op::Ushr].into_iter().for_each(|op| add(with(op, by, rarity + 2)));
        }
        for value in [1, 32, 100, 255, 256] {
            add(with(Op::Sub, value, rarity + 1).flipped());
        }
        for &value in costs.suggested() {
            [Op::Add, Op::Mul, Op::Div].into_iter().for_each(|op| add(with(op, value, 1)));
        }

        let mask = (traits.width < 32 && traits.is_word).then(|| with(Op::And, (1 << traits.width) - 1, 1));
        let divisors = costs.suggested().iter().chain(&DIVISORS).filter(|&&by| by > 1);
        let endings = mask.into_iter().chain(divisors.map(|&by| with(Op::Div, by, 1)));
        let endings = endings.chain(SHIFTS.map(|by| with(Op::Shr, by, 1)));
        Self { traits, rules, endings: endings.filter(|link| has(link.op())).collect() }
    }

    /// How many [`Self::xorshift`] links there are.
    pub(super) fn xorshifts(&self) -> usize {
        if self.traits.is_word && !self.traits.is_ring { 2 * (usize::from(self.traits.width) - 1) } else { 0 }
    }

    pub(super) fn xorshift(&self, index: usize) -> Link {
        const SIZE: usize = 4;
        let other = Other::Shifted { by: 1 + (index / 2) as u8, width: self.traits.width };
        Link::new([Op::Shl, Op::Ushr][index % 2], other, SIZE)
    }
}
