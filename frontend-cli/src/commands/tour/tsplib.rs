//! TSPLIB's problems, symmetric or not.

use std::collections::HashMap;
use std::ops::Range;

use exempla_core::tour::{City, MAX_CITIES, MAX_COORDINATE, MAX_MATRIX, Metric, Point, Space, on_sphere};

use super::layout::{Reading, Rounding};
use super::map::Map;
use super::problem::{Distances, Problem};
use crate::error::{Result, quoted};
use crate::input::{Input, counted};

const KEYWORDS: [&str; 10] = [
    "NAME",
    "TYPE",
    "COMMENT",
    "DIMENSION",
    "CAPACITY",
    "EDGE_WEIGHT_TYPE",
    "EDGE_WEIGHT_FORMAT",
    "EDGE_DATA_FORMAT",
    "NODE_COORD_TYPE",
    "DISPLAY_DATA_TYPE",
];
/// TSPLIB defines GEO with this value, and published lengths depend on it.
#[expect(clippy::approx_constant)]
const GEO_PI: f64 = 3.141592;
/// Without rounding, the search counts in this many parts of a sphere's unit.
const PARTS: f64 = 1e5;
/// How many cities tell how far apart neighbours are.
const SAMPLED_CITIES: usize = 16;

pub fn is_tsplib(text: &str) -> bool {
    text.lines().take(1000).any(|line| {
        let (keyword, _) = split(line);
        keyword.ends_with("_SECTION") || keyword == "EDGE_WEIGHT_TYPE"
    })
}

/// A line's first word in capitals, and what follows it and its colon.
fn split(line: &str) -> (String, &str) {
    let line = line.trim();
    let end = line.find(|c: char| c == ':' || c == '=' || c.is_whitespace()).unwrap_or(line.len());
    (line[..end].to_ascii_uppercase(), line[end..].trim_start().trim_start_matches([':', '=']).trim_start())
}

/// A keyword's line number and value, or a section's with its text from that value on.
struct Entry<'a> {
    line: usize,
    value: &'a str,
    data: &'a str,
}

impl Entry<'_> {
    /// The value's first word in capitals. Some files add a remark.
    fn word(&self) -> String {
        split(self.value).0
    }

    /// The lines of data, with their numbers.
    fn rows(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let lines = (self.line..).zip(self.data.lines().map(str::trim));
        lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
    }

    fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        self.rows().flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)))
    }
}

struct File<'a> {
    input: &'a Input,
    entries: HashMap<String, Entry<'a>>,
}

pub fn read(input: &Input, reading: &Reading) -> Result<Problem> {
    if reading.is_for_table() {
        return Err(input.error("this is a TSPLIB file, so it takes no option for tables"));
    }
    let file = File::split(input)?;
    let kind = file.entries.get("TYPE");
    if let Some(kind) = kind.filter(|kind| !matches!(&*kind.word(), "TSP" | "STSP" | "ATSP")) {
        let cause = format!("TYPE is {}, but only TSP and ATSP are supported", quoted(kind.value));
        return Err(input.error_on(kind.line, cause));
    }
    let weights = file.need("EDGE_WEIGHT_TYPE")?;
    let mut problem = match &*weights.word() {
        "EXPLICIT" => file.explicit()?,
        _ => file.computed(weights, reading.rounding)?,
    };
    if let Some(kind) = kind.filter(|kind| kind.word() != "ATSP")
        && let Some((a, b)) = problem.cities(input)?.asymmetry()
    {
        let (a, b) = (problem.title(a), problem.title(b));
        let cause =
            format_args!("the distance from {a} to {b} differs from that back; if it should, make TYPE ATSP");
        return Err(input.error_on(kind.line, cause));
    }
    let count = problem.distances.count();
    problem.name = file.entries.get("NAME").map_or("", |name| name.value).into();
    problem.fixed = file.fixed_edges(problem.first_number, count)?;
    let fixed = match problem.fixed.len() {
        0 => String::new(),
        edges => format!("; {}", counted(edges, "fixed edge")),
    };
    problem.reading = input.reading(count, "node", format_args!("TSPLIB {}{fixed}", problem.reading));
    Ok(problem)
}

