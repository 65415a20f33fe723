//! Loops that only append to a new array, which some languages write as one expression.

use super::Printer;
use crate::emit::tree::{Counted, Id, Places, Stmt, whole};
use crate::lang::Array;

#[derive(Clone, Copy)]
pub struct Pipeline {
    /// The position of the loop.
    pub at: usize,
    pub array: Array,
    pub counted: Counted,
    pub filter: Option<Id>,
    pub value: Id,
}

impl Printer<'_> {
    /// The loop that first fills `array`, if it is a pipeline.
    pub(super) fn pipeline(&self, array: Array) -> Option<Pipeline> {
        let (tree, at) = (self.tree, self.plan.storage(array).first);
        let (counted, filter, pushed, value) = match *tree.stmts.get(at..)? {
            [Stmt::For(counted), Stmt::Push { array, value }, Stmt::End, ..] => (counted, None, array, value),
            [Stmt::For(counted), Stmt::If(test), Stmt::Push { array, value }, Stmt::End, Stmt::End, ..] => {
                (counted, Some(test), array, value)
            }
            _ => return None,
        };
        let reads: Places = tree.reads_in(at..tree.after(at));
        (pushed == array && reads & whole(array) == 0).then_some(Pipeline {
            at,
            array,
            counted,
            filter,
            value,
        })
    }

    /// Whether the body of the loop at `at` reads its counter.
    pub(super) fn counts(&self, at: usize, counted: Counted) -> bool {
        self.tree.reads_in(self.tree.inside(at)) & counted.counter.place() != 0
    }
}
