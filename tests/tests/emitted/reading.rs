//! Emitted code reads as a person would write it, with guards only where they are needed.

use exempla_core::emit::{self, BadTypes, Target};
use exempla_core::lang::{Operators, Program, Style, text};

/// A function whose lines are separated by `;`.
fn parsed(function: &str) -> (Program, Style<'static>) {
    text::parse(format!("exempla program 2\n{}\nend program", function.replace(';', "\n")).leak()).unwrap()
}

/// The emitted file for a function with declared types.
fn typed(target: Target, types: &str, function: &str) -> String {
    let (program, style) = parsed(function);
    emit::source(&program, &style, target).with_types(types.parse().unwrap()).unwrap().to_string()
}

fn emitted(target: Target, function: &str) -> String {
    let (program, style) = parsed(function);
    emit::source(&program, &style, target).to_string()
}

#[track_caller]
fn assert_has(target: Target, function: &str, wanted: &str) {
    let source = emitted(target, function);
    assert!(source.contains(wanted), "no {wanted:?} in:\n{source}");
}

const INDEX_OF: &str = "fn index_of(values: [int], key: int) -> int; found = -1; for i in 0..len(values); \
    x = values[i]; hit = x == key; if hit; found = i; break; end; end; return found";

#[test]
fn a_search_in_each_language() {
    let c = "\
#include <stddef.h>
#include <stdint.h>

int32_t index_of(const int32_t *values, size_t values_len, int32_t key) {
    for (size_t i = 0; i < values_len; i++) {
        if (values[i] == key) {
            return (int32_t)i;
        }
    }
    return -1;
}
";
    let java = "\
final class IndexOf {
    static int index_of(int[] values, int key) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == key) {
                return i;
            }
        }
        return -1;
    }
}
";
    let rust = "\
pub fn index_of(values: &[i32], key: i32) -> i32 {
    for (i, &value) in values.iter().enumerate() {
        if value == key {
            return i as i32;
        }
    }
    -1
}
";
    assert_eq!(
        [Target::C, Target::Java, Target::Rust].map(|target| emitted(target, INDEX_OF)),
        [c, java, rust]
    );
}

#[test]
fn reads_are_guarded_only_where_they_can_stray() {
    for (lines, guarded) in [
        ("for i in 0..len(xs); x = xs[i]", false),
        ("for i in 0..=len(xs); x = xs[i]", true),
        ("for i in 1..len(xs); j = i - 1; x = xs[j]", false),
        ("for i in 0..len(xs); j = i - 1; x = xs[j]", true),
        ("n = len(xs) - 1; for i in 0..n; j = i + 1; x = xs[j]", false),
        ("for i in 0..len(xs); j = i + 1; x = xs[j]", true),
        ("for i in 0..len(xs); j = len(xs) - 1; j -= i; x = xs[j]", false),
        ("for i in 0..len(xs); j = len(xs) - i; x = xs[j]", true),
        ("n = min(len(xs), len(ys)); for i in 0..n; x = ys[i]", false),
        ("n = max(len(xs), len(ys)); for i in 0..n; x = ys[i]", true),
        ("n = len(xs) / 2; for i in 0..n; j = i * 2; j += 1; x = xs[j]", false),
        ("for i in 0..len(xs); y = ys[i]; fits = i < len(ys); x = fits ? y : 7", false),
        ("for i in 0..len(xs); j = floor_mod(k, len(xs)); x = xs[j]", false),
        ("for i in 0..len(xs); j = k % len(xs); x = xs[j]", true),
        ("for i in 0..len(xs); x = xs[best]; y = xs[i]; if y > x; best = i; end", false),
        ("push(out, k); for i in 1..len(xs); j = i - 1; x = out[j]", false),
    ] {
        let source = emitted(
            Target::C,
            &format!("fn f(xs: [int], ys: [int], k: int) -> [int]; {lines}; push(out, x); end"),
        );
        assert_eq!(source.contains(" at("), guarded, "{source}");
    }
}

