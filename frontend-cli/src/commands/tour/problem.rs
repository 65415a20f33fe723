//! A travelling salesperson problem as a file gives it.

use std::path::Path;

use exempla_core::tour::{Cities, City, Metric, Point, legs};

use super::{coordinates, tsplib};
use crate::error::Result;
use crate::input::Input;

pub enum Distances {
    Points(Metric, Vec<Point>),
    Matrix(usize, Vec<i32>),
}

impl Distances {
    pub fn cities(&self) -> Cities<'_> {
        match self {
            Self::Points(metric, points) => Cities::Points(*metric, points),
            Self::Matrix(count, matrix) => Cities::Matrix(*count, matrix),
        }
    }
}

/// Where to draw the cities.
pub struct Map {
    pub axes: [&'static str; 2],
    pub points: Vec<(f64, f64)>,
}

impl Map {
    pub fn flat(points: &[Point]) -> Self {
        Self { axes: ["x", "y"], points: points.iter().map(|&[x, y, _]| (x, y)).collect() }
    }

    /// From latitudes and longitudes in degrees.
    pub fn geographic(points: &[Point]) -> Self {
        Self { axes: ["longitude", "latitude"], points: points.iter().map(|&[y, x, _]| (x, y)).collect() }
    }
}

pub struct Problem {
    pub name: String,
    pub distances: Distances,
    /// The search's units in one of the user's, if the user's distances are not rounded.
    pub scale: Option<f64>,
    /// The unit of lengths, with a space before it, if it is known.
    pub unit: &'static str,
    pub map: Option<Map>,
    /// The number that the file gives its first city.
    pub first_number: City,
    /// The cities' names, if they have any.
    pub names: Vec<String>,
    /// Edges that the tour must use.
    pub fixed: Vec<(City, City)>,
}

impl Problem {
    /// Reads TSPLIB or CSV, whichever the text is.
    pub fn read(input: &Input) -> Result<Self> {
        let mut problem =
            if tsplib::is_tsplib(&input.text) { tsplib::read(input) } else { coordinates::read(input) }?;
        problem.distances.cities().check().map_err(|cause| input.error(cause))?;
        if problem.name.is_empty() {
            problem.name = Path::new(&input.name).file_stem().unwrap_or_default().to_string_lossy().into();
        }
        problem.name = problem.name.replace(char::is_control, " ");
        Ok(problem)
    }

    pub fn new(distances: Distances, map: Option<Map>) -> Self {
        Self {
            name: String::new(),
            distances,
            scale: None,
            unit: "",
            map,
            first_number: 1,
            names: Vec::new(),
            fixed: Vec::new(),
        }
    }

    /// A tour's length in the user's units.
    pub fn length(&self, order: &[City]) -> serde_json::Number {
        if let (Some(scale), Distances::Points(metric, points)) = (self.scale, &self.distances) {
            let exact: f64 =
                legs(order).map(|(a, b)| metric.exact(&points[a as usize], &points[b as usize])).sum();
            let rounded = format!("{:.9e}", exact / scale).parse().ok();
            return rounded.and_then(serde_json::Number::from_f64).unwrap_or(0.into());
        }
        self.distances.cities().length(order).into()
    }

    /// The distances with the fixed edges made too cheap to leave out, if there are any.
    pub fn with_fixed_edges(&self) -> Result<Option<Distances>, String> {
        const MAX_CITIES: usize = 5000;
        const BONUS: i32 = 1 << 30;
        const LONGEST: i64 = 1 << 27;
        let cities = self.distances.cities();
        let count = cities.count();
        if self.fixed.is_empty() {
            return Ok(None);
        }
        let limits =
            || format!("fixed edges need at most {MAX_CITIES} cities, and distances of at most {LONGEST}");
        if count > MAX_CITIES {
            return Err(limits());
        }
        let distance = |cell: usize| {
            let distance = cities.distance((cell / count) as City, (cell % count) as City);
            (distance.abs() <= LONGEST).then_some(distance as i32)
        };
        let mut matrix: Vec<i32> =
            (0..count * count).map(distance).collect::<Option<_>>().ok_or_else(limits)?;
        for (a, b) in self.fixed.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
            matrix[a as usize * count + b as usize] = cities.distance(a, b) as i32 - BONUS;
        }
        Ok(Some(Distances::Matrix(count, matrix)))
    }

    /// A fixed edge that `order` does not use.
    pub fn missed_edge(&self, order: &[City]) -> Option<(City, City)> {
        let mut next = vec![0; order.len()];
        legs(order).for_each(|(a, b)| next[a as usize] = b);
        self.fixed.iter().copied().find(|&(a, b)| next[a as usize] != b && next[b as usize] != a)
    }
}
