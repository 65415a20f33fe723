//! Explains a result as the values of the turns where a test holds, perhaps reordered.

use super::layout::Layout;
use super::lower::Lowerer;
use super::rule::{Scope, Sort};
use super::solve::Workspace;
use super::store::Id;
use crate::lang::{Array, Line, Op, Operand, Span};
use crate::search::costs::{Cost, Costs, Part};
use crate::task::Task;
use crate::vector::scramble;

/// A new test is tried with this many of the cheapest values.
const VALUES_TRIED: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Kept,
    Reversed,
    Ascending,
    Descending,
}

impl Order {
    /// The sorted order that every output of `task` is in, if that says anything.
    pub(crate) fn of_outputs(task: Task<'_>) -> Option<Self> {
        let outputs = || task.examples().map(|example| example.output);
        match [outputs().all(<[i32]>::is_sorted), outputs().all(|output| output.is_sorted_by(|a, b| a >= b))]
        {
            [true, false] => Some(Self::Ascending),
            [false, true] => Some(Self::Descending),
            _ => None,
        }
    }

    fn cost(self, costs: &Costs) -> Cost {
        match self {
            Self::Kept => 0,
            Self::Reversed => costs.of(Part::Reversed) + 2,
            Self::Ascending => costs.of(Part::Sorted).saturating_sub(1),
            Self::Descending => costs.of(Part::Sorted),
        }
    }
}

/// `if test { push value }`; without a test, every turn appends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Selection {
    test: Option<Id>,
    value: Id,
    order: Order,
    pub(super) cost: Cost,
}

pub(super) struct Filter {
    sorted: Option<Order>,
    /// The cheapest tests that hold as often as each example has outputs.
    tests: heapless::Vec<Option<Id>, 6>,
    pub(super) best: Option<Selection>,
}

impl Filter {
    pub(super) fn new(task: Task<'_>) -> Self {
        Self { sorted: Order::of_outputs(task), tests: heapless::Vec::new(), best: None }
    }

    pub(super) fn restart(&mut self, layout: &Layout<'_>) {
        self.best = None;
        self.tests.clear();
        if lanes(layout).all(|lane| layout.cells_of(lane).len() == layout.output(lane).len()) {
            self.tests.extend([None]);
        }
    }

    pub(super) fn consider(&mut self, workspace: &mut Workspace<'_, '_>, id: Id) {
        let store = &*workspace.store;
        match store.node(id).sort() {
            Sort::TurnNumber => {
                self.tests.clone().into_iter().for_each(|test| self.try_pair(workspace, test, id))
            }
            Sort::TurnTest => {
                let (layout, column) = (&store.layout, store.column(id));
                workspace.meter.spend(20);
                let count = |lane| layout.cells_of(lane).map(|at| column[at] as usize).sum::<usize>();
                if lanes(layout).any(|lane| count(lane) != layout.output(lane).len()) {
                    return;
                }
                if !store.is_draft(id) {
                    let _ = self.tests.push(Some(id));
                }
                let affordable = workspace.limit.saturating_sub(store.cost(id));
                for at in 0..VALUES_TRIED {
                    let Some(value) = workspace.store.ids(Sort::TurnNumber).nth(at) else { break };
                    if workspace.store.cost(value) >= affordable {
                        break;
                    }
                    self.try_pair(workspace, Some(id), value);
                }
            }
            Sort::Number | Sort::Test => {}
        }
    }

    fn try_pair(&mut self, workspace: &mut Workspace<'_, '_>, test: Option<Id>, value: Id) {
        let limit = workspace.limit.min(self.best.map_or(Cost::MAX, |best| best.cost));
        let base = workspace.store.cost(value)
            + test.map_or(0, |test| workspace.store.cost(test) + workspace.costs.of(Part::Filter));
        for order in [Order::Kept].into_iter().chain(self.sorted).chain([Order::Reversed]) {
            let selection = Selection { test, value, order, cost: base + order.cost(workspace.costs) };
            workspace.meter.spend(12);
            if selection.cost < limit && selection.fits(workspace) && workspace.store.keep_drafts() {
                self.best = Some(selection);
                return;
            }
        }
    }
}

fn lanes(layout: &Layout<'_>) -> core::ops::Range<usize> {
    0..layout.count(Scope::Example)
}

impl Selection {
    fn fits(&self, workspace: &Workspace<'_, '_>) -> bool {
        let (layout, values) = (&workspace.store.layout, workspace.store.column(self.value));
        let test = self.test.map(|test| workspace.store.column(test));
        lanes(layout).all(|lane| {
            let kept = layout
                .cells_of(lane)
                .filter(|&at| test.is_none_or(|test| test[at] != 0))
                .map(|at| values[at]);
            let output = layout.output(lane).iter().copied();
            match self.order {
                Order::Kept => kept.eq(output),
                Order::Reversed => kept.eq(output.rev()),
                Order::Ascending | Order::Descending => unordered_hash(kept) == unordered_hash(output),
            }
        })
    }

    pub(super) fn lower(&self, lowerer: &mut Lowerer<'_>) -> Option<()> {
        lowerer.open(&[self.value, self.test.unwrap_or(self.value)], None)?;
        if let Some(test) = self.test {
            let test = lowerer.in_turn(test)?;
            lowerer.code.open_if(test);
        }
        let value = lowerer.in_turn(self.value)?;
        lowerer.output(value);
        if self.test.is_some() {
            lowerer.code.close();
        }
        lowerer.close();
        let sorts = matches!(self.order, Order::Ascending | Order::Descending);
        lowerer.pay(|symbols| {
            symbols.with_if(sorts, Part::Sorted).with_if(self.order == Order::Reversed, Part::Reversed)
        });
        let (code, array) = (&mut lowerer.code, Array::Out);
        match self.order {
            Order::Kept => {}
            Order::Ascending | Order::Descending => {
                code.line(Line::Sort { array, descending: self.order == Order::Descending })
            }
            Order::Reversed => {
                let half = code.op(Op::Div, Operand::Len(array), 2);
                let front = code.open_for(0, half, Span::Up);
                let last = code.op(Op::Sub, Operand::Len(array), 1);
                let back = code.op(Op::Sub, last, front);
                let [first, second] = [front, back].map(|index| code.load(array, index));
                code.line(Line::Store { array, index: front, op: None, value: second });
                code.line(Line::Store { array, index: back, op: None, value: first });
                code.close();
            }
        }
        Some(())
    }
}

fn unordered_hash(values: impl Iterator<Item = i32>) -> u64 {
    values.fold(0, |sum, value| sum.wrapping_add(scramble(value as u64 ^ 0x55)))
}
