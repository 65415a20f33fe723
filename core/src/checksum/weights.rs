//! The weights of a sum. A sum is linear in them, so they are the solution of congruences.

use core::fmt;

use super::code::constant;
use super::family::Offer;
use super::sum::{Reduction, Sum, Term, are_digits, group, reduced, solve_ending};
use super::{Message, Sample, Samples, Solver};
use crate::lang::{Builder, Op, Operand, Var};
use crate::resume::Meter;
use crate::search::Cost;
use crate::solve::congruence::{MOST_TERMS, Solution, System};

const LONGEST_CYCLE: usize = 8;
/// A sum has a weight for each position only if they fit in a program of their own.
const MOST_POSITIONS: usize = 18;
/// The largest base of a number whose remainder is the check.
const LARGEST_BASE: u64 = 256;

type List = heapless::Vec<u32, MOST_POSITIONS>;

/// What each term of a sum is multiplied by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Weights {
    Equal,
    /// Those that make bytes into words.
    Words {
        bytes: u32,
        low_first: bool,
    },
    /// They repeat.
    Cycle {
        weights: List,
        from_end: bool,
    },
    /// They grow by a step.
    Ramp {
        first: u32,
        step: u32,
        from_end: bool,
    },
    /// One for each group of bits within a byte, from the lowest.
    Groups(List),
    /// One for each position of messages that have one length; or two, for its low and its high nibble.
    Each {
        weights: heapless::Vec<u32, { 2 * MOST_POSITIONS }>,
        of_nibbles: bool,
    },
    /// The terms are the digits of a number in this base. That is multiplied by `scale`, and has `added` added.
    Powers {
        base: u32,
        scale: u32,
        added: u32,
    },
}

fn position(index: usize, len: usize, from_end: bool) -> usize {
    if from_end { len - 1 - index } else { index }
}

impl Weights {
    /// Whether no weight was made to fit.
    pub(super) fn is_fixed(&self) -> bool {
        matches!(self, Self::Equal | Self::Words { .. })
    }

    pub(super) fn is_words(&self) -> bool {
        matches!(self, Self::Words { .. })
    }

    /// Whether a weighted term stays below about 2^16.
    pub(super) fn is_small(&self, term: Term) -> bool {
        match self {
            Self::Equal | Self::Words { bytes: 2, .. } => true,
            Self::Cycle { weights, .. } | Self::Groups(weights) => {
                term != Term::Square && weights.iter().all(|&weight| weight <= 256)
            }
            _ => false,
        }
    }

    /// The weights that were solved for.
    fn solved(&mut self) -> impl Iterator<Item = &mut u32> {
        let (list, more): (&mut [u32], _) = match self {
            Self::Cycle { weights, .. } | Self::Groups(weights) => (weights, None),
            Self::Each { weights, .. } => (weights, None),
            Self::Ramp { first, step, .. } => (core::slice::from_mut(first), Some(step)),
            Self::Powers { scale, .. } => (core::slice::from_mut(scale), None),
            Self::Equal | Self::Words { .. } => (&mut [], None),
        };
        list.iter_mut().chain(more)
    }

    /// Gives `add` what each solved weight is multiplied by, in parts, with the weight's number.
    #[inline]
    fn each_part(&self, term: Term, message: &[i32], mut add: impl FnMut(usize, u64)) {
        let len = message.len();
        for (index, &element) in message.iter().enumerate() {
            let value = term.of(element, index, len);
            match self {
                Self::Cycle { weights, from_end } => {
                    add(position(index, len, *from_end) % weights.len(), value)
                }
                Self::Ramp { from_end, .. } => {
                    add(0, value);
                    add(1, value * position(index, len, *from_end) as u64);
                }
                Self::Groups(weights) => {
                    let bits = 8 / weights.len();
                    (0..weights.len())
                        .for_each(|at| add(at, value >> (bits * at) & super::mask(bits as u32)));
                }
                Self::Each { weights, of_nibbles: false } if index < weights.len() => add(index, value),
                Self::Each { weights, of_nibbles: true } if 2 * index < weights.len() => {
                    add(2 * index, value & 15);
                    add(2 * index + 1, value >> 4);
                }
                _ => {}
            }
        }
    }

