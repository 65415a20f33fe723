//! Real coordinates, scaled for a search that counts in whole units.

use super::{Error, MAX_COORDINATE, Metric, Point, on_sphere};

/// The Earth's mean radius.
const KILOMETRES: f64 = 6371.0088;
/// On the Earth, the search counts in centimetres.
const UNITS_PER_KILOMETRE: f64 = 1e5;
/// On a plane, it rounds distances to this share of the map's width.
const RESOLUTION: f64 = 1e-9;

/// What coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Two or three axes, with straight lines between cities.
    Plane,
    /// Latitude and longitude in degrees, with great circles in kilometres.
    Earth,
}

/// How to measure projected points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The search's metric.
    pub metric: Metric,
    /// A length divided by this is in the space's own units.
    pub scale: f64,
}

impl Space {
    /// The largest magnitude of each coordinate.
    pub fn limits(self) -> Point {
        if self == Self::Earth { [90.0, 360.0, 0.0] } else { [MAX_COORDINATE; 3] }
    }

    /// Checks coordinates, and turns them into the search's points.
    pub fn project(self, points: &mut [Point]) -> Result<Projection, Error> {
        let is_inside = |point: &Point| point.iter().zip(self.limits()).all(|(at, limit)| at.abs() <= limit);
        if let Some(city) = points.iter().position(|point| !is_inside(point)) {
            return Err(if self == Self::Earth { Error::Degrees(city) } else { Error::Coordinate(city) });
        }
        if self == Self::Earth {
            points
                .iter_mut()
                .for_each(|point| *point = on_sphere(point[0].to_radians(), point[1].to_radians()));
            let metric = Metric::Sphere { radius: KILOMETRES * UNITS_PER_KILOMETRE };
            return Ok(Projection { metric, scale: UNITS_PER_KILOMETRE });
        }
        let origin = points.first().copied().unwrap_or_default();
        points.iter_mut().for_each(|point| *point = [0, 1, 2].map(|axis| point[axis] - origin[axis]));
        let reach = points.as_flattened().iter().fold(1e-200, |reach: f64, at| reach.max(at.abs()));
        let scale = 1.0 / (2.0 * reach * RESOLUTION);
        points.as_flattened_mut().iter_mut().for_each(|at| *at *= scale);
        Ok(Projection { metric: Metric::Euclidean, scale })
    }
}
