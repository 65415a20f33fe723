//! The examples as a test of the emitted function. It needs no framework.

use core::fmt::{self, Display, Formatter};

use super::expression::Want;
use super::{Printer, joined, line_at, text};
use crate::emit::plan::Type;
use crate::emit::{Declared, Identifier, Names, Scalar, Target};
use crate::lang::{Kind, MAX_PARAMS};
use crate::task::{Example, Task};

/// The most numbers in one Java method, which may take 64 KiB, and so in one example.
const METHOD_SIZE: usize = 6000;
/// The most numbers in a test. A Java class holds 65,535 constants.
const TEST_SIZE: usize = 50_000;
/// The room for a result in C, where it is also working space.
const OUT_CAP: usize = 1 << 16;

/// What a test checks.
#[derive(Clone, Copy, Debug)]
pub struct Tests<'a> {
    /// The examples, which must have the function's signature.
    pub task: Task<'a>,
    /// The indices of examples that the function is allowed to miss, in ascending order.
    pub misses: &'a [usize],
}

impl<'a> Tests<'a> {
    /// A test that every example is met, to within the task's tolerance.
    pub const fn new(task: Task<'a>) -> Self {
        Self { task, misses: &[] }
    }

    /// How many examples the test leaves out: the misses, and those that compilers have no room for.
    pub fn left_out(&self) -> usize {
        self.task.count() - self.checked().count()
    }

    /// Each example that is checked, with its number from 1.
    fn checked(&self) -> impl Iterator<Item = (usize, Example<'a>)> {
        let mut total = 0;
        (1..)
            .zip(self.task.examples())
            .filter(|(number, example)| {
                size(example) <= METHOD_SIZE && self.misses.binary_search(&(number - 1)).is_err()
            })
            .take_while(move |(_, example)| {
                total += size(example);
                total <= TEST_SIZE
            })
    }
}

/// The example's numbers, and a few more for the call around them.
fn size(example: &Example<'_>) -> usize {
    example.inputs.iter().map(|input| input.len()).sum::<usize>() + example.output.len() + 4
}