#[test]
fn loops_are_capped_only_if_they_might_not_end() {
    for (lines, capped) in [
        ("while a != 0; a /= 10", false),
        ("while a != 0; a >>>= 1", false),
        ("while a > 0; a >>= 1", false),
        ("while a != 0; a >>= 1", true),
        ("while a != 0; a = floor_div(a, 10)", true),
        ("while a != 0; t = a - 1; a &= t", false),
        ("while b != 0; t = a % b; a = b; b = t", false),
        ("while b != 0; t = b; b = a % b; a = t", false),
        ("while b != 0; t = a % b; a = b - 1; b = t", true),
        ("while a != 0; if b > 0; a /= 10; end", true),
        ("b = 1; while a / b < 9; b *= 10; n += b", true),
        ("b = 1; while a / b / 10 != 0; b *= 10; n += b", false),
        ("b = 1; while a / b / 10 != 0; b *= 3; n += b", true),
        ("b = 2; while b <= a / b; b += 1; n += b", false),
        ("while b <= a / b; b += 1; n += b", true),
    ] {
        let function = format!("fn f(p: int, q: int) -> int; a = p; b = q; {lines}; n += a; end; return n");
        assert_eq!(emitted(Target::C, &function).contains("MAX_TURNS"), capped, "{lines}");
    }
}

#[test]
fn arithmetic_wraps_only_where_it_can_overflow() {
    let each =
        |lines| format!("fn f(xs: [int]) -> int; for i in 0..len(xs); x = xs[i]; {lines}; end; return a");
    assert_has(Target::C, &each("a += x"), "uint32_t sum = 0;");
    assert_has(Target::Rust, &each("a += x"), "sum = sum.wrapping_add(x);");
    assert_has(Target::Java, &each("a += x"), "for (int x : xs) {\n            sum += x;");
    assert_has(Target::Rust, &each("t = x > 0; a += t"), "if x > 0 {\n            count += 1;");
    assert_has(Target::Rust, &each("x &= 255; a += x; a &= 255"), "sum = (sum + (x & 0xFF)) & 0xFF;");
    assert_has(Target::C, &each("x /= 3; a ^= x"), "acc ^= xs[i] / 3;");
}

#[test]
fn constants_follow_the_notation() {
    let function = |notation| {
        format!(
            "numbers unsigned {notation}; fn f(x: int) -> int; a = x >>> 12; a ^= 4000000000; a += 200; return a"
        )
    };
    assert_has(Target::C, &function("hex"), "((uint32_t)x >> 12) ^ 0xEE6B2800u) + 0xC8");
    assert_has(Target::Java, &function("decimal"), "((x >>> 12) ^ 0xEE6B2800) + 200");
    assert_has(Target::Rust, &function("binary"), "0b11001000");
}

#[test]
fn rust_refuses_only_what_its_inputs_do_not_bound() {
    assert_has(Target::Rust, "fn f(xs: [int]) -> [int]; resize(out, len(xs))", "-> Vec<i32>");
    assert_has(Target::Rust, "fn f(n: int) -> [int]; resize(out, n)", "-> Option<Vec<i32>>");
}

#[test]
fn bytes_are_read_without_their_sign_and_cast_once() {
    let sum = "fn f(xs: [int]) -> int; for i in 0..len(xs); x = xs[i]; a += x; end; a &= 255; return a";
    for (target, wanted) in [
        (Target::C, ["uint8_t f(const uint8_t *xs, size_t xs_len)", "sum += xs[i];", "return (uint8_t)sum;"]),
        (Target::Java, ["static int f(byte[] xs)", "sum += x & 0xFF;", "return sum & 0xFF;"]),
        (Target::Rust, ["fn f(xs: &[u8]) -> u8", "wrapping_add(i32::from(x))", "    sum as u8"]),
    ] {
        let source = typed(target, "u8[],u8", sum);
        assert!(wanted.iter().all(|part| source.contains(part)), "{source}");
    }
}

#[test]
fn a_short_result_needs_scratch_space_only_if_wider_values_are_reused() {
    let sorted =
        |lines| format!("fn f(xs: [int]) -> [int]; for i in 0..len(xs); x = xs[i]; {lines}; end; sort(out)");
    assert!(!typed(Target::C, "u8[],u8[]", &sorted("push(out, x)")).contains("MAX_LEN"));
    assert!(typed(Target::C, "u8[],u8[]", &sorted("x *= 3; push(out, x)")).contains("MAX_LEN"));
}

