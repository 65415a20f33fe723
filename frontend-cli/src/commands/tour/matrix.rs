//! A square table of distances, from each row's city to each column's.

use std::collections::{HashMap, HashSet};

use exempla_core::tour::{MAX_COORDINATE, MAX_MATRIX};

use super::coordinates;
use super::layout::Sheet;
use super::problem::{Distances, Problem};
use crate::error::{Result, quoted};
use crate::table::{Row, is_value};

/// What says that there is no leg, in lower case.
const NO_LEG: [&str; 9] = ["inf", "+inf", "infinity", "∞", "-", "–", "—", "x", "none"];
/// Two cities are at one place if their distances to the others agree to this share of the longest.
const SAME_PLACE: f64 = 0.1;

/// Where the distances lie in the table.
struct Frame {
    /// The column that names the rows.
    side: Option<usize>,
    /// As many as there are cities.
    columns: Vec<usize>,
    /// 1 if the first row of data names the columns, as it does if the names are numbers.
    top: usize,
    /// The columns' names; none if there is no header.
    heads: Vec<String>,
}

impl Frame {
    fn of(sheet: &Sheet) -> Option<Self> {
        let table = &sheet.table;
        let (width, rows) = (table.width(), table.rows());
        let plain = |left: usize, top, names: &[&str]| Self {
            side: (left == 1).then_some(0),
            columns: (left..width).collect(),
            top,
            heads: names.iter().skip(left).map(|&name| name.to_owned()).collect(),
        };
        let left = width.checked_sub(rows).filter(|&left| left <= 1);
        if let Some(side) = named_side(sheet) {
            let sides: HashSet<_> = table.sample(side).map(str::to_lowercase).collect();
            let holds_distances = |sheet: &Sheet, column| {
                let is_distance = |cell| is_value(cell) || is_no_leg(cell);
                sides.contains(&table.name(column).to_lowercase())
                    || sheet.table.sample(column).any(is_distance)
            };
            // A triangle's last column may be blank.
            let mut columns =
                sheet.columns(|sheet, column| width == rows + 1 || holds_distances(sheet, column));
            columns.retain(|&column| column != side);
            let heads = columns.iter().map(|&column| table.name(column).to_owned()).collect();
            return (columns.len() == rows).then_some(Self { side: Some(side), columns, top: 0, heads });
        }
        if let Some(header) = table.header() {
            return Some(plain(left?, 0, &header.iter().map(String::as_str).collect::<Vec<_>>()));
        }
        let first_row: Vec<_> =
            (0..width).map(|column| table.sample(column).next().unwrap_or_default()).collect();
        // In a symmetric matrix without names the first row is the first column too, but then the diagonal
        // starts in the corner.
        let is_mirrored = table.sample(0).zip(&first_row).skip(1).all(|(side, head)| side == *head);
        let has_blank_diagonal = first_row[0].is_empty() && table.sample(1.min(width - 1)).nth(1) == Some("");
        let has_corner = !is_value(first_row[0])
            && !is_no_leg(first_row[0])
            && (counts(&first_row[1..]) || !has_blank_diagonal);
        if rows == width && width > 1 && is_mirrored && has_corner {
            Some(plain(1, 1, &first_row))
        } else if rows == width + 1 && counts(&first_row) {
            Some(plain(0, 1, &first_row))
        } else {
            Some(plain(left?, 0, &[]))
        }
    }
}

/// The column whose cells are mostly the names of other columns.
fn named_side(sheet: &Sheet) -> Option<usize> {
    let table = &sheet.table;
    let heads: HashSet<_> = table.header()?.iter().map(|head| head.to_lowercase()).collect();
    let names_columns = |&column: &usize| {
        let sides = table.sample(column).filter(|side| !side.is_empty()).map(str::to_lowercase);
        let known: HashSet<_> = sides.filter(|side| heads.contains(side)).collect();
        known.len() > 1 && 2 * known.len() > table.sample(column).count()
    };
    (0..table.width()).filter(|&column| column == 0 || sheet.is_text(column)).find(names_columns)
}

