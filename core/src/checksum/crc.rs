//! Cyclic redundancy checks.
//!
//! As polynomials over bits, a message followed by its check is a multiple of the CRC's polynomial, give or take what
//! the start and the final xor add. That depends only on the length, so it cancels among messages, and the greatest
//! common divisor of what is left holds the polynomial.

use super::code::{constant, shift_out};
use super::family::Offer;
use super::{Message, Rule, Sample, Samples, Solver, mask, mirror, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::resume::{Meter, Work};
use crate::search::Cost;
use crate::solve::modular::gcd;
use crate::solve::polynomial::{Polynomial, common_ratio, each_divisor};

/// A CRC, by the parameters of Williams's model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crc {
    /// From 3 to 64.
    pub width: u32,
    /// The polynomial without its highest term.
    pub poly: u64,
    /// The register's first value, unreflected.
    pub init: u64,
    /// Whether each byte goes in lowest bit first.
    pub reflect_in: bool,
    /// Whether the register is mirrored to make the check.
    pub reflect_out: bool,
    /// The bits that are flipped last.
    pub xor_out: u64,
    /// The bits of each element: 8, or 1 for an array of bits.
    pub element_bits: u32,
    /// The bits of the last element that count, if not all.
    pub last_bits: Option<u32>,
}

impl Crc {
    /// An element with its first bit highest.
    fn ordered(&self, element: i32) -> u64 {
        let element = element as u8;
        (if self.reflect_in { element.reverse_bits() >> (8 - self.element_bits) } else { element }).into()
    }

    fn presented(&self, register: u64) -> u64 {
        if self.reflect_out { mirror(register, self.width) } else { register }
    }

    /// The bits that count in a message of `len` elements.
    fn bits(&self, len: usize) -> usize {
        let unused = self.last_bits.map_or(0, |bits| self.element_bits - bits);
        (len * self.element_bits as usize).saturating_sub(unused as usize)
    }

    /// The register after `bits` bits of `message`, and of zeros after that.
    fn run(&self, start: u64, message: &[i32], mut bits: usize) -> u64 {
        let spare = 64 - self.width;
        let (poly, mut register, mut elements) = (self.poly << spare, start << spare, message.iter());
        while bits > 0 {
            register ^=
                elements.next().map_or(0, |&element| self.ordered(element)) << (64 - self.element_bits);
            let turns = bits.min(self.element_bits as usize);
            for _ in 0..turns {
                register = register << 1 ^ poly & (register as i64 >> 63) as u64;
            }
            bits -= turns;
        }
        register >> spare
    }

    pub(super) fn value(&self, message: &[i32]) -> u64 {
        self.presented(self.run(self.init, message, self.bits(message.len()))) ^ self.xor_out
    }

    /// Its name in the catalogue, such as `CRC-16/MODBUS`.
    #[cfg(feature = "checksum")]
    pub fn name(&self) -> Option<impl core::fmt::Display + use<>> {
        super::catalogue::name(self)
    }

    pub(super) fn cost(&self) -> Cost {
        let constants = price(self.init, self.width) + price(self.xor_out, self.width);
        let crossed = if self.reflect_in == self.reflect_out { 0 } else { 3 };
        let stated = self.width + constants + crossed;
        #[cfg(feature = "checksum")]
        return stated.min(super::catalogue::cost(self, constants));
        #[cfg(not(feature = "checksum"))]
        stated
    }

    #[cfg(feature = "checksum")]
    pub(super) fn describe(
        &self,
        f: &mut core::fmt::Formatter<'_>,
        bytes: &dyn core::fmt::Display,
    ) -> core::fmt::Result {
        if let Some(name) = self.name() {
            return write!(f, "{name} of {bytes}");
        }
        let (Self { width, poly, init, xor_out, .. }, digits) = (self, self.width.div_ceil(4) as usize);
        let reflection = match (self.reflect_in, self.reflect_out) {
            (false, false) => "not reflected",
            (true, true) => "reflected",
            (true, false) => "input reflected",
            (false, true) => "output reflected",
        };
        write!(f, "a CRC-{width} of {bytes} (polynomial 0x{poly:0digits$X}, start 0x{init:0digits$X}, ")?;
        write!(f, "{reflection}, final xor 0x{xor_out:0digits$X})")
    }

    /// The polynomial and the start as a register of `bits` bits holds them, and how far that is shifted left.
    pub fn in_register(&self, bits: u32) -> (u64, u64, u32) {
        if self.reflect_in {
            return (mirror(self.poly, self.width), mirror(self.init, self.width), 0);
        }
        let spare = bits - self.width;
        (self.poly << spare, self.init << spare, spare)
    }

