//! A table with a city on each row.

use exempla_core::tour::{MAX_CITIES, Projection, Space};

use super::problem::{Distances, Map, Problem};
use crate::error::Result;
use crate::input::Input;
use crate::table::{Table, is_value};

const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "lng", "long", "longitude"];
const AXES: [&[&str]; 3] = [&["x", "easting"], &["y", "northing"], &["z"]];

pub fn read(input: &Input) -> Result<Problem> {
    let table = Table::new(input)?;
    let is_numeric = |&column: &usize| {
        2 * table.sample(column).filter(|cell| is_value(cell)).count() > table.sample(column).count()
    };
    let (numeric, text): (Vec<_>, Vec<_>) = (0..table.width()).partition(is_numeric);
    let geographic = named(input, &table, &[LATITUDE, LONGITUDE])?;
    let flat = named(input, &table, &AXES)?;
    let is_geographic = geographic.len() == 2;
    let columns = match numeric[..] {
        _ if is_geographic => geographic,
        _ if flat.len() >= 2 => flat,
        [x, y] => vec![x, y],
        [first, x, y] if is_id(&table, first) => vec![x, y],
        _ => {
            let advice = "head two of them `x` and `y`, or `lat` and `lon`";
            let found = numeric.len();
            return Err(input.error(format_args!(
                "cannot tell the coordinates among {found} columns of numbers: {advice}"
            )));
        }
    };
    let name_column = text.into_iter().find(|column| !columns.contains(column));
    let space = if is_geographic { Space::Earth } else { Space::Plane };
    let (mut points, mut names) = (Vec::new(), Vec::new());
    table.for_each_row(|row| {
        if points.len() == MAX_CITIES {
            return Err(row.error(format_args!("there are more cities than the limit of {MAX_CITIES}")));
        }
        let mut point = [0.0; 3];
        for ((coordinate, &column), limit) in point.iter_mut().zip(&columns).zip(space.limits()) {
            *coordinate = row.number(column)?;
            if coordinate.abs() > limit {
                return Err(row.cell_error(
                    column,
                    format_args!("{} is not from -{limit} to {limit}", row.cell(column)),
                ));
            }
        }
        points.push(point);
        names.extend(name_column.map(|column| row.cell(column).to_owned()));
        Ok(())
    })?;
    let (map, unit) =
        if is_geographic { (Map::geographic(&points), " km") } else { (Map::flat(&points), "") };
    let Projection { metric, scale } = space.project(&mut points).map_err(|cause| input.error(cause))?;
    Ok(Problem {
        names,
        unit,
        scale: Some(scale),
        ..Problem::new(Distances::Points(metric, points), Some(map))
    })
}

/// The column for each of `axes` in turn, as far as the header has a word for them.
fn named(input: &Input, table: &Table, axes: &[&[&str]]) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for words in axes {
        let is_word = |word: &str| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        let names = table.header().unwrap_or_default().iter().enumerate();
        let mut matches = names.filter(|(_, name)| name.split(|c: char| !c.is_alphabetic()).any(is_word));
        let Some((column, _)) = matches.next() else { break };
        if let Some((other, _)) = matches.next() {
            let cause = format_args!("columns {} and {} could both be `{}`", column + 1, other + 1, words[0]);
            return Err(input.error(cause));
        }
        if columns.contains(&column) {
            break;
        }
        columns.push(column);
    }
    Ok(columns)
}

/// Whether a column numbers the rows, or is headed `id`.
fn is_id(table: &Table, column: usize) -> bool {
    table.counts_rows(column) || table.header().is_some_and(|names| names[column].eq_ignore_ascii_case("id"))
}
