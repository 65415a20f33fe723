//! The examples as a Java class.

use core::fmt::{self, Display, Formatter};

use crate::emit::print::examples::{METHOD_SIZE, size};
use crate::emit::print::{Printer, Tests, joined, line_at, strings, text};
use crate::emit::{Declared, Scalar};
use crate::lang::Kind;

pub fn write(p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result {
    if alone {
        p.file.source.class.heading().fmt(f)?;
    }
    p.test_comment(f, tests)?;
    let (result, function) = (p.tree.declared.result(), &p.names.function);
    let (class, carrier) = (p.file.source.class.holding(function), p.language.carrier(result));
    let (ty, has_array) = (super::type_of(p, result), result.kind == Kind::Array && result != Declared::TEXT);
    writeln!(f, "final class {class}Test {{\n    public static void main(String[] arguments) {{")?;
    let (mut method, mut filled) = (1, 0);
    for (number, example) in tests.checked() {
        if filled + size(&example) > METHOD_SIZE {
            (method, filled) = (method + 1, 0);
            writeln!(f, "        part{method}();\n    }}\n\n    private static void part{method}() {{")?;
        }
        filled += size(&example);
        let (inputs, wanted) = (
            p.arguments(example, |declared, input| value(p, declared, input)),
            value(p, result, example.output),
        );
        line_at!(f, 2, "check({number}, {class}.{function}({inputs}), {wanted});")?;
    }
    let differs = |at| {
        text(move |f| match (tests.task.tolerance(), carrier, carrier.mask()) {
            (_, Scalar::Char, _) => f.write_str("!got.equals(wanted)"),
            (0, ..) | (_, Scalar::Bool, _) => write!(f, "got{at} != wanted{at}"),
            (most, Scalar::U8 | Scalar::U16, Some(mask)) => {
                write!(f, "Math.abs((got{at} & 0x{mask:X}) - (wanted{at} & 0x{mask:X})) > {most}L")
            }
            (most, ..) => write!(f, "Math.abs((long) got{at} - wanted{at}) > {most}L"),
        })
    };
    writeln!(f, "    }}\n\n    private static void check(int example, {ty} got, {ty} wanted) {{")?;
    if has_array {
        line_at!(f, 2, "boolean wrong = got.length != wanted.length;")?;
        line_at!(f, 2, "for (int i = 0; i < wanted.length && !wrong; i++) {{")?;
        line_at!(f, 3, "wrong = {};", differs("[i]"))?;
        line_at!(f, 2, "}}\n        if (wrong) {{")?;
    } else {
        line_at!(f, 2, "if ({}) {{", differs(""))?;
    }
    let got = if has_array { "java.util.Arrays.toString(got)" } else { "got" };
    line_at!(f, 3, "throw new AssertionError(\"example \" + example + \": got \" + {got});")?;
    writeln!(f, "        }}\n    }}\n}}")
}

fn value(p: &Printer<'_>, declared: Declared, values: &[i32]) -> impl Display {
    let carrier = p.language.carrier(declared);
    let (ty, is_array) = (p.scalar_name(carrier), declared.kind == Kind::Array);
    let number = move |&value: &i32| {
        text(move |f| {
            // Java narrows a constant by itself only in an array, and only if that keeps its value.
            if carrier.mask().is_some_and(|mask| value > mask / 2 || !is_array) {
                write!(f, "({ty}) ")?;
            }
            p.host_number(f, carrier, value)
        })
    };
    let numbers = joined(move || values.iter().map(number), ", ");
    text(move |f| match declared {
        Declared::TEXT => strings::literal(strings::characters(values), escape).fmt(f),
        _ if is_array => write!(f, "new {ty}[] {{{numbers}}}"),
        _ => numbers.fmt(f),
    })
}

/// The compiler replaces such escapes before it reads a string, so none may be a quote, a backslash or a line end.
fn escape(f: &mut Formatter<'_>, letter: char) -> fmt::Result {
    letter.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(f, "\\u{unit:04x}"))
}
