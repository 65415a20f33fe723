//! Explains a result whose turns append different numbers of values: two where a test holds, and
//! one or none elsewhere.

use super::lower::Lowerer;
use super::rule::{Scope, Sort};
use super::solve::{Solution, Workspace};
use super::store::{Id, Store};
use crate::lang::Line;
use crate::resume::Status;
use crate::search::costs::{Cost, Part, constant_cost};

/// How many of the cheapest tests, and values, are tried.
const TRIED: usize = 3000;

/// `if test { push first; push second } else { push other }`.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    test: Id,
    pair: [Id; 2],
    other: Option<Id>,
    pub(super) cost: Cost,
}

/// The search for the cheapest expansion among the bank's first nodes.
#[derive(Default)]
pub(super) struct Expand {
    /// How many tests it has tried, while it is under way.
    tried: Option<usize>,
    pub(super) best: Option<Expansion>,
}

impl Expand {
    pub(super) fn begin(&mut self) {
        self.tried = Some(0);
    }

    /// Tries tests for as long as there is credit.
    pub(super) fn search(&mut self, workspace: &mut Workspace<'_, '_>) -> Status {
        let Some(tried) = self.tried.take() else { return Status::Finished };
        workspace.tighten(self.best.map(|best| best.cost));
        for at in tried..TRIED {
            let Some(test) = workspace.store.ids(Sort::TurnTest).nth(at) else { break };
            if !workspace.meter.has_credit() {
                self.tried = Some(at);
                return Status::Running;
            }
            self.try_test(workspace, test);
        }
        Status::Finished
    }

    fn try_test(&mut self, workspace: &mut Workspace<'_, '_>, test: Id) {
        workspace.meter.spend(30);
        for others in 0..2 {
            let (layout, column) = (&workspace.store.layout, workspace.store.column(test));
            let length = |lane| {
                layout.cells_of(lane).map(|at| if column[at] != 0 { 2 } else { others }).sum::<usize>()
            };
            if (0..layout.count(Scope::Example)).all(|lane| length(lane) == layout.output(lane).len())
                && let Some(found) = fill(workspace, test, others)
            {
                (self.best, workspace.limit) = (Some(found), found.cost);
            }
        }
    }
}

fn fill(workspace: &mut Workspace<'_, '_>, test: Id, others: usize) -> Option<Expansion> {
    let base = workspace.store.cost(test) + workspace.costs.of(Part::Expand);
    let (first, second) = (slot(workspace, test, others, Some(0))?, slot(workspace, test, others, Some(1))?);
    let other = if others == 0 { None } else { Some(slot(workspace, test, others, None)?) };
    let cost = base + first.cost + second.cost + other.map_or(0, |other| other.cost);
    (cost < workspace.limit && workspace.store.keep_drafts()).then_some(Expansion {
        test,
        pair: [first.id, second.id],
        other: other.map(|other| other.id),
        cost,
    })
}

/// The cheapest value for a place of the pair, or for the other turns.
fn slot(
    workspace: &mut Workspace<'_, '_>,
    test: Id,
    others: usize,
    place: Option<usize>,
) -> Option<Solution> {
    let store = &*workspace.store;
    let mut values = store.ids(Sort::TurnNumber).take(TRIED).inspect(|_| workspace.meter.spend(15));
    let found = values
        .find(|&id| wanted(store, test, others, place).all(|(at, value)| store.column(id)[at] == value));
    let found = found.map(|id| Solution { id, cost: store.cost(id) });
    let first = wanted(store, test, others, place).next()?.1;
    let is_constant = wanted(store, test, others, place).all(|(_, value)| value == first);
    if is_constant && found.is_none_or(|found| found.cost > constant_cost(first)) {
        return Some(Solution { id: workspace.store.draft_constant(first), cost: constant_cost(first) });
    }
    found
}

/// The cells that a slot is used in, and what it must be there.
fn wanted<'a>(
    store: &'a Store<'_>,
    test: Id,
    others: usize,
    place: Option<usize>,
) -> impl Iterator<Item = (usize, i32)> + 'a {
    (0..store.layout.count(Scope::Example)).flat_map(move |lane| {
        let (output, mut position) = (store.layout.output(lane), 0);
        store.layout.cells_of(lane).filter_map(move |at| {
            let (holds, start) = (store.column(test)[at] != 0, position);
            position += if holds { 2 } else { others };
            (holds == place.is_some()).then(|| (at, output[start + place.unwrap_or(0)]))
        })
    })
}

impl Expansion {
    pub(super) fn lower(&self, lowerer: &mut Lowerer<'_>) -> Option<()> {
        let roots = [self.test, self.pair[0], self.pair[1], self.other.unwrap_or(self.test)];
        lowerer.open(&roots, None)?;
        let [test, first, second, other] = roots.map(|root| lowerer.in_turn(root));
        lowerer.code.open_if(test?);
        lowerer.output(first?);
        lowerer.output(second?);
        if self.other.is_some() {
            lowerer.code.line(Line::Else);
            lowerer.output(other?);
        }
        lowerer.code.close();
        lowerer.close();
        Some(())
    }
}
