//! Loops that run once for each element of a sequence.

use super::{Arguments, Composer, Mark, Place, TermId, Window, ZERO};
use crate::lang::{Expr, Line, Op, Operand, Span, Var};
use crate::search::bank::identity;
use crate::search::steps::step::{Scalar, Selection, Step};

impl Composer<'_> {
    /// The number of elements, or their mean.
    pub(super) fn tally(&mut self, sequence: TermId, wants_mean: bool) -> Option<Operand> {
        let (sum, count, mark) = (self.code.variable(0), self.code.variable(0), self.mark());
        let element = self.open(sequence)?;
        self.code.update(sum, Op::Add, element);
        self.code.update(count, Op::Add, 1);
        self.close(mark);
        let is_indexed = self.stored(sequence).is_some();
        let count = if is_indexed { self.len(sequence)? } else { count.into() };
        Some(if wants_mean { self.code.op(Op::Div, sum, count) } else { count })
    }

    /// The first element, or `default`.
    pub(super) fn first(&mut self, sequence: TermId, default: i32) -> Option<Operand> {
        let (first, is_empty, mark) = (self.code.variable(default), self.code.variable(1), self.mark());
        let start = self.code.lines().len();
        let element = self.open(sequence)?;
        // A `break` leaves only one loop.
        if self.code.lines()[start..].iter().filter(|line| line.opens_loop()).count() == 1 {
            self.code.set(first, element);
            self.code.line(Line::Break);
        } else {
            self.open_block(Line::If(Expr::of(is_empty)));
            self.code.set(first, element);
            self.code.set(is_empty, 0);
        }
        self.close(mark);
        Some(first.into())
    }

    /// Opens a loop that accumulates. A function has no known identity, so it starts from the first element.
    pub(super) fn open_fold(&mut self, scalar: Scalar, sequence: TermId) -> Option<(Var, Mark)> {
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

    /// A sequence's element on the open loop's turn.
    pub(super) fn current(&mut self, id: TermId) -> Option<Operand> {
        if let Some(known) =
            self.find(id, |place| if let Place::Element(it) = place { Some(it) } else { None })
        {
            return Some(known);
        }
        let element = self.apply(id, None)?;
        self.put(id, Place::Element(element))?;
        Some(element)
    }

    /// Opens the blocks that run once for each element of a sequence, and gives that element.
    pub(super) fn open(&mut self, id: TermId) -> Option<Operand> {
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
            (Step::Over(_), [.., body]) if !self.has_state(body) && !self.rejoins(id) => {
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
        // The emitter sees more easily that a window of a given size stays inside its array if it counts from 0.
        let window =
            self.window(id).filter(|window| window.start == ZERO || matches!(window.count, Operand::Var(_)));
        if let Some(Window { of, start, end, stride: Operand::Const(stride @ (1 | -1)), .. }) = window {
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
}
