//! Where a tour starts and ends.

use super::{Cities, City, Error, Length};

/// Which orders of the cities count as tours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The tour returns to its first city.
    RoundTrip {
        /// The city that is listed first.
        start: City,
    },
    /// The tour does not return. The search chooses an end that is not given.
    Path {
        /// The first city.
        start: Option<City>,
        /// The last city, which is not the first.
        end: Option<City>,
    },
}

impl Default for Route {
    fn default() -> Self {
        Self::RoundTrip { start: 0 }
    }
}

impl Route {
    /// A path if it `is_open` or has an end, unless that end is the start. Otherwise a round trip.
    pub fn new(start: Option<City>, end: Option<City>, is_open: bool) -> Self {
        let returns = if end.is_some() { start == end } else { !is_open };
        if returns { Self::RoundTrip { start: start.unwrap_or(0) } } else { Self::Path { start, end } }
    }

    /// Refuses a start or an end that is not one of `count` cities, and a path from a city to itself.
    pub fn check(self, count: usize) -> Result<(), Error> {
        let ends = match self {
            Self::RoundTrip { start } => [Some(start), None],
            Self::Path { start, end } => [start, end],
        };
        match ends.into_iter().flatten().find(|&city| city as usize >= count) {
            Some(index) => Err(Error::End { index, count }),
            None if ends[0].is_some() && ends[0] == ends[1] => Err(Error::SameEnds),
            None => Ok(()),
        }
    }

    /// Each city of `order` with the one that it goes on to.
    pub fn legs(self, order: &[City]) -> impl Iterator<Item = (City, City)> {
        let returns = matches!(self, Self::RoundTrip { .. }) && order.len() > 1;
        super::legs(order).take(order.len().saturating_sub(usize::from(!returns)))
    }

    /// The length of `order` in the search's rounded distances.
    pub fn length(self, cities: Cities, order: &[City]) -> Length {
        self.legs(order).map(|(a, b)| cities.distance(a, b)).sum()
    }

    /// The length of `order` before rounding. It fails if a leg has no distance.
    pub fn exact_length(self, cities: Cities, order: &[City]) -> Result<f64, Error> {
        self.legs(order).try_fold(0.0, |sum, (a, b)| {
            let distance = cities.exact(a, b);
            if distance.is_finite() { Ok(sum + distance) } else { Err(Error::NoLeg(a, b)) }
        })
    }

    /// Puts the start first and the end last. Of two directions that are equally good, as they are
    /// if distances are symmetric, it takes the one that leads with the lower number.
    pub fn arrange(self, order: &mut [City], is_symmetric: bool) {
        let position = |order: &[City], city| order.iter().position(|&other| other == city);
        let reversible = match self {
            Self::RoundTrip { start } => {
                order.rotate_left(position(order, start).unwrap_or(0));
                order.get_mut(1..)
            }
            Self::Path { start: None, end: None } => Some(order),
            Self::Path { start, end } => {
                if let Some(at) = start.and_then(|city| position(order, city)) {
                    order[..=at].rotate_right(1);
                }
                if let Some(at) = end.and_then(|city| position(order, city)) {
                    order[at..].rotate_left(1);
                }
                None
            }
        };
        if let Some(cities) = reversible.filter(|cities| is_symmetric && cities.first() > cities.last()) {
            cities.reverse();
        }
    }
}
