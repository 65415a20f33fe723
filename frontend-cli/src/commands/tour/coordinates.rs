//! A table with a city on each row.

use exempla_core::tour::{MAX_CITIES, MAX_COORDINATE, Metric, Point, on_sphere};

use super::problem::{Distances, Map, Problem};
use crate::error::Result;
use crate::input::Input;
use crate::table::{Table, is_value};

const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "lng", "long", "longitude"];
const AXES: [&[&str]; 3] = [&["x", "easting"], &["y", "northing"], &["z"]];
/// The Earth's mean radius.
const KILOMETRES: f64 = 6371.0088;
/// The search rounds distances to this share of the map's width.
const RESOLUTION: f64 = 1e-9;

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
    let limits = if is_geographic { [90.0, 360.0, 0.0] } else { [MAX_COORDINATE; 3] };
    let (mut points, mut names) = (Vec::new(), Vec::new());
    table.for_each_row(|row| {
        if points.len() == MAX_CITIES {
            return Err(row.error(format_args!("there are more cities than the limit of {MAX_CITIES}")));
        }
        let mut point = [0.0; 3];
        for ((coordinate, &column), limit) in point.iter_mut().zip(&columns).zip(limits) {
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
    Ok(Problem { names, ..if is_geographic { on_earth(points) } else { on_plane(points) } })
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

fn on_earth(degrees: Vec<Point>) -> Problem {
    // The search counts in centimetres.
    let scale = 1e5;
    let points =
        degrees.iter().map(|point| on_sphere(point[0].to_radians(), point[1].to_radians())).collect();
    let distances = Distances::Points(Metric::Sphere { radius: KILOMETRES * scale }, points);
    Problem { scale: Some(scale), unit: " km", ..Problem::new(distances, Some(Map::geographic(&degrees))) }
}

fn on_plane(mut points: Vec<Point>) -> Problem {
    let (map, origin) = (Map::flat(&points), points.first().copied().unwrap_or_default());
    points.iter_mut().for_each(|point| *point = [0, 1, 2].map(|axis| point[axis] - origin[axis]));
    let reach =
        points.as_flattened().iter().fold(1e-200, |reach: f64, coordinate| reach.max(coordinate.abs()));
    let scale = 1.0 / (2.0 * reach * RESOLUTION);
    points.as_flattened_mut().iter_mut().for_each(|coordinate| *coordinate *= scale);
    Problem { scale: Some(scale), ..Problem::new(Distances::Points(Metric::Euclidean, points), Some(map)) }
}