#[test]
fn forbidden_operators_are_not_brought_in() {
    let each = "fn f(xs: [int], k: int) -> [int]; for i in 0..len(xs); x = xs[i]";
    for (forbidden, spellings, lines) in [
        ("%", &[" % ", "_rem"][..], "t = x & 1; if t == 0; push(out, x); end; end"),
        ("%", &[" % ", "_rem"], "t = floor_div(x, k); push(out, t); end"),
        ("/ * >> <<", &[" / ", " * ", ">>", "<<"], "push(out, x); push(out, k); end; sort(out) descending"),
        ("min", &["min("], "t = x < k; y = t ? x : k; push(out, y); end"),
        ("~", &["~", "!x"], "y = x ^ -1; push(out, y); end"),
    ] {
        let (program, style) = parsed(&format!("{each}; {lines}"));
        for target in [Target::C, Target::Java, Target::Rust, Target::Python] {
            let source = emit::source(&program, &style, target)
                .without(Operators::parse(forbidden).unwrap())
                .to_string();
            let mut code = source.lines().filter(|line| !line.trim_start().starts_with(['/', '*', '"']));
            assert!(code.all(|line| spellings.iter().all(|spelling| !line.contains(spelling))), "{source}");
        }
    }
}

const POSITIVES: &str = "for i in 0..len(xs); x = xs[i]; if x > 0; push(kept, x); end; end";

#[test]
fn the_mean_of_the_positives_is_one_loop() {
    let function = format!(
        "fn f(xs: [int]) -> int; {POSITIVES}; for j in 0..len(kept); s += kept[j]; end; return s / len(kept)"
    );
    let c = "\
int32_t f(const int32_t *xs, size_t xs_len) {
    uint32_t sum = 0;
    int32_t count = 0;
    for (size_t i = 0; i < xs_len; i++) {
        int32_t x = xs[i];
        if (x > 0) {
            sum += (uint32_t)x;
            count++;
        }
    }
    return count == 0 ? 0 : (int32_t)sum / count;
}
";
    assert_has(Target::C, &function, c);
    assert_has(Target::Python, &function, "            total += x\n            count += 1\n");
}

#[test]
fn slices_and_reversed_copies_are_read_in_place() {
    let reversed = "fn f(xs: [int]) -> int; for i in 0..len(xs) reversed; push(back, xs[i]); end; \
        for j in 0..len(xs); s ^= xs[j] & back[j]; end; return s";
    assert_has(Target::C, reversed, "acc ^= xs[i] & xs[xs_len - 1 - i];");
    let windows = "fn f(xs: [int]) -> [int]; for i in 0..len(xs) - 2; resize(part, 0); \
        for j in i..i + 3; push(part, xs[j]); end; m = 0; for t in 0..len(part); m = max(m, part[t]); end; push(out, m); end";
    assert_has(Target::C, windows, "j < 3; j++) {\n            largest = max(largest, xs[i + j]);");
}

#[test]
fn an_array_that_stays_is_named_for_what_fills_it() {
    for (filling, name) in [
        (POSITIVES, "positives[MAX_LEN]"),
        ("for i in 0..len(xs); x = xs[i]; if x % 2 == 0; push(kept, x); end; end", "evens[MAX_LEN]"),
        ("for i in 0..len(xs); x = xs[i]; if is_prime(x); push(kept, x); end; end", "primes[MAX_LEN]"),
        ("for i in 0..len(xs); s += xs[i]; push(kept, s); end", "sums[MAX_LEN]"),
        ("for i in 0..len(xs); push(kept, xs[i]); end; sort(kept)", "sorted[MAX_LEN]"),
        ("kept = distinct(xs)", "distinct_xs[MAX_LEN]"),
        ("kept = digits(k)", "digit_list[10]"),
    ] {
        assert_has(Target::C, &format!("fn f(xs: [int], k: int) -> int; {filling}; return kept[k]"), name);
    }
}

