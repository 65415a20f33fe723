//! The examples as a Python test, which runs by itself or under pytest.

use core::fmt::{self, Display, Formatter};

use crate::emit::print::{Printer, Tests, line_at, strings, text};
use crate::emit::{Declared, Names, Scalar, Target};
use crate::lang::Kind;

pub fn write(p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result {
    let (result, function) = (p.tree.declared.result(), &p.names.function);
    let mut names = if alone { Names::new(Target::Python) } else { p.file.names.taken() };
    if alone {
        names.function(function, "");
        writeln!(f, "from {function} import {function}\n")?;
    }
    let check = names.function("check", "");
    let test = names.function(format_args!("test_{function}"), "");
    let ty = super::annotation(p, result);
    let differs = text(|f| match (tests.task.tolerance(), result.kind) {
        (most, _) if most == 0 || matches!(result.scalar, Scalar::Bool | Scalar::Char) => {
            f.write_str("got != wanted")
        }
        (most, Kind::Number) => write!(f, "abs(got - wanted) > {most}"),
        (most, Kind::Array) => {
            write!(f, "len(got) != len(wanted) or any(abs(a - b) > {most} for a, b in zip(got, wanted))")
        }
    });
    writeln!(f, "\ndef {check}(example: int, got: {ty}, wanted: {ty}) -> None:\n    if {differs}:")?;
    line_at!(f, 2, "raise AssertionError(f\"example {{example}}: got {{got}}, not {{wanted}}\")\n\n")?;
    p.test_comment(f, tests)?;
    writeln!(f, "def {test}() -> None:")?;
    for (number, example) in tests.checked() {
        let inputs = p.arguments(example, |declared, input| value(p, declared, input));
        line_at!(f, 1, "{check}({number}, {function}({inputs}), {})", value(p, result, example.output))?;
    }
    if tests.checked().next().is_none() {
        line_at!(f, 1, "pass")?;
    }
    writeln!(f, "\n\nif __name__ == \"__main__\":\n    {test}()")
}

fn value(p: &Printer<'_>, declared: Declared, values: &[i32]) -> impl Display {
    let numbers = p.example_numbers(declared, values);
    text(move |f| match declared {
        Declared::TEXT => strings::literal(strings::characters(values), escape).fmt(f),
        Declared { kind: Kind::Array, .. } => write!(f, "[{numbers}]"),
        _ => numbers.fmt(f),
    })
}

fn escape(f: &mut Formatter<'_>, letter: char) -> fmt::Result {
    match u32::from(letter) {
        code @ ..=0xFFFF => write!(f, "\\u{code:04x}"),
        code => write!(f, "\\U{code:08x}"),
    }
}
