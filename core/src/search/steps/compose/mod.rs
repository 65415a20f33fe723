//! Writes steps as ordinary lines. That is their only definition: the pool runs what is written here.
//!
//! A sequence is stored in a scratch array only if it must be. Otherwise its elements are worked out
//! where they are read: by index, or one after another inside the loop that makes them.

mod arrays;
mod indexed;
mod loops;
mod segments;

use super::step::{Role, Scalar, Step};
use crate::lang::{
    Argument, Array, Builder, Kind, Library, Line, MAX_ARGUMENTS, MAX_PARAMS, Op, Operand, Program, Returns,
    Signature, Span,
};

const MOST_TERMS: usize = 64;
const ZERO: Operand = Operand::Const(0);
const ONE: Operand = Operand::Const(1);

/// A term's number.
pub(super) type TermId = u8;
pub(super) type Arguments = heapless::Vec<TermId, MAX_PARAMS>;

/// A step and its arguments. Those of a loop over segments are the sequence, the size and the body.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) step: Step,
    pub(super) datum: i32,
    pub(super) is_sequence: bool,
    pub(super) arguments: Arguments,
}

/// The indices from `start` to `end` by `stride`, or the elements of a sequence there.
#[derive(Clone, Copy)]
struct Window {
    of: Option<TermId>,
    start: Operand,
    end: Operand,
    count: Operand,
    stride: Operand,
}

/// Where a term's value is.
#[derive(Clone, Copy)]
enum Place {
    Number(Operand),
    Array(Array),
    Window(Window),
    /// Its element on this turn of the open loop.
    Element(Operand),
}

/// How many places and open blocks there were.
#[derive(Clone, Copy)]
struct Mark(usize, usize);

/// Every method gives nothing if the program outgrows its limits.
pub(super) struct Composer<'a> {
    library: Library<'a>,
    /// The lines of each smaller task's answer.
    answers: &'a dyn Fn(i32) -> &'a [Line],
    terms: heapless::Vec<Term, MOST_TERMS>,
    /// Each with the number of blocks that were open around it.
    places: heapless::Vec<(TermId, Place, u8), { 2 * MOST_TERMS }>,
    code: Builder,
    open_blocks: usize,
}

impl<'a> Composer<'a> {
    pub(super) fn new(library: Library<'a>, answers: &'a dyn Fn(i32) -> &'a [Line]) -> Self {
        let (terms, places) = Default::default();
        Self { library, answers, terms, places, code: Builder::default(), open_blocks: 0 }
    }

    pub(super) fn add(&mut self, term: Term) -> Option<TermId> {
        self.terms.push(term).ok()?;
        Some(self.terms.len() as TermId - 1)
    }

    /// Adds a step whose type follows from its arguments.
    pub(super) fn step(&mut self, step: Step, datum: i32, arguments: &[TermId]) -> Option<TermId> {
        let arguments = Arguments::from_slice(arguments).ok()?;
        let is_sequence = match step {
            Step::Apply(scalar) => {
                self.gives_array(scalar)
                    || (0..arguments.len()).any(|at| self.maps(scalar, at, arguments[at]))
            }
            Step::Const
            | Step::Len
            | Step::First
            | Step::FirstOr(_)
            | Step::Last
            | Step::Mean
            | Step::Fold(_) => false,
            Step::Read(role) => matches!(role, Role::Segment | Role::Outputs),
            _ => true,
        };
        self.add(Term { step, datum, is_sequence, arguments })
    }

    pub(super) fn is_sequence(&self, id: TermId) -> bool {
        self.term(id).is_sequence
    }

    /// The function that gives `root`.
    pub(super) fn finish(&mut self, root: TermId, signature: Signature) -> Option<Program> {
        if signature.returns == Returns::Array {
            self.write(root, Array::Out)?;
        } else {
            let value = self.number(root)?;
            self.code.line(Line::Return(Some(value)));
        }
        self.code.finish(signature)
    }

    fn term(&self, id: TermId) -> &Term {
        &self.terms[usize::from(id)]
    }

