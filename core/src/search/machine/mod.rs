//! Runs lines on sixteen lanes at once. A lane may be an example, a rival line or a step's arguments.
//!
//! Every lane follows the plain interpreter, or fails. Lanes that a branch or a line does not concern are
//! masked off.

mod code;
#[cfg(feature = "paper")]
mod lines;
#[cfg(feature = "large-programs")]
mod programs;
mod run;
#[cfg(all(test, feature = "large-programs"))]
mod tests;

pub(crate) use self::code::Instruction;
#[cfg(feature = "paper")]
pub(crate) use self::code::link;
#[cfg(feature = "large-programs")]
pub(crate) use self::programs::Programs;
use crate::arena::Arena;
use crate::lang::{MAX_PARAMS, Signature};
use crate::vector::LANES;

/// A set of lanes.
pub(crate) type LaneSet = u16;
pub(crate) const ALL_LANES: LaneSet = LaneSet::MAX;

/// One number in each lane.
pub(crate) type Row = [i32; LANES];

/// Arrays are numbered: the parameters by their positions, the result, and then those that functions work in.
const OUT: usize = MAX_PARAMS;
const MOST_ARRAYS: usize = 32;
/// The registers hold the number parameters, the arrays' lengths from here on, the variables, and from the end
/// down the constants.
const LENS: usize = MAX_PARAMS;
/// The deepest nesting of blocks, those of called functions included.
const MOST_BLOCKS: usize = 24;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    /// The lanes that ran out of fuel or space.
    pub(crate) failed: LaneSet,
    pub(crate) strained: LaneSet,
}

pub(crate) struct Machine<'m> {
    signature: Signature,
    registers: &'m mut [Row],
    /// For each open block that counts, its counter's next value and the one at which it ends.
    counters: &'m mut [[Row; 2]],
    /// Each array's elements: one row an index.
    rows: &'m mut [Row],
    bases: [u32; MOST_ARRAYS],
    /// The rows that an array may use.
    used: usize,
    vars: core::ops::Range<usize>,
    first_constant: usize,
    /// The most loop turns of each lane.
    fuel: i32,
    /// The lanes that run, and whether a run is over once one of them has failed or strained.
    lanes: LaneSet,
    is_strict: bool,
}

impl<'m> Machine<'m> {
    /// `values` is the room for variables and constants together.
    fn with_room(
        signature: Signature,
        [arrays, values, blocks, rows]: [usize; 4],
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let first_var = LENS + arrays;
        Some(Self {
            signature,
            registers: arena.take(first_var + values)?,
            counters: arena.take(blocks)?,
            rows: arena.take(rows)?,
            bases: [0; MOST_ARRAYS],
            used: 0,
            vars: first_var..first_var,
            first_constant: first_var + values,
            fuel: 0,
            lanes: ALL_LANES,
            is_strict: false,
        })
    }

    #[inline]
    fn row(&self, register: u8) -> &Row {
        &self.registers[usize::from(register)]
    }

    #[inline]
    fn row_mut(&mut self, register: u8) -> &mut Row {
        &mut self.registers[usize::from(register)]
    }

    #[inline(always)]
    fn array(&self, array: u8) -> &[Row] {
        &self.rows[self.bases[usize::from(array) % MOST_ARRAYS] as usize..][..self.used]
    }

    #[inline(always)]
    fn array_mut(&mut self, array: u8) -> &mut [Row] {
        &mut self.rows[self.bases[usize::from(array) % MOST_ARRAYS] as usize..][..self.used]
    }

    /// The result's lengths, and its rows.
    #[inline]
    pub(crate) fn output(&self) -> (&Row, &[Row]) {
        (&self.registers[LENS + OUT], self.array(OUT as u8))
    }
}
