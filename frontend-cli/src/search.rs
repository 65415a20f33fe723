//! The search for a program, as `synth` and `bench` both run it.

use std::path::{Path, PathBuf};

use exempla_core::resume::Work;
use exempla_core::search::{Ending, Operators, Searches, SetupError};
use exempla_core::task::Task;
use exempla_infer::written::Values;
use exempla_infer::{Digits, Guidance, Hints, OwnTables, Report, StartError, Synthesizer};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::input::Input;
use crate::options::{Resources, operators};
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct Options {
    /// The language to search
    #[arg(long, default_value = "full", ignore_case = true)]
    language: Language,
    /// Steer by this ONNX model instead of the built-in one
    #[cfg(feature = "network")]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_model", "hand_set"])]
    model: Option<PathBuf>,
    /// Rank answers by these tables, which `exempla-train teach` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "hand_set")]
    prior: Option<PathBuf>,
    /// Steer by the n-gram tables alone, without the network
    #[arg(long)]
    no_model: bool,
    /// Steer by hand-set costs, with nothing learned
    #[arg(long)]
    hand_set: bool,
    /// Switch searches or the guide off, to see what each is worth
    #[arg(long, value_name = "SEARCH,...", value_delimiter = ',', ignore_case = true)]
    without: Vec<Search>,
    #[command(flatten)]
    known: Known,
    #[command(flatten)]
    resources: Resources,
}

/// What the user knows beyond the examples.
#[derive(clap::Args)]
#[command(next_help_heading = "Hints")]
struct Known {
    /// Use only these operators, such as "+ ^ <<" or add,xor,shl; comparisons are always allowed
    #[arg(long, value_name = "OPERATORS", value_parser = operators, allow_hyphen_values = true)]
    allow: Vec<Operators>,
    /// Do without these operators, such as "/ %" or div,mod
    #[arg(long, value_name = "OPERATORS", value_parser = operators, allow_hyphen_values = true)]
    forbid: Vec<Operators>,
    /// Constants that the function is likely to use
    #[arg(long, alias = "constant", value_name = "N,...", allow_hyphen_values = true)]
    constants: Vec<String>,
    /// Your own functions, in Exempla's language, for the answer to call
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Accept outputs whose numbers are each off by up to N
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u32,
    /// Accept a much simpler function that misses up to N examples
    #[arg(long, value_name = "N", default_value_t = 0)]
    allow_misses: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Full,
    Paper,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Search {
    Bank,
    Steps,
    #[value(name = "checksum", alias = "sweep")]
    Sweep,
    Enumeration,
    Repair,
    Em,
    Guide,
}

impl Options {
    pub fn tolerance(&self) -> u32 {
        self.known.tolerance
    }

    /// The hints, with constants in the examples' `digits`.
    pub fn hints(&self, digits: Digits) -> Result<Hints> {
        let Known { allow, forbid, constants, allow_misses, .. } = &self.known;
        let unlisted = allow.iter().copied().reduce(Operators::union).map(Operators::others);
        let constants = Values::new(digits).output(&format!("[{}]", constants.join(" ")));
        let constants = constants.map_err(|cause| Error::bad_input(format_args!("--constants: {cause}")))?;
        let mut hints = Hints {
            forbidden: forbid.iter().copied().fold(unlisted.unwrap_or_default(), Operators::union),
            constants: constants.as_slice().into(),
            allowed_misses: *allow_misses,
            ..Hints::default()
        };
        for path in &self.known.library {
            let file = Input::read(path)?;
            hints.add_library(&file.text).map_err(|error| file.error_on(error.line, error.mistake))?;
        }
        Ok(hints)
    }

    /// The files that `--model`, `--prior` and `--library` name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.known.library.iter().chain(&self.prior);
        #[cfg(feature = "network")]
        let files = files.chain(&self.model);
        files.map(PathBuf::as_path)
    }

