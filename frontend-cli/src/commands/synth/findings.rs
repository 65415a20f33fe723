//! What a report says beside its answer: how far to trust it, or why there is none.

use exempla_infer::{Assessment, Confidence, Extent, Gap, Miss, Nearest, Part, Question, Report, Value};
use serde_json::json;

use crate::cases::{self, Json, TaskFile};
use crate::input::Input;
use crate::program::Writer;

/// The most misses that a note lists.
const MOST_MISSES: usize = 5;
/// The most characters of a value in a note.
const LONGEST_VALUE: usize = 120;

#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub report: &'a Report,
    pub input: &'a Input,
    pub file: &'a TaskFile,
    /// Whether the answer is kept back, as a coincidence.
    pub is_withheld: bool,
}

/// The keys that `--json` has for findings.
#[derive(serde::Serialize)]
pub struct Trust<'a> {
    confidence: Option<String>,
    probability: Option<f64>,
    coincidence: bool,
    scope: Vec<serde_json::Value>,
    question: Option<serde_json::Value>,
    uncovered: Vec<Uncovered<'a>>,
    nearest: Option<serde_json::Value>,
    likely_typo: Option<usize>,
}

#[derive(serde::Serialize)]
struct Uncovered<'a> {
    input: usize,
    case: &'a str,
    text: String,
}

impl<'a> Findings<'a> {
    pub fn json(self, writer: &Writer<'_>) -> Trust<'a> {
        let value = |value: &Value<'_>| json!(Json(self.file.spelt(value)));
        let assessment = self.report.assessment.as_ref();
        let question = |Question { inputs, output, rivals }: &Question| {
            let rivals = rivals.iter().map(
                |rival| json!({"program": writer.program(&rival.program), "output": value(&rival.output)}),
            );
            json!({
                "inputs": inputs.iter().map(value).collect::<Vec<_>>(),
                "output": value(output),
                "rivals": rivals.collect::<Vec<_>>(),
            })
        };
        let nearest = |Nearest { program, miss_count, misses }: &Nearest| {
            let task = self.file.task();
            let miss = |&Miss { index, ref output }| {
                json!({
                    "example": index,
                    "line": self.file.line(self.input, index),
                    "wanted": value(&cases::example(task, index).1),
                    "output": output.as_ref().map(value),
                })
            };
            json!({
                "code": writer.code(program),
                "program": writer.program(program),
                "miss_count": miss_count,
                "misses": misses.iter().map(miss).collect::<Vec<_>>(),
            })
        };
        let uncovered =
            |gap: &Gap| Uncovered { input: gap.param, case: gap.case.name(), text: self.gap(gap) };
        let extent = |&extent @ Extent { param, part, low, high }: &Extent| {
            let element = if let Part::Element(at) = part { Some(at) } else { None };
            json!({"input": param, "element": element, "low": low, "high": high, "text": extent.of(self.name(param))})
        };
        let shown = assessment.filter(|_| !self.is_withheld);
        Trust {
            confidence: shown.map(|assessment| assessment.confidence.to_string()),
            probability: assessment
                .map(|assessment| (f64::from(assessment.probability) * 1000.0).round() / 1000.0),
            coincidence: assessment.is_some_and(|assessment| assessment.is_coincidence),
            scope: shown.iter().flat_map(|assessment| &assessment.scope).map(extent).collect(),
            question: assessment.and_then(|assessment| assessment.question.as_ref()).map(question),
            uncovered: self.gaps().map(uncovered).collect(),
            nearest: self.report.nearest.as_ref().map(nearest),
            likely_typo: self.report.likely_typo().map(|miss| miss.index),
        }
    }

    /// The same for a person, a paragraph each. One who `was_asked` needs no advice on how to be.
    pub fn notes(self, writer: &Writer<'_>, was_asked: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(assessment) = self.report.assessment.as_ref().filter(|_| !self.is_withheld) {
            notes.push(self.verdict(assessment));
            if assessment.question.is_some() && !was_asked {
                notes.push("  Add that example, or use --interactive.".into());
            }
            notes.extend(self.gaps().map(|gap| format!("not covered: {}", self.gap(gap))));
        }
        if let Some(nearest) = &self.report.nearest {
            let is_answer = self.report.answer.as_ref().filter(|_| !self.is_withheld);
            let is_answer = is_answer.map(|answer| answer.program == nearest.program);
            let subject = match is_answer {
                Some(true) => "the answer",
                Some(false) => "a much simpler function",
                None => "the nearest function",
            };
            let (missed, count) = (nearest.miss_count, self.file.examples.count());
            let code = if is_answer == Some(true) {
                String::new()
            } else {
                format!(":\n\n{}", writer.code(&nearest.program))
            };
            notes.push(format!("{subject} misses {missed} of {count} examples{code}"));
            notes.extend(self.misses());
        }
        notes
    }

