//! Fletcher's and Adler's checksums: a sum in one half, and the sum of its running values in the other.

use core::fmt;

use super::code::constant;
use super::family::Offer;
use super::{Message, Rule, Sample, Solver, mask, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::search::Cost;
use crate::solve::congruence::gcd;

const ADLER: u64 = 65521;

/// What the sums take in at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Element,
    /// Two bytes. A last one alone is followed by a zero.
    Word {
        low_first: bool,
    },
}

/// Two running sums under one modulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fletcher {
    pub(super) width: u32,
    pub(super) unit: Unit,
    pub(super) modulus: u64,
    pub(super) starts: [u64; 2],
    /// Whether the first sum is the high half.
    pub(super) first_high: bool,
}

impl Unit {
    /// The two sums from zeros, without a modulus, and the number of units.
    fn sums(self, message: &[i32]) -> [u64; 3] {
        let add = |[first, second, count]: [u64; 3], unit: i32| {
            [first + unit as u64, second + first + unit as u64, count + 1]
        };
        let Self::Word { low_first } = self else { return message.iter().copied().fold([0; 3], add) };
        let pairs = message.chunks(2).map(|pair| (pair[0], pair.get(1).copied().unwrap_or(0)));
        pairs.map(|(a, b)| if low_first { b << 8 | a } else { a << 8 | b }).fold([0; 3], add)
    }
}

impl Fletcher {
    pub(super) fn value(&self, message: &[i32]) -> u64 {
        let ([first, second, count], [a, b]) = (self.unit.sums(message), self.starts);
        let [first, second] = [a + first, b + count * a + second].map(|sum| sum % self.modulus);
        if self.first_high { first << (self.width / 2) | second } else { second << (self.width / 2) | first }
    }

    fn is_adler(&self) -> bool {
        (self.unit, self.modulus, self.starts, self.first_high) == (Unit::Element, ADLER, [1, 0], false)
    }

    pub(super) fn cost(&self) -> Cost {
        let half = self.width / 2;
        let modulus = if self.modulus >= mask(half) || self.modulus == ADLER { 2 } else { 2 + half };
        let starts: Cost = self.starts.iter().map(|&start| price(start, half)).sum();
        if self.is_adler() { 2 } else { modulus + starts + if self.unit == Unit::Element { 1 } else { 2 } }
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>, bytes: &dyn fmt::Display) -> fmt::Result {
        if self.is_adler() {
            return write!(f, "Adler-32 of {bytes}");
        }
        let unit = match self.unit {
            Unit::Element => "",
            Unit::Word { low_first: false } => " as 16-bit words",
            Unit::Word { low_first: true } => " as 16-bit words, low byte first",
        };
        write!(f, "a Fletcher checksum of {bytes}{unit} (two running sums modulo {}", self.modulus)?;
        if self.starts != [0, 0] {
            write!(f, " from 0x{:02X} and 0x{:02X}", self.starts[0], self.starts[1])?;
        }
        write!(f, ", the {} in the high half)", if self.first_high { "first" } else { "second" })
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let [first, second] = self.starts.map(|start| code.variable(constant(start)));
        let mut unit = if let Unit::Word { low_first } = self.unit {
            let len = code.op(Op::Sub, message.high, message.low);
            let padded = code.op(Op::Add, len, 1);
            let count = code.op(Op::Div, padded, 2);
            let word = code.open_for(0, count, Span::Up);
            let offset = code.op(Op::Mul, 2, word);
            let index = code.op(Op::Add, offset, message.low);
            let (a, next) = (message.load(code, index), code.op(Op::Add, index, 1));
            let b = code.variable(0);
            let is_there = code.op(Op::Lt, next, message.high);
            code.open_if(is_there);
            let byte = message.load(code, next);
            code.set(b, byte);
            code.close();
            let (high, low) = if low_first { (b.into(), a) } else { (a, b.into()) };
            let high = code.op(Op::Shl, high, 8);
            code.op(Op::Or, high, low)
        } else {
            message.open(code, Span::Up).1
        };
        for sum in [first, second] {
            let added = code.op(Op::Add, sum, unit);
            let reduced = super::sum::reduced(code, added, self.modulus);
            code.set(sum, reduced);
            unit = sum.into();
        }
        message.close(code);
        let (high, low) = if self.first_high { (first, second) } else { (second, first) };
        let high = code.op(Op::Shl, high, self.width as i32 / 2);
        code.op(Op::Or, high, low)
    }
}

pub(super) fn solve(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (width, half) = (samples.width, samples.width / 2);
    if width % 8 != 0 {
        return;
    }
    let units = [Unit::Element, Unit::Word { low_first: true }, Unit::Word { low_first: false }];
    let units = &units[..if width == 32 && samples.element_bits == 8 { 3 } else { 1 }];
    for (&unit, first_high) in units.iter().flat_map(|unit| [(unit, false), (unit, true)]) {
        // What the starts must add to each sum, and the number of units.
        let excess = |sample: &Sample<'_>| {
            let (mut halves, [first, second, count]) =
                ([sample.check & mask(half), sample.check >> half], unit.sums(sample.message));
            halves.rotate_left(first_high.into());
            [halves[0] as i64 - first as i64, halves[1] as i64 - second as i64, count as i64]
        };
        let [a, b, count] = excess(&samples.all[0]);
        let b = b.wrapping_sub(count.wrapping_mul(a));
        let (mut multiple, mut largest) = (0, 0);
        let is_possible = samples.all.iter().all(|sample| {
            let [first, second, count] = excess(sample);
            meter.spend(40 + samples.work());
            multiple =
                gcd(gcd(multiple, first.abs_diff(a)), second.wrapping_sub(count.wrapping_mul(a)).abs_diff(b));
            largest = largest.max(sample.check & mask(half)).max(sample.check >> half);
            multiple == 0 || multiple > largest
        });
        let usual = [mask(half) + 1, mask(half), ADLER];
        let moduli = usual.into_iter().chain(Some(multiple).filter(|multiple| !usual.contains(multiple)));
        let suits =
            |&modulus: &u64| (largest + 1..=mask(half) + 1).contains(&modulus) && multiple % modulus == 0;
        for modulus in moduli.filter(|_| is_possible).filter(suits) {
            let starts = [a, b].map(|start| start.rem_euclid(modulus as i64) as u64);
            offer(Rule::Fletcher(Fletcher { width, unit, modulus, starts, first_high }), meter);
        }
    }
}
