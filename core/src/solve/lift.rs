//! Solves for constants from their lowest bits up. That works where the low bits of a result depend only on the
//! low bits of what it is made from, as under `+`, `*` and `^`.

/// A set of up to sixteen choices. A choice holds the next bits of each constant, the first constant's lowest.
pub(crate) type Choices = u16;

/// A depth-first walk over the choices, smallest first. Each step decides `BITS` bits of every constant.
#[derive(Default)]
pub(crate) struct Lift<const BITS: u32> {
    /// For each step so far, the choices that remain to be followed; the lowest is being followed.
    open: heapless::Vec<Choices, { u32::BITS as usize }>,
    moves: u32,
}

impl<const BITS: u32> Lift<BITS> {
    /// Whether every choice has been followed, or so many that the examples cannot determine the constants.
    pub(crate) fn is_over(&self, most_moves: u32) -> bool {
        self.moves >= most_moves || (self.moves > 0 && self.open.is_empty())
    }

    /// The bits that are decided after `more` further steps.
    pub(crate) fn mask(&self, more: u32) -> i32 {
        !u32::MAX.unbounded_shl(BITS * (self.open.len() as u32 + more)) as i32
    }

    /// The decided bits of one constant.
    pub(crate) fn value(&self, constant: u32) -> i32 {
        let steps = self.open.iter().rev();
        steps.fold(0, |value, choices| value << BITS | Self::part(choices.trailing_zeros(), constant))
    }

    /// What `choice` would add to that in the next step.
    pub(crate) fn next_bits(&self, choice: u32, constant: u32) -> i32 {
        Self::part(choice, constant) << (BITS * self.open.len() as u32)
    }

    fn part(choice: u32, constant: u32) -> i32 {
        (choice >> (BITS * constant) & ((1 << BITS) - 1)) as i32
    }

    /// Takes one more step with `choices`, or with none, goes back to the last open choice.
    pub(crate) fn follow(&mut self, choices: Choices) {
        self.moves += 1;
        if choices != 0 {
            return self.open.extend([choices]);
        }
        while let Some(others) = self.open.pop().map(|choices| choices & (choices - 1)) {
            if others != 0 {
                return self.open.extend([others]);
            }
        }
    }
}