    /// `start` plus the weighted terms, give or take multiples of `modulus`.
    pub(super) fn total(&self, term: Term, message: &[i32], start: u64, modulus: u64) -> u64 {
        let terms =
            message.iter().enumerate().map(|(index, &element)| term.of(element, index, message.len()));
        let weighted = |weights: &[u32]| {
            let mut total = start;
            self.each_part(term, message, |at, part| {
                total = total.wrapping_add(part.wrapping_mul(weights[at].into()))
            });
            total
        };
        match *self {
            Self::Equal if term == Term::Element => {
                start + message.iter().map(|&element| element as u64).sum::<u64>()
            }
            Self::Equal => start + terms.sum::<u64>(),
            Self::Words { bytes, low_first } => {
                let lane = |index: u32| (if low_first { index } else { !index }) & (bytes - 1);
                start
                    + message
                        .iter()
                        .zip(0..)
                        .map(|(&byte, index)| (byte as u64) << (8 * lane(index)))
                        .sum::<u64>()
            }
            Self::Cycle { ref weights, .. } | Self::Groups(ref weights) => weighted(weights),
            Self::Each { ref weights, .. } => weighted(weights),
            Self::Ramp { first, step, .. } => weighted(&[first, step]),
            Self::Powers { base, scale, added } => {
                let number = terms.fold(0, |number, digit| (number * u64::from(base) + digit) % modulus);
                number * u64::from(scale) + u64::from(added)
            }
        }
    }