impl Printer<'_> {
    /// Writes the test, as a file of its own or to follow the function's.
    pub(super) fn test_file(&self, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result {
        let mut names = Names::<{ MAX_PARAMS + 4 }>::new(self.target);
        let function = &self.names.function;
        names.function(function, "");
        if self.target == Target::Java && alone {
            self.class.heading().fmt(f)?;
        }
        let (open, close) = self.pick(("/*", " */"), ("/**", " */"), ("//", ""));
        write!(f, "{open} Checks {function} against its examples")?;
        match tests.left_out() {
            0 => writeln!(f, ".{close}"),
            count => writeln!(f, ", but for {count} of them.{close}"),
        }?;
        match self.target {
            Target::C => {
                self.c_test(f, tests, ["check", "failures", "out"].map(|name| names.function(name, "")))
            }
            Target::Java => self.java_test(f, tests),
            Target::Rust => self.rust_test(f, tests),
        }
    }

    fn c_test(
        &self,
        f: &mut Formatter<'_>,
        tests: &Tests<'_>,
        [check, failures, out]: [Identifier; 3],
    ) -> fmt::Result {
        let (result, function) = (self.tree.declared.result(), &self.names.function);
        let (ty, has_out) = (result.scalar.name(Target::C), result.kind == Kind::Array);
        if self.tree.declared.all().iter().any(|declared| declared.scalar == Scalar::Bool) {
            writeln!(f, "#include <stdbool.h>")?;
        }
        writeln!(f, "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n")?;
        writeln!(f, "{};\n\nstatic int {failures};", self.c_prototype(false))?;
        let differs = |got, wanted| {
            text(move |f| match tests.task.tolerance() {
                0 => write!(f, "{got} != {wanted}"),
                most => write!(f, "{got} > {wanted} + {most}LL || {wanted} > {got} + {most}LL"),
            })
        };
        if has_out {
            writeln!(f, "static {ty} {out}[{OUT_CAP}];\n")?;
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
        let room = text(|f| if has_out { write!(f, ", {out}, {OUT_CAP}") } else { Ok(()) });
        for (number, example) in tests.checked() {
            let (inputs, wanted) = (self.arguments(example), self.example_value(result, example.output));
            line_at!(f, 1, "{check}({number}, {function}({inputs}{room}), {wanted});")?;
        }
        if tests.checked().next().is_none() {
            line_at!(f, 1, "(void){check};")?;
        }
        writeln!(f, "    return {failures} != 0;\n}}")
    }

    fn java_test(&self, f: &mut Formatter<'_>, tests: &Tests<'_>) -> fmt::Result {
        let (result, function) = (self.tree.declared.result(), &self.names.function);
        let (class, carrier) = (self.class.holding(function), result.carrier(Target::Java));
        let (ty, has_array) = (carrier.name(Target::Java), result.kind == Kind::Array);
        writeln!(f, "final class {class}Test {{\n    public static void main(String[] arguments) {{")?;
        let (mut method, mut filled) = (1, 0);
        for (number, example) in tests.checked() {
            if filled + size(&example) > METHOD_SIZE {
                (method, filled) = (method + 1, 0);
                writeln!(f, "        part{method}();\n    }}\n\n    private static void part{method}() {{")?;
            }
            filled += size(&example);
            let (inputs, wanted) = (self.arguments(example), self.example_value(result, example.output));
            line_at!(f, 2, "check({number}, {class}.{function}({inputs}), {wanted});")?;
        }
        let differs = |at| {
            text(move |f| match (tests.task.tolerance(), carrier, carrier.mask()) {
                (0, ..) | (_, Scalar::Bool, _) => write!(f, "got{at} != wanted{at}"),
                (most, Scalar::U8 | Scalar::U16, Some(mask)) => {
                    write!(f, "Math.abs((got{at} & 0x{mask:X}) - (wanted{at} & 0x{mask:X})) > {most}L")
                }
                (most, ..) => write!(f, "Math.abs((long) got{at} - wanted{at}) > {most}L"),
            })
        };
        let brackets = if has_array { "[]" } else { "" };
        writeln!(
            f,
            "    }}\n\n    private static void check(int example, {ty}{brackets} got, {ty}{brackets} wanted) {{"
        )?;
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

    fn rust_test(&self, f: &mut Formatter<'_>, tests: &Tests<'_>) -> fmt::Result {
        let (result, function) = (self.tree.declared.result(), &self.names.function);
        let (ty, has_array) = (result.scalar, result.kind == Kind::Array);
        writeln!(f, "#[cfg(test)]\nmod {}_tests {{", function.trim_end_matches('_'))?;
        let meets = text(|f| match (tests.task.tolerance(), has_array) {
            (most, _) if most == 0 || ty == Scalar::Bool => f.write_str("got == wanted"),
            (most, false) => write!(f, "u64::from(got.abs_diff(wanted)) <= {most}"),
            (most, true) => write!(
                f,
                "got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| u64::from(a.abs_diff(*b)) <= {most})"
            ),
        });
        if tests.checked().next().is_some() {
            let ty = self.rust_param_type(result);
            line_at!(f, 1, "fn check(example: usize, got: {ty}, wanted: {ty}) {{")?;
            line_at!(f, 2, "assert!({meets}, \"example {{example}}: got {{got:?}}, not {{wanted:?}}\");")?;
            writeln!(f, "    }}\n")?;
        }
        writeln!(f, "    #[test]\n    fn examples() {{")?;
        let (borrow, unwrap) =
            (if has_array { "&" } else { "" }, if self.may_refuse() { ".unwrap()" } else { "" });
        for (number, example) in tests.checked() {
            let (inputs, wanted) = (self.arguments(example), self.example_value(result, example.output));
            line_at!(f, 2, "check({number}, {borrow}super::{function}({inputs}){unwrap}, {wanted});")?;
        }
        writeln!(f, "    }}\n}}")
    }

    fn arguments(&self, example: Example<'_>) -> impl Display {
        let inputs = move || self.tree.declared.params().iter().zip(example.inputs);
        joined(move || inputs().map(|(&declared, input)| self.example_value(declared, input)), ", ")
    }

    /// An input or an output, as it is passed to a function.
    fn example_value(&self, declared: Declared, values: &[i32]) -> impl Display {
        let carrier = declared.carrier(self.target);
        let (ty, is_array) = (carrier.name(self.target), declared.kind == Kind::Array);
        let number = move |&value: &i32| {
            text(move |f| match carrier {
                Scalar::I32 => self.literal(f, value, Want::value(Type::Int)),
                Scalar::U32 => self.literal(f, value, Want::value(Type::Unsigned)),
                Scalar::Bool => self.literal(f, value, Want::value(Type::Bool)),
                _ => {
                    // Java narrows a constant by itself only in an array, and only if that keeps its value.
                    let is_past_sign = carrier.mask().is_some_and(|mask| value > mask / 2);
                    if self.target == Target::Java && (is_past_sign || !is_array) {
                        write!(f, "({ty}) ")?;
                    }
                    self.host_number(f, carrier.convert(value))
                }
            })
        };
        let numbers = joined(move || values.iter().map(number), ", ");
        text(move |f| match self.target {
            _ if !is_array => numbers.fmt(f),
            Target::C if values.is_empty() => f.write_str("NULL, 0"),
            Target::C => write!(f, "(const {ty}[]){{{numbers}}}, {}", values.len()),
            Target::Java => write!(f, "new {ty}[] {{{numbers}}}"),
            Target::Rust => write!(f, "&[{numbers}]"),
        })
    }
}
