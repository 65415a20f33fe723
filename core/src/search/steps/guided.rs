//! Puts values, rules and smaller tasks before a [`Ranker`], and turns its opinions into levels and odds.

use core::fmt::{self, Display, Formatter};

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::backward::Goal;
use super::explain::{ScalarName, segments_name, step_name};
use super::facts::{self, LIKENESS, PROFILE, Rows};
use super::pool::{Id, NONE, Pool, Value, flag};
use super::rank::{Question, Relation};
use super::rules::{Rule, RuleId, Rules};
use super::step::Step;
use crate::arena::Arena;
use crate::lang::{Kind, Returns, Signature};
use crate::resume::{Meter, Work};
use crate::search::ranker::{CHOICE_WORDS, Choice, FACT_UNIT, FACTS, Ranker, Taken, Word};
use crate::vector::scramble;

/// The work of describing a value, of asking about a choice, and of naming a rule.
const DESCRIBING: Work = 650;
const ASKING: Work = 180;
const NAMING: Work = 250;

/// A rule comes a level later for each bit by which it is less likely than usual, within these limits.
const MOST_HASTE: f32 = 2.0;
const MOST_RULE_DELAY: f32 = 5.0;
/// A value's level is so much for each bit against it, and one more. It is at most so much above that of its making.
const LEVELS_A_BIT: f32 = 1.1;
const MOST_VALUE_DELAY: usize = 9;
/// A user gives functions because they are likely, so one of their values has no more bits against it than these.
const USERS_BITS: f32 = 4.0;
/// A guide puts most values off, so limits that are set in levels move by this much.
pub(super) const SLACK: usize = 4;
/// A side argument may be put off by this much beyond the limit of its rule.
pub(super) const GRACE: usize = 6;
/// A smaller task with more bits against it would never have its turn.
pub(super) const MOST_BITS: f32 = 15.0;
/// Where the guide is wrong, the hand-set odds times this still bring a smaller task its turn.
pub(super) const HEDGE: u64 = 8;

/// The words of a rule: its kind, its function, both, its segments, and all of it.
const RULE_WORDS: usize = 5;

/// What is kept of a listed value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Opinion {
    /// How it resembles the task's output.
    likeness: [i8; LIKENESS],
    profile: [i8; PROFILE],
    /// The bits against all that it is made from being part of the answer, and against it too.
    needed_bits: f32,
    bits: f32,
    /// The hand-set levels of its own step, and of its delays.
    step_levels: f32,
    delay: f32,
}

pub(super) struct Guide<'m> {
    ranker: &'m dyn Ranker,
    level: Level,
    signature: Signature,
    has_text: bool,
    rules: &'m mut [[Word; RULE_WORDS]],
    values: &'m mut [Opinion],
    output: Id,
}

/// The text of one of a rule's words.
struct RuleWord<'a>(Rules<'a>, &'a Rule, usize);

impl RuleWord<'_> {
    fn exists(&self) -> bool {
        let Self(_, rule, which) = *self;
        let is_named = !step_name(rule.step).is_empty();
        [is_named, rule.step.scalar().is_some(), rule.step.scalar().is_some(), rule.over.is_some()][which]
    }
}

impl Display for RuleWord<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(rules, rule, which) = *self;
        let kind = match rule.step {
            Step::Apply(_) if rule.takes_sequence() => "map",
            Step::Apply(_) => "apply",
            step => step_name(step),
        };
        match (which, rule.step.scalar(), rule.over) {
            (1, Some(scalar), _) => write!(f, "any:{}", ScalarName(rules, scalar)),
            (2, Some(scalar), _) => write!(f, "{kind}:{}", ScalarName(rules, scalar)),
            (3, _, Some(segments)) => write!(f, "each:{}", segments_name(segments)),
            _ => write!(f, "step:{kind}"),
        }
    }
}

fn rule_words<'a>(rules: Rules<'a>, rule: &'a Rule) -> [Option<RuleWord<'a>>; RULE_WORDS - 1] {
    core::array::from_fn(|which| Some(RuleWord(rules, rule, which)).filter(RuleWord::exists))
}

