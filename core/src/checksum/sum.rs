//! Sums. What a sum must still add to make each check is the same for all, give or take multiples of the modulus.

use core::fmt;

use super::code::{call, constant, mirrored};
use super::family::Offer;
use super::finish::{Way, lifted};
use super::weights::Weights;
use super::{Finish, Message, Rule, Sample, Samples, Solver, mask, mirror, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::resume::Meter;
use crate::search::Cost;
use crate::solve::congruence::gcd;

/// Under a larger modulus that is no power of two, a weighted byte could overflow a program's numbers.
const LARGEST_ODD_MODULUS: u64 = 1 << 16;
/// The usual lowest values of a check: 0, 1, and the first digit, letter and printable character.
const BASES: [u64; 5] = [0, 1, b'0' as u64, b'A' as u64, b' ' as u64];

/// What an element adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Element,
    /// Its bits in the opposite order.
    Mirrored,
    /// The sum of its groups of this many bits.
    Groups(u32),
    /// The sum of its nibbles, each mirrored.
    MirroredNibbles,
    /// The value of an ASCII digit.
    Digit,
    /// Its square.
    Square,
    /// Its exclusive or with its position, counted from this number.
    XorPosition(u32),
    /// Luhn's: the digit, or at every other place from the last, the digits of its double.
    Luhn {
        doubles_last: bool,
    },
}

/// How a sum is kept small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reduction {
    /// The bits above the check's are dropped.
    Wrap,
    /// They are added back in at the bottom.
    Carry,
    Modulo(u64),
}

/// A sum of weighted terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sum {
    pub(super) width: u32,
    pub(super) term: Term,
    pub(super) weights: Weights,
    /// What each element adds besides, which makes the length count.
    pub(super) per_element: u32,
    pub(super) start: u64,
    pub(super) reduction: Reduction,
    pub(super) finish: Finish,
    /// Whether the check has the result's bits in the opposite order.
    pub(super) is_mirrored: bool,
    pub(super) is_underdetermined: bool,
}

impl Term {
    /// The value of the element at `index` among `len`.
    #[inline]
    pub(super) fn of(self, element: i32, index: usize, len: usize) -> u64 {
        let byte = element as u32;
        u64::from(match self {
            Self::Element => byte,
            Self::Mirrored => (byte as u8).reverse_bits().into(),
            Self::Groups(1) => byte.count_ones(),
            Self::Groups(2) => (byte >> 6) + (byte >> 4 & 3) + (byte >> 2 & 3) + (byte & 3),
            Self::Groups(_) => (byte >> 4) + (byte & 15),
            Self::MirroredNibbles => (byte.reverse_bits() >> 28) + (byte.reverse_bits() >> 24 & 15),
            Self::Digit => byte & 15,
            Self::Square => byte * byte,
            Self::XorPosition(first) => byte ^ (first + index as u32),
            Self::Luhn { doubles_last } if ((len - index) % 2 == 1) == doubles_last => {
                2 * (byte & 15) / 10 + 2 * (byte & 15) % 10
            }
            Self::Luhn { .. } => byte & 15,
        })
    }

    pub(super) fn write(
        self,
        code: &mut Builder,
        message: Message,
        (index, element): (Operand, Operand),
    ) -> Operand {
        match self {
            Self::Element => element,
            Self::Mirrored => mirrored(code, element, 8),
            Self::Groups(1) => call(code, "count_ones", &[element.into()]),
            Self::Groups(bits) => (0..8 / bits).rev().fold(0.into(), |sum, at| {
                let group = group(code, element, bits, at);
                code.op(Op::Add, sum, group)
            }),
            Self::MirroredNibbles => {
                let byte = mirrored(code, element, 8);
                Self::Groups(4).write(code, message, (index, byte))
            }
            Self::Digit => code.op(Op::And, element, 15),
            Self::Square => code.op(Op::Mul, element, element),
            Self::XorPosition(first) => {
                let position = message.position(code, index, false);
                let counted = code.op(Op::Add, position, first as i32);
                code.op(Op::Xor, element, counted)
            }
            Self::Luhn { doubles_last } => {
                let (digit, position) = (code.op(Op::And, element, 15), message.position(code, index, true));
                let (is_odd, double) = (code.op(Op::Rem, position, 2), code.op(Op::Mul, 2, digit));
                let (tens, ones) = (code.op(Op::Div, double, 10), code.op(Op::Rem, double, 10));
                let both = code.op(Op::Add, tens, ones);
                if doubles_last { code.select(is_odd, digit, both) } else { code.select(is_odd, both, digit) }
            }
        }
    }
}

