//! Solves for the feedback taps of a shift register that is too wide to sweep.
//!
//! Read as a polynomial over bits, a message followed by its register is a multiple of the taps'
//! polynomial. So the taps are the greatest common divisor of a few examples' differences.

const WORDS: usize = 8;
const WIDTH: u32 = u32::BITS;

/// Lowest word first.
#[derive(Clone, Copy, Default)]
struct Polynomial([u64; WORDS]);

impl Polynomial {
    /// Nothing if the message is too long.
    fn of(message: &[i32], start: u32, register: u32, leftward: bool) -> Option<Self> {
        let bits = Some(8 * message.len() as u32).filter(|_| message.len() + 4 <= 8 * WORDS)?;
        let oriented = |value: u32, width| {
            Self::word(if leftward { value } else { value.reverse_bits() >> (WIDTH - width) })
        };
        let ends = oriented(register, WIDTH).plus(oriented(start, WIDTH), bits);
        let places = (WIDTH..).step_by(8);
        Some(
            message
                .iter()
                .rev()
                .zip(places)
                .fold(ends, |sum, (&byte, place)| sum.plus(oriented(byte as u32 & 0xFF, 8), place)),
        )
    }

    fn word(value: u32) -> Self {
        Self(core::array::from_fn(|at| if at == 0 { value.into() } else { 0 }))
    }

    /// `self + other * x^shift`.
    fn plus(mut self, other: Self, shift: u32) -> Self {
        let mut carry = 0;
        for (word, added) in self.0.iter_mut().skip((shift / 64) as usize).zip(other.0) {
            *word ^= added << (shift % 64) | carry;
            carry = added.unbounded_shr(64 - shift % 64);
        }
        self
    }

    fn degree(&self) -> Option<u32> {
        self.0.iter().rposition(|&word| word != 0).map(|top| 64 * top as u32 + self.0[top].ilog2())
    }

    fn gcd(mut self, mut other: Self) -> Self {
        while let Some(degree) = other.degree() {
            match self.degree().and_then(|own| own.checked_sub(degree)) {
                Some(shift) => self = self.plus(other, shift),
                None => (self, other) = (other, self),
            }
        }
        self
    }
}

/// The taps under which each message leads from `start` to its result, give or take one last constant.
pub(super) fn solve<'a>(
    examples: impl Iterator<Item = (&'a [i32], i32)>,
    start: i32,
    leftward: bool,
) -> Option<i32> {
    let mut multiples = examples
        .filter_map(|(message, result)| Polynomial::of(message, start as u32, result as u32, leftward));
    let first = multiples.next()?;
    let divisor = multiples.fold(Polynomial::default(), |divisor, next| next.plus(first, 0).gcd(divisor));
    let taps = divisor.0[0] as u32;
    (divisor.degree()? == WIDTH).then_some(if leftward { taps } else { taps.reverse_bits() } as i32)
}
