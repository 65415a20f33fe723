//! Figures 2 to 6, averaged over runs.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use exempla_core::search::PAPER_LINES;

use super::experiment::{ABLATIONS, Answers, Round, Run};
use super::plot::{self, Column, Figure, Spread, Style};
use super::tasks::TASKS;
use crate::store;

/// Writes the plots, their tables and the results behind them to `folder`, and returns the tables.
pub fn save(runs: &[Run], folder: &Path) -> Result<String> {
    let seeds = match runs {
        [first, .., last] => format!("seeds {} to {}", first.seed, last.seed),
        _ => runs.iter().map(|run| format!("seed {}", run.seed)).collect(),
    };
    let mut tables = format!("# Results of {seeds}\n");
    let figures = [by_task(runs), corpus_by_round(runs), useful_by_round(runs), ablations(runs), theil(runs)];
    for (figure, number) in figures.iter().zip(2..).filter(|(figure, _)| !figure.rows.is_empty()) {
        let title = format!("Figure {number}: {}", figure.title);
        write!(tables, "\n## {title}\n\n{figure}")?;
        let svg = plot::svg(figure, &format!("{title} ({seeds})"))?;
        store::write(&folder.join(format!("figure-{number}.svg")), svg.as_bytes())?;
    }
    let [before, after] = ENDS.map(|(_, end)| {
        let counts = runs.iter().flat_map(|run| end(run).lengths.into_iter().enumerate());
        Spread::of(counts.flat_map(|(length, count)| std::iter::repeat_n(length as f64, count)))
    });
    writeln!(tables, "\nLines of a training program: {before:.2} before refactoring, {after:.2} after.")?;
    store::write(&folder.join("figures.md"), tables.as_bytes())?;
    store::write(&folder.join("results.json"), &serde_json::to_vec_pretty(runs)?)?;
    Ok(tables)
}

type End = fn(&Run) -> &Round;

const ENDS: [(&str, End); 2] = [
    ("Without refactoring", |run| &run.rounds[0]),
    ("With refactoring", |run| &run.rounds[run.rounds.len() - 1]),
];

fn found(answers: &Answers) -> f64 {
    answers.iter().flatten().count() as f64
}

fn percent_of_tasks(count: f64) -> f64 {
    100.0 * count / TASKS.len() as f64
}

fn by_task(runs: &[Run]) -> Figure {
    let column = |name, attempts: Vec<&Answers>| {
        let rate = |task: usize| {
            Spread::of(attempts.iter().map(|it| 100.0 * f64::from(it[task].is_some()))).mean_only()
        };
        let average = Spread::of(attempts.iter().map(|it| percent_of_tasks(found(it))));
        Column { name, cells: (0..TASKS.len()).map(rate).chain([average]).collect() }
    };
    let guided = ENDS.map(|(name, end)| column(name, runs.iter().map(|run| &end(run).useful).collect()));
    let baseline = column("Genetic programming", runs.iter().flat_map(|run| &run.baseline).collect());
    Figure {
        title: "find rate of each function, %",
        heading: "Function",
        rows: TASKS.iter().map(|task| task.name).chain(["Average"]).map(String::from).collect(),
        columns: guided.into_iter().chain([baseline]).collect(),
        style: Style::Bars,
        decimals: 1,
    }
}

type Measure = (&'static str, fn(&Round) -> f64);

fn by_round(runs: &[Run], title: &'static str, measures: &[Measure]) -> Figure {
    let rounds = 0..runs[0].rounds.len();
    let column = |&(name, measure): &Measure| {
        let cells = rounds.clone().map(|at| Spread::of(runs.iter().map(|run| measure(&run.rounds[at]))));
        Column { name, cells: cells.collect() }
    };
    let (rows, columns) =
        (rounds.clone().map(|at| at.to_string()).collect(), measures.iter().map(column).collect());
    Figure { title, heading: "Rounds of refactoring", rows, columns, style: Style::Lines, decimals: 1 }
}

fn corpus_by_round(runs: &[Run]) -> Figure {
    let measures: [Measure; 2] =
        [("Training", |round| 100.0 * round.training), ("Test", |round| 100.0 * round.test)];
    by_round(runs, "find rate of corpus programs, %", &measures)
}

fn useful_by_round(runs: &[Run]) -> Figure {
    let holding =
        |round: &Round| percent_of_tasks(round.useful.iter().flatten().filter(|it| it.holds).count() as f64);
    let measures: [Measure; 2] = [
        ("Fits the examples", |round| percent_of_tasks(found(&round.useful))),
        ("Right on other inputs", holding),
    ];
    by_round(runs, "find rate of human-useful functions, %", &measures)
}

/// It has no rows if no run had ablations.
fn ablations(runs: &[Run]) -> Figure {
    let runs: Vec<_> = runs.iter().filter(|run| !run.ablations.is_empty()).collect();
    let all = Spread::of(runs.iter().map(|run| found(&run.rounds[0].useful)));
    let others = (0..ABLATIONS.len()).map(|at| Spread::of(runs.iter().map(|run| found(&run.ablations[at]))));
    let names = ["All"].into_iter().chain(ABLATIONS.map(|ablation| ablation.0));
    Figure {
        title: "human-useful functions found, of 20",
        heading: "Requirements",
        rows: names.filter(|_| !runs.is_empty()).map(String::from).collect(),
        columns: vec![Column { name: "Found", cells: [all].into_iter().chain(others).collect() }],
        style: Style::Bars,
        decimals: 1,
    }
}

fn theil(runs: &[Run]) -> Figure {
    let column = |(name, end): (_, End)| {
        let cells = (0..PAPER_LINES).map(|line| Spread::of(runs.iter().map(|run| end(run).theil[line])));
        Column { name, cells: cells.collect() }
    };
    Figure {
        title: "Theil index of each line's options",
        heading: "Line",
        rows: (1..=PAPER_LINES).map(|line| line.to_string()).collect(),
        columns: ENDS.map(column).into(),
        style: Style::Lines,
        decimals: 2,
    }
}
