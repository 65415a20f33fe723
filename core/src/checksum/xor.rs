//! The exclusive or of all the parts of a message.

use core::fmt;

use super::code::{constant, masked};
use super::family::Offer;
use super::finish::{Way, lifted};
use super::{Finish, Message, Rule, Sample, Solver, mask, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::search::Cost;

/// The exclusive or of a message's parts, and of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xor {
    pub(super) width: u32,
    /// The bits of a part: 1, 2, 4, 8, 16, 24 or 32. With 8, a part is a whole element.
    pub(super) part: u32,
    pub(super) low_first: bool,
    pub(super) constant: u64,
    pub(super) finish: Finish,
}

impl Xor {
    /// The shifts that fold a byte onto its lowest part.
    fn folds(&self) -> impl Iterator<Item = u32> {
        [4, 2, 1].into_iter().filter(|&shift| shift >= self.part)
    }

    pub(super) fn value(&self, message: &[i32]) -> u64 {
        let bytes = self.part as usize / 8;
        let total = if bytes > 1 {
            let lanes = (0..bytes).cycle().map(|lane| if self.low_first { lane } else { bytes - 1 - lane });
            message.iter().zip(lanes).fold(0, |total, (&byte, lane)| total ^ (byte as u64) << (8 * lane))
        } else {
            let total = message.iter().fold(0, |total, &element| total ^ element) as u64;
            self.folds().fold(total, |total, shift| (total ^ total >> shift) & mask(shift))
        };
        self.finish.apply(total ^ self.constant, mask(self.width))
    }

    pub(super) fn cost(&self) -> Cost {
        let finish = if self.finish == Finish::default() { 0 } else { 2 + self.finish.cost(self.width) };
        price(self.constant, self.width) + finish + if self.part == self.width { 0 } else { 2 }
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>, bytes: &dyn fmt::Display) -> fmt::Result {
        match self.part {
            1 => write!(f, "the parity of {bytes}"),
            2 => write!(f, "the xor of the bit pairs of {bytes}"),
            4 => write!(f, "the xor of the nibbles of {bytes}"),
            8 => write!(f, "the xor of {bytes}"),
            bits if self.low_first => write!(f, "the xor of {bytes} as {bits}-bit words, low byte first"),
            bits => write!(f, "the xor of {bytes} as {bits}-bit words"),
        }?;
        Finish { xor: self.constant, ..Finish::default() }.describe(f, self.width)?;
        self.finish.describe(f, self.width)
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let (total, bytes) = (code.variable(0), self.part as i32 / 8);
        let (index, mut part) = message.open(code, Span::Up);
        if bytes > 1 {
            let position = message.position(code, index, false);
            let lane = code.op(Op::Rem, position, bytes);
            let lane = if self.low_first { lane } else { code.op(Op::Sub, bytes - 1, lane) };
            let shift = code.op(Op::Mul, 8, lane);
            part = code.op(Op::Shl, part, shift);
        }
        code.update(total, Op::Xor, part);
        message.close(code);
        for shift in self.folds() {
            let upper = code.op(Op::Shr, total, shift as i32);
            code.update(total, Op::Xor, upper);
        }
        let bits = self.part.min(self.width);
        let kept = if bits < self.part.max(8) { masked(code, total, bits) } else { total.into() };
        let flipped = code.op(Op::Xor, kept, constant(self.constant));
        self.finish.write(code, flipped, self.width, self.finish == Finish::default())
    }
}

pub(super) fn solve(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (width, first) = (samples.width, samples.all[0]);
    let words = [(width, false), (width, true)].into_iter().filter(|_| width > 8 && width % 8 == 0);
    let parts = [1, 2, 4].into_iter().filter(|&part| part == width || part == 4 && width == 8);
    let others = parts.map(|part| (part, false)).chain(words).filter(|_| samples.element_bits == 8);
    for (part, low_first) in
        [(8, false)].into_iter().filter(|_| width <= samples.element_bits.max(8)).chain(others)
    {
        let plain = Xor { width, part, low_first, constant: 0, finish: Finish::default() };
        let (total, ones) = (plain.value(first.message), samples.mask());
        // The bits in which a sample's check changes otherwise than its total.
        let excess = |sample: &Sample<'_>| plain.value(sample.message) ^ total ^ sample.check ^ first.check;
        let mut others = 0;
        let has_parity = samples.all.iter().all(|sample| {
            meter.spend(samples.work() / 2);
            others |= excess(sample);
            others & 1 == 0
        });
        if others == 0 {
            offer(Rule::Xor(Xor { constant: total ^ first.check, ..plain }), meter);
        } else if has_parity {
            let with = |constant, way: Way| Xor {
                constant,
                finish: way.fitting(total ^ constant, first.check, ones),
                ..plain
            };
            let constant = lifted(ones, |constant, known| {
                let xor = with(constant, Way::Add);
                samples.all.iter().all(|sample| {
                    meter.spend(samples.work() / 2);
                    (xor.value(sample.message) ^ sample.check) & known == 0
                })
            });
            let rules =
                constant.into_iter().flat_map(|constant| [with(0, Way::Subtract), with(constant, Way::Add)]);
            rules.for_each(|xor| offer(Rule::Xor(xor), meter));
        }
    }
}
