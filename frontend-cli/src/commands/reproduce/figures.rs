//! Figures 3 and 4: a tour's length by EM iteration, for each n-gram order and each prune width.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use exempla_core::em::MAX_ORDER;
use exempla_core::tour::{Cities, City, Error, Length, Options, Route, Salesperson};
use exempla_infer::{Settings, TourMethod};

use crate::commands::tour::Problem;
use crate::error::Result;
use crate::input::Input;
use crate::output;
use crate::plot::{self, Chart, Mark, Series};
use crate::progress::Progress;

/// The paper averages three runs, and its Figure 4 uses trigrams.
const RUNS: u64 = 3;
const FIGURE_4_ORDER: usize = 3;

/// An n-gram order and a prune width.
type Setup = (usize, usize);

pub fn run(input: &Input, problem: &Problem, width: usize, settings: &Settings, folder: &Path) -> Result {
    let cities = problem.cities(input)?;
    let scale = problem.scale(cities).unwrap_or(1.0);
    let orders = (1..=MAX_ORDER).map(|order| (format!("{order}-gram"), (order, width)));
    let widths = (0..5)
        .rev()
        .map(|halvings| (format!("width {}", width >> halvings), (FIGURE_4_ORDER, width >> halvings)));
    let figures = [
        (3, format!("n-gram order, at width {width}"), orders.collect::<Vec<_>>()),
        (4, format!("prune width, with {FIGURE_4_ORDER}-grams"), widths.collect()),
    ];
    let setups = figures.iter().flat_map(|(_, _, lines)| lines).map(|&(_, setup)| setup).collect();
    let measured = Salesperson::paper(cities).and_then(|_| {
        let method = TourMethod::Improved(Options::default());
        let best = exempla_infer::tour(cities, Route::default(), method, settings, &mut |_| {})?;
        Ok((best.length, mean_lengths(cities, setups, settings)?))
    });
    let (best, means) = measured.map_err(|cause| input.error(cause))?;

    for (number, subject, lines) in figures {
        let line = |label, lengths: &[f64]| {
            Series::new(
                label,
                Mark::Line,
                (0..).map(f64::from).zip(lengths.iter().map(|length| length / scale)),
            )
        };
        let level =
            |label: &str, length: Length| line(label.into(), &vec![length as f64; means[&lines[0].1].len()]);
        let mut series: Vec<_> =
            lines.iter().map(|(label, setup)| line(label.clone(), &means[setup])).collect();
        series.extend([level("greedy", greedy(cities)), level("best found", best)]);
        let title = format!("Figure {number}: {subject} ({}, mean of {RUNS} runs)", problem.name);
        let chart = Chart {
            title,
            x_label: "EM iterations".into(),
            y_label: "tour length".into(),
            series,
            ..Chart::default()
        };
        output::print(table(&chart))?;
        plot::save(&folder.join(format!("figure-{number}.svg")), &[chart])?;
    }
    Ok(())
}

/// For each setup, the mean length after each iteration. Its runs share the threads.
fn mean_lengths(
    cities: Cities,
    setups: BTreeSet<Setup>,
    settings: &Settings,
) -> Result<BTreeMap<Setup, Vec<f64>>, Error> {
    let runs: Vec<_> = setups.into_iter().flat_map(|setup| (0..RUNS).map(move |run| (setup, run))).collect();
    let (mut means, mut progress) = (BTreeMap::<Setup, Vec<f64>>::new(), Progress::new());
    let measure = |&((order, width), run): &(Setup, u64)| {
        let settings = Settings { seed: settings.seed.wrapping_add(run), ..settings.clone() };
        exempla_infer::paper_tour_lengths(cities, order, width, &settings)
    };
    for (index, together) in runs.chunks(settings.threads.get()).enumerate() {
        progress.show(format_args!("{} of {} runs", index * settings.threads.get(), runs.len()));
        let results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = together.iter().map(|run| scope.spawn(|| measure(run))).collect();
            threads.into_iter().map(|thread| thread.join().expect("runs do not panic")).collect()
        });
        for (&(setup, _), lengths) in together.iter().zip(results) {
            let lengths = lengths?;
            let mean = means.entry(setup).or_insert_with(|| vec![0.0; lengths.len()]);
            mean.iter_mut().zip(lengths).for_each(|(mean, length)| *mean += length as f64 / RUNS as f64);
        }
    }
    Ok(means)
}

/// The tour that always goes to the nearest unvisited city, from the first.
fn greedy(cities: Cities) -> Length {
    let mut order: Vec<_> = (0..cities.count() as City).collect();
    for at in 1..order.len() {
        let nearest = (at..order.len())
            .min_by_key(|&index| (cities.distance(order[at - 1], order[index]), order[index]));
        order.swap(at, nearest.unwrap_or(at));
    }
    cities.length(&order)
}

fn table(chart: &Chart) -> String {
    let row = |label: &str, cells: Vec<String>| {
        format!("{label:<12}{}\n", cells.iter().map(|cell| format!(" {cell:>7}")).collect::<String>())
    };
    let head = row("iterations", chart.series[0].points.iter().map(|point| point.0.to_string()).collect());
    let cell = |&(_, length): &(f64, f64)| format!("{length:.*}", if length < 1000.0 { 3 } else { 0 });
    let rows = chart.series.iter().map(|series| row(&series.label, series.points.iter().map(cell).collect()));
    format!("{}\n{head}{}\n", chart.title, rows.collect::<String>())
}
