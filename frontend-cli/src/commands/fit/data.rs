//! The columns of a table that a fit uses.

use exempla_core::formula::{self, LARGEST_VALUE, MAX_INPUTS};

use crate::error::Result;
use crate::input::{Input, roles};
use crate::table::{Choice, Content, Dialect, Row, SECONDS_A_DAY, Table, Time, TimeForm, converted};

/// What makes an error bar of a column's name, before or after it: `yerr`, `sigma_y`.
const ERROR_WORDS: [&str; 12] =
    ["err", "error", "errors", "errorbar", "stderr", "sigma", "σ", "sd", "std", "stdev", "stddev", "unc"];
/// Names that mean the target's error bar by themselves.
const ERROR_NAMES: [&str; 5] = ["uncertainty", "stderr", "errorbar", "errorbars", "±"];
/// Names of columns that say when a reading was taken, or which one it is.
const STAMP_NAMES: [&str; 20] = [
    "sample",
    "index",
    "idx",
    "id",
    "no",
    "nr",
    "num",
    "number",
    "row",
    "run",
    "point",
    "reading",
    "trial",
    "seq",
    "time",
    "timestamp",
    "date",
    "datetime",
    "epoch",
    "millis",
];
/// From 2014 to 2039. Times in milliseconds are a thousand times as much.
const UNIX_SECONDS: std::ops::Range<f64> = 1.4e9..2.2e9;
/// Steps count as even if they differ by less than this part of the first.
const EVEN_STEPS: f64 = 1e-6;

/// Which columns to use.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Tables")]
pub struct Columns {
    #[command(flatten)]
    choice: Choice,
    /// The column with each target's standard deviation, or none [default: one named like yerr]
    #[arg(long, value_name = "COLUMN")]
    sigma: Option<String>,
    /// The column with each row's weight, which is 1 / sigma^2
    #[arg(long, value_name = "COLUMN", conflicts_with = "sigma")]
    weights: Option<String>,
    #[command(flatten)]
    pub dialect: Dialect,
}

pub struct Data {
    /// The inputs' names and then the target's. They are empty without a header.
    names: Vec<String>,
    cells: Vec<f64>,
    /// Each row's standard deviation, in the target's unit, or none.
    sigmas: Vec<f64>,
    /// The line that says what was read.
    pub reading: String,
}

/// What each column is used for.
#[derive(PartialEq)]
struct Roles {
    inputs: Vec<usize>,
    target: usize,
    errors: Option<Errors>,
}

/// The column that tells how far to trust each row.
#[derive(Clone, Copy, PartialEq)]
enum Errors {
    Sigma(usize),
    Weights(usize),
}

/// The rows that have been read so far.
struct Cells {
    roles: Roles,
    /// For each input, and then for the target.
    numbers: Vec<Numbers>,
    bars: Option<(Errors, Numbers)>,
    cells: Vec<f64>,
    sigmas: Vec<f64>,
}

impl Cells {
    fn new(table: &Table<'_>, roles: Roles) -> Self {
        let chosen = roles.inputs.iter().chain([&roles.target]);
        let numbers = chosen.map(|&column| Numbers::new(table, column)).collect();
        let bars = roles.errors.map(|errors| (errors, Numbers::new(table, errors.column())));
        Self { roles, numbers, bars, cells: Vec::new(), sigmas: Vec::new() }
    }

    fn add(&mut self, row: &Row<'_>) -> Result {
        let Self { roles, numbers, bars, cells, sigmas } = self;
        for numbers in numbers.iter_mut() {
            cells.push(numbers.read(row)?);
        }
        if let Some((errors, bars)) = bars {
            sigmas.push(errors.sigma(row, bars, &numbers[roles.inputs.len()], cells[cells.len() - 1])?);
        }
        Ok(())
    }
}

