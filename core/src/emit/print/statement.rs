//! Assignments and control flow.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Role, Spelling, Want, group, operand_role};
use super::helpers::Helper;
use super::{Need, Printer, joined, line_at, text};
use crate::emit::Scalar;
use crate::emit::analysis::Extent;
use crate::emit::plan::{Sizing, Storage, Type};
use crate::emit::tree::{Counted, Id, Local, Node, Stmt, length, writable_arrays};
use crate::lang::{Array, MAX_PARAMS, Op, Span};

impl Printer<'_> {
    pub(super) fn body(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        self.block(f, 0, depth)
    }

    fn block(&self, f: &mut Formatter<'_>, start: usize, depth: usize) -> fmt::Result {
        for at in self.tree.block(start) {
            for local in self.declared_before(at) {
                self.language.local(self, f, local, None, depth)?;
            }
            if matches!(self.tree.stmts[at], Stmt::Fill { source, .. } if self.tree.may_refuse(source)) {
                self.need(Need::Refusal);
            }
            let mut covered = false;
            for array in writable_arrays().filter(|&array| self.plan.storage(array).first == at) {
                covered |= self.language.array(self, f, array, depth)?;
            }
            if !covered {
                self.statement(f, at, depth)?;
            }
        }
        Ok(())
    }

    /// The locals that get their values inside the statement at `at`, and outlive it.
    fn declared_before(&self, at: usize) -> impl Iterator<Item = Local> {
        self.tree.locals().filter(move |&local| {
            self.plan.scope(local).is_some_and(|scope| scope.starts_at(at))
                && self.tree.stmts[at].changes() & local.place() == 0
        })
    }

    fn statement(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        let end = self.syntax.end;
        match self.tree.stmts[at] {
            Stmt::Assign(local, value) => {
                self.assignment(f, at, local, value, depth)?;
                if self.tree.may_refuse(value) {
                    self.need(Need::Refusal);
                    self.language.pass_on_refusal(self, f, depth)?;
                }
                Ok(())
            }
            Stmt::Store { array, index, value } if self.types.carrier(array) != Scalar::I32 => {
                line_at!(f, depth, "{} = {}{end}", self.element(array, index), self.stored(array, value))
            }
            Stmt::Store { array, index, value } => {
                let is_element = |id| matches!(self.tree[id], Node::Load(other, at) if other == array && self.tree.same(at, index));
                let update = text(|f| self.update(f, is_element, value, Type::Int));
                line_at!(f, depth, "{}{update}{end}", self.element(array, index))
            }
            Stmt::If(test) => self.branches(f, at, test, "if", depth),
            Stmt::For(counted) => self.language.counted_loop(self, f, at, counted, depth),
            Stmt::While { test, turns } => {
                match turns.is_none() {
                    true => self.language.capped_loop(self, f, at, test, depth),
                    false => line_at!(f, depth, "while {}", self.header(self.test(test))),
                }?;
                self.close_block(f, at, depth)
            }
            Stmt::Break => line_at!(f, depth, "break{end}"),
            _ => self.language.statement(self, f, at, depth),
        }
    }

    /// The body of the loop at `at`, and its end.
    pub(super) fn close_block(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        self.block(f, at + 1, depth + 1)?;
        self.close(f, depth)
    }

    fn close(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        self.syntax.close.map_or(Ok(()), |close| line_at!(f, depth, "{close}"))
    }

    /// What follows `if` or `while`.
    fn header(&self, test: impl Display) -> impl Display {
        text(move |f| {
            group(f, self.syntax.parenthesises_tests, |f| test.fmt(f))?;
            f.write_str(self.syntax.open)
        })
    }

    /// An `if` around one statement that leaves.
    pub(super) fn leave_if(
        &self,
        f: &mut Formatter<'_>,
        test: impl Display,
        exit: impl Display,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "if {}", self.header(test))?;
        line_at!(f, depth + 1, "{exit}{}", self.syntax.end)?;
        self.close(f, depth)
    }

    fn branches(
        &self,
        f: &mut Formatter<'_>,
        at: usize,
        test: Id,
        opening: &str,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "{opening} {}", self.header(self.test(test)))?;
        self.block(f, at + 1, depth + 1)?;
        let (middle, end) = (self.tree.block_end(at + 1), self.tree.inside(at).end);
        if middle < end {
            if let Stmt::If(test) = self.tree.stmts[middle + 1]
                && self.tree.after(middle + 1) == end
                && self.declared_before(middle + 1).next().is_none()
            {
                return self.branches(f, middle + 1, test, self.syntax.else_if, depth);
            }
            line_at!(f, depth, "{}{}", self.syntax.otherwise, self.syntax.open)?;
            self.block(f, middle + 1, depth + 1)?;
        }
        self.close(f, depth)
    }

    fn assignment(
        &self,
        f: &mut Formatter<'_>,
        at: usize,
        local: Local,
        value: Id,
        depth: usize,
    ) -> fmt::Result {
        let (name, ty) = (self.names.local(local), self.types.of_local(local));
        let Some(scope) = self.plan.scope(local).filter(|scope| scope.starts_at(at)) else {
            return line_at!(
                f,
                depth,
                "{name}{}{}",
                text(|f| self.update(f, |id| self.tree[id] == Node::Local(local), value, ty)),
                self.syntax.end
            );
        };
        if let Some(param) = scope.param {
            self.need(Need::Name(Array::Param(param)));
            return Ok(());
        }
        let is_mixed = self
            .tree
            .assignments(local, self.tree.all())
            .any(|(_, value)| matches!(self.tree.update_of(local, value), Some((Op::Xor, _))));
        let role = if is_mixed && self.tree.constant(value).is_some() { Role::Mask } else { Role::Value };
        self.language.local(self, f, local, Some((value, Want { role, ..Want::value(ty) })), depth)
    }

    /// What follows the target of an assignment: `++`, ` += x` or ` = value`.
    fn update(
        &self,
        f: &mut Formatter<'_>,
        is_target: impl Fn(Id) -> bool,
        value: Id,
        ty: Type,
    ) -> fmt::Result {
        if let Node::Binary(op, a, b) = self.tree[value]
            && let Some(other) =
                if is_target(a) { Some(b) } else { (op.commutes() && is_target(b)).then_some(a) }
            && !op.is_comparison()
            && self.types.of(value) == ty
            && let Spelling::Symbol(symbol) = self.language.spelling(self, value, op, ty)
        {
            if matches!(op, Op::Add | Op::Sub) && self.tree[other] == Node::Const(1) && self.syntax.increments
            {
                return write!(f, "{symbol}{symbol}");
            }
            let want = Want { role: operand_role(op, Role::Value), ..Want::value(ty) };
            write!(f, " {symbol}= ")?;
            let [_, ty] =
                self.language.operand_types(self, op, [if other == b { a } else { b }, other], want);
            return self.second_operand(f, value, op, other, want.of(ty));
        }
        write!(f, " = {}", self.show(value, Want::value(ty)))
    }

    /// What stands between the parentheses of a C or Java `for`.
    pub(super) fn for_header(&self, f: &mut Formatter<'_>, counted: Counted) -> fmt::Result {
        let Counted { counter, low, high, span, elements, .. } = counted;
        if let Some((array, element)) = elements[0] {
            return write!(
                f,
                "{} {} : {}",
                self.carrier_name(array),
                self.names.local(element),
                self.array(array)
            );
        }
        let (i, ty) = (self.names.local(counter), self.types.of_local(counter));
        let want = Want::count(if ty == Type::Wide { Type::Int } else { ty });
        let (start, limit) = (|id| self.show(id, want), |id| self.show(id, want.at(Level::Sum)));
        write!(f, "{} {i} = ", self.type_name(ty))?;
        match (span, ty, self.types.difference(high)) {
            (Span::Up, Type::Size, Some((a, b))) if !self.tree.range(high).is_natural() => {
                write!(
                    f,
                    "{}; {i} + {} < {}; {i}++",
                    start(low),
                    self.show(b, want.at(Level::Product)),
                    limit(a)
                )
            }
            (Span::Up, ..) => write!(f, "{}; {i} < {}; {i}++", start(low), limit(high)),
            (Span::Through, ..) => write!(f, "{}; {i} <= {}; {i}++", start(low), limit(high)),
            (Span::Down, Type::Size, _) => write!(f, "{}; {i}-- > {};", start(high), limit(low)),
            (Span::Down, Type::Wide, _) => {
                write!(f, "{} - 1{}; {i} >= {}; {i}--", limit(high), self.syntax.wide_suffix, limit(low))
            }
            (Span::Down, ..) => {
                match self.tree[high] {
                    Node::Const(high) => self.literal(f, high - 1, want),
                    Node::Binary(Op::Add, a, one) if self.tree[one] == Node::Const(1) => start(a).fmt(f),
                    Node::Binary(Op::Sub, a, one)
                        if self.tree[one] == Node::Const(1) && !self.tree.note(high).overflows =>
                    {
                        write!(f, "{} - 2", limit(a))
                    }
                    _ => write!(f, "{} - 1", limit(high)),
                }?;
                write!(f, "; {i} >= {}; {i}--", limit(low))
            }
        }
    }

    /// The header of a C or Java `for` that counts the turns of a `while`.
    pub(super) fn counting_while(
        &self,
        f: &mut Formatter<'_>,
        at: usize,
        test: Id,
        depth: usize,
    ) -> fmt::Result {
        let (limit, endless) = (self.helper(Helper::MaxTurns), self.tree[test] == Node::Const(1));
        let nesting = self
            .tree
            .parents(at)
            .filter(|&outer| matches!(self.tree.stmts[outer], Stmt::While { turns: None, .. }))
            .count();
        let (int, turn) = (self.type_name(Type::Int), self.names.turn(nesting));
        let test = text(|f| {
            if endless {
                Ok(())
            } else {
                write!(f, " && {}", self.show(test, Want::value(Type::Bool).at(Level::And)))
            }
        });
        line_at!(f, depth, "for ({int} {turn} = 0; {turn} < {limit}{test}; {turn}++) {{")
    }

    /// The first lines of a loop that goes on only while `test` holds.
    pub(super) fn break_unless(&self, f: &mut Formatter<'_>, test: Id, depth: usize) -> fmt::Result {
        let opposite = text(|f| match self.tree[test] {
            Node::Binary(op, a, b) => self.comparison(f, op.negated().unwrap_or(op), a, b, Level::Any),
            _ => write!(f, "{}({})", self.syntax.not.0, self.test(test)),
        });
        if self.tree[test] == Node::Const(1) { Ok(()) } else { self.leave_if(f, opposite, "break", depth) }
    }

    /// `array[len++] = value`, in C or Java.
    pub(super) fn append(&self, f: &mut Formatter<'_>, array: Array, value: Id, depth: usize) -> fmt::Result {
        let (name, len, shown) = (self.array(array), self.length(array), self.stored(array, value));
        let mut reads_length = false;
        self.tree.walk(value, &mut |id| {
            reads_length |= [Node::Len(array), Node::Whole(array)].contains(&self.tree[id])
                || (self.tree.note(id).strays && self.tree.reads(id) & length(array) != 0);
        });
        if !reads_length {
            return line_at!(f, depth, "{name}[{len}++] = {shown};");
        }
        line_at!(f, depth, "{name}[{len}] = {shown};")?;
        line_at!(f, depth, "{len}++;")
    }

    /// How many elements the run of appends that starts at `at` adds; 0 in the middle of a run.
    pub(super) fn appended(&self, at: usize, array: Array) -> usize {
        let appends = |stmt: &&Stmt| matches!(stmt, Stmt::Push { array: other, .. } if *other == array);
        if self.tree.stmts[..at].last().filter(appends).is_some() {
            0
        } else {
            self.tree.stmts[at..].iter().take_while(appends).count()
        }
    }

    /// The elements of a listed array.
    pub(super) fn list(&self, array: Array) -> impl Display {
        let first = self.plan.storage(array).first;
        let pushes = move || self.tree.stmts[first..].iter().take(self.appended(first, array));
        joined(
            move || pushes().flat_map(|push| push.expressions()).map(move |value| self.stored(array, value)),
            ", ",
        )
    }

    /// Whether `array` is the result, and is returned as soon as it is listed.
    pub(super) fn returns_list(&self, array: Array) -> bool {
        let Storage { sizing, first, .. } = self.plan.storage(array);
        array == Array::Out
            && sizing == Sizing::Listed
            && first + self.appended(first, array) + 1 == self.tree.stmts.len()
    }

    /// Pads with zeros if `pads`, then sets the length, in C or Java.
    pub(super) fn set_length(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        len: Id,
        pads: bool,
        depth: usize,
    ) -> fmt::Result {
        let (old, new) =
            (self.length(array), self.show(len, Want::count(self.types.of_length()).at(Level::Sum)));
        if pads {
            line_at!(f, depth, "while ({old} < {new}) {{")?;
            line_at!(f, depth + 1, "{}[{old}++] = {};", self.array(array), self.zero(array))?;
            line_at!(f, depth, "}}")?;
        }
        line_at!(f, depth, "{old} = {new};")
    }

    pub(super) fn extent(&self, extent: Extent) -> impl Display {
        let term = move |at: usize| {
            text(move |f| match extent.factors.get(at) {
                None => extent.constant.fmt(f),
                Some(&factor) if factor == 1 || !self.tree.may_use(Op::Mul) => {
                    joined(|| (0..factor).map(|_| self.length(Array::Param(at as u8))), " + ").fmt(f)
                }
                Some(factor) => write!(f, "{factor} * {}", self.length(Array::Param(at as u8))),
            })
        };
        let shown = move |&at: &usize| {
            extent
                .factors
                .get(at)
                .map_or(extent.constant > 0 || extent.value().is_some(), |&factor| factor > 0)
        };
        joined(move || (0..=MAX_PARAMS).filter(shown).map(term), " + ")
    }
}