impl<'m> Guide<'m> {
    pub(super) fn new(
        (ranker, level): (&'m dyn Ranker, Level),
        signature: Signature,
        rules: Rules<'_>,
        values: usize,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let has_text = rules.has_text;
        let (rules, values) = (arena.take(rules.end().into())?, arena.take(values)?);
        Some(Self { ranker, level, signature, has_text, rules, values, output: NONE })
    }

    /// Starts over with a pool that holds the inputs and `output`.
    pub(super) fn restart(&mut self, pool: &Pool<'_>, output: Id) {
        self.output = output;
        for id in 0..output {
            let rows = pool.rows_of(id);
            let (likeness, profile) = (
                facts::likeness(self.level, rows, None, pool.rows_of(output)),
                facts::profile(self.level, rows, rows),
            );
            self.values[id as usize] = Opinion { likeness, profile, ..Opinion::zeroed() };
        }
    }

    /// By how many levels a rule is put off. It must have been asked before the rule's values are ranked.
    pub(super) fn delay(&mut self, rules: Rules<'_>, id: RuleId, rule: &Rule, meter: &mut Meter) -> i32 {
        meter.spend(NAMING);
        let [kind, function, both, segments] =
            rule_words(rules, rule).map(|word| word.map_or(Word::NONE, Word::of));
        let whole = kind.with(both.0).with(segments.0).with(rule.picks_code());
        self.rules[usize::from(id)] = [kind, function, both, segments, whole];
        let surprise = |word| self.ranker.rate(word).map(|rate| libm::log2f(rate.usual / rate.here));
        let own =
            surprise(if both == Word::NONE { kind } else { both }).or(surprise(function)).unwrap_or(0.0);
        // A body is rarer in a loop over segments, so it says less of the rule.
        let bits = if rule.over.is_some() { surprise(segments).unwrap_or(0.0) + own / 2.0 } else { own };
        libm::roundf(bits.clamp(-MOST_HASTE, MOST_RULE_DELAY)) as i32
    }

    /// The level of a value whose cells are the draft. It was made at `level`, and hand-set costs would put it
    /// off by `delay`.
    pub(super) fn level(
        &mut self,
        pool: &Pool<'_>,
        value: &Value,
        [level, delay]: [usize; 2],
        is_users: bool,
        meter: &mut Meter,
    ) -> usize {
        let rows = pool.draft_rows(value.has(flag::SEQUENCE));
        let varying = needs(pool, value).map(|id| self.values.get(id as usize).map_or(0.0, |it| it.bits));
        let constants = value.arguments().map(|id| pool.value(id)).filter(|it| it.has(flag::CONSTANT));
        let mut opinion = Opinion {
            likeness: facts::likeness(self.level, rows, tested(pool, value, rows), pool.rows_of(self.output)),
            profile: facts::profile(self.level, rows, pool.rows_of(main_argument(pool, value))),
            needed_bits: varying.iter().sum(),
            bits: 0.0,
            step_levels: (value.own_price + constants.map(|it| u32::from(it.level)).sum::<u32>()) as f32,
            delay: delay as f32,
        };
        let bits = self.ranker.bits(&self.choice(pool, value, rows, &opinion));
        opinion.bits = opinion.needed_bits + if is_users { bits.min(USERS_BITS) } else { bits };
        meter.spend(DESCRIBING + ASKING);
        self.values[pool.count() as usize] = opinion;
        (libm::roundf(LEVELS_A_BIT * opinion.bits) as usize)
            .saturating_add(1)
            .clamp(level, level + MOST_VALUE_DELAY)
    }

    fn choice<'a>(&self, pool: &Pool<'_>, value: &Value, rows: Rows<'a>, opinion: &Opinion) -> Choice<'a> {
        let main = main_argument(pool, value);
        let side = value.arguments().find(|&id| id != main);
        let mut words = [Word::NONE; CHOICE_WORDS];
        words[..RULE_WORDS].copy_from_slice(&self.rules[usize::from(value.rule)]);
        let of_argument = |id: Id| self.rules[usize::from(pool.value(id).rule)];
        let [kind, function, _, _, whole] = of_argument(main);
        words[RULE_WORDS..][..2].copy_from_slice(&[kind.with(function.0).with(1), whole.with(1)]);
        if let Some(side) = side {
            let [kind, function, ..] = of_argument(side);
            let constant = if pool.value(side).has(flag::CONSTANT) {
                pool.value(side).datum as u32 ^ 1 << 20
            } else {
                0
            };
            words[RULE_WORDS + 2] = kind.with(function.0).with(constant).with(2);
        }
        let flags = [flag::SEQUENCE, flag::BINARY, flag::TEST, flag::SMALL, flag::POINTWISE, flag::SEGMENTS];
        let count = |kind| self.signature.positions(kind).count().min(3) as f32;
        let context = [
            f32::from(self.signature.returns == Returns::Array),
            f32::from(self.signature.returns == Returns::YesNo),
            count(Kind::Array) / 2.0,
            count(Kind::Number) / 2.0,
            opinion.step_levels / 8.0,
            opinion.delay / 4.0,
            f32::from(pool.value(main).has(flag::SEQUENCE)),
            f32::from(is_leaf(pool, main)),
            f32::from(is_leaf(pool, main) || is_leaf(pool, main_argument(pool, pool.value(main)))),
            f32::from(value.arguments().any(|id| id != main && !is_leaf(pool, id))),
            f32::from(value.arguments().any(|id| id != main && id < self.signature.params().len() as Id)),
            f32::from(self.has_text),
        ];
        let (flags, context) = (flags.map(|flag| fact(value.has(flag).into())), context.map(fact));
        let (mut facts, mut at) = ([0; FACTS], 0);
        for part in
            [&opinion.likeness, &self.values[main as usize].likeness, &opinion.profile[..], &flags, &context]
        {
            facts[at..][..part.len()].copy_from_slice(part);
            at += part.len();
        }
        Choice {
            id: value.hash,
            needs: needs(pool, value).map(|id| if id == NONE { 0 } else { pool.value(id).hash }),
            facts,
            words,
            value: (rows.cells(), rows.ends),
            step_bits: opinion.step_levels + opinion.delay,
            question_bits: None,
        }
    }

    /// Prepares to rank the questions about `subject`.
    pub(super) fn about<'a>(
        &'a self,
        pool: &'a Pool<'_>,
        goal: &Goal,
        (subject, relation): (Id, Option<Relation>),
        meter: &mut Meter,
    ) -> Subject<'a> {
        let id = if subject == NONE { 0 } else { subject };
        let (value, rows, mut opinion) = (pool.value(id), pool.rows_of(id), self.values[id as usize]);
        if goal.wanted != self.output {
            opinion.likeness =
                facts::likeness(self.level, rows, tested(pool, value, rows), pool.rows_of(goal.wanted));
            meter.spend(DESCRIBING);
        }
        let (wanted, goal_bits) = (pool.value(goal.wanted), libm::log2f(goal.odds as f32));
        let undone =
            goal.split.map_or(Word::NONE, |split| self.rules[usize::from(split.rule)][RULE_WORDS - 1]);
        let relation = relation.map_or(0, |relation| Word::of(format_args!("{relation:?}")).0);
        let asked = [1.0, goal_bits / 4.0, wanted.has(flag::SEQUENCE).into(), goal.is_test.into()];
        let mut choice = self.choice(pool, value, rows, &opinion);
        choice.facts[FACTS - asked.len()..].copy_from_slice(&asked.map(fact));
        choice.words[CHOICE_WORDS - 3] = undone.with(3);
        let (hashes, needed_bits) = ([subject_hash(pool, subject), wanted.hash], opinion.needed_bits);
        Subject { ranker: self.ranker, choice, hashes, relation, goal_bits, needed_bits }
    }

    /// The bits against a listed value.
    pub(super) fn bits(&self, id: Id) -> f32 {
        self.values[id as usize].bits
    }

    /// By how many levels a bank meets a value later than its first. It is the `rank`th of its kind, and
    /// `subject` is taken for granted.
    pub(super) fn lateness(&self, pool: &Pool<'_>, (id, rank): (Id, u32), subject: Id) -> u8 {
        let granted = if subject != NONE && pool.descends(id, subject) { self.bits(subject) } else { 0.0 };
        // A third of a level for each bit beyond those of a likely value, and a little for its age.
        (0.35 * (self.bits(id) - granted - 3.0).clamp(0.0, 16.0) + 0.3 * rank.ilog2() as f32) as u8
    }

    /// Tells the ranker the values of a program, each with the question that gave it, if one did.
    pub(super) fn note(
        &self,
        pool: &Pool<'_>,
        rules: Rules<'_>,
        path: impl Iterator<Item = (Id, Option<Question>)>,
    ) {
        self.ranker.note(Taken::Start);
        for (id, question) in path.filter(|entry| !is_leaf(pool, entry.0) || entry.1.is_some()) {
            let value = pool.value(id);
            self.ranker.note(Taken::Choice(value.hash));
            if let Some(question) = question {
                self.ranker.note(Taken::Choice(question_id(
                    [subject_hash(pool, value.source), value.hash],
                    question,
                )));
            } else if let Some(rule) = rules.get(value.rule) {
                rule_words(rules, &rule)
                    .iter()
                    .flatten()
                    .for_each(|word| self.ranker.note(Taken::Word(word)));
            }
        }
    }
}

