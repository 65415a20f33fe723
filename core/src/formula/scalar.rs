//! One double in place of a vector of them, for firmware.
//!
//! There every operation on a double is a call, and `fearless_simd`'s fallback would write out eight for each. This
//! type has the operations that the kernels use, so that they loop over single rows.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Neg, Shl, Shr, Sub};

#[derive(Clone, Copy)]
pub struct Doubles<S> {
    pub simd: S,
    pub value: f64,
}

/// The bits of a double.
#[derive(Clone, Copy)]
pub struct Bits<S>(S, u64);

#[derive(Clone, Copy)]
pub struct Mask(bool);

/// A lane, or a plain number.
pub trait Operand<T> {
    fn get(self) -> T;
}

impl<S> Operand<f64> for Doubles<S> {
    fn get(self) -> f64 {
        self.value
    }
}

impl<S> Operand<u64> for Bits<S> {
    fn get(self) -> u64 {
        self.1
    }
}

impl<T: bytemuck::Pod> Operand<T> for T {
    fn get(self) -> T {
        self
    }
}

impl<S: Copy> Doubles<S> {
    pub fn splat(simd: S, value: f64) -> Self {
        Self { simd, value }
    }

    pub fn load_array_ref(simd: S, &[value]: &[f64; 1]) -> Self {
        Self { simd, value }
    }

    pub fn store_array(self, cell: &mut [f64; 1]) {
        *cell = [self.value];
    }

    pub fn from_bits(Bits(simd, bits): Bits<S>) -> Self {
        Self { simd, value: f64::from_bits(bits) }
    }

    pub fn to_bits(self) -> Bits<S> {
        Bits(self.simd, self.value.to_bits())
    }

    pub fn abs(self) -> Self {
        Self { value: self.value.abs(), ..self }
    }

    pub fn sqrt(self) -> Self {
        Self { value: libm::sqrt(self.value), ..self }
    }

    pub fn copysign(self, sign: Self) -> Self {
        Self { value: self.value.copysign(sign.value), ..self }
    }

    pub fn simd_eq(self, other: impl Operand<f64>) -> Mask {
        Mask(self.value == other.get())
    }

    pub fn simd_lt(self, other: impl Operand<f64>) -> Mask {
        Mask(self.value < other.get())
    }

    pub fn simd_gt(self, other: impl Operand<f64>) -> Mask {
        Mask(self.value > other.get())
    }
}

impl Mask {
    pub fn select<T>(self, then: T, otherwise: T) -> T {
        if self.0 { then } else { otherwise }
    }
}

impl<S> Neg for Doubles<S> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $(, $update:ident $in_place:ident)?;)*) => {$(
        impl<S, B: Operand<f64>> $operator<B> for Doubles<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: B) -> Self {
                Self { value: self.value.$method(other.get()), ..self }
            }
        }

        $(impl<S> $update for Doubles<S> {
            fn $in_place(&mut self, other: Self) {
                self.value.$in_place(other.value);
            }
        })?
    )*};
}

arithmetic! {
    Add add;
    Sub sub;
    Mul mul, MulAssign mul_assign;
    Div div, DivAssign div_assign;
}

macro_rules! bitwise {
    ($($operator:ident $method:ident $plain:ident;)*) => {$(
        impl<S, B: Operand<u64>> $operator<B> for Bits<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: B) -> Self {
                Self(self.0, self.1.$plain(other.get()))
            }
        }
    )*};
}

bitwise! {
    Add add wrapping_add;
    BitAnd bitand bitand;
    BitOr bitor bitor;
    BitXor bitxor bitxor;
    Shl shl shl;
    Shr shr shr;
}
