//! Finds round trips and paths.

use exempla_core::tour::{Cities, City, Error, Options, Point, Reals, Route, Space};
use exempla_infer::TourMethod;

use crate::engine;
use crate::failure::{Failure, Reason, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};

pub(crate) fn tour(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let settings = engine::watched(request, watch)?.settings;
    let mut city = || request.optional(|request| Ok(request.int()? as City));
    let route = Route::new(city()?, city()?, request.flag()?);
    let (distances, mut coordinates);
    let (cities, scale) = match request.text()? {
        "MATRIX" => {
            let count = request.count()?;
            distances = request.ints()?;
            (Cities::Matrix(count, &distances), 1.0)
        }
        "REAL_MATRIX" => {
            let count = request.count()?;
            coordinates = request.doubles()?;
            let reals = Reals::new(count, &coordinates)?;
            (Cities::Reals(reals), reals.scale())
        }
        space => {
            coordinates = request.doubles()?;
            let points: &mut [Point] = coordinates.as_chunks_mut().0;
            let projection = if space == "EARTH" { Space::Earth } else { Space::Plane }.project(points)?;
            (Cities::Points(projection.metric, points), projection.scale)
        }
    };
    let report =
        exempla_infer::tour(cities, route, TourMethod::Improved(Options::default()), &settings, &mut |_| {
            watch.look()
        })
        .map_err(|cause| Failure::of(cause, cause == Error::OutOfMemory))?;
    let length =
        route.exact_length(cities, &report.order).map_err(|cause| Reason::NoAnswer.because(cause))?;
    reply.list(&report.order, |reply, &city| reply.int(city as i32)).double(length / scale);
    reply.effort(report.stop, report.work, report.elapsed);
    Ok(())
}
