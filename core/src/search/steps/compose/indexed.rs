//! Sequences whose elements are worked out from their indices.

use super::{Composer, ONE, Place, TermId, Window, ZERO};
use crate::lang::{Op, Operand};
use crate::search::steps::step::{Cut, Step};

impl Composer<'_> {
    /// Works out a number, or readies a sequence for [`Self::len`] and [`Self::element`].
    pub(super) fn prepare(&mut self, id: TermId) -> Option<()> {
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

    pub(super) fn strided(&mut self, whole: Window, start: Operand, stride: Operand) -> Window {
        let rest = self.code.op(Op::Sub, whole.count, start);
        Window { start, count: self.divide_up(rest, stride), stride, ..whole }
    }

    pub(super) fn divide_up(&mut self, count: Operand, size: Operand) -> Operand {
        let slack = self.code.op(Op::Sub, size, 1);
        let padded = self.code.op(Op::Add, count, slack);
        self.code.op(Op::Div, padded, size)
    }

    pub(super) fn len(&mut self, id: TermId) -> Option<Operand> {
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

    pub(super) fn shortest(&mut self, sequences: &[TermId]) -> Option<Operand> {
        let mut least = self.len(*sequences.first()?)?;
        for &other in &sequences[1..] {
            let len = self.len(other)?;
            if len != least {
                least = self.code.op(Op::Min, least, len);
            }
        }
        Some(least)
    }

    pub(super) fn element(&mut self, id: TermId, index: Operand) -> Option<Operand> {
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
}
