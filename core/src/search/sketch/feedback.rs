//! The constant that a shift register feeds back, read off the examples.
//!
//! Such a register divides its input as a polynomial over bits. Each input followed by its result is
//! therefore a multiple of the feedback, which their greatest common divisor reveals.

use super::bench::Rig;
use crate::lang::{Kind, Returns};
use crate::resume::Meter;
use crate::task::Example;

const WORDS: usize = 17;
const LONGEST_INPUT: usize = 8 * (WORDS - 1);
/// With few examples the divisor has chance factors. Those up to this degree are divided out.
const MOST_SPARE: usize = 6;

/// Coefficients, lowest first.
#[derive(Clone, Copy, Default)]
struct Polynomial([u64; WORDS]);

impl Polynomial {
    fn small(bits: u64) -> Self {
        Self(core::array::from_fn(|at| if at == 0 { bits } else { 0 }))
    }

    fn degree(&self) -> Option<usize> {
        let top = self.0.iter().rposition(|&word| word != 0)?;
        Some(64 * top + self.0[top].ilog2() as usize)
    }

    /// Adds `other` times x to the power `shift`.
    fn add(&mut self, other: &[u64], shift: usize) {
        let mut carry = 0;
        for (word, &added) in self.0[shift / 64..].iter_mut().zip(other.iter().chain(&[0])) {
            let wide = u128::from(added) << (shift % 64);
            (*word, carry) = (*word ^ wide as u64 ^ carry, (wide >> 64) as u64);
        }
    }

    /// Leaves the remainder, and gives the quotient's lowest word.
    fn divide(&mut self, by: &Self, meter: &mut Meter) -> u64 {
        let mut quotient = 0;
        while let Some(shift) = self.degree().zip(by.degree()).and_then(|(own, other)| own.checked_sub(other))
        {
            self.add(&by.0, shift);
            quotient |= 1u64.unbounded_shl(shift as u32);
            meter.spend(40);
        }
        quotient
    }

    fn common_divisor(mut self, mut other: Self, meter: &mut Meter) -> Self {
        while other.degree().is_some() {
            self.divide(&other, meter);
            core::mem::swap(&mut self, &mut other);
        }
        self
    }
}

/// How a register takes its bits.
#[derive(Clone, Copy)]
struct Register {
    width: usize,
    lowest_first: bool,
}

impl Register {
    /// `bits` bits of `value` with the first one highest.
    fn ordered(self, value: u64, bits: usize) -> u64 {
        if self.lowest_first { value.reverse_bits() >> (64 - bits) } else { value & ((1 << bits) - 1) }
    }

    fn word(self, bytes: &[i32], result: i32) -> Polynomial {
        let mut word = Polynomial::small(self.ordered(result as u64, self.width));
        for (at, &byte) in bytes.iter().rev().enumerate() {
            word.add(&[self.ordered(byte as u64, 8)], self.width + 8 * at);
        }
        word
    }

    /// Gives `found` each factor of the register's degree that all `words` share.
    fn factor(self, words: impl Iterator<Item = Polynomial>, meter: &mut Meter, found: &mut dyn FnMut(i32)) {
        let shared = words.fold(Polynomial::default(), |shared, word| shared.common_divisor(word, meter));
        let spare = shared.degree().and_then(|degree| degree.checked_sub(self.width));
        for chance in spare.filter(|&spare| spare <= MOST_SPARE).map_or(0..0, |spare| 1 << spare..2 << spare)
        {
            let mut rest = shared;
            let feedback = rest.divide(&Polynomial::small(chance), meter);
            if rest.degree().is_none() && feedback & 1 == 1 {
                found(self.ordered(feedback, self.width) as i32);
                // Feeding back the top bit too clears it, which saves a mask.
                if !self.lowest_first {
                    found(feedback as i32);
                }
            }
        }
    }
}

/// Gives `found` each feedback constant that would explain the examples.
pub(super) fn each_divisor(rig: &Rig<'_>, meter: &mut Meter, found: &mut dyn FnMut(i32)) {
    let signature = rig.task.signature();
    let Some(data) = signature.positions(Kind::Array).next().filter(|_| signature.returns == Returns::Number)
    else {
        return;
    };
    let frame = |example: Example<'_>| example.inputs[usize::from(data)].len() <= LONGEST_INPUT;
    let frames = rig.examples().filter(|&example| frame(example));
    let frames = frames.map(|example| (example.inputs[usize::from(data)], example.output[0]));
    let bits = frames.clone().fold(1, |bits, frame| bits | frame.1 as u32).ilog2() as usize + 1;
    let widths = [Some(bits), Some(bits.next_multiple_of(8)).filter(|&width| width != bits)];
    for (width, lowest_first) in
        widths.into_iter().flatten().flat_map(|width| [(width, false), (width, true)])
    {
        let (register, ones) = (Register { width, lowest_first }, (1u64 << width) - 1);
        // The register may start at zero or all ones, and its result may be inverted.
        for (start, inversion) in [(0, 0), (ones, 0), (0, ones), (ones, ones)] {
            let words = frames.clone().map(|(bytes, result)| {
                let mut word = register.word(bytes, result ^ inversion as i32);
                word.add(&[start], 8 * bytes.len());
                word
            });
            register.factor(words, meter, found);
        }
        // Any other start and inversion cancel between two inputs of one length.
        let differences = frames.clone().filter_map(|(bytes, result)| {
            let (first, first_result) = frames.clone().find(|other| other.0.len() == bytes.len())?;
            let mut word = register.word(bytes, result);
            word.add(&register.word(first, first_result).0, 0);
            Some(word)
        });
        register.factor(differences, meter, found);
    }
}