    /// A line for each of the first examples that the nearest program misses.
    pub fn misses(self) -> impl Iterator<Item = String> {
        let label = if self.report.likely_typo().is_some() { "likely typo" } else { "missed" };
        let misses = self.report.nearest.iter().flat_map(|nearest| &nearest.misses).take(MOST_MISSES);
        misses.map(move |Miss { index, output }| {
            let line =
                self.file.line(self.input, *index).map(|line| format!(" ({}, line {line})", self.input.name));
            let (inputs, wanted) = cases::example(self.file.task(), *index);
            let [inputs, wanted] = [&inputs[..], &[wanted]].map(|values| self.shown(values));
            let got =
                output.as_ref().map_or("no result".into(), |output| self.shown(std::slice::from_ref(output)));
            let place = format_args!("example {}{}", index + 1, line.unwrap_or_default());
            format!("{label}: {place} says {inputs} -> {wanted}, but the function gives {got}")
        })
    }

    /// The confidence, and the reason for it.
    pub fn verdict(self, assessment: &Assessment) -> String {
        let extents: Vec<_> =
            assessment.scope.iter().map(|extent| extent.of(self.name(extent.param))).collect();
        let reason = match (&assessment.question, assessment.confidence) {
            (Some(question), _) => &self.question(question),
            (_, Confidence::Sure) if extents.is_empty() => {
                "no likely rival fits and disagrees on inputs like these."
            }
            (_, Confidence::Sure) => {
                &format!("no likely rival fits and disagrees for {}.", extents.join(" and "))
            }
            _ => "the examples are too few to vouch for the answer.",
        };
        let percent = (assessment.probability * 100.0).clamp(1.0, 99.0);
        let chance = if assessment.is_coincidence {
            "very probably a coincidence".into()
        } else {
            format!("{percent:.0}% likely to be right")
        };
        format!("{}: {reason} ({chance})", assessment.confidence)
    }

    fn question(self, Question { inputs, output, rivals }: &Question) -> String {
        let others: Vec<_> = rivals.iter().map(|rival| rival.output.clone()).collect();
        let doubt = match others.len() {
            0 => "the examples are too few to vouch for that".to_owned(),
            1 => format!("another function that fits gives {}", self.shown(&others)),
            _ => format!("other functions that fit give {}", self.file.listed(&others, " or ")),
        };
        format!(
            "for {} the answer gives {}, but {doubt}.",
            self.file.listed(inputs, ", "),
            self.file.spelt(output)
        )
    }

    fn gaps(self) -> impl Iterator<Item = &'a Gap> {
        self.report
            .assessment
            .iter()
            .filter(move |_| !self.is_withheld)
            .flat_map(|assessment| &assessment.gaps)
    }

    fn gap(self, gap: &Gap) -> String {
        format!("{} {}", self.name(gap.param), gap.case.always())
    }

    fn name(self, param: usize) -> String {
        let name = self.file.wording.params.get(param).filter(|name| !name.is_empty());
        name.map_or(format!("input {}", param + 1), |name| crate::error::quoted(name).to_string())
    }

    fn shown(self, values: &[Value<'_>]) -> String {
        let text = self.file.listed(values, ", ");
        if text.len() > LONGEST_VALUE { format!("{text:.LONGEST_VALUE$}...") } else { text }
    }
}
