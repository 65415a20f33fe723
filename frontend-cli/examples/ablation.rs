//! Prints the ablation table of docs/guide.md by running `exempla bench` once for each row and folder.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use serde::Deserialize;

/// A task is hard if either of two rows needs this much work for its answer.
const HARD: f64 = 10e6;

#[derive(Parser)]
struct Arguments {
    /// Folders of tasks. Those with the same last name share a column
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The options of one row, such as "--without bank". A row without the guide comes first
    #[arg(long = "row", allow_hyphen_values = true)]
    rows: Vec<String>,
    /// The most work for one task
    #[arg(long, default_value = "300M")]
    budget: String,
    /// The command to measure
    #[arg(long, default_value = "target/release/exempla")]
    command: PathBuf,
}

#[derive(Deserialize)]
struct Bench {
    tasks: Vec<Score>,
}

#[derive(Clone, Deserialize)]
struct Score {
    verdict: String,
    right_at: Option<f64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let mut unguided = None;
    for row in ["--without guide"].into_iter().chain(arguments.rows.iter().map(String::as_str)) {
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
        let unguided: &Vec<Score> = unguided.get_or_insert_with(|| scores.clone());
        let both =
            unguided.iter().zip(&scores).filter_map(|(theirs, ours)| theirs.right_at.zip(ours.right_at));
        let logs: Vec<_> =
            both.filter(|works| works.0.max(works.1) >= HARD).map(|works| (works.0 / works.1).ln()).collect();
        println!(
            " {:.1}x on {} hard tasks |",
            (logs.iter().sum::<f64>() / logs.len() as f64).exp(),
            logs.len()
        );
    }
    Ok(())
}
