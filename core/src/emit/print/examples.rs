//! The examples as a test of the emitted function. It needs no framework.

use core::fmt::{self, Display, Formatter};

use super::{Printer, joined, text};
use crate::emit::Declared;
use crate::task::{Example, Task};

/// The most numbers in one Java method, which may take 64 KiB, and so in one example.
pub const METHOD_SIZE: usize = 6000;
/// The most numbers in a test. A Java class holds 65,535 constants.
const TEST_SIZE: usize = 50_000;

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
    pub(super) fn checked(&self) -> impl Iterator<Item = (usize, Example<'a>)> {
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
pub fn size(example: &Example<'_>) -> usize {
    example.inputs.iter().map(|input| input.len()).sum::<usize>() + example.output.len() + 4
}

impl Printer<'_> {
    /// The line that says what the test checks.
    pub(super) fn test_comment(&self, f: &mut Formatter<'_>, tests: &Tests<'_>) -> fmt::Result {
        let [open, close] = self.syntax.comment;
        write!(f, "{open} Checks {} against its examples", self.names.function)?;
        match tests.left_out() {
            0 => writeln!(f, ".{close}"),
            count => writeln!(f, ", but for {count} of them.{close}"),
        }
    }

    /// An example's inputs, each as `value` writes it.
    pub(super) fn arguments<'e, D: Display>(
        &self,
        example: Example<'e>,
        value: impl Fn(Declared, &'e [i32]) -> D + Copy,
    ) -> impl Display {
        let inputs = move || self.tree.declared.params().iter().zip(example.inputs);
        joined(move || inputs().map(move |(&declared, input)| value(declared, input)), ", ")
    }

    /// The numbers of an input or an output.
    pub(super) fn example_numbers(&self, declared: Declared, values: &[i32]) -> impl Display {
        let number = move |&value: &i32| text(move |f| self.host_number(f, declared.scalar, value));
        joined(move || values.iter().map(number), ", ")
    }
}
