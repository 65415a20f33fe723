//! Finds round trips.

use exempla_core::tour::{Cities, Error, Options, Point, Space};
use exempla_infer::TourMethod;

use crate::engine;
use crate::failure::{Failure, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};

pub(crate) fn tour(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let settings = engine::watched(request, watch)?.settings;
    let (distances, mut coordinates);
    let (cities, scale) = match request.text()? {
        "MATRIX" => {
            let count = request.count()?;
            distances = request.ints()?;
            (Cities::Matrix(count, &distances), 1.0)
        }
        space => {
            coordinates = request.doubles()?;
            let points: &mut [Point] = coordinates.as_chunks_mut().0;
            let projection = if space == "EARTH" { Space::Earth } else { Space::Plane }.project(points)?;
            (Cities::Points(projection.metric, points), projection.scale)
        }
    };
    let report =
        exempla_infer::tour(cities, TourMethod::Improved(Options::default()), &settings, &mut |_| {
            watch.look()
        })
        .map_err(|cause| Failure::of(cause, cause == Error::OutOfMemory))?;
    reply.list(&report.order, |reply, &city| reply.int(city as i32)).double(report.length as f64 / scale);
    reply.effort(report.stop, report.work, report.elapsed);
    Ok(())
}
