//! What is particular to Rust.

use core::fmt::{self, Display, Formatter};

use super::expression::{Level, Spelling, Want, group};
use super::helpers::Helper;
use super::{Need, Printer, joined, line_at, text, width};
use crate::emit::plan::{Sizing, Type, copied_from};
use crate::emit::tree::{Counted, Id, Local, Node, Padding, Stmt, contents, whole, writable_arrays};
use crate::emit::{Declared, Scalar};
use crate::lang::{Array, Kind, Op, Span};

/// A longer chain of calls gets a line for each stage.
const LONGEST_CHAIN: usize = 80;

/// A loop that only appends to a new vector: an iterator to collect.
#[derive(Clone, Copy)]
struct Pipeline {
    array: Array,
    counted: Counted,
    filter: Option<Id>,
    value: Id,
}

impl Printer<'_> {
    pub(super) fn rust_file(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.definitions(f, true, "", "\n")?;
        if self.may_refuse() {
            writeln!(
                f,
                "/// Returns `None` if a vector would outgrow `{}`.",
                self.helper(Helper::MaxLength)
            )?;
        }
        let param = |(at, &declared)| {
            let local = self
                .tree
                .locals()
                .find(|&local| self.plan.scope(local).is_some_and(|scope| scope.param == Some(at)));
            let unused = if self.has(Need::Name(Array::Param(at))) { "" } else { "_" };
            let prefix = local.map_or(unused, |local| self.mutability(local));
            text(move |f| write!(f, "{prefix}{}: {}", self.names.param(at), self.rust_param_type(declared)))
        };
        let result = self.tree.declared.result();
        let returns = text(|f| match result.kind {
            Kind::Number => result.scalar.fmt(f),
            Kind::Array => write!(f, "Vec<{}>", result.scalar),
        });
        let (open, close) = if self.may_refuse() { ("Option<", ">") } else { ("", "") };
        let params = joined(|| (0..).zip(self.tree.declared.params()).map(param), ", ");
        writeln!(f, "pub fn {}({params}) -> {open}{returns}{close} {{", self.names.function)?;
        self.body(f, 1)?;
        writeln!(f, "}}")?;
        self.definitions(f, false, "\n", "")
    }

    pub(super) fn rust_param_type(&self, Declared { scalar, kind }: Declared) -> impl Display {
        text(move |f| if kind == Kind::Array { write!(f, "&[{scalar}]") } else { scalar.fmt(f) })
    }

    pub(super) fn may_refuse(&self) -> bool {
        writable_arrays().any(|array| self.plan.storage(array).extent.is_none())
    }

    /// Whether `let local = value` would leave the type unknown where it matters.
    pub(super) fn needs_annotation(&self, local: Local, value: Id) -> bool {
        let is_receiver = |id| match self.tree[id] {
            Node::Unary(op, _) | Node::Binary(op, ..) => {
                self.tree.reads(id) & local.place() != 0
                    && matches!(self.spelling(id, op, self.types.of(id)), Spelling::Method(_))
            }
            _ => false,
        };
        let feeds = |stmt: &Stmt| match *stmt {
            Stmt::Assign(other, _) if other == local => false,
            Stmt::Assign(..) | Stmt::For(_) => {
                stmt.expressions().any(|id| self.tree.reads(id) & local.place() != 0)
            }
            _ => false,
        };
        !self.has_evident_type(value)
            && match self.types.of_local(local) {
                Type::Bool => false,
                Type::Int => {
                    self.tree.count_in(self.tree.all(), is_receiver) > 0 || self.tree.stmts.iter().any(feeds)
                }
                _ => true,
            }
    }

    fn counts(&self, at: usize, counted: Counted) -> bool {
        self.tree.reads_in(self.tree.inside(at)) & counted.counter.place() != 0
    }

    fn rust_pattern(&self, at: usize, counted: Counted) -> impl Display {
        text(move |f| {
            let elements = || counted.elements.into_iter().flatten();
            let named = joined(
                || elements().map(|element| text(move |f| write!(f, "&{}", self.names.local(element)))),
                ", ",
            );
            let named = text(|f| group(f, elements().count() > 1, |f| named.fmt(f)));
            let counter = self.names.local(counted.counter);
            match (self.counts(at, counted), elements().count()) {
                (false, 0) => f.write_str("_"),
                (true, 0) => f.write_str(counter),
                (false, _) => named.fmt(f),
                (true, _) => write!(f, "({counter}, {named})"),
            }
        })
    }

    /// What a loop runs over. If `chained`, a method can follow.
    fn rust_iterator(&self, at: usize, counted: Counted, chained: bool) -> impl Display {
        text(move |f| {
            let Counted { counter, low, high, span, elements, .. } = counted;
            let mut walked =
                (0..).zip(elements).filter_map(|(at, element)| element.map(|_| self.array(Array::Param(at))));
            let want = Want::count(self.types.of_local(counter)).at(Level::Or);
            if let Some(first) = walked.next() {
                let (second, counts, skips) =
                    (walked.next(), self.counts(at, counted), self.tree[low] != Node::Const(0));
                let adapted = chained || second.is_some() || counts || skips || span == Span::Down;
                write!(f, "{first}{}", if adapted { ".iter()" } else { "" })?;
                second.map_or(Ok(()), |second| write!(f, ".zip({second})"))?;
                f.write_str(if counts { ".enumerate()" } else { "" })?;
                if skips {
                    write!(f, ".skip({})", self.show(low, want))?;
                }
            } else {
                group(f, chained || span == Span::Down, |f| {
                    write!(f, "{}..{}", self.show(low, want), if span == Span::Through { "=" } else { "" })?;
                    match self
                        .types
                        .difference(high)
                        .filter(|_| want.ty == Type::Size && !self.tree.range(high).is_natural())
                    {
                        Some((a, b)) => self.call(f, Spelling::Method("saturating_sub"), a, Some(b), want),
                        None => self.show(high, want).fmt(f),
                    }
                })?;
            }
            f.write_str(if span == Span::Down { ".rev()" } else { "" })
        })
    }

    fn pipeline(&self, array: Array) -> Option<Pipeline> {
        let (tree, storage) = (self.tree, self.plan.storage(array));
        let (counted, filter, pushed, value) = match *tree.stmts.get(storage.first..)? {
            [Stmt::For(counted), Stmt::Push { array, value }, Stmt::End, ..] => (counted, None, array, value),
            [Stmt::For(counted), Stmt::If(test), Stmt::Push { array, value }, Stmt::End, Stmt::End, ..] => {
                (counted, Some(test), array, value)
            }
            _ => return None,
        };
        let reads = tree.reads_in(storage.first..tree.after(storage.first));
        // Both closures of a filter must use their one argument.
        let bound = tree.stmts[storage.first].changes() & reads;
        let filters = |test| bound.count_ones() == 1 && tree.reads(test) & tree.reads(value) & bound != 0;
        (pushed == array
            && storage.extent.is_some()
            && reads & whole(array) == 0
            && filter.is_none_or(filters))
        .then_some(Pipeline { array, counted, filter, value })
    }

    fn collected(&self, at: usize, pipeline: Pipeline) -> impl Display {
        text(move |f| {
            let fits = width(self.chain(at, &pipeline, ""))? <= LONGEST_CHAIN;
            self.chain(at, &pipeline, if fits { "" } else { "\n        " }).fmt(f)
        })
    }

    /// The calls of a pipeline, with `gap` before each stage.
    fn chain(
        &self,
        at: usize,
        &Pipeline { array, counted, filter, value }: &Pipeline,
        gap: &'static str,
    ) -> impl Display {
        text(move |f| {
            let pattern = self.rust_pattern(at, counted);
            let is_item = |local| self.tree[value] == Node::Local(local);
            let alone = counted.elements.iter().flatten().count() == 1 && !self.counts(at, counted);
            let scalar = self.types.carrier(array);
            let keeps_type =
                self.types.origin(value).is_some_and(|origin| self.types.carrier(origin) == scalar);
            let copies = alone && keeps_type && counted.elements.into_iter().flatten().any(is_item);
            if let Some(source) = copied_from(self.tree, at) {
                return write!(f, "{}.to_vec()", self.array(source));
            }
            self.rust_iterator(at, counted, true).fmt(f)?;
            filter.map_or(Ok(()), |test| write!(f, "{gap}.filter(|&{pattern}| {})", self.test(test)))?;
            if copies {
                write!(f, "{gap}.copied()")?;
            } else if !is_item(counted.counter)
                || self.types.of_local(counted.counter) != Type::Int
                || scalar != Scalar::I32
            {
                write!(f, "{gap}.map(|{pattern}| {})", self.stored(array, value))?;
            }
            write!(f, "{gap}.collect()")
        })
    }

    /// Whether the result is collected in the function's last expression.
    fn collects_result(&self) -> bool {
        let first = self.plan.storage(Array::Out).first;
        self.pipeline(Array::Out).is_some() && self.tree.after(first) + 1 == self.tree.stmts.len()
    }

    /// Gives up on an array without a limit when `compared`, followed by the limit, holds.
    fn rust_check(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        compared: impl Display,
        depth: usize,
    ) -> fmt::Result {
        if self.plan.storage(array).extent.is_some() {
            return Ok(());
        }
        line_at!(f, depth, "if {compared} {} {{", self.helper(Helper::MaxLength))?;
        line_at!(f, depth + 1, "return None;")?;
        line_at!(f, depth, "}}")
    }

    fn rust_check_length(&self, f: &mut Formatter<'_>, array: Array, len: Id, depth: usize) -> fmt::Result {
        self.rust_check(
            f,
            array,
            format_args!("{} >", self.show(len, Want::count(Type::Size).at(Level::Sum))),
            depth,
        )
    }

    pub(super) fn rust_loop(
        &self,
        f: &mut Formatter<'_>,
        at: usize,
        counted: Counted,
        depth: usize,
    ) -> fmt::Result {
        if let (Some(source), Stmt::Push { array, .. }) =
            (copied_from(self.tree, at), self.tree.stmts[at + 1])
            && self.plan.storage(array).extent.is_some()
        {
            return line_at!(f, depth, "{}.extend_from_slice({});", self.array(array), self.array(source));
        }
        line_at!(
            f,
            depth,
            "for {} in {} {{",
            self.rust_pattern(at, counted),
            self.rust_iterator(at, counted, false)
        )?;
        self.close_block(f, at, depth)
    }

    /// The slice method for a read that may be out of range, if it is the only one and needs no cast.
    pub(super) fn rust_lookup(&self, array: Array, index: Id) -> Option<impl Display> {
        let tree = self.tree;
        let is_last = move |array, index| matches!(tree[index], Node::Binary(Op::Sub, len, one) if tree[len] == Node::Len(array) && tree[one] == Node::Const(1));
        let weight = |id| match tree[id] {
            Node::Load(array, index) if tree.note(id).strays => {
                if self.types.fits_size(index) || is_last(array, index) { 1 } else { 2 }
            }
            _ => 0,
        };
        let mut lookups = 0;
        tree.walk_in(tree.all(), &mut |id| lookups += weight(id));
        (lookups == 1).then_some(text(move |f| match tree[index] {
            Node::Const(0) => f.write_str("first()"),
            _ if is_last(array, index) => f.write_str("last()"),
            _ => write!(f, "get({})", self.show(index, Want::count(Type::Size))),
        }))
    }

    pub(super) fn rust_array(
        &self,
        f: &mut Formatter<'_>,
        array: Array,
        depth: usize,
    ) -> Result<bool, fmt::Error> {
        let (tree, storage, name) = (self.tree, self.plan.storage(array), self.array(array));
        let changed_later =
            tree.changes_in(tree.after(storage.first)..tree.stmts.len()) & contents(array) != 0;
        let mutability = if changed_later { "mut " } else { "" };
        let is_read = array != Array::Out
            || tree.count_in(tree.all(), |id| matches!(tree[id], Node::Load(Array::Out, _))) > 0;
        let sorted = tree.stmts.iter().any(|stmt| matches!(stmt, Stmt::Sort { .. }));
        let annotation =
            |shown| text(move |f| if shown { write!(f, ": Vec<{}>", tree.scalar(array)) } else { Ok(()) });
        let (ty, zero) = (annotation(is_read || sorted), self.zero(array));
        match (self.pipeline(array), storage.sizing, storage.exact_extent()) {
            _ if (array == Array::Out && self.collects_result()) || self.returns_list(array) => Ok(()),
            (_, Sizing::Listed, _) => {
                let changed =
                    tree.changes_in(storage.first + self.appended(storage.first, array)..tree.stmts.len());
                let mutability = if changed & contents(array) != 0 { "mut " } else { "" };
                line_at!(f, depth, "let {mutability}{name}{ty} = vec![{}];", self.list(array))
            }
            (Some(pipeline), ..) => {
                let ty = annotation(copied_from(tree, storage.first).is_none());
                line_at!(
                    f,
                    depth,
                    "let {mutability}{name}{ty} = {};",
                    self.collected(storage.first, pipeline)
                )
            }
            (_, Sizing::Once(len), _) => {
                self.rust_check_length(f, array, len, depth)?;
                line_at!(
                    f,
                    depth,
                    "let {mutability}{name}{ty} = vec![{zero}; {}];",
                    self.show(len, Want::count(Type::Size))
                )
            }
            (.., Some(extent)) => {
                return line_at!(
                    f,
                    depth,
                    "let mut {name}{ty} = Vec::with_capacity({});",
                    self.extent(extent)
                )
                .map(|()| false);
            }
            _ => return line_at!(f, depth, "let mut {name}{ty} = Vec::new();").map(|()| false),
        }
        .map(|()| true)
    }

    pub(super) fn rust_statement(&self, f: &mut Formatter<'_>, at: usize, depth: usize) -> fmt::Result {
        match self.tree.stmts[at] {
            Stmt::Push { array, .. } if self.plan.storage(array).sizing == Sizing::Listed => Ok(()),
            Stmt::Push { array, value } => {
                let count = self.appended(at, array);
                if count > 0 {
                    let more =
                        text(|f| if count > 1 { write!(f, " + {count} >") } else { f.write_str(" ==") });
                    self.rust_check(f, array, format_args!("{}{more}", self.length(array)), depth)?;
                }
                line_at!(f, depth, "{}.push({});", self.array(array), self.stored(array, value))
            }
            Stmt::Resize { array, len, padding, .. } => {
                let (name, want) = (self.array(array), Want::count(Type::Size));
                if padding == Padding::None {
                    return line_at!(f, depth, "{name}.truncate({});", self.show(len, want));
                }
                self.rust_check_length(f, array, len, depth)?;
                line_at!(f, depth, "{name}.resize({}, {});", self.show(len, want), self.zero(array))
            }
            Stmt::Sort { array, descending: false } => {
                line_at!(f, depth, "{}.sort_unstable();", self.array(array))
            }
            Stmt::Sort { array, .. } => {
                line_at!(f, depth, "{}.sort_unstable_by(|a, b| b.cmp(a));", self.array(array))
            }
            stmt => {
                let storage = self.plan.storage(Array::Out);
                let value =
                    text(|f| match (stmt, self.pipeline(Array::Out).filter(|_| self.collects_result())) {
                        (Stmt::Return(Some(value)), _) => self.stored(Array::Out, value).fmt(f),
                        (_, Some(pipeline)) => self.collected(storage.first, pipeline).fmt(f),
                        _ if storage.sizing == Sizing::Empty => f.write_str("Vec::new()"),
                        _ if self.returns_list(Array::Out) => write!(f, "vec![{}]", self.list(Array::Out)),
                        _ => f.write_str(self.array(Array::Out)),
                    });
                let (open, close) = if self.may_refuse() { ("Some(", ")") } else { ("", "") };
                let (keyword, end) =
                    if at + 1 == self.tree.stmts.len() { ("", "") } else { ("return ", ";") };
                line_at!(f, depth, "{keyword}{open}{value}{close}{end}")
            }
        }
    }
}
