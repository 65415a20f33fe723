//! What is particular to Java.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Want};
use super::helpers::Helper;
use super::{Need, Printer, joined, line_at, text};
use crate::emit::Scalar;
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Padding, Stmt};
use crate::lang::{Array, Kind, Returns};

impl Printer<'_> {
    pub(super) fn java_file(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (signature, function) = (self.tree.signature, &self.names.function);
        let access = self.class.access();
        let imports = if self.has(Need::Import) { "import java.util.Arrays;\n\n" } else { "" };
        self.class.opening(function, imports).fmt(f)?;
        self.definitions(f, true, "", "\n")?;
        if self.has(Need::Helper(Helper::MaxLength)) {
            let limit = self.helper(Helper::MaxLength);
            line_at!(f, 1, "/** Throws IllegalArgumentException if an array would outgrow {limit}. */")?;
        }
        let brackets = |is_array| if is_array { "[]" } else { "" };
        let param = |(at, &kind)| {
            let ty = self.carrier_name(Array::Param(at));
            text(move |f| write!(f, "{ty}{} {}", brackets(kind == Kind::Array), self.names.param(at)))
        };
        let params = joined(|| (0..).zip(signature.params()).map(param), ", ");
        let (returns, is_array) = (self.carrier_name(Array::Out), signature.returns == Returns::Array);
        line_at!(f, 1, "{access}static {returns}{} {function}({params}) {{", brackets(is_array))?;
        // A caller's `byte` or `short` arrives with its sign spread over the `int`.
        for param in signature.positions(Kind::Number).map(Array::Param) {
            if let Some(mask) = self.tree.scalar(param).mask()
                && self.types.carrier(param) == Scalar::I32
                && self.has(Need::Name(param))
            {
                line_at!(f, 2, "{} &= 0x{mask:X};", self.array(param))?;
            }
        }
        self.body(f, 2)?;
        line_at!(f, 1, "}}")?;
        self.definitions(f, false, "\n", "")?;
        writeln!(f, "}}")
    }

    pub(super) fn java_array(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error> {
        let (storage, name, ty) = (self.plan.storage(array), self.array(array), self.carrier_name(array));
        match (storage.sizing, storage.extent) {
            (Sizing::Cloned(source), _) => {
                line_at!(f, depth, "{ty}[] {name} = {}.clone();", self.array(source))?
            }
            (Sizing::Listed, _) if self.returns_list(array) => {}
            (Sizing::Listed, _) => line_at!(f, depth, "{ty}[] {name} = {{{}}};", self.list(array))?,
            (Sizing::Once(len), extent) => {
                let (operand, len) = (
                    self.show(len, Want::count(Type::Int).at(Level::Sum)),
                    self.show(len, Want::count(Type::Int)),
                );
                if extent.is_none() {
                    line_at!(f, depth, "if ({operand} > {}) {{", self.helper(Helper::MaxLength))?;
                    line_at!(f, depth + 1, "throw new IllegalArgumentException(\"array too long\");")?;
                    line_at!(f, depth, "}}")?;
                }
                line_at!(f, depth, "{ty}[] {name} = new {ty}[{len}];")?;
            }
            (_, extent) => {
                match extent {
                    Some(extent) => line_at!(f, depth, "{ty}[] {name} = new {ty}[{}];", self.extent(extent))?,
                    None => line_at!(f, depth, "{ty}[] {name} = new {ty}[0];")?,
                }
                line_at!(f, depth, "int {} = 0;", self.length(array))?;
            }
        }
        Ok(storage.sizing != Sizing::Grows)
    }

    /// Makes room for `len` elements, unless the array was made long enough from the start.
    fn java_reserve(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        len: impl Display,
        depth: usize,
    ) -> fmt::Result {
        if self.plan.storage(array).extent.is_some() {
            return Ok(());
        }
        self.need(Need::Import);
        self.helper(Helper::MaxLength);
        line_at!(
            f,
            depth,
            "{0} = {1}({0}, {len});",
            self.array(array),
            self.helper_for(Helper::Reserve, array)
        )
    }

    pub(super) fn java_statement(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        match self.tree.stmts[at] {
            Stmt::Push { array, .. } if self.plan.storage(array).sizing == Sizing::Listed => Ok(()),
            Stmt::Push { array, value } => {
                let count = self.appended(at, array);
                if count > 0 {
                    self.java_reserve(f, array, format_args!("{} + {count}", self.length(array)), depth)?;
                }
                self.append(f, array, value, depth)
            }
            Stmt::Resize { array, len, padding, .. } => {
                if padding != Padding::None {
                    self.java_reserve(f, array, self.show(len, Want::count(Type::Int)), depth)?;
                }
                self.set_length(f, array, len, padding == Padding::Zeros, depth)
            }
            Stmt::Sort { array, descending } => {
                let (name, len) = (self.array(array), self.length(array));
                self.need(Need::Import);
                match self.plan.storage(array).sizing {
                    Sizing::Grows => line_at!(f, depth, "Arrays.sort({name}, 0, {len});")?,
                    _ => line_at!(f, depth, "Arrays.sort({name});")?,
                }
                if descending {
                    line_at!(f, depth, "{}({name}, {len});", self.helper_for(Helper::Reverse, array))
                } else {
                    Ok(())
                }
            }
            Stmt::Return(Some(value)) => line_at!(f, depth, "return {};", self.stored(Array::Out, value)),
            _ => {
                let (storage, ty) = (self.plan.storage(Array::Out), self.carrier_name(Array::Out));
                match storage.sizing {
                    Sizing::Empty => line_at!(f, depth, "return new {ty}[0];"),
                    _ if self.returns_list(Array::Out) => {
                        line_at!(f, depth, "return new {ty}[] {{{}}};", self.list(Array::Out))
                    }
                    Sizing::Grows if storage.exact_extent().is_none() => {
                        self.need(Need::Import);
                        line_at!(
                            f,
                            depth,
                            "return Arrays.copyOf({}, {});",
                            self.array(Array::Out),
                            self.length(Array::Out)
                        )
                    }
                    _ => line_at!(f, depth, "return {};", self.array(Array::Out)),
                }
            }
        }
    }
}
