//! Loops in loops: a body for each segment of a sequence.

use super::{Composer, ONE, Place, TermId, Window, ZERO};
use crate::lang::{Expr, Line, Op, Operand, Span};
use crate::search::steps::step::{Role, Segments, Step};

impl Composer<'_> {
    pub(super) fn prepare_segments(&mut self, id: TermId) -> Option<()> {
        let (_, [sequence, size, body]) = self.parts(id);
        let given = self.term(body).arguments.clone();
        for argument in [sequence, size].into_iter().chain(given) {
            if !matches!(self.term(argument).step, Step::Read(_)) {
                self.prepare(argument)?;
            }
        }
        Some(())
    }

    pub(super) fn segment_count(
        &mut self,
        segments: Segments,
        sequence: TermId,
        size: TermId,
    ) -> Option<Operand> {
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

    pub(super) fn segment(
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
            Segments::Slices | Segments::Runs | Segments::Fields | Segments::Split => return None,
        };
        Some(Window { start, end, count: self.code.op(Op::Sub, end, start), ..whole })
    }

    /// Gives a body's roles their values on one turn.
    pub(super) fn cast(&mut self, body: TermId, segment: Window, turn: Operand) -> Option<()> {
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
    pub(super) fn open_segments(&mut self, id: TermId) -> Option<Operand> {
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
        } else if segments == Segments::Split {
            let (start, end) = self.open_field(sequence, size, len)?;
            // An empty field has no first or last character.
            if matches!(self.term(body).step, Step::First | Step::Last) {
                self.open_block(Line::If(Expr::new(Op::Lt, start, end)));
            }
            (start, end)
        } else {
            self.open_run(size, len, segments == Segments::Fields)?
        };
        let count = self.code.op(Op::Sub, end, start);
        self.cast(body, Window { of: Some(sequence), start, end, count, stride: ONE }, start)?;
        Some(start)
    }

    /// Opens a loop over the parts between separators, and gives each one's bounds.
    fn open_field(
        &mut self,
        sequence: TermId,
        separator: TermId,
        len: Operand,
    ) -> Option<(Operand, Operand)> {
        let (separator, next) = (self.number(separator)?, self.code.variable(0));
        let end = self.open_for(ZERO, len, Span::Through);
        let (ends_field, inner) = (self.code.variable(1), self.mark());
        self.open_block(Line::If(Expr::new(Op::Lt, end, len)));
        let element = self.element(sequence, end)?;
        self.code.line(Line::Assign { var: ends_field, value: Expr::new(Op::Eq, element, separator) });
        self.close(inner);
        self.open_block(Line::If(Expr::of(ends_field)));
        let start = self.code.variable(next);
        self.code.line(Line::Assign { var: next, value: Expr::new(Op::Add, end, 1) });
        Some((start.into(), end))
    }

    /// Whether a step puts separators between the sequences that its body gives.
    pub(super) fn rejoins(&self, id: TermId) -> bool {
        matches!(self.parts(id), (Step::Over(Segments::Split), [.., body])
            if self.is_sequence(body) && self.term(body).step != Step::Read(Role::Segment))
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
}