/// Whether cells run 1, 2, 3... or 0, 1, 2...
fn counts(cells: &[&str]) -> bool {
    [0, 1].into_iter().any(|first| (first..).zip(cells).all(|(number, cell)| cell.parse() == Ok(number)))
}

/// Whether a table has the same names along both sides, or is square with nothing on its diagonal.
pub fn suits(sheet: &Sheet) -> bool {
    // A city may be called `x`.
    if coordinates::are_headed(sheet) && sheet.table.width() != sheet.table.rows() + 1 {
        return false;
    } else if named_side(sheet).is_some() {
        return true;
    }
    let Some(Frame { side, columns, top, .. }) = Frame::of(sheet) else { return false };
    let is_nothing = |cell: &str| {
        let is_unknown = ["na", "nan", "n/a"].iter().any(|word| cell.eq_ignore_ascii_case(word));
        is_unknown || is_no_leg(cell) || cell.is_empty() || cell.replace(',', ".").parse() == Ok(0.0)
    };
    let mut diagonal =
        columns.iter().zip(top..).map_while(|(&column, row)| sheet.table.sample(column).nth(row));
    (side.is_some() && top == 1 && columns.len() > 1)
        || (columns.len() > 2 && diagonal.all(is_nothing) && !coordinates::are_headed(sheet))
}

