//! Expressions, with the casts, guards and parentheses that each place needs.

use core::fmt::{self, Display, Formatter};

use super::helpers::Helper;
use super::{Need, Printer, text};
use crate::emit::Target;
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Id, Node, Stmt};
use crate::lang::{Array, Op};

/// How tightly text binds. Bit operators and shifts share a level, so mixing them adds parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Any,
    Or,
    And,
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
    /// In Rust.
    Method(&'static str),
    /// A cast to a shorter signed type.
    Narrow(&'static str),
    /// `a < b ? a : b`, with this comparison.
    Choice(&'static str),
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

    /// Rust's casts are always set apart from operators: `a as i32 < b` does not even parse.
    pub(super) fn cast_level(&self) -> Level {
        self.pick(Level::Unary, Level::Unary, Level::Bits)
    }

    fn expression(&self, f: &mut Formatter<'_>, id: Id, want: Want) -> fmt::Result {
        if let Node::Const(value) = self.tree[id] {
            return self.literal(f, value, want);
        }
        if let Some(written) = self.widened(f, id, want) {
            return written;
        }
        let have = self.working_type(id, want.ty);
        let inner = |level| text(move |f| self.bare(f, id, want.of(have).at(level)));
        let name = || self.type_name(want.ty);
        match (have, want.ty, self.target) {
            _ if have == want.ty => self.bare(f, id, want),
            (Type::Bool, Type::Int, Target::C) => self.bare(f, id, want.of(have)),
            (Type::Bool, _, Target::Java) => {
                group(f, Level::Any < want.level, |f| write!(f, "{} ? 1 : 0", inner(Level::Or)))
            }
            (Type::Bool, _, Target::Rust) => write!(f, "{}::from({})", name(), inner(Level::Any)),
            _ => group(f, self.cast_level() < want.level, |f| match self.target {
                Target::C => write!(f, "({}){}", name(), inner(Level::Unary)),
                Target::Java => write!(f, "({}) {}", name(), inner(Level::Unary)),
                Target::Rust => write!(f, "{} as {}", inner(Level::Unary), name()),
            }),
        }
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
            Node::Load(array, index) if self.tree.note(id).strays => self.guarded_load(f, array, index),
            Node::Load(array, index) => write!(f, "{}", self.element(array, index)),
            Node::Binary(op, a, b) if op.is_comparison() => self.comparison(f, op, a, b, want.level),
            Node::Unary(op, a) => self.unary(f, id, op, a, want),
            Node::Binary(op, a, b) => self.binary(f, id, op, a, b, want),
            Node::Logic(op, a, b) => {
                let (level, symbol) = if op == Op::And { (Level::And, "&&") } else { (Level::Or, "||") };
                let [a, b] = [a, b].map(|id| {
                    let chained = matches!(self.tree[id], Node::Logic(inner, ..) if inner == op);
                    self.show(id, want.at(if chained { level } else { Level::Compare }))
                });
                group(f, level < want.level, |f| write!(f, "{a} {symbol} {b}"))
            }
            Node::Select(test, then, otherwise) => {
                group(f, Level::Any < want.level, |f| self.select(f, test, then, otherwise, want))
            }
        }
    }

    fn select(&self, f: &mut Formatter<'_>, test: Id, then: Id, otherwise: Id, want: Want) -> fmt::Result {
        let last = self.show(otherwise, want.at(Level::Any));
        if self.target != Target::Rust {
            let test = self.show(test, Want::value(Type::Bool).at(Level::Or));
            return write!(f, "{test} ? {} : {last}", self.show(then, want.at(Level::Or)));
        }
        write!(f, "if {} {{ {} }} else ", self.test(test), self.show(then, want.at(Level::Any)))?;
        let chained = matches!(self.tree[otherwise], Node::Select(..)) && self.types.of(otherwise) == want.ty;
        if chained { write!(f, "{last}") } else { write!(f, "{{ {last} }}") }
    }

    pub(super) fn length(&self, array: Array) -> impl Display {
        text(move |f| {
            let sizing =
                if let Array::Param(_) = array { None } else { Some(self.plan.storage(array).sizing) };
            match (self.target, sizing) {
                (_, Some(Sizing::Empty)) => f.write_str("0"),
                (Target::C, Some(Sizing::Once(len))) if self.is_fixed(len) => {
                    self.expression(f, len, Want::count(Type::Size))
                }
                (Target::C, _) | (Target::Java, Some(Sizing::Grows)) => {
                    self.need(Need::Length(array));
                    f.write_str(self.names.length(array))
                }
                (Target::Java, _) => write!(f, "{}.length", self.array(array)),
                (Target::Rust, _) => write!(f, "{}.len()", self.array(array)),
            }
        })
    }

    /// Whether a length is so plain and lasting that it needs no variable.
    pub(super) fn is_fixed(&self, len: Id) -> bool {
        matches!(self.tree[len], Node::Const(_) | Node::Len(Array::Param(_)))
    }

    /// An element that surely exists.
    pub(super) fn element(&self, array: Array, index: Id) -> impl Display {
        let ty = match (self.target, self.types.of(index)) {
            (Target::Rust, _) | (_, Type::Size) => Type::Size,
            (Target::C, ty @ (Type::Unsigned | Type::Wide)) => ty,
            _ => Type::Int,
        };
        text(move |f| write!(f, "{}[{}]", self.array(array), self.show(index, Want::count(ty))))
    }

    fn guarded_load(&self, f: &mut Formatter<'_>, array: Array, index: Id) -> fmt::Result {
        let (name, len, int) =
            (self.array(array), self.length(array), self.show(index, Want::count(Type::Int)));
        let owned = !matches!(array, Array::Param(_));
        if let Some(lookup) = self.rust_lookup(array, index).filter(|_| self.target == Target::Rust) {
            return write!(f, "{name}.{lookup}.copied().unwrap_or({})", self.zero(array));
        }
        match self.target {
            // A negative index converts to a huge size, which the helper also refuses.
            Target::C => {
                write!(f, "{}({name}, {len}, ", self.helper_for(Helper::At, array))?;
                let size = |id, level| self.show(id, Want::count(Type::Size).at(level));
                match self.types.difference(index) {
                    Some((a, b)) => write!(f, "{} - {})", size(a, Level::Sum), size(b, Level::Product)),
                    None if self.types.fits_size(index) => write!(f, "{})", size(index, Level::Any)),
                    None => write!(f, "{int})"),
                }
            }
            Target::Java if owned && self.plan.storage(array).sizing == Sizing::Grows => {
                write!(f, "{}({name}, {len}, {int})", self.helper_for(Helper::AtWithin, array))
            }
            Target::Rust if owned => write!(f, "{}(&{name}, {int})", self.helper_for(Helper::At, array)),
            _ => write!(f, "{}({name}, {int})", self.helper_for(Helper::At, array)),
        }
    }

    pub(super) fn comparison(
        &self,
        f: &mut Formatter<'_>,
        op: Op,
        a: Id,
        b: Id,
        level: Level,
    ) -> fmt::Result {
        let not = |holds_for_zero| if holds_for_zero { "" } else { "!" };
        match (op, self.tree[a], self.tree[b]) {
            (Op::Eq | Op::Ne, _, Node::Const(0)) if self.types.of(a) == Type::Bool => {
                return write!(
                    f,
                    "{}{}",
                    not(op == Op::Ne),
                    self.show(a, Want::value(Type::Bool).at(Level::Unary))
                );
            }
            (Op::Eq | Op::Ne | Op::Gt, Node::Len(array), Node::Const(0)) if self.target == Target::Rust => {
                return write!(f, "{}{}.is_empty()", not(op == Op::Eq), self.array(array));
            }
            _ => {}
        }
        let role = match self.tree[a] {
            Node::Binary(Op::And | Op::Or | Op::Xor, ..) if matches!(op, Op::Eq | Op::Ne) => Role::Mask,
            Node::Len(_) => Role::Count,
            _ if matches!(op, Op::Eq | Op::Ne) => Role::Value,
            _ => Role::Signed,
        };
        let want = Want { ty: self.types.of_comparison(op, a, b), level: Level::Sum, role };
        group(f, Level::Compare < level, |f| {
            write!(f, "{} {} {}", self.show(a, want), op.spelling(), self.show(b, want))
        })
    }

    /// How the operator of `id` is written when it works in `ty`.
    pub(super) fn spelling(&self, id: Id, op: Op, ty: Type) -> Spelling {
        use Spelling::{Call, Choice, Method, Narrow, Symbol};
        let note = self.tree.note(id);
        let wraps = note.overflows || (ty == Type::Unsigned && !self.types.is_natural(id));
        let positive_divisor = matches!(self.tree[id], Node::Binary(_, _, b) if self.tree.range(b).low > 0);
        let guarded = note.strays || (note.overflows && self.target == Target::C);
        match (op, self.target) {
            (Op::Signed8, _) => Narrow(self.pick("int8_t", "byte", "i8")),
            (Op::Signed16, _) => Narrow(self.pick("int16_t", "short", "i16")),
            (Op::Div, _) if guarded => Spelling::Helper(Helper::Div),
            (Op::Rem, _) if guarded => Spelling::Helper(Helper::Rem),
            (Op::FloorDiv, Target::Java) if !guarded => Call("Math.floorDiv"),
            (Op::FloorMod, Target::Java) if !guarded => Call("Math.floorMod"),
            (Op::FloorDiv, Target::Rust) if positive_divisor => Method("div_euclid"),
            (Op::FloorMod, Target::Rust) if positive_divisor => Method("rem_euclid"),
            (Op::FloorDiv, _) => Spelling::Helper(Helper::FloorDiv),
            (Op::FloorMod, _) => Spelling::Helper(Helper::FloorMod),
            (Op::Min, Target::C) if ty == Type::Size => Choice("<"),
            (Op::Max, Target::C) if ty == Type::Size => Choice(">"),
            (Op::Min, _) => self.pick(Spelling::Helper(Helper::Min), Call("Math.min"), Method("min")),
            (Op::Max, _) => self.pick(Spelling::Helper(Helper::Max), Call("Math.max"), Method("max")),
            (Op::Abs, Target::Rust) if wraps => Method("wrapping_abs"),
            (Op::Abs, _) => self.pick(Spelling::Helper(Helper::Abs), Call("Math.abs"), Method("abs")),
            (Op::Neg, Target::Rust) if wraps => Method("wrapping_neg"),
            (Op::Add, Target::Rust) if wraps => Method("wrapping_add"),
            (Op::Sub, Target::Rust) if wraps => Method("wrapping_sub"),
            (Op::Mul, Target::Rust) if wraps => Method("wrapping_mul"),
            (Op::Div, Target::Rust) if wraps => Method("wrapping_div"),
            (Op::Rem, Target::Rust) if wraps => Method("wrapping_rem"),
            (Op::Not, Target::Rust) => Symbol("!"),
            (Op::Ushr, Target::C | Target::Rust) => Symbol(">>"),
            _ => Symbol(op.spelling()),
        }
    }

    fn unary(&self, f: &mut Formatter<'_>, id: Id, op: Op, a: Id, want: Want) -> fmt::Result {
        let operand = |level| self.show(a, want.at(level));
        match self.spelling(id, op, want.ty) {
            // C compilers take `~(a < b)` for a slip.
            Spelling::Symbol("~") if self.target == Target::C && self.types.of(a) == Type::Bool => {
                write!(f, "~({} ? 1 : 0)", operand(Level::Or))
            }
            Spelling::Symbol(symbol) => {
                group(f, Level::Unary < want.level, |f| write!(f, "{symbol}{}", operand(Level::Unary)))
            }
            Spelling::Narrow(short) => {
                let ty = Some(self.types.of(a)).filter(|&ty| ty != Type::Bool).unwrap_or(Type::Int);
                let a = self.show(a, want.of(ty).at(Level::Unary));
                match self.target {
                    Target::C => write!(f, "({short}){a}"),
                    Target::Java => write!(f, "({short}) {a}"),
                    Target::Rust => write!(f, "i32::from({a} as {short})"),
                }
            }
            spelling => self.call(f, spelling, a, None, want),
        }
    }

    pub(super) fn call(
        &self,
        f: &mut Formatter<'_>,
        spelling: Spelling,
        a: Id,
        b: Option<Id>,
        want: Want,
    ) -> fmt::Result {
        let argument = |id| self.show(id, want.at(Level::Any));
        match spelling {
            Spelling::Method(name) if self.has_evident_type(a) => {
                write!(f, "{}.{name}(", self.show(a, want.at(Level::Atom)))?;
                return b.map_or(Ok(()), |b| argument(b).fmt(f)).and_then(|()| f.write_str(")"));
            }
            Spelling::Method(name) => write!(f, "{}::{name}", self.type_name(want.ty)),
            Spelling::Helper(helper) => f.write_str(self.helper(helper)),
            Spelling::Call(name)
            | Spelling::Symbol(name)
            | Spelling::Narrow(name)
            | Spelling::Choice(name) => f.write_str(name),
        }?;
        write!(f, "({})", super::joined(|| [a].into_iter().chain(b).map(argument), ", "))
    }

    fn binary(&self, f: &mut Formatter<'_>, id: Id, op: Op, a: Id, b: Id, want: Want) -> fmt::Result {
        let outer = want.level;
        let want = Want { role: operand_role(op, want.role), ..want };
        let operand = |id, level| self.show(id, want.at(level));
        if let Some((a, b)) = self.types.excess(id).filter(|_| want.ty == Type::Size) {
            return match self.target {
                Target::Rust => self.call(f, Spelling::Method("saturating_sub"), a, Some(b), want),
                _ => group(f, Level::Any < outer, |f| {
                    write!(f, "{0} > {1} ? {0} - {1} : 0", operand(a, Level::Sum), operand(b, Level::Product))
                }),
            };
        }
        let symbol = match self.spelling(id, op, want.ty) {
            Spelling::Symbol(symbol) => symbol,
            Spelling::Choice(symbol) => {
                let (a, b) = (operand(a, Level::Sum), operand(b, Level::Sum));
                return group(f, Level::Any < outer, |f| write!(f, "{a} {symbol} {b} ? {a} : {b}"));
            }
            Spelling::Method(name) if op.commutes() && !self.has_evident_type(a) => {
                return self.call(f, Spelling::Method(name), b, Some(a), want);
            }
            spelling => return self.call(f, spelling, a, Some(b), want),
        };
        let (level, left, right) = match op {
            Op::Add | Op::Sub => (Level::Sum, Level::Sum, Level::Product),
            _ if op == Op::Mul || op.divides() => (Level::Product, Level::Product, Level::Unary),
            _ if !op.shifts() && matches!(self.tree[a], Node::Binary(inner, ..) if inner == op) => {
                (Level::Bits, Level::Bits, Level::Unary)
            }
            _ => (Level::Bits, Level::Unary, Level::Unary),
        };
        // A coefficient goes first.
        let is_simple = self.tree[a].is_leaf() || matches!(self.tree[a], Node::Load(..));
        let (a, b) =
            if op == Op::Mul && is_simple && self.tree.constant(b).is_some() { (b, a) } else { (a, b) };
        // In C one unsigned operand makes the other so too. If neither is, a variable gets the cast.
        let left_leads = op.shifts()
            || self.is_unsigned(a, want)
            || !(self.is_unsigned(b, want) || self.tree.constant(a).is_some());
        let (left, right) = match left_leads {
            true => (want.at(left), self.follower(b, want.at(right))),
            false => (self.follower(a, want.at(left)), want.at(right)),
        };
        group(f, level < outer, |f| {
            if self.target == Target::C
                && left.ty == Type::Unsigned
                && matches!(self.tree[a], Node::Const(0..))
            {
                write!(f, "({})", self.type_name(Type::Unsigned))?;
            }
            write!(f, "{} {symbol} ", self.show(a, left))?;
            self.second_operand(f, id, op, b, right)
        })
    }

    fn is_unsigned(&self, id: Id, want: Want) -> bool {
        self.types.of(id) == Type::Unsigned
            || (want.role == Role::Mask && matches!(self.tree[id], Node::Const(..-256)))
    }

    /// What is wanted of an operand beside an unsigned one, which C converts by itself.
    pub(super) fn follower(&self, id: Id, want: Want) -> Want {
        let converts = self.target == Target::C && want.ty == Type::Unsigned && !self.is_unsigned(id, want);
        if converts && matches!(self.types.of(id), Type::Int | Type::Bool) {
            want.of(Type::Int)
        } else {
            want
        }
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
        if self.tree.note(id).strays && self.target != Target::Java {
            return group(f, Level::Bits < want.level, |f| {
                write!(f, "{} & 31", self.show(b, Want::count(ty).at(Level::Unary)))
            });
        }
        self.expression(f, b, Want::count(ty).at(want.level))
    }

    /// Whether Rust knows the type of an expression by itself, as it must to call a method on it.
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
        _ => Role::Signed,
    }
}
