//! Solves for the constants that turn one column into the wanted one.
//!
//! Each solver only proposes: it looks at a few cells, and its formula is then checked on all.

use core::cell::Cell;
use core::num::NonZero;

use super::formula::{Chain, Formula};
use super::{Solution, Workspace, linear};
use crate::lang::Op;
use crate::resume::Work;
use crate::search::bank::rule::Rule;
use crate::search::bank::store::{Id, flag};
use crate::search::costs::{Cost, constant_cost, roundest};
use crate::search::idiom::Idiom;
use crate::solve::modular::{gcd, quotient};

const ANCHORS: usize = 8;
/// The usual divisors above 256, apart from powers of two.
pub(super) const DIVISORS: [i32; 7] = [360, 1000, 1023, 3600, 4095, 10_000, 65_535];

/// What the solvers need to know of a wanted column.
#[derive(Clone, Copy, Default)]
pub(in crate::search::bank) struct Wanted {
    /// Some cells and their values: first as many different ones as can be, smallest first.
    anchors: [(u32, i32); ANCHORS],
    /// How many of them differ.
    distinct: u8,
    min: i32,
    max: i32,
    set_bits: i32,
}

impl Wanted {
    pub(in crate::search::bank) fn new(wanted: &[i32]) -> Self {
        let cells = || wanted.iter().enumerate().map(|(at, &value)| (at as u32, value));
        let (Some(min), Some(max)) = (cells().min_by_key(|cell| cell.1), cells().max_by_key(|cell| cell.1))
        else {
            return Self::default();
        };
        let mut anchors = heapless::Vec::<(u32, i32), ANCHORS>::new();
        for cell in [min, max].into_iter().chain(cells()) {
            let place = anchors.binary_search_by_key(&cell.1, |anchor| anchor.1);
            if place.is_err_and(|place| anchors.insert(place, cell).is_err()) {
                break;
            }
        }
        let distinct = anchors.len() as u8;
        let mut others = cells().cycle().step_by(1 + wanted.len() / ANCHORS);
        let anchors =
            core::array::from_fn(|at| anchors.get(at).copied().or_else(|| others.next()).unwrap_or(min));
        Self {
            anchors,
            distinct,
            min: min.1,
            max: max.1,
            set_bits: wanted.iter().fold(0, |bits, value| bits | value),
        }
    }

    pub(super) fn is_yes_no(&self) -> bool {
        self.set_bits & !1 == 0
    }

    /// Whether the values are varied, and none is a small negative number.
    pub(super) fn is_bit_pattern(&self) -> bool {
        self.distinct >= 4 && (self.min >= 0 && self.max > 7 || self.min < -(1 << 20))
    }

    pub(super) fn extremes(&self) -> [i32; 2] {
        [self.min, self.max]
    }

    pub(super) fn is_large(&self) -> bool {
        self.min < -(1 << 18) || self.max > 1 << 18
    }

    pub(super) fn bits_per_cell(&self) -> Cost {
        self.max.abs_diff(self.min).max(2).ilog2().min(4)
    }

    /// The low bits that hold every value.
    fn mask(&self) -> i32 {
        (u32::MAX >> self.set_bits.leading_zeros().min(31)) as i32
    }

    /// The masks to solve under: none, then the one that the values suggest.
    pub(super) fn moduli(&self) -> impl Iterator<Item = i32> + use<> {
        [-1, self.mask()].into_iter().take(if self.min >= 0 && self.max > 3 { 2 } else { 1 })
    }

    /// Whether one column is a multiple of the other plus a constant, as far as the anchors tell.
    pub(super) fn are_proportional(&self, a: &[i32], b: &[i32]) -> bool {
        let from_first = |at: u32| {
            let (at, first) = (at as usize, self.anchors[0].0 as usize);
            (a[at].wrapping_sub(a[first]), b[at].wrapping_sub(b[first]))
        };
        let mut steps = self.anchors[1..].iter().map(|anchor| from_first(anchor.0));
        let Some((da, db)) = steps.find(|&step| step != (0, 0)) else { return true };
        steps.all(|(ea, eb)| da.wrapping_mul(eb) == db.wrapping_mul(ea))
    }

