//! Arrays in C: the caller's for the result, and others on the stack or in static memory.

use core::fmt::{self, Display, Formatter};

use crate::emit::Scalar;
use crate::emit::analysis::Extent;
use crate::emit::plan::{Sizing, Type};
use crate::emit::print::expression::{Level, Want};
use crate::emit::print::helpers::Helper;
use crate::emit::print::{Need, Printer, line_at, text};
use crate::emit::tree::{Id, Node, Padding, Stmt};
use crate::lang::{Array, Returns};

/// The most elements of a scratch array on the stack.
const LONGEST_ON_STACK: u32 = 1 << 16;

/// Whether a length is so plain and lasting that it needs no variable.
pub fn is_fixed(p: &Printer<'_>, len: Id) -> bool {
    matches!(p.tree[len], Node::Const(_) | Node::Len(Array::Param(_)))
}

/// What the function returns when it gives up.
pub fn refusal(p: &Printer<'_>) -> &'static str {
    match p.tree.signature.returns {
        Returns::Array => "SIZE_MAX",
        _ if !p.is_main || p.tree.scalar(Array::Out) != Scalar::I32 => p.zero(Array::Out),
        Returns::Number => "INT32_MIN",
        Returns::YesNo => "-1",
    }
}

/// The constant that is known to limit a scratch array, so that it needs no checks.
fn small_size(p: &Printer<'_>, array: Array) -> Option<u16> {
    p.plan
        .storage(array)
        .extent
        .and_then(Extent::value)
        .filter(|&size| array != Array::Out && size > 0 && size <= 256)
}

fn capacity(p: &Printer<'_>, array: Array) -> impl Display {
    text(move |f| match (array, small_size(p, array)) {
        (Array::Out, _) => {
            p.need(Need::Capacity);
            p.names.capacity.fmt(f)
        }
        (_, Some(size)) => size.fmt(f),
        _ => f.write_str(p.limit()),
    })
}

/// Gives up when `full` holds. For `Out`, the result is `needed`.
fn check(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    full: impl Display,
    needed: impl Display,
    depth: usize,
) -> fmt::Result {
    match array {
        _ if small_size(p, array).is_some() => Ok(()),
        Array::Out => line_at!(f, depth, "if ({full}) return {needed};"),
        _ => refuse_if(p, f, full, depth),
    }
}

pub fn refuse_if(p: &Printer<'_>, f: &mut Formatter<'_>, test: impl Display, depth: usize) -> fmt::Result {
    if p.tree.signature.returns == Returns::Array {
        return line_at!(f, depth, "if ({test}) return {};", refusal(p));
    }
    line_at!(f, depth, "if ({test}) {{")?;
    match super::is_lent_flag(p) {
        true => line_at!(f, depth + 1, "*{} = true;", p.names.flag),
        false => line_at!(f, depth + 1, "errno = ERANGE;"),
    }?;
    line_at!(f, depth + 1, "return {};", refusal(p))?;
    line_at!(f, depth, "}}")
}

/// Replaces the elements of `array`. `ty` stands before its length if this declares it.
fn fill(p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, ty: &str, depth: usize) -> fmt::Result {
    let Stmt::Fill { array, source, .. } = p.tree.stmts[at] else { return Ok(()) };
    let (name, len, room) = (p.array(array), p.length(array), capacity(p, array));
    if let Node::Whole(old) = p.tree[source] {
        let i = p.names.spare_counter();
        line_at!(f, depth, "{len} = {};", p.length(old))?;
        check_length(p, f, array, &len, depth)?;
        line_at!(f, depth, "for (size_t {i} = 0; {i} < {len}; {i}++) {{")?;
        line_at!(f, depth + 1, "{name}[{i}] = {}[{i}];", p.array(old))?;
        return line_at!(f, depth, "}}");
    }
    let call = text(|f| p.invoke(f, source, Some(&format_args!("{name}, {room}"))));
    if p.returns_call(at) {
        return line_at!(f, depth, "return {call};");
    }
    line_at!(f, depth, "{ty}{len} = {call};")?;
    match array {
        Array::Out => line_at!(f, depth, "if ({len} > {room}) return {len};"),
        _ if small_size(p, array).is_none() || p.tree.may_refuse(source) => {
            refuse_if(p, f, format_args!("{len} > {room}"), depth)
        }
        _ if is_measured(p, array) => Ok(()),
        _ => line_at!(f, depth, "(void){len};"),
    }
}

/// Whether the length of an array is read. If not, the compiler would warn of it.
fn is_measured(p: &Printer<'_>, array: Array) -> bool {
    let measures = |id| match p.tree[id] {
        Node::Load(read, _) => read == array && p.tree.note(id).strays,
        node => node == Node::Len(array) || node == Node::Whole(array),
    };
    p.tree.count_in(p.tree.all(), measures) > 0
}

fn check_length(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    len: impl Display,
    depth: usize,
) -> fmt::Result {
    let room = capacity(p, array);
    match array {
        Array::Out => check(p, f, array, format_args!("{room} < {len}"), &len, depth),
        _ => check(p, f, array, format_args!("{len} > {room}"), &len, depth),
    }
}

/// Whether the scratch arrays that have no limit of their own are too large for a stack.
pub fn are_static(p: &Printer<'_>) -> bool {
    p.file.longest_array() > LONGEST_ON_STACK
}

fn is_static(p: &Printer<'_>, array: Array) -> bool {
    are_static(p) && small_size(p, array).is_none()
}

fn set_aside(p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, depth: usize) -> fmt::Result {
    let (name, room) = (p.names.array(array), capacity(p, array));
    match is_static(p, array) {
        true => line_at!(f, depth, "static int32_t {name}[{room}];"),
        false => line_at!(f, depth, "int32_t {name}[{room}] = {{0}};"),
    }
}

pub fn declare(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    depth: usize,
) -> Result<bool, fmt::Error> {
    let (storage, name, len) = (p.plan.storage(array), p.names.array(array), p.length(array));
    if storage.sizing == Sizing::Called {
        if array != Array::Out {
            set_aside(p, f, array, depth)?;
        }
        return fill(p, f, storage.first, "size_t ", depth).map(|()| true);
    }
    match storage.sizing {
        Sizing::Once(size) if is_fixed(p, size) => check_length(p, f, array, &len, depth)?,
        Sizing::Once(size) => {
            let (ty, variable) = (p.type_name(Type::Size), p.names.length(array));
            line_at!(f, depth, "{ty} {variable} = {};", p.show(size, Want::count(Type::Size)))?;
            if !p.has(Need::Length(array)) {
                line_at!(f, depth, "(void){variable};")?;
            }
            check_length(p, f, array, &len, depth)?;
        }
        _ => {
            if let Some(extent) = storage.exact_extent() {
                check_length(p, f, array, p.extent(extent), depth)?;
            }
            line_at!(f, depth, "{} {len} = 0;", p.type_name(Type::Size))?;
        }
    }
    if array != Array::Out {
        set_aside(p, f, array, depth)?;
        if !p.tree.reads_elements(array) {
            line_at!(f, depth, "(void){name};")?;
        }
    }
    if let (Sizing::Once(_), Stmt::Resize { padding: Padding::Zeros, .. }) =
        (storage.sizing, p.tree.stmts[storage.first])
        && (array == Array::Out || is_static(p, array))
    {
        let i = p.names.spare_counter();
        line_at!(f, depth, "for (size_t {i} = 0; {i} < {len}; {i}++) {{")?;
        line_at!(f, depth + 1, "{}[{i}] = {};", p.array(array), p.zero(array))?;
        line_at!(f, depth, "}}")?;
    }
    Ok(matches!(storage.sizing, Sizing::Once(_)))
}

pub fn statement(p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
    let is_checked = |array| p.plan.storage(array).exact_extent().is_some();
    match p.tree.stmts[at] {
        Stmt::Push { array, value } => {
            let (len, capacity) = (p.length(array), capacity(p, array));
            let beyond = format_args!("{capacity} + 1");
            match p.appended(at, array) {
                count if count == 0 || is_checked(array) => {}
                1 => check(p, f, array, format_args!("{len} == {capacity}"), beyond, depth)?,
                count => check(p, f, array, format_args!("{capacity} - {len} < {count}"), beyond, depth)?,
            }
            p.append(f, array, value, depth)
        }
        Stmt::Resize { array, len, padding, .. } => {
            // A scratch array has room for one element, and compilers warn about a check for less.
            let fits = array != Array::Out && p.tree.range(len).high <= 1;
            if padding != Padding::None && !is_checked(array) && !fits {
                check_length(p, f, array, p.show(len, Want::count(Type::Size).at(Level::Sum)), depth)?;
            }
            p.set_length(f, array, len, padding == Padding::Zeros, depth)
        }
        Stmt::Fill { .. } => fill(p, f, at, "", depth),
        Stmt::Sort { array, descending } => {
            let helpers = [Helper::Sort].into_iter().chain(descending.then_some(Helper::Reverse));
            let (name, len) = (p.array(array), p.length(array));
            helpers
                .into_iter()
                .try_for_each(|helper| line_at!(f, depth, "{}({name}, {len});", p.helper_for(helper, array)))
        }
        Stmt::Return(Some(value)) => {
            line_at!(f, depth, "return {};", p.stored(Array::Out, value))
        }
        _ if at > 0 && p.returns_call(at - 1) => Ok(()),
        _ => line_at!(f, depth, "return {};", p.length(Array::Out)),
    }
}