/// The group of `bits` bits of a byte that has `at` others below it.
pub(super) fn group(code: &mut Builder, byte: Operand, bits: u32, at: u32) -> Operand {
    let shifted = code.op(Op::Shr, byte, (bits * at) as i32);
    if bits * (at + 1) == 8 { shifted } else { code.op(Op::And, shifted, constant(mask(bits))) }
}

/// `value`, which is not negative, under `modulus`.
pub(super) fn reduced(code: &mut Builder, value: Operand, modulus: u64) -> Operand {
    match modulus.is_power_of_two() {
        true => code.op(Op::And, value, constant(modulus - 1)),
        false => code.op(Op::Rem, value, constant(modulus)),
    }
}

impl Sum {
    pub(super) fn of(width: u32, term: Term, weights: Weights) -> Self {
        let (reduction, finish) = (Reduction::Wrap, Finish::default());
        let (is_mirrored, is_underdetermined) = (false, false);
        Self {
            width,
            term,
            weights,
            per_element: 0,
            start: 0,
            reduction,
            finish,
            is_mirrored,
            is_underdetermined,
        }
    }

    pub(super) fn modulus(&self) -> u64 {
        match self.reduction {
            Reduction::Wrap => 1 << self.width,
            Reduction::Carry => mask(self.width),
            Reduction::Modulo(modulus) => modulus,
        }
    }

    /// The sum before it is reduced.
    pub(super) fn total(&self, message: &[i32]) -> u64 {
        let length = u64::from(self.per_element) * message.len() as u64;
        self.weights.total(self.term, message, self.start, self.modulus()).wrapping_add(length)
    }

    /// Turns a result into its check, or back.
    fn presented(&self, value: u64) -> u64 {
        if self.is_mirrored { mirror(value, self.width) } else { value }
    }

    pub(super) fn value(&self, message: &[i32]) -> u64 {
        let total = self.total(message);
        let reduced = match self.reduction {
            Reduction::Wrap => total,
            Reduction::Carry => total.checked_sub(1).map_or(0, |less| less % self.modulus() + 1),
            Reduction::Modulo(modulus) => total % modulus,
        };
        self.presented(self.finish.apply(reduced, mask(self.width)))
    }

    /// Whether it is what the sum lacks to a multiple of the modulus, as most check digits are.
    fn is_complement(&self) -> bool {
        matches!(self.reduction, Reduction::Modulo(modulus) if self.finish.negated && self.start == modulus - 1)
            && !matches!(self.weights, Weights::Powers { .. })
    }

    pub(super) fn is_plain(&self) -> bool {
        self.weights.is_fixed() && self.start == 0 && self.finish.is_plain(self.width)
    }

