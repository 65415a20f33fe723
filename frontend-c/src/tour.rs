//! Short round trips and paths.

use exempla_core::arena::{Arena, Block};
use exempla_core::resume::Resumable;
use exempla_core::tour::{
    Cities, City, Error, Instance, MAX_CITIES, Options, Point, Reals, Route, Search, Space,
};

use crate::context::{enter, exempla_context};
use crate::engine::if_hosted;
use crate::pointer;
use crate::state::State;
use crate::status::*;
use crate::version::growable;

/// How cities are given.
pub type exempla_map = u32;
/// As x and y.
pub const EXEMPLA_PLANE: exempla_map = 0;
/// As x, y and z.
pub const EXEMPLA_SPACE: exempla_map = 1;
/// As latitude and longitude in degrees. Lengths are in kilometres.
pub const EXEMPLA_EARTH: exempla_map = 2;
/// As distances.
pub const EXEMPLA_MATRIX: exempla_map = 3;
/// As distances from 0 to 10^12 in `coordinates`, where INFINITY means that there is no such leg.
pub const EXEMPLA_REAL_MATRIX: exempla_map = 4;

/// The places to visit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_cities {
    /// Which of the two arrays counts, and what it means.
    pub map: exempla_map,
    /// The number of cities, 1 to 200,000; at most 10,000 if distances are real or differ by direction.
    pub count: usize,
    /// City after city: its coordinates, or for EXEMPLA_REAL_MATRIX its distances to every city.
    pub coordinates: *const f64,
    /// For EXEMPLA_MATRIX, `count` rows of `count` distances. Row `a` holds those from city `a`.
    pub distances: *const i32,
}

/// Where a tour starts and ends. By default it is a round trip from city 0.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct exempla_route {
    /// Whether it is a path, which does not return. The search chooses the ends that are not given.
    pub is_open: bool,
    /// Whether `start` counts.
    pub has_start: bool,
    /// Whether `end` counts. An end makes it a path, unless it is the start.
    pub has_end: bool,
    /// The index of the first city.
    pub start: u32,
    /// The index of the last city.
    pub end: u32,
    /// Zero: room for later fields.
    pub reserved: [usize; 8],
}

growable!(exempla_route, 80);

impl exempla_route {
    fn checked(self) -> Result<Route> {
        if (self.start != 0 && !self.has_start) || (self.end != 0 && !self.has_end) {
            return Err(EXEMPLA_BAD_INPUT.because("`start` needs `has_start`, and `end` needs `has_end`"));
        }
        Ok(Route::new(self.has_start.then_some(self.start), self.has_end.then_some(self.end), self.is_open))
    }
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        match cause {
            Error::OutOfMemory => EXEMPLA_OUT_OF_MEMORY.into(),
            Error::NoLeg(..) => EXEMPLA_NOT_FOUND.because(cause),
            _ => EXEMPLA_BAD_INPUT.because(cause),
        }
    }
}

/// Finds a short round trip, within the context's limits. `order` needs room for every city, and gets their
/// indices from city 0 on. `*length` gets the trip's length. A search that is cut short gives its best.
/// If that needs a leg which has no distance, the call returns EXEMPLA_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_tour_solve(
    context: *mut exempla_context,
    cities: *const exempla_cities,
    order: *mut u32,
    length: *mut f64,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe { exempla_tour_solve_route(context, cities, core::ptr::null(), order, length, error) }
}

/// Does what exempla_tour_solve does, with a chosen start or end, or for a path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_tour_solve_route(
    context: *mut exempla_context,
    cities: *const exempla_cities,
    route: *const exempla_route,
    order: *mut u32,
    length: *mut f64,
    error: *mut exempla_error,
) -> exempla_status {
    // SAFETY: the header's contract.
    unsafe {
        enter(context, error, |state| {
            let &exempla_cities { map, count, coordinates, distances } = pointer::input(cities, "cities")?;
            if !(1..=MAX_CITIES).contains(&count) {
                return Err(Error::Count { count, limit: MAX_CITIES }.into());
            }
            let route = pointer::or_default(route, "route")?.checked()?;
            let order = pointer::outputs(order, count, "order")?;
            let length = pointer::output(length, "length")?;
            let reals =
                |width: usize| pointer::slice(coordinates, count.saturating_mul(width), "coordinates");
            let given = match map {
                EXEMPLA_PLANE => Given::Points(Space::Plane, reals(2)?),
                EXEMPLA_SPACE => Given::Points(Space::Plane, reals(3)?),
                EXEMPLA_EARTH => Given::Points(Space::Earth, reals(2)?),
                EXEMPLA_MATRIX => {
                    Given::Matrix(pointer::slice(distances, count.saturating_mul(count), "distances")?)
                }
                EXEMPLA_REAL_MATRIX => Given::Reals(Reals::new(count, reals(count)?)?),
                other => return Err(EXEMPLA_BAD_INPUT.because(format_args!("there is no map {other}"))),
            };
            let (found, exact) = solve(state, given, route, count)?;
            order.iter_mut().zip(found).for_each(|(slot, &city)| _ = slot.write(city));
            length.write(exact);
            Ok(())
        })
    }
}

enum Given<'a> {
    Points(Space, &'a [f64]),
    Matrix(&'a [i32]),
    Reals(Reals<'a>),
}

/// The tour, which lies in the context's room, and its length.
fn solve<'a>(
    state: &'a mut State,
    given: Given<'a>,
    route: Route,
    count: usize,
) -> Result<(&'a [City], f64)> {
    let bytes = count * (size_of::<Point>() + size_of::<City>()) + 2 * size_of::<Block>();
    let mut arena = Arena::new(state.room(bytes)?.rest());
    let (cities, scale) = match given {
        Given::Matrix(distances) => (Cities::Matrix(count, distances), 1.0),
        Given::Reals(reals) => (Cities::Reals(reals), reals.scale()),
        Given::Points(space, coordinates) => {
            let points: &mut [Point] = arena.filled(count, [0.0; 3]).ok_or(Error::OutOfMemory)?;
            for (point, at) in points.iter_mut().zip(coordinates.chunks(coordinates.len() / count)) {
                point[..at.len()].copy_from_slice(at);
            }
            let projection = space.project(points)?;
            (Cities::Points(projection.metric, points), projection.scale)
        }
    };
    let order = arena.take(count).ok_or(Error::OutOfMemory)?;
    search(state, cities, route, order, &mut arena)?;
    Ok((order, route.exact_length(cities, order)? / scale))
}

fn search<'m>(
    state: &mut State,
    cities: Cities<'m>,
    route: Route,
    order: &mut [City],
    arena: &mut Arena<'m>,
) -> Result {
    if_hosted!(&state.engine, hosted => {
        let method = exempla_infer::TourMethod::Improved(Options::default());
        let found = exempla_infer::tour(cities, route, method, hosted.settings(), &mut |_| {})?;
        state.note(crate::hosted::report(found.work, found.stop));
        order.copy_from_slice(&found.order);
        Ok(())
    });
    let instance = Instance::new(cities, route, arena, &|work| state.must_stop(work))?;
    let mut search = Search::new(instance, Options { seed: state.seed, ..Options::default() }, arena)?;
    state.drive(|_, slice| Ok((search.step(slice), search.work())))?;
    search.write_tour(order);
    Ok(())
}