    /// Whether `column` divides the anchors.
    #[inline]
    pub(super) fn may_be_multiple_of(&self, column: &[i32]) -> bool {
        let divides = |&(at, value): &(u32, i32)| {
            value.checked_rem(column[at as usize]).map_or(value == 0, |rest| rest == 0)
        };
        self.distinct > 2 && self.anchors[..self.distinct.into()].iter().rev().all(divides)
    }

    /// The anchors' values in `column`, each beside its wanted value.
    #[inline]
    pub(super) fn pairs(&self, column: &[i32]) -> Pairs {
        core::array::from_fn(|place| (column[self.anchors[place].0 as usize], self.anchors[place].1))
    }
}

pub(super) type Pairs = [(i32, i32); ANCHORS];

/// The cheapest way to get `wanted` from a node and constants. `slow` adds the dearer solvers.
pub(in crate::search::bank) fn solve(
    workspace: &mut Workspace<'_, '_>,
    id: Id,
    wanted: &[i32],
    facts: &Wanted,
    slow: bool,
) -> Option<Solution> {
    if workspace.store.cost(id) + 3 >= workspace.limit {
        return None;
    }
    let (found, work) = chains(workspace, &workspace.store.column(id)[..wanted.len()], wanted, facts, slow);
    workspace.meter.spend(work);
    let (term, finish) = found?;
    // `7 * x - 12` is found from `x`, and reads better than `7 * (x - 2) + 2`.
    let shifts_by_constant = match workspace.store.rule(id) {
        Rule::Op(Op::Add | Op::Sub) => {
            workspace.store.arguments(id).iter().any(|&one| !workspace.store.node(one).has(flag::INPUT))
        }
        rule => matches!(rule, Rule::Idiom(Idiom::Next | Idiom::Before)),
    };
    if shifts_by_constant && !term.is_empty() && !finish.is_empty() {
        return None;
    }
    workspace.realise(&Formula::single(id, term, finish), wanted)
}

/// The cheapest term and finish that turn `column` into `wanted`, and the work done.
#[inline]
pub(super) fn chains(
    workspace: &Workspace<'_, '_>,
    column: &[i32],
    wanted: &[i32],
    facts: &Wanted,
    slow: bool,
) -> (Option<(Chain, Chain)>, Work) {
    if facts.distinct < 2 {
        return (None, 0);
    }
    let (costs, pairs) = (workspace.costs, facts.pairs(column));
    let (mut best, limit, mut work) = (None, Cell::new(workspace.limit), 12);
    let mut propose = |term: Chain, finish: Chain| {
        let gives = |from: i32, to: i32| finish.apply(term.apply(from)) == to;
        if pairs.iter().all(|&(from, to)| gives(from, to)) {
            let cost = term.cost(costs) + finish.cost(costs);
            if cost < limit.get() && column.iter().zip(wanted).all(|(&from, &to)| gives(from, to)) {
                best = Some((term, finish));
                limit.set(cost);
            }
        }
    };
    for mask in facts.moduli() {
        affine(&pairs, mask, &mut propose);
        if (pairs[0].0 ^ pairs[0].1 ^ pairs[1].0 ^ pairs[1].1) & mask == 0 {
            propose(
                Chain::EMPTY,
                Chain::EMPTY.then(Op::And, mask).then(Op::Xor, (pairs[0].0 ^ pairs[0].1) & mask),
            );
        }
    }
    if slow {
        work += 60;
        let mut finish = |chain: Chain| propose(Chain::EMPTY, chain);
        limits(&pairs, facts, &mut finish);
        masks(&pairs, facts, &mut finish);
        remainders(&pairs, facts, &mut finish);
        if costs.is_unsigned() {
            work += 100;
            unsigned(&pairs, &mut finish);
        }
        // A nearly straight column passes many factors, which would make one move too long for a device.
        let factors_left = Cell::new(if workspace.store.is_small { 50 } else { u32::MAX });
        // Nor can a narrow column tell large divisors apart.
        let span = pairs[0].0.abs_diff(pairs[usize::from(facts.distinct) - 1].0);
        let is_worth_trying = |factor: i32, by: i32| {
            if factor != 1 && by <= 256 && factors_left.replace(factors_left.get().saturating_sub(1)) == 0 {
                return false;
            }
            let cost = || {
                let division = if by.count_ones() == 1 {
                    0
                } else {
                    costs.of(Op::Div).min(costs.of(Op::FloorDiv)) + costs.of_constant(by)
                };
                division + Chain::EMPTY.then(Op::Mul, factor).cost(costs)
            };
            let is_round = !(17..255).contains(&by) || by % 10 == 0 || by.count_ones() == 1;
            (!workspace.store.is_small || is_round && by as u32 / 8 <= span) && cost() < limit.get()
        };
        work += scales(column, wanted, &pairs[..facts.distinct.into()], is_worth_trying, &mut finish);
    }
    (best, work)
}

