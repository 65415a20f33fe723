//! Hashes: a register takes one step for each element, and has the element mixed in before or after it.

use super::code::{constant, masked, shift_out};
use super::family::Offer;
use super::finish::Way;
use super::{Finish, Message, Rule, Sample, Solver, mask, price};
use crate::lang::{Builder, Op, Operand, Span};
use crate::search::Cost;
use crate::solve::lift::Lift;

/// Samples that leave a multiplier open for longer than this cannot determine it.
const MOST_LIFTING_MOVES: u32 = if cfg!(feature = "checksum") { 2000 } else { 600 };
/// The samples that each bit of a multiplier is tested on.
const LIFTED_SAMPLES: usize = 32;
/// Up to this width, a host tries every start and every feedback.
const NARROW: u32 = 8;

/// What happens to the register for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It is multiplied by this.
    Multiply(u64),
    /// It is rotated left by this many bits.
    Rotate(u32),
    /// One bit is shifted out, and flips some others if it was set.
    Shift {
        /// The bits that it flips.
        taps: u64,
        /// Whether it is the lowest bit.
        rightward: bool,
    },
}

/// A hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hash {
    /// The bits of the register.
    pub width: u32,
    /// The register's first value.
    pub start: u64,
    /// What happens to it.
    pub step: Step,
    /// Whether an element is added, rather than mixed in by exclusive or.
    pub adds: bool,
    /// Whether that comes before the step.
    pub mixes_first: bool,
    /// What makes the last value the check.
    pub finish: Finish,
}

fn rotated(value: u64, count: u32, width: u32) -> u64 {
    (value << count | value >> (width - count)) & mask(width)
}

impl Hash {
    /// Each way to mix elements into a register of `width` bits.
    fn shapes(width: u32) -> impl Iterator<Item = Self> {
        let (start, step, finish) = (0, Step::Multiply(1), Finish::default());
        (0..4).map(move |way| Self { width, start, step, adds: way & 1 == 0, mixes_first: way > 1, finish })
    }

    #[inline]
    fn fold(&self, message: &[i32], step: impl Fn(u64) -> u64) -> u64 {
        let mix = |register: u64, element: i32| {
            if self.adds { register.wrapping_add(element as u64) } else { register ^ element as u64 }
        };
        message.iter().fold(self.start, |register, &element| match self.mixes_first {
            true => step(mix(register, element)),
            false => mix(step(register), element),
        })
    }

    /// The last value of the register. The bits above the width mean nothing.
    fn total(&self, message: &[i32]) -> u64 {
        let (width, mask) = (self.width, mask(self.width));
        match self.step {
            Step::Multiply(factor) => self.fold(message, |register| register.wrapping_mul(factor)),
            Step::Rotate(count) => self.fold(message, |register| rotated(register & mask, count, width)),
            Step::Shift { taps, rightward } => self.fold(message, |register| match rightward {
                true => (register & mask) >> 1 ^ (taps * (register & 1)),
                false => register << 1 ^ (taps * (register >> (width - 1) & 1)),
            }),
        }
    }

    pub(super) fn value(&self, message: &[i32]) -> u64 {
        self.finish.apply(self.total(message), mask(self.width))
    }

    /// The same with the finish that suits `sample`.
    fn finished(self, way: Way, sample: &Sample<'_>) -> Self {
        if way == Way::AsItIs {
            return self;
        }
        Self { finish: way.fitting(self.total(sample.message), sample.check, mask(self.width)), ..self }
    }

    pub(super) fn cost(&self) -> Cost {
        let step = match self.step {
            Step::Multiply(factor) => price(factor, self.width).max(6),
            Step::Rotate(count) if count == 1 || count == self.width - 1 => 2,
            Step::Rotate(_) => 2 + self.width.ilog2(),
            Step::Shift { .. } => 1 + self.width,
        };
        1 + Cost::from(self.mixes_first) + step + price(self.start, self.width) + self.finish.cost(self.width)
    }