/// Whether most cities are less than 1 from their nearest neighbour, so that rounding would choose the tour.
fn are_crowded(metric: Metric, points: &[Point]) -> bool {
    let nearest = |city: &Point| {
        let distances = points.iter().map(|other| metric.exact(city, other));
        distances.filter(|&distance| distance > 0.0).fold(f64::INFINITY, f64::min)
    };
    let sample = points.iter().step_by(points.len().div_ceil(SAMPLED_CITIES).max(1));
    // Up to three cities have only one round trip.
    points.len() > 3 && 4 * sample.clone().filter(|city| nearest(city) < 1.0).count() > 3 * sample.count()
}

impl<'a> File<'a> {
    fn split(input: &'a Input) -> Result<Self> {
        let mut entries: Vec<(String, Entry)> = Vec::new();
        let offset = |part: &str| part.as_ptr().addr() - input.text.as_ptr().addr();
        for (line, text) in (1..).zip(input.text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let starts_with_letter = text.trim_start().starts_with(char::is_alphabetic);
            let (keyword, value) = if starts_with_letter { split(text) } else { (String::new(), text) };
            let is_section = keyword.ends_with("_SECTION");
            if keyword == "EOF" {
                break;
            } else if is_section || KEYWORDS.contains(&&*keyword) {
                if keyword != "COMMENT"
                    && entries
                        .iter()
                        .any(|(known, entry)| *known == keyword && (is_section || entry.value != value))
                {
                    return Err(input.error_on(line, format_args!("{} is given twice", quoted(&keyword))));
                }
                entries.retain(|(known, _)| *known != keyword);
                entries.push((keyword, Entry { line, value, data: value }));
                if entries.len() > 2 * KEYWORDS.len() {
                    return Err(input.error_on(line, "there are more sections than TSPLIB has"));
                }
            } else if let Some((_, section)) =
                entries.last_mut().filter(|(known, _)| known.ends_with("_SECTION"))
            {
                section.data = &input.text[offset(section.data)..offset(text) + text.len()];
            }
        }
        Ok(Self { input, entries: entries.into_iter().collect() })
    }

