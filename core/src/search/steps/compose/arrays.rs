//! Sequences that are stored, and the answers to smaller tasks.

use super::{Composer, ONE, Place, Term, TermId, ZERO};
use crate::lang::{Array, Expr, Line, MAX_SCRATCH, MAX_VARS, Op, Operand, Span};
use crate::search::steps::step::{Role, Scalar, Step};

impl Composer<'_> {
    /// Stores a sequence.
    pub(super) fn array(&mut self, id: TermId) -> Option<Array> {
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

    /// Fills an empty array with a sequence.
    pub(super) fn write(&mut self, id: TermId, array: Array) -> Option<()> {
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
            (Step::Chains { relation, sums }, [sequence, limit, _]) => {
                let limit = if limit == id { None } else { Some(self.number(limit)?) };
                self.write_chains(relation, limit, sums, sequence, array)?;
            }
            (_, [_, separator, body]) if self.rejoins(id) => {
                let (separator, mark) = (self.number(separator)?, self.mark());
                let start = self.open_segments(id)?;
                self.code.line(Line::If(Expr::new(Op::Gt, start, 0)));
                self.code.push(array, separator);
                self.code.close();
                self.append(body, array)?;
                self.close(mark);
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
        if let ((Step::Concat, [first, second, _]), None) = (self.parts(id), self.stored(id)) {
            self.append(first, array)?;
            return self.append(second, array);
        }
        if let Term { step: Step::Const, is_sequence: true, datum, .. } = *self.term(id) {
            let bytes = datum.to_le_bytes().into_iter().take_while(|&byte| byte != 0);
            bytes.for_each(|byte| self.code.push(array, i32::from(byte).into()));
            return Some(());
        }
        let mark = self.mark();
        let value = if self.is_sequence(id) { self.open(id)? } else { self.number(id)? };
        self.code.push(array, value);
        self.close(mark);
        Some(())
    }

    /// A table whose entries each build on the best of the earlier ones that the relation allows.
    fn write_chains(
        &mut self,
        relation: Scalar,
        limit: Option<Operand>,
        sums: bool,
        sequence: TermId,
        table: Array,
    ) -> Option<()> {
        self.prepare(sequence)?;
        let (len, outer) = (self.len(sequence)?, self.mark());
        let turn = self.open_for(ZERO, len, Span::Up);
        let element = self.element(sequence, turn)?;
        let (best, inner) = (self.code.variable(0), self.mark());
        let earlier = self.open_for(ZERO, turn, Span::Up);
        let pair = [element.into(), self.element(sequence, earlier)?.into()];
        let value = self.scalar(relation, &pair)?;
        self.open_block(Line::If(limit.map_or(Expr::of(value), |limit| Expr::new(Op::Le, value, limit))));
        let entry = self.code.load(table, earlier);
        self.code.update(best, Op::Max, entry);
        self.close(inner);
        let entry = self.code.op(Op::Add, best, if sums { element } else { ONE });
        self.code.push(table, entry);
        self.close(outer);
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
    pub(super) fn copy_answer(&mut self, id: TermId, out: Array) -> Option<Operand> {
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