    pub(super) fn cost(&self, modulus: u64) -> Cost {
        let bits = modulus.next_power_of_two().ilog2();
        let price = |weight: u32| match u64::from(weight).min(modulus.saturating_sub(weight.into())) {
            0 | 1 => 2,
            size => (2 + bits).min(3 + 2 * size.ilog2()),
        };
        let listed: Cost = self.clone().solved().map(|weight| price(*weight)).sum();
        match *self {
            Self::Equal => 0,
            Self::Words { .. } => 2,
            Self::Powers { base: 10 | 256, added, .. } => 2 + listed + price(added),
            Self::Powers { added, .. } => 2 + bits + listed + price(added),
            _ => 3 + listed,
        }
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |from_end| if from_end { " from the last" } else { "" };
        let list = |f: &mut fmt::Formatter<'_>, weights: &[u32]| {
            weights
                .iter()
                .zip(0..)
                .try_for_each(|(weight, at)| write!(f, "{}{weight}", if at == 0 { " " } else { ", " }))
        };
        match *self {
            Self::Equal => Ok(()),
            Self::Words { bytes, low_first: false } => write!(f, " as {}-bit words", 8 * bytes),
            Self::Words { bytes, low_first: true } => {
                write!(f, " as {}-bit words, low byte first", 8 * bytes)
            }
            Self::Cycle { ref weights, .. } if weights.len() == 1 => write!(f, ", times {}", weights[0]),
            Self::Cycle { ref weights, from_end } => {
                f.write_str(", weighted")?;
                list(f, weights)?;
                write!(f, " in turn{}", end(from_end))
            }
            Self::Ramp { first, step, from_end } => {
                write!(f, ", weighted {first} and up by {step}{}", end(from_end))
            }
            Self::Groups(ref weights) => {
                write!(
                    f,
                    ", with each byte's {} weighted",
                    if weights.len() == 2 { "nibbles" } else { "bits" }
                )?;
                list(f, weights)?;
                f.write_str(" from the lowest")
            }
            Self::Each { ref weights, of_nibbles } => {
                f.write_str(if of_nibbles {
                    ", with each low and high nibble weighted"
                } else {
                    ", weighted"
                })?;
                list(f, weights)
            }
            Self::Powers { base, scale, added } => {
                write!(f, " in base {base}")?;
                if scale != 1 {
                    write!(f, ", times {scale}")?;
                }
                if added == 0 { Ok(()) } else { write!(f, ", plus {added}") }
            }
        }
    }

    /// Writes the whole sum, and says so, if it is not one loop that only adds.
    pub(super) fn write_unrolled(
        &self,
        code: &mut Builder,
        message: Message,
        term: Term,
        sum: Var,
        modulus: u64,
    ) -> bool {
        match *self {
            Self::Each { ref weights, of_nibbles } => {
                for (index, weights) in (0..).zip(weights.chunks(1 + usize::from(of_nibbles))) {
                    let index = code.op(Op::Add, message.low, index);
                    let element = message.load(code, index);
                    let value = term.write(code, message, (index, element));
                    add_groups(code, sum, value, weights);
                }
            }
            Self::Powers { base, scale, added } => {
                let turn = message.open(code, crate::lang::Span::Up);
                let (digit, shifted) = (term.write(code, message, turn), code.op(Op::Mul, sum, base as i32));
                let number = code.op(Op::Add, shifted, digit);
                let rest = reduced(code, number, modulus);
                code.set(sum, rest);
                message.close(code);
                code.update(sum, Op::Mul, scale as i32);
                code.update(sum, Op::Add, added as i32);
            }
            _ => return false,
        }
        true
    }

    /// Writes `sum` plus the weighted term of one turn.
    pub(super) fn write_turn(
        &self,
        code: &mut Builder,
        message: Message,
        (index, term): (Operand, Operand),
        sum: Var,
        modulus: u64,
    ) -> Operand {
        let weighted = match *self {
            Self::Words { bytes, low_first } => {
                let position = message.position(code, index, false);
                let lane = code.op(Op::Rem, position, bytes as i32);
                if bytes == 2 {
                    let high = code.op(Op::Shl, term, 8);
                    let is_high = code.op(Op::Eq, lane, i32::from(low_first));
                    code.select(is_high, high, term)
                } else {
                    let lane = if low_first { lane } else { code.op(Op::Sub, bytes as i32 - 1, lane) };
                    let shift = code.op(Op::Mul, 8, lane);
                    code.op(Op::Shl, term, shift)
                }
            }
            Self::Cycle { ref weights, from_end } => {
                let position = message.position(code, index, from_end);
                let slot = code.op(Op::Rem, position, weights.len() as i32);
                let mut choices = weights.iter().map(|&weight| constant(weight.into())).enumerate().rev();
                let last = choices.next().map_or(0.into(), |last| last.1);
                let weight = choices.fold(last, |later, (at, weight)| {
                    let is_its_turn = code.op(Op::Eq, slot, at as i32);
                    code.select(is_its_turn, weight, later)
                });
                code.op(Op::Mul, weight, term)
            }
            Self::Ramp { first, step, from_end } => {
                let position = message.position(code, index, from_end);
                let grown = code.op(Op::Mul, step as i32, position);
                let weight = code.op(Op::Add, grown, first as i32);
                let is_safe = step == 1 || modulus.is_power_of_two();
                let weight = if is_safe { weight } else { reduced(code, weight, modulus) };
                code.op(Op::Mul, weight, term)
            }
            Self::Groups(ref weights) => {
                add_groups(code, sum, term, weights);
                0.into()
            }
            _ => term,
        };
        code.op(Op::Add, sum, weighted)
    }
}

/// Adds each of the equal groups of the bits of `value`, times its weight.
fn add_groups(code: &mut Builder, sum: Var, value: Operand, weights: &[u32]) {
    for (at, &weight) in (0..).zip(weights).filter(|&(_, &weight)| weight != 0) {
        let part = group(code, value, 8 / weights.len() as u32, at);
        let weighted = code.op(Op::Mul, constant(weight.into()), part);
        code.update(sum, Op::Add, weighted);
    }
}

fn zeros<const N: usize>(count: usize) -> heapless::Vec<u32, N> {
    core::iter::repeat_n(0, count).collect()
}

fn main_term(samples: &Samples<'_>) -> Term {
    if are_digits(samples).0 { Term::Digit } else { Term::Element }
}

