//! A table with a leg on each row: from, to and the distance.

use std::collections::{HashMap, HashSet};

use exempla_core::tour::MAX_MATRIX;

use super::layout::{Layout, Sheet};
use super::problem::{Distances, Problem};
use super::{coordinates, matrix};
use crate::error::{Result, quoted};
use crate::table::Row;

/// What heads the two ends of a leg.
const FROM: &str = "from source src origin orig start input inputid tail u von";
const TO: &str = "to target dst dest destination end targetid head v nach";

/// Whether the header or the cells show two columns of cities.
pub fn suits(sheet: &Sheet) -> bool {
    match sheet.chosen[..] {
        [_] => true,
        [_, _] => false,
        [from, to, _] => sheet.is_text(from) || ends(sheet) == Some([from, to]),
        _ => ends(sheet).is_some() && !has_coordinates(sheet),
    }
}

/// A city may have a time window from `start` to `end`. A leg with coordinates has them for both its ends.
fn has_coordinates(sheet: &Sheet) -> bool {
    coordinates::are_headed(sheet) && sheet.headed("lat latitude x").len() < 2
}

fn ends(sheet: &Sheet) -> Option<[usize; 2]> {
    let table = &sheet.table;
    let share_cities = |&[from, to]: &[usize; 2]| {
        let starts: HashSet<_> = table.sample(from).filter(|cell| !cell.is_empty()).collect();
        table.sample(from).ne(table.sample(to)) && table.sample(to).any(|cell| starts.contains(cell))
    };
    let headed = sheet.headed(FROM).first().copied().zip(sheet.headed(TO).first().copied());
    let headed = headed.map(<[usize; 2]>::from).filter(|&[from, to]| from != to && table.width() > 2);
    // Such as `node1` and `node2`.
    let twins = || {
        Some([0, 1])
            .filter(|_| table.width() > 2 && !sheet.words(0).is_empty() && sheet.words(0) == sheet.words(1))
    };
    let text = || sheet.columns(Sheet::is_text).first_chunk().copied();
    headed.or_else(|| twins().filter(share_cities)).or_else(|| text().filter(share_cities))
}

/// The columns of the two ends and of the distance.
fn columns(sheet: &Sheet) -> Result<[usize; 3]> {
    let Sheet { input, table, chosen, .. } = sheet;
    let [from, to] = ends(sheet).unwrap_or([0, 1]);
    let mut others = sheet.columns(Sheet::is_numeric);
    others.retain(|&column| column != from && column != to && !table.is_index(column));
    let columns = match (&chosen[..], &others[..]) {
        (&[from, to, distance], _) => [from, to, distance],
        (&[distance], _) | ([], &[distance]) if table.width() > 2 => [from, to, distance],
        ([], [first, _, ..]) => {
            return Err(input.error(format_args!(
                "each of {} could be a leg's distance; choose one, as with --columns {}",
                sheet.titles(&others[..others.len().min(10)]),
                first + 1
            )));
        }
        _ => return Err(input.error("a list of legs needs three columns; give --columns FROM,TO,DISTANCE")),
    };
    table.check_distinct(columns)?;
    Ok(columns)
}

/// The cities, in the order in which the rows first name them.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    numbers: HashMap<String, usize>,
    lowercase: HashMap<String, usize>,
}

impl Names {
    fn number(&mut self, sheet: &Sheet, row: &Row<'_>, column: usize) -> Result<usize> {
        let name = row.cell(column);
        if let Some(&city) = self.numbers.get(name) {
            return Ok(city);
        }
        let city = self.list.len();
        let twin = self.lowercase.insert(name.to_lowercase(), city).filter(|_| sheet.layout.is_none());
        if name.is_empty() {
            return Err(row.cell_error(column, "the cell is blank"));
        } else if city == MAX_MATRIX {
            return Err(row.error(format_args!("there are more cities than the limit of {MAX_MATRIX}")));
        } else if let Some(twin) = twin {
            let (name, twin) = (quoted(name), quoted(&self.list[twin]));
            let advice = "spell them alike, or give --layout edges or --layout arcs if they are two cities";
            return Err(
                row.cell_error(column, format_args!("{name} differs from {twin} only in case; {advice}"))
            );
        }
        self.numbers.insert(name.to_owned(), city);
        self.list.push(name.to_owned());
        Ok(city)
    }
}

struct Leg {
    from: usize,
    to: usize,
    distance: f64,
    /// Where its row starts.
    offset: usize,
}

pub fn read(sheet: &Sheet) -> Result<Problem> {
    let Sheet { input, table, .. } = sheet;
    if sheet.names.is_some() {
        return Err(input.error("a list of legs names its cities itself, so it takes no --names"));
    }
    let used @ [from, to, length] = columns(sheet)?;
    let mut names = Names::default();
    let mut legs = Vec::with_capacity(table.rows());
    table.for_each_row(|row| {
        let (from, to) = (names.number(sheet, row, from)?, names.number(sheet, row, to)?);
        if from != to {
            legs.push(Leg { from, to, distance: matrix::distance(row, length)?, offset: row.offset() });
        }
        Ok(())
    })?;
    let names = names.list;
    let count = names.len();
    let refusal = |leg: &Leg, cause: &str| {
        let (from, to) = (quoted(&names[leg.from]), quoted(&names[leg.to]));
        input.error_on(input.line_at(leg.offset), format_args!("the leg from {from} to {to} {cause}"))
    };

    // A leg that is not listed is NaN until its meaning is known.
    let mut cells = vec![f64::NAN; count * count];
    for leg in &legs {
        let earlier = std::mem::replace(&mut cells[leg.from * count + leg.to], leg.distance);
        if !earlier.is_nan() && earlier != leg.distance {
            return Err(refusal(leg, &format!("has the distance {earlier} further up")));
        }
    }
    let single: Vec<_> = legs.iter().filter(|leg| cells[leg.to * count + leg.from].is_nan()).collect();
    if let Some(leg) = single.first().filter(|_| single.len() < legs.len() && sheet.layout.is_none()) {
        let cause = "has no row for the way back, though others do; \
                     give --layout edges if it leads both ways, or --layout arcs if it does not";
        return Err(refusal(leg, cause));
    }
    if sheet.layout != Some(Layout::Arcs) {
        single.into_iter().for_each(|leg| cells[leg.to * count + leg.from] = leg.distance);
    }
    cells.iter_mut().step_by(count + 1).for_each(|cell| *cell = 0.0);
    cells.iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = f64::INFINITY);

    let distances = Distances::from_cells(count, cells);
    let [from, to, length] = used.map(|column| table.title(column));
    let roles = format!(
        "legs from {from} to {to} between {count} cities; distances {length}, {}",
        distances.description()
    );
    let reading = table.reading(roles, |column| used.contains(&column));
    Ok(Problem { names, ..Problem::new(distances, reading) })
}