/// `A * x / node`, where `x` is one of the cheapest nodes.
pub(super) fn as_divisor(
    workspace: &mut Workspace<'_, '_>,
    id: Id,
    wanted: &[i32],
    facts: &Wanted,
) -> Option<Solution> {
    const DIVIDENDS: usize = 10;
    let store = &*workspace.store;
    let divisors = facts.pairs(store.column(id));
    if facts.distinct < 4 || divisors.iter().any(|pair| pair.0 == 0) {
        return None;
    }
    workspace.meter.spend(30 * DIVIDENDS as u64);
    let formula = store.ids(store.node(id).sort()).take(DIVIDENDS).find_map(|dividend| {
        let (column, size) = (store.column(dividend), |value: i32| u64::from(value.unsigned_abs()));
        let cells = facts.anchors.iter().zip(&divisors).rev();
        let sizes = cells.map(|(&(at, _), &(by, y))| [size(column[at as usize]), size(by), size(y)]);
        let (low, high) = factors(sizes)?;
        let mut formula = Formula::pair(Op::Div, dividend, id);
        formula.terms[0].1 = Chain::EMPTY.then(Op::Mul, roundest(low, high));
        formula.gives(store, wanted).then_some(formula)
    });
    workspace.realise(&formula?, wanted)
}

/// The least and the greatest `A` from 2 up for which `A * x / by` is `y`, for each `[x, by, y]` of 32 bits.
pub(super) fn factors(cells: impl Iterator<Item = [u64; 3]>) -> Option<(i32, i32)> {
    let (mut low, mut high) = (2, u64::from(i32::MAX.unsigned_abs()));
    for [x, by, y] in cells.filter(|&[x, _, y]| x | y != 0) {
        low = low.max((y * by).div_ceil(NonZero::new(x)?.get()));
        high = high.min(((y + 1) * by).checked_sub(1)? / x);
        if low > high {
            return None;
        }
    }
    Some((low as i32, high as i32))
}

/// Unsigned `x / D`, `x % M`, and limits.
fn unsigned(pairs: &Pairs, propose: &mut impl FnMut(Chain)) {
    let pairs = pairs.map(|(x, y)| (x as u32, y as u32));
    let (mut low, mut high) = (2, i32::MAX as u32);
    for (x, y) in pairs {
        low = low.max((x / y.saturating_add(1)).saturating_add(1));
        high = x.checked_div(y).map_or(high, |most| high.min(most));
    }
    if low <= high {
        propose(Chain::EMPTY.then(Op::Udiv, roundest(low as i32, high as i32)));
    }
    let (least, most) =
        pairs.iter().fold((u32::MAX, 0), |ends, pair| (ends.0.min(pair.1), ends.1.max(pair.1)));
    let period = pairs.iter().fold(0, |period, &(x, y)| gcd(period, x.wrapping_sub(y)));
    for part in (1..=8).filter(|&part| period.is_multiple_of(part) && period / part > most) {
        propose(Chain::EMPTY.then(Op::Urem, (period / part) as i32));
    }
    let floor = Chain::EMPTY.then(Op::Umax, least as i32);
    [floor, Chain::EMPTY.then(Op::Umin, most as i32), floor.then(Op::Umin, most as i32)]
        .into_iter()
        .for_each(propose);
}

/// `A * x + B` under `mask`.
#[inline]
fn affine(pairs: &Pairs, mask: i32, propose: &mut impl FnMut(Chain, Chain)) {
    let step = |at: usize| (pairs[at].0.wrapping_sub(pairs[0].0), pairs[at].1.wrapping_sub(pairs[0].1));
    let (dx, dy) = step(1);
    let bend = |bits, (ex, ey): (i32, i32)| bits | (dx.wrapping_mul(ey) ^ dy.wrapping_mul(ex));
    if (2..ANCHORS).map(step).fold(0, bend) & mask != 0 {
        return;
    }
    let oddest = (1..ANCHORS).map(step).min_by_key(|step| step.0.trailing_zeros());
    if let Some(factor) = oddest.and_then(|(dx, dy)| quotient(dy, dx, mask)) {
        let constant = pairs[0].1.wrapping_sub(factor.wrapping_mul(pairs[0].0));
        propose(Chain::EMPTY.then(Op::Mul, factor), linear::finish(constant, mask));
    }
}

