//! Lists, and loops over them, in Python.

use core::fmt::{self, Display, Formatter};

use crate::emit::plan::{Sizing, Type};
use crate::emit::print::expression::{Level, Want, group};
use crate::emit::print::pipeline::Pipeline;
use crate::emit::print::{Printer, joined, line_at, text};
use crate::emit::tree::{Counted, Id, Node, Padding, Stmt};
use crate::lang::{Array, Op, Span};

pub fn counted(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    at: usize,
    counted: Counted,
    depth: usize,
) -> fmt::Result {
    if let (Some(source), Stmt::Push { array, .. }) = (p.tree.copied_from(at), p.tree.stmts[at + 1]) {
        return line_at!(f, depth, "{}.extend({})", p.array(array), p.array(source));
    }
    line_at!(f, depth, "{}:", clause(p, at, counted))?;
    p.close_block(f, at, depth)
}

/// `for ... in ...`.
fn clause(p: &Printer<'_>, at: usize, counted: Counted) -> impl Display {
    text(move |f| {
        let (counts, counter) = (p.counts(at, counted), p.names.local(counted.counter));
        let (walked, first) =
            (counted.walked().count(), p.tree.constant(counted.low).filter(|&low| low != 0));
        if walked == 0 {
            return write!(f, "for {} in {}", if counts { counter } else { "_" }, range(p, counted));
        }
        let rest = |(array, _)| {
            text(move |f| {
                f.write_str(p.array(array))?;
                first.map_or(Ok(()), |first| write!(f, "[{first}:]"))
            })
        };
        let lists = joined(|| counted.walked().map(rest), ", ");
        let items = text(|f| match (counted.span, walked) {
            (Span::Down, _) => write!(f, "reversed({lists})"),
            (_, 1) => lists.fmt(f),
            _ => write!(f, "zip({lists})"),
        });
        let elements = joined(|| counted.walked().map(|(_, element)| p.names.local(element)), ", ");
        if !counts {
            return write!(f, "for {elements} in {items}");
        }
        write!(
            f,
            "for {counter}, {} in enumerate({items}",
            text(|f| group(f, walked > 1, |f| elements.fmt(f)))
        )?;
        first.map_or(Ok(()), |first| write!(f, ", {first}"))?;
        f.write_str(")")
    })
}

fn range(p: &Printer<'_>, Counted { low, high, span, .. }: Counted) -> impl Display {
    let bound = |id, level| p.show(id, Want::count(Type::Int).at(level));
    let end = text(move |f| match (span, p.tree[high]) {
        (Span::Through, Node::Const(last)) => (i64::from(last) + 1).fmt(f),
        (Span::Through, Node::Binary(Op::Sub, a, one)) if is_one(p, one) && p.types.of(high) == Type::Int => {
            bound(a, Level::Any).fmt(f)
        }
        (Span::Through, _) => write!(f, "{} + 1", bound(high, Level::Sum)),
        _ => bound(high, Level::Any).fmt(f),
    });
    text(move |f| {
        f.write_str(if span == Span::Down { "reversed(range(" } else { "range(" })?;
        if p.tree[low] != Node::Const(0) {
            write!(f, "{}, ", bound(low, Level::Any))?;
        }
        write!(f, "{end}{}", if span == Span::Down { "))" } else { ")" })
    })
}

fn is_one(p: &Printer<'_>, id: Id) -> bool {
    p.tree[id] == Node::Const(1)
}

/// If the list of a pipeline is sorted at once: whether in descending order.
fn sorting(p: &Printer<'_>, pipeline: &Pipeline) -> Option<bool> {
    match p.tree.stmts[p.tree.after(pipeline.at)] {
        Stmt::Sort { array, descending } if array == pipeline.array => Some(descending),
        _ => None,
    }
}

/// The position just past the statements that a pipeline stands for.
fn end(p: &Printer<'_>, pipeline: &Pipeline) -> usize {
    p.tree.after(pipeline.at) + usize::from(sorting(p, pipeline).is_some())
}

/// The pipeline that makes the result, if nothing follows but the return.
fn returned(p: &Printer<'_>) -> Option<Pipeline> {
    p.pipeline(Array::Out).filter(|pipeline| end(p, pipeline) + 1 == p.tree.stmts.len())
}

