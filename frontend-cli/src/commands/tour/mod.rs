//! `exempla tour`: finds a short round trip or path through cities.

mod coordinates;
mod layout;
mod legs;
mod map;
mod matrix;
mod problem;
mod tsplib;

use std::fmt::{self, Display};
use std::path::PathBuf;

use exempla_core::resume::Work;
use exempla_core::tour::{Cities, City, Learning, Options, Route};
use exempla_infer::{Stop, TourMethod};
use serde::Serialize;

pub use self::layout::Reading;
pub use self::problem::Problem;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Format, Resources};
use crate::progress::Progress;
use crate::{output, plot};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  exempla tour examples/stops.csv --plot stops.svg
  exempla tour examples/stops.csv --start 3 --open --stops")]
pub struct Arguments {
    /// A TSPLIB file, or a CSV file of coordinates or distances, or - for standard input
    #[arg(value_name = "CITIES")]
    file: PathBuf,
    /// The first city, by name or number [default: the file's first, or for a path the best]
    #[arg(long, value_name = "CITY")]
    start: Option<String>,
    /// The last city, which makes the tour a path
    #[arg(long, value_name = "CITY")]
    end: Option<String>,
    /// Find a path, which does not return to its start
    #[arg(long)]
    open: bool,
    /// The method
    #[arg(long, default_value = "exchange", ignore_case = true)]
    preset: Preset,
    /// What the learned model is used for
    #[arg(long, value_name = "DESIGN", default_value = "draw", ignore_case = true)]
    em: Design,
    /// Draw the tour
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Print the cities' names in order, one on each line
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    stops: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Preset {
    /// Improve tours locally, and let them exchange edges
    Exchange,
    /// Improve tours locally, and draw each generation anew
    Resample,
    /// No local improvement; EM starts from a prior for near cities
    Plain,
    /// No local improvement; EM sees only the lengths of whole tours
    Blind,
    /// The same, with the settings of Hsiao's paper
    Paper,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Design {
    /// Drawing new tours
    #[value(alias = "on")]
    Draw,
    /// Choosing among exchanges
    Choose,
    /// Drawing and choosing
    Both,
    /// Nothing
    Off,
}

impl Arguments {
    fn route(&self, input: &Input, problem: &Problem) -> Result<Route> {
        let city = |option: &str, wanted: &Option<String>| {
            let found = wanted.as_ref().map(|wanted| problem.find(wanted)).transpose();
            found.map_err(|cause| input.error(format_args!("{option}: {cause}")))
        };
        let (start, end) = (city("--start", &self.start)?, city("--end", &self.end)?);
        if self.open && start.is_some() && start == end {
            return Err(Error::bad_input(
                "a path cannot end at its start; leave out --open for a round trip",
            ));
        }
        Ok(Route::new(start, end, self.open))
    }

    fn method(&self) -> Result<TourMethod> {
        let design = self.em;
        let exchange = self.preset == Preset::Exchange;
        let learning = Learning {
            drawing: matches!(design, Design::Both | Design::Draw),
            choosing: matches!(design, Design::Both | Design::Choose),
        };
        let (sighted, learn) = (self.preset == Preset::Plain, learning.drawing);
        match (self.preset, design) {
            (_, Design::Choose) if !exchange => Err(Error::bad_input("--em choose needs --preset exchange")),
            (Preset::Paper, Design::Off) => Err(Error::bad_input("--preset paper needs EM")),
            (Preset::Paper, _) => Ok(TourMethod::Paper),
            (Preset::Plain | Preset::Blind, _) => Ok(TourMethod::Plain { sighted, learn }),
            _ => Ok(TourMethod::Improved(Options { exchange, learning, ..Options::default() })),
        }
    }
}

/// What `--json` prints. As text, it is a TSPLIB TOUR file.
#[derive(Serialize)]
struct Answer<'a> {
    name: &'a str,
    length: serde_json::Number,
    round_trip: bool,
    tour: Vec<City>,
    names: Option<Vec<&'a str>>,
    stop: &'static str,
    work: Work,
    found_seconds: f64,
    seconds: f64,
}

impl Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "NAME : {}.tour\nCOMMENT : Length = {}",
            self.name.trim_end_matches(".tsp"),
            self.length
        )?;
        if !self.round_trip {
            writeln!(f, "COMMENT : A path, which does not return")?;
        }
        writeln!(f, "TYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION", self.tour.len())?;
        self.tour.iter().try_for_each(|number| writeln!(f, "{number}"))?;
        writeln!(f, "-1\nEOF")
    }
}

pub fn run(arguments: Arguments) -> Result {
    let method = arguments.method()?;
    let input = Input::read(&arguments.file)?.in_dialect(arguments.reading.dialect);
    input.spare(arguments.plot.as_deref())?;
    let problem = Problem::read(&input, &arguments.reading)?;
    if arguments.plot.is_some() && problem.map.is_none() {
        return Err(input.error("--plot needs coordinates, and this file gives only distances"));
    }
    let route = arguments.route(&input, &problem)?;
    let cities = problem.cities(&input)?;
    let biased = problem.with_fixed_edges(cities).map_err(|cause| input.error(cause))?;
    output::note(&problem.reading);
    let report = {
        let searched = biased.as_ref().map_or(cities, |cells| Cities::Matrix(cities.count(), cells));
        let scale = problem.scale(cities).unwrap_or(1.0);
        let mut progress = Progress::new();
        let mut show = |length| progress.show(format_args!("length {}", (length as f64 / scale) as f32));
        exempla_infer::tour(searched, route, method, &arguments.resources.settings(), &mut show)
            .map_err(|cause| problem.explain(&input, cause))?
    };
    let order = &report.order;
    if let Some((a, b)) = problem.missed_edge(cities, route, order) {
        let (a, b) = (problem.title(a), problem.title(b));
        return Err(Error::NotFound(format!("found no tour with the fixed edge from {a} to {b}")));
    }
    let number = |city: City| city + problem.first_number;
    let answer = Answer {
        name: &problem.name,
        length: problem.length(cities, route, order).map_err(|cause| problem.explain(&input, cause))?,
        round_trip: matches!(route, Route::RoundTrip { .. }),
        tour: order.iter().copied().map(number).collect(),
        names: order.iter().map(|&city| problem.names.get(city as usize).map(String::as_str)).collect(),
        stop: report.stop.name(),
        work: report.work,
        found_seconds: report.found_after.as_secs_f64(),
        seconds: report.elapsed.as_secs_f64(),
    };
    let ends = match order[..] {
        [first, .., last] if !answer.round_trip => {
            format!(" from {} to {}", problem.title(first), problem.title(last))
        }
        _ => String::new(),
    };
    let summary = |ends| format!("{} cities{ends}, length {}{}", order.len(), answer.length, problem.unit);
    if arguments.format.json {
        output::print_json(&answer)?;
    } else {
        let stop = |&city: &City| match problem.name_of(city) {
            Some(name) => name.replace(char::is_control, " "),
            None => number(city).to_string(),
        };
        if arguments.stops { output::print_lines(order.iter().map(stop)) } else { output::print(&answer) }?;
        let cut_short =
            if report.stop == Stop::Finished { String::new() } else { format!(" ({})", answer.stop) };
        output::note(format_args!("{}, in {:.3} s{cut_short}", summary(&*ends), answer.seconds));
    }
    let Some((path, map)) = arguments.plot.as_ref().zip(problem.map.as_ref()) else { return Ok(()) };
    plot::save_drawn(
        path,
        map.svg(&format!("{}: {}", problem.name, summary("")), route, order, &problem.names),
    )
}
