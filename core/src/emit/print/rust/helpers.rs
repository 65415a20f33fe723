//! The helpers in Rust.

crate::emit::print::helpers::templates! {
    MaxTurns "MAX_TURNS" "
/// A loop that might never end stops after this many turns.
const $name: i32 = $value;"
    MaxLength "MAX_LEN" "
/// The limit to a vector that could be far longer than the inputs.
const $name: usize = $value;"
    At "at" "
/// `a[i]`, or 0 if `i` is out of range.
fn $name(a: &[$type], i: i32) -> $type {
    usize::try_from(i).ok().and_then(|i| a.get(i)).copied().unwrap_or($zero)
}"
    Div "safe_div" "
/// `a / b`, or 0 if `b` is 0.
fn $name(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}"
    Rem "safe_rem" "
/// `a % b`, or 0 if `b` is 0.
fn $name(a: i32, b: i32) -> i32 {
    a.checked_rem(b).unwrap_or(0)
}"
    FloorDiv "floor_div" "
/// `a / b` rounded down, or 0 if `b` is 0.
fn $name(a: i32, b: i32) -> i32 {
    match a.signum() + b.signum() {
        _ if b == 0 => 0,
        0 => (a - a.signum()) / b - 1,
        _ => a.wrapping_div(b),
    }
}"
    FloorMod "floor_mod" "
/// The remainder with the sign of `b`, or 0 if `b` is 0.
fn $name(a: i32, b: i32) -> i32 {
    let rem = a.checked_rem(b).unwrap_or(0);
    if rem != 0 && (rem < 0) != (b < 0) { rem + b } else { rem }
}"
    MulDiv "mul_div" "
/// `a * b / c` with an exact product, or 0 if `c` is 0.
fn $name(a: i32, b: i32, c: i32) -> i32 {
    (i64::from(a) * i64::from(b)).checked_div(i64::from(c)).unwrap_or(0) as i32
}"
    UmulDiv "umul_div" "
/// `a * b / c` with an exact product, or 0 if `c` is 0.
fn $name(a: u32, b: u32, c: u32) -> u32 {
    (u64::from(a) * u64::from(b)).checked_div(u64::from(c)).unwrap_or(0) as u32
}"
}
