//! `exempla tour`: finds a short round trip through cities.

mod coordinates;
mod problem;
mod tsplib;

use std::fmt::{self, Display};
use std::path::PathBuf;

use exempla_core::resume::Work;
use exempla_core::tour::{City, Learning, Options};
use exempla_infer::{Stop, TourMethod};
use serde::Serialize;

use self::problem::Map;
pub use self::problem::Problem;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Format, Resources};
use crate::output;
use crate::plot::{self, Chart, Mark, Series};
use crate::progress::Progress;
use crate::table::Dialect;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla tour examples/stops.csv --plot stops.svg")]
pub struct Arguments {
    /// A TSPLIB file or a CSV file of coordinates, or - for standard input
    #[arg(value_name = "CITIES")]
    file: PathBuf,
    /// The method
    #[arg(long, default_value = "exchange", ignore_case = true)]
    preset: Preset,
    /// What the learned model is used for
    #[arg(long, value_name = "DESIGN", default_value = "draw", ignore_case = true)]
    em: Design,
    /// Draw the tour
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    dialect: Dialect,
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
        writeln!(f, "TYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION", self.tour.len())?;
        self.tour.iter().try_for_each(|number| writeln!(f, "{number}"))?;
        writeln!(f, "-1\nEOF")
    }
}

pub fn run(arguments: Arguments) -> Result {
    let method = arguments.method()?;
    let input = Input::read(&arguments.file)?.in_dialect(arguments.dialect);
    input.spare(arguments.plot.as_deref())?;
    let problem = Problem::read(&input)?;
    if arguments.plot.is_some() && problem.map.is_none() {
        return Err(input.error("--plot needs coordinates, and there is no DISPLAY_DATA_SECTION"));
    }
    let biased = problem.with_fixed_edges().map_err(|cause| input.error(cause))?;
    let cities = biased.as_ref().unwrap_or(&problem.distances).cities();
    let report = {
        let mut progress = Progress::new();
        let mut show = |length| {
            progress.show(format_args!("length {}", length as f32 / problem.scale.unwrap_or(1.0) as f32))
        };
        exempla_infer::tour(cities, Default::default(), method, &arguments.resources.settings(), &mut show)
            .map_err(|cause| input.error(cause))?
    };
    let number = |city: City| city + problem.first_number;
    if let Some((a, b)) = problem.missed_edge(&report.order) {
        let (a, b) = (number(a), number(b));
        return Err(Error::NotFound(format!("found no tour with the fixed edge from city {a} to city {b}")));
    }
    let names = report.order.iter().map(|&city| problem.names.get(city as usize).map(String::as_str));
    let answer = Answer {
        name: &problem.name,
        length: problem.length(&report.order),
        tour: report.order.iter().copied().map(number).collect(),
        names: names.collect(),
        stop: report.stop.name(),
        work: report.work,
        found_seconds: report.found_after.as_secs_f64(),
        seconds: report.elapsed.as_secs_f64(),
    };
    let summary = format!("{} cities, length {}{}", answer.tour.len(), answer.length, problem.unit);
    if arguments.format.json {
        output::print_json(&answer)?;
    } else {
        output::print(&answer)?;
        let cut_short =
            if report.stop == Stop::Finished { String::new() } else { format!(" ({})", answer.stop) };
        output::note(format_args!("{summary}, in {:.3} s{cut_short}", answer.seconds));
    }
    let Some((path, map)) = arguments.plot.zip(problem.map.as_ref()) else { return Ok(()) };
    plot::save(&path, &[chart(format!("{}: {summary}", problem.name), map, &report.order)])
}

fn chart(title: String, map: &Map, order: &[City]) -> Chart {
    let trip = order.iter().chain(order.first()).map(|&city| map.points[city as usize]);
    let mut series = vec![Series::new("", Mark::Line, trip)];
    // Past this many, dots hide the line.
    if order.len() <= 5000 {
        series.push(Series::new("", Mark::Dots, map.points.iter().copied()));
    }
    Chart { title, x_label: map.axes[0].into(), y_label: map.axes[1].into(), series, is_map: true }
}
