//! Calls of the program's other functions.

use core::fmt::{self, Display, Formatter};

use super::expression::Want;
use super::{Printer, joined, text};
use crate::emit::plan::{Sizing, Type};
use crate::emit::tree::{Id, Node, Stmt};
use crate::lang::Array;

impl Printer<'_> {
    /// The call `id`, with `more` after its own arguments.
    pub(super) fn invoke(&self, f: &mut Formatter<'_>, id: Id, more: Option<&dyn Display>) -> fmt::Result {
        let Node::Call(callee, arguments) = self.tree[id] else { return Ok(()) };
        self.file.uses.call(callee);
        let own = joined(|| arguments.ids().map(|id| self.show(id, Want::value(Type::Int))), ", ");
        write!(f, "{}({own}", self.file.names.callee(callee.into()))?;
        more.map_or(Ok(()), |more| {
            write!(f, "{}{more}", if arguments.ids().count() > 0 { ", " } else { "" })
        })?;
        f.write_str(")")
    }

    /// Whether the statement at `at` fills the result, which the next one returns.
    pub(super) fn returns_call(&self, at: usize) -> bool {
        matches!(self.tree.stmts[at..], [Stmt::Fill { array: Array::Out, .. }, Stmt::Return(_), ..])
            && self.plan.storage(Array::Out).sizing == Sizing::Called
    }

    /// A call that gives an array.
    pub(super) fn array_call(&self, id: Id) -> impl Display {
        text(move |f| self.language.call(self, f, id))
    }
}
