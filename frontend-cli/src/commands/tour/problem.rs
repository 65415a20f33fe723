//! A travelling salesperson problem as a file gives it.

use std::path::Path;

use exempla_core::tour::{self, Cities, City, Metric, Point, Reals, Route};

use super::layout::{self, Reading};
use super::map::Map;
use super::tsplib;
use crate::error::{Error, Result, quoted};
use crate::input::{Input, counted};

pub enum Distances {
    Points {
        metric: Metric,
        points: Vec<Point>,
        /// The search's units in one of the user's, if the user's distances are not rounded.
        scale: Option<f64>,
    },
    Whole(usize, Vec<i32>),
    Real(usize, Vec<f64>),
}

impl Distances {
    /// A full matrix, in which infinity means that there is no leg.
    pub fn from_cells(count: usize, cells: Vec<f64>) -> Self {
        let whole = cells.iter().map(|&cell| (f64::from(cell as i32) == cell).then_some(cell as i32));
        match whole.collect() {
            Some(whole) => Self::Whole(count, whole),
            None => Self::Real(count, cells),
        }
    }

    /// Checks them, and lends them to a search.
    pub fn cities(&self) -> Result<Cities<'_>, tour::Error> {
        let cities = match self {
            Self::Points { metric, points, .. } => Cities::Points(*metric, points),
            Self::Whole(count, cells) => Cities::Matrix(*count, cells),
            Self::Real(count, cells) => Cities::Reals(Reals::new(*count, cells)?),
        };
        cities.check().map(|()| cities)
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Points { points, .. } => points.len(),
            Self::Whole(count, _) | Self::Real(count, _) => *count,
        }
    }

    /// Whether a matrix depends on the direction, and how many legs it lacks.
    pub fn description(&self) -> String {
        let is_symmetric = self.cities().is_ok_and(|cities| cities.asymmetry().is_none());
        let direction = if is_symmetric { "the same both ways" } else { "by direction" };
        let Self::Real(_, cells) = self else { return direction.into() };
        match cells.iter().filter(|cell| cell.is_infinite()).count() / (1 + usize::from(is_symmetric)) {
            0 => direction.into(),
            missing => format!("{direction}, with {} ruled out", counted(missing, "leg")),
        }
    }
}

pub struct Problem {
    pub name: String,
    pub distances: Distances,
    /// The line that says what was read.
    pub reading: String,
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
    pub fn read(input: &Input, reading: &Reading) -> Result<Self> {
        let read = if tsplib::is_tsplib(&input.text) { tsplib::read } else { layout::read };
        let mut problem = read(input, reading)?;
        if problem.name.is_empty() {
            problem.name = Path::new(&input.name).file_stem().unwrap_or_default().to_string_lossy().into();
        }
        problem.name = problem.name.replace(char::is_control, " ");
        Ok(problem)
    }

    pub fn new(distances: Distances, reading: String) -> Self {
        Self {
            name: String::new(),
            distances,
            reading,
            unit: "",
            map: None,
            first_number: 1,
            names: Vec::new(),
            fixed: Vec::new(),
        }
    }

