//! The examples as a Rust test.

use core::fmt::{self, Display, Formatter};

use crate::emit::print::{Printer, Tests, line_at, strings, text};
use crate::emit::{Declared, Scalar};
use crate::lang::Kind;

pub fn write(p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>) -> fmt::Result {
    p.test_comment(f, tests)?;
    let (result, function) = (p.tree.declared.result(), &p.names.function);
    let (ty, has_array) = (result.scalar, result.kind == Kind::Array);
    writeln!(f, "#[cfg(test)]\nmod {}_tests {{", function.trim_end_matches('_'))?;
    let meets = text(|f| match (tests.task.tolerance(), has_array) {
        (most, _) if most == 0 || matches!(ty, Scalar::Bool | Scalar::Char) => f.write_str("got == wanted"),
        (most, false) => write!(f, "u64::from(got.abs_diff(wanted)) <= {most}"),
        (most, true) => write!(
            f,
            "got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| u64::from(a.abs_diff(*b)) <= {most})"
        ),
    });
    if tests.checked().next().is_some() {
        let ty = super::param_type(p, result);
        line_at!(f, 1, "fn check(example: usize, got: {ty}, wanted: {ty}) {{")?;
        line_at!(f, 2, "assert!({meets}, \"example {{example}}: got {{got:?}}, not {{wanted:?}}\");")?;
        writeln!(f, "    }}\n")?;
    }
    writeln!(f, "    #[test]\n    fn examples() {{")?;
    let (borrow, unwrap) = (if has_array { "&" } else { "" }, if p.may_refuse() { ".unwrap()" } else { "" });
    for (number, example) in tests.checked() {
        let (inputs, wanted) = (
            p.arguments(example, |declared, input| value(p, declared, input)),
            value(p, result, example.output),
        );
        line_at!(f, 2, "check({number}, {borrow}super::{function}({inputs}){unwrap}, {wanted});")?;
    }
    writeln!(f, "    }}\n}}")
}

fn value(p: &Printer<'_>, declared: Declared, values: &[i32]) -> impl Display {
    let numbers = p.example_numbers(declared, values);
    text(move |f| match declared {
        Declared::TEXT => {
            strings::literal(strings::characters(values), |f, letter| letter.escape_unicode().fmt(f)).fmt(f)
        }
        Declared { kind: Kind::Array, .. } => write!(f, "&[{numbers}]"),
        _ => numbers.fmt(f),
    })
}
