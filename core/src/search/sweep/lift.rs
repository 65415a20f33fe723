//! Solves for two constants from their lowest bits up. That works where the low bits of a result depend
//! only on the low bits of what it is made from, as under `+`, `*` and `^`.

use crate::search::machine::LaneSet;
use crate::vector::LANES;

/// A move decides this many bits of each constant, so that the lanes hold every choice.
const BITS: u32 = LANES.ilog2() / 2;
/// Examples that leave more choices open than this do not determine the constants.
const MOST_MOVES: u32 = 3000;

/// A depth-first walk over the choices, smallest first.
#[derive(Default)]
pub(super) struct Lift {
    /// For each group of bits so far, the lanes that remain to be followed; the lowest is being followed.
    open: heapless::Vec<LaneSet, { (u32::BITS / BITS) as usize }>,
    moves: u32,
}

impl Lift {
    /// The two constants of each lane and the low bits that they decide, unless the walk is over.
    pub(super) fn choices(&self) -> Option<([[i32; LANES]; 2], i32)> {
        let part = |lane: u32, hole: u32, depth: usize| {
            (lane >> (BITS * hole) & ((1 << BITS) - 1)) << (BITS * depth as u32)
        };
        let holes = [0, 1].map(|hole| {
            let known: u32 = self
                .open
                .iter()
                .enumerate()
                .map(|(depth, lanes)| part(lanes.trailing_zeros(), hole, depth))
                .sum();
            core::array::from_fn(|lane| (known | part(lane as u32, hole, self.open.len())) as i32)
        });
        let is_over = self.moves >= MOST_MOVES || (self.moves > 0 && self.open.is_empty());
        (!is_over).then(|| (holes, (u32::MAX >> (u32::BITS - BITS * (self.open.len() as u32 + 1))) as i32))
    }

    /// Goes on to the next bits of the `lanes` that fit, or with none, back to the last open choice.
    pub(super) fn follow(&mut self, lanes: LaneSet) {
        self.moves += 1;
        if lanes != 0 {
            return self.open.extend([lanes]);
        }
        while let Some(others) = self.open.pop().map(|lanes| lanes & (lanes - 1)) {
            if others != 0 {
                return self.open.extend([others]);
            }
        }
    }
}
