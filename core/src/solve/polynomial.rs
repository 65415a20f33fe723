//! Polynomials over bits. Bit `n` is the coefficient of x to the power `n`.

use crate::resume::{Meter, Work};

/// The most bits of a factor that [`each_divisor`] guesses.
const MOST_GUESSED: u32 = if cfg!(feature = "checksum") { 10 } else { 5 };

/// A polynomial in lent words, lowest first. The caller lends enough of them.
pub(crate) struct Polynomial<'w> {
    words: &'w mut [u64],
    /// The words in use. The last of them is not 0.
    len: usize,
}

impl<'w> Polynomial<'w> {
    /// Zeros, each with an equal part of `words`.
    pub(crate) fn several<const COUNT: usize>(words: &'w mut [u64]) -> [Self; COUNT] {
        let mut parts = words.chunks_exact_mut(words.len() / COUNT);
        core::array::from_fn(|_| Self { words: parts.next().unwrap_or_default(), len: 0 })
    }

    /// How many coefficients it has room for.
    pub(crate) fn room(&self) -> usize {
        64 * self.words.len().saturating_sub(2)
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn degree(&self) -> Option<usize> {
        let top = self.len.checked_sub(1)?;
        Some(64 * top + self.words[top].ilog2() as usize)
    }

    /// The polynomial as a number, if it is small enough.
    pub(crate) fn small(&self) -> Option<u128> {
        let words = self.words[..self.len].iter().rev();
        (self.len <= 2).then(|| words.fold(0, |high, &word| high << 64 | u128::from(word)))
    }

    /// Adds `other` times x to the power `shift`.
    #[inline]
    pub(crate) fn add(&mut self, other: &[u64], shift: usize) {
        let (first, bits) = (shift / 64, (shift % 64) as u32);
        let end = first + other.len() + 1;
        while self.len < end {
            self.words[self.len] = 0;
            self.len += 1;
        }
        let mut carry = 0;
        for (word, &added) in self.words[first..end].iter_mut().zip(other) {
            *word ^= added << bits | carry;
            carry = added >> 1 >> (63 - bits);
        }
        self.words[end - 1] ^= carry;
        while self.len > 0 && self.words[self.len - 1] == 0 {
            self.len -= 1;
        }
    }

    /// Adds `digits` of `bits` bits each, lowest first, times x to the power `shift`.
    pub(crate) fn add_digits(&mut self, digits: impl Iterator<Item = u64>, bits: usize, mut shift: usize) {
        let (mut word, mut filled) = (0, 0);
        for digit in digits {
            word |= digit << filled;
            filled += bits;
            if filled == 64 {
                self.add(&[word], shift);
                (word, filled, shift) = (0, 0, shift + 64);
            }
        }
        self.add(&[word], shift);
    }

    /// Adds `other` times `factor`.
    #[cfg(feature = "checksum")]
    pub(crate) fn add_product(&mut self, other: &Self, mut factor: u64) {
        while factor != 0 {
            self.add(&other.words[..other.len], factor.trailing_zeros() as usize);
            factor &= factor - 1;
        }
    }

    /// Divides by x as often as it can.
    pub(crate) fn make_odd(&mut self) {
        let Some(first) = self.words[..self.len].iter().position(|&word| word != 0) else { return };
        let bits = self.words[first].trailing_zeros();
        for at in first..self.len {
            let above = if at + 1 < self.len { self.words[at + 1] } else { 0 };
            self.words[at - first] = self.words[at] >> bits | above << 1 << (63 - bits);
        }
        self.len -= first;
        self.len -= usize::from(self.words[self.len - 1] == 0);
    }

    /// Divides by one plus x to the power `period`, which must be a factor.
    pub(crate) fn divide_by_binomial(&mut self, period: usize) {
        for bit in 0..self.degree().map_or(0, |degree| (degree + 1).saturating_sub(period)) {
            let coefficient = self.words[bit / 64] >> (bit % 64) & 1;
            self.words[(bit + period) / 64] ^= coefficient << ((bit + period) % 64);
        }
        self.add(&[], 0);
    }

    /// Becomes the greatest divisor that it shares with `other`, which is used up. It gives up, with false, once that is
    /// known to have a degree below `least`.
    pub(crate) fn keep_shared(&mut self, other: &mut Self, least: usize, meter: &mut Meter) -> bool {
        while let Some(degree) = other.degree() {
            if degree < least {
                return false;
            }
            if let Some((mut own, mut rest)) = self.small().zip(other.small()) {
                meter.spend(2 * degree as Work);
                while rest >> least != 0 {
                    (own, rest) = (rest, divide(own, rest).1);
                }
                (self.len, other.len) = (0, 0);
                self.add(&[own as u64, (own >> 64) as u64], 0);
                return rest == 0;
            }
            while let Some(shift) = self.degree().and_then(|own| own.checked_sub(degree)) {
                self.add(&other.words[..other.len], shift);
                meter.spend(7 + other.len as Work / 2);
            }
            core::mem::swap(self, other);
        }
        true
    }
}

/// The quotient and the remainder. The divisor is not 0.
pub(crate) fn divide(mut rest: u128, divisor: u128) -> (u128, u128) {
    let mut quotient = 0;
    while let Some(shift) = divisor.leading_zeros().checked_sub(rest.leading_zeros()) {
        rest ^= divisor << shift;
        quotient |= 1 << shift;
    }
    (quotient, rest)
}

/// Gives `found` the divisors of the odd `multiple` that have this degree, unless there are too many to try.
pub(crate) fn each_divisor(multiple: u128, degree: u32, meter: &mut Meter, found: &mut dyn FnMut(u128)) {
    let Some(spare) = multiple.ilog2().checked_sub(degree) else { return };
    let guessed = spare.min(degree);
    if guessed > MOST_GUESSED {
        return;
    }
    meter.spend(Work::from(degree + spare) << guessed);
    for guess in (1u32 << guessed | 1..2 << guessed).step_by(2) {
        if let (quotient, 0) = divide(multiple, guess.into()) {
            found(if guessed == degree { guess.into() } else { quotient });
        }
    }
}

/// The least `k` with `k * a = b` modulo `modulus` for each pair `(a, b)`, if there is one.
pub(crate) fn common_ratio(modulus: u128, pairs: &mut dyn Iterator<Item = (u64, u64)>) -> Option<u64> {
    // Euclid's steps on the left sides keep every equation true, and leave one that says it all.
    let mut kept = (modulus, 0);
    for (a, b) in pairs {
        let mut pair = (u128::from(a), u128::from(b));
        while pair.0 != 0 {
            while let Some(shift) = pair.0.leading_zeros().checked_sub(kept.0.leading_zeros()) {
                kept = (kept.0 ^ pair.0 << shift, kept.1 ^ pair.1 << shift);
            }
            (kept, pair) = (pair, (kept.0, divide(kept.1, modulus).1));
        }
        if pair.1 != 0 {
            return None;
        }
        if kept.0 == 1 {
            break;
        }
    }
    let (ratio, rest) = divide(kept.1, kept.0);
    (rest == 0).then_some(ratio as u64)
}

#[test]
fn long_multiples_reveal_their_divisor() {
    let mut words = [u64::MAX; 24];
    let [mut one, mut other] = Polynomial::several(&mut words);
    for shift in [0, 3, 130, 401] {
        one.add(&[0x11021], shift);
    }
    for shift in [9, 77, 500] {
        other.add(&[0x11021], shift);
    }
    other.make_odd();
    assert_eq!(other.degree(), Some(16 + 491));
    assert!(one.keep_shared(&mut other, 16, &mut Meter::default()));
    let mut divisors = Vec::new();
    each_divisor(one.small().unwrap(), 16, &mut Meter::default(), &mut |divisor| divisors.push(divisor));
    assert!(divisors.contains(&0x11021));
}
