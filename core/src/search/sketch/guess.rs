//! Likely values for an unknown constant.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::evaluator::TestSet;
use super::feedback;
use super::filled::Role;
use crate::lang::{Expr, Op, Operand, Sketch};
use crate::resume::Meter;
use crate::search::costs::{Costs, MAX_SUGGESTED};

pub(super) struct Guesser {
    pub(super) random: Xoshiro128PlusPlus,
    /// Constants that were suggested, or that the examples point to.
    clues: heapless::Vec<i32, { MAX_SUGGESTED + 8 }>,
    /// The least and the greatest output.
    pub(super) outputs: (i32, i32),
    /// Ones over the bytes that the outputs use.
    pub(super) width: i32,
}

impl Guesser {
    pub(super) fn new(seed: u64, tests: &TestSet<'_>) -> Self {
        let outputs = tests.examples().flat_map(|example| example.output).copied();
        let bits = outputs.clone().fold(1, |bits, output| bits | output);
        Self {
            random: Xoshiro128PlusPlus::seed_from_u64(seed),
            clues: heapless::Vec::new(),
            outputs: (outputs.clone().min().unwrap_or(0), outputs.max().unwrap_or(0)),
            width: (u32::MAX >> (bits.leading_zeros() / 8 * 8)) as i32,
        }
    }

    pub(super) fn gather_clues(
        &mut self,
        sketch: &Sketch,
        tests: &TestSet<'_>,
        costs: &Costs,
        meter: &mut Meter,
    ) {
        self.clues.extend(costs.suggested().iter().copied());
        let halves_or_doubles = |expr: Expr| match expr.op {
            Op::Mul | Op::Div => expr.b == Operand::Const(2),
            op => op.shifts() && !matches!(expr.b, Operand::Const(2..)),
        };
        if sketch.operations().any(halves_or_doubles) {
            feedback::each_divisor(tests, meter, &mut |clue| {
                if !self.clues.contains(&clue) {
                    let _ = self.clues.push(clue);
                }
            });
        }
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        crate::random::below(&mut self.random, bound as u32) as usize
    }

    pub(super) fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// One member of a bit set.
    pub(super) fn member(&mut self, set: u32) -> Option<usize> {
        let chosen = self.below(set.count_ones() as usize);
        members(set).nth(chosen)
    }

    pub(super) fn draw(&mut self, role: Role, tests: &TestSet<'_>) -> i32 {
        if !self.clues.is_empty() && role != Role::Count && self.one_in(3) {
            let chosen = self.below(self.clues.len());
            return self.clues[chosen];
        }
        match (role, self.below(8)) {
            (Role::Count, 0..3) => [0, 1, 2, 3, 4, 8, 8, 16][self.below(8)],
            (Role::Count, 3..7) => self.below(32) as i32,
            (Role::Count, _) => self.up_to_bits(10),
            (Role::Floor, 0..3) => self.outputs.0,
            (Role::Ceiling, 0..3) => self.outputs.1,
            (Role::Threshold | Role::Floor | Role::Ceiling, 0..=5) | (Role::Amount | Role::Bits, 0) => {
                self.seen(tests)
            }
            (Role::Modulus, 0..3) => {
                let gap = self.up_to_bits(self.outputs.1.max(4).ilog2());
                self.outputs.1.saturating_add(gap).saturating_add(1)
            }
            (Role::Divisor | Role::Modulus, 0..=5) => self.round().max(2),
            (Role::Divisor | Role::Modulus, _) => self.up_to_bits(16).max(2),
            (Role::Amount, 1) => self.below(2) as i32,
            (Role::Bits, 1..3) => self.width * self.below(2) as i32,
            (_, 7) => self.signed(|guesser| guesser.up_to_bits(20)),
            _ => self.signed(Self::round),
        }
    }

    /// A number of up to `most` bits, with every length as likely.
    pub(super) fn up_to_bits(&mut self, most: u32) -> i32 {
        let bits = 1 + self.below(most as usize) as u32;
        (self.random.next_u32() >> (32 - bits)) as i32
    }

    fn signed(&mut self, draw: impl FnOnce(&mut Self) -> i32) -> i32 {
        let value = draw(self);
        if self.one_in(8) { value.wrapping_neg() } else { value }
    }

    /// A number that people write: small, a power of two, one less, or round in decimal.
    fn round(&mut self) -> i32 {
        let exponent = if self.one_in(4) { self.below(32) } else { self.below(17) };
        match self.below(8) {
            0..2 => self.below(11) as i32,
            2 => self.below(64) as i32,
            3 => 1 << exponent,
            4 => (1i32 << exponent).wrapping_sub(1),
            5 => 10i32.pow(1 + exponent as u32 / 4),
            _ => self.up_to_bits(7) * 10i32.pow(exponent as u32 / 6),
        }
    }

    /// A number of the examples, or one beside it.
    fn seen(&mut self, tests: &TestSet<'_>) -> i32 {
        let (example, params) =
            (tests.example(self.below(tests.count())), tests.task.signature().params().len());
        let field = example.inputs[..params].get(self.below(params + 1)).copied().unwrap_or(example.output);
        let value = field.get(self.below(field.len())).copied().unwrap_or(0);
        value.wrapping_add([0, 0, 0, 0, 1, -1][self.below(6)])
    }
}

/// The members of a bit set.
pub(super) fn members(set: u32) -> impl DoubleEndedIterator<Item = usize> + Clone {
    (0..(u32::BITS - set.leading_zeros()) as usize).filter(move |at| set >> at & 1 == 1)
}
