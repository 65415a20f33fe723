//! The capacities of a program. Without the feature `large-programs` they suit a microcontroller.

const fn by_build(large: usize, small: usize) -> usize {
    if cfg!(feature = "large-programs") { large } else { small }
}

/// The most parameters of a function.
pub const MAX_PARAMS: usize = 8;
/// The most arguments of a call.
pub const MAX_ARGUMENTS: usize = by_build(4, 3);
/// The most lines of a program, those of its helpers included.
pub const MAX_LINES: usize = by_build(160, 64);
/// The most helpers of a program.
pub const MAX_HELPERS: usize = by_build(8, 3);
/// The most functions that run at once: the main one, a helper that it calls, and so on.
pub const MAX_CALL_DEPTH: usize = by_build(5, 3);
/// The most local variables of a function.
pub const MAX_VARS: usize = 64;
/// The most scratch arrays of a function.
pub const MAX_SCRATCH: usize = by_build(6, 4);
/// The deepest nesting of blocks in a function.
pub const MAX_DEPTH: usize = 10;
/// The most letters of a helper's name.
pub const MAX_NAME: usize = 31;
/// The most functions of a library, the standard ones included.
pub const MAX_FUNCTIONS: usize = by_build(255, 96);
/// The most lines of a library, the standard ones included.
pub const MAX_LIBRARY_LINES: usize = by_build(4096, 1024);
/// The elements that any program's code has room for in each array.
pub const LEAST_ROOM: usize = 1 << 12;
/// The most [room](super::Program::room) that a program can ask for.
pub const MOST_ROOM: usize = 1 << 30;

// Lines and functions are numbered in a byte, and sets of variables and scratch arrays are bits.
const _: () = assert!(MAX_LINES <= 255 && MAX_FUNCTIONS <= 255 && MAX_VARS <= 64 && MAX_SCRATCH <= 8);
