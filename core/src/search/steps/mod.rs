//! The search for functions of several steps.
//!
//! Forward steps fill a pool with values made from the inputs. Backward steps turn the output into
//! simpler goals. A value that equals a goal meets it; one that only resembles it suggests a smaller task,
//! which the banks then search. Each smaller task gets work in proportion to its odds.

mod assemble;
mod backward;
mod banks;
mod cases;
mod compose;
mod evaluator;
mod explain;
mod facts;
mod forward;
mod guided;
mod pool;
mod rank;
mod recurrence;
mod rules;
mod sheet;
mod step;
mod subtask;
mod text;

use bytemuck::{Pod, Zeroable};

use self::assemble::Answers;
use self::backward::{Goal, GoalId, Goals, MOST_GOALS, Part, Split, Splitter};
use self::evaluator::{Aim, Evaluator};
use self::forward::Cursor;
use self::guided::Guide;
use self::pool::{Id, MOST_CELLS, NONE, Value, flag};
use self::rank::{Question, RELATIONS, Relation};
use self::rules::Rules;
use self::step::Step;
use self::subtask::{Attempt, Solution};
use super::costs::{Cost, Guide as _, HandSet, Symbols};
use super::driver::Config;
use super::focus::{Capacity, Focus, MAX_FOCUS};
use super::job::{Env, Move, Search};
use crate::arena::{Arena, Block};
use crate::lang::Returns;
use crate::resume::{Meter, Status, Work};
use crate::task::{Task, size_of_example};

/// The numbers that the interpreter needs for the arrays of such programs.
pub(crate) const SPACE: usize = 8 * MOST_CELLS;
pub(crate) const LEAST_MEMORY: usize = 4 << 20;

/// The pool's part of the work, in sixteenths.
const POOL_WORK: Work = 7;
/// The work of a first attempt at a smaller task, and how it grows. An attempt is one move, so it has a limit.
const FIRST_ATTEMPT: Work = 30_000;
const GROWTH: Work = 3;
const MOST_ATTEMPTS: u8 = 7;
const MOST_SUBTASKS: usize = 8192;
/// What an answer pays for having steps at all, so that the bank's wins a tie.
const STEPS: Cost = 1;
/// By the time that the pool reaches a level, last steps and smaller tasks have been tried up to about so many
/// bits more.
const REACH: Cost = 3;
/// The search for a last step starts at this level, and aims at the goals with odds up to these.
const FIRST_LOOKAHEAD: usize = 4;
const AIMED: u32 = 8;
/// A goal with odds of 1 looks closely at this many values.
const SURVEYED: u64 = 200_000;
/// A smaller task with longer odds than this would never have its turn.
const LONGEST_ODDS: u64 = 6000;
/// The pool starts ahead by this much, times sixteen, so that the first smaller tasks are well chosen.
const POOL_LEAD: Work = 5_000_000;
/// The urgency of a first attempt with no odds against it.
const CERTAIN: u64 = 16;
/// The pool's work by which a guide has lost its say on how much the smaller tasks get.
const DOUBT: Work = 20_000_000;

/// A smaller task, which is posed anew for each attempt.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Subtask {
    /// The odds against it, times the growth of its attempts so far. The lowest goes first.
    urgency: u64,
    subject: Id,
    goal: GoalId,
    question: u8,
    attempts: u8,
    padding: u8,
}

/// How far a goal has looked through the pool, and how many values it met of each relation.
#[derive(Clone, Copy, Default)]
struct Survey {
    seen: Id,
    ranks: [u16; RELATIONS],
}

pub(crate) struct Steps<'m> {
    task: Task<'m>,
    focus: Focus,
    evaluator: Evaluator<'m>,
    cursor: Cursor,
    /// Looks for a last step from the values that `cursor` has made.
    lookahead: Cursor,
    goals: Goals,
    surveys: heapless::Vec<Survey, MOST_GOALS>,
    subtasks: &'m mut [Subtask],
    subtask_count: usize,
    /// No smaller task is more urgent than this.
    least_urgency: u64,
    answers: Answers,
    /// Lent to each attempt in turn.
    memory: &'m mut [Block],
    /// The work of the pool, until it is full, and that of the attempts.
    pool_work: Option<Work>,
    attempt_work: Work,
    /// A program for the task's output, with its price, that has yet to be proposed.
    found: Option<(crate::lang::Program, Cost)>,
    /// The value and the price of the cheapest proposal that fits, once dearer ones are sought.
    accepted: Option<(Id, Cost)>,
    fresh: bool,
}