    #[cfg(feature = "checksum")]
    pub(super) fn describe(
        &self,
        f: &mut core::fmt::Formatter<'_>,
        bytes: &dyn core::fmt::Display,
    ) -> core::fmt::Result {
        let mix = if self.adds { "add the byte" } else { "xor the byte" };
        write!(f, "a hash of {bytes} (start at 0x{:02X}; for each, ", self.start)?;
        if self.mixes_first {
            write!(f, "{mix} and ")?;
        }
        match self.step {
            Step::Multiply(factor) => write!(f, "multiply by {factor}"),
            Step::Rotate(count) if 2 * count > self.width => {
                write!(f, "rotate right by {}", self.width - count)
            }
            Step::Rotate(count) => write!(f, "rotate left by {count}"),
            Step::Shift { taps, rightward: true } => write!(f, "shift right with feedback 0x{taps:02X}"),
            Step::Shift { taps, rightward: false } => write!(f, "shift left with feedback 0x{taps:02X}"),
        }?;
        if !self.mixes_first {
            write!(f, " and {mix}")?;
        }
        f.write_str(")")?;
        self.finish.describe(f, self.width)
    }

    pub(super) fn write(&self, code: &mut Builder, message: Message) -> Operand {
        let (register, width) = (code.variable(constant(self.start)), self.width);
        let (_, element) = message.open(code, Span::Up);
        let mix = |code: &mut Builder, value: Operand| {
            code.op(if self.adds { Op::Add } else { Op::Xor }, value, element)
        };
        let keep = |code: &mut Builder, value| {
            let kept = masked(code, value, width);
            code.set(register, kept);
        };
        let mut value = register.into();
        if self.mixes_first {
            value = mix(code, value);
            if !matches!(self.step, Step::Multiply(_)) {
                keep(code, value);
            }
        }
        value = match self.step {
            Step::Multiply(factor) => code.op(Op::Mul, value, constant(factor)),
            Step::Rotate(count) => {
                let left = code.op(Op::Shl, register, count as i32);
                let right = code.op(Op::Ushr, register, (width - count) as i32);
                code.op(Op::Or, left, right)
            }
            Step::Shift { taps, rightward } => {
                shift_out(code, register, taps, width, rightward);
                register.into()
            }
        };
        if !self.mixes_first {
            value = mix(code, value);
        }
        keep(code, value);
        message.close(code);
        self.finish.write(code, register.into(), width, !self.finish.negated && self.finish.add == 0)
    }

    /// The same in two words, for a multiplier of 64 bits with no finish.
    #[cfg(feature = "checksum")]
    pub(super) fn write_wide(&self, code: &mut Builder, message: Message) -> [Operand; 2] {
        let factor = if let Step::Multiply(factor) = self.step { factor } else { 1 };
        let [low, high] = [self.start, self.start >> 32].map(|word| code.variable(constant(word)));
        let (_, element) = message.open(code, Span::Up);
        for mixes in [self.mixes_first, !self.mixes_first] {
            if !mixes {
                let carry =
                    code.product(crate::lang::Product::UmulShift, low.into(), constant(factor), 32.into());
                let crossed = code.op(Op::Mul, low, constant(factor >> 32));
                code.update(high, Op::Mul, constant(factor));
                code.update(high, Op::Add, crossed);
                code.update(high, Op::Add, carry);
                code.update(low, Op::Mul, constant(factor));
            } else if self.adds {
                code.update(low, Op::Add, element);
                let carry = code.op(Op::Ult, low, element);
                code.update(high, Op::Add, carry);
            } else {
                code.update(low, Op::Xor, element);
            }
        }
        message.close(code);
        [low.into(), high.into()]
    }
}

