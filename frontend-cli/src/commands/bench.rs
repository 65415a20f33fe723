//! `exempla bench`: scores a folder of tasks against their hidden tests.

use std::fmt;
use std::path::{Path, PathBuf};

use exempla_core::task::Task;
use exempla_infer::written::Values;
use exempla_infer::{Confidence, Digits, Examples, Report, Runner, Value};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde::Serialize;

use crate::cases::{self, TaskFile, Wanted};
use crate::error::{Error, Result, quoted};
use crate::input::{Input, counted};
use crate::options::{Emit, Format};
use crate::output;
use crate::program::Code;
use crate::search::{self, Count, Figures};

const TESTS_SUFFIX: &str = ".tests.json";
/// A program that takes more steps than this on one test has failed it.
const FUEL: u64 = 200_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of NAME.json, the examples, and NAME.tests.json, the hidden tests
    folder: PathBuf,
    /// Score only these tasks
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Also alter one output of each task that is right, and see whether that example is named as a typo
    #[arg(long)]
    typos: bool,
    #[command(flatten)]
    format: Format,
    /// Print each answer too, as a program or in the language given
    #[arg(long, value_name = "LANGUAGE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "program", ignore_case = true)]
    programs: Option<Emit>,
    #[command(flatten)]
    search: search::Options,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
enum Verdict {
    Right,
    Overfit,
    None,
    Broken,
}

impl From<Verdict> for &str {
    fn from(verdict: Verdict) -> Self {
        ["right", "overfit", "none", "broken"][verdict as usize]
    }
}

#[derive(Serialize)]
struct Score {
    name: String,
    verdict: Verdict,
    confidence: Option<String>,
    probability: Option<f32>,
    /// With `--typos`: whether the altered example was named.
    typo_named: Option<bool>,
    /// The work and the candidates from which on the answer was right.
    right_at: Option<u64>,
    right_among: Option<u64>,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
}

#[derive(Serialize)]
struct Summary {
    total: usize,
    right: usize,
    overfit: usize,
    none: usize,
    broken: usize,
    /// The tasks whose files could not be read, which are not in the total.
    skipped: usize,
    /// The answers marked sure that are right, and that are not.
    sure_right: usize,
    sure_wrong: usize,
    typos: usize,
    typos_named: usize,
    /// Over the right answers.
    median_seconds: Option<f64>,
    median_work: Option<u64>,
}

#[derive(Serialize)]
struct Json<'a> {
    tasks: &'a [Score],
    summary: &'a Summary,
}

