//! Forward steps: every way to make a value from the inputs, likeliest first.

use super::evaluator::{Aim, Evaluator, Group};
use super::pool::{Id, LEVELS, NONE, Value, flag};
use super::rules::{LAST_STEP, Pick, Rule, RuleId};
use super::step::{Scalar, Step};
use super::{guided, text};
use crate::resume::{Meter, Status, Work};
use crate::vector::LANES;

/// The candidates of one move, in groups of sixteen.
const GROUPS: usize = 4;
/// The values that the pool keeps free for backward steps and answers.
const RESERVE: usize = 256;
/// By how many levels the search for a last step is ahead.
const LOOKAHEAD: usize = 4;

/// The next candidate: a rule and its arguments, whose levels add up to the cursor's.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) level: usize,
    pub(super) rule: RuleId,
    /// The side arguments, once the rule has begun, and the next main argument to go with them.
    sides: Option<[Id; 3]>,
    main: Option<Id>,
}

impl Cursor {
    pub(super) fn at(level: usize) -> Self {
        Self { level, ..Self::default() }
    }

    /// Tries a batch of candidates. `Finished` when the levels or the memory are used up.
    ///
    /// With an `aim` it tries dearer rules, and keeps only what hits.
    pub(super) fn advance(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        aim: Option<&Aim>,
        meter: &mut Meter,
    ) -> Status {
        if self.level >= LEVELS || !evaluator.pool.has_room(RESERVE) {
            return Status::Finished;
        }
        let lookahead = if aim.is_some() { LOOKAHEAD } else { 0 };
        // Every value has a level of 1 or more.
        let is_due = |&own: &u8| own > 0 && usize::from(own).saturating_sub(lookahead) < self.level;
        let Some(skipped) = evaluator.levels[self.rule.into()..].iter().position(is_due) else {
            meter.spend(evaluator.levels.len() as Work / 2);
            (self.rule, self.level) = (0, self.level + 1);
            return Status::Running;
        };
        meter.spend(15);
        self.rule += skipped as RuleId;
        let is_open = |rule: &Rule| {
            aim.is_some()
                || (rule.ceiling > LAST_STEP && self.level <= usize::from(rule.ceiling) + evaluator.slack())
        };
        let rule = evaluator.rules.get(self.rule).filter(is_open);
        if rule.and_then(|rule| self.try_rule(evaluator, &rule, aim, meter)).is_none() {
            (self.sides, self.main, self.rule) = (None, None, self.rule + 1);
        }
        Status::Running
    }

    /// Nothing if the rule has no more candidates at this level.
    fn try_rule(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        rule: &Rule,
        aim: Option<&Aim>,
        meter: &mut Meter,
    ) -> Option<()> {
        let own = usize::from(evaluator.levels[usize::from(self.rule)]);
        let ahead = if aim.is_some() { own.min(LOOKAHEAD) } else { 0 };
        let budget =
            self.level.checked_sub(own - ahead).filter(|_| ahead != 1 || rule.ceiling == LAST_STEP)?;
        let first = self.next(evaluator, rule, budget, meter)?;
        let is_wanted = [false, true].map(|is_sequence| {
            aim.is_none_or(|aim| {
                aim.goals.iter().any(|&goal| evaluator.pool.value(goal).has(flag::SEQUENCE) == is_sequence)
            })
        });
        let is_like = |is_sequence| is_wanted[usize::from(is_sequence)];
        let is_operator = matches!((rule.step, rule.over), (Step::Apply(Scalar::Op(_)), None));
        let is_sequence = if is_operator {
            rule.takes_sequence()
        } else {
            evaluator.prepare(rule, first, is_like, meter)?
        };
        is_like(is_sequence).then_some(())?;
        let mut group = Group::from_iter([first]);
        for _ in 0..if aim.is_some() { 8 * GROUPS } else { GROUPS } {
            let wanted = LANES - group.len();
            group.extend(core::iter::from_fn(|| self.next(evaluator, rule, budget, meter)).take(wanted));
            let goes_on = group.is_full();
            evaluator.candidates += group.len() as u64;
            if let Some(aim) = aim.filter(|_| !is_operator && !group.is_empty()) {
                evaluator.screen(&mut group, aim, meter);
            }
            for arguments in core::mem::take(&mut group) {
                let ran = match is_operator {
                    true => evaluator.run_operator(rule.step, arguments, aim, meter),
                    false => evaluator.run(arguments, meter),
                };
                let pool = &evaluator.pool;
                let hits = |aim: &Aim| {
                    aim.goals.iter().any(|&goal| pool.rows_of(goal) == pool.draft_rows(is_sequence))
                };
                if ran.is_some() && aim.is_none_or(hits) {
                    meter.spend(100 + pool.draft().len() as Work);
                    evaluator.consider((self.rule, rule), arguments, self.level + ahead, is_sequence, meter);
                }
            }
            goes_on.then_some(())?;
        }
        Some(())
    }

