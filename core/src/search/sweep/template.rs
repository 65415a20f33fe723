//! The ways to update a register, in the order that they are tried.

use crate::lang::Builder;
use crate::lang::{Array, Op, Operand, Span, Var};
use crate::search::costs::{Cost, Costs, Part};

/// Wider constants than this are not swept.
const MOST_VALUES: u32 = 1 << 16;
/// Sweeping both holes together is worth this many pairs.
const MOST_PAIRS: u64 = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Update {
    Rotate,
    Multiply,
    /// Shifts one bit out `turns` times, and flips the constant's bits whenever that bit was set.
    Feedback {
        leftward: bool,
        turns: u8,
    },
}

const UPDATES: [Update; 6] = [
    Update::Rotate,
    Update::Multiply,
    Update::Feedback { leftward: true, turns: 8 },
    Update::Feedback { leftward: false, turns: 8 },
    Update::Feedback { leftward: true, turns: 1 },
    Update::Feedback { leftward: false, turns: 1 },
];
/// How many elements the loop leaves out at each end, and what that costs.
const TRIMS: [(i32, i32, Cost); 5] = [(0, 0, 0), (1, 0, 4), (0, 1, 5), (2, 0, 5), (1, 1, 6)];

/// Which update constants go on to have their starting value swept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sieve {
    /// Those that explain two examples from a start of all zeros.
    FromZeros,
    FromOnes,
    /// Those that explain two examples whose start cancels. Only from here on is every start tried.
    AnyStart,
    All,
}

#[derive(Clone, Copy)]
pub(super) struct Template {
    update: Update,
    pub(super) mix: Op,
    mixes_first: bool,
    bits: i32,
    pub(super) trim: (i32, i32, Cost),
    pub(super) sieve: Sieve,
}

impl Template {
    /// The templates in the order they are tried; `bits` is the narrowest register for the outputs.
    pub(super) fn nth(mut index: usize, bits: i32) -> Option<Self> {
        let mut digit = |base: usize| {
            let digit = index % base;
            index /= base;
            digit
        };
        let (mix, mixes_first, update) =
            ([Op::Xor, Op::Add][digit(2)], digit(2) == 0, UPDATES[digit(UPDATES.len())]);
        let (bits, sieve) = (
            [bits, 32][digit(if bits < 32 { 2 } else { 1 })],
            [Sieve::FromZeros, Sieve::FromOnes, Sieve::AnyStart, Sieve::All][digit(4)],
        );
        Some(Self { update, mix, mixes_first, bits, sieve, trim: *TRIMS.get(index)? })
    }

    /// What it costs without its constants. A rotation is also a doubling until a bit wraps around.
    pub(super) fn cost(&self, costs: &Costs) -> Cost {
        costs.of(Part::Register) + self.trim.2 + if self.update == Update::Rotate { 4 } else { 0 }
    }

    /// Whether the register's low bits depend only on the low bits of the constants.
    pub(super) fn can_be_lifted(&self) -> bool {
        self.update == Update::Multiply
    }

    pub(super) fn has_wide_feedback(&self) -> bool {
        matches!(self.update, Update::Feedback { .. }) && self.bits == 32
    }

    pub(super) fn is_leftward(&self) -> bool {
        matches!(self.update, Update::Feedback { leftward: true, .. })
    }

    pub(super) fn mask(&self) -> i32 {
        (u32::MAX >> (32 - self.bits)) as i32
    }

    pub(super) fn constants(&self) -> u32 {
        if self.update == Update::Rotate { self.bits as u32 } else { self.starts() }
    }

    pub(super) fn starts(&self) -> u32 {
        (self.mask() as u32).saturating_add(1).min(MOST_VALUES)
    }

    /// If the update distributes over mixing, the start cancels between inputs of the same length.
    pub(super) fn is_linear(&self) -> bool {
        (self.update == Update::Multiply) == (self.mix == Op::Add)
    }

    pub(super) fn is_worth_trying(&self, twins: bool, output_bits: i32) -> bool {
        let plausible = match self.update {
            Update::Feedback { turns, .. } => {
                self.mix == Op::Xor
                    && self.bits == output_bits
                    && (self.mixes_first || turns == 1)
                    && (self.bits < 32 || turns == 8)
            }
            Update::Rotate => self.bits == output_bits,
            Update::Multiply => self.bits == output_bits || self.mix == Op::Add,
        };
        let pairs = u64::from(self.constants()) * u64::from(self.starts());
        let start_cancels = twins && self.is_linear();
        plausible
            && match self.sieve {
                Sieve::FromZeros => true,
                _ if self.can_be_lifted() => false,
                sieve if self.has_wide_feedback() => sieve == Sieve::FromOnes,
                Sieve::FromOnes => !start_cancels,
                Sieve::AnyStart => start_cancels,
                Sieve::All => !start_cancels && pairs <= MOST_PAIRS,
            }
    }

    /// Writes the loop and gives the register.
    pub(super) fn write(&self, code: &mut Builder, data: Array, constant: Operand, start: Operand) -> Var {
        let (register, mask) = (code.variable(start), self.mask());
        let end = code.op(Op::Sub, Operand::Len(data), self.trim.1);
        let index = code.open_for(self.trim.0, end, Span::Up);
        let mut element = code.load(data, index);
        if self.update == (Update::Feedback { leftward: true, turns: 8 }) {
            element = code.op(Op::Shl, element, self.bits - 8);
        }
        let mix = |code: &mut Builder| {
            let mixed = code.op(self.mix, register, element);
            let kept = code.op(Op::And, mixed, if self.mix == Op::Add { mask } else { -1 });
            code.set(register, kept);
        };
        if self.mixes_first {
            mix(code);
        }
        let repeats = matches!(self.update, Update::Feedback { turns: 2.., .. });
        let updated = match self.update {
            Update::Multiply => code.op(Op::Mul, register, constant),
            Update::Rotate => {
                let (left, rest) =
                    (code.op(Op::Shl, register, constant), code.op(Op::Sub, self.bits, constant));
                let right = code.op(Op::Ushr, register, rest);
                code.op(Op::Or, left, right)
            }
            Update::Feedback { leftward, turns } => {
                if repeats {
                    code.open_for(0, i32::from(turns), Span::Up);
                }
                let falling = code.op(Op::And, register, if leftward { 1 << (self.bits - 1) } else { 1 });
                let shifted = code.op(if leftward { Op::Shl } else { Op::Ushr }, register, 1);
                let flipped = code.op(Op::Xor, shifted, constant);
                code.select(falling, flipped, shifted)
            }
        };
        let overflows = !matches!(self.update, Update::Feedback { leftward: false, .. })
            && (self.mixes_first || self.mix == Op::Xor);
        let kept = code.op(Op::And, updated, if overflows { mask } else { -1 });
        code.set(register, kept);
        if repeats {
            code.close();
        }
        if !self.mixes_first {
            mix(code);
        }
        code.close();
        register
    }

    /// The constant that turns the register into `output`.
    pub(super) fn finisher(&self, register: i32, output: i32) -> i32 {
        self.mask() & if self.mix == Op::Add { output.wrapping_sub(register) } else { output ^ register }
    }
}
