//! The examples as a C program.

use core::fmt::{self, Display, Formatter};

use crate::emit::print::{Printer, Tests, joined, line_at, strings, text};
use crate::emit::{Declared, Names, Scalar, Target};
use crate::lang::Kind;

/// The least room for a result, which is also working space.
const OUT_CAP: u32 = 1 << 16;

/// The longest string that C99 compilers must take.
const LONGEST_LITERAL: usize = 4095;

pub fn write(p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>) -> fmt::Result {
    p.test_comment(f, tests)?;
    let mut names = Names::<4>::new(Target::C);
    names.function(&p.names.function, "");
    let [check, failures, out] = ["check", "failures", "out"].map(|name| names.function(name, ""));
    let out_cap = OUT_CAP.max(p.file.longest_array());
    let (result, function) = (p.tree.declared.result(), &p.names.function);
    let (ty, has_out) = (p.scalar_name(result.scalar), result.kind == Kind::Array);
    if p.tree.declared.all().iter().any(|declared| declared.scalar == Scalar::Bool) {
        writeln!(f, "#include <stdbool.h>")?;
    }
    writeln!(f, "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n")?;
    writeln!(f, "{};\n\nstatic int {failures};", super::prototype(p, false))?;
    let differs = |got, wanted| {
        text(move |f| match tests.task.tolerance() {
            0 => write!(f, "{got} != {wanted}"),
            most => write!(f, "{got} > {wanted} + {most}LL || {wanted} > {got} + {most}LL"),
        })
    };
    if has_out {
        writeln!(f, "static {ty} {out}[{out_cap}];\n")?;
        writeln!(
            f,
            "static void {check}(int example, size_t len, const {ty} *wanted, size_t wanted_len) {{"
        )?;
        line_at!(f, 1, "const {ty} *got = {out};")?;
        line_at!(f, 1, "int wrong = len != wanted_len;")?;
        line_at!(f, 1, "for (size_t i = 0; i < wanted_len && !wrong; i++) {{")?;
        line_at!(f, 2, "wrong = {};", differs("got[i]", "wanted[i]"))?;
        line_at!(f, 1, "}}\n    if (wrong) {{")?;
        line_at!(f, 2, "fprintf(stderr, \"example %d: the result differs\\n\", example);")?;
    } else {
        writeln!(f, "\nstatic void {check}(int example, long long got, long long wanted) {{")?;
        line_at!(f, 1, "if ({}) {{", differs("got", "wanted"))?;
        line_at!(f, 2, "fprintf(stderr, \"example %d: got %lld, not %lld\\n\", example, got, wanted);")?;
    }
    writeln!(f, "        {failures}++;\n    }}\n}}\n\nint main(void) {{")?;
    let room = text(|f| if has_out { write!(f, ", {out}, {out_cap}") } else { Ok(()) });
    for (number, example) in tests.checked() {
        let (inputs, wanted) = (
            p.arguments(example, |declared, input| value(p, declared, input)),
            value(p, result, example.output),
        );
        line_at!(f, 1, "{check}({number}, {function}({inputs}{room}), {wanted});")?;
    }
    if tests.checked().next().is_none() {
        line_at!(f, 1, "(void){check};")?;
    }
    writeln!(f, "    return {failures} != 0;\n}}")
}

fn value(p: &Printer<'_>, declared: Declared, values: &[i32]) -> impl Display {
    let (ty, numbers) = (p.scalar_name(declared.scalar), p.example_numbers(declared, values));
    text(move |f| match declared.kind {
        Kind::Number => numbers.fmt(f),
        Kind::Array if declared == Declared::TEXT => {
            let bytes = values.iter().map(|&byte| char::from(byte as u8));
            let escape = |f: &mut Formatter<'_>, byte| write!(f, "\\{:03o}", byte as u8);
            if values.len() <= LONGEST_LITERAL {
                return write!(f, "{}, {}", strings::literal(bytes, escape), values.len());
            }
            let each = || bytes.clone().map(|byte| text(move |f| write!(f, "'\\{:03o}'", byte as u8)));
            write!(f, "(const char[]){{{}}}, {}", joined(each, ", "), values.len())
        }
        Kind::Array if values.is_empty() => f.write_str("NULL, 0"),
        Kind::Array => write!(f, "(const {ty}[]){{{numbers}}}, {}", values.len()),
    })
}
