//! Prints the ablation table of docs/guide.md by running `exempla bench` once for each row and folder.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use serde::Deserialize;

/// A task is hard if hand-set costs try this many candidates before its answer.
const HARD: u64 = 100_000;

#[derive(Parser)]
struct Arguments {
    /// Folders of tasks. Those with the same last name share a column
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The options of one row, such as "--without bank". A row for hand-set costs comes first
    #[arg(long = "row", allow_hyphen_values = true)]
    rows: Vec<String>,
    /// The most work for one task
    #[arg(long, default_value = "600M")]
    budget: String,
    /// The command to measure
    #[arg(long, default_value = "target/release/exempla")]
    command: PathBuf,
}

#[derive(Deserialize)]
struct Bench {
    tasks: Vec<Score>,
}

#[derive(Deserialize)]
struct Score {
    verdict: String,
    work: f64,
    right_at: Option<f64>,
    right_among: Option<u64>,
}

impl Score {
    /// The work to the first sight of a right answer and to the stop. A miss never ends.
    fn works(&self) -> [f64; 2] {
        self.right_at.map_or([f64::INFINITY; 2], |right_at| [right_at, self.work])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let mut hand_set = Vec::new();
    for row in ["--hand-set"].into_iter().chain(arguments.rows.iter().map(String::as_str)) {
        let (mut scores, mut columns) = (Vec::new(), BTreeMap::<_, [usize; 3]>::new());
        for folder in &arguments.folders {
            let mut command = Command::new(&arguments.command);
            command.arg("bench").arg(folder).args([
                "--json",
                "--threads",
                "1",
                "--budget",
                &arguments.budget,
            ]);
            let output = command.args(row.split_whitespace()).output()?;
            let bench: Bench = serde_json::from_slice(&output.stdout)
                .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?;
            let [right, overfit, total] = columns.entry(folder.file_name().unwrap_or_default()).or_default();
            *right += bench.tasks.iter().filter(|score| score.verdict == "right").count();
            *overfit += bench.tasks.iter().filter(|score| score.verdict == "overfit").count();
            *total += bench.tasks.len();
            scores.extend(bench.tasks);
        }
        print!("| `{row}` |");
        for (name, [right, overfit, total]) in columns {
            print!(" {} {right}/{total} ({overfit}) |", name.display());
        }
        if hand_set.is_empty() {
            hand_set = scores;
            println!(" {} hard tasks |", hand_set.iter().filter(|score| is_hard(score)).count());
        } else {
            println!(" {:.1}x | {:.1}x |", gain(&hand_set, &scores, 0), gain(&hand_set, &scores, 1));
        }
    }
    Ok(())
}

fn is_hard(score: &Score) -> bool {
    score.right_among >= Some(HARD)
}

/// The median, over hard tasks, of one of the hand-set [`Score::works`] divided by ours.
fn gain(hand_set: &[Score], ours: &[Score], which: usize) -> f64 {
    let hard = hand_set.iter().zip(ours).filter(|pair| is_hard(pair.0));
    let mut gains: Vec<_> = hard.map(|(theirs, ours)| theirs.works()[which] / ours.works()[which]).collect();
    gains.sort_by(f64::total_cmp);
    gains.get(gains.len().saturating_sub(1) / 2).copied().unwrap_or(f64::NAN)
}