    fn parts(&self, id: TermId) -> (Step, [TermId; 3]) {
        let term = self.term(id);
        (term.step, core::array::from_fn(|at| term.arguments.get(at).copied().unwrap_or(id)))
    }

    fn gives_array(&self, scalar: Scalar) -> bool {
        matches!(scalar, Scalar::Call(at) if self.library.function(at).signature().returns == Returns::Array)
    }

    fn takes_whole(&self, scalar: Scalar, position: usize) -> bool {
        match scalar {
            Scalar::Call(at) => {
                self.library.function(at).signature().params().get(position) == Some(&Kind::Array)
            }
            _ => scalar == Scalar::Index && position == 0,
        }
    }

    /// Whether `scalar` is applied to each element of this argument.
    fn maps(&self, scalar: Scalar, position: usize, argument: TermId) -> bool {
        self.is_sequence(argument) && !self.takes_whole(scalar, position)
    }

    fn mapped(&self, id: TermId) -> Arguments {
        let Term { step: Step::Apply(scalar), arguments, .. } = self.term(id) else {
            return Arguments::new();
        };
        arguments
            .iter()
            .enumerate()
            .filter(|(at, argument)| self.maps(*scalar, *at, **argument))
            .map(|it| *it.1)
            .collect()
    }

    /// Whether each element depends only on the same element of the arguments.
    fn is_pointwise(&self, id: TermId) -> bool {
        matches!(self.term(id).step, Step::Apply(scalar) if !self.gives_array(scalar))
            && self.stored(id).is_none()
    }

    /// Whether an element can be worked out from its index.
    fn is_view(&self, id: TermId) -> bool {
        match self.parts(id) {
            (Step::Over(segments), [.., body]) => {
                segments.are_indexed() && !self.is_sequence(body) && !self.has_state(body)
            }
            (Step::Indices | Step::Range { .. } | Step::Slice(_) | Step::Reversed | Step::Adjacent(_), _) => {
                true
            }
            (step, _) => matches!(step, Step::Input | Step::Read(_)) || self.is_pointwise(id),
        }
    }

    fn has_state(&self, body: TermId) -> bool {
        self.role(body, Role::Previous).or(self.role(body, Role::Outputs)).is_some()
    }

    fn role(&self, body: TermId, role: Role) -> Option<TermId> {
        self.term(body)
            .arguments
            .iter()
            .copied()
            .chain([body])
            .find(|&id| self.term(id).step == Step::Read(role))
    }

    fn find<T>(&self, id: TermId, wanted: impl Fn(Place) -> Option<T>) -> Option<T> {
        self.places.iter().rev().filter(|entry| entry.0 == id).find_map(|entry| wanted(entry.1))
    }

    fn stored(&self, id: TermId) -> Option<Array> {
        let term = self.term(id);
        let input = (term.step == Step::Input).then_some(Array::Param(term.datum as u8));
        input.or_else(|| {
            self.find(id, |place| if let Place::Array(array) = place { Some(array) } else { None })
        })
    }

    fn window(&self, id: TermId) -> Option<Window> {
        self.find(id, |place| if let Place::Window(window) = place { Some(window) } else { None })
    }

    fn put(&mut self, id: TermId, place: Place) -> Option<()> {
        self.places.push((id, place, self.open_blocks as u8)).ok()
    }

    fn mark(&self) -> Mark {
        Mark(self.places.len(), self.open_blocks)
    }

    /// Closes the blocks opened since `mark`, and forgets what was worked out inside them.
    fn close(&mut self, Mark(_, blocks): Mark) {
        (blocks..self.open_blocks).for_each(|_| self.code.close());
        self.open_blocks = blocks;
        self.places.retain(|entry| usize::from(entry.2) <= blocks);
    }

    /// Forgets all that was worked out since `mark`.
    fn forget(&mut self, Mark(places, _): Mark) {
        self.places.truncate(places);
    }

    fn open_block(&mut self, line: Line) {
        self.code.line(line);
        self.open_blocks += 1;
    }

    fn open_for(&mut self, low: Operand, high: Operand, span: Span) -> Operand {
        let var = self.code.fresh();
        self.open_block(Line::For { var, low, high, span });
        var.into()
    }

