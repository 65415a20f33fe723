//! Says which smaller tasks a new value suggests, and how likely each is. These odds are hand-set; a guide has its own.

use super::backward::Goal;
use super::pool::{Id, Pool, flag};
use super::rules::Rules;
use super::step::Step;

/// What a smaller task asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    /// The goal, from the task's inputs and the pool's numbers.
    Finish,
    /// The goal, from a sequence.
    Loop,
    /// The goal, with one more number.
    With,
    /// The goal, as the term at this place of a linear recurrence.
    Linear,
    /// The goal, by cases.
    Cases,
    /// Each cell of the goal, from that element of a sequence.
    Element,
    /// The same, by cases.
    ElementCases,
    /// The same, with its index and the cell before.
    Recurrence,
    /// The same, with all the elements and the cells before.
    Table,
    /// Each cell of the goal, from a segment of a sequence.
    Segment,
    /// Whether an element is in the goal, from itself.
    Keeps,
    /// The same, with its index and the last one kept.
    KeepsAfter,
    /// The same, with all those kept.
    KeepsBeside,
}

impl Question {
    pub(super) const ALL: [Self; 13] = {
        use Question::*;
        [
            Finish,
            Loop,
            With,
            Linear,
            Cases,
            Element,
            ElementCases,
            Recurrence,
            Table,
            Segment,
            Keeps,
            KeepsAfter,
            KeepsBeside,
        ]
    };
}

/// How a value relates to a goal. Values with the same relation compete: the `n`th has `n` times the odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// The goal's cells are a function of its elements.
    Determines,
    /// It is as long as the goal, and so is an input.
    Parallel,
    /// It is as long as the goal, and no input is.
    Aligned,
    /// It has as many segments as the goal has cells.
    Segmented,
    /// The goal is among its elements, in order.
    Contains,
    /// The goal's cells are among its elements, and no input holds them.
    Holds,
    /// The goal is a number, and it is a sequence with an order or a length of its own.
    Reshaped,
    /// The goal is a number, and it maps another sequence as the bank could.
    Mapped,
    /// Both are sequences, and no more can be said.
    Unrelated,
    /// The goal is a number, and it is a number parameter.
    Parameter,
    Number,
}

pub(super) const RELATIONS: usize = Relation::Number as usize + 1;

/// The odds against finishing a goal without a further value.
pub(super) const FINISH: u32 = 3;
pub(super) const CASES: u32 = 10;

impl Relation {
    /// Its questions, each with the odds against it for the first value, and for how many values it is asked.
    pub(super) const fn questions(self) -> &'static [(Question, u32, u16)] {
        use Question::*;
        match self {
            Self::Determines => &[(Loop, 3, 40), (Element, 2, 8), (ElementCases, 3, 1)],
            Self::Parallel => {
                &[(Loop, 4, 200), (Recurrence, 5, 4), (Table, 12, 2), (Element, 8, 2), (ElementCases, 5, 1)]
            }
            Self::Aligned => &[(Loop, 2, 100), (Recurrence, 4, 4), (Table, 8, 2), (Element, 4, 2)],
            Self::Segmented => &[(Segment, 3, 40)],
            Self::Contains => &[(Loop, 4, 60), (Keeps, 6, 4), (KeepsAfter, 6, 4), (KeepsBeside, 12, 2)],
            Self::Holds => &[(Loop, 3, 60)],
            Self::Reshaped => &[(Loop, 2, 1000)],
            Self::Mapped => &[(Loop, 16, 200)],
            Self::Unrelated => &[(Loop, 16, 60)],
            Self::Parameter => &[(Linear, 30, 2)],
            Self::Number => &[(With, 10, 60)],
        }
    }

    /// Nothing if the value suggests no task.
    pub(super) fn of(pool: &Pool<'_>, rules: Rules<'_>, inputs: Id, goal: &Goal, id: Id) -> Option<Self> {
        let (value, wanted) = (pool.value(id), pool.value(goal.wanted));
        let is_aligned = value.shape == wanted.shape;
        if goal.tuple_len(pool).is_some() && id >= inputs {
            // Its cells are goals of their own.
            return None;
        } else if value.has(flag::SEGMENTS) && is_aligned {
            return Some(Self::Segmented);
        } else if !value.has(flag::LISTED) || value.has(flag::CONSTANT) {
            return None;
        } else if is_aligned && id < inputs && !value.has(flag::SEQUENCE) {
            return (!goal.is_test).then_some(Self::Parameter);
        } else if !value.has(flag::SEQUENCE) {
            return (id >= inputs && is_worth_naming(rules, pool, id)).then_some(Self::Number);
        } else if !is_aligned && holds(pool, goal, id) && !(0..inputs).any(|input| holds(pool, goal, input)) {
            return Some(Self::Holds);
        } else if !wanted.has(flag::SEQUENCE) {
            let is_plain = |id| rules.is_in_bank(pool.value(id).rule);
            let relation = if value.has(flag::POINTWISE) && is_plain(id) && value.arguments().all(is_plain) {
                Self::Mapped
            } else {
                Self::Reshaped
            };
            return (!value.has(flag::TEST)).then_some(relation);
        } else if is_aligned && determines(pool.cells(id), pool.cells(goal.wanted)) {
            return Some(Self::Determines);
        } else if value.has(flag::TEST) {
            return None;
        }
        let has_parallel_input = || (0..inputs).any(|input| pool.value(input).shape == wanted.shape);
        match is_aligned {
            true if has_parallel_input() => Some(Self::Parallel),
            true => Some(Self::Aligned),
            false
                if is_spare(pool, rules, id)
                    && goal
                        .rows()
                        .all(|row| kept(pool.row(id, row), pool.row(goal.wanted, row)).is_some()) =>
            {
                Some(Self::Contains)
            }
            false => (!value.has(flag::POINTWISE)).then_some(Self::Unrelated),
        }
    }
}

