//! Vectors in Rust.

use core::fmt::{self, Display, Formatter};

use super::loops::{self, collected};
use crate::emit::plan::{Sizing, Type};
use crate::emit::print::expression::{Level, Want};
use crate::emit::print::{Printer, line_at, text};
use crate::emit::tree::{Id, Node, Padding, Stmt, contents, whole};
use crate::lang::{Array, Op};

/// Whether the result is collected in the function's last expression.
fn collects_result(p: &Printer<'_>) -> bool {
    !p.shows_text(Array::Out)
        && loops::pipeline(p, Array::Out)
            .is_some_and(|pipeline| p.tree.after(pipeline.at) + 1 == p.tree.stmts.len())
}

/// Gives up on an array without a limit when `compared`, followed by the limit, holds.
fn check(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    compared: impl Display,
    depth: usize,
) -> fmt::Result {
    if p.plan.storage(array).extent.is_some() {
        return Ok(());
    }
    p.leave_if(f, format_args!("{compared} {}", p.limit()), "return None", depth)
}

fn check_length(p: &Printer<'_>, f: &mut Formatter<'_>, array: Array, len: Id, depth: usize) -> fmt::Result {
    check(p, f, array, format_args!("{} >", p.show(len, Want::count(Type::Size).at(Level::Sum))), depth)
}

/// The slice method for a read that may be out of range, if it is the only one and needs no cast.
pub fn lookup(p: &Printer<'_>, array: Array, index: Id) -> Option<impl Display> {
    let tree = p.tree;
    let is_last = move |array, index| matches!(tree[index], Node::Binary(Op::Sub, len, one) if tree[len] == Node::Len(array) && tree[one] == Node::Const(1));
    let weight = |id| match tree[id] {
        Node::Load(array, index) if tree.note(id).strays => {
            if p.types.fits_size(index) || is_last(array, index) { 1 } else { 2 }
        }
        _ => 0,
    };
    let mut lookups = 0;
    tree.walk_in(tree.all(), &mut |id| lookups += weight(id));
    (lookups == 1).then_some(text(move |f| match tree[index] {
        Node::Const(0) => f.write_str("first()"),
        _ if is_last(array, index) => f.write_str("last()"),
        _ => write!(f, "get({})", p.show(index, Want::count(Type::Size))),
    }))
}

pub fn declare(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    depth: usize,
) -> Result<bool, fmt::Error> {
    let (tree, storage, name) = (p.tree, p.plan.storage(array), p.array(array));
    let changed_later = tree.changes_in(tree.after(storage.first)..tree.stmts.len()) & contents(array) != 0;
    let mutability = if changed_later { "mut " } else { "" };
    let is_read = array != Array::Out || tree.reads_elements(array);
    let sorted = tree.stmts.iter().any(|stmt| matches!(stmt, Stmt::Sort { .. }));
    let annotation =
        |shown| text(move |f| if shown { write!(f, ": Vec<{}>", p.carrier_name(array)) } else { Ok(()) });
    let (ty, zero) = (annotation(is_read || sorted), p.zero(array));
    match (loops::pipeline(p, array), storage.sizing, storage.exact_extent()) {
        _ if (array == Array::Out && collects_result(p)) || p.returns_list(array) => Ok(()),
        (_, Sizing::Called, _) => match tree.stmts[storage.first] {
            Stmt::Fill { source, .. } if !p.returns_call(storage.first) => {
                line_at!(f, depth, "let {mutability}{name} = {};", p.array_call(source))
            }
            _ => Ok(()),
        },
        (_, Sizing::Listed, _) => {
            let changed = tree.changes_in(storage.first + p.appended(storage.first, array)..tree.stmts.len());
            let mutability = if changed & contents(array) != 0 { "mut " } else { "" };
            line_at!(f, depth, "let {mutability}{name}{ty} = vec![{}];", p.list(array))
        }
        (Some(pipeline), ..) => {
            let ty = annotation(tree.copied_from(storage.first).is_none());
            line_at!(f, depth, "let {mutability}{name}{ty} = {};", collected(p, pipeline))
        }
        (_, Sizing::Once(len), _) => {
            check_length(p, f, array, len, depth)?;
            line_at!(
                f,
                depth,
                "let {mutability}{name}{ty} = vec![{zero}; {}];",
                p.show(len, Want::count(Type::Size))
            )
        }
        (.., Some(extent)) => {
            return line_at!(f, depth, "let mut {name}{ty} = Vec::with_capacity({});", p.extent(extent))
                .map(|()| false);
        }
        _ => return line_at!(f, depth, "let mut {name}{ty} = Vec::new();").map(|()| false),
    }
    .map(|()| true)
}