    /// Opens the loop over the bits of the element at `index`.
    fn open_bits(&self, code: &mut Builder, message: Message, index: Operand) {
        let mut turns = (self.element_bits as i32).into();
        if let Some(bits) = self.last_bits.filter(|_| cfg!(feature = "checksum")) {
            let last = code.op(Op::Sub, message.high, 1);
            let is_last = code.op(Op::Eq, index, last);
            turns = code.select(is_last, (bits as i32).into(), turns);
        }
        code.open_for(0, turns, Span::Up);
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let bits = self.width.max(self.element_bits);
        let (taps, start, spare) = self.in_register(bits);
        let register = code.variable(constant(start));
        let (index, element) = message.open(code, Span::Up);
        let placed =
            code.op(Op::Shl, element, if self.reflect_in { 0 } else { (bits - self.element_bits) as i32 });
        code.update(register, Op::Xor, placed);
        if self.element_bits > 1 {
            self.open_bits(code, message, index);
        }
        shift_out(code, register, taps, bits, self.reflect_in);
        if self.element_bits > 1 {
            code.close();
        }
        message.close(code);
        let value = code.op(Op::Ushr, register, spare as i32);
        #[cfg(feature = "checksum")]
        let value = if self.reflect_in == self.reflect_out {
            value
        } else {
            super::code::mirrored(code, value, self.width)
        };
        code.op(Op::Xor, value, constant(self.xor_out))
    }

    /// The same in two words, for more than 32 bits.
    #[cfg(feature = "checksum")]
    pub(super) fn write_wide(&self, code: &mut Builder, message: Message) -> [Operand; 2] {
        let (taps, start, spare) = self.in_register(64);
        let [low, high] = [start, start >> 32].map(|word| code.variable(constant(word)));
        // Bits go in and fall out at the outer word.
        let (outer, inner, outward, inward) =
            if self.reflect_in { (low, high, Op::Ushr, Op::Shl) } else { (high, low, Op::Shl, Op::Ushr) };
        let (index, element) = message.open(code, Span::Up);
        let placed =
            code.op(Op::Shl, element, if self.reflect_in { 0 } else { 32 - self.element_bits as i32 });
        code.update(outer, Op::Xor, placed);
        self.open_bits(code, message, index);
        let falling = code.op(Op::And, outer, if self.reflect_in { 1 } else { i32::MIN });
        let (kept, carried) = (code.op(outward, outer, 1), code.op(inward, inner, 31));
        let joined = code.op(Op::Or, kept, carried);
        code.set(outer, joined);
        code.update(inner, outward, 1);
        code.open_if(falling);
        code.update(low, Op::Xor, constant(taps));
        code.update(high, Op::Xor, constant(taps >> 32));
        code.close();
        code.close();
        message.close(code);
        let mut words = [low.into(), high.into()];
        if spare > 0 {
            let (kept, carried) =
                (code.op(Op::Ushr, low, spare as i32), code.op(Op::Shl, high, 32 - spare as i32));
            words = [code.op(Op::Or, kept, carried), code.op(Op::Ushr, high, spare as i32)];
        }
        super::rule::flipped(code, words, self.xor_out)
    }

    /// Adds a message followed by its check, times x to the power `shift`. The start and the final xor are left out.
    fn add_word(&self, to: &mut Polynomial<'_>, sample: &Sample<'_>, shift: usize) {
        // The unused bits of a last byte are zeros, so the check may overlap them.
        let unused = sample.message.len() * self.element_bits as usize - self.bits(sample.message.len());
        let digits = sample.message.iter().rev().map(|&element| self.ordered(element));
        to.add_digits(digits, self.element_bits as usize, shift + self.width as usize);
        to.add(&[self.presented(sample.check)], shift + unused);
    }
}

pub(super) fn solve(solver: &mut Solver<'_>, offer: Offer<'_>) {
    let Samples { width, element_bits, last_bits, .. } = solver.samples;
    let may_cross = cfg!(feature = "checksum") && width <= 32;
    for (reflect_in, reflect_out) in [(false, false), (true, true), (false, true), (true, false)] {
        if reflect_in != reflect_out && (!may_cross || element_bits == 1 && reflect_in) {
            continue;
        }
        let mut shape = Crc {
            width,
            poly: 0,
            init: 0,
            reflect_in,
            reflect_out,
            xor_out: 0,
            element_bits,
            last_bits: None,
        };
        solve_shape(solver, shape, offer);
        if last_bits.is_some() {
            shape.last_bits = last_bits;
            solve_shape(solver, shape, offer);
        }
    }
}