/// Whether each row of a value has the goal's cells, where the row before it mostly does not.
fn holds(pool: &Pool<'_>, goal: &Goal, id: Id) -> bool {
    let has = |row: usize, own: usize| {
        pool.row(goal.wanted, row).iter().all(|cell| pool.row(id, own).contains(cell))
    };
    let by_chance = || goal.rows().zip(goal.rows().skip(1)).filter(|&(before, row)| has(row, before)).count();
    goal.rows().all(|row| has(row, row)) && 3 * by_chance() < goal.rows().count()
}

/// Whether a sequence is too short to hold anything's elements by chance.
fn is_spare(pool: &Pool<'_>, rules: Rules<'_>, id: Id) -> bool {
    let lengthens = |step| matches!(step, Step::Repeat | Step::Pairs(_) | Step::Cross(_));
    !rules.get(pool.value(id).rule).is_some_and(|rule| lengthens(rule.step))
}

/// A number that the bank would not reach at once.
fn is_worth_naming(rules: Rules<'_>, pool: &Pool<'_>, id: Id) -> bool {
    let value = pool.value(id);
    let has_constant = value.arguments().any(|argument| pool.value(argument).has(flag::CONSTANT));
    let is_shift =
        rules.get(value.rule).is_some_and(|rule| rule.ceiling < u8::MAX) && value.arguments().count() == 1;
    value.price > 5 && !has_constant && !is_shift
}

/// Whether equal cells of `from` have equal cells of `to`, often enough for that to be no accident.
fn determines(from: &[i32], to: &[i32]) -> bool {
    const CELLS: usize = 96;
    const REPEATS: usize = 8;
    let mut repeats = 0;
    for at in 1..from.len().min(CELLS) {
        if let Some(earlier) = from[..at].iter().position(|&cell| cell == from[at]) {
            if to[earlier] != to[at] {
                return false;
            }
            repeats += 1;
        }
    }
    repeats >= REPEATS
}

/// For each element of `whole`, whether it is the next of `part`. Nothing if `part` is not among them.
pub(super) fn kept<'a>(whole: &'a [i32], part: &'a [i32]) -> Option<impl Iterator<Item = bool> + 'a> {
    let matches = move || {
        let mut rest = part.iter().peekable();
        whole.iter().map(move |element| rest.next_if_eq(&element).is_some())
    };
    (whole.len() >= part.len() && matches().filter(|&is_kept| is_kept).count() == part.len()).then(matches)
}
