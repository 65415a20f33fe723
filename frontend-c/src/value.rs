//! The inputs and outputs of functions.

use exempla_core::lang::{Kind, MAX_PARAMS, Returns};

use crate::pointer;
use crate::status::{EXEMPLA_BAD_INPUT, Result};

/// The type of a value.
pub type exempla_type = u32;
/// A 32-bit integer.
pub const EXEMPLA_NUMBER: exempla_type = 0;
/// 1 or 0.
pub const EXEMPLA_YES_NO: exempla_type = 1;
/// An array of 32-bit integers.
pub const EXEMPLA_ARRAY: exempla_type = 2;

/// An input or an output. Make one with exempla_number, exempla_yes_no or exempla_array.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_value {
    /// Which of the other fields count.
    pub kind: exempla_type,
    /// A number, or a yes or no.
    pub number: i32,
    /// An array's elements.
    pub elements: *const i32,
    /// How many there are.
    pub length: usize,
}

/// A number as a value.
#[unsafe(no_mangle)]
pub extern "C" fn exempla_number(number: i32) -> exempla_value {
    exempla_value { kind: EXEMPLA_NUMBER, number, elements: core::ptr::null(), length: 0 }
}

/// A yes or no as a value.
#[unsafe(no_mangle)]
pub extern "C" fn exempla_yes_no(yes: bool) -> exempla_value {
    exempla_value { kind: EXEMPLA_YES_NO, ..exempla_number(yes.into()) }
}

/// An array as a value, which points to `elements`.
#[unsafe(no_mangle)]
pub extern "C" fn exempla_array(elements: *const i32, length: usize) -> exempla_value {
    exempla_value { kind: EXEMPLA_ARRAY, number: 0, elements, length }
}

pub(crate) fn type_code(returns: Returns) -> exempla_type {
    match returns {
        Returns::Number => EXEMPLA_NUMBER,
        Returns::YesNo => EXEMPLA_YES_NO,
        Returns::Array => EXEMPLA_ARRAY,
    }
}

/// cbindgen:ignore
static NO_AND_YES: [i32; 2] = [0, 1];

/// A checked value. Anything but an array is a slice of one.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub returns: Returns,
    pub numbers: &'a [i32],
}

impl<'a> Field<'a> {
    /// # Safety
    /// An array's elements are null or valid.
    pub unsafe fn new(value: &'a exempla_value) -> Result<Self> {
        let (returns, numbers): (_, &[i32]) = match value.kind {
            EXEMPLA_NUMBER => (Returns::Number, core::slice::from_ref(&value.number)),
            EXEMPLA_YES_NO => {
                (Returns::YesNo, core::slice::from_ref(&NO_AND_YES[usize::from(value.number != 0)]))
            }
            EXEMPLA_ARRAY => {
                // SAFETY: passed on from the caller.
                (Returns::Array, unsafe { pointer::slice(value.elements, value.length, "elements") }?)
            }
            other => return Err(EXEMPLA_BAD_INPUT.because(format_args!("there is no type {other}"))),
        };
        Ok(Self { returns, numbers })
    }

    /// # Safety
    /// `inputs` is null or holds `count` values that suit [`Self::new`].
    pub unsafe fn all(inputs: *const exempla_value, count: usize) -> Result<heapless::Vec<Self, MAX_PARAMS>> {
        if count > MAX_PARAMS {
            let cause = format_args!("a function has at most {MAX_PARAMS} inputs, not {count}");
            return Err(EXEMPLA_BAD_INPUT.because(cause));
        }
        let mut fields = heapless::Vec::new();
        // SAFETY: passed on from the caller.
        for value in unsafe { pointer::slice(inputs, count, "inputs") }? {
            // SAFETY: likewise.
            _ = fields.push(unsafe { Self::new(value) }?);
        }
        Ok(fields)
    }

    pub fn kind(&self) -> Kind {
        if self.returns == Returns::Array { Kind::Array } else { Kind::Number }
    }
}
