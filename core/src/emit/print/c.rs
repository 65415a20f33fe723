//! What is particular to C.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Want};
use super::helpers::Helper;
use super::{Need, Printer, joined, line_at, text};
use crate::emit::Scalar;
use crate::emit::analysis::Extent;
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Node, Padding, Stmt};
use crate::lang::{Array, Kind, Returns};

impl Printer<'_> {
    pub(super) fn c_file(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let signature = self.tree.signature;
        let has_out = signature.returns == Returns::Array;
        let sized = [Need::Size, Need::Helper(Helper::At), Need::Helper(Helper::Sort)];
        let has_sizes =
            has_out || signature.params().contains(&Kind::Array) || sized.iter().any(|&need| self.has(need));
        let headers = [
            ("errno", self.has(Need::Errno)),
            (
                "stdbool",
                self.has(Need::Import) || self.tree.declared.all().iter().any(|ty| ty.scalar == Scalar::Bool),
            ),
            ("stddef", has_sizes),
            ("stdint", true),
        ];
        for (header, _) in headers.iter().filter(|(_, needed)| *needed) {
            writeln!(f, "#include <{header}.h>")?;
        }
        self.definitions(f, true, "\n", "")?;
        self.definitions(f, false, "\n", "")?;
        writeln!(f)?;
        self.c_comment(f)?;

        let (out, capacity) = (self.names.array(Array::Out), &self.names.capacity);
        writeln!(f, "{} {{", self.c_prototype(true))?;

        let mut unused =
            |need, name: &str| if self.has(need) { Ok(()) } else { line_at!(f, 1, "(void){name};") };
        for (array, &kind) in (0..).map(Array::Param).zip(signature.params()) {
            unused(Need::Name(array), self.names.array(array))?;
            if kind == Kind::Array {
                unused(Need::Length(array), self.names.length(array))?;
            }
        }
        if has_out {
            unused(Need::Name(Array::Out), out)?;
            unused(Need::Capacity, capacity)?;
        }
        self.body(f, 1)?;
        writeln!(f, "}}")
    }

    /// The function's head, with or without the parameters' names.
    pub(super) fn c_prototype(&self, named: bool) -> impl Display {
        let signature = self.tree.signature;
        let (count, has_out) = (signature.params().len() as u8, signature.returns == Returns::Array);
        let param = move |at: u8| {
            let array = if at < count { Array::Param(at) } else { Array::Out };
            let len = if at < count { self.names.length(array) } else { &self.names.capacity };
            let (name, len, gap) =
                if named { (&**self.names.array(array), &**len, " ") } else { ("", "", "") };
            let ty = self.carrier_name(array);
            text(move |f| match signature.params().get(usize::from(at)) {
                Some(Kind::Number) => write!(f, "{ty}{gap}{name}"),
                Some(Kind::Array) => write!(f, "const {ty} *{name}, size_t{gap}{len}"),
                None if has_out => write!(f, "{ty} *{name}, size_t{gap}{len}"),
                None => f.write_str("void"),
            })
        };
        let params = joined(move || (0..count + u8::from(has_out || count == 0)).map(param), ", ");
        let returns = if has_out { "size_t" } else { self.carrier_name(Array::Out) };
        text(move |f| write!(f, "{returns} {}({params})", self.names.function))
    }

    fn c_comment(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (out, capacity) = (self.names.array(Array::Out), &self.names.capacity);
        let sentence = |at| {
            text(move |f| match at {
                0 => write!(f, "Returns the result's length, or more than {capacity} if {out} is too short."),
                1 => {
                    let limit = self.helper(Helper::MaxLength);
                    let errno = if self.has(Need::Errno) { " and sets errno to ERANGE" } else { "" };
                    write!(f, "Returns {}{errno} if a scratch array would outgrow {limit}.", self.c_refusal())
                }
                _ => f.write_str("Overflow wraps: it happens in uint32_t, where C defines it."),
            })
        };
        let wraps = self.tree.count_in(self.tree.all(), |id| {
            self.tree.note(id).overflows && self.types.of(id) == Type::Unsigned
        }) > 0;
        let applies = [self.has(Need::Capacity), self.has(Need::Helper(Helper::MaxLength)), wraps];
        if !applies.contains(&true) {
            return Ok(());
        }
        writeln!(
            f,
            "/* {} */",
            joined(|| (0..applies.len()).filter(|&at| applies[at]).map(sentence), "\n * ")
        )
    }

    fn c_refusal(&self) -> &'static str {
        match self.tree.signature.returns {
            Returns::Array => "SIZE_MAX",
            _ if self.tree.scalar(Array::Out) != Scalar::I32 => self.zero(Array::Out),
            Returns::Number => "INT32_MIN",
            Returns::YesNo => "-1",
        }
    }

    /// The constant that is known to limit a scratch array, so that it needs no checks.
    fn c_small_size(&self, array: Array) -> Option<u16> {
        self.plan
            .storage(array)
            .extent
            .and_then(Extent::value)
            .filter(|&size| array != Array::Out && size > 0 && size <= 256)
    }

    fn c_capacity(&self, array: Array) -> impl Display {
        text(move |f| match (array, self.c_small_size(array)) {
            (Array::Out, _) => {
                self.need(Need::Capacity);
                self.names.capacity.fmt(f)
            }
            (_, Some(size)) => size.fmt(f),
            _ => f.write_str(self.helper(Helper::MaxLength)),
        })
    }

    /// Gives up when `full` holds. For `Out`, the result is `needed`.
    fn c_check(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        full: impl Display,
        needed: impl Display,
        depth: usize,
    ) -> fmt::Result {
        match (array, self.tree.signature.returns) {
            _ if self.c_small_size(array).is_some() => Ok(()),
            (Array::Out, _) => line_at!(f, depth, "if ({full}) return {needed};"),
            (_, Returns::Array) => line_at!(f, depth, "if ({full}) return {};", self.c_refusal()),
            _ => {
                self.need(Need::Errno);
                line_at!(f, depth, "if ({full}) {{")?;
                line_at!(f, depth + 1, "errno = ERANGE;")?;
                line_at!(f, depth + 1, "return {};", self.c_refusal())?;
                line_at!(f, depth, "}}")
            }
        }
    }

    fn c_check_length(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        len: impl Display,
        depth: usize,
    ) -> fmt::Result {
        let capacity = self.c_capacity(array);
        match array {
            Array::Out => self.c_check(f, array, format_args!("{capacity} < {len}"), &len, depth),
            _ => self.c_check(f, array, format_args!("{len} > {capacity}"), &len, depth),
        }
    }

    pub(super) fn c_array(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error> {
        let (storage, name, len) = (self.plan.storage(array), self.names.array(array), self.length(array));

        match storage.sizing {
            Sizing::Once(size) if self.is_fixed(size) => self.c_check_length(f, array, &len, depth)?,
            Sizing::Once(size) => {
                let (ty, variable) = (self.type_name(Type::Size), self.names.length(array));
                line_at!(f, depth, "{ty} {variable} = {};", self.show(size, Want::count(Type::Size)))?;
                if !self.has(Need::Length(array)) {
                    line_at!(f, depth, "(void){variable};")?;
                }
                self.c_check_length(f, array, &len, depth)?;
            }
            _ => {
                if let Some(extent) = storage.exact_extent() {
                    self.c_check_length(f, array, self.extent(extent), depth)?;
                }
                line_at!(f, depth, "{} {len} = 0;", self.type_name(Type::Size))?;
            }
        }
        if array != Array::Out {
            line_at!(f, depth, "int32_t {name}[{}] = {{0}};", self.c_capacity(array))?;
            if self.tree.count_in(
                self.tree.all(),
                |id| matches!(self.tree[id], Node::Load(loaded, _) if loaded == array),
            ) == 0
            {
                line_at!(f, depth, "(void){name};")?;
            }
        } else if let (Sizing::Once(_), Stmt::Resize { padding: Padding::Zeros, .. }) =
            (storage.sizing, self.tree.stmts[storage.first])
        {
            let i = self.names.spare_counter();
            line_at!(f, depth, "for (size_t {i} = 0; {i} < {len}; {i}++) {{")?;
            line_at!(f, depth + 1, "{}[{i}] = {};", self.array(array), self.zero(array))?;
            line_at!(f, depth, "}}")?;
        }
        Ok(matches!(storage.sizing, Sizing::Once(_)))
    }

    pub(super) fn c_statement(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        let is_checked = |array| self.plan.storage(array).exact_extent().is_some();
        match self.tree.stmts[at] {
            Stmt::Push { array, value } => {
                let (len, capacity) = (self.length(array), self.c_capacity(array));
                let beyond = format_args!("{capacity} + 1");
                match self.appended(at, array) {
                    count if count == 0 || is_checked(array) => {}
                    1 => self.c_check(f, array, format_args!("{len} == {capacity}"), beyond, depth)?,
                    count => {
                        self.c_check(f, array, format_args!("{capacity} - {len} < {count}"), beyond, depth)?
                    }
                }
                self.append(f, array, value, depth)
            }
            Stmt::Resize { array, len, padding, .. } => {
                // A scratch array has room for one element, and compilers warn about a check for less.
                let fits = array != Array::Out && self.tree.range(len).high <= 1;
                if padding != Padding::None && !is_checked(array) && !fits {
                    self.c_check_length(
                        f,
                        array,
                        self.show(len, Want::count(Type::Size).at(Level::Sum)),
                        depth,
                    )?;
                }
                self.set_length(f, array, len, padding == Padding::Zeros, depth)
            }
            Stmt::Sort { array, descending } => {
                let helpers = [Helper::Sort].into_iter().chain(descending.then_some(Helper::Reverse));
                let (name, len) = (self.array(array), self.length(array));
                helpers.into_iter().try_for_each(|helper| {
                    line_at!(f, depth, "{}({name}, {len});", self.helper_for(helper, array))
                })
            }
            Stmt::Return(Some(value)) => {
                line_at!(f, depth, "return {};", self.stored(Array::Out, value))
            }
            _ => line_at!(f, depth, "return {};", self.length(Array::Out)),
        }
    }
}