pub fn statement(p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
    match p.tree.stmts[at] {
        Stmt::Push { array, .. } if p.plan.storage(array).sizing == Sizing::Listed => Ok(()),
        Stmt::Push { array, value } => {
            let count = p.appended(at, array);
            if count > 0 {
                let more = text(|f| if count > 1 { write!(f, " + {count} >") } else { f.write_str(" ==") });
                check(p, f, array, format_args!("{}{more}", p.length(array)), depth)?;
            }
            line_at!(f, depth, "{}.push({});", p.array(array), p.stored(array, value))
        }
        Stmt::Resize { array, len, padding, .. } => {
            let (name, want) = (p.array(array), Want::count(Type::Size));
            if padding == Padding::None {
                return line_at!(f, depth, "{name}.truncate({});", p.show(len, want));
            }
            check_length(p, f, array, len, depth)?;
            line_at!(f, depth, "{name}.resize({}, {});", p.show(len, want), p.zero(array))
        }
        Stmt::Fill { array, source, .. } if p.tree.reads(source) & whole(array) != 0 => {
            line_at!(f, depth, "{} = {};", p.array(array), p.array_call(source))
        }
        // An assignment could leave the earlier vector unread, which the compiler warns of.
        Stmt::Fill { array, source, .. } => {
            line_at!(f, depth, "{}.clear();", p.array(array))?;
            line_at!(f, depth, "{}.append(&mut {});", p.array(array), p.array_call(source))
        }
        Stmt::Sort { array, descending: false } => {
            line_at!(f, depth, "{}.sort_unstable();", p.array(array))
        }
        Stmt::Sort { array, .. } => {
            line_at!(f, depth, "{}.sort_unstable_by(|a, b| b.cmp(a));", p.array(array))
        }
        stmt => {
            let storage = p.plan.storage(Array::Out);
            let value =
                text(|f| match (stmt, loops::pipeline(p, Array::Out).filter(|_| collects_result(p))) {
                    (Stmt::Return(Some(value)), _) => p.stored(Array::Out, value).fmt(f),
                    (_, Some(pipeline)) => collected(p, pipeline).fmt(f),
                    _ if at > 0 && p.returns_call(at - 1) => {
                        p.tree.stmts[at - 1].expressions().try_for_each(|call| p.array_call(call).fmt(f))
                    }
                    _ if storage.sizing == Sizing::Empty => f.write_str("Vec::new()"),
                    _ if p.returns_list(Array::Out) => write!(f, "vec![{}]", p.list(Array::Out)),
                    _ => f.write_str(p.array(Array::Out)),
                });
            let value = text(|f| match storage.sizing {
                _ if !p.shows_text(Array::Out) => value.fmt(f),
                Sizing::Empty => f.write_str("String::new()"),
                _ if p.returns_list(Array::Out) => {
                    write!(f, "String::from_utf8_lossy(&[{}]).into_owned()", p.list(Array::Out))
                }
                _ => write!(f, "String::from_utf8_lossy(&{value}).into_owned()"),
            });
            let (open, close) = if p.may_refuse() { ("Some(", ")") } else { ("", "") };
            let (keyword, end) = if at + 1 == p.tree.stmts.len() { ("", "") } else { ("return ", ";") };
            line_at!(f, depth, "{keyword}{open}{value}{close}{end}")
        }
    }
}