    pub(super) fn cost(&self) -> Cost {
        let term = match self.term {
            Term::Element => 1,
            Term::Groups(4) | Term::Digit => 2,
            Term::Mirrored | Term::Groups(1) | Term::Luhn { .. } => 3,
            Term::Groups(_) | Term::MirroredNibbles | Term::Square | Term::XorPosition(_) => 5,
        };
        let bits = self.modulus().next_power_of_two().ilog2();
        let start = if self.is_complement() { 0 } else { price(self.start, bits) - 1 };
        let ending = match self.reduction {
            Reduction::Wrap => self.finish.cost(self.width),
            // Words are more often summed this way than any other.
            Reduction::Carry if self.weights.is_words() => 1 + start,
            Reduction::Carry => 3 + start,
            Reduction::Modulo(modulus) => {
                let is_round = modulus.is_power_of_two() || modulus == 10 || modulus == mask(self.width);
                let base = self.finish.add + 1 - if self.finish.negated { modulus } else { 1 };
                let base = if base == 0 {
                    0
                } else if base < 3 || BASES.contains(&base) {
                    2
                } else {
                    price(base, self.width)
                };
                start + base + if is_round { 4 } else { 2 + bits }
            }
        };
        let length = if self.per_element == 0 { 0 } else { 2 + price(self.per_element.into(), bits) };
        term + self.weights.cost(self.modulus()) + length + ending + Cost::from(self.is_mirrored)
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>, bytes: &dyn fmt::Display) -> fmt::Result {
        match self.term {
            _ if matches!(self.weights, Weights::Powers { .. }) => write!(f, "the value of {bytes}"),
            Term::Element => write!(f, "the sum of {bytes}"),
            Term::Mirrored => write!(f, "the sum of {bytes}, each with its bits mirrored"),
            Term::Groups(1) => write!(f, "the number of ones in {bytes}"),
            Term::Groups(2) => write!(f, "the sum of the bit pairs of {bytes}"),
            Term::Groups(_) => write!(f, "the sum of the nibbles of {bytes}"),
            Term::MirroredNibbles => {
                write!(f, "the sum of the nibbles of {bytes}, each with its bits mirrored")
            }
            Term::Digit => write!(f, "the sum of the digits in {bytes}"),
            Term::Square => write!(f, "the sum of the squares of {bytes}"),
            Term::XorPosition(first) => write!(f, "the sum of {bytes}, each xor its position from {first}"),
            Term::Luhn { .. } => write!(f, "Luhn's sum of {bytes}"),
        }?;
        self.weights.describe(f)?;
        match self.per_element {
            0 => {}
            1 => f.write_str(", plus their number")?,
            times => write!(f, ", plus {times} times their number")?,
        }
        if self.start != 0 && !self.is_complement() {
            write!(f, ", from {}", self.start)?;
        }
        let mut finish = self.finish;
        match self.reduction {
            Reduction::Wrap => {}
            Reduction::Carry => f.write_str(", with end-around carry")?,
            Reduction::Modulo(modulus) if self.is_complement() => {
                write!(f, ", negated modulo {modulus}")?;
                finish = Finish { add: finish.add + 1 - modulus, ..Finish::default() };
            }
            Reduction::Modulo(modulus) => write!(f, ", modulo {modulus}")?,
        }
        finish.describe(f, self.width)?;
        f.write_str(if self.is_mirrored { ", and mirrored" } else { "" })
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let (modulus, width) = (self.modulus(), self.width);
        let sum = code.variable(constant(if self.is_complement() { 0 } else { self.start }));
        // A small term cannot overflow the sum of a message of any sensible length.
        let is_small = self.weights.is_small(self.term) && self.per_element <= 256;
        let reduces_each_turn = !modulus.is_power_of_two() && !is_small;
        let reduce = |code: &mut Builder, value: Operand| {
            if self.reduction != Reduction::Carry {
                return reduced(code, value, modulus);
            }
            let (low, high) =
                (code.op(Op::And, value, constant(modulus)), code.op(Op::Ushr, value, width as i32));
            code.op(Op::Add, low, high)
        };
        if !self.weights.write_unrolled(code, message, self.term, sum, modulus) {
            let turn = message.open(code, Span::Up);
            let term = self.term.write(code, message, turn);
            let added = self.weights.write_turn(code, message, (turn.0, term), sum, modulus);
            let added = code.op(Op::Add, added, self.per_element as i32);
            let kept = if reduces_each_turn { reduce(code, added) } else { added };
            code.set(sum, kept);
            message.close(code);
        }
        let (mut total, mut finish) = (sum.into(), self.finish);
        if self.reduction == Reduction::Carry {
            code.line(crate::lang::Line::While(crate::lang::Expr::new(Op::Ushr, sum, width as i32)));
            let folded = reduce(code, total);
            code.set(sum, folded);
            code.close();
        } else if self.reduction != Reduction::Wrap {
            total = reduce(code, total);
        }
        if self.is_complement() {
            let lack = code.op(Op::Sub, constant(modulus), total);
            (total, finish) =
                (reduce(code, lack), Finish { add: finish.add + 1 - modulus, ..Finish::default() });
        }
        let value = finish.write(code, total, width, self.reduction != Reduction::Wrap);
        if self.is_mirrored { mirrored(code, value, width) } else { value }
    }