pub fn run(arguments: Arguments) -> Result {
    let names = task_names(&arguments.folder, &arguments.only)?;
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let synthesizer = arguments.search.synthesizer(arguments.search.hints(Digits::Usual)?)?;
    let code = Code { emit: arguments.programs, ..Code::default() };
    let mut runner = Runner::default();
    runner.fuel = FUEL;

    let mut scores = Vec::new();
    let mut skipped = 0;
    let mut examples_read = 0;
    let mut tests_read = 0;
    for name in &names {
        let (input, file, tests) = match read_task(&arguments, name) {
            Ok(task) => task,
            Err(cause) => {
                output::note(format_args!("exempla: skipped {}: {cause}", quoted(name)));
                skipped += 1;
                continue;
            }
        };
        examples_read += file.examples.count();
        tests_read += tests.examples.count();
        let mut sightings = Vec::<Report>::new();
        let watch = |report: &Report| {
            if sightings.last().is_none_or(|last| last.answer != report.answer) {
                sightings.push(report.clone());
            }
        };
        let report = search::solve(&synthesizer, file.task(), watch).map_err(|cause| input.error(cause))?;
        let answer = report.credible_answer().map(|answer| &answer.program);
        let verdict = match answer {
            None => Verdict::None,
            Some(answer) if runner.misses(answer, file.task()).count() > synthesizer.hints.allowed_misses => {
                Verdict::Broken
            }
            Some(answer) if runner.first_miss(answer, tests.task()).is_some() => Verdict::Overfit,
            Some(_) => Verdict::Right,
        };
        let is_right = |seen: &&Report| {
            seen.answer
                .as_ref()
                .is_some_and(|answer| runner.first_miss(&answer.program, tests.task()).is_none())
        };
        let first_right = (verdict == Verdict::Right)
            .then(|| sightings.iter().rev().take_while(is_right).last().unwrap_or(&report));
        let (right_at, right_among) = first_right.map(|seen| (seen.work, seen.candidates)).unzip();
        let shown = answer.filter(|_| arguments.programs.is_some());
        let writer = code
            .writer(file.task().signature(), file.wording.style(name), synthesizer.hints.forbidden)?
            .or_types(file.values.types());
        let mut typo_named = None;
        if arguments.typos
            && verdict == Verdict::Right
            && let Some((index, altered)) = with_typo(file.task(), name, synthesizer.settings.seed)
            && let Some(task) = altered.task()
        {
            let report = search::solve(&synthesizer, task, |_| {}).map_err(|cause| input.error(cause))?;
            typo_named = Some(report.likely_typo().is_some_and(|miss| miss.index == index));
        }
        if synthesizer.settings.cancel.is_set() {
            break;
        }
        let score = Score {
            name: name.clone(),
            verdict,
            confidence: answer
                .and(report.assessment.as_ref())
                .map(|assessment| assessment.confidence.to_string()),
            probability: report.assessment.as_ref().map(|assessment| assessment.probability),
            typo_named,
            right_at,
            right_among,
            figures: (&report).into(),
            code: shown.map(|answer| writer.code(answer)),
        };
        if !arguments.format.json {
            output::print(format_args!("{name:width$}  {score}"))?;
        }
        scores.push(score);
    }

    let folder = arguments.folder.display();
    if skipped == names.len() {
        return Err(Error::bad_input(format_args!("{folder} has no task that can be read")));
    }
    let read = [(scores.len(), "task"), (examples_read, "example"), (tests_read, "test")];
    let [tasks, examples, tests] = read.map(|(count, noun)| counted(count, noun));
    output::note(format_args!("read {tasks} from {folder}: {examples}, {tests}"));
    let summary = Summary::of(&scores, skipped);
    if arguments.format.json {
        output::print_json(&Json { tasks: &scores, summary: &summary })?;
    } else {
        output::print(&summary)?;
    }
    if scores.len() + skipped < names.len() {
        return Err(Error::NotFound(format!("interrupted after {} of {} tasks", scores.len(), names.len())));
    }
    Ok(())
}

/// A task's file, its examples and its hidden tests.
fn read_task(arguments: &Arguments, name: &str) -> Result<(Input, TaskFile, TaskFile)> {
    let read = |suffix, values, wanted| {
        let input = Input::read(&arguments.folder.join(format!("{name}{suffix}")))?;
        let file = TaskFile::read(&input, values, arguments.search.tolerance(), wanted)?;
        Ok((input, file))
    };
    let (input, file) = read(".json", Values::default(), Wanted::default())?;
    let params: Vec<_> = file.wording.params.iter().map(String::as_str).collect();
    let (tests_input, tests) = read(
        TESTS_SUFFIX,
        Values::default().expecting(file.task().signature()).with_text(file.task().text()),
        Wanted { params: &params, ..Wanted::default() },
    )?;
    if file.task().signature().params() != tests.task().signature().params() {
        return Err(tests_input.error("the tests and the examples have different inputs"));
    }
    Ok((input, file, tests))
}

