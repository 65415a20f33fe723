//! Lanes as loops and masks as bits, for firmware, whose processor has no vector unit.
//!
//! `fearless_simd`'s fallback writes out all sixteen lanes of every operation, which triples the size of
//! the kernels. These types stand in for its own, with the operations that the kernels use.

use core::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Index, IndexMut, Mul, Not, Sub,
    SubAssign,
};

use super::LANES;
use crate::lang::Op;

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S, T = i32> {
    pub(crate) simd: S,
    cells: [T; LANES],
}

/// Lanes, or one number for all of them.
pub(crate) trait Operand<T>: Copy {
    fn at(&self, lane: usize) -> T;
}

impl<S: Copy, T: Copy> Operand<T> for Lanes<S, T> {
    #[inline(always)]
    fn at(&self, lane: usize) -> T {
        self.cells[lane]
    }
}

impl<T: bytemuck::Pod> Operand<T> for T {
    #[inline(always)]
    fn at(&self, _: usize) -> T {
        *self
    }
}

macro_rules! comparisons {
    ($($name:ident $sign:tt),*) => {$(
        #[inline(always)]
        pub(crate) fn $name(&self, other: impl Operand<T>) -> Mask<S> {
            Mask::from_fn(self.simd, |lane| self[lane] $sign other.at(lane))
        }
    )*};
}

impl<S: Copy, T: bytemuck::Pod + Ord> Lanes<S, T> {
    #[inline(always)]
    pub(crate) fn from_fn(simd: S, mut value: impl FnMut(usize) -> T) -> Self {
        Self {
            simd,
            cells: core::array::from_fn(
                #[inline(always)]
                |lane| value(lane),
            ),
        }
    }

    pub(crate) fn splat(simd: S, value: T) -> Self {
        Self { simd, cells: [value; LANES] }
    }

    #[inline(always)]
    pub(crate) fn from_slice(simd: S, values: &[T]) -> Self {
        Self { simd, cells: values.as_chunks().0[0] }
    }

    #[inline(always)]
    pub(crate) fn store_slice(&self, values: &mut [T]) {
        values.as_chunks_mut().0[0] = self.cells;
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [T; LANES] {
        self.cells
    }

    #[inline(always)]
    pub(crate) fn min(self, other: impl Operand<T>) -> Self {
        Self::from_fn(self.simd, |lane| self[lane].min(other.at(lane)))
    }

    #[inline(always)]
    pub(crate) fn max(self, other: impl Operand<T>) -> Self {
        Self::from_fn(self.simd, |lane| self[lane].max(other.at(lane)))
    }

    comparisons!(simd_eq ==, simd_ne !=, simd_lt <, simd_gt >, simd_ge >=);
}

impl<S: Copy> Lanes<S> {
    #[inline(always)]
    pub(crate) fn cast_unsigned(self) -> Lanes<S, u32> {
        Lanes { simd: self.simd, cells: bytemuck::cast(self.cells) }
    }

    #[inline(always)]
    pub(crate) fn unsigned_abs(self) -> Lanes<S, u32> {
        Lanes::from_fn(self.simd, |lane| self[lane].unsigned_abs())
    }

    #[inline(always)]
    pub(crate) fn reduce_sum(self) -> i32 {
        self.cells.iter().fold(0, |sum, &cell| sum.wrapping_add(cell))
    }
}

impl<S: Copy> Lanes<S, u32> {
    #[inline(always)]
    pub(crate) fn cast_signed(self) -> Lanes<S> {
        Lanes { simd: self.simd, cells: bytemuck::cast(self.cells) }
    }
}

impl<S, T> Index<usize> for Lanes<S, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, lane: usize) -> &T {
        &self.cells[lane]
    }
}

impl<S, T> IndexMut<usize> for Lanes<S, T> {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.cells[lane]
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $op:ident $(, $update:ident $in_place:ident)?;)*) => {$(
        impl<S: Copy, B: Operand<i32>> $operator<B> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: B) -> Self {
                Self::from_fn(self.simd, |lane| Op::$op.apply(self[lane], other.at(lane)))
            }
        }

        $(impl<S: Copy, B: Operand<i32>> $update<B> for Lanes<S> {
            #[inline(always)]
            fn $in_place(&mut self, other: B) {
                *self = self.$method(other);
            }
        })?
    )*};
}

arithmetic! {
    Add add Add, AddAssign add_assign;
    Sub sub Sub, SubAssign sub_assign;
    Mul mul Mul;
    BitAnd bitand And;
    BitOr bitor Or;
    BitXor bitxor Xor;
}

impl<S: Copy> Not for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ -1
    }
}

/// [`Op::apply`] in every lane.
#[inline(never)]
pub(crate) fn apply<S: Copy>(op: Op, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    let mut values = a;
    op.apply_to_all(&a.cells, &b.cells, &mut values.cells);
    values
}

/// [`apply`] from memory to memory.
#[inline(always)]
pub(crate) fn apply_into<S>(_: S, op: Op, a: &[i32; LANES], b: &[i32; LANES], out: &mut [i32; LANES]) {
    op.apply_to_all(a, b, out);
}

/// Whether the cells are all equal.
pub(crate) fn is_uniform<S>(_: S, cells: &[i32]) -> bool {
    cells.iter().all(|&cell| cell == cells[0])
}

#[derive(Clone, Copy)]
pub(crate) struct Mask<S>(S, u16);

impl<S: Copy> Mask<S> {
    fn from_fn(simd: S, holds: impl Fn(usize) -> bool) -> Self {
        Self(simd, (0..LANES).rev().fold(0, |bits, lane| bits << 1 | u16::from(holds(lane))))
    }

    pub(crate) fn splat(simd: S, holds: bool) -> Self {
        Self(simd, if holds { u16::MAX } else { 0 })
    }

    pub(crate) fn from_bitmask(simd: S, bits: u64) -> Self {
        Self(simd, bits as u16)
    }

    pub(crate) fn to_bitmask(self) -> u64 {
        self.1.into()
    }

    pub(crate) fn any_true(self) -> bool {
        self.1 != 0
    }

    pub(crate) fn all_true(self) -> bool {
        self.1 == u16::MAX
    }

    #[inline(always)]
    pub(crate) fn select(self, then: Lanes<S>, otherwise: Lanes<S>) -> Lanes<S> {
        Lanes { simd: self.0, cells: select(self.1, &then.cells, &otherwise.cells) }
    }
}

#[inline(never)]
fn select(bits: u16, then: &[i32; LANES], otherwise: &[i32; LANES]) -> [i32; LANES] {
    if bits == u16::MAX {
        return *then;
    }
    core::array::from_fn(|lane| if bits >> lane & 1 == 1 { then[lane] } else { otherwise[lane] })
}

impl<S> Not for Mask<S> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0, !self.1)
    }
}

macro_rules! logic {
    ($($operator:ident $method:ident, $update:ident $in_place:ident;)*) => {$(
        impl<S> $operator for Mask<S> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0, self.1.$method(other.1))
            }
        }

        impl<S> $update for Mask<S> {
            fn $in_place(&mut self, other: Self) {
                self.1.$in_place(other.1);
            }
        }
    )*};
}

logic! {
    BitAnd bitand, BitAndAssign bitand_assign;
    BitOr bitor, BitOrAssign bitor_assign;
}
