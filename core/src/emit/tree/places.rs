//! The variables and arrays of a function, and sets of them.

use crate::lang::{Array, MAX_LINES, MAX_PARAMS, MAX_SCRATCH, MAX_VARS};

/// A scratch array for a result that cannot be built in its own type.
pub const STAGE: Array = Array::Scratch(MAX_SCRATCH as u8);
/// A scratch array for the old elements of one that a call both reads and replaces.
pub const BACKUP: Array = Array::Scratch(MAX_SCRATCH as u8 + 1);
/// A program's scratch arrays, those two, and two more for rewrites.
const SCRATCH: usize = MAX_SCRATCH + 4;
/// The arrays that a program can change: `Out`, then the scratch arrays.
pub const WRITABLE: usize = 1 + SCRATCH;
pub const ARRAYS: usize = MAX_PARAMS + WRITABLE;

/// Besides its variable, a line needs at most one local, for a counter or for an operand.
pub const MAX_LOCALS: usize = MAX_VARS + MAX_LINES;
/// A slot is a number with a name: a local, a parameter or an array's length.
pub const SLOTS: usize = MAX_LOCALS + ARRAYS;

/// A set of slots and of writable arrays' contents.
pub type Places = ethnum::U256;
pub const NOWHERE: Places = Places::ZERO;
const _: () = assert!(SLOTS + WRITABLE <= Places::BITS as usize);

pub const fn place(slot: usize) -> Places {
    let bit = 1 << (slot % u128::BITS as usize);
    if slot < u128::BITS as usize { Places::from_words(0, bit) } else { Places::from_words(bit, 0) }
}

/// The slots in a set.
pub fn slots(mut places: Places) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let slot = Some(places.trailing_zeros() as usize).filter(|&slot| slot < SLOTS)?;
        places ^= place(slot);
        Some(slot)
    })
}

/// A variable of the emitted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local(pub u8);

impl Local {
    pub const fn slot(self) -> usize {
        self.0 as usize
    }

    pub const fn place(self) -> Places {
        place(self.slot())
    }
}

/// An array's position among all arrays: parameters first, then the writable ones.
pub const fn number(array: Array) -> usize {
    match array {
        Array::Param(at) => at as usize,
        Array::Out => MAX_PARAMS,
        Array::Scratch(at) => MAX_PARAMS + 1 + at as usize,
    }
}

pub fn scratch_arrays() -> impl Iterator<Item = Array> + Clone {
    (0..SCRATCH as u8).map(Array::Scratch)
}

pub fn writable_arrays() -> impl Iterator<Item = Array> + Clone {
    [Array::Out].into_iter().chain(scratch_arrays())
}

pub const fn length_slot(array: Array) -> usize {
    MAX_LOCALS + number(array)
}

pub const fn length(array: Array) -> Places {
    place(length_slot(array))
}

pub const fn contents(array: Array) -> Places {
    match array {
        Array::Param(_) => NOWHERE,
        _ => place(length_slot(array) + WRITABLE),
    }
}

pub fn whole(array: Array) -> Places {
    length(array) | contents(array)
}
