//! Examples that a host collects, checked as they arrive.

use std::collections::HashMap;
use std::hash::BuildHasher;

use exempla_core::lang::{MAX_PARAMS, Signature};
use exempla_core::task::{Example, Positions, Scalars, Task};

use crate::{Type, Value};

/// The most examples of a task.
pub const MAX_EXAMPLES: usize = 2_000_000;
/// The most elements of an array in an example.
pub const MAX_ARRAY_LEN: usize = 1 << 20;
/// The most numbers in all of a task's examples.
pub const MAX_NUMBERS: usize = 1 << 27;

/// Why an example cannot join a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Unfit {
    #[error("a function has 1 to {MAX_PARAMS} inputs, and this example has {0}")]
    InputCount(usize),
    #[error("the number of inputs is {found} here, but {wanted} in the first example")]
    OtherCount { found: usize, wanted: usize },
    #[error("input {} is {found} here, but {wanted} in the first example", .position + 1)]
    OtherInput { position: usize, found: Type, wanted: Type },
    #[error("the output is {found} here, but {wanted} in the first example")]
    OtherOutput { found: Type, wanted: Type },
    #[error("this contradicts example {}, which has the same inputs and another output", .earlier + 1)]
    Contradiction { earlier: usize },
    #[error("an array has {0} elements, and the limit is {MAX_ARRAY_LEN}")]
    LongArray(usize),
    #[error("a task has at most {MAX_EXAMPLES} examples")]
    TooManyExamples,
    #[error("a task's examples hold at most {MAX_NUMBERS} numbers in all")]
    TooManyNumbers,
    #[error("the system has no memory for it")]
    OutOfMemory,
}

impl Unfit {
    /// The index of the earlier example that this one disagrees with, if there is one.
    pub fn earlier(self) -> Option<usize> {
        match self {
            Self::OtherCount { .. } | Self::OtherInput { .. } | Self::OtherOutput { .. } => Some(0),
            Self::Contradiction { earlier } => Some(earlier),
            _ => None,
        }
    }
}

/// A refused example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("example {}: {cause}", .index + 1)]
pub struct BadExample {
    /// The index that it would have had.
    pub index: usize,
    /// What is wrong with it.
    pub cause: Unfit,
}

/// Owned examples that agree with each other. The first one sets the types.
///
/// ```
/// use exempla_infer::{Examples, Unfit};
///
/// let mut examples = Examples::default();
/// examples.push(&[vec![1, 2, 3].into()], &6.into())?;
/// let refused = examples.push(&[vec![1, 2, 3].into()], &7.into()).unwrap_err();
/// assert_eq!(refused.cause, Unfit::Contradiction { earlier: 0 });
/// assert_eq!(examples.task().unwrap().count(), 1);
/// # Ok::<(), exempla_infer::BadExample>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// The types of the inputs, then of the output.
    types: Vec<Type>,
    values: Vec<i32>,
    ends: Vec<u32>,
    /// The first example with each hash of inputs.
    by_inputs: HashMap<u64, usize>,
    tolerance: u32,
    unsigned: Positions,
    declared: Scalars,
}

impl Examples {
    /// An empty set whose outputs may be off by up to `tolerance`, as [`Task::within`] says.
    pub fn within(tolerance: u32) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// Some of a task's examples. They are only for [`Self::task`].
    pub(crate) fn picked(task: Task<'_>, indices: impl Iterator<Item = usize>) -> Self {
        let signature = task.signature();
        let types = Type::all(signature, task.text());
        let mut picked = Self {
            types,
            unsigned: task.unsigned(),
            declared: task.declared(),
            ..Self::within(task.tolerance())
        };
        for example in indices.map(|index| task.example(index)) {
            picked.append(example.inputs[..signature.params().len()].iter().copied().chain([example.output]));
        }
        picked
    }

    /// Takes the numbers at these positions to be unsigned too, as [`Task::with_unsigned`] says.
    pub fn add_unsigned(&mut self, positions: Positions) {
        self.unsigned |= positions;
    }

    /// Takes the inputs to have these types, as [`Task::with_declared`] says.
    pub fn declare(&mut self, declared: Scalars) {
        self.declared.iter_mut().zip(declared).for_each(|(known, new)| *known = new.or(*known));
    }

    /// The number of examples.
    pub fn count(&self) -> usize {
        self.ends.len() / self.types.len().max(1)
    }

    /// How many numbers they hold.
    pub fn numbers(&self) -> usize {
        self.values.len()
    }

    /// Adds an example, in time linear in its size. A refused one changes nothing.
    pub fn push(&mut self, inputs: &[Value<'_>], output: &Value<'_>) -> Result<(), BadExample> {
        let index = self.count();
        let refuse = |cause| BadExample { index, cause };
        let fields = inputs.iter().chain([output]);
        self.check_types(inputs, output).map_err(refuse)?;
        self.check_size(fields.clone().map(|field| field.as_slice().len())).map_err(refuse)?;
        (self.values.try_reserve(fields.clone().map(|field| field.as_slice().len()).sum()))
            .and_then(|()| self.ends.try_reserve(inputs.len() + 1))
            .and_then(|()| self.by_inputs.try_reserve(1))
            .map_err(|_| refuse(Unfit::OutOfMemory))?;

        let slices: [&[i32]; MAX_PARAMS] =
            std::array::from_fn(|at| inputs.get(at).map_or(&[][..], Value::as_slice));
        let hash = self.by_inputs.hasher().hash_one(slices);
        let earlier = *self.by_inputs.entry(hash).or_insert(index);
        // Two readings can both be near one value if they are no more than twice the tolerance apart.
        let tolerance = if matches!(output, Value::YesNo(_) | Value::Text(_)) {
            0
        } else {
            self.tolerance.saturating_mul(2)
        };
        let new = Example { inputs: slices, output: output.as_slice(), tolerance };
        if earlier != index
            && (0..inputs.len()).all(|at| self.field(earlier, at) == slices[at])
            && !new.accepts(self.field(earlier, inputs.len()))
        {
            return Err(refuse(Unfit::Contradiction { earlier }));
        }

        if index == 0 {
            self.types = fields.clone().map(Value::type_of).collect();
        }
        self.append(fields.map(Value::as_slice));
        Ok(())
    }

    fn append<'f>(&mut self, fields: impl Iterator<Item = &'f [i32]>) {
        for field in fields {
            self.values.extend_from_slice(field);
            self.ends.push(self.values.len() as u32);
        }
    }