impl<'m> Steps<'m> {
    /// Of the costs, it takes only the forbidden operators and the suggested constants.
    pub(crate) fn new(
        task: Task<'m>,
        &Config { library, costs: ref hints, ranker, level, .. }: &Config<'m>,
        mut arena: Arena<'m>,
    ) -> Option<Self> {
        // A yes or no says little, so it takes more examples to tell values apart.
        let examples = if task.signature().returns == Returns::YesNo { MAX_FOCUS } else { 20 };
        let capacity = Capacity { examples, size: 32 * examples, room: (MAX_FOCUS, MOST_CELLS / 2) };
        let (rules, subtasks) = (Rules { library, has_text: task.text() != 0 }, arena.take(MOST_SUBTASKS)?);
        let mut evaluator = Evaluator::new(rules, HandSet.costs(task).hinted_like(hints), level, &mut arena)?;
        let values = evaluator.pool.capacity();
        evaluator.guide = ranker
            .and_then(|ranker| Guide::new((ranker, level), task.signature(), rules, values, &mut arena));
        Some(Self {
            task,
            focus: Focus::new(task, capacity, size_of_example)?,
            evaluator,
            cursor: Cursor::default(),
            lookahead: Cursor::default(),
            goals: Goals::default(),
            surveys: heapless::Vec::new(),
            subtasks,
            subtask_count: 0,
            least_urgency: 0,
            answers: Answers::default(),
            memory: arena.blocks(arena.bytes_left())?,
            pool_work: None,
            attempt_work: 0,
            found: None,
            accepted: None,
            fresh: true,
        })
    }

    fn restart(&mut self, meter: &mut Meter) -> Option<()> {
        let examples: heapless::Vec<u32, MAX_FOCUS> =
            self.focus.indices().map(|index| index as u32).collect();
        self.evaluator.restart(self.task, &examples)?;
        let (pool, returns) = (&mut self.evaluator.pool, self.task.signature().returns);
        pool.begin()?;
        examples.iter().try_for_each(|&index| pool.push_row(self.task.example(index as usize).output))?;
        let output =
            self.evaluator.keep_leaf(0, 0, 0, flag::when(returns == Returns::Array, flag::SEQUENCE), false);
        if self.goals.list.is_empty() {
            self.evaluator.order_rules(meter);
        }
        let Evaluator { guide, pool, .. } = &mut self.evaluator;
        guide.iter_mut().for_each(|guide| guide.restart(pool, output));
        self.goals = Goals::of_output(output, examples.len(), returns == Returns::YesNo);
        self.cursor = Cursor::default();
        self.lookahead = Cursor::at(FIRST_LOOKAHEAD);
        self.answers = Answers::default();
        self.surveys.clear();
        self.accepted = None;
        (self.subtask_count, self.least_urgency) = (0, u64::MAX);
        self.pool_work = Some(0);
        self.attempt_work = 0;
        Some(())
    }

    pub(crate) fn is_full(&self) -> bool {
        self.pool_work.is_none()
    }

    fn inputs(&self) -> Id {
        self.task.signature().params().len() as Id
    }