pub(super) fn solve_patterns(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (term, has_one_length) = (main_term(samples), samples.have_one_length());
    let longest = samples.all.iter().map(|sample| sample.message.len()).max().unwrap_or(0);
    if samples.element_bits == 8 {
        for term in [Term::Square, Term::XorPosition(0), Term::XorPosition(1)] {
            solve_ending(&Sum::of(samples.width, term, Weights::Equal), samples, meter, offer);
        }
    }
    let mut solve =
        |term, weights, counts_length| solve_weights(samples, (term, weights), counts_length, meter, offer);
    let cycle = |period, from_end| Weights::Cycle { weights: zeros(period), from_end };
    solve(term, cycle(1, false), !has_one_length);
    for &from_end in if has_one_length { &[false][..] } else { &[false, true] } {
        solve(term, Weights::Ramp { first: 0, step: 0, from_end }, from_end);
        (2..longest.min(LONGEST_CYCLE + 1)).for_each(|period| solve(term, cycle(period, from_end), false));
    }
    if samples.element_bits == 8 && term == Term::Element {
        [1, 4]
            .into_iter()
            .filter(|_| !has_one_length)
            .for_each(|bits| solve(Term::Groups(bits), cycle(1, false), true));
        solve(term, Weights::Groups(zeros(2)), !has_one_length);
        solve(term, Weights::Groups(zeros(8)), !has_one_length);
    }
}

pub(super) fn solve_positions(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (term, len) = (main_term(samples), samples.all[0].message.len());
    if !samples.have_one_length() || !(2..=MOST_POSITIONS).contains(&len) {
        return;
    }
    solve_weights(
        samples,
        (term, Weights::Each { weights: zeros(len), of_nibbles: false }),
        false,
        meter,
        offer,
    );
    if samples.element_bits == 8 && 2 * len <= MOST_POSITIONS && !are_digits(samples).1 {
        solve_weights(
            samples,
            (term, Weights::Each { weights: zeros(2 * len), of_nibbles: true }),
            false,
            meter,
            offer,
        );
    }
}

/// The moduli to try where they cannot be worked out: those just above the range of the checks.
fn likely_moduli(samples: &Samples<'_>, spread: u64) -> impl Iterator<Item = u64> + use<> {
    let is_prime =
        |number: u64| (2..number).take_while(|by| by * by <= number).all(|by| !number.is_multiple_of(by));
    let (ones, reach) = (samples.mask(), spread + 2 + 5 * spread / samples.all.len() as u64);
    let near = (spread + 1..=reach.min(ones).min(256))
        .filter(move |&modulus| modulus <= spread + 2 || is_prime(modulus));
    near.chain([65521].into_iter().filter(move |_| ones == 0xFFFF))
}

/// Fills in `weights`, and with `counts_length`, what each element adds besides.
fn solve_weights(
    samples: &Samples<'_>,
    (term, mut weights): (Term, Weights),
    counts_length: bool,
    meter: &mut Meter,
    offer: Offer<'_>,
) {
    let (count, first) = (weights.solved().count(), &samples.all[0]);
    let (terms, rows) = (count + usize::from(counts_length), samples.all.len() - 1);
    let add_parts = |sample: &Sample<'_>, parts: &mut [i64]| {
        weights.each_part(term, sample.message, |at, part| parts[at] += part as i64);
        parts[count..].iter_mut().for_each(|part| *part += sample.message.len() as i64);
    };
    let mut base = [0; MOST_TERMS];
    add_parts(first, &mut base[..terms]);
    let row = |at: usize, parts: &mut [i64]| {
        parts.iter_mut().zip(base).for_each(|(part, base)| *part = -base);
        add_parts(&samples.all[at + 1], parts);
        samples.all[at + 1].check as i64 - first.check as i64
    };
    let system = System { terms, rows, row: &row, row_work: 3 * samples.work() };
    let sum = Sum::of(samples.width, term, weights.clone());
    let ((low, high), ones) = (sum.bounds(samples), samples.mask());
    let mut moduli = heapless::Vec::<u64, 16>::new();
    match system.modulus_multiple(meter) {
        Some(0) => moduli.extend([ones + 1]),
        Some(multiple @ ..=0xFFFF_FFFF) => moduli.extend([multiple]),
        _ => moduli.extend([ones + 1, ones].into_iter().chain(likely_moduli(samples, high - low)).take(8)),
    }
    for multiple in moduli {
        let Some(solution) = system.solve(multiple, high - low + 1, meter) else { continue };
        // With an equation for each weight, anything fits.
        if solution.rank as usize + 1 >= rows {
            continue;
        }
        let varies = |at: usize| {
            (0..rows).any(|number| {
                let mut parts = [0; MOST_TERMS];
                row(number, &mut parts[..terms]);
                parts[at] != 0
            })
        };
        let is_underdetermined = (0..terms).filter(|&at| varies(at)).count() > solution.rank as usize;
        offer_solved(Sum { is_underdetermined, ..sum.clone() }, &solution, samples, meter, offer);
    }
}

