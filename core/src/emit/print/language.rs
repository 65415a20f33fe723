//! All that differs between the languages. To add one, implement [`Language`] and name it in [`Target`].

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Spelling, Want, group};
use super::helpers::Helper;
use super::{File, Printer, Tests, c, java, line_at, python, rust, text};
use crate::emit::plan::{Habits, Type};
use crate::emit::tree::{Counted, Id, Local};
use crate::emit::{Declared, Scalar, Target};
use crate::lang::text::Character;
use crate::lang::{Array, Op, Product, Radix};

impl Target {
    pub(in crate::emit) fn language(self) -> &'static dyn Language {
        match self {
            Self::C => &c::C,
            Self::Java => &java::Java,
            Self::Rust => &rust::Rust,
            Self::Python => &python::Python,
        }
    }
}

/// A language's punctuation and small words.
pub struct Syntax {
    /// What ends a statement.
    pub end: &'static str,
    /// What ends the header of a block.
    pub open: &'static str,
    /// The line that closes a block.
    pub close: Option<&'static str>,
    pub else_if: &'static str,
    pub otherwise: &'static str,
    pub parenthesises_tests: bool,
    /// Whether it has `++` and `--`.
    pub increments: bool,
    pub and: &'static str,
    pub or: &'static str,
    pub not: (&'static str, Level),
    pub complement: &'static str,
    /// False, then true.
    pub truths: [&'static str; 2],
    /// The least and the greatest 32-bit integer.
    pub extremes: [&'static str; 2],
    /// What makes a constant unsigned when it is shifted.
    pub unsigned_suffix: &'static str,
    /// What gives a constant 64 bits.
    pub wide_suffix: &'static str,
    pub has_binary_literals: bool,
    pub groups_digits: bool,
    /// Whether a shift uses only the low five bits of its count.
    pub masks_shifts: bool,
    /// How tightly a cast binds.
    pub cast: Level,
    /// What stands before and after a comment of one line.
    pub comment: [&'static str; 2],
    /// Whether a word is kept from variables or, with `true`, from functions.
    pub is_reserved: fn(&str, bool) -> bool,
    pub case: Case,
    /// How deep functions and constants are indented.
    pub member_depth: usize,
}

/// How the words of a name are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Camel,
    Snake,
    /// Even in the user's own names.
    OnlySnake,
}

impl Syntax {
    /// What C has passed on to its relatives.
    pub const BRACES: Self = Self {
        end: ";",
        open: " {",
        close: Some("}"),
        else_if: "} else if",
        otherwise: "} else",
        parenthesises_tests: true,
        increments: true,
        and: "&&",
        or: "||",
        not: ("!", Level::Unary),
        complement: "~",
        truths: ["false", "true"],
        extremes: ["INT32_MIN", "INT32_MAX"],
        unsigned_suffix: "",
        wide_suffix: "LL",
        has_binary_literals: true,
        groups_digits: true,
        masks_shifts: false,
        cast: Level::Unary,
        comment: ["/*", " */"],
        is_reserved: |_, _| false,
        case: Case::Snake,
        member_depth: 0,
    };
}

/// A language to print. The provided methods write what C and its relatives share.
pub trait Language {
    fn habits(&self) -> &'static Habits;

    fn syntax(&self) -> &'static Syntax;

    // Types.

    fn type_name(&self, ty: Type) -> &'static str;

    fn scalar_name(&self, scalar: Scalar) -> &'static str;

    /// The type that carries a declared value.
    fn carrier(&self, declared: Declared) -> Scalar {
        declared.scalar
    }

    /// The type of the main function's yes/no result, unless the host declares another.
    fn yes_no(&self) -> Scalar {
        Scalar::Bool
    }

    /// Whether sorting an array of this type orders it as a program would.
    fn sorts_like_programs(&self, scalar: Scalar) -> bool {
        scalar != Scalar::U32
    }

    // The file.

    /// Each line that the file may have to start with, after a word whose use calls for it.
    fn imports(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// A helper's name and its template.
    fn helper(&self, helper: Helper) -> Option<(&'static str, &'static str)>;

    /// The default limit to the length of an array that the code checks.
    fn longest_array(&self) -> u32 {
        1 << 24
    }

    fn file(&self, file: &File<'_>, f: &mut Formatter<'_>) -> fmt::Result;

    /// One function, from its comment to its end.
    fn function(&self, p: &Printer<'_>, f: &mut Formatter<'_>) -> fmt::Result;

    /// A test of the examples, in a file of its own if `alone`.
    fn test(&self, p: &Printer<'_>, f: &mut Formatter<'_>, tests: &Tests<'_>, alone: bool) -> fmt::Result;

    // Statements.

    /// Introduces a local, and gives it its first value if there is one.
    fn local(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        local: Local,
        value: Option<(Id, Want)>,
        depth: usize,
    ) -> fmt::Result {
        let (ty, name) = (self.type_name(p.types.of_local(local)), p.names.local(local));
        match value {
            Some((value, want)) => line_at!(f, depth, "{ty} {name} = {};", p.show(value, want)),
            None => line_at!(f, depth, "{ty} {name};"),
        }
    }

    /// Introduces an array before its first statement, and says whether that covers the statement too.
    fn array(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error>;

    /// A return, or a statement that changes a whole array.
    fn statement(&self, p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result;

    /// What follows the assignment of a call that may have given up.
    fn pass_on_refusal(&self, _: &Printer<'_>, _: &mut Formatter<'_>, _depth: usize) -> fmt::Result {
        Ok(())
    }

    /// A whole counted loop.
    fn counted_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        at: usize,
        counted: Counted,
        depth: usize,
    ) -> fmt::Result {
        line_at!(f, depth, "for ({}) {{", text(|f| p.for_header(f, counted)))?;
        p.close_block(f, at, depth)
    }

    /// The start of a `while` loop whose turns are limited.
    fn capped_loop(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        at: usize,
        test: Id,
        depth: usize,
    ) -> fmt::Result {
        p.counting_while(f, at, test, depth)
    }

    // Expressions.

    /// Writes `id`, which works in the type `have`, in another.
    fn convert(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, have: Type, want: Want) -> fmt::Result;

    /// Writes a read of a short type as a 32-bit value, unless the language does that by itself.
    fn widen(
        &self,
        _: &Printer<'_>,
        _: &mut Formatter<'_>,
        _: Id,
        _: Scalar,
        _: Want,
    ) -> Option<fmt::Result> {
        None
    }

    /// Writes the low bits of `id` as a short type.
    fn narrow(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id, scalar: Scalar) -> fmt::Result;

    /// How the operator of `id` is written when it works in `ty`.
    fn spelling(&self, p: &Printer<'_>, id: Id, op: Op, ty: Type) -> Spelling;

    fn comparison(&self, op: Op) -> Spelling {
        Spelling::Symbol(op.signed().spelling())
    }

    /// An exact product. `want` has the type of its operands.
    fn product(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        id: Id,
        product: Product,
        operands: [Id; 3],
        want: Want,
    ) -> fmt::Result;

    /// A call of another of the program's functions.
    fn call(&self, p: &Printer<'_>, f: &mut Formatter<'_>, id: Id) -> fmt::Result {
        p.invoke(f, id, None)
    }

    /// An array as an argument.
    fn argument(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result;

    /// The types of the operands of an operator that gives `want`. A lone operand comes twice.
    fn operand_types(&self, _: &Printer<'_>, _: Op, _: [Id; 2], want: Want) -> [Type; 2] {
        [want.ty; 2]
    }

    /// A choice between two values, without parentheses around it.
    fn select(
        &self,
        p: &Printer<'_>,
        f: &mut Formatter<'_>,
        [test, then, otherwise]: [Id; 3],
        want: Want,
    ) -> fmt::Result {
        let test = p.show(test, Want::value(Type::Bool).at(Level::Or));
        write!(
            f,
            "{test} ? {} : {}",
            p.show(then, want.at(Level::Or)),
            p.show(otherwise, want.at(Level::Any))
        )
    }

    fn length(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array) -> fmt::Result;

    /// The test that an array is `empty`, or is not, if that reads better than a comparison.
    fn emptiness(
        &self,
        _: &Printer<'_>,
        _: &mut Formatter<'_>,
        _: Array,
        _empty: bool,
        _: Level,
    ) -> Option<fmt::Result> {
        None
    }

    /// The type in which an index of type `ty` goes between brackets.
    fn index_type(&self, _: Type) -> Type {
        Type::Int
    }

    /// A read that may be out of range.
    fn guarded_load(&self, p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, index: Id) -> fmt::Result {
        let (at, index) = (p.helper_for(Helper::At, array), p.show(index, Want::count(Type::Int)));
        write!(f, "{at}({}, {index})", p.array(array))
    }

    /// A character as a number of type `ty`.
    fn character(&self, f: &mut Formatter<'_>, byte: u8, _ty: Type) -> fmt::Result {
        self.byte(f, byte)
    }

    /// A character as an element of text.
    fn byte(&self, f: &mut Formatter<'_>, byte: u8) -> fmt::Result {
        Character(byte).fmt(f)
    }

    /// Whether `op` compares the bytes of text rightly as they are. Where they have a sign, only equality does.
    fn compares_bytes(&self, op: Op) -> bool {
        matches!(op, Op::Eq | Op::Ne)
    }

    /// What stands before and after the digits of a number whose top bit is set, unless `ty` needs a sign.
    fn pattern(&self, ty: Type, radix: Radix) -> Option<[&'static str; 2]>;
}

/// `(type)value` in C and its relatives, with `gap` between the two.
pub fn cast(f: &mut Formatter<'_>, ty: &str, gap: &str, value: impl Display, level: Level) -> fmt::Result {
    group(f, Level::Unary < level, |f| write!(f, "({ty}){gap}{value}"))
}