/// Finds the polynomial, the start and the final xor of a CRC that is otherwise like `shape`.
fn solve_shape(Solver { samples, words, meter }: &mut Solver<'_>, shape: Crc, offer: Offer<'_>) {
    let ([mut shared, mut multiple], width) = (Polynomial::several(words), shape.width as usize);
    let (element_bits, room) = (shape.element_bits as usize, shared.room());
    let len = |sample: &Sample<'_>| sample.message.len();
    let usable =
        || samples.all.iter().filter(move |sample| 2 * element_bits * len(sample) + 2 * width <= room);
    let first_as_long = |sample| usable().find(|other| len(other) == len(sample)).unwrap_or(sample);
    let twins = usable().filter_map(|sample| {
        let first = first_as_long(sample);
        (!core::ptr::eq(first, sample)).then_some((sample, first, None))
    });
    let mut lengths = usable().filter(|&sample| core::ptr::eq(first_as_long(sample), sample));
    let bases = lengths.next().zip(lengths.next());
    let triples = lengths.filter_map(|sample| bases.map(|(one, other)| (sample, one, Some(other))));
    for (a, b, c) in twins.chain(triples) {
        multiple.clear();
        meter.spend(40 + 3 * len(a) as Work);
        if let Some(c) = c {
            // Each word is multiplied by what the start adds to the other two. That has a factor which says nothing.
            let shortest = len(a).min(len(b)).min(len(c));
            let [i, j, k] = [a, b, c].map(|sample| element_bits * (len(sample) - shortest));
            for (sample, shift) in [(a, j), (a, k), (b, i), (b, k), (c, i), (c, j)] {
                shape.add_word(&mut multiple, sample, shift);
            }
            multiple.divide_by_binomial(gcd(gcd(i as u32, j as u32), k as u32) as usize);
            meter.spend(40 * len(a) as Work);
        } else {
            shape.add_word(&mut multiple, a, 0);
            shape.add_word(&mut multiple, b, 0);
        }
        multiple.make_odd();
        if !shared.keep_shared(&mut multiple, width, meter) {
            return;
        }
        if shared.degree() == Some(width) {
            break;
        }
    }
    if let Some(multiple) = shared.small().filter(|&multiple| multiple != 0) {
        let mut polys = heapless::Vec::<u64, 8>::new();
        each_divisor(multiple, shape.width, meter, &mut |poly| {
            _ = polys.push(poly as u64 & mask(shape.width))
        });
        polys.into_iter().for_each(|poly| solve_constants(samples, Crc { poly, ..shape }, meter, offer));
    }
}

/// Offers `crc` with each usual start and final xor that fits, and with any that does.
fn solve_constants(samples: &Samples<'_>, crc: Crc, meter: &mut Meter, offer: Offer<'_>) {
    let (first, ones) = (&samples.all[0], samples.mask());
    // What a start of 1 adds to the register, and what the start and the final xor must add together.
    let equation = |sample: &Sample<'_>| {
        let bits = crc.bits(sample.message.len());
        (crc.run(1, &[], bits), crc.run(0, sample.message, bits) ^ crc.presented(sample.check))
    };
    let (modulus, (power, added)) = (1 << crc.width | u128::from(crc.poly), equation(first));
    meter.spend(80 * samples.work());
    let other_lengths = samples.all.iter().filter(|sample| sample.message.len() != first.message.len());
    let mut differences = other_lengths.map(equation).map(|other| (other.0 ^ power, other.1 ^ added));
    let Some(solved) = common_ratio(modulus, &mut differences) else { return };
    let before = |xor_out| common_ratio(modulus, &mut [(power, added ^ xor_out)].into_iter());
    let mut starts = heapless::Vec::<u64, 16>::new();
    #[cfg(feature = "checksum")]
    starts.extend(super::catalogue::starts(&crc).take(8));
    starts.extend([0, ones, solved].into_iter().chain(before(0)).chain(before(ones)));
    let finished = |&init: &u64| {
        let started = Crc { init, ..crc };
        Crc { xor_out: started.value(first.message) ^ first.check, ..started }
    };
    // Those that fit are one function on these lengths, so only the plainest is of interest.
    let fits = |crc: &Crc| samples.all.iter().rev().all(|sample| crc.value(sample.message) == sample.check);
    let mut best: Option<Crc> = None;
    for crc in starts.iter().map(finished) {
        meter.spend(20 * samples.work());
        if best.is_none_or(|best| crc.cost() < best.cost()) && (samples.have_one_length() || fits(&crc)) {
            best = Some(crc);
        }
    }
    best.into_iter().for_each(|crc| offer(Rule::Crc(crc), meter));
}
