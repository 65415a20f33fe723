//! Digests keyed by a shift register: it steps once for each bit of the message, and a set bit mixes its state in.
//!
//! As polynomials over bits, the check is the key times the message, modulo the register's feedback. So for two
//! messages, each one times the other's check is the same, and the difference is a multiple of the feedback.

use core::fmt;

use super::code::{constant, shift_out};
use super::family::Offer;
use super::{Message, Rule, Sample, Samples, Solver, mask, mirror, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::resume::{Meter, Work};
use crate::search::Cost;
use crate::solve::polynomial::{Polynomial, common_ratio, each_divisor};

/// A digest keyed by a Galois shift register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    pub(super) width: u32,
    /// The feedback and the first state, as a register that shifts left has them.
    pub(super) poly: u64,
    pub(super) key: u64,
    pub(super) rightward: bool,
    pub(super) last_byte_first: bool,
    pub(super) lowest_bit_first: bool,
    pub(super) xor: u64,
}

impl Digest {
    fn presented(&self, register: u64) -> u64 {
        if self.rightward { mirror(register, self.width) } else { register }
    }

    /// The bytes in the order that they are read, each with its first bit lowest.
    fn digits(&self, message: &[i32]) -> impl Iterator<Item = u64> {
        (0..message.len()).map(move |at| {
            let byte = message[if self.last_byte_first { message.len() - 1 - at } else { at }] as u8;
            (if self.lowest_bit_first { byte } else { byte.reverse_bits() }).into()
        })
    }

    /// The key times the message.
    fn product(&self, message: &[i32]) -> u64 {
        let spare = 64 - self.width;
        let (poly, mut key, mut total) = (self.poly << spare, self.key << spare, 0);
        for byte in self.digits(message) {
            for bit in 0..8 {
                total ^= key & (byte >> bit & 1).wrapping_neg();
                key = key << 1 ^ poly & (key as i64 >> 63) as u64;
            }
        }
        total >> spare
    }

    pub(super) fn value(&self, message: &[i32]) -> u64 {
        self.presented(self.product(message)) ^ self.xor
    }

    pub(super) fn cost(&self) -> Cost {
        let unusual = [!self.rightward, self.last_byte_first, self.lowest_bit_first];
        1 + 2 * self.width + price(self.xor, self.width) + unusual.map(Cost::from).iter().sum::<Cost>()
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>, bytes: &dyn fmt::Display) -> fmt::Result {
        let [taps, key] = [self.poly, self.key].map(|value| self.presented(value));
        let direction = if self.rightward { "right" } else { "left" };
        write!(
            f,
            "an LFSR digest of {bytes} (key 0x{key:02X}, shifted {direction} with feedback 0x{taps:02X}"
        )?;
        f.write_str(if self.last_byte_first { ", last byte first" } else { "" })?;
        f.write_str(if self.lowest_bit_first { ", lowest bit first)" } else { ")" })?;
        if self.xor == 0 { Ok(()) } else { write!(f, ", xor 0x{:02X}", self.xor) }
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let (total, key) = (code.variable(0), code.variable(constant(self.presented(self.key))));
        let (_, byte) = message.open(code, if self.last_byte_first { Span::Down } else { Span::Up });
        let bit = code.open_for(0, 8, if self.lowest_bit_first { Span::Up } else { Span::Down });
        let shifted = code.op(Op::Shr, byte, bit);
        let is_set = code.op(Op::And, shifted, 1);
        code.open_if(is_set);
        code.update(total, Op::Xor, key);
        code.close();
        shift_out(code, key, self.presented(self.poly), self.width, self.rightward);
        code.close();
        message.close(code);
        code.op(Op::Xor, total, constant(self.xor))
    }
}

pub(super) fn solve(solver: &mut Solver<'_>, offer: Offer<'_>) {
    // With one length, reading backward is the same as stepping the register backward.
    for way in 0..if solver.samples.have_one_length() { 4 } else { 8 } {
        let [rightward, lowest_bit_first, last_byte_first] = [way & 1 == 0, way & 2 != 0, way & 4 != 0];
        let width = solver.samples.width;
        let shape = Digest { width, poly: 0, key: 1, rightward, last_byte_first, lowest_bit_first, xor: 0 };
        solve_shape(solver, shape, offer);
    }
}

fn solve_shape(Solver { samples, words, meter }: &mut Solver<'_>, shape: Digest, offer: Offer<'_>) {
    let [mut shared, mut multiple, mut earlier, mut later] = Polynomial::several(words);
    let (width, room) = (shape.width as usize, shared.room());
    let usable = samples.all.iter().filter(|sample| 8 * sample.message.len() + width <= room);
    // The difference of two samples is free of the final xor.
    let mut earlier_check = 0;
    for (a, b) in usable.clone().zip(usable.skip(1)) {
        later.clear();
        later.add_digits(shape.digits(a.message), 8, 0);
        later.add_digits(shape.digits(b.message), 8, 0);
        let later_check = shape.presented(a.check ^ b.check);
        multiple.clear();
        multiple.add_product(&earlier, later_check);
        multiple.add_product(&later, earlier_check);
        multiple.make_odd();
        meter.spend(3 * samples.work() + 8 * width as Work);
        if !shared.keep_shared(&mut multiple, width, meter) {
            return;
        }
        if shared.degree() == Some(width) {
            break;
        }
        core::mem::swap(&mut earlier, &mut later);
        earlier_check = later_check;
    }
    if let Some(multiple) = shared.small().filter(|&multiple| multiple != 0) {
        let mut polys = heapless::Vec::<u64, 8>::new();
        each_divisor(multiple, shape.width, meter, &mut |poly| {
            _ = polys.push(poly as u64 & mask(shape.width))
        });
        polys.into_iter().for_each(|poly| solve_key(samples, Digest { poly, ..shape }, meter, offer));
    }
}

/// `digest` has the key 1.
fn solve_key(samples: &Samples<'_>, digest: Digest, meter: &mut Meter, offer: Offer<'_>) {
    let first = &samples.all[0];
    let equation = |sample: &Sample<'_>| (digest.product(sample.message), digest.presented(sample.check));
    let (product, check) = equation(first);
    let mut differences =
        samples.all[1..].iter().map(equation).map(|other| (other.0 ^ product, other.1 ^ check));
    meter.spend(40 * samples.work());
    if let Some(key) = common_ratio(1 << digest.width | u128::from(digest.poly), &mut differences) {
        let keyed = Digest { key, ..digest };
        offer(Rule::Digest(Digest { xor: keyed.value(first.message) ^ first.check, ..keyed }), meter);
    }
}
