//! Solves `wanted = (A * a + B * b + ...) / D + K` to within a tolerance.

use super::formula::{Chain, Formula};
use super::{Solution, Workspace};
use crate::lang::Op;
use crate::search::bank::store::Id;
use crate::search::costs::roundest;
use crate::solve::squares::Triangle;

pub(super) const MOST_TERMS: usize = 4;
/// The cells that set the slopes. The formula is checked on all.
const MOST_CELLS: usize = 64;
const LARGE_DIVISORS: [i32; 12] = [20, 25, 32, 50, 64, 100, 255, 256, 1000, 1024, 4096, 10_000];

/// The cheapest rounding of the least-squares fit that stays within `tolerance` in every cell.
pub(super) fn solve(
    workspace: &mut Workspace<'_, '_>,
    ids: &[Id],
    wanted: &[i32],
    tolerance: u32,
) -> Option<Solution> {
    let cells = wanted.len().min(MOST_CELLS);
    workspace.meter.spend((50 + 4 * cells * ids.len().pow(2)) as u64);
    let columns = ids.iter().map(|&id| &workspace.store.column(id)[..cells]);
    let slopes =
        slopes(&columns.collect::<heapless::Vec<_, MOST_TERMS>>(), &wanted[..cells], tolerance.into())?;
    let mut best: Option<Formula> = None;
    let mut limit = workspace.limit;
    for (by, is_round) in (1..=16).chain(LARGE_DIVISORS).flat_map(|by| [(by, true), (by, false)]) {
        let mut formula = Formula::new(Op::Add);
        formula.terms.extend(ids.iter().zip(&slopes).filter_map(|(&id, &(slope, leeway))| {
            let scaled = |slope: f64| libm::round(slope * f64::from(by)) as i32;
            let factor = if is_round {
                roundest(scaled(slope - leeway), scaled(slope + leeway))
            } else {
                scaled(slope)
            };
            (factor != 0).then(|| (id, Chain::EMPTY.then(Op::Mul, factor)))
        }));
        formula.finish = Chain::EMPTY.then(Op::Div, by);
        workspace.meter.spend(200);
        if formula.terms.is_empty() || formula.cost(workspace.store, workspace.costs) >= limit {
            continue;
        }
        workspace.meter.spend((6 * wanted.len() * ids.len()) as u64);
        let mut offsets = wanted.iter().enumerate().map(|(at, &wanted)| {
            i64::from(wanted) - i64::from(formula.value(workspace.store, at).unwrap_or(0))
        });
        let room = offsets.try_fold((i32::MIN.into(), i32::MAX.into()), |(low, high): (i64, i64), offset| {
            let within = (low.max(offset - i64::from(tolerance)), high.min(offset + i64::from(tolerance)));
            (within.0 <= within.1).then_some(within)
        });
        let Some((low, high)) = room else { continue };
        formula.finish = formula.finish.then(Op::Add, roundest(low as i32, high as i32));
        let cost = formula.cost(workspace.store, workspace.costs);
        if cost < limit {
            (best, limit) = (Some(formula), cost);
        }
    }
    Some(Solution { id: best?.draft(workspace.store, workspace.costs), cost: limit })
}

/// Each column's least-squares slope, and how far the tolerance lets it move. Nothing if the columns
/// depend on each other, or no slopes come near enough.
fn slopes(
    columns: &[&[i32]],
    wanted: &[i32],
    tolerance: f64,
) -> Option<heapless::Vec<(f64, f64), MOST_TERMS>> {
    let (terms, count) = (columns.len(), wanted.len() as f64);
    let column = |at: usize| columns.get(at).copied().unwrap_or(wanted);
    let mut means = [0.0; MOST_TERMS + 1];
    for (at, mean) in means[..=terms].iter_mut().enumerate() {
        *mean = column(at).iter().map(|&value| f64::from(value)).sum::<f64>() / count;
    }
    let mut cells = [0.0; MOST_TERMS * (MOST_TERMS + 1)];
    let mut fit = Triangle::empty_sums(&mut cells, terms);
    let mut row = [0.0; MOST_TERMS + 1];
    let mut spreads = row;
    for cell in 0..wanted.len() {
        for at in 0..=terms {
            row[at] = f64::from(column(at)[cell]) - means[at];
            spreads[at] += row[at] * row[at];
        }
        fit.add_row(&row, 1.0);
    }
    fit.factorise();
    let reach = tolerance + 1.0;
    let is_near = wanted.len() > terms + 1
        && (0..terms).all(|at| fit.length(at) > 0.0)
        && spreads[terms] - fit.explained() <= count * reach * reach;
    let leeway = |spread: f64| reach / (2.0 * terms as f64 * libm::sqrt(spread / count));
    is_near.then(|| fit.solve().iter().zip(spreads).map(|(&slope, spread)| (slope, leeway(spread))).collect())
}