    fn next(
        &mut self,
        evaluator: &Evaluator<'_>,
        rule: &Rule,
        budget: usize,
        meter: &mut Meter,
    ) -> Option<[Id; 3]> {
        let pool = &evaluator.pool;
        loop {
            meter.spend(4);
            let (Some(sides), Some(main)) = (self.sides, self.main) else {
                self.next_sides(evaluator, rule, budget)?;
                continue;
            };
            self.main = pool.next(main);
            let Value { shape, source, .. } = *pool.value(main);
            let mut arguments = sides;
            let suits = rule.picks.iter().zip(&mut arguments).all(|(&pick, id)| {
                *id = match pick {
                    Pick::Main(_) | Pick::Same => main,
                    Pick::Source(_) => source,
                    Pick::Split(at) => {
                        text::split_behind(pool, main).map_or(NONE, |split| split[usize::from(at)])
                    }
                    Pick::None | Pick::Side(..) => *id,
                };
                match pick {
                    Pick::None | Pick::Same => true,
                    Pick::Split(_) => *id != NONE,
                    Pick::Main(class) if class.is_sequence() && pool.value(main).has(flag::CONSTANT) => false,
                    Pick::Side(class, _) if *id == main && !class.is_sequence() => false,
                    Pick::Main(class) | Pick::Side(class, _) | Pick::Source(class) => {
                        *id != NONE && pool.value(*id).is(class, shape) && text::suits(pool, *id, class)
                    }
                }
            });
            if suits && (!evaluator.rules.has_text || text::allows(pool, rule, arguments)) {
                return Some(arguments);
            }
        }
    }

    /// Moves to the next side arguments, as an odometer does, and to the first main argument for them.
    fn next_sides(&mut self, evaluator: &Evaluator<'_>, rule: &Rule, budget: usize) -> Option<()> {
        let (pool, grace) = (&evaluator.pool, if evaluator.guide.is_some() { guided::GRACE } else { 0 });
        let after = |at: usize, id: Option<Id>| {
            let Pick::Side(class, most) = rule.picks[at] else { return None };
            let following = |id: Option<Id>| {
                let from = id.map_or(0, |id| usize::from(pool.value(id).level) + 1);
                let mut levels = from..=(usize::from(most) + grace).min(budget);
                id.and_then(|id| pool.next(id))
                    .or_else(|| levels.find_map(|level| pool.first(level, class.is_sequence())))
            };
            core::iter::successors(following(id), |&id| following(Some(id)))
                .find(|&id| evaluator.standing(pool.value(id)) <= most)
        };
        let is_side = |at: &usize| matches!(rule.picks[*at], Pick::Side(..));
        let mut sides = self.sides.unwrap_or([NONE; 3]);
        let mut restarted = 3;
        if self.sides.is_some() {
            let (at, id) = (0..3).filter(is_side).find_map(|at| Some((at, after(at, Some(sides[at]))?)))?;
            (sides[at], restarted) = (id, at);
        }
        for at in (0..restarted).filter(is_side) {
            sides[at] = after(at, None)?;
        }
        let spent: usize = (0..3).filter(is_side).map(|at| usize::from(pool.value(sides[at]).level)).sum();
        let is_sequence =
            rule.picks.iter().any(|pick| matches!(pick, Pick::Main(class) if class.is_sequence()));
        self.sides = Some(sides);
        self.main = budget.checked_sub(spent).and_then(|level| pool.first(level, is_sequence));
        Some(())
    }
}
