//! Scores a folder of tasks on the firmware, and checks that its desktop build learns the same programs.
//!
//! `tests/hosts/firmware` runs this. The device searches in stages, each a tenth longer than all before it,
//! so the stage in which its answer last changed says when that was found.

use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: device_suite FOLDER INSTRUCTIONS DESKTOP EMULATOR [ARGUMENT]...";
const FIRST_STAGE: u64 = 500_000;
/// The last slice starts at least this long before the limit.
const LONGEST_SLICE: u64 = 3_000_000;

#[derive(Deserialize)]
struct Task {
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    inputs: Vec<Value>,
    output: Value,
}

impl Task {
    fn read(path: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }

    /// A line for each example, from its inputs and its output.
    fn lines(&self, line: impl Fn(String, &Value) -> String) -> String {
        let inputs = |example: &Example| example.inputs.iter().map(|input| format!("{input} ")).collect();
        self.examples.iter().map(|example| line(inputs(example), &example.output)).collect()
    }
}

/// The firmware's reply to `learn` and `save`.
#[derive(Clone, Copy)]
struct Stage<'a> {
    report: &'a str,
    program: &'a str,
}

impl<'a> Stage<'a> {
    fn all(transcript: &'a str) -> impl Iterator<Item = Self> {
        let replies = transcript.split(" work ").skip(1).filter_map(|reply| reply.split_once('\n'));
        // Each reply ends with the first word of the next.
        replies.map(|(report, rest)| Self {
            report,
            program: rest.rsplit_once('\n').map_or("", |parts| parts.0),
        })
    }

    /// The work granted and spent, and the program: all that does not depend on the machine.
    fn outcome(self) -> (Option<&'a str>, &'a str) {
        (self.report.split('#').next(), self.program)
    }

    /// The work granted and spent, the instructions, the longest slice and the stack.
    fn figures(self) -> Result<[u64; 5]> {
        let numbers: Vec<u64> = self.report.split(' ').filter_map(|word| word.parse().ok()).collect();
        numbers.try_into().map_err(|_| format!("not a report: {}", self.report).into())
    }
}

fn converse(command: &[String], session: &str) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(session.as_bytes())?;
    input.rewind()?;
    let ended = Command::new(&command[0]).args(&command[1..]).stdin(input).output()?;
    let transcript = String::from_utf8(ended.stdout)?;
    if ended.status.success() {
        Ok(transcript)
    } else {
        Err(format!("{} failed:\n{transcript}", command[0]).into())
    }
}

/// The numbers of a result, as 32 bits each.
fn numbers(value: &Value) -> Vec<Option<i32>> {
    let number =
        |value: &Value| value.as_i64().or(value.as_bool().map(i64::from)).map(|number| number as i32);
    value.as_array().map_or_else(|| vec![number(value)], |array| array.iter().map(number).collect())
}

struct Score {
    verdict: &'static str,
    is_sure: bool,
    found_at: u64,
    /// As [`Stage::figures`].
    figures: [u64; 5],
}

fn score(task: &Task, tests: &Task, limit: u64, desktop: &[String], device: &[String]) -> Result<Score> {
    let examples = task.lines(|inputs, output| format!("example {inputs}-> {output}\n"));
    let (mut session, last) = (examples.clone(), limit.saturating_sub(LONGEST_SLICE));
    let early =
        std::iter::successors(Some(FIRST_STAGE), |end| Some(end + end / 10)).take_while(|&end| end < last);
    for end in early.chain([last]) {
        writeln!(session, "learn {limit} {end}\nsave")?;
    }
    let transcript = converse(device, &(session + &tests.lines(|inputs, _| format!("run {inputs}\n"))))?;
    let lines: Vec<_> = transcript.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    let (learning, results) = lines.split_at(lines.len().saturating_sub(tests.examples.len()));
    let learning = learning.concat();
    let stages: Vec<_> = Stage::all(&learning).collect();
    // Once the search has finished, further stages add only their first slice.
    let last = *stages.get(learning.matches("paused work ").count()).or(stages.last()).ok_or("no report")?;
    let figures = last.figures()?;

    let again = converse(desktop, &format!("{examples}learn {}\nsave\n", figures[0]))?;
    if Stage::all(&again).next().is_none_or(|stage| stage.outcome() != last.outcome()) {
        return Err(
            format!("the device gave\n{}\n{}\nand the desktop\n{again}", last.report, last.program).into()
        );
    }
    let passes = |(result, test): (&&str, &Example)| {
        serde_json::from_str(result).is_ok_and(|result| numbers(&result) == numbers(&test.output))
    };
    let verdict = match results.iter().zip(&tests.examples).all(passes) {
        _ if figures[2] > limit => "late",
        true => "right",
        false if last.program.starts_with("error") => "none",
        false => "overfit",
    };
    let found = stages.iter().find(|stage| stage.program == last.program).unwrap_or(&last);
    Ok(Score { verdict, is_sure: last.report.contains(" sure"), found_at: found.figures()?[2], figures })
}

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, limit, _, _, ..] = &arguments[..] else { return Err(USAGE.into()) };
    let (folder, limit) = (Path::new(folder), limit.parse()?);
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".tests.json").map(str::to_owned));
    }
    names.sort_unstable();

    let mut scores = Vec::new();
    for name in &names {
        let read = |suffix| Task::read(&folder.join(format!("{name}{suffix}")));
        let score = score(&read(".json")?, &read(".tests.json")?, limit, &arguments[2..3], &arguments[3..])
            .map_err(|cause| format!("{name}: {cause}"))?;
        let Score { verdict, is_sure, found_at, figures: [work, _, instructions, slice, _] } = score;
        let sure = if is_sure { "sure" } else { "" };
        println!(
            "{name:28}{verdict:8}{sure:5}{found_at:11} to the answer{instructions:11} in all{slice:8} a slice{work:9} work"
        );
        scores.push(score);
    }

    let with = |verdict| scores.iter().filter(move |score| score.verdict == verdict);
    let median = |figure: fn(&Score) -> u64| {
        let mut values: Vec<_> = with("right").map(figure).collect();
        values.sort_unstable();
        values.get(values.len() / 2).map_or(0.0, |&value| value as f64 / 1e6)
    };
    let most = |figure: usize| scores.iter().map(|score| score.figures[figure]).max().unwrap_or(0);
    println!(
        "{}/{} right ({} sure), {} overfit ({} sure) at {}M instructions; median {:.1}M to the answer, {:.1}M in all; longest-slice {}, stack {}",
        with("right").count(),
        scores.len(),
        with("right").filter(|score| score.is_sure).count(),
        with("overfit").count(),
        with("overfit").filter(|score| score.is_sure).count(),
        limit / 1_000_000,
        median(|score| score.found_at),
        median(|score| score.figures[2]),
        most(3),
        most(4),
    );
    Ok(())
}
