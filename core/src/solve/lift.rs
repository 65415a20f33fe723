//! Solves for constants from their lowest bits up. That works where the low bits of a result depend only on the
//! low bits of what it is made from, as under `+`, `*` and `^`.

/// A set of up to sixteen choices. A choice holds the next bit of each constant, the first constant's lowest.
pub(crate) type Choices = u16;

/// A depth-first walk over the choices, smallest first. Each step decides one bit of every constant.
#[derive(Default)]
pub(crate) struct Lift {
    /// For each step so far, the choices that remain to be followed; the lowest is being followed.
    open: heapless::Vec<Choices, { u64::BITS as usize }>,
    /// The constants that those make, with stale bits above.
    values: [u64; Choices::BITS.ilog2() as usize],
    moves: u32,
}

impl Lift {
    /// Whether every choice has been followed, or so many that the examples cannot determine the constants.
    pub(crate) fn is_over(&self, most_moves: u32) -> bool {
        self.moves >= most_moves || (self.moves > 0 && self.open.is_empty())
    }

    /// The bits that are decided.
    pub(crate) fn mask(&self) -> u64 {
        !u64::MAX.unbounded_shl(self.open.len() as u32)
    }

    /// The decided bits of one constant.
    pub(crate) fn value(&self, constant: u32) -> u64 {
        self.values[constant as usize] & self.mask()
    }

    /// Takes one more step with `choices`, or with none, goes back to the last open choice.
    pub(crate) fn follow(&mut self, choices: Choices) {
        self.moves += 1;
        if choices != 0 {
            return self.push(choices);
        }
        while let Some(others) = self.open.pop().map(|choices| choices & (choices - 1)) {
            if others != 0 {
                return self.push(others);
            }
        }
    }

    fn push(&mut self, choices: Choices) {
        let (bit, choice) = (1 << self.open.len(), choices.trailing_zeros());
        for (constant, value) in self.values.iter_mut().enumerate() {
            *value = if choice >> constant & 1 == 1 { *value | bit } else { *value & !bit };
        }
        self.open.extend([choices]);
    }
}
