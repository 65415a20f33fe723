//! What the rules share when they write themselves as programs.

use super::{Field, Offset, mask};
use crate::lang::{Array, Builder, Op, Operand, Span, Var};

/// How a rule passes over its own field, where that lies among the bytes that it covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Omission {
    /// The field's bits count as zeros.
    Zeroed,
    /// The field's bytes are left out.
    Skipped,
}

/// A field within a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    /// Where its bytes start.
    pub at: Offset,
    /// Its bytes and bits.
    pub field: Field,
    /// What becomes of them.
    pub omission: Omission,
}

/// The elements of an array that a rule covers.
#[derive(Clone, Copy)]
pub(crate) struct Message {
    array: Array,
    pub(super) low: Operand,
    pub(super) high: Operand,
    hole: Option<Hole>,
}

impl Message {
    pub(crate) fn new(code: &mut Builder, array: Array, from: usize, to: Offset, hole: Option<Hole>) -> Self {
        let high = match to {
            Offset::Start(count) => code.op(Op::Min, Operand::Len(array), count as i32),
            Offset::End(count) => code.op(Op::Sub, Operand::Len(array), count as i32),
        };
        Self { array, low: (from as i32).into(), high, hole: hole.filter(|_| cfg!(feature = "checksum")) }
    }

    /// Opens a loop, and gives the array's index and the element.
    pub(super) fn open(self, code: &mut Builder, span: Span) -> (Operand, Operand) {
        let index = code.open_for(self.low, self.high, span);
        if let Some(hole) = self.hole.filter(|hole| hole.omission == Omission::Skipped) {
            let first = self.place(code, hole.at);
            let outside = if hole.field.bytes == 1 {
                code.op(Op::Ne, index, first)
            } else {
                let past = self.place(code, hole.at.plus(hole.field.bytes));
                let (before, after) = (code.op(Op::Lt, index, first), code.op(Op::Ge, index, past));
                code.op(Op::Or, before, after)
            };
            code.open_if(outside);
        }
        (index, self.load(code, index))
    }

    pub(super) fn close(self, code: &mut Builder) {
        if self.hole.is_some_and(|hole| hole.omission == Omission::Skipped) {
            code.close();
        }
        code.close();
    }

    pub(super) fn load(self, code: &mut Builder, index: Operand) -> Operand {
        let mut element = code.load(self.array, index);
        let Some(hole) = self.hole.filter(|hole| hole.omission == Omission::Zeroed) else { return element };
        for at in 0..hole.field.bytes {
            let place = self.place(code, hole.at.plus(at));
            let (is_there, kept) = (code.op(Op::Eq, index, place), i32::from(!hole.field.bits_in(at)));
            let rest = if kept == 0 { 0.into() } else { code.op(Op::And, element, kept) };
            element = code.select(is_there, rest, element);
        }
        element
    }

    /// How many elements come before the one at `index`, or with `from_end`, after it.
    pub(super) fn position(self, code: &mut Builder, index: Operand, from_end: bool) -> Operand {
        if !from_end {
            return code.op(Op::Sub, index, self.low);
        }
        let last = code.op(Op::Sub, self.high, 1);
        code.op(Op::Sub, last, index)
    }

    fn place(self, code: &mut Builder, offset: Offset) -> Operand {
        match offset {
            Offset::Start(count) => code.op(Op::Add, self.low, count as i32),
            Offset::End(count) => code.op(Op::Sub, self.high, count as i32),
        }
    }
}

/// The low 32 bits of `value`.
pub(super) fn constant(value: u64) -> Operand {
    (value as i32).into()
}

/// The lowest `width` bits of `value`.
pub(super) fn masked(code: &mut Builder, value: impl Into<Operand>, width: u32) -> Operand {
    code.op(Op::And, value, constant(mask(width)))
}

/// Shifts one bit out of a register of `width` bits, and flips the `taps` if it was set.
pub(super) fn shift_out(code: &mut Builder, register: Var, taps: u64, width: u32, rightward: bool) {
    let falling = code.op(Op::And, register, constant(if rightward { 1 } else { 1 << (width - 1) }));
    let shifted = code.op(if rightward { Op::Ushr } else { Op::Shl }, register, 1);
    let flipped = code.op(Op::Xor, shifted, constant(taps));
    let next = code.select(falling, flipped, shifted);
    let kept = if rightward { next } else { masked(code, next, width) };
    code.set(register, kept);
}

/// Calls a function of the standard library.
#[cfg(feature = "checksum")]
pub(super) fn call(code: &mut Builder, name: &str, arguments: &[crate::lang::Argument]) -> Operand {
    code.call(crate::lang::Library::STANDARD.find(name).expect("it is a standard function"), arguments)
}

/// The lowest `width` bits of `value` in the opposite order.
#[cfg(feature = "checksum")]
pub(super) fn mirrored(code: &mut Builder, value: Operand, width: u32) -> Operand {
    call(code, "reverse_bits", &[value.into(), (width as i32).into()])
}
