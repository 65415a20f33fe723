//! Measures `fit` on one thread: 100 rows in, and a test on 200 exact rows from a wider range.
//!
//! An exact table counts if the test error is below 1e-5 of the test targets' spread. With
//! `--noise`, the targets get Gaussian noise of that share of their spread, and a table counts if
//! the test error is below that share.

mod laws;

use std::error::Error;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use clap::Parser;
use exempla_core::formula::{Formula, Labels, Learning, Operators, Options, Printer, Table};
use exempla_infer::{Settings, fit};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    /// `tuning`, `held-out`, or folders of NAME.csv and NAME.test.csv
    #[arg(required = true)]
    sets: Vec<String>,
    /// The noise, such as 0.01
    #[arg(long, default_value_t = 0.0)]
    noise: f64,
    /// Make the noise a share of each target instead
    #[arg(long)]
    proportional: bool,
    /// The seed of the rows, the noise and the search
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Repeat with this many seeds in a row
    #[arg(long, default_value_t = 1)]
    runs: u64,
    /// Millions of units of work for each table, instead of one second
    #[arg(long)]
    budget: Option<u64>,
    /// KiB of memory
    #[arg(long, default_value_t = 256 << 10)]
    memory: usize,
    /// Compare every design of EM with EM off, and print only the totals
    #[arg(long)]
    compare_em: bool,
    /// Only the tables whose names contain this
    #[arg(long, default_value = "")]
    only: String,
}

#[derive(Clone)]
struct Problem {
    name: String,
    inputs: Vec<String>,
    training: Vec<f64>,
    test: Vec<f64>,
}

fn uniform(random: &mut impl Rng) -> f64 {
    (f64::from(random.next_u32()) + 0.5) / 2f64.powi(32)
}

fn gaussian(random: &mut impl Rng) -> f64 {
    (-2.0 * uniform(random).ln()).sqrt() * (std::f64::consts::TAU * uniform(random)).cos()
}

fn generate(law: &laws::Law, random: &mut impl Rng) -> Problem {
    let [training, test] = [(100, 0), (200, 2)].map(|(rows, low)| {
        let row = |_| {
            let draw =
                |(_, range): &(_, laws::Range)| range[low] + (range[low + 1] - range[low]) * uniform(random);
            let mut row: Vec<_> = law.inputs.iter().map(draw).collect();
            row.push((law.value)(&row));
            row
        };
        (0..rows).flat_map(row).collect()
    });
    Problem {
        name: law.name.into(),
        inputs: law.inputs.iter().map(|(name, _)| name.to_string()).collect(),
        training,
        test,
    }
}

fn read(path: &Path) -> Result<(Vec<String>, Vec<f64>)> {
    let mut reader = csv::Reader::from_path(path)?;
    let names = reader.headers()?.iter().map(String::from).collect();
    Ok((names, reader.deserialize().collect::<csv::Result<Vec<Vec<f64>>>>()?.concat()))
}

fn load(set: &str, random: &mut impl Rng) -> Result<Vec<Problem>> {
    if let Some((_, laws)) =
        [("tuning", laws::TUNING), ("held-out", laws::HELD_OUT)].iter().find(|(name, _)| *name == set)
    {
        return Ok(laws.iter().map(|law| generate(law, random)).collect());
    }
    let files = std::fs::read_dir(set)?.flatten().flat_map(|entry| entry.file_name().into_string());
    let mut names: Vec<_> =
        files.filter_map(|file| file.strip_suffix(".test.csv").map(String::from)).collect();
    names.sort();
    let problem = |name: String| {
        let (mut inputs, training) = read(&Path::new(set).join(format!("{name}.csv")))?;
        inputs.pop();
        Ok(Problem {
            test: read(&Path::new(set).join(format!("{name}.test.csv")))?.1,
            name,
            inputs,
            training,
        })
    };
    names.into_iter().map(problem).collect()
}

fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|value| value * value).sum::<f64>() / count).sqrt()
}

fn spread(table: &Table) -> f64 {
    let targets = (0..table.rows()).map(|row| table.row(row).1);
    let mean = targets.clone().sum::<f64>() / table.rows() as f64;
    rms(targets.map(|target| target - mean))
}

fn relative_error(formula: &Formula, table: &Table) -> f64 {
    rms((0..table.rows()).map(|row| table.row(row)).map(|(inputs, target)| formula.value(inputs) - target))
        / spread(table)
}

fn measure(arguments: &Arguments, learning: Learning) -> Result<()> {
    let tolerance = arguments.noise.max(1e-5);
    let (mut times, mut count, mut close_inside, mut exact) = (Vec::new(), 0, 0, 0);
    for (seed, set) in (arguments.seed..arguments.seed + arguments.runs)
        .flat_map(|seed| arguments.sets.iter().map(move |set| (seed, set)))
    {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let settings = Settings {
            timeout: arguments.budget.is_none().then_some(Duration::from_secs(1)),
            budget: arguments.budget.map(|millions| millions * 1_000_000),
            threads: NonZero::<usize>::MIN,
            memory: arguments.memory << 10,
            seed,
            ..Settings::default()
        };
        for Problem { name, inputs, training, test } in load(set, &mut random)? {
            let (clean, mut noisy) = (Table::new(&training, inputs.len())?, training.clone());
            for target in noisy.iter_mut().skip(inputs.len()).step_by(inputs.len() + 1) {
                let scale = if arguments.proportional { target.abs() } else { spread(&clean) };
                *target += arguments.noise * scale * gaussian(&mut random);
            }
            if !name.contains(&arguments.only) {
                continue;
            }
            let report = fit(
                &Table::new(&noisy, inputs.len())?,
                &Options { learning, ..Options::default() },
                &settings,
                drop,
            )?;
            let formula = &report.best().formula;
            let error = relative_error(formula, &Table::new(&test, inputs.len())?);
            exact += usize::from(error < 1e-11);
            times.extend((error < tolerance).then_some(report.elapsed));
            (count, close_inside) =
                (count + 1, close_inside + usize::from(relative_error(formula, &clean) < tolerance));
            if !arguments.compare_em {
                let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
                let printer = Printer::new(None, Labels { name: "", inputs: &inputs }, Operators::ALL);
                let (verdict, ms) =
                    (if error < tolerance { "ok" } else { "missed" }, report.elapsed.as_secs_f64() * 1e3);
                let work = report.work as f64 / 1e6;
                println!(
                    "{name:22}{verdict:7}{error:8.1e}{ms:7.1} ms{work:7.1} M  {}",
                    printer.expression(formula)
                );
            }
        }
    }
    times.sort();
    let median = times.get(times.len() / 2).copied().unwrap_or_default();
    println!(
        "EM {learning:?}: {}/{count} on the wider range, in a median of {median:.1?}; {exact} exact; {close_inside} on the rows given",
        times.len()
    );
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if !arguments.compare_em {
        return measure(&arguments, Options::default().learning);
    }
    Learning::ALL.into_iter().try_for_each(|(_, learning)| measure(&arguments, learning))
}
