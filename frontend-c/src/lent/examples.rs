//! Examples at the start of lent memory, as a task reads them: all the values, then where each field ends.

use exempla_core::lang::{Kind, MAX_PARAMS, Signature};
use exempla_core::task::{Example, Task};

use crate::status::*;
use crate::value::Field;

/// Each new example is compared with all the others.
const MAX_EXAMPLES: usize = 10_000;

/// The shape of the examples. The caller keeps the words.
#[derive(Default)]
pub struct Examples {
    signature: Option<Signature>,
    values: usize,
    ends: usize,
    tolerance: u32,
}

impl Examples {
    pub fn within(tolerance: u32) -> Self {
        Self { tolerance, ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self::within(self.tolerance);
    }

    pub fn words(&self) -> usize {
        self.values + self.ends
    }

    pub fn task<'a>(&self, words: &'a [i32]) -> Option<Task<'a>> {
        let (values, ends) = words[..self.words()].split_at(self.values);
        Some(Task::new(self.signature?, values, bytemuck::cast_slice(ends))?.within(self.tolerance))
    }

    /// A refused example changes nothing.
    pub fn add(&mut self, words: &mut [i32], inputs: &[Field], output: Field) -> Result {
        let kinds: heapless::Vec<Kind, MAX_PARAMS> = inputs.iter().map(Field::kind).collect();
        let signature = Signature::new(&kinds, output.returns).filter(|_| !kinds.is_empty());
        let signature = signature.ok_or_else(|| EXEMPLA_BAD_INPUT.because("an example needs an input"))?;
        if let Some(task) = self.task(words) {
            check(task, signature, inputs, output)?;
        }
        let fields = inputs.iter().chain([&output]).map(|field| field.numbers);
        let values = fields.clone().fold(self.values, |sum, numbers| sum.saturating_add(numbers.len()));
        if values.saturating_add(self.ends + inputs.len() + 1) > words.len().min(i32::MAX as usize) {
            return Err(EXEMPLA_OUT_OF_MEMORY.because("the examples fill the lent memory"));
        }
        words.copy_within(self.values..self.words(), values);
        for numbers in fields {
            words[self.values..][..numbers.len()].copy_from_slice(numbers);
            self.values += numbers.len();
            words[values + self.ends] = self.values as i32;
            self.ends += 1;
        }
        self.signature = Some(signature);
        Ok(())
    }
}

fn check(task: Task, signature: Signature, inputs: &[Field], output: Field) -> Result {
    let refuse = |cause: &dyn core::fmt::Display| {
        Err(EXEMPLA_BAD_INPUT.because(format_args!("example {}: {cause}", task.count() + 1)))
    };
    // Two readings can both be near one value if they are no more than twice the tolerance apart.
    let contradicts = |earlier: Example| {
        !Example { tolerance: earlier.tolerance.saturating_mul(2), ..earlier }.accepts(output.numbers)
            && inputs.iter().zip(earlier.inputs).all(|(new, old)| new.numbers == old)
    };
    if signature != task.signature() {
        refuse(&"its types are not those of the first example")
    } else if task.count() == MAX_EXAMPLES {
        refuse(&format_args!("lent memory holds at most {MAX_EXAMPLES} examples"))
    } else if let Some(earlier) = task.examples().position(contradicts) {
        refuse(&format_args!("this contradicts example {}, which has the same inputs", earlier + 1))
    } else {
        Ok(())
    }
}