/// The examples with one output altered as by a slip, and that one's index: a yes or no is reversed, and
/// a number or an element is off by 1 to 9 or by 10 to 90. There are none if every slip is a plain contradiction.
fn with_typo(task: Task<'_>, name: &str, seed: u64) -> Option<(usize, Examples)> {
    let mut random = SplitMix64::seed_from_u64(
        name.bytes().fold(seed, |seed, letter| seed.rotate_left(7) ^ u64::from(letter)),
    );
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    let first = below(task.count());
    (first..task.count()).chain(0..first).find_map(|altered| {
        let size = ((1 + below(9)) * [1, 10][below(2)]) as i32;
        let error =
            size.wrapping_add_unsigned(task.tolerance().wrapping_mul(2)).wrapping_mul([1, -1][below(2)]);
        let mut examples = Examples::within(task.tolerance());
        for index in 0..task.count() {
            let (inputs, mut output) = cases::example(task, index);
            match &mut output {
                _ if index != altered => {}
                Value::YesNo(yes) => *yes = !*yes,
                Value::Number(number) => *number = number.wrapping_add(error),
                Value::Array(elements) | Value::Text(elements) if elements.is_empty() => return None,
                Value::Text(bytes) => {
                    let at = below(bytes.len());
                    bytes.to_mut()[at] ^= 1;
                }
                Value::Array(elements) => {
                    let at = below(elements.len());
                    elements.to_mut()[at] = elements[at].wrapping_add(error);
                }
            }
            examples.push(&inputs, &output).ok()?;
        }
        Some((altered, examples))
    })
}

/// The tasks to score, in order.
fn task_names(folder: &Path, only: &[String]) -> Result<Vec<String>> {
    let place = folder.display();
    let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.map_err(|cause| Error::bad_input(format_args!("cannot read {place}: {cause}")))?;
    let files = entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<_> =
        files.filter_map(|file| file.strip_suffix(TESTS_SUFFIX).map(str::to_owned)).collect();
    if let Some(missing) = only.iter().find(|name| !names.contains(name)) {
        return Err(Error::bad_input(format_args!("{place} has no task named {}", quoted(missing))));
    }
    if names.is_empty() {
        return Err(Error::bad_input(format_args!("{place} has no file named NAME{TESTS_SUFFIX}")));
    }
    names.retain(|name| only.is_empty() || only.contains(name));
    names.sort_unstable();
    Ok(names)
}

impl Summary {
    fn of(scores: &[Score], skipped: usize) -> Self {
        let with = |verdict| scores.iter().filter(move |score| score.verdict == verdict);
        let right =
            |figure: fn(&Figures) -> f64| median(with(Verdict::Right).map(|score| figure(&score.figures)));
        let sure = scores.iter().filter(|score| score.confidence == Some(Confidence::Sure.to_string()));
        let typos = scores.iter().filter_map(|score| score.typo_named);
        Self {
            total: scores.len(),
            right: with(Verdict::Right).count(),
            overfit: with(Verdict::Overfit).count(),
            none: with(Verdict::None).count(),
            broken: with(Verdict::Broken).count(),
            skipped,
            sure_right: sure.clone().filter(|score| score.verdict == Verdict::Right).count(),
            sure_wrong: sure.filter(|score| score.verdict != Verdict::Right).count(),
            typos: typos.clone().count(),
            typos_named: typos.filter(|&named| named).count(),
            median_seconds: right(|figures| figures.seconds),
            median_work: right(|figures| figures.work as f64).map(|work| work as u64),
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[values.len() / 2]))
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Figures { cost, search, work, seconds, .. } = self.figures;
        let confidence = self.confidence.as_deref().unwrap_or_default();
        write!(
            f,
            "{:8}{confidence:6}{:9.1} ms{:>8} work",
            <&str>::from(self.verdict),
            seconds * 1e3,
            Count(work)
        )?;
        if let Some((cost, search)) = cost.zip(search) {
            write!(f, "{cost:5} bits  {search}")?;
        }
        writeln!(
            f,
            "{}",
            self.typo_named.map_or("", |named| if named { ", typo named" } else { ", typo missed" })
        )?;
        self.code.iter().try_for_each(|code| writeln!(f, "{code}"))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { total, right, overfit, none, broken, .. } = self;
        write!(f, "{right}/{total} right, {overfit} overfit, {none} none, {broken} broken")?;
        if self.skipped > 0 {
            write!(f, ", {} skipped", self.skipped)?;
        }
        if let Some((seconds, work)) = self.median_seconds.zip(self.median_work) {
            write!(f, "; median {:.1} ms, {} work", seconds * 1e3, Count(work))?;
        }
        write!(f, "; sure: {} right, {} wrong", self.sure_right, self.sure_wrong)?;
        if self.typos > 0 {
            write!(f, "; typos named: {}/{}", self.typos_named, self.typos)?;
        }
        writeln!(f)
    }
}