    /// The examples as a search takes them, if there are any.
    pub fn task(&self) -> Option<Task<'_>> {
        let (output, inputs) = self.types.split_last()?;
        let kinds: Vec<_> = inputs.iter().map(|input| input.kind()).collect();
        let text = self.types.iter().rev().fold(0, |set, &ty| set << 1 | Positions::from(ty == Type::Text));
        Some(
            Task::new(Signature::new(&kinds, output.returns())?, &self.values, &self.ends)?
                .within(self.tolerance)
                .with_unsigned(self.unsigned)
                .with_declared(self.declared)
                .with_text(text),
        )
    }

    fn field(&self, example: usize, position: usize) -> &[i32] {
        let at = example * self.types.len() + position;
        let start = self.ends[..at].last().copied().unwrap_or(0);
        &self.values[start as usize..self.ends[at] as usize]
    }

    fn check_types(&self, inputs: &[Value<'_>], output: &Value<'_>) -> Result<(), Unfit> {
        if !(1..=MAX_PARAMS).contains(&inputs.len()) {
            return Err(Unfit::InputCount(inputs.len()));
        }
        let Some((&wanted, wanted_inputs)) = self.types.split_last() else { return Ok(()) };
        if inputs.len() != wanted_inputs.len() {
            return Err(Unfit::OtherCount { found: inputs.len(), wanted: wanted_inputs.len() });
        }
        for (position, (found, &wanted)) in inputs.iter().map(Value::type_of).zip(wanted_inputs).enumerate() {
            if found.kind() != wanted.kind() || (found == Type::Text) != (wanted == Type::Text) {
                return Err(Unfit::OtherInput { position, found, wanted });
            }
        }
        let found = output.type_of();
        if found == wanted { Ok(()) } else { Err(Unfit::OtherOutput { found, wanted }) }
    }

    fn check_size(&self, lens: impl Iterator<Item = usize> + Clone) -> Result<(), Unfit> {
        if let Some(len) = lens.clone().find(|&len| len > MAX_ARRAY_LEN) {
            Err(Unfit::LongArray(len))
        } else if self.count() == MAX_EXAMPLES {
            Err(Unfit::TooManyExamples)
        } else if self.values.len() + lens.sum::<usize>() > MAX_NUMBERS {
            Err(Unfit::TooManyNumbers)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use exempla_core::lang::Returns;

    use super::*;

    #[test]
    fn a_refused_example_changes_nothing() {
        let [number, yes_no, array] = [Type::Number, Type::YesNo, Type::Array];
        let mut examples = Examples::default();
        examples.push(&[vec![].into(), 1.into()], &true.into()).unwrap();
        examples.push(&[vec![1].into(), 2.into()], &false.into()).unwrap();
        let long = vec![0; MAX_ARRAY_LEN + 1];
        for (inputs, output, cause) in [
            (vec![], true.into(), Unfit::InputCount(0)),
            (vec![1.into(); 9], true.into(), Unfit::InputCount(9)),
            (vec![1.into()], true.into(), Unfit::OtherCount { found: 1, wanted: 2 }),
            (vec![1.into(); 2], true.into(), Unfit::OtherInput { position: 0, found: number, wanted: array }),
            (vec![vec![].into(), 3.into()], 1.into(), Unfit::OtherOutput { found: number, wanted: yes_no }),
            (vec![vec![1].into(), 2.into()], true.into(), Unfit::Contradiction { earlier: 1 }),
            (vec![long.into(), 2.into()], true.into(), Unfit::LongArray(MAX_ARRAY_LEN + 1)),
        ] {
            assert_eq!(examples.push(&inputs, &output), Err(BadExample { index: 2, cause }));
        }
        let task = examples.task().unwrap();
        assert_eq!((task.count(), task.signature().returns), (2, Returns::YesNo));
        assert_eq!(task.example(1).inputs[..4], [&[1][..], &[2], &[], &[]]);
    }

    #[test]
    fn repeats_and_other_splits_of_the_same_numbers_are_no_contradiction() {
        let mut examples = Examples::default();
        assert!(examples.task().is_none());
        for (xs, ys, output) in [(vec![1], vec![2], 0), (vec![1], vec![2], 0), (vec![1, 2], vec![], 1)] {
            examples.push(&[xs.into(), ys.into()], &output.into()).unwrap();
        }
        assert_eq!(examples.task().unwrap().signature().returns, Returns::Number);
    }

    #[test]
    fn the_number_of_examples_is_limited() {
        let mut examples = Examples::default();
        let refused = (0..).find_map(|_| examples.push(&[0.into()], &0.into()).err());
        assert_eq!(refused, Some(BadExample { index: MAX_EXAMPLES, cause: Unfit::TooManyExamples }));
    }
}