    fn number(&mut self, id: TermId) -> Option<Operand> {
        if let Some(known) =
            self.find(id, |place| if let Place::Number(it) = place { Some(it) } else { None })
        {
            return Some(known);
        }
        let ((step, [first, ..]), datum) = (self.parts(id), self.term(id).datum);
        let value = match step {
            Step::Input => Operand::Param(datum as u8),
            Step::Const => datum.into(),
            Step::Apply(_) => {
                self.hoist(id)?;
                self.apply(id, None)?
            }
            Step::Len if self.is_view(first) || self.stored(first).is_some() => {
                self.prepare(first)?;
                self.len(first)?
            }
            Step::Len | Step::Mean => self.tally(first, step == Step::Mean)?,
            Step::FirstOr(default) => self.first(first, default.into())?,
            Step::First if !self.is_view(first) && self.stored(first).is_none() => self.first(first, 0)?,
            Step::First | Step::Last => {
                self.prepare(first)?;
                let len = self.len(first)?;
                let index = if step == Step::First { ZERO } else { self.code.op(Op::Sub, len, 1) };
                self.element(first, index)?
            }
            Step::Fold(scalar) => {
                let (total, mark) = self.open_fold(scalar, first)?;
                self.close(mark);
                total.into()
            }
            Step::Solved => self.copy_answer(id, Array::Out)?,
            _ => return None,
        };
        self.put(id, Place::Number(value))?;
        Some(value)
    }

    fn scalar(&mut self, scalar: Scalar, arguments: &[Argument]) -> Option<Operand> {
        let number = |at| if let Some(&Argument::Number(number)) = arguments.get(at) { number } else { ZERO };
        let [a, b, c] = [0, 1, 2].map(number);
        Some(match scalar {
            Scalar::Op(op) => self.code.op(op, a, b),
            Scalar::Idiom(idiom) => idiom.write(&mut self.code, [a, b, c]),
            Scalar::Call(at) => self.code.call(self.library.function(at), arguments),
            Scalar::Fields(bits) => {
                let high = self.code.op(Op::Shl, a, i32::from(bits));
                self.code.op(Op::Or, high, b)
            }
            Scalar::Index => return None,
        })
    }

    /// Works out, ahead of any loop, the arguments of an application that are the same on every turn.
    fn hoist(&mut self, id: TermId) -> Option<()> {
        let Term { step: Step::Apply(scalar), arguments, .. } = self.term(id).clone() else { return None };
        for (at, argument) in arguments.into_iter().enumerate() {
            if matches!(scalar, Scalar::Call(_)) && self.takes_whole(scalar, at) {
                self.array(argument)?;
            } else if !self.maps(scalar, at, argument) {
                self.prepare(argument)?;
            }
        }
        Some(())
    }

    /// The arguments of an application, at `index` or else on the open loop's turn.
    fn applied_to(
        &mut self,
        id: TermId,
        index: Option<Operand>,
    ) -> Option<heapless::Vec<Argument, MAX_ARGUMENTS>> {
        let Term { step: Step::Apply(scalar), arguments, .. } = self.term(id).clone() else { return None };
        let mut values = heapless::Vec::new();
        for (at, argument) in arguments.into_iter().enumerate() {
            let value = match (self.takes_whole(scalar, at), self.is_sequence(argument), index) {
                (true, ..) if scalar == Scalar::Index => continue,
                (true, ..) => self.array(argument)?.into(),
                (false, false, _) => self.number(argument)?.into(),
                (false, true, Some(index)) => self.element(argument, index)?.into(),
                (false, true, None) => self.current(argument)?.into(),
            };
            values.push(value).ok()?;
        }
        Some(values)
    }

    fn apply(&mut self, id: TermId, index: Option<Operand>) -> Option<Operand> {
        let arguments = self.applied_to(id, index)?;
        match (self.parts(id), &arguments[..]) {
            ((Step::Apply(Scalar::Index), [sequence, ..]), &[Argument::Number(at)]) => {
                self.element(sequence, at)
            }
            ((Step::Apply(scalar), _), _) => self.scalar(scalar, &arguments),
            _ => None,
        }
    }
}