impl Data {
    pub fn read(input: &Input, columns: &Columns) -> Result<Self> {
        let start = |table: &Table<'_>| Ok(Cells::new(table, columns.roles(input, table)?));
        let (table, read) = Table::reading_ahead(input, start, Cells::add)?;
        let roles_of_all = columns.roles(input, &table)?;
        let read = match read.filter(|read| read.roles == roles_of_all) {
            Some(read) => read,
            None => {
                let mut read = Cells::new(&table, roles_of_all);
                table.for_each_row(|row| read.add(row))?;
                read
            }
        };
        let Cells { roles: Roles { inputs, errors, .. }, numbers, cells, sigmas, .. } = read;
        let chosen: Vec<_> = numbers.iter().map(|numbers| numbers.column).collect();

        let titles: Vec<_> = numbers.iter().map(|numbers| numbers.title(&table)).collect();
        let mut roles =
            roles(titles[..inputs.len()].iter().cloned(), Some(("target", titles[inputs.len()].clone())));
        match errors {
            Some(Errors::Sigma(column)) => roles += &format!("; error bars {}", table.title(column)),
            Some(Errors::Weights(column)) => roles += &format!("; weights {}", table.title(column)),
            None => {}
        }
        let is_used =
            |column| chosen.contains(&column) || errors.is_some_and(|errors| errors.column() == column);
        let names = chosen.iter().map(|&column| table.name(column).to_owned()).collect();
        let data = Self { names, cells, sigmas, reading: table.reading(roles, is_used) };
        match data.stand_in(&table, &inputs).filter(|_| columns.choice.inputs.is_empty()) {
            Some([stamp, other]) => Err(input.error(format_args!(
                "{} rises with the rows, so a formula could use it in place of {}; \
                 choose with --input, once for each input",
                table.title(stamp),
                table.title(other)
            ))),
            None => Ok(data),
        }
    }

    pub fn table(&self) -> Result<formula::Table<'_>, formula::Error> {
        let table = formula::Table::new(&self.cells, self.names.len() - 1)?;
        if self.sigmas.is_empty() { Ok(table) } else { table.with_sigmas(&self.sigmas) }
    }

    pub fn input_names(&self) -> Vec<&str> {
        self.names[..self.names.len() - 1].iter().map(String::as_str).collect()
    }

    pub fn target_name(&self) -> &str {
        &self.names[self.names.len() - 1]
    }

    /// In a sweep, a row number or a time stamp explains the target as well as the real input does. Gives the
    /// columns of such a stamp and of the input that it could displace.
    fn stand_in(&self, table: &Table<'_>, inputs: &[usize]) -> Option<[usize; 2]> {
        let width = self.names.len();
        let steps = |at: usize| {
            self.cells[at..]
                .iter()
                .step_by(width)
                .zip(self.cells[at..].iter().step_by(width).skip(1))
                .map(|(from, to)| to - from)
        };
        let rises = |at| steps(at).all(|step| step > 0.0);
        let is_swept = |at| rises(at) || steps(at).all(|step| step < 0.0);
        let is_even = |at| {
            steps(at)
                .next()
                .is_some_and(|first| steps(at).all(|step| (step - first).abs() < EVEN_STEPS * first.abs()))
        };
        let is_unix_time = |at: usize| {
            let (first, last) = (self.cells[at], self.cells[self.cells.len() - width + at]);
            [1.0, 1e3]
                .iter()
                .any(|scale| [first, last].iter().all(|time| UNIX_SECONDS.contains(&(time / scale))))
        };
        let target = inputs.len();
        let others = |stamp| (0..target).filter(move |&at| at != stamp);
        (0..target).filter(|&at| rises(at)).find_map(|stamp| {
            let name = key(table.name_and_unit(inputs[stamp]).0);
            let is_named = STAMP_NAMES.iter().any(|word| {
                name.strip_prefix(word)
                    .is_some_and(|rest| ["", "s", "ms"].contains(&rest) || STAMP_NAMES.contains(&rest))
            });
            let other = if is_named || is_unix_time(stamp) {
                others(stamp).find(|&at| is_swept(at)).or(others(stamp).next().filter(|_| is_swept(target)))
            } else {
                // Whatever its name, an even column fits an even target exactly.
                others(stamp).find(|&at| is_even(stamp) && is_even(target) && is_swept(at) && !is_even(at))
            };
            Some([inputs[stamp], inputs[other?]])
        })
    }
}