fn comprehension(p: &Printer<'_>, pipeline: Pipeline) -> impl Display {
    let Pipeline { at, array, counted, filter, value } = pipeline;
    let source = p.tree.copied_from(at);
    let items = text(move |f| {
        write!(f, "{} {}", p.stored(array, value), clause(p, at, counted))?;
        filter.map_or(Ok(()), |test| write!(f, " if {}", p.test(test)))
    });
    text(move |f| match (sorting(p, &pipeline), source) {
        (None, None) => write!(f, "[{items}]"),
        (None, Some(source)) => write!(f, "list({})", p.array(source)),
        (Some(false), None) => write!(f, "sorted({items})"),
        (Some(false), Some(source)) => write!(f, "sorted({})", p.array(source)),
        (Some(true), None) => write!(f, "sorted(({items}), reverse=True)"),
        (Some(true), Some(source)) => write!(f, "sorted({}, reverse=True)", p.array(source)),
    })
}

pub fn declare(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    array: Array,
    depth: usize,
) -> Result<bool, fmt::Error> {
    let name = p.array(array);
    match (p.pipeline(array), p.plan.storage(array).sizing) {
        _ if (array == Array::Out && returned(p).is_some()) || p.returns_list(array) => {}
        (_, Sizing::Called) => return Ok(false),
        (_, Sizing::Listed) => line_at!(f, depth, "{name} = [{}]", p.list(array))?,
        (Some(pipeline), _) => line_at!(f, depth, "{name} = {}", comprehension(p, pipeline))?,
        (_, Sizing::Once(len)) => line_at!(
            f,
            depth,
            "{name} = [{}] * {}",
            p.zero(array),
            p.show(len, Want::count(Type::Int).at(Level::Unary))
        )?,
        _ => return line_at!(f, depth, "{name}: list[{}] = []", p.carrier_name(array)).map(|()| false),
    }
    Ok(true)
}

pub fn statement(p: &Printer<'_>, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
    match p.tree.stmts[at] {
        Stmt::Push { array, .. } if p.plan.storage(array).sizing == Sizing::Listed => Ok(()),
        Stmt::Push { array, value } => {
            line_at!(f, depth, "{}.append({})", p.array(array), p.stored(array, value))
        }
        Stmt::Resize { array, len, padding, .. } => {
            let (name, len) = (p.array(array), p.show(len, Want::count(Type::Int).at(Level::Sum)));
            line_at!(f, depth, "del {name}[{len}:]")?;
            match padding {
                Padding::None => Ok(()),
                _ => line_at!(f, depth, "{name} += [{}] * ({len} - len({name}))", p.zero(array)),
            }
        }
        Stmt::Fill { source, .. } if p.returns_call(at) => give(p, f, p.array_call(source), depth),
        Stmt::Fill { array, source, .. } => {
            line_at!(f, depth, "{} = {}", p.array(array), p.array_call(source))
        }
        Stmt::Return(None) if at > 0 && p.returns_call(at - 1) => Ok(()),
        Stmt::Sort { array, .. }
            if p.pipeline(array).is_some_and(|pipeline| p.tree.after(pipeline.at) == at) =>
        {
            Ok(())
        }
        Stmt::Sort { array, descending } => {
            line_at!(f, depth, "{}.sort({})", p.array(array), if descending { "reverse=True" } else { "" })
        }
        Stmt::Return(Some(value)) => line_at!(f, depth, "return {}", p.stored(Array::Out, value)),
        _ => match returned(p) {
            Some(pipeline) if at + 1 == p.tree.stmts.len() => give(p, f, comprehension(p, pipeline), depth),
            _ if p.plan.storage(Array::Out).sizing == Sizing::Empty => give(p, f, "[]", depth),
            _ if p.returns_list(Array::Out) => give(p, f, format_args!("[{}]", p.list(Array::Out)), depth),
            _ => give(p, f, p.array(Array::Out), depth),
        },
    }
}

/// Returns a list, or the text whose bytes it holds.
fn give(p: &Printer<'_>, f: &mut Formatter<'_>, list: impl Display, depth: usize) -> fmt::Result {
    match p.shows_text(Array::Out) {
        true => line_at!(f, depth, "return bytes({list}).decode(errors=\"replace\")"),
        false => line_at!(f, depth, "return {list}"),
    }
}