#[test]
fn a_repeated_expression_is_named() {
    let function = "fn f(xs: [int]) -> [int]; for i in 1..len(xs); if xs[i] - xs[i - 1] > 0; push(out, xs[i] - xs[i - 1]); end; end";
    assert_has(Target::Java, function, "int diff = xs[i] - xs[i - 1];");
}

#[test]
fn helpers_are_private_and_keep_their_names() {
    let function = "fn is_small(n: int) -> bool; return n < 9; \
        fn f(xs: [int]) -> int; for i in 0..len(xs); if is_small(xs[i]); c += 1; end; end; return c";
    for (target, head, call) in [
        (Target::C, "static bool is_small(int32_t n) {", "if (is_small(xs[i])) {"),
        (Target::Java, "private static boolean isSmall(int n) {", "if (isSmall(x)) {"),
        (Target::Rust, "\nfn is_small(n: i32) -> bool {", "if is_small(x) {"),
        (Target::Python, "def is_small(n: int) -> bool:", "if is_small(x):"),
    ] {
        assert_has(target, function, head);
        assert_has(target, function, call);
    }
}

#[test]
fn a_helper_has_a_version_for_each_type_of_array_up_to_a_limit() {
    let twice = "fn f(xs: [int], ys: [int]) -> int; return count_of(xs, 1) + count_of(ys, 2)";
    let source = typed(Target::C, "u8[],i32[],i32", twice);
    assert!(
        source.contains("count_of_u8(xs, xs_len, 1)") && source.contains("count_of(ys, ys_len, 2)"),
        "{source}"
    );

    let arrays = ["a", "b", "c", "d", "e", "g"];
    let calls: String = arrays.iter().flat_map(|x| arrays.map(|y| format!("n = both({x}, {y}); "))).collect();
    let (program, style) = parsed(&format!(
        "fn both(xs: [int], ys: [int]) -> int; return xs[0] + ys[0]; fn f({}) -> int; {calls}return n",
        arrays.map(|name| format!("{name}: [int]")).join(", ")
    ));
    let types = "i8[],u8[],i16[],u16[],u32[],bool[],i32".parse().unwrap();
    assert_eq!(
        emit::source(&program, &style, Target::C).with_types(types).err(),
        Some(BadTypes::TooManyVersions(31))
    );
}

#[test]
fn unsigned_operators_and_exact_products_need_no_more_casts_than_a_person_writes() {
    let unsigned = "fn f(a: int, b: int) -> int; return ult(a, b) ? udiv(a, 10) : urem(b, 7)";
    assert!(typed(Target::C, "u32,u32,u32", unsigned).contains("return a < b ? a / 10 : b % 7;"));
    assert!(typed(Target::Python, "u32,u32,u32", unsigned).contains("return a // 10 if a < b else b % 7"));
    let scaled = "fn f(a: int, b: int) -> int; return mul_div(a, b, 4095)";
    assert_has(Target::C, scaled, "return (int32_t)((int64_t)a * b / 4095);");
    assert!(typed(Target::C, "u8,u16,i32", scaled).contains("return a * b / 4095;"));
}

#[test]
fn python_wraps_only_where_higher_bits_could_matter() {
    let each =
        |lines| format!("fn f(xs: [int]) -> int; for i in 0..len(xs); x = xs[i]; {lines}; end; return a");
    assert_has(Target::Python, &each("a += x"), "        total += x\n    return wrap(total)\n");
    assert_has(Target::Python, &each("a = a * 31 + x"), "acc = wrap(31 * acc + x)");
    assert!(!emitted(Target::Python, &each("a = (a * 31 + x) & 65535")).contains("wrap"));
    assert!(!emitted(Target::Python, &each("a = max(a, x)")).contains("wrap"));
}

#[test]
fn a_wide_counter_starts_from_a_signed_limit() {
    let function = "fn f(a: int) -> int; n = a * 3; for i in 0..n reversed; s ^= i; end; return s";
    assert_has(Target::C, function, "for (int64_t i = (int32_t)(3 * (uint32_t)a) - 1LL; i >= 0; i--)");
}

#[test]
fn java_comments_keep_their_tags() {
    assert_has(Target::Java, "fn f(xs: [int], k: int) -> int; return xs[k]", "/** {@code a[i]}, or 0");
}
