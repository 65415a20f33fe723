//! What planning needs to know of a language.

use super::Type;

pub struct Habits {
    /// Whether lengths and indexes have a type of their own.
    pub has_sizes: bool,
    /// Whether 32 bits can be held without a sign.
    pub has_unsigned: bool,
    /// The type in which an operator that may overflow is applied.
    pub overflow: Type,
    /// Whether `/` gives `i32::MIN / -1` the value that programs give it.
    pub division_wraps: bool,
    /// Whether `%` takes the sign of the divisor.
    pub remainder_floors: bool,
    /// Whether a counted loop steps a variable, and evaluates its limit on every turn.
    pub steps_counters: bool,
    pub walks: Walks,
    /// Whether an array is best given its length first, and its elements afterwards.
    pub sizes_first: bool,
    /// Whether an array can be made from a list of its elements.
    pub lists: bool,
    /// Whether a function returns a new array, rather than fill one that its caller lends.
    pub returns_arrays: bool,
    /// Whether an array that was copied whole has no room to grow.
    pub clones: bool,
    /// Whether a new array's length is read twice if the inputs do not limit it, first to check it.
    pub checks_lengths: bool,
    /// Whether an array is borrowed before the index of a store is evaluated.
    pub borrows: bool,
    /// Whether the bytes of a text parameter need a name of their own.
    pub names_bytes: bool,
}

/// The loops that can take an array's elements from their headers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walks {
    None,
    /// Those over one whole array, from its start, without a counter.
    Plain,
    /// Also those that count, skip, go backwards, or take two arrays in step.
    Adapted,
}