    fn splitter<'a>(&'a mut self, parent: GoalId, meter: &'a mut Meter) -> Option<Splitter<'a, 'm>> {
        // A near miss does not stay near when an operation is undone.
        let is_exact = self.task.tolerance() == 0;
        is_exact.then_some(Splitter { goals: &mut self.goals, evaluator: &mut self.evaluator, meter, parent })
    }

    /// Takes some forward steps.
    fn grow(&mut self, meter: &mut Meter) -> Status {
        if self.lookahead.level >= self.cursor.level {
            return self.cursor.advance(&mut self.evaluator, None, meter);
        }
        let pool = &self.evaluator.pool;
        let is_open = |goal: &&Goal| goal.odds <= AIMED && goal.rows.count_ones() as usize == pool.rows();
        let mut goals = heapless::Vec::new();
        goals.extend(self.goals.list.iter().filter(is_open).map(|goal| goal.wanted).take(goals.capacity()));
        let size = |&row: &usize| {
            let wanted = pool.row(self.goals.list[0].wanted, row);
            (wanted.len().min(3), wanted.first().map(|cell| cell.unsigned_abs().min(12)), row == 0)
        };
        let aim = Aim { goals, first_row: (0..pool.rows()).max_by_key(size).unwrap_or(0) };
        self.lookahead.advance(&mut self.evaluator, Some(&aim), meter)
    }

    /// Shows each goal the values that it has not seen.
    fn survey(&mut self, bound: Cost, meter: &mut Meter) {
        let mut at = 0;
        while at < self.goals.list.len() {
            let goal = at as GoalId;
            if at == self.surveys.len() {
                self.surveys.extend([Survey::default()]);
                self.pose(goal, (NONE, None), &[(Question::Finish, rank::FINISH, 1)], 0, meter);
                let Goal { wanted, is_test, .. } = self.goals.list[at];
                if !is_test && !self.evaluator.pool.value(wanted).has(flag::SEQUENCE) {
                    self.pose(goal, (NONE, None), &[(Question::Cases, rank::CASES, 1)], 0, meter);
                }
                self.splitter(goal, meter).into_iter().for_each(|mut splitter| splitter.split());
            }
            while self.surveys[at].seen < self.evaluator.pool.count() {
                self.surveys[at].seen += 1;
                self.show(goal, self.surveys[at].seen - 1, bound, meter);
            }
            at += 1;
        }
    }

    fn show(&mut self, at: GoalId, id: Id, bound: Cost, meter: &mut Meter) {
        let (goal, pool) = (self.goals.list[usize::from(at)], &self.evaluator.pool);
        let value = *pool.value(id);
        meter.spend(3);
        if !value.has(flag::LISTED | flag::SEGMENTS) || goal.price + value.price >= bound + evaluator::REUSE {
            return;
        }
        if goal.is_met_by(pool, id) {
            self.meet(at, id, bound);
            return;
        }
        if goal.is_test && !value.has(flag::SEQUENCE) {
            meter.spend(100);
            let test = self.splitter(at, meter).and_then(|mut splitter| splitter.threshold(id));
            test.into_iter().for_each(|test| _ = self.meet(at, test, bound));
        }
        let pool = &self.evaluator.pool;
        // The dearer a goal, the fewer values are worth a closer look.
        if u64::from(id) * u64::from(goal.odds) > SURVEYED {
            return;
        }
        meter.spend(40);
        if let Some(relation) = Relation::of(pool, self.evaluator.rules, self.inputs(), &goal, id) {
            let count = &mut self.surveys[usize::from(at)].ranks[relation as usize];
            let rank = core::mem::replace(count, count.saturating_add(1));
            self.pose(at, (id, Some(relation)), relation.questions(), rank, meter);
        }
        if value.has(flag::LISTED) {
            self.splitter(at, meter).into_iter().for_each(|mut splitter| splitter.split_by(id));
        }
    }

    /// Asks `questions` about a value that is the goal's `rank`th of its relation.
    fn pose(
        &mut self,
        at: GoalId,
        (subject, relation): (Id, Option<Relation>),
        questions: &[(Question, u32, u16)],
        rank: u16,
        meter: &mut Meter,
    ) {
        let (goal, Evaluator { pool, guide, .. }) = (&self.goals.list[usize::from(at)], &self.evaluator);
        let mut add = |question: Question, urgency: u64| {
            if let Some(slot) = self.subtasks.get_mut(self.subtask_count) {
                *slot =
                    Subtask { urgency, subject, goal: at, question: question as u8, attempts: 0, padding: 0 };
                self.subtask_count += 1;
                self.least_urgency = self.least_urgency.min(urgency);
            }
        };
        // A value that was put off is unlikelier than those made with it.
        let level = if subject == NONE { 0 } else { self.evaluator.standing(pool.value(subject)) };
        let late = usize::from(level).saturating_sub(self.cursor.level).min(8).div_ceil(2);
        let is_worth_asking = |guide: &&Guide<'_>| {
            subject == NONE
                || at == 0
                || guide.bits(subject) + libm::log2f(goal.odds as f32) <= guided::MOST_BITS
        };
        let mut asked = guide
            .as_ref()
            .filter(is_worth_asking)
            .map(|guide| guide.about(pool, goal, (subject, relation), meter));
        for &(question, odds, most) in questions {
            let hand_set = (u64::from(odds) * (u64::from(rank) + 1) * u64::from(goal.odds)) << late;
            let hand_set = (rank < most && hand_set <= LONGEST_ODDS).then_some(hand_set);
            let bits = asked
                .as_mut()
                .map(|asked| asked.bits(question, odds, meter))
                .filter(|&bits| bits <= guided::MOST_BITS);
            let hedge = if guide.is_some() { guided::HEDGE } else { 1 };
            let urgencies = [
                hand_set.map(|odds| CERTAIN * hedge * odds),
                bits.map(|bits| (CERTAIN as f32 * libm::exp2f(bits)) as u64),
            ];
            urgencies.into_iter().flatten().min().into_iter().for_each(|urgency| add(question, urgency));
        }
    }

    /// Notes that a value gives a goal, and with it any goals that this completes. Gives the last of them.
    fn meet(&mut self, at: GoalId, id: Id, bound: Cost) -> Option<GoalId> {
        let price = self.answers.price(&self.evaluator, id)?;
        let goal = &mut self.goals.list[usize::from(at)];
        let limit = goal.best.map_or(bound, |best| best.1.min(bound));
        (price < limit).then_some(())?;
        let Some(Split { parent, rule, parts }) = goal.split else {
            let program = self.answers.program(&self.evaluator, id, self.task.signature())?;
            self.answers.note(&self.evaluator, id);
            (goal.best, self.found) = (Some((id, price)), Some((program, price + STEPS)));
            return Some(at);
        };
        goal.best = Some((id, price));
        let mut arguments = [NONE; 3];
        for (argument, part) in arguments.iter_mut().zip(parts) {
            *argument = match part {
                Part::Known(id) => id,
                Part::Wanted(other) => match self.goals.list[usize::from(other)].best {
                    Some(best) => best.0,
                    None => return Some(at),
                },
            };
        }
        let own_price = self.evaluator.rules.price(&self.evaluator.rules.get(rule)?, &self.evaluator.costs);
        let wanted = self.goals.list[usize::from(parent)].wanted;
        let whole =
            self.evaluator.pool.assume(Value { own_price, ..Value::of_rule(rule, arguments) }, wanted);
        whole.and_then(|whole| self.meet(parent, whole, bound)).or(Some(at))
    }

    fn is_pools_turn(&self) -> bool {
        let Some(work) = self.pool_work else { return false };
        let is_behind = |part: Work| (16 - part) * work <= part * self.attempt_work + POOL_LEAD;
        if self.evaluator.guide.is_none() {
            return is_behind(POOL_WORK);
        }
        // A smaller task gets its chance times the pool's work. The longer the guide has been wrong, the nearer
        // the smaller tasks come to a third of all the work.
        let is_due = self.least_urgency.saturating_mul(GROWTH * FIRST_ATTEMPT) <= CERTAIN * work;
        let is_starved = self.attempt_work.saturating_mul(DOUBT) < (work / 2).saturating_mul(work.min(DOUBT));
        is_behind(1) || !(is_due || is_starved)
    }

    /// Makes the most urgent attempt. `Finished` if there is none.
    fn attempt(&mut self, env: &Env<'_>, meter: &mut Meter) -> Status {
        let subtasks = &mut self.subtasks[..self.subtask_count];
        meter.spend(subtasks.len() as Work);
        let Some(at) = (0..subtasks.len()).min_by_key(|&at| subtasks[at].urgency) else {
            return Status::Finished;
        };
        let Subtask { subject, goal: goal_id, question, attempts, .. } = subtasks[at];
        let goal = self.goals.list[usize::from(goal_id)];
        let attempt = Attempt {
            goal: &goal,
            question: Question::ALL[usize::from(question)],
            subject,
            inputs: self.inputs(),
            whole: self.task,
            budget: FIRST_ATTEMPT * GROWTH.pow(attempts.into()),
        };
        let bound =
            env.bound.saturating_sub(goal.price + STEPS).min(goal.best.map_or(Cost::MAX, |best| best.1));
        let outcome = attempt.run(&mut self.evaluator, self.memory, &Env { bound, ..*env }, meter);
        let subtask = &mut self.subtasks[at];
        subtask.attempts += 1;
        // A goal that is met needs less work than one that is not.
        subtask.urgency *= if goal.best.is_some() && goal_id > 0 { 4 * GROWTH } else { GROWTH };
        if subtask.attempts == MOST_ATTEMPTS || !outcome.as_ref().is_some_and(|outcome| outcome.is_open) {
            self.subtask_count -= 1;
            self.subtasks.swap(at, self.subtask_count);
        }
        let open = self.subtasks[..self.subtask_count].iter();
        self.least_urgency = open.map(|subtask| subtask.urgency).min().unwrap_or(u64::MAX);
        if let Some(solution) = outcome.and_then(|outcome| outcome.solution) {
            self.adopt(goal_id, subject, &solution, env.bound);
        }
        Status::Running
    }

    fn adopt(&mut self, goal: GoalId, subject: Id, solution: &Solution, bound: Cost) -> Option<()> {
        let before = self.goals.list[usize::from(goal)];
        let (rule, datum) = (self.evaluator.rules.find(Step::Solved)?, self.answers.add(solution)?);
        let value =
            Value { datum, source: subject, own_price: solution.price, ..Value::of_rule(rule, [NONE; 3]) };
        let reached =
            self.evaluator.pool.assume(value, before.wanted).and_then(|id| self.meet(goal, id, bound));
        // A finished program no longer needs the lines, unless another part may yet join them.
        if reached.is_none() || goal == 0 {
            self.answers.pop();
        } else if self.answers.is_crowded() && reached == Some(goal) {
            self.goals.list[usize::from(goal)].best = before.best;
            self.answers.pop();
        }
        Some(())
    }
}