/// `min` and `max` with the extremes, and sign extension.
fn limits(pairs: &Pairs, facts: &Wanted, propose: &mut impl FnMut(Chain)) {
    let [(lowest, _), (from, to), ..] = *pairs;
    let is_limited = |&(x, y): &(i32, i32)| (x == y) | (y == facts.min) | (y == facts.max);
    if (from == to || to == facts.max) && pairs.iter().all(is_limited) {
        let floor = Chain::EMPTY.then(Op::Max, facts.min);
        [floor, Chain::EMPTY.then(Op::Min, facts.max), floor.then(Op::Min, facts.max)]
            .into_iter()
            .for_each(&mut *propose);
    }
    if facts.min < 0 && lowest as i8 == facts.min as i8 {
        propose(Chain::EMPTY.then(Op::Signed8, 0));
        propose(Chain::EMPTY.then(Op::Signed16, 0));
    }
}

/// `(x >> S) & K` and `x | K`.
fn masks(pairs: &Pairs, facts: &Wanted, propose: &mut impl FnMut(Chain)) {
    let (from, to) = pairs[usize::from(facts.distinct) - 1];
    if pairs.iter().fold(0, |lost, (from, to)| lost | (from & !to)) == 0 {
        propose(Chain::EMPTY.then(Op::Or, pairs.iter().fold(0, |added, pair| added | (pair.1 & !pair.0))));
    }
    let may_fit = |&shift: &i32| {
        let shown = facts.set_bits & (u32::MAX >> shift) as i32;
        (from >> shift) & facts.set_bits == to
            && pairs.iter().all(|(from, to)| (from >> shift ^ to) & shown == 0)
    };
    // The shifts that bring the right value to the three lowest wanted bits of three cells.
    let (mut shifts, mut bits) = (!u64::MAX.wrapping_shl(32 - from.leading_zeros()), facts.set_bits);
    for _ in 0..3 {
        let bit = bits.trailing_zeros() % 32;
        for &(from, to) in [&(from, to), &pairs[0], &pairs[1]] {
            let agreeing = (i64::from(from) >> bit) ^ (i64::from((to >> bit) & 1) - 1);
            // What a shift brings in from above the top depends on its kind.
            shifts &= agreeing as u64 | (u64::MAX << (32 - bit)) | u64::from(bits == 0).wrapping_neg();
        }
        bits &= bits.wrapping_sub(1);
    }
    let shifts = core::iter::successors(Some(shifts), |rest| Some(rest & rest.wrapping_sub(1)));
    for shift in shifts.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as i32).filter(may_fit)
    {
        let shifted = Chain::EMPTY.then(Op::Shr, shift);
        [facts.mask(), facts.set_bits].into_iter().for_each(|mask| propose(shifted.then(Op::And, mask)));
        propose(Chain::EMPTY.then(Op::Ushr, shift));
    }
}

/// `(x + B) % M`.
fn remainders(pairs: &Pairs, facts: &Wanted, propose: &mut impl FnMut(Chain)) {
    let least = facts.max.unsigned_abs().max(facts.min.unsigned_abs());
    let excess = |pair: &(i32, i32)| pair.0.wrapping_sub(pair.1);
    let steps = pairs.map(|pair| excess(&pair).abs_diff(excess(&pairs[0])));
    // The smallest but 0 is the quickest to rule a period out.
    let mut period =
        steps.iter().fold(u32::MAX, |least, step| least.min(step.wrapping_sub(1))).wrapping_add(1);
    for &step in &steps[1..] {
        if (1..=least).contains(&period) {
            return;
        }
        period = gcd(step, period);
    }
    let moduli = (1..=8).filter(|&part| period.is_multiple_of(part) && period / part > least);
    for modulus in moduli.filter_map(|part| i32::try_from(period / part).ok()) {
        let offset = Chain::EMPTY.then(Op::Add, excess(&pairs[0]).wrapping_neg().rem_euclid(modulus));
        propose(offset.then(Op::Rem, modulus));
        propose(offset.then(Op::FloorMod, modulus));
    }
}

