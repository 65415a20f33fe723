//! The constants and small functions that emitted code may need. In each, `$` is its own name.

use core::fmt::{self, Formatter};

use super::{Need, Printer};
use crate::emit::{Scalar, Target};
use crate::lang::{Array, WHILE_LIMIT};

/// The default size of a scratch array in C.
pub const C_SCRATCH: usize = 4096;
/// The default limit, in Java and Rust, to an array whose length the inputs' lengths do not bound.
pub const LONGEST_ARRAY: usize = 1 << 24;

macro_rules! helpers {
    ($($helper:ident $name:literal $java_name:literal { $($target:ident: $source:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Helper { $($helper),* }

        impl Helper {
            pub const ALL: &[Self] = &[$(Self::$helper),*];

            pub fn name(self, target: Target) -> &'static str {
                match self { $(Self::$helper => if target == Target::Java { $java_name } else { $name }),* }
            }

            fn source(self, target: Target) -> &'static str {
                match (self, target) {
                    $($((Self::$helper, Target::$target) => $source,)*)*
                    _ => "",
                }
            }
        }
    };
}

// In a constant, `@` is its value. Elsewhere `^` is the type of the elements and `@` its zero.
// None multiplies, shifts or divides unless that is its job, so a host can forbid those operators.
helpers! {
    MaxTurns "MAX_TURNS" "MAX_TURNS" {
        C: "
/* A loop that might never end stops after this many turns. */
#ifndef $
#define $ @
#endif"
        Java: "
/** A loop that might never end stops after this many turns. */
static final int $ = @;"
        Rust: "
/// A loop that might never end stops after this many turns.
const $: i32 = @;"
    }
    MaxLength "MAX_LEN" "MAX_LENGTH" {
        C: "
/* The most elements of a scratch array, which lives on the stack. */
#ifndef $
#define $ @
#endif"
        Java: "
/** The limit to an array that could be far longer than the inputs. */
static final int $ = @;"
        Rust: "
/// The limit to a vector that could be far longer than the inputs.
const $: usize = @;"
    }
    At "at" "at" {
        C: "
/* a[i], or 0 if i is out of range. */
static ^ $(const ^ *a, size_t len, size_t i) {
    return i < len ? a[i] : @;
}"
        Java: "
/** {@code a[i]}, or 0 if i is out of range. */
private static ^ $(^[] a, int i) {
    return i >= 0 && i < a.length ? a[i] : @;
}"
        Rust: "
/// `a[i]`, or 0 if `i` is out of range.
fn $(a: &[^], i: i32) -> ^ {
    usize::try_from(i).ok().and_then(|i| a.get(i)).copied().unwrap_or(@)
}"
    }
    AtWithin "" "within" {
        Java: "
/** {@code a[i]}, or 0 unless it is one of the first len elements. */
private static ^ $(^[] a, int len, int i) {
    return i >= 0 && i < len ? a[i] : @;
}"
    }
    Min "min" "" {
        C: "
static int32_t $(int32_t a, int32_t b) {
    return a < b ? a : b;
}"
    }
    Max "max" "" {
        C: "
static int32_t $(int32_t a, int32_t b) {
    return a > b ? a : b;
}"
    }
    Abs "abs32" "" {
        C: "
/* Unlike abs, this is defined for INT32_MIN, which it returns. */
static int32_t $(int32_t a) {
    return a < 0 && a != INT32_MIN ? -a : a;
}"
    }
    Div "safe_div" "safeDiv" {
        C: "
/* a / b, or 0 if b is 0. INT32_MIN / -1 wraps. */
static int32_t $(int32_t a, int32_t b) {
    if (b == 0) return 0;
    return a == INT32_MIN && b == -1 ? a : a / b;
}"
        Java: "
/** {@code a / b}, or 0 if b is 0. */
private static int $(int a, int b) {
    return b == 0 ? 0 : a / b;
}"
        Rust: "
/// `a / b`, or 0 if `b` is 0.
fn $(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}"
    }
    Rem "safe_rem" "safeRem" {
        C: "
/* a % b, or 0 if b is 0. INT32_MIN % -1 would be undefined. */
static int32_t $(int32_t a, int32_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}"
        Java: "
/** {@code a % b}, or 0 if b is 0. */
private static int $(int a, int b) {
    return b == 0 ? 0 : a % b;
}"
        Rust: "
/// `a % b`, or 0 if `b` is 0.
fn $(a: i32, b: i32) -> i32 {
    a.checked_rem(b).unwrap_or(0)
}"
    }
    FloorDiv "floor_div" "floorDiv" {
        C: "
/* a / b rounded down, or 0 if b is 0. INT32_MIN / -1 wraps. */
static int32_t $(int32_t a, int32_t b) {
    if (b == 0) return 0;
    if (a == INT32_MIN && b == -1) return a;
    if (a == 0 || (a < 0) == (b < 0)) return a / b;
    return (a < 0 ? a + 1 : a - 1) / b - 1;
}"
        Java: "
/** {@code a / b} rounded down, or 0 if b is 0. */
private static int $(int a, int b) {
    return b == 0 ? 0 : Math.floorDiv(a, b);
}"
        Rust: "
/// `a / b` rounded down, or 0 if `b` is 0.
fn $(a: i32, b: i32) -> i32 {
    match a.signum() + b.signum() {
        _ if b == 0 => 0,
        0 => (a - a.signum()) / b - 1,
        _ => a.wrapping_div(b),
    }
}"
    }
    FloorMod "floor_mod" "floorMod" {
        C: "
/* The remainder with the sign of b, or 0 if b is 0. */
static int32_t $(int32_t a, int32_t b) {
    int32_t rem = b == 0 || b == -1 ? 0 : a % b;
    return rem != 0 && (rem < 0) != (b < 0) ? rem + b : rem;
}"
        Java: "
/** The remainder with the sign of b, or 0 if b is 0. */
private static int $(int a, int b) {
    return b == 0 ? 0 : Math.floorMod(a, b);
}"
        Rust: "
/// The remainder with the sign of `b`, or 0 if `b` is 0.
fn $(a: i32, b: i32) -> i32 {
    let rem = a.checked_rem(b).unwrap_or(0);
    if rem != 0 && (rem < 0) != (b < 0) { rem + b } else { rem }
}"
    }
    Sort "heap_sort" "" {
        C: "
/* Sorts in place, ascending. */
static void $(^ *a, size_t len) {
    size_t root = len;
    while (len > 1) {
        ^ value;
        if (root > 0) {
            value = a[--root];
        } else {
            value = a[--len];
            a[len] = a[0];
        }
        size_t hole = root;
        for (size_t child = hole + hole + 1; child < len; child += child + 1) {
            if (child + 1 < len && a[child + 1] > a[child]) child++;
            if (a[child] <= value) break;
            a[hole] = a[child];
            hole = child;
        }
        a[hole] = value;
    }
}"
    }
    Reverse "reverse" "reverse" {
        C: "
static void $(^ *a, size_t len) {
    for (size_t i = 0, end = len; i + 1 < end; i++, end--) {
        ^ old = a[i];
        a[i] = a[end - 1];
        a[end - 1] = old;
    }
}"
        Java: "
private static void $(^[] a, int len) {
    for (int i = 0, j = len - 1; i < j; i++, j--) {
        ^ old = a[i];
        a[i] = a[j];
        a[j] = old;
    }
}"
    }
    Reserve "" "reserve" {
        Java: "
/** The array, or a longer copy of it, with room for len elements. */
private static ^[] $(^[] a, int len) {
    if (len > #) {
        throw new IllegalArgumentException(\"array too long\");
    }
    return len <= a.length ? a : Arrays.copyOf(a, Math.max(len, a.length + a.length));
}"
    }
}

impl Helper {
    pub const fn is_constant(self) -> bool {
        matches!(self, Self::MaxTurns | Self::MaxLength)
    }

    const fn bit(self, scalar: Scalar) -> u128 {
        1 << (self as usize * Scalar::ALL.len() + scalar as usize)
    }
}

impl Printer<'_> {
    /// The name of a helper that works on the program's own values.
    pub(super) fn helper(&self, helper: Helper) -> &str {
        self.typed_helper(helper, Scalar::I32)
    }

    /// The name of a helper that works on `array`.
    pub(super) fn helper_for(&self, helper: Helper, array: Array) -> &str {
        self.typed_helper(helper, self.types.carrier(array))
    }

    /// It is empty until [`Self::name_helpers`].
    fn typed_helper(&self, helper: Helper, scalar: Scalar) -> &str {
        self.need(Need::Helper(helper));
        self.helper_needs.set(self.helper_needs.get() | helper.bit(scalar));
        self.helpers.iter().find(|named| (named.0, named.1) == (helper, scalar)).map_or("", |named| &named.2)
    }

    /// Names the helpers that a rehearsal asked for. One that comes in several types gets a suffix.
    pub(super) fn name_helpers(&mut self) {
        let needs = self.helper_needs.get();
        for &helper in Helper::ALL {
            let scalars = Scalar::ALL.into_iter().filter(|&scalar| needs & helper.bit(scalar) != 0);
            let (stem, has_twins) = (helper.name(self.target), scalars.clone().count() > 1);
            for scalar in scalars {
                let name = match (helper.is_constant(), has_twins) {
                    (true, _) => self.names.taken.constant(stem),
                    (_, true) => self.names.taken.function(format_args!("{stem}_{scalar}"), ""),
                    _ => self.names.taken.function(stem, ""),
                };
                assert!(self.helpers.push((helper, scalar, name)).is_ok(), "room is kept for every helper");
            }
        }
    }

    /// Writes the needed constants, or the needed functions, each between `before` and `after`.
    pub(super) fn definitions(
        &self,
        f: &mut Formatter<'_>,
        constants: bool,
        before: &str,
        after: &str,
    ) -> fmt::Result {
        for (helper, scalar, name) in self.helpers.iter().filter(|named| named.0.is_constant() == constants) {
            f.write_str(before)?;
            for line in helper.source(self.target).lines().skip(1) {
                f.write_str(self.pick("", "    ", ""))?;
                for letter in line.chars() {
                    match (letter, helper) {
                        ('$', _) => f.write_str(name),
                        ('^', _) => f.write_str(scalar.name(self.target)),
                        ('#', Helper::Reserve) => f.write_str(self.helper(Helper::MaxLength)),
                        ('@', Helper::MaxTurns) => self.digits(f, WHILE_LIMIT),
                        ('@', Helper::MaxLength) => {
                            self.digits(f, self.pick(C_SCRATCH, LONGEST_ARRAY, LONGEST_ARRAY) as u32)
                        }
                        ('@', _) => f.write_str(if *scalar == Scalar::Bool { "false" } else { "0" }),
                        _ => fmt::Write::write_char(f, letter),
                    }?;
                }
                f.write_str("\n")?;
            }
            f.write_str(after)?;
        }
        Ok(())
    }
}
