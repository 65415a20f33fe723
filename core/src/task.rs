//! Examples of a function, borrowed from the caller.

pub use crate::lang::Positions;
use crate::lang::{BadTypes, Interpreter, Kind, MAX_PARAMS, Program, Returns, Scalar, Signature, Types};

/// One example. A number is a slice of one; unused parameters are empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example<'a> {
    /// One slice per parameter.
    pub inputs: [&'a [i32]; MAX_PARAMS],
    /// The wanted result.
    pub output: &'a [i32],
    /// How far each number of a result may be from the wanted one.
    pub tolerance: u32,
}

impl Example<'_> {
    /// Whether `result` is the wanted one, to within the tolerance.
    pub fn accepts(&self, result: &[i32]) -> bool {
        result.len() == self.output.len()
            && result.iter().zip(self.output).all(|(got, &wanted)| got.abs_diff(wanted) <= self.tolerance)
    }
}

/// Examples that share a signature, stored flat.
#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    signature: Signature,
    values: &'a [i32],
    ends: &'a [u32],
    tolerance: u32,
    unsigned: Positions,
    text: Positions,
    declared: Scalars,
}

/// The type of each input's numbers, where the user has said it.
pub type Scalars = [Option<Scalar>; MAX_PARAMS];

impl<'a> Task<'a> {
    /// Borrows examples. `values` holds each example's inputs, then its output; `ends` holds the
    /// index in `values` just past each of them.
    ///
    /// Gives nothing unless there is an example and the values match `signature`.
    pub fn new(signature: Signature, values: &'a [i32], ends: &'a [u32]) -> Option<Self> {
        let params = signature.params();
        let fields = params.len() + 1;
        if ends.is_empty() || !ends.len().is_multiple_of(fields) {
            return None;
        }
        let mut start = 0;
        for (at, &end) in ends.iter().enumerate() {
            let field = values.get(start..end as usize)?;
            let matches = match (params.get(at % fields), signature.returns) {
                (Some(Kind::Array), _) | (None, Returns::Array) => true,
                (None, Returns::YesNo) => matches!(field, [0 | 1]),
                _ => field.len() == 1,
            };
            start = matches.then_some(end as usize)?;
        }
        Some(Self { signature, values, ends, tolerance: 0, unsigned: 0, text: 0, declared: [None; _] })
    }

    /// The same examples, with each number of an output allowed to be off by up to `tolerance`. A yes or
    /// no, text, and an array's length must still be right.
    pub fn within(self, tolerance: u32) -> Self {
        let is_exact = self.signature.returns == Returns::YesNo || self.gives_text();
        Self { tolerance: if is_exact { 0 } else { tolerance }, ..self }
    }

    /// The same examples, with the numbers at these positions meant as unsigned ones of 32 bits.
    pub fn with_unsigned(self, unsigned: Positions) -> Self {
        Self { unsigned, ..self }
    }

    /// The same examples, of inputs that may be any number of these types.
    pub fn with_declared(self, declared: Scalars) -> Self {
        Self { declared, ..self }
    }

    /// The types that were declared for the inputs.
    pub fn declared(&self) -> Scalars {
        self.declared
    }

    /// The positions whose numbers are unsigned.
    pub fn unsigned(&self) -> Positions {
        self.unsigned
    }

    /// The same examples, with the arrays at these positions meant as the bytes of UTF-8 text.
    pub fn with_text(self, text: Positions) -> Self {
        let text = Types::of_text(self.signature, text).map_or(0, |types| types.text());
        Self { text, ..self }.within(self.tolerance)
    }

    /// The positions whose arrays are text. A small build has none.
    #[inline]
    pub fn text(&self) -> Positions {
        if cfg!(feature = "large-programs") { self.text } else { 0 }
    }

    /// Whether the output is text.
    pub fn gives_text(&self) -> bool {
        self.text() >> self.signature.params().len() != 0
    }

    /// How far each number of an output may be off.
    pub fn tolerance(&self) -> u32 {
        self.tolerance
    }

