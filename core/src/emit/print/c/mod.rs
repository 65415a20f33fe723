//! What is particular to C.

mod arrays;
mod helpers;
mod test;
mod words;

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Role, Spelling, Want, group};
use super::helpers::Helper;
use super::language::{Language, Syntax, cast};
use super::{File, Need, Printer, Tests, joined, line_at, text};
use crate::emit::Scalar;
use crate::emit::plan::{Habits, Sizing, Type, Walks};
use crate::emit::tree::{Id, Node};
use crate::lang::{Array, Kind, LEAST_ROOM, Op, Product, Radix, Returns};

/// The most nodes of a `min` or `max` of sizes that is written with `?:`.
const LONGEST_CHOICE: usize = 5;

pub struct C;

impl Language for C {
    fn habits(&self) -> &'static Habits {
        &Habits {
            has_sizes: true,
            has_unsigned: true,
            overflow: Type::Unsigned,
            division_wraps: false,
            remainder_floors: false,
            steps_counters: true,
            walks: Walks::None,
            sizes_first: true,
            lists: false,
            returns_arrays: false,
            clones: false,
            checks_lengths: false,
            borrows: false,
            names_bytes: false,
        }
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            unsigned_suffix: "u",
            has_binary_literals: false,
            groups_digits: false,
            is_reserved: words::is_reserved,
            ..Syntax::BRACES
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Int | Type::Unwrapped => "int32_t",
            Type::Bool => "bool",
            Type::Size => "size_t",
            Type::Unsigned => "uint32_t",
            Type::Wide => "int64_t",
        }
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "bool", "char"][scalar as usize]
    }

    fn yes_no(&self) -> Scalar {
        Scalar::I32
    }

    /// A `char` may have a sign.
    fn sorts_like_programs(&self, scalar: Scalar) -> bool {
        !matches!(scalar, Scalar::U32 | Scalar::Char)
    }

    fn imports(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("errno", "#include <errno.h>"),
            ("bool", "#include <stdbool.h>"),
            ("size_t", "#include <stddef.h>"),
            ("", "#include <stdint.h>"),
        ]
    }

    fn helper(&self, helper: Helper) -> Option<(&'static str, &'static str)> {
        helpers::template(helper)
    }

    fn longest_array(&self) -> u32 {
        LEAST_ROOM as u32
    }

    fn file(&self, file: &File<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        file.imports().fmt(f)?;
        file.constants(f, "\n", "")?;
        file.helper_functions(f, "\n", "")?;
        file.callees(f, "\n")?;
        writeln!(f)?;
        file.main(f)
    }

    fn function(&self, p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        let signature = p.tree.signature;
        comment(p, f)?;
        writeln!(f, "{}{} {{", if p.is_main { "" } else { "static " }, prototype(p, true))?;
        let mut unused =
            |need, name: &str| if p.has(need) { Ok(()) } else { line_at!(f, 1, "(void){name};") };
        for (array, &kind) in (0..).map(Array::Param).zip(signature.params()) {
            unused(Need::Name(array), p.names.array(array))?;
            if kind == Kind::Array {
                unused(Need::Length(array), p.names.length(array))?;
            }
        }
        if signature.returns == Returns::Array {
            unused(Need::Name(Array::Out), p.names.array(Array::Out))?;
            unused(Need::Capacity, &p.names.capacity)?;
        }
        if p.has(Need::Flag) && !is_lent_flag(p) {
            line_at!(f, 1, "bool {} = false;", p.names.flag)?;
        }
        p.body(f, 1)?;
        writeln!(f, "}}")
    }

    fn test(&self, p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, _: bool) -> fmt::Result {
        test::write(p, f, tests)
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

    fn pass_on_refusal(&self, p: &Printer<'_>, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        match is_lent_flag(p) {
            true => line_at!(f, depth, "if (*{}) return {};", p.names.flag, p.zero(Array::Out)),
            false => arrays::refuse_if(p, f, &p.names.flag, depth),
        }
    }

    fn call(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id) -> fmt::Result {
        if !p.tree.callee(id).is_some_and(|callee| callee.may_refuse) {
            return p.invoke(f, id, None);
        }
        p.need(Need::Flag);
        p.invoke(f, id, Some(&format_args!("{}{}", if is_lent_flag(p) { "" } else { "&" }, p.names.flag)))
    }

    fn argument(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        let is_empty = p.plan.sizing(array) == Some(Sizing::Empty);
        write!(f, "{}, {}", if is_empty { "NULL" } else { p.array(array) }, p.length(array))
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
        let spelling = match (product, p.tree.note(id).strays) {
            (Product::MulDiv, true) => Spelling::Helper(Helper::MulDiv),
            (Product::UmulDiv, true) => Spelling::Helper(Helper::UmulDiv),
            (Product::MulDiv, false) => cast("(int32_t)((int64_t)$a * $b / $c)"),
            (Product::UmulDiv, false) => cast("(uint32_t)((uint64_t)$a * $b / $c)"),
            (Product::MulShift, true) => cast("(int32_t)(((int64_t)$a * $b) >> ($cn & 63))"),
            (Product::MulShift, false) => cast("(int32_t)(((int64_t)$a * $b) >> $cn)"),
            (Product::UmulShift, true) => cast("(uint32_t)(((uint64_t)$a * $b) >> ($cn & 63))"),
            (Product::UmulShift, false) => cast("(uint32_t)(((uint64_t)$a * $b) >> $cn)"),
        };
        p.call(f, spelling, &operands, want)
    }

    fn convert(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, have: Type, want: Want) -> fmt::Result {
        match (have, want.ty) {
            (Type::Bool, Type::Int) => p.bare(f, id, want.of(have)),
            (Type::Int, Type::Unsigned) if is_short_and_signed(p, id) => {
                write!(f, "{}({})", p.helper(Helper::ToUnsigned), p.uncast(id, want.of(have).at(Level::Any)))
            }
            _ => {
                cast(f, self.type_name(want.ty), "", p.uncast(id, want.of(have).at(Level::Unary)), want.level)
            }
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
        (scalar == Scalar::Char).then(|| {
            let byte = text(|f| cast(f, "unsigned char", "", p.as_read(id), Level::Unary));
            match want.ty {
                Type::Int => group(f, Level::Unary < want.level, |f| byte.fmt(f)),
                ty => cast(f, self.type_name(ty), "", byte, want.level),
            }
        })
    }

    fn narrow(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result {
        match p.tree.constant(id) {
            Some(value) if scalar == Scalar::Char && value & 0x80 != 0 => {
                write!(f, "'\\x{:02X}'", value as u8)
            }
            Some(value) => p.host_number(f, scalar, value),
            None => cast(f, self.scalar_name(scalar), "", p.cast_operand(id), Level::Any),
        }
    }

    fn spelling(&self, p: &Printer<'_>, id: Id, op: Op, ty: Type) -> Spelling {
        let note = p.tree.note(id);
        let choice = |template| Spelling::Template(template, Level::Any, Level::Sum);
        let is_of_test = p.tree[id].children().all(|operand| p.types.of(operand) == Type::Bool);
        match op {
            Op::Signed8 => Spelling::Template("(int8_t)$a", Level::Unary, Level::Unary),
            Op::Signed16 => Spelling::Template("(int16_t)$a", Level::Unary, Level::Unary),
            // Compilers take `~(a < b)` for a slip.
            Op::Not if is_of_test => Spelling::Template("~($a ? 1 : 0)", Level::Unary, Level::Or),
            Op::Div if note.strays || note.overflows => Spelling::Helper(Helper::Div),
            Op::Rem if note.strays || note.overflows => Spelling::Helper(Helper::Rem),
            Op::FloorDiv => Spelling::Helper(Helper::FloorDiv),
            Op::FloorMod => Spelling::Helper(Helper::FloorMod),
            // A choice writes each operand twice.
            Op::Min | Op::Max if ty == Type::Size && p.tree.size(id) > LONGEST_CHOICE => match op {
                Op::Min => Spelling::Helper(Helper::MinSize),
                _ if p.types.excess(id).is_some() => Spelling::Helper(Helper::Excess),
                _ => Spelling::Helper(Helper::MaxSize),
            },
            Op::Max if p.types.excess(id).is_some() => {
                Spelling::Template("$a > $b ? $a - $b : 0", Level::Any, Level::Product)
            }
            Op::Min if ty == Type::Size => choice("$a < $b ? $a : $b"),
            Op::Max if ty == Type::Size => choice("$a > $b ? $a : $b"),
            Op::Min => Spelling::Helper(Helper::Min),
            Op::Max => Spelling::Helper(Helper::Max),
            Op::Udiv if note.strays => Spelling::Helper(Helper::Udiv),
            Op::Urem if note.strays => Spelling::Helper(Helper::Urem),
            Op::Umin => Spelling::Helper(Helper::Umin),
            Op::Umax => Spelling::Helper(Helper::Umax),
            Op::Abs => Spelling::Helper(Helper::Abs),
            Op::Ushr => Spelling::Symbol(">>"),
            _ => Spelling::Symbol(op.signed().spelling()),
        }
    }

    /// One unsigned operand makes the other so too. That needs no cast if its type has no negative values.
    fn operand_types(&self, p: &Printer<'_>, op: Op, [a, b]: [Id; 2], want: Want) -> [Type; 2] {
        let follower = |id| {
            let is_short = |array| matches!(p.types.carrier(array), Scalar::U8 | Scalar::U16 | Scalar::Char);
            let follows = p.types.of(id) == Type::Bool
                || matches!(p.tree[id], Node::Const(0..))
                || p.types.origin(id).is_some_and(is_short);
            if follows { Type::Int } else { Type::Unsigned }
        };
        let leads = |id| {
            p.types.of(id) == Type::Unsigned
                || (want.role == Role::Mask && matches!(p.tree[id], Node::Const(..-256)))
        };
        match want.ty {
            Type::Unsigned if op.shifts() || op.is_unary() || op.is_unsigned() => [Type::Unsigned; 2],
            Type::Unsigned if leads(b) || matches!(p.tree[a], Node::Const(0..)) => {
                [follower(a), Type::Unsigned]
            }
            Type::Unsigned => [Type::Unsigned, follower(b)],
            ty => [ty; 2],
        }
    }

    fn length(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result {
        match p.plan.sizing(array) {
            Some(Sizing::Once(len)) if arrays::is_fixed(p, len) => {
                p.show(len, Want::count(Type::Size)).fmt(f)
            }
            _ => f.write_str(p.length_variable(array)),
        }
    }

    fn index_type(&self, ty: Type) -> Type {
        if ty == Type::Bool { Type::Int } else { ty }
    }

    /// A negative index converts to a huge size, which the helper also refuses.
    fn guarded_load(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, index: Id) -> fmt::Result {
        write!(f, "{}({}, {}, ", p.helper_for(Helper::At, array), p.array(array), p.length(array))?;
        let size = |id, level| p.show(id, Want::count(Type::Size).at(level));
        match p.types.difference(index) {
            Some((a, b)) => write!(f, "{} - {})", size(a, Level::Sum), size(b, Level::Product)),
            _ if p.types.fits_size(index) => write!(f, "{})", size(index, Level::Any)),
            _ => write!(f, "(size_t){})", p.cast_operand(index)),
        }
    }

    fn pattern(&self, ty: Type, _: Radix) -> Option<[&'static str; 2]> {
        Some([if ty == Type::Unsigned { "" } else { "(int32_t)" }, "u"])
    }
}

/// Whether a compiler may work out `id` in a signed type of fewer than 32 bits.
fn is_short_and_signed(p: &Printer<'_>, id: Id) -> bool {
    match p.tree[id] {
        Node::Unary(Op::Signed8 | Op::Signed16, _) => true,
        node @ (Node::Binary(Op::Div | Op::Rem | Op::Shr | Op::And | Op::Or | Op::Xor, ..)
        | Node::Select(..)) => node.children().any(|operand| is_short_and_signed(p, operand)),
        _ => {
            p.types.origin(id).is_some_and(|array| matches!(p.types.carrier(array), Scalar::I8 | Scalar::I16))
        }
    }
}

/// Whether the function, if it gives up, says so through a flag of its caller's.
fn is_lent_flag(p: &Printer<'_>) -> bool {
    !p.is_main && p.tree.signature.returns != Returns::Array
}

/// The function's head, with or without the parameters' names.
fn prototype(p: &Printer<'_>, named: bool) -> impl Display {
    let signature = p.tree.signature;
    let (count, has_out) = (signature.params().len() as u8, signature.returns == Returns::Array);
    let has_flag = is_lent_flag(p) && p.may_refuse();
    let param = move |at: u8| {
        let array = if at < count { Array::Param(at) } else { Array::Out };
        let len = if at < count { p.names.length(array) } else { &p.names.capacity };
        let (name, len, gap) = if named { (&**p.names.array(array), &**len, " ") } else { ("", "", "") };
        let ty = p.carrier_name(array);
        text(move |f| match signature.params().get(usize::from(at)) {
            Some(Kind::Number) => write!(f, "{ty}{gap}{name}"),
            Some(Kind::Array) => write!(f, "const {ty} *{name}, size_t{gap}{len}"),
            None if has_out => write!(f, "{ty} *{name}, size_t{gap}{len}"),
            None if has_flag => write!(f, "bool *{}", p.names.flag),
            None => f.write_str("void"),
        })
    };
    let params = joined(move || (0..count + u8::from(has_out || has_flag || count == 0)).map(param), ", ");
    let returns = if has_out { "size_t" } else { p.carrier_name(Array::Out) };
    text(move |f| write!(f, "{returns} {}({params})", p.names.function))
}

fn comment(p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let (out, capacity) = (p.names.array(Array::Out), &p.names.capacity);
    let sentence = |at| {
        text(move |f| match at {
            0 => write!(f, "Returns the result's length, or more than {capacity} if {out} is too short."),
            1 if is_lent_flag(p) => {
                write!(f, "Sets *{} if a scratch array would outgrow {}.", p.names.flag, p.limit())
            }
            1 => {
                let has_out = p.tree.signature.returns == Returns::Array;
                let errno = if has_out { "" } else { " and sets errno to ERANGE" };
                write!(
                    f,
                    "Returns {}{errno} if a scratch array would outgrow {}.",
                    arrays::refusal(p),
                    p.limit()
                )
            }
            2 => f.write_str(
                "Its scratch arrays are static, as they are too large for a stack, so it is not reentrant.",
            ),
            3 => write!(f, "It writes no closing NUL."),
            _ => f.write_str("Overflow wraps: it happens in uint32_t, where C defines it."),
        })
    };
    let wraps =
        p.tree.count_in(p.tree.all(), |id| p.tree.note(id).overflows && p.types.of(id) == Type::Unsigned) > 0;
    let applies = [
        p.has(Need::Capacity),
        p.may_refuse(),
        p.may_refuse() && arrays::are_static(p),
        p.shows_text(Array::Out),
        wraps,
    ];
    if !applies.contains(&true) {
        return Ok(());
    }
    writeln!(f, "/* {} */", joined(|| (0..applies.len()).filter(|&at| applies[at]).map(sentence), "\n * "))
}