    /// The lowest and the highest of the samples' results.
    pub(super) fn bounds(&self, samples: &Samples<'_>) -> (u64, u64) {
        let results = samples.all.iter().map(|sample| self.presented(sample.check));
        results.fold((u64::MAX, 0), |(low, high), result| (low.min(result), high.max(result)))
    }

    /// Offers it under `modulus`, with each start and finish that suits the first sample and the range of the checks.
    pub(super) fn offer_under(
        &self,
        modulus: u64,
        negated: bool,
        samples: &Samples<'_>,
        meter: &mut Meter,
        offer: Offer<'_>,
    ) {
        let (first, ones) = (&samples.all[0], samples.mask());
        let mut sum = Self { reduction: Reduction::Modulo(modulus), ..self.clone() };
        let (total, result) = (sum.total(first.message), self.presented(first.check));
        if modulus == ones + 1 {
            let finish = if negated { Way::Subtract } else { Way::Add }.fitting(total, result, ones);
            return offer(Rule::Sum(Self { reduction: Reduction::Wrap, finish, ..sum }), meter);
        }
        // A check that can never reach its top byte is a narrower one.
        if !(ones / 256 + 2..=ones).contains(&modulus)
            || modulus > LARGEST_ODD_MODULUS && !modulus.is_power_of_two()
        {
            return;
        }
        let (low, high) = self.bounds(samples);
        let (total, result) = ((total % modulus) as i64, result as i64);
        let residue = |value: i64| value.rem_euclid(modulus as i64) as u64;
        // The base that leaves no start, and the one of ISO 7064's two check digits.
        let natural = residue(if negated { result + total + 1 } else { result - total });
        let is_iso = modulus == 97 && matches!(self.weights, Weights::Powers { .. });
        let suits = |&base: &u64| base <= low && high < base + modulus && base + modulus - 1 <= ones;
        let usual = if is_iso { &[2, 0][..] } else { &BASES }.iter().copied().filter(suits);
        let mut bases: heapless::Vec<_, 4> = usual.take(if modulus == ones { 2 } else { 1 }).collect();
        if !bases.contains(&natural) && suits(&natural) {
            bases.extend([natural]);
        }
        for &base in if bases.is_empty() { core::slice::from_ref(&low) } else { &bases } {
            let add = if negated { base + modulus - 1 } else { base };
            sum.reduction = Reduction::Modulo(modulus);
            sum.finish = Finish { negated, add, xor: 0 };
            sum.start = residue(if negated { add as i64 - result } else { result - add as i64 } - total);
            if modulus == ones && base == u64::from(!negated) && self.weights.is_fixed() {
                (sum.reduction, sum.start) = (Reduction::Carry, (sum.start + 1) % modulus);
                sum.finish = Finish { xor: if negated { ones } else { 0 }, ..Finish::default() };
            }
            if let Weights::Powers { added, .. } = &mut sum.weights {
                (*added, sum.start) = (core::mem::take(&mut sum.start) as u32, 0);
            }
            offer(Rule::Sum(sum.clone()), meter);
        }
    }
}

/// Whether every element is an ASCII digit, and whether every one is that or a digit's value.
pub(super) fn are_digits(samples: &Samples<'_>) -> (bool, bool) {
    let all = |digits: core::ops::RangeInclusive<i32>| {
        samples.all.iter().all(|sample| sample.message.iter().all(|element| digits.contains(element)))
    };
    let are_ascii = all(48..=57);
    (are_ascii, are_ascii || all(0..=9))
}