    fn need(&self, keyword: &str) -> Result<&Entry<'a>> {
        self.entries.get(keyword).ok_or_else(|| self.input.error(format_args!("there is no {keyword}")))
    }

    fn number(&self, (line, word): (usize, &str)) -> Result<f64> {
        let number = word
            .parse()
            .or_else(|_| word.replace('−', "-").parse())
            .ok()
            .filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.input.error_on(line, format_args!("{} is not a number", quoted(word))))
    }

    fn integer(&self, (line, word): (usize, &str), what: &str, range: Range<i64>) -> Result<i64> {
        let number = self.number((line, word))?;
        if number.fract() == 0.0 && range.contains(&(number as i64)) {
            return Ok(number as i64);
        }
        let (word, first, last) = (quoted(word), range.start, range.end - 1);
        Err(self
            .input
            .error_on(line, format_args!("{what} is {word}, not a whole number from {first} to {last}")))
    }

    fn distance(&self, (line, word): (usize, &str)) -> Result<f64> {
        if word.eq_ignore_ascii_case("inf") {
            return Ok(f64::INFINITY);
        }
        let number = self.number((line, word))?;
        let cause = format_args!("a distance is {}, not from 0 to {MAX_COORDINATE:e}", quoted(word));
        if (0.0..=MAX_COORDINATE).contains(&number) {
            Ok(number)
        } else {
            Err(self.input.error_on(line, cause))
        }
    }

    fn dimension(&self) -> Result<usize> {
        let entry = self.need("DIMENSION")?;
        Ok(self.integer((entry.line, entry.word().as_str()), "DIMENSION", 1..MAX_CITIES as i64 + 1)? as usize)
    }

    /// A section's points by city, and the number of the first city.
    fn points(&self, section: &Entry, axes: Range<usize>) -> Result<(Vec<Point>, City)> {
        let rows = section.rows().filter(|&(_, text)| text != "-1");
        let given = rows.clone().count();
        let count = if self.entries.contains_key("DIMENSION") { self.dimension()? } else { given };
        if count > MAX_CITIES {
            return Err(self.input.error_on(
                section.line,
                format_args!("there are more cities than the limit of {MAX_CITIES}"),
            ));
        }
        let first = i64::from(!rows.clone().any(|(_, text)| text.split_whitespace().next() == Some("0")));
        if given < count {
            let cause = format_args!("DIMENSION is {count}, but this section has {given} cities");
            return Err(self.input.error_on(section.line, cause));
        }
        let mut points = vec![None; count];
        for (line, text) in rows {
            let words: Vec<_> = text.split_whitespace().take(axes.end + 1).collect();
            let number = self.integer((line, words[0]), "the city's number", first..first + count as i64)?;
            if !axes.contains(&(words.len() - 1)) {
                let cause = format_args!("expected a city's number and {} coordinates", axes.start);
                return Err(self.input.error_on(line, cause));
            }
            let mut point = [0.0; 3];
            for (coordinate, word) in point.iter_mut().zip(&words[1..]) {
                *coordinate = self.number((line, word))?;
            }
            if points[(number - first) as usize].replace(point).is_some() {
                return Err(self.input.error_on(line, format_args!("city {number} is given twice")));
            }
        }
        Ok((points.into_iter().flatten().collect(), first as City))
    }

    fn computed(&self, kind: &Entry, rounding: Option<Rounding>) -> Result<Problem> {
        let name = kind.word();
        let mut metric = match &*name {
            "EUC_2D" | "EUC_3D" => Metric::Euclidean,
            "MAN_2D" | "MAN_3D" => Metric::Manhattan,
            "MAX_2D" | "MAX_3D" => Metric::Maximum,
            "CEIL_2D" => Metric::Ceiling,
            "ATT" => Metric::PseudoEuclidean,
            "GEO" => Metric::Sphere { radius: 6378.388 },
            "GEOM" => Metric::Sphere { radius: 6_378_388.0 },
            _ => {
                let known = "EUC, MAN and MAX in _2D and _3D, CEIL_2D, ATT, GEO, GEOM and EXPLICIT";
                let cause = format_args!(
                    "EDGE_WEIGHT_TYPE is {}; the supported ones are {known}",
                    quoted(kind.value)
                );
                return Err(self.input.error_on(kind.line, cause));
            }
        };
        let axes = if name.ends_with("3D") { 3..4 } else { 2..3 };
        let (mut points, first_number) = self.points(self.need("NODE_COORD_SECTION")?, axes)?;
        let mut map = Map::flat(&points);
        if let Metric::Sphere { .. } = metric {
            let pi = if name == "GEO" { GEO_PI } else { std::f64::consts::PI };
            if name == "GEO" {
                // The fraction is minutes.
                points
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|angle| *angle = angle.trunc() + 5.0 * angle.fract() / 3.0);
            }
            map = Map::geographic(&points);
            points
                .iter_mut()
                .for_each(|point| *point = on_sphere(pi * point[0] / 180.0, pi * point[1] / 180.0));
        }
        if rounding.is_none() && are_crowded(metric, &points) {
            let cause = format_args!(
                "{name} rounds distances to whole numbers, but most cities are less than 1 from the next, so \
                 the rounding would choose the tour; give --rounding off, or --rounding on to keep it"
            );
            return Err(self.input.error_on(kind.line, cause));
        }
        let scale = match &mut metric {
            _ if rounding != Some(Rounding::Off) => None,
            Metric::Sphere { radius } => {
                *radius *= PARTS;
                Some(PARTS)
            }
            _ => Some(Space::Plane.project(&mut points).map_err(|cause| self.input.error(cause))?.scale),
        };
        let reading = format!("{name}, {}", if scale.is_some() { "not rounded" } else { "in whole numbers" });
        let distances = Distances::Points { metric, points, scale };
        Ok(Problem { map: Some(map), first_number, ..Problem::new(distances, reading) })
    }

    fn explicit(&self) -> Result<Problem> {
        let (count, format) = (self.dimension()?, self.need("EDGE_WEIGHT_FORMAT")?);
        // In a symmetric matrix, one triangle by columns is the other by rows.
        let columns: fn(usize, usize) -> Range<usize> = match &*format.word() {
            "FULL_MATRIX" => |_, count| 0..count,
            "UPPER_ROW" | "LOWER_COL" => |row, count| row + 1..count,
            "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |row, count| row..count,
            "LOWER_ROW" | "UPPER_COL" => |row, _| 0..row,
            "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |row, _| 0..row + 1,
            _ => {
                let cause = format!("{} is not a layout of a matrix", quoted(format.value));
                return Err(self.input.error_on(format.line, cause));
            }
        };
        let section = self.need("EDGE_WEIGHT_SECTION")?;
        let (needed, given) =
            ((0..count).map(|row| columns(row, count).len()).sum::<usize>(), section.words().count());
        if given != needed {
            section.words().try_for_each(|word| self.number(word).map(drop))?;
            let cause = format_args!(
                "{count} cities in {} need {needed} distances, but there are {given}",
                format.word()
            );
            return Err(self.input.error_on(section.line, cause));
        }
        let cells = || {
            let places = (0..count).flat_map(|row| columns(row, count).map(move |column| (row, column)));
            places.zip(section.words()).filter(|((row, column), _)| row != column)
        };
        let is_triangle = needed < count * count;
        let whole = |word| Ok(self.integer(word, "a distance", i32::MIN.into()..1 << 31)? as i32);
        let distances = match fill(count, is_triangle, cells(), whole) {
            Ok(matrix) => Distances::Whole(count, matrix),
            Err(cause) if count > MAX_MATRIX => return Err(cause),
            Err(_) => Distances::Real(count, fill(count, is_triangle, cells(), |word| self.distance(word))?),
        };
        let drawn =
            ["DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"].iter().find_map(|&name| self.entries.get(name));
        let drawn = drawn.map(|section| self.points(section, 2..4)).transpose()?;
        let map = drawn.as_ref().map(|(points, _)| Map::flat(points));
        let first_number = drawn.map_or(1, |(_, first)| first);
        let reading = format!("{} of distances, {}", format.word(), distances.description());
        Ok(Problem { map, first_number, ..Problem::new(distances, reading) })
    }

    fn fixed_edges(&self, first: City, count: usize) -> Result<Vec<(City, City)>> {
        let Some(section) = self.entries.get("FIXED_EDGES_SECTION") else { return Ok(Vec::new()) };
        let numbers = i64::from(first)..i64::from(first) + count as i64;
        let city = |word| Ok(self.integer(word, "the city's number", numbers.clone())? as City - first);
        let cities =
            section.words().take_while(|&(_, word)| word != "-1").map(city).collect::<Result<Vec<_>>>()?;
        match cities.as_chunks() {
            (edges, []) => Ok(edges.iter().map(|&[a, b]| (a, b)).collect()),
            _ => Err(self.input.error_on(section.line, "a fixed edge has only one city")),
        }
    }
}

/// A full matrix from the words of its cells, by row and column.
fn fill<T: Copy + Default, Word>(
    count: usize,
    is_triangle: bool,
    cells: impl Iterator<Item = ((usize, usize), Word)>,
    parse: impl Fn(Word) -> Result<T>,
) -> Result<Vec<T>> {
    let mut matrix = vec![T::default(); count * count];
    for ((row, column), word) in cells {
        let distance = parse(word)?;
        matrix[row * count + column] = distance;
        if is_triangle {
            matrix[column * count + row] = distance;
        }
    }
    Ok(matrix)
}
