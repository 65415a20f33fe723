//! Random inputs.

use std::ops::RangeInclusive;

use exempla_tests::Random;

type Range = RangeInclusive<i32>;

/// A source of inputs for one task.
pub struct Draw {
    random: Random,
    /// Half of the hidden tests may have arrays three times as long as the examples'.
    pub longer_arrays: bool,
}

impl Draw {
    /// Each task has a stream of its own, so that adding a task changes no other.
    pub fn new(seed: u64, name: &str) -> Self {
        let seed = name.bytes().fold(seed, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        Self { random: Random::new(seed), longer_arrays: false }
    }

    pub fn number(&mut self, range: Range) -> i32 {
        let count = range.end().abs_diff(*range.start()) as usize + 1;
        range.start().wrapping_add(self.random.below(count) as i32)
    }

    /// A number of up to `bits` bits, with every length of number as likely.
    pub fn magnitude(&mut self, bits: i32) -> i32 {
        let bits = self.number(1..=bits);
        self.number(0..=i32::MAX >> (31 - bits))
    }

    pub fn word(&mut self) -> i32 {
        self.number(i32::MIN..=i32::MAX)
    }

    pub fn byte(&mut self) -> i32 {
        self.number(0..=255)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.random.pick(choices)
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.random.below(times) == 0
    }

    pub fn length(&mut self, lengths: Range) -> i32 {
        self.number(*lengths.start()..=lengths.end() * if self.longer_arrays { 3 } else { 1 })
    }

    pub fn list(&mut self, lengths: Range, mut element: impl FnMut(&mut Self) -> i32) -> Vec<i32> {
        (0..self.length(lengths)).map(|_| element(self)).collect()
    }

    pub fn numbers(&mut self, lengths: Range, values: Range) -> Vec<i32> {
        self.list(lengths, |draw| draw.number(values.clone()))
    }

    pub fn bytes(&mut self, lengths: Range) -> Vec<i32> {
        self.list(lengths, Self::byte)
    }

    pub fn text(&mut self, lengths: Range, alphabet: &str) -> Vec<i32> {
        self.list(lengths, |draw| draw.pick(alphabet.as_bytes()).into())
    }

    pub fn shuffle(&mut self, values: &mut [i32]) {
        for last in 1..values.len() {
            values.swap(last, self.random.below(last + 1));
        }
    }
}