fn is_no_leg(cell: &str) -> bool {
    NO_LEG.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A cell as a distance, which is infinite if the cell says that there is no leg.
pub fn distance(row: &Row<'_>, column: usize) -> Result<f64> {
    let cell = row.cell(column);
    let refusal = |cause| {
        row.cell_error(column, format_args!("{} {cause}; write `inf` if there is no such leg", quoted(cell)))
    };
    if is_no_leg(cell) {
        return Ok(f64::INFINITY);
    }
    match row.number(column) {
        Err(_) if !cell.is_empty() && !is_value(cell) => Err(refusal("is not a number".to_owned())),
        Ok(number) if !(0.0..=MAX_COORDINATE).contains(&number) => {
            Err(refusal(format!("is not a distance from 0 to {MAX_COORDINATE:e}")))
        }
        read => read,
    }
}

pub fn read(sheet: &Sheet) -> Result<Problem> {
    let Sheet { input, table, .. } = sheet;
    if !sheet.chosen.is_empty() || sheet.names.is_some() {
        return Err(input.error("a matrix has no columns to choose with --columns or --names"));
    }
    let Some(Frame { side, columns, top, heads }) = Frame::of(sheet) else {
        let (rows, width) = (table.rows(), table.width());
        return Err(input.error(format_args!(
            "a matrix has a row and a column for each city, but this has {rows} rows and {width} columns"
        )));
    };
    let count = columns.len();
    if count > MAX_MATRIX {
        return Err(input.error(format_args!("a matrix has at most {MAX_MATRIX} cities, not {count}")));
    }
    let mut sides = Vec::new();
    let mut offsets = Vec::new();
    table.for_each_row(|row| {
        sides.extend(side.map(|side| row.cell(side).to_owned()));
        offsets.push(row.offset());
        Ok(())
    })?;
    let line = |city: usize| input.line_at(offsets[top + city]);
    let names = if side.is_some() { sides.split_off(top) } else { heads.clone() };
    let columns = match order(&names, &heads) {
        Ok(_) if heads.is_empty() => columns,
        Ok(order) => order.into_iter().map(|at| columns[at]).collect(),
        Err((city, cause)) => return Err(input.error_on(line(city), cause)),
    };

    // A blank is NaN until its meaning is known.
    let mut cells = Vec::with_capacity(count * count);
    let mut cities = (0..top + count).map(|row| row.checked_sub(top));
    table.for_each_row(|row| {
        let Some(from) = cities.next().flatten() else { return Ok(()) };
        for (to, &column) in columns.iter().enumerate() {
            let is_blank = row.cell(column).is_empty();
            cells.push(if to == from {
                0.0
            } else if is_blank {
                f64::NAN
            } else {
                distance(row, column)?
            });
        }
        Ok(())
    })?;
    let is_triangle = mirror_triangle(count, &mut cells);
    let refusal = |from, to: usize, cause: &str| {
        let title = table.title(columns[to]);
        input.error_on(line(from), format_args!("column {}: {cause}", title.trim_start_matches("column ")))
    };
    let pairs = || (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
    if let Some((from, to)) =
        pairs().find(|&(a, b)| cells[a * count + b].is_nan() && cells[b * count + a].is_finite())
    {
        let cause = "the cell is blank, but the way back has a distance; fill it in, or write `inf` if there is no such leg";
        return Err(refusal(from, to, cause));
    }
    cells.iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = f64::INFINITY);
    if let Some((from, to)) = doubtful_zero(count, &cells).filter(|_| sheet.layout.is_none()) {
        let cause = "0 may mean that there is no such leg; write `inf` if so, or else give --layout matrix";
        return Err(refusal(from, to, cause));
    }

    let distances = Distances::from_cells(count, cells);
    let shape = if is_triangle { "a triangle" } else { "a matrix" };
    let roles = format!("{shape} of distances between {count} cities, {}", distances.description());
    let reading = table.reading(roles, |column| side == Some(column) || columns.contains(&column));
    Ok(Problem { names, ..Problem::new(distances, reading) })
}

/// The column of each row's city, or else a row and what is wrong with its name.
fn order(sides: &[String], heads: &[String]) -> Result<Vec<usize>, (usize, String)> {
    let in_place = (0..heads.len()).collect();
    let columns: HashMap<_, _> = heads.iter().map(|head| head.to_lowercase()).zip(0..).collect();
    let found: Vec<_> = sides.iter().map(|side| columns.get(&side.to_lowercase()).copied()).collect();
    // Names that differ, as R's `X1` and `1` do, can only be matched by position.
    let is_unmoved = |(row, column): (usize, &Option<usize>)| column.is_none_or(|column| column == row);
    if sides == heads || found.iter().enumerate().all(is_unmoved) {
        return Ok(in_place);
    }
    let mut is_taken = vec![false; heads.len()];
    let column = |(row, column): (usize, Option<usize>)| match column {
        Some(column) if !std::mem::replace(&mut is_taken[column], true) => Ok(column),
        Some(_) => Err((row, format!("{} names two rows", quoted(&sides[row])))),
        None => Err((row, format!("no column is headed {}", quoted(&sides[row])))),
    };
    found.into_iter().enumerate().map(column).collect()
}

/// If one triangle is all blanks, zeros or dashes and the other is not, copies the other over it.
fn mirror_triangle(count: usize, cells: &mut [f64]) -> bool {
    let below = || {
        (0..count).flat_map(|row| (0..row).map(move |column| [row * count + column, column * count + row]))
    };
    let is_empty = [0, 1].map(|side| below().all(|pair| !cells[pair[side]].is_normal()));
    let (empty, full) = match is_empty {
        [true, false] => (0, 1),
        [false, true] => (1, 0),
        _ => return false,
    };
    below().for_each(|pair| cells[pair[empty]] = cells[pair[full]]);
    true
}

/// Two cities with 0 between them that are not at one place, as where an adjacency matrix has no edge.
fn doubtful_zero(count: usize, cells: &[f64]) -> Option<(usize, usize)> {
    let longest = cells.iter().copied().filter(|cell| cell.is_finite()).fold(0.0, f64::max);
    let row = |city: usize| &cells[city * count..][..count];
    (0..count).find_map(|from| {
        let to = (0..count).find(|&to| to != from && row(from)[to] == 0.0)?;
        let differs = |(a, b): (&f64, &f64)| (a - b).abs() > SAME_PLACE * longest;
        row(from).iter().zip(row(to)).any(differs).then_some((from, to))
    })
}
