//! Prints C line by line.

use core::fmt::{self, Display, Formatter};

use super::{Names, Target};
use crate::lang::{Array, Expr, Kind, Line, Operand, Program, Returns, Span, Style, WHILE_LIMIT};

const PRELUDE: &str = "#include <stddef.h>\n#include <stdint.h>
static inline int32_t op(int o, int64_t a, int64_t b) {
    int64_t up = b && a % b && (a < 0) != (b < 0), q = b ? a / b : 0, r = b ? a % b : 0;
    int64_t v[] = {a, -a, ~a, a < 0 ? -a : a, (int8_t)a, (int16_t)a, a + b, a - b, a * b, q, r, q - up, r + up * b,
        a < b ? a : b, a > b ? a : b, a & b, a | b, a ^ b, (uint32_t)a << (b & 31), a >> (b & 31),
        (uint32_t)a >> (b & 31), a == b, a != b, a < b, a <= b, a > b, a >= b};
    return (int32_t)v[o];
}
static inline void sort(int32_t *a, size_t n, int down) {
    for (size_t i = 1; i < n; i++)
        for (size_t j = i; j > 0 && (down ? a[j - 1] < a[j] : a[j - 1] > a[j]); j--) {
            int32_t t = a[j]; a[j] = a[j - 1]; a[j - 1] = t;
        }
}
";

struct C<T>(T);

impl Display for C<Array> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Array::Param(at) => write!(f, "p{at}"),
            Array::Out => write!(f, "out"),
            Array::Scratch(at) => write!(f, "s{at}"),
        }
    }
}

impl Display for C<Operand> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Operand::Var(var) => write!(f, "v[{}]", var.0),
            Operand::Param(at) => write!(f, "p{at}"),
            Operand::Len(array) => write!(f, "(int32_t){}_len", C(array)),
            Operand::Const(value) => write!(f, "{value}"),
        }
    }
}

impl Display for C<Expr> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "op({}, {}, {})", self.0.op as u8, C(self.0.a), C(self.0.b))
    }
}

pub(super) fn write(f: &mut Formatter<'_>, program: &Program, style: &Style<'_>) -> fmt::Result {
    let signature = program.signature();
    let array = signature.returns == Returns::Array;
    let name = Names::<1>::new(Target::C).function(style.name, "f");
    write!(f, "{PRELUDE}{} {name}(", if array { "size_t" } else { "int32_t" })?;
    for (at, kind) in signature.params().iter().enumerate() {
        f.write_str(if at > 0 { ", " } else { "" })?;
        match kind {
            Kind::Number => write!(f, "int32_t p{at}")?,
            Kind::Array => write!(f, "const int32_t *p{at}, size_t p{at}_len")?,
        }
    }
    if array {
        f.write_str(if signature.params().is_empty() { "" } else { ", " })?;
        writeln!(f, "int32_t *out, size_t out_cap) {{\nsize_t out_len = 0; (void)out; (void)out_cap;")?;
    } else {
        writeln!(f, ") {{")?;
    }
    writeln!(f, "int32_t v[64] = {{0}}; (void)v;")?;
    for (at, kind) in signature.params().iter().enumerate() {
        writeln!(f, "(void)p{at}; (void)p{at}{};", if *kind == Kind::Array { "_len" } else { "" })?;
    }
    for at in 0..program.scratch_count() {
        writeln!(f, "int32_t s{at}[4096]; size_t s{at}_len = 0, s{at}_cap = 4096;")?;
        writeln!(f, "(void)s{at}; (void)s{at}_len; (void)s{at}_cap;")?;
    }
    let full = if array { "return SIZE_MAX" } else { "return INT32_MIN" };
    for (at, &line) in program.lines().iter().enumerate() {
        match line {
            Line::Assign { var, value } => writeln!(f, "v[{}] = {};", var.0, C(value)),
            Line::Select { var, test, then, otherwise } => {
                writeln!(f, "v[{}] = {} ? {} : {};", var.0, C(test), C(then), C(otherwise))
            }
            Line::Load { var, array, index } => {
                writeln!(
                    f,
                    "v[{}] = (size_t){i} < {a}_len ? {a}[(size_t){i}] : 0;",
                    var.0,
                    a = C(array),
                    i = C(index)
                )
            }
            Line::Store { array, index, op, value } => {
                let (a, i, x) = (C(array), C(index), C(value));
                write!(f, "if ((size_t){i} < {a}_len) {a}[(size_t){i}] = ")?;
                match op {
                    Some(op) => writeln!(f, "op({}, {a}[(size_t){i}], {x});", op as u8),
                    None => writeln!(f, "{x};"),
                }
            }
            Line::Push { array, value } => {
                writeln!(
                    f,
                    "if ({a}_len == {a}_cap) {full};\n{a}[{a}_len] = {}; {a}_len++;",
                    C(value),
                    a = C(array)
                )
            }
            Line::Resize { array, len } => writeln!(
                f,
                "{{ int32_t m = {}; size_t n = m < 0 ? 0 : m; if (n > {a}_cap) {full};\n\
                 while ({a}_len < n) {a}[{a}_len++] = 0;\n{a}_len = n; }}",
                C(len),
                a = C(array)
            ),
            Line::Sort { array, descending } => {
                writeln!(f, "sort({a}, {a}_len, {});", u8::from(descending), a = C(array))
            }
            Line::If(test) => writeln!(f, "if ({}) {{", C(test)),
            Line::Else => writeln!(f, "}} else {{"),
            Line::For { var, low, high, span } => {
                let (low, high, extra) = (C(low), C(high), u8::from(span == Span::Through));
                write!(
                    f,
                    "for (int64_t a{at} = {low}, b{at} = (int64_t){high} + {extra}; a{at} < b{at};) {{"
                )?;
                match span {
                    Span::Down => writeln!(f, " v[{}] = (int32_t)--b{at};", var.0),
                    _ => writeln!(f, " v[{}] = (int32_t)a{at}++;", var.0),
                }
            }
            Line::While(test) => {
                writeln!(f, "for (long t{at} = 0; t{at} < {WHILE_LIMIT} && {}; t{at}++) {{", C(test))
            }
            Line::Break => writeln!(f, "break;"),
            Line::End => writeln!(f, "}}"),
            Line::Return(None) => writeln!(f, "return out_len;"),
            Line::Return(Some(value)) => {
                writeln!(
                    f,
                    "return {}{};",
                    C(value),
                    if signature.returns == Returns::YesNo { " != 0" } else { "" }
                )
            }
        }?;
    }
    writeln!(f, "{}}}", if array { "return out_len;\n" } else { "" })
}
