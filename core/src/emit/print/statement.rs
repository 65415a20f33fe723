//! Assignments and control flow.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Role, Spelling, Want, operand_role};
use super::helpers::Helper;
use super::{Printer, joined, line_at, text};
use crate::emit::analysis::Extent;
use crate::emit::plan::{Sizing, Storage, Type};
use crate::emit::tree::{Counted, Id, Local, Node, Stmt, length, writable_arrays};
use crate::emit::{Scalar, Target};
use crate::lang::{Array, MAX_PARAMS, Op, Span};

impl Printer<'_> {
    pub(super) fn body(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        self.block(f, 0, depth)
    }

    fn block(&self, f: &mut Formatter<'_>, start: usize, depth: usize) -> fmt::Result {
        for at in self.tree.block(start) {
            for local in self.declared_before(at) {
                let (name, ty) = (self.names.local(local), self.type_name(self.types.of_local(local)));
                match self.target {
                    Target::Rust => line_at!(f, depth, "let {}{name}: {ty};", self.mutability(local)),
                    _ => line_at!(f, depth, "{ty} {name};"),
                }?;
            }
            let mut covered = false;
            for array in writable_arrays().filter(|&array| self.plan.storage(array).first == at) {
                covered |= self.pick(Self::c_array as Declare<'_>, Self::java_array, Self::rust_array)(
                    self, f, array, depth,
                )?;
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

    pub(super) fn mutability(&self, local: Local) -> &'static str {
        if self.plan.scope(local).is_some_and(|scope| scope.mutable) { "mut " } else { "" }
    }

    fn statement(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        match self.tree.stmts[at] {
            Stmt::Assign(local, value) => return self.assignment(f, at, local, value, depth),
            Stmt::Store { array, index, value } if self.types.carrier(array) != Scalar::I32 => {
                return line_at!(f, depth, "{} = {};", self.element(array, index), self.stored(array, value));
            }
            Stmt::Store { array, index, value } => {
                let is_element = |id| matches!(self.tree[id], Node::Load(other, at) if other == array && self.tree.same(at, index));
                let update = text(|f| self.update(f, is_element, value, Type::Int));
                return line_at!(f, depth, "{}{update};", self.element(array, index));
            }
            Stmt::If(test) => return self.branches(f, at, test, "if", depth),
            Stmt::For(counted) if self.target == Target::Rust => {
                return self.rust_loop(f, at, counted, depth);
            }
            Stmt::For(counted) => line_at!(f, depth, "for ({}) {{", text(|f| self.for_header(f, counted)))?,
            Stmt::While { test, capped: false } => line_at!(f, depth, "while {} {{", self.header(test))?,
            Stmt::While { test, capped: true } => self.capped_loop(f, at, test, depth)?,
            Stmt::Break => return line_at!(f, depth, "break;"),
            _ => {
                return self.pick(Self::c_statement as Say<'_>, Self::java_statement, Self::rust_statement)(
                    self, f, at, depth,
                );
            }
        }
        self.close_block(f, at, depth)
    }

    /// The body of the loop at `at`, and its closing brace.
    pub(super) fn close_block(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        self.block(f, at + 1, depth + 1)?;
        line_at!(f, depth, "}}")
    }

    fn header(&self, test: Id) -> impl Display {
        text(move |f| super::expression::group(f, self.target != Target::Rust, |f| self.test(test).fmt(f)))
    }

    fn branches(
        &self,
        f: &mut Formatter<'_>,
        at: usize,
        test: Id,
        opening: &str,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "{opening} {} {{", self.header(test))?;
        self.block(f, at + 1, depth + 1)?;
        let (middle, end) = (self.tree.block_end(at + 1), self.tree.inside(at).end);
        if middle < end {
            if let Stmt::If(test) = self.tree.stmts[middle + 1]
                && self.tree.after(middle + 1) == end
                && self.declared_before(middle + 1).next().is_none()
            {
                return self.branches(f, middle + 1, test, "} else if", depth);
            }
            line_at!(f, depth, "}} else {{")?;
            self.block(f, middle + 1, depth + 1)?;
        }
        line_at!(f, depth, "}}")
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
                "{name}{};",
                text(|f| self.update(f, |id| self.tree[id] == Node::Local(local), value, ty))
            );
        };
        let is_mixed = self
            .tree
            .assignments(local, self.tree.all())
            .any(|(_, value)| matches!(self.tree.update_of(local, value), Some((Op::Xor, _))));
        let role = if is_mixed && self.tree.constant(value).is_some() { Role::Mask } else { Role::Value };
        let names_type =
            ty == Type::Int && !is_mixed && matches!(self.tree[value], Node::Const(i32::MIN | i32::MAX));
        let (shown, type_name) = (self.show(value, Want { role, ..Want::value(ty) }), self.type_name(ty));
        match self.target {
            _ if scope.param.is_some() => {
                scope.param.into_iter().try_for_each(|at| Ok(_ = self.array(Array::Param(at))))
            }
            Target::Rust if !names_type && self.needs_annotation(local, value) => {
                line_at!(f, depth, "let {}{name}: {type_name} = {shown};", self.mutability(local))
            }
            Target::Rust => line_at!(f, depth, "let {}{name} = {shown};", self.mutability(local)),
            _ => line_at!(f, depth, "{type_name} {name} = {shown};"),
        }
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
            && let Spelling::Symbol(symbol) = self.spelling(value, op, ty)
        {
            if matches!(op, Op::Add | Op::Sub)
                && self.tree[other] == Node::Const(1)
                && self.target != Target::Rust
            {
                return write!(f, "{symbol}{symbol}");
            }
            let want = Want { role: operand_role(op, Role::Value), ..Want::value(ty) };
            write!(f, " {symbol}= ")?;
            return self.second_operand(f, value, op, other, self.follower(other, want));
        }
        write!(f, " = {}", self.show(value, Want::value(ty)))
    }

    /// What stands between the parentheses of a C or Java `for`.
    fn for_header(&self, f: &mut Formatter<'_>, counted: Counted) -> fmt::Result {
        let Counted { counter, low, high, span, elements, .. } = counted;
        if let Some((at, element)) = (0..).zip(elements).find_map(|(at, element)| Some((at, element?))) {
            let array = Array::Param(at);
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
                write!(f, "{} - 1{}; {i} >= {}; {i}--", limit(high), self.pick("LL", "L", ""), limit(low))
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

    fn capped_loop(&self, f: &mut Formatter<'_>, at: usize, test: Id, depth: usize) -> fmt::Result {
        let (limit, endless) = (self.helper(Helper::MaxTurns), self.tree[test] == Node::Const(1));
        if self.target == Target::Rust {
            line_at!(f, depth, "for _ in 0..{limit} {{")?;
            if !endless {
                line_at!(f, depth + 1, "if {} {{", text(|f| self.opposite(f, test)))?;
                line_at!(f, depth + 2, "break;")?;
                line_at!(f, depth + 1, "}}")?;
            }
            return Ok(());
        }
        let nesting = self
            .tree
            .parents(at)
            .filter(|&outer| matches!(self.tree.stmts[outer], Stmt::While { capped: true, .. }))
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

    fn opposite(&self, f: &mut Formatter<'_>, test: Id) -> fmt::Result {
        match self.tree[test] {
            Node::Binary(op, a, b) => self.comparison(f, op.negated().unwrap_or(op), a, b, Level::Any),
            _ => write!(f, "!({})", self.test(test)),
        }
    }

    /// `array[len++] = value`, in C or Java.
    pub(super) fn append(&self, f: &mut Formatter<'_>, array: Array, value: Id, depth: usize) -> fmt::Result {
        let (name, len, shown) = (self.array(array), self.length(array), self.stored(array, value));
        let mut reads_length = false;
        self.tree.walk(value, &mut |id| {
            reads_length |= self.tree[id] == Node::Len(array)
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
        let (old, new) = (self.length(array), self.show(len, Want::count(self.size_type()).at(Level::Sum)));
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

/// Declares an array before its first statement, and says whether that covers the statement too.
type Declare<'p> = fn(&Printer<'p>, &mut Formatter<'_>, Array, usize) -> Result<bool, fmt::Error>;
/// Writes a return, or a statement that changes a whole array.
type Say<'p> = fn(&Printer<'p>, &mut Formatter<'_>, usize, usize) -> fmt::Result;
