//! A table with a city on each row.

use exempla_core::tour::{MAX_CITIES, Point, Projection, Space};

use super::layout::{Layout, Sheet};
use super::map::Map;
use super::problem::{Distances, Problem};
use crate::error::Result;
use crate::input::counted;

const LATITUDE: &str = "lat lats latitude latitudes latitud latitudine breite breitengrad φ";
const LONGITUDE: &str =
    "lon lons lng long longitude longitudes longitud longitudine länge laenge längengrad laengengrad λ";
const AXES: [&str; 3] = ["x xcoord easting eastings", "y ycoord northing northings", "z zcoord"];
const DEGREES: &str = "deg degree degrees wgs";
/// What heads a column of names, in order of preference.
const NAMES: [&str; 2] = ["name label", "city stop place"];

pub fn read(sheet: &Sheet) -> Result<Problem> {
    let Sheet { input, table, .. } = sheet;
    let Axes { space, columns, is_guess } = axes(sheet)?;
    let name_column = sheet.names.or_else(|| name_column(sheet, &columns));
    if let Some(&column) = columns.iter().find(|&&column| sheet.is_text(column)) {
        let advice = "write each coordinate as one number, in decimal degrees if it is an angle";
        table.for_each_row(|row| match row.number(column) {
            Ok(_) => Ok(()),
            Err(_) => Err(row.cell_error(column, format_args!("this is not a number; {advice}"))),
        })?;
    }
    let mut points = Vec::new();
    let mut names = Vec::new();
    table.for_each_row(|row| {
        if points.len() == MAX_CITIES {
            return Err(row.error(format_args!("there are more cities than the limit of {MAX_CITIES}")));
        }
        let mut point = [0.0; 3];
        for ((coordinate, &column), limit) in point.iter_mut().zip(&columns).zip(space.limits()) {
            *coordinate = row.number(column)?;
            if coordinate.abs() > limit {
                let cause = format_args!("{} is not from -{limit} to {limit}", row.cell(column));
                return Err(row.cell_error(column, cause));
            }
        }
        points.push(point);
        names.extend(name_column.map(|column| row.cell(column).to_owned()));
        Ok(())
    })?;
    if is_guess && may_be_degrees(&points, name_column.is_some()) {
        return Err(input.error(format_args!(
            "{} and {} may be degrees; give --layout earth --columns LAT,LON if so, or else --layout plane",
            table.title(columns[0]),
            table.title(columns[1])
        )));
    }

    let (map, unit, roles, metric) = match space {
        Space::Earth => {
            (Map::geographic(&points), " km", ["latitude", "longitude", ""], "great circles in km")
        }
        Space::Plane => (Map::flat(&points), "", ["x", "y", "z"], "straight lines"),
    };
    let roles =
        roles.into_iter().zip(columns.iter().copied()).chain(name_column.map(|column| ("names", column)));
    let roles: Vec<_> = roles.map(|(role, column)| format!("{role} {}", table.title(column))).collect();
    let is_used = |column| columns.contains(&column) || name_column == Some(column);
    let reading = table.reading(format_args!("{}; {metric}", roles.join(", ")), is_used);
    let Projection { metric, scale } = space.project(&mut points).map_err(|cause| input.error(cause))?;
    let distances = Distances::Points { metric, points, scale: Some(scale) };
    Ok(Problem { names, unit, map: Some(map), ..Problem::new(distances, reading) })
}

/// The columns of the coordinates.
struct Axes {
    space: Space,
    columns: Vec<usize>,
    /// Whether neither the header nor an option says which space it is.
    is_guess: bool,
}

/// Whether the header names the coordinates.
pub fn are_headed(sheet: &Sheet) -> bool {
    let is_there = |words| !sheet.headed(words).is_empty();
    geographic(sheet).iter().all(|found| !found.is_empty()) || (is_there(AXES[0]) && is_there(AXES[1]))
}

