//! Arrays in Java, whose lengths are fixed.

use core::fmt::{self, Display, Formatter};

use crate::emit::plan::{Sizing, Type};
use crate::emit::print::expression::{Level, Want};
use crate::emit::print::helpers::Helper;
use crate::emit::print::{Need, Printer, line_at};
use crate::emit::tree::{Padding, Stmt};
use crate::lang::Array;

pub fn declare(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    depth: usize,
) -> Result<bool, fmt::Error> {
    let (storage, name, ty) = (p.plan.storage(array), p.array(array), p.carrier_name(array));
    match (storage.sizing, storage.extent) {
        (Sizing::Cloned(source), _) => line_at!(f, depth, "{ty}[] {name} = {}.clone();", p.array(source))?,
        (Sizing::Called, _) => {
            let Stmt::Fill { source, .. } = p.tree.stmts[storage.first] else { return Ok(false) };
            match p.returns_call(storage.first) {
                true => give(p, f, p.array_call(source), depth),
                false => line_at!(f, depth, "{ty}[] {name} = {};", p.array_call(source)),
            }?
        }
        (Sizing::Listed, _) if p.returns_list(array) => {}
        (Sizing::Listed, _) => line_at!(f, depth, "{ty}[] {name} = {{{}}};", p.list(array))?,
        (Sizing::Once(len), extent) => {
            let (operand, len) =
                (p.show(len, Want::count(Type::Int).at(Level::Sum)), p.show(len, Want::count(Type::Int)));
            if extent.is_none() {
                line_at!(f, depth, "if ({operand} > {}) {{", p.limit())?;
                line_at!(f, depth + 1, "throw new IllegalArgumentException(\"array too long\");")?;
                line_at!(f, depth, "}}")?;
            }
            line_at!(f, depth, "{ty}[] {name} = new {ty}[{len}];")?;
        }
        (_, extent) => {
            match extent.filter(|_| !storage.is_replaced) {
                Some(extent) => line_at!(f, depth, "{ty}[] {name} = new {ty}[{}];", p.extent(extent))?,
                None => line_at!(f, depth, "{ty}[] {name} = new {ty}[0];")?,
            }
            line_at!(f, depth, "int {} = 0;", p.length(array))?;
        }
    }
    Ok(storage.sizing != Sizing::Grows)
}

/// Makes room for `len` elements, unless the array was made long enough from the start.
fn reserve(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    len: impl Display,
    depth: usize,
) -> fmt::Result {
    let storage = p.plan.storage(array);
    if storage.extent.is_some() && !storage.is_replaced {
        return Ok(());
    }
    p.need(Need::Refusal);
    line_at!(f, depth, "{0} = {1}({0}, {len});", p.array(array), p.helper_for(Helper::Reserve, array))
}

pub fn statement(p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
    match p.tree.stmts[at] {
        Stmt::Push { array, .. } if p.plan.storage(array).sizing == Sizing::Listed => Ok(()),
        Stmt::Push { array, value } => {
            let count = p.appended(at, array);
            if count > 0 {
                reserve(p, f, array, format_args!("{} + {count}", p.length(array)), depth)?;
            }
            p.append(f, array, value, depth)
        }
        Stmt::Resize { array, len, padding, .. } => {
            if padding != Padding::None {
                reserve(p, f, array, p.show(len, Want::count(Type::Int)), depth)?;
            }
            p.set_length(f, array, len, padding == Padding::Zeros, depth)
        }
        Stmt::Fill { array, source, .. } => {
            line_at!(f, depth, "{} = {};", p.array(array), p.array_call(source))?;
            line_at!(f, depth, "{} = {}.length;", p.length(array), p.array(array))
        }
        Stmt::Return(None) if at > 0 && p.returns_call(at - 1) => Ok(()),
        Stmt::Sort { array, descending } => {
            let (name, len) = (p.array(array), p.length(array));
            match p.plan.storage(array).sizing {
                Sizing::Grows => line_at!(f, depth, "Arrays.sort({name}, 0, {len});")?,
                _ => line_at!(f, depth, "Arrays.sort({name});")?,
            }
            if descending {
                line_at!(f, depth, "{}({name}, {len});", p.helper_for(Helper::Reverse, array))
            } else {
                Ok(())
            }
        }
        Stmt::Return(Some(value)) => line_at!(f, depth, "return {};", p.stored(Array::Out, value)),
        _ => {
            let (storage, ty) = (p.plan.storage(Array::Out), p.carrier_name(Array::Out));
            match storage.sizing {
                Sizing::Empty if p.shows_text(Array::Out) => line_at!(f, depth, "return \"\";"),
                Sizing::Empty => line_at!(f, depth, "return new {ty}[0];"),
                _ if p.returns_list(Array::Out) => {
                    give(p, f, format_args!("new {ty}[] {{{}}}", p.list(Array::Out)), depth)
                }
                Sizing::Grows if storage.exact_extent().is_none() || storage.is_replaced => {
                    let (out, len) = (p.array(Array::Out), p.length(Array::Out));
                    match p.shows_text(Array::Out) {
                        true => give(p, f, format_args!("{out}, 0, {len}"), depth),
                        false => give(p, f, format_args!("Arrays.copyOf({out}, {len})"), depth),
                    }
                }
                _ => give(p, f, p.array(Array::Out), depth),
            }
        }
    }
}

/// Returns an array, or the text whose bytes it holds.
fn give(p: &Printer<'_>, f: &mut Formatter<'_>, array: impl Display, depth: usize) -> fmt::Result {
    match p.shows_text(Array::Out) {
        true => line_at!(f, depth, "return new String({array}, {});", super::UTF_8),
        false => line_at!(f, depth, "return {array};"),
    }
}
