//! What is particular to Java.

mod arrays;
mod class;
mod helpers;
mod test;
mod words;

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Spelling, Want, group};
use super::helpers::Helper;
use super::language::{Case, Language, Syntax, cast};
use super::{File, Need, Printer, Tests, joined, line_at, text, width};
use crate::emit::plan::{Habits, Sizing, Type, Walks};
use crate::emit::tree::{Id, Node};
use crate::emit::{Declared, Scalar};
use crate::lang::{Array, Kind, Op, Product, Radix};

pub use class::Class;

const UTF_8: &str = "StandardCharsets.UTF_8";

pub struct Java;

impl Language for Java {
    fn habits(&self) -> &'static Habits {
        &Habits {
            has_sizes: false,
            has_unsigned: false,
            overflow: Type::Int,
            division_wraps: true,
            remainder_floors: false,
            steps_counters: true,
            walks: Walks::Plain,
            sizes_first: true,
            lists: true,
            returns_arrays: true,
            clones: true,
            checks_lengths: true,
            borrows: false,
            names_bytes: true,
        }
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            extremes: ["Integer.MIN_VALUE", "Integer.MAX_VALUE"],
            wide_suffix: "L",
            masks_shifts: true,
            comment: ["/**", " */"],
            is_reserved: words::is_reserved,
            case: Case::Camel,
            member_depth: 1,
            ..Syntax::BRACES
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Bool => "boolean",
            Type::Wide => "long",
            _ => "int",
        }
    }

    /// Java has no unsigned types, so the signed ones carry their bits.
    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        ["byte", "byte", "short", "short", "int", "int", "boolean", "byte"][scalar as usize]
    }

    /// An unsigned number is passed as an `int`, as Java's library does.
    fn carrier(&self, declared: Declared) -> Scalar {
        match (declared.scalar, declared.kind) {
            (Scalar::U32, _) | (Scalar::U8 | Scalar::U16, Kind::Number) => Scalar::I32,
            (scalar, _) => scalar,
        }
    }

    fn sorts_like_programs(&self, scalar: Scalar) -> bool {
        !matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::Bool | Scalar::Char)
    }

    fn imports(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("StandardCharsets.", "import java.nio.charset.StandardCharsets;"),
            ("Arrays.", "import java.util.Arrays;"),
        ]
    }

    fn helper(&self, helper: Helper) -> Option<(&'static str, &'static str)> {
        helpers::template(helper)
    }

    fn file(&self, file: &File<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        let gap = if width(file.imports())? > 0 { "\n" } else { "" };
        file.source.class.opening(&file.names.main, format_args!("{}{gap}", file.imports())).fmt(f)?;
        file.constants(f, "", "\n")?;
        file.main(f)?;
        file.callees(f, "\n")?;
        file.helper_functions(f, "\n", "")?;
        writeln!(f, "}}")
    }

    fn function(&self, p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        let (signature, function) = (p.tree.signature, &p.names.function);
        if p.may_refuse() {
            line_at!(
                f,
                1,
                "/** Throws IllegalArgumentException if an array would outgrow {}. */",
                p.limit()
            )?;
        }
        let param =
            |(at, &declared)| text(move |f| write!(f, "{} {}", type_of(p, declared), p.names.param(at)));
        let params = joined(|| (0..).zip(p.tree.declared.params()).map(param), ", ");
        let access = if p.is_main { p.file.source.class.access() } else { "private " };
        line_at!(f, 1, "{access}static {} {function}({params}) {{", type_of(p, p.tree.declared.result()))?;
        for at in p.text_params().filter(|&at| p.has(Need::Name(Array::Param(at)))) {
            line_at!(
                f,
                2,
                "byte[] {} = {}.getBytes({UTF_8});",
                p.array(Array::Param(at)),
                p.names.param(at)
            )?;
        }
        // A caller's `byte` or `short` arrives with its sign spread over the `int`.
        for param in signature.positions(Kind::Number).map(Array::Param) {
            if let Some(mask) = p.tree.scalar(param).mask()
                && p.types.carrier(param) == Scalar::I32
                && p.has(Need::Name(param))
            {
                line_at!(f, 2, "{} &= 0x{mask:X};", p.array(param))?;
            }
        }
        p.body(f, 2)?;
        line_at!(f, 1, "}}")
    }

    fn test(&self, p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result {
        test::write(p, f, tests, alone)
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

    fn convert(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, have: Type, want: Want) -> fmt::Result {
        let value = |level| p.uncast(id, want.of(have).at(level));
        match have {
            Type::Bool => group(f, Level::Any < want.level, |f| write!(f, "{} ? 1 : 0", value(Level::Or))),
            _ => cast(f, self.type_name(want.ty), " ", value(Level::Unary), want.level),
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
        let mask = scalar.mask().filter(|_| matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::Char))?;
        Some(group(f, Level::Bits < want.level, |f| write!(f, "{} & 0x{mask:X}", p.as_read(id))))
    }

    fn narrow(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result {
        let name = self.scalar_name(scalar);
        match p.tree[id] {
            Node::Const(value) => cast(f, name, " ", text(|f| p.host_number(f, scalar, value)), Level::Any),
            // Java would give the choice a short type by itself, and warn of the cast.
            Node::Select(test, a, b) => {
                let test = p.show(test, Want::value(Type::Bool).at(Level::Or));
                write!(f, "{test} ? {} : {}", p.converted(a, scalar), p.converted(b, scalar))
            }
            _ => cast(f, name, " ", p.cast_operand(id), Level::Any),
        }
    }

    fn spelling(&self, p: &Printer<'_>, id: Id, op: Op, _: Type) -> Spelling {
        let strays = p.tree.note(id).strays;
        match op {
            Op::Signed8 => Spelling::Template("(byte) $a", Level::Unary, Level::Unary),
            Op::Signed16 => Spelling::Template("(short) $a", Level::Unary, Level::Unary),
            Op::Div if strays => Spelling::Helper(Helper::Div),
            Op::Rem if strays => Spelling::Helper(Helper::Rem),
            Op::FloorDiv if strays => Spelling::Helper(Helper::FloorDiv),
            Op::FloorMod if strays => Spelling::Helper(Helper::FloorMod),
            Op::FloorDiv => Spelling::Call("Math.floorDiv"),
            Op::FloorMod => Spelling::Call("Math.floorMod"),
            Op::Udiv if strays => Spelling::Helper(Helper::Udiv),
            Op::Urem if strays => Spelling::Helper(Helper::Urem),
            Op::Udiv => Spelling::Call("Integer.divideUnsigned"),
            Op::Urem => Spelling::Call("Integer.remainderUnsigned"),
            Op::Umin => Spelling::Helper(Helper::Umin),
            Op::Umax => Spelling::Helper(Helper::Umax),
            Op::Min => Spelling::Call("Math.min"),
            Op::Max => Spelling::Call("Math.max"),
            Op::Abs => Spelling::Call("Math.abs"),
            _ => Spelling::Symbol(op.spelling()),
        }
    }

    fn comparison(&self, op: Op) -> Spelling {
        let unsigned = |template| Spelling::Template(template, Level::Compare, Level::Any);
        match op {
            Op::Ult => unsigned("Integer.compareUnsigned($a, $b) < 0"),
            Op::Ule => unsigned("Integer.compareUnsigned($a, $b) <= 0"),
            Op::Ugt => unsigned("Integer.compareUnsigned($a, $b) > 0"),
            Op::Uge => unsigned("Integer.compareUnsigned($a, $b) >= 0"),
            _ => Spelling::Symbol(op.spelling()),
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
        let cast = |template| Spelling::Template(template, Level::Unary, Level::Unary);
        let spelling = match product {
            Product::MulDiv if p.tree.note(id).strays => Spelling::Helper(Helper::MulDiv),
            Product::MulDiv => cast("(int) ((long) $a * $b / $c)"),
            Product::MulShift => cast("(int) (((long) $a * $b) >> $cn)"),
            Product::UmulDiv => Spelling::Helper(Helper::UmulDiv),
            Product::UmulShift => Spelling::Helper(Helper::UmulShift),
        };
        p.call(f, spelling, &operands, want)
    }

    fn argument(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        match p.plan.sizing(array) {
            Some(Sizing::Empty) => write!(f, "new {}[0]", p.carrier_name(array)),
            Some(Sizing::Grows) => write!(f, "Arrays.copyOf({}, {})", p.array(array), p.length(array)),
            _ => f.write_str(p.array(array)),
        }
    }

    fn length(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        match p.plan.sizing(array) {
            Some(Sizing::Grows) => f.write_str(p.length_variable(array)),
            _ => write!(f, "{}.length", p.array(array)),
        }
    }

    fn guarded_load(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, index: Id) -> fmt::Result {
        let (name, index) = (p.array(array), p.show(index, Want::count(Type::Int)));
        match p.plan.sizing(array) {
            Some(Sizing::Grows) => {
                write!(f, "{}({name}, {}, {index})", p.helper_for(Helper::AtWithin, array), p.length(array))
            }
            _ => write!(f, "{}({name}, {index})", p.helper_for(Helper::At, array)),
        }
    }

    fn pattern(&self, _: Type, radix: Radix) -> Option<[&'static str; 2]> {
        Some(if radix == Radix::Decimal { ["(int) ", "L"] } else { ["", ""] })
    }
}

fn type_of(p: &Printer<'_>, declared: Declared) -> impl Display {
    let (name, is_array) = (p.scalar_name(p.language.carrier(declared)), declared.kind == Kind::Array);
    p.declared_name(
        declared,
        "String",
        text(move |f| write!(f, "{name}{}", if is_array { "[]" } else { "" })),
    )
}
