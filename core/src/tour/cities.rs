//! Cities and the distances between them.

use super::Reals;

/// A city's index.
pub type City = u32;
/// A distance, or a sum or difference of them.
pub type Length = i64;
/// A place. Flat maps leave the third coordinate zero.
pub type Point = [f64; 3];

/// The most cities.
pub const MAX_CITIES: usize = 200_000;
/// The most cities whose distances are real numbers, or differ by direction.
pub const MAX_MATRIX: usize = 10_000;
/// The furthest a coordinate may be from zero. Any tour's length then fits a [`Length`].
pub const MAX_COORDINATE: f64 = 1e12;

/// How far apart two points are. The roundings are TSPLIB's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// The straight line, rounded to the nearest integer.
    Euclidean,
    /// The straight line, rounded up.
    Ceiling,
    /// The straight line divided by the square root of ten, rounded up.
    PseudoEuclidean,
    /// The sum along the axes, rounded to the nearest integer.
    Manhattan,
    /// The longest along any axis, rounded to the nearest integer.
    Maximum,
    /// The great circle between points from [`on_sphere`], plus one, rounded down.
    Sphere {
        /// The sphere's radius.
        radius: f64,
    },
}

impl Metric {
    /// The distance before rounding.
    #[inline(always)]
    pub fn exact(self, a: &Point, b: &Point) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| a[axis] - b[axis]);
        let square = x * x + y * y + z * z;
        match self {
            Self::Euclidean | Self::Ceiling => libm::sqrt(square),
            Self::PseudoEuclidean => libm::sqrt(square / 10.0),
            Self::Manhattan => x.abs() + y.abs() + z.abs(),
            Self::Maximum => x.abs().max(y.abs()).max(z.abs()),
            Self::Sphere { radius } => 2.0 * radius * libm::asin((libm::sqrt(square) / 2.0).min(1.0)),
        }
    }

    /// The rounded distance.
    #[inline(always)]
    pub fn distance(self, a: &Point, b: &Point) -> Length {
        let exact = self.exact(a, b);
        match self {
            Self::Euclidean | Self::Manhattan | Self::Maximum => (exact + 0.5) as Length,
            Self::Ceiling | Self::PseudoEuclidean => {
                exact as Length + Length::from((exact as Length as f64) < exact)
            }
            Self::Sphere { .. } => exact as Length + 1,
        }
    }
}

/// The point on the unit sphere at a latitude and longitude in radians.
pub fn on_sphere(latitude: f64, longitude: f64) -> Point {
    let ((up, out), (east, front)) = (libm::sincos(latitude), libm::sincos(longitude));
    [out * east, up, out * front]
}

/// A travelling salesperson problem.
#[derive(Clone, Copy, Debug)]
pub enum Cities<'a> {
    /// Cities at points.
    Points(Metric, &'a [Point]),
    /// A number of cities, and the full square matrix of their distances. Row `a` holds those from city `a`.
    Matrix(usize, &'a [i32]),
    /// The same with real numbers.
    Reals(Reals<'a>),
}

/// Why a tour cannot be searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There are no cities, or too many.
    #[error("there are {count} cities, but this method takes 1 to {limit}")]
    Count {
        /// The cities given.
        count: usize,
        /// The most that are allowed.
        limit: usize,
    },
    /// A city, counted from 0, is out of range.
    #[error("city {} has a coordinate beyond the limit of {MAX_COORDINATE:e}", .0 + 1)]
    Coordinate(usize),
    /// A city, counted from 0, is not on the Earth.
    #[error("city {} has a latitude beyond 90 degrees or a longitude beyond 360", .0 + 1)]
    Degrees(usize),
    /// The matrix has the wrong size.
    #[error("the matrix of distances is not square")]
    Shape,
    /// The distance between two cities, counted from 0, is out of range.
    #[error("the distance from city {} to city {} is not from 0 to {MAX_COORDINATE:e}, nor infinite", .0 + 1, .1 + 1)]
    Distance(City, City),
    /// The distance between two cities, counted from 0, leaves no precision for the others.
    #[error(
        "the distance from city {} to city {} dwarfs the others; if there is no such leg, make it infinite",
        .0 + 1, .1 + 1
    )]
    Spread(City, City),
    /// The best tour found needs a leg, between cities counted from 0, that has no distance.
    #[error("found no tour of the given legs: the best one lacks the leg from city {} to city {}", .0 + 1, .1 + 1)]
    NoLeg(City, City),
    /// A route's start or end is not a city.
    #[error("the start or end has the index {index}, but there are {count} cities")]
    End {
        /// The index given.
        index: City,
        /// The cities given.
        count: usize,
    },
    /// A path would end at its start.
    #[error("a path cannot end at its start; ask for a round trip")]
    SameEnds,
    /// The method takes neither paths nor one-way distances.
    #[error("this method finds only round trips, with the same distances in both directions")]
    Unsupported,
    /// The lent memory is too small.
    #[error("there is not enough memory")]
    OutOfMemory,
    /// The induction could not be set up.
    #[error(transparent)]
    Induction(#[from] crate::em::Error),
}

