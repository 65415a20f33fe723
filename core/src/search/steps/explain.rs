//! Says in words which steps were tried.

use core::fmt::{self, Display, Formatter};

use super::backward::{GoalId, Part};
use super::pool::{Id, NONE, flag};
use super::rank::Question;
use super::rules::Rules;
use super::step::{Cut, Scalar, Segments, Selection, Step};
use super::{Steps, Subtask};
use crate::lang::Form;
use crate::lang::text::Character;

/// The most goals, and the most smaller tasks, that are listed.
const LISTED: usize = 8;

/// Something of a search that can be displayed.
struct Shown<'a, 'm, T>(&'a Steps<'m>, T);

impl Steps<'_> {
    /// Writes whole lines: how far the pool got, the goals, the smaller tasks with the most work, and the
    /// steps of its best program.
    pub(crate) fn explain(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        if self.goals.list.is_empty() {
            return Ok(());
        }
        let (values, level) = (self.evaluator.pool.count(), self.cursor.level);
        writeln!(f, "forward steps made {values} values, up to level {level}")?;
        for (at, goal) in (0..).zip(&self.goals.list).filter(|goal| goal.1.odds <= super::AIMED).take(LISTED)
        {
            let Some(split) = goal.split else { continue };
            // A step with two unknown parts is listed with the first.
            if !split.parts.iter().any(|part| matches!(*part, Part::Wanted(other) if other < at)) {
                write!(f, "backward: {} = ", Shown(self, split.parent))?;
                self.write_step(
                    f,
                    split.rule,
                    &mut split
                        .parts
                        .iter()
                        .filter(|part| !matches!(part, Part::Known(NONE)))
                        .map(|&part| Shown(self, part)),
                )?;
                writeln!(f)?;
            }
        }
        let tried = (1..=super::MOST_ATTEMPTS).rev().flat_map(|attempts| {
            self.subtasks[..self.subtask_count].iter().filter(move |subtask| subtask.attempts == attempts)
        });
        tried.take(LISTED).try_for_each(|&subtask| writeln!(f, "tried: {}", Shown(self, subtask)))?;
        if let Some((best, _)) = self.accepted.or(self.goals.list[0].best) {
            writeln!(f, "best: output = {}", Shown(self, best))?;
        }
        Ok(())
    }

    fn write_step(
        &self,
        f: &mut dyn fmt::Write,
        rule: u16,
        arguments: &mut dyn Iterator<Item = impl Display>,
    ) -> fmt::Result {
        let rule = self.evaluator.rules.get(rule).ok_or(fmt::Error)?;
        if let Some(segments) = rule.over {
            write!(f, "{}_", segments_name(segments))?;
        }
        match rule.step {
            Step::Apply(Scalar::Op(op)) if op.form() == Form::Infix => {
                let (a, b) = arguments.next().zip(arguments.next()).ok_or(fmt::Error)?;
                return write!(f, "({a} {} {b})", op.spelling());
            }
            Step::Apply(scalar) => write!(f, "{}(", ScalarName(self.evaluator.rules, scalar))?,
            Step::Fold(scalar)
            | Step::Scan(scalar)
            | Step::Adjacent(scalar)
            | Step::Pairs(scalar)
            | Step::Cross(scalar)
            | Step::Chains { relation: scalar, .. } => {
                write!(f, "{}({}, ", step_name(rule.step), ScalarName(self.evaluator.rules, scalar))?;
            }
            Step::Range { low: Some(low), .. } => write!(f, "{}({low}, ", step_name(rule.step))?,
            step => write!(f, "{}(", step_name(step))?,
        }
        for (at, argument) in arguments.enumerate() {
            write!(f, "{}{argument}", if at == 0 { "" } else { ", " })?;
        }
        f.write_str(")")
    }
}

impl Display for Shown<'_, '_, Id> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(steps, id) = *self;
        let value = steps.evaluator.pool.value(id);
        match steps.evaluator.rules.get(value.rule).ok_or(fmt::Error)?.step {
            Step::Input => write!(f, "input{}", value.datum + 1),
            Step::Const if value.has(flag::SEQUENCE) => {
                let bytes = steps.evaluator.pool.row(id, 0).iter();
                f.write_str("\"")?;
                bytes.map(|&byte| (byte as u8).escape_ascii()).try_for_each(|byte| byte.fmt(f))?;
                f.write_str("\"")
            }
            Step::Const if steps.evaluator.costs.characters().has(value.datum) => {
                Character(value.datum as u8).fmt(f)
            }
            Step::Const => value.datum.fmt(f),
            Step::Solved if value.source == NONE => f.write_str("bank()"),
            Step::Solved => write!(f, "bank({})", Shown(steps, value.source)),
            _ => steps.write_step(f, value.rule, &mut value.arguments().map(|id| Shown(steps, id))),
        }
    }
}

