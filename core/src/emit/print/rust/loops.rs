//! Loops and iterators in Rust.

use core::fmt::{self, Display, Formatter};

use crate::emit::Scalar;
use crate::emit::plan::Type;
use crate::emit::print::expression::{Level, Spelling, Want, group};
use crate::emit::print::pipeline::Pipeline;
use crate::emit::print::{Printer, joined, line_at, text, width};
use crate::emit::tree::{Counted, Node, Stmt};
use crate::lang::{Array, Span};

/// A longer chain of calls gets a line for each stage.
const LONGEST_CHAIN: usize = 80;

pub fn counted(
    p: &Printer<'_>,
    f: &mut Formatter<'_>,
    at: usize,
    counted: Counted,
    depth: usize,
) -> fmt::Result {
    if let (Some(source), Stmt::Push { array, .. }) = (p.tree.copied_from(at), p.tree.stmts[at + 1])
        && p.plan.storage(array).extent.is_some()
    {
        return line_at!(f, depth, "{}.extend_from_slice({});", p.array(array), super::borrowed(p, source));
    }
    line_at!(f, depth, "for {} in {} {{", pattern(p, at, counted), iterator(p, at, counted, false))?;
    p.close_block(f, at, depth)
}

fn pattern(p: &Printer<'_>, at: usize, counted: Counted) -> impl Display {
    text(move |f| {
        let named = |(_, element)| text(move |f| write!(f, "&{}", p.names.local(element)));
        let named = joined(|| counted.walked().map(named), ", ");
        let named = text(|f| group(f, counted.walked().count() > 1, |f| named.fmt(f)));
        let counter = p.names.local(counted.counter);
        match (p.counts(at, counted), counted.walked().count()) {
            (false, 0) => f.write_str("_"),
            (true, 0) => f.write_str(counter),
            (false, _) => named.fmt(f),
            (true, _) => write!(f, "({counter}, {named})"),
        }
    })
}

/// What a loop runs over. If `chained`, a method can follow.
fn iterator(p: &Printer<'_>, at: usize, counted: Counted, chained: bool) -> impl Display {
    text(move |f| {
        let Counted { counter, low, high, span, .. } = counted;
        let mut walked = counted.walked().map(|(array, _)| array);
        let want = Want::count(p.types.of_local(counter)).at(Level::Or);
        if let Some(first) = walked.next() {
            let (second, counts, skips) =
                (walked.next(), p.counts(at, counted), p.tree[low] != Node::Const(0));
            if chained || second.is_some() || counts || skips || span == Span::Down {
                write!(f, "{}.iter()", p.array(first))?;
            } else {
                super::borrowed(p, first).fmt(f)?;
            }
            second.map_or(Ok(()), |second| write!(f, ".zip({})", super::borrowed(p, second)))?;
            f.write_str(if counts { ".enumerate()" } else { "" })?;
            if skips {
                write!(f, ".skip({})", p.show(low, want))?;
            }
        } else {
            group(f, chained || span == Span::Down, |f| {
                write!(f, "{}..{}", p.show(low, want), if span == Span::Through { "=" } else { "" })?;
                let may_be_negative = want.ty == Type::Size && !p.tree.range(high).is_natural();
                match p.types.difference(high).filter(|_| may_be_negative) {
                    Some((a, b)) => p.call(f, Spelling::Method("saturating_sub"), &[a, b], want),
                    None => p.show(high, want).fmt(f),
                }
            })?;
        }
        f.write_str(if span == Span::Down { ".rev()" } else { "" })
    })
}

/// The pipeline that fills `array`, if it needs no check and both its closures use their one argument.
pub fn pipeline(p: &Printer<'_>, array: Array) -> Option<Pipeline> {
    let tree = p.tree;
    p.pipeline(array).filter(|&Pipeline { at, filter, value, .. }| {
        let bound = tree.stmts[at].changes() & tree.reads_in(at..tree.after(at));
        let filters = |test| bound.count_ones() == 1 && tree.reads(test) & tree.reads(value) & bound != 0;
        p.plan.storage(array).extent.is_some() && filter.is_none_or(filters)
    })
}

pub fn collected(p: &Printer<'_>, pipeline: Pipeline) -> impl Display {
    text(move |f| {
        let fits = width(chain(p, &pipeline, ""))? <= LONGEST_CHAIN;
        chain(p, &pipeline, if fits { "" } else { "\n        " }).fmt(f)
    })
}

/// The calls of a pipeline, with `gap` before each stage.
fn chain(
    p: &Printer<'_>,
    &Pipeline { at, array, counted, filter, value }: &Pipeline,
    gap: &'static str,
) -> impl Display {
    text(move |f| {
        let pattern = pattern(p, at, counted);
        let is_item = |local| p.tree[value] == Node::Local(local);
        let alone = counted.walked().count() == 1 && !p.counts(at, counted);
        let scalar = p.types.carrier(array);
        let keeps_type = p.types.origin(value).is_some_and(|origin| p.types.carrier(origin) == scalar);
        let copies = alone && keeps_type && counted.walked().any(|(_, element)| is_item(element));
        if let Some(source) = p.tree.copied_from(at) {
            return write!(f, "{}.to_vec()", p.array(source));
        }
        iterator(p, at, counted, true).fmt(f)?;
        filter.map_or(Ok(()), |test| write!(f, "{gap}.filter(|&{pattern}| {})", p.test(test)))?;
        if copies {
            write!(f, "{gap}.copied()")?;
        } else if !is_item(counted.counter)
            || p.types.of_local(counted.counter) != Type::Int
            || scalar != Scalar::I32
        {
            write!(f, "{gap}.map(|{pattern}| {})", p.stored(array, value))?;
        }
        write!(f, "{gap}.collect()")
    })
}