impl Search for Steps<'_> {
    fn name(&self) -> &'static str {
        "steps"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        if core::mem::take(&mut self.fresh) && self.restart(meter).is_none() {
            return Move::Finished;
        }
        while meter.has_credit() {
            let before = meter.spent();
            let attempted = !self.is_pools_turn() && self.attempt(env, meter) == Status::Running;
            if attempted {
                self.attempt_work += meter.spent() - before;
            } else if let Some(work) = self.pool_work {
                let goes_on = self.grow(meter) == Status::Running;
                self.survey(env.bound, meter);
                self.pool_work = goes_on.then_some(work + meter.spent() - before);
            } else {
                return Move::Finished;
            }
            if self.found.is_some()
                && let Some((program, cost)) = self.found.take()
            {
                return Move::Propose(program, cost, Symbols::default());
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        self.fresh =
            missed.is_some_and(|index| self.focus.admit(index, size_of_example(self.task.example(index))));
        self.goals.list[0].best = None;
    }

    fn seek_another(&mut self) {
        self.accepted = self.accepted.into_iter().chain(self.goals.list[0].best).min_by_key(|best| best.1);
        self.reject(None);
    }

    fn floor(&self) -> Cost {
        self.cursor.level.min(self.lookahead.level).saturating_sub(self.evaluator.slack()) as Cost + REACH
    }

    fn candidates(&self) -> u64 {
        self.evaluator.candidates
    }
}