impl Display for Shown<'_, '_, GoalId> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.1 == 0 { f.write_str("output") } else { write!(f, "goal{}", self.1) }
    }
}

impl Display for Shown<'_, '_, Part> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Part::Known(id) => Shown(self.0, id).fmt(f),
            Part::Wanted(goal) => Shown(self.0, goal).fmt(f),
        }
    }
}

pub(super) struct ScalarName<'a>(pub(super) Rules<'a>, pub(super) Scalar);

impl Display for ScalarName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Scalar::Op(op) => f.write_str(op.spelling()),
            Scalar::Idiom(idiom) => write!(f, "{idiom:?}"),
            Scalar::Call(at) => f.write_str(self.0.library.function(at).name()),
            Scalar::Fields(bits) => write!(f, "fields_{bits}"),
            Scalar::Index => f.write_str("element"),
        }
    }
}

impl Display for Shown<'_, '_, Subtask> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(steps, Subtask { subject, goal, question, .. }) = *self;
        let (goal, subject) = (Shown(steps, goal), Shown(steps, subject));
        match Question::ALL[usize::from(question)] {
            Question::Finish => write!(f, "{goal} from the numbers made so far"),
            Question::Linear => write!(f, "{goal} as a linear recurrence on {subject}"),
            Question::Cases => write!(f, "{goal} by cases"),
            Question::ElementCases => write!(f, "each cell of {goal} by cases, from that of {subject}"),
            Question::Loop => write!(f, "{goal} from {subject}"),
            Question::With => write!(f, "{goal} with {subject}"),
            Question::Element => write!(f, "each cell of {goal} from that of {subject}"),
            Question::Recurrence => write!(f, "each cell of {goal} from the one before, and {subject}"),
            Question::Table => write!(f, "each cell of {goal} from all those before, and {subject}"),
            Question::Segment => write!(f, "each cell of {goal} from a segment, as long as {subject}"),
            Question::Keeps => write!(f, "which of {subject} are in {goal}"),
            Question::KeepsAfter => write!(f, "which of {subject} are in {goal}, given the last"),
            Question::KeepsBeside => write!(f, "which of {subject} are in {goal}, given those before"),
        }
    }
}

pub(super) fn step_name(step: Step) -> &'static str {
    match step {
        Step::Len => "len",
        Step::First | Step::FirstOr(_) => "first",
        Step::Last => "last",
        Step::Mean => "mean",
        Step::Indices => "indices",
        Step::Range { through: false, .. } => "range",
        Step::Range { through: true, .. } => "range_through",
        Step::Slice(Cut::Before) => "before",
        Step::Slice(Cut::Through) => "through",
        Step::Slice(Cut::From) => "from",
        Step::Slice(Cut::After) => "after",
        Step::Slice(Cut::Last) => "take_last",
        Step::Slice(Cut::ButLast) => "drop_last",
        Step::Slice(Cut::Inner) => "trim",
        Step::Slice(Cut::Between | Cut::Spanning) => "slice",
        Step::Slice(Cut::Every(0)) => "every",
        Step::Slice(Cut::Every(_)) => "every_from_second",
        Step::Reversed => "reversed",
        Step::Sorted { descending: false } => "sorted",
        Step::Sorted { descending: true } => "sorted_descending",
        Step::Fold(_) => "fold",
        Step::Scan(_) => "scan",
        Step::Adjacent(_) => "adjacent",
        Step::Pairs(_) => "pairs",
        Step::Cross(_) => "cross",
        Step::Select(Selection::Where) | Step::Sift => "filter",
        Step::Select(Selection::While) => "take_while",
        Step::Select(Selection::Since) => "skip_until",
        Step::Select(Selection::Places) => "positions",
        Step::Chains { sums: false, .. } => "chain_lengths",
        Step::Chains { sums: true, .. } => "chain_sums",
        Step::Concat => "concat",
        Step::Repeat => "repeat_each",
        Step::Either => "either",
        Step::Read(_) | Step::Over(_) => "joined",
        Step::Input | Step::Const | Step::Apply(_) | Step::Solved => "",
    }
}

pub(super) fn segments_name(segments: Segments) -> &'static str {
    match segments {
        Segments::Earlier => "earlier",
        Segments::Prefixes => "prefix",
        Segments::Suffixes => "suffix",
        Segments::Later => "later",
        Segments::Windows => "window",
        Segments::Chunks => "chunk",
        Segments::Columns => "column",
        Segments::Slices => "slice",
        Segments::Runs => "run",
        Segments::Fields => "field",
        Segments::Split => "split",
    }
}
