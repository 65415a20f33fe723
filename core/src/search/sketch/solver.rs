//! Looks for the constants of one shape, by turns solving and guessing.

use rand_core::Rng;

use super::descent::{self, Squares};
use super::evaluator::{Evaluator, MOST_DOUBLINGS, Score};
use super::exact::{self, Basis, MOST_LIFTED, MOST_LINEAR};
use super::filled::{Role, Values};
use super::guess::{Guesser, members};
use crate::arena::Arena;
use crate::lang::{Line, Returns};
use crate::resume::Work;
use crate::search::costs::{Cost, Costs, roundest};

const WIDE: &[Role] = &[Role::Amount, Role::Bits];
/// The guesses of one move are few enough to keep it short.
const MOST_GUESSING: Work = 200_000;

/// How far the search for one shape's constants has come.
#[derive(Default)]
struct Progress {
    attempts: u32,
    /// The work that guessing is owed, to match that of solving.
    owed: Work,
    /// The place of the sweep.
    swept: u64,
    /// How often the fuel has been doubled.
    doublings: u32,
    best: Option<(Score, Cost, Values)>,
}

pub(super) struct Solver<'m> {
    pub(super) guesser: Guesser,
    progress: Progress,
    squares: &'m mut Squares,
    basis: &'m mut Basis,
}

impl<'m> Solver<'m> {
    pub(super) fn new(guesser: Guesser, arena: &mut Arena<'m>) -> Option<Self> {
        let (squares, basis) = (arena.take(1)?.first_mut()?, arena.take(1)?.first_mut()?);
        Some(Self { guesser, progress: Progress::default(), squares, basis })
    }

    pub(super) fn start_shape(&mut self) {
        self.progress = Progress::default();
    }

    /// Notes that the focus has changed, and with it every score.
    pub(super) fn doubt_best(&mut self) {
        if let Some(best) = &mut self.progress.best {
            best.0 = Score::MAX;
        }
    }

    /// The attempts at solving that are over, with their share of guessing.
    pub(super) fn attempts(&self) -> u32 {
        self.progress.attempts - u32::from(self.progress.owed > 0)
    }

    pub(super) fn doublings(&self) -> u32 {
        self.progress.doublings
    }

    /// The least score so far.
    pub(super) fn score(&self) -> Score {
        self.progress.best.map_or(Score::MAX, |best| best.0)
    }

    /// Makes one move. Gives constants that fit the focus, rounded as far as they can be. Guesses keep to
    /// constants whose surcharge is at most `room`.
    pub(super) fn advance(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        costs: &Costs,
        room: Cost,
    ) -> Option<Values> {
        let before = evaluator.meter.spent();
        let found = if self.progress.owed > 0 {
            let found = self.guess(evaluator, costs, room);
            self.progress.owed = self.progress.owed.saturating_sub(evaluator.meter.spent() - before);
            found
        } else {
            let found = self.attempt(evaluator);
            self.progress.attempts = self.progress.attempts.saturating_add(1);
            // Nothing solves for counts.
            let halves = if evaluator.filled.roles.iter().all(|&role| role == Role::Count) { 16 } else { 1 };
            self.progress.owed = (evaluator.meter.spent() - before) * halves / 2;
            found
        };
        let values = round_off(evaluator, found?, costs);
        self.remember(0, evaluator.filled.surcharge(&values, costs), values);
        Some(values)
    }

    fn remember(&mut self, score: Score, cost: Cost, values: Values) {
        if self.progress.best.is_none_or(|best| (score, cost) <= (best.0, best.1)) {
            self.progress.best = Some((score, cost, values));
        }
    }

    fn draw(&mut self, evaluator: &mut Evaluator<'_, '_>) -> Values {
        let mut values = Values::default();
        for (value, &role) in values.iter_mut().zip(&evaluator.filled.roles) {
            *value = self.guesser.draw(role, evaluator.tests);
        }
        evaluator.meter.spend(40 * evaluator.filled.roles.len() as Work);
        values
    }