/// Offers `sum` with the solved weights, or with their opposites and negated if those are smaller.
fn offer_solved(
    mut sum: Sum,
    solution: &Solution,
    samples: &Samples<'_>,
    meter: &mut Meter,
    offer: Offer<'_>,
) {
    let modulus = solution.modulus;
    let opposites = solution.weights.map(|weight| ((modulus - u64::from(weight)) % modulus) as u32);
    let size = |weights: &[u32]| weights.iter().map(|&weight| u64::from(weight)).sum::<u64>();
    let negated = size(&opposites) < size(&solution.weights);
    let mut values = if negated { opposites } else { solution.weights }.into_iter();
    sum.weights.solved().zip(&mut values).for_each(|(weight, value)| *weight = value);
    sum.per_element = values.next().unwrap_or(0);
    if matches!(&sum.weights, Weights::Cycle { weights, .. } if weights[..] == [1]) {
        sum.weights = Weights::Equal;
    }
    sum.offer_under(modulus, negated, samples, meter, offer);
}

/// Tries each base under each likely modulus. The scale and the constant follow.
pub(super) fn solve_powers(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (term, first) = (main_term(samples), &samples.all[0]);
    let (low, high) = Sum::of(samples.width, term, Weights::Equal).bounds(samples);
    for modulus in likely_moduli(samples, high - low).filter(|&modulus| modulus > 4 && samples.all.len() > 4)
    {
        // The usual bases come first, so that a small modulus does not rename them.
        let others =
            (2..modulus.min(LARGEST_BASE)).filter(|&base| base != 10 % modulus && base != 256 % modulus);
        for base in [10, 256].into_iter().chain(others).filter(|base| base % modulus > 1) {
            let weights = Weights::Powers { base: base as u32, scale: 1, added: 0 };
            let sum = Sum { reduction: Reduction::Modulo(modulus), ..Sum::of(samples.width, term, weights) };
            let number = sum.total(first.message) as i64;
            let row = |at: usize, parts: &mut [i64]| {
                parts[0] = sum.total(samples.all[at + 1].message) as i64 - number;
                samples.all[at + 1].check as i64 - first.check as i64
            };
            // Under a wrong base, two equations seldom agree.
            let [(a, b), (c, d)] = [0, 1].map(|at| {
                let mut part = [0];
                (row(at, &mut part), part[0])
            });
            meter.spend(15 * samples.work());
            if (a * d - b * c) % modulus as i64 != 0 {
                continue;
            }
            let system =
                System { terms: 1, rows: samples.all.len() - 1, row: &row, row_work: 6 * samples.work() };
            if let Some(solution) = system.solve(modulus, modulus, meter) {
                // Either sign is a matter of the scale, so the usual one for check digits is offered too.
                let opposite = (modulus - u64::from(solution.weights[0])) as u32;
                for (scale, negated) in [(solution.weights[0], false), (opposite, true)] {
                    let weights = Weights::Powers { base: base as u32, scale, added: 0 };
                    Sum { weights, ..sum.clone() }.offer_under(modulus, negated, samples, meter, offer);
                }
            }
        }
    }
}
