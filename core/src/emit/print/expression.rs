//! Expressions, with the casts, guards and parentheses that each place needs.

use core::fmt::{self, Display, Formatter};

use super::helpers::Helper;
use super::{Printer, joined, text};
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Id, Node, Stmt};
use crate::lang::{Array, Op};

/// How tightly text binds. Bit operators and shifts share a level, so mixing them adds parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Any,
    Or,
    And,
    Not,
    Compare,
    Bits,
    Sum,
    Product,
    Unary,
    Atom,
}

/// What a constant is for, which decides how it is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// An operand whose sign matters.
    Signed,
    /// An index, a shift count or a loop's bound.
    Count,
    Mask,
}

/// What a place asks of the expression in it.
#[derive(Clone, Copy, Debug)]
pub struct Want {
    pub ty: Type,
    pub level: Level,
    pub role: Role,
}

impl Want {
    pub const fn value(ty: Type) -> Self {
        Self { ty, level: Level::Any, role: Role::Value }
    }

    pub const fn count(ty: Type) -> Self {
        Self { ty, level: Level::Any, role: Role::Count }
    }

    pub const fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub const fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

/// How an operator is written at one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Symbol(&'static str),
    Call(&'static str),
    Helper(Helper),
    /// A method of the first operand, if that has an evident type, and else a function of the type.
    Method(&'static str),
    /// Text around the operands `$a`, `$b` and `$c` (`$cn` if it counts bits), how tightly it binds, and how tightly they must.
    Template(&'static str, Level, Level),
}

pub fn group(
    f: &mut Formatter<'_>,
    needed: bool,
    write: impl FnOnce(&mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    f.write_str(if needed { "(" } else { "" })?;
    write(f)?;
    f.write_str(if needed { ")" } else { "" })
}

impl Printer<'_> {
    pub(super) fn show(&self, id: Id, want: Want) -> impl Display {
        text(move |f| self.expression(f, id, want))
    }

    pub(super) fn test(&self, id: Id) -> impl Display {
        self.show(id, Want::value(Type::Bool))
    }

    fn expression(&self, f: &mut Formatter<'_>, id: Id, want: Want) -> fmt::Result {
        if let Node::Const(value) = self.tree[id] {
            return self.literal(f, value, want);
        }
        let short =
            self.types.origin(id).map(|array| self.types.carrier(array)).filter(|read| read.mask().is_some());
        if let Some(written) = short.and_then(|scalar| self.language.widen(self, f, id, scalar, want)) {
            return written;
        }
        match self.working_type(id, want.ty) {
            have if have == want.ty => self.bare(f, id, want),
            have => self.language.convert(self, f, id, have, want),
        }
    }

    /// [`Self::bare`], as text.
    pub(super) fn uncast(&self, id: Id, want: Want) -> impl Display {
        text(move |f| self.bare(f, id, want))
    }

    /// An index such as `i + k` is best added up as sizes, if it is known not to be negative.
    fn working_type(&self, id: Id, wanted: Type) -> Type {
        match self.tree[id] {
            Node::Binary(Op::Add | Op::Sub | Op::Mul | Op::Rem, a, b)
                if wanted == Type::Size
                    && self.types.is_natural(id)
                    && [a, b].iter().any(|&id| self.types.of(id) == Type::Size) =>
            {
                Type::Size
            }
            _ => self.types.of(id),
        }
    }

    /// An expression that has the wanted type without a cast.
    pub(super) fn bare(&self, f: &mut Formatter<'_>, id: Id, want: Want) -> fmt::Result {
        match self.tree[id] {
            Node::Const(value) => self.literal(f, value, want),
            Node::Local(local) => f.write_str(self.names.local(local)),
            Node::Param(at) => f.write_str(self.array(Array::Param(at))),
            Node::Len(array) => write!(f, "{}", self.length(array)),
            Node::Load(array, index) if self.tree.note(id).strays => {
                self.language.guarded_load(self, f, array, index)
            }
            Node::Load(array, index) => write!(f, "{}", self.element(array, index)),
            Node::Binary(op, a, b) if op.is_comparison() => self.comparison(f, op, a, b, want.level),
            Node::Unary(op, a) => self.unary(f, id, op, a, want),
            Node::Binary(op, a, b) => self.binary(f, id, op, a, b, want),
            Node::Product(op, a, b, c) => {
                let ty = if op.is_unsigned() && self.plan.habits.has_unsigned {
                    Type::Unsigned
                } else {
                    Type::Int
                };
                self.language.product(self, f, id, op, [a, b, c], Want { ty, role: Role::Signed, ..want })
            }
            Node::Call(..) => self.language.call(self, f, id),
            Node::Whole(array) => self.language.argument(self, f, array),
            Node::Logic(op, a, b) => {
                let (level, symbol) =
                    if op == Op::And { (Level::And, self.syntax.and) } else { (Level::Or, self.syntax.or) };
                let [a, b] = [a, b].map(|id| {
                    let chained = matches!(self.tree[id], Node::Logic(inner, ..) if inner == op);
                    self.show(id, want.at(if chained { level } else { Level::Not }))
                });
                group(f, level < want.level, |f| write!(f, "{a} {symbol} {b}"))
            }
            Node::Select(test, then, otherwise) => group(f, Level::Any < want.level, |f| {
                self.language.select(self, f, [test, then, otherwise], want)
            }),
        }
    }

    pub(super) fn length(&self, array: Array) -> impl Display {
        text(move |f| match self.plan.sizing(array) {
            Some(Sizing::Empty) => f.write_str("0"),
            _ => self.language.length(self, f, array),
        })
    }

    /// An element that surely exists.
    pub(super) fn element(&self, array: Array, index: Id) -> impl Display {
        let ty = self.language.index_type(self.types.of(index));
        text(move |f| write!(f, "{}[{}]", self.array(array), self.show(index, Want::count(ty))))
    }

    pub(super) fn comparison(
        &self,
        f: &mut Formatter<'_>,
        op: Op,
        a: Id,
        b: Id,
        level: Level,
    ) -> fmt::Result {
        match (op, self.tree[a], self.tree[b]) {
            (Op::Eq | Op::Ne, _, Node::Const(0)) if self.types.of(a) == Type::Bool => {
                let flag = self.show(a, Want::value(Type::Bool).at(Level::Unary));
                return if op == Op::Eq { self.negation(f, flag, level) } else { flag.fmt(f) };
            }
            (Op::Eq | Op::Ne | Op::Gt, Node::Len(array), Node::Const(0)) => {
                if let Some(written) = self.language.emptiness(self, f, array, op == Op::Eq, level) {
                    return written;
                }
            }
            _ => {}
        }
        if let Some(written) = self.comparison_of_bytes(f, op, [a, b], level) {
            return written;
        }
        let role = match self.tree[a] {
            Node::Binary(Op::And | Op::Or | Op::Xor, ..) if matches!(op, Op::Eq | Op::Ne) => Role::Mask,
            Node::Len(_) => Role::Count,
            _ if matches!(op, Op::Eq | Op::Ne) || op.is_unsigned() => Role::Value,
            _ => Role::Signed,
        };
        let want = Want { ty: self.types.of_comparison(op, a, b), level: Level::Sum, role };
        let Spelling::Symbol(symbol) = self.language.comparison(op) else {
            return self.call(f, self.language.comparison(op), &[a, b], want.at(level));
        };
        group(f, Level::Compare < level, |f| match self.class_edge(op, b).filter(|_| want.ty == Type::Int) {
            Some((op, edge)) => {
                write!(f, "{} {} ", self.show(a, want), op.spelling())?;
                self.language.character(f, edge, want.ty)
            }
            None => write!(f, "{} {symbol} {}", self.show(a, want), self.show(b, want)),
        })
    }

    /// Whether no operand is negative, so that every way of dividing agrees.
    pub(super) fn has_natural_operands(&self, id: Id) -> bool {
        self.tree[id].children().all(|operand| self.tree.range(operand).is_natural())
    }

    pub(super) fn negation(&self, f: &mut Formatter<'_>, operand: impl Display, level: Level) -> fmt::Result {
        let (not, binds) = self.syntax.not;
        group(f, binds < level, |f| write!(f, "{not}{operand}"))
    }

    fn unary(&self, f: &mut Formatter<'_>, id: Id, op: Op, a: Id, want: Want) -> fmt::Result {
        let ty = match op {
            Op::Signed8 | Op::Signed16 => self.types.of_number(a),
            _ => self.language.operand_types(self, op, [a, a], want)[0],
        };
        match self.language.spelling(self, id, op, want.ty) {
            Spelling::Symbol(symbol) => group(f, Level::Unary < want.level, |f| {
                write!(f, "{symbol}{}", self.show(a, want.of(ty).at(Level::Unary)))
            }),
            spelling => self.call(f, spelling, &[a], want.of(ty)),
        }
    }

    /// An operator that is not written as a symbol. `want` has the type of the operands.
    pub(super) fn call(
        &self,
        f: &mut Formatter<'_>,
        spelling: Spelling,
        operands: &[Id],
        want: Want,
    ) -> fmt::Result {
        let mut arguments = operands;
        match spelling {
            Spelling::Template(template, binds, inner) => {
                return group(f, binds < want.level, |f| {
                    super::fill(f, template, |f, name| {
                        let at = usize::from(name.as_bytes()[0] - b'a');
                        let is_count = name.ends_with('n');
                        self.expression(
                            f,
                            operands[at],
                            Want { role: if is_count { Role::Count } else { want.role }, ..want.at(inner) },
                        )
                    })
                });
            }
            Spelling::Method(name) if self.has_evident_type(operands[0]) => {
                arguments = &operands[1..];
                write!(f, "{}.{name}", self.show(operands[0], want.at(Level::Atom)))
            }
            Spelling::Method(name) => write!(f, "{}::{name}", self.type_name(want.ty)),
            Spelling::Helper(helper) => f.write_str(self.helper(helper)),
            Spelling::Call(name) | Spelling::Symbol(name) => f.write_str(name),
        }?;
        write!(f, "({})", joined(|| arguments.iter().map(|&id| self.show(id, want.at(Level::Any))), ", "))
    }

    fn binary(&self, f: &mut Formatter<'_>, id: Id, op: Op, a: Id, b: Id, want: Want) -> fmt::Result {
        let want = Want { role: operand_role(op, want.role), ..want };
        let spelling = self.language.spelling(self, id, op, want.ty);
        let (a, b) = match spelling {
            _ if want.ty == Type::Size && self.types.excess(id).is_some() => {
                self.types.excess(id).unwrap_or((a, b))
            }
            Spelling::Method(_) if op.commutes() && !self.has_evident_type(a) => (b, a),
            // A coefficient goes first.
            Spelling::Symbol(_)
                if op == Op::Mul
                    && (self.tree[a].is_leaf() || matches!(self.tree[a], Node::Load(..)))
                    && self.tree.constant(b).is_some() =>
            {
                (b, a)
            }
            _ => (a, b),
        };
        let types = self.language.operand_types(self, op, [a, b], want);
        let Spelling::Symbol(symbol) = spelling else {
            return self.call(f, spelling, &[a, b], want.of(types[0]));
        };
        let (level, left, right) = match op {
            Op::Add | Op::Sub => (Level::Sum, Level::Sum, Level::Product),
            _ if op == Op::Mul || op.divides() => (Level::Product, Level::Product, Level::Unary),
            _ if !op.shifts()
                && matches!(self.tree[a], Node::Binary(inner, ..) if inner == op)
                && self.types.of(a) == types[0] =>
            {
                (Level::Bits, Level::Bits, Level::Unary)
            }
            _ => (Level::Bits, Level::Unary, Level::Unary),
        };
        let is_shifted_bits =
            op.shifts() && types[0] == Type::Unsigned && matches!(self.tree[a], Node::Const(0..));
        let suffix = if is_shifted_bits { self.syntax.unsigned_suffix } else { "" };
        group(f, level < want.level, |f| {
            write!(f, "{}{suffix} {symbol} ", self.show(a, want.of(types[0]).at(left)))?;
            self.second_operand(f, id, op, b, want.of(types[1]).at(right))
        })
    }

    /// The right operand of `id`. A shift count keeps its own type, and is masked if it could stray.
    pub(super) fn second_operand(
        &self,
        f: &mut Formatter<'_>,
        id: Id,
        op: Op,
        b: Id,
        want: Want,
    ) -> fmt::Result {
        if !op.shifts() {
            return self.expression(f, b, want);
        }
        let ty = Some(self.types.of(b))
            .filter(|&ty| ty == Type::Size || ty == Type::Unsigned)
            .unwrap_or(Type::Int);
        if self.tree.note(id).strays && !self.syntax.masks_shifts {
            return group(f, Level::Bits < want.level, |f| {
                write!(f, "{} & 31", self.show(b, Want::count(ty).at(Level::Unary)))
            });
        }
        self.expression(f, b, Want::count(ty).at(want.level))
    }

    /// Whether an expression has a type without inference, as it must for a method to be called on it.
    pub(super) fn has_evident_type(&self, id: Id) -> bool {
        match self.tree[id] {
            Node::Const(_) => false,
            Node::Local(local) => {
                match self.plan.scope(local).map(|scope| self.tree.stmts[usize::from(scope.start)]) {
                    Some(Stmt::For(counted)) if counted.counter == local => {
                        self.has_evident_type(counted.low) || self.has_evident_type(counted.high)
                    }
                    _ => true,
                }
            }
            Node::Unary(Op::Neg | Op::Not, a) => self.has_evident_type(a),
            Node::Binary(op, a, _) if op.shifts() => self.has_evident_type(a),
            node if node.is_condition() => true,
            Node::Binary(op, ..) if op.is_unsigned() && !op.divides() => true,
            Node::Binary(_, a, b) | Node::Select(_, a, b) => {
                self.has_evident_type(a) || self.has_evident_type(b)
            }
            _ => true,
        }
    }
}

pub const fn operand_role(op: Op, outer: Role) -> Role {
    match (op, outer) {
        (_, Role::Count) => Role::Count,
        (Op::And | Op::Or | Op::Xor, _) => Role::Mask,
        (Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Ushr, _) => Role::Value,
        _ if op.is_unsigned() => Role::Value,
        _ => Role::Signed,
    }
}
