//! Solves `wanted = (A * a + B * b + ...) / D + K` to within a tolerance.

use super::formula::{Chain, Formula};
use super::{Bench, Solution};
use crate::lang::Op;
use crate::search::bank::store::Id;
use crate::search::costs::roundest;

pub(super) const MOST_TERMS: usize = 4;
/// The cells that set the slopes. The formula is checked on all.
const MOST_CELLS: usize = 64;
const LARGE_DIVISORS: [i32; 12] = [20, 25, 32, 50, 64, 100, 255, 256, 1000, 1024, 4096, 10_000];

/// The cheapest rounding of the least-squares fit that stays within `tolerance` in every cell.
pub(super) fn solve(
    bench: &mut Bench<'_, '_>,
    ids: &[Id],
    wanted: &[i32],
    tolerance: u32,
) -> Option<Solution> {
    let cells = wanted.len().min(MOST_CELLS);
    bench.meter.spend((50 + 4 * cells * ids.len().pow(2)) as u64);
    let columns = ids.iter().map(|&id| &bench.store.column(id)[..cells]);
    let slopes =
        slopes(&columns.collect::<heapless::Vec<_, MOST_TERMS>>(), &wanted[..cells], tolerance.into())?;
    let mut best: Option<Formula> = None;
    let mut limit = bench.limit;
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
        bench.meter.spend(200);
        if formula.terms.is_empty() || formula.cost(bench.store, bench.costs) >= limit {
            continue;
        }
        bench.meter.spend((6 * wanted.len() * ids.len()) as u64);
        let mut offsets = wanted
            .iter()
            .enumerate()
            .map(|(at, &wanted)| i64::from(wanted) - i64::from(formula.value(bench.store, at).unwrap_or(0)));
        let room = offsets.try_fold((i32::MIN.into(), i32::MAX.into()), |(low, high): (i64, i64), offset| {
            let within = (low.max(offset - i64::from(tolerance)), high.min(offset + i64::from(tolerance)));
            (within.0 <= within.1).then_some(within)
        });
        let Some((low, high)) = room else { continue };
        formula.finish = formula.finish.then(Op::Add, roundest(low as i32, high as i32));
        let cost = formula.cost(bench.store, bench.costs);
        if cost < limit {
            (best, limit) = (Some(formula), cost);
        }
    }
    Some(Solution { id: best?.draft(bench.store, bench.costs), cost: limit })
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
    let sum = |at: usize| column(at).iter().map(|&value| f64::from(value)).sum::<f64>();
    let mut covariances = [[0.0; MOST_TERMS + 1]; MOST_TERMS + 1];
    for (a, b) in (0..=terms).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let means = [sum(a) / count, sum(b) / count];
        let products = column(a).iter().zip(column(b));
        covariances[a][b] =
            products.map(|(&x, &y)| (f64::from(x) - means[0]) * (f64::from(y) - means[1])).sum();
        covariances[b][a] = covariances[a][b];
    }
    let spreads: [f64; MOST_TERMS] = core::array::from_fn(|at| covariances[at][at]);
    for term in 0..terms {
        let pivot = covariances[term];
        if pivot[term] <= 1e-9 * spreads[term] {
            return None;
        }
        for (_, row) in covariances.iter_mut().enumerate().filter(|row| row.0 != term) {
            let times = row[term] / pivot[term];
            row.iter_mut().zip(pivot).for_each(|(entry, above)| *entry -= times * above);
        }
    }
    // What is left of the wanted column's variance is the least squared error.
    let reach = tolerance + 1.0;
    let with_leeway = |at: usize| {
        (
            covariances[at][terms] / covariances[at][at],
            reach / (2.0 * terms as f64 * libm::sqrt(spreads[at] / count)),
        )
    };
    (wanted.len() > terms + 1 && covariances[terms][terms] <= count * reach * reach)
        .then(|| (0..terms).map(with_leeway).collect())
}