/// Finds the multiplier and the start together, a bit at a time from the lowest.
pub(super) fn solve_multiplier(
    Solver { samples, meter, .. }: &mut Solver<'_>,
    is_finished: bool,
    offer: Offer<'_>,
) {
    const BOTH_BITS: u16 = 0b1111;
    if samples.width < 4 || samples.width > 32 && (is_finished || samples.width < 64) {
        return;
    }
    static WAYS: [Way; 4] = [Way::AsItIs, Way::Xor, Way::Add, Way::Subtract];
    let ways = if is_finished { &WAYS[1..] } else { &WAYS[..1] };
    let has_one_length = is_finished && samples.have_one_length();
    for (&way, shape) in
        ways.iter().flat_map(|way| Hash::shapes(samples.width).map(move |shape| (way, shape)))
    {
        // With one length, an added constant does all that the start can do.
        let has_start = !(has_one_length && shape.adds && way != Way::Xor);
        let choices = if has_start { BOTH_BITS } else { 0b11 };
        let mut lift = Lift::default();
        lift.follow(choices);
        while !lift.is_over(MOST_LIFTING_MOVES) {
            let (known, factor) = (lift.mask(), lift.value(0));
            let hash = Hash { step: Step::Multiply(factor), start: lift.value(1), ..shape }
                .finished(way, &samples.all[0]);
            // A factor with more twos would forget all but the last few elements.
            let agrees = (known < 7 || factor & 7 != 0)
                && samples.all.iter().take(LIFTED_SAMPLES).rev().all(|sample| {
                    meter.spend(2 * samples.work());
                    (hash.value(sample.message) ^ sample.check) & known == 0
                });
            if agrees && known == samples.mask() {
                offer(Rule::Hash(hash), meter);
                break;
            }
            lift.follow(if agrees { choices } else { 0 });
        }
    }
}

/// Finds the start of each rotation by running one sample backward.
pub(super) fn solve_rotation(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (first, width, mask) = (samples.all[0], samples.width, samples.mask());
    for (count, shape) in (1..width).flat_map(|count| Hash::shapes(width).map(move |shape| (count, shape))) {
        let back = |register| rotated(register, width - count, width);
        let unmix = |register: u64, element: i32| {
            mask & if shape.adds { register.wrapping_sub(element as u64) } else { register ^ element as u64 }
        };
        let start =
            first.message.iter().rev().fold(first.check, |register, &element| match shape.mixes_first {
                true => unmix(back(register), element),
                false => back(unmix(register, element)),
            });
        meter.spend(samples.work());
        offer(Rule::Hash(Hash { step: Step::Rotate(count), start, ..shape }), meter);
    }
}

/// Tries the usual starts of rotations and narrow shift registers, and all of a narrow rotation's. The finish follows.
pub(super) fn solve_finished(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    let (width, ones) = (samples.width, samples.mask());
    let (first, last) = (samples.all[0], samples.all[samples.all.len() - 1]);
    let mut try_hash = |hash: Hash| {
        meter.spend(3 * samples.work());
        let totals = [first, last].map(|sample| hash.total(sample.message));
        for way in [Way::Xor, Way::Add, Way::Subtract] {
            let finish = way.fitting(totals[0], first.check, ones);
            if finish.apply(totals[1], ones) == last.check {
                offer(Rule::Hash(Hash { finish, ..hash }), meter);
            }
        }
    };
    let is_narrow = cfg!(feature = "checksum") && (4..=NARROW).contains(&width);
    for shape in Hash::shapes(width) {
        for count in 1..width {
            let is_usual = count == 1 || count == width - 1;
            for start in [0, ones].into_iter().chain(1..if is_narrow && is_usual { ones } else { 0 }) {
                try_hash(Hash { step: Step::Rotate(count), start, ..shape });
            }
        }
        for taps in (3..if is_narrow && !shape.adds { ones } else { 0 }).step_by(2) {
            for (start, rightward) in [(0, false), (0, true), (ones, false), (ones, true)] {
                let taps = if rightward { super::mirror(taps, width) } else { taps };
                try_hash(Hash { step: Step::Shift { taps, rightward }, start, ..shape });
            }
        }
    }
}
