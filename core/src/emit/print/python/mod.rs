//! What is particular to Python. Its integers have no limit, so a value is wrapped only where it may
//! have left 32 bits and its higher bits then matter.

mod helpers;
mod lists;
mod test;

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Spelling, Want, group};
use super::helpers::Helper;
use super::language::{Language, Syntax};
use super::{File, Need, Printer, Tests, joined, line_at, text};
use crate::emit::analysis::Range;
use crate::emit::names::has;
use crate::emit::plan::{Habits, Sizing, Type, Walks, ignores_sign};
use crate::emit::tree::{Counted, Id, Local, Node};
use crate::emit::{Declared, Scalar};
use crate::lang::text::Character;
use crate::lang::{Array, Kind, Op, Product, Radix};

/// Keywords, and the built-in names that the code relies on.
const WORDS: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    AssertionError abs all any bool bytes enumerate float int len list math max min ord range reversed sorted \
    str sum zip";

pub struct Python;

impl Language for Python {
    fn habits(&self) -> &'static Habits {
        &Habits {
            has_sizes: false,
            has_unsigned: true,
            overflow: Type::Unwrapped,
            division_wraps: true,
            remainder_floors: true,
            steps_counters: false,
            walks: Walks::Adapted,
            sizes_first: false,
            lists: true,
            returns_arrays: true,
            clones: false,
            checks_lengths: false,
            borrows: false,
            names_bytes: true,
        }
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            end: "",
            open: ":",
            close: None,
            else_if: "elif",
            otherwise: "else",
            parenthesises_tests: false,
            increments: false,
            and: "and",
            or: "or",
            not: ("not ", Level::Not),
            truths: ["False", "True"],
            extremes: ["-0x80000000", "0x7FFFFFFF"],
            comment: ["#", ""],
            is_reserved: |word, _| has(WORDS, word),
            ..Syntax::BRACES
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        if ty == Type::Bool { "bool" } else { "int" }
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        self.type_name(Type::holding(scalar))
    }

    fn helper(&self, helper: Helper) -> Option<(&'static str, &'static str)> {
        helpers::template(helper)
    }

    fn file(&self, file: &File<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        file.constants(f, "", "\n\n")?;
        file.main(f)?;
        file.callees(f, "\n\n")?;
        file.helper_functions(f, "\n\n", "")
    }

    fn function(&self, p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        let param =
            |(at, &declared)| text(move |f| write!(f, "{}: {}", p.names.param(at), annotation(p, declared)));
        let params = joined(|| (0..).zip(p.tree.declared.params()).map(param), ", ");
        writeln!(f, "def {}({params}) -> {}:", p.names.function, annotation(p, p.tree.declared.result()))?;
        for at in p.text_params().filter(|&at| p.has(Need::Name(Array::Param(at)))) {
            line_at!(f, 1, "{} = list({}.encode())", p.array(Array::Param(at)), p.names.param(at))?;
        }
        p.body(f, 1)
    }

    fn test(&self, p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result {
        test::write(p, f, tests, alone)
    }

    fn local(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        local: Local,
        value: Option<(Id, Want)>,
        depth: usize,
    ) -> fmt::Result {
        value.map_or(Ok(()), |(value, want)| {
            line_at!(f, depth, "{} = {}", p.names.local(local), p.show(value, want))
        })
    }

    fn array(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error> {
        lists::declare(p, f, array, depth)
    }

    fn statement(&self, p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        lists::statement(p, f, at, depth)
    }

    fn counted_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        at: usize,
        counted: Counted,
        depth: usize,
    ) -> fmt::Result {
        lists::counted(p, f, at, counted, depth)
    }

    fn capped_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        _: usize,
        test: Id,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "for _ in range({}):", p.helper(Helper::MaxTurns))?;
        p.break_unless(f, test, depth + 1)
    }

    fn convert(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, have: Type, want: Want) -> fmt::Result {
        let value = |level| p.uncast(id, want.of(have).at(level));
        let is_natural = have != Type::Unwrapped && p.tree.range(id).is_natural();
        match (have, want.ty) {
            (Type::Bool, _) => write!(f, "int({})", value(Level::Any)),
            _ if is_natural || want.ty == Type::Unwrapped => value(want.level).fmt(f),
            (_, Type::Unsigned) => {
                group(f, Level::Bits < want.level, |f| write!(f, "{} & 0xFFFFFFFF", value(Level::Unary)))
            }
            _ => write!(f, "{}({})", p.helper(Helper::Wrap), value(Level::Any)),
        }
    }

    fn narrow(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result {
        let ty = p.types.of_number(id);
        let is_exact = ty == Type::Int || (ty == Type::Unsigned && p.tree.range(id).is_natural());
        let value = p.show(id, Want::value(ty));
        match (p.tree[id], scalar) {
            (Node::Const(value), _) => p.host_number(f, scalar, value),
            _ if is_exact && p.tree.range(id).is_within(Range::of(scalar)) => value.fmt(f),
            (_, Scalar::I8) => write!(f, "{}({value})", p.helper(Helper::Signed8)),
            (_, Scalar::I16) => write!(f, "{}({value})", p.helper(Helper::Signed16)),
            _ => write!(f, "{} & 0x{:X}", p.cast_operand(id), scalar.numbers().end()),
        }
    }

    fn spelling(&self, p: &Printer<'_>, id: Id, op: Op, _: Type) -> Spelling {
        let strays = p.tree.note(id).strays;
        let is_natural = p.has_natural_operands(id);
        match op {
            Op::Signed8 => Spelling::Helper(Helper::Signed8),
            Op::Signed16 => Spelling::Helper(Helper::Signed16),
            Op::Div if strays => Spelling::Helper(Helper::Div),
            // The quotient of two 32-bit integers never rounds to the next whole number in a float.
            Op::Div if !is_natural => Spelling::Template("int($a / $b)", Level::Atom, Level::Unary),
            Op::Rem if strays || !is_natural => Spelling::Helper(Helper::Rem),
            Op::FloorDiv | Op::Udiv if strays => Spelling::Helper(Helper::FloorDiv),
            Op::FloorMod | Op::Urem if strays => Spelling::Helper(Helper::FloorMod),
            Op::Div | Op::FloorDiv | Op::Udiv => Spelling::Symbol("//"),
            Op::Rem | Op::FloorMod | Op::Urem => Spelling::Symbol("%"),
            Op::Min | Op::Max | Op::Umin | Op::Umax | Op::Abs => Spelling::Call(op.signed().spelling()),
            Op::Ushr => Spelling::Symbol(">>"),
            _ => Spelling::Symbol(op.spelling()),
        }
    }

    /// Where only the low bits of the operands matter, they are taken as they come.
    fn operand_types(&self, p: &Printer<'_>, op: Op, operands: [Id; 2], want: Want) -> [Type; 2] {
        match want.ty {
            _ if ignores_sign(op) => operands.map(|id| p.types.of_operand(op, id)),
            Type::Unwrapped => [Type::Int; 2],
            ty => [ty; 2],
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
        let (strays, floors) = (p.tree.note(id).strays, product.is_unsigned() || p.has_natural_operands(id));
        let spelling = match product.second().divides() {
            true if strays || !floors => Spelling::Helper(Helper::MulDiv),
            true => Spelling::Template("$a * $b // $c", Level::Product, Level::Unary),
            false if strays => Spelling::Template("($a * $b) >> ($cn & 63)", Level::Bits, Level::Unary),
            false => Spelling::Template("($a * $b) >> $cn", Level::Bits, Level::Unary),
        };
        p.call(f, spelling, &operands, want)
    }

    fn argument(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        f.write_str(if p.plan.sizing(array) == Some(Sizing::Empty) { "[]" } else { p.array(array) })
    }

    fn select(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        [test, then, otherwise]: [Id; 3],
        want: Want,
    ) -> fmt::Result {
        write!(
            f,
            "{} if {} else {}",
            p.show(then, want.at(Level::Or)),
            p.test(test),
            p.show(otherwise, want.at(Level::Any))
        )
    }

    fn length(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        write!(f, "len({})", p.array(array))
    }

    fn emptiness(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        array: Array,
        empty: bool,
        level: Level,
    ) -> Option<fmt::Result> {
        empty.then(|| p.negation(f, p.array(array), level))
    }

    fn byte(&self, f: &mut Formatter<'_>, byte: u8) -> fmt::Result {
        write!(f, "ord({})", Character(byte))
    }

    fn pattern(&self, ty: Type, _: Radix) -> Option<[&'static str; 2]> {
        (ty != Type::Int).then_some(["", ""])
    }
}

fn annotation(p: &Printer<'_>, declared: Declared) -> impl Display {
    let (name, is_array) = (p.scalar_name(declared.scalar), declared.kind == Kind::Array);
    p.declared_name(
        declared,
        "str",
        text(move |f| if is_array { write!(f, "list[{name}]") } else { name.fmt(f) }),
    )
}
