//! The options that say how a table is written, and which of its columns to use.

use super::Table;
use crate::error::{Result, quoted};

/// The most names that a message lists.
const LISTED_NAMES: usize = 20;

/// What settles a table that is ambiguous.
#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Tables")]
pub struct Dialect {
    /// The line that names the columns, or 0 for none [default: found from the file]
    #[arg(long, value_name = "LINE")]
    pub header: Option<usize>,
    /// What separates cells: a character, tab or space [default: found from the file]
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    pub separator: Option<u8>,
    /// The decimal mark; the other one then separates thousands [default: found from the file]
    #[arg(long, value_name = "MARK", ignore_case = true)]
    pub decimal: Option<Decimal>,
}

impl Dialect {
    pub fn is_given(&self) -> bool {
        self.header.is_some() || self.separator.is_some() || self.decimal.is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.to_ascii_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[mark] if !mark.is_ascii_alphanumeric() && !b"\"\n\r".contains(&mark) => Ok(mark),
        _ => Err("expected a character such as , or ;, or tab or space"),
    }
}

/// Which columns are the inputs, and which is to be explained.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Tables")]
pub struct Choice {
    /// The column to explain, by name or by number from 1 [default: the last with numbers]
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// A column to explain it by; repeat it for more [default: all the others with numbers]
    #[arg(long = "input", value_name = "COLUMN")]
    pub inputs: Vec<String>,
}

impl Choice {
    pub fn is_given(&self) -> bool {
        self.target.is_some() || !self.inputs.is_empty()
    }

    /// The columns of the inputs and of the target, as far as they are given.
    pub fn columns(&self, table: &Table<'_>) -> Result<(Vec<usize>, Option<usize>)> {
        let inputs = self.inputs.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>()?;
        let target = self.target.as_ref().map(|name| table.find(name)).transpose()?;
        table.check_distinct(inputs.iter().copied().chain(target))?;
        Ok((inputs, target))
    }
}

impl Table<'_> {
    /// The column with this name, or this name in any case, or this name before a unit, or this number.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let wanted = wanted.trim();
        let lowercase = wanted.to_lowercase();
        let matchers: [&dyn Fn(usize) -> bool; 4] = [
            &|column| self.name(column) == wanted,
            &|column| self.name(column).to_lowercase() == lowercase,
            &|column| self.name_and_unit(column).0.to_lowercase() == lowercase,
            &|column| wanted.parse() == Ok(column + 1),
        ];
        for matches in matchers {
            match (0..self.width()).filter(|&column| matches(column)).collect::<Vec<_>>()[..] {
                [] => {}
                [column] => return Ok(column),
                [a, b, ..] => {
                    let (a, b, name) = (a + 1, b + 1, quoted(wanted));
                    let cause = format_args!("columns {a} and {b} are both called {name}: give a number");
                    return Err(self.input.error(cause));
                }
            }
        }
        let names = self.header().unwrap_or_default().iter().filter(|name| !name.is_empty());
        let names: Vec<_> = names.take(LISTED_NAMES).map(|name| quoted(name)).collect();
        let known = if names.is_empty() { format!("1 to {}", self.width()) } else { names.join(", ") };
        Err(self.input.error(format_args!("there is no column {}; the columns are {known}", quoted(wanted))))
    }

    /// Refuses a column that is given two roles.
    pub fn check_distinct(&self, columns: impl IntoIterator<Item = usize>) -> Result {
        let mut is_taken = vec![false; self.width()];
        let twice = columns.into_iter().find(|&column| std::mem::replace(&mut is_taken[column], true));
        twice.map_or(Ok(()), |column| {
            Err(self.input.error(format_args!("column {} is chosen twice", column + 1)))
        })
    }
}