impl Columns {
    fn roles(&self, input: &Input, table: &Table<'_>) -> Result<Roles> {
        let (mut inputs, target) = self.choice.columns(table)?;
        let refuses_errors = self.sigma.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"));
        let mut errors = match (&self.sigma, &self.weights) {
            (Some(name), _) if !refuses_errors => Some(Errors::Sigma(table.find(name)?)),
            (_, Some(name)) => Some(Errors::Weights(table.find(name)?)),
            _ => None,
        };
        let chosen: Vec<_> = inputs.iter().copied().chain(target).chain(errors.map(Errors::column)).collect();
        table.check_distinct(chosen.iter().copied())?;

        let mut free: Vec<_> = (0..table.width())
            .filter(|&column| table.holds_data(column))
            .filter(|column| !chosen.contains(column))
            .collect();
        let times = (0..table.width())
            .find(|column| table.content(*column) == Content::Times && !chosen.contains(column));
        let used = |free: &[usize]| {
            free.len() + inputs.len() + usize::from(target.is_some()) + usize::from(times.is_some())
        };

        let candidates: Vec<_> =
            free.iter().chain(&chosen).map(|&column| (column, key(table.name_and_unit(column).0))).collect();
        let mut bars: Vec<_> = free
            .iter()
            .filter_map(|&column| Some((column, measured_by(table, column, &candidates)?)))
            .collect();
        if used(&free) < bars.len() + 2 {
            bars.clear();
        }
        free.retain(|column| bars.iter().all(|(bar, _)| bar != column));
        if let (None, None, &[.., last]) = (target, errors, &free[..]) {
            let name = key(table.name_and_unit(last).0);
            let follows_y = last > 0 && table.name_and_unit(last - 1).0.eq_ignore_ascii_case("y");
            let option = match &*name {
                "weight" | "weights" if follows_y => Some("--weights"),
                _ if name == "dy" || ERROR_WORDS.contains(&&*name) => Some("--sigma"),
                _ => None,
            };
            if let Some(option) = option.filter(|_| used(&free) > 2) {
                return Err(input.error(format_args!(
                    "{} may say how far to trust each row, or be the target; give {option} {number} or --target {number}",
                    table.title(last),
                    number = last + 1
                )));
            }
        }

        let too_few = || input.error("there is one column of numbers, but a fit needs an input and a target");
        let target = target.or_else(|| free.pop()).ok_or_else(too_few)?;
        let mut own_bars = bars.iter().filter(|(_, of)| of.is_none_or(|column| column == target));
        if errors.is_none()
            && !refuses_errors
            && let Some(&(bar, _)) = own_bars.next()
        {
            if let Some(&(other, _)) = own_bars.next() {
                let [bar, other] = [bar, other].map(|column| table.title(column));
                return Err(input.error(format_args!(
                    "{bar} and {other} could both be the error bars; choose with --sigma"
                )));
            }
            errors = Some(Errors::Sigma(bar));
        }
        if inputs.is_empty() {
            inputs = if free.is_empty() { times.into_iter().collect() } else { free };
        }
        match inputs.len() {
            0 => Err(too_few()),
            1..=MAX_INPUTS => Ok(Roles { inputs, target, errors }),
            count => Err(input.error(format_args!(
                "there are {count} inputs, but a formula takes up to {MAX_INPUTS}: choose with --input"
            ))),
        }
    }
}

/// If a column is evidently one of error bars: which of `others` it belongs to, or `None` for the target.
fn measured_by(table: &Table<'_>, column: usize, others: &[(usize, String)]) -> Option<Option<usize>> {
    let name = key(table.name_and_unit(column).0);
    let named = |stem: &str| {
        others
            .iter()
            .find(|(other, name)| *other != column && !stem.is_empty() && name == stem)
            .map(|&(other, _)| other)
    };
    let words = || ERROR_WORDS.iter().chain(&ERROR_NAMES);
    let mut stems = words().flat_map(|word| [name.strip_prefix(word), name.strip_suffix(word)]).flatten();
    let y = || named("y").filter(|&y| y + 1 == column && (name == "dy" || ERROR_WORDS.contains(&&*name)));
    let is_targets = ERROR_NAMES.contains(&&*name) || ["yerr", "yerror"].contains(&&*name);
    stems.find_map(named).or_else(y).map(Some).or(is_targets.then_some(None))
}

