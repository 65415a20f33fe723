//! Tells whether a table holds coordinates, a matrix or a list of legs.

use super::problem::Problem;
use super::{coordinates, legs, matrix};
use crate::error::Result;
use crate::input::Input;
use crate::table::{Dialect, Table, is_value};

/// What settles a file that is ambiguous.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Tables")]
pub struct Reading {
    /// What the rows are [default: found from the file]
    #[arg(long, ignore_case = true)]
    pub layout: Option<Layout>,
    /// The columns to use, by name or by number from 1: X,Y[,Z] or LAT,LON or [FROM,TO,]DISTANCE
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// The column that names the cities [default: one headed name, or the first with text]
    #[arg(long, value_name = "COLUMN")]
    pub names: Option<String>,
    #[command(flatten)]
    pub dialect: Dialect,
    /// Whether the distances between a TSPLIB file's coordinates are whole numbers, as that format says
    #[arg(long, ignore_case = true, help_heading = "TSPLIB")]
    pub rounding: Option<Rounding>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// Cities, with straight lines between them
    Plane,
    /// Cities by latitude and longitude in degrees
    Earth,
    /// The distances from one city to every other
    Matrix,
    /// Legs, each of which also leads back unless the way back has its own row
    Edges,
    /// Legs that lead one way only
    Arcs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Rounding {
    On,
    Off,
}

impl Reading {
    /// Whether any option is given that only a table can use.
    pub fn is_for_table(&self) -> bool {
        self.layout.is_some() || !self.columns.is_empty() || self.names.is_some() || self.dialect.is_given()
    }
}

/// A table, and what is known of its columns before its layout is.
pub struct Sheet<'a> {
    pub input: &'a Input,
    pub table: Table<'a>,
    pub layout: Option<Layout>,
    /// The columns that `--columns` and `--names` give.
    pub chosen: Vec<usize>,
    pub names: Option<usize>,
}

pub fn read(input: &Input, reading: &Reading) -> Result<Problem> {
    if reading.rounding == Some(Rounding::On) {
        return Err(input.error("--rounding is for TSPLIB files; a table's distances are not rounded"));
    }
    let table = Table::new(input)?;
    let chosen = reading.columns.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>()?;
    table.check_distinct(chosen.iter().copied())?;
    let names = reading.names.as_ref().map(|name| table.find(name)).transpose()?;
    let sheet = Sheet { input, table, layout: reading.layout, chosen, names };
    match sheet.layout {
        Some(Layout::Plane | Layout::Earth) => coordinates::read(&sheet),
        Some(Layout::Matrix) => matrix::read(&sheet),
        Some(Layout::Edges | Layout::Arcs) => legs::read(&sheet),
        None if sheet.chosen.is_empty() && matrix::suits(&sheet) => matrix::read(&sheet),
        None if legs::suits(&sheet) => legs::read(&sheet),
        None => coordinates::read(&sheet),
    }
}

impl Sheet<'_> {
    /// Whether a column's first cells hold as many numbers as anything else, blanks aside.
    pub fn is_numeric(&self, column: usize) -> bool {
        let filled = || self.table.sample(column).filter(|cell| !cell.is_empty());
        let numbers = filled().filter(|cell| is_value(cell)).count();
        numbers > 0 && 2 * numbers >= filled().count()
    }

    pub fn is_text(&self, column: usize) -> bool {
        !self.is_numeric(column) && self.table.sample(column).any(|cell| !cell.is_empty())
    }

    pub fn columns(&self, test: impl Fn(&Self, usize) -> bool) -> Vec<usize> {
        (0..self.table.width()).filter(|&column| test(self, column)).collect()
    }

    /// The words of a column's name in lower case: `decimalLatitude` and `GPS_LAT2` have two each.
    pub fn words(&self, column: usize) -> Vec<String> {
        let mut spaced = String::new();
        let mut follows_lowercase = false;
        for letter in self.table.name(column).chars() {
            if follows_lowercase && letter.is_uppercase() {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase());
            follows_lowercase = letter.is_lowercase();
        }
        spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(Into::into).collect()
    }

    /// The columns whose names have one of these words.
    pub fn headed(&self, words: &str) -> Vec<usize> {
        let is_known = |word: &String| words.split(' ').any(|known| known == word);
        self.columns(|sheet, column| sheet.words(column).iter().any(is_known))
    }

    pub fn titles(&self, columns: &[usize]) -> String {
        columns.iter().map(|&column| self.table.title(column)).collect::<Vec<_>>().join(", ")
    }
}
