//! Another Rust static library, with its own copy of the standard library.

/// Allocates, unwinds and catches, and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour() -> i32 {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(vec![1]))).map_or(1, |()| 0)
}