    /// Tries likely values, and in between counts through all values of each constant.
    fn guess(&mut self, evaluator: &mut Evaluator<'_, '_>, costs: &Costs, room: Cost) -> Option<Values> {
        let (end, wide) =
            (evaluator.meter.spent() + self.progress.owed.min(MOST_GUESSING), evaluator.playing(WIDE));
        let sweepable = !evaluator.playing(&[Role::Count]) & ((1 << evaluator.filled.roles.len()) - 1);
        let mut is_sweeping = false;
        while evaluator.meter.spent() < end {
            let mut values = self.draw(evaluator);
            if is_sweeping && sweepable != 0 {
                let mut place = self.progress.swept;
                let mut digit = |base: u32| {
                    let digit = place % u64::from(base);
                    place /= u64::from(base);
                    digit as usize
                };
                // The constants beside the one that counts are most often no bits or all bits.
                let swept = members(sweepable).nth(digit(sweepable.count_ones()))?;
                for other in members(wide).filter(|&other| other != swept).take(2) {
                    values[other] = self.guesser.width * digit(2) as i32;
                }
                (values[swept], self.progress.swept) = (place as i32, self.progress.swept + 1);
            }
            is_sweeping = !is_sweeping || !self.progress.swept.is_multiple_of(3) && sweepable != 0;
            if evaluator.filled.surcharge(&values, costs) <= room && evaluator.fits(&values) {
                return Some(values);
            }
        }
        None
    }

    /// Starts from new values or from near the best, and solves for as many as it can.
    fn attempt(&mut self, evaluator: &mut Evaluator<'_, '_>) -> Option<Values> {
        let (mut values, mut free) = (self.draw(evaluator), (1 << evaluator.filled.roles.len()) - 1);
        if let Some((_, _, best)) = self.progress.best.filter(|_| self.progress.attempts.is_multiple_of(2)) {
            let changed = self.guesser.member(free)?;
            let (old, spread) =
                (best[changed], self.guesser.up_to_bits(best[changed].unsigned_abs().max(4).ilog2()));
            let new = match self.guesser.below(4) {
                0 => roundest(old.saturating_sub(spread), old.saturating_add(spread)),
                1 => old.wrapping_add(if self.guesser.one_in(2) { spread } else { -spread }),
                _ => values[changed],
            };
            values = best;
            values[changed] = new;
            free &= !(1 << changed);
        } else if let Some(counted) =
            self.guesser.member(evaluator.playing(WIDE)).filter(|_| self.progress.attempts % 4 == 3)
        {
            // One constant counts up, for the sake of those that can be solved once it is right.
            (values[counted], free) = ((self.progress.attempts / 4) as i32, free & !(1 << counted));
        }
        let task = evaluator.tests.task;
        let is_exact = task.tolerance() == 0 && task.signature().returns != Returns::YesNo;
        let (starved, score) = (evaluator.tests.starved, evaluator.score(&values, Score::MAX));
        if evaluator.tests.starved - starved == evaluator.tests.count() as u64 {
            // These values may loop forever, or any values may need more fuel. It grows ever more slowly.
            let most = (3 * (self.progress.attempts + 1).ilog2()).min(MOST_DOUBLINGS);
            self.progress.doublings +=
                u32::from(self.progress.doublings < most && self.progress.best.is_none());
            return None;
        }
        let found = self.descend(evaluator, (score, values), free);
        found.or_else(|| if is_exact { self.solve_exactly(evaluator, values, free) } else { None })
    }

    fn solve_exactly(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        mut values: Values,
        free: u32,
    ) -> Option<Values> {
        if let Some(modulus) = self.guesser.member(free & evaluator.playing(&[Role::Modulus]))
            && let Some(found) = exact::find_modulus(evaluator, values, modulus)
        {
            return Some(found);
        }
        let (wide, is_first) = (free & evaluator.playing(WIDE), self.progress.attempts == 0);
        if wide == 0 {
            return None;
        }
        let order = if is_first || self.guesser.one_in(2) { 0 } else { self.guesser.random.next_u32() };
        if let Some(found) = exact::lift(evaluator, values, self.some_of(wide, MOST_LIFTED), order) {
            return Some(found);
        }
        let uses_bits = |line: &Line| matches!(line, Line::Assign { value, .. } if value.op.works_on_bits());
        if !evaluator.filled.program.lines().iter().any(uses_bits) {
            return None;
        }
        let mut linear = 0u32;
        for unknown in members(self.some_of(wide, MOST_LINEAR + 1)) {
            let more = linear | 1 << unknown;
            if more.count_ones() <= MOST_LINEAR
                && exact::is_linear(evaluator, &values, more, &mut self.guesser)
            {
                linear = more;
            }
        }
        if linear == 0 {
            // A constant that steers a few branches is linear once the bits that do so are guessed.
            let unknown = self.guesser.member(wide).filter(|_| !is_first && self.guesser.one_in(2))?;
            (values[unknown], linear) =
                (self.guesser.random.next_u32() as i32 & self.guesser.width, 1 << unknown);
        }
        exact::flip_bits(evaluator, values, linear, self.basis)
    }