/// A name in lower case, without spaces and marks.
fn key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '±', "")
}

impl Errors {
    fn column(self) -> usize {
        match self {
            Self::Sigma(column) | Self::Weights(column) => column,
        }
    }

    /// The standard deviation of a row whose target is `value`, in the target's unit.
    fn sigma(self, row: &Row<'_>, bars: &mut Numbers, target: &Numbers, value: f64) -> Result<f64> {
        let number = bars.read(row)?;
        let sigma = match (self, &*bars.unit, &*target.unit) {
            (Self::Weights(_), ..) => number.sqrt().recip(),
            (_, "%", unit) if unit != "%" => number / 100.0 * value.abs(),
            (_, "", _) | (_, _, "") => number,
            (_, from, to) => converted(number, from, to)
                .ok_or_else(|| row.refusal(bars.column, "is not in the target's unit"))?,
        };
        if (LARGEST_VALUE.recip()..=LARGEST_VALUE).contains(&sigma) {
            return Ok(sigma);
        }
        Err(row.refusal(
            bars.column,
            "gives no error bar above 0; correct it, or give --sigma none to use no error bars",
        ))
    }
}

/// Reads the cells of one column as numbers.
struct Numbers {
    column: usize,
    content: Content,
    /// As the cells or the header give it, or empty.
    unit: String,
    /// The first row's time, from which the others are counted.
    start: Option<Time>,
}

impl Numbers {
    fn new(table: &Table<'_>, column: usize) -> Self {
        let content = table.content(column);
        let unit = match &content {
            Content::Quantities(unit) => unit.clone(),
            _ => table.name_and_unit(column).1.to_owned(),
        };
        Self { column, content, unit, start: None }
    }

    #[inline(always)]
    fn read(&mut self, row: &Row<'_>) -> Result<f64> {
        let number = match &self.content {
            Content::Quantities(unit) => row.quantity(self.column, unit),
            Content::Times => self.elapsed(row),
            _ => row.number(self.column),
        }?;
        if number.abs() > LARGEST_VALUE {
            return Err(row.cell_error(self.column, format_args!("the number is beyond ±{LARGEST_VALUE:e}")));
        }
        Ok(number)
    }

    #[inline(never)]
    fn elapsed(&mut self, row: &Row<'_>) -> Result<f64> {
        let refusal = |cause| {
            row.cell_error(
                self.column,
                format_args!("{} {cause}", crate::error::quoted(row.cell(self.column))),
            )
        };
        let time = Time::parse(row.cell(self.column));
        let time = time.ok_or_else(|| refusal("is not a time in ISO order, such as 2024-05-31 14:30:00"))?;
        let start = *self.start.get_or_insert(time);
        let seconds = time.seconds_since(start);
        match time.form {
            form if form != start.form => {
                Err(refusal("is written unlike the first row's time: give both the same parts"))
            }
            TimeForm::TimeOfDay if seconds < 0.0 => Err(refusal("may be on the next day: add the dates")),
            TimeForm::Date => Ok(seconds / SECONDS_A_DAY),
            _ => Ok(seconds),
        }
    }

    /// The column's name, and what its numbers mean if the file does not have them as they are.
    fn title(&self, table: &Table<'_>) -> String {
        let title = table.title(self.column);
        match (&self.content, self.start.map(|start| start.form)) {
            (Content::Quantities(unit), _) => format!("{title} in {}", unit.replace(char::is_control, " ")),
            (_, Some(TimeForm::Date)) => format!("{title} in days since the first row"),
            (_, Some(_)) => format!("{title} in seconds since the first row"),
            _ => title,
        }
    }
}
