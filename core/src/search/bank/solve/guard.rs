//! Solves for a division under a guard: `d == 0 ? special : x / d`.
//!
//! A bank stores no column that divides by 0, so the joins cannot find these.

use super::constants::factors;
use super::formula::{Chain, Formula};
use super::{Solution, Workspace};
use crate::lang::Op;
use crate::search::bank::rule::{Rule, Sort};
use crate::search::bank::store::Id;
use crate::search::costs::{Cost, Part, roundest};

/// How many of the first nodes are tried in each place.
pub(super) const DIVISORS: usize = 30;
const DIVIDENDS: usize = 40;
const SCALED_DIVIDENDS: usize = 10;
const SPECIALS: usize = 20;
/// The least that the form adds to the cost of its divisor.
pub(super) const CHEAPEST: Cost = 18;
/// People mark a special case with an odd number on purpose, so its length says little against it.
const DEAREST_SENTINEL: Cost = 9;
/// The cells that must show the division.
const LEAST_CELLS: usize = 4;

pub(super) fn solve(workspace: &mut Workspace<'_, '_>, divisor: Id, wanted: &[i32]) -> Option<Solution> {
    let (store, costs) = (&*workspace.store, workspace.costs);
    let (by, sort) = (&store.column(divisor)[..wanted.len()], store.node(divisor).sort());
    let cells = |is_zero: bool| (0..wanted.len()).filter(move |&at| (by[at] == 0) == is_zero);
    workspace.meter.spend(60 + wanted.len() as u64 / 4);
    let constant = wanted[cells(true).next()?];
    if cells(false).filter(|&at| wanted[at] != 0).count() < LEAST_CELLS.max(wanted.len() / 3) {
        return None;
    }
    let constant_cost = cells(true)
        .all(|at| wanted[at] == constant)
        .then(|| costs.of_constant(constant).min(DEAREST_SENTINEL));
    let is_special = |&id: &Id| {
        constant_cost.is_none_or(|cost| store.cost(id) < cost)
            && cells(true).all(|at| store.column(id)[at] == wanted[at])
    };
    // One cell cannot show that the special value is anything but a constant or a plain input.
    let special = store.ids(sort).take(if cells(true).count() > 1 { SPECIALS } else { 4 }).find(is_special);
    let special_cost = special.map(|id| store.cost(id)).or(constant_cost)?;
    let guard_cost = costs.of(Part::Choice) + costs.of(Op::Eq) + costs.of_constant(0) + special_cost;
    let limit = workspace.limit.checked_sub(guard_cost)?;

    let mut work = 100;
    let dividends =
        store.ids(sort).take(DIVIDENDS).take_while(|&id| store.cost(id) + store.cost(divisor) < limit);
    let formula = dividends.enumerate().find_map(|(rank, dividend)| {
        let column = store.column(dividend);
        let sizes = |at: usize| [column[at], by[at], wanted[at]].map(|value| u64::from(value.unsigned_abs()));
        let factor = (rank < SCALED_DIVIDENDS).then(|| factors(cells(false).map(sizes))).flatten();
        let scaled = factor.map(|(low, high)| (Op::Div, roundest(low, high)));
        let unsigned = [(Op::Udiv, 1), (Op::Urem, 1)].into_iter().filter(|_| costs.is_unsigned());
        work += 12;
        let mut ways = [(Op::Div, 1), (Op::Rem, 1)].into_iter().chain(unsigned).chain(scaled);
        let (op, factor) = ways.find(|&(op, factor)| {
            cells(false).all(|at| op.apply(column[at].wrapping_mul(factor), by[at]) == wanted[at])
        })?;
        let mut formula = Formula::pair(op, dividend, divisor);
        formula.terms[0].1 = Chain::EMPTY.then(Op::Mul, factor);
        Some(formula).filter(|formula| formula.cost(store, costs) < limit)
    });
    workspace.meter.spend(work);
    let formula = formula?;
    let cost = guard_cost + formula.cost(store, costs);
    let store = &mut *workspace.store;
    let test = store.draft_with(Op::Eq, divisor, 0);
    let special = special.unwrap_or_else(|| store.draft_constant(constant));
    let quotient = formula.draft(store, costs);
    Some(Solution {
        id: store.draft(Rule::Choice, Sort::of(sort.scope(), false), [test, special, quotient]),
        cost,
    })
}
