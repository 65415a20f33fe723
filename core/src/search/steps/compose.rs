//! Writes steps as ordinary lines. That is their only definition: the pool runs what is written here.
//!
//! A sequence is stored in a scratch array only if it must be. Otherwise its elements are worked out
//! where they are read: by index, or one after another inside the loop that makes them.

use super::step::{Cut, Role, Scalar, Segments, Selection, Step};
use crate::lang::{
    Argument, Array, Builder, Expr, Kind, Library, Line, MAX_ARGUMENTS, MAX_PARAMS, MAX_SCRATCH, MAX_VARS,
    Op, Operand, Program, Returns, Signature, Span, Var,
};
use crate::search::bank::identity;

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
            Step::Const | Step::Len | Step::First | Step::Last | Step::Mean | Step::Fold(_) => false,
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

    /// The number of elements, or their mean.
    fn tally(&mut self, sequence: TermId, wants_mean: bool) -> Option<Operand> {
        let (sum, count, mark) = (self.code.variable(0), self.code.variable(0), self.mark());
        let element = self.open(sequence)?;
        self.code.update(sum, Op::Add, element);
        self.code.update(count, Op::Add, 1);
        self.close(mark);
        let is_indexed = self.stored(sequence).is_some();
        let count = if is_indexed { self.len(sequence)? } else { count.into() };
        Some(if wants_mean { self.code.op(Op::Div, sum, count) } else { count })
    }

    /// Opens a loop that accumulates. A function has no known identity, so it starts from the first element.
    fn open_fold(&mut self, scalar: Scalar, sequence: TermId) -> Option<(Var, Mark)> {
        if let Scalar::Op(op) = scalar {
            let (total, mark) = (self.code.variable(identity(op, false)), self.mark());
            let element = self.open(sequence)?;
            self.code.update(total, op, element);
            return Some((total, mark));
        }
        self.prepare(sequence)?;
        let (total, len, mark) = (self.code.variable(0), self.len(sequence)?, self.mark());
        let index = self.open_for(ZERO, len, Span::Up);
        let element = self.element(sequence, index)?;
        self.code.line(Line::If(Expr::new(Op::Eq, index, 0)));
        self.code.set(total, element);
        self.code.line(Line::Else);
        let next = self.scalar(scalar, &[total.into(), element.into()])?;
        self.code.set(total, next);
        self.code.close();
        Some((total, mark))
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

    /// A sequence's element on the open loop's turn.
    fn current(&mut self, id: TermId) -> Option<Operand> {
        if let Some(known) =
            self.find(id, |place| if let Place::Element(it) = place { Some(it) } else { None })
        {
            return Some(known);
        }
        let element = self.apply(id, None)?;
        self.put(id, Place::Element(element))?;
        Some(element)
    }

    /// Stores a sequence.
    fn array(&mut self, id: TermId) -> Option<Array> {
        if let Some(array) = self.stored(id) {
            return Some(array);
        }
        let array = self.empty_scratch();
        self.write(id, array)?;
        self.put(id, Place::Array(array))?;
        Some(array)
    }

    fn empty_scratch(&mut self) -> Array {
        let array = self.code.scratch();
        if self.open_blocks > 0 {
            self.code.line(Line::Resize { array, len: ZERO });
        }
        array
    }

    /// Works out a number, or readies a sequence for [`Self::len`] and [`Self::element`].
    fn prepare(&mut self, id: TermId) -> Option<()> {
        if !self.is_sequence(id) {
            return self.number(id).map(drop);
        } else if self.stored(id).is_some() || self.window(id).is_some() {
            return Some(());
        } else if !self.is_view(id) {
            return self.array(id).map(drop);
        }
        let window = match self.parts(id) {
            (Step::Apply(_), _) => {
                self.hoist(id)?;
                return self.mapped(id).into_iter().try_for_each(|argument| self.prepare(argument));
            }
            (Step::Over(_), _) => return self.prepare_segments(id),
            (Step::Adjacent(_), [sequence, ..]) => return self.prepare(sequence),
            (Step::Range { low, through }, [first, second, _]) => {
                let start = low.map_or_else(|| self.number(first), |low| Some(i32::from(low).into()))?;
                let last = self.number(if low.is_some() { first } else { second })?;
                let end = self.code.op(Op::Add, last, i32::from(through));
                let window = self.span(None, start, end);
                if (low, through) == (Some(1), true) {
                    Window { count: self.code.op(Op::Max, last, 0), ..window }
                } else {
                    window
                }
            }
            (step, [sequence, a, b]) => {
                self.prepare(sequence)?;
                let len = self.len(sequence)?;
                let whole = Window { of: Some(sequence), start: ZERO, end: len, count: len, stride: ONE };
                match step {
                    Step::Indices => Window { of: None, ..whole },
                    Step::Reversed => Window { stride: Operand::Const(-1), ..whole },
                    Step::Slice(cut) => self.cut(whole, cut, a, b)?,
                    _ => return None,
                }
            }
        };
        self.put(id, Place::Window(window))
    }

    fn span(&mut self, of: Option<TermId>, start: Operand, end: Operand) -> Window {
        let count = self.code.op(Op::Sub, end, start);
        Window { of, start, end, count: self.code.op(Op::Max, count, 0), stride: ONE }
    }

    fn cut(&mut self, whole: Window, cut: Cut, a: TermId, b: TermId) -> Option<Window> {
        let (a, len) = (self.number(a)?, whole.count);
        let (start, end) = match cut {
            Cut::Before | Cut::Through => (ZERO, self.code.op(Op::Add, a, i32::from(cut == Cut::Through))),
            Cut::From | Cut::After => (self.code.op(Op::Add, a, i32::from(cut == Cut::After)), len),
            Cut::Last | Cut::ButLast => {
                let rest = self.code.op(Op::Sub, len, a);
                let rest = self.code.op(Op::Max, rest, 0);
                return Some(if cut == Cut::Last {
                    self.span(whole.of, rest, len)
                } else {
                    self.span(whole.of, ZERO, rest)
                });
            }
            Cut::Inner => {
                let end = self.code.op(Op::Sub, len, a);
                return Some(self.span(whole.of, a, end));
            }
            Cut::Between | Cut::Spanning => {
                let b = self.number(b)?;
                (a, self.code.op(Op::Add, b, i32::from(cut == Cut::Spanning)))
            }
            Cut::Every(start) => return Some(self.strided(whole, i32::from(start).into(), a)),
        };
        let end = if end == len { len } else { self.code.op(Op::Min, end, len) };
        Some(self.span(whole.of, start, end))
    }

    fn strided(&mut self, whole: Window, start: Operand, stride: Operand) -> Window {
        let rest = self.code.op(Op::Sub, whole.count, start);
        Window { start, count: self.divide_up(rest, stride), stride, ..whole }
    }

    fn divide_up(&mut self, count: Operand, size: Operand) -> Operand {
        let slack = self.code.op(Op::Sub, size, 1);
        let padded = self.code.op(Op::Add, count, slack);
        self.code.op(Op::Div, padded, size)
    }

    fn len(&mut self, id: TermId) -> Option<Operand> {
        if let Some(len) = self.stored(id).map(Operand::Len).or(self.window(id).map(|window| window.count)) {
            return Some(len);
        }
        match self.parts(id) {
            (Step::Apply(_), _) => self.shortest(&self.mapped(id)),
            (Step::Adjacent(_), [sequence, ..]) => {
                let len = self.len(sequence)?;
                Some(self.span(None, ONE, len).count)
            }
            (Step::Over(segments), [sequence, size, _]) => self.segment_count(segments, sequence, size),
            _ => None,
        }
    }

    fn shortest(&mut self, sequences: &[TermId]) -> Option<Operand> {
        let mut least = self.len(*sequences.first()?)?;
        for &other in &sequences[1..] {
            let len = self.len(other)?;
            if len != least {
                least = self.code.op(Op::Min, least, len);
            }
        }
        Some(least)
    }

    fn element(&mut self, id: TermId, index: Operand) -> Option<Operand> {
        if let Some(array) = self.stored(id) {
            return Some(self.code.load(array, index));
        } else if let Some(window) = self.window(id) {
            let at = if window.stride == Operand::Const(-1) {
                let last = self.code.op(Op::Sub, window.end, 1);
                self.code.op(Op::Sub, last, index)
            } else {
                let offset = self.code.op(Op::Mul, index, window.stride);
                self.code.op(Op::Add, window.start, offset)
            };
            return window.of.map_or(Some(at), |of| self.element(of, at));
        }
        match self.parts(id) {
            (Step::Apply(_), _) => self.apply(id, Some(index)),
            (Step::Adjacent(scalar), [sequence, ..]) => {
                let next = self.code.op(Op::Add, index, 1);
                let pair = [self.element(sequence, next)?.into(), self.element(sequence, index)?.into()];
                self.scalar(scalar, &pair)
            }
            (Step::Over(segments), [sequence, size, body]) => {
                let mark = self.mark();
                let window = self.segment(segments, sequence, size, index)?;
                self.cast(body, window, index)?;
                let value = self.number(body);
                self.forget(mark);
                value
            }
            _ => None,
        }
    }

    /// Opens the blocks that run once for each element of a sequence, and gives that element.
    fn open(&mut self, id: TermId) -> Option<Operand> {
        if let Some(array) = self.stored(id) {
            let index = self.open_for(ZERO, Operand::Len(array), Span::Up);
            return Some(self.code.load(array, index));
        } else if self.is_pointwise(id) {
            self.open_together(&[id])?;
            return self.current(id);
        }
        match self.parts(id) {
            (Step::Select(selection), [first, second, _]) => self.open_selection(selection, first, second),
            (Step::Scan(scalar), [sequence, ..]) => Some(self.open_fold(scalar, sequence)?.0.into()),
            (Step::Pairs(scalar), [sequence, ..]) => {
                self.prepare(sequence)?;
                let len = self.len(sequence)?;
                let first = self.open_for(ZERO, len, Span::Up);
                let next = self.code.op(Op::Add, first, 1);
                let second = self.open_for(next, len, Span::Up);
                let pair = [self.element(sequence, second)?.into(), self.element(sequence, first)?.into()];
                self.scalar(scalar, &pair)
            }
            (Step::Cross(scalar), [first, second, _]) => {
                self.prepare(second)?;
                let pair = [self.open(first)?.into(), self.open(second)?.into()];
                self.scalar(scalar, &pair)
            }
            (Step::Repeat, [sequence, counts, _]) => {
                let count = if self.is_sequence(counts) {
                    self.open_together(&[sequence, counts])?;
                    self.current(counts)?
                } else {
                    let count = self.number(counts)?;
                    self.open_together(&[sequence])?;
                    count
                };
                let element = self.current(sequence);
                self.open_for(ZERO, count, Span::Up);
                element
            }
            (Step::Over(_), [.., body]) if !self.has_state(body) => {
                self.open_segments(id)?;
                if self.is_sequence(body) { self.open(body) } else { self.number(body) }
            }
            (Step::Apply(Scalar::Call(function)), _) if !self.mapped(id).is_empty() => {
                self.hoist(id)?;
                self.open_together(&self.mapped(id))?;
                let (arguments, part) = (self.applied_to(id, None)?, self.code.scratch());
                self.code.call_into(part, self.library.function(function), &arguments);
                let index = self.open_for(ZERO, Operand::Len(part), Span::Up);
                Some(self.code.load(part, index))
            }
            _ => self.open_by_index(id),
        }
    }

    fn open_by_index(&mut self, id: TermId) -> Option<Operand> {
        self.prepare(id)?;
        if let Some(Window { of, start, end, stride: Operand::Const(stride @ (1 | -1)), .. }) =
            self.window(id)
        {
            let at = self.open_for(start, end, if stride < 0 { Span::Down } else { Span::Up });
            return of.map_or(Some(at), |of| self.element(of, at));
        }
        let len = self.len(id)?;
        let index = self.open_for(ZERO, len, Span::Up);
        self.element(id, index)
    }

    /// Opens one loop over sequences of the same length, ready for [`Self::current`] of each.
    fn open_together(&mut self, ids: &[TermId]) -> Option<()> {
        let mut sources = Arguments::new();
        ids.iter().try_for_each(|&id| self.gather_sources(id, &mut sources))?;
        if let [only] = sources[..] {
            let element = self.open(only)?;
            return self.put(only, Place::Element(element));
        }
        sources.iter().try_for_each(|&source| self.prepare(source))?;
        let len = self.shortest(&sources)?;
        let index = self.open_for(ZERO, len, Span::Up);
        sources.into_iter().try_for_each(|source| {
            let element = self.element(source, index)?;
            self.put(source, Place::Element(element))
        })
    }

    /// Adds the sequences that a pointwise one is made from.
    fn gather_sources(&mut self, id: TermId, sources: &mut Arguments) -> Option<()> {
        if self.is_pointwise(id) {
            self.hoist(id)?;
            self.mapped(id).into_iter().try_for_each(|argument| self.gather_sources(argument, sources))
        } else if sources.contains(&id) {
            Some(())
        } else {
            sources.push(id).ok()
        }
    }

    fn open_selection(&mut self, selection: Selection, sequence: TermId, tests: TermId) -> Option<Operand> {
        // The number of turns so far, or whether one has passed.
        let state = self.code.variable(if selection == Selection::Places { -1 } else { 0 });
        let tests = if selection == Selection::Places { sequence } else { tests };
        self.open_together(&[sequence, tests])?;
        let mut test = self.current(tests)?;
        match selection {
            Selection::Where => {}
            Selection::Places => self.code.update(state, Op::Add, 1),
            Selection::Since => {
                self.code.update(state, Op::Or, test);
                test = state.into();
            }
            Selection::While => {
                self.code.line(Line::If(Expr::new(Op::Eq, test, 0)));
                self.code.line(Line::Break);
                self.code.close();
                return self.current(sequence);
            }
        }
        self.open_block(Line::If(Expr::of(test)));
        if selection == Selection::Places { Some(state.into()) } else { self.current(sequence) }
    }

    fn prepare_segments(&mut self, id: TermId) -> Option<()> {
        let (_, [sequence, size, body]) = self.parts(id);
        let given = self.term(body).arguments.clone();
        for argument in [sequence, size].into_iter().chain(given) {
            if !matches!(self.term(argument).step, Step::Read(_)) {
                self.prepare(argument)?;
            }
        }
        Some(())
    }

    fn segment_count(&mut self, segments: Segments, sequence: TermId, size: TermId) -> Option<Operand> {
        let len = self.len(sequence)?;
        if segments.follow_elements() {
            return Some(len);
        }
        let size = self.number(size)?;
        Some(match segments {
            Segments::Windows => {
                let spare = self.code.op(Op::Sub, len, size);
                let count = self.code.op(Op::Add, spare, 1);
                self.code.op(Op::Max, count, 0)
            }
            Segments::Chunks => self.divide_up(len, size),
            _ => size,
        })
    }

    fn segment(
        &mut self,
        segments: Segments,
        sequence: TermId,
        size: TermId,
        turn: Operand,
    ) -> Option<Window> {
        let len = self.len(sequence)?;
        let whole = Window { of: Some(sequence), start: ZERO, end: len, count: len, stride: ONE };
        let (start, end) = match segments {
            Segments::Earlier => return Some(Window { end: turn, count: turn, ..whole }),
            Segments::Prefixes => (ZERO, self.code.op(Op::Add, turn, 1)),
            Segments::Suffixes => (turn, len),
            Segments::Later => (self.code.op(Op::Add, turn, 1), len),
            Segments::Windows => {
                let count = self.number(size)?;
                return Some(Window { start: turn, end: self.code.op(Op::Add, turn, count), count, ..whole });
            }
            Segments::Chunks => {
                let size = self.number(size)?;
                let start = self.code.op(Op::Mul, turn, size);
                let end = self.code.op(Op::Add, start, size);
                (start, self.code.op(Op::Min, end, len))
            }
            Segments::Columns => {
                let stride = self.number(size)?;
                return Some(self.strided(whole, turn, stride));
            }
            Segments::Slices | Segments::Runs | Segments::Fields => return None,
        };
        Some(Window { start, end, count: self.code.op(Op::Sub, end, start), ..whole })
    }

    /// Gives a body's roles their values on one turn.
    fn cast(&mut self, body: TermId, segment: Window, turn: Operand) -> Option<()> {
        if let Some(id) = self.role(body, Role::Segment) {
            self.put(id, Place::Window(segment))?;
        }
        if let Some(id) = self.role(body, Role::Element) {
            let element = self.element(segment.of?, turn)?;
            self.put(id, Place::Number(element))?;
        }
        self.role(body, Role::Counter).map_or(Some(()), |id| self.put(id, Place::Number(turn)))
    }

    /// Opens the outer loop of a step with a body, and gives its turn.
    fn open_segments(&mut self, id: TermId) -> Option<Operand> {
        self.prepare_segments(id)?;
        let (step, [sequence, size, body]) = self.parts(id);
        let segments = if let Step::Over(segments) = step { segments } else { Segments::Earlier };
        if segments.are_indexed() {
            let count = self.segment_count(segments, sequence, size)?;
            let turn = self.open_for(ZERO, count, Span::Up);
            let window = self.segment(segments, sequence, size, turn)?;
            return self.cast(body, window, turn).map(|()| turn);
        }
        let len = self.len(sequence)?;
        let (start, end) = if segments == Segments::Slices {
            let start = self.open_for(ZERO, len, Span::Up);
            let next = self.code.op(Op::Add, start, 1);
            (start, self.open_for(next, len, Span::Through))
        } else {
            self.open_run(size, len, segments == Segments::Fields)?
        };
        let count = self.code.op(Op::Sub, end, start);
        self.cast(body, Window { of: Some(sequence), start, end, count, stride: ONE }, start)?;
        Some(start)
    }

    /// Opens a loop over the runs of equal `keys`, or over those that are not 0, and gives each one's bounds.
    fn open_run(&mut self, keys: TermId, len: Operand, skips_zeros: bool) -> Option<(Operand, Operand)> {
        let end = self.code.variable(0);
        self.open_block(Line::While(Expr::new(Op::Lt, end, len)));
        let start = Operand::from(self.code.variable(end));
        let key = self.element(keys, start)?;
        self.code.update(end, Op::Add, 1);
        let inner = self.mark();
        self.open_block(Line::While(Expr::new(Op::Lt, end, len)));
        let next = self.element(keys, end.into())?;
        self.code.line(Line::If(Expr::new(Op::Ne, next, key)));
        self.code.line(Line::Break);
        self.code.close();
        self.code.update(end, Op::Add, 1);
        self.close(inner);
        if skips_zeros {
            self.open_block(Line::If(Expr::of(key)));
        }
        Some((start, end.into()))
    }

    /// Fills an empty array with a sequence.
    fn write(&mut self, id: TermId, array: Array) -> Option<()> {
        match self.parts(id) {
            _ if self.stored(id).is_some() => self.append(id, array)?,
            (Step::Apply(Scalar::Call(function)), _) if self.mapped(id).is_empty() => {
                self.hoist(id)?;
                let arguments = self.applied_to(id, None)?;
                self.code.call_into(array, self.library.function(function), &arguments);
            }
            (Step::Sorted { descending }, [sequence, ..]) => {
                self.write(sequence, array)?;
                self.code.line(Line::Sort { array, descending });
            }
            (Step::Concat, [first, second, _]) => {
                if self.is_sequence(first) {
                    self.write(first, array)?
                } else {
                    self.append(first, array)?
                }
                self.append(second, array)?;
            }
            (Step::Either, [test, then, otherwise]) => {
                let (test, outside) = (self.number(test)?, self.mark());
                self.open_block(Line::If(Expr::of(test)));
                let inside = self.mark();
                self.write(then, array)?;
                self.forget(inside);
                self.code.line(Line::Else);
                self.write(otherwise, array)?;
                self.close(outside);
            }
            (Step::Solved, _) => drop(self.copy_answer(id, array)?),
            (step @ (Step::Over(_) | Step::Sift), [.., body])
                if step == Step::Sift || self.has_state(body) =>
            {
                self.write_with_state(id, array)?;
            }
            _ => self.append(id, array)?,
        }
        Some(())
    }

    fn append(&mut self, id: TermId, array: Array) -> Option<()> {
        let mark = self.mark();
        let value = if self.is_sequence(id) { self.open(id)? } else { self.number(id)? };
        self.code.push(array, value);
        self.close(mark);
        Some(())
    }

    /// A loop whose body may read its earlier outputs.
    fn write_with_state(&mut self, id: TermId, array: Array) -> Option<()> {
        let (step, [sequence, _, body]) = self.parts(id);
        let (previous, mark) = (self.code.variable(0), self.mark());
        for (role, place) in
            [(Role::Previous, Place::Number(previous.into())), (Role::Outputs, Place::Array(array))]
        {
            self.role(body, role).map_or(Some(()), |id| self.put(id, place))?;
        }
        let turn = self.open_segments(id)?;
        let mut value = self.number(body)?;
        if step == Step::Sift {
            self.open_block(Line::If(Expr::of(value)));
            value = self.element(sequence, turn)?;
        }
        self.code.push(array, value);
        self.code.set(previous, value);
        self.close(mark);
        Some(())
    }

    /// Copies a smaller task's answer, with terms for its parameters. Gives its result, if that is a number.
    fn copy_answer(&mut self, id: TermId, out: Array) -> Option<Operand> {
        let Term { datum, arguments, .. } = self.term(id).clone();
        arguments.iter().try_for_each(|&argument| self.prepare(argument))?;
        let lines = (self.answers)(datum);
        let (mut vars, mut scratch) = ([None; MAX_VARS], [None; MAX_SCRATCH]);
        for array in lines.iter().flat_map(|line| line.arrays()) {
            if let Array::Scratch(at) = array {
                scratch[usize::from(at)].get_or_insert_with(|| self.empty_scratch());
            }
        }
        let renamed =
            |array| if let Array::Scratch(at) = array { scratch[usize::from(at)] } else { Some(out) };
        for mut line in lines.iter().copied() {
            for operand in line.operands_mut() {
                *operand = match *operand {
                    Operand::Var(var) => (*vars[var.index()].get_or_insert_with(|| self.code.fresh())).into(),
                    Operand::Param(at) => self.number(arguments[usize::from(at)])?,
                    Operand::Len(Array::Param(at)) => self.len(arguments[usize::from(at)])?,
                    Operand::Len(array) => Operand::Len(renamed(array)?),
                    constant @ Operand::Const(_) => constant,
                };
            }
            if let Some(var) = line.target_mut() {
                *var = *vars[var.index()].get_or_insert_with(|| self.code.fresh());
            }
            match line {
                Line::Return(result) => return Some(result.unwrap_or(ZERO)),
                Line::Load { var, array: Array::Param(at), index } => {
                    let element = self.element(arguments[usize::from(at)], index)?;
                    self.code.set(var, element);
                }
                _ => {
                    line.whole_arrays_mut().try_for_each(|array| renamed(*array).map(|new| *array = new))?;
                    self.code.line(line);
                }
            }
        }
        Some(ZERO)
    }
}
