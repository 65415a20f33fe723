//! Short round trips.

use core::mem::MaybeUninit;

use exempla_core::arena::Arena;
use exempla_core::resume::Resumable;
use exempla_core::tour::{Atlas, Cities, City, Error, Length, MAX_CITIES, Options, Point, Search, Space};

use crate::context::{enter, exempla_context};
use crate::engine::if_hosted;
use crate::pointer;
use crate::state::State;
use crate::status::*;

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

/// The places to visit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct exempla_cities {
    /// Which of the two arrays counts, and what it means.
    pub map: exempla_map,
    /// The number of cities, 1 to 200,000.
    pub count: usize,
    /// City after city.
    pub coordinates: *const f64,
    /// For EXEMPLA_MATRIX, `count` rows of `count` distances, the same in both directions.
    pub distances: *const i32,
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        if cause == Error::OutOfMemory {
            EXEMPLA_OUT_OF_MEMORY.into()
        } else {
            EXEMPLA_BAD_INPUT.because(cause)
        }
    }
}

/// Finds a short round trip, within the context's limits. `order` needs room for every city, and gets their
/// indices from city 0 on. `*length` gets the trip's length. A search that is cut short gives its best.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn exempla_tour_solve(
    context: *mut exempla_context,
    cities: *const exempla_cities,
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
            let (order, length) =
                (pointer::outputs(order, count, "order")?, pointer::output(length, "length")?);
            let points =
                |axes| pointer::slice(coordinates, count * axes, "coordinates").map(|all| all.chunks(axes));
            let given = match map {
                EXEMPLA_PLANE => Given::Points(Space::Plane, points(2)?),
                EXEMPLA_SPACE => Given::Points(Space::Plane, points(3)?),
                EXEMPLA_EARTH => Given::Points(Space::Earth, points(2)?),
                EXEMPLA_MATRIX => {
                    Given::Matrix(pointer::slice(distances, count.saturating_mul(count), "distances")?)
                }
                other => return Err(EXEMPLA_BAD_INPUT.because(format_args!("there is no map {other}"))),
            };
            length.write(solve(state, given, order)?);
            Ok(())
        })
    }
}

enum Given<'a> {
    Points(Space, core::slice::Chunks<'a, f64>),
    Matrix(&'a [i32]),
}

fn solve(state: &mut State, given: Given, order: &mut [MaybeUninit<City>]) -> Result<f64> {
    let count = order.len();
    let mut arena = Arena::new(state.room(count * size_of::<Point>())?.rest());
    let (cities, scale) = match given {
        Given::Matrix(distances) => (Cities::Matrix(count, distances), 1.0),
        Given::Points(space, coordinates) => {
            let points: &mut [Point] = arena.filled(count, [0.0; 3]).ok_or(Error::OutOfMemory)?;
            points.iter_mut().zip(coordinates).for_each(|(point, at)| point[..at.len()].copy_from_slice(at));
            let projection = space.project(points)?;
            (Cities::Points(projection.metric, points), projection.scale)
        }
    };
    let mut deliver = |tour: &mut dyn Iterator<Item = City>, length: Length| {
        order.iter_mut().zip(tour).for_each(|(slot, city)| _ = slot.write(city));
        Ok(length as f64 / scale)
    };
    if_hosted!(&state.engine, hosted => {
        let method = exempla_infer::TourMethod::Improved(Options::default());
        let found = exempla_infer::tour(cities, method, hosted.settings(), &mut |_| {})?;
        state.note(crate::hosted::report(found.work, found.stop));
        deliver(&mut found.order.into_iter(), found.length)
    });
    let atlas = Atlas::new(cities, &mut arena)?;
    let mut search = Search::new(atlas, Options { seed: state.seed, ..Options::default() }, &mut arena)?;
    state.drive(|_, slice| Ok((search.step(slice), search.work())))?;
    let home = search.tour().position(|city| city == 0).unwrap_or(0);
    deliver(&mut search.tour().skip(home).chain(search.tour()), search.length())
}
