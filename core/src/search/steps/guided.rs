//! Puts values, rules and smaller tasks before a [`Ranker`], and turns its opinions into levels and odds.

use core::fmt::{self, Display, Formatter};

use bytemuck::{Pod, Zeroable};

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
const DESCRIBING: Work = 900;
const ASKING: Work = 350;
const NAMING: Work = 250;

/// A rule comes a level later for each bit by which it is less likely than usual, within these limits.
const MOST_HASTE: f32 = 2.0;
const MOST_RULE_DELAY: f32 = 5.0;
/// A value's level is the bits against it and this much, but no more than so much above that of its making.
const LEVEL_OF_CERTAINTY: f32 = 1.0;
const MOST_VALUE_DELAY: usize = 10;
/// A guide puts most values off, so limits that are set in levels move by this much.
pub(super) const SLACK: usize = 2;
/// A smaller task with more bits against it would never have its turn.
pub(super) const MOST_BITS: f32 = 15.0;

/// The words of a rule: its kind, its function, both, its segments, and all of it.
const RULE_WORDS: usize = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RuleOpinion {
    words: [Word; RULE_WORDS],
    delay: i32,
}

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
    signature: Signature,
    rules: &'m mut [RuleOpinion],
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
        ranker: &'m dyn Ranker,
        signature: Signature,
        rules: Rules<'_>,
        values: usize,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let (rules, values) = (arena.take(rules.end().into())?, arena.take(values)?);
        Some(Self { ranker, signature, rules, values, output: NONE })
    }

    /// Starts over with a pool that holds the inputs and `output`.
    pub(super) fn restart(&mut self, pool: &Pool<'_>, rules: Rules<'_>, output: Id, meter: &mut Meter) {
        if core::mem::replace(&mut self.output, output) == NONE {
            let ids =
                core::iter::successors(Some(0), |&id| Some(rules.after(id)).filter(|&id| id < rules.end()));
            for (id, rule) in ids.filter_map(|id| Some((id, rules.get(id)?))) {
                self.rules[usize::from(id)] = self.opinion_of(rules, &rule);
                meter.spend(NAMING);
            }
        }
        for id in 0..output {
            let rows = pool.rows_of(id);
            let (likeness, profile) =
                (facts::likeness(rows, None, pool.rows_of(output)), facts::profile(rows, rows));
            self.values[id as usize] = Opinion { likeness, profile, ..Opinion::zeroed() };
        }
    }

    fn opinion_of(&self, rules: Rules<'_>, rule: &Rule) -> RuleOpinion {
        let [kind, function, both, segments] =
            rule_words(rules, rule).map(|word| word.map_or(Word::NONE, Word::of));
        let whole = kind.with(both.0).with(segments.0).with(rule.picks_code());
        let surprise = |word| self.ranker.rate(word).map(|rate| libm::log2f(rate.usual / rate.here));
        let own = surprise(both).or(surprise(function)).or(surprise(kind));
        // A body is rarer in a loop over segments, so it says less of the rule.
        let bits = surprise(segments).map_or(own.unwrap_or(0.0), |bits| bits + own.unwrap_or(0.0) / 2.0);
        let delay = libm::roundf(bits.clamp(-MOST_HASTE, MOST_RULE_DELAY)) as i32;
        RuleOpinion { words: [kind, function, both, segments, whole], delay }
    }

    /// By how many levels a rule is put off.
    pub(super) fn delay(&self, rule: RuleId) -> i32 {
        self.rules[usize::from(rule)].delay
    }

    /// The level of a value whose cells are the draft. It was made at `level`, and hand-set costs would put it
    /// off by `delay`.
    pub(super) fn level(
        &mut self,
        pool: &Pool<'_>,
        value: &Value,
        [level, delay]: [usize; 2],
        meter: &mut Meter,
    ) -> usize {
        let rows = pool.draft_rows(value.has(flag::SEQUENCE));
        let varying = needs(pool, value).map(|id| self.values.get(id as usize).map_or(0.0, |it| it.bits));
        let constants = value.arguments().map(|id| pool.value(id)).filter(|it| it.has(flag::CONSTANT));
        let mut opinion = Opinion {
            likeness: facts::likeness(rows, tested(pool, value, rows), pool.rows_of(self.output)),
            profile: facts::profile(rows, pool.rows_of(main_argument(pool, value))),
            needed_bits: varying.iter().sum(),
            bits: 0.0,
            step_levels: (value.own_price + constants.map(|it| u32::from(it.level)).sum::<u32>()) as f32,
            delay: delay as f32,
        };
        opinion.bits = opinion.needed_bits + self.ranker.bits(&self.choice(pool, value, rows, &opinion));
        meter.spend(DESCRIBING + ASKING);
        self.values[pool.count() as usize] = opinion;
        (libm::roundf(opinion.bits + LEVEL_OF_CERTAINTY) as usize).clamp(level, level + MOST_VALUE_DELAY)
    }

    fn choice<'a>(&self, pool: &Pool<'_>, value: &Value, rows: Rows<'a>, opinion: &Opinion) -> Choice<'a> {
        let main = main_argument(pool, value);
        let side = value.arguments().find(|&id| id != main);
        let mut words = [Word::NONE; CHOICE_WORDS];
        words[..RULE_WORDS].copy_from_slice(&self.rules[usize::from(value.rule)].words);
        let of_argument = |id: Id| self.rules[usize::from(pool.value(id).rule)].words;
        let [kind, function, _, _, whole] = of_argument(main);
        words[RULE_WORDS..][..2].copy_from_slice(&[kind.with(function.0).with(1), whole.with(1)]);
        if let Some(side) = side {
            let [kind, function, ..] = of_argument(side);
            let constant =
                if pool.value(side).has(flag::CONSTANT) { pool.value(side).datum as u32 + 1 } else { 0 };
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
        ];
        let mut facts = [0; FACTS];
        let described = (opinion.likeness.into_iter().chain(self.values[main as usize].likeness))
            .chain(opinion.profile)
            .chain(flags.map(|flag| fact(value.has(flag).into())))
            .chain(context.map(fact));
        facts.iter_mut().zip(described).for_each(|(slot, fact)| *slot = fact);
        Choice {
            id: value.hash,
            needs: needs(pool, value).map(|id| if id == NONE { 0 } else { pool.value(id).hash }),
            facts,
            words,
            value: (rows.cells, rows.ends),
            step_bits: opinion.step_levels + opinion.delay,
            question_bits: None,
        }
    }

    /// Gives `ask` the bits against each of some questions about `subject`, which come with their hand-set odds.
    pub(super) fn rank_questions(
        &self,
        pool: &Pool<'_>,
        goal: &Goal,
        (subject, relation): (Id, Option<Relation>),
        questions: impl Iterator<Item = (Question, u32)>,
        meter: &mut Meter,
        mut ask: impl FnMut(Question, f32),
    ) {
        let id = if subject == NONE { 0 } else { subject };
        let (value, rows, mut opinion) = (pool.value(id), pool.rows_of(id), self.values[id as usize]);
        if goal.wanted != self.output {
            opinion.likeness = facts::likeness(rows, tested(pool, value, rows), pool.rows_of(goal.wanted));
            meter.spend(DESCRIBING);
        }
        let (wanted, goal_bits) = (pool.value(goal.wanted), libm::log2f(goal.odds as f32));
        let undone =
            goal.split.map_or(Word::NONE, |split| self.rules[usize::from(split.rule)].words[RULE_WORDS - 1]);
        let relation = relation.map_or(0, |relation| Word::of(format_args!("{relation:?}")).0);
        let asked = [1.0, goal_bits / 4.0, wanted.has(flag::SEQUENCE).into(), goal.is_test.into()];
        let mut choice = self.choice(pool, value, rows, &opinion);
        choice.facts[FACTS - asked.len()..].copy_from_slice(&asked.map(fact));
        for (question, odds) in questions {
            let word = Word::of(format_args!("{question:?}"));
            choice.words[CHOICE_WORDS - 3..].copy_from_slice(&[undone.with(3), word, word.with(relation)]);
            choice.id = question_id([subject_hash(pool, subject), wanted.hash], question);
            choice.question_bits = Some(goal_bits + libm::log2f(odds as f32));
            meter.spend(ASKING);
            ask(question, opinion.needed_bits + self.ranker.bits(&choice));
        }
    }

    /// The bits against a listed value.
    pub(super) fn bits(&self, id: Id) -> f32 {
        self.values[id as usize].bits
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

const _: () = assert!(2 * LIKENESS + PROFILE + 6 + 11 + 4 <= FACTS);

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
