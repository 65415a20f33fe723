//! What is particular to Rust.

mod arrays;
mod helpers;
mod loops;
mod test;

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Role, Spelling, Want, group};
use super::helpers::Helper;
use super::language::{Case, Language, Syntax};
use super::{File, Need, Printer, Tests, joined, line_at, text};
use crate::emit::names::has;
use crate::emit::plan::{Habits, Sizing, Type, Walks};
use crate::emit::tree::{Counted, Id, Local, Node, Stmt};
use crate::emit::{Declared, Scalar};
use crate::lang::text::Character;
use crate::lang::{Array, Kind, Op, Product, Radix};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

pub struct Rust;

impl Language for Rust {
    fn habits(&self) -> &'static Habits {
        &Habits {
            has_sizes: true,
            has_unsigned: true,
            overflow: Type::Int,
            division_wraps: false,
            remainder_floors: false,
            steps_counters: false,
            walks: Walks::Adapted,
            sizes_first: false,
            lists: true,
            returns_arrays: true,
            clones: false,
            checks_lengths: true,
            borrows: true,
            names_bytes: false,
        }
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            parenthesises_tests: false,
            increments: false,
            complement: "!",
            extremes: ["i32::MIN", "i32::MAX"],
            // Casts are always set apart from operators: `a as i32 < b` does not even parse.
            cast: Level::Bits,
            comment: ["//", ""],
            is_reserved: |word, is_function| has(KEYWORDS, word) || (is_function && word == "main"),
            case: Case::OnlySnake,
            ..Syntax::BRACES
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Bool => "bool",
            Type::Size => "usize",
            Type::Unsigned => "u32",
            _ => "i32",
        }
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        ["i8", "u8", "i16", "u16", "i32", "u32", "bool", "u8"][scalar as usize]
    }

    fn helper(&self, helper: Helper) -> Option<(&'static str, &'static str)> {
        helpers::template(helper)
    }

    fn file(&self, file: &File<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        file.constants(f, "", "\n")?;
        file.main(f)?;
        file.callees(f, "\n")?;
        file.helper_functions(f, "\n", "")
    }

    fn function(&self, p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        if p.may_refuse() {
            writeln!(f, "/// Returns `None` if a vector would outgrow `{}`.", p.limit())?;
        }
        let param = |(at, &declared)| {
            let local = p
                .tree
                .locals()
                .find(|&local| p.plan.scope(local).is_some_and(|scope| scope.param == Some(at)));
            let unused = if p.has(Need::Name(Array::Param(at))) { "" } else { "_" };
            let prefix = local.map_or(unused, |local| mutability(p, local));
            text(move |f| write!(f, "{prefix}{}: {}", p.names.param(at), param_type(p, declared)))
        };
        let result = p.tree.declared.result();
        let returns = text(|f| match result.kind {
            Kind::Number => result.scalar.fmt(f),
            Kind::Array if p.shows_text(Array::Out) => f.write_str("String"),
            Kind::Array => write!(f, "Vec<{}>", p.scalar_name(result.scalar)),
        });
        let (open, close) = if p.may_refuse() { ("Option<", ">") } else { ("", "") };
        let params = joined(|| (0..).zip(p.tree.declared.params()).map(param), ", ");
        let access = if p.is_main { "pub " } else { "" };
        writeln!(f, "{access}fn {}({params}) -> {open}{returns}{close} {{", p.names.function)?;
        for at in p.text_params().filter(|&at| p.has(Need::Name(Array::Param(at)))) {
            line_at!(f, 1, "let {0} = {0}.as_bytes();", p.names.param(at))?;
        }
        p.body(f, 1)?;
        writeln!(f, "}}")
    }

    fn test(&self, p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, _: bool) -> fmt::Result {
        test::write(p, f, tests)
    }

    fn local(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        local: Local,
        value: Option<(Id, Want)>,
        depth: usize,
    ) -> fmt::Result {
        let (mutability, name, ty) =
            (mutability(p, local), p.names.local(local), p.type_name(p.types.of_local(local)));
        let Some((value, want)) = value else { return line_at!(f, depth, "let {mutability}{name}: {ty};") };
        let names_type = want.ty == Type::Int
            && want.role != Role::Mask
            && matches!(p.tree[value], Node::Const(i32::MIN | i32::MAX));
        match !names_type && needs_annotation(p, local, value) {
            true => line_at!(f, depth, "let {mutability}{name}: {ty} = {};", p.show(value, want)),
            false => line_at!(f, depth, "let {mutability}{name} = {};", p.show(value, want)),
        }
    }

    fn array(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error> {
        arrays::declare(p, f, array, depth)
    }

    fn statement(&self, p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        arrays::statement(p, f, at, depth)
    }

    fn counted_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        at: usize,
        counted: Counted,
        depth: usize,
    ) -> fmt::Result {
        loops::counted(p, f, at, counted, depth)
    }

    fn capped_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        _: usize,
        test: Id,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "for _ in 0..{} {{", p.helper(Helper::MaxTurns))?;
        p.break_unless(f, test, depth + 1)
    }

    fn convert(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, have: Type, want: Want) -> fmt::Result {
        let (name, value) = (self.type_name(want.ty), |level| p.uncast(id, want.of(have).at(level)));
        match have {
            Type::Bool => write!(f, "{name}::from({})", value(Level::Any)),
            _ => group(f, p.syntax.cast < want.level, |f| write!(f, "{} as {name}", value(Level::Unary))),
        }
    }

    fn widen(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        id: Id,
        scalar: Scalar,
        want: Want,
    ) -> Option<fmt::Result> {
        let is_lossless = matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::Char) || want.ty == Type::Int;
        is_lossless.then(|| write!(f, "{}::from({})", self.type_name(want.ty), p.as_read(id)))
    }

    fn narrow(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result {
        let name = self.scalar_name(scalar);
        match p.tree[id] {
            Node::Const(value) => p.host_number(f, scalar, value),
            Node::Select(test, a, b) => {
                let [a, b] = [a, b].map(|id| p.converted(id, scalar));
                write!(f, "if {} {{ {a} }} else {{ {b} }}", p.test(test))
            }
            _ if p.types.origin(id).is_some() => write!(f, "{} as {name}", p.as_read(id)),
            _ if p.has_evident_type(id) => write!(f, "{} as {name}", p.cast_operand(id)),
            _ => write!(f, "{} as {} as {name}", p.cast_operand(id), self.type_name(p.types.of_number(id))),
        }
    }

    fn spelling(&self, p: &Printer<'_>, id: Id, op: Op, ty: Type) -> Spelling {
        use Spelling::{Method, Symbol, Template};
        let note = p.tree.note(id);
        let wraps = note.overflows || (ty == Type::Unsigned && !p.types.is_natural(id));
        let positive_divisor = matches!(p.tree[id], Node::Binary(_, _, b) if p.tree.range(b).low > 0);
        match op {
            Op::Signed8 => Template("i32::from($a as i8)", Level::Atom, Level::Unary),
            Op::Signed16 => Template("i32::from($a as i16)", Level::Atom, Level::Unary),
            Op::Div if note.strays => Spelling::Helper(Helper::Div),
            Op::Rem if note.strays => Spelling::Helper(Helper::Rem),
            Op::FloorDiv if positive_divisor => Method("div_euclid"),
            Op::FloorMod if positive_divisor => Method("rem_euclid"),
            Op::FloorDiv => Spelling::Helper(Helper::FloorDiv),
            Op::FloorMod => Spelling::Helper(Helper::FloorMod),
            Op::Max if p.types.excess(id).is_some() => Method("saturating_sub"),
            Op::Udiv if note.strays => {
                Template("u32::checked_div($a, $b).unwrap_or(0)", Level::Atom, Level::Any)
            }
            Op::Urem if note.strays => {
                Template("u32::checked_rem($a, $b).unwrap_or(0)", Level::Atom, Level::Any)
            }
            Op::Min | Op::Umin => Method("min"),
            Op::Max | Op::Umax => Method("max"),
            Op::Abs if wraps => Method("wrapping_abs"),
            Op::Abs => Method("abs"),
            Op::Neg if wraps => Method("wrapping_neg"),
            Op::Add if wraps => Method("wrapping_add"),
            Op::Sub if wraps => Method("wrapping_sub"),
            Op::Mul if wraps => Method("wrapping_mul"),
            Op::Div if wraps => Method("wrapping_div"),
            Op::Rem if wraps => Method("wrapping_rem"),
            Op::Not => Symbol("!"),
            Op::Ushr => Symbol(">>"),
            _ => Symbol(op.signed().spelling()),
        }
    }

    fn product(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        id: Id,
        product: Product,
        operands: [Id; 3],
        want: Want,
    ) -> fmt::Result {
        let (strays, [a, b, c]) = (p.tree.note(id).strays, operands);
        if strays && product.second().divides() {
            let helper = if product.is_unsigned() { Helper::UmulDiv } else { Helper::MulDiv };
            return p.call(f, Spelling::Helper(helper), &operands, want);
        }
        let (ty, wide) = (self.type_name(want.ty), if product.is_unsigned() { "u64" } else { "i64" });
        let widened = |operand| {
            let value = move |level| p.show(operand, want.at(level));
            text(move |f| match p.tree[operand] {
                Node::Const(constant @ 1..) if operand != a && constant < i32::MAX => {
                    value(Level::Any).fmt(f)
                }
                _ if p.has_evident_type(operand) || want.ty == Type::Int => {
                    write!(f, "{wide}::from({})", value(Level::Any))
                }
                _ => write!(f, "<u64 as From<u32>>::from({})", value(Level::Any)),
            })
        };
        let count = p.show(c, Want::count(want.ty).at(Level::Unary));
        group(f, p.syntax.cast < want.level, |f| match (product.second().divides(), strays) {
            (true, _) => write!(f, "({} * {} / {}) as {ty}", widened(a), widened(b), widened(c)),
            (_, true) => write!(f, "(({} * {}) >> ({count} & 63)) as {ty}", widened(a), widened(b)),
            _ => write!(f, "(({} * {}) >> {count}) as {ty}", widened(a), widened(b)),
        })
    }

    fn call(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id) -> fmt::Result {
        p.invoke(f, id, None)?;
        f.write_str(if p.tree.callee(id).is_some_and(|callee| callee.may_refuse) { "?" } else { "" })
    }

    fn argument(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        if p.plan.sizing(array) == Some(Sizing::Empty) {
            f.write_str("&[]")
        } else {
            borrowed(p, array).fmt(f)
        }
    }

    fn select(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        [test, then, otherwise]: [Id; 3],
        want: Want,
    ) -> fmt::Result {
        let last = p.show(otherwise, want.at(Level::Any));
        write!(f, "if {} {{ {} }} else ", p.test(test), p.show(then, want.at(Level::Any)))?;
        let chained = matches!(p.tree[otherwise], Node::Select(..)) && p.types.of(otherwise) == want.ty;
        if chained { write!(f, "{last}") } else { write!(f, "{{ {last} }}") }
    }

    fn length(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        write!(f, "{}.len()", p.array(array))
    }

    fn emptiness(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        array: Array,
        empty: bool,
        _: Level,
    ) -> Option<fmt::Result> {
        Some(write!(f, "{}{}.is_empty()", if empty { "" } else { "!" }, p.array(array)))
    }

    fn index_type(&self, _: Type) -> Type {
        Type::Size
    }

    fn guarded_load(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, index: Id) -> fmt::Result {
        match arrays::lookup(p, array, index) {
            Some(lookup) => write!(f, "{}.{lookup}.copied().unwrap_or({})", p.array(array), p.zero(array)),
            None => {
                let index = p.show(index, Want::count(Type::Int));
                write!(f, "{}({}, {index})", p.helper_for(Helper::At, array), borrowed(p, array))
            }
        }
    }

    fn character(&self, f: &mut Formatter<'_>, byte: u8, ty: Type) -> fmt::Result {
        write!(f, "{}::from(b{})", self.type_name(ty), Character(byte))
    }

    fn byte(&self, f: &mut Formatter<'_>, byte: u8) -> fmt::Result {
        write!(f, "b{}", Character(byte))
    }

    fn compares_bytes(&self, op: Op) -> bool {
        !op.is_unsigned()
    }

    fn pattern(&self, ty: Type, _: Radix) -> Option<[&'static str; 2]> {
        Some(["", if ty == Type::Unsigned { "_u32" } else { "_u32 as i32" }])
    }
}

