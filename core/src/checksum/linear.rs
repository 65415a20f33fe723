//! Any function that is linear over bits: each bit of the message flips its own bits of the check.

use core::fmt;

use super::code::constant;
use super::family::Offer;
use super::{Message, Rule, Solver, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::search::Cost;
use crate::solve::binary::{Equations, MOST_UNKNOWNS};

const MOST_BYTES: usize = MOST_UNKNOWNS / 8;
/// The longest period that is tried before each byte gets its own columns.
const LONGEST_PERIOD: usize = 4;

/// A function that is linear over bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    pub(super) width: u32,
    /// What each bit flips, eight to a byte from its lowest bit. They repeat after `period` bytes.
    pub(super) columns: [u32; MOST_UNKNOWNS],
    pub(super) period: usize,
    /// Whether the bytes are counted from the last.
    pub(super) from_end: bool,
    pub(super) constant: u64,
    /// How many columns were solved for.
    pub(super) rank: u32,
    pub(super) is_underdetermined: bool,
}

/// The bytes that share their columns, combined.
fn folded(message: &[i32], period: usize, from_end: bool) -> u128 {
    let (mut bytes, last) = ([0u8; MOST_BYTES], message.len().wrapping_sub(1));
    for (at, slot) in (0..message.len()).zip((0..period).cycle()) {
        bytes[slot] ^= message[if from_end { last - at } else { at }] as u8;
    }
    u128::from_le_bytes(bytes)
}

impl Linear {
    pub(super) fn value(&self, message: &[i32]) -> u64 {
        let bits = folded(message, self.period, self.from_end);
        let flips =
            self.columns[..8 * self.period].iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
        flips.fold(self.constant, |check, (_, &column)| check ^ u64::from(column))
    }

    pub(super) fn cost(&self) -> Cost {
        // A column that flips one bit or two is quicker to state than any other.
        let position = self.width.next_power_of_two().ilog2();
        let sparse =
            self.columns[..8 * self.period].iter().map(|column| 1 + (1 + position) * column.count_ones());
        3 + price(self.constant, self.width) + (self.rank * self.width).min(sparse.sum())
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>, bytes: &dyn fmt::Display) -> fmt::Result {
        match self.period {
            1 => write!(f, "a linear function of the xor of {bytes}"),
            _ => write!(
                f,
                "a linear function of the bits of {bytes}, from a table of {} entries",
                8 * self.period
            ),
        }
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let table = code.scratch();
        self.columns[..8 * self.period].iter().for_each(|&column| code.push(table, constant(column.into())));
        let check = code.variable(constant(self.constant));
        let (index, byte) = message.open(code, Span::Up);
        let mut row = 0.into();
        if self.period > 1 {
            let position = message.position(code, index, self.from_end);
            let slot = code.op(Op::Rem, position, self.period as i32);
            row = code.op(Op::Mul, 8, slot);
        }
        let bit = code.open_for(0, 8, Span::Up);
        let shifted = code.op(Op::Shr, byte, bit);
        let is_set = code.op(Op::And, shifted, 1);
        code.open_if(is_set);
        let entry = code.op(Op::Add, row, bit);
        let column = code.load(table, entry);
        code.update(check, Op::Xor, column);
        code.close();
        code.close();
        message.close(code);
        check.into()
    }
}

pub(super) fn solve(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (first, has_one_length) = (samples.all[0], samples.have_one_length());
    let longest = samples.all.iter().map(|sample| sample.message.len()).max().unwrap_or(0);
    let periods = (1..longest.min(LONGEST_PERIOD + 1))
        .chain(Some(longest).filter(|len| (1..=MOST_BYTES).contains(len)));
    for (period, from_end) in periods.flat_map(|period| [(period, false), (period, true)]) {
        if from_end && (has_one_length || period == 1) {
            continue;
        }
        let (mut equations, mut varied) = (Equations::default(), 0);
        let base = folded(first.message, period, from_end);
        let is_solvable = samples.all[1..].iter().all(|sample| {
            let bits = folded(sample.message, period, from_end) ^ base;
            varied |= bits;
            meter.spend(samples.work() + 10 * period as u64);
            equations.add(bits, (sample.check ^ first.check) as u32)
        });
        // With an equation for each column, anything fits.
        if !is_solvable || equations.rank() as usize + 1 >= samples.all.len() {
            continue;
        }
        meter.spend(8000);
        let (width, columns, rank) = (samples.width, equations.solution(), equations.rank());
        let is_underdetermined = rank < varied.count_ones();
        let mut linear = Linear { width, columns, period, from_end, constant: 0, rank, is_underdetermined };
        linear.constant = linear.value(first.message) ^ first.check;
        offer(Rule::Linear(linear), meter);
    }
}