pub(super) fn solve(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let width = samples.width;
    let plain = |term| Sum::of(width, term, Weights::Equal);
    solve_ending(&plain(Term::Element), samples, meter, offer);
    if samples.element_bits != 8 {
        return;
    }
    let (are_ascii, are_digits) = are_digits(samples);
    let terms = [
        (Term::Groups(4), !are_digits),
        (Term::Groups(1), width <= 16),
        (Term::Mirrored, true),
        (Term::Groups(2), width <= 8),
        (Term::Digit, are_ascii),
        (Term::Luhn { doubles_last: true }, are_digits),
        (Term::Luhn { doubles_last: false }, are_digits),
    ];
    for (term, _) in terms.into_iter().filter(|term| term.1) {
        solve_ending(&plain(term), samples, meter, offer);
    }
    solve_ending(&Sum { is_mirrored: true, ..plain(Term::Mirrored) }, samples, meter, offer);
    for is_mirrored in [false, true].into_iter().filter(|_| width <= 8) {
        solve_ending(&Sum { is_mirrored, ..plain(Term::MirroredNibbles) }, samples, meter, offer);
    }
    for bytes in [2, 4].into_iter().filter(|&bytes| width == 8 * bytes || width == 32) {
        for low_first in [false, true] {
            solve_ending(
                &Sum::of(width, Term::Element, Weights::Words { bytes, low_first }),
                samples,
                meter,
                offer,
            );
        }
    }
}

/// Finds the modulus, the sign and the constants for a sum whose terms and weights are known.
pub(super) fn solve_ending(sum: &Sum, samples: &Samples<'_>, meter: &mut Meter, offer: Offer<'_>) {
    let (first, ones) = (&samples.all[0], samples.mask());
    let pair = |sample: &Sample<'_>| (sum.total(sample.message), sum.presented(sample.check));
    let (base_total, base_result) = pair(first);
    // For each sign, a multiple of the modulus.
    let (mut multiples, mut low, mut high) = ([0, 0], base_result, base_result);
    let mut has_parity = true;
    for (total, result) in samples.all[1..].iter().map(pair) {
        meter.spend(30 + samples.work() / 2);
        let (grown, changed) = (total.wrapping_sub(base_total) as i64, result as i64 - base_result as i64);
        multiples = [
            gcd(multiples[0], changed.abs_diff(grown)),
            gcd(multiples[1], changed.abs_diff(grown.wrapping_neg())),
        ];
        (low, high, has_parity) =
            (low.min(result), high.max(result), has_parity && (grown ^ changed) & 1 == 0);
        if !has_parity && multiples.iter().all(|multiple| (1..=high - low).contains(multiple)) {
            return;
        }
    }
    for (multiple, negated) in multiples.into_iter().zip([false, true]) {
        let usual = [ones + 1, ones];
        let solved = (1..=4)
            .filter(|part| multiple % part == 0)
            .map(|part| multiple / part)
            .find(|&part| part <= ones + 1);
        let moduli = usual.into_iter().chain(solved.filter(|modulus| !usual.contains(modulus)));
        for modulus in moduli.filter(|&modulus| modulus > (high - low).max(1) && multiple % modulus == 0) {
            sum.offer_under(modulus, negated, samples, meter, offer);
        }
    }
    if !has_parity {
        return;
    }
    // Flipped bits, perhaps of a sum that did not start at 0.
    let finish =
        |add: u64| Finish { negated: false, add, xor: (base_total.wrapping_add(add) ^ base_result) & ones };
    let add = lifted(ones, |add, known| {
        samples.all.iter().map(pair).all(|(total, result)| {
            meter.spend(samples.work() / 2);
            (finish(add).apply(total, ones) ^ result) & known == 0
        })
    });
    // With all or none of the bits flipped, it is one of those above.
    if let Some(finish) = add.map(finish).filter(|finish| finish.xor != 0 && finish.xor != ones) {
        offer(Rule::Sum(Sum { finish, ..sum.clone() }), meter);
    }
}