fn axes(sheet: &Sheet) -> Result<Axes> {
    let Sheet { input, table, chosen, .. } = sheet;
    let space = sheet.layout.map(|layout| if layout == Layout::Earth { Space::Earth } else { Space::Plane });
    if !(chosen.is_empty() || chosen.len() == 2 || (chosen.len() == 3 && space != Some(Space::Earth))) {
        return Err(input.error("--columns takes X,Y or X,Y,Z or LAT,LON for coordinates"));
    }
    let mut angles = geographic(sheet);
    let mut flat = AXES.map(|words| sheet.headed(words));
    for found in angles.iter_mut().chain(&mut flat) {
        found.retain(|column| chosen.is_empty() || chosen.contains(column));
    }
    // One name such as `x,y` heads neither.
    let are_found =
        |found: &[Vec<usize>]| !found[0].is_empty() && !found[1].is_empty() && found[0] != found[1];
    let known = |space, columns| Ok(Axes { space, columns, is_guess: false });
    if space != Some(Space::Plane) && are_found(&angles) {
        return known(Space::Earth, sole(sheet, &angles, &["latitude", "longitude"])?);
    }
    if are_found(&flat) && chosen.len() < 3 {
        let columns = sole(sheet, &flat, &["x", "y", "z"])?;
        let degrees = sheet.headed(DEGREES);
        let is_angle = |column: &usize| degrees.contains(column) || table.name(*column).contains('°');
        return match space.unwrap_or(if columns[..2].iter().all(is_angle) {
            Space::Earth
        } else {
            Space::Plane
        }) {
            Space::Earth => known(Space::Earth, vec![columns[1], columns[0]]),
            Space::Plane => known(Space::Plane, columns),
        };
    }

    let mut numeric = sheet.columns(Sheet::is_numeric);
    numeric.retain(|&column| sheet.names != Some(column));
    let mut columns = match numeric[..] {
        _ if !chosen.is_empty() => chosen.clone(),
        [x, y] => vec![x, y],
        [first, x, y] if table.counts_rows(first) || is_id(sheet, first) => vec![x, y],
        _ => {
            return Err(input.error(format_args!(
                "cannot tell the coordinates among {} of numbers: head two of them `x` and `y`, or \
                 `lat` and `lon`, or give --columns; for distances, give --layout matrix or --layout edges",
                counted(numeric.len(), "column")
            )));
        }
    };
    let is_half_named = angles.iter().flatten().any(|column| columns.contains(column));
    if space.is_none() && is_half_named {
        return Err(input.error(format_args!(
            "only one of {} is named like an angle; give --layout earth --columns LAT,LON, or --layout plane",
            sheet.titles(&columns)
        )));
    }
    if space == Some(Space::Earth) && (angles[0].contains(&columns[1]) || angles[1].contains(&columns[0])) {
        columns.reverse();
    }
    Ok(Axes {
        space: space.unwrap_or(Space::Plane),
        is_guess: space.is_none() && columns.len() == 2,
        columns,
    })
}

/// The columns that could be the latitude, and the longitude.
fn geographic(sheet: &Sheet) -> [Vec<usize>; 2] {
    let worded = [LATITUDE, LONGITUDE].map(|words| sheet.headed(words));
    if worded.iter().all(|found| !found.is_empty()) {
        return worded;
    }
    // Words may be run together, as in `GPSLAT` and `GPSLON`. Then the two names differ in just that word.
    let names: Vec<_> = (0..sheet.table.width()).map(|column| sheet.words(column).concat()).collect();
    let pairs = [("latitude", "longitude"), ("lat", "lon"), ("lat", "lng"), ("lat", "long")];
    let mut candidates =
        names.iter().enumerate().flat_map(|(column, name)| pairs.map(|pair| (column, name, pair)));
    let twins = candidates.find_map(|(latitude, name, (own, other))| {
        let twin = name.contains(own).then(|| name.replace(own, other))?;
        Some([vec![latitude], vec![names.iter().position(|name| *name == twin)?]])
    });
    twins.unwrap_or(worded)
}

/// The one column of each role, for the roles that have any.
fn sole(sheet: &Sheet, found: &[Vec<usize>], roles: &[&str]) -> Result<Vec<usize>> {
    let column = |(found, role): (&Vec<usize>, &&str)| match found[..] {
        [] => None,
        [column] => Some(Ok(column)),
        [a, b, ..] => {
            let (a, b) = (a + 1, b + 1);
            Some(Err(sheet
                .input
                .error(format_args!("columns {a} and {b} could both be `{role}`; give --columns"))))
        }
    };
    let columns = found.iter().zip(roles).filter_map(column).collect::<Result<Vec<_>>>()?;
    sheet.table.check_distinct(columns.iter().copied())?;
    Ok(columns)
}

fn is_id(sheet: &Sheet, column: usize) -> bool {
    sheet.words(column).last().is_some_and(|word| word == "id")
}

/// Text, or else numbers that identify the cities and are not just their positions.
fn name_column(sheet: &Sheet, coordinates: &[usize]) -> Option<usize> {
    let headed = || NAMES.iter().flat_map(|words| sheet.headed(words));
    let text = sheet.columns(Sheet::is_text);
    let mut numbers = headed().chain(sheet.columns(is_id)).filter(|&column| {
        let counts_from_one =
            sheet.table.counts_rows(column) && sheet.table.sample(column).next() == Some("1");
        sheet.is_numeric(column) && !counts_from_one && !coordinates.contains(&column)
    });
    let named = sheet.headed(NAMES[0]).into_iter().find(|column| text.contains(column));
    named.or(text.first().copied()).or_else(|| numbers.next())
}

/// Whether points have the range and the digits of degrees, and are named or lie well away from the origin,
/// which a plane's points seldom do.
fn may_be_degrees(points: &[Point], are_named: bool) -> bool {
    let range = |axis: usize| {
        let values = points.iter().map(|point| point[axis]);
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let ranges = [range(0), range(1)];
    let [a, b] = ranges.map(|(low, high)| high.max(-low));
    let is_apart = ranges.iter().any(|&(low, high)| low.max(-high) > high - low);
    let has_hundredths =
        points.as_flattened().iter().any(|value| (10.0 * value - (10.0 * value).round()).abs() > 1e-6);
    // Up to three cities have only one round trip.
    points.len() > 3 && a.min(b) <= 90.0 && a.max(b) <= 180.0 && has_hundredths && (are_named || is_apart)
}