fn param_type(p: &Printer<'_>, declared: Declared) -> impl Display {
    let (name, is_array) = (p.scalar_name(declared.scalar), declared.kind == Kind::Array);
    p.declared_name(
        declared,
        "&str",
        text(move |f| if is_array { write!(f, "&[{name}]") } else { name.fmt(f) }),
    )
}

/// An array as a slice.
fn borrowed(p: &Printer<'_>, array: Array) -> impl Display {
    text(move |f| write!(f, "{}{}", if matches!(array, Array::Param(_)) { "" } else { "&" }, p.array(array)))
}

fn mutability(p: &Printer<'_>, local: Local) -> &'static str {
    if p.plan.scope(local).is_some_and(|scope| scope.mutable) { "mut " } else { "" }
}

/// Whether `let local = value` would leave the type unknown where it matters.
fn needs_annotation(p: &Printer<'_>, local: Local, value: Id) -> bool {
    let is_receiver = |id| match p.tree[id] {
        Node::Unary(op, _) | Node::Binary(op, ..) => {
            p.tree.reads(id) & local.place() != 0
                && matches!(p.language.spelling(p, id, op, p.types.of(id)), Spelling::Method(_))
        }
        _ => false,
    };
    let feeds = |stmt: &Stmt| match *stmt {
        Stmt::Assign(other, _) if other == local => false,
        Stmt::Assign(..) | Stmt::For(_) => stmt.expressions().any(|id| p.tree.reads(id) & local.place() != 0),
        _ => false,
    };
    !p.has_evident_type(value)
        && match p.types.of_local(local) {
            Type::Bool => false,
            Type::Int => p.tree.count_in(p.tree.all(), is_receiver) > 0 || p.tree.stmts.iter().any(feeds),
            _ => true,
        }
}