impl Cities<'_> {
    /// The number of cities.
    #[inline]
    pub fn count(&self) -> usize {
        match *self {
            Self::Points(_, points) => points.len(),
            Self::Matrix(count, _) => count,
            Self::Reals(ref reals) => reals.count(),
        }
    }

    /// The distance from `a` to `b`.
    #[inline(always)]
    pub fn distance(&self, a: City, b: City) -> Length {
        match *self {
            Self::Points(metric, points) => metric.distance(&points[a as usize], &points[b as usize]),
            Self::Matrix(count, distances) => distances[a as usize * count + b as usize].into(),
            Self::Reals(ref reals) => reals.distance(a, b),
        }
    }

    /// The distance before rounding.
    pub fn exact(&self, a: City, b: City) -> f64 {
        match *self {
            Self::Points(metric, points) => metric.exact(&points[a as usize], &points[b as usize]),
            Self::Matrix(..) => self.distance(a, b) as f64,
            Self::Reals(ref reals) => reals.exact(a, b),
        }
    }

    /// Two cities of a [checked](Self::check) problem whose distance depends on the direction.
    pub fn asymmetry(&self) -> Option<(City, City)> {
        let count = if matches!(self, Self::Points(..)) { 0 } else { self.count() as City };
        let mut pairs = (0..count).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.find(|&(a, b)| self.distance(a, b) != self.distance(b, a))
    }

    /// The length of the round trip through `order`.
    pub fn length(&self, order: &[City]) -> Length {
        legs(order).filter(|(a, b)| a != b).map(|(a, b)| self.distance(a, b)).sum()
    }

    /// Refuses a problem that is malformed or past a limit.
    pub fn check(&self) -> Result<(), Error> {
        if !(1..=MAX_CITIES).contains(&self.count()) {
            return Err(Error::Count { count: self.count(), limit: MAX_CITIES });
        }
        let fault = match *self {
            Self::Points(_, points) => {
                let in_range = |point: &Point| point.iter().all(|value| value.abs() <= MAX_COORDINATE);
                points.iter().position(|point| !in_range(point)).map(Error::Coordinate)
            }
            Self::Matrix(count, distances) if count.checked_mul(count) != Some(distances.len()) => {
                Some(Error::Shape)
            }
            Self::Matrix(..) | Self::Reals(_) => None,
        };
        fault.map_or(Ok(()), Err)
    }
}

/// Each city of a round trip with the one after it.
pub fn legs(order: &[City]) -> impl Iterator<Item = (City, City)> {
    let home = order.last().copied().zip(order.first().copied());
    order.windows(2).map(|pair| (pair[0], pair[1])).chain(home)
}
