//! What is particular to Java.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Want};
use super::helpers::Helper;
use super::{Need, Printer, joined, line_at, text};
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Padding, Stmt};
use crate::emit::{Names, Target};
use crate::lang::{Array, Kind, Returns};

impl Printer<'_> {
    pub(super) fn java_file(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (signature, function) = (self.tree.signature, &self.names.function);
        if self.has(Need::Import) {
            writeln!(f, "import java.util.Arrays;\n")?;
        }
        writeln!(f, "final class {} {{", Names::<1>::new(Target::Java).claim(function.camel_case(), ""))?;
        self.definitions(f, true, "", "\n")?;
        if self.has(Need::Helper(Helper::MaxLength)) {
            let limit = self.helper(Helper::MaxLength);
            line_at!(f, 1, "/** Throws IllegalArgumentException if an array would outgrow {limit}. */")?;
        }
        let returns = match signature.returns {
            Returns::Number => "int",
            Returns::YesNo => "boolean",
            Returns::Array => "int[]",
        };
        let param = |(at, &kind)| {
            text(move |f| {
                write!(f, "int{} {}", if kind == Kind::Array { "[]" } else { "" }, self.names.param(at))
            })
        };
        line_at!(
            f,
            1,
            "static {returns} {function}({}) {{",
            joined(|| (0..).zip(signature.params()).map(param), ", ")
        )?;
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
        let (storage, name) = (self.plan.storage(array), self.array(array));
        match (storage.sizing, storage.extent) {
            (Sizing::Cloned(source), _) => {
                line_at!(f, depth, "int[] {name} = {}.clone();", self.array(source))?
            }
            (Sizing::Listed, _) if self.returns_list(array) => {}
            (Sizing::Listed, _) => line_at!(f, depth, "int[] {name} = {{{}}};", self.list(array))?,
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
                line_at!(f, depth, "int[] {name} = new int[{len}];")?;
            }
            (_, extent) => {
                match extent {
                    Some(extent) => line_at!(f, depth, "int[] {name} = new int[{}];", self.extent(extent))?,
                    None => line_at!(f, depth, "int[] {name} = new int[0];")?,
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
        self.need(Need::Helper(Helper::MaxLength));
        line_at!(f, depth, "{0} = {1}({0}, {len});", self.array(array), self.helper(Helper::Reserve))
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
                    line_at!(f, depth, "{}({name}, {len});", self.helper(Helper::Reverse))
                } else {
                    Ok(())
                }
            }
            Stmt::Return(Some(value)) => line_at!(f, depth, "return {};", self.result(value)),
            _ => {
                let storage = self.plan.storage(Array::Out);
                match storage.sizing {
                    Sizing::Empty => line_at!(f, depth, "return new int[0];"),
                    _ if self.returns_list(Array::Out) => {
                        line_at!(f, depth, "return new int[] {{{}}};", self.list(Array::Out))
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
