//! Writes a planned tree as text. Control flow and expressions are shared by the targets; each
//! target's own file holds its frame, its arrays and its helpers.

mod c;
mod convert;
mod examples;
mod expression;
mod helpers;
mod java;
mod literal;
mod rust;
mod statement;

use core::cell::Cell;
use core::fmt::{self, Display, Formatter, Write};

use super::plan::{Naming, Plan, Type, Types};
use super::tree::{Tree, number};
use super::{Class, Identifier, Part, Scalar, Source, Target};
use crate::lang::{Array, Notation};
pub use examples::Tests;
use helpers::Helper;

/// Helpers that take arrays come in several types, but no function needs more than this many in all.
const MAX_HELPERS: usize = 28;

/// Writes the whole file.
pub fn file(f: &mut Formatter<'_>, plan: &Plan<'_>, source: &Source<'_>) -> fmt::Result {
    let mut printer = Printer {
        plan,
        tree: plan.tree,
        types: &plan.types,
        target: plan.target,
        notation: source.style.notation,
        class: source.class,
        names: Naming::new(plan, source.style),
        helpers: heapless::Vec::new(),
        needs: Cell::new(0),
        helper_needs: Cell::new(0),
    };
    // A rehearsal shows which helpers and parameters the body needs.
    width(text(|f| printer.body(f, 0)))?;
    printer.name_helpers();
    printer.names.name_locals(plan);
    let function = text(|f| match plan.target {
        Target::C => printer.c_file(f),
        Target::Java => printer.java_file(f),
        Target::Rust => printer.rust_file(f),
    });
    match &source.part {
        Part::Function => function.fmt(f),
        Part::Test(tests) => printer.test_file(f, tests, true),
        Part::Both(tests) => writeln!(f, "{function}").and_then(|()| printer.test_file(f, tests, false)),
    }
}

struct Printer<'p> {
    plan: &'p Plan<'p>,
    tree: &'p Tree,
    types: &'p Types<'p>,
    target: Target,
    notation: Notation,
    class: Class<'p>,
    names: Naming,
    /// Each needed helper, the type that it works on, and its name.
    helpers: heapless::Vec<(Helper, Scalar, Identifier), MAX_HELPERS>,
    needs: Cell<u64>,
    helper_needs: Cell<u128>,
}

/// Something outside the body that the body uses.
#[derive(Clone, Copy)]
enum Need {
    /// A parameter or an array.
    Name(Array),
    /// The length that goes with an array.
    Length(Array),
    Capacity,
    /// C's `<stdbool.h>`, or Java's `Arrays`.
    Import,
    Errno,
    /// C's `size_t`.
    Size,
    Helper(Helper),
}

impl Need {
    const fn bit(self) -> u64 {
        1 << match self {
            Self::Name(array) => number(array),
            Self::Length(array) => 12 + number(array),
            Self::Capacity => 24,
            Self::Import => 25,
            Self::Errno => 26,
            Self::Size => 27,
            Self::Helper(helper) => 28 + helper as usize,
        }
    }
}

impl Printer<'_> {
    fn need(&self, need: Need) {
        self.needs.set(self.needs.get() | need.bit());
    }

    fn has(&self, need: Need) -> bool {
        self.needs.get() & need.bit() != 0
    }

    fn array(&self, array: Array) -> &str {
        self.need(Need::Name(array));
        self.names.array(array)
    }

    /// Whichever spelling is the target's.
    fn pick<T>(&self, c: T, java: T, rust: T) -> T {
        match self.target {
            Target::C => c,
            Target::Java => java,
            Target::Rust => rust,
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        match (ty, self.target) {
            (Type::Bool, Target::C) => self.need(Need::Import),
            (Type::Size, _) => self.need(Need::Size),
            _ => {}
        }
        match ty {
            Type::Int => self.pick("int32_t", "int", "i32"),
            Type::Bool => self.pick("bool", "boolean", "bool"),
            Type::Size => self.pick("size_t", "int", "usize"),
            Type::Unsigned => self.pick("uint32_t", "int", "u32"),
            Type::Wide => self.pick("int64_t", "long", "i64"),
        }
    }

    /// The type of lengths and indexes.
    fn size_type(&self) -> Type {
        self.pick(Type::Size, Type::Int, Type::Size)
    }
}

/// Writes one indented line.
macro_rules! line_at {
    ($f:expr, $depth:expr, $($text:tt)*) => {
        writeln!($f, "{:1$}{2}", "", 4 * $depth, format_args!($($text)*))
    };
}
use line_at;

/// Text that is written on demand.
pub(super) fn text(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct Text<F>(F);

    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Text<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            self.0(f)
        }
    }
    Text(write)
}

/// `items` with `separator` between them.
fn joined<I: Iterator<Item: Display>>(items: impl Fn() -> I, separator: &'static str) -> impl Display {
    text(move |f| {
        items()
            .enumerate()
            .try_for_each(|(at, item)| write!(f, "{}{item}", if at > 0 { separator } else { "" }))
    })
}

/// The number of bytes of `text`, which goes nowhere.
fn width(text: impl Display) -> Result<usize, fmt::Error> {
    struct Ruler(usize);

    impl Write for Ruler {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }
    let mut ruler = Ruler(0);
    write!(ruler, "{text}").map(|()| ruler.0)
}
