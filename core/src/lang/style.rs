//! The user's names and way of writing numbers.

use super::MAX_PARAMS;

/// How a user writes numbers. It changes spelling, never meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation {
    /// The base.
    pub radix: Radix,
    /// Whether patterns with the top bit set are written from 2^31 up rather than below zero.
    pub unsigned: bool,
}

/// The base of written numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Radix {
    /// `42`.
    #[default]
    Decimal,
    /// `0x2A`.
    Hex,
    /// `0b101010`.
    Binary,
}

/// What the user calls things. Printers make any text a safe, distinct identifier.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style<'a> {
    /// The function's name; `f` if empty.
    pub name: &'a str,
    /// The parameters' names; empty ones get a default.
    pub params: [&'a str; MAX_PARAMS],
    /// How numbers are written.
    pub notation: Notation,
}