    /// The types of the examples.
    pub fn signature(&self) -> Signature {
        self.signature
    }

    /// The number of examples: at least one.
    pub fn count(&self) -> usize {
        self.ends.len() / (self.signature.params().len() + 1)
    }

    /// The example at `index`, which must be below [`Self::count`].
    pub fn example(&self, index: usize) -> Example<'a> {
        let params = self.signature.params().len();
        let mut inputs = [&[][..]; MAX_PARAMS];
        for (at, input) in inputs[..params].iter_mut().enumerate() {
            *input = self.field(index * (params + 1) + at);
        }
        Example { inputs, output: self.output(index), tolerance: self.tolerance }
    }

    /// The output of that example.
    pub(crate) fn output(&self, index: usize) -> &'a [i32] {
        self.field((index + 1) * (self.signature.params().len() + 1) - 1)
    }

    #[inline]
    fn field(&self, at: usize) -> &'a [i32] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.values[start as usize..self.ends[at] as usize]
    }

    /// Whether `test` holds for one of the first 64 numbers of an input of the first 64 examples.
    pub(crate) fn any_early_input(&self, test: &mut dyn FnMut(i32) -> bool) -> bool {
        let fields = self.signature.params().len() + 1;
        let mut inputs = (0..self.ends.len().min(64 * fields)).filter(|at| (at + 1) % fields != 0);
        inputs.any(|at| self.field(at).iter().take(64).any(|&value| test(value)))
    }

    /// The length of the longest input or output.
    pub fn longest(&self) -> usize {
        let starts = [&0].into_iter().chain(self.ends);
        starts.zip(self.ends).map(|(start, end)| (end - start) as usize).max().unwrap_or(0)
    }

    /// The least that any of the first examples has in its longest input or output.
    pub(crate) fn shortest_example(&self) -> usize {
        self.examples().take(4096).map(size_of_example).min().unwrap_or(0)
    }

    /// Whether the first outputs are all a single 0 or 1.
    pub(crate) fn is_yes_no(&self) -> bool {
        self.examples().take(64).all(|example| matches!(example.output, [0 | 1]))
    }

    /// Whether each input has the same length in every example.
    pub(crate) fn has_fixed_lengths(&self) -> bool {
        let fields = self.signature.params().len() + 1;
        let is_usual = |at: usize| self.field(at).len() == self.field(at % fields).len();
        (0..self.ends.len()).all(|at| (at + 1) % fields == 0 || is_usual(at))
    }

    /// Every example, in order.
    pub fn examples(self) -> impl ExactSizeIterator<Item = Example<'a>> + Clone {
        (0..self.count()).map(move |index| self.example(index))
    }
}

/// The length of an example's longest input or output.
pub(crate) fn size_of_example(example: Example<'_>) -> usize {
    example.inputs.iter().map(|input| input.len()).fold(example.output.len(), usize::max)
}

/// Whether `whole` holds the elements of `part` in their order.
pub(crate) fn is_subsequence<'a>(part: &[i32], mut whole: impl Iterator<Item = &'a i32>) -> bool {
    part.iter().all(|wanted| whole.any(|value| value == wanted))
}

impl Interpreter<'_> {
    /// Whether `program` gives an example's output.
    pub fn fits(&mut self, program: &Program, example: Example<'_>) -> bool {
        self.run(program, &example.inputs).is_ok_and(|outcome| example.accepts(outcome.value))
    }
}

impl Types {
    /// Checks that these types hold every example. Any 32 bits fit both `i32` and `u32`.
    pub fn check(&self, task: Task<'_>) -> Result<(), BadTypes> {
        self.suit(task.signature())?;
        for (example, values) in task.examples().enumerate() {
            let fields = values.inputs[..self.params().len()].iter().chain([&values.output]);
            for (position, (field, &declared)) in fields.zip(self.all()).enumerate() {
                if let Some(&value) = field.iter().find(|&&value| !declared.scalar.holds(value)) {
                    return Err(BadTypes::Misfit { example, position, value, declared });
                }
            }
        }
        Ok(())
    }
}
