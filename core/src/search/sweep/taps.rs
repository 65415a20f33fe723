//! Solves for the feedback taps of a shift register that is too wide to sweep.

use crate::resume::Meter;
use crate::solve::polynomial::{Polynomial, Register};

type Word = Polynomial<8>;

/// The taps under which each message leads from `start` to its result, give or take one last constant.
pub(super) fn solve<'a>(
    examples: impl Iterator<Item = (&'a [i32], i32)>,
    start: i32,
    leftward: bool,
    meter: &mut Meter,
) -> Option<i32> {
    let register = Register { width: 32, lowest_first: !leftward };
    let mut words = examples
        .filter(|(message, _)| message.len() <= Word::LONGEST_MESSAGE)
        .map(|(message, result)| register.word(start, message, result));
    let first: Word = words.next()?;
    let divisor = words.fold(Word::default(), |divisor, next| next.plus(&first).gcd(divisor, meter));
    (divisor.degree()? == register.width).then(|| register.taps(divisor.lowest_word()))
}