    fn some_of(&mut self, mut set: u32, most: u32) -> u32 {
        while set.count_ones() > most {
            set &= !(1 << self.guesser.member(set).unwrap_or(0));
        }
        set
    }

    /// Takes steps for as long as they help.
    fn descend(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        start: (Score, Values),
        free: u32,
    ) -> Option<Values> {
        const MOST_ROUNDS: usize = 6;
        let divisors = free & evaluator.playing(&[Role::Divisor]);
        let mut smooth = free & evaluator.playing(&[Role::Amount]);
        if smooth == 0 || self.guesser.one_in(3) {
            smooth |= divisors;
        }
        let is_smooth = smooth != 0 && evaluator.tests.task.signature().returns != Returns::YesNo;
        let (mut score, mut values) = start;
        for round in 0..MOST_ROUNDS {
            let (before, mut probe) = (score, values);
            let mut consider = |evaluator: &mut Evaluator<'_, '_>, values: &mut Values, probe: Values| {
                let new = evaluator.score(&probe, score);
                if new <= score {
                    (score, *values) = (new, probe);
                }
                score == 0
            };
            let mut fits = before == 0;
            for step in 0..if is_smooth { 3 } else { 0 } {
                let last = probe;
                probe = descent::least_squares(evaluator, probe, smooth, round + step > 0, self.squares);
                fits = fits || probe != last && consider(evaluator, &mut values, probe);
                if fits || probe == last {
                    break;
                }
            }
            for unknown in members(free) {
                fits = fits
                    || descent::repair(evaluator, values, unknown, &mut self.guesser)
                        .is_some_and(|probe| consider(evaluator, &mut values, probe));
            }
            if fits || 16 * u64::from(score) > 15 * u64::from(before) {
                break;
            }
        }
        self.remember(score, Cost::MAX, values);
        evaluator.fits(&values).then_some(values)
    }
}

/// Replaces each constant by the cheapest that fits as well.
fn round_off(evaluator: &mut Evaluator<'_, '_>, mut values: Values, costs: &Costs) -> Values {
    let plainness = |value: i32| (costs.of_constant(value), value % 10 != 0, value.unsigned_abs());
    // A mask is plainer the fewer runs of equal bits it has.
    let runs = |value: i32| (value ^ value << 1).count_ones();
    for unknown in 0..evaluator.filled.roles.len() {
        let (value, mut probe, is_bits) =
            (values[unknown], values, evaluator.filled.roles[unknown] == Role::Bits);
        let mut fits = |value: i32| {
            probe[unknown] = value;
            evaluator.fits(&probe)
        };
        let middle = roundest(descent::edge(value, -1, &mut fits), descent::edge(value, 1, &mut fits));
        // Bits that never show may be cleared, set, or made to copy the sign.
        let ones = u32::MAX.unbounded_shr(value.leading_zeros()) as i32;
        let field = ones & (value | value.wrapping_neg());
        let spellings =
            [8, 16, 24, 31].into_iter().flat_map(|bits| [value & !(-1 << bits), value | -1 << bits]);
        for other in [middle, 0, 1, -1, ones, field]
            .into_iter()
            .chain(spellings)
            .chain(costs.suggested().iter().copied())
        {
            if plainness(other) < plainness(values[unknown]) && fits(other) {
                values[unknown] = other;
            }
        }
        for bit in 0..if is_bits { 32 } else { 0 } {
            let other = values[unknown] ^ 1 << bit;
            if runs(other) < runs(values[unknown])
                && plainness(other).0 <= plainness(values[unknown]).0
                && fits(other)
            {
                values[unknown] = other;
            }
        }
    }
    values
}