/// `x * A / D + B` and `(x * A + B) / D`. Returns the work done.
fn scales(
    column: &[i32],
    wanted: &[i32],
    pairs: &[(i32, i32)],
    is_worth_trying: impl Fn(i32, i32) -> bool,
    propose: &mut impl FnMut(Chain),
) -> Work {
    let wide = |pair: &(i32, i32)| (i64::from(pair.0), i64::from(pair.1));
    let ((x0, y0), (x1, y1)) = (wide(&pairs[0]), wide(&pairs[pairs.len() - 1]));
    let (run, rise) = (x1 - x0, y1 - y0);
    let near_line = |(x, y): (i64, i64)| {
        ((x - x0).wrapping_mul(rise).wrapping_sub((y - y0).wrapping_mul(run))).unsigned_abs()
            < 2 * run.unsigned_abs()
    };
    let cells = || column.iter().zip(wanted).map(|(&x, &y)| wide(&(x, y)));
    let monotone = pairs.windows(2).fold(true, |all, two| all & ((two[1].0 > two[0].0) == (run > 0)));
    if pairs.len() < 4 || !monotone || !pairs.iter().map(wide).all(near_line) || !cells().all(near_line) {
        return 0;
    }
    let mut divide = |scaled: Chain, by: i32, offset: i32| {
        // Most fail, and that is quicker to see than to propose.
        let gives = |rounding: Op| {
            pairs.iter().all(|&(x, y)| rounding.apply(scaled.apply(x), by).wrapping_add(offset) == y)
        };
        if !gives(Op::Div) && !gives(Op::FloorDiv) {
            return;
        }
        propose(scaled.then(Op::Div, by).then(Op::Add, offset));
        if by.count_ones() == 1 {
            propose(scaled.then(Op::Shr, by.ilog2() as i32).then(Op::Add, offset));
        }
        propose(scaled.then(Op::FloorDiv, by).then(Op::Add, offset));
    };
    let (mut low, mut high) = (2, i64::from(i32::MAX));
    for (x, y) in cells().map(|(x, y)| (x.abs(), y.abs())) {
        (low, high) = (low.max(x / (y + 1) + 1), if y > 0 { high.min(x / y) } else { high });
    }
    if low <= high {
        divide(Chain::EMPTY, roundest(low as i32, high as i32), 0);
    }
    let mut work = 2000;
    let divisors = (2..=256).chain(DIVISORS).chain((9..=16).map(|bits| 1 << bits));
    for by in divisors.filter(|&by| is_worth_trying(1, by)).map(i64::from) {
        // The line's ends are each known to within one unit.
        let [least, most] = [rise - 1, rise + 1].map(|rise| rise * by / run.abs());
        let (Ok(least), Ok(most)) = (i32::try_from(least.max(1)), i32::try_from(most + 1)) else { continue };
        let factors =
            (most - least > 3).then(|| roundest(least, most)).map_or(least..=most, |round| round..=round);
        for factor in factors
            .filter(|&factor| {
                factor % by as i32 != 0 && constant_cost(factor) < 18 && is_worth_trying(factor, by as i32)
            })
            .map(|factor| i64::from(factor) * run.signum())
        {
            work += 40;
            let (mut low, mut high) = (i64::MIN, i64::MAX);
            for (x, y) in pairs.iter().map(wide) {
                let least = (y * by).wrapping_sub(x * factor);
                (low, high) = (low.max(least), high.min(least.wrapping_add(by - 1)));
            }
            if high.saturating_sub(low) <= -by {
                continue;
            }
            work += 100;
            let scaled = Chain::EMPTY.then(Op::Mul, factor as i32);
            for rounding in [Op::Div, Op::FloorDiv] {
                divide(
                    scaled,
                    by as i32,
                    (y1 as i32).wrapping_sub(rounding.apply(scaled.apply(x1 as i32), by as i32)),
                );
            }
            if let (Ok(low), Ok(high), true) = (i32::try_from(low), i32::try_from(high), low <= high) {
                let half = by as i32 / 2;
                divide(
                    scaled
                        .then(Op::Add, if (low..=high).contains(&half) { half } else { roundest(low, high) }),
                    by as i32,
                    0,
                );
                work += 400;
            }
        }
    }
    work
}