    /// From this call on, Ctrl-C cancels the search.
    pub fn synthesizer(&self, hints: Hints) -> Result<Synthesizer> {
        let guidance = self.guidance()?;
        let mut synthesizer = Synthesizer::new(self.resources.settings()).map_err(Error::bad_input)?;
        synthesizer.language = match self.language {
            Language::Full => exempla_core::search::Language::Full,
            Language::Paper => exempla_core::search::Language::Paper,
        };
        let [bank, steps, sweep, enumeration, repair, em] =
            [Search::Bank, Search::Steps, Search::Sweep, Search::Enumeration, Search::Repair, Search::Em]
                .map(|search| !self.without.contains(&search));
        synthesizer.searches = Searches { bank, steps, sweep, enumeration, repair, em };
        (synthesizer.guidance, synthesizer.hints) = (guidance, hints);
        synthesizer.own_tables =
            self.prior.as_deref().map(|path| load(path, "a prior", OwnTables::load)).transpose()?;
        Ok(synthesizer)
    }

    fn guidance(&self) -> Result<Guidance> {
        #[cfg(feature = "network")]
        if let Some(path) = &self.model {
            return load(path, "a model", exempla_infer::Model::from_onnx).map(Guidance::Model);
        }
        Ok(match (self.hand_set, self.no_model) {
            (true, _) => Guidance::HandSet,
            _ if self.without.contains(&Search::Guide) => Guidance::Unguided,
            (_, true) => Guidance::NGrams,
            _ => Guidance::default(),
        })
    }
}

/// Reads a file that the trainer wrote.
fn load<T, E: std::fmt::Display>(
    path: &Path,
    role: &str,
    parse: impl Fn(&[u8]) -> std::result::Result<T, E>,
) -> Result<T> {
    let place = path.display();
    let bytes = crate::input::read_file(path)
        .map_err(|cause| Error::bad_input(format_args!("cannot read {place}: {cause}")))?;
    parse(&bytes).map_err(|cause| Error::bad_input(format_args!("cannot use {place} as {role}: {cause}")))
}

/// Searches, with progress on a terminal. An error says why the task cannot be searched.
pub fn solve(
    synthesizer: &Synthesizer,
    task: Task<'_>,
    mut watch: impl FnMut(&Report),
) -> Result<Report, String> {
    let mut progress = Progress::new();
    let solved = synthesizer.solve(task, &mut |report| {
        watch(report);
        let state = if report.answer.is_some() { "one fits, seeking a likelier one" } else { "no fit yet" };
        progress.show(format_args!("{} candidates, {state}", Count(report.candidates)));
    });
    solved.map_err(|cause| match cause {
        StartError::Setup(SetupError::OutOfMemory) => {
            format!("{cause}: raise --memory, or add a few short examples")
        }
        _ => cause.to_string(),
    })
}

/// What `--json` says of a search.
#[derive(Serialize)]
pub struct Figures {
    pub cost: Option<u32>,
    pub search: Option<&'static str>,
    pub stop: &'static str,
    pub ending: Option<&'static str>,
    pub work: Work,
    pub candidates: u64,
    pub seconds: f64,
}

impl From<&Report> for Figures {
    fn from(report: &Report) -> Self {
        Self {
            cost: report.answer.as_ref().map(|answer| answer.price.whole_bits()),
            search: report.answer.as_ref().map(|answer| answer.search),
            stop: report.stop.name(),
            ending: report.ending.map(Ending::name),
            work: report.work,
            candidates: report.candidates,
            seconds: report.elapsed.as_secs_f64(),
        }
    }
}

/// A large number in a few digits, with the suffixes that `--budget` takes.
pub struct Count(pub u64);

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let count = self.0 as f64;
        let unit =
            [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'K')].into_iter().find(|&(unit, _)| count >= unit);
        f.pad(
            &unit.map_or_else(|| self.0.to_string(), |(unit, suffix)| format!("{:.1}{suffix}", count / unit)),
        )
    }
}
