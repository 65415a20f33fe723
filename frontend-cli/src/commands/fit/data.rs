//! The columns of a CSV file that a fit uses.

use exempla_core::formula::{self, LARGEST_VALUE, MAX_INPUTS};

use crate::error::{Result, quoted};
use crate::input::Input;
use crate::table::{Table, is_value};

/// Which columns to use.
#[derive(clap::Args, Default)]
pub struct Columns {
    /// The column to explain, by name or by number from 1 [default: the last with numbers]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// A column to explain it by; repeat it for more [default: all the others with numbers]
    #[arg(long = "input", value_name = "NAME")]
    inputs: Vec<String>,
}

pub struct Data {
    /// The inputs' names and then the target's. They are empty without a header.
    names: Vec<String>,
    cells: Vec<f64>,
}

impl Data {
    pub fn read(input: &Input, columns: &Columns) -> Result<Self> {
        let table = Table::new(input)?;
        let header = table.header().map_or_else(|| vec![String::new(); table.width()], <[_]>::to_vec);
        let holds_numbers = |column| !table.is_index(column) && table.sample(column).any(is_value);
        let chosen = columns.choose(&header, holds_numbers).map_err(|cause| input.error(cause))?;
        if columns.inputs.is_empty() {
            table.note_unused(|column| chosen.contains(&column));
        }
        let mut cells = Vec::new();
        table.for_each_row(|row| {
            for &column in &chosen {
                let value = row.number(column)?;
                if value.abs() > LARGEST_VALUE {
                    return Err(
                        row.cell_error(column, format_args!("the number is beyond ±{LARGEST_VALUE:e}"))
                    );
                }
                cells.push(value);
            }
            Ok(())
        })?;
        Ok(Self { names: chosen.iter().map(|&column| header[column].clone()).collect(), cells })
    }

    pub fn table(&self) -> Result<formula::Table<'_>, formula::Error> {
        formula::Table::new(&self.cells, self.names.len() - 1)
    }

    pub fn input_names(&self) -> Vec<&str> {
        self.names[..self.names.len() - 1].iter().map(String::as_str).collect()
    }

    pub fn target_name(&self) -> &str {
        &self.names[self.names.len() - 1]
    }
}

impl Columns {
    /// The inputs' columns and then the target's.
    fn choose(&self, header: &[String], holds_numbers: impl Fn(usize) -> bool) -> Result<Vec<usize>, String> {
        let numeric = (0..header.len()).filter(|&column| holds_numbers(column));
        let target = self
            .target
            .as_ref()
            .map_or(Ok(numeric.clone().next_back().unwrap_or(0)), |name| find(header, name))?;
        let mut chosen = self.inputs.iter().map(|name| find(header, name)).collect::<Result<Vec<_>, _>>()?;
        if chosen.is_empty() {
            chosen.extend(numeric.filter(|&column| column != target));
        }
        match chosen.len() {
            0 => return Err("there is one column of numbers, but a fit needs an input and a target".into()),
            1..=MAX_INPUTS => chosen.push(target),
            count => {
                return Err(format!(
                    "there are {count} inputs, but a formula takes up to {MAX_INPUTS}: choose with --input"
                ));
            }
        }
        match (1..chosen.len()).find(|&at| chosen[..at].contains(&chosen[at])) {
            Some(at) => {
                Err(format!("column {} is chosen twice, as an input or as the target", chosen[at] + 1))
            }
            None => Ok(chosen),
        }
    }
}

/// The column with this name, or this name in any case, or this name before a unit, or this number.
fn find(header: &[String], wanted: &str) -> Result<usize, String> {
    let (wanted, lowercase) = (wanted.trim(), wanted.trim().to_lowercase());
    let without_unit = |name: &str| name.split(['(', '[']).next().unwrap_or(name).trim().to_lowercase();
    let matchers: [&dyn Fn(usize) -> bool; 4] = [
        &|column| header[column] == wanted,
        &|column| header[column].to_lowercase() == lowercase,
        &|column| without_unit(&header[column]) == lowercase,
        &|column| wanted.parse() == Ok(column + 1),
    ];
    for matches in matchers {
        match (0..header.len()).filter(|&column| matches(column)).collect::<Vec<_>>()[..] {
            [] => {}
            [column] => return Ok(column),
            [a, b, ..] => {
                return Err(format!(
                    "columns {} and {} are both called {}: give a number",
                    a + 1,
                    b + 1,
                    quoted(wanted)
                ));
            }
        }
    }
    let names: Vec<_> =
        header.iter().take(20).filter(|name| !name.is_empty()).map(|name| quoted(name)).collect();
    let known = if names.is_empty() { format!("1 to {}", header.len()) } else { names.join(", ") };
    Err(format!("there is no column {}; the columns are {known}", quoted(wanted)))
}