/// A value, as it bears on a goal.
pub(super) struct Subject<'a> {
    ranker: &'a dyn Ranker,
    choice: Choice<'a>,
    /// Those of the value and the goal, and the word of their relation.
    hashes: [u64; 2],
    relation: u32,
    goal_bits: f32,
    needed_bits: f32,
}

impl Subject<'_> {
    /// The bits against a question with these hand-set odds.
    pub(super) fn bits(&mut self, question: Question, odds: u32, meter: &mut Meter) -> f32 {
        let word = Word::of(format_args!("{question:?}"));
        self.choice.words[CHOICE_WORDS - 2..].copy_from_slice(&[word, word.with(self.relation)]);
        self.choice.id = question_id(self.hashes, question);
        self.choice.question_bits = Some(self.goal_bits + libm::log2f(odds as f32));
        meter.spend(ASKING);
        self.needed_bits + self.ranker.bits(&self.choice)
    }
}

const _: () = assert!(2 * LIKENESS + PROFILE + 6 + 12 + 4 <= FACTS);

fn fact(number: f32) -> i8 {
    (number * f32::from(FACT_UNIT)) as i8
}

fn subject_hash(pool: &Pool<'_>, subject: Id) -> u64 {
    if subject == NONE { 0 } else { pool.value(subject).hash }
}

