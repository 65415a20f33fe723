//! Polynomials over bits.
//!
//! A shift register with feedback divides its input as such a polynomial. Each message followed by its result is
//! therefore a multiple of the feedback, which their greatest common divisor reveals.

use crate::resume::{Meter, Work};

/// Coefficients, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Polynomial<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for Polynomial<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> Polynomial<WORDS> {
    /// The most bytes that fit before a register of 32 bits.
    pub(crate) const LONGEST_MESSAGE: usize = 8 * WORDS - 4;

    pub(crate) fn small(bits: u64) -> Self {
        Self(core::array::from_fn(|at| if at == 0 { bits } else { 0 }))
    }

    pub(crate) fn lowest_word(&self) -> u64 {
        self.0[0]
    }

    pub(crate) fn degree(&self) -> Option<usize> {
        let top = self.0.iter().rposition(|&word| word != 0)?;
        Some(64 * top + self.0[top].ilog2() as usize)
    }

    pub(crate) fn plus(mut self, other: &Self) -> Self {
        self.add(&other.0, 0);
        self
    }

    /// Adds `other` times x to the power `shift`.
    fn add(&mut self, other: &[u64], shift: usize) {
        let bits = (shift % 64) as u32;
        let mut carry = 0;
        for (word, &added) in self.0.iter_mut().skip(shift / 64).zip(other.iter().chain(&[0])) {
            *word ^= added << bits | carry;
            carry = added.unbounded_shr(64 - bits);
        }
    }

    /// Leaves the remainder, and gives the quotient's lowest word.
    pub(crate) fn divide(&mut self, by: &Self, meter: &mut Meter) -> u64 {
        let mut quotient = 0;
        while let Some(shift) = self.degree().zip(by.degree()).and_then(|(own, other)| own.checked_sub(other))
        {
            self.add(&by.0, shift);
            quotient |= 1u64.unbounded_shl(shift as u32);
            meter.spend(6 + 2 * WORDS as Work);
        }
        quotient
    }

    pub(crate) fn gcd(mut self, mut other: Self, meter: &mut Meter) -> Self {
        while other.degree().is_some() {
            self.divide(&other, meter);
            core::mem::swap(&mut self, &mut other);
        }
        self
    }
}

/// How a register of up to 32 bits takes its input.
#[derive(Clone, Copy)]
pub(crate) struct Register {
    pub(crate) width: usize,
    pub(crate) lowest_first: bool,
}

impl Register {
    /// `bits` bits of `value` with the first one highest.
    fn ordered(self, value: u32, bits: usize) -> u64 {
        let unused = 32 - bits;
        (if self.lowest_first { value.reverse_bits() } else { value << unused } >> unused).into()
    }

    /// A multiple of the feedback, if `bytes` lead from `start` to `result`.
    pub(crate) fn word<const WORDS: usize>(
        self,
        start: i32,
        bytes: &[i32],
        result: i32,
    ) -> Polynomial<WORDS> {
        let mut word = Polynomial::small(self.ordered(result as u32, self.width));
        word.add(&[self.ordered(start as u32, self.width)], 8 * bytes.len());
        for (at, &byte) in bytes.iter().rev().enumerate() {
            word.add(&[self.ordered(byte as u32, 8)], self.width + 8 * at);
        }
        word
    }

    /// The constant that a program feeds back for this polynomial.
    pub(crate) fn taps(self, feedback: u64) -> i32 {
        self.ordered(feedback as u32, self.width) as i32
    }
}
