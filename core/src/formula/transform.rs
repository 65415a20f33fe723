//! Functions of the target in which a law may be linear.

use core::f64::consts::{FRAC_PI_2, PI};

use super::tree::{Formula, Function, Number};

/// The function of the target that is to be linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    Identity,
    /// The target to this power: -2, -1 or 2.
    Power(i8),
    Log,
    Exp,
    /// The inverse of a function that the law ends in.
    Undo(Function),
}

impl Transform {
    /// The transformed target, and how fast the target moves with it.
    pub fn of(self, y: f64) -> (f64, f64) {
        match self {
            Self::Identity => (y, 1.0),
            Self::Power(2) => (y * y, 0.5 / y),
            Self::Power(-1) => (1.0 / y, y * y),
            Self::Power(_) => (1.0 / (y * y), 0.5 * y * y * y),
            Self::Log if y == 0.0 => (0.0, 0.0),
            Self::Log => (libm::log(y.abs()), y),
            Self::Exp => (libm::exp(y), libm::exp(-y)),
            Self::Undo(Function::Sin) => (libm::asin(y), libm::sqrt(1.0 - y * y)),
            Self::Undo(Function::Tanh) => (libm::atanh(y), 1.0 - y * y),
            Self::Undo(Function::Tan) => (libm::atan(y), 1.0 + y * y),
            Self::Undo(Function::Asin) if y.abs() <= FRAC_PI_2 => (libm::sin(y), 1.0 / libm::cos(y)),
            Self::Undo(Function::Acos) if (0.0..=PI).contains(&y) => (libm::cos(y), 1.0 / libm::sin(y)),
            Self::Undo(Function::Atan) if y.abs() < FRAC_PI_2 => (libm::tan(y), libm::cos(y) * libm::cos(y)),
            Self::Undo(_) => (f64::NAN, f64::NAN),
        }
    }

    pub fn undone(self, formula: Formula) -> Formula {
        match self {
            Self::Identity => formula,
            Self::Power(power) => formula.power(Number::fixed(1.0 / f64::from(power))),
            Self::Log => formula.call(Function::Exp),
            Self::Exp => formula.call(Function::Log),
            Self::Undo(function) => formula.call(function),
        }
    }
}