fn question_id([subject, goal]: [u64; 2], question: Question) -> u64 {
    scramble(scramble(subject ^ question as u64) ^ goal)
}

/// Whether a value is an input, a constant or the list of the number inputs.
fn is_leaf(pool: &Pool<'_>, id: Id) -> bool {
    id < pool.leaves()
}

/// The argument that was made last, or else an input. A leaf counts as made from the first input.
fn main_argument(pool: &Pool<'_>, value: &Value) -> Id {
    let is_listed = |&id: &Id| pool.value(id).has(flag::LISTED) && !pool.value(id).has(flag::CONSTANT);
    let lateness =
        |&id: &Id| (!is_leaf(pool, id), pool.value(id).has(flag::SEQUENCE) && is_leaf(pool, id), id);
    value.arguments().filter(is_listed).max_by_key(lateness).unwrap_or(0)
}

/// The arguments that steps made, but for those that the main one is made from.
fn needs(pool: &Pool<'_>, value: &Value) -> [Id; 3] {
    let main = main_argument(pool, value);
    let is_needed = |id: Id| id != NONE && !is_leaf(pool, id) && !pool.descends(main, id);
    let mut needs = value.arguments.map(|id| if is_needed(id) { id } else { NONE });
    if let Some(at) = value.arguments.iter().position(|&id| id == main && !is_leaf(pool, id)) {
        needs[at] = main;
    }
    needs
}

/// The elements that a sequence of tests is about.
fn tested<'a>(pool: &'a Pool<'_>, value: &Value, rows: Rows<'_>) -> Option<Rows<'a>> {
    let is_test = value.has(flag::TEST) && value.has(flag::SEQUENCE) && value.source != NONE;
    is_test
        .then(|| pool.rows_of(value.source))
        .filter(|source| source.is_sequence && source.ends == rows.ends)
}
