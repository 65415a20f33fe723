//! Solves for a product that overflows 32 bits before it is divided or shifted.

use super::constants::{DIVISORS, factors};
use super::{Solution, Workspace};
use crate::lang::{Op, Product};
use crate::search::bank::rule::Rule;
use crate::search::bank::store::Id;
use crate::search::costs::{Cost, roundest};

/// The first so many nodes are tried as a second factor, and as a divisor.
const PARTNERS: usize = 6;
/// The least that the form adds to the cost of a node.
pub(super) const CHEAPEST: Cost = 11;
/// Smaller numbers than this give no overflow with the usual divisors.
const LEAST_LARGE: u32 = 1 << 15;

#[derive(Clone, Copy)]
enum Part {
    Node(Id),
    Const(i32),
}

/// The cheapest exact product of the node `id` that gives `wanted`: with a constant or an early node, over
/// a constant or an early node.
pub(super) fn solve(workspace: &mut Workspace<'_, '_>, id: Id, wanted: &[i32]) -> Option<Solution> {
    let (store, costs) = (&*workspace.store, workspace.costs);
    let column = store.column(id);
    if !wanted.iter().chain(column).any(|value| value.unsigned_abs() >= LEAST_LARGE) {
        return None;
    }
    let value = |part: Part, at: usize| match part {
        Part::Node(id) => store.column(id)[at],
        Part::Const(value) => value,
    };
    let price = |part: Part| match part {
        Part::Node(id) => store.cost(id),
        Part::Const(value) => costs.of_constant(value),
    };
    let (mut best, mut limit) = (None, workspace.limit);
    let mut work = 0;
    let signed = (Product::MulDiv, Product::MulShift);
    let unsigned = costs.is_unsigned().then_some((Product::UmulDiv, Product::UmulShift));
    for (divided, shifted) in [signed].into_iter().chain(unsigned) {
        let size =
            |value: i32| u64::from(if divided.is_unsigned() { value as u32 } else { value.unsigned_abs() });
        let mut propose = |op: Product, [b, c]: [Part; 2]| {
            let gives = |(at, &wanted): (usize, &i32)| {
                !op.is_strained_by(value(c, at)) && op.apply(column[at], value(b, at), value(c, at)) == wanted
            };
            let overflows = |at: usize| size(column[at]) * size(value(b, at)) > size(i32::MAX);
            if wanted.iter().enumerate().all(gives) && (0..wanted.len()).any(overflows) {
                let cost: Cost =
                    costs.of(Op::Mul) + costs.of(op.second()) + store.cost(id) + price(b) + price(c);
                if cost < limit {
                    best = Some((op, [b, c]));
                    limit = cost;
                }
            }
        };
        // Only what is not negative is rounded alike by a division and by a shift.
        let cells = || (0..wanted.len()).filter(|&at| divided.is_unsigned() || wanted[at] >= 0);
        let factor = |by: Part| {
            let sizes = |at: usize| [column[at], value(by, at), wanted[at]].map(size);
            let (low, high) = factors(cells().map(sizes))?;
            Some(Part::Const(roundest(low, high)))
        };
        let partners = store.ids(store.node(id).sort()).take(PARTNERS).map(Part::Node);
        let partners: heapless::Vec<Part, PARTNERS> = partners.collect();
        let divisors = (3..=16).chain([100, 255]).chain(DIVISORS).chain([1_000_000]).map(Part::Const);
        for by in divisors.chain(partners.iter().copied()) {
            factor(by).into_iter().for_each(|factor| propose(divided, [factor, by]));
        }
        for count in 1..31 {
            factor(Part::Const(1 << count))
                .into_iter()
                .for_each(|factor| propose(shifted, [factor, Part::Const(count)]));
        }
        for &other in &partners {
            (1..64).for_each(|count| propose(shifted, [other, Part::Const(count)]));
            partners.iter().for_each(|&by| propose(divided, [other, by]));
            let divisors = cells().try_fold((2, size(i32::MAX)), |(low, high), at| {
                let (product, quotient) = (size(column[at]) * size(value(other, at)), size(wanted[at]));
                let high = product.checked_div(quotient).map_or(high, |most| high.min(most));
                Some(((product / (quotient + 1) + 1).max(low), high)).filter(|(low, high)| low <= high)
            });
            if let Some((low, high)) = divisors {
                propose(divided, [other, Part::Const(roundest(low as i32, high as i32))]);
            }
        }
        work += 3000;
    }
    workspace.meter.spend(work);
    let (op, parts) = best?;
    let [b, c] = parts.map(|part| match part {
        Part::Node(id) => id,
        Part::Const(value) => workspace.store.draft_constant(value),
    });
    let sort = workspace.store.node(id).sort();
    Some(Solution { id: workspace.store.draft(Rule::Product(op), sort, [id, b, c]), cost: limit })
}