    pub fn cities(&self, input: &Input) -> Result<Cities<'_>> {
        self.distances.cities().map_err(|cause| self.explain(input, cause))
    }

    /// A search's error, with the cities as the file calls them.
    pub fn explain(&self, input: &Input, cause: tour::Error) -> Error {
        let leg = |from, to| format!("from {} to {}", self.title(from), self.title(to));
        match cause {
            tour::Error::NoLeg(from, to) => Error::NotFound(format!(
                "found no tour that visits each city once along the given legs: the best one lacks the leg {}{}",
                leg(from, to),
                self.dead_end().map_or_else(String::new, |city| format!(
                    "; {} has legs to at most one city",
                    self.title(city)
                ))
            )),
            tour::Error::Spread(from, to) => input.error(format_args!(
                "the distance {} dwarfs the others; write `inf` if there is no such leg",
                leg(from, to)
            )),
            _ => input.error(cause),
        }
    }

    /// A city that no round trip can pass through, as a misspelt name in a list of legs is.
    fn dead_end(&self) -> Option<City> {
        let Distances::Real(count, ref cells) = self.distances else { return None };
        let are_joined =
            |a: usize, b: usize| a != b && cells[a * count + b].min(cells[b * count + a]).is_finite();
        (0..count)
            .find(|&city| (0..count).filter(|&other| are_joined(city, other)).count() < 2)
            .map(|city| city as City)
    }

    /// A city's name, unless it has none.
    pub fn name_of(&self, city: City) -> Option<&str> {
        self.names.get(city as usize).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// What messages call a city.
    pub fn title(&self, city: City) -> String {
        self.name_of(city).map_or_else(|| format!("city {}", city + self.first_number), quoted)
    }

    /// The city with this name, or this name in any case, or this number.
    pub fn find(&self, wanted: &str) -> Result<City, String> {
        let wanted = wanted.trim();
        let lowercase = wanted.to_lowercase();
        let count = self.distances.count() as City;
        let matchers: [&dyn Fn(City) -> bool; 3] = [
            &|city| self.name_of(city) == Some(wanted),
            &|city| self.name_of(city).is_some_and(|name| name.to_lowercase() == lowercase),
            &|city| wanted.parse() == Ok(city + self.first_number),
        ];
        for matches in matchers {
            let mut found = (0..count).filter(|&city| matches(city));
            match (found.next(), found.next()) {
                (Some(city), None) => return Ok(city),
                (Some(a), Some(b)) => {
                    let (a, b) = (a + self.first_number, b + self.first_number);
                    return Err(format!(
                        "cities {a} and {b} are both called {}: give a number",
                        quoted(wanted)
                    ));
                }
                _ => {}
            }
        }
        let (first, last) = (self.first_number, self.first_number + count - 1);
        let named = if self.names.is_empty() { "" } else { "a name or " };
        Err(format!("there is no city {}: give {named}a number from {first} to {last}", quoted(wanted)))
    }

    /// The search's units in one of the user's, if the user's distances are not rounded.
    pub fn scale(&self, cities: Cities) -> Option<f64> {
        match (cities, &self.distances) {
            (Cities::Reals(reals), _) => Some(reals.scale()),
            (_, Distances::Points { scale, .. }) => *scale,
            _ => None,
        }
    }

    /// A tour's length in the user's units.
    pub fn length(
        &self,
        cities: Cities,
        route: Route,
        order: &[City],
    ) -> Result<serde_json::Number, tour::Error> {
        let Some(scale) = self.scale(cities) else { return Ok(route.length(cities, order).into()) };
        let rounded = format!("{:.9e}", route.exact_length(cities, order)? / scale).parse().ok();
        Ok(rounded.and_then(serde_json::Number::from_f64).unwrap_or(0.into()))
    }

    /// The matrix of `cities` with the fixed edges made too cheap to leave out, if there are any.
    pub fn with_fixed_edges(&self, cities: Cities) -> Result<Option<Vec<i32>>, String> {
        const MAX_CITIES: usize = 5000;
        const BONUS: i32 = 1 << 30;
        const LONGEST: i64 = 1 << 27;
        let count = cities.count();
        if self.fixed.is_empty() {
            return Ok(None);
        }
        let limits = || {
            format!("fixed edges need at most {MAX_CITIES} cities, and whole distances of at most {LONGEST}")
        };
        if count > MAX_CITIES || self.scale(cities).is_some() {
            return Err(limits());
        }
        let distance = |cell: usize| {
            let distance = cities.distance((cell / count) as City, (cell % count) as City);
            (distance.abs() <= LONGEST).then_some(distance as i32)
        };
        let mut matrix: Vec<i32> =
            (0..count * count).map(distance).collect::<Option<_>>().ok_or_else(limits)?;
        let directions = if cities.asymmetry().is_some() { 1 } else { 2 };
        for (a, b) in self.fixed.iter().flat_map(|&(a, b)| [(a, b), (b, a)].into_iter().take(directions)) {
            matrix[a as usize * count + b as usize] = cities.distance(a, b) as i32 - BONUS;
        }
        Ok(Some(matrix))
    }

    /// A fixed edge that `order` does not use.
    pub fn missed_edge(&self, cities: Cities, route: Route, order: &[City]) -> Option<(City, City)> {
        let is_symmetric = !self.fixed.is_empty() && cities.asymmetry().is_none();
        let mut next = vec![None; order.len()];
        route.legs(order).for_each(|(a, b)| next[a as usize] = Some(b));
        let leads = |a: City, b| next[a as usize] == Some(b);
        self.fixed.iter().copied().find(|&(a, b)| !(leads(a, b) || (is_symmetric && leads(b, a))))
    }
}
