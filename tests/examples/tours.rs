//! Measures `exempla tour` over several seeds, on problems whose optima are known.
//!
//! The folder holds `NAME.tsp` files and `optima.tsv`: a header, then a name and an optimum a line.
//! Options after the list of names go to the command.

use std::time::Instant;

use exempla_tests::exempla;

const USAGE: &str = "usage: tours FOLDER SEEDS all|NAME,NAME... [OPTION]...";

#[derive(Default)]
struct Runs {
    /// How far each tour is over the optimum, in percent.
    gaps: Vec<f64>,
    /// When each tour was found, and when its process ended, in milliseconds.
    found: Vec<f64>,
    ended: Vec<f64>,
}

impl Runs {
    fn print(&self, name: &str) {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let optimal = format!("{}/{}", self.gaps.iter().filter(|&&gap| gap == 0.0).count(), self.gaps.len());
        let (gap, worst) = (mean(&self.gaps), self.gaps.iter().copied().fold(0.0, f64::max));
        let (found, ended) = (mean(&self.found), mean(&self.ended));
        println!("{name:12}{optimal:>9}{gap:>11.4}{worst:>11.4}{found:>11.1}{ended:>11.1}");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, seeds, names, options @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let optima = std::fs::read_to_string(format!("{folder}/optima.tsv"))?;
    exempla(&["--version"], "").answer();
    println!(
        "{:12}{:>9}{:>11}{:>11}{:>11}{:>11}",
        "", "optimal", "mean over%", "worst%", "found ms", "ended ms"
    );
    let mut all = Runs::default();
    for line in optima.lines().skip(1) {
        let [name, optimum, ..] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        if !names.split(',').any(|wanted| wanted == name || wanted == "all") {
            continue;
        }
        let (path, optimum, mut own) =
            (format!("{folder}/{name}.tsp"), optimum.parse::<f64>()?, Runs::default());
        for seed in (0..seeds.parse::<u32>()?).map(|seed| seed.to_string()) {
            let mut command = vec!["tour", &path, "--json", "--threads", "1", "--seed", &seed];
            command.extend(options.iter().map(String::as_str));
            let start = Instant::now();
            let answer = exempla(&command, "").json();
            let ended = start.elapsed().as_secs_f64();
            let number = |key: &str| answer[key].as_f64().ok_or("the answer lacks a number");
            for runs in [&mut own, &mut all] {
                runs.gaps.push(100.0 * (number("length")? / optimum - 1.0));
                runs.found.push(1e3 * number("found_seconds")?);
                runs.ended.push(1e3 * ended);
            }
        }
        own.print(name);
    }
    all.print("all");
    Ok(())
}
